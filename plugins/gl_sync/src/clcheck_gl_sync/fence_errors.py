"""What is refused around fence events."""

from typing import Any

import numpy as np

from clcheck import (
    CL,
    GL,
    Family,
    Handle,
    Harm,
    Made,
    Rig,
    Skip,
    compiler,
    expect_code,
    images,
    predicate,
)
from clcheck.kit.errors import Call, CallTable, Command, Fixtures, Mistake, fixture
from clcheck_gl_sync.events import shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.syncs import GL_EVENT, SHARES, Sync

family = Family(
    "gl_sync.fence",
    needs=[*SHARES, GL_EVENT],
    harm=Harm.INVALID,
    section="API#clCreateEventFromGLsyncKHR",
)

_NATIVE = predicate(
    "CL_EXEC_NATIVE_KERNEL",
    lambda device: device.limits[CL.DEVICE_EXECUTION_CAPABILITIES] & CL.EXEC_NATIVE_KERNEL,
)


def _new_buffer(fixtures: Fixtures) -> Handle:
    return fixtures.cl.buffer(np.zeros(16, np.uint32))


def _new_image(fixtures: Fixtures) -> Handle:
    return fixtures.cl.image(CL.MEM_OBJECT_IMAGE2D, (CL.RGBA, CL.UNSIGNED_INT32), (2, 2))


_BUFFER, _IMAGE = fixture(_new_buffer), fixture(_new_image, needs=[images()])


@fixture(needs=[compiler()])
def _kernel(fixtures: Fixtures) -> Handle:
    program = fixtures.cl.build("kernel void mark(global int *out) { *out = 1; }")
    return fixtures.cl.kernel(program, "mark", fixtures.get(_BUFFER))


@fixture
def _mapping(fixtures: Fixtures) -> Any:
    call, subject = fixtures.rig.call, (fixtures.queue, fixtures.get(_BUFFER))
    address = call.clEnqueueMapBuffer(*subject, CL.TRUE, CL.MAP_READ, 0, 4, 0, None, None)
    call.defer(fixtures.cl.finish)
    # Its code is ignored: a driver that took the fence has unmapped already.
    call.defer(call.raw.clEnqueueUnmapMemObject, *subject, address, 0, None, None)
    return address


def _acquired(rig: Rig) -> Handle:
    shared = shared_buffer(rig)
    Handover(rig, [shared]).enqueue("Acquire")
    return shared


COMMANDS = CallTable()


def _add(name: str, *arguments: object) -> Command:
    """No mistake changes the arguments between the queue and the wait list, so they are unnamed."""
    numbered = {f"argument_{index}": value for index, value in enumerate(arguments)}
    return COMMANDS.command(f"clEnqueue{name}", **numbered)


_HOST, _ORIGIN, _TEXEL = Fixtures.host, [0, 0, 0], [1, 1, 1]
_RECTANGLE = (_ORIGIN, _ORIGIN, _TEXEL, 0, 0, 0, 0)
_add("ReadBuffer", _BUFFER, CL.TRUE, 0, 4, _HOST)
_add("WriteBuffer", _BUFFER, CL.TRUE, 0, 4, _HOST)
_add("ReadBufferRect", _BUFFER, CL.TRUE, *_RECTANGLE, _HOST)
_add("WriteBufferRect", _BUFFER, CL.TRUE, *_RECTANGLE, _HOST)
_add("CopyBuffer", _BUFFER, fixture(_new_buffer), 0, 0, 4)
_add("CopyBufferRect", _BUFFER, fixture(_new_buffer), *_RECTANGLE)
_add("FillBuffer", _BUFFER, _HOST, 4, 0, 4)
_add("MapBuffer", _BUFFER, CL.TRUE, CL.MAP_READ, 0, 4)
_add("ReadImage", _IMAGE, CL.TRUE, _ORIGIN, _TEXEL, 0, 0, _HOST)
_add("WriteImage", _IMAGE, CL.TRUE, _ORIGIN, _TEXEL, 0, 0, _HOST)
_add("CopyImage", _IMAGE, fixture(_new_image), _ORIGIN, _ORIGIN, _TEXEL)
_add("CopyImageToBuffer", _IMAGE, _BUFFER, _ORIGIN, _TEXEL, 0)
_add("CopyBufferToImage", _BUFFER, _IMAGE, 0, _ORIGIN, _TEXEL)
_add("FillImage", _IMAGE, _HOST, _ORIGIN, _TEXEL)
_add("MapImage", _IMAGE, CL.TRUE, CL.MAP_READ, _ORIGIN, _TEXEL, _HOST, None)
_add("UnmapMemObject", _BUFFER, _mapping)
_add("MigrateMemObjects", 1, [_BUFFER], 0)
_add("NDRangeKernel", _kernel, 1, None, [1], None)
_add("Task", _kernel)
_NOTHING = fixture(lambda fixtures: fixtures.rig.callback(lambda: None), needs=[_NATIVE])
_add("NativeKernel", _NOTHING, None, 0, 0, None, None)
_add("MarkerWithWaitList")
_add("BarrierWithWaitList")
_add("ReleaseGLObjects", 1, [_acquired])


def signalled_fence(rig: Rig, kind: type[Sync] = Sync) -> Sync:
    """A fence that GL has passed."""
    fence = kind.fence(rig)
    fence.wait()
    return fence


@family.case("refused_by.{command.function}", needs=lambda command: command.needs, command=COMMANDS)
def only_an_acquire_may_wait(rig: Rig, command: Command) -> None:
    """Every enqueue but the acquire refuses to wait for a fence event, with CL_INVALID_EVENT."""
    expect_refusal(rig, command, Sync)


def expect_refusal(rig: Rig, command: Command, kind: type[Sync]) -> None:
    """The command gives CL_INVALID_EVENT for the event of such a fence."""
    fixtures = Fixtures(rig, rig.shared)
    fence = signalled_fence(rig, kind)  # so that a driver which takes the event cannot hang on it
    answer = command.prepare(fixtures, waits=1, wait=[lambda rig: fence.event(rig.shared)])()
    if isinstance(answer, Made) and answer.handle and answer.code == CL.SUCCESS:
        mapped = fixtures.get(command.arguments["argument_0"])
        rig.call.enqueue("clEnqueueUnmapMemObject", rig.shared.queue, mapped, answer.handle)
    rig.shared.finish()
    expect_code(answer, CL.INVALID_EVENT, what=f"{command.function} behind a fence event")


def deleted_fence(rig: Rig, kind: type[Sync] = Sync) -> int:
    """The address that a fence had."""
    fence = signalled_fence(rig, kind)
    fence.delete()
    return fence.address


def _of_other_share_group(rig: Rig) -> int:
    gl = rig.new_gl()
    fence = [Sync.fence(rig, gl) for _ in range(100)][-1]  # where names count up, an unused one
    fence.wait()
    rig.gl.make_current()
    if GL.glIsSync(fence.name):
        raise Skip("needs a GL that keeps sync objects to their share group")
    return fence.address


_link = Call(
    "clCreateEventFromGLsyncKHR",
    context=Fixtures.context,
    sync=lambda rig: signalled_fence(rig).address,
)
_link.drop("valid")
_link.refuses("plain_context", CL.INVALID_CONTEXT, context=lambda rig: rig.cl.handle)
_link.refuses("null_sync", CL.INVALID_GL_OBJECT, sync=None)
_link.refuses("not_a_sync", CL.INVALID_GL_OBJECT, sync=Fixtures.host)
_link.refuses("deleted_sync", CL.INVALID_GL_OBJECT, sync=deleted_fence)
_link.refuses("other_share_group", CL.INVALID_GL_OBJECT, sync=_of_other_share_group)


@family.case("errors.{mistake.name}", mistake=_link.mistakes.values())
def refuses_to_link(rig: Rig, mistake: Mistake) -> None:
    """No context, or one that was not made from a GL context, gives CL_INVALID_CONTEXT. What is no
    sync object of the context's share group gives CL_INVALID_GL_OBJECT."""
    mistake.check(Fixtures(rig, rig.shared))


@family.case("errors.set_status", fresh_process=True)
def is_no_user_event(rig: Rig) -> None:
    """clSetUserEventStatus should refuse a fence event with CL_INVALID_EVENT."""
    event = Sync.fence(rig).event(rig.shared)
    rig.undefined("of the handles that are no user event, only NULL has to be detected")
    answer = rig.raw.clSetUserEventStatus(event, CL.COMPLETE)
    expect_code(answer, CL.INVALID_EVENT, what="clSetUserEventStatus")
