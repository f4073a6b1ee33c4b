"""The words that all reporters use for a result, and the cleaning of a driver's text."""

import re

from clcheck.results.result import Measure, Result, Status, Verdict, clip
from clcheck.results.run import Run

# Controls but tab and newline, what XML forbids, and what reorders or breaks a terminal's line.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LONGEST_HEADLINE = 1000
_LABELS = {
    Verdict.KNOWN: "known",
    Verdict.KNOWN_FLAKE: "known flake",
    Verdict.IMPROVED: "improved",
    Verdict.FLAKY: "flaky",
    Verdict.REQUIRED: "required",
    Verdict.SPARED: "spared",
}


def printable(text: str) -> str:
    """The text with each harmful character written out as an escape, so that nothing is lost.

    :param text: from a user or a driver, on its way to XML or a terminal.
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def label(status: Status, verdict: Verdict) -> str:
    """The status, or the verdict where that says more."""
    return _LABELS.get(verdict, status.value)


def headline(result: Result) -> str:
    """One line that is never empty."""
    first = result.message[:_LONGEST_HEADLINE].partition("\n")[0]
    return " | ".join(part for part in (result.remark, first) if part) or str(result.status)


def how_far(run: Run) -> str:
    """As in "28 of 48 done"."""
    planned = run.header.planned
    return f"{run.done:,} of {planned:,} done" if run.done < planned else f"{run.done:,} done"


def describe_measure(measure: Measure) -> str:
    """As in "worst error: 1.4 ulp (limit 3) at 0x1p-3"."""
    limit = "" if measure.limit is None else f" (limit {measure.limit:g})"
    at = f" at {measure.at}" if measure.at else ""
    return f"{measure.name}: {measure.value:.6g} {measure.unit}".rstrip() + limit + at


def explanation(result: Result) -> str:
    """All that is known of a result, but for the driver's output."""
    parts = [
        result.remark,
        clip(result.message),
        *map(describe_measure, result.measures),
        result.rule and f"Rule: {result.rule}",
        result.section and f"Section: {result.section}",
        result.harm and f"Harm: {result.harm.words}",
        result.command and f"Repeat: {result.command}",
        result.previous and f"Before it on this worker: {' '.join(result.previous)}",
        result.native_stack and f"Native stack:\n{clip(result.native_stack)}",
        result.calls and f"Last calls:\n{clip(result.calls)}",
        clip(result.stack),
    ]
    return "\n".join(part for part in parts if part)
