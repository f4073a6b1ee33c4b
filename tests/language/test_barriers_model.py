"""The host's model of the generated kernels, against values that were found in other ways."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck_language.barriers import private
from clcheck_language.barriers.constructs import CONSTRUCTS, INSIDE, NOWHERE, nested
from clcheck_language.barriers.programs import Program
from clcheck_language.barriers.statements import Barrier, If, Jump, Loop, Step, Switch

BREAK, CONTINUE, RETURN = Jump("break"), Jump("continue"), Jump("return")
NESTS = st.lists(st.sampled_from(list(CONSTRUCTS.values())), min_size=1, max_size=3)


def add(number):
    return Step(number, "value")


def run(body, selectors, start=0, missing=0):
    """One work-group, whose work-items have these values of the only selector."""
    selectors = np.array(selectors, np.uint32).reshape(1, -1, 1)
    values = np.broadcast_to(np.array(start, np.uint32), selectors.shape[:2])
    return Program(body).run(selectors, values, missing)


def loop(*body, limit="divergent0", keyword="for"):
    return (Loop("i", limit, body, keyword),)


ARMS = ((1, (add(1),)), (None, (add(10), BREAK)), (-1, (add(100),)))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (loop(Step(1, "value + i")), [0, 1, 3, 6]),
        (loop(add(1), keyword="do"), [1, 1, 2, 3]),
        (loop(If("i == divergent0", (BREAK,)), add(1), limit="turns"), [0, 1, 2, 3]),
        (loop(If("i == divergent0", (CONTINUE,)), add(1), limit="turns"), [2, 2, 2, 3]),
        ((*loop(add(1), If("i == 1", (RETURN,))), add(10)), [10, 11, 2, 2]),
        ((Switch("divergent0 - 1", ARMS, "int"),), [100, 10, 11, 10]),
        (loop(Switch("i", ((0, (BREAK,)), (1, (CONTINUE,)))), add(1)), [0, 1, 1, 2]),
    ],
)
def test_control_flow_is_that_of_c(body, expected):
    assert run(body, [0, 1, 2, 3]).variables["value"].tolist() == [expected]


def test_an_exchange_is_with_the_opposite_work_item_that_is_present():
    machine = run((Barrier(through="in_local"),), [0] * 4, [1, 2, 3, 4], missing=1)
    assert machine.variables["value"].tolist() == [[8, 12, 16, 4]]


@pytest.mark.parametrize(
    ("body", "selectors", "is_legal"),
    [
        (loop(Barrier()), [2, 2], True),
        (loop(Barrier()), [2, 1], False),
        (loop(If("i == 0", (Barrier(),))), [2, 1], True),
        (loop(If("i == 3", (Barrier(),))), [0, 3], True),
        (loop(If("i == divergent0", (Barrier(),)), limit="turns"), [0, 1], False),
        ((If("divergent0", (Barrier(),), (Barrier(),)),), [0, 1], False),
        ((If("divergent0", (RETURN,)), Barrier()), [0, 1], False),
        ((Barrier(), If("divergent0", (RETURN,))), [0, 1], True),
        ((Switch("divergent0", ((0, ()), (1, (Barrier(),)))),), [0, 1], False),
    ],
)
def test_a_barrier_is_legal_if_all_reach_it_together_or_none(body, selectors, is_legal):
    assert run(body, selectors).legal.tolist() == [is_legal]


@settings(max_examples=30)
@given(NESTS, st.sampled_from([1, 3, 67, 1024]))
def test_the_inputs_are_legal_and_reach_the_barrier(constructs, size):
    program = Program(nested(constructs, INSIDE))
    selectors = program.legal_selectors(size)
    machine = program.run(selectors, np.zeros(selectors.shape[:2], np.uint32))
    assert machine.legal.all()
    assert machine.barriers.any()


@settings(max_examples=20)
@given(NESTS)
def test_without_barriers_a_work_item_is_as_it_would_be_alone(constructs):
    program = Program(nested(constructs, NOWHERE))
    selectors = program.legal_selectors(3)
    start = np.arange(len(selectors) * 3, dtype=np.uint32).reshape(-1, 3)
    together = program.run(selectors, start)
    alone = program.run(selectors.reshape(start.size, 1, selectors.shape[2]), start.reshape(-1, 1))
    for name in ("value", "trace"):
        assert together.variables[name].ravel().tolist() == alone.variables[name].ravel().tolist()


def test_private_arrays_are_summed_as_the_kernel_does():
    data = np.array([[1, 2, 3, 4, 5]] * 2)[..., None]
    assert private.after_turns(data)[..., 0].tolist() == [[2, 4, 6, 4, 5], [1, 3, 6, 10, 5]]
