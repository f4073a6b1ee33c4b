"""Mistakes with programs, kernels and ND-ranges."""

import ctypes
from typing import Any

from clcheck import CL, device_version, platform_version
from clcheck_probes.api import kit
from clcheck_probes.api.errors.call import WRONG_SORT, Call, Command, the
from clcheck_probes.api.scene import Scene

CALLS: list[Call] = []
_VALUE = CL.INVALID_VALUE
_HANDLE = ctypes.sizeof(ctypes.c_void_p)
_DEVICES: dict[str, Any] = {"count": 1, "devices": [the.device]}
_NOTIFY = {"notify": None, "data": None}

_SOURCE: dict[str, Any] = {"count": 1, "strings": ["\n"], "lengths": None}
CALLS.append(call := Call("clCreateProgramWithSource", context=the.context, **_SOURCE))
call.refuses("no_strings", _VALUE, count=0)
call.refuses("null_strings", _VALUE, strings=None)
call.refuses("null_in_strings", _VALUE, count=2, strings=["\n", None])
call.leave_to_full("null_strings")

_BINARY = {"lengths": [the.program_binary_size], "binaries": [the.program_binary], "status": None}
CALLS.append(call := Call("clCreateProgramWithBinary", context=the.context, **_DEVICES, **_BINARY))
call.refuses("no_devices", _VALUE, count=0)
call.refuses("null_devices", _VALUE, devices=None)
call.refuses("foreign_device", CL.INVALID_DEVICE, devices=[the.second_device])
call.refuses("null_lengths", _VALUE, lengths=None)
call.refuses("zero_length", _VALUE, lengths=[0])
call.refuses("null_binaries", _VALUE, binaries=None)
call.refuses("null_in_binaries", _VALUE, binaries=[None])
call.leave_to_full("null_binaries")


def _stage(function: str, bad_options: int, first: dict[str, Any], **more: Any) -> Call:
    call = Call(function, **first, **_DEVICES, options="", **more, **_NOTIFY)
    CALLS.append(call)
    call.refuses("devices_without_count", _VALUE, count=0)
    call.refuses("count_without_devices", _VALUE, devices=None)
    call.refuses("foreign_device", CL.INVALID_DEVICE, devices=[the.second_device])
    call.refuses("data_without_callback", _VALUE, data=the.host)
    call.refuses("unknown_option", bad_options, options="-no-such-option")
    return call


_PROGRAM = {"program": the.unbuilt_program}
call = _stage("clBuildProgram", CL.INVALID_BUILD_OPTIONS, _PROGRAM)
call.refuses("kernel_attached", CL.INVALID_OPERATION, program=the.program_with_kernel)

call = _stage(
    "clCompileProgram", CL.INVALID_COMPILER_OPTIONS, _PROGRAM, headers=0, list=None, names=None
)
call.refuses("kernel_attached", CL.INVALID_OPERATION, program=the.program_with_kernel)
call.refuses("no_source", CL.INVALID_OPERATION, program=the.program_from_binary)
call.refuses("count_without_headers", _VALUE, headers=1)
call.refuses("headers_without_count", _VALUE, list=[the.unbuilt_program], names=["a.h"])
call.leave_to_full("count_without_headers")

_INPUTS: dict[str, Any] = {"inputs": 1, "list": [the.compiled_program]}
call = _stage("clLinkProgram", CL.INVALID_LINKER_OPTIONS, {"context": the.context}, **_INPUTS)
call.refuses("no_inputs", _VALUE, inputs=0, list=None)
call.refuses("count_without_inputs", _VALUE, list=None)
call.refuses("null_in_inputs", CL.INVALID_PROGRAM, list=[None])
mixed = [the.compiled_program, the.unbuilt_program]
call.refuses("input_not_compiled", CL.INVALID_OPERATION, inputs=2, list=mixed)
call.leave_to_full("count_without_inputs", "null_in_inputs")

CALLS.append(call := Call("clCreateKernel", program=the.program, name="step_on"))
call.refuses("not_built", CL.INVALID_PROGRAM_EXECUTABLE, program=the.unbuilt_program, name="answer")
call.refuses("unknown_name", CL.INVALID_KERNEL_NAME, name="step_o")
call.refuses("null_name", _VALUE, name=None)

_COUNT: dict[str, Any] = {"room": 0, "list": None, "count": the.out}
CALLS.append(call := Call("clCreateKernelsInProgram", program=the.program, **_COUNT))
call.refuses("not_built", CL.INVALID_PROGRAM_EXECUTABLE, program=the.unbuilt_program)
call.refuses("too_little_room", _VALUE, room=1, list=the.host)

CALLS.append(Call("clCloneKernel", "2.1", kernel=the.kernel))

_ARGUMENT: dict[str, Any] = {"index": 1, "size": 4, "value": the.host}
CALLS.append(call := Call("clSetKernelArg", kernel=the.kernel, **_ARGUMENT))
call.refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)
call.refuses("value_too_small", CL.INVALID_ARG_SIZE, size=2)
call.refuses("value_too_large", CL.INVALID_ARG_SIZE, size=8)
call.refuses("null_value", CL.INVALID_ARG_VALUE, value=None)
call.refuses("handle_too_small", CL.INVALID_ARG_SIZE, index=0, size=2, value=[the.buffer])
_LOCAL: dict[str, Any] = {"kernel": the.bare_kernel("shaped"), "index": 3}
call.refuses("local_with_value", CL.INVALID_ARG_VALUE, **_LOCAL)
_BEFORE_3_1 = platform_version(most="3.0")
call.refuses("empty_local", CL.INVALID_ARG_SIZE, _BEFORE_3_1, **_LOCAL, size=0, value=None)
_OBJECT: dict[str, Any] = {"kernel": the.image_kernel, "size": _HANDLE}
_BAD_IMAGE = (CL.INVALID_MEM_OBJECT, CL.INVALID_ARG_VALUE)  # 3.1 chose the first
call.refuses("null_image", _BAD_IMAGE, **_OBJECT, index=0, value=[None])
# 3.1 lists "a valid memory object" of the wrong sort as an error of its own.
leeway = WRONG_SORT._replace(before=kit.NEWEST)
call.refuses("buffer_as_image", _BAD_IMAGE, leeway, **_OBJECT, index=0, value=[the.buffer])
call.refuses(
    "null_sampler", (CL.INVALID_SAMPLER, CL.INVALID_ARG_VALUE), **_OBJECT, index=2, value=[None]
)
for index, (name, flags) in enumerate(
    {"write": CL.MEM_WRITE_ONLY, "read": CL.MEM_READ_ONLY}.items()
):
    image = [the.image_with(flags)]
    call.refuses(f"{name}_only_image", CL.INVALID_ARG_VALUE, **_OBJECT, index=index, value=image)
call.refuses(
    "foreign_buffer",
    CL.INVALID_CONTEXT,
    platform_version("3.1"),
    index=0,
    size=_HANDLE,
    value=[the.foreign.buffer],
)


def _too_large_group(scene: Scene) -> list[int]:
    if scene.rig.device.version < (2, 2):  # the error was for the device's limit, not the kernel's
        return [1, scene.limit(CL.DEVICE_MAX_WORK_GROUP_SIZE), 2]
    return [1, scene.group_limit(scene.kernel), 2]


def _too_deep_group(scene: Scene) -> list[int]:
    return [1, 1, int(scene.rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[2]) + 1]


_RANGE: dict[str, Any] = {"dimensions": 1, "offset": None, "size": [1], "local": [1]}
_GROUP, _ITEM = CL.INVALID_WORK_GROUP_SIZE, CL.INVALID_WORK_ITEM_SIZE
call = Command("clEnqueueNDRangeKernel", CL.COMMAND_NDRANGE_KERNEL, kernel=the.kernel, **_RANGE)
task = Command("clEnqueueTask", CL.COMMAND_TASK, kernel=the.kernel)
for each in (call, task):
    CALLS.append(each)
    each.refuses("foreign_queue", CL.INVALID_CONTEXT, queue=the.foreign.queue)
    each.refuses("arguments_not_set", CL.INVALID_KERNEL_ARGS, kernel=the.bare_kernel("step_on"))
    each.refuses("not_the_required_size", _GROUP, kernel=the.shaped_kernel)
call.refuses("no_dimensions", CL.INVALID_WORK_DIMENSION, dimensions=0)
too_many = the.limit(CL.DEVICE_MAX_WORK_ITEM_DIMENSIONS, 1)
call.refuses(
    "too_many_dimensions", CL.INVALID_WORK_DIMENSION, dimensions=too_many, size=[1] * 16, local=None
)
call.refuses("null_size", CL.INVALID_GLOBAL_WORK_SIZE, device_version(most="2.0"), size=None)
call.refuses("zero_size", CL.INVALID_GLOBAL_WORK_SIZE, device_version(most="2.0"), size=[0])
# In the second dimension, which the kernel does not use for its addresses.
_FAR: dict[str, Any] = {"dimensions": 2, "offset": [0, -1], "size": [1, 2], "local": [1, 1]}
call.refuses("offset_wraps", CL.INVALID_GLOBAL_OFFSET, **_FAR)
call.refuses("uneven_groups", _GROUP, size=[3], local=[2])
call.refuses("empty_group", _GROUP, device_version("3.1"), local=[0])
for name, group in {"group_too_large": _too_large_group, "group_too_deep": _too_deep_group}.items():
    call.refuses(name, (_GROUP, _ITEM), dimensions=3, size=group, local=group)
