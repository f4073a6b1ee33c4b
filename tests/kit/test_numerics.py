"""The host's arithmetic, against a model in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck import Failure
from clcheck.kit.numerics import (
    Rounding,
    convert,
    edge_values,
    expect_same_bits,
    flush,
    in_range,
    is_subnormal,
    ulp_error,
)
from clcheck.kit.types import DOUBLE, FLOAT, FLOAT_TYPES, SCALAR_TYPES, TYPES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

f32, f64, inf, nan = np.float32, np.float64, math.inf, math.nan
FLT_MAX, ULP_OF_MAX = float(FLOAT.finfo.max), 2.0**104
# IEEE 754's precision, and least and greatest exponent.
FORMATS = {"half": (11, -14, 15), "float": (24, -126, 127), "double": (53, -1022, 1023)}
TO_WHOLE = {"_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}


def ulp_at(number, type):
    """The gap from the floats at or below abs(number) to the next."""
    precision, least, _ = FORMATS[type.name]
    size = abs(Fraction(number))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > size
    return Fraction(2) ** ((max(exponent, least) if size else least) - precision + 1)


def model_float(number, type, suffix):
    if not math.isfinite(number):
        return number
    ulp = ulp_at(number, type)
    size = abs(TO_WHOLE[suffix](Fraction(number) / ulp) * ulp)
    if size >= 2 ** (FORMATS[type.name][2] + 1):
        outward = suffix in ("_rte", "_rtp" if number > 0 else "_rtn")
        size = inf if outward else float(type.finfo.max)
    return math.copysign(size, number)


def model_integer(number, type, suffix):
    """The saturated result, and whether saturation left it alone."""
    low, high = type.range
    if math.isnan(number):
        return 0, False
    whole = number if math.isinf(number) else TO_WHOLE[suffix](Fraction(number))
    return min(max(whole, low), high), low <= whole <= high


def check_conversions(values, to):
    numbers = values.tolist()
    for rounding in Rounding:
        if to.is_float:
            expected = [model_float(each, to, rounding.value) for each in numbers]
            expect_same_bits(convert(values, to, rounding), np.array(expected, to.dtype))
            continue
        results = [model_integer(each, to, rounding.value) for each in numbers]
        got = convert(values, to, rounding, saturate=True)
        assert (got.dtype, got.tolist()) == (to.dtype, [result for result, _ in results])
        if values.dtype.kind == "f":
            assert in_range(values, to, rounding).tolist() == [fits for _, fits in results]
        else:
            low = to.range[0]
            wrapped = [(each - low) % 2**to.bits + low for each in numbers]
            assert convert(values, to, rounding).tolist() == wrapped


@st.composite
def near_ties(draw, source):
    """Bit patterns that end in a run of zeros, give or take one: ties of any narrower type."""
    zeros = draw(st.integers(0, source.bits - 1))
    pattern = (draw(st.integers(0, 2**source.bits - 1)) >> zeros | 1) << zeros
    patterns = [(pattern + step) % 2**source.bits for step in (-1, 0, 1)]
    return np.array(patterns, source.unsigned.dtype).view(source.dtype)


@pytest.mark.parametrize("source", SCALAR_TYPES, ids=str)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(data=st.data())
def test_conversions_agree_with_exact_arithmetic(source, data):
    values = data.draw(near_ties(source))
    for to in SCALAR_TYPES:
        check_conversions(values, to)


@pytest.mark.parametrize("source", SCALAR_TYPES, ids=str)
def test_conversions_of_edge_values(source):
    for to in SCALAR_TYPES:
        check_conversions(edge_values(source), to)


@pytest.mark.parametrize("to", FLOAT_TYPES, ids=str)
def test_nothing_is_rounded_twice(to):
    """Just off a tie, by less than any type between the two can hold."""
    ties = [2**top + odd * 2 ** (top - to.precision) for top in (61, 62) for odd in (1, 3)]
    beside = [tie + step for tie in ties for step in (-1, 0, 1)]
    check_conversions(np.int64(beside + [-each for each in beside]), to)
    check_conversions(np.uint64([2 * each for each in beside] + [2 * ties[2] + 1]), to)
    least, greatest = float(to.finfo.smallest_subnormal), float(to.finfo.max)
    if to != DOUBLE:
        ties = f64([1 + 2.0**-to.precision, least / 2, greatest + float(ulp_at(greatest, to)) / 2])
        beside = np.concatenate([np.nextafter(ties, 0), ties, np.nextafter(ties, inf)])
        check_conversions(np.concatenate([beside, -beside]), to)


def test_the_default_rounding_depends_on_the_destination():
    assert convert(f32(-2.75), "int") == -2
    assert convert(np.int32(2**24 + 3), "float") == 2**24 + 4
    with pytest.raises(ValueError, match="cannot saturate"):
        convert(f32(1), "half", saturate=True)


@pytest.mark.parametrize(
    "got, expected, error",
    [
        (inf, f32(FLT_MAX), 1),
        (-inf, f64(-FLT_MAX + ULP_OF_MAX), 2),
        (inf, f64(FLT_MAX + ULP_OF_MAX / 2), 0.5),
        (inf, f64(1e300), 0),
        (FLT_MAX, f64(FLT_MAX + 2 * ULP_OF_MAX), 2),
        (FLT_MAX, f32(inf), inf),
        (-inf, f32(inf), inf),
        (nan, f32(FLT_MAX), inf),
        (inf, f32(nan), inf),
    ],
)
def test_infinity_is_the_number_after_the_greatest(got, expected, error):
    assert ulp_error(f32(got), expected) == error


def test_infinity_is_one_ulp_from_the_greatest_double():
    assert ulp_error(f64(inf), DOUBLE.finfo.max) == 1


@settings(derandomize=True, deadline=None)
@given(st.floats(width=32, allow_nan=False, allow_infinity=False), st.floats(-FLT_MAX, FLT_MAX))
def test_ulp_error_follows_the_definition(got, exact):
    ulp = ulp_at(Fraction(exact) * (1 - Fraction(1, 2**80)), FLOAT)  # below a power of two
    error = abs(Fraction(got) - Fraction(exact)) / ulp
    assert ulp_error(f32(got), f64(exact)) == pytest.approx(float(error))


def test_flushing_keeps_the_sign_and_all_that_is_not_subnormal():
    values = f32([2**-149, -(2**-127), 2**-126, -0.0, inf, nan])
    assert is_subnormal(values).tolist() == [True, True, False, False, False, False]
    expect_same_bits(flush(values), f32([0.0, -0.0, 2**-126, -0.0, inf, nan]))
    expect_same_bits(flush(np.int8([1, -1])), np.int8([1, -1]))


def test_bits_tell_zeros_apart_but_not_nans():
    expect_same_bits(np.uint32([0xFFC00001]).view(f32), f32([nan]))
    with pytest.raises(Failure, match=r"expected 0.0 \(0x00000000\), got -0.0 \(0x80000000\)"):
        expect_same_bits(f32([1, -0.0]), f32([1, 0]))
    with pytest.raises(TypeError, match="float32 with those of float64"):
        expect_same_bits(f32([1]), f64([1]))


def test_edge_values_hold_the_ends_of_the_type():
    assert {-(2**63), -1, 0, 2**63 - 1} <= set(edge_values(TYPES["long"], few=True).tolist())
    assert {-inf, 2**-149, 2**-126, FLT_MAX} <= set(edge_values(FLOAT, few=True).tolist())
