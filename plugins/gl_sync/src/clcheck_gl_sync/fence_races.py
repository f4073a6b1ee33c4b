"""Races with a pending fence, of GL or of EGL."""

import time
from collections.abc import Callable
from functools import partial

from clcheck import CL, GLContext, Handle, Rig, expect
from clcheck.kit.races import (
    BUSY_SECONDS,
    expect_not_before,
    expect_soon,
    hold_time,
    outlasts,
    race,
    shortest_time,
)
from clcheck_gl_sync.events import completion, finished_fence, shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.sides import TEXTURE, GLSide
from clcheck_gl_sync.syncs import Sync

EARLY = "expected {} after the fence was signalled, but it came before"
LONG = 180  # seconds: the slower a driver's acquire, the longer GL is kept busy

_MakeList = Callable[[Callable[[], Sync]], tuple[list[Handle], Sync]]


def with_busy_gl(
    rig: Rig,
    attempt: Callable[[Callable[[], Sync]], bool],
    gl: GLContext | None = None,
    rounds: int = 3,
    consumer_takes: float = 0,
    kind: type[Sync] = Sync,
) -> None:
    """Race `attempt(slow_fence)`, where that function places a fence behind slow GL work."""
    side = GLSide(rig, TEXTURE, gl)

    def slow_fence(spins: int) -> Sync:
        side.idle(spins)
        return kind.fence(rig, gl)

    def spins_for(seconds: float) -> int:
        # Scaled, since calibrating a long time takes many times as long.
        longer = hold_time(consumer_takes * seconds / BUSY_SECONDS)
        return int(side.spins(seconds) * (longer / seconds if longer > seconds else 1))

    race(rig, lambda seconds: attempt(partial(slow_fence, spins_for(seconds))), rounds)


def race_command(
    rig: Rig,
    make_list: _MakeList,
    gl: GLContext | None = None,
    *,
    kind: type[Sync] = Sync,
    verb: str = "Acquire",
    handover: Handover | None = None,
) -> None:
    """Race a command behind the events of `make_list(slow_fence)`, and the fence that ends last.

    GL's work does not touch the object, so only the wait list holds the command back. A slow driver
    that does not wait looks like one that does, until its command ends. So the race is open only if
    the fence is pending for much longer than the command behind a signalled one takes.
    """
    objects = handover or Handover(rig, [shared_buffer(rig)])
    signalled = [finished_fence(rig, kind)]
    message = EARLY.format(f"the {verb.lower()}'s completion")

    def get_ready() -> None:
        if verb == "Release":
            rig.shared.wait(objects.start_flushed("Acquire").result())

    def free_command() -> None:
        get_ready()
        rig.shared.wait(objects.start_flushed(verb, signalled).result())

    takes = shortest_time(rig, free_command)

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        get_ready()
        wait, last = make_list(slow_fence)
        command, start = objects.start_flushed(verb, wait), time.perf_counter()
        was_pending = not last.signalled()
        expect_not_before(completion(rig, command), last.signalled, message)
        pending = time.perf_counter() - start
        rig.shared.wait(command.result())
        expect(last.signalled(), message)
        return was_pending and outlasts(pending, takes)

    if gl:
        gl.make_current()
    with_busy_gl(rig, attempt, gl, 3 if takes < BUSY_SECONDS else 1, takes, kind)


def _is_complete(rig: Rig, event: Handle) -> bool:
    """A fence event has two statuses only."""
    status = rig.shared.status(event)
    allowed = status in (CL.SUBMITTED, CL.COMPLETE)
    expect(allowed, f"expected the status CL_SUBMITTED (2) or CL_COMPLETE (0), got {status}")
    return status == CL.COMPLETE


def watch_status(rig: Rig, event: Handle, until: Callable[[], bool]) -> None:
    """The event is CL_SUBMITTED for as long as that is false."""
    expect_not_before(partial(_is_complete, rig, event), until, EARLY.format("CL_COMPLETE"))


def expect_completion(rig: Rig, event: Handle) -> None:
    """The fence is signalled, or soon will be."""
    expect_soon(partial(_is_complete, rig, event), "CL_COMPLETE after the fence")


def race_status(rig: Rig, kind: type[Sync] = Sync) -> None:
    """Watch the event of a pending fence until it is complete."""

    def attempt(slow_fence: Callable[[], Sync]) -> bool:
        fence = slow_fence()
        event = fence.event(rig.shared)
        was_open = not fence.signalled()
        watch_status(rig, event, fence.signalled)
        expect_completion(rig, event)
        return was_open

    with_busy_gl(rig, attempt, kind=kind)


def race_deleted_sync(rig: Rig, kind: type[Sync] = Sync) -> None:
    """Race an acquire behind the event of a pending fence that has been deleted."""

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        witness, fence = slow_fence(), kind.fence(rig)  # fences are signalled in their order
        event = fence.event(rig.shared)
        fence.delete()
        return [event], witness

    race_command(rig, make_list, kind=kind)
