"""What a running case has found so far, and the status that it amounts to.

The worker tells the main process of each step, so that a crash or a hang loses none of them.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import NamedTuple

from clcheck.cl.answers import CLError, as_in_symptoms
from clcheck.cl.pyopencl_errors import as_failure
from clcheck.errors import UsageError
from clcheck.harms import Harm, checked_harm, harm_of_death, worst_harm
from clcheck.outcomes import Failure, Skip
from clcheck.results import fingerprints
from clcheck.results.result import Measure, Result, Status, clip

_MOST_LISTED = 10
_MOST_MEASURES = 1000


class Problem(NamedTuple):
    """One thing that went wrong."""

    status: Status
    text: str
    symptoms: Sequence[str] = ()
    is_refusal: bool = False  # of a valid call
    harm: Harm | None = None


class ChildDied(Failure):
    """A `ChildWorker` crashed or hung. If the case lets it through, that is the case's status.

    `status` is `Status.CRASH` or `Status.TIMEOUT`, and `step` the last that the call named.
    `was_busy` says that it ran out of CPU time, and was not asleep.

    :param death: what happened.
    :param step: as above.
    :param was_busy: as above.
    """

    def __init__(self, death: Problem, step: str, was_busy: bool) -> None:
        super().__init__(f"{step}: {death.text}" if step else death.text, symptoms=death.symptoms)
        self.status, self.step, self.was_busy = death.status, step, was_busy


class Progress(NamedTuple):
    """Where a case is, and what has gone wrong since it last said so."""

    subcase: str
    undefined: str
    tainted: bool
    problem: Problem | None
    called: str = ""  # an entry point, for the first time in this worker
    harm: Harm | None = None  # that of a crash or a hang, were it to come now


class Findings:
    """Filled in by the rig and the runner; in the main process, from the worker's `Progress`."""

    def __init__(self, tell: Callable[[Progress], None] = lambda progress: None) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[str] = []
        self.skips: list[str] = []
        self.notes: list[str] = []
        self.measures: list[Measure] = []
        self.files: dict[str, bytes] = {}
        self.called: list[str] = []
        self.on_failure: Callable[[Failure], None] = lambda failure: None
        self.keep_evidence: Callable[[Failure], None] = lambda failure: None
        self.tainted = False  # the process is not to run another case
        self.has_own_process = False
        self.expected: Sequence[str] = ()  # the symptoms that the case's baseline lists
        self.undefined = ""  # why nothing that now goes wrong is the driver's fault
        self.case_harm: Harm | None = None  # of a failure that tells none; None if not known here
        self._forced_harm: Harm | None = None
        self._subcase = ""
        self._skipped_whole = False  # the case itself gave up, whatever it had checked by then
        self._stack = ""
        self._tell = tell

    @property
    def went_wrong(self) -> bool:
        """Whether there is a failure or an error."""
        return any(problem.status.went_wrong for problem in self.problems)

    @property
    def are_expected(self) -> bool:
        """Whether the case has failed, and only as its baseline says."""
        return self.result("", 0, 0).shows_only(self.expected)

    @property
    def subcase(self) -> str:
        """The labels of the sub-cases that the case is in, joined by commas."""
        return self._subcase

    @contextmanager
    def inside(self, label: str) -> Iterator[None]:
        """What is found meanwhile carries this label."""
        outer, outer_harm = self._subcase, self._forced_harm
        self._subcase = f"{outer}, {label}" if outer else label
        self._report()
        try:
            yield
        finally:
            self._subcase, self._forced_harm = outer, outer_harm
            self._report()

    def heartbeat(self) -> None:
        """Say that the case has not reached a hang that is expected of it."""
        self._report()

    def note_call(self, name: str) -> None:
        """Say that an entry point is about to be called, so that even a crash in it counts."""
        self.called.append(name)
        self._tell(
            Progress(self._subcase, self.undefined, self.tainted, None, name, self._death_harm)
        )

    def enter_undefined(self, why: str) -> None:
        """From now on, what would be the driver's fault is a warning."""
        if not self.has_own_process:
            raise RuntimeError("a case that calls rig.undefined needs fresh_process=True")
        self.undefined, self.tainted = why, True
        self._report()

    def set_harm(self, harm: Harm | None) -> None:
        """Until the sub-case ends, this is the harm of whatever goes wrong."""
        self._forced_harm = checked_harm(harm)
        self._report()

    def caught(self, error: BaseException, where: str = "") -> None:
        """File an exception under what it means; by default, as one of the current sub-case."""
        error, where = as_failure(error) or error, where or self._subcase
        prefix = f"{where}: " if where else ""
        if isinstance(error, Skip):
            self.skips.append(str(error))
            self._skipped_whole |= not where
        elif isinstance(error, UsageError):  # a mistake in the case's input file needs no stack
            self._report(Problem(Status.ERROR, f"{prefix}{error}"))
        else:
            self._stack = self._stack or _stack_of(error)
            if isinstance(error, Failure) and not self.undefined:
                self.keep_evidence(error)
                self.on_failure(error)
            if isinstance(error, ChildDied):
                symptoms = [fingerprints.of_death(where, cause) for cause in error.symptoms]
                self._report(
                    self._blame(error.status, f"{prefix}{error}", symptoms, self._death_harm)
                )
            elif isinstance(error, Failure):
                self.tainted |= isinstance(error, CLError) and error.concerns_the_device
                first_line = fingerprints.without_values(as_in_symptoms(str(error)))
                said = error.symptoms or [first_line or "failed"]
                symptoms = [fingerprints.of_failure(where, str(each)) for each in said]
                harm = self._forced_harm or error.harm or self.case_harm
                problem = self._blame(Status.FAIL, f"{prefix}{error}", symptoms, harm)
                self._report(problem._replace(is_refusal=isinstance(error, CLError)))
            elif type(error).__name__ == "BdbQuit":
                advice = "a worker has no terminal: add --in-process to debug"
                self._report(Problem(Status.ERROR, f"{prefix}{advice}"))
            else:
                self._report(Problem(Status.ERROR, f"{prefix}{type(error).__name__}: {error}"))

    def follow(self, progress: Progress) -> None:
        """Take over what a worker has told."""
        self._subcase, self.undefined, self.tainted, problem, called, self._forced_harm = progress
        self.called += [called] if called else []
        self.problems += [problem] if problem else []

    def result(self, id: str, checks: int, seconds: float) -> Result:
        """The worst finding decides. A pass needs a check."""
        return self._result(id, checks, seconds, self.problems)

    def result_of_death(self, id: str, death: Problem, seconds: float) -> Result:
        """The result if the worker were to end here."""
        text = f"{self._subcase}: {death.text}" if self._subcase else death.text
        symptoms = [fingerprints.of_death(self._subcase, cause) for cause in death.symptoms]
        problem = self._blame(death.status, text, symptoms, self._death_harm)
        return self._result(id, 0, seconds, [problem, *self.problems])

    @property
    def _death_harm(self) -> Harm | None:
        return self._forced_harm or (self.case_harm and harm_of_death(self.case_harm))

    def _blame(
        self, status: Status, text: str, symptoms: Sequence[str], harm: Harm | None
    ) -> Problem:
        if self.undefined and status is not Status.ERROR:
            return Problem(Status.WARN, f"{text} ({self.undefined})")
        return Problem(status, text, symptoms, harm=harm)

    def _report(self, problem: Problem | None = None) -> None:
        if problem:
            problem = problem._replace(text=clip(problem.text))
            self.problems.append(problem)
        self._tell(
            Progress(self._subcase, self.undefined, self.tainted, problem, harm=self._death_harm)
        )

    def _result(self, id: str, checks: int, seconds: float, problems: list[Problem]) -> Result:
        skips = list(dict.fromkeys(self.skips))
        if wrong := [problem for problem in problems if problem.status.went_wrong]:
            status = max((problem.status for problem in wrong), key=lambda each: each.severity)
            lines = [problem.text for problem in wrong]
        elif warnings := [*self.warnings, *(problem.text for problem in problems)]:
            status, lines = Status.WARN, list(dict.fromkeys(warnings))
        elif skips and (not checks or self._skipped_whole):
            status, lines, skips = Status.SKIP, skips, []
        elif not checks:
            status, lines = Status.ERROR, ["the case returned without having checked anything"]
        else:
            status, lines = Status.PASS, []
        if len(lines) > _MOST_LISTED:
            lines = [*lines[:_MOST_LISTED], f"... and {len(lines) - _MOST_LISTED} more"]
        lines += [*(f"skipped in part: {skip}" for skip in skips), *self.notes]
        if len(self.measures) > _MOST_MEASURES:
            lines.append(f"only the first {_MOST_MEASURES} measures were kept")
        symptoms = [symptom for each in wrong for symptom in each.symptoms]
        has_harm = wrong and status is not Status.ERROR
        return Result(
            id,
            status,
            clip("\n".join(lines)),
            stack=clip(self._stack),
            seconds=seconds,
            checks=checks,
            measures=tuple(self.measures[:_MOST_MEASURES]),
            files=self.files,
            fingerprint=fingerprints.fingerprint(symptoms) if symptoms else (),
            exercised=tuple(self.called),
            harm=worst_harm(each.harm for each in wrong) if has_harm else None,
        )


def _stack_of(error: BaseException) -> str:
    """From the case on: the frames of the worker that called it tell nothing."""
    frames = error.__traceback__
    while frames and frames.tb_next and _is_the_engine(frames.tb_frame):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _is_the_engine(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("clcheck.engine.", "pluggy."))
