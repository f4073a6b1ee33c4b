"""Which file of flags is read, and which plugins load."""

import argparse
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from clcheck.cli.flags_file import FlagsFile, Value
from clcheck.config import Options, spelled
from clcheck.errors import Abort, UsageError
from clcheck.plugins import CORE, Plugins, load_plugins
from clcheck.report import csv, html, junit, terminal

_REPORTERS = {"terminal": terminal, "html": html, "csv": csv, "junit": junit}
_ESSENTIAL = (CORE, "defaults", "local")  # without these, no case can run
# They are read leniently here: the command's parser judges them.
FLAGS: dict[str, dict[str, Any]] = {
    "--plugin": {"dest": "plugin", "action": "append", "default": []},
    "--no-flags-file": {"dest": "no_flags_file", "const": True},
    "--flags-file": {"dest": "flags_file", "type": Path},
    "--profile": {"dest": "profile"},
}


def typed_for_plugins(words: Sequence[str], flags: Collection[str]) -> set[str]:
    """Those of these flags of the core that are among the words, but that a plugin has too.

    This is known before the words are parsed, at the price of loading the plugins once more.
    """
    typed = {word.partition("=")[0] for word in words}.intersection(flags)
    # A file may disable a broken plugin. But what seems to name that file may be a plugin's flag.
    for more in ([], ["--no-flags-file"]) if typed else ():
        with suppress(Abort):
            options = Options(argparse.ArgumentParser())
            StartUp([*words, *more], ()).load_plugins().hook.clcheck_options(options=options)
            return typed.intersection(options.actions)
    return set()


class StartUp:
    """The flags that decide which plugins load, and so have to be read before the others.

    :param taken: flags that mean something else, since they are a plugin's.
    """

    def __init__(self, words: Sequence[str], taken: Collection[str]) -> None:
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        for flag, arguments in FLAGS.items():
            spellings = {flag, spelled(flag, FLAGS)}.difference(taken)
            parser.add_argument(*spellings, nargs="?", **arguments)
        parser.add_argument("-p", dest="plugin", nargs="?", action="append")
        parser.add_argument("--device", nargs="?")
        typed = parser.parse_known_args(words)[0]
        self._profile: str | None = typed.profile
        self._file = None
        if not typed.no_flags_file:
            self._file = FlagsFile.read(typed.flags_file) if typed.flags_file else FlagsFile.find()
        self.in_file: dict[str, Value] = self._file.flags(self._profile) if self._file else {}
        if typed.device:  # as with patterns, what is typed is what is to run
            self.in_file.pop("device", None)
        in_file = [self.in_file.get(key) for key in ("p", "plugin", "clcheck-plugin")]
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

    def words_of_file(
        self, options: Options, of_run: Sequence[str], taken: Collection[str]
    ) -> list[str]:
        """What the file stands for, to go before what was typed."""
        profiles = self._file.profiles if self._file else {}
        if self._profile is not None and self._profile not in profiles:
            there = f"{self._file.path} has {', '.join(profiles) or 'none'}" if self._file else ""
            raise UsageError(
                f"there is no profile {self._profile!r}: {there or 'no clcheck.toml is read'}"
            )
        if not self._file:
            return []
        words = self._file.words(self.in_file, options, of_run, lenient=bool(self.disabled))
        # The last also ends a flag that takes many values, which would go on to take patterns.
        return [*words, f"{spelled('--flags-file', taken)}={self._file.path}"]
