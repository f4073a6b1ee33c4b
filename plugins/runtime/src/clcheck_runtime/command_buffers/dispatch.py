"""A recorded kernel that tells what it was given, and updates of it."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen

from clcheck import CL, Local, Requirement, Rig
from clcheck_runtime.command_buffers.recording import CommandBuffer
from clcheck_runtime.common import expect_holds, has, kernel

CONFIG = CL.STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
FIELDS = CL.MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR


def field_bit(field: str) -> int:
    """CL_MUTABLE_DISPATCH_<FIELD>_KHR."""
    return int(getattr(CL, f"MUTABLE_DISPATCH_{field}_KHR"))


def updates(*fields: str) -> list[Requirement]:
    """The device can update these fields."""
    query = CL.DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR
    return [has(f"CL_MUTABLE_DISPATCH_{field}_KHR", query, field_bit(field)) for field in fields]


@frozen
class Range:
    """What the kernel `report` is given."""

    value: int = 7
    offset: int = 2
    size: int = 8
    local: int = 2


class Dispatch:
    """A recorded `report` with a buffer of its own. `command` is its mutable handle."""

    def __init__(self, rig: Rig, commands: CommandBuffer, properties: Sequence[int] = ()) -> None:
        self._cl, self._blank, first = rig.cl, np.zeros((32, 4), np.uint32), Range()
        self.out, handle = rig.cl.buffer(self._blank), ctypes.c_void_p()
        self.kernel = kernel(rig.cl, "report", self.out, np.uint32(first.value), Local(16))
        ranges = (1, [first.offset], [first.size], [first.local])
        more: dict[str, Any] = {"properties": list(properties) or None, "mutable": handle}
        commands.record("NDRangeKernel", self.kernel, *ranges, **more)
        self.command = handle.value or 0

    def expect(self, range: Range | None, out: int = 0, what: str = "the output") -> None:
        """Check what the last run wrote, if anything, and clear that."""
        expected = self._blank.copy()
        if range:
            row = (range.value, range.offset, range.size, range.local)
            expected[range.offset : range.offset + range.size] = row
        expect_holds(self._cl, out or self.out, expected, what)
        self._cl.write(out or self.out, self._blank)
        self._cl.finish()


def mutable_buffer(rig: Rig, flags: int = 0) -> CommandBuffer:
    """A command buffer that can be updated."""
    return CommandBuffer(rig, flags=CL.COMMAND_BUFFER_MUTABLE_KHR | flags)


def config(rig: Rig, command: int, **members: Any) -> Any:
    """An update of one command."""
    return rig.raw.struct("cl_mutable_dispatch_config_khr", command=command, **members)


def argument(index: int, value: Any) -> dict[str, Any]:
    """The members of a `config` that set an argument to a numpy scalar."""
    return {"num_args": 1, "arg_list": [(index, value.nbytes, np.array([value]))]}


def update(rig: Rig, commands: CommandBuffer, *configs: Any) -> None:
    """Apply configs in one call."""
    types = [CONFIG] * len(configs)
    rig.call.clUpdateMutableCommandsKHR(commands.handle, len(configs), types, list(configs))
    commands.release_first()
