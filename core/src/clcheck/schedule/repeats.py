"""Folds the runs of a case under `--repeat` into one result."""

from collections.abc import Iterator
from dataclasses import dataclass

from clcheck.journal.result import Result


@dataclass
class _Tally:
    worst: Result
    runs: int = 0
    as_bad: int = 0
    seconds: float = 0.0

    def result(self) -> Result:
        summary = f"{self.worst.status} in {self.as_bad} of {self.runs} runs"
        self.worst.message = f"{self.worst.message}\n{summary}".strip()
        self.worst.seconds = self.seconds
        return self.worst


class Repeats:
    """The first of the worst runs stands for them all, and says how many were as bad."""

    def __init__(self, times: int) -> None:
        self._times = times
        self._open: dict[str, _Tally] = {}

    def add(self, result: Result) -> Result | None:
        """Take one run; return the case's result if that was its last."""
        if self._times == 1:
            return result
        tally = self._open.setdefault(result.id, _Tally(result))
        if result.status.severity > tally.worst.status.severity:
            tally.worst, tally.as_bad = result, 0
        tally.runs += 1
        tally.as_bad += result.status is tally.worst.status
        tally.seconds += result.seconds
        return self._open.pop(result.id).result() if tally.runs == self._times else None

    def cut_short(self) -> Iterator[Result]:
        """The cases that had already gone wrong when the run stopped."""
        return (tally.result() for tally in self._open.values() if tally.worst.status.went_wrong)
