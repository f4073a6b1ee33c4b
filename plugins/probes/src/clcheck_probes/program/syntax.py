"""From the bytes of a file to its sections and their `key: value` entries."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

MAX_FILE_BYTES = 16 << 20

# These hold text for the driver, in which `#` and `\` mean nothing to us.
VERBATIM_SECTIONS = ("program source", "program binary")

_HEADER = re.compile(rb"\s*+\[([\w\s]++)\]\s*+(?:#.*)?")
_ENTRY = re.compile(r"\s*+(\w++)\s*+:(.*)")
# No group is possessive: Python gets those wrong before 3.11.5, and Debian 12 has 3.11.2.
_MARKED_COMMENT = re.compile(rb"/\*!([^*]*+(?:\*(?!/)[^*]*+)*)(?:(?<=[^*]!)(\*/))?")
# What shows that text was meant as tests: a header, however it is commented, or an argument.
_STRAY_TEST = re.compile(
    rb"(?:^[ \t]*+|/[*/])[ \t*/!]{0,100}+\[[ \t]*+(?:config|test)[ \t]*+\][ \t]*+(?:#|!?\*/|$)"
    rb"|\barg_(?:in|out)[ \t]*+:[ \t]*+\d++[ \t]++[a-z]",
    re.MULTILINE | re.IGNORECASE,
)
_MARGIN = re.compile(rb"^[ \t]*+\*", re.MULTILINE)


class ParseError(Exception):
    """Something wrong in a program file. It is never the driver's fault."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line

    def located(self, path: Path) -> str:
        return f"{path}:{self.line or 1}: {self.cause}"


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give a line to the errors that do not know theirs."""
    try:
        yield
    except ParseError as error:
        error.line = error.line or line
        raise


def quoted(text: str) -> str:
    """A piece of the file, made fit for a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


@attrs.frozen
class Entry:
    line: int
    key: str
    value: str


@attrs.define
class Section:
    line: int
    name: str
    entries: list[Entry] = attrs.Factory(list)
    verbatim: list[bytes] = attrs.Factory(list)


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            next(path.iterdir(), None)  # if it cannot be read, that is what to report
        # Opening a pipe would block for ever.
        if path.exists() and not path.is_file():
            raise ParseError(f"{quoted(path.name)} is not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ParseError(
                f"{quoted(path.name)} is beyond the limit of {MAX_FILE_BYTES >> 20} MiB"
            )
        return path.read_bytes()
    except OSError as error:
        raise ParseError(f"cannot read {quoted(path.name)}: {error.strerror}") from None


def clean_text(data: bytes) -> bytes:
    """Undo what editors add. The text stays bytes, as the driver needs no encoding."""
    if b"\0" in data:
        raise ParseError(
            "a NUL byte: the file is binary or UTF-16; save it as UTF-8",
            _line_at(data, data.index(b"\0")),
        )
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def comment_sections(source: bytes) -> list[Section]:
    """The sections in the `/*! ... !*/` comment of an OpenCL C file; none if it has no such."""
    comments = [match for match in _MARKED_COMMENT.finditer(source) if match[2]]
    if len(comments) > 1:
        raise ParseError("a second /*! ... !*/ comment", _line_at(source, comments[1].start()))
    # Read as plain source, such a file would pass without those tests having run.
    start, end = comments[0].span() if comments else (0, 0)
    if stray := _STRAY_TEST.search(source, 0, start) or _STRAY_TEST.search(source, end):
        raise ParseError("this section is not between /*! and !*/", _line_at(source, stray.start()))
    return (
        sections(_without_margin(comments[0][1][:-1]), _line_at(source, start)) if comments else []
    )


def _without_margin(comment: bytes) -> bytes:
    """Drop the ` * ` that editors put before each line of a comment, if each line has it."""
    lines = [line for line in comment.split(b"\n")[1:] if line.strip()]
    return _MARGIN.sub(b"", comment) if all(map(_MARGIN.match, lines)) else comment


def sections(text: bytes, first_line: int = 1) -> list[Section]:
    found: list[Section] = []
    lines = enumerate(text.split(b"\n"), first_line)
    for number, line in lines:
        if header := _HEADER.fullmatch(line):
            found.append(Section(number, " ".join(header[1].decode().split())))
        elif found and found[-1].name in VERBATIM_SECTIONS:
            found[-1].verbatim.append(line)
        elif statement := _statement(line, lines):
            entry = _entry(number, statement)
            if not found:
                raise ParseError(f"{quoted(entry.key)} comes before the [config] section", number)
            found[-1].entries.append(entry)
    return found


def _statement(line: bytes, following: Iterator[tuple[int, bytes]]) -> str:
    """A line without its comment, joined with those that backslashes continue it on."""
    parts = []
    while (code := line.partition(b"#")[0].rstrip()).endswith(b"\\"):
        parts.append(code[:-1])
        number, line = next(following, (0, b""))
        if _HEADER.fullmatch(line):
            raise ParseError("the line before ends in \\, which would swallow this section", number)
    return b"".join([*parts, code]).decode(errors="replace").strip()


def _entry(line: int, statement: str) -> Entry:
    match = _ENTRY.fullmatch(statement)
    if not match:
        raise ParseError(f"expected 'key: value' or '[section]', not {quoted(statement)}", line)
    if not match[2]:
        raise ParseError(f"{quoted(match[1])} has no value", line)
    return Entry(line, match[1], match[2].strip())


def _line_at(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1
