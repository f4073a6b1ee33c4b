"""What a run did not test, of all that a device lists."""

import textwrap
from collections.abc import Collection
from typing import NamedTuple

from clcheck.errors import UsageError
from clcheck.report.screen import Screen
from clcheck.report.text import how_far
from clcheck.results.records import Suite
from clcheck.results.run import Run

_WIDTH = 100


class Share(NamedTuple):
    """Of the `total` things of one kind, those that are `left` were not tested."""

    kind: str
    total: int
    left: list[str]

    @property
    def title(self) -> str:
        """That of the list of what is left."""
        how = "never called" if self.kind == "entry points" else "not exercised"
        return f"{self.kind} {how} ({len(self.left)} of {self.total})"


def shares(run: Run, suite: Suite) -> list[Share]:
    """A call of one of an extension's entry points exercises it too."""
    told = run.exercised[suite.name]
    exercised = told | {home for home, names in suite.entry_points.items() if told & set(names)}
    khr = {name for name in suite.extensions if name.startswith("cl_khr_")}
    listed: dict[str, Collection[str]] = {
        "KHR extensions": khr,
        "other extensions": set(suite.extensions) - khr,
        "OpenCL C features": suite.features,
        "entry points": set().union(*suite.entry_points.values()),
    }
    return [
        Share(kind, len(names), sorted(set(names) - exercised))
        for kind, names in listed.items()
        if names
    ]


def coverage_line(run: Run, suite: Suite) -> str:
    """Empty for a run that did not record its coverage."""
    if not suite.entry_points:
        return ""
    return ", ".join(f"{n - len(left)}/{n} {kind}" for kind, n, left in shares(run, suite))


def show_coverage(run: Run) -> None:
    """Print the lists of each device."""
    if not any(suite.entry_points for suite in run.header.suites):
        raise UsageError(f"the run in {run.folder} is from before coverage was recorded: repeat it")
    screen = Screen()
    for suite in run.header.suites:
        screen.say(f"{suite.name}: {coverage_line(run, suite)}", "bold")
        for share in (each for each in shares(run, suite) if each.left):
            screen.say(f"{share.title[0].upper()}{share.title[1:]}:", "bold yellow")
            screen.say(textwrap.indent(textwrap.fill(" ".join(share.left), _WIDTH), "  "))
    if run.stopped:
        screen.say(f"Incomplete, {how_far(run)}: {run.stopped}", "bold red")
