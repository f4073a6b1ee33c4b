"""Tells a binary which device to take, and checks which one it took."""

import re
from contextlib import suppress
from functools import cache

import attrs

from clcheck import CL, Device, Skip, UsageError

from .build import Suite

_TYPES = {
    "gpu": CL.DEVICE_TYPE_GPU,
    "cpu": CL.DEVICE_TYPE_CPU,
    "accelerator": CL.DEVICE_TYPE_ACCELERATOR,
    "custom": CL.DEVICE_TYPE_CUSTOM,
    "default": CL.DEVICE_TYPE_DEFAULT,
}
_HEADER = re.compile(
    r"Compute Device Name = (.*), Compute Device Vendor = (.*), "
    r"Compute Device Version = (.*?)(?:, CL C Version = .*)?$",
    re.MULTILINE,
)
_MOST_PLATFORMS = 16


@attrs.frozen
class Place:
    """A device as the binaries count: `index` is among its platform's devices of its type."""

    platform: int
    type: str
    index: int

    @property
    def variables(self) -> dict[str, str]:
        """Those that choose it."""
        return {
            "CL_PLATFORM_INDEX": str(self.platform),
            "CL_DEVICE_TYPE": self.type,
            "CL_DEVICE_INDEX": str(self.index),
        }


@cache
def our_place(device: Device) -> Place:
    """In this process. It asks through pyopencl, to leave a case's calls and coverage empty."""
    import pyopencl

    listed = []
    for number, platform in enumerate(pyopencl.get_platforms()):
        with suppress(pyopencl.Error):
            listed += [(number, each) for each in platform.get_devices()]
    for number, found in listed[device.index : device.index + 1]:
        if found.name.strip() == device.name:
            kind = next((name for name, bit in _TYPES.items() if found.type & bit), "default")
            alike = [each for at, each in listed if at == number and each.type & _TYPES[kind]]
            return Place(number, kind, alike.index(found))
    raise Skip("needs a device that the ICD loader lists, and no plugin's")


def their_place(suite: Suite, device: Device, ours: Place) -> Place:
    """A binary has an ICD loader of its own, which may find other platforms, in another order.

    It names its device before it refuses an unknown sub-test, so nothing runs on a wrong one.
    """
    others = []
    for number in dict.fromkeys([ours.platform, *range(_MOST_PLATFORMS)]):
        place = attrs.evolve(ours, platform=number)
        # Twice, since non_uniform_work_group drops its first word.
        code, output = suite.ask("no_such_test", "no_such_test", variables=place.variables)
        if _described(device) in (named := devices_in(output)):
            return place
        others += named
        if code is None or (number != ours.platform and "platform index out of range" in output):
            break
    if others:
        raise UsageError(
            f"{suite.binary.name} does not find {_described(device)}, but only "
            f"{'; '.join(others)}: name the driver with --icd"
        )
    return ours  # the run itself will show what is wrong


def devices_in(output: str) -> list[str]:
    """Those that a binary says it used."""
    return [_description(*header) for header in _HEADER.findall(output)]


def insist_on(device: Device, output: str) -> None:
    """Whatever came of a run on another device says nothing of this one."""
    for other in devices_in(output):
        if other != _described(device):
            raise UsageError(f"it ran on {other}, and not on {_described(device)}")


def _described(device: Device) -> str:
    return _description(device.name, device.vendor, device.version_text)


def _description(name: str, vendor: str, version: str) -> str:
    return f"{name.strip()} ({vendor.strip()}, {version.strip()})"
