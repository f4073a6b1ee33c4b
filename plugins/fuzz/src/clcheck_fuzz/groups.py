"""Ends a run with one entry for each kind of new failure, however many programs showed it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from clcheck import Result, Run, Verdict, printable

GROUP = "group: "  # begins the line of a message that names its group
PROGRAM, REDUCED = "program.cl", "reduced.cl"

_HUNT = re.compile(r"fuzz\.hunt(?:\.shard-(\d+))?")


def report_groups(run: Run) -> None:
    """Print the groups of each device, the largest first, each with its shortest program."""
    for suite in run.header.suites:
        if lines := list(_lines(run, suite.name)):
            with suppress(OSError):  # nobody reads any more
                print(printable("\n".join([f"Random kernels on {suite.name}:", *lines])))


def grouped(run: Run, device: str | None = None) -> list[tuple[str, int, Result]]:
    """The title, the size and the best example of each group."""
    sizes: Counter[str] = Counter()
    examples: dict[str, Result] = {}
    for result in run.results(device, notable=True):
        if result.id.startswith("fuzz.") and (title := _group_of(result)):
            sizes[title] += 1
            examples[title] = min(examples.get(title, result), result, key=_length)
    return [(title, size, examples[title]) for title, size in sizes.most_common()]


def _lines(run: Run, device: str) -> Iterator[str]:
    for title, size, example in grouped(run, device):
        yield f"{size:6}  {title}"
        yield from (f"        {run.folder / name}" for name in sorted(example.attachments)[-1:])
    for result in run.results(device):
        if hunt := _HUNT.fullmatch(result.id):
            part = f"shard {hunt[1]} of " if hunt[1] else ""
            yield f"  In {part}the hunt, {result.message}"


def _group_of(result: Result) -> str:
    titles = [line for line in result.message.splitlines() if line.startswith(GROUP)]
    is_new = result.verdict is not Verdict.KNOWN
    return titles[0].removeprefix(GROUP) if titles and is_new else ""


def _length(result: Result) -> float:
    return next((each.value for each in result.measures if each.name == "lines"), math.inf)
