"""Built-in plugin: what a worker does unless another plugin answers first."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.cl.loader import listed_handles
from clcheck.engine.collect.family import Case
from clcheck.hookspecs import hookimpl
from clcheck.kit.bench import BaseBench
from clcheck.kit.context import Context


@hookimpl(trylast=True)
def clcheck_list_devices(call: Calls) -> list[int]:
    """An error counts as none: one broken platform must not hide the others."""
    return [
        device
        for platform in listed_handles(call.raw.clGetPlatformIDs)
        for device in listed_handles(call.raw.clGetDeviceIDs, platform, CL.DEVICE_TYPE_ALL)
    ]


@hookimpl(trylast=True)
def clcheck_provide(name: str, bench: BaseBench) -> AbstractContextManager[Any] | None:
    return _context(bench) if name == "cl" else None


@hookimpl(trylast=True)
def clcheck_run_case(case: Case, rig: Any) -> bool:
    case.run(rig)
    rig._choice.expect_met()
    return True


@contextmanager
def _context(bench: BaseBench) -> Iterator[Context]:
    with closing(Calls(bench.raw)) as owner:
        yield bench.new_context(owner)
