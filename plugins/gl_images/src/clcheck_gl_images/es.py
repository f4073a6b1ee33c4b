"""What OpenGL ES lacks, and how a texture is read back there.

ES has no glGetTexImage, and glReadPixels serves only the formats that it can render to. So a shader
fetches each texel and writes its bits to an RGBA32UI renderbuffer, which any ES 3 reads exactly.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from string import Template

import numpy as np

from clcheck import CL, GL, Array, Device, GLContext, Requirement, opengl, opengl_es, predicate
from clcheck_gl_images.formats import Format
from clcheck_gl_images.programs import source
from clcheck_gl_images.raw import enum, plain, pointer
from clcheck_gl_images.shading import PREFIXES, draw, quad
from clcheck_gl_images.targets import BUFFER_TEXTURE, FACES, Size, Target, padded

_DESKTOP_ONLY = ("TEXTURE_1D", "TEXTURE_1D_ARRAY", "TEXTURE_RECTANGLE", "UNSIGNED_INT_8_8_8_8_REV")
_SHAPES = {"TEXTURE_2D_ARRAY": "2DArray", "TEXTURE_3D": "3D", "TEXTURE_CUBE_MAP": "Cube"}
_BAND = 1 << 18  # texels that the host converts at once
_NORM16 = (CL.UNORM_INT16, CL.SNORM_INT16)


def on_es(least: str, *extensions: str) -> Requirement:
    """Any desktop GL, or this much of ES."""
    return opengl(es=opengl_es(least, *extensions))


def desktop_only(why: str) -> Requirement:
    """Any desktop GL, and no ES."""
    return opengl(es=predicate(f"desktop OpenGL: {why}", lambda device: False))


@cache
def gl_needs(target: Target, format: Format | None = None) -> tuple[Requirement, ...]:
    """What it takes for GL to have such an object."""
    names = (target.gl, format and format.pixel_type)
    needs = [desktop_only(f"ES has no GL_{name}") for name in names if name in _DESKTOP_ONLY]
    if target is BUFFER_TEXTURE or target.is_multisample:
        needs.append(on_es("3.2"))
    if format and format.model.type in _NORM16 and not format.is_depth:
        needs.append(on_es("3.0", "GL_EXT_texture_norm16"))
    return tuple(needs)


def gl_lacks(device: Device, target: Target, format: Format | None = None) -> str | None:
    """The first of those needs that is not met."""
    return next(filter(None, (need.missing(device) for need in gl_needs(target, format))), None)


def fetch(gl: GLContext, target: Target, level: int, size: Size, suffix: str) -> Iterator[Array]:
    """The bits of the bound texture's colours: four uints for each texel, some rows at a time."""
    binding, (width, height, slices) = enum(target.binding), padded(size, 1)
    fragment = Template(source("shaders/fetch.frag")).substitute(
        sampler=f"{PREFIXES[suffix]}sampler{_SHAPES.get(target.binding, '2D')}",
        is_face=int(target.is_face),
        axes="xyz"[: len(size)],
        as_bits="floatBitsToUint" if suffix == "f" else "uvec4",
    )
    base = int(GL.glGetTexParameteriv(binding, GL.GL_TEXTURE_BASE_LEVEL))
    band, transfer = max(_BAND // width, 1), (GL.GL_RGBA_INTEGER, GL.GL_UNSIGNED_INT)
    with _canvas(width, height), quad(gl, fragment) as program:
        for layer in [FACES.index(target)] if target.is_face else range(slices):
            draw(program, layer=layer, level=level - base)
            for row in range(0, height, band):
                rows = min(band, height - row)
                bits = np.empty((width * rows, 4), np.uint32)
                plain("glReadPixels")(0, row, width, rows, *transfer, pointer(bits))
                yield bits


def codes_of(format: Format, bits: Array) -> Array:
    """The codes whose colours have these bits."""
    model = format.model
    colours = bits.view(model.colour_type)[:, : format.channels]
    if model.is_normalized:
        colours = colours.astype(np.float64)
        if model.is_srgb:
            colours[:, :3] = _nearest_srgb_codes(format, colours[:, :3]) / 255
        colours = np.rint(colours * model.code_range[1])
    with np.errstate(invalid="ignore"):
        return np.ascontiguousarray(colours, model.code_type)


def _nearest_srgb_codes(format: Format, linear: Array) -> Array:
    borders = format.model.colours(np.repeat(np.arange(255)[:, None] + 0.5, 4, axis=1))[:, 0]
    return np.searchsorted(borders, linear)


@contextmanager
def _canvas(width: int, height: int) -> Iterator[None]:
    """Draw to, and read from, a new RGBA32UI renderbuffer. The textures stay bound."""
    GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, canvas := GL.glGenRenderbuffers(1))
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer := GL.glGenFramebuffers(1))
    try:
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_RGBA32UI, width, height)
        where = (GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0)
        GL.glFramebufferRenderbuffer(*where, GL.GL_RENDERBUFFER, canvas)
        GL.glViewport(0, 0, width, height)
        yield
    finally:
        GL.glDeleteFramebuffers(1, [framebuffer])
        GL.glDeleteRenderbuffers(1, [canvas])
