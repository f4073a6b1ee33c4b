"""What became of a case."""

import math
from dataclasses import dataclass, field, fields
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple


class Status(StrEnum):
    """What happened, from best to worst."""

    SKIP = "skip"
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    TIMEOUT = "timeout"
    CRASH = "crash"
    ERROR = "error"

    @property
    def went_wrong(self) -> bool:
        """Whether it is fail, timeout, crash or error."""
        return self in _WRONG

    @property
    def severity(self) -> int:
        """Higher is worse."""
        return _SEVERITY[self]


_SEVERITY = {status: rank for rank, status in enumerate(Status)}
_WRONG = frozenset(status for status in Status if status.severity >= Status.FAIL.severity)


class Verdict(StrEnum):
    """What a status means for the run, given the baseline, the flakes and `--require`."""

    OK = "ok"
    KNOWN = "known"  # the baseline expects it
    KNOWN_FLAKE = "known_flake"
    UNEXPECTED = "unexpected"
    IMPROVED = "improved"  # the baseline expects worse
    FLAKY = "flaky"  # it went wrong, then passed on a retry
    REQUIRED = "required"  # a skip that --require forbids

    @property
    def fails_run(self) -> bool:
        """Whether it makes the exit code 1."""
        return self not in _ACCEPTED


_ACCEPTED = frozenset({Verdict.OK, Verdict.KNOWN, Verdict.KNOWN_FLAKE})


class Measure(NamedTuple):
    """A figure that a case recorded. Where it has a limit, lower is better."""

    name: str
    value: float
    limit: float | None = None
    unit: str = ""
    at: str = ""

    @property
    def share(self) -> float:
        """How much of its limit it takes: above 1 is too much. Without a limit, 0."""
        if self.limit is None or self.value <= 0:
            return 0.0
        share = self.value / self.limit if self.limit > 0 else math.inf
        return math.inf if math.isnan(share) else share


@dataclass(slots=True)
class Result:
    """One case on one device."""

    id: str
    status: Status
    message: str = ""
    stack: str = ""
    output: str = ""  # the worker's stdout and stderr during the case
    seconds: float = 0.0
    checks: int = 0
    measures: tuple[Measure, ...] = ()
    previous: tuple[str, ...] = ()  # the last cases on the same worker, if this one went wrong
    # The engine fills in the rest.
    device: str = ""  # the suite's name
    verdict: Verdict = Verdict.OK
    remark: str = ""  # why the verdict is what it is, with the baseline's reason
    rule: str = ""
    cell: tuple[str, ...] = ()
    command: str = ""  # repeats it alone, if it went wrong or warned
    attachments: tuple[str, ...] = ()  # paths within the run's folder
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # attachments not yet stored

    def __reduce__(self) -> tuple[type["Result"], tuple[object, ...]]:
        """Without the fields' names, which cost more to send than a quick case does to run."""
        return Result, _values(self)


_values = attrgetter(*(each.name for each in fields(Result)))
