"""cl_khr_command_buffer_mutable_dispatch: a recorded kernel is changed between runs."""

import ctypes
from typing import Any

import numpy as np

from clcheck import (
    CL,
    Handle,
    Harm,
    Local,
    Rig,
    compiler,
    expect_code,
    extension,
    predicate,
)
from clcheck.kit.races import open_later
from clcheck.kit.types import newest_c_std
from clcheck_runtime.command_buffers import mutable_errors
from clcheck_runtime.command_buffers.dispatch import (
    CONFIG,
    FIELDS,
    Dispatch,
    Range,
    argument,
    config,
    field_bit,
    mutable_buffer,
    update,
    updates,
)
from clcheck_runtime.command_buffers.recording import COMMAND_BUFFERS, CommandBuffer, capable_of
from clcheck_runtime.common import (
    area,
    expect_answers,
    expect_holds,
    kernel,
    step_kernel,
    stepped,
)
from clcheck_runtime.shared_memory.kinds import (
    COARSE,
    HAS_SVM,
    Block,
    list_allocations,
    pointer_kernel,
)
from clcheck_runtime.tables import add_table

_NAME = "cl_khr_command_buffer_mutable_dispatch"
# Older revisions chain their updates in a linked list, which no driver at hand has.
family = area(
    "mutable_dispatch",
    COMMAND_BUFFERS,
    extension(_NAME, ">=0.9.2"),
    compiler(),
    predicate("work-groups of 4", lambda device: device.limits[CL.DEVICE_MAX_WORK_GROUP_SIZE] >= 4),
    smoke=["update.value"],
    section="API#mutable-commands",
)
FAMILIES = [family]
add_table(family, mutable_errors.TABLE)
_VALUE = argument(1, np.uint32(9))
# The field that each needs, the members of its config, and the range afterwards.
_CHANGES: dict[str, tuple[str, dict[str, Any], Range]] = {
    "value": ("ARGUMENTS", _VALUE, Range(value=9)),
    "offset": ("GLOBAL_OFFSET", {"global_work_offset": [11]}, Range(offset=11)),
    "larger_size": ("GLOBAL_SIZE", {"global_work_size": [20]}, Range(size=20)),
    "smaller_size": ("GLOBAL_SIZE", {"global_work_size": [2], "work_dim": 1}, Range(size=2)),
    "local_size": ("LOCAL_SIZE", {"local_work_size": [4]}, Range(local=4)),
}


@family.case("update.{name}", name=_CHANGES, needs=lambda name: updates(_CHANGES[name][0]))
def changes_one_thing(rig: Rig, name: str) -> None:
    """An update changes what it names, for every later run, and no other command."""
    commands, (_, members, changed) = mutable_buffer(rig), _CHANGES[name]
    dispatch, other = Dispatch(rig, commands), Dispatch(rig, commands)
    commands.finalize().run()
    dispatch.expect(Range(), what="before the update")
    update(rig, commands, config(rig, dispatch.command, **members))
    for _ in range(2):
        commands.run()
        dispatch.expect(changed, what="after the update")
        other.expect(Range(), what="the other command")


@family.case("update.buffer", needs=updates("ARGUMENTS"))
def changes_a_buffer(rig: Rig) -> None:
    """A buffer is replaced in the command, and stays in the kernel that was recorded."""
    commands = mutable_buffer(rig)
    dispatch, second = Dispatch(rig, commands), rig.cl.buffer(np.zeros((32, 4), np.uint32))
    update(rig, commands.finalize(), config(rig, dispatch.command, **argument(0, np.uintp(second))))
    commands.run()
    dispatch.expect(None, what="the first buffer")
    dispatch.expect(Range(), second, "the second buffer")
    rig.cl.launch(dispatch.kernel, Range().size, [Range().local], offset=[Range().offset])
    dispatch.expect(Range(), what="the kernel's own buffer")


@family.case("update.several", needs=updates("ARGUMENTS", "GLOBAL_OFFSET"))
def adds_updates_up(rig: Rig) -> None:
    """One call updates several commands, and a later one keeps what it does not name."""
    commands = mutable_buffer(rig)
    first, second = Dispatch(rig, commands), Dispatch(rig, commands)
    moved = {"global_work_offset": [5]}
    configs = config(rig, first.command, **_VALUE), config(rig, second.command, **moved)
    update(rig, commands.finalize(), *configs)
    update(rig, commands, config(rig, first.command, **moved))
    commands.run()
    first.expect(Range(value=9, offset=5), what="the first command")
    second.expect(Range(offset=5), what="the second command")


@family.case("update.refused", needs=updates("ARGUMENTS"), harm=Harm.INVALID)
def keeps_nothing_of_a_refused_update(rig: Rig) -> None:
    """If one of a call's configs is wrong, none of them takes effect."""
    commands = mutable_buffer(rig)
    dispatch = Dispatch(rig, commands)
    wrong = config(rig, dispatch.command, **argument(3, np.uint32(0)))
    configs = [config(rig, dispatch.command, **_VALUE), wrong]
    code = rig.raw.clUpdateMutableCommandsKHR(commands.finalize().handle, 2, [CONFIG] * 2, configs)
    expect_code(code, CL.INVALID_ARG_INDEX, what="clUpdateMutableCommandsKHR")
    commands.run()
    dispatch.expect(Range())


def _record(commands: CommandBuffer, kernel: Handle, items: int, field: str = "ARGUMENTS") -> int:
    handle, properties = ctypes.c_void_p(), [FIELDS, field_bit(field), 0]
    launch = (kernel, 1, None, [items], [1])
    commands.record("NDRangeKernel", *launch, properties=properties, mutable=handle)
    commands.finalize()
    return handle.value or 0


@family.case("update.local_memory", needs=updates("ARGUMENTS"))
def changes_local_sizes(rig: Rig) -> None:
    """Two local arguments that have grown do not overlap."""
    commands, out = mutable_buffer(rig), rig.cl.buffer(np.zeros(1, np.uint32))
    command = _record(commands, kernel(rig.cl, "apart", out, np.uint32(1), Local(4), Local(4)), 1)
    grown = [(1, 4, np.array([100], np.uint32)), (2, 400, None), (3, 400, None)]
    update(rig, commands, config(rig, command, num_args=len(grown), arg_list=grown))
    commands.run()
    expect_holds(rig.cl, out, np.array([100], np.uint32), "the words that were intact")


@family.case("update.svm_argument", needs=[*updates("ARGUMENTS"), HAS_SVM])
def changes_a_pointer(rig: Rig) -> None:
    """An SVM argument is replaced."""
    values, commands = rig.random("uint", 16), mutable_buffer(rig)
    first, second = (Block(rig.cl, COARSE, values) for _ in range(2))
    command = _record(commands, step_kernel(rig.cl, first.pointer, 1), 16)
    pointer = {"num_svm_args": 1, "arg_svm_list": [(0, 0, second.pointer)]}
    update(rig, commands, config(rig, command, **pointer))
    commands.run()
    first.expect(values, "the first allocation")
    second.expect(stepped(values, 1), "the second allocation")


@family.case("update.exec_info", needs=[*updates("EXEC_INFO"), HAS_SVM])
def changes_what_it_reaches(rig: Rig) -> None:
    """The allocations that a kernel reaches through pointers are replaced."""
    commands, node = mutable_buffer(rig), np.array([0, 5], np.uintp)
    head, first, second = (Block(rig.cl, COARSE, node) for _ in range(3))
    walk = pointer_kernel(rig.cl, newest_c_std(rig.device), "walk", head.pointer)
    list_allocations(rig.cl, walk, CL.KERNEL_EXEC_INFO_SVM_PTRS, [first.pointer])
    command = _record(commands, walk, 1, "EXEC_INFO")
    head.store(np.array([second.pointer, 2], np.uintp))
    listed = [(CL.KERNEL_EXEC_INFO_SVM_PTRS, node.itemsize, [second.pointer])]
    update(rig, commands, config(rig, command, num_exec_infos=1, exec_info_list=listed))
    commands.run()
    second.expect(np.array([0, 7], np.uintp))


@family.case("update.while_pending", needs=[*updates("ARGUMENTS"), capable_of("SIMULTANEOUS_USE")])
def leaves_earlier_runs_alone(rig: Rig) -> None:
    """An update does not change a run that was enqueued before it."""
    values, gate = rig.random("uint", 16), rig.cl.user_event()
    commands, buffer = (
        mutable_buffer(rig, CL.COMMAND_BUFFER_SIMULTANEOUS_USE_KHR),
        rig.cl.buffer(values),
    )
    command = _record(commands, step_kernel(rig.cl, buffer, 1), 16)
    with open_later(rig, gate, 0.05):
        commands.enqueue(gate)
        update(rig, commands, config(rig, command, **_VALUE))
        commands.run()
    expect_holds(rig.cl, buffer, stepped(values, 1, 9))


@family.case("update.deferred_argument", needs=[extension(_NAME, ">=0.9.5"), *updates("ARGUMENTS")])
def gets_its_arguments_later(rig: Rig) -> None:
    """A kernel may be recorded without its arguments, and is executable once it has them."""
    commands, total = mutable_buffer(rig), rig.cl.buffer(np.zeros(1, np.uint32))
    command = _record(commands, kernel(rig.cl, "count"), 16)
    state = {"COMMAND_BUFFER_STATE_KHR": np.uint32(CL.COMMAND_BUFFER_STATE_FINALIZED_KHR)}
    expect_answers(rig, "clGetCommandBufferInfoKHR", [commands.handle], state)
    update(rig, commands, config(rig, command, **argument(0, np.uintp(total))))
    commands.run()
    expect_holds(rig.cl, total, np.array([16], np.uint32))


@family.case(
    "info", needs=updates("GLOBAL_SIZE"), harm=Harm.QUERY, section="API#clGetMutableCommandInfoKHR"
)
def describes_a_command(rig: Rig) -> None:
    """A command tells how it was recorded, and its latest range."""
    commands, properties = mutable_buffer(rig), [FIELDS, field_bit("GLOBAL_SIZE"), 0]
    dispatch, latest = Dispatch(rig, commands, properties), Range(size=20)
    update(rig, commands.finalize(), config(rig, dispatch.command, global_work_size=[20]))
    answers = {
        "MUTABLE_COMMAND_COMMAND_QUEUE_KHR": np.uintp(commands.queue),
        "MUTABLE_COMMAND_COMMAND_BUFFER_KHR": np.uintp(commands.handle),
        "MUTABLE_COMMAND_COMMAND_TYPE_KHR": np.uint32(CL.COMMAND_NDRANGE_KERNEL),
        "MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR": np.array(properties, np.uint64),
        "MUTABLE_DISPATCH_KERNEL_KHR": np.uintp(dispatch.kernel),
        "MUTABLE_DISPATCH_DIMENSIONS_KHR": np.uint32(1),
        "MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR": np.uintp(latest.offset),
        "MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR": np.uintp(latest.size),
        "MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR": np.uintp(latest.local),
    }
    expect_answers(rig, "clGetMutableCommandInfoKHR", [dispatch.command], answers)
