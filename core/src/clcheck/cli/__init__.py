"""The `clcheck` command."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from clcheck.cli import bisect
from clcheck.cli.commands import parse
from clcheck.errors import Abort, ExitCode, UsageError
from clcheck.report.text import printable


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    words = sys.argv[1:] if arguments is None else arguments
    _reopen_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # whatever started us may have blocked some
    gc.set_threshold(50_000)  # the default has it walk a large run's cases again and again
    try:
        if bisect.is_wanted(words):
            return bisect.bisect(words)
        command, config = parse(words)
        if getattr(config.option, "clcheck_bisect", False):  # it must hold if no flag can be read
            raise UsageError(f"{bisect.FLAG} cannot stand in a file of flags: type it")
        return command.run(config)
    except (Abort, OSError) as problem:
        print(printable(f"clcheck: {problem}"), file=sys.stderr)
        return problem.code if isinstance(problem, Abort) else ExitCode.ENVIRONMENT
    except KeyboardInterrupt:
        print("clcheck: interrupted", file=sys.stderr)
        return ExitCode.INTERRUPTED
    finally:
        gc.freeze()  # or Python's shutdown would walk them once more


def _reopen_closed_streams() -> None:
    """The journal, or a worker's socket, would otherwise take the descriptor and its output."""
    for name, mode in {"stdin": "r", "stdout": "w", "stderr": "w"}.items():
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
            if name == "stdout" and sys.stderr:
                print("clcheck: standard output is closed, so nothing is shown", file=sys.stderr)
