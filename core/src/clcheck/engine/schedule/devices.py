"""Chooses the devices, their names in reports, and the second APIs that go with each."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from clcheck.cl.device import Device, InteropDevice
from clcheck.config import Config
from clcheck.engine.schedule.interops import choose_interop_device
from clcheck.engine.schedule.questions import NoAnswer, ask
from clcheck.engine.worker.health import HEALTH_CHECKS
from clcheck.engine.worker.survey import Inventory, is_healthy, take_inventory
from clcheck.errors import SetupError
from clcheck.kit.interop import interops
from clcheck.outcomes import Failure
from clcheck.results.result import Status

# "llvmpipe (LLVM 15.0.6, 256 bits)" would begin a new Jenkins history with each LLVM.
_VERSIONS = re.compile(r"\s*\([^()]*\d\.\d[^()]*\)|\s+v?\d+(\.\d+)+(-\S+)?(?=\s|$)")


def ready_devices(config: Config) -> list[Device]:
    """The devices that `--device` names, each with its name in reports and second APIs."""
    marks = emulation_marks(config)
    seen: Counter[str] = Counter()
    with ThreadPoolExecutor() as threads:
        icd, ready = threads.submit(_icd, config), []  # a driver may have a gigabyte
        devices = all_devices(config)
    for device in _chosen(devices, config.option.device):
        name = " ".join(_VERSIONS.sub("", device.name).split()) or "device"
        seen[name] += 1
        twin = f" #{seen[name]}" if seen[name] > 1 else ""
        with ThreadPoolExecutor() as threads:
            check = threads.submit(_health_check, config, device)
            device = _with_interops(config, device)
        device = replace(device, suite=f"{name}{twin}{marks}", icd=icd.result())
        ready.append(replace(device, health_check=check.result()))
    return ready


def _with_interops(config: Config, device: Device) -> Device:
    known = interops(config) if config.interops else {}
    for name in sorted(config.interops):
        if name in known:
            device = device.with_interop(name, choose_interop_device(config, device, known[name]))
        else:
            device = device.with_interop(name, InteropDevice(problem="no plugin brings that API"))
    return device


def _health_check(config: Config, device: Device) -> str:
    """The first that the device passes. What never worked cannot tell that it has been lost."""
    for name in () if config.option.in_process else HEALTH_CHECKS:
        with suppress(NoAnswer):
            if ask(config, partial(is_healthy, config, replace(device, health_check=name))):
                return name
    return ""


def emulation_marks(config: Config) -> str:
    """What follows a device's name if plugins emulate anything."""
    marks = config.hook.clcheck_emulation(config=config)
    return "".join(f" [{mark}]" for mark in marks if mark)


def all_devices(config: Config) -> list[Device]:
    """Every device of this machine; there is at least one."""
    try:
        inventory = take_inventory(config) if config.option.in_process else _survey(config)
    except Failure as problem:
        raise SetupError(f"cannot list the devices: {problem}") from None
    except NoAnswer as problem:
        raise SetupError(f"cannot list the devices: {problem}\n{problem.output}".strip()) from None
    if inventory.devices:
        return list(_with_addresses(inventory.devices))
    if inventory.platforms:
        raise SetupError(
            f"no OpenCL device: these platforms have none: {', '.join(inventory.platforms)}. "
            "Check the hardware, its permissions, and any variable that the driver needs."
        )
    if config.option.icd:
        raise SetupError(
            f"no OpenCL driver: {config.option.icd} does not load as an ICD. "
            "Check it with ldd, or set OCL_ICD_DEBUG=7 and add --in-process."
        )
    raise SetupError(
        "no OpenCL driver is installed: name one with --icd LIBRARY, register one in "
        "/etc/OpenCL/vendors, or try PoCL with `pip install pocl-binary-distribution`"
    )


def _survey(config: Config) -> Inventory:
    """A driver that dies on one of the many queries can still be tested for all else."""
    try:
        return ask(config, partial(take_inventory, config))
    except NoAnswer as problem:
        if problem.status not in (Status.CRASH, Status.TIMEOUT):
            raise
        message = f"{problem} while the devices were queried; --trace shows on which query"
        death = (problem.status, message, problem.output)
    basic = ask(config, partial(take_inventory, config, only_basic=True))
    return Inventory(basic.platforms, [replace(each, death=death) for each in basic.devices])


def _with_addresses(devices: Sequence[Device]) -> Iterator[Device]:
    seen: Counter[str] = Counter()
    for device in devices:
        name = f"{device.name} ({device.platform})"
        seen[name] += 1
        yield replace(device, address=f"{name} #{seen[name]}" if seen[name] > 1 else name)


def _chosen(devices: Sequence[Device], wanted: Sequence[str]) -> list[Device]:
    if not wanted:
        return [next((device for device in devices if device.is_gpu), devices[0])]
    chosen = {device.index: device for each in wanted for device in _named(devices, each)}
    return list(chosen.values())


def _named(devices: Sequence[Device], text: str) -> Sequence[Device]:
    """All, an index, a whole name, or the first device whose name or platform holds the text."""
    if text == "all":
        return devices
    found = [
        device for device in devices if text in (str(device.index), device.name, device.address)
    ]
    if not found and not (text.isdigit() and len(text) < 3):  # "4090" is part of a name
        found = [
            each for each in devices if text.lower() in f"{each.name}\n{each.platform}".lower()
        ]
    if not found:
        listing = "".join(f"\n  {each.index}: {each.address}" for each in devices)
        raise SetupError(f"there is no device {text!r}. There are:{listing}")
    return found[:1]


def _icd(config: Config) -> tuple[str, str] | None:
    """A rebuilt driver keeps its version string, but not its hash."""
    if not config.option.icd:
        return None
    with Path(config.option.icd).open("rb") as library:
        return config.option.icd, hashlib.file_digest(library, "sha256").hexdigest()
