"""Takes the selected cases through one device, and their results into the journal."""

import math
import shlex
import shutil
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import cache
from pathlib import Path

from clcheck.cl.device import Device
from clcheck.collect.family import Case
from clcheck.config import Config
from clcheck.journal.expectations import Expectations
from clcheck.journal.records import Started
from clcheck.journal.result import Result, Status, Verdict
from clcheck.journal.writer import Journal
from clcheck.schedule.batches import Batch, job_for, plan
from clcheck.schedule.repeats import Repeats

_GL_SET_UP = "clcheck.gl_set_up"
_DIED_TWICE = (
    "the machine or clcheck died twice while this case was under way, the second time with "
    "nothing else running; it was not tried a third time"
)


class DeviceRun:
    """Iterate over it to run. It yields final results, which are already in the journal."""

    def __init__(
        self,
        config: Config,
        device: Device,
        cases: Sequence[Case],
        expectations: Expectations,
        journal: Journal,
        stopped: Callable[[], bool],
    ) -> None:
        self._config = config
        self._device = device
        self._cases = {case.id: case for case in cases}
        self._expectations = expectations
        self._journal = journal
        self._stopped = stopped
        self._suspects: set[str] = set()

    def __iter__(self) -> Iterator[Result]:
        self._judge_again()
        if self._device.gl.death and not self._journal.run.has(self._device.suite, _GL_SET_UP):
            # Its cases skip, which alone would leave the build green.
            status, message, output = self._device.gl.death
            yield self._record(Result(_GL_SET_UP, Status(status), message, output=output))
        runnable = []
        for case in self._cases.values():
            if self._journal.run.has(self._device.suite, case.id):
                continue
            if result := self._without_running(case):
                yield self._record(result)
            elif (self._device.suite, case.id) in self._journal.run.unfinished:
                self._suspects.add(case.id)
            else:
                runnable.append(case)
        suspects = [case for case in self._cases.values() if case.id in self._suspects]
        batches = [
            Batch(batch.jobs, batch.fresh_process, alone=True)
            for case in suspects
            for batch in plan(self._config, [case])
        ]
        failed: dict[str, Result] = {}
        batches += plan(self._config, runnable)
        most = self._config.option.max_fails or math.inf  # flaky or not, each fails the run
        for result in self._execute(
            batches, self._config.option.repeat, lambda: self._stopped() or len(failed) >= most
        ):
            self._record(result)
            retry = self._config.option.retries and result.id in self._cases
            if retry and result.verdict is Verdict.UNEXPECTED:
                failed[result.id] = result
            else:
                yield result
        yield from self._retry(failed)

    def _judge_again(self) -> None:
        """A resumed run may have other expectations than it began with."""
        for result in self._journal.run.results(self._device.suite):
            verdict = result.verdict
            self._expectations.judge(result, flaky=verdict is Verdict.FLAKY)
            if result.verdict is not verdict:
                self._record(result, flaky=verdict is Verdict.FLAKY)

    def _without_running(self, case: Case) -> Result | None:
        if self._journal.run.unfinished.get((self._device.suite, case.id)):
            return Result(case.id, Status.CRASH, _DIED_TWICE)
        try:
            reason = self._expectations.skip_reason(case.id)
            for requirement in case.needs:
                reason = reason or requirement.missing(self._device)
        except Exception as error:
            return Result(case.id, Status.ERROR, f"a requirement raised {error!r}")
        return Result(case.id, Status.SKIP, reason) if reason else None

    def _execute(
        self, batches: Sequence[Batch], times: int, stopped: Callable[[], bool]
    ) -> Iterator[Result]:
        if not batches or stopped():
            return
        events = self._config.hook.clcheck_execute(
            config=self._config, device=self._device, batches=batches, stopped=stopped
        )
        repeats = Repeats(times)
        with closing(events) if isinstance(events, Generator) else nullcontext():
            for event in events:
                if isinstance(event, Batch):
                    ids = list(dict.fromkeys(job.id for job in event.jobs))
                    started = Started(self._device.suite, ids, ids[0] in self._suspects)
                    # Once the machine has died, what is about to run must be on the disk first.
                    self._journal.append(started, sync=self._config.option.resume)
                elif result := (repeats.add(event) if event.id in self._cases else event):
                    yield result
        yield from repeats.cut_short()

    def _retry(self, failed: dict[str, Result]) -> Iterator[Result]:
        """The first failure stays the result. A pass in a fresh worker shows that it is flaky."""
        for _ in range(self._config.option.retries):
            batches = [
                Batch((job_for(self._config, case),), fresh_process=True, alone=case.alone)
                for case in map(self._cases.__getitem__, failed)
            ]
            for again in self._execute(batches, 1, self._stopped):
                if again.id in failed and again.status in (Status.PASS, Status.WARN):
                    yield self._record(failed.pop(again.id), flaky=True)
        yield from failed.values()

    def _record(self, result: Result, *, flaky: bool = False) -> Result:
        result.device = self._device.suite
        result.seconds = round(result.seconds, 6)
        if case := self._cases.get(result.id):
            result.rule, result.cell = case.rule, tuple(case.cell)
        self._expectations.judge(result, flaky=flaky)
        if case and (result.status.severity > Status.PASS.severity or result.verdict.fails_run):
            result.command = self._command(result.id)
        self._journal.append(result)
        return result

    def _command(self, id: str) -> str:
        """It writes to a folder of its own, so that repeating a failure keeps the run's results."""
        option = self._config.option
        words = [_program(), "run", id, "--device", str(self._device.index)]
        settings = {"--seed": ["--seed", str(option.seed)], **self._config.settings}
        words += [word for setting in settings.values() for word in setting]
        words += ["--timeout", f"{option.timeout:g}"] if option.timeout else []
        words += ["--wrap", option.wrap] if option.wrap else []
        return shlex.join([*words, "--out", "results/repeat"])


@cache
def _program() -> str:
    """How to call this installation: its venv need not be active, as under scripts/run."""
    ours = Path(sys.executable).with_name("clcheck")
    if not ours.exists() or shutil.which("clcheck") == str(ours):
        return "clcheck"
    inside = ours.is_relative_to(Path.cwd())
    return f"./{ours.relative_to(Path.cwd())}" if inside else str(ours)
