"""Built-in plugin: what a worker does unless another plugin answers first."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.engine.collect.family import Case
from clcheck.hookspecs import hookimpl
from clcheck.kit.bench import BaseBench
from clcheck.kit.context import Context


@hookimpl(trylast=True)
def clcheck_list_devices(call: Calls) -> list[int]:
    return [
        device
        for platform in list_platforms(call)
        for device in _listed(call.raw.clGetDeviceIDs, platform, CL.DEVICE_TYPE_ALL)
    ]


@hookimpl(trylast=True)
def clcheck_provide(name: str, bench: BaseBench) -> AbstractContextManager[Any] | None:
    return _context(bench) if name == "cl" else None


@hookimpl(trylast=True)
def clcheck_run_case(case: Case, rig: Any) -> bool:
    case.run(rig)
    return True


def list_platforms(call: Calls) -> list[int]:
    """Every cl_platform_id."""
    return _listed(call.raw.clGetPlatformIDs)


def _listed(function: Callable[..., int], *arguments: int) -> list[int]:
    """Each handle once: a loader lists a driver as often as it is named.

    An error counts as none: one broken platform must not hide the others.
    """
    count = ctypes.c_uint32()
    if function(*arguments, 0, None, count) != CL.SUCCESS or not count.value:
        return []
    handles = (ctypes.c_size_t * count.value)()
    code = function(*arguments, count.value, handles, None)
    return list(dict.fromkeys(handles)) if code == CL.SUCCESS else []


@contextmanager
def _context(bench: BaseBench) -> Iterator[Context]:
    with closing(Calls(bench.raw)) as owner:
        yield bench.new_context(owner)
