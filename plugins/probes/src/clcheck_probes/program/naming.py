"""Which files to run, and the parts of their cases' ids."""

import os
import re
import stat
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from pathlib import Path

SUFFIXES = (".cl", ".program_test")

# Tests are often named by an expression, and `a<b` must not get the id of `a>b`.
_OPERATORS = {
    "+": "plus", "*": "times", "/": "div", "%": "mod", "<<": "shl", ">>": "shr", "<=": "le",
    ">=": "ge", "==": "eq", "!=": "ne", "<": "lt", ">": "gt", "&&": "land", "||": "lor",
    "!": "lnot", "&": "and", "|": "or", "^": "xor", "~": "not",
}  # fmt: skip
_OPERATOR = re.compile("|".join(map(re.escape, sorted(_OPERATORS, key=len, reverse=True))))
_MAX_PART_LENGTH = 100


def program_files(path: Path) -> list[Path]:
    """The file itself, or the program files anywhere under a folder, hidden ones apart.

    Links are followed. A broken link or an unreadable folder may stand for any number of tests,
    so it is listed too, and reading it gives the error.
    """
    if not path.is_dir():
        return [path] if path.suffix.lower() in SUFFIXES else []
    found, waiting = [], deque([path])
    searched = set()  # each folder once, so that links cannot make a loop
    while waiting:
        entry = waiting.popleft()
        try:
            status = entry.stat()
            if not stat.S_ISDIR(status.st_mode):
                found += [entry] if entry.suffix.lower() in SUFFIXES else []
            elif (identity := (status.st_dev, status.st_ino)) not in searched:
                searched.add(identity)
                waiting += sorted(each for each in entry.iterdir() if not each.name.startswith("."))
        except OSError:
            found.append(entry)
    return sorted(found)


def file_ids(files: Iterable[Path]) -> dict[str, Path]:
    """Name each file by its stem; files that share one, by the rest of their paths too."""
    by_stem = defaultdict(list)
    for path in sorted(set(files)):
        by_stem[_safe(path.stem) or "file"].append(path)
    names = {}
    for stem, paths in by_stem.items():
        shared = os.path.commonpath(paths)
        for path in paths:
            names[path] = stem if len(paths) == 1 else _safe(str(path.relative_to(shared)))
    return dict(zip(_numbered(names.values()), names, strict=True))


def case_ids(names: Iterable[str]) -> list[str]:
    spelled = (_OPERATOR.sub(lambda sign: f" {_OPERATORS[sign[0]]} ", name) for name in names)
    return _numbered(_safe(name)[:_MAX_PART_LENGTH] or "test" for name in spelled)


def _safe(text: str) -> str:
    return "_".join(re.findall(r"[\w-]+", unicodedata.normalize("NFC", text), re.ASCII))


def _numbered(names: Iterable[str]) -> list[str]:
    """Make names unique: the second `a` becomes `a-2`, unless something is called that already."""
    wanted = list(names)
    reserved = set(wanted)
    uses: Counter[str] = Counter()
    unique = []
    for name in wanted:
        uses[name] += 1
        while uses[name] > 1 and f"{name}-{uses[name]}" in reserved:
            uses[name] += 1
        unique.append(name if uses[name] == 1 else f"{name}-{uses[name]}")
    return unique
