"""Every error code that can be provoked. Each case spoils one thing in a valid call."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from clcheck import (
    CL,
    Family,
    Handle,
    Rig,
    expect_code,
    expect_equal,
    images,
    predicate,
)
from clcheck_native_kernel.native import CAPABLE, runs_native_kernels

family = Family("native_kernel.errors", smoke=["*"])

Changes = dict[str, Any]
_NO_BUFFERS: Changes = {"count": 0, "buffers": None, "locations": None}


def _image(rig: Rig) -> Handle:
    format = min(rig.cl.image_formats(CL.MEM_OBJECT_IMAGE2D, CL.MEM_READ_WRITE))
    return rig.cl.image(CL.MEM_OBJECT_IMAGE2D, format, (4, 4))


def _foreign_event(rig: Rig) -> Handle:
    event = rig.new_context().user_event()
    rig.call.clSetUserEventStatus(event, CL.COMPLETE)
    return event


_MISTAKES: dict[str, tuple[int, Callable[[Rig], Changes]]] = {
    "null_queue": (CL.INVALID_COMMAND_QUEUE, lambda _: {"queue": None}),
    "null_function": (CL.INVALID_VALUE, lambda _: {"function": None}),
    "null_args_with_size": (CL.INVALID_VALUE, lambda _: {**_NO_BUFFERS, "args": None}),
    "null_args_with_buffers": (CL.INVALID_VALUE, lambda _: {"args": None, "size": 0}),
    "args_without_size": (CL.INVALID_VALUE, lambda _: {**_NO_BUFFERS, "size": 0}),
    "null_mem_list": (CL.INVALID_VALUE, lambda _: {"buffers": None}),
    "null_locations": (CL.INVALID_VALUE, lambda _: {"locations": None}),
    "mem_list_without_count": (CL.INVALID_VALUE, lambda _: {"count": 0, "locations": None}),
    "locations_without_count": (CL.INVALID_VALUE, lambda _: {"count": 0, "buffers": None}),
    # Unlike other commands, this one lists valid objects that "are not buffer objects" as an error.
    "image_in_mem_list": (CL.INVALID_MEM_OBJECT, lambda rig: {"buffers": [_image(rig)]}),
    "null_wait_list": (CL.INVALID_EVENT_WAIT_LIST, lambda _: {"waits": 1}),
    "wait_list_without_count": (
        CL.INVALID_EVENT_WAIT_LIST,
        lambda rig: {"wait": [rig.call.enqueue("clEnqueueMarkerWithWaitList", rig.cl.queue)]},
    ),
    "null_event": (CL.INVALID_EVENT_WAIT_LIST, lambda _: {"waits": 1, "wait": [None]}),
    "event_of_other_context": (
        CL.INVALID_CONTEXT,
        lambda rig: {"waits": 1, "wait": [_foreign_event(rig)]},
    ),
}


def _expect_refusal(rig: Rig, code: int, changes: Changes) -> None:
    calls: list[object] = []
    buffers = changes.get("buffers") or [rig.cl.buffer(np.zeros(4, np.uint32))]
    block = np.array(buffers, np.uintp)
    valid = {
        "queue": rig.cl.queue,
        "function": rig.callback(calls.append, ctypes.c_void_p),
        "args": block,
        "size": block.nbytes,
        "count": 1,
        "buffers": buffers,
        "locations": [block],
        "waits": 0,
        "wait": None,
        "event": None,
    }
    expect_code(rig.raw.clEnqueueNativeKernel(*(valid | changes).values()), code)
    rig.cl.finish()
    expect_equal(len(calls), 0, "calls of the function after a refusal")


@family.case(
    "{mistake}",
    mistake=_MISTAKES,
    needs=lambda mistake: [CAPABLE, images()] if "image" in mistake else [CAPABLE],
)
def refuses_a_mistake(rig: Rig, mistake: str) -> None:
    """An invalid call gives the specified error code, and the function never runs."""
    code, changes = _MISTAKES[mistake]
    _expect_refusal(rig, code, changes(rig))


@family.case(
    "no_capability",
    needs=[predicate("a device without native kernels", lambda d: not runs_native_kernels(d))],
)
def refuses_without_the_capability(rig: Rig) -> None:
    """A device without CL_EXEC_NATIVE_KERNEL gives CL_INVALID_OPERATION."""
    _expect_refusal(rig, CL.INVALID_OPERATION, {})
