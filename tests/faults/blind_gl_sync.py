"""Faults in the synchronisation of GL and CL, written from the specification alone."""

import ctypes
from functools import partial

import numpy as np

from clcheck import CL
from faults import fault
from faults.gl_tools import ACQUIRE, RELEASE, SOFT, is_fence, without_fences, without_gl_context
from faults.tools import alter_answer, ask, filter_wait_list, words

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int32, ctypes.c_void_p)


@fault("gl_sync.fence.wait_list.all_pending", flags=SOFT)
def only_last_fence_awaited(api):
    """An acquire has room for one fence: of several in its wait list, it waits for the last."""

    def one_fence(_, events):
        fences = [each for each in events if is_fence(api, each)]
        return [each for each in events if each not in fences or each == fences[-1]]

    filter_wait_list(api, ACQUIRE, one_fence)


@fault("gl_sync.release.wait_list.other_queue", flags=SOFT)
def release_ignores_other_queues(api):
    """A release does not wait for those events of its wait list that come from another queue."""

    def not_foreign(queue, events):
        return [e for e in events if ask(api, "Event", e, CL.EVENT_COMMAND_QUEUE) in (0, queue)]

    filter_wait_list(api, RELEASE, not_foreign)


@fault("gl_sync.fence.refused_by.clEnqueueMigrateMemObjects", flags=SOFT)
def migration_accepts_fence(api):
    """clEnqueueMigrateMemObjects accepts a fence event, where CL_INVALID_EVENT is due."""
    filter_wait_list(api, "clEnqueueMigrateMemObjects", partial(without_fences, api))


@fault("gl_sync.hazard.cl_reads_gl_writes.buffer.implicit_wait_list", flags=SOFT)
def wait_list_replaces_implicit_wait(api):
    """An acquire that has a wait list skips the implicit wait for the current GL context."""

    @api.wraps(ACQUIRE)
    def acquire(inner, *arguments):
        waits = arguments[3]
        return without_gl_context(inner, *arguments) if waits else inner(*arguments)


@fault("gl_sync.fence.callback", flags=SOFT)
def fence_callback_at_once(api):
    """A CL_COMPLETE callback on a fence event is called at once, though the fence is pending."""

    @api.wraps("clSetEventCallback")
    def register(inner, event, status, function, data):
        if function and status == CL.COMPLETE and is_fence(api, event):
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

    def start(event, status):
        if event in awaited and status[0] == CL.SUBMITTED and is_fence(api, event):
            status[0] = CL.RUNNING

    alter_answer(api, "Event", CL.EVENT_COMMAND_EXECUTION_STATUS, np.int32, start)
