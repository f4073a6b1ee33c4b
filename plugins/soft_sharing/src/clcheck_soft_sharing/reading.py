"""Reads a buffer's or a texture's bytes unchanged, in a desktop context or one of ES 3.2."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from clcheck import GL, Array
from clcheck_soft_sharing.formats import Format, gl

# By the bytes of a texel: an integer format that it can be copied to, and that one's code.
_CARRIERS = {
    1: ("R8UI", np.uint8),
    2: ("R16UI", np.uint16),
    4: ("R32UI", np.uint32),
    8: ("RG32UI", np.uint32),
    16: ("RGBA32UI", np.uint32),
}


def is_es() -> bool:
    """Whether the current context is one of OpenGL ES."""
    return bool(GL.glGetString(GL.GL_VERSION).startswith(b"OpenGL ES"))


@contextmanager
def bound(kind: str, target: int, name: int) -> Iterator[None]:
    """Bind a "Texture", "Buffer" or "Renderbuffer" briefly: a binding would keep it alive."""
    bind = getattr(GL, f"glBind{kind}")
    bind(target, name)
    try:
        yield
    finally:
        bind(target, 0)


@contextmanager
def temporary(kind: str) -> Iterator[int]:
    """A name of that kind, until the block ends."""
    name = int(getattr(GL, f"glGen{kind}s")(1))
    try:
        yield name
    finally:
        getattr(GL, f"glDelete{kind}s")(1, [name])


@contextmanager
def temporary_texture(internal: int, width: int, height: int) -> Iterator[int]:
    """A complete 2D texture, until the block ends."""
    with temporary("Texture") as name:
        with bound("Texture", GL.GL_TEXTURE_2D, name):
            if internal == GL.GL_RGBA:  # which is unsized
                define, pixels = GL.glTexImage2D.wrappedOperation, (GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
                define(GL.GL_TEXTURE_2D, 0, internal, width, height, 0, *pixels, None)
            else:
                GL.glTexStorage2D(GL.GL_TEXTURE_2D, 1, internal, width, height)
            for filter in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, filter, GL.GL_NEAREST)
        yield name


def address_of(data: Array) -> ctypes.c_void_p:
    """PyOpenGL would convert an array to the transfer type; it leaves a pointer alone."""
    return ctypes.c_void_p(data.ctypes.data)


def read_buffer(name: int, offset: int, data: Array) -> None:
    """Fill `data` from a buffer."""
    source, copy = GL.GL_COPY_READ_BUFFER, GL.GL_COPY_WRITE_BUFFER
    with bound("Buffer", source, name):
        if not is_es():
            GL.glGetBufferSubData(source, offset, data.nbytes, data)
            return
        # A copy is mapped, since the application may have mapped the buffer, or forbidden that.
        with temporary("Buffer") as staging, bound("Buffer", copy, staging):
            GL.glBufferData(copy, data.nbytes, None, GL.GL_STREAM_READ)
            GL.glCopyBufferSubData(source, copy, offset, 0, data.nbytes)
            mapped = GL.glMapBufferRange(copy, 0, data.nbytes, GL.GL_MAP_READ_BIT)
            ctypes.memmove(data.ctypes.data, mapped, data.nbytes)
            GL.glUnmapBuffer(copy)


def read_texture(
    name: int,
    binding: int,
    target: int,
    level: int,
    size: tuple[int, ...],
    format: Format,
    data: Array,
) -> None:
    """Fill `data` from one level of a texture or of a face, as `format.transfer` lays it out."""
    from OpenGL.raw.GL.VERSION.GL_1_0 import glGetTexImage  # the wrapper knows too few types

    if not is_es():
        with bound("Texture", binding, name):
            glGetTexImage(target, level, *format.transfer, address_of(data))
        return
    width, height, depth = (*size, 1)[:3]
    carrier, code = _CARRIERS[format.size]
    as_it_is = format.is_depth or not format.is_sized  # depth by GL_NV_read_depth_stencil
    internal = format.internal if as_it_is else gl(carrier)
    face = target - GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X if binding != target else 0
    with temporary_texture(internal, width, height) as copy:
        for z, slice in enumerate(data.view(np.uint8).reshape(depth, -1), face):
            ends = (name, binding, level, 0, 0, z, copy, GL.GL_TEXTURE_2D, 0, 0, 0, 0)
            GL.glCopyImageSubData(*ends, width, height, 1)
            if as_it_is:
                _read_pixels(copy, format.attachment, width, height, format.transfer, slice)
                continue
            words = np.empty((width * height, 4), np.uint32)
            transfer = (GL.GL_RGBA_INTEGER, GL.GL_UNSIGNED_INT)
            _read_pixels(copy, GL.GL_COLOR_ATTACHMENT0, width, height, transfer, words)
            slice.view(code)[:] = words[:, : max(format.size // 4, 1)].ravel()


@contextmanager
def attached(texture: int, attachment: int) -> Iterator[None]:
    """Bind a framebuffer that has this 2D texture alone."""
    with temporary("Framebuffer") as framebuffer:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, attachment, GL.GL_TEXTURE_2D, texture, 0)
        yield


def _read_pixels(
    texture: int, attachment: int, width: int, height: int, transfer: tuple[int, int], data: Array
) -> None:
    from OpenGL.raw.GL.VERSION.GL_1_0 import glReadPixels

    with attached(texture, attachment):
        glReadPixels(0, 0, width, height, *transfer, address_of(data))
