"""Acquire and release: copies that take their place in the application's queue.

Each is a barrier, CL's half of the copy, and a second barrier whose event the application gets.
GL's half is done on another thread, and a user event, the gate, holds the queue until it is done.
"""

import ctypes
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

import numpy as np

from clcheck import CL, GL, Array, Entry
from clcheck_soft_sharing.answers import handles_at, require, store
from clcheck_soft_sharing.bindings import binding, finish_current_context
from clcheck_soft_sharing.inspection import still_there
from clcheck_soft_sharing.layer import Layer, SharedObject
from clcheck_soft_sharing.objects import shared_object
from clcheck_soft_sharing.share_group import threads

_LONGEST_NAP = 0.001


def install(layer: Layer) -> None:
    """Provide the four commands."""
    transfers = _Transfers(layer)
    for function, kind, source, command_type in (
        ("clEnqueueAcquireGLObjects", _Acquire, "GL", CL.COMMAND_ACQUIRE_GL_OBJECTS),
        ("clEnqueueReleaseGLObjects", _Release, "GL", CL.COMMAND_RELEASE_GL_OBJECTS),
        ("clEnqueueAcquireEGLObjectsKHR", _Acquire, "EGL", CL.COMMAND_ACQUIRE_EGL_OBJECTS_KHR),
        ("clEnqueueReleaseEGLObjectsKHR", _Release, "EGL", CL.COMMAND_RELEASE_EGL_OBJECTS_KHR),
    ):
        layer.wraps(function)(partial(transfers.enqueue, kind, source, command_type))
    layer.before_release.append(transfers.forget_finished)


class _Transfer(ABC):
    """One command. It owns its events, and the host memory that the driver copies through."""

    def __init__(self, layer: Layer, queue: int, objects: list[SharedObject]) -> None:
        self.layer = layer
        self.queue = queue
        self.copies = [(each, each.blank()) for each in objects]
        self.groups = list(dict.fromkeys(each.group for each in objects))
        self.is_implicit = all(each.source == "GL" for each in objects)  # EGL has no such rule
        self.events: list[int] = []
        self.gl_half: Future[None] | None = None

    @abstractmethod
    def enqueue(self, wait: list[int], gl_is_settled: bool) -> int:
        """Enqueue it all, and return the event that ends it.

        GL is settled if no earlier transfer has yet to do its GL half.
        """

    @abstractmethod
    def copy_gl(self, copies: list[tuple[SharedObject, Array]]) -> None:
        """GL's half for some objects, in a current context of their group."""

    def copy_gl_here(self) -> None:
        """GL's half for all, on the calling thread, which must be one of `threads`."""
        for group in self.groups:
            with group.current():
                self.copy_gl([each for each in self.copies if each[0].group is group])

    def barrier(self, wait: Sequence[int]) -> int:
        """Enqueue a barrier."""
        return self._command("clEnqueueBarrierWithWaitList", wait=wait)

    def copy_cl(self, verb: str, wait: Sequence[int]) -> list[int]:
        """Enqueue CL's half: "Read" or "Write" each object."""
        events = []
        where: list[object]
        for shared, data in self.copies:
            if shared.store.cl_type in (CL.MEM_OBJECT_BUFFER, CL.MEM_OBJECT_IMAGE1D_BUFFER):
                kind, where = "Buffer", [0, data.nbytes]
            else:
                kind, where = "Image", [[0, 0, 0], [*shared.store.size, 1, 1][:3], 0, 0]
            arguments = (shared.memory, CL.FALSE, *where, data.ctypes.data)
            events.append(self._command(f"clEnqueue{verb}{kind}", *arguments, wait=wait))
        return events

    def copy_gl_now(self) -> None:
        """Do GL's half, and wait for it."""
        threads.submit(self.copy_gl_here).result()

    def copy_gl_after(self, events: Sequence[int]) -> int:
        """Have GL's half done once the events are complete; return the gate that opens then."""
        gate = self.layer.make("clCreateUserEvent", self.copies[0][0].context)
        self.events.append(gate)

        def work() -> None:
            try:
                if all(self._await(event) == CL.COMPLETE for event in events):
                    self.copy_gl_here()
            finally:
                for group in self.groups:
                    group.let_go()
                self.layer.driver.clSetUserEventStatus(gate, CL.COMPLETE)

        for group in self.groups:
            group.hold()
        self.gl_half = threads.submit(work)
        return gate

    def is_finished(self) -> bool:
        """Whether neither the driver nor a thread needs it any more."""
        waiting = self.gl_half and not self.gl_half.done()
        return not waiting and all(self._status(event) <= CL.COMPLETE for event in self.events)

    def close(self) -> None:
        """Release the events, and raise what went wrong on the other thread, if anything."""
        for event in self.events:
            self.layer.driver.clReleaseEvent(event)
        if self.gl_half:
            self.gl_half.result()

    def _command(self, function: str, *arguments: object, wait: Sequence[int]) -> int:
        event = ctypes.c_size_t()
        enqueue: Callable[..., None] = getattr(self.layer.call, function)
        enqueue(self.queue, *arguments, len(wait), list(wait) or None, event)
        self.events.append(event.value)
        return event.value

    def _status(self, event: int) -> int:
        status = ctypes.c_int32()
        self.layer.call.clGetEventInfo(event, CL.EVENT_COMMAND_EXECUTION_STATUS, 4, status, None)
        return status.value

    def _await(self, event: int) -> int:
        # Not clWaitForEvents: it would flush for the application, and some drivers would run the
        # queue on this thread.
        nap = _LONGEST_NAP / 16
        while (status := self._status(event)) > CL.COMPLETE:
            time.sleep(nap)
            nap = min(2 * nap, _LONGEST_NAP)
        return status


class _Acquire(_Transfer):
    def enqueue(self, wait: list[int], gl_is_settled: bool) -> int:
        ready = [self.barrier(wait)]
        is_finished = self.is_implicit and finish_current_context()
        if is_finished and gl_is_settled and not wait:  # nothing can change GL now
            self.copy_gl_now()
        else:
            ready.append(self.copy_gl_after(tuple(ready)))
        return self.barrier(self.copy_cl("Write", ready))

    def copy_gl(self, copies: list[tuple[SharedObject, Array]]) -> None:
        for shared, data in copies:
            if still_there(shared.store):
                shared.read_gl(data)
            elif shared.acquired is not None:
                data[:] = shared.acquired
            shared.acquired = data


class _Release(_Transfer):
    def enqueue(self, wait: list[int], gl_is_settled: bool) -> int:
        reads = self.copy_cl("Read", [self.barrier(wait)])
        if not (self.is_implicit and binding().current()):
            return self.barrier([*reads, self.copy_gl_after(reads)])
        # Later GL commands of this thread must wait, and blocking is the only way to make them.
        done = self.barrier(reads)
        if self.layer.driver.clWaitForEvents(1, [done]) == CL.SUCCESS:
            self.copy_gl_now()
        return done

    def copy_gl(self, copies: list[tuple[SharedObject, Array]]) -> None:
        has_written = False
        for shared, data in copies:
            # What CL left alone is not written: another CL object may stand for the same store.
            if _differ(data, shared.acquired) and still_there(shared.store):
                shared.write_gl(data)
                has_written = True
            shared.acquired = data
        if has_written:  # llvmpipe's glFinish would wait for the application's draws too
            GL.glFinish()


class _Transfers:
    """Checks each command, and keeps those that are under way."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._unfinished: list[_Transfer] = []
        self._lock = threading.Lock()

    def enqueue(
        self,
        kind: type[_Transfer],
        source: str,
        command_type: int,
        _: Entry,
        queue: int,
        count: int,
        memories: int,
        waits: int,
        wait_list: int,
        event: int,
    ) -> int:
        """The entry point."""
        layer = self._layer
        context = layer.call.info("clGetCommandQueueInfo", queue, CL.QUEUE_CONTEXT).number
        require(bool(count) == bool(memories), CL.INVALID_VALUE)
        if count and source == "GL":
            layer.group_of(context)
        objects = [
            shared_object(layer, each, source)
            for each in dict.fromkeys(handles_at(memories, count))
        ]
        foreign = CL.INVALID_CONTEXT if source == "GL" else CL.INVALID_MEM_OBJECT
        require(all(each.context == context for each in objects), foreign)
        require(bool(waits) == bool(wait_list), CL.INVALID_EVENT_WAIT_LIST)
        wait = handles_at(wait_list, waits)
        require(all(wait), CL.INVALID_EVENT_WAIT_LIST)

        self.forget_finished()
        transfer = kind(layer, queue, objects)
        with self._lock:
            settled = not any(each.gl_half for each in self._unfinished)
        try:
            done = transfer.enqueue(wait, settled) if objects else transfer.barrier(wait)
            if event:
                layer.call.clRetainEvent(done)
                layer.command_types.add(done, command_type)
                store(event, np.uintp(done))
        finally:
            with self._lock:
                self._unfinished.append(transfer)
        return CL.SUCCESS

    def forget_finished(self) -> None:
        """Free what finished commands hold."""
        with self._lock:
            finished = [each for each in self._unfinished if each.is_finished()]
            self._unfinished = [each for each in self._unfinished if each not in finished]
        for transfer in finished:
            transfer.close()


def _differ(data: Array, other: Array | None) -> bool:
    return other is None or not np.array_equal(data, other)
