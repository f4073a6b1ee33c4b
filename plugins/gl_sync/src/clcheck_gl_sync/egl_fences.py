"""cl_khr_egl_event: events that are linked to EGL fences."""

from collections.abc import Callable
from functools import partial

from clcheck import CL, GL, EGLDisplay, Family, Handle, Harm, Rig, device_version
from clcheck.kit.errors import Call, Command, Fixtures, Mistake
from clcheck_gl_sync.egl import shared_image
from clcheck_gl_sync.events import expect_info, finished_fence, shared_buffer
from clcheck_gl_sync.fence_errors import COMMANDS, deleted_fence, expect_refusal, signalled_fence
from clcheck_gl_sync.fence_races import (
    LONG,
    expect_completion,
    race_command,
    race_deleted_sync,
    race_status,
)
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.sides import BUFFER, IMAGE, Kind
from clcheck_gl_sync.syncs import EGL_FENCES, EGLSync, Sync

family = Family(
    "gl_sync.egl.fence",
    needs=[*EGL_FENCES, device_version("1.2")],
    section="API#clCreateEventFromEGLSyncKHR",
)

_SYNC_REUSABLE = 0x30FA


@family.case("info", harm=Harm.QUERY)
def describes_itself(rig: Rig) -> None:
    """The event has the type CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, its context, and no queue."""
    cl = rig.shared
    expect_info(rig, EGLSync.fence(rig).event(cl), CL.COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, queue=0)


@family.case("already_signalled")
def signalled_before_linking(rig: Rig) -> None:
    """The event of a fence that is already signalled completes."""
    expect_completion(rig, finished_fence(rig, EGLSync))


@family.case("status", alone=True)
def status_follows_the_fence(rig: Rig) -> None:
    """The status is CL_SUBMITTED until the fence is signalled, then CL_COMPLETE; never another."""
    race_status(rig, EGLSync)


@family.case(
    "holds_back.{command}.{kind.name}",
    command=("acquire", "release"),
    kind=(BUFFER, IMAGE),
    needs=lambda command, kind: kind.needs if kind is IMAGE else (),
    alone=True,
    timeout=LONG,
)
def holds_back(rig: Rig, command: str, kind: Kind) -> None:
    """An acquire or a release, of GL objects or of EGL's, waits for a pending fence among
    signalled ones."""

    def make_list(slow_fence: Callable[[], Sync]) -> tuple[list[Handle], Sync]:
        first, last = (finished_fence(rig, EGLSync) for _ in range(2))
        fence = slow_fence()
        return [first, fence.event(rig.shared), last], fence

    handover = shared_image(rig) if kind is IMAGE else Handover(rig, [shared_buffer(rig)])
    race_command(rig, make_list, kind=EGLSync, verb=command.title(), handover=handover)


@family.case("lifetime.sync_destroyed", alone=True, timeout=LONG)
def event_keeps_the_sync(rig: Rig) -> None:
    """After eglDestroySyncKHR the event still waits for the fence, and still completes."""
    race_deleted_sync(rig, EGLSync)


@family.case("lifetime.event_released")
def sync_outlives_the_event(rig: Rig) -> None:
    """Releasing the event takes only its own reference from the sync object."""
    fence = EGLSync.fence(rig)
    rig.call.release(fence.event(rig.shared))
    GL.glFinish()
    fence.signalled()  # fails if EGL no longer knows it
    expect_completion(rig, fence.event(rig.shared))


@family.case(
    "refused_by.{command.function}",
    needs=lambda command: command.needs,
    command=[each for each in COMMANDS if each.function != "clEnqueueReleaseGLObjects"],
    harm=Harm.INVALID,
)
def only_handovers_may_wait(rig: Rig, command: Command) -> None:
    """Every enqueue but an acquire or a release refuses the event, with CL_INVALID_EVENT."""
    expect_refusal(rig, command, EGLSync)


_OBJECT = CL.INVALID_EGL_OBJECT_KHR
_link = Call(
    "clCreateEventFromEGLSyncKHR",
    context=Fixtures.context,
    sync=lambda rig: signalled_fence(rig, EGLSync).address,
    display=lambda rig: EGLDisplay(rig.gl).address,
)
_link.drop("valid")
_link.refuses("plain_context", CL.INVALID_CONTEXT, context=lambda rig: rig.cl.handle)
_link.refuses("null_sync", _OBJECT, sync=None)
_link.refuses("null_display", _OBJECT, display=None)
_link.refuses("destroyed_sync", _OBJECT, sync=partial(deleted_fence, kind=EGLSync))
_link.refuses(
    "reusable_sync",
    (_OBJECT, CL.SUCCESS),  # a driver may support other types
    sync=lambda rig: EGLSync.of_type(rig, _SYNC_REUSABLE, "EGL_KHR_reusable_sync").address,
)


@family.case("errors.{mistake.name}", mistake=_link.mistakes.values(), harm=Harm.INVALID)
def refuses_to_link(rig: Rig, mistake: Mistake) -> None:
    """No context, or one that was not made from a GL context, gives CL_INVALID_CONTEXT. What is no
    fence of the display gives CL_INVALID_EGL_OBJECT_KHR."""
    mistake.check(Fixtures(rig, rig.shared))
