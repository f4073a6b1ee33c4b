"""A result's error in ulps, under the rules for its function and its device."""

import attrs
import numpy as np

from clcheck.kit.numerics import Exact
from clcheck.kit.types import Array, Type

from .function import ROUNDED, UNLIMITED

WRONG = np.inf  # The error of a result that is not the prescribed one.


@attrs.frozen
class Rules:
    """What the specification allows one function, in one type, on one device."""

    limit: float = 0
    flushes: bool = False
    rounds_to_zero: bool = False
    may_round_to_zero: bool = False
    """Rounding to zero and rounding to nearest are both right."""
    any_zero: bool = False
    finite_only: bool = False

    @property
    def exact(self) -> bool:
        """Whether a result has to be the rounded one, not just near it."""
        return self.limit in (0, ROUNDED) or self.rounds_to_zero or self.may_round_to_zero


def exact_of(values: Array, scalar: Type) -> Exact:
    """An integer result, such as frexp's exponent, is all head, and NaN where it is left open."""
    if scalar.is_float:
        return Exact.of(values, scalar)
    zeros = np.zeros(len(values), np.int32)
    return Exact(scalar, values.astype(np.float64), zeros, zeros)


def error(got: Array, exact: Exact, rules: Rules, prescribed: Array) -> Array:
    """Each result's error in ulps. It exceeds the limit exactly where the result is wrong."""
    if not exact.type.is_float:
        return np.where((got == exact.head) | np.isnan(exact.head), 0.0, WRONG)

    size = np.minimum(exact.ulp_error(got), UNLIMITED)
    is_special, underflows = ~np.isfinite(exact.head), exact.head == 0
    is_zero = underflows & (exact.fraction == 0)
    # A zero for a result that underflows is the rounded one, or else it has the wrong sign.
    sign_decides = underflows & (got == 0) & rules.exact
    has_no_tolerance = prescribed | is_special | is_zero | sign_decides
    if rules.exact or has_no_tolerance.any():
        is_right = np.where(is_special, size == 0, _is_rounded(got, exact, rules))
        if rules.exact:
            past_limit = np.maximum(size, np.nextafter(rules.limit, np.inf))
            size = np.where(is_right, np.minimum(size, rules.limit), past_limit)
        size[has_no_tolerance & ~is_right] = WRONG

    if rules.flushes:
        size[(got == 0) & ~is_zero & _may_be_subnormal(exact, rules)] = 0
    if rules.finite_only:
        size[is_special | _may_overflow(exact, rules)] = 0
    return np.asarray(size)


def absolute_error(got: Array, exact: Exact) -> Array:
    distance = np.abs(got - exact.head - np.ldexp(exact.fraction, exact.exponent))
    return np.asarray(np.fmin(distance, UNLIMITED))


def rounded(exact: Exact, rules: Rules) -> Array:
    """The correctly rounded results."""
    step = np.ldexp(_steps_to_rounded(exact, rules), exact.exponent)
    return np.asarray(np.where(step == 0, exact.head, exact.head + step)).astype(exact.type.dtype)


def _is_rounded(got: Array, exact: Exact, rules: Rules) -> Array:
    steps = exact.steps_to(got)
    same_size = (steps == _steps_to_rounded(exact, rules)) | (
        rules.may_round_to_zero & (steps == 0)
    )
    same_sign = (np.signbit(got) == np.signbit(exact.head)) | (rules.any_zero & (got == 0))
    return np.asarray(same_size & same_sign)


def _steps_to_rounded(exact: Exact, rules: Rules) -> Array:
    """The ulps, -1, 0 or 1, from the head to the correctly rounded result."""
    size = np.abs(exact.fraction)
    away, ties = size > 0.5, size == 0.5
    away[ties] = np.fmod(np.ldexp(exact.head[ties], -exact.exponent[ties]), 2) != 0
    return np.asarray(np.sign(exact.fraction) * (away & (not rules.rounds_to_zero)), np.float64)


def _may_be_subnormal(exact: Exact, rules: Rules) -> Array:
    """Where some result within the limit is subnormal, and so may become a zero of either sign."""
    least = np.abs(exact.head)
    if not rules.exact:
        slack = min(rules.limit, 2.0**exact.type.precision)
        least = least + np.ldexp(np.abs(exact.fraction) - slack, exact.exponent)
    return np.asarray(least < exact.type.finfo.tiny)


def _may_overflow(exact: Exact, rules: Rules) -> Array:
    """Where infinity is within the limit."""
    headroom = float(exact.type.finfo.max) - np.abs(exact.head)
    steps_to_infinity = np.ldexp(headroom, -exact.exponent) + 1
    return np.asarray(np.abs(exact.fraction) + rules.limit >= steps_to_infinity)
