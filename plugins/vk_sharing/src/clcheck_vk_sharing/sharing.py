"""Both APIs as a case uses them: what is shared, and how it changes hands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from attrs import define, frozen

from clcheck import (
    CL,
    Array,
    CLError,
    Context,
    Handle,
    ImageDesc,
    ImageFormat,
    Rig,
    Skip,
    detailed,
    expect_equal,
)
from clcheck_vk_sharing import NAME
from clcheck_vk_sharing.descriptors import close_if_open, set_apart
from clcheck_vk_sharing.layer import Job, Placement, Read, Resource, Semaphore, Vulkan, Write
from clcheck_vk_sharing.shapes import Shape

MEMORY_HANDLE = CL.EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR
SEMAPHORE_HANDLE = CL.SEMAPHORE_HANDLE_OPAQUE_FD_KHR
BINARY = [CL.SEMAPHORE_TYPE_KHR, CL.SEMAPHORE_TYPE_BINARY_KHR]
EXPORTABLE = [CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, SEMAPHORE_HANDLE, 0]
ACQUIRE = "clEnqueueAcquireExternalMemObjectsKHR"
RELEASE = "clEnqueueReleaseExternalMemObjectsKHR"
SIGNAL, WAIT = "clEnqueueSignalSemaphoresKHR", "clEnqueueWaitSemaphoresKHR"
ORIGINS = ("imported", "exported")  # what OpenCL has done to a semaphore

_Made = TypeVar("_Made", Resource, Semaphore, Job)


@define(eq=False)
class Shared:
    """One payload in both APIs, and the bytes that it should hold."""

    vk: Resource
    cl: Handle
    contents: Array


@frozen(eq=False)
class Link:
    """One binary semaphore in both APIs."""

    vk: Semaphore
    cl: Handle


class Sharing:
    """Whatever it makes lasts until the case or the sub-case ends.

    :param cl: the context; by default the worker's.
    :param vulkan: the device; by default the worker's.
    """

    def __init__(self, rig: Rig, cl: Context | None = None, vulkan: Vulkan | None = None) -> None:
        self.rig = rig
        self.cl = cl or rig.cl
        self.vulkan: Vulkan = vulkan or rig.resource(NAME)
        self._acquired: set[int] = set()

    def own(self, made: _Made) -> _Made:
        """Have a Vulkan object destroyed at the end."""
        self.rig.call.defer(self.vulkan.destroy, made)
        return made

    def handle_types(self, query: int) -> list[int] | None:
        """The device's answer, or None if it refuses, which is for `queries` to report."""
        with suppress(CLError):
            return list(self.rig.info(query).array("u4").tolist())
        return None

    # Memory

    @cached_property
    def is_linear(self) -> bool:
        """Whether OpenCL takes imported images to have linear tiling."""
        query = CL.DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR
        return MEMORY_HANDLE in (self.handle_types(query) or ())

    def random(self, shape: Shape) -> Array:
        """Bytes to fill it with."""
        return self.rig.random("uchar", shape.dimensions)

    def resource(self, shape: Shape, data: Array, placement: Placement | None = None) -> Resource:
        """A Vulkan buffer or image that holds the data, and is ready for OpenCL to acquire."""
        if shape.kind and shape.format not in self.cl.image_formats(shape.kind.mem_type):
            raise Skip(f"needs {shape.format} for {shape} images")
        if shape.byte_count > self.rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE]:
            raise Skip("needs larger allocations")
        is_linear = bool(shape.kind) and self.is_linear
        made = self.vulkan.new_resource(shape, placement or Placement.DEVICE_LOCAL, is_linear)
        self.own(made)
        if made.is_dedicated and placement not in (None, Placement.DEDICATED):
            raise Skip("needs a Vulkan device that exports this without a dedicated allocation")
        self.run(Write(made, data))
        return made

    def image_description(self, resource: Resource) -> ImageDesc:
        """With optimal tiling the pitches are 0, and so the driver's to know."""
        shape = resource.shape
        assert shape.kind
        row, between = self.vulkan.linear_pitches(shape) if resource.is_linear else (0, 0)
        axes = dict(zip(shape.kind.axes, shape.size, strict=True))
        return ImageDesc(type=shape.kind.mem_type, row_pitch=row, slice_pitch=between, **axes)

    def import_memory(
        self, resource: Resource, fd: int | None = None, flags: int = 0, more: Sequence[int] = ()
    ) -> Handle:
        """Import a resource, by default through a new descriptor, with `more` properties."""
        shape, call = resource.shape, self.rig.call
        fd = set_apart(self.vulkan.export_memory(resource)) if fd is None else fd
        head = (self.cl.handle, [MEMORY_HANDLE, fd, *more, 0], flags or CL.MEM_READ_WRITE)
        with _closed_if_refused(fd), detailed(f"Vulkan has {resource}"):
            if not shape.kind:
                return call.clCreateBufferWithProperties(*head, shape.byte_count, None)
            format, description = ImageFormat(*shape.format), self.image_description(resource)
            return call.clCreateImageWithProperties(*head, format, description, None)

    def share(
        self,
        shape: Shape,
        placement: Placement | None = None,
        data: Array | None = None,
        **how: Any,
    ) -> Shared:
        """A new resource with this data or random bytes, imported as `import_memory` is told."""
        data = self.random(shape) if data is None else data
        resource = self.resource(shape, data, placement)
        return Shared(resource, self.import_memory(resource, **how), data.copy())

    def acquire(self, *objects: int, queue: int = 0, wait: Sequence[int] = ()) -> Handle:
        """Enqueue an acquire, and return its event."""
        return self._transfer(ACQUIRE, objects, queue or self.cl.queue, wait)

    def release(self, *objects: int, queue: int = 0, wait: Sequence[int] = ()) -> Handle:
        """Enqueue a release, and return its event."""
        return self._transfer(RELEASE, objects, queue or self.cl.queue, wait)

    @contextmanager
    def acquired(self, *objects: int) -> Iterator[None]:
        """OpenCL has the objects inside the block, and Vulkan may use them right after it."""
        self.acquire(*objects)
        yield
        self.release(*objects)
        self.cl.finish()

    def note_transfer(self, function: str, queue: int, objects: Sequence[int]) -> None:
        """Whatever a case has acquired is released in the end, even if it fails.

        NVIDIA's driver hangs in the tear-down otherwise.
        """
        if function == RELEASE:
            self._acquired.difference_update(objects)
        else:
            self._acquired.update(objects)
            self.rig.call.defer(self._give_back, queue, objects)

    def _transfer(
        self, function: str, objects: Sequence[int], queue: int, wait: Sequence[int]
    ) -> Handle:
        event = self.rig.call.enqueue(function, queue, len(objects), list(objects), wait=wait)
        self.note_transfer(function, queue, objects)
        return event

    def _give_back(self, queue: int, objects: Sequence[int]) -> None:
        if left := [each for each in objects if each in self._acquired]:
            self._acquired.difference_update(left)
            getattr(self.rig.raw, RELEASE)(queue, len(left), left, 0, None, None)
            self.rig.raw.clFinish(queue)

    # Vulkan's work

    def record(self, *steps: Read | Write) -> Job:
        """A job for later."""
        return self.own(self.vulkan.record(steps))

    def submit(
        self,
        job: Job,
        wait: Sequence[Link] = (),
        signal: Sequence[Link] = (),
        gate: Semaphore | None = None,
    ) -> None:
        """Start a job. A gate is a timeline that holds it back until it is 1."""
        waits = [(each.vk, 0) for each in wait] + ([(gate, 1)] if gate else [])
        self.vulkan.submit(job, waits, [(each.vk, 0) for each in signal])

    def run(
        self, *steps: Read | Write, wait: Sequence[Link] = (), signal: Sequence[Link] = ()
    ) -> list[Array]:
        """Do a job now, and return what it read."""
        job = self.record(*steps)
        self.submit(job, wait, signal)
        self.vulkan.finish()
        results = job.results()
        self.vulkan.destroy(job)
        return results

    def refill(self, shared: Shared) -> None:
        """Vulkan writes new contents."""
        shared.contents = self.random(shared.vk.shape)
        self.run(Write(shared.vk, shared.contents))

    def expect_in_vulkan(self, shared: Shared, what: str = "what Vulkan read") -> None:
        """Vulkan reads what the payload should hold."""
        with detailed(f"Vulkan has {shared.vk}"):
            expect_equal(self.run(Read(shared.vk))[0], shared.contents, what)

    # Semaphores

    def need_semaphores(self, origin: str) -> None:
        """Skip unless both sides can share one in this way."""
        if not self.vulkan.shares_semaphores():
            raise Skip("needs a Vulkan device that shares semaphores by opaque descriptors")
        verb = origin.removesuffix("ed")
        types = self.handle_types(getattr(CL, f"DEVICE_SEMAPHORE_{verb.upper()}_HANDLE_TYPES_KHR"))
        if types is None and origin == "imported":
            return  # most drivers import, so try
        if SEMAPHORE_HANDLE not in (types or ()):
            raise Skip(f"needs a device that {verb}s semaphores by opaque descriptors")

    def new_semaphore(self, *properties: int) -> Handle:
        """A binary semaphore of OpenCL's, with these properties too."""
        given = [*BINARY, *properties, 0]
        return self.rig.call.clCreateSemaphoreWithPropertiesKHR(self.cl.handle, given)

    def import_semaphore(self, semaphore: Semaphore, *more: int) -> Link:
        """Import one of Vulkan's through a new descriptor, with `more` properties."""
        fd = set_apart(self.vulkan.export_semaphore(semaphore))
        with _closed_if_refused(fd):
            return Link(semaphore, self.new_semaphore(SEMAPHORE_HANDLE, fd, *more))

    def export_semaphore(self, semaphore: int) -> int:
        """A new descriptor for one of OpenCL's."""
        subject = (semaphore, self.rig.device_id, SEMAPHORE_HANDLE)
        fd = np.array([-1], np.int32)
        self.rig.call.clGetSemaphoreHandleForTypeKHR(*subject, fd.nbytes, fd, None)
        return int(fd[0])

    def link(self, origin: str = "imported") -> Link:
        """A new semaphore that is not signalled."""
        self.need_semaphores(origin)
        if origin == "imported":
            return self.import_semaphore(self.own(self.vulkan.new_semaphore()))
        made = self.new_semaphore(*EXPORTABLE)
        return Link(self.own(self.vulkan.import_semaphore(self.export_semaphore(made))), made)

    def signal(self, *links: Link, queue: int = 0, wait: Sequence[int] = ()) -> Handle:
        """Enqueue and flush a signal, after which Vulkan may be told to wait for it.

        It may block for as long as a user event holds it or its queue back.
        """
        queue, semaphores = queue or self.cl.queue, [each.cl for each in links]
        event = self.rig.call.enqueue(SIGNAL, queue, len(links), semaphores, None, wait=wait)
        self.rig.call.clFlush(queue)
        return event

    def wait(self, *links: Link, queue: int = 0, wait: Sequence[int] = ()) -> Handle:
        """Enqueue a wait for signals that have been submitted. It may block until they come."""
        queue, semaphores = queue or self.cl.queue, [each.cl for each in links]
        return self.rig.call.enqueue(WAIT, queue, len(links), semaphores, None, wait=wait)


@contextmanager
def _closed_if_refused(fd: int) -> Iterator[None]:
    try:
        yield
    except CLError:
        close_if_open(fd)
        raise
