"""Finds the store behind a GL name, or the reason why it cannot be shared."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from clcheck import CL, GL
from clcheck_soft_sharing.answers import Refusal, require
from clcheck_soft_sharing.formats import Format, formats, gl
from clcheck_soft_sharing.multisample import STRIDE, MultisampleStore
from clcheck_soft_sharing.reading import bound
from clcheck_soft_sharing.stores import BufferStore, RenderbufferStore, Store, TextureStore

_FACES = [f"CUBE_MAP_{sign}_{axis}" for axis in "XYZ" for sign in ("POSITIVE", "NEGATIVE")]


@dataclass(frozen=True)
class _Target:
    gl_type: int
    cl_type: int
    axes: int
    shrinking_axes: int  # those that halve from level to level


_TARGETS = {
    "1D": _Target(CL.GL_OBJECT_TEXTURE1D, CL.MEM_OBJECT_IMAGE1D, 1, 1),
    "1D_ARRAY": _Target(CL.GL_OBJECT_TEXTURE1D_ARRAY, CL.MEM_OBJECT_IMAGE1D_ARRAY, 2, 1),
    "BUFFER": _Target(CL.GL_OBJECT_TEXTURE_BUFFER, CL.MEM_OBJECT_IMAGE1D_BUFFER, 1, 0),
    "2D": _Target(CL.GL_OBJECT_TEXTURE2D, CL.MEM_OBJECT_IMAGE2D, 2, 2),
    "RECTANGLE": _Target(CL.GL_OBJECT_TEXTURE2D, CL.MEM_OBJECT_IMAGE2D, 2, 0),
    "2D_ARRAY": _Target(CL.GL_OBJECT_TEXTURE2D_ARRAY, CL.MEM_OBJECT_IMAGE2D_ARRAY, 3, 2),
    "3D": _Target(CL.GL_OBJECT_TEXTURE3D, CL.MEM_OBJECT_IMAGE3D, 3, 3),
    "2D_MULTISAMPLE": _Target(CL.GL_OBJECT_TEXTURE2D, CL.MEM_OBJECT_IMAGE2D_ARRAY, 2, 0),
    "2D_MULTISAMPLE_ARRAY": _Target(
        CL.GL_OBJECT_TEXTURE2D_ARRAY, CL.MEM_OBJECT_IMAGE2D_ARRAY, 3, 0
    ),
    **{face: _Target(CL.GL_OBJECT_TEXTURE2D, CL.MEM_OBJECT_IMAGE2D, 2, 2) for face in _FACES},
}


@cache
def _targets() -> dict[int, _Target]:
    return {gl(f"TEXTURE_{name}"): target for name, target in _TARGETS.items()}


def buffer(name: int) -> Store:
    """A buffer object's store."""
    require(GL.glIsBuffer(name), CL.INVALID_GL_OBJECT)
    size = ctypes.c_int64()
    with bound("Buffer", GL.GL_COPY_READ_BUFFER, name):
        GL.glGetBufferParameteri64v(GL.GL_COPY_READ_BUFFER, GL.GL_BUFFER_SIZE, size)
    require(size.value, CL.INVALID_GL_OBJECT)
    return BufferStore(
        name=name,
        gl_type=CL.GL_OBJECT_BUFFER,
        cl_type=CL.MEM_OBJECT_BUFFER,
        size=(size.value,),
        buffer=name,
    )


def renderbuffer(name: int) -> Store:
    """A renderbuffer's store."""
    require(GL.glIsRenderbuffer(name), CL.INVALID_GL_OBJECT)
    ask = partial(_integer, GL.glGetRenderbufferParameteriv, GL.GL_RENDERBUFFER)
    with bound("Renderbuffer", GL.GL_RENDERBUFFER, name):
        size = (ask("RENDERBUFFER_WIDTH"), ask("RENDERBUFFER_HEIGHT"))
        require(all(size), CL.INVALID_GL_OBJECT)
        require(not ask("RENDERBUFFER_SAMPLES"), CL.INVALID_OPERATION)
        format = _format(ask("RENDERBUFFER_INTERNAL_FORMAT"), ask("RENDERBUFFER_RED_SIZE"))
    return RenderbufferStore(
        name=name,
        gl_type=CL.GL_OBJECT_RENDERBUFFER,
        cl_type=CL.MEM_OBJECT_IMAGE2D,
        size=size,
        format=format,
    )


def texture(target: int, level: int, name: int, *, must_be_complete: bool = True) -> Store:
    """The store of one level of a texture."""
    require(target in _targets(), CL.INVALID_VALUE)
    require(GL.glIsTexture(name), CL.INVALID_GL_OBJECT)
    kind, faces = _targets()[target], [gl(f"TEXTURE_{face}") for face in _FACES]
    binding = GL.GL_TEXTURE_CUBE_MAP if target in faces else target
    try:
        GL.glBindTexture(binding, name)
    except GL.GLError:  # it is a texture of another target
        raise Refusal(CL.INVALID_GL_OBJECT) from None
    with bound("Texture", binding, name):
        if target == GL.GL_TEXTURE_BUFFER:
            require(level == 0, CL.INVALID_MIP_LEVEL)
            return _buffer_texture(name)
        if target in (GL.GL_TEXTURE_2D_MULTISAMPLE, GL.GL_TEXTURE_2D_MULTISAMPLE_ARRAY):
            require(level == 0, CL.INVALID_MIP_LEVEL)
            return _multisample_texture(target, name)
        if must_be_complete:
            levels = _complete_levels(binding, faces if target in faces else [target])
            require(level in levels, CL.INVALID_MIP_LEVEL)
        internal, size = _image(target, level)
        require(all(size), CL.INVALID_GL_OBJECT)
        format = _format(internal, _of_level(target, level, "RED_SIZE"))
    return TextureStore(
        name=name,
        gl_type=kind.gl_type,
        cl_type=kind.cl_type,
        size=size,
        format=format,
        target=target,
        level=level,
        binding=binding,
    )


def still_there(store: Store) -> bool:
    """Whether the object has been neither deleted nor redefined since it was shared."""
    if not store.gl_type:  # the sibling of an EGL image is the emulation's own
        return True
    try:
        if store.target:
            return store == texture(store.target, store.level, store.name, must_be_complete=False)
        return store == (renderbuffer if store.format else buffer)(store.name)
    except Refusal:
        return False


def _buffer_texture(name: int) -> Store:
    target = GL.GL_TEXTURE_BUFFER
    ask = partial(_of_level, target, 0)
    behind = buffer(ask("BUFFER_DATA_STORE_BINDING"))
    require(ask("WIDTH"), CL.INVALID_GL_OBJECT)
    return BufferStore(
        name=name,
        gl_type=_targets()[target].gl_type,
        cl_type=_targets()[target].cl_type,
        size=(ask("WIDTH"),),
        format=_format(ask("INTERNAL_FORMAT"), ask("RED_SIZE")),
        target=target,
        buffer=behind.name,
        offset=ask("BUFFER_OFFSET"),
    )


def _multisample_texture(target: int, name: int) -> Store:
    internal, size = _image(target, 0)
    require(all(size), CL.INVALID_GL_OBJECT)
    samples, layers = _of_level(target, 0, "SAMPLES"), (*size, 0)[2]
    require(samples <= STRIDE, CL.OUT_OF_RESOURCES)
    return MultisampleStore(
        name=name,
        gl_type=_targets()[target].gl_type,
        cl_type=_targets()[target].cl_type,
        size=(*size[:2], max(layers - 1, 0) * STRIDE + samples),
        format=_format(internal, _of_level(target, 0, "RED_SIZE")),
        target=target,
        samples=samples,
        layers=layers,
    )


def _complete_levels(binding: int, faces: list[int]) -> range:
    """The levels from the base to GL's q, if the bound texture is complete by GL's rules."""

    def ask(name: str) -> int:
        return _integer(GL.glGetTexParameteriv, binding, f"TEXTURE_{name}")

    base, last = ask("BASE_LEVEL"), ask("MAX_LEVEL")
    if immutable := ask("IMMUTABLE_LEVELS"):
        base = min(base, immutable - 1)
        last = max(base, min(last, immutable - 1))
    internal, size = _image(faces[0], base)
    require(all(size), CL.INVALID_GL_OBJECT)
    shrinking = _targets()[faces[0]].shrinking_axes
    levels = range(base, min(base + max(size[:shrinking], default=1).bit_length(), last + 1))

    minify, magnify = ask("MIN_FILTER"), ask("MAG_FILTER")
    mipmapped = minify not in (GL.GL_NEAREST, GL.GL_LINEAR)
    require(levels or not mipmapped, CL.INVALID_GL_OBJECT)
    for step in range(len(levels) if mipmapped else 1):
        halved = (*(max(side >> step, 1) for side in size[:shrinking]), *size[shrinking:])
        for face in faces:
            require(_image(face, base + step) == (internal, halved), CL.INVALID_GL_OBJECT)
    if internal in formats() and formats()[internal].integer:
        nearest = (GL.GL_NEAREST, GL.GL_NEAREST_MIPMAP_NEAREST)
        require(minify in nearest and magnify in nearest, CL.INVALID_GL_OBJECT)
    return levels


def _image(target: int, level: int) -> tuple[int, tuple[int, ...]]:
    """The internal format and the size."""
    axes = ("WIDTH", "HEIGHT", "DEPTH")[: _targets()[target].axes]
    size = tuple(_of_level(target, level, axis) for axis in axes)
    return _of_level(target, level, "INTERNAL_FORMAT"), size


def _format(internal: int, red_bits: int) -> Format:
    # For the unsized GL_RGBA, GL may have chosen another depth than the table's.
    listed = internal in formats() and (internal != GL.GL_RGBA or red_bits == 8)
    require(listed, CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)
    return formats()[internal]


def _of_level(target: int, level: int, name: str) -> int:
    return _integer(partial(GL.glGetTexLevelParameteriv, target), level, f"TEXTURE_{name}")


def _integer(query: Callable[..., object], subject: int, name: str) -> int:
    value = ctypes.c_int32()
    query(subject, gl(name), value)
    return value.value
