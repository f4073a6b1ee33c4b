"""Built-in plugin: runs on this machine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.schedule.batches import Batch
from clcheck.engine.schedule.devices import ready_devices
from clcheck.engine.schedule.pool import Pool
from clcheck.engine.schedule.process import keep_spares
from clcheck.engine.worker.runner import Runner
from clcheck.hookspecs import hookimpl
from clcheck.kit.interop import interops
from clcheck.results.result import TEAR_DOWN, Result


@hookimpl(trylast=True)
def clcheck_choose_devices(config: Config, with_gl: bool) -> Sequence[Device]:
    # One lists the devices, one checks the health, one tries each binding; the rest run cases.
    known = interops(config) if config.interops else {}
    trials = sum(len(known[name].bindings) for name in config.interops & known.keys())
    keep_spares(config, 2 + (trials + config.option.jobs if trials else 1))
    return local_devices(config, with_gl)


def local_devices(config: Config, with_gl: bool) -> list[Device]:
    """The devices of this machine that `--device` names, ready for a run.

    :param config: the command's flags, as `clcheck_choose_devices` is given them.
    :param with_gl: whether to find each a GL device.
    """
    needed = config.interops | {"gl"} if with_gl else config.interops - {"gl"}
    return ready_devices(replace(config, interops=needed))


@hookimpl(trylast=True)
def clcheck_execute(
    config: Config, device: Device, batches: Iterable[Batch], stopped: Callable[[], bool]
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

    :param config: the command's flags.
    :param device: one that `local_devices` gave.
    :param batches: each is taken only when a worker is free.
    :param stopped: when it turns true, the workers are killed.
    :param mark_tear_downs: also yield batches without jobs. Pass them on, and `--resume` repeats
        an unfinished tear-down.
    """
    if config.option.in_process:
        return _in_this_process(config, device, batches, stopped)
    return Pool(config, device, batches, mark_tear_downs).run(stopped)


def _in_this_process(
    config: Config, device: Device, batches: Iterable[Batch], stopped: Callable[[], bool]
) -> Iterator[Batch | Result]:
    runner = Runner(config, device)
    for batch in batches:
        yield batch
        for job in batch.jobs:
            if stopped():
                return
            yield runner.run(job.id, job.expected)
    if (result := runner.run(TEAR_DOWN)).status.went_wrong:
        yield result
