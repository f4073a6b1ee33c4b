"""A worker's own worker, for a part of a case that may crash or hang without ending the case."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from clcheck.engine.schedule.batches import service_timeout
from clcheck.engine.schedule.deaths import death_of, deaths_by, hang
from clcheck.engine.schedule.debugger import most_stacks
from clcheck.engine.schedule.process import Worker, wait_for_any
from clcheck.engine.worker.evidence import Evidence
from clcheck.engine.worker.protocol import BEGUN, Call, Returned, Step, Waited
from clcheck.kit.findings import ChildDied, Problem, Progress
from clcheck.kit.rig import BaseRig
from clcheck.outcomes import Failure, Skip
from clcheck.results.result import Status

_ASLEEP = 0.05  # a process that takes less than this share of a core is waiting for something
_SECONDS_BETWEEN_HEARTBEATS = 1.0
_USER_TIME, _SYSTEM_TIME = 11, 12  # among the fields of /proc/PID/stat that follow the name
_MOST_KINDS = 3
_UNTRAPPED = -1  # the cause of a death that gave no warning
_FIRST_OF_ITS_KIND = "Of the case's first death of this kind:\n"

_Kind = tuple[str, int | None]  # the step, and the trap's cause or None for a hang


class ChildWorker:
    """A process with the case's device, flags and wrappers, whose death the case survives.

    It starts with the first call, and again after it has died or been closed::

        with closing(ChildWorker()) as child:
            try:
                answer = child.call(rig, build_and_run, source, seconds=10)
            except ChildDied as death:
                ...  # try a smaller source; raised on, it makes the case a crash or a timeout

    `output` is what the process printed during the last call, and `cpu_seconds` what that took.
    `calls` counts those that the present process has had.
    """

    def __init__(self) -> None:
        self.output = ""
        self.cpu_seconds = 0.0
        self.calls = 0
        self._worker: Worker | None = None
        # The native stack and the frame of the running case's first death of each kind.
        self._stacks: dict[_Kind, tuple[str, str]] = {}
        self._case: object = None
        self._looks = 0

    def call(
        self, rig: BaseRig, function: Callable[..., Any], *arguments: object, seconds: float
    ) -> Any:
        """Return `function(the child's rig, *arguments)`, or raise its `Failure` or `Skip`.

        Any other exception comes as a `RuntimeError`, and ends the process.

        :param rig: that of the running case.
        :param function: one that pickle can name. If it is a generator, each text that it yields
            names the step that it now takes, for `ChildDied.step`.
        :param arguments: these and the answer must survive pickling.
        :param seconds: it is stopped once it has used this much CPU time, or has slept this long
            on end. So a loaded machine does not make it a hang.
        """
        if self._worker is None:
            self._worker = Worker(rig.config)
            self._worker.send((rig.config, rig.device))
        if most_stacks(rig.config):
            self._worker.trap.set(self._worker.pid)
        if self._case is not rig._findings:
            self._case, self._stacks = rig._findings, {}
        self._worker.send(Call(rig.id, function, arguments))
        self.calls += 1
        value, result = self._wait(self._worker, rig, seconds)
        if result.status is Status.ERROR:
            self.close()  # the driver may have overwritten Python's own memory
            raise RuntimeError(f"in a child worker: {result.message}\n{result.stack}")
        if result.status is Status.FAIL:
            failure = Failure(result.message, symptoms=result.fingerprint, harm=result.harm)
            raise _with(Evidence.in_result(result), failure)
        if result.status is Status.SKIP:
            raise Skip(result.message)
        return value

    def close(self) -> None:
        """Kill the process, so that the next call has a fresh one."""
        if self._worker:
            self._worker.close()
        self._worker, self.calls = None, 0

    def _wait(self, worker: Worker, rig: BaseRig, seconds: float) -> Returned:
        clock, has_begun, step, is_tainted = _Clock(worker), False, "", False
        last_heartbeat, cause = -_SECONDS_BETWEEN_HEARTBEATS, None
        while True:
            wait_for_any([worker])
            exit_status = worker.exit_status  # first, so that all it said before it died is read
            for message in worker.receive():
                if isinstance(message, Returned):
                    self.output, self.cpu_seconds = worker.next_output(), clock.read()[0]
                    for line in worker.matches.values():  # of --fail-on-output: they are the case's
                        print(line, file=sys.stderr)
                    worker.trap.release()  # between calls it must be free to die
                    if is_tainted:  # as by a kernel's illegal access on NVIDIA's driver
                        self.close()
                    return message
                if isinstance(message, Step):
                    step = message.name
                elif isinstance(message, Progress):
                    is_tainted = message.tainted
                    if message.called:
                        rig._findings.note_call(message.called)
                elif message == BEGUN:
                    clock, has_begun = _Clock(worker), True
            if worker.stopwatch - last_heartbeat >= _SECONDS_BETWEEN_HEARTBEATS:
                last_heartbeat = worker.stopwatch
                rig._findings.heartbeat()
            if worker.trap.cause is not None:
                cause = worker.trap.cause
                if has_begun:
                    self._look(worker, rig, (step, cause), deaths_by(cause))
                worker.trap.release()
                continue
            self.cpu_seconds, asleep = clock.read()
            allowed = seconds if has_begun else service_timeout(rig.config)
            was_busy = self.cpu_seconds > allowed
            if exit_status is not None or worker.garbage:
                death = death_of(exit_status, worker.garbage)
            elif was_busy:
                death = hang(f"did not finish within {allowed:g} s of CPU time")
            elif asleep > allowed:
                death = hang(f"did nothing for {allowed:g} s")
            else:
                continue
            if has_begun and death.status is Status.TIMEOUT:
                cause = None
                self._look(worker, rig, (step, cause), [death])
            elif cause is None:
                cause = _UNTRAPPED
            raise self._lost(worker, death, has_begun, (step, cause), was_busy)

    def _look(self, worker: Worker, rig: BaseRig, kind: _Kind, deaths: list[Problem]) -> None:
        """Nothing tells yet if the case will let this death through, or is reducing its cause."""
        is_wanted = kind not in self._stacks and len(self._stacks) < _MOST_KINDS
        if not is_wanted or self._looks >= most_stacks(rig.config) or rig._findings.undefined:
            return
        if any(rig.is_known(symptom) for death in deaths for symptom in death.symptoms):
            return
        self._looks += 1
        worker.start_look(is_hang=kind[1] is None)
        tell: Callable[[Any], None] = rig._findings._tell
        while worker.is_looked_at():
            began = time.monotonic()
            wait_for_any([worker])
            tell(Waited(time.monotonic() - began))

    def _lost(
        self, worker: Worker, death: Problem, has_begun: bool, kind: _Kind, was_busy: bool
    ) -> Exception:
        self.close()
        self.output = worker.next_output()
        if death.status is Status.ERROR or not has_begun:
            return RuntimeError(f"a child worker failed: {death.text}\n{self.output}")
        evidence = worker.evidence()
        if worker.was_looked_at:
            self._stacks[kind] = (evidence.native_stack, evidence.frame)
        elif kind in self._stacks and self._stacks[kind][0]:
            stack, evidence.frame = self._stacks[kind]
            evidence.native_stack = _FIRST_OF_ITS_KIND + stack
        return _with(evidence, ChildDied(death, kind[0], was_busy))


def _with(evidence: Evidence, failure: Failure) -> Failure:
    """The runner looks for it there, if the case lets the failure through."""
    vars(failure)["_evidence"] = evidence
    return failure


class _Clock:
    """The CPU time of a process from now on, and for how long it has been asleep."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._total = 0.0
        self._start = self._total_when_awake = self._cpu_total()
        self._last_awake = worker.stopwatch

    def read(self) -> tuple[float, float]:
        total, now = self._cpu_total(), self._worker.stopwatch
        if total - self._total_when_awake > _ASLEEP * max(now - self._last_awake, 1):
            self._total_when_awake, self._last_awake = total, now
        return total - self._start, now - self._last_awake

    def _cpu_total(self) -> float:
        with suppress(OSError):  # it has died
            fields = Path(f"/proc/{self._worker.pid}/stat").read_bytes().rpartition(b")")[2].split()
            ticks = int(fields[_USER_TIME]) + int(fields[_SYSTEM_TIME])
            self._total = ticks / os.sysconf("SC_CLK_TCK")
        return self._total
