"""OpenCL's side of semaphores. Each command is a marker behind a user event that a thread sets."""

import itertools
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clcheck import CL, Entry, Made
from clcheck_soft_sharing.answers import answer, handles_at, require, store
from clcheck_soft_sharing.vulkan.emulation import Emulation, Records, read_properties
from clcheck_soft_sharing.vulkan.payloads import Payload

_TYPE, _HANDLE = CL.SEMAPHORE_TYPE_KHR, CL.SEMAPHORE_HANDLE_OPAQUE_FD_KHR
_DEVICES, _EXPORTS = CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
_IS_LIST = {_TYPE: False, _HANDLE: False, _DEVICES: True, _EXPORTS: True}
_POLL_SECONDS = 0.0005
_FD_SIZE = 4


@dataclass(frozen=True)
class Semaphore:
    """Several may have one payload."""

    context: int
    device: int
    properties: list[int]
    exports: list[int]
    payload: Payload


def install(emulation: Emulation) -> None:
    """Serve every function of the semaphore extensions."""
    semaphores, handles = Records[Semaphore](), itertools.count(0x1000, 0x10)

    def find(handle: int) -> Semaphore:
        require(handle in semaphores, CL.INVALID_SEMAPHORE_KHR)
        return semaphores[handle]

    @emulation.serves("clCreateSemaphoreWithPropertiesKHR")
    def create(_: Entry, context: int, properties: int) -> Made:
        semaphores.add(handle := next(handles), _new(emulation, context, properties))
        return Made(handle, CL.SUCCESS)

    for verb, change in (("Retain", +1), ("Release", -1)):

        @emulation.serves(f"cl{verb}SemaphoreKHR")
        def count(_: Entry, handle: int, change: int = change) -> int:
            find(handle)
            semaphores.count(handle, change)
            return CL.SUCCESS

    @emulation.serves("clGetSemaphoreInfoKHR")
    def info(_: Entry, handle: int, name: int, *out: int) -> int:
        semaphore = find(handle)
        payload = semaphore.payload
        answers: dict[int, Any] = {
            CL.SEMAPHORE_CONTEXT_KHR: np.uintp(semaphore.context),
            CL.SEMAPHORE_REFERENCE_COUNT_KHR: np.uint32(semaphores.references[handle]),
            CL.SEMAPHORE_PROPERTIES_KHR: np.array(semaphore.properties, np.uint64),
            CL.SEMAPHORE_PAYLOAD_KHR: np.uint64(payload.count() > payload.waits),
            CL.SEMAPHORE_EXPORTABLE_KHR: np.uint32(bool(semaphore.exports)),
            _TYPE: np.uint32(CL.SEMAPHORE_TYPE_BINARY_KHR),
            _DEVICES: np.uintp(semaphore.device),
            _EXPORTS: np.array(semaphore.exports, np.uint32),
        }
        require(name in answers, CL.INVALID_VALUE)
        return answer(answers[name], *out)

    @emulation.serves("clGetSemaphoreHandleForTypeKHR")
    def export(
        _: Entry, handle: int, device: int, type: int, size: int, fd: int, size_returned: int
    ) -> int:
        semaphore = find(handle)
        require(device == semaphore.device, CL.INVALID_DEVICE)
        require(type in semaphore.exports and (not fd or size >= _FD_SIZE), CL.INVALID_VALUE)
        if fd:
            made = emulation.payloads.add(os.memfd_create("semaphore"), semaphore.payload)
            store(fd, np.int32(made))
        store(size_returned, np.uintp(_FD_SIZE))
        return CL.SUCCESS

    def checked(
        queue: int, count: int, listed: int, *events: int
    ) -> tuple[list[Payload], list[int]]:
        """A command's payloads and its wait list."""
        context, device = emulation.place_of(queue)
        require(count and listed, CL.INVALID_VALUE)
        found = [find(each) for each in handles_at(listed, count)]
        require(all(each.context == context for each in found), CL.INVALID_CONTEXT)
        require(all(each.device == device for each in found), CL.INVALID_COMMAND_QUEUE)
        return [each.payload for each in found], emulation.wait_list(context, *events[:2])

    @emulation.serves("clEnqueueSignalSemaphoresKHR")
    def signal(_: Entry, queue: int, count: int, listed: int, values: int, *events: int) -> int:
        payloads, wait = checked(queue, count, listed, *events)
        reached = emulation.enqueue("clEnqueueMarkerWithWaitList", queue, wait=wait)
        counts = [(each, each.next_signal()) for each in payloads]
        emulation.call.clFlush(queue)

        def work() -> None:
            emulation.driver.clWaitForEvents(1, [reached])
            emulation.driver.clReleaseEvent(reached)
            for payload, number in counts:
                payload.signal(number)

        return _command(emulation, queue, work, [], CL.COMMAND_SEMAPHORE_SIGNAL_KHR, events[2])

    @emulation.serves("clEnqueueWaitSemaphoresKHR")
    def wait(_: Entry, queue: int, count: int, listed: int, values: int, *events: int) -> int:
        payloads, wait = checked(queue, count, listed, *events)
        counts = [(each, each.next_wait()) for each in payloads]

        def work() -> None:
            while any(payload.count() < number for payload, number in counts):
                time.sleep(_POLL_SECONDS)

        return _command(emulation, queue, work, wait, CL.COMMAND_SEMAPHORE_WAIT_KHR, events[2])


def _new(emulation: Emulation, context: int, properties: int) -> Semaphore:
    of_context = emulation.devices_of(context)
    require(properties, CL.INVALID_VALUE)
    words, values = read_properties(properties, _IS_LIST)
    require(_TYPE in values, CL.INVALID_VALUE)
    require(values[_TYPE] == CL.SEMAPHORE_TYPE_BINARY_KHR, CL.INVALID_PROPERTY)
    require(_DEVICES in values or len(of_context) == 1, CL.INVALID_PROPERTY)
    devices, exports = values.get(_DEVICES, of_context), values.get(_EXPORTS, [])
    require(len(devices) == 1 and devices[0] in of_context, CL.INVALID_DEVICE)
    require(not (_HANDLE in values and _EXPORTS in values), CL.INVALID_OPERATION)
    require(len(exports) <= 1, CL.INVALID_VALUE)
    require(set(exports) <= {_HANDLE}, CL.INVALID_PROPERTY)
    payload = Payload()
    if _HANDLE in values:
        payload = emulation.payloads.find(values[_HANDLE])
        os.close(values[_HANDLE])
    return Semaphore(context, devices[0], words, exports, payload)


def _command(
    emulation: Emulation, queue: int, work: Callable[[], None], wait: list[int], type: int, out: int
) -> int:
    """Enqueue a command that ends once its wait list has, and a thread has done the work."""
    done = emulation.make("clCreateUserEvent", emulation.place_of(queue)[0])
    code = emulation.conclude(queue, [*wait, done], type, out)

    def run() -> None:
        try:
            work()
        finally:
            emulation.driver.clSetUserEventStatus(done, CL.COMPLETE)
            emulation.driver.clReleaseEvent(done)

    threading.Thread(target=run, name="semaphore", daemon=True).start()
    return code
