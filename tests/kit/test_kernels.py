"""The kit's kernels, on real drivers."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL, Failure, expect_close
from clcheck.kit.kernels import GUARD_BYTES, Expression, GroupLimits, most_elements
from clcheck.kit.kernels.guarded import blank_for
from clcheck.kit.numerics import bits_of, edge_values
from clcheck.kit.types import DOUBLE, HALF, SCALAR_TYPES

CASES = Path(__file__).with_name("kernels_cases.py").read_text()
STATUSES = {"right": "pass", "wrong": "fail", "unmet": "skip"}
# name: (its fingerprint, a part of its message)
FAILURES = {
    "never_written": (["the output: wrong values"], "\n1 still as the output was filled"),
    "overrun": (["the output was written past its end"], "bytes 0 to 3 after it"),
    "other_value": (["the output: wrong values"], "2 of 4 wrong"),
    "one_bad_kernel": (["k5: clBuildProgram gave CL_BUILD_PROGRAM_FAILURE"], "nonsense"),
    "some_widths": (["width 3", "width 4"], "the first came from (1234)"),
    "skipped_store": (["width 2"], "\n2 still as the output was filled"),
    "store_too_wide": (["the output of test was written past its end"], "bytes 0 to 3"),
    "width_does_not_build": (["width 3 does not build"], "test does not build at width 3:"),
}


@pytest.mark.parametrize("driver", ["embedded", "intel"])
def test_kernels(clcheck, driver):
    run = clcheck.install("kit", CASES).run("kit", "-j", 1, driver=driver)
    assert run.statuses == {id: STATUSES[id.split(".")[1]] for id in run.results}, run.text
    for name, (fingerprint, part) in FAILURES.items():
        result = run.results[f"kit.wrong.{name}"]
        assert (list(result.fingerprint), part in result.message) == (fingerprint, True)
    assert "never written" not in run.results["kit.wrong.other_value"].message


@pytest.mark.parametrize("type", SCALAR_TYPES, ids=str)
def test_a_blank_is_far_from_the_expected_value_and_is_no_common_wrong_one(type):
    expected = edge_values(type)
    for blank, value in zip(blank_for(expected), expected, strict=True):
        with pytest.raises(Failure):
            expect_close(blank, value, 100)
    assert bits_of(blank_for(np.zeros(1, type.dtype)))[0] not in bits_of(expected)


def test_a_group_must_fit_each_dimension_and_the_total():
    limits = GroupLimits(256, (256, 128, 2))
    sizes = [(256,), (1, 128, 2), (257,), (1, 1, 3), (32, 16), (1, 1, 1, 1)]
    assert [limits.allow(local) for local in sizes] == [True, True, False, False, False, False]


@given(
    st.integers(2**14, 2**34),
    st.integers(1, 8),
    st.lists(st.integers(1, 128), min_size=1, max_size=6),
)
def test_the_most_elements_fit_and_one_more_does_not(largest, times, sizes):
    limits = {CL.DEVICE_MAX_MEM_ALLOC_SIZE: largest, CL.DEVICE_GLOBAL_MEM_SIZE: largest * times}

    def fit(count):
        buffers = [count * size + GUARD_BYTES for size in sizes]
        return max(buffers) <= largest and 2 * sum(buffers) <= largest * times

    most = most_elements(SimpleNamespace(limits=limits), *sizes)
    assert fit(most) and not fit(most + 1)


def test_an_expression_needs_and_enables_each_of_its_types():
    expression = Expression("narrow", "r = convert_half$n(a)", ["double"], ["half"])
    assert expression.needs == [*DOUBLE.needs, *HALF.needs]
    assert expression.source.count("#pragma OPENCL EXTENSION") == 2


@pytest.mark.parametrize(
    "mistake",
    [
        {"name": "a.b"},
        {"operands": ["int4"]},
        {"operands": ["int"] * 5},
        {"results": []},
        {"widths": [5]},
        {"widths": []},
    ],
    ids=str,
)
def test_a_malformed_expression_is_refused(mistake):
    valid = {"name": "same", "statement": "r = a", "operands": ["int"], "results": ["int"]}
    with pytest.raises(ValueError):
        Expression(**valid | mistake)
