"""Tells the errors that pyopencl passes on from a driver from those that it raises itself."""

import sys

from clcheck.cl.answers import CLError
from clcheck.cl.constants import CL
from clcheck.cl.khronos import KHRONOS

# pyopencl mostly names the entry point that failed. Where it names its own routine it adds no
# text, as it always does to a complaint of its own.
_ENTRY_POINTS = {
    "Context": "clCreateContext",
    "CommandQueue": "clCreateCommandQueue",
    "Sampler": "clCreateSampler",
    "UserEvent": "clCreateUserEvent",
    "create_buffer": "clCreateBuffer",
}


def as_failure(error: BaseException) -> CLError | None:
    """The driver's refusal that an exception of pyopencl stands for, if it is one."""
    pyopencl = sys.modules.get("pyopencl")
    if pyopencl is None or not isinstance(error, pyopencl.Error):
        return None
    record = error.args[0] if error.args else None
    if not isinstance(record, pyopencl._cl._ErrorRecord):
        # Around a kernel's arguments, pyopencl raises a new error that has only text.
        return as_failure(error.__context__) if error.__context__ else None
    routine, code, text = record.routine(), record.code(), record.what().strip()
    if code == CL.SUCCESS or (text and routine not in KHRONOS.functions):
        return None
    failure = CLError(_ENTRY_POINTS.get(routine, routine), code, text)
    return failure.with_traceback(error.__traceback__)
