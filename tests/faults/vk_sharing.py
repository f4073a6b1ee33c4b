"""Faults of a driver that shares with Vulkan, on top of the emulation."""

import os

from clcheck import CL, ImageDesc, ImageFormat, memory_at
from clcheck.testing.calls import ask, words
from faults import fault

ACQUIRE = "clEnqueueAcquireExternalMemObjectsKHR"
RELEASE = "clEnqueueReleaseExternalMemObjectsKHR"
SIGNAL, WAIT = "clEnqueueSignalSemaphoresKHR", "clEnqueueWaitSemaphoresKHR"


def caught_by(case):
    return fault(f"vk_sharing.{case}", flags=["--soft-sharing"])


def only_once(api, function, instead):
    """After the first call with a list of objects, `instead(queue, *events)` is made."""
    seen = set()

    @api.wraps(function)
    def enqueue(inner, queue, count, objects, *rest):
        if (listed := tuple(words(objects, count))) in seen:
            return instead(queue, *rest[-3:])
        seen.add(listed)
        return inner(queue, count, objects, *rest)


def only_the_first(api, function):
    api.wraps(function)(lambda inner, queue, count, *rest: inner(queue, min(count, 1), *rest))


@caught_by("buffers.to_cl.device_local.host")
def stale_after_the_first_acquire(api):
    """Only an object's first acquire brings Vulkan's data."""
    only_once(api, ACQUIRE, api.clEnqueueMarkerWithWaitList)


@caught_by("buffers.several")
def releases_only_the_first(api):
    """A release gives back only the first object of its list."""
    only_the_first(api, RELEASE)


@caught_by("images.partial.3d")
def assumes_tight_rows(api):
    """An image's rows are taken to have no padding."""

    @api.wraps("clCreateImageWithProperties")
    def create(inner, context, properties, flags, format, description, host):
        tight = ImageDesc.from_buffer_copy(ImageDesc.from_address(description))
        tight.row_pitch = 4 * tight.width
        return inner(context, properties, flags, format, tight, host)


@caught_by("images.formats.to_vulkan.2d.b8g8r8a8_unorm")
def imports_bgra_as_rgba(api):
    """An imported image has red and blue swapped, and an ordinary one has not."""

    @api.wraps("clCreateImageWithProperties")
    def create(inner, context, properties, flags, format, *rest):
        swapped = ImageFormat(CL.RGBA, memory_at(format, "u4", 2)[1])
        return inner(context, properties, flags, swapped, *rest)


@caught_by("hazards.cl_overwrites_vulkan_reads.image.copy")
def wait_does_not_wait(api):
    """A wait is only a marker."""

    @api.wraps(WAIT)
    def wait(inner, queue, count, semaphores, payloads, *events):
        return api.clEnqueueMarkerWithWaitList(queue, *events)


@caught_by("hazards.vulkan_reads_cl_writes.buffer.copy")
def signal_overtakes_its_queue(api):
    """A signal does not wait for the earlier commands of an in-order queue."""

    @api.wraps(SIGNAL)
    def signal(inner, queue, *rest):
        owners = (ask(api, "CommandQueue", queue, n) for n in (CL.QUEUE_CONTEXT, CL.QUEUE_DEVICE))
        return inner(api.clCreateCommandQueue(*owners, 0).handle, *rest)


@caught_by("semaphores.several.wait.last")
def waits_only_for_the_first(api):
    """A wait ignores all but the first semaphore of its list."""
    only_the_first(api, WAIT)


@caught_by("semaphores.reset.cl")
def stays_signalled(api):
    """A wait does not take the signal away."""
    only_once(api, WAIT, api.clEnqueueMarkerWithWaitList)


@caught_by("lifetimes.descriptor.taken.semaphore")
def closes_the_descriptor_twice(api):
    """A semaphore's descriptor is closed at its import, and again at its release."""
    descriptors = {}

    @api.wraps("clCreateSemaphoreWithPropertiesKHR")
    def create(inner, context, properties):
        made = inner(context, properties)
        descriptors[made.handle] = words(properties, 4)[3]
        return made

    @api.wraps("clReleaseSemaphoreKHR")
    def release(inner, semaphore):
        os.close(descriptors[semaphore])
        return inner(semaphore)


@caught_by("lifetimes.descriptor.refused.buffer")
def closes_a_refused_descriptor(api):
    """An import that fails closes the descriptor all the same."""

    @api.wraps("clCreateBufferWithProperties")
    def create(inner, context, properties, *rest):
        made = inner(context, properties, *rest)
        if made.code:
            os.close(words(properties, 2)[1])
        return made


@caught_by("events.release.wait_list")
def release_ignores_its_wait_list(api):
    """A release does not wait for events."""
    api.wraps(RELEASE)(lambda inner, *arguments: inner(*arguments[:3], 0, None, arguments[-1]))
