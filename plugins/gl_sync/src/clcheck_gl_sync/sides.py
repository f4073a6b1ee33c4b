"""The one operation that both APIs do in a race: sink = source * 3 + key, as slowly as asked."""

import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from attrs import frozen

from clcheck import (
    CL,
    GL,
    SCALARS,
    Array,
    Context,
    GLContext,
    Handle,
    Requirement,
    Rig,
    extension,
    images,
    opengl,
    opengl_es,
)
from clcheck.kit.races import calibrate
from clcheck_gl_sync.egl_images import share_through_egl

SIDE = 64
SHAPE = (SIDE, SIDE, 4)  # of every buffer and texture


@frozen
class Kind:
    """A kind of shared object."""

    name: str
    glsl: int
    needs: Sequence[Requirement]
    element: str = "uint"
    commands: str = "GLObjects"  # ends the names of its acquire and its release

    @property
    def zeros(self) -> Array:
        """New contents for such an object."""
        return np.zeros(SHAPE, SCALARS[self.element])


# A fragment shader reaches it as a storage buffer, which ES 3.1 need not allow.
BUFFER = Kind("buffer", 430, [opengl("4.3", es=opengl_es("3.2"))])
TEXTURE = Kind("texture", 330, [images()])
KINDS = (BUFFER, TEXTURE)
# An EGL image of a texture. It is RGBA8, since few others become EGL images.
IMAGE = Kind("image", 330, [images(), extension("cl_khr_egl_image")], "uchar", "EGLObjectsKHR")


@cache
def source(name: str) -> str:
    """The text of a kernel or a shader."""
    return (Path(__file__).parent / "programs" / name).read_text()


def stepped(data: Array, key: int) -> Array:
    """What a step makes of the data."""
    return np.asarray(data * np.uint32(3) + np.uint32(key), data.dtype)


def new_buffer(rig: Rig, gl: GLContext, data: Array) -> int:
    """A GL buffer with the data."""
    name = rig.gl_object("Buffer", gl)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, name)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data, GL.GL_DYNAMIC_DRAW)
    return name


def new_texture(rig: Rig, gl: GLContext, data: Array) -> int:
    """A complete 2D texture with the data, which is four uchars, uints or floats for each texel."""
    name, (height, width, _) = rig.gl_object("Texture", gl), data.shape
    internal, *transfer = _format(data)
    GL.glBindTexture(GL.GL_TEXTURE_2D, name)
    for filter in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, filter, GL.GL_NEAREST)
    define = GL.glTexImage2D.wrappedOperation  # the wrapper sets pixel modes that ES lacks
    define(GL.GL_TEXTURE_2D, 0, internal, width, height, 0, *transfer, _address(data))
    return name


def read_texture(gl: GLContext, name: int, into: Array) -> None:
    """Read back what `new_texture` made of such an array. The context must be current."""
    from OpenGL.raw.GL.VERSION.GL_1_0 import glReadPixels  # as in `new_texture`

    (height, width, _), transfer = into.shape, _format(into)[1:]
    if gl.is_es:
        draw_into(framebuffer := GL.glGenFramebuffers(1), name, width, height)
        glReadPixels(0, 0, width, height, *transfer, _address(into))
        GL.glDeleteFramebuffers(1, [framebuffer])
    else:
        GL.glBindTexture(GL.GL_TEXTURE_2D, name)
        GL.glGetTexImage(GL.GL_TEXTURE_2D, 0, *transfer, into)


def _format(data: Array) -> tuple[int, int, int]:
    """The internal format, and the format and type of a transfer."""
    return {
        "uint8": (GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
        "uint32": (GL.GL_RGBA32UI, GL.GL_RGBA_INTEGER, GL.GL_UNSIGNED_INT),
        "float32": (GL.GL_RGBA32F, GL.GL_RGBA, GL.GL_FLOAT),
    }[data.dtype.name]


def _address(data: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(data.ctypes.data)


def draw_into(framebuffer: int, texture: int, width: int, height: int) -> None:
    """Aim the draws that follow at a texture."""
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    where = (GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0)
    GL.glFramebufferTexture2D(*where, GL.GL_TEXTURE_2D, texture, 0)
    GL.glViewport(0, 0, width, height)


def slow_program(gl: GLContext, vertex: str, fragment: str, kind: Kind) -> int:
    """A program of two files, whose fragment shader may call `delay`."""
    header = f"{gl.preamble(kind.glsl)}#define {kind.name.upper()}\n#define SIDE {SIDE}\n"
    return gl.program(header + source(vertex), header + source("delay.glsl") + source(fragment))


def use(program: int, **uniforms: int) -> None:
    """Use the program, with these uint uniforms."""
    GL.glUseProgram(program)
    for name, value in uniforms.items():
        GL.glUniform1ui(GL.glGetUniformLocation(program, name), value)


def lead_in(spins: int) -> range:
    """One turn for each idle submission that goes before a slow one, and is as slow.

    A GPU may switch between the APIs only between submissions. It would finish a single long one
    before the consumer's, even for a driver that does not wait.
    """
    return range(3 if spins else 0)


def gl_spins(name: str, seconds: float, draw: Callable[[int], None]) -> int:
    """How many make `draw(spins)` last that long. GL must have nothing else to do."""

    def work(spins: int) -> None:
        draw(spins)
        GL.glFinish()

    return calibrate((GL.glGetString(GL.GL_RENDERER), name), seconds, work)


class GLSide:
    """GL's objects of one kind, and its steps. Its context must be current."""

    def __init__(self, rig: Rig, kind: Kind, gl: GLContext | None = None) -> None:
        self._rig, self.kind, self._gl = rig, kind, gl or rig.gl
        self._vertex_array = rig.gl_object("VertexArray", self._gl)
        self._framebuffer = rig.gl_object("Framebuffer", self._gl)
        self._program = slow_program(self._gl, "cover.vert", "step.frag", kind)
        self._canvas = new_texture(rig, self._gl, kind.zeros)  # drawn to when the sink is a buffer
        self._idle = (self.new(), self.new() if kind is BUFFER else self._canvas)

    def new(self, data: Array | None = None) -> int:
        """An object with the data, or with zeros."""
        data = self.kind.zeros if data is None else data
        return (new_buffer if self.kind is BUFFER else new_texture)(self._rig, self._gl, data)

    def read(self, name: int) -> Array:
        """An object's contents."""
        got = self.kind.zeros
        if self.kind is BUFFER:
            GL.glMemoryBarrier(GL.GL_BUFFER_UPDATE_BARRIER_BIT)
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, name)
            self._gl.read_buffer(GL.GL_ARRAY_BUFFER, got)
        else:
            read_texture(self._gl, name, got)
        return got

    def step(self, source: int, sink: int, key: int, spins: int = 0) -> None:
        """Issue a step."""
        for _ in lead_in(spins):
            self._draw(*self._idle, key, spins)
            GL.glFlush()
        self._draw(source, sink, key, spins)

    def _draw(self, source: int, sink: int, key: int, spins: int) -> None:
        # Every object is bound anew, as GL asks after a change from elsewhere.
        if self.kind is BUFFER:
            GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, 0, source)
            GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, 1, sink)
        else:
            GL.glBindTexture(GL.GL_TEXTURE_2D, source)
        draw_into(self._framebuffer, self._canvas if self.kind is BUFFER else sink, SIDE, SIDE)
        GL.glBindVertexArray(self._vertex_array)
        use(self._program, key=key, spins=spins)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)

    def idle(self, spins: int) -> None:
        """Issue a step between objects that nothing else uses."""
        self.step(*self._idle, 0, spins)

    def spins(self, seconds: float) -> int:
        """How many make a step last that long."""
        return gl_spins(self.kind.name, seconds, self.idle)


class CLSide:
    """CL's objects of one kind, and its steps."""

    def __init__(self, rig: Rig, kind: Kind, cl: Context | None = None) -> None:
        self._rig, self.kind, self.context = rig, kind, cl or rig.shared
        self._program = self.context.build(source("step.cl"), defines={kind.name.upper(): 1})
        self._idle = (self.new(), self.new())

    def new(self, data: Array | None = None) -> Handle:
        """An object of CL's own with the data, or with zeros."""
        data = self.kind.zeros if data is None else data
        if self.kind is BUFFER:
            return self.context.buffer(data)
        format = (CL.RGBA, CL.UNORM_INT8 if self.kind is IMAGE else CL.UNSIGNED_INT32)
        return self.context.image(CL.MEM_OBJECT_IMAGE2D, format, (SIDE, SIDE), data)

    def share(self, name: int, writes: bool = True) -> Handle:
        """CL's view of a GL object. That of an EGL image is either written or read."""
        if self.kind is IMAGE:
            return share_through_egl(self._rig, self.context, name, writes)
        call, first = self.context.call, (self.context.handle, CL.MEM_READ_WRITE)
        shared: Handle = (
            call.clCreateFromGLBuffer(*first, name)
            if self.kind is BUFFER
            else call.clCreateFromGLTexture(*first, GL.GL_TEXTURE_2D, 0, name)
        )
        return shared

    def read(self, memory: int) -> Array:
        """An object's contents."""
        if self.kind is BUFFER:
            return self.context.read(memory, self.kind.zeros)
        return self.context.read_image(memory, self.kind.zeros, (SIDE, SIDE))

    def step(
        self,
        source: Handle,
        sink: Handle,
        key: int,
        spins: int = 0,
        *,
        queue: int = 0,
        wait: Sequence[int] = (),
    ) -> Handle:
        """Enqueue a step, and return its event."""

        def launch(*ends: Handle) -> Handle:
            numbers = map(np.uint32, (key, spins, 0))
            kernel = self.context.kernel(self._program, "advance", *ends, *numbers)
            return self.context.launch(kernel, (SIDE, SIDE), queue=queue, wait=wait)

        for _ in lead_in(spins):
            launch(*self._idle)
            self.context.call.clFlush(queue or self.context.queue)
        return launch(source, sink)

    def idle(self, spins: int) -> Handle:
        """Enqueue a step between objects that nothing else uses."""
        return self.step(*self._idle, 0, spins)

    def spins(self, seconds: float) -> int:
        """How many make a step last that long. The queue must have nothing else to do."""

        def work(spins: int) -> None:
            self.context.wait(self.idle(spins))

        return calibrate(("CL", self.kind.name), seconds, work)
