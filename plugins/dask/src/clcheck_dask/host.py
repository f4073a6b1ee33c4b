"""What runs in a Dask worker. It loads no driver: clcheck's own workers do, below it."""

import asyncio
import socket
import threading
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import attrs
from packaging.utils import canonicalize_name

from clcheck import Batch, Config, Device, Result, local_devices, run_locally

_LONGEST_WAIT = 0.5  # between two reports, and so for a result to reach the journal


class Survey(NamedTuple):
    """What a host has. It stays a tuple, so that a host of any release can tell its versions."""

    machine: str  # the same for all Dask workers on one computer
    plugins: dict[str, str]
    devices: list[Device]


@attrs.frozen
class Report:
    """What has happened on a host since it was last asked."""

    events: list[Batch | Result]  # results, and the batches without jobs that mark a tear-down
    wants_batch: bool
    is_over: bool
    problem: str  # why the host can run no more

    @classmethod
    def of_failure(cls, problem: str) -> "Report":
        """The last report of a host that can run no more."""
        return cls([], wants_batch=False, is_over=True, problem=problem)


@attrs.frozen
class Assignment:
    """The answer to a report that wants a batch. None says that there are no more."""

    batch: Batch | None


def plugin_versions(config: Config) -> dict[str, str]:
    """Of the distributions that have a plugin in this run.

    They are read afresh: a Dask worker may have loaded its plugins before the last upgrade.
    """
    disabled = set(map(canonicalize_name, config.disabled_plugins))
    versions = {"clcheck": metadata.version("clcheck")}
    for point in metadata.entry_points(group="clcheck"):
        if point.dist and disabled.isdisjoint(
            map(canonicalize_name, (point.name, point.dist.name))
        ):
            versions[point.dist.name] = point.dist.version
    return versions


async def survey(config: Config, with_gl: bool) -> Survey:
    """Find the devices that the flags name."""
    boot = Path("/proc/sys/kernel/random/boot_id")  # containers on one computer share it
    machine = boot.read_text() if boot.exists() else socket.gethostname()
    devices = await asyncio.to_thread(local_devices, config, with_gl)
    return Survey(machine, plugin_versions(config), devices)


async def begin(token: str, config: Config, device: Device) -> Report:
    """Start a session, which the token names from now on."""
    _sessions[token] = _Session(token, config, device)
    return await exchange(token, None, False)


async def exchange(token: str, assignment: Assignment | None, stop: bool) -> Report:
    """Renew a session's lease, pass on any assignment or stop, and return its report."""
    if token not in _sessions:
        return Report.of_failure("it had heard nothing for too long, and gave up")
    report = await asyncio.to_thread(_sessions[token].exchange, assignment, stop)
    if report.is_over:
        _sessions.pop(token, None)
    return report


class _Session:
    """One call of `run_locally`, which is fed a batch whenever a worker is free.

    So the workers keep their contexts and programs, and a quick host takes more than a slow one.
    """

    def __init__(self, token: str, config: Config, device: Device) -> None:
        self._changed = threading.Condition()
        self._events: list[Batch | Result] = []
        self._assignment: Assignment | None = None
        self._wants_batch = self._stop = self._is_over = False
        self._problem = ""
        self._lease_seconds: float = config.option.host_timeout
        self._last_heard = time.monotonic()
        threading.Thread(target=self._work, args=(token, config, device), daemon=True).start()

    def exchange(self, assignment: Assignment | None, stop: bool) -> Report:
        with self._changed:
            self._last_heard, self._stop = time.monotonic(), stop
            if assignment:
                self._assignment, self._wants_batch = assignment, False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._wants_batch or self._is_over, _LONGEST_WAIT)
            events, self._events = self._events, []
            return Report(events, self._wants_batch, self._is_over, self._problem)

    def _work(self, token: str, config: Config, device: Device) -> None:
        try:
            batches = self._batches()
            for event in run_locally(config, device, batches, self._stopped, mark_tear_downs=True):
                if isinstance(event, Result) or not event.jobs:
                    with self._changed:
                        self._events.append(event)
        except Exception as error:
            self._problem = str(error) or repr(error)
        with self._changed:
            self._is_over = True
            self._changed.notify_all()
        if self._lease_has_expired():
            _sessions.pop(token, None)

    def _batches(self) -> Iterator[Batch]:
        while True:
            with self._changed:
                self._wants_batch = True
                self._changed.notify_all()
                while not self._assignment and not self._stopped():
                    self._changed.wait(_LONGEST_WAIT)
                assignment, self._assignment, self._wants_batch = self._assignment, None, False
            if not assignment or not assignment.batch:
                return
            yield assignment.batch

    def _stopped(self) -> bool:
        return self._stop or self._lease_has_expired()

    def _lease_has_expired(self) -> bool:
        """A run that was killed cannot say so, and its cases must not hold the device for ever."""
        return time.monotonic() - self._last_heard > self._lease_seconds


_sessions: dict[str, _Session] = {}
