"""A context with its queue, and the routine work that cases do in one."""

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.cl.handles import Handle, Pointer
from clcheck.cl.structs import ImageDesc, ImageFormat
from clcheck.kit.compare import unlike
from clcheck.kit.images.formats import check_room
from clcheck.kit.images.kinds import AXES
from clcheck.kit.programs import Programs
from clcheck.kit.types import Array, dtype_of
from clcheck.outcomes import Failure

if TYPE_CHECKING:
    import pyopencl

_FILLS = (0xA5, 0x5A)


@dataclass(frozen=True)
class Local:
    """A kernel argument that stands for this many bytes of local memory."""

    size: int


Argument = Handle | np.generic | Array | Local | None


class Context(Programs):
    """`handle` is the cl_context and `queue` an in-order queue on `device_id`.

    Whatever its methods make is released when the case, or the current sub-case, ends.
    """

    def __init__(self, handle: Handle, device_id: int, call: Calls, owner: Calls) -> None:
        super().__init__(handle, device_id, call, owner)
        self.queue: Handle = owner.clCreateCommandQueue(handle, device_id, 0)

    def new_queue(self, properties: int = 0) -> Handle:
        """Another queue on the device.

        :param properties: its CL.QUEUE_... bits.
        """
        return self.call.clCreateCommandQueue(self.handle, self.device_id, properties)

    def as_pyopencl(self) -> "pyopencl.CommandQueue":
        """The queue as a pyopencl object, whose `context` and `device` are pyopencl's too.

        What the driver refuses pyopencl fails the case, as a `CLError` does. Calls through
        pyopencl are not wrapped or traced.
        """
        import pyopencl

        # Its cache on disk would hand one build of a driver the binaries of another. The variable
        # PYOPENCL_NO_CACHE does the same, but is read only once, when pyopencl is imported.
        pyopencl._PYOPENCL_NO_CACHE = True
        return pyopencl.CommandQueue.from_int_ptr(self.queue)

    # Buffers

    def buffer(self, data: Array, flags: int = CL.MEM_READ_WRITE) -> Handle:
        """A buffer that holds a copy of the data.

        :param data: its contents.
        :param flags: its CL.MEM_... flags.
        """
        data = np.ascontiguousarray(data)
        flags |= CL.MEM_COPY_HOST_PTR
        return self.call.clCreateBuffer(self.handle, flags, data.nbytes, data)

    def output(self, expected: Array) -> Handle:
        """A buffer in which every element is far from the expected one until it is written.

        :param expected: what a kernel is to write.
        """
        return self.buffer(unlike(expected))

    def read(self, buffer: int, like: Array, *, offset: int = 0, queue: int = 0) -> Array:
        """Read an array of `like`'s type and shape. What the driver leaves out is unlike it.

        :param buffer: the buffer.
        :param like: what is expected.
        :param offset: in bytes.
        :param queue: the queue, if not the context's own.
        """
        got = unlike(like)
        self.call.clEnqueueReadBuffer(
            queue or self.queue, buffer, CL.TRUE, offset, got.nbytes, got, 0, None, None
        )
        return got

    def write(self, buffer: int, data: Array, *, offset: int = 0, queue: int = 0) -> None:
        """Write the data, blocking.

        :param buffer: the buffer.
        :param data: what to write.
        :param offset: in bytes.
        :param queue: the queue, if not the context's own.
        """
        data = np.ascontiguousarray(data)
        self.call.clEnqueueWriteBuffer(
            queue or self.queue, buffer, CL.TRUE, offset, data.nbytes, data, 0, None, None
        )

    # Images and samplers

    def image_formats(self, kind: int, flags: int = CL.MEM_READ_ONLY) -> set[tuple[int, int]]:
        """The supported (channel order, channel type) pairs for a CL.MEM_OBJECT_... kind.

        :param kind: the kind of image.
        :param flags: how it is to be used.
        """
        count = ctypes.c_uint32()
        self.call.clGetSupportedImageFormats(self.handle, flags, kind, 0, None, count)
        formats = np.zeros((count.value, 2), np.uint32)
        if count.value:
            self.call.clGetSupportedImageFormats(
                self.handle, flags, kind, count.value, formats, None
            )
        return {(order, channel) for order, channel in formats.tolist()}

    def image(
        self,
        kind: int,
        format: tuple[int, int],
        size: Sequence[int],
        data: Array | None = None,
        *,
        flags: int = CL.MEM_READ_WRITE,
        buffer: int | None = None,
    ) -> Handle:
        """An image. `size` is the width, then the height, then the depth or number of layers.

        :param kind: a CL.MEM_OBJECT_... kind.
        :param format: its channel order and channel type.
        :param size: one number for each of its axes.
        :param data: its texels, as they are stored.
        :param flags: its CL.MEM_... flags.
        :param buffer: the buffer that it is made from.
        """
        axes = dict(zip(AXES[kind], size, strict=True))
        if data is not None:
            check_room(data, format, size)
            data, flags = np.ascontiguousarray(data), flags | CL.MEM_COPY_HOST_PTR
        description = ImageDesc(type=kind, buffer=buffer, **axes)
        return self.call.clCreateImage(self.handle, flags, ImageFormat(*format), description, data)

    def read_image(
        self, image: int, like: Array, size: Sequence[int], origin: Sequence[int] = ()
    ) -> Array:
        """Read a region's texels as they are stored, into an array like `like`.

        :param image: the image.
        :param like: what is expected.
        :param size: the region's width, height and depth, as far as the image has them.
        :param origin: the region's first texel.
        """
        got = unlike(like)
        self._transfer("clEnqueueReadImage", image, got, size, origin)
        return got

    def write_image(
        self, image: int, data: Array, size: Sequence[int], origin: Sequence[int] = ()
    ) -> None:
        """Write a region's texels, blocking.

        :param image: the image.
        :param data: the texels, as they are stored.
        :param size: the region's width, height and depth, as far as the image has them.
        :param origin: the region's first texel.
        """
        self._transfer("clEnqueueWriteImage", image, np.ascontiguousarray(data), size, origin)

    def sampler(
        self,
        normalized: bool = False,
        addressing: int = CL.ADDRESS_CLAMP_TO_EDGE,
        filter: int = CL.FILTER_NEAREST,
    ) -> Handle:
        """A sampler.

        :param normalized: whether coordinates run from 0 to 1.
        :param addressing: a CL.ADDRESS_... mode.
        :param filter: a CL.FILTER_... mode.
        """
        return self.call.clCreateSampler(self.handle, normalized, addressing, filter)

    def _transfer(
        self, function: str, image: int, data: Array, size: Sequence[int], origin: Sequence[int]
    ) -> None:
        start, region = [*origin, 0, 0, 0][:3], [*size, 1, 1][:3]
        order, channel = self.call.info("clGetImageInfo", image, CL.IMAGE_FORMAT).array(np.uint32)
        check_room(data, (order, channel), size)
        transfer = getattr(self.call, function)
        transfer(self.queue, image, CL.TRUE, start, region, 0, 0, data, 0, None, None)

    # Kernels

    def kernel(self, program: int, name: str, *arguments: Argument) -> Handle:
        """A kernel of a built program, with these arguments set.

        :param program: the program.
        :param name: the kernel's name.
        :param arguments: as for `set_arguments`.
        """
        kernel: Handle = self.call.clCreateKernel(program, name)
        self.set_arguments(kernel, *arguments)
        return kernel

    def set_arguments(self, kernel: int, *arguments: Argument) -> None:
        """Set a kernel's arguments, from the first on.

        :param kernel: the kernel.
        :param arguments: each a `Handle`, a `Pointer`, None for NULL, a `Local`, a numpy scalar,
            or an array for a vector or a struct.
        """
        for index, argument in enumerate(arguments):
            if isinstance(argument, Pointer):
                getattr(self.call, argument.set_by)(kernel, index, argument)
                continue
            if argument is None or isinstance(argument, Handle):
                argument = np.uintp(argument or 0)
            if isinstance(argument, Local):
                self.call.clSetKernelArg(kernel, index, argument.size, None)
            elif isinstance(argument, np.generic | np.ndarray):
                self.call.clSetKernelArg(kernel, index, argument.nbytes, argument.tobytes())
            else:
                raise TypeError(f"argument {index} has no C type: use np.int32({argument}) or such")

    def launch(
        self,
        kernel: int,
        size: int | Sequence[int],
        local: Sequence[int] = (),
        *,
        offset: Sequence[int] = (),
        wait: Sequence[int] = (),
        queue: int = 0,
    ) -> Handle:
        """Enqueue an ND-range and return its event.

        :param kernel: the kernel.
        :param size: the global size.
        :param local: the local size; by default the driver chooses.
        :param offset: the global offset.
        :param wait: the events that it waits for.
        :param queue: the queue, if not the context's own.
        """
        sizes = list(size) if isinstance(size, Sequence) else [size]
        ranges = (len(sizes), list(offset) or None, sizes, list(local) or None)
        target = queue or self.queue
        return self.call.enqueue("clEnqueueNDRangeKernel", target, kernel, *ranges, wait=wait)

    def task(self, kernel: int, *, wait: Sequence[int] = (), queue: int = 0) -> Handle:
        """Enqueue a task and return its event.

        :param kernel: the kernel.
        :param wait: the events that it waits for.
        :param queue: the queue, if not the context's own.
        """
        return self.call.enqueue("clEnqueueTask", queue or self.queue, kernel, wait=wait)

    def run_kernel(
        self,
        source: str,
        *inputs: Array | np.generic,
        returns: DTypeLike | None = None,
        defines: Mapping[str, object] | None = None,
        options: str = "",
    ) -> Array:
        """Run `kernel void test(output, inputs...)` once for each row of the first input.

        An array becomes a buffer, and a numpy scalar is passed by value. The output has the first
        input's shape, and its type unless `returns` names another. An element that the kernel
        never wrote fails the case.

        :param source: OpenCL C.
        :param inputs: the arguments after the output.
        :param returns: the output's type.
        :param defines: macros to put before the source.
        :param options: the build options.
        """
        program = self.build(source, options, defines=defines)
        blank = np.empty(inputs[0].shape, dtype_of(inputs[0].dtype if returns is None else returns))
        bits = blank.view(f"u{blank.itemsize}")
        untouched = np.ones(blank.shape, bool)
        # A result may happen to equal one fill, but not two.
        for fill in _FILLS:
            blank.view(np.uint8).fill(fill)
            with self.call.scope():
                output = self.buffer(blank)
                given = [one if isinstance(one, np.generic) else self.buffer(one) for one in inputs]
                kernel = self.kernel(program, "test", output, *given)
                self.launch(kernel, len(blank))
                got = self.read(output, blank)
            untouched &= got.view(bits.dtype) == bits
            if not untouched.any():
                return got
        first = np.argwhere(untouched)[0].tolist()
        raise Failure(f"{untouched.sum()} of {got.size} outputs were never written, from {first}")

    # Events

    def user_event(self) -> Handle:
        """A user event. If the case leaves it open, it is completed at the end."""
        return self.call.clCreateUserEvent(self.handle)

    def status(self, event: int) -> int:
        """The event's execution status.

        :param event: the event.
        """
        return self.call.info("clGetEventInfo", event, CL.EVENT_COMMAND_EXECUTION_STATUS).signed

    def wait(self, *events: int) -> None:
        """Wait for the events.

        :param events: one or more.
        """
        self.call.clWaitForEvents(len(events), events)

    def finish(self, queue: int = 0) -> None:
        """Wait for everything in the queue.

        :param queue: the queue, if not the context's own.
        """
        self.call.clFinish(queue or self.queue)
