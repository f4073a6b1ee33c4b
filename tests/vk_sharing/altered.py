"""Drivers of other kinds, made of the emulation."""

import os

import numpy as np

from clcheck import CL, Made, memory_at
from clcheck.testing import alter_answer, replace_answer
from clcheck.testing.calls import words
from faults.vk_sharing import ACQUIRE, RELEASE

HANDLE = CL.EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR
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
