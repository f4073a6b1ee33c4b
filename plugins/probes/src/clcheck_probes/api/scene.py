"""Valid objects of every kind, made when a case first asks for them."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from clcheck import CL, Array, Bench, Calls, Context, Handle, Local, Rig, Skip
from clcheck_probes.api import kit

SIZE = 1024  # of the buffers
SIDE = 8  # of the images
FORMAT = (CL.RGBA, CL.UNSIGNED_INT8)  # every device with images has it
OPTIONS = "-cl-kernel-arg-info"
FOREIGN = "probes.api.foreign"


@contextmanager
def foreign_context(bench: Bench) -> Iterator[Context]:
    """A second context, which the worker keeps: on a GPU a new one takes a quarter of a second."""
    with closing(Calls(bench.raw)) as owner:
        yield bench.new_context(owner)


class Scene:
    """The name of a thing tells what it needs: "image" or "sampler", "program" or "kernel"."""

    def __init__(self, rig: Rig, cl: Context | None = None) -> None:
        self.rig = rig
        self.cl = cl or rig.cl
        self.platform, self.device = rig.platform_id, rig.device_id
        self.context, self.queue = self.cl.handle, self.cl.queue

    @cached_property
    def foreign(self) -> "Scene":
        """The same things in another context."""
        cl: Context = self.rig.resource(FOREIGN)
        self.rig.call.settles(cl.queue)
        return Scene(self.rig, cl)

    @property
    def second_device(self) -> int:
        """A device of the platform that is not in the context."""
        return kit.second_device(self.rig)

    def limit(self, name: int, plus: int = 0) -> int:
        """A numeric device query, and a little more."""
        return self.rig.info(name).number + plus

    @property
    def host(self) -> Array:
        """Host memory, with room on both sides in case a region out of bounds is accepted."""
        return np.zeros(9 * SIZE, np.uint8)[SIZE:]

    @property
    def callback(self) -> Any:
        """A C function that does nothing."""
        return self.rig.callback(lambda: None)

    # Memory

    def buffer_with(self, flags: int) -> Handle:
        """A new buffer. It lies in `host` memory, so an overrun on a CPU harms no later case."""
        flags |= CL.MEM_USE_HOST_PTR
        buffer: Handle = self.rig.call.clCreateBuffer(self.context, flags, SIZE, self.host)
        return buffer

    @cached_property
    def buffer(self) -> Handle:
        return self.buffer_with(CL.MEM_READ_WRITE)

    @property
    def new_buffer(self) -> Handle:
        return self.buffer_with(CL.MEM_READ_WRITE)

    @property
    def sub_buffer(self) -> Handle:
        """The first half of `buffer`."""
        return kit.sub_buffer(self.rig, self.buffer, 0, SIZE // 2)

    def mapping(self, flags: int) -> int:
        """Where the first half of `buffer` is mapped."""
        region = (CL.TRUE, flags, 0, SIZE // 2, *kit.NO_EVENTS)
        return int(self.rig.call.clEnqueueMapBuffer(self.queue, self.buffer, *region))

    @property
    def mapped_buffer(self) -> Handle:
        """`buffer`, with its first half mapped for writing."""
        self.mapping(CL.MAP_WRITE)
        return self.buffer

    def image_with(self, flags: int, format: tuple[int, int] = FORMAT) -> Handle:
        return self.cl.image(CL.MEM_OBJECT_IMAGE2D, format, (SIDE, SIDE), flags=flags)

    @cached_property
    def image(self) -> Handle:
        return self.image_with(CL.MEM_READ_WRITE)

    @property
    def new_image(self) -> Handle:
        return self.image_with(CL.MEM_READ_WRITE)

    @property
    def image_array(self) -> Handle:
        return self.cl.image(CL.MEM_OBJECT_IMAGE2D_ARRAY, FORMAT, (SIDE, SIDE, 2))

    @property
    def image_of_buffer(self) -> Handle:
        """A 1D image whose storage is `buffer`."""
        return self.cl.image(CL.MEM_OBJECT_IMAGE1D_BUFFER, FORMAT, (SIZE // 4,), buffer=self.buffer)

    @cached_property
    def sampler(self) -> Handle:
        return self.cl.sampler()

    # Programs and kernels

    @cached_property
    def program(self) -> Handle:
        """scene.cl, built."""
        return self.cl.build(kit.source("scene.cl"), OPTIONS)

    @cached_property
    def unbuilt_program(self) -> Handle:
        return kit.unbuilt(self.cl, kit.source("answer.cl"))

    @cached_property
    def compiled_program(self) -> Handle:
        program = kit.unbuilt(self.cl, kit.source("answer.cl"))
        self.rig.call.clCompileProgram(program, 0, None, "", 0, None, None, None, None)
        return program

    @property
    def program_with_kernel(self) -> Handle:
        self.bare_kernel("step_on")
        return self.program

    @cached_property
    def program_binary(self) -> bytes:
        return self.cl.binary(self.program)

    @property
    def program_binary_size(self) -> int:
        return len(self.program_binary)

    @property
    def program_from_binary(self) -> Handle:
        return self.cl.build_binary(self.program_binary, OPTIONS)

    def bare_kernel(self, name: str) -> Handle:
        """A kernel with no argument set."""
        return self.cl.kernel(self.program, name)

    def step_kernel(self, buffer: Handle, addend: int) -> Handle:
        """A kernel that turns each uint x of the buffer into 3x + addend, so that order shows."""
        return self.cl.kernel(self.program, "step_on", buffer, np.uint32(addend))

    @cached_property
    def kernel(self) -> Handle:
        return self.step_kernel(self.buffer, 1)

    @cached_property
    def shaped_kernel(self) -> Handle:
        """A kernel that requires work-groups of 4 x 2 x 1."""
        memory = (self.buffer, self.new_buffer, self.new_buffer, Local(256))
        kernel = self.cl.kernel(self.program, "shaped", *memory, np.ones(4, np.float32))
        self.need_groups(kernel, [4, 2, 1])
        return kernel

    @property
    def image_kernel(self) -> Handle:
        """A kernel that takes a read-only image, a write-only image and a sampler."""
        return self.bare_kernel("pictured")

    def group_limit(self, kernel: int) -> int:
        """The largest work-group that the kernel can have."""
        query = (kernel, self.device, CL.KERNEL_WORK_GROUP_SIZE)
        return self.rig.call.info("clGetKernelWorkGroupInfo", *query).number

    def need_groups(self, kernel: int, local: Sequence[int]) -> None:
        """Skip unless the kernel can have work-groups of this shape."""
        limits = self.rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[: len(local)]
        if math.prod(local) > self.group_limit(kernel) or any(limits < local):
            raise Skip(f"needs work-groups of {local}")

    # Events

    @cached_property
    def profiled_queue(self) -> Handle:
        return self.cl.new_queue(CL.QUEUE_PROFILING_ENABLE)

    def write_on(self, queue: int, *wait: int) -> Handle:
        """The event of a write that has been enqueued."""
        write = (queue, self.buffer, CL.FALSE, 0, SIZE, self.host)
        return self.rig.call.enqueue("clEnqueueWriteBuffer", *write, wait=wait)

    def _completed(self, queue: int) -> Handle:
        event = self.write_on(queue)
        self.cl.wait(event)
        return event

    @cached_property
    def event(self) -> Handle:
        """The event of a write that has completed."""
        return self._completed(self.queue)

    @cached_property
    def profiled_event(self) -> Handle:
        return self._completed(self.profiled_queue)

    @property
    def pending_event(self) -> Handle:
        """The event of a profiled write that cannot start."""
        return self.write_on(self.profiled_queue, self.user_event)

    @cached_property
    def user_event(self) -> Handle:
        return self.cl.user_event()

    def user_event_at(self, status: int) -> Handle:
        event = self.cl.user_event()
        self.rig.call.clSetUserEventStatus(event, status)
        return event

    @property
    def out(self) -> ctypes.c_uint64:
        """Somewhere for the driver to return a number."""
        return ctypes.c_uint64()
