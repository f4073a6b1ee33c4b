"""The GL side of a shared object: reading and writing its bytes, tightly packed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from clcheck import CL, GL, Array
from clcheck_soft_sharing.formats import Format
from clcheck_soft_sharing.reading import (
    address_of,
    bound,
    read_buffer,
    read_texture,
    temporary,
    temporary_texture,
)


@dataclass(frozen=True, kw_only=True)
class Store(ABC):
    """A GL object's data. Reading and writing need a current context of its share group."""

    name: int
    gl_type: int  # CL.GL_OBJECT_..., or 0 for an EGL image
    cl_type: int  # CL.MEM_OBJECT_...
    size: tuple[int, ...]  # texels along each axis, or the bytes of a buffer
    format: Format | None = None
    target: int = 0  # of a texture
    level: int = 0

    def blank(self) -> Array:
        """Room for the bytes."""
        texel = self.format.size if self.format else 1
        return np.zeros(math.prod(self.size) * texel, np.uint8)

    @abstractmethod
    def read(self, data: Array) -> None:
        """Fill `data` from GL."""

    @abstractmethod
    def write(self, data: Array) -> None:
        """Give `data` to GL."""


@dataclass(frozen=True, kw_only=True)
class BufferStore(Store):
    """A buffer, or the part of one that a buffer texture shows."""

    buffer: int
    offset: int = 0

    def read(self, data: Array) -> None:
        read_buffer(self.buffer, self.offset, data)

    def write(self, data: Array) -> None:
        # Through a second buffer, as glBufferSubData is refused for immutable storage.
        with (
            temporary("Buffer") as source,
            bound("Buffer", GL.GL_COPY_READ_BUFFER, source),
            bound("Buffer", GL.GL_COPY_WRITE_BUFFER, self.buffer),
        ):
            GL.glBufferData(GL.GL_COPY_READ_BUFFER, data.nbytes, data, GL.GL_STREAM_COPY)
            targets = (GL.GL_COPY_READ_BUFFER, GL.GL_COPY_WRITE_BUFFER)
            GL.glCopyBufferSubData(*targets, 0, self.offset, data.nbytes)


@dataclass(frozen=True, kw_only=True)
class TextureStore(Store):
    """One level of a texture, or of one cube face."""

    format: Format
    binding: int  # the target, or GL_TEXTURE_CUBE_MAP for a face

    def read(self, data: Array) -> None:
        where = (self.name, self.binding, self.target, self.level)
        read_texture(*where, self.size, self.format, data)

    def write(self, data: Array) -> None:
        origin = [0] * len(self.size)
        # Beneath the wrapper, which knows too few types.
        put = getattr(GL, f"glTexSubImage{len(self.size)}D").wrappedOperation
        with bound("Texture", self.binding, self.name):
            put(
                self.target,
                self.level,
                *origin,
                *self.size,
                *self.format.transfer,
                address_of(data),
            )


@dataclass(frozen=True, kw_only=True)
class RenderbufferStore(Store):
    """A renderbuffer. It is copied by way of a texture: glReadPixels and blits convert."""

    format: Format

    def read(self, data: Array) -> None:
        with self._as_texture() as texture:
            texture.read(data)

    def write(self, data: Array) -> None:
        with self._as_texture() as texture:
            texture.write(data)
            self._copy(texture.name, texture.target, self.name, GL.GL_RENDERBUFFER)

    @contextmanager
    def _as_texture(self) -> Iterator[TextureStore]:
        with temporary_store(self.format, self.size) as texture:
            self._copy(self.name, GL.GL_RENDERBUFFER, texture.name, texture.target)
            yield texture

    def _copy(self, source: int, source_target: int, sink: int, sink_target: int) -> None:
        corner = (0, 0, 0, 0)  # level, x, y, z
        GL.glCopyImageSubData(
            source, source_target, *corner, sink, sink_target, *corner, *self.size, 1
        )


@contextmanager
def temporary_store(format: Format, size: tuple[int, ...]) -> Iterator[TextureStore]:
    """That of a new 2D texture, until the block ends."""
    with temporary_texture(format.internal, *size) as name:
        yield TextureStore(
            name=name,
            gl_type=CL.GL_OBJECT_TEXTURE2D,
            cl_type=CL.MEM_OBJECT_IMAGE2D,
            size=size,
            format=format,
            target=GL.GL_TEXTURE_2D,
            binding=GL.GL_TEXTURE_2D,
        )
