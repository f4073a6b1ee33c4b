"""OpenCL's arithmetic on the host: conversions, ulps, subnormals, bits and edge values."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from clcheck.kit.compare import bits_of, expect_same_bits, same_bits
from clcheck.kit.rounding import Rounding, to_float, to_whole
from clcheck.kit.types import Array, Type, type_of
from clcheck.kit.ulps import Exact, ulp_error

__all__ = [
    "Exact",
    "Rounding",
    "bits_of",
    "convert",
    "edge_values",
    "expect_same_bits",
    "flush",
    "in_range",
    "is_subnormal",
    "same_bits",
    "ulp_error",
]


def convert(
    values: ArrayLike, to: Type | str, rounding: Rounding | None = None, *, saturate: bool = False
) -> Array:
    """Exactly what `convert_<to>[_sat][_<rounding>]` gives, between any two scalar types.

    `convert(np.float32([2.5, 300]), "uchar", Rounding.NEAREST_EVEN, saturate=True)` is [2, 255].

    :param values: numbers of a type that OpenCL C has.
    :param to: the type of the results.
    :param rounding: by default toward zero for an integer type, and else to the nearest even.
    :param saturate: clamp to an integer type's range, with 0 for NaN. Without it, integers wrap.
        Floats are clamped either way, but a device may give anything unless they are `in_range`.
    """
    values, to = np.asarray(values), type_of(to)
    source = type_of(values.dtype)
    if to.is_float:
        if saturate:
            raise ValueError(f"a conversion to {to} cannot saturate")
        return to_float(values, to.dtype, rounding or Rounding.NEAREST_EVEN)
    low, high = to.range
    if source.is_float:
        whole = to_whole(values, rounding or Rounding.TOWARD_ZERO)
        # A double cannot hold the greatest 64-bit integer, but it holds the one after.
        too_high = whole >= float(high + 1)
        fitting = np.where(too_high | np.isnan(whole), 0, np.maximum(whole, float(low)))
        return np.where(too_high, to.dtype.type(high), fitting.astype(to.dtype))
    if saturate:
        least, greatest = max(low, source.range[0]), min(high, source.range[1])
        values = np.clip(values, source.dtype.type(least), source.dtype.type(greatest))
    return np.asarray(values).astype(to.dtype)


def in_range(values: ArrayLike, to: Type | str, rounding: Rounding | None = None) -> Array:
    """Where floats, once rounded, fit an integer type. Elsewhere only `_sat` is specified.

    :param values: halves, floats or doubles.
    :param to: the integer type.
    :param rounding: by default toward zero.
    """
    low, high = type_of(to).range
    whole = to_whole(np.asarray(values), rounding or Rounding.TOWARD_ZERO)
    return np.asarray((whole >= float(low)) & (whole < float(high + 1)))


def is_subnormal(values: Array) -> Array:
    """Where the values are subnormal in their own type. Zeros and integers are not.

    :param values: any numbers.
    """
    if values.dtype.kind != "f":
        return np.zeros(values.shape, bool)
    with np.errstate(invalid="ignore"):
        return np.asarray((values != 0) & (np.abs(values) < np.finfo(values.dtype).tiny))


def flush(values: Array) -> Array:
    """The values with each subnormal made a zero of its sign.

    A device without CL_FP_DENORM may do that to operands and results, and may lose the sign.

    :param values: any numbers.
    """
    with np.errstate(invalid="ignore"):
        return np.where(is_subnormal(values), values * values.dtype.type(0), values)


@cache
def edge_values(type: Type, few: bool = False) -> Array:
    """The values at which operations have their edge cases, in both signs, as a read-only array.

    Floats have the zeros, the infinities, NaN, the ends of the subnormal and normal ranges, ties
    and the limits of the integer types. Integers have their limits, shift counts, the ends of a
    half word and the exponents at which floats end.

    :param type: the type whose scalar they have.
    :param few: about twenty, so that every triple of them can be tried.
    """
    values = _edge_floats(type, few) if type.is_float else _edge_integers(type, few)
    values.flags.writeable = False
    return values


def _edge_floats(type: Type, few: bool) -> Array:
    info = type.finfo
    tiny, least, eps = float(info.tiny), float(info.smallest_subnormal), float(info.eps)
    sizes = [0, least, tiny, 0.5, 1, 1 + eps, 3, float(info.max), math.inf]
    if not few:
        whole = 1 / eps  # From here on, every number is an integer.
        sizes += [2 * least, tiny - least, tiny + least, math.sqrt(tiny), eps / 2, 0.25, 0.75]
        sizes += [0.5 - eps / 4, 1 - eps / 2, 1.5, 2, 2.5, 4, 10, math.e, math.pi / 2, math.pi]
        sizes += [whole - 0.5, whole, whole + 1, 2 * whole - 1, 2 * whole, 2.0 ** (info.maxexp - 1)]
        sizes += [2.0**n for n in (info.maxexp // 2, 31, 32, 63, 64) if n < info.maxexp]
    return np.array([*sizes, *(-float(size) for size in sizes), math.nan], type.dtype)


def _edge_integers(type: Type, few: bool) -> Array:
    low, high = type.range
    half = 1 << type.bits // 2
    values = {0, 1, 2, 3, half - 1, half, high // 2, high // 2 + 1, high - 1, high, low}
    if not few:
        values |= {4, 5, type.bits - 1, type.bits, type.bits + 1, high // 3, half + 1}
        values |= {127, 128, 149, 150, 1023, 1024, 1074, 1075, 2**23, 2**24 - 1, 2**24 + 1}
    both_signs = {sign * value % 2**type.bits for value in values for sign in (1, -1)}
    return np.array(sorted(both_signs), type.unsigned.dtype).view(type.dtype)
