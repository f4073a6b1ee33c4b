"""Mistakes with programs, kernels and ND-ranges."""

import ctypes
from typing import Any

from attrs import evolve

from clcheck import CL, compiler, device_version, platform_version
from clcheck.kit.errors import Call, WarnOnly, fixture, foreign
from clcheck_probes.api.errors.table import WRONG_TYPE, Table
from clcheck_probes.api.fixtures import Fixtures

table = Table(compiler())
_VALUE = CL.INVALID_VALUE
_HANDLE = ctypes.sizeof(ctypes.c_void_p)
_DEVICES: dict[str, Any] = {"count": 1, "devices": [Fixtures.device]}
_NOTIFY = {"notify": None, "data": None}

_SOURCE: dict[str, Any] = {"count": 1, "strings": ["\n"], "lengths": None}
call = table.call("clCreateProgramWithSource", context=Fixtures.context, **_SOURCE)
call.refuses("no_strings", _VALUE, count=0)
call.refuses("null_strings", _VALUE, strings=None)
call.refuses("null_in_strings", _VALUE, count=2, strings=["\n", None])
call.leave_to_full("null_strings")

_BINARY = {
    "lengths": [Fixtures.program_binary_size],
    "binaries": [Fixtures.program_binary],
    "status": None,
}
call = table.call("clCreateProgramWithBinary", context=Fixtures.context, **_DEVICES, **_BINARY)
call.refuses("no_devices", _VALUE, count=0)
call.refuses("null_devices", _VALUE, devices=None)
call.refuses("foreign_device", CL.INVALID_DEVICE, devices=[Fixtures.second_device])
call.refuses("null_lengths", _VALUE, lengths=None)
call.refuses("zero_length", _VALUE, lengths=[0])
call.refuses("null_binaries", _VALUE, binaries=None)
call.refuses("null_in_binaries", _VALUE, binaries=[None])
call.leave_to_full("null_binaries")


def _stage(function: str, bad_options: int, first: dict[str, Any], **more: Any) -> Call:
    call = table.call(function, **first, **_DEVICES, options="", **more, **_NOTIFY)
    call.refuses("devices_without_count", _VALUE, count=0)
    call.refuses("count_without_devices", _VALUE, devices=None)
    call.refuses("foreign_device", CL.INVALID_DEVICE, devices=[Fixtures.second_device])
    call.refuses("data_without_callback", _VALUE, data=Fixtures.host)
    call.refuses("unknown_option", bad_options, options="-no-such-option")
    return call


_PROGRAM = {"program": Fixtures.unbuilt_program}
call = _stage("clBuildProgram", CL.INVALID_BUILD_OPTIONS, _PROGRAM)
call.refuses("kernel_attached", CL.INVALID_OPERATION, program=Fixtures.program_with_kernel)

call = _stage(
    "clCompileProgram", CL.INVALID_COMPILER_OPTIONS, _PROGRAM, headers=0, list=None, names=None
)
call.refuses("kernel_attached", CL.INVALID_OPERATION, program=Fixtures.program_with_kernel)
call.refuses("no_source", CL.INVALID_OPERATION, program=Fixtures.program_from_binary)
call.refuses("count_without_headers", _VALUE, headers=1)
call.refuses("headers_without_count", _VALUE, list=[Fixtures.unbuilt_program], names=["a.h"])
call.leave_to_full("count_without_headers")

_INPUTS: dict[str, Any] = {"inputs": 1, "list": [Fixtures.compiled_program]}
call = _stage("clLinkProgram", CL.INVALID_LINKER_OPTIONS, {"context": Fixtures.context}, **_INPUTS)
call.refuses("no_inputs", _VALUE, inputs=0, list=None)
call.refuses("count_without_inputs", _VALUE, list=None)
call.refuses("null_in_inputs", CL.INVALID_PROGRAM, list=[None])
mixed = [Fixtures.compiled_program, Fixtures.unbuilt_program]
call.refuses("input_not_compiled", CL.INVALID_OPERATION, inputs=2, list=mixed)
call.leave_to_full("count_without_inputs", "null_in_inputs")

call = table.call("clCreateKernel", program=Fixtures.program, name="step_on")
call.refuses(
    "not_built", CL.INVALID_PROGRAM_EXECUTABLE, program=Fixtures.unbuilt_program, name="answer"
)
call.refuses("unknown_name", CL.INVALID_KERNEL_NAME, name="step_o")
call.refuses("null_name", _VALUE, name=None)

_COUNT: dict[str, Any] = {"room": 0, "list": None, "count": Fixtures.out}
call = table.call("clCreateKernelsInProgram", program=Fixtures.program, **_COUNT)
call.refuses("not_built", CL.INVALID_PROGRAM_EXECUTABLE, program=Fixtures.unbuilt_program)
call.refuses("too_little_room", _VALUE, room=1, list=Fixtures.host)

table.call("clCloneKernel", device_version("2.1"), kernel=Fixtures.kernel)

_ARGUMENT: dict[str, Any] = {"index": 1, "size": 4, "value": Fixtures.host}
call = table.call("clSetKernelArg", kernel=Fixtures.kernel, **_ARGUMENT)
call.refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)
call.refuses("value_too_small", CL.INVALID_ARG_SIZE, size=2)
call.refuses("value_too_large", CL.INVALID_ARG_SIZE, size=8)
call.refuses("null_value", CL.INVALID_ARG_VALUE, value=None)
call.refuses("handle_too_small", CL.INVALID_ARG_SIZE, index=0, size=2, value=[Fixtures.buffer])
_LOCAL: dict[str, Any] = {"kernel": fixture(Fixtures.bare_kernel, "shaped"), "index": 3}
call.refuses("local_with_value", CL.INVALID_ARG_VALUE, **_LOCAL)
_BEFORE_3_1 = platform_version(most="3.0")
call.refuses("empty_local", CL.INVALID_ARG_SIZE, _BEFORE_3_1, **_LOCAL, size=0, value=None)
_OBJECT: dict[str, Any] = {"kernel": Fixtures.image_kernel, "size": _HANDLE}
_BAD_IMAGE = (CL.INVALID_MEM_OBJECT, CL.INVALID_ARG_VALUE)  # 3.1 chose the first
call.refuses("null_image", _BAD_IMAGE, **_OBJECT, index=0, value=[None])
# 3.1 lists "a valid memory object" of the wrong type as an error of its own.
until_3_1 = evolve(WRONG_TYPE, before="3.1")
call.refuses("buffer_as_image", _BAD_IMAGE, until_3_1, **_OBJECT, index=0, value=[Fixtures.buffer])
call.refuses(
    "null_sampler", (CL.INVALID_SAMPLER, CL.INVALID_ARG_VALUE), **_OBJECT, index=2, value=[None]
)
for index, name, flags in ((0, "write", CL.MEM_WRITE_ONLY), (1, "read", CL.MEM_READ_ONLY)):
    image = [fixture(Fixtures.image_with, flags)]
    call.refuses(f"{name}_only_image", CL.INVALID_ARG_VALUE, **_OBJECT, index=index, value=image)
call.refuses(
    "foreign_buffer",
    CL.INVALID_CONTEXT,
    platform_version("3.1"),
    index=0,
    size=_HANDLE,
    value=[foreign(Fixtures.buffer)],
)
_AS_BUFFER: dict[str, Any] = {"index": 0, "size": _HANDLE, "value": [Fixtures.image]}
call.refuses("image_as_buffer", _BAD_IMAGE, until_3_1, **_AS_BUFFER)
_ANY_VALUE = WarnOnly(
    "before 3.1 the text of that code fits too", before="3.1", codes=(CL.INVALID_ARG_VALUE,)
)
for index, name, code in ((0, "image", CL.INVALID_MEM_OBJECT), (2, "sampler", CL.INVALID_SAMPLER)):
    valid, at = getattr(Fixtures, name), _OBJECT | {"index": index}
    call.refuses(f"null_value_for_{name}", code, _ANY_VALUE, **at, value=None)
    call.refuses(f"{name}_too_small", CL.INVALID_ARG_SIZE, **at | {"size": 2}, value=[valid])
    since = platform_version("3.1")
    call.refuses(f"foreign_{name}", CL.INVALID_CONTEXT, since, **at, value=[foreign(valid)])


@fixture
def _too_large_group(fixtures: Fixtures) -> list[int]:
    # Before 2.2 the error was for the device's limit, not the kernel's.
    if fixtures.rig.device.version < (2, 2):
        return [1, fixtures.limit(CL.DEVICE_MAX_WORK_GROUP_SIZE), 2]
    return [1, fixtures.group_limit(fixtures.kernel), 2]


@fixture
def _too_deep_group(fixtures: Fixtures) -> list[int]:
    return [1, 1, int(fixtures.rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[2]) + 1]


_RANGE: dict[str, Any] = {"dimensions": 1, "offset": None, "size": [1], "local": [1]}
_GROUP, _ITEM = CL.INVALID_WORK_GROUP_SIZE, CL.INVALID_WORK_ITEM_SIZE
call = table.command("clEnqueueNDRangeKernel", kernel=Fixtures.kernel, **_RANGE)
task = table.command("clEnqueueTask", kernel=Fixtures.kernel)
unset = fixture(Fixtures.bare_kernel, "step_on")
for each in (call, task):
    each.refuses("foreign_queue", CL.INVALID_CONTEXT, queue=foreign(Fixtures.queue))
    each.refuses("arguments_not_set", CL.INVALID_KERNEL_ARGS, kernel=unset)
    each.refuses("not_the_required_size", _GROUP, kernel=Fixtures.shaped_kernel)
call.refuses("no_dimensions", CL.INVALID_WORK_DIMENSION, dimensions=0)
too_many = fixture(Fixtures.limit, CL.DEVICE_MAX_WORK_ITEM_DIMENSIONS, 1)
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
