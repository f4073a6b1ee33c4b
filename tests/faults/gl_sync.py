"""Faults in the synchronisation of CL with GL."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from clcheck import CL, GL, memory_at
from faults import fault

SOFT = ["--soft-sharing"]
_FENCE = CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR
_without_gl = ThreadPoolExecutor(1)


def _ask(function, handle, name):
    value = ctypes.c_size_t()
    function(handle, name, 8, value, None)
    return value.value


def _is_fence(api, event):
    return _ask(api.clGetEventInfo, event, CL.EVENT_COMMAND_TYPE) == _FENCE


def _filter_wait_list(api, function, keep):
    @api.wraps(function)
    def enqueue(inner, *arguments):
        *first, count, events, event = arguments
        kept = keep(memory_at(events, np.uintp, count).tolist())
        return inner(*first, len(kept), kept or None, event)


def _drop_fences(api, function):
    _filter_wait_list(api, function, lambda events: [e for e in events if not _is_fence(api, e)])


def _completed_event(api, context):
    made = api.clCreateUserEvent(context)
    api.clSetUserEventStatus(made.handle, CL.COMPLETE)
    return made


def _hide_gl_context(api, function):
    api.wraps(function)(lambda inner, *arguments: _without_gl.submit(inner, *arguments).result())


@fault("gl_sync.fence.wait_list.only", flags=SOFT)
def fence_ignored(api):
    """An acquire does not wait for fence events."""
    _drop_fences(api, "clEnqueueAcquireGLObjects")


@fault("gl_sync.fence.status", flags=SOFT)
def fence_event_complete_at_once(api):
    """A fence event is born complete."""
    api.wraps("clCreateEventFromGLsyncKHR")(lambda _, context, sync: _completed_event(api, context))


@fault("gl_sync.hazard.cl_reads_gl_writes.buffer.implicit", flags=SOFT)
def no_implicit_wait_at_acquire(api):
    """An acquire takes no notice of the thread's GL context."""
    _hide_gl_context(api, "clEnqueueAcquireGLObjects")


@fault("gl_sync.stripes.implicit", flags=SOFT)
def no_implicit_wait_at_release(api):
    """A release takes no notice of the thread's GL context."""
    _hide_gl_context(api, "clEnqueueReleaseGLObjects")


@fault("gl_sync.hazard.gl_reads_cl_writes.texture.event", flags=SOFT)
def release_event_complete_early(api):
    """The event of a release is complete as soon as the command is submitted."""

    @api.wraps("clEnqueueReleaseGLObjects")
    def release(inner, queue, *arguments):
        code = inner(queue, *arguments[:-1], None)
        if code == CL.SUCCESS and arguments[-1]:
            context = _ask(api.clGetCommandQueueInfo, queue, CL.QUEUE_CONTEXT)
            memory_at(arguments[-1], np.uintp)[0] = _completed_event(api, context).handle
        return code


@fault("gl_sync.fence.wait_list.last", flags=SOFT)
def only_first_fence_awaited(api):
    """An acquire waits only for the first event of its list."""
    _filter_wait_list(api, "clEnqueueAcquireGLObjects", lambda events: events[:1])


@fault("gl_sync.release.wait_list.only", flags=SOFT)
def release_ignores_wait_list(api):
    """A release waits for nothing but its queue."""
    _filter_wait_list(api, "clEnqueueReleaseGLObjects", lambda events: [])


@fault("gl_sync.fence.refused_by.clEnqueueReleaseGLObjects", flags=SOFT)
def release_takes_fences(api):
    """A release accepts a fence event, as it would one of EGL."""
    _drop_fences(api, "clEnqueueReleaseGLObjects")


@fault("gl_sync.fence.status", flags=SOFT)
def pending_fence_is_running(api):
    """A pending fence event has the status CL_RUNNING."""

    @api.wraps("clGetEventInfo")
    def info(inner, event, name, size, value, returned):
        code = inner(event, name, size, value, returned)
        if name == CL.EVENT_COMMAND_EXECUTION_STATUS and value and _is_fence(api, event):
            status = memory_at(value, np.int32)
            status[status == CL.SUBMITTED] = CL.RUNNING
        return code


@fault("gl_sync.hazard.cl_reads_gl_writes.texture.implicit", flags=SOFT)
def stale_image_while_gl_draws(api):
    """An image that is acquired while GL is busy keeps the contents that it had in CL."""

    @api.wraps("clEnqueueAcquireGLObjects")
    def acquire(inner, queue, count, objects, *events):
        from OpenGL.platform import PLATFORM

        if PLATFORM.GetCurrentContext():
            fence = GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
            if GL.glClientWaitSync(fence, 0, 5_000_000) == GL.GL_TIMEOUT_EXPIRED:
                kept = [
                    each
                    for each in memory_at(objects, np.uintp, count).tolist()
                    if _ask(api.clGetMemObjectInfo, each, CL.MEM_TYPE) == CL.MEM_OBJECT_BUFFER
                ]
                count, objects = len(kept), kept or None
            GL.glDeleteSync(fence)
        return inner(queue, count, objects, *events)
