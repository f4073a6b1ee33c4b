"""Makes GL contexts in the application's share group, from the handles in its CL properties."""

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, byref, c_int, c_void_p
from functools import cache
from typing import Any, Protocol

from clcheck import CL

# Tried in this order: a core profile of version 3.3 or later, and OpenGL ES 3.2.
_EGL_OPENGL_API, _EGL_OPENGL_ES_API = 0x30A2, 0x30A0
_EGL_KINDS = {
    _EGL_OPENGL_API: (0x3098, 3, 0x30FB, 3, 0x30FD, 1),
    _EGL_OPENGL_ES_API: (0x3098, 3, 0x30FB, 2),
}
_GLX_KINDS = ((0x2091, 3, 0x2092, 3, 0x9126, 1), (0x2091, 3, 0x2092, 2, 0x9126, 4))
_EGL_NONE, _EGL_CONFIG_ID = 0x3038, 0x3028
_GLX_SCREEN, _GLX_FBCONFIG_ID = 0x800C, 0x8013


class Binding(Protocol):
    """A window-system binding. Displays and contexts are addresses, and 0 is none."""

    display_property: int

    def current(self) -> int:
        """The calling thread's context."""

    def create(self, display: int, share: int) -> int:
        """A context that shares with `share`, or 0 if that is no context of the display.

        With EGL, a `share` of 0 begins a new group.
        """

    def bind(self, display: int, context: int) -> None:
        """Make the context, or none, current on the calling thread."""

    def destroy(self, display: int, context: int) -> None:
        """Destroy a context that is current nowhere."""

    def address(self, name: bytes) -> int:
        """Where a GL function is."""


@cache
def binding() -> Binding:
    """The one that this process's PyOpenGL works with."""
    return _EGL() if os.environ.get("PYOPENGL_PLATFORM") == "egl" else _GLX()


def finish_current_context() -> bool:
    """Call glFinish if the calling thread has a context, and say whether it has."""
    if not binding().current():
        return False
    # Not through PyOpenGL, whose check would take an error flag from the application.
    call_by_name("glFinish", returns=None)
    return True


def call_by_name(name: str, *arguments: object, returns: Any = c_int) -> Any:
    """Call an extension's function, of GL or of the binding. Every int is as wide as a pointer."""
    prototype = ctypes.CFUNCTYPE(returns, *[c_void_p] * len(arguments))
    return prototype(binding().address(name.encode()))(*arguments)


def _functions(library: str) -> Callable[..., Any]:
    """`call(name, arguments...)`, in which every int is as wide as a pointer."""
    loaded = ctypes.CDLL(library)

    def call(name: str, *arguments: object, returns: Any = c_void_p) -> Any:
        function = ctypes.CFUNCTYPE(returns, *[c_void_p] * len(arguments))((name, loaded))
        return function(*arguments) or 0

    return call


def _ints(*values: int) -> Any:
    return (c_int * len(values))(*values)


class _EGL:
    display_property = CL.EGL_DISPLAY_KHR

    def __init__(self) -> None:
        self._egl = _functions("libEGL.so.1")

    def current(self) -> int:
        return int(self._egl("eglGetCurrentContext"))

    def create(self, display: int, share: int) -> int:
        id, config, count = c_int(), c_void_p(), c_int()
        query = (display, share, _EGL_CONFIG_ID, byref(id))
        if share and not self._egl("eglQueryContext", *query, returns=c_int):
            return 0
        if id.value:
            wanted = _ints(_EGL_CONFIG_ID, id.value, _EGL_NONE)
            self._egl("eglChooseConfig", display, wanted, byref(config), 1, byref(count))
        for api, kind in _EGL_KINDS.items():
            self._egl("eglBindAPI", api)
            asked = _ints(*kind, _EGL_NONE)
            if context := self._egl("eglCreateContext", display, config, share, asked):
                return int(context)
        return 0

    def bind(self, display: int, context: int) -> None:
        self._egl("eglMakeCurrent", display, None, None, context)

    def destroy(self, display: int, context: int) -> None:
        self._egl("eglDestroyContext", display, context)

    def address(self, name: bytes) -> int:
        return int(self._egl("eglGetProcAddress", name))


class _GLX:
    display_property = CL.GLX_DISPLAY_KHR

    def __init__(self) -> None:
        self._glx = _functions("libGL.so.1")
        self._x11 = _functions("libX11.so.6")
        self._ignore_error = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda *_: 0)

    def current(self) -> int:
        return int(self._glx("glXGetCurrentContext"))

    def create(self, display: int, share: int) -> int:
        # Xlib's own handler would end the process over a bad context.
        handler = self._x11("XSetErrorHandler", self._ignore_error)
        try:
            return self._create(display, share)
        finally:
            self._x11("XSync", display, 0)
            self._x11("XSetErrorHandler", handler)

    def _create(self, display: int, share: int) -> int:
        id, screen, count = c_int(), c_int(), c_int()
        for name, value in ((_GLX_FBCONFIG_ID, id), (_GLX_SCREEN, screen)):
            if self._glx("glXQueryContext", display, share, name, byref(value), returns=c_int):
                return 0
        wanted = (screen.value, _ints(_GLX_FBCONFIG_ID, id.value, 0), byref(count))
        configs = self._glx("glXChooseFBConfig", display, *wanted, returns=POINTER(c_void_p))
        if not configs:
            return 0
        prototype = ctypes.CFUNCTYPE(c_void_p, *[c_void_p] * 5)
        create = prototype(self.address(b"glXCreateContextAttribsARB"))
        tries = (create(display, configs[0], share, True, _ints(*kind, 0)) for kind in _GLX_KINDS)
        context: int = next(filter(None, tries), 0)
        self._x11("XFree", configs)
        return context

    def bind(self, display: int, context: int) -> None:
        self._glx("glXMakeContextCurrent", display, 0, 0, context)

    def destroy(self, display: int, context: int) -> None:
        self._glx("glXDestroyContext", display, context)

    def address(self, name: bytes) -> int:
        return int(self._glx("glXGetProcAddressARB", name))
