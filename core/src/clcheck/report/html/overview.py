"""What the page says of many cases at once: counts, matrices, and measures against their limits."""

import heapq
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from clcheck.report.text import label
from clcheck.results.result import Measure, Result, Status, Verdict
from clcheck.results.run import Run

_MOST_CELLS = 12_000
_MOST_MEASURES = 500
_MOST_PARTS = 4  # a family with no more parts than this gets a row for each
_TALLEST_BLOCK = 30
_CATEGORIES = ("bad", "known", "warn", "pass", "skip")


@cache
def category_of(status: Status, verdict: Verdict) -> str:
    """Which of the page's five categories a result has."""
    if verdict.fails_run:
        return "bad"
    return "known" if verdict is not Verdict.OK else "bad" if status.went_wrong else status.value


# Worst first.
KINDS = sorted(
    itertools.product(Status, Verdict),
    key=lambda kind: (_CATEGORIES.index(category_of(*kind)), -kind[0].severity),
)


class Line(NamedTuple):
    """A case in brief."""

    device: int
    id: str
    status: Status
    verdict: Verdict
    headline: str
    seconds: float

    @property
    def anchor(self) -> str:
        """Its address within the page."""
        return f"{self.device}:{self.id}"


@dataclass
class Cell:
    """The worst of the cases that share a place in a matrix."""

    line: Line
    measure: Measure | None
    count: int = 1

    @property
    def badness(self) -> tuple[int, float]:
        """Higher is worse."""
        rank = _CATEGORIES.index(category_of(self.line.status, self.line.verdict))
        return -rank, self.measure.share if self.measure else 0.0


@dataclass(eq=False)
class Matrix:
    """A table that cases placed themselves in, by (row, column)."""

    cells: dict[tuple[str, str], Cell] = field(default_factory=dict)
    categories: Counter[str] = field(default_factory=Counter)

    @property
    def columns(self) -> list[str]:
        """In natural order."""
        return _naturally({column for _, column in self.cells})

    @property
    def blocks(self) -> list[list[str]]:
        """The rows in natural order. A tall, narrow table is cut up, to stand side by side."""
        rows = _naturally({row for row, _ in self.cells})
        count = min(-(-len(rows) // _TALLEST_BLOCK), max(1, 12 // len(self.columns)))
        height = -(-len(rows) // count)
        return [rows[start : start + height] for start in range(0, len(rows), height)]


class Overview:
    """Give it every result, then read it."""

    def __init__(self, run: Run) -> None:
        self.matrices: dict[tuple[int, str], Matrix] = defaultdict(Matrix)  # by device and title
        self.cells_left_out = 0
        self.measure_count = 0
        self.skips: Counter[str] = Counter()
        counts = run.counts()
        self.labels: Counter[tuple[str, str]] = Counter()  # by label and category, worst first
        for kind in filter(counts.get, KINDS):
            self.labels[label(*kind), category_of(*kind)] += counts[kind]
        self._categories: dict[tuple[int, str, str], Counter[str]] = defaultdict(Counter)
        self._closest: list[tuple[float, int, Line, Measure]] = []  # a heap
        self._room_for_cells = _MOST_CELLS

    def add(self, result: Result, line: Line) -> None:
        """Count one result."""
        category = category_of(result.status, result.verdict)
        family, *below = result.id.split(".", 2)
        self._categories[line.device, family, below[0] if len(below) > 1 else ""][category] += 1
        if category == "skip":
            self.skips[line.headline] += 1
        limited = [measure for measure in result.measures if measure.limit is not None]
        for measure in limited:
            self.measure_count += 1
            push = heapq.heappush if len(self._closest) < _MOST_MEASURES else heapq.heappushpop
            push(self._closest, (measure.share, -self.measure_count, line, measure))
        if len(result.cell) == 3:
            worst = max(limited, key=lambda measure: measure.share, default=None)
            self._place(Cell(line, worst), category, *result.cell)

    def families(self, device: int) -> Iterator[tuple[str, Counter[str]]]:
        """The count of each category, for each family."""
        keys = sorted(key for key in self._categories if key[0] == device)
        for family, group in itertools.groupby(keys, lambda key: key[1]):
            parts = {key[2]: self._categories[key] for key in group}
            if len(parts) <= _MOST_PARTS and "" not in parts:
                yield from ((f"{family}.{part}", categories) for part, categories in parts.items())
            else:
                yield family, sum(parts.values(), Counter())

    @property
    def closest(self) -> list[tuple[Line, Measure]]:
        """The measures that take the most of their limits."""
        return [(line, measure) for *_, line, measure in sorted(self._closest, reverse=True)]

    def _place(self, cell: Cell, category: str, title: str, row: str, column: str) -> None:
        if not self._room_for_cells:
            self.cells_left_out += 1
            return
        matrix = self.matrices[cell.line.device, title]
        matrix.categories[category] += 1
        if other := matrix.cells.get((row, column)):
            cell = max(other, cell, key=lambda each: each.badness)
            cell.count = other.count + 1
        else:
            self._room_for_cells -= 1
        matrix.cells[row, column] = cell


def _naturally(names: Iterable[str]) -> list[str]:
    """rgba8 comes before rgba16."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
