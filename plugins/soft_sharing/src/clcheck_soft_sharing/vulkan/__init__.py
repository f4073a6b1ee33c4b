"""External memory and semaphores, emulated over lavapipe.

Only the cases that share with Vulkan see it. To all others the device has its own extensions and
no more, so none of them passes on an emulated semaphore, and none loads Vulkan.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

from clcheck import Api, Entry

if TYPE_CHECKING:
    from clcheck_soft_sharing.vulkan.emulation import Emulation

_ENTRY_POINTS = (
    *("clGetPlatformInfo", "clGetDeviceInfo"),
    *("clGetEventInfo", "clRetainEvent", "clReleaseEvent"),
    *("clCreateBufferWithProperties", "clCreateImageWithProperties"),
    *("clGetMemObjectInfo", "clRetainMemObject", "clReleaseMemObject"),
    *("clEnqueueAcquireExternalMemObjectsKHR", "clEnqueueReleaseExternalMemObjectsKHR"),
    *("clCreateSemaphoreWithPropertiesKHR", "clRetainSemaphoreKHR", "clReleaseSemaphoreKHR"),
    *("clGetSemaphoreInfoKHR", "clGetSemaphoreHandleForTypeKHR"),
    *("clEnqueueSignalSemaphoresKHR", "clEnqueueWaitSemaphoresKHR"),
)


class _Switch:
    """Holds the emulation's place in the table, nearest the driver, from before it is needed."""

    def __init__(self, api: Api) -> None:
        self.driver = api.copy()
        self.emulation: Emulation | None = None
        self.is_on = False
        for name in _ENTRY_POINTS:
            api.wraps(name)(partial(self._call, name))

    def _call(self, name: str, inner: Entry, *arguments: int) -> Any:
        if self.is_on and self.emulation:
            return self.emulation.serve(name, inner, *arguments)
        return inner(*arguments)


_switches: dict[Api, _Switch] = {}


def install(api: Api) -> None:
    """Take a place in the table. Nothing changes until `wrap`."""
    _switches[api] = _Switch(api)


def switch(api: Api, is_on: bool) -> None:
    """Show or hide the emulation, as a case begins."""
    _switches[api].is_on = is_on


def wrap(vulkan: Any, api: Api) -> None:
    """Emulate both sides from now on. `vulkan` is a layer of vk_sharing's."""
    from . import lavapipe, memory, queries, semaphores, transfers
    from .emulation import Emulation

    place = _switches[api]
    if place.emulation is None:
        place.emulation = Emulation(place.driver)
        for part in (queries, memory, transfers, semaphores):
            part.install(place.emulation)
    lavapipe.wrap(vulkan, place.emulation)
    place.is_on = True
