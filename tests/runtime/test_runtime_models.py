"""What the family works out without a driver: a graph's order, shrinking, slopes and modules."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck_runtime.gauges import Gauge, still_growing
from clcheck_runtime.graphs.checking import fewest
from clcheck_runtime.graphs.commands import MAKERS
from clcheck_runtime.graphs.graph import Recipe, generate
from clcheck_runtime.il.modules import storing, with_function
from harness import need

GRAPHS = st.builds(
    lambda queues, seed: generate(Recipe(list(MAKERS), queues, 128, sub_buffers=True), seed),
    st.lists(st.booleans(), min_size=1, max_size=3),
    st.integers(0, 2**32),
)


def must_precede(graph, waits, number):
    """By the specification's rules for queues, markers, barriers and wait lists."""
    step, earlier = graph.steps[number], set(waits[number])
    for n, other in enumerate(graph.steps[:number]):
        if other.queue == step.queue and (
            not graph.recipe.queues[step.queue]
            or other.command.function == "BarrierWithWaitList"
            or (step.command.function.endswith("WithWaitList") and not waits[number])
        ):
            earlier.add(n)
    return earlier


@settings(max_examples=40)
@given(GRAPHS, st.randoms(use_true_random=False))
def test_any_legal_schedule_gives_the_models_result(graph, random):
    model = {root.root: data.copy() for root, data in graph.contents.items()}
    waits, given = graph.waits, {}
    needs = [must_precede(graph, waits, number) for number in range(len(graph.steps))]
    while ready := [n for n, each in enumerate(needs) if n not in given and each <= given.keys()]:
        number = random.choice([ready[-1], random.choice(ready)])
        given[number] = graph.steps[number].command.apply(model)
    assert len(given) == len(graph.steps)
    for number, expected in graph.expected().items():
        assert np.array_equal(given[number], expected)


@settings(max_examples=40)
@given(GRAPHS)
def test_a_step_waits_only_where_it_has_a_conflict(graph):
    for step, waits in zip(graph.steps, graph.waits, strict=True):
        for other in (graph.steps[number] for number in waits):
            assert other.command.is_synchronisation or step.command.conflicts_with(other.command)
            assert other.queue != step.queue or graph.recipe.queues[step.queue]


@given(st.sets(st.integers(0, 39), min_size=1, max_size=5))
def test_shrinking_leaves_just_what_fails(culprits):
    assert fewest(range(40), lambda kept: culprits <= set(kept)) == sorted(culprits)


@pytest.mark.parametrize(
    ("held", "slope"),
    [
        (lambda cycles: 16 * cycles, 16),
        (lambda cycles: 4096 * (cycles // 64), 64),  # a page at a time
        (lambda cycles: 1000 * min(cycles, 3000), None),  # a cache
    ],
)
def test_only_growth_without_end_is_a_leak(held, slope):
    counter, done = itertools.count(1), [0]
    gauges = {"bytes": Gauge(lambda: held(done[-1]), 12, is_memory=True)}
    batches = (64, 128, 256, 512, 1024, 2048, 4096)
    assert still_growing(gauges, lambda: done.append(next(counter)), batches).get("bytes") == slope


def test_each_module_is_valid():
    need("spirv-tools", shutil.which("spirv-val"))
    types = (
        np.bool_,
        np.uint8,
        np.uint16,
        np.uint32,
        np.uint64,
        np.float16,
        np.float32,
        np.float64,
    )
    modules = [storing(type(1), bits) for type in types for bits in (32, 64)]
    linkages = [("Import", True), ("Export", False), ("LinkOnceODR", True), ("LinkOnceODR", False)]
    for module in [*modules, *(with_function(64, *each) for each in linkages)]:
        checked = subprocess.run(["spirv-val", "-"], input=module, capture_output=True)
        assert not checked.returncode, checked.stderr
