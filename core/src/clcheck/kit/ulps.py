"""Error in ulps, as the specification defines it. Public through `clcheck.kit.numerics`."""

import math
from fractions import Fraction
from typing import Any

import attrs
import numpy as np

from clcheck.kit.rounding import rounding_error
from clcheck.kit.types import Array, Type, type_of


@attrs.frozen
class Exact:
    """Exact results, `head + fraction * 2**exponent`, for results of one floating-point type.

    The parts are doubles however precise their source was, so a reference of any precision fits.

    :param type: the type of the results that are measured.
    :param head: rounded toward zero to that type. It is infinite only if the exact result is.
    :param fraction: the rest, in ulps. Beyond the type's greatest number it may exceed 1.
    :param exponent: that of an ulp.
    """

    type: Type
    head: Array
    fraction: Array
    exponent: Array

    @classmethod
    def of(cls, values: Array, type: Type, *, were_rounded: bool = False) -> "Exact":
        """Split floats into the parts.

        :param values: an array with at least one dimension.
        :param type: the type of the results that are measured.
        :param were_rounded: the values have been rounded to the type, so a power of two may stand
            for a number above it, and its ulp is the gap above. Otherwise it is the gap below.
        """
        values = values.astype(np.result_type(values, np.float64), copy=False)
        lowest, highest = type.ulp_exponents
        greatest = float(type.finfo.max)
        with np.errstate(all="ignore"):
            significand, binade = np.frexp(values)
            if not were_rounded:
                binade -= np.abs(significand) == 0.5
            exponent = (binade - type.precision).clip(lowest, highest)
            exponent[values == 0] = lowest
            in_ulps = np.ldexp(values, -exponent)
            head = np.ldexp(np.trunc(in_ulps), exponent).clip(-greatest, greatest)
            fraction = in_ulps - np.ldexp(head, -exponent)
            special = ~np.isfinite(values)
            head[special], fraction[special] = values[special], 0
            return cls(type, head.astype(np.float64), fraction.astype(np.float64), exponent)

    def steps_to(self, got: Array) -> Array:
        """The signed number of ulps from the head to each result.

        Infinity counts as the number that would follow the greatest one: "result overflow within
        the specified ULP error is permitted".

        :param got: the results.
        """
        greatest = float(self.type.finfo.max)
        with np.errstate(all="ignore"):
            got = got.astype(np.float64, copy=False)
            overflow = np.where(np.isinf(got), np.sign(got), 0)
            finite = got.clip(-greatest, greatest)
            return np.asarray(np.ldexp(finite - self.head, -self.exponent) + overflow)

    def ulp_error(self, got: Array) -> Array:
        """Each result's error in ulps. An exact infinity or NaN is matched only by its like.

        :param got: the results.
        """
        with np.errstate(all="ignore"):
            error = np.abs(self.steps_to(got) - self.fraction)
            error[np.isnan(error)] = np.inf
            is_beyond_range = np.abs(self.fraction) >= 1
            error[is_beyond_range & (got == np.copysign(np.inf, self.head))] = 0
            special = ~np.isfinite(self.head)
            got, head = got[special], self.head[special]
            error[special] = np.where((got == head) | (np.isnan(got) & np.isnan(head)), 0, np.inf)
        return np.asarray(error)


def ulp_error(got: Array, expected: Array) -> Array:
    """How far each element is from the expected one, in fractions of an ulp of `got`'s type.

    Infinity counts as the number after the greatest, so it is 1 ulp from an expected FLT_MAX. An
    expected infinity is matched only by itself, and NaN only by NaN.

    :param got: halves, floats, doubles or long doubles.
    :param expected: if of a wider type, it is taken as exact, so at a power of two the ulp is the
        gap below. If of the same type, it has been rounded and may stand for a value above, so
        there it is the gap above.
    """
    got, expected = np.broadcast_arrays(got, expected)
    if got.dtype == np.longdouble:
        return _between_long_doubles(got, expected.astype(np.longdouble))
    nearest, rest = _as_floats(expected.ravel())
    exact = Exact.of(nearest, type_of(got.dtype), were_rounded=nearest.itemsize <= got.itemsize)
    if rest is not None:
        exact = attrs.evolve(exact, fraction=exact.fraction + np.ldexp(rest, -exact.exponent))
    return exact.ulp_error(got.ravel()).reshape(got.shape)


def _between_long_doubles(got: Array, expected: Array) -> Array:
    """These come from a host's own arithmetic: OpenCL C has no such type, and none is wider."""
    info = np.finfo(np.longdouble)
    with np.errstate(all="ignore"):
        binade = np.frexp(np.maximum(np.abs(expected), info.smallest_normal))[1]
        error = np.ldexp(np.abs(got - expected), info.nmant + 1 - binade)
    is_same = (got == expected) | (np.isnan(got) & np.isnan(expected))
    return np.asarray(np.where(is_same, 0, np.where(np.isnan(error), np.inf, error)))


def _as_floats(numbers: Array) -> tuple[Array, Array | None]:
    """The nearest floats, and what those leave out of large integers and of fractions."""
    if numbers.dtype.kind == "f":
        return numbers, None
    nearest = numbers.astype(np.float64)
    if numbers.dtype.kind != "O":
        return nearest, rounding_error(numbers, nearest)
    return nearest, np.array([_left_out(number) for number in numbers], np.float64)


def _left_out(number: Any) -> float:
    if not math.isfinite(number):
        return 0
    number = number.item() if isinstance(number, np.generic) else number
    return float(Fraction(*number.as_integer_ratio()) - Fraction(float(number)))
