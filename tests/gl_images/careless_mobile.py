"""A plugin: a driver on OpenGL ES with many faults, each of which has cases of its own."""

import numpy as np

from clcheck import CL, EGLDisplay, Made, memory_at
from clcheck.testing import change_extensions, replace_answer
from clcheck_gl_images.surfaces import Texture
from clcheck_soft_sharing.bindings import call_by_name
from faults.gl_tools import ACQUIRE
from faults.tools import alter_answer, ask, filter_wait_list, format_of, miscompile

_FACES, _SYNC_TYPE = range(0x30B3, 0x30B9), 0x30F7


def clcheck_wrap_api(api):
    change_extensions(api, remove=["cl_khr_gl_msaa_sharing"])
    for fault in (_images, _fences, _special_values):
        fault(api)


def _images(api):
    create_image = EGLDisplay.create_image

    def first_face_and_level(display, target, name, *_):
        return create_image(display, _FACES[0] if target in _FACES else target, name)

    EGLDisplay.create_image = first_face_and_level

    @api.wraps("clCreateFromEGLImageKHR")
    def create(inner, context, display, image, flags, _):
        made = inner(context, display, image, flags & ~CL.MEM_USE_HOST_PTR, 0)
        if made.code:
            return Made(0, CL.INVALID_GL_OBJECT)
        if format_of(api, made.handle)[1] == CL.FLOAT:  # which it may refuse, with another code
            api.clReleaseMemObject(made.handle)
            return Made(0, CL.INVALID_OPERATION)
        return made

    replace_answer(api, "MemObject", CL.MEM_CONTEXT, np.uintp(0))

    @api.wraps("clEnqueueReadImage")
    def read(inner, *arguments):
        code = inner(*arguments)
        memory_at(arguments[-4], np.uint8)[0] ^= 1
        return code

    def without_user_events(_, events):
        return [each for each in events if _type_of(api, each) != CL.COMMAND_USER]

    for verb in ("Acquire", "Release"):
        filter_wait_list(api, f"clEnqueue{verb}EGLObjectsKHR", without_user_events)


def _type_of(api, event):
    return ask(api, "Event", event, CL.EVENT_COMMAND_TYPE)


def _fences(api):
    syncs = {}

    @api.wraps("clCreateEventFromEGLSyncKHR")
    def link(inner, context, sync, display):
        made = inner(context, sync, display)
        if made.code:
            return Made(0, CL.INVALID_VALUE)
        syncs[made.handle] = (display, sync)
        return made

    def always_running(event, status):
        if event in syncs:
            status[0] = CL.RUNNING

    alter_answer(api, "Event", CL.EVENT_COMMAND_EXECUTION_STATUS, np.int32, always_running)

    def still_there(event):
        room = np.zeros(1, np.int32)
        return call_by_name("eglGetSyncAttribKHR", *syncs[event], _SYNC_TYPE, room.ctypes.data)

    filter_wait_list(api, ACQUIRE, lambda _, events: list(filter(still_there, events)))

    @api.wraps("clReleaseEvent")
    def release(inner, event):
        if event in syncs:
            call_by_name("eglDestroySyncKHR", *syncs.pop(event))
        return inner(event)


def _special_values(api):
    """In an array, CL loses NaN. In a 2D texture, GL loses NaN, infinity and subnormals."""
    texel = b"texels[index % region.w]"
    miscompile(api, texel, b"AXES == 3 && any(isnan(%s)) ? (TEXEL)1 : %s" % (texel, texel))
    upload, download = Texture._upload, Texture._download

    def lossy(texture, pixels):
        if texture.target.name != "2d" or pixels.dtype.kind != "f":
            return pixels
        with np.errstate(invalid="ignore"):
            is_normal = np.isfinite(pixels) & (abs(pixels) >= np.finfo(pixels.dtype).tiny)
        return np.where(is_normal, pixels, np.copysign(0, pixels)).astype(pixels.dtype)

    def lossy_download(texture, pixels):
        download(texture, pixels)
        pixels[:] = lossy(texture, pixels)

    Texture._upload = lambda texture, pixels: upload(texture, lossy(texture, pixels))
    Texture._download = lossy_download
