"""Hands out the numbered cases of a series until its time is up, and keeps count of them."""

import itertools
import time
from collections.abc import Iterator

from clcheck.engine.collect.family import Case
from clcheck.results.result import Measure, Result, Status

_PASSED, _OTHERS, _NEXT, _UNDER_WAY = "passed", "others", "next number", "under way"


class Series:
    """Cases that pass are only counted, so that neither memory nor the reports grow with them.

    The count is the result of the case that heads the series, and all that `--resume` needs.
    """

    def __init__(self, head: Case, shard: tuple[int, int] | None, earlier: Result | None) -> None:
        self._head = head._replace(id=head.id.rpartition(".")[0]) if shard else head
        self._id = head.id
        first, self._step = shard or (1, 1)
        earlier = earlier or Result(head.id, Status.PASS)
        self._counts = {_PASSED: 0, _OTHERS: 0, _NEXT: first - 1}
        self._counts |= {m.name: int(m.value) for m in earlier.measures if m.name in self._counts}
        self._cut_off = [int(m.value) for m in earlier.measures if m.name == _UNDER_WAY]
        self._under_way: dict[str, int] = {}
        self._checks = earlier.checks
        self._began = time.monotonic() - earlier.seconds

    def __iter__(self) -> Iterator[Case]:
        # One that was cut off may have taken the machine down, so it gets no third try.
        while self._cut_off:
            yield self._head.numbered(self._cut_off.pop())
        for number in itertools.count(self._counts[_NEXT], self._step):
            if time.monotonic() - self._began >= (self._head.for_seconds or 0):
                return
            self._counts[_NEXT] = number + self._step
            case = self._head.numbered(number)
            self._under_way[case.id] = number
            yield case

    def case_of(self, result: Result) -> Case | None:
        """The case that a result is of, unless it is that of a tear-down."""
        name, _, number = result.id.rpartition(".")
        return self._head.numbered(int(number)) if name == self._head.id else None

    def count(self, result: Result) -> None:
        """One of its cases has ended."""
        self._under_way.pop(result.id, None)
        self._counts[_PASSED if result.status is Status.PASS else _OTHERS] += 1
        self._checks += result.checks

    def result(self) -> Result:
        """The count so far."""
        seconds = time.monotonic() - self._began
        passed, total = self._counts[_PASSED], self._counts[_PASSED] + self._counts[_OTHERS]
        measures = [Measure(name, value) for name, value in self._counts.items()]
        measures += [Measure(_UNDER_WAY, n) for n in (*self._cut_off, *self._under_way.values())]
        return Result(
            self._id,
            Status.PASS if passed else Status.SKIP,
            f"{passed} of {total} cases passed in {seconds:.0f} s",
            seconds=seconds,
            checks=self._checks,
            measures=tuple(measures),
        )
