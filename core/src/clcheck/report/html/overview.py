"""What the page says of many cases at once: counts, matrices, and measures against their limits."""

import heapq
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from clcheck.report.html.lines import KINDS, RANKS, Line, category_of
from clcheck.report.text import label
from clcheck.results.records import part_of
from clcheck.results.result import Measure, Result, is_of_no_case
from clcheck.results.run import Run

_MOST_CELLS = 12_000
_MOST_MEASURES = 500
_MOST_PARTS = 4  # a family with no more parts than this gets a row for each
_TALLEST_BLOCK = 30
_CORRECTLY_ROUNDED = 0.5  # ulp


class Family(NamedTuple):
    """A row of the summary."""

    name: str
    counts: Counter[str]  # by category
    not_run: int


class Ranking:
    """The measures that take the most of their limits, among those that it is given."""

    def __init__(self) -> None:
        self.count = 0
        self._heap: list[tuple[float, int, Line, Measure]] = []

    def add(self, line: Line, measure: Measure) -> None:
        """Count one."""
        self.count += 1
        push = heapq.heappush if len(self._heap) < _MOST_MEASURES else heapq.heappushpop
        push(self._heap, (measure.share, -self.count, line, measure))

    @property
    def rows(self) -> list[tuple[Line, Measure]]:
        """The greatest share first."""
        return [(line, measure) for *_, line, measure in sorted(self._heap, reverse=True)]


@dataclass
class Cell:
    """The worst of the cases that share a place in a matrix."""

    line: Line
    measure: Measure | None
    count: int = 1

    @property
    def badness(self) -> tuple[int, float]:
        """Higher is worse."""
        rank = RANKS[self.line.status, self.line.verdict]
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
        self.margins = Ranking()
        self.beyond = Ranking()  # over their limits, or of cases that went wrong
        self.without_margin = 0  # measures of what has to be exact or correctly rounded
        self.skips: Counter[str] = Counter()
        counts = run.counts()
        self.labels: Counter[tuple[str, str]] = Counter()  # by label and category, worst first
        for kind in filter(counts.get, KINDS):
            self.labels[label(*kind), category_of(*kind)] += counts[kind]
        self._categories: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)  # by part
        self._not_run = [Counter(run.header.planned_parts) for _ in run.header.suites]
        self._missing = run.header.planned - run.done
        self._room_for_cells = _MOST_CELLS

    def add(self, result: Result, line: Line) -> None:
        """Count one result."""
        category = category_of(result.status, result.verdict)
        part = part_of(result.id)
        self._categories[line.device, part][category] += 1
        if self._missing and not (result.is_extra or is_of_no_case(result.id)):
            self._not_run[line.device][part] -= 1
        if category == "skip":
            self.skips[line.headline] += 1
        limited = [measure for measure in result.measures if measure.limit is not None]
        for measure in limited:
            if measure.share > 1 or result.status.went_wrong:
                self.beyond.add(line, measure)
            elif _has_margin(measure):
                self.margins.add(line, measure)
            else:
                self.without_margin += 1
        if len(result.cell) == 3:
            worst = max(limited, key=lambda measure: measure.share, default=None)
            self._place(Cell(line, worst), category, *result.cell)

    def families(self, device: int) -> Iterator[Family]:
        """Each family that has results or was to have some."""
        not_run = +self._not_run[device] if self._missing else Counter()
        names = {part for number, part in self._categories if number == device} | set(not_run)
        in_order = sorted(names, key=lambda name: name.split("."))
        for family, group in itertools.groupby(in_order, lambda name: name.partition(".")[0]):
            parts = [
                Family(name, self._categories.get((device, name), Counter()), not_run[name])
                for name in group
            ]
            if len(parts) <= _MOST_PARTS and parts[0].name != family:
                yield from parts
            else:
                counts = sum((part.counts for part in parts), Counter[str]())
                yield Family(family, counts, sum(part.not_run for part in parts))

    @property
    def not_run_of_any_family(self) -> int:
        """Those of a missing shard, or of a journal that does not say what it planned."""
        return max(0, self._missing - sum((+each).total() for each in self._not_run))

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


def _has_margin(measure: Measure) -> bool:
    """Correct rounding always comes close to half an ulp, and is in no danger of going over."""
    return (measure.limit or 0) > (_CORRECTLY_ROUNDED if measure.unit.startswith("ulp") else 0)


def _naturally(names: Iterable[str]) -> list[str]:
    """rgba8 comes before rgba16."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
