"""Events that are linked to a GL fence."""

from collections.abc import Callable
from functools import partial

from clcheck import (
    CL,
    GL,
    Family,
    Handle,
    Harm,
    Rig,
    device_version,
    expect,
    expect_equal,
)
from clcheck_gl_sync.events import Callback, expect_info, finished_fence, shared_buffer
from clcheck_gl_sync.fence_races import (
    EARLY,
    LONG,
    expect_completion,
    race_command,
    race_deleted_sync,
    race_status,
    watch_status,
    with_busy_gl,
)
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.syncs import GL_EVENT, SHARES, Sync

family = Family(
    "gl_sync.fence", needs=[*SHARES, GL_EVENT], section="API#clCreateEventFromGLsyncKHR"
)

# In OpenCL 1.2, every call but an acquire and a query may refuse a fence event.
_BEYOND_ACQUIRE = device_version("2.0")


@family.case("info", harm=Harm.QUERY)
def describes_itself(rig: Rig) -> None:
    """The event has the type CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, its context, and no queue."""
    cl = rig.shared
    expect_info(rig, Sync.fence(rig).event(cl), CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR, queue=0)


@family.case("already_signalled")
def signalled_before_linking(rig: Rig) -> None:
    """The event of a fence that is already signalled completes."""
    expect_completion(rig, finished_fence(rig))


@family.case("status", alone=True)
def status_follows_the_fence(rig: Rig) -> None:
    """The status is CL_SUBMITTED until the fence is signalled, then CL_COMPLETE; never another."""
    race_status(rig)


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
        watch_status(rig, event, witness.signalled)
        rig.shared.wait(acquire.result())
        expect_completion(rig, event)
        for stage, reach in {
            "after the release": lambda: rig.shared.wait(handover.enqueue("Release")),
            "in a second acquire's wait list": lambda: handover.enqueue("Acquire", [event]),
            "after that acquire": rig.shared.finish,
            "after glDeleteSync": fence.delete,
        }.items():
            reach()
            expect_equal(rig.shared.status(event), CL.COMPLETE, f"the event's status {stage}")
        return was_open

    with_busy_gl(rig, attempt, rounds=1)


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
            watch_status(rig, event, lambda: waiting.done() or fence.signalled())
            waiting.result()
        else:
            wait()
        expect(fence.signalled(), EARLY.format("the end of clWaitForEvents"))
        expect_equal(rig.shared.status(event), CL.COMPLETE, "the status after clWaitForEvents")
        return was_open

    with_busy_gl(rig, attempt)


@family.case("callback", needs=[_BEYOND_ACQUIRE], alone=True)
def calls_back_after_the_fence(rig: Rig) -> None:
    """A callback for CL_COMPLETE is called once, and not before the fence is signalled."""

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        fence = slow_fence()
        event = fence.event(rig.shared)
        callback = Callback(rig, event)
        was_open = not fence.signalled()
        watch_status(rig, event, lambda: callback.was_called() or fence.signalled())
        expect(fence.signalled(), EARLY.format("the callback"))
        callback.expect_one_call()
        return was_open

    with_busy_gl(rig, attempt)


@family.case(
    "wait_list.{position}", position=["only", "first", "last", "twice"], alone=True, timeout=LONG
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

    race_command(rig, make_list)


@family.case("wait_list.all_pending", alone=True, timeout=LONG)
def acquire_waits_for_the_latest(rig: Rig) -> None:
    """An acquire waits for the latest of three pending fences, which is in the middle."""

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        first, second, third = slow_fence(), slow_fence(), slow_fence()
        return [fence.event(rig.shared) for fence in (first, third, second)], third

    race_command(rig, make_list)


@family.case("other_context", alone=True, timeout=LONG)
def fence_of_the_share_group(rig: Rig) -> None:
    """A fence may come from any GL context of the share group."""
    _ = rig.shared

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        fence = slow_fence()
        return [fence.event(rig.shared)], fence

    race_command(rig, make_list, rig.new_gl(share=rig.gl))


@family.case("lifetime.sync_deleted", alone=True, timeout=LONG)
def event_keeps_the_sync(rig: Rig) -> None:
    """After glDeleteSync the event still waits for the fence, and still completes."""
    race_deleted_sync(rig)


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
        expect_completion(rig, fence.event(rig.shared))
        return was_open

    with_busy_gl(rig, attempt)
