"""Error in fractions of an ulp, as the specification defines it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .function import ROUNDED, UNLIMITED
from .scalars import Array, Scalar

WRONG = np.inf  # The error of a result that is not the prescribed one.


class Truth(NamedTuple):
    """Exact results, `head + part * 2**ulp`, in doubles however precise their source was."""

    head: Array
    """Rounded towards zero to the type under test. Infinite only if the exact result is."""
    part: Array
    """The rest, in ulps."""
    ulp: Array

    @classmethod
    def of(cls, exact: Array, scalar: Scalar) -> "Truth":
        if not scalar.is_real:
            zeros = np.zeros(len(exact), np.int32)
            return cls(exact.astype(np.float64), zeros, zeros)
        lowest, highest = scalar.ulp_exponents
        mantissa, binade = np.frexp(exact)
        # At a power of two, the two nearest numbers are itself and the one below.
        ulp = (binade - (np.abs(mantissa) == 0.5) - scalar.precision).clip(lowest, highest)
        ulp[exact == 0] = lowest
        scaled, greatest = np.ldexp(exact, -ulp), float(scalar.info.max)
        head = np.ldexp(np.trunc(scaled), ulp).clip(-greatest, greatest)
        part = scaled - np.ldexp(head, -ulp)
        special = ~np.isfinite(exact)
        head[special], part[special] = exact[special], 0
        return cls(head.astype(np.float64), part.astype(np.float64), ulp)


@dataclass(frozen=True)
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


def error(got: Array, truth: Truth, scalar: Scalar, rules: Rules, prescribed: Array) -> Array:
    """Each result's error in ulps. It exceeds the limit exactly where the result is wrong."""
    head, part, ulp = truth
    if not scalar.is_real:
        return np.where((got == head) | np.isnan(head), 0.0, WRONG)

    got = got.astype(np.float64)
    # Infinity stands for the number that would follow the greatest one.
    greatest = float(scalar.info.max)
    overflow = np.where(np.isinf(got), np.sign(got), 0)
    steps = np.ldexp(got.clip(-greatest, greatest) - head, -ulp) + overflow
    size = np.fmin(np.abs(steps - part), UNLIMITED)
    size[overflow * part >= 1] = 0

    same_sign = (np.signbit(got) == np.signbit(head)) | (rules.any_zero & (got == 0))
    special = ~np.isfinite(head)
    is_rounded = (steps == _rounding(truth, rules)) | (rules.may_round_to_zero & (steps == 0))
    right = np.where(special, got == head, is_rounded & same_sign)
    right |= np.isnan(head) & np.isnan(got)
    size[special] = 0

    if rules.exact:
        past_limit = np.maximum(size, np.nextafter(rules.limit, np.inf))
        size = np.where(right, np.minimum(size, rules.limit), past_limit)
    size[
        ~right & (prescribed | special | ((head == 0) & ((part == 0) | rules.exact & (got == 0))))
    ] = WRONG

    if rules.flushes:
        # Any result within the limit that is subnormal may become a zero, of either sign.
        slack = 0 if rules.exact else min(rules.limit, 2.0**scalar.precision)
        smallest = np.abs(head) + np.ldexp(np.abs(part) - slack, ulp) * (slack > 0)
        size[(got == 0) & (smallest < scalar.info.tiny) & ((head != 0) | (part != 0))] = 0
    if rules.finite_only:
        size[
            special | (np.abs(part) + rules.limit >= np.ldexp(greatest - np.abs(head), -ulp) + 1)
        ] = 0
    return np.asarray(size)


def absolute_error(got: Array, truth: Truth) -> Array:
    distance = np.abs(got - truth.head - np.ldexp(truth.part, truth.ulp))
    return np.asarray(np.fmin(distance, UNLIMITED))


def rounded(truth: Truth, scalar: Scalar, rules: Rules) -> Array:
    """The correctly rounded results."""
    step = np.ldexp(_rounding(truth, rules), truth.ulp)
    result = np.where(step == 0, truth.head, truth.head + step)
    return np.asarray(result).astype(scalar.dtype)


def _rounding(truth: Truth, rules: Rules) -> Array:
    """The ulps, -1, 0 or 1, from the head to the correctly rounded result."""
    size = np.abs(truth.part)
    away, ties = size > 0.5, size == 0.5
    away[ties] = np.fmod(np.ldexp(truth.head[ties], -truth.ulp[ties]), 2) != 0
    return np.asarray(np.sign(truth.part) * (away & (not rules.rounds_to_zero)), np.float64)
