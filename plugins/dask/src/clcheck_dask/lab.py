"""The hosts of a Dask cluster, once they are known to be alike."""

import asyncio
import logging
import re
import sys
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

import attrs
from distributed import Client

from clcheck import Config, Device, InteropDevice, SetupError, UsageError, printable
from clcheck_dask.host import Survey, plugin_versions, survey

_Answer = TypeVar("_Answer")

_CONNECT_SECONDS = 10
# More than a host allows its own workers for listing devices and trying second APIs.
_SURVEY_SECONDS = 300


@attrs.frozen
class Host:
    """A Dask worker."""

    name: str
    address: str
    survey: Survey


class Lab:
    """`hosts` are those that are still alive."""

    def __init__(self, config: Config, with_gl: bool) -> None:
        if config.option.in_process:
            raise UsageError("--in-process cannot go with --scheduler")
        self._timeout: float = config.option.host_timeout
        self._client = _connect(config.option.scheduler, min(self._timeout, _CONNECT_SECONDS))
        names = self._workers(config)
        limit = max(_SURVEY_SECONDS, self._timeout)
        asked = {each: self.call(each, survey, config, with_gl, timeout=limit) for each in names}
        self.hosts: list[Host] = []
        problems = []
        for address, answer in asked.items():
            if error := answer.exception():
                problems.append(f"{names[address]}: {describe(error)}")
            else:
                self.hosts.append(Host(names[address], address, answer.result()))
        if problems := [*problems, *_differences(config, self.hosts)]:
            opening = "these hosts cannot share a run; --host chooses among them:"
            raise SetupError("\n  ".join([opening, *problems]))
        self.devices = self.hosts[0].survey.devices
        tell(f"running on {', '.join(host.name for host in self.hosts)}")

    def call(
        self,
        address: str,
        function: Callable[..., Awaitable[_Answer]],
        *arguments: object,
        timeout: float | None = None,
    ) -> Future[_Answer]:
        """Call a function in one Dask worker.

        It is no Dask task: the scheduler would need clcheck to read one, and would run it again
        when its worker dies, with no regard to the results that have already come.
        """

        async def call() -> _Answer:
            async with asyncio.timeout(timeout or self._timeout):
                answers = await self._client.run(function, *arguments, workers=[address])
            answer: _Answer = answers[address]
            return answer

        return asyncio.run_coroutine_threadsafe(call(), self._client.loop.asyncio_loop)

    def _workers(self, config: Config) -> dict[str, str]:
        """Their names, by address."""
        known = self._client.sync(self._client.scheduler.identity)["workers"]
        names = {address: str(worker["name"]) for address, worker in known.items()}
        if not names:
            raise SetupError(f"the Dask scheduler at {config.option.scheduler} has no workers")
        chosen = set() if config.option.host else set(names)
        for wanted in config.option.host:
            found = {each for each in names if wanted in (each, names[each], known[each]["host"])}
            if not found:
                there = ", ".join(sorted(names.values()))
                raise SetupError(f"there is no Dask worker {wanted!r}. There are: {there}")
            chosen |= found
        return {address: names[address] for address in sorted(chosen, key=names.__getitem__)}


def describe(error: BaseException) -> str:
    """Why a call to a host failed."""
    if isinstance(error, SetupError | UsageError):
        return str(error)
    if isinstance(error, TimeoutError):
        return "it does not answer"
    if isinstance(error, ImportError):
        return f"{error}: install clcheck-dask and the same plugins there"
    return f"{type(error).__name__}: {error}"


def tell(text: str) -> None:
    """Say something of the lab, beside the run's own output."""
    print(printable(f"clcheck: {text}"), file=sys.stderr, flush=True)


def _connect(address: str, timeout: float) -> Any:
    if not re.fullmatch(r"(\w+://)?\S+:\d+", address):
        raise UsageError(f"--scheduler takes an address such as tcp://HOST:8786, not {address!r}")
    # Dask logs a stack for each broken connection; each is told here, in a line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    client: Any = Client
    try:
        return client(address, timeout=timeout, set_as_default=False, name="clcheck")
    except Exception as error:  # Dask has many kinds for a bad address, certificate or version
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise SetupError(f"cannot reach the Dask scheduler at {address}: {error}{cause}") from error


def _differences(config: Config, hosts: list[Host]) -> Iterator[str]:
    """The cases are listed here and run there, so plugins are compared with this machine's."""
    ours = plugin_versions(config)
    for host in hosts:
        theirs = host.survey.plugins
        yield from _unlike(host.name, _plugin_facts(theirs), "this machine", _plugin_facts(ours))
    # Another release's `Device` may lack fields.
    comparable = [host for host in hosts if host.survey.plugins["clcheck"] == ours["clcheck"]]
    for host in comparable[1:]:
        first = comparable[0]
        yield from _unlike(host.name, _device_facts(host), first.name, _device_facts(first))


def _unlike(name: str, facts: dict[str, str], other: str, model: dict[str, str]) -> Iterator[str]:
    for fact in sorted(facts.keys() | model.keys()):
        has, should = facts.get(fact, "absent"), model.get(fact, "absent")
        if has != should:
            yield f"{fact} is {has} on {name}, but {should} on {other}"


def _plugin_facts(versions: dict[str, str]) -> dict[str, str]:
    return {f"plugin {name}": version for name, version in versions.items()}


def _device_facts(host: Host) -> dict[str, str]:
    devices = host.survey.devices
    facts = {"the choice of devices": ", ".join(device.suite for device in devices)}
    for number, device in enumerate(devices):
        which = f" of device {number}" if len(devices) > 1 else ""
        facts |= {f"{name}{which}": value for name, value in _identity(device).items()}
    return facts


def _identity(device: Device) -> dict[str, str]:
    """Without the index of a second API's device: each host may number them in its own order."""
    cl_only = replace(device, gl=InteropDevice(), other_interops={})
    interops = {
        name: f"{other.binding}: {other.renderer}"
        for name, other in device.interops.items()
        if other.binding
    }
    return cl_only.properties | interops | dict.fromkeys(device.extensions, "present")
