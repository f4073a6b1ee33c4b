"""Every case, for the page: the notable ones as markup, and all as data for the script's search.

Each part has a ceiling, so that the page stays quick whatever the run holds.
"""

import base64
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from clcheck.report.html.overview import KINDS, Line, category_of
from clcheck.report.text import label, printable
from clcheck.results.result import Result, Status, Verdict
from clcheck.results.run import Run

_LONGEST_HEADLINE = 200
_LONGEST_TEXT = 40_000
_LONGEST_TEXT_WHEN_FULL = 200
_MOST_LINES = 2000  # of a listing, after its cards
_OVERDRAFT = 2 << 20  # for clipped details, once a listing has no room
_IN_A_CARD = -1  # for the script: the details are in the page already


class Attachment(NamedTuple):
    """A result's file."""

    name: str
    link: str  # from the page to the file in the run's folder
    picture: str  # a data: address, if the page holds it


@dataclass
class Listing:
    """The first cases of one category with their details, and more of them as a line each."""

    most_cards: int
    room: int  # for the details of all cases of this category, in characters
    cards: list[tuple[Line, Markup]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    count: int = 0


class Cases:
    """Each category has room of its own, so that chatty passes cannot crowd a failure's log out."""

    def __init__(self, run: Run, home: Path, details: Callable[..., Markup]) -> None:
        self.listings = {
            "bad": Listing(300, 16 << 20),
            "known": Listing(100, 4 << 20),
            "warn": Listing(100, 2 << 20),
            "pass": Listing(0, 6 << 20),
            "skip": Listing(0, 1 << 20),
        }
        self._run = run
        self._folder = Path(os.path.relpath(run.folder, home))
        self._details = details
        self._devices = {suite.name: number for number, suite in enumerate(run.header.suites)}
        self._rows: dict[tuple[Status, Verdict], list[str]] = {kind: [] for kind in KINDS}
        self._texts: dict[str, int] = {}  # most cases share their rule or their reason
        self._plain: dict[tuple[str, ...], int] = {}

    def add(self, result: Result) -> Line:
        """Take a result, and return its line."""
        kind = result.status, result.verdict
        first = result.message.partition("\n")[0] or result.remark
        headline = first and printable(first[:_LONGEST_HEADLINE])
        line = Line(self._devices[result.device], result.id, *kind, headline, result.seconds)
        listing = self.listings[category_of(*kind)]
        listing.count += 1
        if len(listing.cards) < listing.most_cards:
            listing.cards.append((line, self._render(result, listing)))
            details = _IN_A_CARD
        else:
            if listing.most_cards and len(listing.lines) < _MOST_LINES:
                listing.lines.append(line)
            details = self._shared_details(result, listing)
        said = self._number(headline)
        row = f"[{_to_json(line.id)},{line.device},{line.seconds:.3g},{said},{details}]"
        self._rows[kind].append(row)
        return line

    def data(self) -> Iterator[Markup]:
        """JSON for the script: the texts, and the rows that refer to them, worst kind first."""
        yield Markup('{"texts":[')
        for text, number in self._texts.items():
            yield Markup(("," if number else "") + _to_json(text))
        yield Markup('],"kinds":[')
        for number, kind in enumerate(filter(self._rows.get, KINDS)):
            opening = f'{{"label":"{label(*kind)}","category":"{category_of(*kind)}","rows":['
            yield Markup(f"{',' if number else ''}{opening}{','.join(self._rows[kind])}]}}")
        yield Markup("]}")

    def _number(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _shared_details(self, result: Result, listing: Listing) -> int:
        """Some way past the end of the room, a case shows little more than its rule."""
        if result.output or result.measures or result.attachments or result.command:
            if listing.room > -_OVERDRAFT:
                return self._number(self._render(result, listing))
            key = (result.rule, result.remark, "", "cut")
        else:
            key = (result.rule, result.remark, result.message, "")
        if key not in self._plain:
            rule, remark, message, cut = key
            plain = Result(result.id, result.status, message, rule=rule, remark=remark)
            self._plain[key] = self._number(self._details(plain, [], bool(cut)))
        return self._plain[key]

    def _render(self, result: Result, listing: Listing) -> Markup:
        longest = _LONGEST_TEXT if listing.room > 0 else _LONGEST_TEXT_WHEN_FULL
        texts = result.message, result.stack, result.output
        message, stack, output = (_clip(text, longest) for text in texts)
        clipped = replace(result, message=message, stack=stack, output=output)
        attachments = [self._attachment(name, listing.room) for name in result.attachments]
        details = self._details(clipped, attachments, max(map(len, texts)) > longest)
        listing.room -= len(details)
        return details

    def _attachment(self, name: str, room: int) -> Attachment:
        data = self._run.attachment(name) if name.endswith(".png") and room > 0 else None
        fits = data and len(data) < room // 4
        picture = (
            f"data:image/png;base64,{base64.b64encode(data).decode()}" if data and fits else ""
        )
        return Attachment(Path(name).name, quote(os.fsencode(self._folder / name)), picture)


def _clip(text: str, longest: int) -> str:
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}\n[...]\n{text[-half:]}"


def _to_json(text: str) -> str:
    """Without a `<`, so that nothing can end the element that holds it."""
    return json.dumps(text).replace("<", "\\u003c")
