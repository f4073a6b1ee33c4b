"""Leaks, faults under threads, and faults in programs, devices and timers."""

import ctypes
import os
import time

import numpy as np

from clcheck import CL, memory_at
from faults import fault
from faults.tools import alter_arguments

_malloc = ctypes.CDLL(None).malloc


@fault("runtime.leaks.buffer")
def buffer_leaks_a_little(api):
    """Each buffer leaves 24 bytes of the heap behind."""
    api.wraps("clReleaseMemObject")(lambda inner, memory: _malloc(24) * 0 + inner(memory))


@fault("runtime.leaks.launch")
def launch_keeps_its_kernel(api):
    """Each launch takes a reference to its kernel that is never given back."""
    api.wraps("clEnqueueNDRangeKernel")(
        lambda inner, queue, kernel, *rest: (
            api.clRetainKernel(kernel) or inner(queue, kernel, *rest)
        )
    )


@fault("runtime.leaks.context")
def context_leaks_a_descriptor(api):
    """Each context opens the device's file, and never closes it."""

    @api.wraps("clCreateContext")
    def create(inner, *arguments):
        os.open(os.devnull, os.O_RDONLY)
        return inner(*arguments)


@fault("runtime.threads.launches.own_queue")
def arguments_staged_in_a_global(api):
    """A scalar argument waits for the next launch in one place that all threads share."""
    staged = np.zeros(1, np.uint32)

    @api.wraps("clSetKernelArg")
    def set_argument(inner, kernel, index, size, value):
        if size == staged.nbytes:
            staged[:] = memory_at(value, np.uint32)
        return inner(kernel, index, size, value)

    @api.wraps("clEnqueueNDRangeKernel")
    def launch(inner, queue, kernel, *rest):
        time.sleep(0.001)  # which lets another thread in, however many cores there are
        api.clSetKernelArg(kernel, 1, staged.nbytes, staged.copy())
        return inner(queue, kernel, *rest)


@fault("runtime.threads.in_flight.fan")
def long_wait_list_refused(api):
    """A wait list lies in an array of 1,024 events."""
    api.wraps("clEnqueueNDRangeKernel")(
        lambda inner, *call: CL.INVALID_EVENT_WAIT_LIST if call[-3] > 1024 else inner(*call)
    )


@fault("runtime.il.specialised.ulong", driver="intel")
def constant_cut_to_32_bits(api):
    """A specialization constant keeps only its low word."""

    @api.wraps("clSetProgramSpecializationConstant")
    def specialise(inner, program, id, size, value):
        return inner(program, id, size, memory_at(value, np.uint32).astype(np.uint64))


@fault("runtime.timers.nanoseconds.host", driver="intel")
def timer_in_microseconds(api):
    """clGetHostTimer counts microseconds."""

    @api.wraps("clGetHostTimer")
    def read(inner, device, stamp):
        code = inner(device, stamp)
        memory_at(stamp, np.uint64)[0] //= 1000
        return code


@fault("runtime.sub_groups.for_a_range.clGetKernelSubGroupInfo", driver="intel")
def sub_groups_of_the_first_dimension(api):
    """The queries for a local size look at its first dimension alone."""
    first = np.dtype(np.uintp).itemsize
    alter_arguments(api, "clGetKernelSubGroupInfo", lambda _: {"input_value_size": first})


@fault("runtime.absent.clCreatePipe")
def absent_call_has_another_code(api):
    """Without pipes, clCreatePipe gives CL_INVALID_VALUE."""
    api.wraps("clCreatePipe")(lambda inner, *call: inner(*call)._replace(code=CL.INVALID_VALUE))
