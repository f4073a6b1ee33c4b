"""Reads what a sub-test printed: the binaries give reasons in no other form."""

import re
from collections.abc import Sequence

_UNTESTED = re.compile(
    r"\bskip(s|ped|ping)?\b|\bunsupported\b|\b(does not|doesn't|do not) support\b"
    r"|\bnot (yet )?(supported|run|executed|tested|testing|implemented|available)\b"
    r"|\btest disabled\b|\bimplementation (is )?incomplete\b|\bcan only run\b"
    r"|\bcan(not| not|'t) (test|perform|run)\b|\bunable to (test|run)\b"
    r"|\bnot a valid test\b|\bimplicit(ly)? pass",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(
    r"\bskipping (the |this )?test\b|\btest (can ?not run|not run|(was |is )?skipped)\b",
    re.IGNORECASE,
)
_OPTIONAL_TYPE = re.compile(r"half|double|fp16|fp64")
_LEAVES_A_TYPE = re.compile(r"\bskipping (half|double) tests\b")
_COMPLAINT = re.compile(
    r"\b(error|fail(s|ed|ure)?|mismatch\w*|incorrect|unable|(un)?expected|wrong|not match)\b",
    re.IGNORECASE,
)
# What a test is about to try, clang's count for a build that may be meant to fail, and a
# driver's warning.
_NO_COMPLAINT = re.compile(r"Testing [^!]*\.\.\.$|\d.* errors? generated\.$|(\S+ )?warning: ")
# Where in the suite's source, or in a driver's temporary file: both change.
_PLACE = re.compile(
    r" from /.*?\.\w+:\d+|(?: (?:from|at|in) )?(?<![\w./+-])[\w.+-]*/[\w./+-]*\.\w+(?::\d+)*"
)
_NUMBER = re.compile(
    r"(?<!\w)[-+]?(?:0x[0-9a-f.]+(?:p[-+]?\d+)?|\d+(?:\.\d+)?(?:e[-+]?\d+)?|[a-f]*\d[0-9a-f]{3,}"
    r"|nan|inf)(?!\w)|(?<=[(,])[0-9a-f]+(?=[,)])",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"#(?:,? *#)+")
_LONGEST_LINE = 1000
_MOST_SYMPTOMS = 50


def lines_of(text: str) -> list[str]:
    """Those that have a word, each once and trimmed."""
    lines = (" ".join(line[:_LONGEST_LINE].split()) for line in text.splitlines())
    return list(dict.fromkeys(line for line in lines if re.search(r"\w", line)))


def doubts(lines: Sequence[str]) -> list[str]:
    """Those that tell of something left untested."""
    return list(filter(_UNTESTED.search, lines))


def tested_nothing(lines: Sequence[str], name: str) -> bool:
    """Whether they are all doubts, or the last gives the whole test up.

    A sub-test that leaves out a type, and is not named for one, tries the others in silence.
    """
    if not _OPTIONAL_TYPE.search(name):
        lines = [line for line in lines if not _LEAVES_A_TYPE.search(line)]
    return bool(lines) and (doubts(lines) == list(lines) or bool(_GIVES_UP.search(lines[-1])))


def complaints(lines: Sequence[str]) -> list[str]:
    """Those that tell of something wrong. Passing tests print such lines too."""
    return [line for line in lines if _COMPLAINT.search(line) and not _NO_COMPLAINT.match(line)]


def symptoms(lines: Sequence[str]) -> list[str]:
    """The complaints, without what varies with the data, the host or the suite's revision."""
    blanked = (_NUMBER.sub("#", _PLACE.sub("", line)) for line in complaints(lines))
    return list(dict.fromkeys(_NUMBERS.sub("#", line) for line in blanked))[:_MOST_SYMPTOMS]
