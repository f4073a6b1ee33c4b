"""Handing over EGL images, and behind EGL fences. There is no implicit synchronisation."""

from collections.abc import Sequence
from functools import partial

from clcheck import (
    CL,
    GL,
    Family,
    Harm,
    Requirement,
    Rig,
    compiler,
    device_version,
    opengl,
    opengl_es,
)
from clcheck_gl_sync.commands import race_user_event
from clcheck_gl_sync.egl_images import share_through_egl
from clcheck_gl_sync.events import context_of, expect_command
from clcheck_gl_sync.handover import Handover, Mechanism
from clcheck_gl_sync.hazards import HAZARDS, Hazard, cl_to_gl, gl_to_cl
from clcheck_gl_sync.sides import BUFFER, IMAGE, Kind, new_texture
from clcheck_gl_sync.syncs import EGL_FENCES, EGLSync

family = Family(
    "gl_sync.egl",
    needs=[device_version("1.2"), opengl(es=opengl_es())],
    section="API#clEnqueueAcquireEGLObjectsKHR",
)

_TYPES = {
    "acquire": CL.COMMAND_ACQUIRE_EGL_OBJECTS_KHR,
    "release": CL.COMMAND_RELEASE_EGL_OBJECTS_KHR,
}
_FINISH = Mechanism("finish", Handover.after_gl_finish)
_FENCE = Mechanism("fence", partial(Handover.behind_fence, kind=EGLSync), EGL_FENCES)
_TO_GL = (Mechanism("finish", Handover.before_cl_finish), Mechanism("event", Handover.before_event))


def shared_image(rig: Rig) -> Handover:
    """A small EGL image that GL has finished with."""
    cl = context_of(rig)
    shared = share_through_egl(rig, cl, new_texture(rig, rig.gl, IMAGE.zeros), writes=False)
    GL.glFinish()
    return Handover(rig, [shared], cl=cl, commands=IMAGE.commands)


def _ready_for(rig: Rig, command: str) -> Handover:
    handover = shared_image(rig)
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


@family.case("{command}.info", command=_TYPES, needs=IMAGE.needs, harm=Harm.QUERY)
def describes_the_command(rig: Rig, command: str) -> None:
    """The event has the command's type, queue and context, and is complete after a wait."""
    expect_command(rig, _ready_for(rig, command).enqueue(command.title()), _TYPES[command])


@family.case(
    "{command}.wait_list.{position}", command=_TYPES, position=["first", "last"], needs=IMAGE.needs
)
def waits_for_every_event(rig: Rig, command: str, position: str) -> None:
    """The command is queued or submitted until every event in its wait list is complete."""
    race_user_event(rig, command, position, partial(_ready_for, rig, command))
