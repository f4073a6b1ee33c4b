"""Runs one case and turns whatever happens into a result."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

from clcheck.cl.api import Entry
from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.collect.catalogue import Catalogue
from clcheck.engine.worker.channel import end_if_forked
from clcheck.engine.worker.evidence import Evidence, programs_in
from clcheck.engine.worker.health import HEALTH_CHECKS
from clcheck.engine.worker.logbook import Logbook
from clcheck.engine.worker.protocol import ALIVE, Call, Returned, Step
from clcheck.engine.worker.recorder import Recorder
from clcheck.gl.rig import Bench, Rig
from clcheck.harms import Harm
from clcheck.kit.checks import checks_so_far, count_check
from clcheck.kit.findings import Findings
from clcheck.outcomes import Failure
from clcheck.results.fingerprints import IN_TEAR_DOWN
from clcheck.results.result import HEALTH, TEAR_DOWN, Result

_SECONDS_BETWEEN_HEARTBEATS = 1.0


class Runner:
    """Runs cases on one device, one after another. `tell` takes messages for the main process."""

    def __init__(
        self,
        config: Config,
        device: Device,
        tell: Callable[[object], None] = lambda message: None,
        logbook: Logbook | None = None,
    ) -> None:
        self.bench = Bench(config, device)
        self.is_tainted = False  # the last case left the process unfit for another
        self._tell = tell
        self._last_heartbeat = 0.0
        self.bench.raw.wraps("clBuildProgram", "clEnqueueNDRangeKernel")(self._heartbeat)
        self._hook = config.hook
        self._hook.clcheck_worker_started(bench=self.bench)
        self._first_calls = self.bench.raw._first_calls
        self._first_calls.names.clear()
        self._logbook = logbook or Logbook()
        self._recorder = Recorder(self.bench.raw, self._logbook)

    def run(self, id: str, expected: Sequence[str] = (), keeps_resources: bool = False) -> Result:
        """Run the case, release what it made, and rebuild the resources if it went wrong.

        With `keeps_resources`, they stay after a failure that is all as expected.
        """
        return self._run(id, partial(self._run_case, id), expected, keeps_resources)

    def call(self, call: Call) -> Returned:
        """Run a part of another worker's case in the same way."""
        value = None

        def body(findings: Findings) -> None:
            nonlocal value
            answer = call.function(Rig(self.bench, call.id, findings), *call.arguments)
            value = self._take_steps(answer) if isinstance(answer, Generator) else answer
            count_check()  # the checks are the caller's

        result = self._run(call.id, body)
        return Returned(value, result)

    def _take_steps(self, steps: Generator[str, None, object]) -> object:
        try:
            while True:
                self._tell(Step(next(steps)))
        except StopIteration as end:
            return end.value

    def _run(
        self,
        id: str,
        body: Callable[[Findings], None],
        expected: Sequence[str] = (),
        keeps_resources: bool = False,
    ) -> Result:
        findings, checks, start = Findings(self._tell), checks_so_far(), time.perf_counter()
        findings.expected, self._first_calls.tell = expected, findings.note_call
        bench, self._last_heartbeat = self.bench, start
        evidence = Evidence()
        findings.keep_evidence = partial(self._keep_evidence, evidence)
        self._recorder.begin()

        def attempt(step: Callable[[], None], where: str = "") -> None:
            # A label costs a message, which a case that went well is not worth.
            with findings.inside(where) if where and findings.went_wrong else nullcontext():
                try:
                    step()
                except (Exception, SystemExit) as error:
                    findings.caught(error, where)
            end_if_forked()

        if id != TEAR_DOWN:
            attempt(lambda: body(findings))
            attempt(bench.call.close, "while releasing the case's objects")
        if keeps_resources and findings.are_expected:
            attempt(bench._forget_programs, IN_TEAR_DOWN)
        elif id == TEAR_DOWN or findings.went_wrong:
            attempt(bench.tear_down, IN_TEAR_DOWN)
        bench.raw.forget_borrowed()
        self.is_tainted = findings.tainted
        checked = checks_so_far() - checks + (id == TEAR_DOWN)
        result = findings.result(id, checked, time.perf_counter() - start)
        if id == HEALTH or not result.status.judges_the_driver:  # so a later case tells them again
            self._first_calls.names.difference_update(result.exercised)
        if result.status.went_wrong:
            evidence.add_to(result)
        return result

    def _keep_evidence(self, evidence: Evidence, failure: Failure) -> None:
        """A failure in a child worker brings its own."""
        if not evidence.calls:
            own = Evidence.in_logbook(self._logbook, self.bench.raw)
        else:  # a case may fail a thousand times
            own = Evidence(programs=programs_in(self._logbook))
        evidence.add(getattr(failure, "_evidence", own))

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.bench.config)

    def _run_case(self, id: str, findings: Findings) -> None:
        rig = Rig(self.bench, id, findings)
        if id == HEALTH:
            HEALTH_CHECKS[self.bench.device.health_check](rig)
        else:
            case = self._catalogue.find(id)
            findings.has_own_process = case.fresh_process
            findings.case_harm = case.harm or Harm.WRONG
            self._hook.clcheck_run_case(case=case, rig=rig)

    def _heartbeat(self, inner: Entry, *arguments: int) -> Any:
        """A case that still builds and launches has not reached the hang that is expected of it."""
        if time.perf_counter() - self._last_heartbeat > _SECONDS_BETWEEN_HEARTBEATS:
            self._last_heartbeat = time.perf_counter()
            self._tell(ALIVE)
        return inner(*arguments)
