"""Flags that stand in clcheck.toml, or in pyproject.toml's [tool.clcheck]."""

import argparse
import difflib
import sys
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from clcheck.config import Options, flag_words
from clcheck.errors import UsageError
from clcheck.files import read_text
from clcheck.report.text import printable

PATTERNS = "patterns"  # the one key that is no flag
_OWN_FILE, _SHARED_FILE = Path("clcheck.toml"), Path("pyproject.toml")
_ONLY_TYPED = ("flags-file", "no-flags-file", "profile", "help")

Value = bool | list[str]


def _value(key: str, value: object) -> Value:
    if isinstance(value, bool):
        return value
    values = value if isinstance(value, list) else [value]
    if not all(type(each) in (str, int, float) for each in values):
        hint = f"; a profile is [profiles.{key}]" if isinstance(value, dict) else ""
        raise ValueError(f"{key} takes a text, a number, true, false or a list{hint}")
    return [str(each) for each in values]


def _flags(table: Mapping[str, object]) -> dict[str, Value]:
    """Keys are flags without their first dashes; `max_fails` may stand for `max-fails`."""
    flags = {key.lstrip("-").replace("_", "-"): _value(key, table[key]) for key in table}
    for key in flags:
        if key.removeprefix("clcheck-") in _ONLY_TYPED:
            raise ValueError(f"--{key} can only be typed")
    return flags


def _profiles(tables: object) -> dict[str, dict[str, Value]]:
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise ValueError("each profile is a table, such as [profiles.nightly]")
    return {name: _flags(table) for name, table in tables.items()}


@attrs.frozen
class FlagsFile:
    """`common` always holds; a profile's keys replace its own."""

    path: Path
    common: dict[str, Value] = attrs.field(converter=_flags)
    profiles: dict[str, dict[str, Value]] = attrs.field(converter=_profiles)

    @classmethod
    def read(cls, path: Path) -> "FlagsFile":
        """From a file of clcheck's own, or from a pyproject.toml."""
        try:
            table: Any = tomllib.loads(read_text(path))
            if path.name == _SHARED_FILE.name or "tool" in table:
                table = dict(table.get("tool", {})).get("clcheck", {})
            table = {} if isinstance(table.get("bug"), list) else dict(table)  # that is a baseline
            return cls(path, table, table.pop("profiles", {}))
        except (AttributeError, TypeError, ValueError) as error:
            raise UsageError(f"{path}: {error}") from None

    @classmethod
    def find(cls) -> "FlagsFile | None":
        """That of the current folder, if it has one."""
        if _OWN_FILE.exists():
            return cls.read(_OWN_FILE)
        # One that is not ours may be as broken as it likes.
        is_ours = _SHARED_FILE.is_file() and "tool.clcheck" in read_text(_SHARED_FILE)
        return cls.read(_SHARED_FILE) if is_ours else None

    def flags(self, profile: str | None) -> dict[str, Value]:
        """With those of the profile, if there is one of that name."""
        return self.common | self.profiles.get(profile or "", {})

    def words(
        self, flags: Mapping[str, Value], options: Options, of_run: Collection[str], lenient: bool
    ) -> Iterator[str]:
        """The flags as they would be typed, less those that `run` has and this command has not.

        If `lenient`, an unknown key is passed over with a notice: it may be a disabled plugin's.
        """
        ours = {flag.lstrip("-").replace("_", "-"): flag for flag in options.actions}
        known = {*ours, *(flag.lstrip("-") for flag in of_run), PATTERNS}
        for key, value in flags.items():
            try:
                if key not in known and lenient:
                    notice = f"{self.path}: {key!r} is left out: no enabled plugin has that flag"
                    print(printable(f"clcheck: {notice}"), file=sys.stderr)
                elif key not in known:
                    nearest = difflib.get_close_matches(key, known, 1, 0)[0]
                    raise ValueError(f"there is no flag {key!r}; did you mean {nearest}?")
                if key in ours:
                    words = _words(ours[key], value, options.actions[ours[key]])
                    if not isinstance(value, bool) and words:
                        options.check(ours[key], words)
                    yield from words
                elif key == PATTERNS and isinstance(value, bool):
                    raise ValueError(f"{PATTERNS} takes a list of texts")
            except ValueError as error:
                raise UsageError(f"{self.path}: {error}") from None


def _words(flag: str, value: Value, action: argparse.Action) -> list[str]:
    if value is False:  # with which a profile takes any flag away
        is_negatable = isinstance(action, argparse.BooleanOptionalAction)
        return [action.option_strings[-1]] if is_negatable else []
    if value is True:
        if action.nargs not in (0, "?", "*"):
            raise ValueError(f"{flag} takes a value, not true")
        return [flag]
    if action.nargs == 0:
        raise ValueError(f"{flag} takes true or false, without quotes")
    if action.nargs not in (None, "?"):
        return flag_words(flag, value)
    if len(value) > 1 and isinstance(action, argparse._StoreAction):
        raise ValueError(f"{flag} takes one value, not a list")
    return [word for text in value for word in flag_words(flag, [text])]
