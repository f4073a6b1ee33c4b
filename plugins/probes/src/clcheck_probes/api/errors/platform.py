"""Mistakes with platforms, devices, contexts, queues, events and the info functions."""

from typing import Any

from clcheck import CL, device_version, predicate
from clcheck_probes.api import kit
from clcheck_probes.api.errors.call import WRONG_SORT, Call, Command, the
from clcheck_probes.api.info.table import QUERIES

CALLS: list[Call] = []
_UNKNOWN = 0x7F00  # no enumerant of any version or extension
_UNKNOWN_BIT = 1 << 27
_PLATFORM = [CL.CONTEXT_PLATFORM, the.platform]

for call in (
    Call("clGetPlatformIDs", room=1, list=the.out, count=None),
    Call(
        "clGetDeviceIDs",
        platform=the.platform,
        type=CL.DEVICE_TYPE_ALL,
        room=1,
        list=the.out,
        count=None,
    ),
):
    CALLS.append(call)
    call.refuses("list_without_room", CL.INVALID_VALUE, room=0)
    call.refuses("nothing_asked", CL.INVALID_VALUE, list=None)
call.refuses("no_type", CL.INVALID_DEVICE_TYPE, type=0)
call.refuses("unknown_type", CL.INVALID_DEVICE_TYPE, type=_UNKNOWN_BIT)


def _context(function: str, **choice: Any) -> Call:
    call = Call(function, properties=[*_PLATFORM, 0], **choice, notify=None, data=None)
    call.refuses("unknown_property", CL.INVALID_PROPERTY, properties=[*_PLATFORM, _UNKNOWN, 1, 0])
    call.refuses("repeated_property", CL.INVALID_PROPERTY, properties=[*_PLATFORM, *_PLATFORM, 0])
    call.refuses("data_without_callback", CL.INVALID_VALUE, data=the.host)
    return call


CALLS.append(call := _context("clCreateContext", count=1, devices=[the.device]))
call.refuses("null_devices", CL.INVALID_VALUE, devices=None)
call.refuses("no_devices", CL.INVALID_VALUE, count=0)
call.refuses("null_in_devices", CL.INVALID_DEVICE, devices=[None])

CALLS.append(call := _context("clCreateContextFromType", type=CL.DEVICE_TYPE_ALL))
call.refuses("unknown_type", CL.INVALID_DEVICE_TYPE, type=_UNKNOWN_BIT)

_ON_DEVICE = {"context": the.context, "device": the.device}
_IN_ORDER_ONLY = predicate("a device without out-of-order queues", kit.OUT_OF_ORDER.missing)
# A bit that this driver does not know may be one that is valid but not supported.
_BAD_BITS = (CL.INVALID_VALUE, CL.INVALID_QUEUE_PROPERTIES)
CALLS.append(call := Call("clCreateCommandQueue", **_ON_DEVICE, bits=0))
call.refuses("foreign_device", CL.INVALID_DEVICE, device=the.second_device)
call.refuses("unknown_bit", _BAD_BITS, bits=_UNKNOWN_BIT)
call.refuses("unsupported_bit", CL.INVALID_QUEUE_PROPERTIES, _IN_ORDER_ONLY, bits=1)

CALLS.append(call := Call("clCreateCommandQueueWithProperties", "2.0", **_ON_DEVICE, list=None))
call.refuses("foreign_device", CL.INVALID_DEVICE, device=the.second_device)
call.refuses("unknown_property", CL.INVALID_VALUE, list=kit.properties(_UNKNOWN, 1))
call.refuses("unknown_bit", _BAD_BITS, list=kit.properties(CL.QUEUE_PROPERTIES, _UNKNOWN_BIT))
call.refuses("size_on_host", _BAD_BITS, list=kit.properties(CL.QUEUE_SIZE, 16384))

CALLS += [Call("clFlush", queue=the.queue), Call("clFinish", queue=the.queue)]
CALLS.append(Command("clEnqueueMarkerWithWaitList", CL.COMMAND_MARKER))
CALLS.append(Command("clEnqueueBarrierWithWaitList", CL.COMMAND_BARRIER))
CALLS.append(Call("clCreateUserEvent", context=the.context))

CALLS.append(call := Call("clSetUserEventStatus", event=the.user_event, status=CL.COMPLETE))
call.refuses("command_event", CL.INVALID_EVENT, WRONG_SORT, event=the.event)
call.refuses("positive_status", CL.INVALID_VALUE, status=CL.RUNNING)
call.refuses("set_twice", CL.INVALID_OPERATION, event=the.user_event_at(CL.COMPLETE))

CALLS.append(call := Call("clWaitForEvents", count=1, events=[the.event]))
call.refuses("no_events", CL.INVALID_VALUE, count=0)
call.refuses("null_events", CL.INVALID_VALUE, events=None)
call.refuses("null_in_events", CL.INVALID_EVENT, count=2, events=[the.event, None])
call.refuses("two_contexts", CL.INVALID_CONTEXT, count=2, events=[the.event, the.foreign.event])
call.refuses(
    "failed_event", CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, events=[the.user_event_at(-1)]
)

_NOTIFY = {"notify": the.callback, "data": None}
CALLS.append(call := Call("clSetEventCallback", event=the.event, status=CL.COMPLETE, **_NOTIFY))
call.refuses("null_callback", CL.INVALID_VALUE, notify=None)
call.refuses("queued_status", CL.INVALID_VALUE, status=CL.QUEUED)

CALLS.append(call := Call("clSetMemObjectDestructorCallback", memory=the.buffer, **_NOTIFY))
call.refuses("null_callback", CL.INVALID_VALUE, notify=None)

CALLS.append(call := Call("clSetContextDestructorCallback", "3.0", context=the.context, **_NOTIFY))
call.refuses("null_callback", CL.INVALID_VALUE, notify=None)

# The info functions, with the arguments that come before `param_name`.
_SUBJECTS: dict[str, dict[str, Any]] = {
    "clGetPlatformInfo": {"platform": the.platform},
    "clGetDeviceInfo": {"device": the.device},
    "clGetContextInfo": {"context": the.context},
    "clGetCommandQueueInfo": {"queue": the.queue},
    "clGetMemObjectInfo": {"memory": the.buffer},
    "clGetImageInfo": {"image": the.image},
    "clGetSamplerInfo": {"sampler": the.sampler},
    "clGetProgramInfo": {"program": the.program},
    "clGetProgramBuildInfo": {"program": the.program, "device": the.device},
    "clGetKernelInfo": {"kernel": the.kernel},
    "clGetKernelWorkGroupInfo": {"kernel": the.kernel, "device": lambda scene: scene.device},
    "clGetKernelArgInfo": {"kernel": the.kernel, "index": 0},
    "clGetEventInfo": {"event": the.event},
    "clGetEventProfilingInfo": {"event": the.profiled_event},
}
_INFO: dict[str, Call] = {}
for function, subject in _SUBJECTS.items():
    first = next(query.code for query in QUERIES if query.function == function)
    _INFO[function] = Call(function, **subject, name=first, room=1024, value=the.host, size=None)
    _INFO[function].refuses("unknown_name", CL.INVALID_VALUE, name=_UNKNOWN)
CALLS += _INFO.values()

_INFO["clGetCommandQueueInfo"].refuses(
    "size_of_host_queue", CL.INVALID_COMMAND_QUEUE, device_version("3.0"), name=CL.QUEUE_SIZE
)
_INFO["clGetImageInfo"].refuses(
    "buffer_as_image", CL.INVALID_MEM_OBJECT, WRONG_SORT, image=the.buffer
)
for name in ("num_kernels", "kernel_names"):
    _INFO["clGetProgramInfo"].refuses(
        f"{name}_before_build",
        CL.INVALID_PROGRAM_EXECUTABLE,
        program=the.unbuilt_program,
        name=getattr(CL, f"PROGRAM_{name.upper()}"),
    )
for function in ("clGetProgramBuildInfo", "clGetKernelWorkGroupInfo"):
    _INFO[function].refuses("foreign_device", CL.INVALID_DEVICE, device=the.second_device)
_INFO["clGetKernelWorkGroupInfo"].refuses(
    "global_size_of_source_kernel", CL.INVALID_VALUE, name=CL.KERNEL_GLOBAL_WORK_SIZE
)
_INFO["clGetKernelArgInfo"].refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)

call = _INFO["clGetEventProfilingInfo"]
call.refuses("queue_not_profiled", CL.PROFILING_INFO_NOT_AVAILABLE, event=the.event)
call.refuses("user_event", CL.PROFILING_INFO_NOT_AVAILABLE, event=the.user_event_at(CL.COMPLETE))
call.refuses(
    "not_complete",
    CL.PROFILING_INFO_NOT_AVAILABLE,
    event=the.pending_event,
    name=CL.PROFILING_COMMAND_END,
)
