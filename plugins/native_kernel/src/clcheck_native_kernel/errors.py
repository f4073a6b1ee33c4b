"""Every error code that can be provoked. Each case makes one mistake in a valid call."""

import ctypes
from typing import Any

import numpy as np

from clcheck import CL, Family, Harm, Rig, expect_code, expect_equal, predicate
from clcheck.kit.errors import Command, Fixture, Fixtures, Mistake, fixture, foreign
from clcheck.kit.races import Callbacks
from clcheck_native_kernel.native import CAPABLE, runs_native_kernels

family = Family("native_kernel.errors", smoke=["*"], section="API#clEnqueueNativeKernel")

_CALLS = fixture(lambda fixtures: Callbacks(fixtures.rig, ctypes.c_size_t))


def _passing(memory: Fixture[Any]) -> dict[str, Any]:
    """The arguments for a block that holds one memory object."""
    block = fixture(lambda fixtures: np.array([fixtures.get(memory)], np.uintp))
    size = np.uintp().nbytes
    return {"args": block, "size": size, "count": 1, "buffers": [memory], "locations": [block]}


_VALUE, _NO_BUFFERS = CL.INVALID_VALUE, {"count": 0, "buffers": None, "locations": None}
_FUNCTION = fixture(lambda fixtures: fixtures.get(_CALLS).function, null=_VALUE)
call = Command("clEnqueueNativeKernel", function=_FUNCTION, **_passing(Fixtures.buffer))
call.drop("valid", "null_in_wait_list", "foreign_event")  # the last two have other names here
call.refuses("null_event", CL.INVALID_EVENT_WAIT_LIST, waits=1, wait=[None])
call.refuses("event_of_other_context", CL.INVALID_CONTEXT, waits=1, wait=[foreign(Fixtures.event)])
call.refuses("null_args_with_size", _VALUE, args=None, **_NO_BUFFERS)
call.refuses("null_args_with_buffers", _VALUE, args=None, size=0)
call.refuses("args_without_size", _VALUE, size=0, **_NO_BUFFERS)
call.refuses("null_mem_list", _VALUE, buffers=None)
call.refuses("null_locations", _VALUE, locations=None)
call.refuses("mem_list_without_count", _VALUE, count=0, locations=None)
call.refuses("locations_without_count", _VALUE, count=0, buffers=None)
# Unlike other commands, this one lists valid objects that "are not buffer objects" as an error.
call.refuses("image_in_mem_list", CL.INVALID_MEM_OBJECT, **_passing(Fixtures.image))


def _expect_refusal(rig: Rig, *codes: int, **changes: Any) -> None:
    fixtures = Fixtures(rig)
    make = call.prepare(fixtures, **changes)
    rig.set_harm(Harm.INVALID)
    expect_code(make(), *codes)
    rig.cl.finish()
    expect_equal(len(fixtures.get(_CALLS).calls), 0, "calls of the function after a refusal")


@family.case(
    "{mistake.name}",
    mistake=call.mistakes.values(),
    needs=lambda mistake: [CAPABLE, *mistake.needs],
)
def refuses_a_mistake(rig: Rig, mistake: Mistake) -> None:
    """An invalid call gives the specified error code, and the function never runs."""
    _expect_refusal(rig, *mistake.codes, **mistake.changes)


@family.case(
    "no_capability",
    needs=[predicate("a device without native kernels", lambda d: not runs_native_kernels(d))],
)
def refuses_without_the_capability(rig: Rig) -> None:
    """A device without CL_EXEC_NATIVE_KERNEL gives CL_INVALID_OPERATION."""
    _expect_refusal(rig, CL.INVALID_OPERATION)
