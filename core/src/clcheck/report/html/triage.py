"""The order in which the page lists cases: by harm, and within a harm in groups that look alike."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from clcheck.report.html.lines import Line
from clcheck.report.text import printable
from clcheck.results.alike import group_alike
from clcheck.results.result import Harm, Result, Status, Verdict, clip

_LONGEST_MESSAGE = 1000
UNTOLD = "untold"  # of a failure in an older journal
# In the page's order, with their headings. What the driver does wrong comes first.
TOPICS: dict[str, str] = {
    UNTOLD: "harm not recorded",
    **{harm.value: harm.words for harm in Harm},
    Status.ERROR: "errors of the test, which say nothing about the driver",
    Verdict.FLAKY: "went wrong, then passed on a retry",
    Verdict.REQUIRED: "skipped, but required",
    Verdict.IMPROVED: "better than the baseline expects",
    "": "others",
}


class Group(NamedTuple):
    """Cases that look alike, or one that looks like no other."""

    likeness: str
    lines: list[Line]


def topic_of(result: Result) -> str:
    """Its key in `TOPICS`."""
    if result.verdict in TOPICS:
        return result.verdict
    if result.status is Status.ERROR:
        return result.status
    return (result.harm or UNTOLD) if result.status.went_wrong else ""


def is_failure(topic: str) -> bool:
    """Whether its cases show the driver going wrong."""
    return topic == UNTOLD or topic in list(Harm)


def without_bulk(result: Result) -> Result:
    """Enough of it to be grouped, so that memory does not grow with logs."""
    message = clip(result.message, _LONGEST_MESSAGE)
    return replace(
        result, message=message, stack="", output="", calls="", native_stack="", previous=()
    )


def arrange(cases: Iterable[tuple[Line, Result]]) -> dict[str, list[Group]]:
    """The groups of each topic that has any, worst first."""
    by_topic: dict[str, list[tuple[Line, Result]]] = defaultdict(list)
    for line, result in cases:
        by_topic[topic_of(result)].append((line, result))
    return {topic: _groups(topic, by_topic[topic]) for topic in TOPICS if topic in by_topic}


def _groups(topic: str, cases: list[tuple[Line, Result]]) -> list[Group]:
    if not is_failure(topic):
        return [Group("", [line]) for line, _ in cases]
    lines = {(result.device, result.id): line for line, result in cases}
    return [
        Group(printable(alike.likeness), [lines[each.device, each.id] for each in alike.results])
        for alike in group_alike(result for _, result in cases)
    ]
