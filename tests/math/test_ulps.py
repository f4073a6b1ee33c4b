"""The measure of error, against the specification's definition in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck.kit.types import DOUBLE, FLOAT, HALF
from clcheck_probes.math import precise, ulps
from clcheck_probes.math.function import ROUNDED
from clcheck_probes.math.ulps import WRONG, Rules, exact_of

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MAX, TINY, LEAST = float(FLOAT.finfo.max), 2.0**-126, 2.0**-149
ULP_OF_MAX = 2.0**104


def error(got, exact, prescribed=False, **rules):
    exact = exact_of(np.array([exact], float), FLOAT)
    return ulps.error(np.float32([got]), exact, Rules(**rules), np.array(prescribed))[0]


def ulp_by_definition(exact, scalar):
    """The distance between the two numbers around `exact`, or nearest to it."""
    size = abs(exact)
    below = scalar.dtype.type(float(size))
    while Fraction(float(below)) >= size:
        below = np.nextafter(below, scalar.dtype.type(0))
    return Fraction(float(np.nextafter(below, scalar.dtype.type(np.inf)))) - Fraction(float(below))


@st.composite
def quotients(draw):
    scalar = draw(st.sampled_from([HALF, FLOAT, DOUBLE]))
    reals = st.floats(width=scalar.bits, allow_nan=False, allow_infinity=False).filter(bool)
    y = draw(st.floats(1, 1024, width=scalar.bits))
    return scalar, draw(reals), y, draw(st.integers(-20, 20))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(quotients())
def test_error_follows_the_definition(quotient):
    scalar, x, y, steps = quotient
    args = np.array([x], scalar.dtype), np.array([y], scalar.dtype)
    exact = Fraction(x) / Fraction(y)
    ulp = ulp_by_definition(exact, scalar)
    (parts,) = precise.results("divide", args, (), [scalar])
    assert ulps.rounded(parts, Rules()) == args[0] / args[1]

    got = args[0] / args[1] + scalar.dtype.type(steps * ulp)
    if np.isfinite(got[0]):
        size = ulps.error(got, parts, Rules(3), np.array(False))[0]
        assert size == pytest.approx(float(abs(Fraction(float(got[0])) - exact) / ulp), abs=1e-9)


def test_at_a_power_of_two_the_ulp_is_the_smaller_one():
    assert error(1 + 2**-23, 1, limit=4) == 2
    assert error(1 - 2**-24, 1, limit=4) == 1


def test_a_result_just_above_a_power_of_two_has_the_larger_ulp():
    (exact,) = precise.results("exp", (np.float32([LEAST]),), (), [FLOAT])
    got = np.float32([1 + 2**-23])
    assert ulps.error(got, exact, Rules(3), np.array(False))[0] == pytest.approx(1)


def test_overflow_within_the_limit_is_allowed():
    assert error(math.inf, MAX - ULP_OF_MAX, limit=3) == 2
    assert error(MAX, MAX + 2 * ULP_OF_MAX, limit=3) == 2
    assert error(math.inf, 1e300, limit=3) == 0
    assert error(MAX, 1e300, limit=3) > 3
    assert error(-math.inf, 1e300, limit=3) > 3


@pytest.mark.parametrize(
    ("got", "exact"),
    [(MAX, math.inf), (0, math.nan), (math.inf, math.nan), (0.0, -0.0), (-0.0, 0.0), (LEAST, 0.0)],
)
def test_special_results_have_no_tolerance(got, exact):
    assert error(got, exact, limit=8192, flushes=True) == WRONG
    assert error(exact, exact, limit=8192) == 0


def test_nan_is_no_number():
    assert error(math.nan, 1.5, limit=8192) > 8192


def test_a_prescribed_result_has_no_tolerance():
    assert error(1 - 2**-24, 1, prescribed=True, limit=4) == WRONG


def test_correct_rounding_takes_ties_to_even():
    assert error(1, 1 + 2**-24, limit=ROUNDED) == ROUNDED
    assert error(1 + 2**-23, 1 + 2**-24, limit=ROUNDED) > ROUNDED
    assert error(math.inf, MAX + ULP_OF_MAX / 2, limit=ROUNDED) == ROUNDED
    assert error(0.0, -LEAST / 4, limit=ROUNDED) > ROUNDED


def test_rounding_to_zero():
    rules = {"limit": 1, "rounds_to_zero": True}
    assert error(1, 1 + 0.9 * 2**-23, **rules) <= 1
    assert error(1 + 2**-23, 1 + 0.9 * 2**-23, **rules) > 1
    assert error(MAX, 1e60, **rules) <= 1
    assert error(math.inf, 1e60, **rules) > 1


def test_results_may_be_flushed_only_if_the_device_says_so():
    assert error(0, TINY / 2, limit=3) == 2**22
    assert error(-0.0, TINY / 2, limit=3, flushes=True) == 0
    assert error(0, TINY + 2 * LEAST, limit=3, flushes=True) == 0
    assert error(0, TINY + 4 * LEAST, limit=3, flushes=True) > 3
    assert error(0, TINY - LEAST / 4, limit=ROUNDED, flushes=True) == 0
    assert error(0, TINY, limit=ROUNDED, flushes=True) > ROUNDED


def test_a_device_without_infinities_may_overflow_to_anything():
    assert error(7, 1e60, limit=3, finite_only=True) == 0
    assert error(7, math.nan, limit=3, finite_only=True) == 0
    assert error(7, 8, limit=3, finite_only=True) > 3
