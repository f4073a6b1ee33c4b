"""Correct devices that have the least of something that the specification allows.

Each is a function that wraps entry points, so that a real driver both reports the device's limits
and enforces them. Whatever fails on one, and not on the bare driver, blames a correct device.
"""

import ctypes
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from clcheck.cl.api import Api, Entry, Made, memory_at
from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.testing.calls import ask, change_extensions, replace_answer, words
from clcheck.testing.compiler import predefine

_MB = 1 << 20
_GL_TEXTURE_3D = 0x806F
_DEVICE_QUERIES_SINCE_2_0 = range(CL.DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 0x1080)


def be_embedded(api: Api) -> None:
    """The embedded profile, with the options that the driver has anyway."""
    replace_answer(api, "Platform", CL.PLATFORM_PROFILE, "EMBEDDED_PROFILE")
    replace_answer(api, "Device", CL.DEVICE_PROFILE, "EMBEDDED_PROFILE")
    change_extensions(api, add=["cles_khr_int64", "cles_khr_2d_image_array_writes"])
    predefine(api, "__EMBEDDED_PROFILE__", 1)


def be_1_2(api: Api) -> None:
    """OpenCL 1.2: later queries, later versions of OpenCL C and empty ranges are refused."""
    replace_answer(api, "Platform", CL.PLATFORM_VERSION, "OpenCL 1.2 simulated")
    replace_answer(api, "Device", CL.DEVICE_VERSION, "OpenCL 1.2 simulated")
    replace_answer(api, "Device", CL.DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 simulated")
    predefine(api, "__OPENCL_VERSION__", 120)

    @api.wraps("clGetDeviceInfo")
    def info(inner: Entry, device: int, name: int, *rest: int) -> Any:
        return CL.INVALID_VALUE if name in _DEVICE_QUERIES_SINCE_2_0 else inner(device, name, *rest)

    @api.wraps("clBuildProgram")
    def build(
        inner: Entry, program: int, count: int, devices: int, options: int, *rest: int
    ) -> Any:
        if options and re.search(rb"-cl-std=CL[2-9]", ctypes.string_at(options)):
            return CL.INVALID_BUILD_OPTIONS
        return inner(program, count, devices, options, *rest)

    @api.wraps("clEnqueueNDRangeKernel")
    def enqueue(
        inner: Entry, queue: int, kernel: int, dimensions: int, offset: int, size: int, *rest: int
    ) -> Any:
        if not size or 0 in words(size, min(dimensions, 3)):
            return CL.INVALID_GLOBAL_WORK_SIZE
        return inner(queue, kernel, dimensions, offset, size, *rest)

    @api.wraps("clSetKernelArg")
    def set_argument(inner: Entry, kernel: int, index: int, size: int, value: int) -> Any:
        return inner(kernel, index, size, value) if size else CL.INVALID_ARG_SIZE


def _source(api: Api, program: int) -> bytes:
    """Empty for a program from a binary, and for what is no program."""
    if api.clGetProgramInfo(program, CL.PROGRAM_SOURCE, 0, None, ctypes.c_size_t()):
        return b""
    return Calls(api).info("clGetProgramInfo", program, CL.PROGRAM_SOURCE).rstrip(b"\0")


def no_compiler(api: Api) -> None:
    """An embedded device that takes only binaries."""
    be_embedded(api)
    replace_answer(api, "Device", CL.DEVICE_COMPILER_AVAILABLE, np.uint32(CL.FALSE))
    replace_answer(api, "Device", CL.DEVICE_LINKER_AVAILABLE, np.uint32(CL.FALSE))

    @api.wraps("clBuildProgram", "clCompileProgram")
    def build(inner: Entry, program: int, *rest: int) -> Any:
        return CL.COMPILER_NOT_AVAILABLE if _source(api, program) else inner(program, *rest)

    api.wraps("clLinkProgram")(lambda *_: Made(0, CL.LINKER_NOT_AVAILABLE))


def small_allocations(api: Api) -> None:
    """An embedded device on which no memory object is larger than 1 MB."""
    be_embedded(api)
    replace_answer(api, "Device", CL.DEVICE_MAX_MEM_ALLOC_SIZE, np.uint64(_MB))
    # The most that goes with it.
    replace_answer(api, "Device", CL.DEVICE_GLOBAL_MEM_SIZE, np.uint64(4 * _MB))
    replace_answer(api, "Device", CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE, np.uint64(_MB // 16))
    replace_answer(api, "Device", CL.DEVICE_IMAGE_MAX_BUFFER_SIZE, np.uintp(_MB // 16))

    @api.wraps("clCreateBuffer", "clCreateBufferWithProperties")
    def buffer(inner: Entry, *arguments: int) -> Any:
        return Made(0, CL.INVALID_BUFFER_SIZE) if arguments[-2] > _MB else inner(*arguments)

    @api.wraps("clCreateImage", "clCreateImageWithProperties")
    def image(inner: Entry, *arguments: int) -> Any:
        made = inner(*arguments)
        if made.code == CL.SUCCESS and ask(api, "MemObject", made.handle, CL.MEM_SIZE) > _MB:
            api.clReleaseMemObject(made.handle)
            return Made(0, CL.MEM_OBJECT_ALLOCATION_FAILURE)
        return made


def small_work_items(api: Api) -> None:
    """A work-group has at most 8 work-items along each dimension."""
    most = 8
    replace_answer(api, "Device", CL.DEVICE_MAX_WORK_ITEM_SIZES, np.full(3, most, np.uintp))

    def required(queue: int, kernel: int) -> list[int]:
        sizes = np.zeros(3, np.uintp)
        on = ask(api, "CommandQueue", queue, CL.QUEUE_DEVICE)
        query = CL.KERNEL_COMPILE_WORK_GROUP_SIZE
        api.clGetKernelWorkGroupInfo(kernel, on, query, sizes.nbytes, sizes, None)
        return [int(size) for size in sizes]

    @api.wraps("clEnqueueNDRangeKernel")
    def enqueue(
        inner: Entry,
        queue: int,
        kernel: int,
        dimensions: int,
        offset: int,
        size: int,
        local: int,
        *events: int,
    ) -> Any:
        if queue and kernel and size and 1 <= dimensions <= 3:
            group = words(local, dimensions) or required(queue, kernel)
            if max(group) > most:
                return CL.INVALID_WORK_ITEM_SIZE
            if not local and not any(group):  # the driver's own choice could be too large
                first = words(size, 1)[0]
                chosen = [max(n for n in range(1, most + 1) if first % n == 0), 1, 1]
                return inner(queue, kernel, dimensions, offset, size, chosen, *events)
        return inner(queue, kernel, dimensions, offset, size, local, *events)


# Only the preprocessor knows which types a source uses, so a copy is compiled after these lines.
_WITHOUT_OPTIONAL_IMAGES = b"""
#define image3d_t this_device_has_no_3d_images
#define IS_ARRAY(image) __builtin_types_compatible_p(__typeof__(image), write_only image2d_array_t)
""" + b"".join(
    b"#undef write_image%b\n"
    b"#define write_image%b(image, ...) (void)sizeof(char[IS_ARRAY(image) ? -1 : 1])\n" % (to, to)
    for to in (b"f", b"h", b"i", b"ui")
)


def embedded_1_2(api: Api) -> None:
    """An embedded device of OpenCL 1.2, without 3D images or writes to 2D image arrays."""
    be_embedded(api)
    be_1_2(api)
    change_extensions(api, remove=["cl_khr_3d_image_writes", "cles_khr_2d_image_array_writes"])
    predefine(api, "cl_khr_3d_image_writes", None)
    for axis in ("WIDTH", "HEIGHT", "DEPTH"):
        replace_answer(api, "Device", getattr(CL, f"DEVICE_IMAGE3D_MAX_{axis}"), np.uintp(0))

    @api.wraps("clCreateImage")
    def image(
        inner: Entry, context: int, flags: int, format: int, description: int, host: int
    ) -> Any:
        if description and memory_at(description, np.uint32)[0] == CL.MEM_OBJECT_IMAGE3D:
            return Made(0, CL.INVALID_OPERATION)
        return inner(context, flags, format, description, host)

    @api.wraps("clCreateFromGLTexture")
    def texture(inner: Entry, context: int, flags: int, target: int, *rest: int) -> Any:
        if target == _GL_TEXTURE_3D:
            return Made(0, CL.INVALID_OPERATION)
        return inner(context, flags, target, *rest)

    @api.wraps("clBuildProgram")
    def build(
        inner: Entry, program: int, count: int, devices: int, options: int, *rest: int
    ) -> Any:
        source = _source(api, program)
        if re.search(rb"image3d|image2d_array", source + ctypes.string_at(options or b"")):
            context = ask(api, "Program", program, CL.PROGRAM_CONTEXT)
            text = _WITHOUT_OPTIONAL_IMAGES + source
            trial = api.clCreateProgramWithSource(context, 1, [text], None).handle
            code = api.clCompileProgram(trial, count, devices, options, 0, None, None, None, None)
            api.clReleaseProgram(trial)
            if code:
                return CL.BUILD_PROGRAM_FAILURE
        return inner(program, count, devices, options, *rest)


SIMULATED_DEVICES: Mapping[str, Callable[[Api], None]] = {
    device.__name__: device
    for device in (no_compiler, small_allocations, small_work_items, embedded_1_2)
}
"""The devices that `Clcheck.run(simulate=NAME)` knows. Each function can begin one of your own."""
