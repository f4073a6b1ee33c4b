"""The allowed results, against the specification's formulae in plain arithmetic."""

import itertools
import math
import struct
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL, Failure
from clcheck.kit.images import (
    Format,
    allowed_reads,
    allowed_writes,
    expect_allowed,
    random_codes,
    random_colours,
)
from clcheck.kit.images.formats import ORDERS, TYPES

FULL, EMBEDDED = (SimpleNamespace(profile=f"{name}_PROFILE") for name in ("FULL", "EMBEDDED"))
NORMALIZED = {"UNORM_INT8": 255, "UNORM_INT16": 65535, "SNORM_INT8": 127, "SNORM_INT16": 32767}
SRGB = Format(CL.sRGBA, CL.UNORM_INT8)
KNOWN = [
    format
    for format in map(Format._make, itertools.product(ORDERS, TYPES))
    if format.is_known and (format.type == CL.UNORM_INT8 or not format.is_srgb)
]


def allows(allowed, result, dtype):
    """Whether the first channel may be this, by both ways of asking."""
    allowed, got = allowed.map(lambda each: each[:1]), np.array([result], dtype)
    if allowed.rejects(got).any():
        with pytest.raises(Failure):
            expect_allowed(got, allowed)
        return False
    expect_allowed(got, allowed)
    return True


def named(type):
    if isinstance(type, Format):
        return type
    return Format(CL.RGB if "SHORT" in type else CL.R, getattr(CL, type))


def can_read(type, code, value, device=FULL):
    format = named(type)
    codes = np.full(format.channels, code, format.code_type)
    return allows(allowed_reads(format, codes, device), value, format.colour_type)


def can_store(type, value, code):
    format = named(type)
    colour = np.full(4, value, format.colour_type)
    return allows(allowed_writes(format, colour), code, format.code_type)


def steps(value, count):
    return (np.float32(value).view(np.int32) + count).astype(np.int32).view(np.float32)


@given(st.sampled_from(list(NORMALIZED)), st.sampled_from([(FULL, 1.5), (EMBEDDED, 2)]), st.data())
def test_normalized_reads_are_within_the_profiles_ulps(type, profile, data):
    (device, ulps), code = profile, data.draw(st.integers(1, NORMALIZED[type] - 1))
    exact = Fraction(code, NORMALIZED[type])
    ulp = Fraction(2) ** (math.floor(math.log2(exact)) - 23)
    for value in (steps(float(exact), count) for count in range(-3, 4)):
        is_near = abs(Fraction(float(value)) - exact) / ulp <= ulps
        assert can_read(type, code, value, device) == is_near


@pytest.mark.parametrize("device", [FULL, EMBEDDED])
@pytest.mark.parametrize(
    ("type", "code", "value"),
    [
        ("UNORM_INT8", 255, 1),
        ("UNORM_INT16", 0, 0),
        ("UNORM_INT24", 2**24 - 1, 1),
        ("SNORM_INT8", -128, -1),
        ("SNORM_INT16", -32767, -1),
        (Format(CL.RGB, CL.UNORM_INT_101010), 1023, 1),
    ],
)
def test_the_ends_of_a_normalized_range_are_exact(type, code, value, device):
    assert can_read(type, code, value, device)
    assert not can_read(type, code, np.nextafter(np.float32(value), np.float32(0.5)), device)


@pytest.mark.parametrize(("type", "top"), [(SRGB, 255), ("UNORM_SHORT_565", 31)])
def test_a_read_within_half_a_code_still_lies_between_0_and_1(type, top):
    assert [can_read(type, 0, value) for value in (-1e-5, 0, 1e-5)] == [False, True, True]
    assert [can_read(type, top, value) for value in (0.999, 1, 1.001)] == [True, True, False]


@given(st.sampled_from(list(NORMALIZED)), st.floats(0, 1, width=32))
def test_normalized_writes_are_within_six_tenths_of_a_code(type, value):
    top = NORMALIZED[type]
    scaled = Fraction(value) * top
    for code in range(max(0, math.floor(scaled) - 1), min(top, math.ceil(scaled) + 1) + 1):
        assert can_store(type, value, code) == (abs(code - scaled) <= Fraction(3, 5))


@pytest.mark.parametrize(
    ("type", "value", "right", "wrong"),
    [
        ("UNORM_INT8", math.nan, [0], [1, 255]),
        ("UNORM_INT8", math.inf, [255], [254, 0]),
        ("UNORM_INT16", -3, [0], [1]),
        ("UNORM_SHORT_565", 10 / 31, [9, 10, 11], [8, 12]),
        ("SNORM_INT8", -3, [-128, -127], [-126]),
        ("SNORM_INT8", math.nan, [0], [-128, 1]),
        ("SIGNED_INT8", 128, [127], [-128]),
        ("UNSIGNED_INT16", 65536, [65535], [0]),
        ("HALF_FLOAT", 1e5, [math.inf, 65504], [65472, math.nan]),
        ("HALF_FLOAT", math.inf, [math.inf], [65504]),
        ("HALF_FLOAT", math.nan, [math.nan], [0, math.inf]),
        ("HALF_FLOAT", 3 * 2**-24, [3 * 2**-24, 0], [2 * 2**-24]),
        ("HALF_FLOAT", 1 + 2**-11, [1], [1 + 2**-10]),
        ("FLOAT", 1e-40, [1e-40, 0], [5e-41]),
        ("FLOAT", 2**-126, [2**-126], [0]),
        ("FLOAT", 1, [1], [math.nan, 1 + 2**-23]),
    ],
)
def test_edges_of_writing(type, value, right, wrong):
    assert [code for code in right + wrong if can_store(type, value, code)] == right


@given(st.floats(-65504, 65504, width=32))
def test_half_writes_may_round_to_nearest(value):
    assert can_store("HALF_FLOAT", value, struct.unpack("e", struct.pack("e", value))[0])


@pytest.mark.parametrize("type", ["HALF_FLOAT", "FLOAT"])
@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_a_zero_keeps_its_sign_but_a_flushed_number_need_not(type, zero):
    for can in (can_read, can_store):
        assert can(type, zero, zero)
        assert not can(type, zero, -zero)
    assert can_store(type, -1e-40, zero)


def test_a_subnormal_half_must_be_read():
    assert can_read("HALF_FLOAT", 2**-24, 2**-24)
    assert not can_read("HALF_FLOAT", 2**-24, 0)


def test_srgb_converts_colour_and_not_alpha():
    codes = np.array([[10, 128, 255, 128]], np.uint8)
    linear = np.array([[0.0030353, 0.2158605, 1, 128 / 255]], np.float32)
    assert not allowed_reads(SRGB, codes, FULL).rejects(linear).any()
    assert allowed_reads(SRGB, codes - 1, FULL).rejects(linear).all()
    assert not allowed_writes(SRGB, linear).rejects(codes).any()
    assert allowed_writes(SRGB, linear).rejects(codes - 1).all()


@pytest.mark.filterwarnings("error")
def test_in_every_format_a_colour_that_was_read_is_written_as_its_code():
    rng = np.random.default_rng(0)
    for format in KNOWN:
        codes = random_codes(format, rng, 100)
        colours = allowed_reads(format, codes, FULL).ideal.astype(format.colour_type)
        expect_allowed(codes, allowed_writes(format, colours), str(format))
        written = allowed_writes(format, random_colours(format, rng, 100))
        expect_allowed(written.ideal, written, str(format))


@pytest.mark.parametrize("type", [*NORMALIZED, "SIGNED_INT8", "UNSIGNED_INT16", "UNSIGNED_INT32"])
def test_random_texels_reach_both_ends(type):
    format, rng = named(type), np.random.default_rng(0)
    ends = {int(each) for each in format.code_range}
    assert ends <= {*random_codes(format, rng, 17).flat}
    written = allowed_writes(format, random_colours(format, rng, 35))
    assert ends <= {*written.low.flat, *written.high.flat}
