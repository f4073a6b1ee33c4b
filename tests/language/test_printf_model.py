"""The model of printf against the C library's, and the texts that it must refuse."""

import ctypes
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from clcheck_language.printf.model import Conversion, Leeway

forms = st.builds(
    "%{}{}{}".format,
    st.sets(st.sampled_from("-+ #0")).map(sorted).map("".join),
    st.sampled_from(["", "1", "9", "30"]),
    st.sampled_from(["", ".", ".0", ".1", ".5", ".20"]),
)


def c_printf(format, argument):
    text = ctypes.create_string_buffer(500)
    ctypes.CDLL(None).snprintf(text, len(text), format.encode(), argument)
    return text.value.decode()


def allows(format, text, value, **leeway):
    return Conversion.parse(format).allows(text, value, Leeway(**leeway))


@given(forms, st.sampled_from("diouxX"), st.integers(-(2**31), 2**31 - 1))
def test_integers_are_those_of_c(form, letter, value):
    assume(not ("#" in form and letter in "diu"))
    expected = c_printf(form + letter, ctypes.c_int(value))
    value = value if letter in "di" else value % 2**32
    assert Conversion.parse(form + letter).example(value) == expected


@given(forms, st.sampled_from("fFeEgGaA"), st.floats())
def test_floats_of_c_are_allowed(form, letter, value):
    assume(not ("#" in form and letter in "gG"))  # glibc drops zeros there after a carry
    text = c_printf(form + letter, ctypes.c_double(value))
    assert allows(form + letter, text, value)
    if math.isfinite(value) and letter not in "aA":
        assert Conversion.parse(form + letter).example(value) == text


@given(st.sampled_from(["%e", "%g", "%.3a", "%a"]), st.floats(1e-30, 1e30))
def test_another_value_is_refused(format, value):
    assert not allows(format, c_printf(format, ctypes.c_double(value * 1.001)), value)


@pytest.mark.parametrize(
    ("format", "value", "right", "wrong"),
    [
        ("%.0f", 2.5, ["2", "3"], ["2.", "4"]),
        ("%f", -0.0, ["-0.000000"], ["0.000000"]),
        ("%e", 1.0, ["1.000000e+00"], ["1.000000e+000", "1.000000E+00"]),
        ("%#g", 999999.7, ["1.00000e+06"], ["1.e+06", "1000000."]),
        ("%05f", math.inf, ["  inf", "infinity"], ["00inf", "  INF", "  nan"]),
        ("%F", math.nan, ["NAN", "-NAN", "NAN(1)"], ["nan", "INF"]),
        ("%a", 1.0, ["0x1p+0", "0x8p-3", "0x1.000p+0"], ["0x0.8p+1", "0x1p+00", "0x1p0"]),
    ],
)
def test_only_the_choices_of_c99_are_allowed(format, value, right, wrong):
    assert [text for text in right + wrong if allows(format, text, value)] == right


def test_digits_beyond_the_type_are_free():
    value = float(np.float32(0.1))
    assert allows("%.12f", "0.100000000000", value, dtype=np.float32)
    assert not allows("%.12f", "0.100000000000", value)


def test_truncation_needs_a_device_that_rounds_toward_zero():
    assert allows("%.1f", "0.1", 0.19, may_truncate=True)
    assert not allows("%.1f", "0.1", 0.19)
