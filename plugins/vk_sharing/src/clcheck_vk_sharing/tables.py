"""What the error tables are made of: shared objects, and calls that tidy up after any answer."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from clcheck import CL, Context, Handle, ImageFormat, Made, Rig, Skip, images
from clcheck.kit.errors import Call, CallTable, Command, Fixture, Fixtures, fixture
from clcheck_vk_sharing.descriptors import close_if_open, set_apart
from clcheck_vk_sharing.layer import Resource, Semaphore
from clcheck_vk_sharing.shapes import IMAGE, Shape
from clcheck_vk_sharing.sharing import ACQUIRE, EXPORTABLE, Link, Sharing

SMALL_BUFFER = Shape((4096,))
_RARE_FORMATS = ((CL.RGB, CL.UNORM_INT_101010), (CL.RA, CL.SNORM_INT16), (CL.ARGB, CL.SIGNED_INT8))


class Shareables(Fixtures):
    """The kit's fixtures, and those that have a side in Vulkan."""

    def __init__(self, rig: Rig, cl: Context | None = None) -> None:
        super().__init__(rig, cl)
        self.both = Sharing(rig, self.cl)
        self.descriptors: list[int] = []

    def _for_the_call(self, fd: int) -> int:
        self.descriptors.append(set_apart(fd))
        return self.descriptors[-1]

    @fixture
    def vulkan_buffer(self) -> Resource:
        return self.both.resource(SMALL_BUFFER, self.both.random(SMALL_BUFFER))

    @fixture(needs=[images()])
    def vulkan_image(self) -> Resource:
        return self.both.resource(IMAGE, self.both.random(IMAGE))

    @fixture
    def vulkan_semaphore(self) -> Semaphore:
        self.both.need_semaphores("imported")
        return self.both.own(self.both.vulkan.new_semaphore())

    @fixture(fresh=True)
    def buffer_fd(self) -> int:
        return self._for_the_call(self.both.vulkan.export_memory(self.vulkan_buffer))

    @fixture(fresh=True, needs=[images()])
    def image_fd(self) -> int:
        return self._for_the_call(self.both.vulkan.export_memory(self.vulkan_image))

    @fixture(fresh=True)
    def semaphore_fd(self) -> int:
        return self._for_the_call(self.both.vulkan.export_semaphore(self.vulkan_semaphore))

    @fixture
    def empty_file(self) -> int:
        return self._for_the_call(os.memfd_create("empty"))

    @fixture
    def closed_fd(self) -> int:
        os.close(fd := set_apart(os.memfd_create("closed")))
        return fd

    @fixture
    def imported(self) -> Handle:
        return self.both.import_memory(self.vulkan_buffer)

    @fixture
    def acquired(self) -> Handle:
        self.cl.wait(self.both.acquire(self.imported))
        return self.imported

    @fixture(null=CL.INVALID_SEMAPHORE_KHR)
    def semaphore(self) -> Handle:
        return self.both.link().cl

    @fixture
    def signalled(self) -> Handle:
        self.both.run(signal=[link := self.both.link()])
        return link.cl

    @fixture(null=CL.INVALID_SEMAPHORE_KHR)
    def exportable(self) -> Handle:
        self.both.need_semaphores("exported")
        return self.both.new_semaphore(*EXPORTABLE)

    @fixture
    def other_device(self) -> int:
        count, every = np.zeros(1, np.uint32), np.zeros(2, np.uintp)
        self.rig.call.clGetDeviceIDs(self.platform, CL.DEVICE_TYPE_ALL, 2, every, count)
        if count[0] < 2:
            raise Skip("needs a platform with two devices")
        return int(every[every != self.device][0])

    @fixture
    def two_devices(self) -> Sharing:
        """In a context with the other device too. The queue is on the device under test."""
        return Sharing(
            self.both.rig, self.rig.new_context(devices=[self.device, self.other_device])
        )

    @fixture
    def other_queue(self) -> Handle:
        return self.rig.call.clCreateCommandQueue(self.two_devices.cl.handle, self.other_device, 0)

    @fixture
    def imported_for_one(self) -> Handle:
        devices = [CL.MEM_DEVICE_HANDLE_LIST_KHR, self.device, 0]
        return self.two_devices.import_memory(self.vulkan_buffer, more=devices)

    @fixture
    def acquired_for_one(self) -> Handle:
        self.two_devices.cl.wait(self.two_devices.acquire(self.imported_for_one))
        return self.imported_for_one

    @fixture
    def semaphore_for_one(self) -> Handle:
        devices = [CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, self.device, 0]
        return self.two_devices.import_semaphore(self.vulkan_semaphore, *devices).cl

    @fixture
    def signalled_for_one(self) -> Handle:
        self.both.run(signal=[Link(self.vulkan_semaphore, self.semaphore_for_one)])
        return self.semaphore_for_one

    @fixture(needs=[images()])
    def unsupported_format(self) -> ImageFormat:
        """A valid format of the image's texel size that the device does not list."""
        listed = self.cl.image_formats(CL.MEM_OBJECT_IMAGE2D, CL.MEM_READ_WRITE)
        if lacking := [each for each in _RARE_FORMATS if each not in listed]:
            return ImageFormat(*lacking[0])
        raise Skip("needs a device that lacks a format")

    @fixture
    def failed_event(self) -> Handle:
        self.rig.call.clSetUserEventStatus(event := self.cl.user_event(), -1)
        return event


class Import(Call):
    """A call that takes descriptors over. If it refuses, they are closed."""

    def prepare(self, fixtures: Any, /, **changes: Any) -> Callable[[], int | Made]:
        make = super().prepare(fixtures, **changes)

        def make_and_close() -> int | Made:
            answer = make()
            if isinstance(answer, Made) and answer.code != CL.SUCCESS:
                for fd in fixtures.descriptors:
                    close_if_open(fd)
            return answer

        return make_and_close


class Transfer(Command):
    """An acquire or a release. What it acquires, rightly or not, is released in the end.

    After an acquire that should have been refused, its objects and their context are leaked too.
    NVIDIA's driver crashes or hangs when they go, even after the release.
    """

    def prepare(self, fixtures: Any, /, **changes: Any) -> Callable[[], int | Made]:
        make, given = super().prepare(fixtures, **changes), self.arguments | changes
        listed = (given["objects"] or [])[: given["count"]]
        objects = [fixtures.get(each) for each in listed if isinstance(each, Fixture)]

        def make_and_note() -> int | Made:
            answer = make()
            if answer == CL.SUCCESS and given["queue"]:
                fixtures.both.note_transfer(self.function, fixtures.get(given["queue"]), objects)
                if changes and self.function == ACQUIRE:
                    fixtures.rig.raw.clRetainContext(fixtures.context)
                    for each in objects:
                        fixtures.rig.raw.clRetainMemObject(each)
            return answer

        return make_and_note


class Table(CallTable):
    """A table of calls of any class."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Call] = []

    def __iter__(self) -> Iterator[Call]:
        return iter(self.calls)

    def add(self, call: Call) -> Call:
        """Add a call, and return it."""
        self.calls.append(call)
        return call
