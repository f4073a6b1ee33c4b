"""cl_khr_egl_image: the CL image of an RGBA8 texture."""

import numpy as np

from clcheck import CL, CLError, Context, EGLDisplay, Handle, Rig, Skip, name_of

_EGL_TEXTURE_2D = 0x30B1
_REFUSALS = (CL.IMAGE_FORMAT_NOT_SUPPORTED, CL.INVALID_VALUE, CL.INVALID_OPERATION)
_RGBA8 = ([CL.RGBA, CL.UNORM_INT8], [CL.BGRA, CL.UNORM_INT8])


def share_through_egl(rig: Rig, cl: Context, texture: int, writes: bool) -> Handle:
    """The extension promises no format, and the flags depend on that. So a refusal is a skip."""
    display = EGLDisplay(rig.gl, "EGL_KHR_gl_texture_2D_image")
    if not (image := display.create_image(_EGL_TEXTURE_2D, texture)):
        raise Skip("needs an EGL that makes images of GL_RGBA8")
    rig.call.defer(display.call, "eglDestroyImageKHR", image)
    flags = (CL.MEM_WRITE_ONLY if writes else CL.MEM_READ_ONLY) | CL.MEM_HOST_NO_ACCESS
    try:
        shared: Handle = cl.call.clCreateFromEGLImageKHR(
            cl.handle, display.address, image, flags, None
        )
    except CLError as refusal:
        if refusal.code not in _REFUSALS:
            raise
        use = f"{'writes to' if writes else 'reads'} EGL images of GL_RGBA8"
        raise Skip(f"needs a driver that {use}: got {name_of(refusal.code)}") from None
    format = cl.call.info("clGetImageInfo", shared, CL.IMAGE_FORMAT).array(np.uint32).tolist()
    if format not in _RGBA8:
        raise Skip("needs a driver that maps EGL images of GL_RGBA8 as GL's table does")
    return shared
