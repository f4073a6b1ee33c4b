"""What a worker keeps between cases."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Protocol

from clcheck.cl.api import Api
from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.cl.loader import Loader
from clcheck.config import Config
from clcheck.kit.context import Context
from clcheck.outcomes import Failure


def open_api(config: Config, loader: Loader) -> Api:
    """The table of entry points, as the plugins wrap it."""
    api = Api(loader.address)
    config.hook.clcheck_wrap_api(api=api, config=config)
    return api


class Sharable(Protocol):
    """A context of a second API that a CL context can be made to share with."""

    cl_properties: Sequence[int]


class BaseBench:
    """All of `Bench` that needs no second API."""

    def __init__(self, config: Config, device: Device) -> None:
        self.config = config
        self.device = device
        extensions = device.extensions | device.platform_extensions
        self.raw = open_api(config, Loader(config.option.icd, lambda: self.platform_id, extensions))
        self.call = Calls(self.raw)  # owns the running case's objects
        self._resources: dict[str, Any] = {}
        self._tear_down = ExitStack()

    @cached_property
    def device_id(self) -> int:
        """The cl_device_id. Asking for it loads the driver."""
        devices = self.config.hook.clcheck_list_devices(call=self.call, config=self.config)
        if self.device.index >= len(devices):
            raise Failure(f"expected device {self.device.index}, got a list of {len(devices)}")
        return int(devices[self.device.index])

    @cached_property
    def platform_id(self) -> int:
        """The cl_platform_id."""
        return self.call.info("clGetDeviceInfo", self.device_id, CL.DEVICE_PLATFORM).number

    def resource(self, name: str) -> Any:
        """A resource, set up on first use.

        :param name: as `clcheck_provide` is given it.
        """
        if name not in self._resources:
            provider = self.config.hook.clcheck_provide(name=name, bench=self)
            if provider is None:
                raise LookupError(f"no plugin provides the resource {name!r}")
            with self.call.owned_by(self._tear_down):  # not by the case that happens to be first
                self._resources[name] = self._tear_down.enter_context(provider)
        return self._resources[name]

    def new_context(
        self, owner: Calls, gl: Sharable | None = None, devices: Sequence[int] = ()
    ) -> Context:
        """A new context with a queue.

        :param owner: it lasts until this is closed.
        :param gl: a context of a second API to share with.
        :param devices: its cl_device_ids, with the queue on the first; by default, the device.
        """
        devices = list(devices) or [self.device_id]
        properties = [CL.CONTEXT_PLATFORM, self.platform_id, *(gl.cl_properties if gl else ()), 0]
        handle = owner.clCreateContext(properties, len(devices), devices, None, None)
        return Context(handle, devices[0], self.call, owner)

    def tear_down(self) -> None:
        """Close every resource, the newest first. Each is set up anew when next wanted."""
        self._resources.clear()
        self._tear_down.close()

    def _forget_programs(self) -> None:
        """A driver that took an invalid call may have changed a program that a context keeps."""
        for resource in self._resources.values():
            if isinstance(resource, Context):
                resource._shrink_cache(0)
