"""The table of commands, and the parsing of a command line.

Each command imports what only it needs when it is called, so that `list` and `--help` are quick.
"""

import argparse
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import NamedTuple

from clcheck.cli import flags, listing, results
from clcheck.config import Config, Options
from clcheck.errors import ExitCode
from clcheck.plugins import blaming, load_plugins


def _run(config: Config) -> ExitCode:
    """run cases on a driver and write the reports"""
    from clcheck.engine.session import Session

    return Session(config).run()


def _add_plugin_flags(options: Options) -> None:
    for owner, add in load_plugins().each("clcheck_options", options=options):
        with blaming(owner, "while adding its flags"):
            add()


class Command(NamedTuple):
    run: Callable[[Config], ExitCode]  # its docstring is the command's help
    flags: Sequence[Callable[[Options], None]]


_COMMANDS = {
    "devices": Command(listing.devices, [flags.add_driver, _add_plugin_flags]),
    "plugins": Command(listing.plugins, [_add_plugin_flags]),
    "list": Command(listing.list_cases, [flags.add_selection, _add_plugin_flags]),
    "run": Command(_run, [flags.add_selection, flags.add_run, flags.add_driver, _add_plugin_flags]),
    "report": Command(results.report, [results.add_report, _add_plugin_flags]),
    "merge": Command(results.merge, [results.add_merge, _add_plugin_flags]),
    "compare": Command(results.compare, [results.add_compare]),
    "baseline": Command(results.baseline, [results.add_baseline]),
}


def parse(arguments: Sequence[str]) -> tuple[Command, Config]:
    """The command and its flags. Bad usage ends the process, as argparse does."""
    top = argparse.ArgumentParser(
        prog="clcheck", description="Shows where an OpenCL driver breaks the specification."
    )
    top.add_argument("--version", action="version", version=f"clcheck {version('clcheck')}")
    choices = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        choices.add_parser(name, help=command.run.__doc__)
    name = top.parse_args(arguments[:1]).command
    command = _COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"clcheck {name}", description=command.run.__doc__, allow_abbrev=False
    )
    options = Options(parser)
    for add in command.flags:
        add(options)
    # Every command has `run`'s values, so that a plugin can read them whatever the command is.
    option = parser.parse_intermixed_args(arguments[1:])
    settings, values = options.settings(option, arguments[1:]), _defaults() | vars(option)
    if smoke := values["level"] == "smoke":
        values["level"] = "quick"
    return command, Config(argparse.Namespace(**values), settings, smoke)


def _defaults() -> dict[str, object]:
    parser = argparse.ArgumentParser()
    for add in (flags.add_selection, flags.add_run, flags.add_driver):
        add(Options(parser))
    return vars(parser.parse_args([]))
