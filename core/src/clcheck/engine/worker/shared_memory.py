"""Follows the allocations that the host reads and writes without any call."""

import ctypes
from collections.abc import Mapping, Sequence

from clcheck.cl.allocations import FREES, addresses_freed
from clcheck.cl.constants import CL
from clcheck.cl.recording import Block

_ALWAYS_SHARED = ("clHostMemAllocINTEL", "clSharedMemAllocINTEL")
_MOST_BYTES = 1 << 20  # of one


class SharedMemory:
    """What changes between a `clFinish` and the next call, the host has stored."""

    def __init__(self) -> None:
        self._sizes: dict[int, int] = {}
        self._at_rest: list[Block] = []

    def stores(self) -> list[Block]:
        """Before a call: the allocations that the host has changed."""
        earlier, self._at_rest = self._at_rest, []
        now = [_read(each.address, len(each.data)) for each in earlier]
        return [new for old, new in zip(earlier, now, strict=True) if new != old]

    def forget(self, name: str, arguments: Sequence[int]) -> None:
        """Before a call: what it may free is not read again."""
        if name == "clReleaseContext":
            self._sizes.clear()
        for address in addresses_freed(name, arguments) if name in FREES else ():
            self._sizes.pop(address, None)

    def after(self, name: str, given: Mapping[str, int], made: int) -> list[Block]:
        """After a call: the allocations, if the host may now look at them."""
        is_fine = name == "clSVMAlloc" and given["flags"] & CL.MEM_SVM_FINE_GRAIN_BUFFER
        if made and (is_fine or name in _ALWAYS_SHARED) and given["size"] <= _MOST_BYTES:
            self._sizes[made] = given["size"]
        if name == "clFinish":
            self._at_rest = [_read(*each) for each in list(self._sizes.items())]
        return self._at_rest


def _read(address: int, size: int) -> Block:
    return Block(address, ctypes.string_at(address, size))
