"""Which file of flags is read, and which plugins load."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from clcheck.cli import flags
from clcheck.cli.flags_file import FlagsFile, Value
from clcheck.config import Options
from clcheck.errors import UsageError
from clcheck.plugins import CORE, Plugins, load_plugins
from clcheck.report import csv, html, junit, terminal

_REPORTERS = {"terminal": terminal, "html": html, "csv": csv, "junit": junit}
_ESSENTIAL = (CORE, "defaults", "local")  # without these, no case can run


class StartUp:
    """The flags that decide which plugins load, and so have to be read before the others."""

    def __init__(self, words: Sequence[str]) -> None:
        # Lenient, since a plugin may have one of these flags, and mean something else by it.
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("-p", "--plugin", nargs="?", action="append", default=[])
        parser.add_argument("--no-flags-file", action="store_true")
        parser.add_argument("--flags-file", nargs="?", type=Path)
        parser.add_argument("--profile", nargs="?")
        parser.add_argument("--device", nargs="?")
        typed = parser.parse_known_args(words)[0]
        self._profile: str | None = typed.profile
        self._file = None
        if not typed.no_flags_file:
            self._file = FlagsFile.read(typed.flags_file) if typed.flags_file else FlagsFile.find()
        self.in_file: dict[str, Value] = self._file.flags(self._profile) if self._file else {}
        if typed.device:  # as with patterns, what is typed is what is to run
            self.in_file.pop("device", None)
        in_file = [self.in_file.get(key) for key in ("p", "plugin")]
        orders = [*typed.plugin, *(o for each in in_file if isinstance(each, list) for o in each)]
        self.disabled = frozenset(o[3:] for o in orders if o and o.startswith("no:"))

    def load_plugins(self) -> Plugins:
        """All that are not disabled, with the built-in reporters."""
        plugins = load_plugins(self.disabled, _REPORTERS)
        names = [name for owner, own in plugins.names.items() for name in (owner, *own)]
        for name in self.disabled:
            if canonicalize_name(name) in _ESSENTIAL:
                raise UsageError(f"-p no:{name}: nothing can run without it")
            if canonicalize_name(name) not in map(canonicalize_name, names):
                there = (f"\n  {owner}: {', '.join(own)}" for owner, own in plugins.names.items())
                raise UsageError(f"-p no:{name}: no such plugin. There are:{''.join(there)}")
        return plugins

    def words_of_file(self, options: Options, of_run: Sequence[str]) -> list[str]:
        """What the file stands for, to go before what was typed."""
        profiles = self._file.profiles if self._file else {}
        is_ours = options.actions["--profile"].dest == flags.PROFILE
        if is_ours and self._profile is not None and self._profile not in profiles:
            there = f"{self._file.path} has {', '.join(profiles) or 'none'}" if self._file else ""
            raise UsageError(
                f"there is no profile {self._profile!r}: {there or 'no clcheck.toml is read'}"
            )
        if not self._file:
            return []
        words = self._file.words(self.in_file, options, of_run, lenient=bool(self.disabled))
        # The last also ends a flag that takes many values, which would go on to take patterns.
        return [*words, f"--flags-file={self._file.path}"]
