"""Hands batches to the hosts as they ask, and accounts for every job that was handed out."""

import itertools
import uuid
from argparse import Namespace
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace

from clcheck import Batch, Config, Device, Result, SetupError, Status
from clcheck_dask.host import Order, Report, begin, exchange
from clcheck_dask.lab import Host, Lab, describe, tell

_TICK = 0.1
_GOODBYE_SECONDS = 3  # for the hosts to stop and hand in what they have


@dataclass(eq=False)
class _Shift:
    """A host's part in one round."""

    host: Host
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    # By case id, a batch of one job for each result that is still due: --repeat makes several.
    owed: dict[str, list[Batch]] = field(default_factory=lambda: defaultdict(list))


class Dispatch:
    """Runs batches on one kind of device, in rounds.

    A case can take its host down. So what a lost host owed is run one job at a time, and a job
    that is under way when a second host is lost is given up, before it costs the whole lab.
    """

    def __init__(self, lab: Lab, config: Config, device: Device, stopped: Callable[[], bool]):
        self._lab = lab
        self._config = config
        self._number = [each.suite for each in lab.devices].index(device.suite)
        self._stopped = stopped
        self._orphans: deque[Batch] = deque()

    def run(self, batches: Sequence[Batch]) -> Iterator[Batch | Result]:
        """As `clcheck_execute` describes."""
        for _, alike in itertools.groupby(batches, lambda batch: batch.alone):
            queue = deque(alike)
            while (queue or self._orphans) and not self._stopped():
                if not self._lab.hosts:
                    raise SetupError("every host is lost; --resume goes on once one is back")
                yield from self._round(queue or self._orphans)

    def _round(self, queue: deque[Batch]) -> Iterator[Batch | Result]:
        """Until the queue is empty and each host has finished or is lost."""
        hosts, config = self._lab.hosts, self._config
        if queue[0].alone:  # Dask workers on one computer may share its device
            hosts = list({host.survey.machine: host for host in hosts}.values())
        if queue is self._orphans:  # with one worker, a host never holds a second job
            config = replace(config, option=Namespace(**vars(config.option) | {"jobs": 1}))
        asked: dict[Future[Report], _Shift] = {}
        for shift in map(_Shift, hosts[: len(queue)]):
            device = shift.host.survey.devices[self._number]
            asked[self._lab.call(shift.host.address, begin, shift.token, config, device)] = shift
        ticks_left = _GOODBYE_SECONDS / _TICK
        try:
            while asked and ticks_left > 0:
                done, _ = wait(asked, _TICK, FIRST_COMPLETED)
                ticks_left -= self._stopped()
                for answer in done:
                    shift, report = asked[answer], _report(answer)
                    order = yield from self._take(shift, report, queue)
                    del asked[answer]
                    if not report.is_over:
                        asked[self._ask(shift, order, self._stopped())] = shift
        finally:
            wait([self._ask(shift, None, stop=True) for shift in asked.values()], _GOODBYE_SECONDS)

    def _ask(self, shift: _Shift, order: Order | None, stop: bool) -> Future[Report]:
        return self._lab.call(shift.host.address, exchange, shift.token, order, stop)

    def _take(
        self, shift: _Shift, report: Report, queue: deque[Batch]
    ) -> Generator[Batch | Result, None, Order | None]:
        """Pass a report's results on, and return the answer to it."""
        for result in report.events:
            if isinstance(result, Batch):
                yield result
                continue
            if shift.owed.get(result.id):
                shift.owed[result.id].pop()
                if not shift.owed[result.id]:
                    del shift.owed[result.id]
            if result.status.went_wrong:
                result.message = f"{result.message}\non host {shift.host.name}".strip()
            yield result
        if report.is_over and not self._stopped() and (report.problem or shift.owed):
            yield from self._lose(shift, report.problem or "it gave up", queue is self._orphans)
        if not report.wants_batch:
            return None
        if not queue or self._stopped():
            return Order(None)
        batch = queue.popleft()
        for job in batch.jobs:
            shift.owed[job.id].append(Batch((job,), batch.fresh_process, alone=True))
        yield batch
        return Order(batch)

    def _lose(self, shift: _Shift, why: str, second_time: bool) -> Iterator[Result]:
        self._lab.hosts.remove(shift.host)
        tell(f"lost {shift.host.name} with {len(shift.owed)} unfinished cases: {why}")
        for batch in itertools.chain.from_iterable(shift.owed.values()):
            if second_time:
                yield Result(
                    batch.jobs[0].id,
                    Status.CRASH,
                    "two hosts were lost while this case was under way, the second "
                    f"({shift.host.name}) with nothing else running; it was not tried a third time",
                )
            else:
                self._orphans.append(batch)


def _report(answer: Future[Report]) -> Report:
    error = answer.exception()
    return Report([], False, True, describe(error)) if error else answer.result()
