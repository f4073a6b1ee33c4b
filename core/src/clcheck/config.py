"""The flags of a command, as plugins add them and as every process sees them."""

import argparse
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

from clcheck.plugins import Plugins, load_plugins

OWN = "clcheck_"  # begins the name in `config.option` of a flag that gives way


def spelled(flag: str, taken: Collection[str]) -> str:
    """How a flag that gives way is typed, if plugins have the `taken` ones."""
    return f"--clcheck-{flag.removeprefix('--')}" if flag in taken else flag


class Options:
    """Where flags are added."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._parser = parser
        self.actions: dict[str, argparse.Action] = {}  # by flag
        self._arguments: dict[argparse.Action, dict[str, Any]] = {}
        self._settings: list[argparse.Action] = []  # those that affect results
        self._waiting: list[tuple[Sequence[str], dict[str, Any]]] = []

    def add(self, *flags: str, affects_results: bool = True, **arguments: Any) -> None:
        """Add a flag. Its value must survive pickling.

        :param flags: its spellings, such as "--acme-samples".
        :param affects_results: if so, it is part of the command that repeats a failure, and must be
            the same on `--resume` and in all shards.
        :param arguments: those of argparse's `add_argument`.
        """
        if affects_results and not flags[0].startswith("-"):
            raise ValueError(f"a flag begins with two dashes: --{flags[0]}")
        action = self._parser.add_argument(*flags, **arguments)
        self.actions |= dict.fromkeys(action.option_strings, action)
        self._arguments[action] = arguments
        self._settings += [action] * affects_results

    def add_giving_way(self, *flags: str, **arguments: Any) -> None:
        """Add a flag that the core has gained since 0.1, and that a plugin may therefore have too.

        The plugin keeps its own, and `--fail-on` is then typed `--clcheck-fail-on`. Either way the
        core reads `config.option.clcheck_fail_on`.

        :param flags: its spellings, with the long one last.
        :param arguments: those of `add`.
        """
        self._waiting.append((flags, arguments))

    def finish(self, taken: Collection[str] = ()) -> frozenset[str]:
        """Add the flags that give way, and return those that had to. The command calls it.

        :param taken: more flags to give way to than those that were added.
        """
        wanted = {flag for flags, _ in self._waiting for flag in flags}
        taken = frozenset(wanted & {*taken, *self.actions})
        for (*short, long), arguments in self._waiting:
            free = [flag for flag in short if flag not in taken]
            name = OWN + long.removeprefix("--").replace("-", "_")
            self.add(*free, spelled(long, taken), dest=name, **arguments)
        return taken

    def check(self, flag: str, words: Sequence[str]) -> None:
        """Raise ValueError unless a flag takes these words. The command calls it.

        :param flag: one that was added.
        :param words: the flag and its values.
        """
        action = self.actions[flag]
        _parse_alone(action, self._arguments[action], words)

    def settings(
        self, option: argparse.Namespace, typed: Sequence[str] = ()
    ) -> dict[str, list[str]]:
        """The words that give each flag that affects results its value, unless that is the default.

        They are the value as it prints, such as a path made absolute, if that reads back as the
        same value; else they are what was typed. The command calls it.

        :param option: the parsed flags.
        :param typed: the words that they were parsed from.
        """
        words = {}
        for action in self._settings:
            value = getattr(option, action.dest, action.default)
            if value == action.default:
                continue
            given = _printed(action, value)
            if not _reads_back(action, self._arguments[action], given, value):
                given = self._as_typed(action, typed)
            if given:
                words[action.option_strings[-1]] = given
        return words

    def _as_typed(self, wanted: argparse.Action, typed: Sequence[str]) -> list[str]:
        words: list[str] = []

        class Echo(argparse.Action):
            def __call__(self, parser: Any, _: Any, values: Any, flag: Any = None) -> None:
                if self.option_strings == wanted.option_strings:
                    texts = [values] if isinstance(values, str) else values or []
                    words.extend(flag_words(flag, texts))

        echo = _Trial(add_help=False, allow_abbrev=False)
        for action in dict.fromkeys(self.actions.values()):
            nargs: Any = action.nargs
            echo.add_argument(*action.option_strings, action=Echo, nargs=nargs)
        echo.parse_known_args(typed)
        return words


class _Trial(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _printed(action: argparse.Action, value: object) -> list[str]:
    flag = action.option_strings[-1]
    texts = [str(each) for each in (value if isinstance(value, list) else [value])]
    if action.nargs is None:
        return [word for text in texts for word in flag_words(flag, [text])]
    if isinstance(action, argparse.BooleanOptionalAction):
        return [action.option_strings[0] if value else flag]
    return [flag, *texts] if action.nargs else [flag]


def flag_words(flag: str, texts: Sequence[str]) -> list[str]:
    """A flag with its values; one that begins with a dash would be taken for a flag."""
    return [f"{flag}={texts[0]}"] if len(texts) == 1 and texts[0][:1] == "-" else [flag, *texts]


def _reads_back(
    action: argparse.Action, arguments: dict[str, Any], words: list[str], value: object
) -> bool:
    with suppress(Exception):
        return bool(_parse_alone(action, arguments, words) == value)
    return False


def _parse_alone(action: argparse.Action, arguments: dict[str, Any], words: Sequence[str]) -> Any:
    trial = _Trial(add_help=False)
    trial.add_argument(*action.option_strings, **arguments)
    return getattr(trial.parse_args(words), action.dest)


@dataclass(frozen=True)
class Config:
    """`config.option.seed` is the value of `--seed`. A config can be sent to another process."""

    option: argparse.Namespace
    settings: Mapping[str, list[str]] = field(default_factory=dict)
    # Smoke cases are quick ones and run as such, so `option.level` is then "quick".
    smoke: bool = False
    expected_at_tear_down: tuple[str, ...] = ()  # the symptoms that the device's baseline lists
    interops: frozenset[str] = frozenset()  # the second APIs that the selected cases need
    disabled_plugins: frozenset[str] = frozenset()  # by `-p no:NAME`
    taken_flags: frozenset[str] = frozenset()  # those of the core that gave way to a plugin's

    @property
    def plugins(self) -> Plugins:
        """This process's plugin manager."""
        return load_plugins(self.disabled_plugins)

    @property
    def hook(self) -> Any:
        """Calls hooks: `config.hook.clcheck_emulation(config=config)`."""
        return self.plugins.hook
