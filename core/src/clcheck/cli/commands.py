"""The table of commands, and the parsing of a command line."""

import argparse
from collections.abc import Callable, Collection, Sequence
from importlib.metadata import version

import attrs

from clcheck.cli import flags, listing, results
from clcheck.cli.flags_file import PATTERNS
from clcheck.cli.start_up import FLAGS, StartUp, typed_for_plugins
from clcheck.config import OWN, Config, Options
from clcheck.engine.session import Session
from clcheck.errors import ExitCode
from clcheck.plugins import CORE
from clcheck.repro import command as repro


def _run(config: Config) -> ExitCode:
    """run cases on a driver and write the reports"""
    return Session(config).run()


@attrs.frozen
class Command:
    run: Callable[[Config], ExitCode]  # its docstring is the command's help
    flags: Sequence[Callable[[Options], None]]
    has_plugins: bool = True


_COMMANDS = {
    "devices": Command(listing.devices, [flags.add_driver]),
    "plugins": Command(listing.plugins, []),
    "list": Command(listing.list_cases, [flags.add_selection]),
    "run": Command(_run, [flags.add_selection, flags.add_run, flags.add_driver]),
    "repro": Command(repro.repro, [repro.add_flags, flags.add_driver]),
    "report": Command(results.report, [results.add_report]),
    "merge": Command(results.merge, [results.add_merge]),
    "compare": Command(results.compare, [results.add_compare], has_plugins=False),
    "coverage": Command(results.coverage, [results.add_report], has_plugins=False),
    "baseline": Command(results.baseline, [results.add_baseline], has_plugins=False),
}


def parse(arguments: Sequence[str]) -> tuple[Command, Config]:
    """The command and its flags. Bad usage ends the process, as argparse does."""
    name, words = _command_name(arguments[:1]), list(arguments[1:])
    command = _COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"clcheck {name}", description=command.run.__doc__, allow_abbrev=False
    )
    options = Options(parser)
    for add in command.flags:
        add(options)
    start_up = StartUp(words, typed_for_plugins(words, FLAGS)) if command.has_plugins else None
    if start_up:
        start_up.load_plugins().hook.clcheck_options(options=options)
        flags.add_start_up(options)
    # Every command has `run`'s values, so that a plugin can read them whatever the command is.
    of_run, values = _flags_of_run(options.actions)
    taken = options.finish()
    if start_up:
        words = [*start_up.words_of_file(options, of_run, taken), *words]
    option = parser.parse_intermixed_args(words)
    settings, values = options.settings(option, words), values | vars(option)
    # Plugins read the flags that give way by their plain names too, unless one is a plugin's.
    values = {name.removeprefix(OWN): value for name, value in values.items()} | values
    if start_up and not values[PATTERNS]:
        values[PATTERNS] = start_up.in_file.get(PATTERNS, [])
    if smoke := values["level"] == "smoke":
        values["level"] = "quick"
    disabled = start_up.disabled if start_up else frozenset()
    option = argparse.Namespace(**values)
    return command, Config(option, settings, smoke, disabled_plugins=disabled, taken_flags=taken)


def _command_name(arguments: Sequence[str]) -> str:
    top = argparse.ArgumentParser(
        prog="clcheck", description="Shows where an OpenCL driver breaks the specification."
    )
    top.add_argument("--version", action="version", version=f"clcheck {version(CORE)}")
    choices = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        choices.add_parser(name, help=command.run.__doc__)
    return str(top.parse_args(arguments).command)


def _flags_of_run(taken: Collection[str]) -> tuple[list[str], dict[str, object]]:
    """The core's own, and their defaults."""
    parser = argparse.ArgumentParser()
    options = Options(parser)
    for add in _COMMANDS["run"].flags:
        add(options)
    options.finish(taken)
    return list(options.actions), vars(parser.parse_args([]))
