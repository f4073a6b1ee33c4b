"""What changed from one run to another."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum

from clcheck.errors import NothingMatched
from clcheck.report.screen import Screen
from clcheck.results.identity import differences
from clcheck.results.patterns import Patterns
from clcheck.results.records import Suite
from clcheck.results.result import Result, Status, Verdict, is_of_no_case
from clcheck.results.run import Run


class Change(Enum):
    """The headings of a comparison, in order, each with its colour. Red ones are regressions."""

    BROKEN = "Regressions", "red"
    NEW_WAY = "Failed before, and now in a new way", "red"
    NOW_SKIPPED = "Passed before, skipped now", "red"
    VANISHED = "Vanished", "red"
    EXTENSION_LOST = "Extensions lost", "yellow"
    MARGIN = "Accuracy margins that shrank", "yellow"
    NEW_AND_WRONG = "New cases that go wrong", "yellow"
    OTHER = "Other changes", "yellow"
    FIXED = "Fixes", "green"
    EXTENSION_GAINED = "Extensions gained", "green"

    @property
    def is_regression(self) -> bool:
        """Whether it makes the exit code 1."""
        return self.value[1] == "red"


def classify(old: Result | None, new: Result | None) -> Change | None:
    """What a case's two results amount to; None if there is nothing to say."""
    if new is None:
        return None if old and old.is_extra else Change.VANISHED  # a series keeps no passes
    if old is None:
        return Change.NEW_AND_WRONG if new.status.went_wrong else None
    if old.status is new.status and not _new_symptoms(old, new):
        return None
    if old.version != new.version and new.status is not Status.ERROR:  # two different tests
        return Change.OTHER
    if new.status is Status.SKIP:
        return Change.OTHER if old.status.went_wrong else Change.NOW_SKIPPED
    if new.verdict is Verdict.KNOWN_FLAKE:
        return Change.OTHER
    if new.status.went_wrong:
        if not old.status.went_wrong or new.status is Status.ERROR:
            return Change.BROKEN
        if old.status is Status.FAIL and new.status is not Status.FAIL:
            return Change.BROKEN
        return Change.NEW_WAY if _new_symptoms(old, new) else Change.OTHER
    return Change.FIXED if old.status.went_wrong else Change.OTHER


def _new_symptoms(old: Result | None, new: Result | None) -> list[str]:
    """There are none unless the driver went wrong in both, and both have a fingerprint."""
    if not (old and new and all(each.symptoms and each.fingerprint for each in (old, new))):
        return []
    return [symptom for symptom in new.fingerprint if symptom not in old.fingerprint]


def show_comparison(old: Run, new: Run, patterns: Sequence[str] = ()) -> int:
    """Print every change in the cases that match, by device, and return how many regressed."""
    _insist_on(patterns, old, new)
    screen, regressions, wanted = Screen(), 0, Patterns(patterns or ["*"])
    only = f", in {' '.join(patterns)}" if patterns else ""
    screen.say(f"From {old.folder} to {new.folder}{only}", "bold")
    unfinished = [f"{run.folder} is incomplete: {run.stopped}" for run in (old, new) if run.stopped]
    for line in (*differences(old.header, new.header), *unfinished):
        screen.say(f"  {line}")
    for before, after in _paired_suites(old.header.suites, new.header.suites):
        changes: dict[Change, list[str]] = defaultdict(list)
        added = 0
        for was, now in _paired_results(old, before, new, after, wanted):
            added += was is None
            if change := classify(was, now):
                changes[change].append(_describe(was, now))
            if was and now and not now.status.went_wrong:
                changes[Change.MARGIN] += _shrunk_margins(was, now)
        if before and after:
            had, has = set(before.extensions), set(after.extensions)
            changes[Change.EXTENSION_LOST] = sorted(had - has)
            changes[Change.EXTENSION_GAINED] = sorted(has - had)
        screen.say("")
        for change in filter(changes.get, Change):
            title, colour = change.value
            screen.say(f"{title} ({len(changes[change])}):", f"bold {colour}")
            screen.say("\n".join(f"  {line}" for line in changes[change]))
        count = sum(len(lines) for change, lines in changes.items() if change.is_regression)
        names = " -> ".join(dict.fromkeys(s.name if s else "no device" for s in (before, after)))
        totals = f"{count} regressed, {len(changes[Change.FIXED])} fixed, {added} new"
        screen.say(f"{names}: {totals}", "bold red" if count else "bold green")
        regressions += count
    return regressions


def _insist_on(patterns: Sequence[str], old: Run, new: Run) -> None:
    """A mistyped pattern would otherwise find no regression, for ever."""
    for pattern in patterns:
        ids = (result.id for run in (old, new) for result in run.results())
        # A set-up or a tear-down that went well has no result.
        if not is_of_no_case(pattern) and not any(map(Patterns([pattern]).match, ids)):
            raise NothingMatched(f"no case of {old.folder} or {new.folder} matches {pattern!r}")


def _paired_suites(old: list[Suite], new: list[Suite]) -> list[tuple[Suite | None, Suite | None]]:
    """By name. If that leaves one on each side they are a pair: so two drivers can be compared."""
    before, after = ({suite.name: suite for suite in suites} for suites in (old, new))
    gone = [suite for suite in old if suite.name not in after]
    come = [suite for suite in new if suite.name not in before]
    pairs = [(suite, after[suite.name]) for suite in old if suite.name in after]
    if len(gone) == len(come) == 1:
        return [*pairs, (gone[0], come[0])]
    return [*pairs, *((suite, None) for suite in gone), *((None, suite) for suite in come)]


def _paired_results(
    old: Run, before: Suite | None, new: Run, after: Suite | None, wanted: Patterns
) -> Iterator[tuple[Result | None, Result | None]]:
    sides = [
        zip(itertools.repeat(run), run.results(suite.name))
        for run, suite in ((old, before), (new, after))
        if suite
    ]
    merged = heapq.merge(*sides, key=lambda pair: pair[1].id)
    for id, group in itertools.groupby(merged, lambda pair: pair[1].id):
        if not wanted.match(id):
            continue
        found = dict(group)
        # Set-up and tear-down have a result only where they went wrong.
        absent = Result(id, Status.PASS) if is_of_no_case(id) else None
        yield found.get(old, absent), found.get(new, absent)


def _describe(old: Result | None, new: Result | None) -> str:
    id = next(result.id for result in (old, new) if result)
    statuses = " -> ".join(result.status if result else "absent" for result in (old, new))
    said: tuple[str, ...] = (
        (new.remark, new.message) if new and new.status is not Status.PASS else ()
    )
    if old and new and old.version != new.version:
        said = (f"{old.version or 'no version'} -> {new.version or 'no version'}",)
    elif symptoms := _new_symptoms(old, new):
        more = len(symptoms) - 1
        said = (*said, f"new: {symptoms[0]}" + f", and {more} more" * (more > 0))
    return " | ".join([f"{id}: {statuses}", *(text.partition("\n")[0] for text in said if text)])


def _shrunk_margins(old: Result, new: Result) -> Iterator[str]:
    earlier = {measure.name: measure for measure in old.measures}
    for now in new.measures:
        was = earlier.get(now.name)
        if was is None or was.limit is None or now.limit is None:
            continue
        if now.share > was.share and f"{now.share:.3g}" != f"{was.share:.3g}":
            yield (
                f"{new.id}: {now.name} {was.value:.4g} -> {now.value:.4g} {now.unit}".rstrip()
                + f" (limit {now.limit:g}): {was.share:.1%} -> {now.share:.1%} of the limit"
            )
