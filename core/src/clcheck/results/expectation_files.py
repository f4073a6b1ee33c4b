"""Reads deqp-runner's baseline, flakes and skips files."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from clcheck.errors import UsageError
from clcheck.files import read_text

_STATUSES = (
    "Fail", "Crash", "Timeout", "Warn", "Pass", "Skip", "Missing", "ExpectedFail", "Flake",
    "KnownFlake",
)  # fmt: skip
_BY_LOWER_CASE = {status.lower(): status for status in _STATUSES}
_SEPARATOR = re.compile(r"[,;\t]")  # a spreadsheet saves with any of them
_HEADINGS = {"status", "result", "expected"}
_PATTERN_HEADING = re.compile(
    r"(id|name|test|case|pattern|regex|regexp|flake|skip)s?([,;\t].*)?", re.IGNORECASE
)
_DURATION = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|", re.IGNORECASE)
_MOST_SECONDS = 2.0  # of CPU time, for one pattern on one id; a sane one takes microseconds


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
            id, word, *more = (cell.strip().strip('"').strip() for cell in _cells(line.text))
            if index == 0 and word.lower() in _HEADINGS:
                continue
            status = _status(word)
            if not id or status is None:
                raise UsageError(
                    f"{line.where}: expected `case.id,Status` with one of "
                    f"{', '.join(_STATUSES[:4])}; got {line.text[:200]!r}"
                    + "; the name of a TOML baseline ends in .toml"
                    * ("[[" in id)
                )
            if not _DURATION.fullmatch(".".join(filter(None, more))):  # 0,25 is cut at its comma
                raise UsageError(
                    f"{line.where}: after the status there may only be a duration, not "
                    f"{more[0][:200]!r}; a reason goes on a line of its own, after a #"
                )
            if id in entries:
                raise UsageError(
                    f"{line.where}: {id} is already listed, at {entries[id].line.where}"
                )
            entries[id] = Expected(status, line)
    return entries


class Listed:
    """The cases that flakes or skips files name. All ids are tried at once, to fail early."""

    def __init__(self, paths: Iterable[Path], ids: Collection[str]) -> None:
        self._patterns = read_patterns(paths)
        self._unused = dict(self._patterns)
        for pattern in self._patterns:
            if [id for id in ids if self._search(pattern, id)]:
                del self._unused[pattern]

    def first_match(self, id: str) -> Line | None:
        """The first line that names the case."""
        return next((line for each, line in self._patterns.items() if self._search(each, id)), None)

    def unused(self, in_scope: Callable[[str], bool]) -> Iterator[Line]:
        """The lines that match no id, though they read like one within the scope."""
        for pattern, line in self._unused.items():
            if in_scope(pattern.pattern.replace("\\", "").strip("^$")):
                yield line

    def _search(self, pattern: "regex.Pattern[str]", id: str) -> bool:
        try:
            return bool(pattern.search(id, timeout=_MOST_SECONDS))
        except TimeoutError:
            where = self._patterns[pattern].where
            advice = "avoid a repetition within a repetition"
            raise UsageError(f"{where}: the pattern takes too long on {id}: {advice}") from None


def read_patterns(
    paths: Iterable[Path], above: tuple[Path, ...] = ()
) -> "dict[regex.Pattern[str], Line]":
    """Unanchored regular expressions, one a line. A line that ends in .txt includes that file."""
    patterns = {}
    for path in paths:
        for index, line in enumerate(_lines(path)):
            text = _unquoted(line.text)
            if index == 0 and _PATTERN_HEADING.fullmatch(text):  # "id" would match "invalid"
                continue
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
            patterns[_compiled(text, line.where)] = line
    return patterns


def _compiled(text: str, where: str) -> "regex.Pattern[str]":
    """This dialect has Python's syntax, and the classes of Rust's, which deqp-runner uses."""
    try:
        pattern = regex.compile(text, regex.VERSION1)
    except (regex.error, OverflowError, RecursionError, ValueError, KeyError) as error:
        raise UsageError(f"{where}: {text!r} is no regular expression: {error}") from None
    found = pattern.search(" ")
    if found and not found[0] and pattern.search(""):
        raise UsageError(f"{where}: {text!r} matches every case; if that is meant, write .*")
    return pattern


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
    reason = ""
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1):
        text = raw.strip().rstrip(",;").strip()  # a spreadsheet pads rows with empty cells
        if not text.strip('",;'):
            comment, reason = [], ""
        elif text.lstrip('"').startswith("#"):
            comment.append(_unquoted(text).lstrip("#").strip())
        else:
            comment, reason = [], " ".join(comment) if comment else reason
            yield Line(text, f"{path}:{number}", reason)
