"""What a worker notes down for `clcheck repro`: its calls, and what a failed check demanded."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clcheck.cl.registry import Registry

if TYPE_CHECKING:
    from clcheck.cl.device import Device


class Block(NamedTuple):
    """Host memory that a call was given, as it then was. `struct` is its C type, if it is one."""

    address: int
    data: bytes
    dtype: str = "u1"
    struct: str = ""

    def has(self, address: int) -> bool:
        """Whether the address lies in it."""
        return self.address <= address < self.address + max(len(self.data), 1)


class Began(NamedTuple):
    """A process has its device. `registry` is there if plugins have declared anything."""

    platform: int
    device: int
    description: "Device"
    registry: Registry | None


class Called(NamedTuple):
    """A call is about to be made. It `must_succeed` if its caller will not see its code."""

    thread: int
    function: str
    arguments: tuple[Any, ...]
    blocks: list[Block]
    subcase: str
    must_succeed: bool


class Answered(NamedTuple):
    """The thread's call has returned. `written` is the memory that the driver may have changed."""

    thread: int
    answer: Any
    written: list[Block]


class Stored(NamedTuple):
    """Since the last call, the host has written to an allocation that it shares with the device."""

    block: Block


class WrongCode(NamedTuple):
    """A call gave `got`. `function` is its name, if known, and `handle` what it made."""

    got: int
    accepted: tuple[int, ...]
    function: str = ""
    handle: int = 0


class WrongValue(NamedTuple):
    """The element `got.flat[place]`, which lay at `address`, should be from `low` to `high`.

    Without bounds it may be anything else. That holds where the `premise` is as it was here.
    """

    got: np.ndarray[Any, Any]
    place: int
    address: int
    low: Any
    high: Any
    has_signed_zero: bool = False
    premise: "WrongValue | None" = None


class WrongPointer(NamedTuple):
    """A call's pointer or event should have been NULL, or if it `is_null`, should not."""

    function: str
    is_null: bool


class WrongText(NamedTuple):
    """The last launch printed `got`. Without `expected`, it may print anything else."""

    got: bytes
    expected: bytes | None


class Failed(NamedTuple):
    """The case has failed for the first time, in a sub-case that began at the time `since`."""

    message: str
    since: int
    is_a_childs_death: bool


Demand = WrongCode | WrongValue | WrongPointer | WrongText
Note = Began | Called | Answered | Stored | Demand | Failed

listeners: list[Callable[[Demand], None]] = []
"""Told of each check that fails. There is none unless the process is being recorded."""


def demand(what: Demand) -> None:
    """Tell the listeners."""
    for listener in listeners:
        listener(what)
