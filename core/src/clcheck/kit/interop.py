"""How a plugin brings a second API for OpenCL to share with, such as OpenGL or Vulkan."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from clcheck.cl.device import Device, InteropDevice
from clcheck.config import Config
from clcheck.kit.requirements import Requirement
from clcheck.plugins import blaming


@attrs.frozen
class Interop:
    """A second API. Yield it from `clcheck_interops`, and provide its contexts as resources.

    If a selected case needs it, the engine tries each binding with each of the API's devices, in
    throwaway workers, and keeps the first of the lowest `rank` that shares as
    `device.interop(name)`.

    :param name: the key in requirements and in results: "vk".
    :param title: its name in messages: "Vulkan".
    :param probe: makes one trial. It is given the `Bench`, whose `device.interop(name)` has the
        `binding` and `index` to try, and returns that record filled in, or one with only a
        `problem` and a `device_count`.
    :param cannot_share: says why a CL device shares with no device of the API, or returns "". For
        such a device, the first trial that opens is kept.
    :param bindings: the ways to open the API, in the order in which to try them.
    """

    name: str = attrs.field(validator=attrs.validators.matches_re(r"[a-z][a-z0-9_]*"))
    title: str
    probe: Callable[[Any], InteropDevice]
    cannot_share: Callable[[Device], str] = lambda device: ""
    bindings: Sequence[str] = attrs.Factory(lambda self: [self.name], takes_self=True)


def interops(config: Config) -> dict[str, Interop]:
    """The second APIs of the installed plugins, by name."""
    answers = config.hook.clcheck_interops(config=config)
    with blaming("that has clcheck_interops", "while listing them"):
        return {interop.name: _guarded(interop) for answer in answers for interop in answer}


def _guarded(interop: Interop) -> Interop:
    """The same, but a mistake in its functions is told as its plugin's."""

    def probe(bench: Any) -> InteropDevice:
        found = interop.probe(bench)
        if not isinstance(found, InteropDevice):
            raise TypeError(f"the probe of {interop.title} gave {found!r}, not an InteropDevice")
        return found

    def cannot_share(device: Device) -> str:
        with blaming(f"that brings {interop.title}", "in cannot_share"):
            return interop.cannot_share(device)

    return attrs.evolve(interop, probe=probe, cannot_share=cannot_share)


def shares_with(name: str) -> Requirement:
    """The device shares with a device of a second API.

    :param name: the `Interop`'s name.
    """

    def missing(device: Device) -> str | None:
        other = device.interop(name)
        return None if other.shares else f"needs a {name} device to share with: {other.problem}"

    return Requirement(missing, interop=name)
