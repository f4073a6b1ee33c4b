"""clcheck's tests of memory and semaphores shared with Vulkan."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from importlib import import_module
from types import ModuleType
from typing import Any

from clcheck import Bench, Family, Interop
from clcheck_vk_sharing import hookspecs

NAME = "vk"  # of the second API, and of the resource that is its device
_AREAS = ("buffers", "images", "lifetimes", "semaphores", "hazards", "queries", "events", "errors")


def clcheck_hookspecs() -> ModuleType:
    return hookspecs


def clcheck_families() -> Iterator[Family]:
    for name in _AREAS:
        yield Family.imported(f"vk_sharing.{name}", f"{__name__}.{name}")


def clcheck_interops() -> Iterator[Interop]:
    yield Interop(NAME, "Vulkan", lambda bench: _interop().probe(bench), bindings=["vulkan"])


def clcheck_provide(name: str, bench: Bench) -> AbstractContextManager[Any] | None:
    return _interop().opened(bench) if name == NAME else None


def _interop() -> Any:
    """Imported late, so that only the processes that share pay for it."""
    return import_module(f"{__name__}.interop")
