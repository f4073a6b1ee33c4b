"""The comparisons, above all where piglit's probes go wrong."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from clcheck import (
    ANYTHING,
    CL,
    SCALARS,
    Failure,
    Made,
    expect_between,
    expect_close,
    expect_code,
    expect_equal,
    expect_ulp,
    to_half,
    ulp_error,
    unlike,
)

f32, f64, inf, nan = np.float32, np.float64, np.inf, np.nan
FLT_MAX, DBL_MAX = np.finfo(f32).max, np.finfo(f64).max
ANY_ARRAY = arrays(st.sampled_from(list(SCALARS.values())), st.integers(1, 8))


def half(bits):
    return np.uint16(bits).view(np.float16)


def holds(check, *arguments):
    try:
        check(*arguments)
    except Failure:
        return False
    return True


@pytest.mark.parametrize(
    "got, expected, ulps, right",
    [
        (f32(0), f32(inf), 0, False),
        (f64(0), f64(inf), 0, False),
        (f32(-inf), f32(inf), 0, False),
        (f32(1), f32(nan), 0, False),
        (f64(1), f64(nan), 0, False),
        (f32(0), FLT_MAX, 0, False),
        (f32(0), FLT_MAX, 1, False),
        (f64(0), DBL_MAX, 0, False),
        (f32(inf), FLT_MAX, 1, False),
        (half(0), half(0x7C00), 0, False),
        (half(0x3C00), half(0x7E00), 0, False),
        (half(0x03FF), half(0x0400), 1, True),
        (half(0x0400), half(0x03FF), 1, True),
        (half(0x3C01), half(0x3C00), 524288, True),
        (f32(nan), f32(1), 2**24, False),
        (half(0x7E00), half(0x3C00), 2048, False),
        (f32(nan), f32(1), ANYTHING, True),
        (f32(nan), f32(nan), 0, True),
        (f32(-0.0), f32(0), 0, True),
        # A rounded 1.0 may stand for a value just above it, but an exact one does not.
        (f32(1 - 2**-23), f32(1), 1, True),
        (f32(1 - 2**-23), f64(1), 1, False),
        (f32(inf), f64(1e39), 0, True),
    ],
)
def test_ulp(got, expected, ulps, right):
    assert holds(expect_ulp, got, expected, ulps) is right


def test_integer_distance_does_not_overflow():
    most, least = np.int64(2**63 - 1), np.int64(-(2**63))
    with pytest.raises(Failure, match=f"off by {2**64 - 1}"):
        expect_close(most, least, 1)
    assert not holds(expect_equal, np.uint64(2**63 + 1), np.int64(2**63 - 1))
    assert not holds(expect_close, np.uint64(2**60 + 1), np.uint64(0), 2**60)


def test_half_subnormals_decode():
    assert float(half(0x0001)) == 2**-24
    assert float(half(0x03FF)) == pytest.approx(6.0976e-5, rel=1e-4)


@pytest.mark.parametrize(
    "value, nearest, toward_zero",
    [
        (inf, 0x7C00, 0x7C00),
        (nan, 0x7E00, 0x7E00),
        (2**-24, 0x0001, 0x0001),
        (2**-15, 0x0200, 0x0200),
        (1e-5, 0x00A8, 0x00A7),
        (1e-10, 0x0000, 0x0000),
        (1e5, 0x7C00, 0x7BFF),
        (131072, 0x7C00, 0x7BFF),
        (1e6, 0x7C00, 0x7BFF),
        (0.3, 0x34CD, 0x34CC),
        (1.0009, 0x3C01, 0x3C00),
        (65520, 0x7C00, 0x7BFF),
    ],
)
def test_half_encodes(value, nearest, toward_zero):
    assert to_half(value).view(np.uint16) == nearest
    assert to_half(value, toward_zero=True).view(np.uint16) == toward_zero


def test_a_mismatch_says_how_many_the_first_and_the_worst():
    with pytest.raises(Failure) as caught:
        expect_equal(np.uint8([[1, 3], [3, 255]]), np.uint8([[1, 2], [3, 4]]), "texels")
    assert str(caught.value) == (
        "texels: 2 of 4 wrong; first at [0, 1]: expected 2 (0x02), got 3 (0x03), off by 1\n"
        "worst at [1, 1]: expected 4 (0x04), got 255 (0xff), off by 251"
    )


def test_intervals():
    assert holds(expect_between, f32([1, nan]), f32([0, nan]), f32([1, nan]))
    assert not holds(expect_between, f32([nan]), f32([-inf]), f32([inf]))
    assert not holds(expect_between, f32([2]), f32([0]), f32([1]))


def test_a_comparison_that_proves_nothing_is_a_bug_in_the_case():
    with pytest.raises(ValueError, match="empty"):
        expect_equal([], [])
    with pytest.raises(ValueError, match="shape"):
        expect_equal([1, 1], [1])


def test_error_codes():
    expect_code(Made(0, CL.INVALID_VALUE), CL.INVALID_CONTEXT, CL.INVALID_VALUE)
    with pytest.raises(Failure, match="expected CL_INVALID_VALUE, got CL_SUCCESS"):
        expect_code(CL.SUCCESS, CL.INVALID_VALUE)
    with pytest.raises(Failure, match="got an object with CL_INVALID_VALUE"):
        expect_code(Made(1234, CL.INVALID_VALUE), CL.INVALID_VALUE)


@given(ANY_ARRAY)
def test_an_array_equals_itself_and_no_element_of_its_fill(values):
    expect_equal(values, values.copy())
    for blank, value in zip(unlike(values), values, strict=True):
        assert not holds(expect_close, blank, value, 100)


@given(st.sampled_from([np.float16, f32, f64]).flatmap(lambda kind: arrays(kind, 4)))
def test_the_next_value_away_from_zero_is_one_ulp_off(values):
    values = values[np.abs(values) < np.finfo(values.dtype).max]
    neighbours = np.nextafter(values, np.copysign(np.inf, values).astype(values.dtype))
    assert (ulp_error(neighbours, values) == 1).all()
