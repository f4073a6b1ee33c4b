"""What the emulation knows of the application's objects, and how it joins the table."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from clcheck import CL, Api, Array, Calls, CLError, Entry, Made
from clcheck_soft_sharing.answers import Refusal, require
from clcheck_soft_sharing.keeping import Conversion
from clcheck_soft_sharing.share_group import ShareGroup
from clcheck_soft_sharing.stores import Store

_Record = TypeVar("_Record")


@dataclass(frozen=True)
class SharedContext:
    """A context that was given GL properties. `group` is None if they were all NULL."""

    properties: list[int]
    group: ShareGroup | None


@dataclass
class SharedObject:
    """An ordinary CL memory object that stands for a GL store."""

    context: int
    group: ShareGroup
    store: Store
    memory: int  # what is copied to and from: the object, or the buffer behind a 1D buffer image
    conversion: Conversion | None
    source: str  # "GL" or "EGL"
    host_flags: int = 0  # CL.MEM_HOST_...
    acquired: Array | None = field(default=None, init=False)  # its bytes at the last acquire

    def blank(self) -> Array:
        """Room for the CL object's bytes."""
        if self.conversion:
            return np.zeros(math.prod(self.store.size) * self.conversion.size, np.uint8)
        return self.store.blank()

    def read_gl(self, data: Array) -> None:
        """Fill such an array from GL, in a current context of the group."""
        if self.conversion:
            data.view(np.float32)[:] = self.conversion.to_floats(self._in_gl()).ravel()
        else:
            self.store.read(data)

    def write_gl(self, data: Array) -> None:
        """Give such an array to GL."""
        if self.conversion:
            data = self.conversion.from_floats(data.view(np.float32), self._in_gl)
        self.store.write(data)

    def _in_gl(self) -> Array:
        self.store.read(data := self.store.blank())
        return data


class Counted(Generic[_Record]):
    """Records by handle. One goes with the application's last reference: addresses are reused."""

    def __init__(self, api: Api, kind: str, gone: Callable[[int, _Record], None]) -> None:
        self.records: dict[int, _Record] = {}
        self.references: dict[int, int] = {}
        self._gone = gone
        self._lock = threading.Lock()
        api.wraps(f"clRetain{kind}")(partial(self._count, +1))
        api.wraps(f"clRelease{kind}")(partial(self._count, -1))

    def add(self, handle: int, record: _Record) -> None:
        """Note a new object, with its one reference."""
        self.records[handle], self.references[handle] = record, 1

    def _count(self, change: int, inner: Entry, handle: int) -> Any:
        if handle in self.records:
            with self._lock:
                self.references[handle] += change
                last = not self.references[handle]
            if last:  # before the driver frees the address, for another thread to get
                del self.references[handle]
                self._gone(handle, self.records.pop(handle))
        return inner(handle)


class Layer:
    """`driver` and `call` reach what lies beneath; `api` is the table that is being wrapped."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.driver = api.copy()
        self.call = Calls(self.driver)  # only for calls that make nothing, as it would own that
        # A context outlives its last reference while it has queues, so it stays here until its
        # address is given to another.
        self.contexts: dict[int, SharedContext] = {}
        self.held_groups = Counted[ShareGroup](api, "Context", self._context_gone)
        self.objects = Counted[SharedObject](api, "MemObject", self._object_gone)
        self.command_types = Counted[int](api, "Event", lambda handle, kind: None)
        self.before_release: list[Callable[[], None]] = []

    def wraps(self, *names: str) -> Callable[[Entry], Entry]:
        """Like `Api.wraps`, and a `Refusal` or a `CLError` becomes the entry point's error code."""

        def install(wrapper: Entry) -> Entry:
            for name in names:
                makes = bool(self.api.signatures[name].makes)
                self.api.wraps(name)(partial(_with_codes, wrapper, makes))
            return wrapper

        return install

    def make(self, function: str, *arguments: object) -> int:
        """Have the driver make an object, which the caller must release."""
        handle, code = getattr(self.driver, function)(*arguments)
        require(code == CL.SUCCESS, code)
        return int(handle)

    def group_of(self, context: int) -> ShareGroup:
        """The share group of a context that was made from a GL context."""
        shared = self.contexts.get(context)
        if shared is None or shared.group is None:
            raise Refusal(CL.INVALID_CONTEXT)
        return shared.group

    def _context_gone(self, handle: int, group: ShareGroup) -> None:
        group.let_go()
        self._tidy()

    def _object_gone(self, handle: int, shared: SharedObject) -> None:
        if shared.memory != handle:
            self.driver.clReleaseMemObject(shared.memory)
        shared.group.let_go()
        self._tidy()

    def _tidy(self) -> None:
        for tidy in self.before_release:
            tidy()


def _with_codes(wrapper: Entry, makes: bool, *arguments: object) -> Any:
    try:
        return wrapper(*arguments)
    except (Refusal, CLError) as refusal:
        return Made(0, refusal.code) if makes else refusal.code
