"""Events that are linked to a GL fence."""

import time
from collections.abc import Callable
from functools import partial

from clcheck import (
    CL,
    GL,
    Family,
    GLContext,
    Handle,
    Harm,
    Rig,
    device_version,
    expect,
    expect_equal,
)
from clcheck.kit.races import (
    BUSY_SECONDS,
    expect_not_before,
    expect_soon,
    hold_time,
    outlasts,
    race,
    shortest_time,
)
from clcheck_gl_sync.events import Callback, completion, expect_info, finished_fence, shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.sides import TEXTURE, GLSide
from clcheck_gl_sync.syncs import GL_EVENT, SHARES, Sync

family = Family(
    "gl_sync.fence", needs=[*SHARES, GL_EVENT], section="API#clCreateEventFromGLsyncKHR"
)

_EARLY = "expected {} after the fence was signalled, but it came before"
# In OpenCL 1.2, every call but an acquire and a query may refuse a fence event.
_BEYOND_ACQUIRE = device_version("2.0")
_LONG = 180  # seconds: the slower a driver's acquire, the longer GL is kept busy

_MakeList = Callable[[Callable[[], Sync]], tuple[list[Handle], Sync]]


def _with_busy_gl(
    rig: Rig,
    attempt: Callable[[Callable[[], Sync]], bool],
    gl: GLContext | None = None,
    rounds: int = 3,
    consumer_takes: float = 0,
) -> None:
    """Race `attempt(slow_fence)`, where that function places a fence behind slow GL work."""
    side = GLSide(rig, TEXTURE, gl)

    def slow_fence(spins: int) -> Sync:
        side.idle(spins)
        return Sync.fence(rig, gl)

    def spins_for(seconds: float) -> int:
        # Scaled, since calibrating a long time takes many times as long.
        longer = hold_time(consumer_takes * seconds / BUSY_SECONDS)
        return int(side.spins(seconds) * (longer / seconds if longer > seconds else 1))

    race(rig, lambda seconds: attempt(partial(slow_fence, spins_for(seconds))), rounds)


def _race_acquire(rig: Rig, make_list: _MakeList, gl: GLContext | None = None) -> None:
    """Race an acquire behind the events of `make_list(slow_fence)`, and the fence that ends last.

    GL's work does not touch the object, so only the wait list holds the acquire back. A slow driver
    that does not wait looks like one that does, until its acquire ends. So the race is open only if
    the fence is pending for much longer than an acquire behind a signalled one takes.
    """
    handover, signalled = Handover(rig, [shared_buffer(rig)]), [finished_fence(rig)]
    message = _EARLY.format("the acquire's completion")

    def free_acquire() -> None:
        rig.shared.wait(handover.start_flushed("Acquire", signalled).result())

    takes = shortest_time(rig, free_acquire)

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        wait, last = make_list(slow_fence)
        acquire, start = handover.start_flushed("Acquire", wait), time.perf_counter()
        was_pending = not last.signalled()
        expect_not_before(completion(rig, acquire), last.signalled, message)
        pending = time.perf_counter() - start
        rig.shared.wait(acquire.result())
        expect(last.signalled(), message)
        return was_pending and outlasts(pending, takes)

    if gl:
        gl.make_current()
    _with_busy_gl(rig, attempt, gl, 3 if takes < BUSY_SECONDS else 1, takes)


def _is_complete(rig: Rig, event: Handle) -> bool:
    """A fence event has two statuses only."""
    status = rig.shared.status(event)
    allowed = status in (CL.SUBMITTED, CL.COMPLETE)
    expect(allowed, f"expected the status CL_SUBMITTED (2) or CL_COMPLETE (0), got {status}")
    return status == CL.COMPLETE


def _watch_status(rig: Rig, event: Handle, until: Callable[[], bool]) -> None:
    """The event is CL_SUBMITTED for as long as that is false."""
    expect_not_before(partial(_is_complete, rig, event), until, _EARLY.format("CL_COMPLETE"))


def _expect_completion(rig: Rig, event: Handle) -> None:
    expect_soon(partial(_is_complete, rig, event), "CL_COMPLETE after the fence")


@family.case("info", harm=Harm.QUERY)
def describes_itself(rig: Rig) -> None:
    """The event has the type CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, its context, and no queue."""
    cl = rig.shared
    expect_info(rig, Sync.fence(rig).event(cl), CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR, queue=0)


@family.case("already_signalled")
def signalled_before_linking(rig: Rig) -> None:
    """The event of a fence that is already signalled completes."""
    _expect_completion(rig, finished_fence(rig))


@family.case("status", alone=True)
def status_follows_the_fence(rig: Rig) -> None:
    """The status is CL_SUBMITTED until the fence is signalled, then CL_COMPLETE; never another."""

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        fence = slow_fence()
        event = fence.event(rig.shared)
        was_open = not fence.signalled()
        _watch_status(rig, event, fence.signalled)
        _expect_completion(rig, event)
        return was_open

    _with_busy_gl(rig, attempt)


@family.case("stages.sync_{sync}", sync=["kept", "deleted"], alone=True)
def status_at_every_stage(rig: Rig, sync: str) -> None:
    """The event is CL_SUBMITTED while an acquire waits for it, and then CL_COMPLETE for good."""
    handover = Handover(rig, [shared_buffer(rig)])

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        witness, fence = slow_fence(), Sync.fence(rig)  # fences are signalled in their order
        event = fence.event(rig.shared)
        if sync == "deleted":
            fence.delete()
        acquire = handover.start_flushed("Acquire", [event])
        was_open = not witness.signalled()
        _watch_status(rig, event, witness.signalled)
        rig.shared.wait(acquire.result())
        _expect_completion(rig, event)
        for stage, reach in {
            "after the release": lambda: rig.shared.wait(handover.enqueue("Release")),
            "in a second acquire's wait list": lambda: handover.enqueue("Acquire", [event]),
            "after that acquire": rig.shared.finish,
            "after glDeleteSync": fence.delete,
        }.items():
            reach()
            expect_equal(rig.shared.status(event), CL.COMPLETE, f"the event's status {stage}")
        return was_open

    _with_busy_gl(rig, attempt, rounds=1)


@family.case("wait.{on}", on=["gl_thread", "other_thread"], needs=[_BEYOND_ACQUIRE], alone=True)
def wait_outlasts_the_fence(rig: Rig, on: str) -> None:
    """clWaitForEvents returns only once the fence is signalled, on any thread."""
    handover = Handover(rig, [])

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        fence = slow_fence()
        event = fence.event(rig.shared)
        wait = partial(rig.shared.wait, event)
        waiting = handover.start(wait) if on == "other_thread" else None
        was_open = not fence.signalled()
        if waiting:
            _watch_status(rig, event, lambda: waiting.done() or fence.signalled())
            waiting.result()
        else:
            wait()
        expect(fence.signalled(), _EARLY.format("the end of clWaitForEvents"))
        expect_equal(rig.shared.status(event), CL.COMPLETE, "the status after clWaitForEvents")
        return was_open

    _with_busy_gl(rig, attempt)


@family.case("callback", needs=[_BEYOND_ACQUIRE], alone=True)
def calls_back_after_the_fence(rig: Rig) -> None:
    """A callback for CL_COMPLETE is called once, and not before the fence is signalled."""

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        fence = slow_fence()
        event = fence.event(rig.shared)
        callback = Callback(rig, event)
        was_open = not fence.signalled()
        _watch_status(rig, event, lambda: callback.was_called() or fence.signalled())
        expect(fence.signalled(), _EARLY.format("the callback"))
        callback.expect_one_call()
        return was_open

    _with_busy_gl(rig, attempt)


@family.case(
    "wait_list.{position}", position=["only", "first", "last", "twice"], alone=True, timeout=_LONG
)
def acquire_waits_for_each(rig: Rig, position: str) -> None:
    """An acquire waits for a pending fence wherever it stands among signalled ones."""

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        done = [finished_fence(rig) for _ in range(2)]
        fence = slow_fence()
        event = fence.event(rig.shared)
        wait = {
            "only": [event],
            "first": [event, *done],
            "last": [*done, event],
            "twice": [event, fence.event(rig.shared)],
        }[position]
        return wait, fence

    _race_acquire(rig, make_list)


@family.case("wait_list.all_pending", alone=True, timeout=_LONG)
def acquire_waits_for_the_latest(rig: Rig) -> None:
    """An acquire waits for the latest of three pending fences, which is in the middle."""

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        first, second, third = slow_fence(), slow_fence(), slow_fence()
        return [fence.event(rig.shared) for fence in (first, third, second)], third

    _race_acquire(rig, make_list)


@family.case("other_context", alone=True, timeout=_LONG)
def fence_of_the_share_group(rig: Rig) -> None:
    """A fence may come from any GL context of the share group."""
    _ = rig.shared

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        fence = slow_fence()
        return [fence.event(rig.shared)], fence

    _race_acquire(rig, make_list, rig.new_gl(share=rig.gl))


@family.case("lifetime.sync_deleted", alone=True, timeout=_LONG)
def event_keeps_the_sync(rig: Rig) -> None:
    """After glDeleteSync the event still waits for the fence, and still completes."""

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        witness, fence = slow_fence(), Sync.fence(rig)  # fences are signalled in their order
        event = fence.event(rig.shared)
        fence.delete()
        return [event], witness

    _race_acquire(rig, make_list)


@family.case("lifetime.event_released", alone=True)
def sync_outlives_the_event(rig: Rig) -> None:
    """Releasing a pending event takes only its own reference from the sync object."""

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        fence = slow_fence()
        event = fence.event(rig.shared)
        was_open = not fence.signalled()
        rig.call.release(event)
        GL.glFinish()
        expect(GL.glIsSync(fence.name), "expected the sync object to remain, but it was deleted")
        _expect_completion(rig, fence.event(rig.shared))
        return was_open

    _with_busy_gl(rig, attempt)
