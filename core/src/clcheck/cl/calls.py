"""Calls that must succeed, and the ownership of what they make."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from clcheck.cl.allocations import ALLOCATORS
from clcheck.cl.answers import Answer, CLError
from clcheck.cl.api import Api, Entry
from clcheck.cl.arguments import to_c
from clcheck.cl.constants import CL
from clcheck.cl.generated.entry_points import CheckedEntryPoints
from clcheck.cl.handles import Handle, Pointer
from clcheck.cl.pyopencl_errors import as_failure
from clcheck.cl.recording import WrongPointer, demand
from clcheck.cl.signatures import object_kinds
from clcheck.outcomes import Failure

__all__ = ["Answer", "CLError", "Calls", "Handle"]

# The specification has commands hold these for as long as they need them. Memory is not held, and
# with an extension's objects we take no chance.
_HELD_BY_COMMANDS = frozenset(
    ("Device", "Context", "CommandQueue", "MemObject", "Sampler", "Program", "Kernel", "Event")
)


class Calls(CheckedEntryPoints):
    """`call.clCreateBuffer(...)` takes the raw arguments, and raises `CLError` for an error code.

    It returns the `Handle` or `Pointer` that was made, if any, and releases it when the current
    scope ends.

    :param raw: the table to call through.
    """

    def __init__(self, raw: Api) -> None:
        self.raw = raw
        self._cleanup = ExitStack()
        self._unfinished: list[Handle] = []  # user events and queues
        self._unheld_count = 0  # of objects so far that must outlast the commands that use them

    def __getattr__(self, name: str) -> Entry:
        raw = self.raw
        getattr(raw, name)

        def call(*arguments: object) -> Any:
            answer, signature = getattr(raw, name)(*arguments), raw.signatures[name]
            if signature.makes:
                answer, code = answer
            elif signature.result == "cl_int":
                answer, code = None, answer
            else:
                code = CL.SUCCESS
            if code != CL.SUCCESS:
                raise CLError(name, code)
            if signature.makes or signature.c_result is ctypes.c_void_p:
                return self._take(name, arguments, answer)
            return answer

        setattr(self, name, call)
        return call

    def info(self, function: str, *arguments: object) -> Answer:
        """Query the size, then the value: `info("clGetEventInfo", event, CL.EVENT_CONTEXT)`.

        :param function: a `clGet...Info` entry point.
        :param arguments: all but its last three.
        """
        size = ctypes.c_size_t()
        getattr(self, function)(*arguments, 0, None, size)
        value = ctypes.create_string_buffer(size.value)
        if size.value:
            getattr(self, function)(*arguments, size.value, value, None)
        return Answer(value.raw)

    def enqueue(self, function: str, *arguments: object, wait: Sequence[int] = ()) -> Handle:
        """Enqueue a command and return its event.

        :param function: a `clEnqueue...` entry point.
        :param arguments: all but its last three.
        :param wait: the events that it waits for.
        """
        event = ctypes.c_void_p()
        getattr(self, function)(*arguments, len(wait), list(wait) or None, event)
        if not event.value:
            demand(WrongPointer(function, is_null=True))
            raise Failure(f"{function}: expected an event, got NULL")
        return self.own(event.value, "Event")

    def own(self, value: int, kind: str) -> Handle:
        """Take over one reference to an object that a raw call made.

        :param value: the object.
        :param kind: as in the name of its release function.
        """
        handle = Handle(value, kind)
        self._unheld_count += kind not in _HELD_BY_COMMANDS
        self.defer(self.release, handle)
        return handle

    def release(self, handle: Handle) -> None:
        """Give an owned reference back, or free an allocation, before its scope ends.

        :param handle: what a call made. As in C, no command may still use an allocation.
        """
        if isinstance(handle, Pointer):
            self._free(handle)
        elif not handle.released:
            handle.released = True
            getattr(self, f"clRelease{handle.kind}")(handle)

    def defer(self, function: Callable[..., object], *arguments: object) -> None:
        """Call a function when the current scope ends; the last deferred is the first called.

        :param function: what to call.
        :param arguments: what to call it with.
        """
        self._cleanup.callback(function, *arguments)

    def finish_before_release(self, handle: Handle) -> None:
        """Complete a user event, or finish a queue, before anything is released.

        :param handle: one that a raw call made, or that another owner has.
        """
        if not any(handle is known for known in self._unfinished):
            self._unfinished = [each for each in self._unfinished if not each.released] + [handle]

    settles = finish_before_release  # its first name

    @contextmanager
    def owned_by(self, cleanup: ExitStack) -> Iterator[None]:
        """Leave it to another owner to release what is made inside.

        :param cleanup: that owner.
        """
        outer, self._cleanup = self._cleanup, cleanup
        try:
            yield
        finally:
            self._cleanup = outer

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Release what was made inside, at the end: for loops that would pile objects up."""
        outer_cleanup, outer, unheld = self._cleanup, list(self._unfinished), self._unheld_count

        def end(has_failed: bool) -> None:
            self._complete_events(but=outer)
            made_unheld = self._unheld_count != unheld
            if not (has_failed or made_unheld):
                return
            if not self._open_events():  # else a queue may be waiting for the case itself
                self._finish_queues()
            elif made_unheld:
                outer_cleanup.push(cleanup.pop_all())

        with ExitStack() as cleanup, self.owned_by(cleanup):
            try:
                yield
            except Exception as error:
                end(has_failed=True)
                if failure := as_failure(error):
                    raise failure from None
                raise
            end(has_failed=False)

    def close(self) -> None:
        """Let every command finish, then release everything."""
        with self._cleanup:
            if self._unfinished:
                self._complete_events()
                self._finish_queues()
                self._unfinished = []

    def _take(self, name: str, arguments: Sequence[object], value: int) -> int:
        """Own the pointer that a call gave, if it is something to release."""
        signature = self.raw.signatures[name]
        if not value and (signature.makes or not name.startswith("clGet")):  # a look-up may fail
            demand(WrongPointer(name, is_null=True))
            code = " with CL_SUCCESS" if signature.makes else ""
            raise Failure(f"{name}: expected a pointer{code}, got NULL")
        if allocator := ALLOCATORS.get(name):
            pointer = self.raw._allocations[value] = Pointer(value, allocator.set_by)
            pointer.context = to_c(arguments[0], "cl_context", self.raw.registry, [])
            pointer.freed_by = allocator.freed_by
            self._unheld_count += 1
            if signature.is_freed:
                self.defer(self._free, pointer)
            return pointer
        kind = signature.makes or object_kinds(self.raw.registry).get(signature.result, "address")
        if kind == "address" or (not signature.makes and name.startswith("clGet")):
            return int(value)
        handle = self.own(value, kind)
        if signature.must_finish or kind == "CommandQueue":
            self.finish_before_release(handle)
        return handle

    def _free(self, pointer: Pointer) -> None:
        if not pointer.freed_by:
            raise ValueError("only the pointer that an allocation returned can be released")
        if self.raw._allocations.get(pointer) is pointer:
            del self.raw._allocations[pointer]
        if not pointer.released:
            pointer.released = True
            options = [0] * (len(self.raw.signatures[pointer.freed_by].letters) - 2)
            getattr(self, pointer.freed_by)(pointer.context, *options, pointer)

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
