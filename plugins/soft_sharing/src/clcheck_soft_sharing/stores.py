"""The GL side of a shared object: reading and writing its bytes, as CL lays them out."""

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

_TOP_DEPTH24 = 0xFFFFFF


@dataclass(frozen=True, kw_only=True)
class Store(ABC):
    """A GL object's data. Reading and writing need a current context of its share group."""

    name: int
    gl_type: int  # CL.GL_OBJECT_...
    cl_type: int  # CL.MEM_OBJECT_...
    size: tuple[int, ...]  # texels along each axis, or the bytes of a buffer
    format: Format | None = None
    target: int = 0  # of a texture
    level: int = 0

    def blank(self) -> Array:
        """Room for the bytes."""
        texel = self.format.kept_size if self.format else 1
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
        if not self.format.has_stencil:
            self._get(data)
        elif self.format.channel_type == CL.FLOAT:
            data.view(np.uint32)[:] = self._depth_and_stencil()[::2]
        else:
            data.view(np.float32)[:] = (self._depth_and_stencil() >> 8) / _TOP_DEPTH24

    def write(self, data: Array) -> None:
        if self.format.has_stencil:
            depth, data = data.view(np.float32), self._depth_and_stencil()
            if self.format.channel_type == CL.FLOAT:
                data[::2] = depth.view(np.uint32)
            else:
                unit = np.fmin(np.fmax(depth, 0), 1).astype(np.float64)
                data = np.rint(unit * _TOP_DEPTH24).astype(np.uint32) << 8 | data & 0xFF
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

    def _depth_and_stencil(self) -> Array:
        words = np.empty(math.prod(self.size) * self.format.size // 4, np.uint32)
        self._get(words)
        return words

    def _get(self, data: Array) -> None:
        read_texture(self.name, self.binding, self.target, self.level, self.size, self.format, data)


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
        target, format = GL.GL_TEXTURE_2D, self.format
        with temporary_texture(format.sized, *self.size) as name:
            self._copy(self.name, GL.GL_RENDERBUFFER, name, target)
            yield TextureStore(
                name=name,
                gl_type=CL.GL_OBJECT_TEXTURE2D,
                cl_type=self.cl_type,
                size=self.size,
                format=format,
                target=target,
                binding=target,
            )

    def _copy(self, source: int, source_target: int, sink: int, sink_target: int) -> None:
        corner = (0, 0, 0, 0)  # level, x, y, z
        GL.glCopyImageSubData(
            source, source_target, *corner, sink, sink_target, *corner, *self.size, 1
        )
