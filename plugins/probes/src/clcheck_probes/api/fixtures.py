"""Valid objects of every kind, beyond those of the kit."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, Self

import numpy as np

from clcheck import CL, Bench, Calls, Context, Handle, Local, Rig, Skip, compiler, images
from clcheck.kit import errors
from clcheck.kit.errors import fixture
from clcheck_probes.api import kit

SIZE = errors.Fixtures.BUFFER_SIZE
SIDE = errors.Fixtures.IMAGE_SIDE
FORMAT = errors.Fixtures.IMAGE_FORMAT
OPTIONS = "-cl-kernel-arg-info"
FOREIGN = "probes.api.foreign"
_IMAGES, _COMPILER = [images()], [compiler()]


@contextmanager
def foreign_context(bench: Bench) -> Iterator[Context]:
    """A second context, which the worker keeps: on a GPU a new one takes a quarter of a second."""
    with closing(Calls(bench.raw)) as owner:
        yield bench.new_context(owner)


class Fixtures(errors.Fixtures):
    """Adds samplers, programs, kernels, and memory and events in particular states."""

    rig: Rig

    @cached_property
    def foreign(self) -> Self:
        cl: Context = self.rig.resource(FOREIGN)
        self.rig.call.finish_before_release(cl.queue)
        return type(self)(self.rig, cl)

    @fixture
    def second_device(self) -> int:
        """A device of the platform that is not in the context."""
        return kit.second_device(self.rig)

    def limit(self, name: int, plus: int = 0) -> int:
        """A numeric device query, and a little more."""
        return self.rig.info(name).number + plus

    @fixture(fresh=True)
    def out(self) -> ctypes.c_uint64:
        """Somewhere for the driver to return a number."""
        return ctypes.c_uint64()

    @fixture
    def callback(self) -> Any:
        """A C function that does nothing."""
        return self.rig.callback(lambda: None)

    # Memory

    @fixture(null=CL.INVALID_MEM_OBJECT, fresh=True)
    def new_buffer(self) -> Handle:
        return self.buffer_with(CL.MEM_READ_WRITE)

    @fixture(fresh=True)
    def sub_buffer(self) -> Handle:
        """The first half of `buffer`."""
        return kit.sub_buffer(self.rig, self.buffer, 0, SIZE // 2)

    def mapping(self, flags: int) -> int:
        """Where the first half of `buffer` is mapped."""
        region = (CL.TRUE, flags, 0, SIZE // 2, *kit.NO_EVENTS)
        return int(self.rig.call.clEnqueueMapBuffer(self.queue, self.buffer, *region))

    @fixture
    def mapped_buffer(self) -> Handle:
        """`buffer`, with its first half mapped for writing."""
        self.mapping(CL.MAP_WRITE)
        return self.buffer

    @fixture(null=CL.INVALID_MEM_OBJECT, needs=_IMAGES, fresh=True)
    def new_image(self) -> Handle:
        return self.image_with(CL.MEM_READ_WRITE)

    @fixture(needs=_IMAGES)
    def image_array(self) -> Handle:
        return self.cl.image(CL.MEM_OBJECT_IMAGE2D_ARRAY, FORMAT, (SIDE, SIDE, 2))

    @fixture(needs=_IMAGES)
    def image_of_buffer(self) -> Handle:
        """A 1D image whose storage is `buffer`."""
        return self.cl.image(CL.MEM_OBJECT_IMAGE1D_BUFFER, FORMAT, (SIZE // 4,), buffer=self.buffer)

    @fixture(null=CL.INVALID_SAMPLER, needs=_IMAGES)
    def sampler(self) -> Handle:
        return self.cl.sampler()

    # Programs and kernels

    @fixture(null=CL.INVALID_PROGRAM, needs=_COMPILER)
    def program(self) -> Handle:
        """fixtures.cl, built."""
        return self.cl.build(kit.source("fixtures.cl"), OPTIONS)

    @fixture(null=CL.INVALID_PROGRAM)
    def unbuilt_program(self) -> Handle:
        return kit.unbuilt(self.cl, kit.source("answer.cl"))

    @fixture(needs=_COMPILER)
    def compiled_program(self) -> Handle:
        program = kit.unbuilt(self.cl, kit.source("answer.cl"))
        self.rig.call.clCompileProgram(program, 0, None, "", 0, None, None, None, None)
        return program

    @fixture(needs=_COMPILER)
    def program_with_kernel(self) -> Handle:
        self.bare_kernel("step_on")
        return self.program

    @fixture(needs=_COMPILER)
    def program_binary(self) -> bytes:
        return self.cl.binary(self.program)

    @fixture(needs=_COMPILER)
    def program_binary_size(self) -> int:
        return len(self.program_binary)

    @fixture(needs=_COMPILER)
    def program_from_binary(self) -> Handle:
        return self.cl.build_binary(self.program_binary, OPTIONS)

    def bare_kernel(self, name: str) -> Handle:
        """A kernel with no argument set."""
        return self.cl.kernel(self.program, name)

    def step_kernel(self, buffer: Handle, addend: int) -> Handle:
        """A kernel that turns each uint x of the buffer into 3x + addend, so that order shows."""
        return self.cl.kernel(self.program, "step_on", buffer, np.uint32(addend))

    @fixture(null=CL.INVALID_KERNEL, needs=_COMPILER)
    def kernel(self) -> Handle:
        return self.step_kernel(self.buffer, 1)

    @fixture(needs=_COMPILER)
    def shaped_kernel(self) -> Handle:
        """A kernel that requires work-groups of 4 x 2 x 1."""
        memory = (self.buffer, self.new_buffer, self.new_buffer, Local(256))
        kernel = self.cl.kernel(self.program, "shaped", *memory, np.ones(4, np.float32))
        self.need_groups(kernel, [4, 2, 1])
        return kernel

    @fixture(needs=_IMAGES + _COMPILER)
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

    @fixture
    def profiled_queue(self) -> Handle:
        return self.cl.new_queue(CL.QUEUE_PROFILING_ENABLE)

    @fixture(null=CL.INVALID_EVENT)
    def profiled_event(self) -> Handle:
        """The event of a profiled write that has completed."""
        self.cl.wait(event := self.write_on(self.profiled_queue))
        return event

    @fixture
    def pending_event(self) -> Handle:
        """The event of a profiled write that waits for `user_event`."""
        return self.write_on(self.profiled_queue, self.user_event)

    def user_event_at(self, status: int) -> Handle:
        """A new user event that is set to this status."""
        event = self.cl.user_event()
        self.rig.call.clSetUserEventStatus(event, status)
        return event
