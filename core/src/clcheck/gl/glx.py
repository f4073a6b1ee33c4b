"""Built-in plugin: GL through GLX, in a hidden glfw window."""

import os
from collections.abc import Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from clcheck.cl.constants import CL
from clcheck.gl.context import CORE_VERSIONS, ES_VERSIONS, GLBinding, GLContext, GLUnavailable


def clcheck_gl_bindings() -> Iterator[GLBinding]:
    yield GLBinding("glfw", "glx", lambda: 1, _Window, partial(_Window, es=True))


@cache
def _glfw() -> Any:
    if not os.environ.get("DISPLAY"):
        raise GLUnavailable("glfw needs an X display: set DISPLAY, or run under xvfb-run")
    os.environ["PYGLFW_LIBRARY_VARIANT"] = "x11"  # the Wayland build has no GLX
    # Left to search for its library, the package starts a Python for each candidate.
    spec = find_spec("glfw")
    if spec and spec.origin and (ours := Path(spec.origin).parent / "x11/libglfw.so").exists():
        os.environ.setdefault("PYGLFW_LIBRARY", str(ours))
    import glfw

    glfw.ERROR_REPORTING = "raise"
    try:
        glfw.init()
    except glfw.GLFWError as error:
        raise GLUnavailable(f"glfw does not start ({error}): check DISPLAY") from error
    return glfw


class _Window(GLContext):
    def __init__(self, index: int, share: "_Window | None", es: bool = False) -> None:
        super().__init__()
        self.is_es = es
        self._window: Any = self._create(share._window if share else None)
        self.cl_properties = (
            *(CL.GL_CONTEXT_KHR, _glfw().get_glx_context(self._window)),
            *(CL.GLX_DISPLAY_KHR, _glfw().get_x11_display()),
        )

    def _create(self, share: Any) -> Any:
        glfw = _glfw()
        glfw.default_window_hints()
        glfw.window_hint(glfw.VISIBLE, False)
        if self.is_es:
            glfw.window_hint(glfw.CLIENT_API, glfw.OPENGL_ES_API)
        else:
            glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        for major, minor in ES_VERSIONS if self.is_es else CORE_VERSIONS:
            glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, major)
            glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, minor)
            try:
                return glfw.create_window(16, 16, "clcheck", None, share)
            except glfw.GLFWError as error:
                reason = error
        least = "OpenGL ES 3.0" if self.is_es else "OpenGL 3.3 core profile"
        raise GLUnavailable(
            f"GLX has no {least} ({reason}): "
            "install a GLX driver (Debian: libgl1, libglx-mesa0, libgl1-mesa-dri)"
        )

    def make_current(self) -> None:
        _glfw().make_context_current(self._window)

    def release_current(self) -> None:
        _glfw().make_context_current(None)

    def close(self) -> None:
        _glfw().destroy_window(self._window)
