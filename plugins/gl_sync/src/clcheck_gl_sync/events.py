"""What the cases about events have in common."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future

import numpy as np

from clcheck import CL, GL, Context, Handle, Rig, expect_equal, name_of
from clcheck.kit.errors import expect_constant
from clcheck.kit.races import Callbacks, expect_soon
from clcheck_gl_sync.sides import new_buffer
from clcheck_gl_sync.syncs import Sync


def context_of(rig: Rig) -> Context:
    """The shared context. A device that shares EGL images alone has only a plain one."""
    return rig.shared if rig.device.gl.shares else rig.cl


def shared_buffer(rig: Rig) -> Handle:
    """A small shared buffer that GL has finished with."""
    name = new_buffer(rig, rig.gl, np.zeros(64, np.uint8))
    GL.glFinish()
    shared: Handle = rig.call.clCreateFromGLBuffer(rig.shared.handle, CL.MEM_READ_WRITE, name)
    return shared


def copy_in(rig: Rig, queue: int, wait: Sequence[int] = ()) -> Handle:
    """Enqueue a command that touches no shared object, and return its event."""
    ends = [rig.shared.buffer(np.zeros(1, np.uint32)) for _ in range(2)]
    return rig.call.enqueue("clEnqueueCopyBuffer", queue, *ends, 0, 0, 4, wait=wait)


def finished_events(rig: Rig) -> list[Handle]:
    """Complete events: a user's, one of the usual queue, and one of another queue."""
    cl = rig.shared
    events = [cl.user_event(), copy_in(rig, cl.queue), copy_in(rig, cl.new_queue())]
    rig.call.clSetUserEventStatus(events[0], CL.COMPLETE)
    cl.wait(*events)
    return events


def finished_fence(rig: Rig, kind: type[Sync] = Sync) -> Handle:
    """The event of a fence that is signalled."""
    fence = kind.fence(rig)
    fence.wait()
    return fence.event(rig.shared)


def expect_info(rig: Rig, event: int, command: int, queue: int) -> None:
    """Check the command type, the queue and the context that clGetEventInfo gives."""
    for name, type, expected in (
        (CL.EVENT_COMMAND_TYPE, "cl_command_type", command),
        (CL.EVENT_COMMAND_QUEUE, "cl_command_queue", queue),
        (CL.EVENT_CONTEXT, "cl_context", context_of(rig).handle),
    ):
        with rig.subcase(name_of(name)):
            expect_constant(rig.call.info("clGetEventInfo", event, name).number, expected, type)


def expect_command(rig: Rig, event: int, command: int) -> None:
    """Check those of a command in the usual queue, and that it is complete after a wait."""
    cl = context_of(rig)
    expect_info(rig, event, command, cl.queue)
    cl.wait(event)
    expect_equal(cl.status(event), CL.COMPLETE, "the status after clWaitForEvents")


def completion(rig: Rig, command: Future[Handle]) -> Callable[[], bool]:
    """Tells whether a command that another thread is enqueuing has completed."""
    return lambda: command.done() and rig.shared.status(command.result()) == CL.COMPLETE


class Callback:
    """Registers for an event's completion, and keeps what it is told."""

    def __init__(self, rig: Rig, event: int) -> None:
        self._seen, self._expected = Callbacks.for_events(rig), (event, CL.COMPLETE, 0x5EED)
        rig.call.clSetEventCallback(event, CL.COMPLETE, self._seen.function, self._expected[2])

    def was_called(self) -> bool:
        """Whether the driver has called it."""
        return bool(self._seen.calls)

    def expect_one_call(self) -> None:
        """The event is complete, so the call is due."""
        expect_soon(self.was_called, "a callback for the completed event")
        calls = self._seen.calls
        expect_equal(len(calls), 1, "calls of the callback")
        expect_equal(calls[0], self._expected, "the callback's [event, status, user data]")
