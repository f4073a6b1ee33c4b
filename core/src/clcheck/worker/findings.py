"""What a running case has found so far, and the status that it amounts to."""

import traceback

from clcheck.errors import UsageError
from clcheck.journal.result import Measure, Result, Status
from clcheck.outcomes import Failure, Skip

_MOST_LISTED = 10


class Findings:
    """Filled in by the rig and by the runner."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self.failures: list[str] = []
        self.warnings: list[str] = []
        self.skips: list[str] = []
        self.notes: list[str] = []
        self.measures: list[Measure] = []
        self.files: dict[str, bytes] = {}
        self.skipped_whole = False  # the case itself gave up, whatever it had checked by then
        self.undefined = ""  # why nothing that now goes wrong is the driver's fault
        self._stack = ""

    def caught(self, error: BaseException, where: str = "") -> None:
        """File an exception under what it means."""
        prefix = f"{where}: " if where else ""
        if isinstance(error, Skip):
            self.skips.append(str(error))
            self.skipped_whole |= not where
            return
        if isinstance(error, UsageError):  # a mistake in the case's input file needs no stack
            self.errors.append(f"{prefix}{error}")
            return
        if isinstance(error, Failure) and self.undefined:
            self.warnings.append(f"{prefix}{error} ({self.undefined})")
        elif isinstance(error, Failure):
            self.failures.append(f"{prefix}{error}")
        elif type(error).__name__ == "BdbQuit":
            self.errors.append(f"{prefix}a worker has no terminal: add --in-process to debug")
        else:
            self.errors.append(f"{prefix}{type(error).__name__}: {error}")
        self._stack = self._stack or _stack_of(error)

    def result(self, id: str, checks: int, seconds: float) -> Result:
        """The worst finding decides. A pass needs a check."""
        skips = list(dict.fromkeys(self.skips))
        if self.errors or self.failures:
            status = Status.ERROR if self.errors else Status.FAIL
            lines = self.failures + self.errors
        elif self.warnings:
            status, lines = Status.WARN, list(dict.fromkeys(self.warnings))
        elif skips and (not checks or self.skipped_whole):
            status, lines, skips = Status.SKIP, skips, []
        elif not checks:
            status, lines = Status.ERROR, ["the case returned without having checked anything"]
        else:
            status, lines = Status.PASS, []
        if len(lines) > _MOST_LISTED:
            lines = [*lines[:_MOST_LISTED], f"... and {len(lines) - _MOST_LISTED} more"]
        message = "\n".join([*lines, *(f"skipped in part: {skip}" for skip in skips), *self.notes])
        return Result(
            id,
            status,
            message,
            stack=self._stack,
            seconds=seconds,
            checks=checks,
            measures=tuple(self.measures),
            files=self.files,
        )


def _stack_of(error: BaseException) -> str:
    """From the case on: the frames of the worker that called it tell nothing."""
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
