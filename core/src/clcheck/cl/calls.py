"""Calls that must succeed, and the ownership of what they make."""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clcheck.cl.api import Api, Entry
from clcheck.cl.constants import CL, name_of
from clcheck.outcomes import Failure

_EXHAUSTED = (
    CL.DEVICE_NOT_AVAILABLE,
    CL.MEM_OBJECT_ALLOCATION_FAILURE,
    CL.OUT_OF_RESOURCES,
    CL.OUT_OF_HOST_MEMORY,
)


class Handle(int):
    """An OpenCL object. `kind` is as in the name of its release function: "MemObject", "Event"."""

    kind: str
    released = False

    def __new__(cls, value: int, kind: str) -> "Handle":
        handle = super().__new__(cls, value)
        handle.kind = kind
        return handle


class CLError(Failure):
    """A valid call that the driver refused."""

    def __init__(self, function: str, code: int, log: str = "") -> None:
        message = f"{function}: expected CL_SUCCESS, got {name_of(code)}"
        symptom = f"{function} gave {name_of(code)}"
        super().__init__(f"{message}\n{log}" if log else message, symptoms=[symptom])
        self.code = code

    @property
    def concerns_the_device(self) -> bool:
        """Whether the code speaks of the device or the process, and may so outlast the context."""
        return self.code in _EXHAUSTED or not name_of(self.code).startswith("CL_")


class Answer(bytes):
    """The bytes that an info query returned."""

    @property
    def number(self) -> int:
        """As an unsigned integer, a bit field or a handle."""
        return int.from_bytes(self, sys.byteorder)

    @property
    def signed(self) -> int:
        """As a signed integer."""
        return int.from_bytes(self, sys.byteorder, signed=True)

    @property
    def text(self) -> str:
        """As a string, up to its terminator."""
        return self.partition(b"\0")[0].decode(errors="backslashreplace")

    def array(self, dtype: DTypeLike = np.uintp) -> NDArray[Any]:
        """As an array, by default of sizes or handles."""
        size = np.dtype(dtype).itemsize
        if len(self) % size:
            raise Failure(f"expected an array of {size}-byte elements, got {len(self)} bytes")
        return np.frombuffer(self, dtype)


class Calls:
    """`call.clCreateBuffer(...)` takes the raw arguments, and raises `CLError` for an error code.

    It returns the `Handle` that was made, if any, and releases it when the current scope ends.
    """

    def __init__(self, raw: Api) -> None:
        self.raw = raw
        self._cleanup = ExitStack()
        self._unfinished: list[Handle] = []  # user events and queues

    def __getattr__(self, name: str) -> Entry:
        getattr(self.raw, name)
        makes = self.raw.signatures[name].makes

        def call(*arguments: object) -> int | None:
            answer = getattr(self.raw, name)(*arguments)
            code = answer.code if makes else answer
            if code != CL.SUCCESS:
                raise CLError(name, code)
            if not makes:
                return None
            if not answer.handle:
                raise Failure(f"{name}: expected a pointer with CL_SUCCESS, got NULL")
            if makes == "address":
                return int(answer.handle)
            handle = self.own(answer.handle, makes)
            if makes == "CommandQueue" or name == "clCreateUserEvent":
                self.settles(handle)
            return handle

        setattr(self, name, call)
        return call

    def info(self, function: str, *arguments: object) -> Answer:
        """Query the size, then the value: `info("clGetEventInfo", event, CL.EVENT_CONTEXT)`."""
        size = ctypes.c_size_t()
        getattr(self, function)(*arguments, 0, None, size)
        value = ctypes.create_string_buffer(size.value)
        if size.value:
            getattr(self, function)(*arguments, size.value, value, None)
        return Answer(value.raw)

    def enqueue(self, function: str, *arguments: object, wait: Sequence[int] = ()) -> Handle:
        """Call a `clEnqueue...` function, less its last three arguments, and return its event."""
        event = ctypes.c_void_p()
        getattr(self, function)(*arguments, len(wait), list(wait) or None, event)
        if not event.value:
            raise Failure(f"{function}: expected an event, got NULL")
        return self.own(event.value, "Event")

    def own(self, value: int, kind: str) -> Handle:
        """Take over one reference to an object that a raw call made."""
        handle = Handle(value, kind)
        self.defer(self.release, handle)
        return handle

    def release(self, handle: Handle) -> None:
        """Give an owned reference back before its scope ends."""
        if not handle.released:
            handle.released = True
            getattr(self, f"clRelease{handle.kind}")(handle)

    def defer(self, function: Callable[..., object], *arguments: object) -> None:
        """Call the function when the current scope ends; the last deferred is the first called."""
        self._cleanup.callback(function, *arguments)

    def settles(self, handle: Handle) -> None:
        """Complete this user event, or finish this queue, before anything is released."""
        if not any(handle is known for known in self._unfinished):
            self._unfinished = [each for each in self._unfinished if not each.released] + [handle]

    @contextmanager
    def owned_by(self, cleanup: ExitStack) -> Iterator[None]:
        """Leave it to `cleanup` to release what is made inside."""
        outer, self._cleanup = self._cleanup, cleanup
        try:
            yield
        finally:
            self._cleanup = outer

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Release what was made inside, at the end: for loops that would pile objects up."""
        outer = list(self._unfinished)
        with ExitStack() as cleanup, self.owned_by(cleanup):
            try:
                yield
            except Exception:
                self._complete_events(but=outer)
                if not self._open_events():  # else a queue may be waiting for the case itself
                    self._finish_queues()
                raise
            self._complete_events(but=outer)

    def close(self) -> None:
        """Let every command finish, then release everything."""
        with self._cleanup:
            self._complete_events()
            self._finish_queues()
            self._unfinished = []

    # These ignore error codes: the case may have failed a command on purpose.

    def _open_events(self, but: Sequence[Handle] = ()) -> list[Handle]:
        def is_open(event: Handle) -> bool:
            status = ctypes.c_int32()
            self.raw.clGetEventInfo(event, CL.EVENT_COMMAND_EXECUTION_STATUS, 4, status, None)
            return status.value > CL.COMPLETE

        events = (each for each in self._live("Event") if not any(each is old for old in but))
        return list(filter(is_open, events))

    def _complete_events(self, but: Sequence[Handle] = ()) -> None:
        for event in self._open_events(but):
            self.raw.clSetUserEventStatus(event, CL.COMPLETE)

    def _finish_queues(self) -> None:
        for function in (self.raw.clFlush, self.raw.clFinish):
            for queue in self._live("CommandQueue"):
                function(queue)

    def _live(self, kind: str) -> list[Handle]:
        return [each for each in self._unfinished if each.kind == kind and not each.released]
