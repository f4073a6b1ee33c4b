"""The summary's list of failures: under their harms, the worst first, and alike ones together."""

from collections.abc import Sequence

import attrs

from clcheck.report.text import label
from clcheck.results.alike import Alike, group_alike
from clcheck.results.result import Harm, Result, Status, Verdict


@attrs.frozen
class Part:
    """A heading with its count, and entries of one line or more."""

    heading: str
    entries: list[list[str]]


def parts_of(results: Sequence[Result], *, every_id: bool) -> list[Part]:
    """A part for each harm that there is, and then for the results that have none."""
    errors = [each for each in results if each.status is Status.ERROR]
    others = [each for each in results if each.verdict in (Verdict.IMPROVED, Verdict.REQUIRED)]
    groups = group_alike(r for r in results if r.symptoms and r.verdict is not Verdict.IMPROVED)
    parts = []
    for harm in Harm:
        if alike := [group for group in groups if group.harm is harm]:
            count = sum(len(group.results) for group in alike)
            parts.append(Part(f"{harm.words} ({count})", [_entry(g, every_id) for g in alike]))
    rest = {"error in a case or in clcheck": errors, "improved, or skipped though required": others}
    for words, members in rest.items():
        if members:
            parts.append(Part(f"{words} ({len(members)})", [[_line(each)] for each in members]))
    return parts


def fitted(parts: Sequence[Part], room: float) -> list[Part]:
    """With the entries that fit so many lines: one of each part, then the worst parts' others."""
    room -= len(parts)  # no heading is ever left out
    kept = [0] * len(parts)
    for most in (1, None):
        for number, part in enumerate(parts):
            for entry in part.entries[kept[number] : most]:
                if len(entry) > room:
                    break
                room -= len(entry)
                kept[number] += 1
    return [Part(part.heading, part.entries[:n]) for part, n in zip(parts, kept, strict=True)]


def some_of(results: Sequence[Result]) -> str:
    """As in "a.b and 2 more"."""
    return results[0].id + (f" and {len(results) - 1} more" if len(results) > 1 else "")


def _entry(group: Alike, every_id: bool) -> list[str]:
    if len(group.results) == 1:
        return [_line(group.results[0])]
    members = map(_line, group.results) if every_id else [some_of(group.results)]
    return [f"{len(group.results)} alike: {group.likeness}", *(f"  {each}" for each in members)]


def _line(result: Result) -> str:
    word = (
        result.status if result.verdict is Verdict.SPARED else label(result.status, result.verdict)
    )
    return f"{word} {result.id}"
