"""cl_khr_egl_image and cl_khr_egl_event. Neither has an implicit synchronisation."""

from collections.abc import Callable, Sequence
from functools import partial

from clcheck import (
    CL,
    GL,
    EGLDisplay,
    Family,
    Handle,
    Harm,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect_equal,
    gl_sharing,
    opengl,
    opengl_es,
)
from clcheck.kit.errors import Call, Command, Fixtures, Mistake
from clcheck_gl_sync.commands import race_user_event
from clcheck_gl_sync.events import context_of, expect_info, finished_fence, shared_buffer
from clcheck_gl_sync.fence_errors import COMMANDS, deleted_fence, expect_refusal, signalled_fence
from clcheck_gl_sync.fence_races import (
    LONG,
    expect_completion,
    race_command,
    race_deleted_sync,
    race_status,
)
from clcheck_gl_sync.handover import Handover, Mechanism
from clcheck_gl_sync.hazards import HAZARDS, Hazard, cl_to_gl, gl_to_cl
from clcheck_gl_sync.sides import BUFFER, IMAGE, Kind, new_texture, share_through_egl
from clcheck_gl_sync.syncs import EGL_EVENT, EGLSync, Sync

family = Family(
    "gl_sync.egl",
    needs=[device_version("1.2"), opengl(es=opengl_es())],
    section="API#clCreateEventFromEGLSyncKHR",
)

_FENCES = [EGL_EVENT, gl_sharing()]  # their events are made in a context that shares with GL
_TYPES = {
    "acquire": CL.COMMAND_ACQUIRE_EGL_OBJECTS_KHR,
    "release": CL.COMMAND_RELEASE_EGL_OBJECTS_KHR,
}
_FINISH = Mechanism("finish", Handover.after_gl_finish)
_FENCE = Mechanism("fence", partial(Handover.behind_fence, kind=EGLSync), _FENCES)
_TO_GL = (Mechanism("finish", Handover.before_cl_finish), Mechanism("event", Handover.before_event))
_SYNC_REUSABLE = 0x30FA
_ACQUIRING = "API#clEnqueueAcquireEGLObjectsKHR"


def _image(rig: Rig) -> Handover:
    """A small EGL image that GL has finished with."""
    cl = context_of(rig)
    shared = share_through_egl(rig, cl, new_texture(rig, rig.gl, IMAGE.zeros), writes=False)
    GL.glFinish()
    return Handover(rig, [shared], cl=cl, commands=IMAGE.commands)


def _ready_for(rig: Rig, command: str) -> Handover:
    handover = _image(rig)
    if command == "release":
        context_of(rig).wait(handover.enqueue("Acquire"))
    return handover


def _needs(hazard: Hazard, kind: Kind, by: Mechanism) -> Sequence[Requirement]:
    return [*by.needs, *kind.needs, compiler()]


@family.case(
    "hazard.cl_{hazard.consumer}_gl_{hazard.producer}.{kind.name}.{by.name}",
    needs=_needs,
    where=lambda hazard, kind, by: kind is IMAGE or by is _FENCE,
    hazard=HAZARDS,
    kind=(IMAGE, BUFFER),
    by=(_FINISH, _FENCE),
    alone=True,
    section="API#explicit-sync-using-egl-fences",
)
def egl_to_cl(rig: Rig, hazard: Hazard, kind: Kind, by: Mechanism) -> None:
    """CL commands after glFinish, or behind an EGL fence, touch an object only once GL's earlier
    commands have ended."""
    gl_to_cl(rig, hazard, kind, by)


@family.case(
    "hazard.gl_{hazard.consumer}_cl_{hazard.producer}.{kind.name}.{by.name}",
    needs=_needs,
    hazard=HAZARDS,
    kind=[IMAGE],
    by=_TO_GL,
    alone=True,
    section="API#clEnqueueReleaseEGLObjectsKHR",
)
def cl_to_egl(rig: Rig, hazard: Hazard, kind: Kind, by: Mechanism) -> None:
    """Once the release of an EGL image is complete, CL's earlier commands have ended."""
    cl_to_gl(rig, hazard, kind, by)


@family.case(
    "{command}.info", command=_TYPES, needs=IMAGE.needs, harm=Harm.QUERY, section=_ACQUIRING
)
def describes_the_command(rig: Rig, command: str) -> None:
    """The event has the command's type, queue and context, and is complete after a wait."""
    cl, event = context_of(rig), _ready_for(rig, command).enqueue(command.title())
    expect_info(rig, event, _TYPES[command], cl.queue)
    cl.wait(event)
    expect_equal(cl.status(event), CL.COMPLETE, "the status after clWaitForEvents")


@family.case(
    "{command}.wait_list.{position}",
    command=_TYPES,
    position=["first", "last"],
    needs=IMAGE.needs,
    section=_ACQUIRING,
)
def waits_for_every_event(rig: Rig, command: str, position: str) -> None:
    """The command is queued or submitted until every event in its wait list is complete."""
    race_user_event(rig, command, position, partial(_ready_for, rig, command))


@family.case("fence.info", needs=_FENCES, harm=Harm.QUERY)
def describes_itself(rig: Rig) -> None:
    """The event has the type CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, its context, and no queue."""
    cl = rig.shared
    expect_info(rig, EGLSync.fence(rig).event(cl), CL.COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, queue=0)


@family.case("fence.already_signalled", needs=_FENCES)
def signalled_before_linking(rig: Rig) -> None:
    """The event of a fence that is already signalled completes."""
    expect_completion(rig, finished_fence(rig, EGLSync))


@family.case("fence.status", needs=_FENCES, alone=True)
def status_follows_the_fence(rig: Rig) -> None:
    """The status is CL_SUBMITTED until the fence is signalled, then CL_COMPLETE; never another."""
    race_status(rig, EGLSync)


@family.case(
    "fence.holds_back.{command}.{kind.name}",
    command=_TYPES,
    kind=(BUFFER, IMAGE),
    needs=lambda command, kind: [*_FENCES, *(kind.needs if kind is IMAGE else ())],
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

    handover = _image(rig) if kind is IMAGE else Handover(rig, [shared_buffer(rig)])
    race_command(rig, make_list, kind=EGLSync, verb=command.title(), handover=handover)


@family.case("fence.lifetime.sync_destroyed", needs=_FENCES, alone=True, timeout=LONG)
def event_keeps_the_sync(rig: Rig) -> None:
    """After eglDestroySyncKHR the event still waits for the fence, and still completes."""
    race_deleted_sync(rig, EGLSync)


@family.case("fence.lifetime.event_released", needs=_FENCES)
def sync_outlives_the_event(rig: Rig) -> None:
    """Releasing the event takes only its own reference from the sync object."""
    fence = EGLSync.fence(rig)
    rig.call.release(fence.event(rig.shared))
    GL.glFinish()
    fence.signalled()  # fails if EGL no longer knows it
    expect_completion(rig, fence.event(rig.shared))


@family.case(
    "fence.refused_by.{command.function}",
    needs=lambda command: [*_FENCES, *command.needs],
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


@family.case(
    "fence.errors.{mistake.name}", mistake=_link.mistakes.values(), needs=_FENCES, harm=Harm.INVALID
)
def refuses_to_link(rig: Rig, mistake: Mistake) -> None:
    """No context, or one that was not made from a GL context, gives CL_INVALID_CONTEXT. What is no
    fence of the display gives CL_INVALID_EGL_OBJECT_KHR."""
    mistake.check(Fixtures(rig, rig.shared))
