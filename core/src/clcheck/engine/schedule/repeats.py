"""Folds the runs of a case under `--repeat` into one result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from clcheck.results.result import Result, Status, worst


@dataclass
class _Tally:
    worst: Result
    statuses: Counter[Status] = field(default_factory=Counter)
    seconds: float = 0.0

    def result(self) -> Result:
        status = self.worst.status
        summary = f"{status} in {self.statuses[status]} of {self.statuses.total()} runs"
        self.worst.message = f"{self.worst.message}\n{summary}".strip()
        self.worst.seconds = self.seconds
        return self.worst


class Repeats:
    """The first of the worst runs stands for them all, and says how many were as bad."""

    def __init__(self, times: int) -> None:
        self._times = times
        self._open: dict[str, _Tally] = {}

    def add(self, result: Result) -> Result | None:
        """Take one judged run; return the case's result if that was its last."""
        if self._times == 1:
            return result
        tally = self._open.setdefault(result.id, _Tally(result))
        tally.worst = worst([tally.worst, result])
        tally.statuses[result.status] += 1
        tally.seconds += result.seconds
        return self._open.pop(result.id).result() if tally.statuses.total() == self._times else None

    def cut_short(self) -> Iterator[Result]:
        """The cases that had already gone wrong when the run stopped."""
        return (tally.result() for tally in self._open.values() if tally.worst.status.went_wrong)
