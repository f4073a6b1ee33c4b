"""Who owns a descriptor, and each order in which the two sides can go."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from clcheck import CL, Family, Handle, Harm, Requirement, Rig, Skip, expect, expect_equal
from clcheck.kit.races import BUSY_SECONDS
from clcheck_vk_sharing.access import expect_in_cl, write_in_cl, writer
from clcheck_vk_sharing.descriptors import is_open, set_apart
from clcheck_vk_sharing.handovers import round_trip
from clcheck_vk_sharing.holding import holding
from clcheck_vk_sharing.interop import MEMORY, SEMAPHORES, opened
from clcheck_vk_sharing.semaphores import there_and_back
from clcheck_vk_sharing.shapes import BUFFER, IMAGE
from clcheck_vk_sharing.sharing import (
    ACQUIRE,
    BINARY,
    MEMORY_HANDLE,
    ORIGINS,
    SEMAPHORE_HANDLE,
    Link,
    Shared,
    Sharing,
)

family = Family(
    "vk_sharing.lifetimes", smoke=["cl_first.buffer"], section="API#external-memory-handle-types"
)
FAMILIES = [family]
_SHAPES = {"buffer": BUFFER, "image": IMAGE}
_OF_SEMAPHORES = "API#external-semaphore-handle-types"
_CLOSING_SECONDS = 1.0
_UNKNOWN_PROPERTY = 0x7FF0


def _needs(what: str) -> list[Requirement]:
    return [*SEMAPHORES] if what == "semaphore" else [*MEMORY, *_SHAPES[what].needs]


def _exported(both: Sharing, what: str) -> tuple[int, Callable[[], Handle]]:
    """A descriptor, and a function that imports it and uses what it has made."""
    if what == "semaphore":
        both.need_semaphores("imported")
        semaphore = both.own(both.vulkan.new_semaphore())
        fd = set_apart(both.vulkan.export_semaphore(semaphore))

        def use() -> Handle:
            link = Link(semaphore, both.new_semaphore(SEMAPHORE_HANDLE, fd))
            there_and_back(both, link)
            return link.cl
    else:
        data = both.random(_SHAPES[what])
        resource = both.resource(_SHAPES[what], data)
        fd = set_apart(both.vulkan.export_memory(resource))

        def use() -> Handle:
            shared = Shared(resource, both.import_memory(resource, fd), data)
            round_trip(both, shared)
            return shared.cl

    return fd, use


@family.case("descriptor.taken.{what}", what=_SHAPES, needs=_needs)
@family.case("descriptor.taken.{what}", what=["semaphore"], needs=_needs, section=_OF_SEMAPHORES)
def closes_the_descriptor_once(rig: Rig, what: str) -> None:
    """An import takes the descriptor over. The driver closes it in the end, and only once."""
    with rig.call.scope():
        fd, use = _exported(Sharing(rig, rig.new_context()), what)
        use()
        # If it is closed already, its number is the application's to use for something else.
        if is_reused := not is_open(fd):
            os.dup2(other := os.memfd_create("another file"), fd)
            os.close(other)
    if is_reused:
        expect(is_open(fd), "the driver closed the descriptor twice, and so closed another file")
        os.close(fd)
        return
    deadline = time.monotonic() + _CLOSING_SECONDS
    while is_open(fd) and time.monotonic() < deadline:
        time.sleep(0.01)
    if is_open(fd):
        rig.warn(
            "the descriptor is still open after its object and its context were released "
            "(the specification does not say when it is closed)"
        )


@family.case("descriptor.refused.{what}", what=["buffer"], needs=_needs)
@family.case("descriptor.refused.{what}", what=["semaphore"], needs=_needs, section=_OF_SEMAPHORES)
def leaves_the_descriptor(rig: Rig, what: str) -> None:
    """After an import that is refused, the descriptor is still the application's, and works."""
    fd, use = _exported(Sharing(rig), what)
    rig.set_harm(Harm.INVALID)
    if what == "semaphore":
        properties = [*BINARY, SEMAPHORE_HANDLE, fd, _UNKNOWN_PROPERTY, 1, 0]
        made = rig.raw.clCreateSemaphoreWithPropertiesKHR(rig.cl.handle, properties)
    else:
        made = rig.raw.clCreateBufferWithProperties(
            rig.cl.handle, [MEMORY_HANDLE, fd, 0], CL.MEM_READ_WRITE, 0, None
        )
    if made.code == CL.SUCCESS:
        rig.call.own(made.handle, "SemaphoreKHR" if what == "semaphore" else "MemObject")
        raise Skip("needs a driver that refuses the import, which is for `errors` to check")
    expect(is_open(fd), "expected a refused import to leave the descriptor open")
    rig.set_harm(None)
    use()


@family.case("cl_first.{what}", what=_SHAPES, needs=_needs)
def outlives_the_import(rig: Rig, what: str) -> None:
    """Vulkan keeps its memory, and what OpenCL wrote, when the import and its context have gone."""
    both, shape = Sharing(rig), _SHAPES[what]
    resource, data = both.resource(shape, both.random(shape)), both.random(shape)
    with rig.call.scope():
        brief = Sharing(rig, rig.new_context())
        shared = Shared(resource, brief.import_memory(resource), data)
        with brief.acquired(shared.cl):
            write_in_cl(brief.cl, shared, data)
    both.expect_in_vulkan(shared)
    round_trip(both, Shared(resource, both.import_memory(resource), data))


@family.case("cl_in_flight.{what}", what=_SHAPES, needs=_needs, section="API#clReleaseMemObject")
def lasts_for_its_commands(rig: Rig, what: str) -> None:
    """An import whose last reference goes while its commands wait lasts until they have run."""
    both, shape = Sharing(rig), _SHAPES[what]
    shared, gate = both.share(shape), rig.cl.user_event()
    write = writer(rig.cl, shared.cl, shape, data := both.random(shape), "copy")
    with holding(BUSY_SECONDS, partial(rig.call.clSetUserEventStatus, gate, CL.COMPLETE)) as hold:
        both.acquire(shared.cl, wait=[gate])
        write.enqueue()
        both.release(shared.cl)
        rig.call.release(shared.cl)
        hold.begin()
    rig.cl.finish()
    shared.contents = data
    both.expect_in_vulkan(shared)


@family.case(
    "vulkan_first.{what}.{gone}",
    what=_SHAPES,
    gone=["before_import", "memory", "device"],
    needs=lambda what, gone: _needs(what),
)
def holds_the_payload(rig: Rig, what: str, gone: str) -> None:
    """A descriptor, and then its import, keeps the payload when Vulkan's memory or device goes."""
    ours, shape = Sharing(rig), _SHAPES[what]
    data = ours.random(shape)
    with ExitStack() as device:
        both = Sharing(rig, vulkan=device.enter_context(opened(rig))) if gone == "device" else ours
        resource = both.resource(shape, data)
        device.callback(both.vulkan.destroy, resource)
        fd = set_apart(both.vulkan.export_memory(resource))
        if gone == "before_import":
            both.vulkan.destroy(resource)
        shared = Shared(resource, both.import_memory(resource, fd), data)
    for _ in range(3):  # which would take the place of memory that was freed
        ours.resource(shape, ours.random(shape))
    with ours.acquired(shared.cl):
        expect_in_cl(rig.cl, shared)
        write_in_cl(rig.cl, shared, ours.random(shape))
    with ours.acquired(shared.cl):
        expect_in_cl(rig.cl, shared, what="what CL wrote itself")


@family.case(
    "never_released",
    needs=MEMORY,
    fresh_process=True,
    timeout=20,
    section="API#acquiring-external-memory",
)
def needs_no_last_release(rig: Rig) -> None:
    """An acquired object, its queue and its context can go. A release is owed only before another
    API uses the memory."""
    both = Sharing(rig)
    resource = both.resource(BUFFER, data := both.random(BUFFER))
    cl = rig.new_context()
    shared = Shared(resource, Sharing(rig, cl).import_memory(resource), data)
    getattr(rig.call, ACQUIRE)(cl.queue, 1, [shared.cl], 0, None, None)
    expect_in_cl(cl, shared)


@family.case(
    "{first}_first.semaphore.{origin}",
    first=["cl", "vulkan"],
    origin=ORIGINS,
    needs=SEMAPHORES,
    section=_OF_SEMAPHORES,
)
def keeps_the_signal(rig: Rig, first: str, origin: str) -> None:
    """A signal is still there for one API when the other's semaphore has gone."""
    both = Sharing(rig)
    link = both.link(origin)
    if first == "cl":
        signalled = both.signal(link)
        rig.call.release(link.cl)  # it lasts for its command
        both.run(wait=[link])
    else:
        both.run(signal=[link])
        both.vulkan.destroy(link.vk)
        rig.cl.wait(both.wait(link))
        both.signal(link)
        signalled = both.wait(link)
    rig.cl.wait(signalled)
    expect_equal(rig.cl.status(signalled), CL.COMPLETE, "the last command's status")
