"""clcheck's tests of memory and semaphores shared with Vulkan."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any

from clcheck import Bench, Family, Interop
from clcheck_vk_sharing import hookspecs, interop

_AREAS = ("buffers", "images", "lifetimes", "semaphores", "hazards", "queries", "events", "errors")


def clcheck_hookspecs() -> ModuleType:
    return hookspecs


def clcheck_families() -> Iterator[Family]:
    for name in _AREAS:
        yield Family.imported(f"vk_sharing.{name}", f"{__name__}.{name}")


def clcheck_interops() -> Iterator[Interop]:
    yield Interop(interop.NAME, "Vulkan", interop.probe, bindings=["vulkan"])


def clcheck_provide(name: str, bench: Bench) -> AbstractContextManager[Any] | None:
    return interop.opened(bench) if name == interop.NAME else None
