"""Reads deqp-runner's baseline, flakes and skips files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clcheck.errors import UsageError
from clcheck.files import read_text

_STATUSES = (
    "Fail", "Crash", "Timeout", "Warn", "Pass", "Skip", "Missing", "ExpectedFail", "Flake",
    "KnownFlake",
)  # fmt: skip
_BY_LOWER_CASE = {status.lower(): status for status in _STATUSES}
_SEPARATOR = re.compile(r"[,;\t]")  # a spreadsheet saves with any of them
_HEADINGS = {"status", "result", "expected"}


class Line(NamedTuple):
    """A line that is no comment, with the comment above it."""

    text: str
    where: str
    reason: str


class Expected(NamedTuple):
    """A baseline's entry."""

    status: str
    line: Line


def read_baselines(paths: Iterable[Path]) -> dict[str, Expected]:
    """The entries by case id, from lines of `id,Status[,seconds]`."""
    entries: dict[str, Expected] = {}
    for path in paths:
        for index, line in enumerate(_lines(path)):
            id, word, *_ = (cell.strip().strip('"').strip() for cell in _cells(line.text))
            if index == 0 and word.lower() in _HEADINGS:
                continue
            status = _status(word)
            if not id or status is None:
                raise UsageError(
                    f"{line.where}: expected `case.id,Status` with one of "
                    f"{', '.join(_STATUSES[:4])}; got {line.text[:200]!r}"
                )
            if id in entries:
                raise UsageError(
                    f"{line.where}: {id} is already listed, at {entries[id].line.where}"
                )
            entries[id] = Expected(status, line)
    return entries


def read_patterns(
    paths: Iterable[Path], above: tuple[Path, ...] = ()
) -> dict[re.Pattern[str], Line]:
    """Unanchored regular expressions, one a line. A line that ends in .txt includes that file."""
    patterns = {}
    for path in paths:
        for line in _lines(path):
            text = _unquoted(line.text)
            if text.endswith(".txt"):
                included = path.parent / text
                if not included.is_file():
                    raise UsageError(f"{line.where}: there is no file {included} to include")
                if included.resolve() in (*above, path.resolve()):
                    raise UsageError(f"{line.where}: {text} includes itself")
                patterns.update(read_patterns([included], (*above, path.resolve())))
                continue
            if "," in text and _status(text.rpartition(",")[2].strip()):
                raise UsageError(f"{line.where}: a baseline's line; this file takes only patterns")
            try:
                patterns[re.compile(text)] = line
            except (re.error, OverflowError, RecursionError) as error:
                raise UsageError(
                    f"{line.where}: {text!r} is no regular expression: {error}"
                ) from None
    return patterns


def _unquoted(text: str) -> str:
    """A spreadsheet puts a cell in quotes, and doubles those within it."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"(?:[,;\t]"")*', text)
    return quoted[1].replace('""', '"') if quoted else text


def _cells(text: str) -> list[str]:
    return [*_SEPARATOR.split(text), ""]


def _status(word: str) -> str | None:
    """results.csv can be a baseline too: an improvement there stands for what it came to."""
    improved = re.fullmatch(r"UnexpectedImprovement\((\w+)\)", word)
    return _BY_LOWER_CASE.get((improved[1] if improved else word).lower())


def _lines(path: Path) -> Iterator[Line]:
    """A comment is the reason for the lines below it, up to an empty line or the next comment."""
    comment: list[str] = []
    used = False
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1):
        text = raw.strip().rstrip(",;").strip()  # a spreadsheet pads rows with empty cells
        if not text.strip('",;'):
            comment = []
        elif text.lstrip('"').startswith("#"):
            comment = [] if used else comment
            comment.append(_unquoted(text).lstrip("#").strip())
            used = False
        else:
            used = True
            yield Line(text, f"{path}:{number}", " ".join(comment))
