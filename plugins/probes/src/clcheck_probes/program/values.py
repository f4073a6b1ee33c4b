"""The format's types, and its ways to write numbers, truth values and patterns."""

import difflib
import re
import warnings
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from clcheck.kit.types import TYPES, Array, Type

from .syntax import ParseError, quoted

_INTEGER = re.compile(r"[+-]?(?:(0x[0-9a-f]{1,64})|(0[0-7]{0,64})|[1-9][0-9]{0,64})", re.I | re.A)
_INTEGER_BASES = {1: 16, 2: 8, None: 10}  # by the group of _INTEGER that matched
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_POSIX_BRACKET = re.compile(r"\\.|\[(\^?+\]?+(?:\[:\w++:\]|(?!\[:\w++:\])[^\]])*)\]")
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r" \t", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~",
    "space": r"\s", "upper": "A-Z", "xdigit": "0-9A-Fa-f",
}  # fmt: skip
_MAX_PATTERN_LENGTH = 500
# Generated files repeat a few numbers many times.
_remembered = lru_cache(4096)


def one_of(word: str, known: Collection[str], what: str) -> str:
    """The known spelling of `word`, whatever its case."""
    if word in known:
        return word
    spellings = {name.lower(): name for name in known}
    if word.lower() in spellings:
        return spellings[word.lower()]
    close = difflib.get_close_matches(word[:60].lower(), spellings, n=1)
    hint = f"did you mean {spellings[close[0]]}?" if close else f"use one of {', '.join(known)}"
    raise ParseError(f"unknown {what} {quoted(word)}; {hint}")


def type_named(word: str) -> Type:
    return TYPES[one_of(word, TYPES, "type")]


def numbers(type: Type, words: Sequence[str]) -> Array:
    parse = real if type.is_float else _low_bits
    wide = np.fromiter(map(parse, words), "f8" if type.is_float else "u8", len(words))
    with np.errstate(over="ignore", under="ignore"):
        return wide.astype(type.dtype)


def is_null(word: str) -> bool:
    return word.lower() == "null"


def boolean(word: str) -> bool:
    return _BOOLEANS[one_of(word, _BOOLEANS, "truth value")]


def integer(word: str) -> int:
    """A decimal, hexadecimal or (after a zero) octal integer, as in C."""
    match = _INTEGER.fullmatch(word)
    if not match:
        raise ParseError(f"{quoted(word)} is not an integer")
    return int(word, _INTEGER_BASES[match.lastindex])


def bounded(word: str, what: str, low: int = 0, high: int = 2**64 - 1) -> int:
    value = integer(word)
    if not low <= value <= high:
        limit = f"at least {low}" if value < low else f"at most {high}"
        raise ParseError(f"{what} must be {limit}, not {value}")
    return value


@_remembered
def _low_bits(word: str) -> int:
    """An integer is cut to its type as by a cast in C: piglit's files put 0xdead in a `char`."""
    return bounded(word, "an integer", low=-(2**63)) % 2**64


@_remembered
def real(word: str) -> float:
    try:
        if word.isascii() and "_" not in word:
            return float.fromhex(word) if "x" in word.lower() else float(word)
    except (ValueError, OverflowError):
        pass
    raise ParseError(f"{quoted(word)} is not a floating-point number")


def posix_pattern(text: str) -> re.Pattern[str]:
    """A POSIX extended regular expression. Python's differ from those only inside brackets."""
    if len(text) > _MAX_PATTERN_LENGTH:
        raise ParseError(f"the pattern is beyond the limit of {_MAX_PATTERN_LENGTH} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(_POSIX_BRACKET.sub(_python_bracket, text))
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise ParseError(f"{quoted(text)} is not a regular expression: {error}") from None


def _python_bracket(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0]
    members = re.sub(
        r"\[:(\w+):\]",
        lambda name: _POSIX_CLASSES[one_of(name[1], _POSIX_CLASSES, "character class")],
        match[1].replace("\\", "\\\\"),
    )
    return f"[{members}]"
