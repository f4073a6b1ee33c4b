"""Mistakes with platforms, devices, contexts, queues, events and the info functions."""

from typing import Any

from clcheck import CL, device_version, predicate
from clcheck.kit.errors import Call, fixture, foreign
from clcheck_probes.api import kit
from clcheck_probes.api.errors.table import NOT_BOOLEAN, UNKNOWN, UNKNOWN_BIT, WRONG_TYPE, Table
from clcheck_probes.api.fixtures import Fixtures
from clcheck_probes.api.info.table import QUERIES

table = Table()
_PLATFORM = [CL.CONTEXT_PLATFORM, Fixtures.platform]
_SET_EVENT = fixture(Fixtures.user_event_at, CL.COMPLETE)

_LIST: dict[str, Any] = {"room": 1, "list": Fixtures.out, "count": None}
for call in (
    table.call("clGetPlatformIDs", **_LIST),
    table.call("clGetDeviceIDs", platform=Fixtures.platform, type=CL.DEVICE_TYPE_ALL, **_LIST),
):
    call.refuses("list_without_room", CL.INVALID_VALUE, room=0)
    call.refuses("nothing_asked", CL.INVALID_VALUE, list=None)
call.refuses("no_type", CL.INVALID_DEVICE_TYPE, type=0)
call.refuses("unknown_type", CL.INVALID_DEVICE_TYPE, type=UNKNOWN_BIT)


def _context(function: str, **choice: Any) -> Call:
    call = table.call(function, properties=[*_PLATFORM, 0], **choice, notify=None, data=None)
    call.refuses("unknown_property", CL.INVALID_PROPERTY, properties=[*_PLATFORM, UNKNOWN, 1, 0])
    call.refuses("repeated_property", CL.INVALID_PROPERTY, properties=[*_PLATFORM, *_PLATFORM, 0])
    null, either = [CL.CONTEXT_PLATFORM, 0, 0], (CL.INVALID_PLATFORM, CL.INVALID_PROPERTY)
    call.refuses("null_platform", either, properties=null)
    # An ICD loader may answer that itself. Behind a valid platform, the NULL reaches the driver.
    call.refuses("null_second_platform", either, properties=[*_PLATFORM, *null])
    sync = [*_PLATFORM, CL.CONTEXT_INTEROP_USER_SYNC]
    twice = [*sync, CL.FALSE, CL.CONTEXT_INTEROP_USER_SYNC, CL.FALSE, 0]
    call.refuses("repeated_user_sync", CL.INVALID_PROPERTY, properties=twice)
    call.refuses("user_sync_of_2", CL.INVALID_PROPERTY, NOT_BOOLEAN, properties=[*sync, 2, 0])
    call.refuses("data_without_callback", CL.INVALID_VALUE, data=Fixtures.host)
    return call


call = _context("clCreateContext", count=1, devices=[Fixtures.device])
call.refuses("null_devices", CL.INVALID_VALUE, devices=None)
call.refuses("no_devices", CL.INVALID_VALUE, count=0)
call.refuses("null_in_devices", CL.INVALID_DEVICE, devices=[None])

call = _context("clCreateContextFromType", type=CL.DEVICE_TYPE_ALL)
call.refuses("unknown_type", CL.INVALID_DEVICE_TYPE, type=UNKNOWN_BIT)

_ON_DEVICE = {"context": Fixtures.context, "device": Fixtures.device}
_IN_ORDER_ONLY = predicate("a device without out-of-order queues", kit.OUT_OF_ORDER.missing)
# A bit that this driver does not know may be one that is valid but not supported.
_BAD_BITS = (CL.INVALID_VALUE, CL.INVALID_QUEUE_PROPERTIES)
call = table.call("clCreateCommandQueue", **_ON_DEVICE, bits=0)
call.refuses("foreign_device", CL.INVALID_DEVICE, device=Fixtures.second_device)
call.refuses("unknown_bit", _BAD_BITS, bits=UNKNOWN_BIT)
call.refuses("unsupported_bit", CL.INVALID_QUEUE_PROPERTIES, _IN_ORDER_ONLY, bits=1)

call = table.call(
    "clCreateCommandQueueWithProperties", device_version("2.0"), **_ON_DEVICE, list=None
)
call.refuses("foreign_device", CL.INVALID_DEVICE, device=Fixtures.second_device)
call.refuses("unknown_property", CL.INVALID_VALUE, list=kit.properties(UNKNOWN, 1))
call.refuses("unknown_bit", _BAD_BITS, list=kit.properties(CL.QUEUE_PROPERTIES, UNKNOWN_BIT))
call.refuses("size_on_host", _BAD_BITS, list=kit.properties(CL.QUEUE_SIZE, 16384))

table.call("clFlush", queue=Fixtures.queue)
table.call("clFinish", queue=Fixtures.queue)
table.command("clEnqueueMarkerWithWaitList")
table.command("clEnqueueBarrierWithWaitList")
table.call("clCreateUserEvent", context=Fixtures.context)

call = table.call("clSetUserEventStatus", event=Fixtures.user_event, status=CL.COMPLETE)
call.refuses("command_event", CL.INVALID_EVENT, WRONG_TYPE, event=Fixtures.event)
call.refuses("positive_status", CL.INVALID_VALUE, status=CL.RUNNING)
call.refuses("set_twice", CL.INVALID_OPERATION, event=_SET_EVENT)

call = table.call("clWaitForEvents", count=1, events=[Fixtures.event])
call.refuses("no_events", CL.INVALID_VALUE, count=0)
call.refuses("null_events", CL.INVALID_VALUE, events=None)
call.refuses("null_in_events", CL.INVALID_EVENT, count=2, events=[Fixtures.event, None])
call.refuses(
    "two_contexts", CL.INVALID_CONTEXT, count=2, events=[Fixtures.event, foreign(Fixtures.event)]
)
failed = fixture(Fixtures.user_event_at, -1)
call.refuses("failed_event", CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, events=[failed])

_NOTIFY = {"notify": Fixtures.callback, "data": None}
call = table.call("clSetEventCallback", event=Fixtures.event, status=CL.COMPLETE, **_NOTIFY)
call.refuses("null_callback", CL.INVALID_VALUE, notify=None)
call.refuses("queued_status", CL.INVALID_VALUE, status=CL.QUEUED)

call = table.call("clSetMemObjectDestructorCallback", memory=Fixtures.buffer, **_NOTIFY)
call.refuses("null_callback", CL.INVALID_VALUE, notify=None)

call = table.call(
    "clSetContextDestructorCallback", device_version("3.0"), context=Fixtures.context, **_NOTIFY
)
call.refuses("null_callback", CL.INVALID_VALUE, notify=None)

# The info functions, with the arguments that come before `param_name`.
_SUBJECTS: dict[str, dict[str, Any]] = {
    "clGetPlatformInfo": {"platform": Fixtures.platform},
    "clGetDeviceInfo": {"device": Fixtures.device},
    "clGetContextInfo": {"context": Fixtures.context},
    "clGetCommandQueueInfo": {"queue": Fixtures.queue},
    "clGetMemObjectInfo": {"memory": Fixtures.buffer},
    "clGetImageInfo": {"image": Fixtures.image},
    "clGetSamplerInfo": {"sampler": Fixtures.sampler},
    "clGetProgramInfo": {"program": Fixtures.program},
    "clGetProgramBuildInfo": {"program": Fixtures.program, "device": Fixtures.device},
    "clGetKernelInfo": {"kernel": Fixtures.kernel},
    "clGetKernelWorkGroupInfo": {"kernel": Fixtures.kernel, "device": Fixtures.device},
    "clGetKernelArgInfo": {"kernel": Fixtures.kernel, "index": 0},
    "clGetEventInfo": {"event": Fixtures.event},
    "clGetEventProfilingInfo": {"event": Fixtures.profiled_event},
}
_INFO: dict[str, Call] = {}
for function, subject in _SUBJECTS.items():
    first = next(query.code for query in QUERIES if query.function == function)
    _INFO[function] = table.call(
        function, **subject, name=first, room=1024, value=Fixtures.host, size=None
    )
    _INFO[function].refuses("unknown_name", CL.INVALID_VALUE, name=UNKNOWN)

_INFO["clGetCommandQueueInfo"].refuses(
    "size_of_host_queue", CL.INVALID_COMMAND_QUEUE, device_version("3.0"), name=CL.QUEUE_SIZE
)
_INFO["clGetImageInfo"].refuses(
    "buffer_as_image", CL.INVALID_MEM_OBJECT, WRONG_TYPE, image=Fixtures.buffer
)
for name in ("num_kernels", "kernel_names"):
    _INFO["clGetProgramInfo"].refuses(
        f"{name}_before_build",
        CL.INVALID_PROGRAM_EXECUTABLE,
        program=Fixtures.unbuilt_program,
        name=getattr(CL, f"PROGRAM_{name.upper()}"),
    )
for function in ("clGetProgramBuildInfo", "clGetKernelWorkGroupInfo"):
    _INFO[function].refuses("foreign_device", CL.INVALID_DEVICE, device=Fixtures.second_device)
_INFO["clGetKernelWorkGroupInfo"].drop("null_device")  # valid in a context of one device
_INFO["clGetKernelWorkGroupInfo"].refuses(
    "global_size_of_source_kernel", CL.INVALID_VALUE, name=CL.KERNEL_GLOBAL_WORK_SIZE
)
_INFO["clGetKernelArgInfo"].refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)

call = _INFO["clGetEventProfilingInfo"]
call.refuses("queue_not_profiled", CL.PROFILING_INFO_NOT_AVAILABLE, event=Fixtures.event)
call.refuses("user_event", CL.PROFILING_INFO_NOT_AVAILABLE, event=_SET_EVENT)
call.refuses(
    "not_complete",
    CL.PROFILING_INFO_NOT_AVAILABLE,
    event=Fixtures.pending_event,
    name=CL.PROFILING_COMMAND_END,
)
