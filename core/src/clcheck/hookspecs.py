"""The whole extension contract.

A plugin is a module named by an entry point in the group `clcheck`. It defines any of these
functions, with any subset of their parameters. `@clcheck.hookimpl` is needed only for pluggy's
options, such as `tryfirst` and `wrapper`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    import clcheck

hookspec = pluggy.HookspecMarker("clcheck")
hookimpl = pluggy.HookimplMarker("clcheck")


# Start-up


@hookspec
def clcheck_hookspecs() -> object:
    """Return a module or class of `@hookspec` functions: hooks for other plugins to implement.

    Name them `clcheck_VENDOR_...`, and call them through `config.hook`. It runs in every process.
    """


@hookspec
def clcheck_options(options: clcheck.Options) -> None:
    """Add flags, in the main process. Their values reach every process, as `config.option`.

    :param options: `options.add("--acme-samples", type=int, default=4096)` adds one.
    """


# Enumeration


@hookspec
def clcheck_families(config: clcheck.Config) -> Iterable[clcheck.Family] | None:
    """Yield the plugin's families. Touch no driver, and give the same ids in every process.

    :param config: the command's flags.
    """


@hookspec
def clcheck_modify_selection(cases: list[clcheck.Case], config: clcheck.Config) -> None:
    """Change which cases run, in the main process: `cases[:] = [c for c in cases if ...]`.

    :param cases: those that the command line selects, before they are split into shards. Remove
        or reorder them, or `_replace` their `needs`, `timeout`, `alone` or `group`.
    :param config: the command's flags.
    """


# Device set-up: in workers, unless said otherwise.


@hookspec
def clcheck_wrap_api(api: clcheck.Api, config: clcheck.Config) -> None:
    """Wrap or declare raw entry points, before any is called.

    A plugin that is called first (`tryfirst`) lies nearest the driver.

    :param api: the table of entry points, with `wraps` and `declare`.
    :param config: the command's flags.
    """


@hookspec
def clcheck_emulation(config: clcheck.Config) -> str | None:
    """Name what the plugin emulates in this run, if anything. Every report then says so.

    It runs in the main process.

    :param config: the command's flags.
    """


@hookspec(firstresult=True)
def clcheck_list_devices(call: clcheck.Calls, config: clcheck.Config) -> Sequence[int] | None:
    """Return the cl_device_ids that can be tested, in the same order in every process.

    :param call: the entry points.
    :param config: the command's flags.
    """


@hookspec
def clcheck_describe_device(
    device: clcheck.Device, device_id: int, call: clcheck.Calls, config: clcheck.Config
) -> Mapping[str, object] | None:
    """Return more facts of a device, such as `{"acme.stepping": "B0"}`.

    They become text in `device.facts`, for requirements. Reports and baselines' conditions have
    each as `fact.NAME`, and shards must agree on it.

    :param device: what is known so far. It may be any vendor's.
    :param device_id: its cl_device_id.
    :param call: the entry points.
    :param config: the command's flags.
    """


@hookspec
def clcheck_interops(config: clcheck.Config) -> Iterable[clcheck.Interop] | None:
    """Yield second APIs that cases share with. Load no library yet: the main process asks too.

    :param config: the command's flags.
    """


@hookspec
def clcheck_gl_bindings() -> Iterable[clcheck.GLBinding] | None:
    """Yield ways to make GL contexts. Import no GL library yet: the main process asks too."""


@hookspec
def clcheck_worker_started(bench: clcheck.Bench) -> None:
    """Prepare a process, by setting variables for instance. No driver is loaded yet: load none.

    :param bench: the worker's device, with the devices of second APIs that were chosen for it.
    """


@hookspec(firstresult=True)
def clcheck_provide(name: str, bench: clcheck.Bench) -> AbstractContextManager[Any] | None:
    """Return a context manager that sets up and tears down `rig.resource(name)`, or None.

    A resource lasts until the worker ends, or a case goes wrong and no baseline keeps it.

    :param name: the resource. The core provides "cl", "gl" and "shared".
    :param bench: the worker's device and its other resources.
    """


# Execution: in the main process, but for `clcheck_run_case`.


@hookspec(firstresult=True)
def clcheck_choose_devices(
    config: clcheck.Config, with_gl: bool
) -> Sequence[clcheck.Device] | None:
    """Return the devices that the run tests. `local_devices` is the default.

    :param config: the command's flags. `config.interops` names the second APIs that are needed.
    :param with_gl: whether GL is one of them.
    """


@hookspec(firstresult=True)
def clcheck_execute(
    config: clcheck.Config,
    device: clcheck.Device,
    batches: Iterable[clcheck.Batch],
    stopped: Callable[[], bool],
) -> Iterator[clcheck.Batch | clcheck.Result] | None:
    """Return an iterator that runs the batches. `run_locally` is the default.

    It yields each batch just before it starts and one result for each job, and raises `SetupError`
    if the device is lost.

    :param config: the command's flags.
    :param device: one of those that `clcheck_choose_devices` gave.
    :param batches: the work, in order. It is a list, but for a series: that ends when its time is
        up, so take a batch only when a worker is about to be free.
    :param stopped: when it turns true, the iterator is to end soon.
    """


@hookspec(firstresult=True)
def clcheck_run_case(case: clcheck.Case, rig: clcheck.Rig) -> bool | None:
    """Run a case, in a worker, and return True. The default, which comes last, calls `case.run`.

    Return None to act before the case. To act after it too, wrap it::

        @hookimpl(wrapper=True)
        def clcheck_run_case(rig):
            before = resets_so_far(rig)
            ran = yield
            if resets_so_far(rig) > before:
                raise Failure("the GPU was reset")
            return ran

    What is raised or checked here counts as the case's own.

    :param case: the case.
    :param rig: what the case is given.
    """


# Reporting: in the main process. `merge` and `report` call only the last.


@hookspec
def clcheck_run_started(config: clcheck.Config, run: clcheck.Run) -> None:
    """The devices are chosen and the journal is open.

    :param config: the command's flags.
    :param run: its `header` is known. A resumed run has results already.
    """


@hookspec
def clcheck_result(config: clcheck.Config, run: clcheck.Run, result: clcheck.Result) -> None:
    """A case has its final result, which is in the journal.

    :param config: the command's flags.
    :param run: the run so far.
    :param result: the result, with its verdict.
    """


@hookspec
def clcheck_run_finished(config: clcheck.Config, run: clcheck.Run) -> None:
    """Write reports from `run.results()`. It is called after an interrupted run too.

    :param config: the command's flags.
    :param run: the whole run; `run.stopped` says why it is incomplete, if it is.
    """
