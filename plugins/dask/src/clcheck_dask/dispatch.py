"""Hands batches to the hosts as they ask, and accounts for every job that was handed out."""

import itertools
import uuid
from argparse import Namespace
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

import attrs

from clcheck import Batch, Config, Device, Result, SetupError, Status
from clcheck_dask.host import Assignment, Report, begin, exchange
from clcheck_dask.lab import Host, Lab, describe, tell

_TICK = 0.1
_SHUTDOWN_SECONDS = 3  # for the hosts to stop and hand in what they have


@attrs.define(eq=False)
class _Session:
    """A host's part in one round."""

    host: Host
    token: str = attrs.field(factory=lambda: uuid.uuid4().hex)
    # By case id, a batch of one job for each result that has yet to come: --repeat makes several.
    pending: dict[str, list[Batch]] = attrs.field(factory=lambda: defaultdict(list))


class Dispatch:
    """Runs batches on one kind of device, in rounds.

    A case can take its host down. So what a lost host left unfinished is run one job at a time,
    and a job that is under way when a second host is lost is given up, before it costs them all.
    """

    def __init__(self, lab: Lab, config: Config, device: Device, stopped: Callable[[], bool]):
        self._lab = lab
        self._config = config
        self._device_index = [each.suite for each in lab.devices].index(device.suite)
        self._stopped = stopped
        self._retries: deque[Batch] = deque()
        self._rest: Iterator[Batch] = iter(())  # what follows the queue; it may have no end

    def run(self, batches: Iterable[Batch]) -> Iterator[Batch | Result]:
        """As `clcheck_execute` describes."""
        for _, alike in itertools.groupby(batches, lambda batch: batch.alone):
            self._rest = alike
            queue = deque(itertools.islice(self._rest, len(self._lab.hosts) or 1))
            while (queue or self._retries) and not self._stopped():
                if not self._lab.hosts:
                    raise SetupError("every host is lost; --resume goes on once one is back")
                yield from self._round(queue or self._retries)

    def _round(self, queue: deque[Batch]) -> Iterator[Batch | Result]:
        """Until the queue is empty and each host has finished or is lost."""
        hosts, config = self._lab.hosts, self._config
        if queue[0].alone:  # Dask workers on one computer may share its device
            hosts = list({host.survey.machine: host for host in hosts}.values())
        if queue is self._retries:  # with one worker, a host never holds a second job
            config = replace(config, option=Namespace(**vars(config.option) | {"jobs": 1}))
        asked: dict[Future[Report], _Session] = {}
        for session in map(_Session, hosts[: len(queue)]):
            device = session.host.survey.devices[self._device_index]
            asked[self._lab.call(session.host.address, begin, session.token, config, device)] = (
                session
            )
        ticks_left = _SHUTDOWN_SECONDS / _TICK
        try:
            while asked and ticks_left > 0:
                done, _ = wait(asked, _TICK, FIRST_COMPLETED)
                ticks_left -= self._stopped()
                for answer in done:
                    session, report = asked[answer], _report(answer)
                    assignment = yield from self._handle(session, report, queue)
                    del asked[answer]
                    if not report.is_over:
                        asked[self._ask(session, assignment, self._stopped())] = session
        finally:
            wait(
                [self._ask(session, None, stop=True) for session in asked.values()],
                _SHUTDOWN_SECONDS,
            )

    def _ask(self, session: _Session, assignment: Assignment | None, stop: bool) -> Future[Report]:
        return self._lab.call(session.host.address, exchange, session.token, assignment, stop)

    def _handle(
        self, session: _Session, report: Report, queue: deque[Batch]
    ) -> Generator[Batch | Result, None, Assignment | None]:
        """Pass a report's results on, and return the answer to it."""
        for result in report.events:
            if isinstance(result, Batch):
                yield result
                continue
            if session.pending.get(result.id):
                session.pending[result.id].pop()
                if not session.pending[result.id]:
                    del session.pending[result.id]
            if result.status.went_wrong:
                result.message = f"{result.message}\non host {session.host.name}".strip()
            yield result
        if report.is_over and not self._stopped() and (report.problem or session.pending):
            yield from self._drop_host(
                session, report.problem or "it gave up", queue is self._retries
            )
        if not report.wants_batch:
            return None
        if not queue or self._stopped():
            return Assignment(None)
        batch = queue.popleft()
        if queue is not self._retries:
            queue.extend(itertools.islice(self._rest, 1))
        for job in batch.jobs:
            session.pending[job.id].append(Batch((job,), batch.fresh_process, alone=True))
        yield batch
        return Assignment(batch)

    def _drop_host(self, session: _Session, why: str, second_time: bool) -> Iterator[Result]:
        self._lab.hosts.remove(session.host)
        tell(f"lost {session.host.name} with {len(session.pending)} unfinished cases: {why}")
        for batch in itertools.chain.from_iterable(session.pending.values()):
            if second_time:
                yield Result(
                    batch.jobs[0].id,
                    Status.CRASH,
                    "two hosts were lost while this case was under way, the second "
                    f"({session.host.name}) with nothing else running; "
                    "it was not tried a third time",
                )
            else:
                self._retries.append(batch)


def _report(answer: Future[Report]) -> Report:
    error = answer.exception()
    return Report.of_failure(describe(error)) if error else answer.result()
