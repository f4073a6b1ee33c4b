"""Texels on the host: one row for each, with x running fastest.

A large image repeats its first `PERIOD` texels. Only those are drawn at random and converted, and
the rest is compared with them at the speed of memory. The period is a prime, so no wrong pitch,
tile or layer lines up with it.
"""

import math
from threading import Timer

import numpy as np
from numpy.typing import DTypeLike

from clcheck import Array
from clcheck_gl_images.targets import Size

PERIOD = 16_411
POISON = 0xA5  # in every byte of a result, until the driver writes it
_SMALL = 1 << 20  # bytes
_IDLE_SECONDS = 3


class _Arena:
    """Memory for one large array at a time: touching fresh pages costs more than a whole check.

    It is given back once it has lain idle, or the worker would hold it through every later family.
    """

    def __init__(self) -> None:
        self._bytes: Array | None = None
        self._expiry: Timer | None = None

    def array(self, count: int, columns: int, dtype: DTypeLike) -> Array:
        size = count * columns * np.dtype(dtype).itemsize
        memory = self._large(size) if size > _SMALL else np.empty(size, np.uint8)
        memory[:_SMALL] = POISON
        return memory.view(dtype).reshape(count, columns)

    def _large(self, size: int) -> Array:
        if self._expiry:
            self._expiry.cancel()
        memory = self._bytes
        if memory is None or len(memory) < size:
            memory = self._bytes = np.empty(1 << (size - 1).bit_length(), np.uint8)
        self._expiry = Timer(_IDLE_SECONDS, setattr, (self, "_bytes", None))
        self._expiry.daemon = True
        self._expiry.start()
        return memory[:size]


_arena = _Arena()


def period_of(size: Size) -> int:
    """How many distinct texels an image of this size gets."""
    return min(math.prod(size), PERIOD)


def blank(size: Size, columns: int, dtype: DTypeLike) -> Array:
    """Room for an image. A large one is valid until the next is asked for."""
    return _arena.array(math.prod(size), columns, dtype)


def region_rows(size: Size, origin: Size, region: Size) -> Array:
    """The rows that a region takes up in an image of this size."""
    window = [slice(start, start + side) for start, side in zip(origin, region, strict=True)]
    return np.arange(math.prod(size)).reshape(size[::-1])[*window[::-1]].ravel()
