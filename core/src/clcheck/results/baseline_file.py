"""Edits a baseline's text. What people wrote in it stays as they wrote it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from clcheck.errors import UsageError
from clcheck.files import write_atomically, writing
from clcheck.harms import Harm
from clcheck.results.baseline import Bug, Texts, is_toml, parse_bugs, parse_versions, read_source

_PREAMBLE = "# Known driver bugs, for `clcheck run --baseline`. `clcheck baseline` updates them.\n"
_LONGEST_LIST = 60  # on one line
# A bug's heading with the comment that touches it; and the comments that only follow a bug.
_OPENING = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*\[\[ *bug *\]\]", re.MULTILINE)
# That table, up to its last entry.
_VERSIONS = re.compile(
    r"^\n?[ \t]*\[ *versions *\].*\n(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[\w\"'].*\n?)*", re.MULTILINE
)
_COMMENT = re.compile(r"^[ \t]*#.*\n", re.MULTILINE)
_LOOSE_COMMENTS = re.compile(r"""[ \t]*(#(?!.*("{3}|'{3})).*)?\n?""")  # not the end of a long text


class BaselineFile:
    """Each bug is a document of its own: to tomlkit, a comment belongs to the table above it."""

    def __init__(self, path: Path) -> None:
        if not is_toml(path):
            raise UsageError(f"--out {path}: the name of a baseline ends in .toml")
        self._path = path
        with writing(path):
            source = read_source(path) if path.exists() else _PREAMBLE
        if "\N{REPLACEMENT CHARACTER}" in source:  # which would take the place of those bytes
            raise UsageError(f"{path} is not UTF-8: save it as such, and try again")
        self.bugs = parse_bugs(source, path)
        self.versions = parse_versions(source, path)
        # Wherever it stands, it belongs to no bug. Only its comments stay.
        source = _VERSIONS.sub(lambda table: "".join(_COMMENT.findall(table[0])), source)
        # A comment on the first line is the file's, even if it touches the first bug.
        starts = [
            m.start() or source.rfind("\n", 0, m.end()) + 1 for m in _OPENING.finditer(source)
        ]
        if len(starts) != len(self.bugs):
            raise UsageError(f"{path}: to be updated, each bug must begin with a line [[bug]]")
        self._preamble, *texts = (
            source[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)
        )
        self._documents: dict[Bug, Any] = {}
        self._tails: dict[Bug, str] = {}
        for bug, text in zip(self.bugs, texts, strict=True):
            lines, tail = text.splitlines(keepends=True), ""
            while _LOOSE_COMMENTS.fullmatch(lines[-1]):
                tail = lines.pop() + tail
            try:
                self._documents[bug] = tomlkit.parse("".join(lines).rstrip("\n") + "\n")
            except TOMLKitError as error:
                raise UsageError(f"{bug.where}: cannot update this bug: {error}") from None
            self._tails[bug] = tail

    def add(self, reason: str, harm: Harm | None, when: Mapping[str, str]) -> Bug:
        """Append a bug that has no case yet."""
        bug = Bug(where=str(self._path), reason=reason, harm=harm, when=dict(when), cases={})
        conditions = "".join(f"when.{tomlkit.dumps({name: when[name]})}" for name in when)
        keys = {"reason": reason} | ({"harm": str(harm)} if harm else {})
        text = f"\n[[bug]]\n{tomlkit.dumps(keys)}{conditions}[bug.cases]\n"
        self._documents[bug], self._tails[bug] = tomlkit.parse(text), ""
        self.bugs.append(bug)
        return bug

    def drop(self, bug: Bug) -> None:
        """Remove a bug, with the comments above it and in it."""
        self._documents[bug] = tomlkit.document()
        self._tails[bug] = self._tails[bug].lstrip("\n")
        self.bugs.remove(bug)

    def forget(self, family: str) -> list[str]:
        """Remove all that the bugs say of a family, and return the cases that they named."""
        forgotten = []
        for index, bug in reversed(list(enumerate(self.bugs))):
            keys = [key for key in bug.cases if key.startswith(f"{family}.")]
            forgotten += [f"{key}: {bug.title}" for key in keys]
            if keys and len(keys) == len(bug.cases):
                self.drop(bug)
            elif keys:
                for key in keys:
                    self.set_case(bug, key, None)
                left = {key: bug.cases[key] for key in bug.cases if key not in keys}
                self.bugs[index] = new = attrs.evolve(bug, cases=left)
                self._documents = {new if b is bug else b: d for b, d in self._documents.items()}
                self._tails[new] = self._tails.pop(bug)
        return sorted(forgotten)

    def set_case(self, bug: Bug, key: str, symptoms: Texts | None) -> None:
        """Give a line of `cases` these symptoms; None removes it."""
        table, key = _locate(self._table(bug)["cases"], key)
        if symptoms is None:
            table.pop(key, None)
        else:
            _set_list(table, key, symptoms)

    def let_pass(self, bug: Bug, ids: Iterable[str]) -> None:
        """Add cases to the bug's `may_pass`."""
        table = self._table(bug)
        _set_list(table, "may_pass", tuple(dict.fromkeys([*(table.get("may_pass") or ()), *ids])))

    def write(self) -> None:
        """Nothing is replaced unless the new text reads as a baseline."""
        parts = (tomlkit.dumps(each) + self._tails[bug] for bug, each in self._documents.items())
        source = self._preamble + "".join(parts)
        if self.versions:
            source = source.rstrip("\n") + "\n\n" + tomlkit.dumps({"versions": self.versions})
        parse_bugs(source, self._path)
        with write_atomically(self._path.resolve()) as file:
            file.write(source)

    def _table(self, bug: Bug) -> Any:
        return self._documents[bug]["bug"][0]


def _locate(table: Any, key: str) -> tuple[Any, str]:
    """A dotted id that was written without quotes lies in tables within tables."""
    head, _, rest = key.partition(".")
    if key not in table and isinstance(table.get(head), dict):
        return _locate(table[head], rest)
    return table, key


def _set_list(table: Any, key: str, texts: Texts) -> None:
    """A list that only grows is extended, since it may hold comments."""
    old = table.get(key)
    if isinstance(old, Array) and old and set(old) <= set(texts):
        old.extend(text for text in texts if text not in old)
    else:
        new = tomlkit.array()
        new.extend(texts)
        table[key] = new.multiline(len(texts) > 1 and sum(map(len, texts)) > _LONGEST_LIST)
