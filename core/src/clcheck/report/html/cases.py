"""Every case, for the page: the notable ones as markup, and all as data for the script's search.

Each part has a ceiling, so that the page stays quick whatever the run holds.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from clcheck.report.html.attachments import Attachments
from clcheck.report.html.lines import CATEGORIES, Line
from clcheck.report.html.triage import Group, arrange, without_bulk
from clcheck.report.text import label, printable
from clcheck.results.result import Harm, Result
from clcheck.results.run import Run

_LONGEST_HEADLINE = 200
_LONGEST_TEXT = 40_000
_LONGEST_TEXT_WHEN_FULL = 200
_LONG_FIELDS = ("message", "stack", "output", "calls", "native_stack")
_MOST_LINES = 2000  # of a listing, after its cards
_OVERDRAFT = 2 << 20  # for clipped details, once a listing has no room
_IN_A_CARD = -1  # for the script: the details are in the page already
# For each category: the most cards, and the MiB for texts, for pictures and for programs.
_CEILINGS = {
    "bad": (1000, 16, 8, 4),
    "known": (1000, 8, 2, 2),
    "warn": (300, 2, 1, 1),
    "pass": (0, 4, 1, 1),
    "skip": (0, 1, 1, 1),
}


class Shown(NamedTuple):
    """As much of a group as can be read without the script."""

    likeness: str
    size: int
    lines: list[Line]


@dataclass
class Listing:
    """The cases of one category."""

    most_cards: int
    room: int  # for the details of all of them, in characters
    attachments: Attachments
    count: int = 0
    waiting: list[tuple[Line, Result]] = field(default_factory=list)  # to be put in order
    topics: dict[str, list[Shown]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)  # by topic
    # For the script, in the order of its search: what some cases share, and their rows.
    rows: list[tuple[dict[str, str], list[str]]] = field(default_factory=list)


class Cases:
    """Each category has room of its own, so that chatty passes cannot crowd a failure's log out.

    Give it every result, call `finish`, then read it.
    """

    def __init__(self, run: Run, home: Path, details: Callable[..., Markup]) -> None:
        self.listings = {
            name: Listing(cards, texts << 20, Attachments(run, home, pictures << 20, code << 20))
            for name, (cards, texts, pictures, code) in _CEILINGS.items()
        }
        self.in_page: dict[Line, Markup | None] = {}  # a card's details, or None for a mere line
        self._run = run
        self._details = details
        self._devices = {suite.name: number for number, suite in enumerate(run.header.suites)}
        self._unlisted: dict[str, list[str]] = defaultdict(list)  # rows of passes and of skips
        self._texts: dict[str, int] = {}  # most cases share their rule or their reason
        self._plain: dict[tuple[object, ...], int] = {}

    def add(self, result: Result) -> Line:
        """Take a result, and return its line."""
        first = result.message.partition("\n")[0] or result.remark
        headline = first and printable(first[:_LONGEST_HEADLINE])
        device = self._devices[result.device]
        line = Line(device, result.id, result.status, result.verdict, headline, result.seconds)
        listing = self.listings[category := line.category]
        listing.count += 1
        if listing.most_cards:
            listing.waiting.append((line, without_bulk(result)))
        else:
            self._unlisted[category].append(self._row(line, self._shared_details(result, listing)))
        return line

    def finish(self) -> None:
        """Put the notable cases in order, and share the room out among them."""
        for category, listing in self.listings.items():
            if listing.waiting:
                self._list(listing, arrange(listing.waiting))
            elif listing.count:
                kind = {"label": category, "category": category}
                listing.rows.append((kind, self._unlisted[category]))

    @property
    def harms(self) -> dict[Harm, int]:
        """How many cases have each harm that any has, worst first."""
        counts = sum((listing.counts for listing in self.listings.values()), Counter[str]())
        return {harm: counts[harm] for harm in Harm if counts[harm]}

    def data(self) -> Iterator[Markup]:
        """JSON for the script: the texts, and the rows that refer to them, worst first."""
        yield Markup('{"texts":[')
        for text, number in self._texts.items():
            yield Markup(("," if number else "") + _to_json(text))
        yield Markup('],"kinds":[')
        kinds = (each for category in CATEGORIES for each in self.listings[category].rows)
        for number, (kind, rows) in enumerate(kinds):
            yield Markup(f"{',' if number else ''}[{_to_json(kind)},[{','.join(rows)}]]")
        yield Markup("]}")

    def _list(self, listing: Listing, topics: dict[str, list[Group]]) -> None:
        groups = [group for each in topics.values() for group in each]
        # Each group's first case comes before any second, or one large group would take the room.
        by_need = [group.lines[0] for group in groups]
        by_need += (line for group in groups for line in group.lines[1:])
        brief = dict(listing.waiting)
        details = {
            line: self._place(line, brief[line], place, listing)
            for place, line in enumerate(by_need)
        }
        for topic, groups in topics.items():
            listing.topics[topic] = []
            for likeness, lines in groups:
                listing.counts[topic] += len(lines)
                if shown := [line for line in lines if line in self.in_page]:
                    listing.topics[topic].append(Shown(likeness, len(lines), shown))
                shared = {"topic": topic, "alike": likeness if len(lines) > 1 else ""}
                for line in lines:
                    kind = {"label": label(line.status, line.verdict), "category": line.category}
                    if not listing.rows or listing.rows[-1][0] != kind | shared:
                        listing.rows.append((kind | shared, []))
                    listing.rows[-1][1].append(self._row(line, details[line]))

    def _place(self, line: Line, result: Result, place: int, listing: Listing) -> int:
        """Give a case a card, a line or neither; return where the script finds its details."""
        if place < listing.most_cards or listing.room > -_OVERDRAFT:
            result = self._run.result(result.device, result.id) or result  # with its bulk again
        if place < listing.most_cards:
            self.in_page[line] = self._render(result, listing)
            return _IN_A_CARD
        if place < listing.most_cards + _MOST_LINES:
            self.in_page[line] = None
        return self._shared_details(result, listing)

    def _row(self, line: Line, details: int) -> str:
        said = self._number(line.headline)
        return f"[{_to_json(line.id)},{line.device},{line.seconds:.3g},{said},{details}]"

    def _number(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _shared_details(self, result: Result, listing: Listing) -> int:
        """Once the room and its overdraft are spent, a case keeps only what many cases share."""
        has_more = bool(
            result.status.went_wrong
            or result.output
            or result.measures
            or result.attachments
            or result.command
        )
        if has_more and listing.room > -_OVERDRAFT:
            return self._number(self._render(result, listing))
        message = "" if has_more else result.message
        key = (result.rule, result.remark, result.section, result.harm, message, has_more)
        if key not in self._plain:
            plain = Result(result.id, result.status, message, rule=result.rule)
            plain = replace(plain, remark=result.remark, section=result.section, harm=result.harm)
            self._plain[key] = self._number(self._details(plain, [], has_more))
        return self._plain[key]

    def _render(self, result: Result, listing: Listing) -> Markup:
        longest = _LONGEST_TEXT if listing.room > 0 else _LONGEST_TEXT_WHEN_FULL
        clipped = replace(result)
        too_long = [name for name in _LONG_FIELDS if len(getattr(result, name)) > longest]
        for name in too_long:
            setattr(clipped, name, _clip(getattr(result, name), longest))
        files = listing.attachments.of(result.attachments)
        details = self._details(clipped, files, bool(too_long))
        embedded = (len(file.picture.address if file.picture else file.program) for file in files)
        listing.room -= len(details) - sum(embedded)
        return details


def _clip(text: str, longest: int) -> str:
    half = longest // 2
    return f"{text[:half]}\n[...]\n{text[-half:]}"


def _to_json(value: object) -> str:
    """Without a `<`, so that nothing can end the element that holds it."""
    return json.dumps(value).replace("<", "\\u003c")
