"""The errors of cl_khr_command_buffer. Each recording function has those of every one."""

import ctypes
from typing import Any

from clcheck import CL, Handle, Requirement, images, no_extension
from clcheck.kit.errors import Call, CallTable, Fixtures, WarnOnly, fixture, foreign
from clcheck_runtime.command_buffers.recording import required_bits, revision
from clcheck_runtime.common import UNKNOWN, UNKNOWN_BIT, any_kernel, has_not, kernel
from clcheck_runtime.shared_memory.kinds import HAS_SVM, svm_alloc
from clcheck_runtime.tables import add_query, aligned_to_three

TABLE, _BAD = CallTable(), CL.INVALID_VALUE
_FLAGS = CL.COMMAND_BUFFER_FLAGS_KHR
_ONE_QUEUE = no_extension("cl_khr_command_buffer_multi_device")


@fixture
def queue(fixtures: Fixtures) -> Handle:
    """One that a command buffer can have."""
    return fixtures.cl.new_queue(required_bits(fixtures.rig.device))


def _command_buffer(fixtures: Fixtures, is_finalized: bool) -> Handle:
    fixtures.get(Fixtures.buffer)  # a recorded kernel's argument, which must be released later
    made: Handle = fixtures.cl.call.clCreateCommandBufferKHR(1, [fixtures.get(queue)], None)
    if is_finalized:
        fixtures.cl.call.clFinalizeCommandBufferKHR(made)
    return made


_recording = fixture(_command_buffer, False, null=CL.INVALID_COMMAND_BUFFER_KHR)
_finalized = fixture(_command_buffer, True, null=CL.INVALID_COMMAND_BUFFER_KHR)
_other_buffer = fixture(Fixtures.buffer_with, CL.MEM_READ_WRITE, null=CL.INVALID_MEM_OBJECT)
_other_image = fixture(Fixtures.image_with, 0, null=CL.INVALID_MEM_OBJECT, needs=[images()])
_svm = fixture(lambda f: svm_alloc(0, f.cl, 64), needs=[HAS_SVM, revision(">=0.9.4")], fresh=True)

_call = TABLE.call("clCreateCommandBufferKHR", count=1, queues=[queue], properties=None)
_call.refuses("no_queues", _BAD, count=0)
_call.refuses("null_queues", _BAD, queues=None)
_call.refuses("null_in_queues", CL.INVALID_COMMAND_QUEUE, queues=[None])
_call.refuses("two_queues", _BAD, _ONE_QUEUE, count=2, queues=[queue, Fixtures.queue])
_call.refuses("unknown_property", _BAD, properties=[UNKNOWN, 1, 0])
_call.refuses("unknown_flag", _BAD, properties=[_FLAGS, UNKNOWN_BIT, 0])
_call.refuses("repeated_property", _BAD, properties=[_FLAGS, 0, _FLAGS, 0, 0])
_call.refuses(
    "unsupported_flag",
    CL.INVALID_PROPERTY,
    revision("<0.9.8"),  # later, the flag is another extension's
    has_not(
        "simultaneous use",
        CL.DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
        CL.COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR,
    ),
    properties=[_FLAGS, CL.COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0],
)

TABLE.call("clReleaseCommandBufferKHR", commands=_recording)
TABLE.call("clRetainCommandBufferKHR", commands=_recording).drop("valid")
add_query(TABLE, "clGetCommandBufferInfoKHR", CL.COMMAND_BUFFER_STATE_KHR, commands=_recording)

_call = TABLE.call("clFinalizeCommandBufferKHR", commands=_recording)
_call.refuses("twice", CL.INVALID_OPERATION, revision(">=0.9.1"), commands=_finalized)

_call = TABLE.call(
    "clEnqueueCommandBufferKHR",
    count=0,
    queues=None,
    commands=_finalized,
    waits=0,
    wait=None,
    event=None,
)
_call.refuses("not_finalized", CL.INVALID_OPERATION, commands=_recording)
_call.refuses("count_without_queues", _BAD, count=1)
_call.refuses("queues_without_count", _BAD, queues=[queue])
_call.refuses("too_many_queues", _BAD, count=2, queues=[queue, queue])
_call.refuses("null_in_queues", CL.INVALID_COMMAND_QUEUE, count=1, queues=[None])
_call.refuses(
    "foreign_queue",
    CL.INVALID_CONTEXT,
    WarnOnly("before 0.9.7 it is also incompatible", codes=(CL.INCOMPATIBLE_COMMAND_QUEUE_KHR,)),
    count=1,
    queues=[foreign(queue)],
)
_call.refuses("null_wait_list", CL.INVALID_EVENT_WAIT_LIST, waits=1)
_call.refuses("wait_list_without_count", CL.INVALID_EVENT_WAIT_LIST, wait=[Fixtures.event])
_call.refuses("foreign_event", CL.INVALID_CONTEXT, waits=1, wait=[foreign(Fixtures.event)])


def _recorded(name: str, *needs: Requirement, **arguments: Any) -> Call:
    call = TABLE.call(
        f"clCommand{name}KHR",
        *needs,
        commands=_recording,
        queue=None,
        properties=None,
        **arguments,
        waits=0,
        wait=None,
        point=None,
        mutable=None,
    )
    bad_list = CL.INVALID_SYNC_POINT_WAIT_LIST_KHR
    call.refuses("finalized", CL.INVALID_OPERATION, commands=_finalized)
    call.refuses("with_a_queue", CL.INVALID_COMMAND_QUEUE, _ONE_QUEUE, queue=queue)
    call.refuses("unknown_property", _BAD, revision(">=0.9.5"), properties=[UNKNOWN, 1, 0])
    call.refuses("null_wait_list", bad_list, waits=1)
    call.refuses("wait_list_without_count", bad_list, wait=[1])
    call.refuses("unknown_sync_point", bad_list, waits=1, wait=[12345])
    immutable = [no_extension("cl_khr_command_buffer_mutable_dispatch")] * (name == "NDRangeKernel")
    call.refuses("mutable_handle", _BAD, *immutable, mutable=lambda rig: ctypes.c_void_p())
    return call


_ORIGIN, _REGION, _BEYOND = [0, 0, 0], [4, 4, 1], [Fixtures.IMAGE_SIDE - 1, 0, 0]
_END = Fixtures.BUFFER_SIZE - 4

_recorded("BarrierWithWaitList")

_call = _recorded(
    "CopyBuffer", source=Fixtures.buffer, target=_other_buffer, start=0, to=0, size=64
)
_call.refuses("out_of_bounds", _BAD, to=_END)
_call.refuses("overlap", CL.MEM_COPY_OVERLAP, target=Fixtures.buffer, to=32)
_call.refuses("foreign_source", CL.INVALID_CONTEXT, source=foreign(Fixtures.buffer))

_call = _recorded(
    "CopyBufferRect",
    source=Fixtures.buffer,
    target=_other_buffer,
    start=_ORIGIN,
    to=_ORIGIN,
    region=_REGION,
    **dict.fromkeys(("source_row", "source_slice", "target_row", "target_slice"), 0),
)
_call.refuses("out_of_bounds", _BAD, to=[_END, 0, 0])
_call.refuses("foreign_target", CL.INVALID_CONTEXT, target=foreign(Fixtures.buffer))

_call = _recorded(
    "CopyBufferToImage",
    source=Fixtures.buffer,
    target=Fixtures.image,
    start=0,
    to=_ORIGIN,
    region=_REGION,
)
_call.refuses("out_of_bounds", _BAD, to=_BEYOND)
_call.refuses("foreign_target", CL.INVALID_CONTEXT, target=foreign(Fixtures.image))

_call = _recorded(
    "CopyImage",
    source=Fixtures.image,
    target=_other_image,
    start=_ORIGIN,
    to=_ORIGIN,
    region=_REGION,
)
_call.refuses("out_of_bounds", _BAD, to=_BEYOND)
_call.refuses("foreign_source", CL.INVALID_CONTEXT, source=foreign(Fixtures.image))

_call = _recorded(
    "CopyImageToBuffer",
    source=Fixtures.image,
    target=Fixtures.buffer,
    start=_ORIGIN,
    region=_REGION,
    to=0,
)
_call.refuses("out_of_bounds", _BAD, to=_END)
_call.refuses("foreign_target", CL.INVALID_CONTEXT, target=foreign(Fixtures.buffer))

_call = _recorded(
    "FillBuffer", target=Fixtures.buffer, pattern=Fixtures.host, pattern_size=4, start=0, size=48
)
_call.refuses("out_of_bounds", _BAD, start=_END)
_call.refuses("pattern_of_three", _BAD, pattern_size=3)
_call.refuses("foreign_target", CL.INVALID_CONTEXT, target=foreign(Fixtures.buffer))

_call = _recorded(
    "FillImage", target=Fixtures.image, colour=Fixtures.host, start=_ORIGIN, region=_REGION
)
_call.refuses("out_of_bounds", _BAD, start=_BEYOND)
_call.refuses("foreign_target", CL.INVALID_CONTEXT, target=foreign(Fixtures.image))

_call = _recorded(
    "NDRangeKernel", kernel=any_kernel, dimensions=1, offset=None, size=[8], local=[1]
)
_call.refuses("no_dimensions", CL.INVALID_WORK_DIMENSION, dimensions=0)
_call.refuses("foreign_kernel", CL.INVALID_CONTEXT, kernel=foreign(any_kernel))
_call.refuses(
    "arguments_not_set",
    CL.INVALID_KERNEL_ARGS,
    no_extension("cl_khr_command_buffer_mutable_dispatch"),
    kernel=lambda rig: kernel(rig.cl, "count"),
)

_call = _recorded("SVMMemcpy", target=_svm, source=_svm, size=64)
_call.refuses("null_target", _BAD, target=None)

_call = _recorded("SVMMemFill", target=_svm, pattern=Fixtures.host, pattern_size=4, size=48)
_call.refuses("pattern_of_three", _BAD, pattern_size=3, target=aligned_to_three(_svm))
