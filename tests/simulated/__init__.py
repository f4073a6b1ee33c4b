"""Correct devices of other kinds, made from a real driver by `--simulate NAME`.

A device is a function that wraps entry points, so that the driver both reports the device's limits
and enforces them. Whatever fails on one, and not on the bare driver, is a false blame.
"""

import importlib
import pkgutil

from clcheck import UsageError

_DEVICES = {}


def device(simulate):
    """Register a device under its function's name."""
    _DEVICES[simulate.__name__] = simulate
    return simulate


def catalogue():
    """Every device, by name."""
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("test_"):
            importlib.import_module(f"simulated.{module.name}")
    return dict(sorted(_DEVICES.items()))


def clcheck_options(options):
    options.add("--simulate", metavar="NAME", help="make the driver this kind of device")


def clcheck_emulation(config):
    name = config.option.simulate
    if name and name not in catalogue():
        raise UsageError(f"--simulate takes one of {', '.join(catalogue())}, not {name}")
    return name and f"simulated {name}"


def clcheck_wrap_api(api, config):
    if simulate := catalogue().get(config.option.simulate):
        simulate(api)
