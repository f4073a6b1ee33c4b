"""What became of a case."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from clcheck.harms import Harm as Harm
from clcheck.harms import worst_harm
from clcheck.results import fingerprints

HEALTH = "clcheck.health"  # run after something went wrong, and never reported
TEAR_DOWN = "clcheck.tear_down"  # reported only if it goes wrong
BESIDE_A_HANG = "run again alone; beside a hang"  # in the message of a case that was tried twice

_LONGEST_TEXT = 32 << 10


def set_up_id(what: str) -> str:
    """The id of the set-up of the "device" or of a second API. It is reported if it goes wrong."""
    return f"clcheck.{what}_set_up"


def is_of_no_case(id: str) -> bool:
    """Whether a result is that of a tear-down or a set-up."""
    return id.startswith("clcheck.") and (id == TEAR_DOWN or id.endswith("_set_up"))


def clip(text: str, longest: int = _LONGEST_TEXT) -> str:
    """The text's head and tail, if it is too long to keep."""
    if len(text) <= longest:
        return text
    kept = longest // 2 - 32  # room for the note, so that clipping it again changes nothing
    return f"{text[:kept]}\n[... {len(text) - 2 * kept} characters left out ...]\n{text[-kept:]}"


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
    def judges_the_driver(self) -> bool:
        """Whether it is neither skip nor error."""
        return self not in _UNJUDGING

    @property
    def severity(self) -> int:
        """Higher is worse."""
        return _SEVERITY[self]


# deqp-runner has no word for `error`.
DEQP_WORDS = {status: status.capitalize() for status in Status} | {Status.ERROR: "Fail"}
_SEVERITY = {status: rank for rank, status in enumerate(Status)}
_UNJUDGING = (Status.SKIP, Status.ERROR)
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
    SPARED = "spared"  # unexpected, but milder than --fail-on

    @property
    def fails_run(self) -> bool:
        """Whether it makes the exit code 1."""
        return self not in _ACCEPTED


_ACCEPTED = frozenset({Verdict.OK, Verdict.KNOWN, Verdict.KNOWN_FLAKE, Verdict.SPARED})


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
    fingerprint: tuple[str, ...] = ()  # how it went wrong, whatever the seed or the host
    version: str = ""  # its family's name and version, if that has one
    is_extra: bool = False  # of a series, and so not among the planned results
    exercised: tuple[str, ...] = ()  # extensions, features and entry points that are new to the run
    harm: Harm | None = None  # of a fail, a crash or a timeout
    section: str = ""  # the address of its rule in the specification
    family: str = ""  # the name of its case's, if it went wrong or warned
    calls: str = ""  # the last ones before it went wrong, decoded
    native_stack: str = ""  # of the thread that crashed or hung
    frame: str = ""  # the innermost of those frames that is the driver's

    @property
    def symptoms(self) -> tuple[str, ...]:
        """What a baseline has to expect. Without a fingerprint, the status is all that is known."""
        if self.status not in fingerprints.ANY:
            return ()
        return self.fingerprint or (fingerprints.ANY[self.status],)

    @property
    def reason(self) -> str:
        """What a baseline or a flakes file gave as the reason for it, if anything."""
        is_listed = self.verdict in (Verdict.KNOWN, Verdict.KNOWN_FLAKE)
        return self.remark.partition(": ")[2] if is_listed else ""

    def shows_only(self, expected: Sequence[str]) -> bool:
        """Whether the driver went wrong, and only in ways that are expected.

        :param expected: patterns of symptoms, as a baseline has them.
        """
        return bool(self.symptoms) and not fingerprints.unmatched(expected, self.symptoms)

    def __reduce__(self) -> tuple[type["Result"], tuple[object, ...]]:
        """Without the fields' names and the defaults at the end, which would cost more to send
        than a quick case does to run."""
        values = _values(self)
        is_plain = values[_OF_A_PASS:] == _DEFAULTS[_OF_A_PASS:]
        return Result, values[:_OF_A_PASS] if is_plain else values


def worst(results: Sequence[Result]) -> Result:
    """One judged result to stand for several, with the symptoms and the worst harm of them all.

    What is unexpected comes first, or a known crash would hide a new failure.
    """
    news = {Verdict.UNEXPECTED: 2, Verdict.SPARED: 1}
    chosen = max(results, key=lambda each: (news.get(each.verdict, 0), each.status.severity))
    if chosen.harm:
        chosen.harm = worst_harm(each.harm for each in results if each.symptoms)
    symptoms = (symptom for each in (chosen, *results) for symptom in each.fingerprint)
    chosen.fingerprint = fingerprints.fingerprint(symptoms)
    return chosen


_FIELDS = [each.name for each in fields(Result)]
_values = attrgetter(*_FIELDS)
_DEFAULTS = _values(Result("", Status.PASS))
_OF_A_PASS = _FIELDS.index("measures")  # how many fields a worker fills in for most
