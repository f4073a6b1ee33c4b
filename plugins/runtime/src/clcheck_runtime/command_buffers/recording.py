"""A command buffer, and what each revision of the extension lets a device offer."""

import ctypes
from collections.abc import Sequence

import numpy as np

from clcheck import CL, Device, Handle, Requirement, Rig, extension, predicate
from clcheck_runtime.common import ANY_ORDER, has

_NAME = "cl_khr_command_buffer"
COMMAND_BUFFERS = extension(_NAME, ">=0.9.0")  # without a revision, its prototypes are unknown
_CAPABILITIES = CL.DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR
_OUT_OF_ORDER_CAPABILITY = 1 << 3  # until 0.9.6 brought a query for queues' properties


def revision(versions: str) -> Requirement:
    """The extension has a version in this range."""
    return extension(_NAME, versions)


def capable_of(name: str) -> Requirement:
    """The device has CL_COMMAND_BUFFER_CAPABILITY_<NAME>_KHR."""
    constant = f"COMMAND_BUFFER_CAPABILITY_{name}_KHR"
    return has(f"CL_{constant}", _CAPABILITIES, getattr(CL, constant))


def _records_out_of_order(device: Device) -> int:
    if device.extension_versions[_NAME] < (0, 9, 6):
        return device.limits[_CAPABILITIES] & _OUT_OF_ORDER_CAPABILITY
    return device.limits[CL.DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR] & ANY_ORDER


RECORDS_OUT_OF_ORDER = predicate("command buffers on out-of-order queues", _records_out_of_order)


def required_bits(device: Device) -> int:
    """The properties that a command buffer's queue must have."""
    return device.limits[CL.DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR]


class CommandBuffer:
    """`handle` is the cl_command_buffer_khr, and `queue` its first queue.

    :param queues: by default a new one, with `bits` and the required properties.
    :param flags: its CL.COMMAND_BUFFER_... flags.
    """

    def __init__(self, rig: Rig, *queues: Handle, bits: int = 0, flags: int = 0) -> None:
        self._rig = rig
        queues = queues or (rig.cl.new_queue(bits | required_bits(rig.device)),)
        properties = [CL.COMMAND_BUFFER_FLAGS_KHR, flags, 0] if flags else None
        self.queue = queues[0]
        self.handle: Handle = rig.call.clCreateCommandBufferKHR(len(queues), queues, properties)

    def record(
        self,
        name: str,
        *arguments: object,
        after: Sequence[int] = (),
        queue: int | None = None,
        properties: Sequence[int] | None = None,
        mutable: ctypes.c_void_p | None = None,
    ) -> int:
        """Call clCommand<name>KHR with its own arguments, and return the command's sync point."""
        point, waits = ctypes.c_uint32(), np.array(after, np.uint32)
        ending = (len(after), waits if after else None, point, mutable)
        function = getattr(self._rig.call, f"clCommand{name}KHR")
        function(self.handle, queue, properties, *arguments, *ending)
        self.release_first()
        return point.value

    def release_first(self) -> None:
        """Release it before all that has been made so far: a kernel's arguments must outlast it."""
        self._rig.call.defer(self._rig.call.release, self.handle)

    def launch(self, kernel: int, items: int, *after: int, queue: int | None = None) -> int:
        """Record a kernel in work-groups of one."""
        return self.record("NDRangeKernel", kernel, 1, None, [items], [1], after=after, queue=queue)

    def finalize(self) -> "CommandBuffer":
        """End the recording."""
        self._rig.call.clFinalizeCommandBufferKHR(self.handle)
        return self

    def enqueue(self, *wait: int, queue: int = 0) -> Handle:
        """Enqueue it, by default on its own queues, and return the event."""
        queues = (1, [queue]) if queue else (0, None)
        return self._rig.call.enqueue("clEnqueueCommandBufferKHR", *queues, self.handle, wait=wait)

    def run(self) -> None:
        """Enqueue it and wait."""
        self._rig.cl.wait(self.enqueue())

    @property
    def state(self) -> int:
        """Its CL_COMMAND_BUFFER_STATE_KHR."""
        query = ("clGetCommandBufferInfoKHR", self.handle, CL.COMMAND_BUFFER_STATE_KHR)
        return self._rig.call.info(*query).number
