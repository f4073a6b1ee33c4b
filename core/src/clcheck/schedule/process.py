"""One worker process, as the main process holds it.

It imports little, so that the first workers can start before the rest of clcheck is loaded.
"""

import atexit
import fcntl
import math
import os
import pickle
import select
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from clcheck.errors import UsageError
from clcheck.schedule.output import CappedOutput
from clcheck.worker.protocol import END_OF_OUTPUT, READY, TIME_IS_UP

TICK = 0.05  # the longest wait between looks at deadlines, deaths and interrupts
_STACK_SECONDS = 0.2  # for a hung worker to finish printing its stacks
_GRACE_SECONDS = 5  # for it to begin, on a loaded machine
_DYING_SECONDS = 5  # a process that is stuck in a kernel driver may never die
_PIPE_SIZE = 1 << 20  # at least a pipe's capacity, so one read never splits a marker


class Worker:
    """A process group that ends when we do, its messages, and its output case by case."""

    def __init__(self, wrap: str | None = None) -> None:
        ours, theirs = socket.socketpair()
        self._output, output = os.pipe()
        lifeline, self._lifeline = os.pipe()
        passed = (theirs.detach(), output, lifeline)
        python = [sys.executable, "-u", "-P", "-m", "clcheck.worker", *map(str, passed)]
        try:
            self._process = subprocess.Popen(
                [*shlex.split(wrap or ""), *python],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=passed,
                start_new_session=True,
            )
            # When our end closes, even by SIGKILL, the kernel itself kills the whole group.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self._process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot start a worker with --wrap {wrap}: {error}") from None
        finally:
            for descriptor in passed:
                os.close(descriptor)
        os.set_blocking(self._output, False)
        self._socket = Connection(ours.detach())
        self._readable = select.poll()
        self._readable.register(self._socket, select.POLLIN)
        self._buffer = bytearray(_PIPE_SIZE)
        self._outputs = deque([CappedOutput()])
        self._open = {self._socket.fileno(), self._output}
        self._stacks_began = math.inf
        self.is_ready = False  # Python has started and imported clcheck

    def send(self, message: object) -> None:
        """A dead worker is noticed elsewhere."""
        with suppress(OSError):
            self._socket.send(message)

    def receive(self) -> list[Any]:
        """The messages that have come. Never blocks."""
        messages = []
        try:
            while self._readable.poll(0):
                messages.append(self._socket.recv())
        except (EOFError, OSError, pickle.UnpicklingError):
            self._open.discard(self._socket.fileno())
        if not self.is_ready and messages:
            self.is_ready = messages.pop(0) == READY
        self._read_output()
        return messages

    def next_output(self) -> str:
        """The output up to the next answer's marker, or all that is left."""
        output = self._outputs.popleft()
        if not self._outputs:
            self._outputs.append(CappedOutput())
        return str(output)

    def is_overdue(self, seconds_late: float) -> bool:
        """Whether a worker whose job is this late should be killed: not before it shows where."""
        has_shown = time.monotonic() - self._stacks_began > _STACK_SECONDS
        return seconds_late > (0 if has_shown else _GRACE_SECONDS)

    @property
    def exit_status(self) -> int | None:
        """None while it runs; else its exit code, or minus the signal that ended it."""
        return self._process.poll()

    def close(self) -> None:
        """Kill the whole group. What it printed can still be had."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_DYING_SECONDS)
        self._read_output()
        self._socket.close()
        os.close(self._output)
        os.close(self._lifeline)

    def _read_output(self) -> None:
        try:
            size = os.readv(self._output, [self._buffer])
        except BlockingIOError:
            return
        if not size:
            self._open.discard(self._output)
        first, *others = bytes(self._buffer[:size]).split(END_OF_OUTPUT)
        self._outputs[-1].add(first)
        for data in others:
            self._outputs.append(CappedOutput())
            self._outputs[-1].add(data)
            self._stacks_began = math.inf
        if TIME_IS_UP in (others[-1] if others else first):
            self._stacks_began = min(self._stacks_began, time.monotonic())


_spares: deque[Worker] = deque()


def keep_spares(count: int) -> None:
    """Have this many workers import what they need ahead of time; that is most of a start."""
    _spares.extend(Worker() for _ in range(count - len(_spares)))


def start_worker(opening: object, wrap: str | None, *, fresh: bool = False) -> Worker:
    """A worker that has been sent its opening message: a spare, unless it must be `fresh`."""
    try:
        worker = Worker(wrap) if fresh or wrap else _spares.popleft()
    except IndexError:
        worker = Worker()
    worker.send(opening)
    return worker


@atexit.register
def _close_spares() -> None:
    while _spares:
        _spares.pop().close()


def wait_for_any(workers: Iterable[Worker]) -> None:
    """Sleep until one has something to read, or for a tick."""
    poll, seconds = select.poll(), TICK
    for worker in workers:
        for descriptor in worker._open:
            poll.register(descriptor, select.POLLIN)
        if not worker._open:
            seconds = 0.002  # it is about to be found dead
    poll.poll(seconds * 1000)


def describe_exit(status: int) -> str:
    """As in "the worker ..."."""
    if status >= 0:
        return f"exited with code {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
    return f"was killed by signal {-status}"
