"""What the emulation knows, and what its commands have in common."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from clcheck import CL, Api, Calls, CLError, Entry, Made, memory_at
from clcheck_soft_sharing.answers import Refusal, answer, handles_at, require, store

_Record = TypeVar("_Record")


class Exports(Generic[_Record]):
    """What each exported file stands for. Any descriptor of the file finds it."""

    def __init__(self) -> None:
        self._records: dict[tuple[int, int], _Record] = {}

    def add(self, fd: int, record: _Record) -> int:
        """Note a descriptor, and return it."""
        status = os.fstat(fd)
        self._records[status.st_dev, status.st_ino] = record
        return fd

    def find(self, fd: int) -> _Record:
        """Any other number is an invalid value of its property."""
        try:
            status = os.fstat(fd)
            return self._records[status.st_dev, status.st_ino]
        except (OSError, OverflowError, KeyError):
            raise Refusal(CL.INVALID_PROPERTY) from None


class Records(dict[int, _Record]):
    """Records by handle. One goes with the application's last reference: addresses are reused."""

    def __init__(self, gone: Callable[[_Record], object] = lambda record: None) -> None:
        super().__init__()
        self.references: dict[int, int] = {}
        self._gone = gone

    def add(self, handle: int, record: _Record) -> None:
        """Note a new object, with its one reference."""
        self[handle], self.references[handle] = record, 1

    def count(self, handle: int, change: int) -> None:
        """Note a retain or a release."""
        if handle in self:
            self.references[handle] += change
            if not self.references[handle]:
                del self.references[handle]
                self._gone(self.pop(handle))


class Emulation:
    """`driver` and `call` reach what lies beneath it."""

    def __init__(self, driver: Api) -> None:
        self.driver = driver
        self.call = Calls(driver)  # only for calls that make nothing, as it would own that
        self.uuid = b""  # lavapipe's, once Vulkan has listed it
        self.allocations = Exports[Any]()
        self.payloads = Exports[Any]()
        self.imports = Records[Any](lambda record: os.close(record.fd))
        self._command_types = Records[int]()
        self._handlers: dict[str, Entry] = {"clGetEventInfo": self._event_info}
        self._count("Event", self._command_types)
        self._count("MemObject", self.imports)

    def serves(self, *names: str) -> Callable[[Entry], Entry]:
        """Like `Api.wraps`. A `Refusal` or a `CLError` becomes the entry point's error code."""

        def install(handler: Entry) -> Entry:
            self._handlers.update(dict.fromkeys(names, handler))
            return handler

        return install

    def serve(self, name: str, inner: Entry, *arguments: int) -> Any:
        """Make a call of the application's."""
        try:
            return self._handlers[name](inner, *arguments)
        except (Refusal, CLError) as refusal:
            return Made(0, refusal.code) if self.driver.signatures[name].makes else refusal.code

    def make(self, function: str, *arguments: object) -> int:
        """Have the driver make an object, which the caller must release."""
        handle, code = getattr(self.driver, function)(*arguments)
        require(code == CL.SUCCESS, code)
        return int(handle)

    def enqueue(self, function: str, *arguments: object, wait: Sequence[int]) -> int:
        """Enqueue a command of the driver's, and return its event for the caller to release."""
        event = ctypes.c_void_p()
        getattr(self.call, function)(*arguments, len(wait), list(wait) or None, event)
        return event.value or 0

    def devices_of(self, context: int) -> list[int]:
        """A context's devices."""
        require(context, CL.INVALID_CONTEXT)
        devices = self.call.info("clGetContextInfo", context, CL.CONTEXT_DEVICES)
        return list(devices.array().tolist())

    def place_of(self, queue: int) -> tuple[int, int]:
        """A queue's context and device."""
        require(queue, CL.INVALID_COMMAND_QUEUE)
        context, device = (
            self.call.info("clGetCommandQueueInfo", queue, name).number
            for name in (CL.QUEUE_CONTEXT, CL.QUEUE_DEVICE)
        )
        return context, device

    def wait_list(self, context: int, count: int, address: int) -> list[int]:
        """A command's wait list, checked."""
        require(bool(count) == bool(address), CL.INVALID_EVENT_WAIT_LIST)
        events = handles_at(address, count)
        require(all(events), CL.INVALID_EVENT_WAIT_LIST)
        for event in events:
            own = self.call.info("clGetEventInfo", event, CL.EVENT_CONTEXT).number
            require(own == context, CL.INVALID_CONTEXT)
            require(self.status(event) >= 0, CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return events

    def status(self, event: int) -> int:
        """An event's execution status."""
        return self.call.info("clGetEventInfo", event, CL.EVENT_COMMAND_EXECUTION_STATUS).signed

    def conclude(self, queue: int, wait: Sequence[int], type: int, address: int) -> int:
        """End a command with a marker, whose event the application takes for the command's."""
        event = self.enqueue("clEnqueueMarkerWithWaitList", queue, wait=wait)
        if address:
            self._command_types.add(event, type)
            store(address, np.uintp(event))
        else:
            self.call.clReleaseEvent(event)
        return CL.SUCCESS

    def _event_info(self, inner: Entry, event: int, name: int, *out: int) -> Any:
        if name == CL.EVENT_COMMAND_TYPE and event in self._command_types:
            return answer(np.uint32(self._command_types[event]), *out)
        return inner(event, name, *out)

    def _count(self, kind: str, records: Records[Any]) -> None:
        for verb, change in (("Retain", +1), ("Release", -1)):

            def count(inner: Entry, handle: int, change: int = change) -> Any:
                records.count(handle, change)
                return inner(handle)

            self._handlers[f"cl{verb}{kind}"] = count


def read_properties(address: int, is_list: Mapping[int, bool]) -> tuple[list[int], dict[int, Any]]:
    """All the words of a property list, and each name's value.

    :param is_list: for each name that is known, whether its value is a list that ends with 0.
    """
    words: list[int] = []

    def take() -> int:
        words.append(int(memory_at(address + 8 * len(words), np.uint64)[0]))
        return words[-1]

    values: dict[int, Any] = {}
    while name := take():
        require(name in is_list and name not in values, CL.INVALID_PROPERTY)
        values[name] = list(iter(take, 0)) if is_list[name] else take()
    return words, values
