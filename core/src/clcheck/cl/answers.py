"""What a driver answers: the value of a query, or an error code."""

import re
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clcheck.cl.constants import CL, lasting_name_of_code, name_of
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.recording import WrongCode, demand
from clcheck.cl.registry import ERROR_CODE, Revision
from clcheck.harms import Harm
from clcheck.outcomes import Failure

_OF_THE_DEVICE = (
    CL.DEVICE_NOT_AVAILABLE,
    CL.MEM_OBJECT_ALLOCATION_FAILURE,
    CL.OUT_OF_RESOURCES,
    CL.OUT_OF_HOST_MEMORY,
    CL.CONTEXT_TERMINATED_KHR,
    CL.COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM,
)
_DOCUMENTED = {KHRONOS.constants[n] for n in KHRONOS.groups[ERROR_CODE] if "RESERVED" not in n}
_NAME_VERSION_SIZE = 68  # cl_name_version: a packed version, then 64 characters
_REFUSAL = "expected CL_SUCCESS, got "


class CLError(Failure):
    """A valid call that the driver refused.

    :param function: the entry point.
    :param code: what it gave.
    :param log: further lines for the message.
    """

    def __init__(self, function: str, code: int, log: str = "") -> None:
        message = f"{function}: {_REFUSAL}{name_of(code, ERROR_CODE)}"
        symptom = f"{function} gave {lasting_name_of_code(code)}"
        super().__init__(
            f"{message}\n{log}" if log else message, symptoms=[symptom], harm=Harm.REFUSED
        )
        self.code = code
        demand(WrongCode(code, (CL.SUCCESS,), function))

    @property
    def concerns_the_device(self) -> bool:
        """Whether the code speaks of the device or the process, and may so outlast the context."""
        return self.code in _OF_THE_DEVICE or self.code not in _DOCUMENTED


def as_in_symptoms(message: str) -> str:
    """A message that quotes a `CLError`, with the code as that error's own symptom has it."""

    def code(found: re.Match[str]) -> str:
        value = KHRONOS.constants.get(found[0])
        return found[0] if value is None else name_of(int(value))

    return re.sub(rf"(?<={_REFUSAL})CL_\w+", code, message)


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
        """As an array, by default of sizes or handles.

        :param dtype: the elements' type; a struct's is `rig.raw.registry.c_type(name)`.
        """
        size = np.dtype(dtype).itemsize
        if len(self) % size:
            raise Failure(f"expected an array of {size}-byte elements, got {len(self)} bytes")
        return np.frombuffer(self, dtype)

    @property
    def name_versions(self) -> list[tuple[str, Revision]]:
        """As an array of cl_name_version: each name with its major, minor and patch version."""
        entries = []
        for start in range(0, len(self), _NAME_VERSION_SIZE):
            packed = Answer(self[start : start + 4]).number
            name = Answer(self[start + 4 : start + _NAME_VERSION_SIZE]).text
            entries.append((name, (packed >> 22, packed >> 12 & 0x3FF, packed & 0xFFF)))
        return entries
