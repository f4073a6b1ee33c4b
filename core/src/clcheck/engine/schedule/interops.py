"""Finds the device of a second API that goes with a CL device, by trying."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from clcheck.cl.device import Device, InteropDevice
from clcheck.config import Config
from clcheck.engine.schedule.questions import NoAnswer, ask
from clcheck.engine.worker.survey import try_interop
from clcheck.kit.interop import Interop


def choose_interop_device(config: Config, device: Device, interop: Interop) -> InteropDevice:
    """The best binding and device that the CL device shares with, or else the first to open."""
    obstacle = interop.cannot_share(device)
    tried: list[tuple[str, InteropDevice]] = []
    # First each binding's first device, which also tells how many more there are.
    candidates = [InteropDevice(binding, 0) for binding in interop.bindings]
    while candidates:
        others = []
        for candidate, found in _try_each(config, device, interop, candidates):
            if found.shares and not found.rank:
                return found
            if found.binding and obstacle:
                return replace(found, problem=obstacle)
            tried.append((candidate.binding, found))
            if candidate.index == 0:
                others += [replace(candidate, index=n) for n in range(1, found.device_count)]
        candidates = others
    if sharing := [found for _, found in tried if found.shares]:
        return min(sharing, key=lambda found: found.rank)
    problems = dict.fromkeys(f"{binding}: {found.problem}" for binding, found in tried)
    opened = next((found for _, found in tried if found.binding), InteropDevice())
    death = next((found.death for _, found in tried if found.death), None)
    return replace(opened, problem="; ".join(problems) or "no plugin has a binding", death=death)


def _try_each(
    config: Config, device: Device, interop: Interop, candidates: Sequence[InteropDevice]
) -> list[tuple[InteropDevice, InteropDevice]]:
    """All at once, since starting two APIs takes a GPU's driver a second or more."""

    def attempt(candidate: InteropDevice) -> InteropDevice:
        paired = device.with_interop(interop.name, candidate)
        try:
            return ask(config, partial(try_interop, config, paired, interop.name))
        except NoAnswer as problem:
            message = f"{problem} while it set {interop.title} up through {candidate.binding}"
            death = (problem.status, message, problem.output)
            return InteropDevice(problem=str(problem), death=death)

    with ThreadPoolExecutor() as threads:
        return list(zip(candidates, threads.map(attempt, candidates), strict=True))
