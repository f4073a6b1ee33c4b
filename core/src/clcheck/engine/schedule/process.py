"""One worker process, as the main process holds it."""

import atexit
import ctypes
import math
import os
import re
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
from typing import Any

from clcheck.config import Config
from clcheck.engine.schedule.debugger import Look
from clcheck.engine.schedule.native_stacks import NativeStack
from clcheck.engine.schedule.output import CappedOutput
from clcheck.engine.schedule.trap import Trap
from clcheck.engine.worker.evidence import Evidence
from clcheck.engine.worker.logbook import Logbook, new_file
from clcheck.engine.worker.protocol import END_OF_OUTPUT, TIME_IS_UP, Garbled, frame, take_messages
from clcheck.errors import UsageError
from clcheck.kit.processes import tie_group_to

TICK = 0.05  # the longest wait between looks at deadlines, deaths and interrupts
_STALL_SECONDS = 1.0  # a longer time between two looks means that we were not running
_STACK_SECONDS = 0.2  # for a hung worker to finish printing its stacks
_GRACE_SECONDS = 5  # for it to begin, on a loaded machine
_DYING_SECONDS = 5  # a process that is stuck in a kernel driver may never die
_PIPE_SIZE = 1 << 20  # at least the capacity of a pipe or socket, so one read never splits a marker
# Else numpy starts a thread for each core in each worker, and they spin while the others start.
_ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
_ENDED_FIRST = "the worker ended first, as it does when several threads crash at once"


class Worker:
    """A process group that ends when we do, its messages, and its output case by case.

    No method waits for it: it may be stopped, or in the middle of a message.
    """

    def __init__(self, config: Config) -> None:
        wrap = config.option.wrap
        _keep_exit_statuses()
        self._socket, theirs = socket.socketpair()
        self._output, output = os.pipe()
        lifeline, self._lifeline = os.pipe()
        self.trap = Trap()
        shared = new_file()
        self._logbook = Logbook(shared)
        passed = (theirs.detach(), output, lifeline, os.dup(self.trap.theirs.fileno()), shared)
        python = [sys.executable, "-u", "-P", "-m", "clcheck.engine.worker", *map(str, passed)]
        try:
            self._process = subprocess.Popen(
                [*shlex.split(wrap or ""), *python],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=passed,
                env=_ONE_BLAS_THREAD | os.environ,
                start_new_session=True,
            )
            tie_group_to(lifeline, self._process.pid)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot start a worker with --wrap {wrap}: {error}") from None
        finally:
            for descriptor in passed:
                os.close(descriptor)
        os.set_blocking(self._output, False)
        self._socket.setblocking(False)
        self._unsent, self._received = bytearray(), bytearray()
        self._buffer = bytearray(_PIPE_SIZE)
        self._patterns = [*map(re.compile, getattr(config.option, "clcheck_fail_on_output", ()))]
        self._outputs = deque([CappedOutput(self._patterns)])
        self.matches: dict[str, str] = {}  # of `--fail-on-output`, in the last `next_output`
        self._look: Look | None = None
        self.was_looked_at = False
        self._stack = NativeStack()
        self._open = {self._socket.fileno(), self._output}
        self._stacks_began = math.inf
        self._last_look = time.monotonic()
        # It stands still while we are suspended or blocked, as the worker may then wait for us.
        self.stopwatch = 0.0
        self.garbage = ""  # what came on the socket in place of a message
        self.send(config.disabled_plugins)

    def send(self, message: object) -> None:
        """A dead worker is noticed elsewhere."""
        self._unsent += frame(message)
        self._flush()

    def receive(self) -> list[Any]:
        """The messages that have come whole."""
        now = time.monotonic()
        self.stopwatch += min(now - self._last_look, _STALL_SECONDS)
        self._last_look = now
        self._flush()
        self._received += self._read(self._socket.fileno())
        messages: list[Any] = []
        try:
            messages.extend(take_messages(self._received))
        except Garbled as garbled:
            self.garbage = str(garbled)
        self._read_output()
        return messages

    def next_output(self) -> str:
        """The output up to the next answer's marker, or all that is left."""
        output = self._outputs.popleft()
        if not self._outputs:
            self._outputs.append(CappedOutput(self._patterns))
        self.matches = output.matches()
        return str(output)

    def start_look(self, *, is_hang: bool) -> None:
        """Stop it, and have gdb take its native stack."""
        self.was_looked_at = True
        with suppress(OSError):
            self._look = Look(self.pid, is_hang)

    def is_looked_at(self) -> bool:
        """Whether gdb is still at work. Ask until it is not."""
        if self._look and self._look.is_over:
            self._stack, self._look = self._look.close(), None
            if problem := self._stack.problem:
                why = problem if self.exit_status is None else _ENDED_FIRST
                self._outputs[-1].add(f"\nNo stack from gdb: {why}\n".encode())
        return self._look is not None

    def evidence(self) -> Evidence:
        """What is known of its death."""
        evidence = Evidence.in_logbook(self._logbook)
        evidence.native_stack, evidence.frame, _ = self._stack
        return evidence

    def is_overdue(self, seconds_late: float) -> bool:
        """Whether a worker whose job is this late should be killed: not before it shows where."""
        has_shown = time.monotonic() - self._stacks_began > _STACK_SECONDS
        return seconds_late > (0 if has_shown else _GRACE_SECONDS)

    @property
    def pid(self) -> int:
        """The id of its process."""
        return self._process.pid

    @property
    def exit_status(self) -> int | None:
        """None while it runs; else its exit code, or minus the signal that ended it."""
        return self._process.poll()

    def close(self) -> None:
        """Kill the whole group. What it printed can still be had."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        if self._look:  # first, as the end of a process is told to its debugger
            self._look.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_DYING_SECONDS)
        self._read_output()
        self.trap.close()
        self._socket.close()
        os.close(self._output)
        os.close(self._lifeline)

    def _flush(self) -> None:
        if self._unsent:
            with suppress(OSError):
                del self._unsent[: self._socket.send(self._unsent)]

    def _read(self, descriptor: int) -> bytes:
        try:
            size = os.readv(descriptor, [self._buffer])
        except BlockingIOError:
            return b""
        except ConnectionResetError:
            size = 0
        if not size:
            self._open.discard(descriptor)
        return bytes(self._buffer[:size])

    def _read_output(self) -> None:
        # Read first and added last, so that it follows all that was printed before it.
        last_words = self.trap.read(is_alive=self.exit_status is None)
        first, *others = (self._read(self._output) + last_words).split(END_OF_OUTPUT)
        self._outputs[-1].add(first)
        for data in others:
            self._outputs.append(CappedOutput(self._patterns))
            self._outputs[-1].add(data)
            self._stack = NativeStack()  # it lives: the crash was that of a process that it forked
            self._stacks_began = math.inf
        if TIME_IS_UP in (others[-1] if others else first):
            self._stacks_began = min(self._stacks_began, time.monotonic())


def _keep_exit_statuses() -> None:
    """Where our parent ignored SIGCHLD, the kernel would drop them, and a crash would read as 0."""
    if signal.getsignal(signal.SIGCHLD) is signal.SIG_IGN:
        ctypes.CDLL(None).signal(signal.SIGCHLD, None)  # Python's works only in the main thread


_spares: deque[Worker] = deque()


def keep_spares(config: Config, count: int) -> None:
    """Have this many workers import what they need ahead of time; that is most of a start."""
    if not (config.option.in_process or config.option.wrap):
        _spares.extend(Worker(config) for _ in range(count - len(_spares)))


def start_worker(config: Config, opening: object, *, fresh: bool = False) -> Worker:
    """A worker that has been sent its opening message: a spare, unless it must be `fresh`."""
    try:
        worker = Worker(config) if fresh or config.option.wrap else _spares.popleft()
    except IndexError:
        worker = Worker(config)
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
        if worker._look:
            continue  # what it has said can wait
        for descriptor in (*worker._open, worker.trap.ours.fileno()):
            poll.register(descriptor, select.POLLIN)
        if not worker._open:
            seconds = 0.002  # it is about to be found dead
    poll.poll(seconds * 1000)
