"""The whole extension contract.

A plugin is a module named by an entry point in the group `clcheck`. It defines any of these
functions, with any subset of their parameters. `@clcheck.hookimpl` is needed only for pluggy's
options, such as `tryfirst`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from clcheck import (
        Api,
        Batch,
        Bench,
        Calls,
        Config,
        Device,
        Family,
        GLBinding,
        Options,
        Result,
        Run,
    )  # fmt: skip

hookspec = pluggy.HookspecMarker("clcheck")
hookimpl = pluggy.HookimplMarker("clcheck")


# Options: in the main process.


@hookspec
def clcheck_options(options: "Options") -> None:
    """Add flags with `options.add`. Their values reach every process, as `config.option`."""


# Enumeration: in the main process and in workers.


@hookspec
def clcheck_families(config: "Config") -> "Iterable[Family] | None":
    """Yield the plugin's families. Touch no driver, and give the same ids in every process."""


# Device set-up: in workers.


@hookspec
def clcheck_wrap_api(api: "Api", config: "Config") -> None:
    """Wrap or declare raw entry points, before any is called.

    A plugin that is called first (`tryfirst`) lies nearest the driver.
    """


@hookspec
def clcheck_emulation(config: "Config") -> str | None:
    """Name what the plugin emulates in this run, if anything. Every report then says so."""


@hookspec(firstresult=True)
def clcheck_list_devices(call: "Calls", config: "Config") -> Sequence[int] | None:
    """Return the cl_device_ids that can be tested, in the same order in every process."""


@hookspec
def clcheck_gl_bindings() -> "Iterable[GLBinding] | None":
    """Yield ways to make GL contexts. Import no GL library yet: the main process asks too."""


@hookspec(firstresult=True)
def clcheck_provide(name: str, bench: "Bench") -> AbstractContextManager[Any] | None:
    """Return a context manager that sets up and tears down `rig.resource(name)`, or None.

    A resource lasts until a case goes wrong or the worker ends. The core provides "cl", "gl" and
    "shared".
    """


# Execution: in the main process.


@hookspec(firstresult=True)
def clcheck_choose_devices(config: "Config", with_gl: bool) -> "Sequence[Device] | None":
    """Return the devices that the run tests. `local_devices` is the default."""


@hookspec(firstresult=True)
def clcheck_execute(
    config: "Config", device: "Device", batches: "Sequence[Batch]", stopped: Callable[[], bool]
) -> "Iterator[Batch | Result] | None":
    """Return an iterator that runs the batches. `run_locally` is the default.

    It yields each batch just before it starts and one result for each job. It ends soon after
    `stopped()` turns true, and raises `SetupError` if the device is lost.
    """


# Reporting: in the main process. `merge` and `report` call only the last.


@hookspec
def clcheck_run_started(config: "Config", run: "Run") -> None:
    """The devices are chosen and the journal is open."""


@hookspec
def clcheck_result(config: "Config", run: "Run", result: "Result") -> None:
    """A case has its final result, which is in the journal."""


@hookspec
def clcheck_run_finished(config: "Config", run: "Run") -> None:
    """Write reports from `run.results()`. It is called after an interrupted run too."""
