"""The fast references, held against MPFR, and the integer ones against their definitions."""

import gmpy2
import numpy as np
import pytest

from clcheck.kit.types import TYPES
from clcheck_probes.math import inputs, ulps
from clcheck_probes.math.arrays import pick
from clcheck_probes.math.catalogue import REAL_FUNCTIONS
from clcheck_probes.math.function import UNLIMITED
from clcheck_probes.math.integers import INTEGER_FUNCTIONS, exact_results
from clcheck_probes.math.judge import FAST_REFERENCE_ERROR, RealJudge, screening_type

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MACROS = {"FP_ILOGB0": -(2**31), "FP_ILOGBNAN": 2**31 - 1}
SCREENED = [
    pytest.param(function, scalar, id=f"{function.name}.{scalar.name}")
    for function in REAL_FUNCTIONS.values()
    for scalar in function.types
    if screening_type(function, scalar) and not function.calls  # which would repeat another row
]


def arguments(function, scalar):
    for args in inputs.blocks(function, scalar, np.random.default_rng(6), 1):
        for width in function.widths if function.geometric else [1]:
            columns = tuple(arg[lane::width] for arg in args for lane in range(width))
            yield pick(columns, function.defined(*columns)) if function.defined else columns


@pytest.mark.parametrize(("function", "scalar"), SCREENED)
def test_fast_reference_agrees_with_mpfr(function, scalar):
    rules = ulps.Rules()
    judge = RealJudge(function, scalar, rules, MACROS)
    references = (function.reference, *function.also, *function.also_if_flushing)
    for args in arguments(function, scalar):
        for reference in references:
            pairs = judge.fast_results(reference, args), judge.precise_results(reference, args)
            for fast, precise in zip(*pairs, strict=False):
                gap = np.ldexp(fast.head - precise.head, -precise.exponent) - precise.fraction
                gap += np.ldexp(fast.fraction, fast.exponent - precise.exponent)
                if function.unit:
                    close = abs(np.ldexp(gap, precise.exponent)) < 1e-7 * function.unit.size(*args)
                elif function.limit(scalar, 1, embedded=False) == UNLIMITED:
                    close = np.isclose(fast.head, precise.head, rtol=1e-3, atol=1e-9)
                else:
                    sign_is_open = function.any_zero or not fast.type.is_float
                    same_sign = np.signbit(fast.head) == np.signbit(precise.head)
                    close = (abs(gap) < FAST_REFERENCE_ERROR) & (same_sign | sign_is_open)
                # Past the greatest number, it is enough that both have overflowed.
                overflowed = [np.isinf(t.head) | (abs(t.fraction) >= 1) for t in (fast, precise)]
                close |= overflowed[0] & overflowed[1] & (fast.head * precise.head > 0)
                close &= ~np.isinf(precise.head) | (fast.head == precise.head)
                close |= np.isnan(fast.head) & np.isnan(precise.head)
                at = np.flatnonzero(~close)[:3]
                assert not len(at), (pick(args, at), fast.head[at], precise.head[at])


@pytest.mark.parametrize("name", [name for name, row in REAL_FUNCTIONS.items() if row.levels_off])
@pytest.mark.parametrize("sign", [1, -1])
def test_what_levels_off_is_monotonic_on_each_side_of_zero(name, sign):
    sizes = np.sort(abs(inputs.any_reals(np.random.default_rng(6), TYPES["float"], 20_000)))
    results = REAL_FUNCTIONS[name].reference(sign * sizes.astype(np.float64)).astype(np.float32)
    results = results[~np.isnan(results)]
    assert (results[1:] >= results[:-1]).all() or (results[1:] <= results[:-1]).all()


INTEGER_ROWS = {function.name: function for function in INTEGER_FUNCTIONS}
WORKED_EXAMPLES = [
    ("abs", "char", (-128,), 128),
    ("abs_diff", "long", (-(2**63), 2**63 - 1), 2**64 - 1),
    ("add_sat", "uchar", (200, 100), 255),
    ("sub_sat", "short", (-32000, 1000), -32768),
    ("hadd", "int", (-1, 0), -1),
    ("rhadd", "ulong", (2**64 - 1, 2**64 - 2), 2**64 - 1),
    ("clamp", "int", (-5, -2, 7), -2),
    ("clamp_scalar", "int", (9, -2, 7), 7),
    ("clz", "short", (0,), 16),
    ("ctz", "char", (-128,), 7),
    ("popcount", "long", (-1,), 64),
    ("mad_hi", "char", (-128, -128, 127), -65),
    ("mad_sat", "long", (1, -1, 0), -1),
    ("mad_sat", "long", (2**62, 2, -(2**62)), 2**62),
    ("max", "ulong", (2**63, 1), 2**63),
    ("max_scalar", "char", (-1, 1), 1),
    ("min", "char", (-1, 1), -1),
    ("min_scalar", "uint", (2**31, 1), 1),
    ("mul_hi", "ulong", (2**64 - 1, 2**64 - 1), 2**64 - 2),
    ("mul_hi", "long", (-1, 1), -1),
    ("rotate", "char", (-127, -1), -64),
    ("upsample", "char", (-1, 2), -254),
    ("mul24", "int", (-(2**23), 2**9 + 1), -(2**23)),
    ("mad24", "uint", (2**24 - 1, 256, 256), 0),
    ("bitfield_insert", "uchar", (0xFF, 0x12, 2, 4), 0b11001011),
    ("bitfield_extract_signed", "uchar", (0b01100000, 4, 3), -2),
    ("bitfield_extract_signed", "int", (-1, 32, 0), 0),
    ("bitfield_extract_unsigned", "char", (-1, 1, 7), 127),
    ("bit_reverse", "ushort", (0x0003,), 0xC000),
    ("dot_4x8packed_su_int", "int", (0x000002FF, 0x000003FF), -249),
    ("dot_acc_sat_4x8packed_uu_uint", "uint", (2, 3, 2**32 - 2), 2**32 - 1),
]


@pytest.mark.parametrize(("name", "type_name", "values", "expected"), WORKED_EXAMPLES)
def test_integer_reference(name, type_name, values, expected):
    function, scalar = INTEGER_ROWS[name], TYPES[type_name]
    pairs = zip(values, function.parameters(scalar), strict=True)
    args = tuple(np.array([value], parameter.type.dtype) for value, parameter in pairs)
    assert exact_results(function, scalar, args).tolist() == [expected]


@pytest.mark.parametrize("type_name", ["char", "ushort", "int", "long", "ulong"])
def test_bit_counts_agree_with_gmp(type_name):
    scalar = TYPES[type_name]
    definitions = {
        "popcount": gmpy2.popcount,
        "clz": lambda x: scalar.bits - gmpy2.bit_length(x),
        "ctz": lambda x: gmpy2.bit_scan1(x + 2**scalar.bits),
    }
    for name, definition in definitions.items():
        for args in arguments(INTEGER_ROWS[name], scalar):
            expected = [definition(x % 2**scalar.bits) for x in args[0].tolist()]
            assert exact_results(INTEGER_ROWS[name], scalar, args).tolist() == expected
