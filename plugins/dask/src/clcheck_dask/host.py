"""What runs in a Dask worker. It loads no driver: clcheck's own workers do, below it."""

import asyncio
import socket
import threading
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from clcheck import Batch, Config, Device, Result, local_devices, run_locally

_LONGEST_WAIT = 0.5  # between two reports, and so for a result to reach the journal


class Survey(NamedTuple):
    """What a host has."""

    machine: str  # the same for all Dask workers on one computer
    plugins: dict[str, str]
    devices: list[Device]


class Report(NamedTuple):
    """What has happened on a host since it was last asked."""

    events: list[Batch | Result]  # results, and the batches without jobs that mark a tear-down
    wants_batch: bool
    is_over: bool
    problem: str  # why the host can run no more


class Order(NamedTuple):
    """The answer to a report that wants a batch. None says that there are no more."""

    batch: Batch | None


def plugin_versions() -> dict[str, str]:
    """As installed now: a Dask worker may be older than the last upgrade."""
    points = metadata.entry_points(group="clcheck")
    versions = {point.dist.name: point.dist.version for point in points if point.dist}
    return {"clcheck": metadata.version("clcheck")} | versions


async def survey(config: Config, with_gl: bool) -> Survey:
    """Find the devices that the flags name."""
    boot = Path("/proc/sys/kernel/random/boot_id")  # containers on one computer share it
    machine = boot.read_text() if boot.exists() else socket.gethostname()
    devices = await asyncio.to_thread(local_devices, config, with_gl)
    return Survey(machine, plugin_versions(), devices)


async def begin(token: str, config: Config, device: Device) -> Report:
    """Start a shift, which the token names from now on."""
    _shifts[token] = _Shift(token, config, device)
    return await exchange(token, None, False)


async def exchange(token: str, order: Order | None, stop: bool) -> Report:
    """Give a shift its orders, and take its report."""
    if token not in _shifts:
        return Report([], False, True, "it had heard nothing for too long, and gave up")
    report = await asyncio.to_thread(_shifts[token].exchange, order, stop)
    if report.is_over:
        _shifts.pop(token, None)
    return report


class _Shift:
    """One call of `run_locally`, which is fed a batch whenever a worker is free. So the workers
    keep their contexts and programs, and a quick host takes more than a slow one.
    """

    def __init__(self, token: str, config: Config, device: Device) -> None:
        self._changed = threading.Condition()
        self._events: list[Batch | Result] = []
        self._order: Order | None = None
        self._wants_batch = self._stop = self._is_over = False
        self._problem = ""
        self._lease: float = config.option.host_timeout
        self._heard = time.monotonic()
        threading.Thread(target=self._work, args=(token, config, device), daemon=True).start()

    def exchange(self, order: Order | None, stop: bool) -> Report:
        with self._changed:
            self._heard, self._stop = time.monotonic(), stop
            if order:
                self._order, self._wants_batch = order, False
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
        if self._is_forsaken():
            _shifts.pop(token, None)

    def _batches(self) -> Iterator[Batch]:
        while True:
            with self._changed:
                self._wants_batch = True
                self._changed.notify_all()
                while not self._order and not self._stopped():
                    self._changed.wait(_LONGEST_WAIT)
                order, self._order, self._wants_batch = self._order, None, False
            if not order or not order.batch:
                return
            yield order.batch

    def _stopped(self) -> bool:
        return self._stop or self._is_forsaken()

    def _is_forsaken(self) -> bool:
        """A run that was killed cannot say so, and its cases must not hold the device for ever."""
        return time.monotonic() - self._heard > self._lease


_shifts: dict[str, _Shift] = {}
