"""The ways in which OpenCL reads and writes a memory object.

An access is prepared ahead, so that enqueuing it builds and allocates nothing.
"""

import ctypes
import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import resources
from typing import Any

import numpy as np
from attrs import frozen

from clcheck import (
    CL,
    Array,
    Context,
    Handle,
    Requirement,
    compiler,
    detailed,
    expect_equal,
    memory_at,
    unlike,
)
from clcheck.kit.images import image_needs
from clcheck_vk_sharing.shapes import Shape
from clcheck_vk_sharing.sharing import Shared

WAYS = ("kernel", "copy", "host", "map")


@frozen
class Access:
    """`enqueue(wait=...)` returns the command's event. After a read, `result()` gives the bytes."""

    enqueue: Callable[..., Handle]
    result: Callable[[], Array]


Way = str | Callable[..., Access]  # one of `WAYS`, or what `late` gives


def needs_of(shape: Shape, way: str = "host") -> Sequence[Requirement]:
    """What a device must have to read and write it in that way."""
    if way != "kernel":
        return shape.needs
    return [compiler(), *(image_needs(shape.kind, writes=True) if shape.kind else ())]


@cache
def source(name: str) -> str:
    """A file of `kernels`."""
    return (resources.files(__package__) / "kernels" / name).read_text()


def reader(
    cl: Context, memory: Handle, shape: Shape, like: Array, way: Way, queue: int = 0
) -> Access:
    """Reads it all. What is left out is unlike `like`."""
    return _prepare(way)(cl, queue or cl.queue, memory, shape, unlike(like), False)


def writer(
    cl: Context, memory: Handle, shape: Shape, data: Array, way: Way, queue: int = 0
) -> Access:
    """Writes it all."""
    return _prepare(way)(cl, queue or cl.queue, memory, shape, data.copy(), True)


def late(turns: int) -> Way:
    """By a kernel that first spins for so many turns. An image must be like `shapes.IMAGE`."""

    def prepare(
        cl: Context, queue: int, memory: Handle, shape: Shape, data: Array, writes: bool
    ) -> Access:
        own, name = cl.buffer(data), f"{'store' if writes else 'load'}_{shape}"
        numbers = np.uint32(math.prod(shape.size)), np.uint32(turns)
        kernel = cl.kernel(cl.build(source("delay.cl")), name, memory, own, *numbers)
        return Access(partial(cl.launch, kernel, 1, queue=queue), lambda: cl.read(own, data))

    return prepare


def expect_in_cl(
    cl: Context, shared: Shared, way: str = "host", what: str = "what CL read"
) -> None:
    """OpenCL, which has acquired it, reads what the payload should hold."""
    access = reader(cl, shared.cl, shared.vk.shape, shared.contents, way)
    cl.wait(access.enqueue())
    with detailed(f"Vulkan has {shared.vk}"):
        expect_equal(access.result(), shared.contents, what)


def write_in_cl(cl: Context, shared: Shared, data: Array, way: str = "host") -> None:
    """OpenCL, which has acquired it, enqueues a write of new contents."""
    writer(cl, shared.cl, shared.vk.shape, data, way).enqueue()
    shared.contents = data


def image_kernel(cl: Context, image: Handle, shape: Shape, colours: Handle, writes: bool) -> Handle:
    """A kernel that moves each texel's colour between an image and a buffer."""
    assert shape.kind
    is_depth = shape.format.is_depth
    defines = {
        "IMAGE": shape.kind.c_type(depth=is_depth),
        "AT": shape.kind.coordinate(),
        "DEPTH": int(is_depth),
        "WRITES": int(writes),
    }
    pragmas = ["cl_khr_3d_image_writes"] * (writes and shape.kind.dimensions == 3)
    pragmas += ["cl_khr_depth_images"] * is_depth
    text = "".join(f"#pragma OPENCL EXTENSION {name} : enable\n" for name in pragmas)
    program = cl.build(text + source("image.cl"), defines=defines)
    type = np.int32(ord(shape.format.colour_type.kind))
    return cl.kernel(program, "store" if writes else "load", image, colours, type)


def _prepare(way: Way) -> Callable[..., Access]:
    return _WAYS[way] if isinstance(way, str) else way


def _by_kernel(
    cl: Context, queue: int, memory: Handle, shape: Shape, data: Array, writes: bool
) -> Access:
    """An image must have four unsigned bytes in a texel."""
    staged = data.astype(np.uint32) if shape.kind else data
    own = cl.buffer(staged)
    if shape.kind:
        kernel = image_kernel(cl, memory, shape, own, writes)
    else:
        kernel = cl.kernel(
            cl.build(source("buffer.cl")), "store" if writes else "load", memory, own
        )
    launch = partial(cl.launch, kernel, shape.size, queue=queue)
    return Access(launch, lambda: cl.read(own, staged).astype(np.uint8))


def _by_copy(
    cl: Context, queue: int, memory: Handle, shape: Shape, data: Array, writes: bool
) -> Access:
    own = cl.buffer(data)
    ends = (own, memory) if writes else (memory, own)
    if not shape.kind:
        command: tuple[Any, ...] = ("clEnqueueCopyBuffer", queue, *ends, 0, 0, data.nbytes)
    elif writes:
        command = ("clEnqueueCopyBufferToImage", queue, *ends, 0, *_whole(shape))
    else:
        command = ("clEnqueueCopyImageToBuffer", queue, *ends, *_whole(shape), 0)
    return Access(partial(cl.call.enqueue, *command), lambda: cl.read(own, data))


def _by_host(
    cl: Context, queue: int, memory: Handle, shape: Shape, data: Array, writes: bool
) -> Access:
    function = f"clEnqueue{'Write' if writes else 'Read'}{'Image' if shape.kind else 'Buffer'}"
    part = (*_whole(shape), 0, 0) if shape.kind else (0, data.nbytes)
    enqueue = partial(cl.call.enqueue, function, queue, memory, CL.FALSE, *part, data)
    return Access(enqueue, lambda: data)


def _by_map(
    cl: Context, queue: int, memory: Handle, shape: Shape, data: Array, writes: bool
) -> Access:
    """This one blocks."""

    def enqueue(wait: Sequence[int] = ()) -> Handle:
        head = (queue, memory, CL.TRUE, CL.MAP_WRITE if writes else CL.MAP_READ)
        events = (len(wait), list(wait) or None, None)
        if shape.kind:
            row, between = ctypes.c_size_t(), ctypes.c_size_t()
            address = cl.call.clEnqueueMapImage(*head, *_whole(shape), row, between, *events)
            _, height, depth = _whole(shape)[1]
            room = max(row.value * height * depth, between.value * shape.size[-1], data.nbytes)
            mapped = memory_at(address, np.uint8, room)
            view = shape.kind.view(mapped, shape.size, shape.format.size, row.value, between.value)
        else:
            address = cl.call.clEnqueueMapBuffer(*head, 0, data.nbytes, *events)
            view = memory_at(address, np.uint8, data.nbytes)
        if writes:
            view[...] = data.reshape(view.shape)
        else:
            data[...] = view.reshape(data.shape)
        return cl.call.enqueue("clEnqueueUnmapMemObject", queue, memory, address)

    return Access(enqueue, lambda: data)


def _whole(shape: Shape) -> tuple[list[int], list[int]]:
    """An image's origin and region."""
    return [0, 0, 0], [*shape.size, 1, 1][:3]


_WAYS = {"kernel": _by_kernel, "copy": _by_copy, "host": _by_host, "map": _by_map}
