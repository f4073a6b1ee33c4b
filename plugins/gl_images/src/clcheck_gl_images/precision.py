"""How each channel type converts, and how closely: OpenCL C's "Image Conversion Rules".

A *code* is a channel as it is stored. A *value* is what a kernel reads or writes. Both come in
arrays with one row for each texel.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from clcheck import Array, Rig, to_half

Shape = tuple[int, int]

_WRITE_ERROR = 0.6  # in codes, from the unrounded value
_FLOAT = np.finfo(np.float32)
_SIGNS = np.array([[1], [-1]], np.float32)
_FLOAT_EDGES = (0, 1, np.inf, np.nan, _FLOAT.max, _FLOAT.tiny, _FLOAT.smallest_subnormal)


class Allowed(NamedTuple):
    """The right results: `low` to `high` (NaN asks for NaN), and zero too where `may_flush`.

    -0 equals +0, except where `signed_zero` asks for the ideal result's sign.
    """

    ideal: Array
    low: Array
    high: Array
    may_flush: Array
    signed_zero: Array

    def with_signed_zeros(self, where: ArrayLike) -> "Allowed":
        """The same, with the sign of a zero judged in these places alone."""
        return self._replace(signed_zero=np.broadcast_to(where, self.ideal.shape))

    def map(self, change: Callable[[Array], Array]) -> "Allowed":
        """The same for rearranged texels."""
        return Allowed(*map(change, self))

    def rejects(self, got: Array) -> Array:
        """Which channels are wrong; `got` may be shorter than we are."""
        ideal, low, high, may_flush, signed_zero = (each[: len(got)] for each in self)
        with np.errstate(invalid="ignore"):
            right = (got >= low) & (got <= high)
            if not right.all():
                right |= (np.isnan(got) & np.isnan(low)) | (may_flush & (got == 0))
            if signed_zero.any():
                right &= ~signed_zero | (np.signbit(got) == np.signbit(ideal))
        return np.asarray(~right)


def between(ideal: Array, low: Array, high: Array, may_flush: ArrayLike = False) -> Allowed:
    """An interval around each ideal result."""
    masks = (np.broadcast_to(each, ideal.shape) for each in (may_flush, False))
    return Allowed(ideal, low, high, *masks)


def exactly(ideal: Array, may_flush: ArrayLike = False) -> Allowed:
    """The ideal results alone."""
    return between(ideal, ideal, ideal, may_flush)


class Encoding(ABC):
    """A channel type. `kind` is the suffix of the read_image and write_image that go with it."""

    kind = "f"
    value_type: np.dtype[np.generic] = np.dtype(np.float32)

    def __init__(self, code_type: DTypeLike) -> None:
        self.code_type = np.dtype(code_type)

    @abstractmethod
    def codes(self, rig: Rig, shape: Shape) -> Array:
        """Random codes over the whole range, with its edges."""

    @abstractmethod
    def values(self, rig: Rig, shape: Shape) -> Array:
        """Random values to write, within the range and beyond it, with the edges."""

    @abstractmethod
    def read(self, codes: Array, ulps: float) -> Allowed:
        """What a kernel may read from these codes; normalised ones may be off by `ulps`."""

    @abstractmethod
    def written(self, values: Array) -> Allowed:
        """What may be stored when a kernel writes these values."""

    def kept(self, codes: Array) -> Allowed:
        """The codes that mean the same as these: GL may swap them as it uploads or reads back."""
        return exactly(codes)


class Integer(Encoding):
    """Reads extend, and writes saturate."""

    def __init__(self, code_type: DTypeLike) -> None:
        super().__init__(code_type)
        signed = self.code_type.kind == "i"
        self.kind, self.value_type = ("i", np.dtype("i4")) if signed else ("ui", np.dtype("u4"))
        self._range = np.iinfo(self.code_type.name)

    def codes(self, rig: Rig, shape: Shape) -> Array:
        return _with_edges(rig, rig.random(self.code_type, shape), self._edges())

    def values(self, rig: Rig, shape: Shape) -> Array:
        values = rig.random(self.code_type, shape).astype(self.value_type)
        _scatter(values, 0, lambda count: rig.random(self.value_type, count))
        beyond = (self._range.min - 1, self._range.max + 1, -(2**31), 2**31 - 1)
        return _with_edges(rig, values, [*self._edges(), *beyond])

    def read(self, codes: Array, ulps: float) -> Allowed:
        return exactly(codes.astype(self.value_type))

    def written(self, values: Array) -> Allowed:
        return exactly(values.clip(self._range.min, self._range.max).astype(self.code_type))

    def _edges(self) -> list[int]:
        return [0, 1, -1, self._range.min, self._range.max, self._range.max // 2 + 1]


class Normalized(Encoding):
    """UNORM and SNORM. `top` is the code of 1.0, for all channels or for each."""

    def __init__(self, code_type: DTypeLike, top: int | Sequence[int] = 0) -> None:
        super().__init__(code_type)
        self._signed = self.code_type.kind == "i"
        self._top = np.array(top or np.iinfo(self.code_type.name).max)
        self._bottom = -self._top * self._signed

    def codes(self, rig: Rig, shape: Shape) -> Array:
        top = int(self._top.max())
        edges = [0, 1, top // 2, top // 2 + 1, top - 1, top, -1, -top, -top - 1]
        codes = _with_edges(rig, rig.random(self.code_type, shape), edges)
        return codes if self._signed else codes & self._top.astype(self.code_type)

    def values(self, rig: Rig, shape: Shape) -> Array:
        top = int(self._top.max())
        values = rig.rng.uniform(-1.1 if self._signed else -0.1, 1.1, shape).astype(np.float32)
        _scatter(values, 0, lambda count: rig.random(np.float32, count))
        _scatter(values, 1, lambda count: (rig.rng.integers(-top, top, count) + 0.5) / top)
        ties = np.array([0.35, 0.5, 0.65, 1.5, top - 0.5, top + 1]) / top
        values = _with_edges(rig, values, _both_signs(*_FLOAT_EDGES, 0.5, 2, *ties))
        values[np.isnan(values)] = 1  # NaN has cases of its own
        return values

    def read(self, codes: Array, ulps: float) -> Allowed:
        ideal = np.maximum(codes / self._top, -1)
        size = np.abs(ideal)
        slack = np.where((size == 0) | (size == 1), 0, self._read_error(size, ulps))
        return between(ideal, ideal - slack, ideal + slack)

    def written(self, values: Array) -> Allowed:
        return self._near(_saturated(values, -self._signed) * self._top, _WRITE_ERROR)

    def kept(self, codes: Array) -> Allowed:
        return self._near(np.maximum(codes, self._bottom), 0) if self._signed else exactly(codes)

    def _read_error(self, size: Array, ulps: float) -> Array:
        # Given an int, ldexp would work in half precision.
        return np.asarray(np.ldexp(float(ulps), np.frexp(size)[1] - 1 - _FLOAT.nmant))

    def _near(self, scaled: Array, error: float) -> Allowed:
        low, high = np.ceil(scaled - error), np.minimum(np.floor(scaled + error), self._top)
        # SNORM has two codes for -1.
        low = np.where(low <= self._bottom, self._bottom - self._signed, low)
        return between(*(each.astype(self.code_type) for each in (np.rint(scaled), low, high)))


class Unorm24(Normalized):
    """The specification gives no precision. Near 1 a code is an ulp, so we allow as many codes."""

    def __init__(self) -> None:
        super().__init__(np.uint32, 2**24 - 1)

    def written(self, values: Array) -> Allowed:
        # A product in single precision is off by up to one code itself.
        return self._near(_saturated(values, 0) * self._top, _WRITE_ERROR + 1)

    def _read_error(self, size: Array, ulps: float) -> Array:
        return np.asarray(ulps / self._top)


class SRGB(Normalized):
    """Colour is judged among the codes, after the transfer function; alpha is linear."""

    def __init__(self) -> None:
        super().__init__(np.uint8)

    def read(self, codes: Array, ulps: float) -> Allowed:
        allowed = super().read(codes, ulps)
        for bound, offset in zip(allowed[:3], (0, -0.5, 0.5), strict=True):
            c = ((codes[:, :3] + offset) / 255).clip(0, 1)
            bound[:, :3] = np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)
        return allowed

    def written(self, values: Array) -> Allowed:
        scaled = _saturated(values, 0)
        c = scaled[:, :3]
        scaled[:, :3] = np.where(c < 0.0031308, 12.92 * c, 1.055 * c ** (1 / 2.4) - 0.055)
        return self._near(scaled * 255, _WRITE_ERROR)


class Float(Encoding):
    """Exact, but for subnormals and the payload of a NaN."""

    def __init__(self, code_type: DTypeLike = np.float32) -> None:
        super().__init__(code_type)
        self._range = np.finfo(self.code_type.name)

    def codes(self, rig: Rig, shape: Shape) -> Array:
        limits = (self._range.max, self._range.tiny, self._range.smallest_subnormal)
        edges = _both_signs(0, 1, np.inf, np.nan, *limits, self._range.tiny / 2)
        return _with_edges(rig, rig.random(self.code_type, shape), edges)

    def values(self, rig: Rig, shape: Shape) -> Array:
        return self.codes(rig, shape)

    def read(self, codes: Array, ulps: float) -> Allowed:
        return self.kept(_widened(codes))

    def written(self, values: Array) -> Allowed:
        return self.kept(values)

    def kept(self, codes: Array) -> Allowed:
        with np.errstate(invalid="ignore"):
            values = _widened(codes)
            return exactly(codes, np.abs(values) < _FLOAT.tiny).with_signed_zeros(values == 0)


class Half(Float):
    """Reads are lossless. Writes round to the nearest even or toward zero, and may flush."""

    def __init__(self) -> None:
        super().__init__(np.float16)

    def values(self, rig: Rig, shape: Shape) -> Array:
        values = _widened(rig.random(np.float16, shape))
        dropped = rig.random(np.uint16, shape) >> 3  # the 13 bits that a half lacks
        _scatter(dropped, 1, lambda count: np.full(count, 0x1000))
        bits = values.view(np.uint32)
        bits |= dropped
        _scatter(values, 0, lambda count: rig.random(np.float32, count))
        ties = (65504, 65519, 65520, 1e5, 1 + 2**-11, 1 + 3 * 2**-11, 2**-14, 2**-24, 2**-25, 1e-10)
        return _with_edges(rig, values, _both_signs(*_FLOAT_EDGES, *ties))

    def written(self, values: Array) -> Allowed:
        with np.errstate(invalid="ignore"):
            nearest, cut = _widened(to_half(values)), _widened(to_half(values, toward_zero=True))
            subnormal = np.abs(cut) < self._range.tiny
            low, high = np.minimum(nearest, cut), np.maximum(nearest, cut)
            return between(nearest, low, high, subnormal).with_signed_zeros(values == 0)


class FloatDepth(Float):
    """GL clamps depth as it uploads and reads back, so the data stay between 0 and 1."""

    def codes(self, rig: Rig, shape: Shape) -> Array:
        depths = rig.rng.random(shape).astype(np.float32)
        return _with_edges(rig, depths, [0, 1, 1 - 2**-24, 2**-30, 2**-126])

    def kept(self, codes: Array) -> Allowed:
        return super().kept(codes).with_signed_zeros(False)


def _with_edges(rig: Rig, data: Array, edges: ArrayLike) -> Array:
    """Where there is room, a run of texels holds one edge each, in all of its channels."""
    column = np.asarray(edges).astype(data.dtype).reshape(-1, 1)
    if len(column) < len(data):
        start = rig.rng.integers(len(data) - len(column))
        data[start : start + len(column)] = column
    return data


def _scatter(data: Array, phase: int, make: Callable[[int], Array]) -> None:
    """Replace every seventh element, which reaches each channel in turn."""
    places = data.reshape(-1)[5 + phase :: 7]
    places[:] = make(len(places))


def _both_signs(*edges: float | np.floating) -> Array:
    return np.asarray(np.copysign(np.array(edges, np.float32), _SIGNS))


def _widened(data: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return data.astype(np.float32, copy=False)


def _saturated(values: Array, lowest: int) -> Array:
    with np.errstate(invalid="ignore"):
        return np.where(np.isnan(values), 0, values.astype(np.float64).clip(lowest, 1))
