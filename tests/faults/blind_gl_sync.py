"""Faults in the synchronisation of GL and CL, written from the specification alone."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from clcheck import CL, memory_at
from faults import fault
from faults.blind_tools import ACQUIRE, RELEASE, SOFT, ask, listed, words

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int32, ctypes.c_void_p)


def _is_fence(api, event):
    return ask(api, "Event", event, CL.EVENT_COMMAND_TYPE) == CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR


def _ignore_events(api, command, ignored):
    """Take the events that `ignored(queue, events)` returns out of the command's wait list."""

    @api.wraps(command)
    def enqueue(inner, *arguments):
        *head, count, wait_list, event = arguments
        events = words(wait_list, count)
        if dropped := ignored(head[0], events):
            return inner(*head, *listed([each for each in events if each not in dropped]), event)
        return inner(*arguments)


@fault("gl_sync.fence.wait_list.all_pending", flags=SOFT)
def only_last_fence_awaited(api):
    """An acquire has room for one fence: of several in its wait list, it waits for the last."""

    def all_but_last(_, events):
        fences = [each for each in events if _is_fence(api, each)]
        return set(fences) - set(fences[-1:])

    _ignore_events(api, ACQUIRE, all_but_last)


@fault("gl_sync.release.wait_list.other_queue", flags=SOFT)
def release_ignores_other_queues(api):
    """A release does not wait for those events of its wait list that come from another queue."""

    def foreign(queue, events):
        owners = {each: ask(api, "Event", each, CL.EVENT_COMMAND_QUEUE) for each in events}
        return [each for each, owner in owners.items() if owner and owner != queue]

    _ignore_events(api, RELEASE, foreign)


@fault("gl_sync.fence.refused_by.clEnqueueMigrateMemObjects", flags=SOFT)
def migration_accepts_fence(api):
    """clEnqueueMigrateMemObjects accepts a fence event, where CL_INVALID_EVENT is due."""
    _ignore_events(
        api,
        "clEnqueueMigrateMemObjects",
        lambda _, events: [each for each in events if _is_fence(api, each)],
    )


@fault("gl_sync.hazard.cl_reads_gl_writes.buffer.implicit_wait_list", flags=SOFT)
def wait_list_replaces_implicit_wait(api):
    """An acquire that has a wait list skips the implicit wait for the current GL context."""

    @api.wraps(ACQUIRE)
    def acquire(inner, *arguments):
        if not arguments[3]:
            return inner(*arguments)
        with ThreadPoolExecutor(1) as no_gl_context:
            return no_gl_context.submit(inner, *arguments).result()


@fault("gl_sync.fence.callback", flags=SOFT)
def fence_callback_at_once(api):
    """A CL_COMPLETE callback on a fence event is called at once, though the fence is pending."""

    @api.wraps("clSetEventCallback")
    def register(inner, event, status, function, data):
        if function and status == CL.COMPLETE and _is_fence(api, event):
            _Callback(function)(event, status, data)
            return CL.SUCCESS
        return inner(event, status, function, data)


@fault("gl_sync.fence.stages.sync_kept", flags=SOFT)
def awaited_fence_is_running(api):
    """A pending fence event reports CL_RUNNING, not CL_SUBMITTED, once an acquire waits for it."""
    awaited = set()

    @api.wraps("clCreateEventFromGLsyncKHR")
    def create(inner, *arguments):
        made = inner(*arguments)
        awaited.discard(made.handle)
        return made

    @api.wraps(ACQUIRE)
    def acquire(inner, *arguments):
        awaited.update(words(arguments[4], arguments[3]))
        return inner(*arguments)

    @api.wraps("clGetEventInfo")
    def info(inner, event, name, size, value, returned):
        code = inner(event, name, size, value, returned)
        if not code and value and name == CL.EVENT_COMMAND_EXECUTION_STATUS and event in awaited:
            status = memory_at(value, np.int32)
            if status[0] == CL.SUBMITTED and _is_fence(api, event):
                status[0] = CL.RUNNING
        return code
