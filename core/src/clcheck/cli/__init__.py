"""The `clcheck` command."""

import argparse
import gc
import io
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clcheck.cli import flags, listing, results
from clcheck.config import Config, Options
from clcheck.errors import Abort, ExitCode
from clcheck.plugins import blaming, load_plugins
from clcheck.report.text import printable
from clcheck.schedule.session import Session


def _run(config: Config) -> ExitCode:
    """run cases on a driver and write the reports"""
    return Session(config).run()


def _add_plugin_flags(options: Options) -> None:
    for owner, add in load_plugins().each("clcheck_options", options=options):
        with blaming(owner, "while adding its flags"):
            add()


class _Command(NamedTuple):
    run: Callable[[Config], ExitCode]  # its docstring is the command's help
    flags: Sequence[Callable[[Options], None]]


_COMMANDS = {
    "devices": _Command(listing.devices, [flags.add_driver, _add_plugin_flags]),
    "plugins": _Command(listing.plugins, [_add_plugin_flags]),
    "list": _Command(listing.list_cases, [flags.add_selection, _add_plugin_flags]),
    "run": _Command(
        _run, [flags.add_selection, flags.add_run, flags.add_driver, _add_plugin_flags]
    ),
    "report": _Command(results.report, [results.add_report, _add_plugin_flags]),
    "merge": _Command(results.merge, [results.add_merge, _add_plugin_flags]),
    "compare": _Command(results.compare, [results.add_compare]),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)  # the default has it walk a large run's cases again and again
    try:
        command, config = _parse(sys.argv[1:] if arguments is None else arguments)
        return command.run(config)
    except Abort as abort:
        print(printable(f"clcheck: {abort}"), file=sys.stderr)
        return abort.code
    except KeyboardInterrupt:
        print("clcheck: interrupted", file=sys.stderr)
        return ExitCode.INTERRUPTED
    finally:
        gc.freeze()  # or Python's shutdown would walk them once more


def _parse(arguments: Sequence[str]) -> tuple[_Command, Config]:
    top = argparse.ArgumentParser(
        prog="clcheck", description="Shows where an OpenCL driver breaks the specification."
    )
    top.add_argument("--version", action="version", version=_version())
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
    return command, Config(
        argparse.Namespace(**_defaults() | vars(option)), options.settings(option)
    )


def _defaults() -> dict[str, object]:
    parser = argparse.ArgumentParser()
    for add in (flags.add_selection, flags.add_run, flags.add_driver):
        add(Options(parser))
    return vars(parser.parse_args([]))


def _version() -> str:
    from importlib.metadata import version

    return f"clcheck {version('clcheck')}"
