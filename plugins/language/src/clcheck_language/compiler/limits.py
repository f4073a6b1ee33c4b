"""Kernels that use all that the device's limits allow."""

from collections.abc import Sequence
from string import Template

import numpy as np

from clcheck import CL, Array, Device, Handle, Local, Rig, Skip, images
from clcheck.kit.kernels import GroupLimits, GuardedBuffer, most_elements

from .common import family, source

_MOST_BYTES = 4 << 20  # some devices give all their memory as the limit
_LARGEST_ALIGNMENT = 128
_RGBA = (CL.RGBA, CL.UNSIGNED_INT32)


def _room(device: Device) -> int:
    """The bytes for arguments, after the output's pointer."""
    return min(device.limits[CL.DEVICE_MAX_PARAMETER_SIZE], 1 << 16) - 8


def _most_arguments(device: Device, query: int = 0) -> int:
    """Of 8 bytes each, after the output's pointer, and within another limit if one is named."""
    in_all = 255 if device.limits[CL.DEVICE_MAX_PARAMETER_SIZE] > 1024 else 128
    return min(_room(device) // 8, in_all - 1, device.limits[query] if query else in_all)


def _expect_output(
    rig: Rig,
    expected: Array,
    parameters: Sequence[str],
    statements: Sequence[str],
    arguments: Sequence[Handle | Array],
    outside: str = "",
) -> None:
    text = Template(source("parameters.cl")).substitute(
        outside=outside, parameters=",\n".join(parameters), statements="\n".join(statements)
    )
    output = GuardedBuffer.output(rig.cl, expected)
    kernel = rig.cl.kernel(rig.cl.build(text, cache=False), "test", output.handle, *arguments)
    rig.cl.launch(kernel, 1, [1])
    output.expect(expected, "what the kernel got")


@family.case("limits.parameters.count", section="API#CL_DEVICE_MAX_PARAMETER_SIZE")
def takes_many_arguments(rig: Rig) -> None:
    """A kernel takes as many arguments as CL_DEVICE_MAX_PARAMETER_SIZE allows."""
    values = rig.random("uint", (_most_arguments(rig.device), 2))
    numbers = range(len(values))
    statements = [f"vstore2(p{n}, {n}, out);" for n in numbers]
    _expect_output(rig, values, [f"uint2 p{n}" for n in numbers], statements, list(values))


@family.case("limits.parameters.bytes", section="API#CL_DEVICE_MAX_PARAMETER_SIZE")
def takes_a_large_argument(rig: Rig) -> None:
    """One struct can fill CL_DEVICE_MAX_PARAMETER_SIZE."""
    values = rig.random("uint", _room(rig.device) // 8 * 2)
    outside = f"struct all {{ uint words[{len(values)}]; }};"
    copy = f"for (int i = 0; i < {len(values)}; i++) out[i] = given.words[i];"
    _expect_output(rig, values, ["struct all given"], [copy], [values], outside)


@family.case("limits.constant_arguments", section="API#CL_DEVICE_MAX_CONSTANT_ARGS")
def takes_constant_arguments(rig: Rig) -> None:
    """A kernel takes CL_DEVICE_MAX_CONSTANT_ARGS pointers to constant memory."""
    values = rig.random("uint", (_most_arguments(rig.device, CL.DEVICE_MAX_CONSTANT_ARGS), 2))
    numbers = range(len(values))
    buffers = [rig.cl.buffer(row, CL.MEM_READ_ONLY) for row in values]
    statements = [f"out[{n}] = p{n}[1];" for n in numbers]
    parameters = [f"constant uint *p{n}" for n in numbers]
    _expect_output(rig, values[:, 1].copy(), parameters, statements, buffers)


def _image(rig: Rig, texels: Array, flags: int = CL.MEM_READ_ONLY) -> Handle:
    return rig.cl.image(CL.MEM_OBJECT_IMAGE2D, _RGBA, (len(texels), 1), texels, flags=flags)


@family.case(
    "limits.read_images",
    needs=[images()],
    level="full",
    section="API#CL_DEVICE_MAX_READ_IMAGE_ARGS",
)
def reads_many_images(rig: Rig) -> None:
    """A kernel reads CL_DEVICE_MAX_READ_IMAGE_ARGS images, or as many as it has room for."""
    texels = rig.random("uint", (_most_arguments(rig.device, CL.DEVICE_MAX_READ_IMAGE_ARGS), 1, 4))
    numbers = range(len(texels))
    statements = [f"out[{n}] = read_imageui(p{n}, (int2)(0)).y;" for n in numbers]
    parameters = [f"read_only image2d_t p{n}" for n in numbers]
    arguments = [_image(rig, each) for each in texels]
    _expect_output(rig, texels[:, 0, 1].copy(), parameters, statements, arguments)


@family.case(
    "limits.samplers", needs=[images()], level="full", section="API#CL_DEVICE_MAX_SAMPLERS"
)
def takes_many_samplers(rig: Rig) -> None:
    """A kernel uses CL_DEVICE_MAX_SAMPLERS samplers, or as many as it has room for."""
    count = min(rig.device.limits[CL.DEVICE_MAX_SAMPLERS], _most_arguments(rig.device) - 1)
    texels = rig.random("uint", (4, 4))
    # At x = 0.625, a sampler with normalized coordinates finds texel 2, and any other texel 0.
    normalized = rig.rng.integers(0, 2, count)
    statements = [f"out[{n}] = read_imageui(image, p{n}, at).x;" for n in range(count)]
    _expect_output(
        rig,
        texels[2 * normalized, 0],
        ["read_only image2d_t image", *(f"sampler_t p{n}" for n in range(count))],
        ["float2 at = (float2)(0.625f, 0.5f);", *statements],
        [_image(rig, texels), *(rig.cl.sampler(bool(each)) for each in normalized)],
    )


def _words(count: int) -> Array:
    """What FILL of kernels/memories.cl writes."""
    return np.arange(count, dtype=np.uint32) * np.uint32(2654435761)


def _expect_weighed(rig: Rig, kernel: Handle, count: int, *arguments: Handle | Local) -> None:
    limits = GroupLimits.of(rig.cl, kernel)
    items = min(64, limits.total, limits.each[0])
    terms = _words(count)[::-1] * (2 * np.arange(count, dtype=np.uint32) + 1)
    expected = np.array([terms[n::items].sum(dtype=np.uint32) for n in range(items)])
    output = GuardedBuffer.output(rig.cl, expected)
    rig.cl.set_arguments(kernel, output.handle, np.uint32(count), *arguments)
    if (used := _local_bytes(rig, kernel)) > rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE]:
        raise Skip(f"needs {used} bytes of local memory, with what the driver adds")
    rig.cl.launch(kernel, items, [items])
    output.expect(expected, "the weighted sums")


def _local_bytes(rig: Rig, kernel: Handle) -> int:
    query = (kernel, rig.device_id, CL.KERNEL_LOCAL_MEM_SIZE)
    return rig.call.info("clGetKernelWorkGroupInfo", *query).number


@family.case(
    "limits.constant_buffer", group="memories", section="API#CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"
)
def reads_a_large_constant_buffer(rig: Rig) -> None:
    """A constant argument can have CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE bytes."""
    size = min(rig.device.limits[CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE], _MOST_BYTES)
    count = min(size // 4, most_elements(rig.device, 4))
    kernel = rig.cl.kernel(rig.cl.build(source("memories.cl")), "constant_buffer")
    _expect_weighed(rig, kernel, count, rig.cl.buffer(_words(count), CL.MEM_READ_ONLY))


@family.case(
    "limits.local_{kind}",
    kind=["argument", "variable"],
    group="memories",
    section="API#CL_DEVICE_LOCAL_MEM_SIZE",
)
def fills_local_memory(rig: Rig, kind: str) -> None:
    """A kernel can use CL_DEVICE_LOCAL_MEM_SIZE, less what the driver says that it needs."""
    kernel = rig.cl.kernel(rig.cl.build(source("memories.cl")), "local_argument")
    free = min(rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE], _MOST_BYTES) - _local_bytes(rig, kernel)
    count = free // _LARGEST_ALIGNMENT * _LARGEST_ALIGNMENT // 4
    if count <= 0:
        raise Skip("needs local memory that the driver does not use itself")
    if kind == "argument":
        _expect_weighed(rig, kernel, count, Local(4 * count))
    else:
        program = rig.cl.build(source("memories.cl"), defines={"COUNT": count}, cache=False)
        _expect_weighed(rig, rig.cl.kernel(program, "local_variable"), count)


@family.case("limits.long_loop", group="memories", section="C#the-opencl-c-programming-language")
def finishes_a_long_loop(rig: Rig) -> None:
    """A loop has no greatest number of iterations; some shader compilers stop at 65535."""
    steps = np.arange(70_000, dtype=np.uint32)
    expected = (steps * steps ^ steps >> 3).sum(dtype=np.uint32, keepdims=True)
    output, program = GuardedBuffer.output(rig.cl, expected), rig.cl.build(source("memories.cl"))
    rig.cl.launch(rig.cl.kernel(program, "long_loop", output.handle, np.uint32(len(steps))), 1, [1])
    output.expect(expected, f"the sum of {len(steps)} terms")
