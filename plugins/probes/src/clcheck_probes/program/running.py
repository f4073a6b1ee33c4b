"""Runs one [test] and compares its outputs."""

import ctypes
import math

import numpy as np

from clcheck import (
    CL,
    Array,
    Handle,
    Mismatch,
    Rig,
    Skip,
    expect,
    expect_close,
    expect_equal,
    expect_ulp,
    unlike,
)

from .arguments import Argument, Buffer, Data, Image, Output, Sampler, Tolerance, Value
from .building import build, pointing_at
from .parser import KernelTest, Launch, ProgramFile

_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)
# It follows each buffer. Some of piglit's kernels overrun theirs, and on a CPU that would damage
# the worker's heap and crash some later, innocent case.
GUARD = np.full(1024, 0xA5, np.uint8)


def check_kernel(program: ProgramFile, test: KernelTest, rig: Rig) -> None:
    launch = test.launch
    with pointing_at(rig, program, test.line):
        kernel = rig.cl.kernel(build(program, rig), str(launch.kernel_name))
        expected = {index: _contents(rig, each.data) for index, each in test.outputs.items()}
        objects = {
            index: _bind_input(rig, kernel, index, each) for index, each in test.inputs.items()
        }
        for index in sorted(test.outputs.keys() - test.inputs.keys()):
            # Whatever the kernel does not write stays wrong.
            blank = unlike(expected[index])
            objects[index] = _memory(rig, test.outputs[index], blank, CL.MEM_WRITE_ONLY)
            _set(rig, kernel, index, np.uintp(objects[index]))
        event = _launch(rig, kernel, launch)
        if not test.outputs:
            rig.cl.wait(event)
            expect_equal(rig.cl.status(event), CL.COMPLETE, "the kernel's execution status")
        for index, output in test.outputs.items():
            got = _read(rig, index, output, objects[index], expected[index])
            _judge(f"argument {index}", output.data, got, expected[index], launch.expect_test_fail)


def _contents(rig: Rig, data: Data) -> Array:
    """The data as it lies in memory: one row for each element, padding included."""
    if isinstance(data.fill, str):
        return rig.random(data.type.dtype, (data.count, data.type.stride))
    if data.type.width == data.type.stride:
        return data.elements()
    return np.pad(data.elements(), [(0, 0), (0, 1)])


def _bind_input(rig: Rig, kernel: Handle, index: int, argument: Argument) -> int:
    """Set the argument, and return the object that was made for it, or 0."""
    match argument:
        case Value(data) if data.is_null:
            rig.call.clSetKernelArg(kernel, index, data.nbytes, None)
        case Buffer(data) if data.is_null:
            _bind_null(rig, kernel, index, data.nbytes)
        case Value(data):
            _set(rig, kernel, index, _contents(rig, data))
        case _:
            made = (
                _sampler(rig, argument)
                if isinstance(argument, Sampler)
                else _memory(rig, argument, _contents(rig, argument.data), CL.MEM_READ_ONLY)
            )
            _set(rig, kernel, index, np.uintp(made))
            return made
    return 0


def _set(rig: Rig, kernel: Handle, index: int, value: Array | np.generic) -> None:
    rig.call.clSetKernelArg(kernel, index, value.nbytes, value.tobytes())


def _bind_null(rig: Rig, kernel: Handle, index: int, size: int) -> None:
    """Local memory of that size, or a null pointer. Only a local parameter takes any size."""
    if size <= _POINTER_BYTES or rig.raw.clSetKernelArg(kernel, index, size, None) != CL.SUCCESS:
        rig.call.clSetKernelArg(kernel, index, _POINTER_BYTES, None)
    elif size > rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE]:
        raise Skip(f"needs {size} bytes of local memory")


def _sampler(rig: Rig, sampler: Sampler) -> Handle:
    addressing = getattr(CL, f"ADDRESS_{sampler.addressing}")
    return rig.cl.sampler(sampler.normalized, addressing, getattr(CL, f"FILTER_{sampler.filter}"))


def _memory(rig: Rig, argument: Output, contents: Array, image_access: int) -> Handle:
    if isinstance(argument, Buffer):
        return rig.cl.buffer(_guarded(contents))
    format = getattr(CL, argument.channel_order), getattr(CL, argument.channel_type)
    if format not in rig.cl.image_formats(CL.MEM_OBJECT_IMAGE2D, image_access):
        raise Skip(f"needs images of CL_{argument.channel_order}, CL_{argument.channel_type}")
    size = argument.width, argument.height
    return rig.cl.image(CL.MEM_OBJECT_IMAGE2D, format, size, contents, flags=image_access)


def _guarded(contents: Array) -> Array:
    return np.concatenate([contents.ravel(), GUARD.view(contents.dtype)])


def _launch(rig: Rig, kernel: Handle, launch: Launch) -> Handle:
    size, local, offset = (
        (sizes or ())[: launch.dimensions]
        for sizes in (launch.global_size, launch.local_size, launch.global_offset)
    )
    if (items := math.prod(local)) > 1:
        query = ("clGetKernelWorkGroupInfo", kernel, rig.device_id, CL.KERNEL_WORK_GROUP_SIZE)
        most = rig.call.info(*query).number
        most_each = rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array().tolist()
        if items > most or any(n > limit for n, limit in zip(local, most_each, strict=False)):
            raise Skip(
                f"needs work-groups of {list(local)}; the limits are {most_each}, {most} in all"
            )
    return rig.cl.launch(kernel, size, local, offset=offset)


def _read(rig: Rig, index: int, output: Output, memory: int, like: Array) -> Array:
    if isinstance(output, Image):
        return rig.cl.read_image(memory, like, (output.width, output.height))
    got = rig.cl.read(memory, _guarded(like))
    if got[like.size :].tobytes() != GUARD.tobytes():
        rig.warn(f"argument {index} was written past its end, by the file's kernel or the driver")
    return got[: like.size].reshape(like.shape)


def _judge(what: str, data: Data, got: Array, expected: Array, must_differ: bool) -> None:
    # The padding of a three-wide vector may hold anything.
    lanes = 0 if data.type.width == 1 else slice(data.type.width)
    got, expected = got[:, lanes], expected[:, lanes]
    try:
        _compare(got, expected, data.tolerance or Tolerance(), what)
    except Mismatch as mismatch:
        if must_differ:
            return
        if got[mismatch.wrong].tobytes() == unlike(expected)[mismatch.wrong].tobytes():
            hint = "that is what an output holds until it is written"
            raise Mismatch(f"{mismatch}\n{hint}", mismatch.wrong) from None
        raise
    expect(not must_differ, f"{what}: expected other values (expect_test_fail), got those listed")


def _compare(got: Array, expected: Array, tolerance: Tolerance, what: str) -> None:
    # As many ulp as the significand has values is the format's way to say "any value".
    unbounded = 2 << np.finfo(got.dtype).nmant if tolerance.in_ulp else math.inf
    if tolerance.amount >= unbounded:
        expect_equal(np.where(np.isfinite(expected), expected, got), expected, what)
    elif not tolerance.amount:
        expect_equal(got, expected, what)
    elif tolerance.in_ulp:
        expect_ulp(got, expected, tolerance.amount, what)
    else:
        expect_close(got, expected, tolerance.amount, what)
