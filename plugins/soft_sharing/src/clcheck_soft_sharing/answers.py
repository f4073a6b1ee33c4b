"""How C callers are refused and answered."""

import ctypes
from typing import Any

import numpy as np

from clcheck import CL, memory_at


class Refusal(Exception):
    """Ends an emulated entry point with an error code."""

    def __init__(self, code: int) -> None:
        self.code = code


def require(condition: object, code: int) -> None:
    """Refuse with the code unless the condition holds."""
    if not condition:
        raise Refusal(code)


def answer(data: Any, size: int, value: int, size_returned: int) -> int:
    """Answer an info query with bytes or a numpy value, given its last three arguments."""
    data = data if isinstance(data, bytes) else data.tobytes()
    if value:
        if size < len(data):
            return CL.INVALID_VALUE
        ctypes.memmove(value, data, len(data))
    store(size_returned, np.uintp(len(data)))
    return CL.SUCCESS


def store(address: int, value: np.generic) -> None:
    """Write through an out-pointer, unless it is NULL."""
    if address:
        memory_at(address, value.dtype)[0] = value


def handles_at(address: int, count: int) -> list[int]:
    """A C array of handles."""
    return list(memory_at(address, np.uintp, count).tolist())
