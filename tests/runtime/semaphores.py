"""A correct cl_khr_semaphore made of markers, since no CPU driver has one. And faulty ones."""

import itertools

import numpy as np

from clcheck import CL, Made, memory_at
from clcheck.testing import change_extensions
from clcheck.testing.calls import ask, words
from faults.tools import filter_wait_list


def with_semaphores(api):
    """Only valid calls are answered."""
    change_extensions(api, add=["cl_khr_semaphore"])
    handles, signals = itertools.count(8, 8), {}  # the event of each semaphore's open signal

    def marker(queue, wait):
        event = np.zeros(1, np.uintp)
        api.clEnqueueMarkerWithWaitList(queue, len(wait), wait or None, event)
        return int(event[0])

    def give(event, out):
        if out:
            memory_at(out, np.uintp)[0] = event
        return CL.SUCCESS if out else api.clReleaseEvent(event)

    api.wraps("clCreateSemaphoreWithPropertiesKHR")(lambda *_: Made(next(handles), CL.SUCCESS))
    api.wraps("clReleaseSemaphoreKHR")(lambda *_: CL.SUCCESS)

    @api.wraps("clEnqueueSignalSemaphoresKHR")
    def signal(inner, queue, count, semaphores, payloads, waits, wait, out):
        event = marker(queue, words(wait, waits))
        for semaphore in words(semaphores, count):
            api.clRetainEvent(event)
            signals[semaphore] = event
        return give(event, out)

    @api.wraps("clEnqueueWaitSemaphoresKHR")
    def await_signals(inner, queue, count, semaphores, payloads, waits, wait, out):
        awaited = [signals.pop(semaphore) for semaphore in words(semaphores, count)]
        event = marker(queue, awaited + words(wait, waits))
        for each in awaited:
            api.clReleaseEvent(each)
        return give(event, out)

    @api.wraps("clGetSemaphoreInfoKHR")
    def payload(inner, semaphore, name, room, value, size):
        if size:
            memory_at(size, np.uintp)[0] = 8
        if value:
            event = signals.get(semaphore)
            status = event and ask(api, "Event", event, CL.EVENT_COMMAND_EXECUTION_STATUS)
            memory_at(value, np.uint64)[0] = status == CL.COMPLETE
        return CL.SUCCESS


def signal_comes_at_once(api):
    filter_wait_list(api, "clEnqueueSignalSemaphoresKHR", lambda queue, events: [])


def wait_does_not_wait(api):
    api.wraps("clEnqueueWaitSemaphoresKHR")(lambda inner, queue, _, *rest: inner(queue, 0, *rest))


def only_the_first_is_awaited(api):
    api.wraps("clEnqueueWaitSemaphoresKHR")(lambda inner, queue, _, *rest: inner(queue, 1, *rest))
