"""Vectorised comparisons of what a driver computed with what it should have.

In all of them an expected NaN is matched only by NaN, and an expected infinity only by itself.
-0 equals +0 unless bits are compared. Integers are compared exactly, whatever their size and
whatever they are compared with.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clcheck.kit.checks import count_check
from clcheck.kit.types import Array
from clcheck.kit.ulps import ulp_error as ulp_error
from clcheck.kit.witness import is_recorded, witness
from clcheck.outcomes import Failure
from clcheck.results.fingerprints import without_values

ANYTHING = math.inf
"""The tolerance that accepts every value, NaN too, for results that are left undefined."""

_SMALL = 2**51  # below this, a double holds the difference of two integers with a bit to spare


class Mismatch(Failure):
    """A failed comparison of arrays; `wrong` marks the elements that failed."""

    def __init__(self, message: str, wrong: Array, *, symptoms: Sequence[str] = ()) -> None:
        super().__init__(message, symptoms=symptoms)
        self.wrong = wrong


def unlike(expected: Array) -> Array:
    """An array in which no element is within any sane tolerance of the expected one.

    :param expected: integers or floats.
    """
    if expected.dtype.kind == "f":
        far = np.full(expected.shape, np.nan, expected.dtype)
        far[np.isnan(expected)] = 1
        return far
    if expected.dtype.kind not in "iu":
        raise TypeError(f"expected an array of integers or floats, not of {expected.dtype}")
    top_bit = np.array(1 << (8 * expected.itemsize - 1), f"u{expected.itemsize}")
    return np.bitwise_xor(
        expected, top_bit.view(expected.dtype), out=np.empty_like(expected, order="C")
    )


def expect_equal(got: ArrayLike, expected: ArrayLike, what: str = "") -> None:
    """Check that numbers or arrays are equal.

    :param got: what the driver gave.
    :param expected: of the same shape, or one number for all.
    :param what: begins the message.
    """
    got, expected = _paired(got, expected)
    if not np.equal(*_comparable(got, expected)).all():
        distance = _distance(got, expected)
        _witness(got, distance > 0, lambda at: (expected[at], None))
        _report(got, distance > 0, distance, lambda at: _show(expected[at]), what)


def expect_close(got: ArrayLike, expected: ArrayLike, tolerance: ArrayLike, what: str = "") -> None:
    """Check that each element is within an absolute tolerance of the expected one.

    :param got: what the driver gave.
    :param expected: of the same shape, or one number for all.
    :param tolerance: for each element, or for all. `ANYTHING` accepts every value.
    :param what: begins the message.
    """
    got, expected = _paired(got, expected)
    distance, limit = _distance(got, expected), np.broadcast_to(_numbers(tolerance), got.shape)
    wrong = ~_at_most(distance, limit)
    _witness(got, wrong, lambda at: _around(expected[at], limit[at], got.dtype))
    _report(got, wrong, distance, lambda at: f"{_show(expected[at])} within {limit[at]}", what)


def expect_ulp(got: ArrayLike, expected: ArrayLike, ulps: float, what: str = "") -> float:
    """Check that each element is within `ulps`, as `ulp_error` measures; return the worst error.

    :param got: the floats of any size that the driver gave.
    :param expected: of the same shape, or one number for all; best in a wider type.
    :param ulps: the greatest error that is allowed.
    :param what: begins the message.
    """
    got, expected = _paired(got, expected)
    error = ulp_error(got, expected)
    wrong = ~(error <= ulps)
    _witness(got, wrong, lambda at: _within_ulps(expected[at], ulps, got.dtype))
    _report(got, wrong, error, lambda at: f"{_show(expected[at])} within {ulps} ulp", what, " ulp")
    return float(error.max())


def expect_between(got: ArrayLike, low: ArrayLike, high: ArrayLike, what: str = "") -> None:
    """Check that each element lies in its closed interval. NaN bounds ask for NaN.

    :param got: what the driver gave.
    :param low: the lower bound for each element, or for all.
    :param high: the upper bound.
    :param what: begins the message.
    """
    got, low = _paired(got, low)
    high = _shaped_like(got, high)
    inside = _at_most(low, got) & _at_most(got, high)
    if not inside.all():
        distance = np.minimum(*_comparable(_distance(got, low), _distance(got, high)))
        wanted_nan = (got != got) & (distance == 0)
        wrong = ~inside & ~wanted_nan
        _witness(got, wrong, lambda at: (low[at], high[at]))
        _report(got, wrong, distance, lambda at: f"{_show(low[at])} to {_show(high[at])}", what)


def expect_same_bits(got: Array, expected: Array, what: str = "") -> None:
    """Check that arrays are `same_bits` throughout, so that -0 is not +0.

    :param got: what the driver gave.
    :param expected: of the same type and shape.
    :param what: begins the message.
    """
    got, expected = _paired(got, expected)
    wrong = ~same_bits(got, expected)
    if wrong.any():
        _witness(got, wrong, lambda at: (expected[at], None), signed_zero=True)
        _report(got, wrong, _distance(got, expected), lambda at: _show(expected[at]), what)


def same_bits(one: Array, other: Array) -> Array:
    """Where the elements agree bit for bit, but any NaN is as good as another.

    :param one: an array.
    :param other: an array of the same type.
    """
    if one.dtype != other.dtype:
        raise TypeError(f"cannot compare the bits of {one.dtype} with those of {other.dtype}")
    same = bits_of(one) == bits_of(other)
    return np.asarray(same | (np.isnan(one) & np.isnan(other)) if one.dtype.kind == "f" else same)


def bits_of(values: Array) -> Array:
    """A view of the values as unsigned integers, like OpenCL C's `as_uint`.

    :param values: any numbers.
    """
    return values.view(f"u{values.itemsize}")


def _paired(got: ArrayLike, expected: ArrayLike) -> tuple[Array, Array]:
    got = _numbers(got)
    if not got.size:
        raise ValueError("an empty comparison proves nothing")
    count_check()
    return got, _shaped_like(got, expected)


def _shaped_like(got: Array, expected: ArrayLike) -> Array:
    expected = _numbers(expected)
    if expected.ndim and expected.shape != got.shape:
        raise ValueError(f"cannot compare shape {got.shape} with shape {expected.shape}")
    return np.broadcast_to(expected, got.shape)


def _numbers(values: ArrayLike) -> Array:
    """An array of exactly these numbers: of Python's own, if no type of numpy's holds them all."""
    array = np.asarray(values)
    kind = array.dtype.kind
    # numpy makes doubles of a list such as [2**63 + 1, 1].
    may_be_rounded = kind == "f" and isinstance(values, list | tuple) and not _is_small(array)
    if kind in "biuf" and not may_be_rounded:
        return array
    items = _each(_unwrapped, np.array(values, object))
    if kind not in "fO" or not all(isinstance(item, Real) for item in items.flat):
        raise TypeError(f"can compare numbers only, not {array.dtype}")
    integers = [int(item) for item in items.flat if isinstance(item, Integral)]
    if len(integers) == items.size and all(0 <= each < 2**64 for each in integers):
        return np.array(integers, np.uint64).reshape(items.shape)
    return items if integers or kind == "O" else array


def _unwrapped(item: object) -> object:
    return item[()] if isinstance(item, np.ndarray) else item


def _is_small(values: Array) -> bool:
    with np.errstate(all="ignore"):
        sizes = np.abs(values.astype(np.float64))
        return not (np.isfinite(values) & (sizes >= _SMALL)).any()


def _comparable(one: Array, other: Array) -> tuple[Array, Array]:
    """The same numbers, in types that numpy brings together without rounding an integer."""
    kinds = {one.dtype.kind, other.dtype.kind}
    if kinds == {"f"} or np.result_type(one, other).kind in "biu":
        return one, other
    integers = [each for each in (one, other) if each.dtype.kind != "f"]
    if "O" in kinds or not all(map(_is_small, integers)):
        return _each(_rational, one), _each(_rational, other)
    return (one, other) if "f" in kinds else (one.astype(np.int64), other.astype(np.int64))


def _each(function: Callable[..., object], *arrays: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def _rational(number: Any) -> int | Fraction | float:
    """Only NaN and the infinities stay floats."""
    if isinstance(number, Integral):
        return int(number)
    return Fraction(*number.as_integer_ratio()) if abs(number) < math.inf else float(number)


def _at_most(one: Array, other: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(np.less_equal(*_comparable(one, other)))


def _rational_distance(one: Fraction | float, other: Fraction | float) -> Fraction | float:
    if isinstance(one, float) or isinstance(other, float):
        return 0 if str(one) == str(other) else math.inf
    return abs(one - other)


def _distance(got: Array, expected: Array) -> Array:
    """|got - expected| without overflow; infinite where only one is NaN."""
    got, expected = _comparable(got, expected)
    common = np.result_type(got, expected)
    if common.kind == "O":
        return _each(_rational_distance, got, expected)
    with np.errstate(all="ignore"):
        if common.kind == "f":
            gap = np.abs(np.subtract(got, expected, dtype=np.result_type(common, np.float64)))
            same = (got == expected) | (np.isnan(got) & np.isnan(expected))
            return np.asarray(np.where(same, 0, np.where(np.isnan(gap), np.inf, gap)))
        high, low = np.maximum(got, expected), np.minimum(got, expected)
        return np.asarray(high.astype(np.uint64) - low.astype(np.uint64))


def _witness(
    got: Array, wrong: Array, bounds: Callable[[Any], tuple[Any, Any]], signed_zero: bool = False
) -> None:
    if is_recorded() and wrong.any():
        at = np.unravel_index(np.argmax(wrong), got.shape)
        witness(got, at, *bounds(at), signed_zero=signed_zero)


def _around(middle: Any, radius: Any, dtype: np.dtype[Any]) -> tuple[Any, Any]:
    low, high = float(middle) - float(radius), float(middle) + float(radius)
    return (low, high) if dtype.kind == "f" else (math.ceil(low), math.floor(high))


def _within_ulps(middle: Any, ulps: float, dtype: np.dtype[Any]) -> tuple[Any, Any]:
    with np.errstate(all="ignore"):
        ulp = np.nan_to_num(np.spacing(np.abs(dtype.type(middle))))
    return _around(middle, ulps * float(ulp), dtype)


def _report(
    got: Array, wrong: Array, error: Array, wanted: Callable[[Any], str], what: str, unit: str = ""
) -> None:
    places = np.flatnonzero(wrong)
    if not places.size:
        return

    def line(flat: np.intp) -> str:
        at = tuple(int(index) for index in np.unravel_index(flat, got.shape))
        where = f"at {list(at)}: " if at else ""
        off = error[at]
        if isinstance(off, Fraction) and off.denominator > 1:
            off = float(off)
        return f"{where}expected {wanted(at)}, got {_show(got[at])}, off by {off}{unit}"

    first, worst = places[0], places[np.argmax(error.ravel()[places])]
    message = line(first)
    if got.ndim:
        message = f"{places.size} of {got.size} wrong; first {message}"
    if worst != first:
        message += f"\nworst {line(worst)}"
    prefix = f"{what}: " if what else ""
    symptoms = [without_values(f"{prefix}wrong values")]
    raise Mismatch(prefix + message, np.asarray(wrong), symptoms=symptoms)


def _show(value: object) -> str:
    """In decimal, and its bits in hex."""
    if not isinstance(value, np.generic) or value.dtype.kind == "b" or value.itemsize > 8:
        return str(value)
    return f"{value!s} (0x{int(value.view(f'u{value.itemsize}')):0{2 * value.itemsize}x})"
