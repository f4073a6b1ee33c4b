"""What a GL binding provides, and what every GL context can do."""

import ctypes
import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clcheck.cl.device import parse_version
from clcheck.kit.types import Array

ES = "OpenGL ES"  # as `device.gl.dialect` has it

# Tried in this order.
CORE_VERSIONS = ((4, 6), (4, 5), (4, 3), (4, 1), (3, 3))
ES_VERSIONS = ((3, 2), (3, 1), (3, 0))

# With the version of ES that brings each.
_SAMPLERS = {
    **dict.fromkeys(("2D", "3D", "Cube", "2DArray"), (3, 0)),
    "2DMS": (3, 1),
    "2DMSArray": (3, 2),
}


class _LazyGL:
    """`OpenGL.GL`, imported on first use: that is slow, and fixes the process's binding."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(importlib.import_module("OpenGL.GL"), name)
        setattr(self, name, value)
        return value


GL = _LazyGL()


class GLUnavailable(Exception):
    """A binding cannot make a context here. The message gives the reason and the remedy."""


class GLContext(ABC):
    """A core-profile or ES 3 context with no default framebuffer to speak of."""

    cl_properties: Sequence[int]
    """The CL context properties that name it, as key, value, key, value."""

    is_es: bool = False
    """Whether it is an OpenGL ES context. `GL` drives either, but ES lacks some of its calls."""

    def __init__(self) -> None:
        self._programs: dict[tuple[str, str], int] = {}

    @abstractmethod
    def make_current(self) -> None:
        """Bind it to the calling thread."""

    @abstractmethod
    def release_current(self) -> None:
        """Leave the calling thread with no context."""

    @abstractmethod
    def close(self) -> None:
        """Destroy it."""

    def reset(self) -> None:
        """Make it current, with rows unpadded and nothing that an earlier case bound or enabled."""
        self.make_current()
        GL.glUseProgram(0)
        GL.glBindVertexArray(0)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, 0)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        for target in (GL.GL_PIXEL_PACK_BUFFER, GL.GL_PIXEL_UNPACK_BUFFER):
            GL.glBindBuffer(target, 0)
        for alignment in (GL.GL_PACK_ALIGNMENT, GL.GL_UNPACK_ALIGNMENT):
            GL.glPixelStorei(alignment, 1)
        for feature in (GL.GL_BLEND, GL.GL_DEPTH_TEST, GL.GL_SCISSOR_TEST, GL.GL_DITHER):
            GL.glDisable(feature)

    def preamble(self, version: int = 330) -> str:
        """The lines that begin a shader for this context, which must be current.

        On ES they choose its newest GLSL, and high precision for every number and sampler.

        :param version: the GLSL of desktop GL.
        """
        if not self.is_es:
            return f"#version {version} core\n"
        es = min(parse_version(GL.glGetString(GL.GL_VERSION).decode()), ES_VERSIONS[0])
        shapes = [shape for shape, since in _SAMPLERS.items() if since <= es]
        samplers = [f"{prefix}sampler{shape}" for shape in shapes for prefix in ("", "i", "u")]
        precisions = "".join(f"precision highp {each};\n" for each in ("float", "int", *samplers))
        return f"#version {es[0]}{es[1]}0 es\n{precisions}"

    def read_buffer(self, target: int, into: Array) -> None:
        """Read the first bytes of a buffer. A context of this API must be current.

        :param target: where the buffer is bound.
        :param into: a contiguous array, which is filled.
        """
        if not self.is_es:
            GL.glGetBufferSubData(target, 0, into.nbytes, ctypes.c_void_p(into.ctypes.data))
            return
        mapped = GL.glMapBufferRange(target, 0, into.nbytes, GL.GL_MAP_READ_BIT)
        ctypes.memmove(into.ctypes.data, mapped, into.nbytes)
        GL.glUnmapBuffer(target)

    def program(self, vertex: str, fragment: str) -> int:
        """A linked shader program, kept for as long as the context is.

        :param vertex: the vertex shader's GLSL.
        :param fragment: the fragment shader's.
        """
        if (vertex, fragment) not in self._programs:
            from OpenGL.GL import shaders

            self._programs[vertex, fragment] = shaders.compileProgram(
                shaders.compileShader(vertex, GL.GL_VERTEX_SHADER),
                shaders.compileShader(fragment, GL.GL_FRAGMENT_SHADER),
                validate=False,
            )
        return self._programs[vertex, fragment]


@dataclass(frozen=True)
class GLBinding:
    """A way to make GL contexts; `name` is its value for `--gl`."""

    name: str
    pyopengl_platform: str
    count_devices: Callable[[], int]
    open: Callable[[int, Any], GLContext]
    """Takes a GL device's index, and a context of this binding to share objects with, or None."""
    open_es: Callable[[int, Any], GLContext] | None = None
    """The same for OpenGL ES, if the binding has it."""
