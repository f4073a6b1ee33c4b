"""An outside program as a part of a case, such as a vendor's own test binary."""

import math
import os
import select
import shlex
import signal
import subprocess
import sys
import time
import tty
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from clcheck.errors import UsageError
from clcheck.kit.findings import ChildDied, Problem
from clcheck.kit.processes import killed_by, tie_group_to
from clcheck.kit.rig import BaseRig
from clcheck.results.fingerprints import CRASH, TIMEOUT
from clcheck.results.result import Status

_TICK = 0.05
_SECONDS_BETWEEN_HEARTBEATS = 1.0
_DYING_SECONDS = 5  # a process that is stuck in a kernel driver may never die
_KEPT_AT_EACH_END = 8 << 20
_WIDTH = 100
_OF_THE_LOADER = ("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES")  # ocl-icd's, and Khronos's


class ChildProgram:
    """A program that a case runs, and whose crash or hang is the case's::

        program = ChildProgram("/opt/acme/stress", "--rounds", "3")
        code = program.run(rig, seconds=30)
        expect(code == 0 and "3 rounds done" in program.output, f"{program.command} failed")

    It loads the driver that `--icd` names. No wrapper of entry points reaches it.

    `output` is what it printed in its last run, even if it died; of more than 16 MiB, both ends.
    `command` repeats that run in a shell.

    :param words: the program and its arguments.
    :param environment: variables to add to the worker's. None removes one.
    """

    def __init__(
        self, *words: str | Path, environment: Mapping[str, str | None] | None = None
    ) -> None:
        self.output = ""
        self._words = [str(word) for word in words]
        self._name = Path(words[0]).name
        self._variables = dict(environment or {})
        self._code: int | None = None

    @property
    def command(self) -> str:
        """For a shell, in several lines if it is long. It leaves the working folder open."""
        variables = self._variables.items()
        parts = [f"-u {name}" for name, value in variables if value is None and name in os.environ]
        parts += [f"{name}={shlex.quote(value)}" for name, value in variables if value is not None]
        lines = ["env"] if parts else []
        for part in [*parts, shlex.join(self._words)]:
            fits = lines and len(lines[-1]) + len(part) < _WIDTH
            lines.append(f"{lines.pop()} {part}" if fits else part)
        return " \\\n  ".join(lines)

    def run(self, rig: BaseRig, *, seconds: float, folder: Path | None = None) -> int:
        """Return its exit code, or raise `ChildDied` if a signal ends it or its time is up.

        What it prints is the case's output too. Whatever it has started ends with it.

        :param rig: that of the running case.
        :param seconds: by the clock. Keep them below the case's time-out, which ends the worker.
        :param folder: its working folder; by default, clcheck's.
        """
        option = rig.config.option
        if option.icd:
            self._variables = dict.fromkeys(_OF_THE_LOADER, option.icd) | self._variables
        deadline = math.inf if option.in_process else time.monotonic() + seconds
        kept, last_heartbeat = bytearray(), time.monotonic()
        with self._started(folder) as (process, terminal):
            for data in _printed(process, terminal, deadline):
                sys.stdout.buffer.write(data)
                sys.stdout.flush()
                kept += data
                del kept[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END]
                if time.monotonic() - last_heartbeat > _SECONDS_BETWEEN_HEARTBEATS:
                    last_heartbeat = time.monotonic()
                    rig._findings.heartbeat()
            self._code = process.poll()
        self.output = kept.decode(errors="backslashreplace")
        if self._code is None:
            raise self._died(Status.TIMEOUT, f"did not finish within {seconds:g} s", TIMEOUT)
        if self._code < 0:
            fate, cause = killed_by(-self._code)
            raise self._died(Status.CRASH, fate, f"{CRASH} {cause}")
        return self._code

    def crash(self, when: str) -> ChildDied:
        """The exception for an exit that the program did not mean, as when a driver calls `exit`.

        :param when: ends the message, such as "before it gave a result".
        """
        fate = f"exited with code {self._code} {when}"
        return self._died(Status.CRASH, fate, f"{CRASH} exit {self._code}")

    def _died(self, status: Status, fate: str, symptom: str) -> ChildDied:
        return ChildDied(Problem(status, f"{self._name} {fate}", [symptom]), "", False)

    @contextmanager
    def _started(self, folder: Path | None) -> Iterator[tuple["subprocess.Popen[bytes]", int]]:
        # Into a pipe, C's stdout is buffered, and a crash would lose the last lines.
        ours, terminal = os.openpty()
        lifeline, our_lifeline = os.pipe()
        merged = {**os.environ, **self._variables}
        with ExitStack() as stack:
            stack.callback(os.close, ours)
            stack.callback(os.close, our_lifeline)
            try:
                tty.setraw(terminal)
                process = subprocess.Popen(
                    self._words,
                    cwd=folder,
                    env={name: value for name, value in merged.items() if value is not None},
                    stdin=subprocess.DEVNULL,
                    stdout=terminal,
                    stderr=terminal,
                    pass_fds=[lifeline],
                    start_new_session=True,
                )
                stack.callback(_end, process)
                tie_group_to(lifeline, process.pid)
            except OSError as error:
                raise UsageError(f"cannot start {self._words[0]}: {error}") from None
            finally:
                os.close(terminal)
                os.close(lifeline)
            yield process, ours


def _printed(process: "subprocess.Popen[bytes]", terminal: int, deadline: float) -> Iterator[bytes]:
    """Until it has ended and all is read. A process that it started may hold the terminal open."""
    poll = select.poll()
    poll.register(terminal, select.POLLIN)
    while time.monotonic() < deadline:
        if has_ended := process.poll() is not None:
            _end(process)
        data = b""
        if poll.poll(_TICK * 1000):
            with suppress(OSError):  # how a terminal tells that its other end is closed
                data = os.read(terminal, 1 << 16)
        if data:
            yield data
        elif has_ended:
            return
        elif poll.poll(0):  # closed, and so no longer a way to wait
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TICK)


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_DYING_SECONDS)
