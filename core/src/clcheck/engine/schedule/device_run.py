"""Takes the selected cases through one device, and their results into the journal."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.collect.family import Case
from clcheck.engine.schedule.batches import Batch, TearDown, job_for, plan
from clcheck.engine.schedule.exercise import Exercise
from clcheck.engine.schedule.repeat_command import repeat_command
from clcheck.engine.schedule.repeats import Repeats
from clcheck.engine.schedule.series import Series
from clcheck.engine.worker.protocol import Job
from clcheck.harms import Harm, harm_of_death
from clcheck.results.expectations import Expectations
from clcheck.results.fingerprints import of_message
from clcheck.results.journal import Journal
from clcheck.results.records import Started
from clcheck.results.result import TEAR_DOWN, Result, Status, Verdict, clip, set_up_id, worst
from clcheck.results.sections import address_of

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
        expected = expectations.symptoms_of(device.suite, TEAR_DOWN)
        self._config = replace(config, expected_at_tear_down=expected)
        self._device = device
        self._cases = {case.id: case for case in cases}
        self._expectations = expectations
        self._journal = journal
        self._stopped = stopped
        self._suspects: set[str] = set()
        self._exercise = Exercise(device)

    def __iter__(self) -> Iterator[Result]:
        self._judge_again()
        yield from self._failed_set_ups()
        yield from self._tear_down_again()
        runnable, heads = [], []
        for case in self._cases.values():
            if self._journal.run.has(self._device.suite, case.id) and not case.for_seconds:
                continue
            if result := self._without_running(case):
                yield self._record(result)
            elif case.for_seconds:
                heads.append(case)
            elif (self._device.suite, case.id) in self._journal.run.unfinished:
                self._suspects.add(case.id)
            else:
                runnable.append(case)
        suspects = [case for case in self._cases.values() if case.id in self._suspects]
        batches = [
            Batch(batch.jobs, batch.fresh_process, alone=True)
            for case in suspects
            for batch in plan(self._config, [case], self._job)
        ]
        failed: dict[str, Result] = {}
        batches += plan(self._config, runnable, self._job)
        most = self._config.option.max_fails or math.inf  # flaky or not, each fails the run
        for result in self._execute(
            batches, self._config.option.repeat, lambda: self._stopped() or len(failed) >= most
        ):
            result = self._record(self._with_earlier(result))
            retry = self._config.option.retries and result.id in self._cases
            if retry and result.verdict is Verdict.UNEXPECTED:
                failed[result.id] = result
            else:
                yield result
        yield from self._retry(failed)
        for head in heads:
            if not self._stopped():
                yield from self._run_series(head)

    def _run_series(self, head: Case) -> Iterator[Result]:
        earlier = self._journal.run.result(self._device.suite, head.id)
        series = Series(head, self._config.option.shard, earlier)

        def batches() -> Iterator[Batch]:
            for case in series:
                self._record(series.result())  # for --resume, and in place of a `Started`
                yield Batch((self._job(case),), case.fresh_process, case.alone)

        for result in self._execute(batches(), 1, self._stopped, marks_starts=False):
            if case := series.case_of(result):
                series.count(result)
                result.is_extra = True
            if result.status is not Status.PASS:
                yield self._record(self._with_earlier(result), case=case)
        yield self._record(series.result())

    def _judge_again(self) -> None:
        """A resumed run may have other expectations than it began with."""
        for result in self._journal.run.results(self._device.suite):
            verdict = result.verdict
            self._expectations.judge(result, flaky=verdict is Verdict.FLAKY)
            if result.verdict is not verdict:
                self._record(result, flaky=verdict is Verdict.FLAKY)

    def _failed_set_ups(self) -> Iterator[Result]:
        """A death in a throwaway worker makes cases skip, which alone would be a green build."""
        deaths = {name: other.death for name, other in self._device.interops.items()}
        for name, death in {"device": self._device.death, **deaths}.items():
            if death and not self._journal.run.has(self._device.suite, set_up_id(name)):
                status, message, output = death
                yield self._record(Result(set_up_id(name), Status(status), message, output=output))

    def _tear_down_again(self) -> Iterator[Result]:
        """A run that stopped during a tear-down may have been stopped because that hung."""
        run, suite = self._journal.run, self._device.suite
        cases = [case for case in self._cases.values() if (suite, case.id) in run.not_torn_down]
        batches = [Batch(tuple(map(self._job, cases)), alone=True)] if cases else []
        for result in self._execute(batches, 1, self._stopped):
            if result.id not in self._cases or result.verdict in (
                Verdict.UNEXPECTED,
                Verdict.SPARED,
            ):
                yield self._record(self._with_earlier(result))

    def _job(self, case: Case) -> Job:
        expected = self._expectations.symptoms_of(self._device.suite, case.id, case.version)
        # Without a health check, nothing would tell that a kept context is spoiled.
        may_keep = bool(expected and self._device.health_check)
        keeps = may_keep and self._expectations.keeps_resources(self._device.suite, case.id)
        return job_for(self._config, case, expected, keeps)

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
        self,
        batches: Iterable[Batch],
        times: int,
        stopped: Callable[[], bool],
        *,
        marks_starts: bool = True,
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
                    # Once the machine has died, what is about to run must be on the disk first.
                    if marks_starts:
                        self._journal.append(self._started(event), sync=self._config.option.resume)
                    continue
                event.device = self._device.suite
                self._exercise.add_calls(event)
                if case := self._cases.get(event.id):
                    event.version = case.version
                if event.symptoms and not event.fingerprint:  # an executor's own result
                    event.fingerprint = of_message(event.status, event.message)
                if case:
                    event.harm = _harm_of(event, case)
                self._expectations.judge(event)
                if result := (repeats.add(event) if event.id in self._cases else event):
                    yield result
        yield from repeats.cut_short()

    def _started(self, batch: Batch) -> Started:
        suite = self._device.suite
        if isinstance(batch, TearDown):
            begun, over = ([], batch.after) if batch.is_over else (batch.after, [])
            return Started(suite, [], tearing_down=list(begun), torn_down=list(over))
        ids = list(dict.fromkeys(job.id for job in batch.jobs))
        return Started(suite, ids, ids[0] in self._suspects)

    def _retry(self, failed: dict[str, Result]) -> Iterator[Result]:
        """The first failure stays the result. A pass in a fresh worker shows that it is flaky."""
        for _ in range(self._config.option.retries):
            batches = [
                Batch((self._job(case),), fresh_process=True, alone=case.alone)
                for case in map(self._cases.__getitem__, failed)
            ]
            for again in self._execute(batches, 1, self._stopped):
                if again.id in failed and again.status in (Status.PASS, Status.WARN):
                    yield self._record(failed.pop(again.id), flaky=True)
        yield from failed.values()

    def _with_earlier(self, result: Result) -> Result:
        """Every worker's tear-down has the same id, and none may hide another's."""
        if result.id in self._cases:
            return result
        if not (earlier := self._journal.run.result(result.device, result.id)):
            return result
        messages = dict.fromkeys([earlier.message, result.message])
        result = worst([earlier, result])
        result.message = clip("\n".join(dict.fromkeys([result.message, *messages])))
        return result

    def _record(self, result: Result, *, flaky: bool = False, case: Case | None = None) -> Result:
        result.device = self._device.suite
        result.message, result.stack = clip(result.message), clip(result.stack)
        result.seconds = round(result.seconds, 6)
        if case := case or self._cases.get(result.id):
            result.rule, result.cell, result.version = case.rule, tuple(case.cell), case.version
            if result.status.severity > Status.PASS.severity:
                result.family, result.section = case.family, address_of(case.section)
            self._exercise.add_needs(case, result)
        result.harm = _harm_of(result, case)
        result.exercised = self._exercise.take(but=self._journal.run.exercised[result.device])
        self._expectations.judge(result, flaky=flaky)
        if case and (result.status.severity > Status.PASS.severity or result.verdict.fails_run):
            required = self._expectations.is_required(result.id)
            result.command = repeat_command(self._config, self._device, result, required=required)
        self._journal.append(result)
        return result


def _harm_of(result: Result, case: Case | None) -> Harm | None:
    """The case decides where the worker could not: it died first, or an executor made this."""
    if not result.symptoms:
        return None
    declared = (case and case.harm) or Harm.WRONG
    return result.harm or (declared if result.status is Status.FAIL else harm_of_death(declared))
