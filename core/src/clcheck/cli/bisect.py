"""`--bisect`: the exit codes of `git bisect run`, to which 1 to 127 but 125 all mean "bad"."""

import sys
import traceback
from collections.abc import Sequence
from enum import IntEnum

from clcheck.cli.commands import parse
from clcheck.cli.start_up import typed_for_plugins
from clcheck.config import spelled
from clcheck.errors import Abort, ExitCode, MissingLibrary, SetupError, UsageError
from clcheck.report.text import printable
from clcheck.results.result import Verdict
from clcheck.results.run import Run

FLAG = "--bisect"


class Step(IntEnum):
    """What git is to make of a commit."""

    GOOD = 0
    BAD = 1
    SKIP = 125
    ABORT = 128


def is_wanted(words: Sequence[str]) -> bool:
    """Whether the flag is typed, and is not a plugin's."""
    taken = typed_for_plugins(words, [FLAG])
    return spelled(FLAG, [FLAG]) in words or (FLAG in words and not taken)


def bisect(words: Sequence[str]) -> int:
    """Run the command. Only a failure of the driver is bad."""
    config = None
    try:
        command, config = parse(words)
        if words[0] != "run":
            raise UsageError(f"{FLAG} is for `clcheck run`")
        if command.run(config) is ExitCode.INTERRUPTED:
            return ExitCode.INTERRUPTED
        step = _judged(Run.load(config.option.out))
    except SystemExit as end:  # argparse has said why
        if not end.code:
            raise
        step = Step.SKIP if _lacks_the_library(end) else Step.ABORT
    except (Abort, OSError) as problem:
        print(printable(f"clcheck: {problem}"), file=sys.stderr)
        # Before the flags are read, a `SetupError` is a broken plugin: no commit will mend that.
        has_no_device = config is not None and isinstance(problem, SetupError)
        step = Step.SKIP if has_no_device or _lacks_the_library(problem) else Step.ABORT
    except Exception:
        traceback.print_exc()
        step = Step.ABORT
    print(f"clcheck: for git bisect: {step.name.lower()} ({step.value})", file=sys.stderr)
    return step


def _judged(run: Run) -> Step:
    # A known bug that this commit does not have yet is not what is looked for.
    failing = [
        result
        for result in run.results(notable=True)
        if result.verdict.fails_run and result.verdict is not Verdict.IMPROVED
    ]
    if any(result.symptoms for result in failing):
        return Step.BAD
    has_judged = any(status.judges_the_driver for status, _ in run.counts())
    return Step.GOOD if has_judged and not failing and not run.stopped else Step.SKIP


def _lacks_the_library(error: BaseException | None) -> bool:
    while error and not isinstance(error, MissingLibrary):
        error = error.__context__
    return error is not None
