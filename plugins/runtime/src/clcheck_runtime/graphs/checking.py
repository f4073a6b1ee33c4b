"""Plays graphs in a child worker, compares what they give, and shrinks the first that fails."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from clcheck import Array, ChildWorker, Failure, Rig, expect
from clcheck_runtime import CHILD
from clcheck_runtime.graphs.graph import Graph, Recipe, generate
from clcheck_runtime.graphs.players import REPLAYS, as_command_buffer

Play = Callable[[Rig, Graph], dict[int, Array]]
_WRONG = "wrong values"
_SECONDS = 10.0  # of CPU time or of sleep, in which a graph has to be built and played
_SECONDS_TO_SHRINK = 60.0
_TRIES = 3  # of each smaller graph, since a race need not be lost every time


def check_graphs(rig: Rig, play: Play, recipe: Recipe, count: int) -> None:
    """Check so many random graphs."""
    child: ChildWorker = rig.resource(CHILD)
    for seed in rig.rng.integers(2**32, size=count).tolist():
        graph = generate(recipe, seed)
        if failure := _attempt(rig, child, play, graph):
            if not all(map(rig.is_known, failure.symptoms)):
                try:
                    graph, failure = _shrunk(graph, failure, partial(_attempt, rig, child, play))
                except RuntimeError as error:  # a driver that writes astray can break the child
                    rig.note(f"not shrunk: {str(error).splitlines()[0]}")
            rig.note(f"{graph}\n{child.output}".strip())
            raise failure


def _attempt(rig: Rig, child: ChildWorker, play: Play, graph: Graph) -> Failure | None:
    try:
        got = child.call(rig, play, graph, seconds=_SECONDS)
        for number, right in graph.expected(REPLAYS if play is as_command_buffer else 1).items():
            wrong = np.flatnonzero(got[number] != right).tolist()
            where = f"{len(wrong)} of the {right.size} bytes of step {number}, at {wrong[:8]}"
            expect(not wrong, f"{_WRONG}\n{where}", symptoms=[_WRONG])
    except Failure as failure:
        return failure
    return None


def _shrunk(
    graph: Graph, failure: Failure, attempt: Callable[[Graph], Failure | None]
) -> tuple[Graph, Failure]:
    """A smaller graph that fails in the same way."""
    deadline, symptoms = time.monotonic() + _SECONDS_TO_SHRINK, failure.symptoms

    def fails(numbers: Sequence[int]) -> bool:
        nonlocal failure
        for _ in range(_TRIES):
            if time.monotonic() > deadline:
                break
            if (again := attempt(graph.only(numbers))) and again.symptoms == symptoms:
                failure = again
                return True
        return False

    return graph.only(fewest(range(len(graph.steps)), fails)), failure


def fewest(numbers: Sequence[int], fails: Callable[[Sequence[int]], bool]) -> list[int]:
    """Leave out ever shorter runs of the numbers, as long as the rest still fails."""
    kept, run = list(numbers), len(numbers) // 2
    while run:
        before = len(kept)
        for start in reversed(range(0, before, run)):
            if (rest := kept[:start] + kept[start + run :]) and fails(rest):
                kept = rest
        if run > 1 or len(kept) == before:
            run //= 2
    return kept
