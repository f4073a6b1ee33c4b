"""Faults in device addresses, suggested sizes, built-in kernels and sub-devices."""

import os

import numpy as np

from clcheck import CL, memory_at
from faults import fault
from faults.tools import alter_answer, alter_arguments, ask, words


@fault("runtime.device_addresses.argument", driver="pocl7")
def address_loses_its_offset(api):
    """An address within a buffer is bound as the start of that buffer."""
    starts = set()
    alter_answer(
        api, "MemObject", CL.MEM_DEVICE_ADDRESS_EXT, np.uint64, lambda _, a: starts.add(int(a[0]))
    )
    alter_arguments(
        api,
        "clSetKernelArgDevicePointerEXT",
        lambda call: {"arg_value": max(each for each in starts if each <= call["arg_value"])},
    )


@fault("runtime.device_addresses.same_address", driver="pocl7")
def address_of_a_sub_buffer_is_its_parent_s(api):
    """A sub-buffer of a buffer with a device address reaches a kernel without its origin."""

    @api.wraps("clCreateSubBuffer")
    def create(inner, buffer, flags, kind, region):
        return inner(buffer, flags, kind, np.array([0, words(region, 2)[1]], np.uintp))


@fault("runtime.device_addresses.indirect", driver="pocl7")
def indirect_buffer_is_read_from_a_stale_copy(api):
    """Only a kernel's arguments count as written, so a read of another buffer gives old data."""
    written, arguments = {}, set()

    @api.wraps("clEnqueueWriteBuffer")
    def write(inner, queue, buffer, blocking, offset, size, data, *rest):
        written[buffer] = memory_at(data, np.uint8, size).copy()
        return inner(queue, buffer, blocking, offset, size, data, *rest)

    @api.wraps("clSetKernelArg")
    def set_argument(inner, kernel, index, size, value):
        arguments.update(words(value, size // np.dtype(np.uintp).itemsize))
        return inner(kernel, index, size, value)

    @api.wraps("clEnqueueReadBuffer")
    def read(inner, queue, buffer, blocking, offset, size, data, *rest):
        code = inner(queue, buffer, blocking, offset, size, data, *rest)
        if buffer in written.keys() - arguments:
            memory_at(data, np.uint8, size)[:] = written[buffer]
        return code


@fault("runtime.queues.suggested_size.clGetKernelSuggestedLocalWorkSizeKHR", driver="intel")
def suggestion_ignores_the_range(api):
    """The suggested local size is the hardware's favourite, whether or not it divides the range."""

    @api.wraps("clGetKernelSuggestedLocalWorkSizeKHR")
    def suggest(inner, *call):
        code = inner(*call)
        memory_at(call[-1], np.uintp)[0] = 64
        return code


@fault("runtime.built_in_kernels.errors.clCreateProgramWithBuiltInKernels.unknown_name")
def built_in_names_are_not_looked_up(api):
    """A program is made of any names; an unknown one would show only in clCreateKernel."""
    api.wraps("clCreateProgramWithBuiltInKernels")(
        lambda inner, context, *rest: api.clCreateProgramWithSource(context, 1, [" "], None)
    )


@fault("runtime.sub_devices.context.siblings")
def sub_device_keeps_its_own_copy(api):
    """A buffer stays with the sub-device that used it first; the others write to copies."""
    os.environ["POCL_MAX_PTHREAD_COUNT"] = "2"  # compute units, which one core would not give
    devices = []

    @api.wraps("clEnqueueNDRangeKernel")
    def launch(inner, queue, kernel, *rest):
        device = ask(api, "CommandQueue", queue, CL.QUEUE_DEVICE)
        if ask(api, "Device", device, CL.DEVICE_PARENT_DEVICE):
            devices.append(device)
            if device != devices[0]:
                context = ask(api, "CommandQueue", queue, CL.QUEUE_CONTEXT)
                copy = np.uintp([api.clCreateBuffer(context, 0, 1 << 16, None).handle])
                api.clSetKernelArg(kernel, 0, copy.nbytes, copy)
        return inner(queue, kernel, *rest)
