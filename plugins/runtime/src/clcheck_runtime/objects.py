"""Each kind of object, made and used once. The scope around it releases it."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from attrs import frozen

from clcheck import (
    CL,
    Calls,
    Context,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect,
    expect_code,
    expect_equal,
    images,
    memory_at,
)
from clcheck.kit.errors import Fixtures
from clcheck_runtime import pipes, semaphores, sub_devices
from clcheck_runtime.command_buffers.recording import COMMAND_BUFFERS, required_bits
from clcheck_runtime.common import NO_EVENTS, expect_holds, launch, source, sub_buffer
from clcheck_runtime.shared_memory.kinds import COARSE, USM, USM_KINDS, Block
from clcheck_runtime.shared_memory.kinds import Kind as Allocation

_SIDE = 64


class Shop:
    """What one thread works with, in the worker's context. Its objects outlast each kind's."""

    def __init__(self, rig: Rig, call: Calls, program: int) -> None:
        self.rig, self.call, self.program = rig, call, program
        self.cl = Context(rig.cl.handle, rig.device_id, call, call)
        self.data = rig.random("uint", _SIDE * _SIDE)
        self.buffer = self.cl.buffer(self.data)
        self.target = self.cl.buffer(self.data)
        self.kernel = program and self.cl.kernel(program, "count", self.target)
        self.callback = rig.callback(lambda: None)


@frozen
class Kind:
    """`cost` is "slow" if a driver may take milliseconds for one, and "build" if it compiles."""

    name: str
    use: Callable[[Shop], object]
    needs: Sequence[Requirement] = ()
    cost: Literal["quick", "slow", "build"] = "quick"

    def __str__(self) -> str:
        return self.name


def program_for(rig: Rig) -> int:
    """The program of a `Shop`, or 0 without a compiler."""
    return 0 if compiler().missing(rig.device) else rig.cl.build(source("common.cl"))


def _context(shop: Shop) -> None:
    given = [CL.CONTEXT_PLATFORM, shop.rig.platform_id, 0]
    handle = shop.call.clCreateContext(given, 1, [shop.cl.device_id], None, None)
    cl = Context(handle, shop.cl.device_id, shop.call, shop.call)
    expect_holds(cl, cl.buffer(shop.data), shop.data)


def _queue(shop: Shop) -> None:
    expect_equal(shop.cl.read(shop.buffer, shop.data, queue=shop.cl.new_queue()), shop.data)


def _buffer(flags: int, shop: Shop) -> None:
    buffer = shop.call.clCreateBuffer(shop.cl.handle, flags, shop.data.nbytes, shop.data)
    expect_holds(shop.cl, buffer, shop.data)


def _sub_buffer(shop: Shop) -> None:
    expect_holds(shop.cl, sub_buffer(shop.cl, shop.buffer, 0, 256), shop.data[:64])


def _image(kind: int, size: Sequence[int], shop: Shop) -> None:
    is_view = kind == CL.MEM_OBJECT_IMAGE1D_BUFFER
    data, buffer = (None, shop.buffer) if is_view else (shop.data, None)
    image = shop.cl.image(kind, Fixtures.IMAGE_FORMAT, size, data, buffer=buffer)
    texels = shop.data[: np.prod(size)]
    expect_equal(shop.cl.read_image(image, texels, size), texels, "the image")


def _sampler(shop: Shop) -> None:
    mode = shop.call.info("clGetSamplerInfo", shop.cl.sampler(), CL.SAMPLER_FILTER_MODE)
    expect_equal(mode.number, CL.FILTER_NEAREST, "the filter")


def _unbuilt_program(shop: Shop) -> None:
    text = source("common.cl")
    program = shop.call.clCreateProgramWithSource(shop.cl.handle, 1, [text], None)
    got = shop.call.info("clGetProgramInfo", program, CL.PROGRAM_SOURCE).text
    expect(got == text, "expected the program's own source")


def _built_program(shop: Shop) -> None:
    _expect_named(shop, shop.cl.kernel(shop.cl.build(source("common.cl"), cache=False), "count"))


def _expect_named(shop: Shop, kernel: int) -> None:
    name = shop.call.info("clGetKernelInfo", kernel, CL.KERNEL_FUNCTION_NAME).text
    expect(name == "count", f"expected the kernel's own name\ngot {name}")


def _kernel(shop: Shop) -> None:
    _expect_named(shop, shop.cl.kernel(shop.program, "count", shop.target))


def _expect_complete(shop: Shop, event: int) -> None:
    shop.cl.wait(event)
    expect_equal(shop.cl.status(event), CL.COMPLETE, "the status")


def _user_event(shop: Shop) -> None:
    gate = shop.cl.user_event()
    marker = shop.call.enqueue("clEnqueueMarkerWithWaitList", shop.cl.queue, wait=[gate])
    shop.call.clSetEventCallback(marker, CL.COMPLETE, shop.callback, None)
    shop.call.clSetUserEventStatus(gate, CL.COMPLETE)
    _expect_complete(shop, marker)


def _launch(shop: Shop) -> None:
    before = shop.cl.read(shop.target, shop.data[:1])
    _expect_complete(shop, launch(shop.cl, shop.kernel, 1))
    expect_holds(shop.cl, shop.target, before + 1)


def _transfers(shop: Shop) -> None:
    """None of them has an event."""
    cl = shop.cl
    cl.write(shop.target, expected := ~shop.data)
    shop.call.clEnqueueFillBuffer(cl.queue, shop.target, shop.data, 4, 0, 64, *NO_EVENTS)
    shop.call.clEnqueueCopyBuffer(cl.queue, shop.buffer, shop.target, 64, 64, 64, *NO_EVENTS)
    expected[:16], expected[16:32] = shop.data[0], shop.data[16:32]
    expect_holds(cl, shop.target, expected)


def _mapping(shop: Shop) -> None:
    whole = (CL.TRUE, CL.MAP_READ, 0, shop.data.nbytes)
    address = shop.call.clEnqueueMapBuffer(shop.cl.queue, shop.buffer, *whole, *NO_EVENTS)
    got = memory_at(address, np.uint32, shop.data.size).copy()
    shop.cl.wait(shop.call.enqueue("clEnqueueUnmapMemObject", shop.cl.queue, shop.buffer, address))
    expect_equal(got, shop.data, "the mapping")


def _refused_call(shop: Shop) -> None:
    """The paths of errors are where a release is most often forgotten."""
    beyond = (shop.buffer, shop.target, shop.data.nbytes, 0, 64, 0, None, ctypes.c_void_p())
    expect_code(shop.rig.raw.clEnqueueCopyBuffer(shop.cl.queue, *beyond), CL.INVALID_VALUE)


def _allocation(kind: Allocation, shop: Shop) -> None:
    Block(shop.cl, kind, shop.data).expect(shop.data)


def _pipe(shop: Shop) -> None:
    pipe = shop.call.clCreatePipe(shop.cl.handle, 0, 4, 1024, None)
    expect_equal(shop.call.info("clGetPipeInfo", pipe, CL.PIPE_MAX_PACKETS).number, 1024, "packets")


def _command_buffer(shop: Shop) -> None:
    shop.cl.write(shop.target, ~shop.data[:16])
    shop.cl.finish()
    queue = shop.cl.new_queue(required_bits(shop.rig.device))
    commands = shop.call.clCreateCommandBufferKHR(1, [queue], None)
    copy = (shop.buffer, shop.target, 0, 0, 64, 0, None, None, None)
    shop.call.clCommandCopyBufferKHR(commands, None, None, *copy)
    shop.call.clFinalizeCommandBufferKHR(commands)
    _expect_complete(shop, shop.call.enqueue("clEnqueueCommandBufferKHR", 0, None, commands))
    expect_holds(shop.cl, shop.target, shop.data[:16])


def _semaphore(shop: Shop) -> None:
    semaphore = semaphores.binary(shop.cl)
    semaphores.signal(shop.cl, shop.cl.queue, [semaphore])
    _expect_complete(shop, semaphores.wait(shop.cl, shop.cl.queue, [semaphore]))


def _sub_device(shop: Shop) -> None:
    for part in sub_devices.halves(shop.call, shop.cl.device_id):
        parent = shop.call.info("clGetDeviceInfo", part, CL.DEVICE_PARENT_DEVICE).number
        expect_equal(parent, shop.cl.device_id, "the parent")


KINDS = (
    Kind("context", _context, cost="slow"),
    Kind("queue", _queue),
    Kind("sub_device", _sub_device, [sub_devices.DIVISIBLE]),
    Kind("buffer", partial(_buffer, CL.MEM_COPY_HOST_PTR)),
    Kind("pinned_buffer", partial(_buffer, CL.MEM_ALLOC_HOST_PTR | CL.MEM_COPY_HOST_PTR)),
    Kind("host_buffer", partial(_buffer, CL.MEM_USE_HOST_PTR)),
    Kind("sub_buffer", _sub_buffer),
    Kind("image", partial(_image, CL.MEM_OBJECT_IMAGE2D, (_SIDE, _SIDE)), [images()]),
    Kind("image_array", partial(_image, CL.MEM_OBJECT_IMAGE1D_ARRAY, (_SIDE, 4)), [images()]),
    Kind("image_of_buffer", partial(_image, CL.MEM_OBJECT_IMAGE1D_BUFFER, (_SIDE,)), [images()]),
    Kind("sampler", _sampler, [images()]),
    Kind("unbuilt_program", _unbuilt_program),
    Kind("built_program", _built_program, [compiler()], "build"),
    Kind("kernel", _kernel, [compiler()]),
    Kind(
        "cloned_kernel",
        lambda shop: _expect_named(shop, shop.call.clCloneKernel(shop.kernel)),
        [device_version("2.1"), compiler()],
    ),
    Kind("launch", _launch, [compiler()]),
    Kind("user_event", _user_event),
    Kind("transfers", _transfers),
    Kind("mapping", _mapping),
    Kind("refused_call", _refused_call),
    Kind("svm", partial(_allocation, COARSE), [COARSE.need]),
    *(
        Kind(f"usm_{kind}", partial(_allocation, kind), [USM, kind.need])
        for kind in USM_KINDS
        if not kind.is_system
    ),
    Kind("pipe", _pipe, [pipes.PIPES]),
    Kind("command_buffer", _command_buffer, [COMMAND_BUFFERS]),
    Kind("semaphore", _semaphore, [semaphores.SEMAPHORES]),
)
