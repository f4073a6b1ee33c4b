"""Supervises one worker: sends it jobs, and makes a result of its crash or hang."""

from collections import deque
from collections.abc import Iterator

import attrs

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.schedule.batches import Batch, service_timeout
from clcheck.engine.schedule.deaths import death_of, deaths_by, hang
from clcheck.engine.schedule.debugger import most_stacks
from clcheck.engine.schedule.output import fail_for_output
from clcheck.engine.schedule.process import Worker, start_worker
from clcheck.engine.worker.evidence import Evidence
from clcheck.engine.worker.protocol import BEGUN, Job, Waited
from clcheck.errors import SetupError
from clcheck.harms import worst_harm
from clcheck.kit.findings import Findings, Problem, Progress
from clcheck.results.fingerprints import fingerprint, of_death, unmatched
from clcheck.results.result import HEALTH, TEAR_DOWN, Result, Status

_MOST_PREVIOUS = 100
# A hang that the baseline expects is reported after this much silence. With the start of the next
# worker it then costs under 10 s.
_EXPECTED_HANG_SECONDS = 8.0
# Run in a worker in which a case has failed. To be too slow for it costs only that worker.
_SELF_CHECK = Job(HEALTH, 10.0)


@attrs.frozen
class Ended:
    """A job that is over."""

    attempt: object  # tells this run of the job from its others
    job: Job
    result: Result
    batch: Batch
    unfinished: Batch | None = None  # if its worker is dead or tainted, the jobs left over
    death: Status | None = None  # if its worker crashed or hung


class Slot:
    """Holds one worker at a time. `jobs` are those that it has been sent; the first is running.

    `stacks` has an item for each native stack that the slots of a pool may still take.
    """

    def __init__(self, config: Config, device: Device, stacks: Iterator[int]) -> None:
        self._stacks = stacks
        self._config = config
        self._device = device
        self.worker: Worker | None = None
        self.batch = Batch(())
        self.jobs: deque[Job] = deque()
        self.attempt = object()  # identifies the running job; a new one for each
        self.history: deque[str] = deque(maxlen=_MOST_PREVIOUS)  # the worker's last cases
        self._findings = Findings()  # of the running job, as far as reported
        self._has_begun = False  # the worker has acknowledged what it was last sent
        self._is_new = False  # it has acknowledged nothing yet
        self._needs_self_check = False
        self._began = self._last_heard = 0.0  # by the worker's stopwatch
        self._last_result: Result | None = None  # waits for the worker's exit
        self._tore_down = False
        self._hang: Problem | None = None  # waits for gdb
        self._is_excused = False  # the worker has done what is undefined, and may print anything
        self._matches: dict[str, str] = {}  # in the output of health checks, which are no results

    def start(self, batch: Batch) -> None:
        """Send a batch, to a new worker if there is none."""
        if self.worker is None:
            opening = (self._config, self._device)
            self.worker = start_worker(self._config, opening, fresh=batch.fresh_process)
            self.history.clear()
            self._is_excused, self._matches = False, {}
            self._is_new, self._tore_down, self._needs_self_check = True, False, False
        if most_stacks(self._config):
            self.worker.trap.set(self.worker.pid)
        self.batch, self.jobs, self.attempt = batch, deque(batch.jobs), object()
        if batch.fresh_process:
            self.jobs.append(Job(TEAR_DOWN, batch.jobs[0].timeout, batch.jobs[0].expected))
        self._send(self.worker)

    def retire(self) -> None:
        """Have the worker tear the device down and exit."""
        job = Job(TEAR_DOWN, service_timeout(self._config), self._config.expected_at_tear_down)
        self.start(Batch((job,)))

    def kill(self) -> Batch:
        """Kill the worker, and return what it had not finished."""
        if self.worker:
            self.worker.close()
        self.worker = self._hang = None
        return self._withdraw()

    def poll(self) -> list[Ended]:
        """The jobs that have ended since the last call."""
        worker, ended = self.worker, []
        if worker is None or worker.is_looked_at():
            return []
        if self._hang:
            return [self._on_death(worker, self._hang)]
        exit_status = worker.exit_status  # first, so that all it said before it died is read
        for message in worker.receive():
            self._last_heard = worker.stopwatch
            if isinstance(message, Result):
                ended += self._on_result(worker, message)
            elif isinstance(message, Progress):
                self._findings.follow(message)
                self._is_excused |= bool(message.undefined)
            elif isinstance(message, Waited):
                self._began += message.seconds
            elif message == BEGUN:
                self._has_begun, self._is_new, self._began = True, False, worker.stopwatch
        # One that dies while idle is found out when it is next sent something.
        if self.jobs and worker.trap.cause is not None:
            self._on_trapped(worker, worker.trap.cause)
        elif self.jobs and (death := self._death(worker, exit_status)):
            if death.status is Status.TIMEOUT and self._wants_stack([death]):
                worker.start_look(is_hang=True)
                self._hang = death
            else:
                ended.append(self._on_death(worker, death))
        if self.worker and not self.jobs:
            worker.trap.release()  # nothing watches an idle one, which must be free to die
        return ended

    def _on_trapped(self, worker: Worker, cause: int) -> None:
        if not worker.was_looked_at and self._wants_stack(deaths_by(cause)):
            worker.start_look(is_hang=False)
        else:
            worker.trap.release()

    def _wants_stack(self, deaths: list[Problem]) -> bool:
        """Not if the worker is about to die in a way that will not fail the run."""
        job = self.jobs[0]
        if self._is_new or self._findings.undefined or job.id == HEALTH:
            return False
        for death in deaths if job.expected else ():
            causes = [of_death(self._findings.subcase, cause) for cause in death.symptoms]
            if not unmatched(job.expected, fingerprint(causes)):
                return False
        return next(self._stacks, None) is not None

    def _judge_output(self, worker: Worker, result: Result) -> None:
        """A sanitizer tells of a place only once, so what it tells in a health check is kept."""
        result.output = worker.next_output()
        if result.id == HEALTH:
            self._matches |= worker.matches
        elif not self._is_excused:
            fail_for_output(result, worker.matches | (self._matches if self._tore_down else {}))

    def _withdraw(self) -> Batch:
        """Take back the cases that have no result yet."""
        unfinished = tuple(job for job in self.jobs if job.id not in (HEALTH, TEAR_DOWN))
        if self._last_result and self.batch.fresh_process:
            unfinished = self.batch.jobs
        self.jobs, self._last_result = deque(), None
        return Batch(unfinished, self.batch.fresh_process, self.batch.alone)

    def _send(self, worker: Worker) -> None:
        if self._needs_self_check and self.jobs[0].id not in (HEALTH, TEAR_DOWN):
            self.jobs.appendleft(_SELF_CHECK)
            self._needs_self_check = False
        worker.send(list(self.jobs))
        self._findings, self._has_begun, self._began = Findings(), False, worker.stopwatch

    def _on_result(self, worker: Worker, result: Result) -> list[Ended]:
        if result.id == TEAR_DOWN:  # that job lasts until the process has exited
            self._last_result, self._tore_down = _combined(self._last_result, result), True
            self._findings = Findings()
            return []
        # The worker goes by its own result, which its output has no part in.
        job, went_wrong = self.jobs.popleft(), result.status.went_wrong
        self._judge_output(worker, result)
        if self._findings.tainted or (went_wrong and job.id == HEALTH):
            # A worker that has run other cases is kept for their tear-down.
            unfinished = self._withdraw() if self.history else self.kill()
            return [self._ended(job, result, unfinished)]
        was_refused = any(problem.is_refusal for problem in self._findings.problems)
        self._findings, self._began = Findings(), worker.stopwatch
        if went_wrong:
            # Some faults spoil the whole process, as a kernel's illegal access does on NVIDIA's.
            # A known wrong answer is worth the check only if that costs no new context.
            is_due = was_refused or job.keeps_resources or not result.shows_only(job.expected)
            self._needs_self_check = is_due and bool(self._device.health_check)
            if self.jobs:
                self._send(worker)
        if self.batch.fresh_process:
            self._last_result = result
            return []
        return [self._ended(job, result)]

    def _death(self, worker: Worker, exit_status: int | None) -> Problem | None:
        """How the worker has crashed or hung, if it has."""
        if exit_status is not None or worker.garbage:
            return death_of(exit_status, worker.garbage)
        job = self.jobs[0]
        allowed = job.timeout if self._has_begun else service_timeout(self._config)
        if worker.is_overdue(worker.stopwatch - self._began - allowed):
            return hang(f"did not finish within {allowed:g} s")
        silence = worker.stopwatch - self._last_heard
        if self._has_begun and silence > _EXPECTED_HANG_SECONDS and not self._config.option.wrap:
            death = hang(f"was stopped after {_EXPECTED_HANG_SECONDS:g} s without progress")
            result = self._findings.result_of_death(job.id, death, 0)
            if self._findings.undefined or result.shows_only(job.expected):
                return death
        return None

    def _on_death(self, worker: Worker, death: Problem) -> Ended:
        earlier, self._last_result = self._last_result, None
        # No case that it never began is to blame.
        job = self.jobs.popleft() if self._has_begun else Job(TEAR_DOWN, 0)
        unfinished = self.kill()
        if self._is_new:
            raise SetupError(f"{death.text} before it had started\n{worker.next_output()}")
        exited_cleanly = job.id == TEAR_DOWN and self._tore_down and worker.exit_status == 0
        if job.id == TEAR_DOWN:
            when = "while it tore the device down" if self._has_begun else "between cases"
            causes = [cause if self._has_begun else f"{cause} {when}" for cause in death.symptoms]
            death = Problem(death.status, f"{death.text} {when}", causes)
        seconds = worker.stopwatch - self._began
        died = self._findings.result_of_death(job.id, death, seconds)
        result = Result(job.id, Status.PASS) if exited_cleanly else died
        self._judge_output(worker, result)
        if not exited_cleanly and died.status.went_wrong:
            worker.evidence().add_to(result)
        owner = self.batch.jobs[0] if self.batch.fresh_process else job
        ended = self._ended(owner, _combined(earlier, result), unfinished)
        return ended if exited_cleanly else attrs.evolve(ended, death=death.status)

    def _ended(self, job: Job, result: Result, unfinished: Batch | None = None) -> Ended:
        if result.status.went_wrong:
            result.previous = tuple(self.history)
        if job.id not in (HEALTH, TEAR_DOWN):
            self.history.append(job.id)
        attempt, self.attempt = self.attempt, object()
        return Ended(attempt, job, result, self.batch, unfinished)


def _combined(earlier: Result | None, later: Result) -> Result:
    """A case in a process of its own is also responsible for that process's tear-down."""
    if earlier is None:
        return later
    earlier.output += later.output
    if later.status.went_wrong:
        earlier.harm = worst_harm(e.harm for e in (earlier, later) if e.status.went_wrong)
        earlier.status = max(earlier.status, later.status, key=lambda status: status.severity)
        earlier.message = f"{later.message}\n{earlier.message}".strip()
        earlier.stack = earlier.stack or later.stack
        evidence = Evidence.in_result(earlier)
        evidence.add(Evidence.in_result(later))
        evidence.add_to(earlier)
        earlier.fingerprint = fingerprint([*later.fingerprint, *earlier.fingerprint])
    return earlier
