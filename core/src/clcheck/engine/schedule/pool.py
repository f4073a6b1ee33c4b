"""Runs batches on several workers, so that one fault gives one failure."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator

import attrs

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.schedule.batches import Batch, TearDown, service_timeout
from clcheck.engine.schedule.debugger import most_stacks
from clcheck.engine.schedule.process import wait_for_any
from clcheck.engine.schedule.slot import Ended, Slot
from clcheck.engine.worker.protocol import Job
from clcheck.errors import SetupError
from clcheck.results.result import BESIDE_A_HANG, HEALTH, TEAR_DOWN, Result, Status


@attrs.define(eq=False)
class _Held:
    """A failure that is not reported yet."""

    failure: Ended
    waits_for: set[object]  # the attempts that ran beside it and have not ended


class Pool:
    """The workers of one device.

    A new failure is held back until the jobs that ran beside it have ended. If one of those hung,
    it may have hung the device, so the failed case runs again alone.
    """

    def __init__(
        self, config: Config, device: Device, batches: Iterable[Batch], mark_tear_downs: bool
    ) -> None:
        self._mark_tear_downs = mark_tear_downs
        self._device = device
        self._source = iter(batches)
        self._queue: deque[Batch] = deque()
        stacks = iter(range(most_stacks(config)))
        self._slots = [Slot(config, device, stacks) for _ in range(config.option.jobs)]
        self._health = (Job(HEALTH, service_timeout(config)),)
        self._held: list[_Held] = []
        self._beside_a_hang: set[object] = set()  # attempts
        self._first_tries: dict[str, Result] = {}  # of the cases that will run again alone
        self._suspect = ""  # the case after which the device was last checked
        self._tainted: set[Slot] = set()  # their workers are tearing down, to be replaced

    def run(self, stopped: Callable[[], bool]) -> Iterator[Batch | Result]:
        """Yield each batch as it starts, and each result."""
        try:
            while not stopped() and (any(slot.worker for slot in self._slots) or self._has_work()):
                yield from self._dispatch()
                wait_for_any(slot.worker for slot in self._busy() if slot.worker)
                for slot in self._busy():
                    for ended in slot.poll():
                        yield from self._on_ended(slot, ended)
            yield from (held.failure.result for held in self._held)
        finally:
            for slot in self._slots:
                slot.kill()

    def _has_work(self) -> bool:
        """A batch is taken only when a worker is free for it: other hosts may be waiting too."""
        if not self._queue:
            self._queue.extend(itertools.islice(self._source, 1))
        return bool(self._queue)

    def _busy(self) -> list[Slot]:
        return [slot for slot in self._slots if slot.jobs]

    def _dispatch(self) -> Iterator[Batch]:
        while idle := [slot for slot in self._slots if not slot.jobs]:
            busy = self._busy()
            if any(slot.batch.alone for slot in busy):
                return  # not even a tear-down may run beside it
            if not self._has_work():
                for slot in idle:
                    if slot.worker and not self._held:
                        yield from self._retire(slot)
                return
            batch = self._queue[0]
            if busy and batch.alone:
                return
            # A worker that is running has contexts and programs; a fresh process wants none.
            suitable = [slot for slot in idle if (slot.worker is None) == batch.fresh_process]
            slot = (suitable or idle)[0]
            if batch.fresh_process and slot.worker:
                yield from self._retire(slot)
                return
            if self._queue.popleft().jobs != self._health:
                yield batch
            slot.start(batch)

    def _retire(self, slot: Slot) -> Iterator[Batch]:
        yield from self._mark(slot, is_over=False)
        slot.retire()

    def _mark(self, slot: Slot, *, is_over: bool) -> Iterator[Batch]:
        if self._mark_tear_downs:
            yield TearDown((), after=tuple(slot.history), is_over=is_over)

    def _on_ended(self, slot: Slot, ended: Ended) -> Iterator[Batch | Result]:
        """Report the job's result, hold it or have it run again; then see to its worker."""
        job, result = ended.job, ended.result
        if ended.batch.alone and (first := self._first_tries.pop(job.id, None)):
            _add_first_try(first, result)
        if ended.unfinished and ended.unfinished.jobs:
            self._queue.appendleft(ended.unfinished)
        if ended.batch.jobs == self._health and job.id == HEALTH and result.status.went_wrong:
            yield from self._recheck_device(ended)
            return
        others = {other.attempt for other in self._busy() if other is not slot}
        hung = ended.death is Status.TIMEOUT and job.id != HEALTH
        if hung:
            self._beside_a_hang |= others
        yield from self._release_held(ended.attempt, hung)
        if job.id == TEAR_DOWN:
            if result.status.went_wrong:
                yield result
            yield from self._mark(slot, is_over=True)
        elif job.id == HEALTH:
            pass
        elif not result.symptoms or result.shows_only(job.expected):  # an error has none
            yield result
        elif ended.attempt in self._beside_a_hang:
            self._run_again_alone(ended)
        elif others:
            self._held.append(_Held(ended, others))
        else:
            yield result
        if ended.unfinished and slot.worker:
            self._tainted.add(slot)
            yield from self._retire(slot)
        else:
            self._check_device(slot, ended)

    def _check_device(self, slot: Slot, ended: Ended) -> None:
        """What killed or tainted a worker may have broken the device: a new worker checks it."""
        if ended.job.id == TEAR_DOWN:
            needs_check = slot in self._tainted or bool(ended.death and self._queue)
            self._tainted.discard(slot)
        elif ended.batch.fresh_process:  # its worker is gone in any event
            needs_check = bool(ended.death)
        else:
            needs_check = ended.unfinished is not None
        if needs_check and self._device.health_check:
            self._suspect = slot.history[-1] if slot.history else ended.job.id
            slot.start(Batch(self._health, alone=ended.batch.alone))

    def _release_held(self, attempt: object, hung: bool) -> Iterator[Result]:
        for held in [held for held in self._held if attempt in held.waits_for]:
            held.waits_for.remove(attempt)
            if hung:
                self._held.remove(held)
                self._run_again_alone(held.failure)
            elif not held.waits_for:
                self._held.remove(held)
                yield held.failure.result

    def _run_again_alone(self, ended: Ended) -> None:
        self._first_tries[ended.job.id] = ended.result
        self._queue.append(Batch((ended.job,), ended.batch.fresh_process, alone=True))

    def _recheck_device(self, check: Ended) -> Iterator[Result]:
        """Another worker may be the cause, so stop them all and ask once more."""
        for held in self._held:
            if held.failure.job.id == self._suspect:
                yield held.failure.result
            else:
                self._run_again_alone(held.failure)
        self._held, self._tainted = [], set()
        if check.batch.alone or len(self._slots) == 1:
            raise SetupError(
                f"{self._device.name} no longer works after {self._suspect}: "
                f"{self._device.health_check} gave {check.result.status}: {check.result.message}"
            )
        interrupted = [slot.kill() for slot in self._slots]
        self._queue.extendleft(batch for batch in interrupted if batch.jobs)
        self._queue.appendleft(Batch(self._health, alone=True))


def _add_first_try(first: Result, again: Result) -> None:
    """The first try stays on record: it may have been a race, so a pass alone is no plain pass."""
    said = first.message.partition("\n")[0]
    note = f"{BESIDE_A_HANG}: {first.status}, {said}"
    again.output = first.output + again.output
    if again.status.went_wrong:
        again.message = f"{again.message}\n{note}".strip()
    else:
        again.status, again.message = Status.WARN, f"{note}\n{again.message}".strip()
