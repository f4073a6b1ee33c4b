"""The events of acquire and release commands."""

import time
from collections.abc import Callable
from functools import partial

from clcheck import CL, GL, Family, Harm, Rig, compiler, expect, expect_equal
from clcheck.kit.races import expect_not_before, race, race_with_gate
from clcheck_gl_sync.events import Callback, completion, context_of, expect_command, shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.sides import BUFFER, SHAPE, CLSide, GLSide, new_buffer
from clcheck_gl_sync.syncs import GL_EVENT, SHARES

family = Family(
    "gl_sync", needs=SHARES, section="API#acquiring-shared-opencl-opengl-memory-objects"
)

_TYPES = {"acquire": CL.COMMAND_ACQUIRE_GL_OBJECTS, "release": CL.COMMAND_RELEASE_GL_OBJECTS}


def _ready_for(rig: Rig, command: str) -> Handover:
    """A shared buffer that the command may be given."""
    handover = Handover(rig, [shared_buffer(rig)])
    if command == "release":
        rig.shared.wait(handover.enqueue("Acquire"))
    return handover


def slow_writer(rig: Rig) -> Callable[[float], Handover]:
    """A function that acquires a buffer, and enqueues a kernel that writes it for some seconds."""
    cl, name = CLSide(rig, BUFFER), new_buffer(rig, rig.gl, rig.random("uint", SHAPE))
    GL.glFinish()
    own, shared = cl.new(), cl.share(name)
    handover = Handover(rig, [shared])

    def begin(seconds: float) -> Handover:
        handover.after_gl_finish(partial(cl.step, own, shared, 0, cl.spins(seconds)))
        return handover

    return begin


@family.case("{command}.info", command=_TYPES, harm=Harm.QUERY)
def describes_the_command(rig: Rig, command: str) -> None:
    """The event has the command's type, queue and context, and is complete after a wait."""
    expect_command(rig, _ready_for(rig, command).enqueue(command.title()), _TYPES[command])


@family.case("{command}.callback", command=_TYPES, section="API#clSetEventCallback")
def calls_back(rig: Rig, command: str) -> None:
    """A callback for CL_COMPLETE is called once."""
    callback = Callback(rig, _ready_for(rig, command).enqueue(command.title()))
    rig.shared.finish()
    callback.expect_one_call()


@family.case("{command}.wait_list.{position}", command=_TYPES, position=["only", "first", "last"])
def waits_for_every_event(rig: Rig, command: str, position: str) -> None:
    """The command is queued or submitted until every event in its wait list is complete."""
    race_user_event(rig, command, position, partial(_ready_for, rig, command))


def race_user_event(rig: Rig, command: str, position: str, ready: Callable[[], Handover]) -> None:
    """Hold the command back by a user event. `ready` makes objects that it may be given."""
    cl, waiting = context_of(rig), (CL.QUEUED, CL.SUBMITTED)

    def held(seconds: float) -> float:
        handover = ready()
        gate, done = cl.user_event(), cl.user_event()
        rig.call.clSetUserEventStatus(done, CL.COMPLETE)
        wait = {"only": [gate], "first": [gate, done], "last": [done, gate]}[position]
        enqueued = handover.start_flushed(command.title(), wait)
        time.sleep(seconds)
        if enqueued.done():  # else the driver waits inside the call
            status = cl.status(enqueued.result())
            message = f"behind a user event: expected a status in {waiting}, got {status}"
            expect(status in waiting, message)
        rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
        cl.wait(enqueued.result())
        expect_equal(cl.status(enqueued.result()), CL.COMPLETE, "the status after the wait")
        return seconds

    race_with_gate(rig, held)


@family.case("release.after_kernel", needs=[compiler()], alone=True)
def release_outlasts_the_kernel(rig: Rig) -> None:
    """A release is not complete before the kernel ahead of it in the queue is."""
    begin = slow_writer(rig)

    def attempt(seconds: float) -> bool:
        handover = begin(seconds)
        was_open = handover.cl_is_busy()
        release = handover.start_flushed("Release")
        message = "expected the release to complete after the kernel, but it did before"
        expect_not_before(completion(rig, release), lambda: not handover.cl_is_busy(), message)
        rig.shared.wait(release.result())
        expect_equal(rig.shared.status(handover.last_work), CL.COMPLETE, "the kernel's status")
        return was_open

    race(rig, attempt)


@family.case("release.before_gl", needs=[compiler(), GL_EVENT, *BUFFER.needs], alone=True)
def release_precedes_gl(rig: Rig) -> None:
    """The release's event reports completion before later GL commands use the object."""
    gl, cl = GLSide(rig, BUFFER), CLSide(rig, BUFFER)
    name, sink = gl.new(), gl.new()
    GL.glFinish()
    own, shared = cl.new(), cl.share(name)
    handover = Handover(rig, [shared])

    def attempt(seconds: float) -> bool:
        handover.after_gl_finish(partial(cl.step, own, shared, 0, cl.spins(seconds)))
        was_open = handover.cl_is_busy()
        released = handover.enqueue("Release")
        gl.step(name, sink, 0)
        GL.glFinish()
        status = rig.shared.status(released)
        rig.shared.finish()
        expect_equal(status, CL.COMPLETE, "the release's status once GL had read the object")
        return was_open

    race(rig, attempt)
