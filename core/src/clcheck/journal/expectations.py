"""Judges each result by the baseline, the flakes, the skips and `--require`."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from clcheck.config import Config
from clcheck.errors import UsageError
from clcheck.journal.expectation_files import Line, read_baselines, read_patterns
from clcheck.journal.result import Result, Status, Verdict
from clcheck.select.patterns import Patterns

# deqp-runner has no word for `error`.
DEQP_WORDS = {status: status.capitalize() for status in Status} | {Status.ERROR: "Fail"}

_FAILURES = {"Fail", "Crash", "Timeout", "Missing", "ExpectedFail"}
# What happened -> the baseline entries that expect it, and those that it improves on.
_EXPECTED_BY = {
    "Warn": {"Warn"},
    "Fail": {"Fail", "ExpectedFail"},
    "Crash": {"Crash", "ExpectedFail"},
    "Timeout": {"Timeout"},
}
_IMPROVES_ON = {
    "Pass": _FAILURES,
    "Skip": _FAILURES,
    "Warn": _FAILURES,
    "Fail": {"Crash", "Timeout"},
}


class Expectations:
    """What the user's files and flags say of each case."""

    def __init__(self, config: Config) -> None:
        self._baseline_files = config.option.baseline
        self._baseline = read_baselines(config.option.baseline)
        self._flakes = read_patterns(config.option.flakes)
        self._skips = read_patterns(config.option.skips)
        self._required = Patterns(config.option.require)

    def protect_baseline(self, folder: Path, ids: Collection[str]) -> None:
        """A run rewrites its failures.csv, which as a baseline would lose the other cases."""
        rewritten = folder / "failures.csv"
        if rewritten.resolve() in map(Path.resolve, self._baseline_files):
            lost = next((id for id in read_baselines([rewritten]) if id not in ids), None)
            if lost:
                raise UsageError(f"this run would drop {lost} from {rewritten}: use a copy of it")

    def skip_reason(self, id: str) -> str | None:
        """Why `--skips` leaves the case out, if it does."""
        line = _first_match(self._skips, id)
        return line and _with_reason(f"listed at {line.where}", line)

    def judge(self, result: Result, *, flaky: bool = False) -> None:
        """Set the result's verdict and remark. `flaky` says that it passed when retried."""
        result.verdict, result.remark = self._verdict(result)
        if result.verdict in (Verdict.UNEXPECTED, Verdict.IMPROVED):
            if line := _first_match(self._flakes, result.id):
                result.verdict = Verdict.KNOWN_FLAKE
                result.remark = _with_reason("known flake", line)
            elif flaky:
                result.verdict, result.remark = Verdict.FLAKY, "flaky: it passed on a retry"

    def unused(self, ids: Collection[str], in_scope: Callable[[str], bool]) -> list[str]:
        """Point out entries that match none of the ids. Those out of the run's scope are let be."""
        lines = [
            entry.line for id, entry in self._baseline.items() if id not in ids and in_scope(id)
        ]
        for pattern, line in (self._flakes | self._skips).items():
            literal = pattern.pattern.replace("\\", "").strip("^$")
            if in_scope(literal) and not any(map(pattern.search, ids)):
                lines.append(line)
        return [f"{line.where}: {line.text} matches no case" for line in lines]

    def _verdict(self, result: Result) -> tuple[Verdict, str]:
        if result.status is Status.SKIP and self._required.match(result.id):
            return Verdict.REQUIRED, "skipped, but --require forbids that"
        entry, word = self._baseline.get(result.id), DEQP_WORDS[result.status]
        if entry and not (result.status is Status.SKIP and self.skip_reason(result.id)):
            if entry.status in _EXPECTED_BY.get(word, ()):
                if result.status is Status.ERROR:
                    return (
                        Verdict.KNOWN,
                        "expected failure: an error in the case, not in the driver",
                    )
                return Verdict.KNOWN, _with_reason("expected failure", entry.line)
            says = f"{entry.line.where} expects {entry.status}"
            if entry.status in _IMPROVES_ON.get(word, ()) and result.status is not Status.ERROR:
                return Verdict.IMPROVED, f"{says}, but it is now {word}: update the baseline"
            if result.status.went_wrong:
                return Verdict.UNEXPECTED, says
        return (Verdict.UNEXPECTED if result.status.went_wrong else Verdict.OK), ""


def _first_match(patterns: dict[re.Pattern[str], Line], id: str) -> Line | None:
    return next((line for pattern, line in patterns.items() if pattern.search(id)), None)


def _with_reason(text: str, line: Line) -> str:
    return f"{text}: {line.reason}" if line.reason else text
