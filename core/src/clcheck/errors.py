"""How a command ends."""

from argparse import ArgumentTypeError
from enum import IntEnum


class ExitCode(IntEnum):
    """The exit codes of the `clcheck` command."""

    OK = 0
    FAILED = 1
    USAGE = 2
    ENVIRONMENT = 3
    NOTHING_RAN = 5
    INTERRUPTED = 130


class Abort(Exception):
    """Ends the command with a message and no traceback."""

    code: ExitCode


class UsageError(Abort):
    """A bad flag or a bad input file."""

    code = ExitCode.USAGE


class SetupError(Abort):
    """No usable device, a broken plugin, or results that cannot be written."""

    code = ExitCode.ENVIRONMENT


class MissingLibrary(ArgumentTypeError):
    """`--icd` names no file: bad usage, but to `--bisect` a commit that did not build."""


class NothingMatched(Abort):
    """A pattern names no case."""

    code = ExitCode.NOTHING_RAN
