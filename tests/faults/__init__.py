"""The fault catalogue: single driver bugs, injected at the raw entry points.

A fault is a function that wraps entry points. Its name is `module.function`, and its docstring
says what the driver gets wrong. A test passes it to `clcheck.run(fault=...)`, or installs this
package as a plugin and names it with `--fault NAME`.
"""

import importlib
import pkgutil
from collections.abc import Callable

import attrs

from clcheck import Status


@attrs.frozen
class Fault:
    name: str
    inject: Callable
    caught_by: str
    driver: str
    flags: tuple
    needs_worker: bool  # it crashes, or its case asks for a fresh process

    @property
    def family(self):
        parts = self.caught_by.split(".")
        return ".".join(parts[: 2 if parts[0] == "probes" else 1])

    def caught(self, clcheck, *arguments):
        """Run with the fault; return the ids of the cases that blame the driver for it."""
        flags = ("--gl=egl", *self.flags, "-p", "no:html")  # the page is a tenth of a short run
        run = clcheck.run_with_baseline(*arguments, *flags, fault=self.inject, driver=self.driver)
        assert run.code in (0, 1), run.text
        blames = (Status.FAIL, Status.CRASH, Status.TIMEOUT)
        return [
            id
            for id, each in run.results.items()
            if each.status in blames and each.verdict.fails_run
        ]


_FAULTS = {}


def fault(caught_by, driver="embedded", flags=(), needs_worker=False):
    """Register a fault, with one case that catches it and what that case needs to run."""

    def register(inject):
        name = f"{inject.__module__.removeprefix('faults.')}.{inject.__name__}"
        _FAULTS[name] = Fault(name, inject, caught_by, driver, tuple(flags), needs_worker)
        return inject

    return register


def catalogue():
    """Every fault, by name."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"faults.{module.name}")
    return dict(sorted(_FAULTS.items()))


def clcheck_options(options):
    options.add("--fault", metavar="NAME", help="inject this fault of the catalogue")


def clcheck_emulation(config):
    return config.option.fault and f"injected fault {config.option.fault}"


def clcheck_wrap_api(api, config):
    if config.option.fault:
        importlib.import_module(f"faults.{config.option.fault.partition('.')[0]}")
        _FAULTS[config.option.fault].inject(api)
