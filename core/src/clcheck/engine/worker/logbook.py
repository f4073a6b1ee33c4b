"""A case's last calls and programs, in memory that outlives its worker."""

import fcntl
import itertools
import marshal
import mmap
import os
import struct
import zlib
from contextlib import suppress
from typing import Any

_HEAD = struct.Struct("QII")  # an entry's number, length and checksum
_START = struct.Struct("Q")  # the number of the first entry that counts

MOST_SOURCE_BYTES = 1 << 20
# How many entries each ring holds, and the bytes of one. Pages cost nothing until they are used.
_CALLS, _PROGRAMS = (256, 4096), (4, MOST_SOURCE_BYTES + 4096)
_SIZE = sum(_START.size + count * size for count, size in (_CALLS, _CALLS, _PROGRAMS))


def new_file() -> int:
    """Memory to share. Under a small `ulimit -f`, or in a Python without memfd, there is none."""
    if not hasattr(os, "memfd_create"):
        return os.open(os.devnull, os.O_RDONLY)
    descriptor = os.memfd_create("clcheck-logbook", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    with suppress(OSError):
        os.ftruncate(descriptor, _SIZE)
        fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)  # reading would be SIGBUS
    return descriptor


class Ring:
    """The last so many entries. Any thread may write."""

    def __init__(self, memory: mmap.mmap, offset: int, count: int, size: int) -> None:
        self._memory, self._offset, self._count, self._size = memory, offset, count, size
        self._first_slot = offset + _START.size
        self.end = self._first_slot + count * size
        self.next_number = itertools.count(1).__next__

    def write(self, number: int, entry: Any) -> bool:
        """False if it is too long."""
        data = marshal.dumps(entry)
        data = _HEAD.pack(number, len(data), zlib.crc32(data)) + data
        if len(data) > self._size:
            return False
        start = self._first_slot + number % self._count * self._size
        self._memory[start : start + len(data)] = data
        return True

    def clear(self) -> None:
        """What has been written no longer counts."""
        _START.pack_into(self._memory, self._offset, self.next_number())

    def read(self) -> dict[int, Any]:
        """By number, oldest first. One that a crash tore, or a driver wrote over, is left out."""
        entries, (first,) = {}, _START.unpack_from(self._memory, self._offset)
        for start in range(self._first_slot, self.end, self._size):
            number, length, checksum = _HEAD.unpack_from(self._memory, start)
            if number > first and 0 < length <= self._size:
                data = self._memory[start + _HEAD.size : start + _HEAD.size + length]
                if zlib.crc32(data) == checksum:
                    entries[number] = marshal.loads(data)
        return dict(sorted(entries.items()))


class Logbook:
    """A worker writes it, and so does not have to live to tell.

    :param descriptor: from `new_file`, in both processes. Without one, it ends with its process.
    """

    def __init__(self, descriptor: int = -1) -> None:
        try:
            memory = mmap.mmap(descriptor, _SIZE)
        except (OSError, ValueError):
            memory = mmap.mmap(-1, _SIZE)
        self.calls = Ring(memory, 0, *_CALLS)
        self.answers = Ring(memory, self.calls.end, *_CALLS)  # under the numbers of their calls
        self.programs = Ring(memory, self.answers.end, *_PROGRAMS)
