"""EGL's own objects, for cl_khr_egl_image and cl_khr_egl_event: images and sync objects."""

import ctypes
from collections.abc import Callable
from typing import Any

from clcheck.cl.constants import CL
from clcheck.gl.context import GLContext
from clcheck.outcomes import Skip

_NONE, _IMAGE_PRESERVED = 0x3038, 0x30D2


class EGLDisplay:
    """The display of a GL context. The case skips unless that is one of EGL, with the extensions.

    :param gl: the context.
    :param extensions: EGL extensions that the display must have.
    """

    def __init__(self, gl: GLContext, *extensions: str) -> None:
        properties = dict(zip(gl.cl_properties[::2], gl.cl_properties[1::2], strict=True))
        if CL.EGL_DISPLAY_KHR not in properties:
            raise Skip("needs a GL context of EGL: try --gl egl")
        self.address = properties[CL.EGL_DISPLAY_KHR]
        self._context = properties[CL.GL_CONTEXT_KHR]
        from OpenGL import EGL

        self._egl: Any = EGL
        display = ctypes.cast(self.address, EGL.EGLDisplay)
        listed = EGL.eglQueryString(display, EGL.EGL_EXTENSIONS).decode().split()
        for name in extensions:
            if name not in listed:
                raise Skip(f"needs {name}")

    def call(self, name: str, *arguments: object, returns: Any = ctypes.c_int32) -> int:
        """Call an extension's function with the display first. An EGL error is the caller's to see.

        :param name: such as "eglCreateSyncKHR".
        :param arguments: the others. An int is passed as wide as a pointer.
        :param returns: the result's ctypes type; `c_size_t` for a handle.
        """
        address = ctypes.cast(self._egl.eglGetProcAddress(name.encode()), ctypes.c_void_p).value
        prototype = ctypes.CFUNCTYPE(returns, *[ctypes.c_void_p] * (1 + len(arguments)))
        function: Callable[..., int] = prototype(address or 0)
        return function(self.address, *arguments)

    def create_image(self, target: int, name: int, *attributes: int) -> int:
        """A new EGLImage with the contents of a GL object, or 0 if EGL refuses.

        The caller destroys it, with `call("eglDestroyImageKHR", image)`.

        :param target: such as EGL_GL_TEXTURE_2D.
        :param name: the texture or renderbuffer.
        :param attributes: further keys and values, such as EGL_GL_TEXTURE_LEVEL and a level.
        """
        values = (_IMAGE_PRESERVED, 1, *attributes, _NONE)
        listed = (ctypes.c_int32 * len(values))(*values)
        arguments = (self._context, target, name, listed)
        return self.call("eglCreateImageKHR", *arguments, returns=ctypes.c_size_t)
