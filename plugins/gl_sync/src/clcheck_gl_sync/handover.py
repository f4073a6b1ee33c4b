"""The ways to pass shared objects from one API to the other.

All but the implicit ones make their CL calls on a thread with no GL context, so that the implicit
guarantee cannot do their work for them.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from attrs import frozen

from clcheck import CL, GL, Context, GLContext, Handle, Requirement, Rig
from clcheck_gl_sync.syncs import CL_EVENT, GL_EVENT, Sync

_Result = TypeVar("_Result")
Work = Callable[..., Handle]
"""Enqueues CL's work, given the keywords `queue` and `wait`, and returns its last event."""


@frozen
class Mechanism:
    """A way to hand over in one direction. `run` says whether the producer was still busy."""

    name: str
    run: Callable[..., bool]
    needs: Sequence[Requirement] = ()


class Handover:
    """Some shared objects, and a second thread for CL. `commands` is as a `Kind` has it."""

    def __init__(
        self,
        rig: Rig,
        objects: Sequence[int],
        gl: GLContext | None = None,
        cl: Context | None = None,
        commands: str = "GLObjects",
    ) -> None:
        self._rig, self._objects, self._commands = rig, objects, commands
        self._gl, self._cl = gl or rig.gl, cl or rig.shared
        self._thread = ThreadPoolExecutor(1, "cl-without-gl")
        rig.call.defer(self._thread.shutdown)
        self._acquired = False
        self.last_work: Handle

    def enqueue(self, verb: str, wait: Sequence[int] = ()) -> Handle:
        """Enqueue the "Acquire" or the "Release" on the calling thread.

        What is still acquired when the scope ends is released, before GL touches it again.
        """
        arguments = (self._cl.queue, len(self._objects), list(self._objects))
        event = self._rig.call.enqueue(f"clEnqueue{verb}{self._commands}", *arguments, wait=wait)
        self._acquired = verb == "Acquire"
        if self._acquired:
            self._rig.call.defer(self._give_back, arguments)
        return event

    def start(self, function: Callable[[], _Result]) -> Future[_Result]:
        """Call the function on the second thread; return once that thread is about to."""
        started = threading.Event()

        def run() -> _Result:
            started.set()
            return function()

        future = self._thread.submit(run)
        started.wait()
        return future

    def start_flushed(self, verb: str, wait: Sequence[int] = ()) -> Future[Handle]:
        """Enqueue and flush on the second thread. Either may block until the command has run."""

        def enqueue() -> Handle:
            event = self.enqueue(verb, wait)
            self._rig.call.clFlush(self._cl.queue)
            return event

        return self.start(enqueue)

    # From GL to CL

    def after_gl_finish(self, work: Work) -> bool:
        """glFinish, then the acquire."""
        busy = not Sync.fence(self._rig, self._gl).signalled()
        GL.glFinish()
        self.start(lambda: self._acquire_for(work)).result()
        return busy

    def acquire_implicitly(self, work: Work, wait: Sequence[int] = ()) -> bool:
        """Only the acquire, on GL's thread. Not even a flush."""
        busy = not Sync.fence(self._rig, self._gl).signalled()
        self._acquire_for(work, wait)
        return busy

    def acquire_for_other_queue(self, work: Work) -> bool:
        """The same, with the work in another queue behind the acquire's event."""
        other = self._cl.new_queue()
        busy = not Sync.fence(self._rig, self._gl).signalled()
        acquired = self.enqueue("Acquire")
        self._rig.call.clFlush(self._cl.queue)
        self.last_work = work(queue=other, wait=[acquired])
        self._cl.finish(other)
        return busy

    def behind_fence(self, work: Work, kind: type[Sync] = Sync) -> bool:
        """An acquire that waits for a fence's event."""
        fence = kind.fence(self._rig, self._gl)
        event = fence.event(self._cl)
        enqueued = self.start(lambda: self._acquire_for(work, [event]))
        busy = not fence.signalled()
        enqueued.result()
        return busy

    # From CL to GL. A release may block, so the race is sampled just before it.

    def before_cl_finish(self) -> bool:
        """The release, then clFinish."""
        return self._release_elsewhere(lambda _: self._cl.finish())[0]

    def release_implicitly(self, wait: Sequence[int] = ()) -> bool:
        """Only the release, on GL's thread. Not even a flush."""
        busy = self.cl_is_busy()
        self.enqueue("Release", wait)
        return busy

    def before_event(self) -> bool:
        """The release, then clWaitForEvents."""
        return self._release_elsewhere(self._cl.wait)[0]

    def before_gl_server_wait(self) -> bool:
        """The release, then glWaitSync on its event."""
        return self._release_to_sync(
            lambda sync: GL.glWaitSync(sync.name, 0, GL.GL_TIMEOUT_IGNORED)
        )

    def before_gl_client_wait(self) -> bool:
        """The release, then glClientWaitSync on its event."""
        return self._release_to_sync(Sync.wait)

    def _give_back(self, arguments: Sequence[object]) -> None:
        if self._acquired:
            self._acquired = False
            # Its code is ignored: a case about errors may have released the objects already.
            getattr(self._rig.raw, f"clEnqueueRelease{self._commands}")(*arguments, 0, None, None)
            self._cl.finish()

    def _acquire_for(self, work: Work, wait: Sequence[int] = ()) -> None:
        self.enqueue("Acquire", wait)
        self.last_work = work(queue=self._cl.queue, wait=())

    def cl_is_busy(self) -> bool:
        return self._cl.status(self.last_work) > CL.COMPLETE

    def _release_elsewhere(self, then: Callable[[Handle], Any]) -> tuple[bool, Handle]:
        def release() -> tuple[bool, Handle]:
            busy, event = self.cl_is_busy(), self.enqueue("Release")
            then(event)
            return busy, event

        return self.start(release).result()

    def _release_to_sync(self, wait: Callable[[Sync], Any]) -> bool:
        _, event = self._release_elsewhere(lambda _: self._rig.call.clFlush(self._cl.queue))
        busy = self.cl_is_busy()  # GL is the one on trial here, so the release must not have waited
        wait(Sync.of_release(self._rig, event))
        return busy


TO_CL = (
    Mechanism("finish", Handover.after_gl_finish),
    Mechanism("implicit", Handover.acquire_implicitly, [GL_EVENT]),
    Mechanism("implicit_other_queue", Handover.acquire_for_other_queue, [GL_EVENT]),
    Mechanism("fence", Handover.behind_fence, [GL_EVENT]),
)
TO_GL = (
    Mechanism("finish", Handover.before_cl_finish),
    Mechanism("implicit", Handover.release_implicitly, [GL_EVENT]),
    Mechanism("event", Handover.before_event),
    Mechanism("gl_server_wait", Handover.before_gl_server_wait, [CL_EVENT]),
    Mechanism("gl_client_wait", Handover.before_gl_client_wait, [CL_EVENT]),
)


@frozen
class RoundTrip:
    """A mechanism for each direction."""

    name: str
    to_cl: Callable[[Handover, Work], bool]
    to_gl: Callable[[Handover], bool]
    needs: Sequence[Requirement] = ()


FINISH = RoundTrip("finish", Handover.after_gl_finish, Handover.before_cl_finish)
IMPLICIT = RoundTrip(
    "implicit", Handover.acquire_implicitly, Handover.release_implicitly, [GL_EVENT]
)
EXPLICIT = RoundTrip("explicit", Handover.behind_fence, Handover.before_event, [GL_EVENT])
