"""What a worker keeps between cases."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from clcheck.cl.api import Api
from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.cl.loader import Loader
from clcheck.config import Config
from clcheck.gl.context import GLBinding, GLContext
from clcheck.kit.context import Context
from clcheck.outcomes import Failure


def open_api(config: Config, loader: Loader) -> Api:
    """The table of entry points, as the plugins wrap it."""
    api = Api(loader.address)
    config.hook.clcheck_wrap_api(api=api, config=config)
    return api


def gl_bindings(config: Config) -> dict[str, GLBinding]:
    """The GL bindings by name, in the order in which `--gl auto` tries them."""
    return {each.name: each for some in config.hook.clcheck_gl_bindings() for each in some}


class Bench:
    """One device in one process: its entry points, and the resources that cases share."""

    def __init__(self, config: Config, device: Device) -> None:
        self.config = config
        self.device = device
        self.raw = open_api(config, Loader(config.option.icd, lambda: self.platform_id))
        self.call = Calls(self.raw)  # owns the running case's objects
        self._resources: dict[str, Any] = {}
        self._tear_down = ExitStack()
        if device.gl.binding:
            # Now, because PyOpenGL reads it once, whoever imports it first.
            os.environ["PYOPENGL_PLATFORM"] = self.gl_binding.pyopengl_platform
            # PyOpenGL 4 would put the driver under test into synchronous debug output, and
            # with several contexts it then reports an old error from some later call.
            os.environ["PYOPENGL_ERROR_DEBUG_OUTPUT"] = "0"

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

    @cached_property
    def gl_binding(self) -> GLBinding:
        """The binding that was chosen for the device."""
        if not self.device.gl.binding:
            raise RuntimeError("a case that uses GL must need opengl() or gl_sharing()")
        return gl_bindings(self.config)[self.device.gl.binding]

    def resource(self, name: str) -> Any:
        """The named resource, set up on first use."""
        if name not in self._resources:
            provider = self.config.hook.clcheck_provide(name=name, bench=self)
            if provider is None:
                raise LookupError(f"no plugin provides the resource {name!r}")
            with self.call.owned_by(self._tear_down):  # not by the case that happens to be first
                self._resources[name] = self._tear_down.enter_context(provider)
        return self._resources[name]

    def new_context(
        self, owner: Calls, gl: GLContext | None = None, devices: Sequence[int] = ()
    ) -> Context:
        """A context that lasts until `owner` releases it."""
        devices = list(devices) or [self.device_id]
        properties = [CL.CONTEXT_PLATFORM, self.platform_id, *(gl.cl_properties if gl else ()), 0]
        handle = owner.clCreateContext(properties, len(devices), devices, None, None)
        return Context(handle, devices[0], self.call, owner)

    def open_gl(self, share: GLContext | None = None, device: int | None = None) -> GLContext:
        """A new GL context, made current, that the caller must close."""
        context = self.gl_binding.open(self.device.gl.index if device is None else device, share)
        context.reset()
        return context

    def tear_down(self) -> None:
        """Close every resource, the newest first. Each is set up anew when next wanted."""
        self._resources.clear()
        self._tear_down.close()
