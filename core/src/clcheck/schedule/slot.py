"""A place for one worker: it feeds it jobs, and turns its death or silence into a result."""

import time
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.errors import SetupError
from clcheck.journal.result import Result, Status
from clcheck.schedule.batches import Batch, patience
from clcheck.schedule.process import Worker, describe_exit, start_worker
from clcheck.worker.protocol import OUR_FAULT, Job
from clcheck.worker.runner import HEALTH, TEAR_DOWN

_MOST_PREVIOUS = 100


class Ended(NamedTuple):
    """A job that is over."""

    turn: object
    job: Job
    result: Result
    batch: Batch
    left: Batch | None  # if the worker is gone, the jobs that it never began


class Slot:
    """`jobs` are those that its worker has been sent; the first is running."""

    def __init__(self, config: Config, device: Device) -> None:
        self._config = config
        self._device = device
        self.worker: Worker | None = None
        self.batch = Batch(())
        self.jobs: deque[Job] = deque()
        self.turn = object()  # a new one for each job, to tell its runs apart
        self._since = 0.0
        self._history: deque[str] = deque(maxlen=_MOST_PREVIOUS)
        self._last_result: Result | None = None  # waits for the worker's exit
        self._tore_down = False

    def start(self, batch: Batch) -> None:
        """Send a batch, to a new worker if there is none."""
        if self.worker is None:
            opening = (self._config, self._device)
            self.worker = start_worker(opening, self._config.option.wrap, fresh=batch.fresh_process)
            self._history.clear()
            self._tore_down = False
        self.batch, self.jobs = batch, deque(batch.jobs)
        if batch.fresh_process:
            self.jobs.append(Job(TEAR_DOWN, batch.jobs[0].timeout))
        self.worker.send(list(self.jobs))
        self._since, self.turn = time.monotonic(), object()

    def retire(self) -> None:
        """Have the worker tear the device down and exit."""
        self.start(Batch((Job(TEAR_DOWN, patience(self._config)),)))

    def abandon(self) -> Batch:
        """Kill the worker, and return what it had not finished."""
        if self.worker:
            self.worker.close()
        left = tuple(job for job in self.jobs if job.id not in (HEALTH, TEAR_DOWN))
        if self._last_result and self.batch.fresh_process:
            left = self.batch.jobs
        self.worker, self.jobs, self._last_result = None, deque(), None
        return Batch(left, self.batch.fresh_process, self.batch.alone)

    def excuse(self, seconds: float) -> None:
        """We were suspended or blocked, and the worker may have been waiting for us."""
        self._since += seconds

    def poll(self) -> Iterator[Ended]:
        """The jobs that have ended since the last call."""
        worker = self.worker
        if worker is None:
            return
        status, was_ready = worker.exit_status, worker.is_ready
        results = worker.receive()
        if results or worker.is_ready != was_ready:
            self._since = time.monotonic()
        for result in results:
            if result.id == TEAR_DOWN:  # that job lasts until the process has exited
                self._last_result, self._tore_down = _combined(self._last_result, result), True
                continue
            result.output, job = worker.next_output(), self.jobs.popleft()
            if self.batch.fresh_process:
                self._last_result = result
            else:
                yield self._ended(job, result)
        if not self.jobs:  # one that dies while idle is found out by its next job
            return
        allowed = self.jobs[0].timeout if worker.is_ready else patience(self._config)
        elapsed = time.monotonic() - self._since
        if status is not None or worker.is_overdue(elapsed - allowed):
            yield self._lost(worker, status, elapsed)

    def _lost(self, worker: Worker, status: int | None, elapsed: float) -> Ended:
        job, earlier = self.jobs.popleft(), self._last_result
        self._last_result = None
        left = self.abandon()
        fate = (
            f"did not finish within {job.timeout:g} s" if status is None else describe_exit(status)
        )
        if not worker.is_ready:
            raise SetupError(f"a worker {fate} before it had started\n{worker.next_output()}")
        if job.id == TEAR_DOWN and status == 0 and self._tore_down:
            result = Result(job.id, Status.PASS)
        else:
            when = " while it tore the device down" if job.id == TEAR_DOWN else ""
            result = Result(
                job.id, status_of_death(status), f"the worker {fate}{when}", seconds=elapsed
            )
        result.output = worker.next_output()
        owner = self.batch.jobs[0] if self.batch.fresh_process else job
        return self._ended(owner, _combined(earlier, result), left)

    def _ended(self, job: Job, result: Result, left: Batch | None = None) -> Ended:
        if result.status.went_wrong:
            result.previous = tuple(self._history)
        if job.id != HEALTH:
            self._history.append(job.id)
        turn, self.turn = self.turn, object()
        return Ended(turn, job, result, self.batch, left)


def status_of_death(exit_status: int | None) -> Status:
    """What the end of a worker means; one with no exit status was hanging."""
    return {None: Status.TIMEOUT, OUR_FAULT: Status.ERROR}.get(exit_status, Status.CRASH)


def _combined(earlier: Result | None, later: Result) -> Result:
    """A case in a process of its own also answers for that process's tear-down."""
    if earlier is None:
        return later
    earlier.output += later.output
    if later.status.went_wrong:
        earlier.status = max(earlier.status, later.status, key=lambda status: status.severity)
        earlier.message = f"{later.message}\n{earlier.message}".strip()
        earlier.stack = earlier.stack or later.stack
    return earlier
