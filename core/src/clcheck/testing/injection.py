"""The plugin that takes a fault or a simulated device to the workers. `Clcheck` installs it."""

import pkgutil

from clcheck.cl.api import Api
from clcheck.config import Config, Options
from clcheck.errors import UsageError
from clcheck.testing.command import Alteration
from clcheck.testing.devices import SIMULATED_DEVICES

__all__ = ["clcheck_emulation", "clcheck_options", "clcheck_wrap_api"]


def clcheck_options(options: Options) -> None:
    options.add("--simulate", metavar="NAME", help="make the driver this kind of device")
    options.add("--inject", metavar="MODULE:FUNCTION", help="inject this fault into the driver")


def clcheck_emulation(config: Config) -> str:
    return ", ".join(f"{kind} {each.__name__}" for kind, each in _alterations(config).items())


def clcheck_wrap_api(api: Api, config: Config) -> None:
    for alter in _alterations(config).values():
        alter(api)


def _alterations(config: Config) -> dict[str, Alteration]:
    """By what reports call them. The device comes first, so that the fault lies on top of it."""
    alterations = {}
    if device := config.option.simulate:
        if ":" not in device and device not in SIMULATED_DEVICES:
            raise UsageError(
                f"--simulate takes MODULE:FUNCTION or one of {', '.join(SIMULATED_DEVICES)}, "
                f"not {device}"
            )
        alterations["simulated"] = SIMULATED_DEVICES.get(device) or _imported(device)
    if fault := config.option.inject:
        alterations["injected fault"] = _imported(fault)
    return alterations


def _imported(reference: str) -> Alteration:
    try:
        function: Alteration = pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"cannot import {reference}: {error}") from None
    if not callable(function):
        raise UsageError(f"{reference} is no function")
    return function
