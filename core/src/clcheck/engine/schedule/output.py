"""Keeps the head and the tail of what a worker prints, and the lines of `--fail-on-output`."""

import re
from collections.abc import Mapping, Sequence

from clcheck.results.fingerprints import fingerprint, without_values
from clcheck.results.result import Result, Status

_KEPT_AT_EACH_END = 16 << 10
_LONGEST_LINE = 64 << 10
_LONGEST_SHOWN = 500
_MOST_MATCHES = 20


class CappedOutput:
    """One case's stdout and stderr. All of it is searched for `patterns`, kept or not."""

    def __init__(self, patterns: Sequence[re.Pattern[str]] = ()) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0
        self._patterns = patterns
        self._open_line = b""
        self._matches: dict[str, str] = {}

    def add(self, data: bytes) -> None:
        """Take more."""
        self._size += len(data)
        room = _KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-_KEPT_AT_EACH_END:]
        if self._patterns and data:
            *lines, self._open_line = (self._open_line + data).split(b"\n")
            if len(self._open_line) > _LONGEST_LINE:
                lines.append(self._open_line)
                self._open_line = self._open_line[-_LONGEST_SHOWN:]
            for line in lines:
                self._search(line)

    def matches(self) -> dict[str, str]:
        """The first line that shows each symptom."""
        self._search(self._open_line)
        return self._matches

    def _search(self, data: bytes) -> None:
        for pattern in self._patterns:
            line = data.decode(errors="backslashreplace")
            if (found := pattern.search(line)) and len(self._matches) < _MOST_MATCHES:
                # Only what matched, and without digits: the rest has process ids and thread names.
                symptom = re.sub(r"\d+", "#", without_values(found[0])).strip()
                start = max(0, found.start() - _LONGEST_SHOWN // 2)
                self._matches.setdefault(f"output: {symptom}", line[start:][:_LONGEST_SHOWN])

    def __str__(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped} bytes left out ...]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="backslashreplace")


def fail_for_output(result: Result, matches: Mapping[str, str]) -> None:
    """A death or an error stays what it is."""
    if matches and result.status.severity <= Status.FAIL.severity:
        lines = [f"the driver printed: {line}" for line in dict.fromkeys(matches.values())]
        said = (
            [result.message, *lines] if result.status is Status.FAIL else [*lines, result.message]
        )
        result.status, result.message = Status.FAIL, "\n".join(said).strip()
        result.fingerprint = fingerprint([*result.fingerprint, *matches])
