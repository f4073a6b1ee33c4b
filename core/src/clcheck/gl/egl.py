"""Built-in plugin: headless GL through EGL."""

import ctypes
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from clcheck.cl.constants import CL
from clcheck.gl.context import CORE_VERSIONS, ES_VERSIONS, GLBinding, GLContext, GLUnavailable

_NO_PLATFORM = 0
_PLATFORM_DEVICE = 0x313F
_PLATFORM_SURFACELESS = 0x31DD
_MOST_DEVICES = 64
_REMEDY = "install an EGL driver (Debian: libegl1, libegl-mesa0, libopengl0, libgl1-mesa-dri)"


def clcheck_gl_bindings() -> Iterator[GLBinding]:
    open_es = partial(_EGLContext, es=True)
    yield GLBinding("egl", "egl", lambda: len(_native_displays()), _EGLContext, open_es)


@cache
def _egl() -> Any:
    try:
        from OpenGL import EGL
    except (ImportError, AttributeError, OSError) as error:
        raise GLUnavailable(f"EGL does not load ({error}): {_REMEDY}") from error
    return EGL


@cache
def _native_displays() -> list[tuple[int, int | None]]:
    """One for each GL device; a driver that cannot list its devices gets its default."""
    egl = _egl()
    listed = egl.eglQueryString(egl.EGL_NO_DISPLAY, egl.EGL_EXTENSIONS) or b""
    default = _PLATFORM_SURFACELESS if b"EGL_MESA_platform_surfaceless" in listed else _NO_PLATFORM
    if b"EGL_EXT_device_" not in listed:
        return [(default, None)]
    from OpenGL.EGL.EXT.device_base import eglQueryDevicesEXT

    devices, count = (egl.EGLDeviceEXT * _MOST_DEVICES)(), egl.EGLint()
    eglQueryDevicesEXT(_MOST_DEVICES, devices, ctypes.byref(count))
    found = [(_PLATFORM_DEVICE, _address(device)) for device in devices[: count.value]]
    return [*found] or [(default, None)]


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def _attributes(*values: int) -> Any:
    return (_egl().EGLint * (len(values) + 1))(*values, _egl().EGL_NONE)


class _EGLContext(GLContext):
    def __init__(self, index: int, share: "_EGLContext | None", es: bool = False) -> None:
        super().__init__()
        egl = _egl()
        self.is_es, self._api = es, egl.EGL_OPENGL_ES_API if es else egl.EGL_OPENGL_API
        platform, native = _native_displays()[index]
        try:
            self._display = (
                egl.eglGetDisplay(egl.EGL_DEFAULT_DISPLAY)
                if platform == _NO_PLATFORM
                else egl.eglGetPlatformDisplayEXT(platform, ctypes.c_void_p(native), None)
            )
            egl.eglInitialize(self._display, None, None)
            egl.eglBindAPI(self._api)
        except Exception as error:
            reason = f"EGL device {index} does not start ({type(error).__name__})"
            raise GLUnavailable(f"{reason}: {_REMEDY}") from error
        self._context: Any = self._create(share._context if share else egl.EGL_NO_CONTEXT)
        self.cl_properties = (
            *(CL.GL_CONTEXT_KHR, _address(self._context)),
            *(CL.EGL_DISPLAY_KHR, _address(self._display)),
        )

    def _create(self, share: Any) -> Any:
        egl = _egl()
        config, count = egl.EGLConfig(), egl.EGLint()
        wanted = _attributes(
            *(egl.EGL_SURFACE_TYPE, egl.EGL_PBUFFER_BIT),
            *(
                egl.EGL_RENDERABLE_TYPE,
                egl.EGL_OPENGL_ES3_BIT if self.is_es else egl.EGL_OPENGL_BIT,
            ),
        )
        egl.eglChooseConfig(self._display, wanted, ctypes.byref(config), 1, ctypes.byref(count))
        core = (egl.EGL_CONTEXT_OPENGL_PROFILE_MASK, egl.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT)
        versions, profile = (ES_VERSIONS, ()) if self.is_es else (CORE_VERSIONS, core)
        for major, minor in versions:
            asked = _attributes(
                *(egl.EGL_CONTEXT_MAJOR_VERSION, major, egl.EGL_CONTEXT_MINOR_VERSION, minor),
                *profile,
            )
            try:
                if context := egl.eglCreateContext(self._display, config, share, asked):
                    return context
            except egl.EGLError:
                continue
        least = "OpenGL ES 3.0" if self.is_es else "OpenGL 3.3 core profile"
        raise GLUnavailable(f"EGL has no {least}: {_REMEDY}")

    def make_current(self) -> None:
        self._bind(self._context)

    def release_current(self) -> None:
        self._bind(_egl().EGL_NO_CONTEXT)

    def close(self) -> None:
        if _address(_egl().eglGetCurrentContext()) == _address(self._context):
            self.release_current()
        _egl().eglDestroyContext(self._display, self._context)

    def _bind(self, context: Any) -> None:
        egl = _egl()
        egl.eglBindAPI(self._api)  # each thread has its own
        egl.eglMakeCurrent(self._display, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, context)
