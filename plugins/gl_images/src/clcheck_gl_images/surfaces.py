"""GL's images: each knows how to allocate, upload and read itself back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from clcheck import CL, GL, Array, GLContext, Rig, Skip
from clcheck.kit.images import random_codes
from clcheck_gl_images.es import codes_of, fetch, gl_lacks
from clcheck_gl_images.formats import Format
from clcheck_gl_images.raw import enum, plain, pointer
from clcheck_gl_images.targets import BUFFER_TEXTURE, FACES, RENDERBUFFER, TEXTURE_2D, Size, Target
from clcheck_gl_images.texels import blank, period_of

_FEW_LAYERS = 32
_DEPTH24_FETCH_ERROR = 2  # codes: a float does not hold each, so a shader may get a neighbour


@contextmanager
def _staging(binding: int, size: int) -> Iterator[int]:
    """Bind a buffer for one pixel transfer."""
    GL.glBindBuffer(binding, name := GL.glGenBuffers(1))
    try:
        GL.glBufferData(binding, size, None, GL.GL_STATIC_COPY)
        yield binding
    finally:
        GL.glDeleteBuffers(1, [name])


@contextmanager
def _if_gl_takes_it(what: str) -> Iterator[None]:
    """Skip if GL does not know a format for this use."""
    try:
        yield
    except GL.GLError as error:
        if error.err != GL.GL_INVALID_ENUM:
            raise
        raise Skip(f"needs a GL {what}") from None


def _repeat(binding: int, period: Array, size: int) -> None:
    """Fill the bound buffer with copies of the period. The GPU makes them, by doubling."""
    done = period.nbytes
    GL.glBufferSubData(binding, 0, done, pointer(period))
    while done < size:
        GL.glCopyBufferSubData(binding, binding, 0, done, min(done, size - done))
        done *= 2


class Buffer:
    """A GL buffer object that starts with these contents."""

    def __init__(self, rig: Rig, contents: Array, gl: GLContext | None = None) -> None:
        self._gl = gl or rig.gl
        self.name, self._size = rig.gl_object("Buffer", gl), contents.nbytes
        GL.glBufferData(self._bound(), contents.nbytes, pointer(contents), GL.GL_DYNAMIC_COPY)

    def upload(self, contents: Array) -> None:
        """Replace the contents, in the same store; shorter ones are repeated."""
        _repeat(self._bound(), contents, self._size)

    def download(self, into: Array) -> Array:
        """Read the contents into the array, and return it."""
        self._gl.read_buffer(self._bound(), into)
        return into

    def _bound(self) -> Any:
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.name)
        return GL.GL_ARRAY_BUFFER


@dataclass(eq=False)
class Surface(ABC):
    """What one CL image shares: a level of a texture or of a face, or a renderbuffer."""

    rig: Rig
    target: Target
    format: Format
    size: Size
    name: int
    level: int = 0
    made_in: GLContext | None = None  # if not in rig.gl
    codes: Array = field(init=False)  # one period of what was last uploaded

    def __post_init__(self) -> None:
        if reason := gl_lacks(self.rig.device, self.target, self.format):
            raise Skip(reason)

    @property
    def gl(self) -> GLContext:
        """A context of its share group."""
        return self.made_in or self.rig.gl

    @property
    def is_fetched(self) -> bool:
        """Whether it is read back through a shader, which may flush subnormals."""
        return self.gl.is_es

    @property
    def slack(self) -> int:
        """By how many codes a read-back may be off."""
        is_inexact = self.is_fetched and self.format.model.type == CL.UNORM_INT24
        return _DEPTH24_FETCH_ERROR * is_inexact

    def fill(self, codes: Array | None = None) -> None:
        """Upload these codes, repeated, or else random ones."""
        if codes is None:
            codes = random_codes(self.format.model, self.rig.rng, period_of(self.size))
        self.codes = codes
        self._upload(np.ascontiguousarray(self.format.packing.pack(codes)))

    def pixels(self) -> Array:
        """All the texels, as GL reads them back."""
        format = self.format
        one = format.packing.pack(np.zeros((1, format.channels), format.model.code_type))
        pixels = blank(self.size, one.shape[1], one.dtype)
        self._download(pixels)
        return pixels

    def download(self) -> Array:
        """All the codes, as GL reads them back."""
        return self.format.packing.unpack(self.pixels())

    @contextmanager
    def attached(self, layer: int = 0) -> Iterator[int]:
        """Bind a framebuffer that has this surface alone, or one layer of it, and give its name."""
        format = self.format
        depth = "DEPTH_STENCIL" if format.has_stencil else "DEPTH"
        point = f"{depth}_ATTACHMENT" if format.is_depth else "COLOR_ATTACHMENT0"
        with self.rig.call.scope():
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, name := GL.glGenFramebuffers(1))
            self.rig.call.defer(GL.glDeleteFramebuffers, 1, [name])
            self._attach(enum(point), layer)
            if format.is_depth:
                GL.glDrawBuffers(1, [GL.GL_NONE])
                GL.glReadBuffer(GL.GL_NONE)
            if GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) != GL.GL_FRAMEBUFFER_COMPLETE:
                raise Skip(f"needs a GL that can render to GL_{format.internal}")
            GL.glViewport(0, 0, *self.size[:2])
            yield name

    @property
    def _transfer(self) -> tuple[int, int]:
        return enum(self.format.layout), enum(self.format.pixel_type)

    def _attach(self, point: int, layer: int) -> None:
        where, image = (GL.GL_FRAMEBUFFER, point), (self.name, self.level)
        if self.target.kind.is_array:
            GL.glFramebufferTextureLayer(*where, *image, layer)
        else:
            GL.glFramebufferTexture2D(*where, enum(self.target.gl), *image)

    @abstractmethod
    def _upload(self, pixels: Array) -> None:
        """Upload these pixels, repeated if there is room for more."""

    @abstractmethod
    def _download(self, pixels: Array) -> None:
        """Read all the pixels back."""


class Texture(Surface):
    """A level of a texture, or of one of its faces."""

    def allocate(self) -> None:
        """Define the level, with no contents."""
        define_level = plain(f"glTexImage{len(self.size)}D")
        internal = enum(self.format.internal)
        define_level(self._bound(), self.level, internal, *self.size, 0, *self._transfer, None)

    def _upload(self, pixels: Array) -> None:
        upload, origin = plain(f"glTexSubImage{len(self.size)}D"), [0] * len(self.size)
        where = (self._bound(), self.level, *origin, *self.size, *self._transfer)
        if len(pixels) == math.prod(self.size) and not self._has_many_layers:
            upload(*where, pointer(pixels))
            return
        total = math.prod(self.size) * pixels[0].nbytes
        with _staging(GL.GL_PIXEL_UNPACK_BUFFER, total) as buffer:
            _repeat(buffer, pixels, total)
            upload(*where, None)

    def stencil(self) -> Array:
        """The stencil of each texel of a 2D texture. ES must be 3.1 or later."""
        if not self.gl.is_es:
            return self.pixels()[:, -1] & 0xFF
        mode = (self._bound(), GL.GL_DEPTH_STENCIL_TEXTURE_MODE)
        GL.glTexParameteri(*mode, GL.GL_STENCIL_INDEX)
        bits = np.vstack([*fetch(self.gl, self.target, self.level, self.size, "ui")])
        GL.glTexParameteri(*mode, GL.GL_DEPTH_COMPONENT)
        return bits[:, 0]

    def _download(self, pixels: Array) -> None:
        if self.gl.is_es:
            self._fetch(pixels)
            return
        download = partial(plain("glGetTexImage"), self._bound(), self.level, *self._transfer)
        if not self._has_many_layers:
            download(pointer(pixels))
            return
        with _staging(GL.GL_PIXEL_PACK_BUFFER, pixels.nbytes) as buffer:
            download(None)
            GL.glGetBufferSubData(buffer, 0, pixels.nbytes, pointer(pixels))

    def _fetch(self, pixels: Array) -> None:
        format, done = self.format, 0
        self._bound()
        for bits in fetch(self.gl, self.target, self.level, self.size, format.model.suffix):
            pixels[done : done + len(bits)] = format.packing.pack(codes_of(format, bits))
            done += len(bits)

    @property
    def _has_many_layers(self) -> bool:
        """Without a buffer in between, NVIDIA's GL waits for the GPU once for each layer."""
        return self.target.kind.has_slices and self.size[-1] > _FEW_LAYERS

    def _bound(self) -> int:
        GL.glBindTexture(enum(self.target.binding), self.name)
        return enum(self.target.gl)


class BufferTexture(Surface):
    """A texture whose texels are in a buffer."""

    is_fetched = False

    def allocate(self) -> None:
        """Give it a buffer."""
        format = self.format
        contents = blank(self.size, format.channels, format.model.code_type)
        self._buffer = Buffer(self.rig, contents, self.gl)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self.name)
        with _if_gl_takes_it(f"with buffer textures of GL_{format.internal}"):
            GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, enum(format.internal), self._buffer.name)

    def _upload(self, pixels: Array) -> None:
        self._buffer.upload(pixels)

    def _download(self, pixels: Array) -> None:
        self._buffer.download(pixels)


class Renderbuffer(Surface):
    """GL cannot upload to one, so its texels come by a blit from a texture."""

    def allocate(self) -> None:
        """Give it storage."""
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self.name)
        with _if_gl_takes_it(f"that can render to GL_{self.format.internal}"):
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, enum(self.format.internal), *self.size)

    def _attach(self, point: int, layer: int) -> None:
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, point, GL.GL_RENDERBUFFER, self.name)

    def _upload(self, pixels: Array) -> None:
        with self.rig.call.scope():
            (source,) = texture(self.rig, TEXTURE_2D, self.format, self.size, gl=self.gl)
            source._upload(pixels)
            _blit(source, self)

    def _download(self, pixels: Array) -> None:
        if self.gl.is_es:
            with self.rig.call.scope():
                (copy,) = texture(self.rig, TEXTURE_2D, self.format, self.size, gl=self.gl)
                _blit(self, copy)
                copy._download(pixels)
            return
        with self.attached():
            GL.glClampColor(GL.GL_CLAMP_READ_COLOR, GL.GL_FALSE)  # or SNORM would lose its sign
            plain("glReadPixels")(0, 0, *self.size, *self._transfer, pointer(pixels))


def _blit(origin: Surface, destination: Surface) -> None:
    with origin.attached() as reading, destination.attached():
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, reading)
        whole = (0, 0, *origin.size)
        part = GL.GL_DEPTH_BUFFER_BIT if origin.format.is_depth else GL.GL_COLOR_BUFFER_BIT
        GL.glBlitFramebuffer(*whole, *whole, part, GL.GL_NEAREST)


def texture(
    rig: Rig,
    target: Target,
    format: Format,
    size: Size,
    levels: range = range(1),
    gl: GLContext | None = None,
) -> list[Texture]:
    """The levels of each face of a new, complete texture. `size` is that of level 0."""
    name, binding = rig.gl_object("Texture", gl), enum(target.binding)
    surfaces = [
        Texture(rig, face, format, target.kind.level_size(size, level), name, level, gl)
        for face in (FACES if target.is_face else [target])
        for level in levels
    ]
    for each in surfaces:
        each.allocate()
    # An integer texture is complete only with these filters.
    shrink = GL.GL_NEAREST_MIPMAP_NEAREST if len(levels) > 1 else GL.GL_NEAREST
    GL.glTexParameteri(binding, GL.GL_TEXTURE_MIN_FILTER, shrink)
    GL.glTexParameteri(binding, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)
    if target.mipmapped:
        GL.glTexParameteri(binding, GL.GL_TEXTURE_BASE_LEVEL, levels[0])
        GL.glTexParameteri(binding, GL.GL_TEXTURE_MAX_LEVEL, levels[-1])
    return surfaces


def allocate(
    rig: Rig, target: Target, format: Format, size: Size, gl: GLContext | None = None
) -> Surface:
    """A new object of any target, with one level and no contents."""
    surface: BufferTexture | Renderbuffer
    if target is BUFFER_TEXTURE:
        surface = BufferTexture(rig, target, format, size, rig.gl_object("Texture", gl), made_in=gl)
    elif target is RENDERBUFFER:
        surface = Renderbuffer(
            rig, target, format, size, rig.gl_object("Renderbuffer", gl), made_in=gl
        )
    else:
        faces = texture(rig, target, format, size, gl=gl)
        return next(face for face in faces if face.target is target)
    surface.allocate()
    return surface


def filled(
    rig: Rig, target: Target, format: Format, size: Size, gl: GLContext | None = None
) -> Surface:
    """A new object with random contents."""
    surface = allocate(rig, target, format, size, gl)
    surface.fill()
    return surface


def largest_size(rig: Rig, target: Target) -> Size:
    """The longest that both GL and the device allow each side to be."""
    is_fetched = rig.gl.is_es and target is not BUFFER_TEXTURE
    gl_limits = [target.gl_limit] * len(target.kind.axes)
    if target.kind.is_array:
        gl_limits[-1] = "MAX_ARRAY_TEXTURE_LAYERS"
    gl_sides = [int(GL.glGetIntegerv(enum(limit))) for limit in gl_limits]
    if is_fetched:  # then each slice is drawn to a renderbuffer
        most = int(GL.glGetIntegerv(GL.GL_MAX_RENDERBUFFER_SIZE))
        viewport = GL.glGetIntegerv(GL.GL_MAX_VIEWPORT_DIMS).tolist()
        gl_sides[:2] = map(min, gl_sides, viewport, (most, most))
    return tuple(map(min, gl_sides, target.kind.largest(rig.device)))
