"""The judge of atomic histories, and the kernels' freedom from undefined behaviour."""

from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clcheck_language.atomics.history import contradiction

VALUE = st.integers(0, 3)


def has_order(first, last, calls):
    """By trying every order."""
    for order in permutations(calls):
        values = [first, *(value for call in order for value in call), last]
        if values[::2] == values[1::2]:
            return True
    return False


def judge(first, last, places, calls):
    found, left = np.array(calls, np.uint32).reshape(-1, 2).T
    cells = (np.array(each, np.uint32) for each in (first, last))
    return contradiction(*cells, np.array(places, int), found, left)


@given(VALUE, VALUE, st.lists(st.tuples(VALUE, VALUE), max_size=5))
def test_history_is_judged_as_by_trying_every_order(first, last, calls):
    assert (not judge([first], [last], [0] * len(calls), calls)) == has_order(first, last, calls)


@given(st.lists(st.tuples(st.integers(0, 2), VALUE), min_size=1, max_size=40), st.randoms())
def test_any_serial_history_is_accepted(stores, random):
    cells, calls = [0, 1, 2], []
    for place, value in stores:
        calls.append((place, (cells[place], value)))
        cells[place] = value
    random.shuffle(calls)
    assert not judge([0, 1, 2], cells, *zip(*calls, strict=True))


def test_lost_update_is_found_though_the_sum_is_right():
    assert judge([0], [2], [0, 0], [(0, 1), (0, 1)])


def test_values_that_explain_only_each_other_are_found():
    assert "never held" in judge([0], [1], [0, 0, 0], [(0, 1), (2, 3), (3, 2)])


def test_one_cell_does_not_explain_another():
    assert judge([0, 1], [0, 1], [0], [(1, 1)])


def test_oclgrind_finds_no_race_or_overrun(clcheck):
    cases = ("language.atomics.atomic.cmpxchg.uint", "language.atomics.atomic.add.uint")
    run = clcheck.run(*cases, "-j", 1, driver="oclgrind", env={"OCLGRIND_DATA_RACES": "1"})
    assert run.statuses == dict.fromkeys(cases, "pass"), run.text
    assert not any(result.output for result in run.results.values())
