"""Runs a run's batches on the hosts of a Dask cluster. Without `--scheduler` it does nothing."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clcheck import Batch, Config, Device, Options, Result

if TYPE_CHECKING:
    from clcheck_dask.lab import Lab

_lab: "Lab | None" = None


def clcheck_options(options: Options) -> None:
    options.add(
        "--scheduler",
        metavar="ADDRESS",
        affects_results=False,
        help="run the cases on the workers of this Dask scheduler, -j at a time on each",
    )
    options.add(
        "--host",
        action="append",
        default=[],
        metavar="NAME",
        affects_results=False,
        help="use only the Dask workers with this name, host or address (repeatable)",
    )
    options.add(
        "--host-timeout",
        type=_seconds,
        default=60.0,
        metavar="SECONDS",
        affects_results=False,
        help="give up a Dask worker that is silent for this long (default: 60)",
    )


def clcheck_choose_devices(config: Config, with_gl: bool) -> Sequence[Device] | None:
    global _lab
    if config.option.scheduler is None:
        return None
    from clcheck_dask.lab import Lab  # Dask is slow to import

    _lab = Lab(config, with_gl)
    return _lab.devices


def clcheck_execute(
    config: Config, device: Device, batches: Iterable[Batch], stopped: Callable[[], bool]
) -> Iterator[Batch | Result] | None:
    if _lab is None:
        return None
    from clcheck_dask.dispatch import Dispatch

    return Dispatch(_lab, config, device, stopped).run(batches)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 2 <= seconds <= 1e6:
        raise ArgumentTypeError(f"must be a number of seconds from 2 to 1e6, not {text}")
    return seconds
