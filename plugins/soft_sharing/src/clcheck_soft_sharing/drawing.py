"""Copies a texture by drawing it, where GL has no other way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from clcheck import CL, GL
from clcheck_soft_sharing.formats import Format
from clcheck_soft_sharing.reading import is_es, temporary

_SIGNED = (CL.SIGNED_INT8, CL.SIGNED_INT16, CL.SIGNED_INT32)


@contextmanager
def copying(format: Format, shape: str) -> Iterator[Callable[[tuple[int, ...], int, int], None]]:
    """Gives `draw(size, layer, sample)`, from the bound texture to the bound framebuffer.

    `shape` ends the name of the texture's sampler: "2D", "2DMS" or "2DMSArray".
    """
    GL.glUseProgram(program := _program(format, shape))
    GL.glDeleteProgram(program)  # once it is out of use
    GL.glDisable(GL.GL_DITHER)
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glDepthFunc(GL.GL_ALWAYS)
    if not is_es():  # to encode again what the fetch decodes, as ES always does
        GL.glEnable(GL.GL_FRAMEBUFFER_SRGB)
    try:
        with temporary("VertexArray") as vertices:
            GL.glBindVertexArray(vertices)
            yield partial(_draw, program)
    finally:
        GL.glUseProgram(0)


def _draw(program: int, size: tuple[int, ...], layer: int, sample: int) -> None:
    GL.glViewport(0, 0, *size)
    GL.glUniform1i(GL.glGetUniformLocation(program, "layer"), layer)
    GL.glUniform1i(GL.glGetUniformLocation(program, "which"), sample)
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)


def _program(format: Format, shape: str) -> int:
    from OpenGL.GL import shaders

    prefix = ("i" if format.channel_type in _SIGNED else "u") * format.integer
    defines = {
        "SAMPLER": f"{prefix}sampler{shape}",
        "TEXEL": f"{prefix}vec4",
        "LAYERED": int("Array" in shape),
        "DEPTH": int(format.is_depth),
    }
    header = f"#version {'320 es' if is_es() else '330 core'}\n"
    header += "".join(f"#define {name} {value}\n" for name, value in defines.items())
    stages = (
        shaders.compileShader(header + (Path(__file__).parent / "sources" / name).read_text(), kind)
        for name, kind in (("copy.vert", GL.GL_VERTEX_SHADER), ("copy.frag", GL.GL_FRAGMENT_SHADER))
    )
    return int(shaders.compileProgram(*stages, validate=False))
