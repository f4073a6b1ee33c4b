"""language.operators: its models against independent values, and the bugs that it must find."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck.kit.types import INTEGER_TYPES, TYPES
from clcheck_language.operators import basic, idioms, loops
from clcheck_language.operators.components import components_of
from clcheck_language.operators.integers import Shape, model


def evaluated(rows, label, is_vector, *operands):
    """What the model of a row gives for one set of operands; None where that is undefined."""
    row = next(r for r in rows if r.label == label and (1 not in r.widths) == is_vector)
    arrays = [np.array([x], type.dtype) for x, type in zip(operands, row.operands, strict=True)]
    return row.model(*arrays).tolist()[0]


@pytest.mark.parametrize(
    ("type", "label", "operands", "as_scalar", "as_vector"),
    [
        ("uchar", "a + b", (200, 100), 300, 44),
        ("char", "a + b", (100, 100), 200, None),
        ("ushort", "a * b", (65535, 65535), None, 1),
        ("uchar", "a << b", (1, 9), 512, 2),
        ("int", "a >> b", (-8, -31), -4, -4),
        ("int", "a / b", (-7, 2), -3, -3),
        ("int", "a % b", (-7, 2), -1, -1),
        ("int", "a % b", (-(2**31), -1), None, None),
        ("uint", "a / b", (1, 0), None, None),
        ("uint", "a && b", (2, 4), 1, -1),
        ("float", "a != b", (np.nan, np.nan), 1, -1),
    ],
)
def test_scalars_are_promoted_and_vectors_are_not(type, label, operands, as_scalar, as_vector):
    rows = list(basic.rows(TYPES[type]))
    assert evaluated(rows, label, False, *operands) == as_scalar
    assert evaluated(rows, label, True, *operands) == as_vector


@given(st.data(), st.sampled_from([each for each in INTEGER_TYPES if not each.is_signed]))
def test_unsigned_vectors_compute_as_numpy_does(data, type):
    a, b = (np.array([data.draw(st.integers(1, type.range[1]))], type.dtype) for _ in range(2))
    operators = basic.binary_operators(Shape(type, is_vector=True))
    count = b % type.dtype.type(type.bits)
    wanted = {"+": a + b, "-": a - b, "*": a * b, "/": a // b, "%": a % b, "<<": a << count}
    for symbol, expected in wanted.items():
        assert model(operators[symbol], type)(a, b).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("table", "type", "label", "operands", "expected"),
    [
        (loops, "int", "sum of k * a", (3, 10), 135),
        (loops, "int", "sum of k * a", (2**30, 10), None),
        (loops, "uchar", "sum of k", (0, 255), 129),
        (idioms, "uint", "byte swap", (0x11223344,), 0x44332211),
        (idioms, "uchar", "rotate right", (0x81, 9), 0xC0),
        (idioms, "short", "saturated sum", (-30000, -30000), -32768),
    ],
)
def test_known_values(table, type, label, operands, expected):
    assert evaluated(table.rows(TYPES[type]), label, False, *operands) == expected


def test_selectors():
    assert components_of("wzyx", 4) == [3, 2, 1, 0]
    assert components_of("SF0a", 16) == [15, 0, 10]
    assert components_of("odd.hi", 8) == [5, 7]
    assert components_of("hi.x", 3) == [2]


def test_oclgrinds_bugs_are_found_by_kernels_that_it_finds_no_fault_in(clcheck):
    """It also refuses some rows of a table, and the others must still be run."""
    cases = [f"language.operators.{name}" for name in ("basic.uint", "loops.int")]
    env = {"OCLGRIND_DATA_RACES": "1"}
    run = clcheck.run(*cases, "-j", 1, driver="oclgrind", env=env)
    operators, series = (run.results[case] for case in cases)
    assert "a && b, one constant: vectors" in operators.fingerprint
    assert "sum of k ? a: does not build" in series.fingerprint
    assert not [each for each in series.fingerprint if each.startswith("sum of a")]
    assert series.checks > 30
    for complaint in ("Invalid read", "Invalid write", "data race"):
        assert complaint not in operators.output + series.output
