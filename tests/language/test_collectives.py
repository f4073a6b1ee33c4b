"""The models of the collective functions, their inputs, and the rules of a layout."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import Failure
from clcheck.kit.types import SCALAR_TYPES
from clcheck_language.collectives import inputs, models
from clcheck_language.collectives.layout import check_layout
from clcheck_language.collectives.models import Lanes
from clcheck_language.work_items.ranges import Range

A = [3, 1, 7, 0, 4, 1, 6, 3]
ALL, SOME = [1] * 8, [0, 1, 1, 0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("model", "active", "expected"),
    [
        (models.arithmetic("scan_inclusive", "add"), ALL, [3, 4, 11, 11, 15, 16, 22, 25]),
        (models.arithmetic("scan_exclusive", "add"), ALL, [0, 3, 4, 11, 11, 15, 16, 22]),
        (models.arithmetic("scan_exclusive", "min"), SOME, [2**31 - 1, 1, 1, 1]),
        (models.arithmetic("scan_exclusive", "and"), SOME, [-1, 1, 1, 0]),
        (models.arithmetic("scan_inclusive", "logical_xor"), ALL, [1, 0, 1, 1, 0, 1, 0, 1]),
        (models.arithmetic("reduce", "mul", 4), SOME, [7, 7, 24, 24]),
        (models.arithmetic("reduce", "max", 16), SOME, [None] * 4),
        (models.rotation(), ALL, [7, 0, 4, 1, 6, 3, 3, 1]),
        (models.rotation(4), SOME, [None, None, 6, 4]),
        (models.elect, SOME, [1, 0, 0, 0]),
        (models.ballot, SOME, [[0b01010110, 0, 0, 0]] * 4),
        (models.mask(np.greater), SOME, [[bits, 0, 0, 0] for bits in (0xFC, 0xF8, 0xE0, 0x80)]),
    ],
)
def test_model(model, active, expected):
    lanes = Lanes(np.array([active], bool))
    result = model(lanes, np.array([A], np.int32), np.full((1, 8), 2))
    assert result[lanes.active].tolist() == expected


@given(
    st.sampled_from([type for type in SCALAR_TYPES if type.is_signed]),
    st.integers(1, 1024),
    st.integers(0, 2**32),
)
def test_sums_and_products_are_exact_in_any_order(type, width, seed):
    rng, lanes = np.random.default_rng(seed), Lanes(np.ones((1, width), bool))
    terms, factors = (
        [abs(Fraction(x)) for x in inputs.OPERANDS[name](rng, lanes, type)[0].tolist()]
        for name in ("add", "mul")
    )
    limit, unit = (2**type.precision, Fraction(1, 4)) if type.is_float else (type.range[1], 1)
    assert all(term % unit == 0 for term in terms) and sum(terms) / unit <= limit
    assert all(factor % 1 == 0 for factor in factors) and 1 <= math.prod(factors) <= limit


def layout(sizes, most=8):
    count = len(sizes)
    rows = [(id, k, most, size, count, count) for id, size in enumerate(sizes) for k in range(size)]
    return Range((sum(sizes),), (sum(sizes),)), np.array(rows).T


def test_layout_may_have_a_short_last_sub_group_and_any_order():
    range, answers = layout([8, 4])
    check_layout(range, answers[:, ::-1], 8)


@pytest.mark.parametrize(
    ("sizes", "required"), [([4, 8], 0), ([8, 3, 8], 0), ([9], 0), ([6, 6], 8)]
)
def test_wrong_division_is_found(sizes, required):
    with pytest.raises(Failure):
        check_layout(*layout(sizes), required)


@pytest.mark.parametrize("query", range(6))
def test_one_wrong_answer_is_found(query):
    range, answers = layout([8, 4])
    answers[query, -1] += 1
    with pytest.raises(Failure):
        check_layout(range, answers)


def test_short_last_sub_group_is_found_on_pocl(clcheck):
    case = "language.sub_groups.required_size.layout"
    result = clcheck.run(case, "-j", 1, driver="pocl7").results[case]
    assert "short last sub-group: get_num_sub_groups() is wrong" in result.fingerprint
