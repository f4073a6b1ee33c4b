"""What the error tables are made of: shared objects, and calls that tidy up after any answer."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from clcheck import CL, Context, Handle, Made, Rig, images
from clcheck.kit.errors import Call, CallTable, Command, Fixture, Fixtures, fixture
from clcheck_vk_sharing.descriptors import close_if_open, set_apart
from clcheck_vk_sharing.layer import Resource, Semaphore
from clcheck_vk_sharing.shapes import IMAGE, Shape
from clcheck_vk_sharing.sharing import EXPORTABLE, Sharing

SMALL_BUFFER = Shape((4096,))  # a fixture of host memory has room for it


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
    """An acquire or a release. What it acquires, rightly or not, is released in the end."""

    def prepare(self, fixtures: Any, /, **changes: Any) -> Callable[[], int | Made]:
        make, given = super().prepare(fixtures, **changes), self.arguments | changes
        listed = (given["objects"] or [])[: given["count"]]
        objects = [fixtures.get(each) for each in listed if isinstance(each, Fixture)]

        def make_and_note() -> int | Made:
            answer = make()
            if answer == CL.SUCCESS:
                fixtures.both.note_transfer(self.function, fixtures.queue, objects)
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
