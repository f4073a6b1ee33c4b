"""Faults in cl_khr_egl_image and cl_khr_egl_event. They lie over the stand-in."""

import numpy as np

from clcheck import CL, memory_at
from clcheck_soft_sharing.bindings import call_by_name
from faults import fault
from faults.gl_tools import ACQUIRE, SOFT
from faults.tools import alter_answer, ask, filter_wait_list, listed, words

_ACQUIRE, _RELEASE = "clEnqueueAcquireEGLObjectsKHR", "clEnqueueReleaseEGLObjectsKHR"
_FENCE = CL.COMMAND_EGL_FENCE_SYNC_OBJECT_KHR


def _ignore_fences(api, command):
    def others(_, events):
        return [each for each in events if ask(api, "Event", each, CL.EVENT_COMMAND_TYPE) != _FENCE]

    filter_wait_list(api, command, others)


@fault("gl_images.egl.changed_between_acquires", flags=SOFT)
def image_copied_once(api):
    """An EGL image is brought up to date at its first acquire only."""
    seen = set()

    @api.wraps(_ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        fresh = [each for each in words(objects, count) if each not in seen]
        seen.update(fresh)
        return inner(queue, *listed(fresh), *events)


@fault("gl_images.egl.outlives.egl_image", flags=SOFT)
def image_is_no_sibling(api):
    """The CL image keeps the EGL image's handle, and looks it up again at each acquire."""
    sources = {}

    @api.wraps("clCreateFromEGLImageKHR")
    def create(inner, context, display, image, *rest):
        made = inner(context, display, image, *rest)
        sources[made.handle] = (display, image)
        return made

    @api.wraps(_ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        for each in words(objects, count):
            if not call_by_name("eglExportDRMImageMESA", *sources[each], 0, 0, 0):
                return CL.INVALID_EGL_OBJECT_KHR
        return inner(queue, count, objects, *events)


@fault("gl_images.egl.errors.release.plain_image_second", flags=SOFT)
def only_first_object_checked(api):
    """A release looks at the first object of its list alone."""
    api.wraps(_RELEASE)(lambda inner, queue, count, *rest: inner(queue, min(count, 1), *rest))


@fault("gl_sync.egl.hazard.cl_reads_gl_writes.buffer.fence", flags=SOFT)
def gl_acquire_ignores_fence(api):
    """clEnqueueAcquireGLObjects does not wait for the event of an EGL fence."""
    _ignore_fences(api, ACQUIRE)


@fault("gl_sync.egl.fence.holds_back.acquire.image", flags=SOFT)
def acquire_ignores_fence(api):
    """Nor does the acquire of an EGL image."""
    _ignore_fences(api, _ACQUIRE)


@fault("gl_sync.egl.fence.holds_back.release.image", flags=SOFT)
def release_ignores_fence(api):
    """Nor does its release."""
    _ignore_fences(api, _RELEASE)


@fault("gl_sync.egl.fence.refused_by.clEnqueueMarkerWithWaitList", flags=SOFT)
def marker_takes_fence(api):
    """A marker accepts the event of an EGL fence."""
    _ignore_fences(api, "clEnqueueMarkerWithWaitList")


@fault("gl_sync.egl.hazard.gl_reads_cl_writes.image.event", flags=SOFT)
def release_complete_early(api):
    """The event of an EGL image's release is complete as soon as the command is submitted."""

    @api.wraps(_RELEASE)
    def release(inner, queue, *arguments):
        code = inner(queue, *arguments[:-1], None)
        if code == CL.SUCCESS and arguments[-1]:
            done = api.clCreateUserEvent(ask(api, "CommandQueue", queue, CL.QUEUE_CONTEXT)).handle
            api.clSetUserEventStatus(done, CL.COMPLETE)
            memory_at(arguments[-1], np.uintp)[0] = done
        return code


@fault("gl_sync.egl.fence.info", flags=SOFT)
def fence_has_gl_type(api):
    """The event of an EGL fence has the command type of a GL one."""

    def confuse(_, kind):
        kind[kind == _FENCE] = CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR

    alter_answer(api, "Event", CL.EVENT_COMMAND_TYPE, np.uint32, confuse)
