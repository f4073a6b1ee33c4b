"""The allowed results, against the specification's formulae in plain arithmetic."""

import math
import struct
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import Rig
from clcheck_gl_images.formats import FORMATS

NORMALIZED = {"r8": 255, "r16": 65535, "r8_snorm": 127, "r16_snorm": 32767}


def allows(allowed, result, dtype):
    return not allowed.rejects(np.full(allowed.ideal.shape, result, dtype)).any()


def can_read(name, code, value, ulps=1.5):
    encoding = FORMATS[name].encoding
    return allows(encoding.read(np.array([[code]], encoding.code_type), ulps), value, np.float32)


def can_store(name, value, code):
    encoding = FORMATS[name].encoding
    allowed = encoding.written(np.array([[value]], encoding.value_type))
    return allows(allowed, code, encoding.code_type)


def steps(value, count):
    return (np.float32(value).view(np.int32) + count).astype(np.int32).view(np.float32)


def test_the_table_has_the_specifications_43_rows():
    assert sum(format.required for format in FORMATS.values()) == 43


@given(st.sampled_from(list(NORMALIZED)), st.data())
def test_normalized_reads_may_be_off_by_one_ulp_and_not_by_three(name, data):
    code = data.draw(st.integers(1, NORMALIZED[name] - 1))
    value, ulps = code / NORMALIZED[name], data.draw(st.sampled_from([1.5, 2]))
    verdicts = [can_read(name, code, steps(value, count), ulps) for count in (-3, -1, 0, 1, 3)]
    assert verdicts == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("name", "code", "value"),
    [("r8", 255, 1), ("r16", 0, 0), ("r8_snorm", -128, -1), ("r16_snorm", -32767, -1)],
)
def test_the_ends_of_a_normalized_range_are_exact(name, code, value):
    assert can_read(name, code, value)
    assert not can_read(name, code, np.nextafter(np.float32(value), np.float32(0.5)))


@given(st.sampled_from(list(NORMALIZED)), st.floats(0, 1, width=32))
def test_normalized_writes_are_within_six_tenths_of_a_code(name, value):
    top = NORMALIZED[name]
    scaled = Fraction(value) * top
    for code in range(max(0, math.floor(scaled) - 1), min(top, math.ceil(scaled) + 1) + 1):
        assert can_store(name, value, code) == (abs(code - scaled) <= Fraction(3, 5))


@pytest.mark.parametrize(
    ("name", "value", "right", "wrong"),
    [
        ("r8", math.nan, [0], [1, 255]),
        ("r8", math.inf, [255], [254, 0]),
        ("r16", -3, [0], [1]),
        ("r8_snorm", -3, [-128, -127], [-126]),
        ("r8_snorm", math.nan, [0], [-128, 1]),
        ("r8i", 128, [127], [-128]),
        ("r16ui", 65536, [65535], [0]),
        ("r16f", 1e5, [math.inf, 65504], [65472, math.nan]),
        ("r16f", math.inf, [math.inf], [65504]),
        ("r16f", math.nan, [math.nan], [0, math.inf]),
        ("r16f", 3 * 2**-24, [3 * 2**-24, 0], [2 * 2**-24]),
        ("r16f", 1 + 2**-11, [1], [1 + 2**-10]),
        ("r32f", 1e-40, [1e-40, 0], [5e-41]),
        ("r32f", 2**-126, [2**-126], [0]),
        ("r32f", 1, [1], [math.nan, 1 + 2**-23]),
    ],
)
def test_edges_of_writing(name, value, right, wrong):
    assert [code for code in right + wrong if can_store(name, value, code)] == right


@given(st.floats(-65504, 65504, width=32))
def test_half_writes_may_round_to_nearest(value):
    assert can_store("r16f", value, struct.unpack("e", struct.pack("e", value))[0])


@pytest.mark.parametrize("name", ["r16f", "r32f"])
@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_a_zero_keeps_its_sign_but_a_flushed_number_need_not(name, zero):
    for can in (can_read, can_store):
        assert can(name, zero, zero)
        assert not can(name, zero, -zero)
    assert can_store(name, -1e-40, zero)


def test_a_subnormal_half_must_be_read():
    assert can_read("r16f", 2**-24, 2**-24)
    assert not can_read("r16f", 2**-24, 0)


def test_srgb_converts_colour_and_not_alpha():
    encoding, codes = FORMATS["srgb8_alpha8"].encoding, np.array([[10, 128, 255, 128]], np.uint8)
    linear = np.array([[0.0030353, 0.2158605, 1, 128 / 255]], np.float32)
    assert not encoding.read(codes, 1.5).rejects(linear).any()
    assert encoding.read(codes - 1, 1.5).rejects(linear).all()
    assert not encoding.written(linear).rejects(codes).any()
    assert encoding.written(linear).rejects(codes - 1).all()


@pytest.mark.parametrize("format", FORMATS.values(), ids=str)
def test_random_data_survive_packing_and_a_round_trip(format):
    rig = SimpleNamespace(rng=np.random.default_rng(0))
    rig.random = lambda *arguments: Rig.random(rig, *arguments)
    encoding = format.encoding
    codes = encoding.codes(rig, (500, format.channels))
    assert format.packing.unpack(format.packing.pack(codes)).tobytes() == codes.tobytes()
    values = encoding.read(codes, 0).ideal.astype(encoding.value_type)
    assert not encoding.written(values).rejects(codes).any()
