"""How the entry points of provisional extensions have changed. The registry has only the newest."""

import attrs

from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import Revision


@attrs.frozen
class Change:
    """A revision that added these parameters to the functions, or with none, the functions."""

    extension: str
    revision: Revision
    functions: tuple[str, ...]
    parameters: tuple[str, ...] = ()


_COMMAND_BUFFER = "cl_khr_command_buffer"
_RECORDING = tuple(
    name
    for name in KHRONOS.extensions[_COMMAND_BUFFER].members
    if name.startswith("clCommand") and name != "clCommandNDRangeKernelKHR"
)
CHANGES = (
    Change(_COMMAND_BUFFER, (0, 9, 4), ("clCommandSVMMemcpyKHR", "clCommandSVMMemFillKHR")),
    Change(_COMMAND_BUFFER, (0, 9, 5), _RECORDING, ("properties",)),
    Change(
        "cl_khr_command_buffer_mutable_dispatch",
        (0, 9, 2),
        ("clUpdateMutableCommandsKHR",),
        ("num_configs", "config_types"),
    ),
)


class OlderFunction(int):
    """The address of an entry point of a revision from before a change."""

    predates: Change

    def __new__(cls, address: int, predates: Change) -> "OlderFunction":
        function = super().__new__(cls, address)
        function.predates = predates
        return function
