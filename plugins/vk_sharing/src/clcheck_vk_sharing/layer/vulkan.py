"""Every operation that a case asks of Vulkan, as a method that a plugin can wrap."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any

from attrs import frozen

from clcheck import Entry, Failure
from clcheck_vk_sharing.layer import memory
from clcheck_vk_sharing.layer.binding import vk
from clcheck_vk_sharing.layer.device import SEMAPHORE_FD, Device, Gpu, list_gpus
from clcheck_vk_sharing.layer.jobs import Job, Read, Write
from clcheck_vk_sharing.layer.memory import Placement, Resource
from clcheck_vk_sharing.shapes import Shape

_DEADLINE_SECONDS = 10


@frozen(eq=False)
class Semaphore:
    """A binary or a timeline semaphore."""

    handle: Any
    cleanup: ExitStack


Point = tuple[Semaphore, int]
"""A semaphore with a timeline's value, which a binary one ignores."""


class Vulkan:
    """An instance, and after `open` a device. Whoever makes an object has to `destroy` it."""

    _device: Device

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._running: list[Job] = []
        self._is_stuck = False

    def wraps(self, name: str) -> Callable[[Entry], Entry]:
        """A decorator that puts `wrapper(inner, *arguments)` in the place of a method."""

        def install(wrapper: Entry) -> Entry:
            setattr(self, name, partial(wrapper, getattr(self, name)))
            return wrapper

        return install

    # The device

    def gpus(self) -> list[Gpu]:
        """The physical devices. Without a Vulkan loader it raises OSError."""
        return self._gpus

    @cached_property
    def _gpus(self) -> list[Gpu]:
        return list_gpus(self._cleanup)

    def open(self, gpu: Gpu) -> None:
        """Make the device."""
        self._device = Device(gpu, self._cleanup)

    def destroy(self, made: Resource | Semaphore | Job) -> None:
        """Destroy an object once no job runs; a second time does nothing."""
        if self._settle():
            made.cleanup.close()

    def close(self) -> None:
        """Destroy the device and the instance."""
        if self._settle():
            self._cleanup.close()

    # Memory

    def new_resource(self, shape: Shape, placement: Placement, is_linear: bool) -> Resource:
        """A buffer or an image whose memory can be exported."""
        return memory.new_resource(self._device, shape, placement, is_linear)

    def linear_pitches(self, shape: Shape) -> tuple[int, int]:
        """The row pitch and the slice pitch of such an image with linear tiling."""
        return memory.linear_pitches(self._device, shape)

    def export_memory(self, resource: Resource) -> int:
        """A new descriptor, which the caller owns."""
        opaque = vk.VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
        info = vk.VkMemoryGetFdInfoKHR(memory=resource.memory, handleType=opaque)
        return int(self._device.call("vkGetMemoryFdKHR", info))

    # Binary semaphores

    def shares_semaphores(self) -> bool:
        """Whether it exports and imports them by opaque descriptors."""
        if SEMAPHORE_FD not in self._device.gpu.extensions:
            return False
        question = vk.VkPhysicalDeviceExternalSemaphoreInfo(handleType=_opaque_semaphore())
        answer = vk.VkExternalSemaphoreProperties()
        vk.vkGetPhysicalDeviceExternalSemaphoreProperties(self._device.gpu.handle, question, answer)
        both = vk.VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT
        both |= vk.VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT
        return bool(answer.externalSemaphoreFeatures & both == both)

    def new_semaphore(self) -> Semaphore:
        """One that can be exported."""
        return self._semaphore(vk.VkExportSemaphoreCreateInfo(handleTypes=_opaque_semaphore()))

    def export_semaphore(self, semaphore: Semaphore) -> int:
        """A new descriptor, which the caller owns."""
        info = vk.VkSemaphoreGetFdInfoKHR(
            semaphore=semaphore.handle, handleType=_opaque_semaphore()
        )
        return int(self._device.call("vkGetSemaphoreFdKHR", info))

    def import_semaphore(self, fd: int) -> Semaphore:
        """One with the payload of a descriptor, which Vulkan then owns."""
        made = self._semaphore(None)
        info = vk.VkImportSemaphoreFdInfoKHR(
            semaphore=made.handle, handleType=_opaque_semaphore(), fd=fd
        )
        try:
            self._device.call("vkImportSemaphoreFdKHR", info)
        except vk.VkErrorInvalidExternalHandle:
            made.cleanup.close()
            raise Failure("expected a descriptor that Vulkan can import") from None
        return made

    # Timeline semaphores, which are never shared. Any thread may signal and read them.

    def new_timeline(self, value: int) -> Semaphore:
        """One that begins at a value."""
        type = vk.VK_SEMAPHORE_TYPE_TIMELINE
        return self._semaphore(vk.VkSemaphoreTypeCreateInfo(semaphoreType=type, initialValue=value))

    def signal_timeline(self, timeline: Semaphore, value: int) -> None:
        """Raise its value from the host."""
        info = vk.VkSemaphoreSignalInfo(semaphore=timeline.handle, value=value)
        vk.vkSignalSemaphore(self._device.handle, info)

    def read_timeline(self, timeline: Semaphore) -> int:
        """Its value."""
        return int(vk.vkGetSemaphoreCounterValue(self._device.handle, timeline.handle))

    def _semaphore(self, more: Any) -> Semaphore:
        cleanup, info = ExitStack(), vk.VkSemaphoreCreateInfo(pNext=more)
        return Semaphore(self._device.create("Semaphore", info, cleanup), cleanup)

    # Work

    def record(self, steps: Sequence[Read | Write]) -> Job:
        """A job, which may be submitted once."""
        return Job(self._device, steps)

    def submit(self, job: Job, waits: Sequence[Point], signals: Sequence[Point]) -> None:
        """Start a job. The signal of each binary semaphore in `waits` must be on its way."""
        values = vk.VkTimelineSemaphoreSubmitInfo(
            pWaitSemaphoreValues=[value for _, value in waits],
            pSignalSemaphoreValues=[value for _, value in signals],
        )
        info = vk.VkSubmitInfo(
            pNext=values,
            pWaitSemaphores=[each.handle for each, _ in waits],
            pWaitDstStageMask=[vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT] * len(waits),
            pCommandBuffers=[job.commands],
            pSignalSemaphores=[each.handle for each, _ in signals],
        )
        vk.vkQueueSubmit(self._device.queue, 1, [info], job.fence)
        self._running.append(job)

    def has_ended(self, job: Job, seconds: float) -> bool:
        """Whether a submitted job ends within so long."""
        try:
            vk.vkWaitForFences(self._device.handle, 1, [job.fence], True, int(seconds * 1e9))
        except vk.VkTimeout:
            return False
        return True

    def finish(self) -> None:
        """Wait for every job. If one never ends, the case fails."""
        if not self._settle():
            raise Failure(
                "expected Vulkan's work to end\n"
                f"it had not after {_DEADLINE_SECONDS} s: a signal that it waits for may be lost"
            )

    def _settle(self) -> bool:
        """Once a job is stuck everything is leaked, since destroying it would hang or crash."""
        while self._running and not self._is_stuck:
            self._is_stuck = not self.has_ended(self._running.pop(), _DEADLINE_SECONDS)
        return not self._is_stuck


def _opaque_semaphore() -> int:
    return int(vk.VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT)
