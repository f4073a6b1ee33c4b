"""The Vulkan side: only lavapipe is listed, and its semaphores can be shared."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clcheck import CL, Entry
from clcheck_soft_sharing.vulkan.emulation import Emulation
from clcheck_soft_sharing.vulkan.payloads import Payload

_LAVAPIPE = 13  # VK_DRIVER_ID_MESA_LLVMPIPE
_Points = Sequence[tuple[Any, int]]


@dataclass(frozen=True)
class Allocation:
    """What a real driver would learn from a descriptor. A buffer's pitches are 0."""

    size: int
    row_pitch: int
    slice_pitch: int


def wrap(vulkan: Any, emulation: Emulation) -> None:
    """Wrap a layer of vk_sharing's."""
    payloads: dict[Any, Payload] = {}  # by Vulkan's side
    owed: dict[Any, list[tuple[Payload, int]]] = {}  # by job, the counts that its signals bring
    wraps: Callable[[str], Callable[[Entry], Entry]] = vulkan.wraps

    def attach(payload: Payload) -> Any:
        payloads[semaphore := payload.attach(vulkan)] = payload
        # A semaphore's clean-up runs once its jobs have ended, and the last step first.
        semaphore.cleanup.callback(lambda: payloads.pop(semaphore).detach())
        return semaphore

    @wraps("gpus")
    def gpus(inner: Entry) -> list[Any]:
        """No other driver's memory can be mapped from its descriptor."""
        found = [gpu for gpu in inner() if gpu.driver == _LAVAPIPE][:1]
        emulation.uuid = found[0].uuid if found else b""
        return found

    @wraps("export_memory")
    def export_memory(inner: Entry, resource: Any) -> int:
        shape, pitches = resource.shape, (0, 0)
        if shape.kind:  # lavapipe lays out both tilings alike, and depth as it does red
            format = shape.format._replace(order=CL.R) if shape.format.is_depth else shape.format
            pitches = vulkan.linear_pitches(type(shape)(shape.size, shape.kind, format))
        return emulation.allocations.add(inner(resource), Allocation(resource.size, *pitches))

    @wraps("shares_semaphores")
    def shares_semaphores(_: Entry) -> bool:
        return True

    @wraps("new_semaphore")
    def new_semaphore(_: Entry) -> Any:
        return attach(Payload())

    @wraps("export_semaphore")
    def export_semaphore(_: Entry, semaphore: Any) -> int:
        return emulation.payloads.add(os.memfd_create("semaphore"), payloads[semaphore])

    @wraps("import_semaphore")
    def import_semaphore(_: Entry, fd: int) -> Any:
        semaphore = attach(emulation.payloads.find(fd))
        os.close(fd)
        return semaphore

    @wraps("submit")
    def submit(inner: Entry, job: Any, waits: _Points, signals: _Points) -> None:
        waits = [(s, payloads[s].next_wait() if s in payloads else n) for s, n in waits]
        signals = [(s, payloads[s].next_signal() if s in payloads else n) for s, n in signals]
        owed[job] = [(payloads[s], n) for s, n in signals if s in payloads]
        inner(job, waits, signals)

    @wraps("has_ended")
    def has_ended(inner: Entry, job: Any, seconds: float) -> bool:
        """Lavapipe may tell a job's fence a moment before its signals; they should come first."""
        if not inner(job, seconds):
            return False
        for payload, count in owed.pop(job, ()):
            while payload.count() < count:
                time.sleep(0.001)
        return True
