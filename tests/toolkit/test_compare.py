"""The comparisons, above all where piglit's probes go wrong."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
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
        # "Result overflow within the specified ULP error is permitted."
        (f32(inf), FLT_MAX, 1, True),
        (f32(inf), FLT_MAX, 0.5, False),
        (FLT_MAX, f32(inf), 1000, False),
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


@pytest.mark.filterwarnings("error")
def test_long_doubles_are_measured_in_their_own_ulps():
    info = np.finfo(np.longdouble)
    values = np.longdouble([1, -3, 0, info.smallest_normal, info.max / 2]) / np.longdouble(
        [[1], [3]]
    )
    neighbours = np.nextafter(values, np.copysign(inf, values))
    assert (ulp_error(neighbours, values) == 1).all()
    assert expect_ulp(np.longdouble(1) - info.epsneg, 1.0, 0.5) == 0.5
    assert not holds(expect_ulp, neighbours, values, 0.9)
    special = np.longdouble([1, inf, -inf, nan])
    assert (ulp_error(special, special[:, None]) == np.where(np.eye(4), 0, inf)).all()


def test_integer_distance_does_not_overflow():
    most, least = np.int64(2**63 - 1), np.int64(-(2**63))
    with pytest.raises(Failure, match=f"off by {2**64 - 1}"):
        expect_close(most, least, 1)
    assert not holds(expect_equal, np.uint64(2**63 + 1), np.int64(2**63 - 1))
    assert not holds(expect_close, np.uint64(2**60 + 1), np.uint64(0), 2**60)


def test_a_list_is_not_rounded():
    with pytest.raises(Failure, match=rf"expected {2**63 + 1} \(0x8000000000000001\), .* by 1$"):
        expect_equal(np.uint64([2**63 + 2, 1]), [2**63 + 1, 1])
    assert not holds(expect_equal, [2**63 + 1, -1], [2**63 + 2, -1])
    assert not holds(expect_ulp, f64([2**53]), [2**53 + 1], 0)
    assert holds(expect_ulp, f64([2**63, 1]), [2**63 + 1024, 1], 0.5)


def test_nan_and_infinity_keep_their_meaning_beside_large_integers():
    mixed = [2**63 + 1, nan, -inf]
    assert holds(expect_equal, mixed, mixed)
    assert holds(expect_between, mixed, mixed, mixed)
    assert holds(expect_close, np.uint64([2**63 + 1] * 3), mixed, ANYTHING)
    for other in ([2**63 + 1, 0, -inf], [2**63 + 1, nan, inf]):
        assert not holds(expect_close, mixed, other, 2**70)


@pytest.mark.parametrize("junk", ["1", [None], [2**70, "1"], 1j])
def test_only_numbers_are_compared(junk):
    with pytest.raises(TypeError, match="numbers only"):
        expect_equal(junk, junk)


# Where a double stops holding every integer, and where int64 and uint64 end.
CENTRES = st.sampled_from([0, 2**51, 2**53, -(2**53), 2**62, 2**63, -(2**63), 2**64, 2**70])


@st.composite
def near(draw, centres):
    """Numbers around the centres, as a case might hold them, and their exact values."""
    numbers = [centre + draw(st.integers(-2, 2)) for centre in centres]
    forms = [
        numbers,
        tuple(numbers),
        f64(numbers),
        f32(numbers),
        [*numbers[:-1], numbers[-1] + 0.5],
    ]
    for kind in (np.int8, np.int64, np.uint64):
        if all(np.iinfo(kind).min <= each <= np.iinfo(kind).max for each in numbers):
            forms += [np.array(numbers, kind), [kind(each) for each in numbers]]
    form = draw(st.sampled_from(forms))
    return form, [Fraction(each.item() if isinstance(each, np.generic) else each) for each in form]


@settings(max_examples=400)
@given(st.lists(CENTRES, min_size=1, max_size=2), st.data())
def test_comparisons_agree_with_exact_arithmetic(centres, data):
    (got, x), (low, a), (high, b) = (data.draw(near(centres)) for _ in range(3))
    assert holds(expect_equal, got, low) == (x == a)
    inside = all(start <= each <= end for start, each, end in zip(a, x, b, strict=True))
    assert holds(expect_between, got, low, high) == inside


@settings(max_examples=400)
@given(st.lists(st.tuples(CENTRES, CENTRES), min_size=1, max_size=2), st.data())
def test_distances_from_integers_agree_with_exact_arithmetic(pairs, data):
    integers = [centre + data.draw(st.integers(-2, 2)) for centre, _ in pairs]
    other, values = data.draw(near([centre for _, centre in pairs]))
    tolerance, limits = data.draw(near([abs(one - two) for one, two in pairs]))
    close = all(abs(i - v) <= most for i, v, most in zip(integers, values, limits, strict=True))
    assert holds(expect_close, integers, other, tolerance) == close
    assert holds(expect_close, other, integers, tolerance) == close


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
