"""Drivers of other kinds, made of the emulation."""

import mmap
import os
from collections import Counter
from pathlib import Path

import numpy as np

from clcheck import CL, Made, memory_at
from clcheck.testing import alter_answer, replace_answer
from clcheck.testing.calls import ask, words
from faults.vk_sharing import (
    ACQUIRE,
    RELEASE,
    SIGNAL,
    imports_bgra_as_rgba,
    signal_overtakes_its_queue,
)

HANDLE = CL.EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR
COPIES = ("clEnqueueCopyBuffer", "clEnqueueCopyBufferToImage", "clEnqueueCopyImageToBuffer")
NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])


def linear(api):
    """A correct driver that takes images to be linear, and so has to be told their pitches."""
    query = CL.DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR
    replace_answer(api, "Device", query, np.array([HANDLE], np.uint32))

    @api.wraps("clCreateImageWithProperties")
    def create(inner, context, properties, flags, format, description, host):
        if not memory_at(description, np.uintp, 6)[5]:
            return Made(0, CL.INVALID_IMAGE_DESCRIPTOR)
        return inner(context, properties, flags, format, description, host)


def another_gpu(api):
    replace_answer(api, "Device", CL.DEVICE_UUID_KHR, np.arange(16, dtype=np.uint8))


def careless(api):
    """A driver of revision 1.0.0 with the faults that were seen in NVIDIA's, and one in events."""
    for quirk in (_revision_1_0_0, _wrong_answers, _takes_any_import, _takes_any_transfer):
        quirk(api)
    _cannot_free_what_it_wrongly_acquired(api)
    acquired = set()

    @api.wraps(ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        if (code := inner(queue, count, objects, *events)) == CL.SUCCESS:
            acquired.update(words(objects, count))
        return code

    @api.wraps(RELEASE)
    def release(inner, queue, count, objects, *events):
        if (code := inner(queue, count, objects, *events)) == CL.SUCCESS:
            acquired.difference_update(words(objects, count))
        return code

    @api.wraps("clReleaseMemObject")
    def release_memory(inner, memory):
        if memory in acquired:
            os.abort()  # where NVIDIA's hangs, which would cost this test the timeout
        return inner(memory)


def _cannot_free_what_it_wrongly_acquired(api):
    spoiled, retained = set(), Counter()

    @api.wraps(ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        code, listed = inner(queue, count, objects, *events), words(objects, count)
        if code == CL.SUCCESS and any(ask(api, "MemObject", m, CL.MEM_HOST_PTR) for m in listed):
            spoiled.update(listed, [ask(api, "CommandQueue", queue, CL.QUEUE_CONTEXT)])
        return code

    @api.wraps("clRetainMemObject", "clRetainContext")
    def retain(inner, handle):
        retained[handle] += 1
        return inner(handle)

    @api.wraps("clReleaseMemObject", "clReleaseContext")
    def release(inner, handle):
        if retained[handle]:
            retained[handle] -= 1
        elif handle in spoiled:
            os.abort()
        return inner(handle)


def blocking(api):
    """A correct driver whose calls wait: most for their queue, and some launches for themselves."""
    _waits_first(api, ACQUIRE, SIGNAL, *COPIES)

    @api.wraps(RELEASE)
    def release(inner, queue, count, objects, *events):
        if ask(api, "MemObject", words(objects, 1)[0], CL.MEM_TYPE) != CL.MEM_OBJECT_BUFFER:
            api.clFinish(queue)
        return inner(queue, count, objects, *events)

    @api.wraps("clEnqueueNDRangeKernel")
    def launch(inner, queue, *rest):
        code = inner(queue, *rest)
        if ask(api, "CommandQueue", queue, CL.QUEUE_PROPERTIES):
            api.clFinish(queue)
        return code


def blocking_but_for_the_signal(api):
    """Only an access that is itself slow can show that this one's signal comes too soon."""
    _waits_first(api, ACQUIRE, *COPIES)
    signal_overtakes_its_queue(api)


def _waits_first(api, *functions):
    @api.wraps(*functions)
    def enqueue(inner, queue, *rest):
        api.clFinish(queue)
        return inner(queue, *rest)


def forgetful(api):
    """A driver that keeps nothing for long enough, and has faults in time stamps and colours."""
    imports_bgra_as_rgba(api)
    descriptors, unsent = {}, {}

    @api.wraps("clCreateBufferWithProperties", "clCreateImageWithProperties")
    def create(inner, context, properties, *rest):
        made = inner(context, properties, *rest)
        descriptors[made.handle] = words(properties, 2)[1]
        return made

    @api.wraps(ACQUIRE)
    def holds_no_payload(inner, queue, count, objects, *events):
        file = f" {os.fstat(descriptors[words(objects, 1)[0]]).st_ino} "
        maps = Path("/proc/self/maps").read_text().splitlines()
        if sum(file in line and "memfd" in line for line in maps) < 2:  # Vulkan's has gone
            return api.clEnqueueMarkerWithWaitList(queue, *events)
        return inner(queue, count, objects, *events)

    @api.wraps(RELEASE)
    def keeps_until_finish(inner, queue, count, objects, *events):
        (memory,) = words(objects, count)
        unsent[memory] = lambda: inner(queue, 1, [memory], 0, None, None)
        return api.clEnqueueMarkerWithWaitList(queue, *events)

    @api.wraps("clFinish")
    def finish(inner, queue):
        while unsent:
            unsent.popitem()[1]()
        return inner(queue)

    @api.wraps("clReleaseMemObject")
    def drops_commands_or_wipes(inner, memory):
        fd = descriptors.pop(memory, None)
        if not unsent.pop(memory, None) and fd:
            os.pwrite(fd, bytes(64), mmap.PAGESIZE)  # which is past lavapipe's header
        return inner(memory)

    @api.wraps("clGetEventProfilingInfo")
    def ends_at_zero(inner, event, name, size, value, size_returned):
        code = inner(event, name, size, value, size_returned)
        if name == CL.PROFILING_COMMAND_END and value:
            memory_at(value, np.uint64)[0] = 0
        return code


def _revision_1_0_0(api):
    def lower(device, entries):
        entries["version"] = 1 << 22

    alter_answer(api, "Device", CL.DEVICE_EXTENSIONS_WITH_VERSION, NAME_VERSION, lower)


def _wrong_answers(api):
    refused = (CL.DEVICE_SEMAPHORE_TYPES_KHR, CL.PLATFORM_SEMAPHORE_TYPES_KHR)
    refused += (CL.SEMAPHORE_EXPORTABLE_KHR, CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR)

    @api.wraps("clGetDeviceInfo", "clGetPlatformInfo", "clGetSemaphoreInfoKHR")
    def refuse(inner, subject, name, *out):
        return CL.INVALID_VALUE if name in refused else inner(subject, name, *out)

    @api.wraps("clGetSemaphoreInfoKHR")
    def no_payload(inner, semaphore, name, size, value, size_returned):
        code = inner(semaphore, name, size, value, size_returned)
        if name == CL.SEMAPHORE_PAYLOAD_KHR and value:
            memory_at(value, np.uint64)[0] = 0
        return code

    replace_answer(api, "MemObject", CL.MEM_PROPERTIES, np.uint64(HANDLE))
    replace_answer(api, "Event", CL.EVENT_COMMAND_TYPE, np.uint32(CL.COMMAND_MARKER))


def _takes_any_import(api):
    @api.wraps("clCreateBufferWithProperties")
    def create(inner, context, properties, flags, size, host):
        name, fd = words(properties, 2)
        if name != HANDLE:
            return api.clCreateBuffer(context, flags, size, host)
        made = inner(context, [name, fd, 0], flags & ~CL.MEM_ALLOC_HOST_PTR, size, host)
        strange = {CL.INVALID_PROPERTY: 999, CL.INVALID_BUFFER_SIZE: 1}
        return made._replace(code=strange.get(made.code, made.code))


def _takes_any_transfer(api):
    @api.wraps(ACQUIRE, RELEASE)
    def transfer(inner, queue, count, objects, *events):
        code = inner(queue, count, objects, *events) if count else CL.INVALID_VALUE
        return CL.SUCCESS if code == CL.INVALID_MEM_OBJECT else code
