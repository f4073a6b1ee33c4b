"""Random texels over the whole range of a format, with the values that drivers get wrong."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from clcheck.cl.constants import CL
from clcheck.kit.images.formats import Format
from clcheck.kit.types import Array

if TYPE_CHECKING:
    from numpy.random import Generator

Shape = tuple[int, int]

_FLOAT = np.finfo(np.float32)
_FLOAT_EDGES = (0, 1, np.inf, np.nan, _FLOAT.max, _FLOAT.tiny, _FLOAT.smallest_subnormal)
_DEPTH_EDGES = (0, 1, 1 - 2**-24, 2**-30, 2**-126)
_HALF_OVERFLOWS = (65504, 65519, 65520, 1e5)
_HALF_TIES = (1 + 2**-11, 1 + 3 * 2**-11)
_HALF_UNDERFLOWS = (2**-14, 2**-24, 2**-25, 1e-10)


def random_codes(format: Format, rng: "Generator", count: int) -> Array:
    """Codes to store, one row for each texel. From 17 texels on, they include the format's edges.

    Floats include NaN, infinities and subnormals, but depths stay between 0 and 1.

    :param format: the image's.
    :param rng: the case's generator, `rig.rng`.
    :param count: the number of texels.
    """
    shape = (count, format.channels)
    if format.is_floating:
        return _floats(format, rng, shape)
    codes = _with_edges(rng, _bits(rng, format.code_type, shape), _code_edges(format))
    if format.code_type.kind == "u":
        codes &= format.code_range[1].astype(format.code_type)
    return codes


def random_colours(format: Format, rng: "Generator", count: int) -> Array:
    """Colours to write, four components for each texel, within the format's range and beyond it.

    From 35 texels on, they include its edges and rounding ties. A normalized format gets no NaN,
    whose conversion depends on the version.

    :param format: the image's.
    :param rng: the case's generator, `rig.rng`.
    :param count: the number of texels.
    """
    shape = (count, 4)
    if format.is_normalized:
        return _normalized_colours(format, rng, shape)
    if format.type == CL.HALF_FLOAT:
        return _half_colours(rng, shape)
    if format.type == CL.FLOAT:
        return _floats(format, rng, shape)
    return _integer_colours(format, rng, shape)


def _code_edges(format: Format) -> list[int]:
    top = int(format.code_range[1].max())
    return [0, 1, top // 2, top // 2 + 1, top - 1, top, -1, -top, -top - 1]


def _floats(format: Format, rng: "Generator", shape: Shape) -> Array:
    if format.is_depth:
        return _with_edges(rng, rng.random(shape).astype(format.code_type), _DEPTH_EDGES)
    limits = np.finfo(format.code_type)
    small = (limits.tiny, limits.tiny / 2, limits.smallest_subnormal)
    edges = _both_signs(0, 1, np.inf, np.nan, limits.max, *small)
    return _with_edges(rng, _bits(rng, format.code_type, shape), edges)


def _integer_colours(format: Format, rng: "Generator", shape: Shape) -> Array:
    colours = _bits(rng, format.code_type, shape).astype(format.colour_type)
    _scatter(colours, 0, lambda count: _bits(rng, format.colour_type, count))
    limits = np.iinfo(format.code_type)
    beyond = (limits.min - 1, limits.max + 1, -(2**31), 2**31 - 1)
    return _with_edges(rng, colours, [*_code_edges(format), *beyond])


def _normalized_colours(format: Format, rng: "Generator", shape: Shape) -> Array:
    top = int(format.code_range[1].max())
    least = -1 if format.code_type.kind == "i" else 0
    colours = rng.uniform(least - 0.1, 1.1, shape).astype(np.float32)
    _scatter(colours, 0, lambda count: _bits(rng, np.float32, count))
    _scatter(colours, 1, lambda count: (rng.integers(-top, top, count) + 0.5) / top)
    ties = np.array([0.35, 0.5, 0.65, 1.5, top - 0.5, top + 1]) / top
    colours = _with_edges(rng, colours, _both_signs(*_FLOAT_EDGES, 0.5, 2, *ties))
    colours[np.isnan(colours)] = 1
    return colours


def _half_colours(rng: "Generator", shape: Shape) -> Array:
    with np.errstate(invalid="ignore"):
        colours = _bits(rng, np.float16, shape).astype(np.float32)
    dropped = _bits(rng, np.uint16, shape) >> 3  # the 13 bits that a half lacks
    _scatter(dropped, 1, lambda count: np.full(count, 0x1000))  # a tie
    colours.view(np.uint32)[...] |= dropped
    _scatter(colours, 0, lambda count: _bits(rng, np.float32, count))
    edges = _both_signs(*_FLOAT_EDGES, *_HALF_OVERFLOWS, *_HALF_TIES, *_HALF_UNDERFLOWS)
    return _with_edges(rng, colours, edges)


def _bits(rng: "Generator", dtype: DTypeLike, shape: int | Shape) -> Array:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    words = rng.bit_generator.random_raw(-(-size // 8))
    return np.asarray(words).view(np.uint8)[:size].view(dtype).reshape(shape)


def _with_edges(rng: "Generator", texels: Array, edges: ArrayLike) -> Array:
    """Where there is room, a run of texels holds one edge each, in all of its channels."""
    column = np.asarray(edges).astype(texels.dtype).reshape(-1, 1)
    if len(column) < len(texels):
        start = rng.integers(len(texels) - len(column))
        texels[start : start + len(column)] = column
    return texels


def _scatter(texels: Array, phase: int, make: Callable[[int], Array]) -> None:
    """Replace every seventh element, which reaches each channel in turn."""
    places = texels.reshape(-1)[5 + phase :: 7]
    places[:] = make(len(places))


def _both_signs(*edges: float | np.floating) -> Array:
    signs = np.array([[1], [-1]], np.float32)
    return np.asarray(np.copysign(np.array(edges, np.float32), signs))
