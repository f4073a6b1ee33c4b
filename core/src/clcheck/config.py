"""The flags of a command, as plugins add them and as every process sees them."""

import argparse
from collections.abc import Mapping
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

    def settings(self, option: argparse.Namespace) -> dict[str, list[str]]:
        """The words that were given for each flag that affects results."""
        words = {}
        for action in self._settings:
            flag, value = action.option_strings[-1], getattr(option, action.dest)
            if value == action.default:
                continue
            values = [str(each) for each in (value if isinstance(value, list) else [value])]
            if action.nargs is None:
                pairs = ([f"{flag}={v}"] if v.startswith("-") else [flag, v] for v in values)
                words[flag] = [word for pair in pairs for word in pair]
            elif isinstance(action, argparse.BooleanOptionalAction):
                words[flag] = [action.option_strings[0] if value else flag]
            else:
                words[flag] = [flag, *values] if action.nargs else [flag]
        return words


@dataclass(frozen=True)
class Config:
    """`config.option.seed` is the value of `--seed`. A config can be sent to another process."""

    option: argparse.Namespace
    settings: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def plugins(self) -> Plugins:
        """This process's plugin manager."""
        return load_plugins()

    @property
    def hook(self) -> Any:
        """Calls hooks: `config.hook.clcheck_emulation(config=config)`."""
        return self.plugins.hook
