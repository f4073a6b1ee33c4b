"""Faults in the synchronisation of CL with GL."""

from functools import partial

import numpy as np

from clcheck import CL, GL, memory_at
from faults import fault
from faults.gl_tools import (
    ACQUIRE,
    RELEASE,
    SOFT,
    be_slow,
    is_fence,
    without_fences,
    without_gl_context,
)
from faults.tools import ask, filter_wait_list, listed


def _completed_event(api, context):
    made = api.clCreateUserEvent(context)
    api.clSetUserEventStatus(made.handle, CL.COMPLETE)
    return made


@fault("gl_sync.fence.wait_list.only", flags=SOFT)
def fence_ignored(api):
    """An acquire does not wait for fence events."""
    filter_wait_list(api, ACQUIRE, partial(without_fences, api))


@fault("gl_sync.fence.status", flags=SOFT)
def fence_event_complete_at_once(api):
    """A fence event is born complete."""
    api.wraps("clCreateEventFromGLsyncKHR")(lambda _, context, sync: _completed_event(api, context))


@fault("gl_sync.hazard.cl_reads_gl_writes.buffer.implicit", flags=SOFT)
def no_implicit_wait_at_acquire(api):
    """An acquire takes no notice of the thread's GL context."""
    api.wraps(ACQUIRE)(without_gl_context)


@fault("gl_sync.stripes.implicit", flags=SOFT)
def no_implicit_wait_at_release(api):
    """A release takes no notice of the thread's GL context."""
    api.wraps(RELEASE)(without_gl_context)


@fault("gl_sync.hazard.gl_reads_cl_writes.texture.event", flags=SOFT)
def release_event_complete_early(api):
    """The event of a release is complete as soon as the command is submitted."""

    @api.wraps(RELEASE)
    def release(inner, queue, *arguments):
        code = inner(queue, *arguments[:-1], None)
        if code == CL.SUCCESS and arguments[-1]:
            context = ask(api, "CommandQueue", queue, CL.QUEUE_CONTEXT)
            memory_at(arguments[-1], np.uintp)[0] = _completed_event(api, context).handle
        return code


@fault("gl_sync.fence.wait_list.last", flags=SOFT)
def only_first_fence_awaited(api):
    """An acquire waits only for the first event of its list."""
    filter_wait_list(api, ACQUIRE, lambda _, events: events[:1])


@fault("gl_sync.release.wait_list.only", flags=SOFT)
def release_ignores_wait_list(api):
    """A release waits for nothing but its queue."""
    filter_wait_list(api, RELEASE, lambda _, events: [])


@fault("gl_sync.release.wait_list.only", flags=SOFT)
def slow_release_ignores_wait_list(api):
    """A release takes 0.3 s to start, and does not wait for its list."""
    be_slow(api, RELEASE, 0.3, heeds_wait_list=False)


@fault("gl_sync.acquire.wait_list.gl_thread", flags=SOFT)
def slow_acquire_ignores_wait_list(api):
    """An acquire takes 0.3 s to start, and does not wait for its list."""
    be_slow(api, ACQUIRE, 0.3, heeds_wait_list=False)


@fault("gl_sync.fence.refused_by.clEnqueueReleaseGLObjects", flags=SOFT)
def release_takes_fences(api):
    """A release accepts a fence event, as it would one of EGL."""
    filter_wait_list(api, RELEASE, partial(without_fences, api))


@fault("gl_sync.fence.status", flags=SOFT)
def pending_fence_is_running(api):
    """A pending fence event has the status CL_RUNNING."""

    @api.wraps("clGetEventInfo")
    def info(inner, event, name, size, value, returned):
        code = inner(event, name, size, value, returned)
        if name == CL.EVENT_COMMAND_EXECUTION_STATUS and value and is_fence(api, event):
            status = memory_at(value, np.int32)
            status[status == CL.SUBMITTED] = CL.RUNNING
        return code


@fault("gl_sync.hazard.cl_reads_gl_writes.texture.implicit", flags=SOFT)
def stale_image_while_gl_draws(api):
    """An image that is acquired while GL is busy keeps the contents that it had in CL."""

    @api.wraps(ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        from OpenGL.platform import PLATFORM

        if PLATFORM.GetCurrentContext():
            fence = GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
            if GL.glClientWaitSync(fence, 0, 5_000_000) == GL.GL_TIMEOUT_EXPIRED:
                kept = [
                    each
                    for each in memory_at(objects, np.uintp, count).tolist()
                    if ask(api, "MemObject", each, CL.MEM_TYPE) == CL.MEM_OBJECT_BUFFER
                ]
                count, objects = listed(kept)
            GL.glDeleteSync(fence)
        return inner(queue, count, objects, *events)
