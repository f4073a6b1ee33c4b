"""Built-in plugin: runs on this machine. Every command loads it, so the pool is imported late."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.schedule.batches import Batch
from clcheck.hookspecs import hookimpl
from clcheck.kit.bench import gl_bindings
from clcheck.results.result import TEAR_DOWN, Result


@hookimpl(trylast=True)
def clcheck_choose_devices(config: Config, with_gl: bool) -> Sequence[Device]:
    from clcheck.engine.schedule.process import keep_spares

    # One lists the devices, one checks the health, one tries each GL binding; the rest run cases.
    trials = len(gl_bindings(config)) if config.option.gl == "auto" else 1
    if not (config.option.in_process or config.option.wrap):
        keep_spares(2 + (trials + config.option.jobs if with_gl else 1))
    return local_devices(config, with_gl)


def local_devices(config: Config, with_gl: bool) -> list[Device]:
    """The devices of this machine that `--device` names, ready for a run."""
    from clcheck.engine.schedule.devices import ready_devices

    return ready_devices(config, with_gl)


@hookimpl(trylast=True)
def clcheck_execute(
    config: Config, device: Device, batches: Sequence[Batch], stopped: Callable[[], bool]
) -> Iterator[Batch | Result]:
    return run_locally(config, device, batches, stopped, mark_tear_downs=True)


def run_locally(
    config: Config,
    device: Device,
    batches: Iterable[Batch],
    stopped: Callable[[], bool],
    *,
    mark_tear_downs: bool = False,
) -> Iterator[Batch | Result]:
    """Run batches in `-j` isolated workers of this machine, as `clcheck_execute` describes.

    Each batch is taken from `batches` only when a worker is free. With `mark_tear_downs` it also
    yields batches without jobs: pass them on, and `--resume` repeats an unfinished tear-down.
    """
    from clcheck.engine.schedule.pool import Pool

    if config.option.in_process:
        return _in_this_process(config, device, batches, stopped)
    return Pool(config, device, batches, mark_tear_downs).run(stopped)


def _in_this_process(
    config: Config, device: Device, batches: Iterable[Batch], stopped: Callable[[], bool]
) -> Iterator[Batch | Result]:
    from clcheck.engine.worker.runner import Runner

    runner = Runner(config, device)
    for batch in batches:
        yield batch
        for job in batch.jobs:
            if stopped():
                return
            yield runner.run(job.id)
    if (result := runner.run(TEAR_DOWN)).status.went_wrong:
        yield result
