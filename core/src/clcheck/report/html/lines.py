"""A case in brief, and the page's five categories."""

import itertools
from functools import cache
from typing import NamedTuple

from clcheck.results.result import Status, Verdict

CATEGORIES = ("bad", "known", "warn", "pass", "skip")


@cache
def category_of(status: Status, verdict: Verdict) -> str:
    """Which of the page's five categories a result has."""
    if verdict.fails_run:
        return "bad"
    return "known" if verdict is not Verdict.OK else "bad" if status.went_wrong else status.value


# Worst first. An improved case fails the run too, but is the least of its troubles.
KINDS = sorted(
    itertools.product(Status, Verdict),
    key=lambda kind: (
        CATEGORIES.index(category_of(*kind)),
        kind[1] is Verdict.IMPROVED,
        -kind[0].severity,
    ),
)
RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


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

    @property
    def category(self) -> str:
        """One of `CATEGORIES`."""
        return category_of(self.status, self.verdict)
