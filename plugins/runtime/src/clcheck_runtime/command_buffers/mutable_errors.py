"""The errors of cl_khr_command_buffer_mutable_dispatch."""

from typing import Any, NamedTuple

import numpy as np

from clcheck import CL
from clcheck.kit.errors import CallTable, Fixture, fixture
from clcheck_runtime.command_buffers.dispatch import (
    CONFIG,
    FIELDS,
    Dispatch,
    argument,
    config,
    field_bit,
    mutable_buffer,
    updates,
)
from clcheck_runtime.command_buffers.recording import CommandBuffer
from clcheck_runtime.common import UNKNOWN
from clcheck_runtime.tables import add_query

TABLE, _BAD = CallTable(*updates("ARGUMENTS")), CL.INVALID_VALUE


class _Recorded(NamedTuple):
    commands: int
    command: int


def _record(fixtures: Any, is_finalized: bool = True) -> _Recorded:
    """A command of which only the arguments can be updated."""
    commands = mutable_buffer(fixtures.rig)
    dispatch = Dispatch(fixtures.rig, commands, [FIELDS, field_bit("ARGUMENTS"), 0])
    if is_finalized:
        commands.finalize()
    return _Recorded(commands.handle, dispatch.command)


_usual, _second = fixture(_record), fixture(_record)


def _of(recorded: Fixture[_Recorded] = _usual, **members: Any) -> dict[str, Any]:
    """The arguments for an update of a command."""

    def make(fixtures: Any) -> Any:
        return config(fixtures.rig, **{"command": fixtures.get(recorded).command, **members})

    commands = fixture(lambda f: f.get(recorded).commands, null=CL.INVALID_COMMAND_BUFFER_KHR)
    return {"commands": commands, "configs": [fixture(make)]}


_valid = _of(**argument(1, np.uint32(9)))
_call = TABLE.call(
    "clUpdateMutableCommandsKHR",
    commands=_valid["commands"],
    count=1,
    types=[CONFIG],
    configs=_valid["configs"],
)
_call.refuses("not_finalized", CL.INVALID_OPERATION, **_of(fixture(_record, False)))
_call.refuses(
    "not_mutable",
    CL.INVALID_OPERATION,
    commands=lambda rig: CommandBuffer(rig).finalize().handle,
    count=0,
    types=None,
    configs=None,
)
_call.refuses("null_types", _BAD, types=None)
_call.refuses("null_configs", _BAD, configs=None)
_call.refuses("lists_without_count", _BAD, count=0)
_call.refuses("unknown_type", _BAD, types=[UNKNOWN])
_call.refuses("null_in_configs", _BAD, configs=[None])
_call.refuses("null_command", CL.INVALID_MUTABLE_COMMAND_KHR, **_of(command=None))
_call.refuses("foreign_command", CL.INVALID_MUTABLE_COMMAND_KHR, configs=_of(_second)["configs"])
_call.refuses("other_dimensions", CL.INVALID_OPERATION, **_of(work_dim=2))
_call.refuses("fixed_offset", CL.INVALID_OPERATION, **_of(global_work_offset=[1]))
_call.refuses("fixed_size", CL.INVALID_OPERATION, **_of(global_work_size=[4]))
_call.refuses("fixed_local_size", CL.INVALID_OPERATION, **_of(local_work_size=[1]))
_call.refuses("count_without_arguments", _BAD, **_of(num_args=1))
_call.refuses("count_without_pointers", _BAD, **_of(num_svm_args=1))
_call.refuses("index_too_large", CL.INVALID_ARG_INDEX, **_of(**argument(3, np.uint32(9))))
_call.refuses("value_too_small", CL.INVALID_ARG_SIZE, **_of(**argument(1, np.uint8(9))))

add_query(
    TABLE,
    "clGetMutableCommandInfoKHR",
    CL.MUTABLE_DISPATCH_DIMENSIONS_KHR,
    command=fixture(lambda f: f.get(_usual).command, null=CL.INVALID_MUTABLE_COMMAND_KHR),
)
