"""The flags of a command, as plugins add them and as every process sees them."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from clcheck.plugins import Plugins, load_plugins


class Options:
    """Where flags are added."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._parser = parser
        self._settings: list[argparse.Action] = []

    def add(self, *flags: str, affects_results: bool = True, **arguments: Any) -> None:
        """Add a flag; the arguments are argparse's, and the value must survive pickling.

        A flag that affects results is part of the command that repeats a failure, and must be the
        same on `--resume` and in all shards.
        """
        if affects_results and not flags[0].startswith("-"):
            raise ValueError(f"a flag begins with two dashes: --{flags[0]}")
        action = self._parser.add_argument(*flags, **arguments)
        if affects_results:
            self._settings.append(action)

    def settings(self, option: argparse.Namespace, typed: Sequence[str]) -> dict[str, list[str]]:
        """The words that give each flag that affects results its value, unless that is the default.

        They come from the command line: a parsed value need not print as it was written.
        """
        echo = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        for action in self._settings:
            nargs: Any = action.nargs
            echo.add_argument(*action.option_strings, action=_Echo, nargs=nargs, const=action)
        words: dict[argparse.Action, list[str]] = {action: [] for action in self._settings}
        echo.parse_known_args(typed, argparse.Namespace(echoed_words=words))
        return {
            action.option_strings[-1]: given
            for action, given in words.items()
            if given and getattr(option, action.dest, None) != action.default
        }


class _Echo(argparse.Action):
    """Notes the words of the flag that is its `const`."""

    def __call__(
        self, parser: object, namespace: Any, values: Any, option_string: str | None = None
    ) -> None:
        action: argparse.Action = self.const
        texts = values if isinstance(values, list) else [values] * (values is not action)
        texts = [_canonical(action, text) for text in texts]
        is_switch = isinstance(action, argparse.BooleanOptionalAction)
        flag = option_string if is_switch else action.option_strings[-1]
        joined = len(texts) == 1 and texts[0].startswith("-")
        namespace.echoed_words[action] += [f"{flag}={texts[0]}"] if joined else [flag, *texts]


def _canonical(action: argparse.Action, text: str) -> str:
    """As its value prints, such as a path made absolute, if that reads back as the same value."""
    if callable(action.type):
        with suppress(Exception):
            if action.type(printed := str(value := action.type(text))) == value:
                return printed
    return text


@dataclass(frozen=True)
class Config:
    """`config.option.seed` is the value of `--seed`. A config can be sent to another process."""

    option: argparse.Namespace
    settings: Mapping[str, list[str]] = field(default_factory=dict)
    # Smoke cases are quick ones and run as such, so `option.level` is then "quick".
    smoke: bool = False
    expected_at_tear_down: tuple[str, ...] = ()  # the symptoms that the device's baseline lists

    @property
    def plugins(self) -> Plugins:
        """This process's plugin manager."""
        return load_plugins()

    @property
    def hook(self) -> Any:
        """Calls hooks: `config.hook.clcheck_emulation(config=config)`."""
        return self.plugins.hook
