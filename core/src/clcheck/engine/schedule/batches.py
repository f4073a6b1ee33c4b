"""Cuts the cases into the pieces that workers take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clcheck.config import Config
from clcheck.engine.collect.family import Case
from clcheck.engine.worker.protocol import Job

DEFAULT_TIMEOUT = 60.0
_LARGEST_BATCH = 256
_BATCHES_PER_WORKER = 16  # in what is left, so batches shrink and the workers finish together


@dataclass(frozen=True)
class Batch:
    """Jobs that one worker runs in order. Each job has a case's `id` and a `timeout`."""

    jobs: tuple[Job, ...]
    fresh_process: bool = False  # one job, in a worker that starts for it and ends with it
    alone: bool = False  # nothing else runs on the device meanwhile


@dataclass(frozen=True)
class TearDown(Batch):
    """No jobs: a worker begins to tear the device down, or has ended."""

    after: tuple[str, ...] = ()  # its last cases
    is_over: bool = False


def job_for(config: Config, case: Case, expected: tuple[str, ...], keeps_resources: bool) -> Job:
    """With both, the longer time-out holds: a slow case needs its own, and valgrind the user's."""
    timeout = max(case.timeout or 0, config.option.timeout or 0) or DEFAULT_TIMEOUT
    return Job(case.id, timeout, expected, keeps_resources)


def service_timeout(config: Config) -> float:
    """The time-out for work that is no case: start-up, tear-down, a question, a health check."""
    return max(DEFAULT_TIMEOUT, float(config.option.timeout or 0))


def plan(config: Config, cases: Sequence[Case], job_of: Callable[[Case], Job]) -> list[Batch]:
    """Batches that hold each case `--repeat` times; those that need the device alone come last."""
    repeat = config.option.repeat
    units: dict[str, list[Job]] = {}
    fresh, alone = [], []
    for case in cases:
        job = job_of(case)
        if case.fresh_process:
            fresh += [Batch((job,), fresh_process=True, alone=case.alone)] * repeat
        elif case.alone:
            alone.append(Batch((job,) * repeat, alone=True))
        else:
            units.setdefault(case.group or f" {case.id}", []).extend([job] * repeat)
    batches = []
    left, jobs = sum(map(len, units.values())), list[Job]()
    for unit in units.values():
        jobs += unit
        if len(jobs) >= min(_LARGEST_BATCH, left // (config.option.jobs * _BATCHES_PER_WORKER)):
            batches.append(Batch(tuple(jobs)))
            left, jobs = left - len(jobs), []
    return sorted([*batches, *alone, *fresh], key=lambda batch: batch.alone)
