"""Runs one [test] and compares its outputs."""

import ctypes
import math
from collections.abc import Callable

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
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip

from .arguments import Argument, Buffer, Data, Image, Output, Sampler, Tolerance, Value
from .building import build, pointing_at
from .parser import KernelTest, Launch, ProgramFile

_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)

Reader = Callable[[Array], Array]  # Reads a buffer or an image into an array like the one given.


def check_kernel(program: ProgramFile, test: KernelTest, rig: Rig) -> None:
    launch = test.launch
    with pointing_at(rig, program, test.line):
        kernel = rig.cl.kernel(build(program, rig), str(launch.kernel_name))
        expected = {index: _contents(rig, each.data) for index, each in test.outputs.items()}
        readers: dict[int, Reader] = {}
        for index, argument in test.inputs.items():
            if reader := _bind_input(rig, kernel, index, argument):
                readers[index] = reader
        for index in sorted(test.outputs.keys() - test.inputs.keys()):
            blank = unlike(expected[index])  # Whatever the kernel does not write stays wrong.
            output = test.outputs[index]
            readers[index] = _bind_memory(rig, kernel, index, output, blank, CL.MEM_WRITE_ONLY)
        event = _launch(rig, kernel, launch)
        if not test.outputs:
            rig.cl.wait(event)
            expect_equal(rig.cl.status(event), CL.COMPLETE, "the kernel's execution status")
        for index, output in test.outputs.items():
            got = readers[index](expected[index])
            _judge(f"argument {index}", output.data, got, expected[index], launch.expect_test_fail)


def _contents(rig: Rig, data: Data) -> Array:
    """The data as it lies in memory: one row for each element, padding included."""
    if isinstance(data.fill, str):
        return rig.random(data.type.dtype, (data.count, data.type.padded_width))
    if data.type.width == data.type.padded_width:
        return data.elements()
    return np.pad(data.elements(), [(0, 0), (0, 1)])


def _bind_input(rig: Rig, kernel: Handle, index: int, argument: Argument) -> Reader | None:
    match argument:
        case Value(data) if data.is_null:
            rig.call.clSetKernelArg(kernel, index, data.nbytes, None)
        case Buffer(data) if data.is_null:
            _bind_null(rig, kernel, index, data.nbytes)
        case Value(data):
            _set(rig, kernel, index, _contents(rig, data))
        case Sampler():
            _set(rig, kernel, index, np.uintp(_sampler(rig, argument)))
        case Buffer(data) | Image(data):
            contents = _contents(rig, data)
            return _bind_memory(rig, kernel, index, argument, contents, CL.MEM_READ_ONLY)
    return None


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


def _bind_memory(
    rig: Rig, kernel: Handle, index: int, argument: Output, contents: Array, image_access: int
) -> Reader:
    if isinstance(argument, Image):
        image = _image(rig, argument, contents, image_access)
        _set(rig, kernel, index, np.uintp(image))
        return lambda like: rig.cl.read_image(image, like, (argument.width, argument.height))

    def warn(overrun: str) -> None:  # Some of piglit's kernels overrun their buffers.
        rig.warn(f"{overrun}, by the file's kernel or the driver")

    # Bytes, since a buffer may go in as one type and come out as another.
    buffer = GuardedBuffer(rig.cl, contents.ravel().view(np.uint8))
    _set(rig, kernel, index, np.uintp(buffer.handle))
    what = f"argument {index}"
    return lambda like: buffer.read(what, warn=warn).view(like.dtype).reshape(like.shape)


def _image(rig: Rig, image: Image, contents: Array, access: int) -> Handle:
    format = getattr(CL, image.channel_order), getattr(CL, image.channel_type)
    if format not in rig.cl.image_formats(CL.MEM_OBJECT_IMAGE2D, access):
        raise Skip(f"needs images of CL_{image.channel_order}, CL_{image.channel_type}")
    size = image.width, image.height
    return rig.cl.image(CL.MEM_OBJECT_IMAGE2D, format, size, contents, flags=access)


def _launch(rig: Rig, kernel: Handle, launch: Launch) -> Handle:
    size, local, offset = (
        (sizes or ())[: launch.dimensions]
        for sizes in (launch.global_size, launch.local_size, launch.global_offset)
    )
    return launch_or_skip(rig.cl, kernel, size, local, offset=offset)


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
