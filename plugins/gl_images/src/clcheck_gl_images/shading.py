"""Draws a quad with a fragment shader of ours."""

from collections.abc import Iterator
from contextlib import contextmanager

from clcheck import GL, GLContext
from clcheck_gl_images.programs import source

PREFIXES = {"f": "", "i": "i", "ui": "u"}  # of GLSL's types, by the suffix of CL's built-ins


@contextmanager
def quad(
    gl: GLContext,
    fragment: str,
    extent: float = 1,
    plane: tuple[float, float, float] = (0, 0, 0),
) -> Iterator[int]:
    """Use a program and give its name; `draw` draws with it. `gl` is of the current share group."""
    preamble = gl.preamble()
    program = gl.program(preamble + source("shaders/quad.vert"), preamble + fragment)
    GL.glUseProgram(program)
    GL.glUniform2f(GL.glGetUniformLocation(program, "extent"), extent, extent)
    GL.glUniform3f(GL.glGetUniformLocation(program, "plane"), *plane)
    GL.glBindVertexArray(vertices := GL.glGenVertexArrays(1))
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glDepthFunc(GL.GL_ALWAYS)
    try:
        yield program
    finally:
        GL.glDepthFunc(GL.GL_LESS)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glDeleteVertexArrays(1, [vertices])


def draw(program: int, **uniforms: int) -> None:
    """Draw the quad, with these int uniforms."""
    for name, value in uniforms.items():
        GL.glUniform1i(GL.glGetUniformLocation(program, name), value)
    GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
