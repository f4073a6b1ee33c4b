"""language.conversions: its models and inputs, and what it makes of real and altered drivers."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL
from clcheck.kit.numerics import Rounding, convert
from clcheck.kit.types import FLOAT, HALF, INTEGER_TYPES, SCALAR_TYPES, TYPES, WIDTHS
from clcheck.testing import miscompile, replace_answer
from clcheck_language.conversions import tables
from clcheck_language.conversions.inputs import every_value, hard_values
from clcheck_language.rows.source import literal


def test_every_function_has_a_row_at_every_width():
    rows = [row for source in SCALAR_TYPES for row in tables.explicit(source, SCALAR_TYPES, True)]
    assert len({(row.operands[0], row.label) for row in rows}) == 11 * (8 * 10 + 3 * 5)
    assert all(tuple(row.run_time_widths(full=True)) == WIDTHS for row in rows)
    assert all(row.run_time_widths(full=False) for row in rows)


def test_small_sources_get_every_value():
    assert len(set(hard_values(TYPES["char"], FLOAT).tolist())) == 2**8
    assert len(set(every_value(TYPES["ushort"]).tolist())) == 2**16
    halves = every_value(HALF)
    assert len(set(halves[~np.isnan(halves)].view(np.uint16).tolist())) == 2**16 - 2 * 1023


@pytest.mark.parametrize("pair", ["long float", "ulong double", "double float", "float half"])
def test_inputs_have_ties_that_round_both_ways(pair):
    source, to = map(TYPES.get, pair.split())
    values = hard_values(source, to)
    down, up, nearest = (convert(values, to, Rounding(m)) for m in ("_rtn", "_rtp", "_rte"))
    ways = {
        bool(chosen == high)
        for value, low, high, chosen in zip(values, down, up, nearest, strict=True)
        if np.isfinite([low, high]).all() and low != high
        if 2 * Fraction(value.item()) == Fraction(low.item()) + Fraction(high.item())
    }
    assert ways == {False, True}


@given(st.floats(width=32), st.sampled_from(INTEGER_TYPES))
def test_a_float_is_converted_only_if_it_fits(value, to):
    (result,) = tables.converted(np.float32([value]), to)
    fits = np.isfinite(value) and to.range[0] <= int(value) <= to.range[1]
    assert (int(result) == int(value)) if fits else (result is np.ma.masked)


@pytest.mark.parametrize(
    "types", ["uchar ushort int", "int uint uint", "uint long long", "ulong half half"]
)
def test_common_types_are_c99s(types):
    one, other, common = map(TYPES.get, types.split())
    assert tables.common_type(one, other) == tables.common_type(other, one) == common


def test_literals_keep_every_bit():
    assert literal(np.int32([-(2**31)])) == "(int)(-2147483647 - 1)"
    assert literal(np.float32([-np.inf])) == "as_float((uint)0xff800000U)"
    assert literal(np.uint64([1, 2**63])) == "(ulong2)((ulong)1UL, (ulong)9223372036854775808UL)"


def nan_saturates_to_one(api):
    miscompile(api, "convert_int_sat(a)", "(isnan(a) ? 1 : convert_int_sat(a))")


def nan_saturates_to_one_in_3_1(api):
    nan_saturates_to_one(api)
    replace_answer(api, "Device", CL.DEVICE_VERSION, np.frombuffer(b"OpenCL 3.1 \0", np.uint8))


@pytest.mark.parametrize(
    ("fault", "status"), [(nan_saturates_to_one, "warn"), (nan_saturates_to_one_in_3_1, "fail")]
)
def test_saturated_nan_is_required_from_3_1(clcheck, fault, status):
    case = "language.conversions.saturated_nan.float"
    run = clcheck.run(case, "-j", 1, fault=fault)
    assert run.statuses == {case: status}
    assert ("convert_int_sat: scalars at NaN" in run.results[case].fingerprint) == (
        status == "fail"
    )
