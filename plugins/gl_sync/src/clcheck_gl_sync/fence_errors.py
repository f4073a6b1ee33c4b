"""What is refused around fence events."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clcheck import (
    CL,
    GL,
    Family,
    Handle,
    Made,
    Requirement,
    Rig,
    Skip,
    compiler,
    device_version,
    expect_code,
    images,
    predicate,
)
from clcheck_gl_sync.events import shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.syncs import GL_EVENT, SHARES, Sync

family = Family("gl_sync.fence", needs=[*SHARES, GL_EVENT])

_ORIGIN, _TEXEL = [0, 0, 0], [1, 1, 1]
_NATIVE = predicate(
    "CL_EXEC_NATIVE_KERNEL",
    lambda device: device.limits[CL.DEVICE_EXECUTION_CAPABILITIES] & CL.EXEC_NATIVE_KERNEL,
)


class _Props:
    """Valid arguments, made when they are asked for."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._cl = rig, rig.shared
        self.host = np.zeros(16, np.uint32)

    def buffer(self) -> Handle:
        return self._cl.buffer(self.host)

    def image(self) -> Handle:
        return self._cl.image(CL.MEM_OBJECT_IMAGE2D, (CL.RGBA, CL.UNSIGNED_INT32), (2, 2))

    def kernel(self) -> Handle:
        program = self._cl.build("kernel void mark(global int *out) { *out = 1; }")
        return self._cl.kernel(program, "mark", self.buffer())

    def mapped(self) -> tuple[Handle, int]:
        buffer, call = self.buffer(), self._rig.call
        where = (CL.TRUE, CL.MAP_READ, 0, 4)
        address = call.clEnqueueMapBuffer(self._cl.queue, buffer, *where, 0, None, None)
        call.defer(self._cl.finish)
        # Its code is ignored: a driver that took the fence has unmapped already.
        call.defer(call.raw.clEnqueueUnmapMemObject, self._cl.queue, buffer, address, 0, None, None)
        return buffer, address

    def acquired(self) -> Handle:
        shared = shared_buffer(self._rig)
        Handover(self._rig, [shared]).enqueue("Acquire")
        return shared

    def function(self) -> Any:
        return self._rig.callback(lambda _: None, ctypes.c_void_p)


_RECTANGLE = (_ORIGIN, _ORIGIN, _TEXEL, 0, 0, 0, 0)
# Each clEnqueue... function, and its arguments between the queue and the wait list.
_ENQUEUES: dict[str, Callable[[_Props], Sequence[object]]] = {
    "ReadBuffer": lambda a: (a.buffer(), CL.TRUE, 0, 4, a.host),
    "WriteBuffer": lambda a: (a.buffer(), CL.TRUE, 0, 4, a.host),
    "ReadBufferRect": lambda a: (a.buffer(), CL.TRUE, *_RECTANGLE, a.host),
    "WriteBufferRect": lambda a: (a.buffer(), CL.TRUE, *_RECTANGLE, a.host),
    "CopyBuffer": lambda a: (a.buffer(), a.buffer(), 0, 0, 4),
    "CopyBufferRect": lambda a: (a.buffer(), a.buffer(), *_RECTANGLE),
    "FillBuffer": lambda a: (a.buffer(), a.host, 4, 0, 4),
    "MapBuffer": lambda a: (a.buffer(), CL.TRUE, CL.MAP_READ, 0, 4),
    "ReadImage": lambda a: (a.image(), CL.TRUE, _ORIGIN, _TEXEL, 0, 0, a.host),
    "WriteImage": lambda a: (a.image(), CL.TRUE, _ORIGIN, _TEXEL, 0, 0, a.host),
    "CopyImage": lambda a: (a.image(), a.image(), _ORIGIN, _ORIGIN, _TEXEL),
    "CopyImageToBuffer": lambda a: (a.image(), a.buffer(), _ORIGIN, _TEXEL, 0),
    "CopyBufferToImage": lambda a: (a.buffer(), a.image(), 0, _ORIGIN, _TEXEL),
    "FillImage": lambda a: (a.image(), a.host, _ORIGIN, _TEXEL),
    "MapImage": lambda a: (a.image(), CL.TRUE, CL.MAP_READ, _ORIGIN, _TEXEL, a.host, None),
    "UnmapMemObject": lambda a: a.mapped(),
    "MigrateMemObjects": lambda a: (1, [a.buffer()], 0),
    "NDRangeKernel": lambda a: (a.kernel(), 1, None, [1], None),
    "Task": lambda a: (a.kernel(),),
    "NativeKernel": lambda a: (a.function(), None, 0, 0, None, None),
    "MarkerWithWaitList": lambda a: (),
    "BarrierWithWaitList": lambda a: (),
    "ReleaseGLObjects": lambda a: (1, [a.acquired()]),
}


def _needs(command: str) -> list[Requirement]:
    return [
        device_version("1.2"),
        *([images()] if "Image" in command else []),
        *([compiler()] if command in ("NDRangeKernel", "Task") else []),
        *([_NATIVE] if command == "NativeKernel" else []),
    ]


@family.case("refused_by.clEnqueue{command}", needs=_needs, command=_ENQUEUES)
def only_an_acquire_may_wait(rig: Rig, command: str) -> None:
    """Every enqueue but the acquire refuses to wait for a fence event, with CL_INVALID_EVENT."""
    props, fence = _Props(rig), Sync.fence(rig)
    fence.wait()  # so that a driver which takes the event cannot hang on it
    arguments = (*_ENQUEUES[command](props), 1, [fence.event(rig.shared)], None)
    answer = getattr(rig.raw, f"clEnqueue{command}")(rig.shared.queue, *arguments)
    if isinstance(answer, Made) and answer.handle and answer.code == CL.SUCCESS:
        unmap = (rig.shared.queue, arguments[0], answer.handle)
        rig.call.enqueue("clEnqueueUnmapMemObject", *unmap)
    rig.shared.finish()
    expect_code(answer, CL.INVALID_EVENT, what=f"clEnqueue{command} behind a fence event")


def _deleted(rig: Rig) -> int:
    fence = Sync.fence(rig)
    fence.wait()
    fence.delete()
    return fence.address


def _foreign(rig: Rig) -> int:
    gl = rig.new_gl()
    fence = [Sync.fence(rig, gl) for _ in range(100)][-1]  # where names count up, an unused one
    fence.wait()
    rig.gl.make_current()
    if GL.glIsSync(fence.name):
        raise Skip("needs a GL that keeps sync objects to their share group")
    return fence.address


_BAD_SYNCS: dict[str, Callable[[Rig], object]] = {
    "null_sync": lambda rig: None,
    "not_a_sync": lambda rig: np.zeros(4096, np.uint8),
    "deleted_sync": _deleted,
    "other_share_group": _foreign,
}


def _expect_refusal(rig: Rig, context: int | None, sync: object, code: int) -> None:
    made = rig.raw.clCreateEventFromGLsyncKHR(context, sync)
    if made.handle and made.code == CL.SUCCESS:
        rig.call.own(made.handle, "Event")
    expect_code(made, code, what="clCreateEventFromGLsyncKHR")


@family.case("errors.{sync}", sync=_BAD_SYNCS)
def bad_sync(rig: Rig, sync: str) -> None:
    """What is no sync object of the context's share group gives CL_INVALID_GL_OBJECT."""
    _expect_refusal(rig, rig.shared.handle, _BAD_SYNCS[sync](rig), CL.INVALID_GL_OBJECT)


@family.case("errors.{context}_context", context=["null", "plain"])
def bad_context(rig: Rig, context: str) -> None:
    """No context, or one that was not made from a GL context, gives CL_INVALID_CONTEXT."""
    fence = Sync.fence(rig)
    fence.wait()
    handle = rig.cl.handle if context == "plain" else None
    _expect_refusal(rig, handle, fence.address, CL.INVALID_CONTEXT)


@family.case("errors.set_status", fresh_process=True)
def is_no_user_event(rig: Rig) -> None:
    """clSetUserEventStatus should refuse a fence event with CL_INVALID_EVENT."""
    event = Sync.fence(rig).event(rig.shared)
    rig.undefined("of the handles that are no user event, only NULL has to be detected")
    answer = rig.raw.clSetUserEventStatus(event, CL.COMPLETE)
    expect_code(answer, CL.INVALID_EVENT, what="clSetUserEventStatus")
