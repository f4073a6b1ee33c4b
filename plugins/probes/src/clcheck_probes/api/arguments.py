"""Kernel arguments."""

from typing import Any

import numpy as np

from clcheck import (
    CL,
    Array,
    Handle,
    Local,
    Rig,
    compiler,
    device_version,
    platform_version,
)
from clcheck.kit.types import TYPES, Type
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("arguments", compiler(), section="API#clSetKernelArg")

_TYPES = [TYPES[name] for name in ("char", "ushort", "int", "float", "ulong", "double")]
_RECORD = np.dtype(
    {
        "names": ["tag", "vector", "list", "last"],
        "formats": ["i1", "4i4", "3i2", "f4"],
        "offsets": [0, 16, 32, 40],
        "itemsize": 48,
    }
)


def _kernel(rig: Rig, name: str, *arguments: Any) -> Handle:
    defines = {f"HAS_{type}".upper(): 1 for type in _TYPES if type.is_supported(rig.device)}
    program = rig.cl.build(kit.source("values.cl"), defines=defines)
    return rig.cl.kernel(program, f"take_{name}", *arguments)


def _expect_output(rig: Rig, name: str, expected: Array, *arguments: Any) -> None:
    output = rig.cl.output(expected)
    rig.cl.task(_kernel(rig, name, output, *arguments))
    kit.expect_holds(rig.cl, output, expected, "what the kernel got")


@family.case("value.{type}", type=_TYPES, needs=lambda type: type.needs, group="values")
def passes_values(rig: Rig, type: Type) -> None:
    """A scalar and vectors of every width arrive intact; one of three has the size of four."""
    values = rig.random(type.dtype, 36)
    if type.is_float:
        values = rig.rng.normal(size=36).astype(type.dtype)
    values[[1, 7]] = 11, 22
    v1, _, v2, _, _, v4, v8, v16 = np.split(values, [1, 2, 4, 7, 8, 12, 20])
    arguments = (v1, np.uint8(11), v2, values[4:8], np.uint8(22), v4, v8, v16)
    _expect_output(rig, type.name, values, *arguments)


@family.case("value.struct", group="values")
def passes_a_struct(rig: Rig) -> None:
    """A struct with padding arrives intact, and so do its neighbours."""
    record = np.array([(-3, (1, -2, 3, -4), (5, 6, -7), 1.5)], _RECORD)
    expected = np.array([9, -3, 1, -2, 3, -4, -7, -300, 0x3FC00000], np.int32)
    _expect_output(rig, "struct", expected, np.int8(9), record, np.int16(-300))


@family.case("pointer.buffers", group="values")
def passes_buffers(rig: Rig) -> None:
    """One read-only buffer can be both a global and a constant argument."""
    values = rig.random("int", 4)
    buffer = rig.cl.buffer(values, CL.MEM_READ_ONLY)
    _expect_output(rig, "pointers", values[1:3], buffer, buffer)


@family.case("pointer.{how}", how=["null_handle", "null_value"], group="values")
def passes_null(rig: Rig, how: str) -> None:
    """NULL, or a pointer to NULL, replaces a buffer argument with a null pointer."""
    expected = np.array([-1, -1], np.int32)
    output, buffer = rig.cl.output(expected), rig.cl.buffer(np.zeros(4, np.int32))
    kernel = _kernel(rig, "pointers", output, buffer, buffer)
    for index in (1, 2):
        rig.call.clSetKernelArg(
            kernel, index, np.uintp().nbytes, [0] if how == "null_handle" else None
        )
    rig.cl.task(kernel)
    kit.expect_holds(rig.cl, output, expected, "what the kernel got")


@family.case("local.sizes", group="values")
def passes_local_memory(rig: Rig) -> None:
    """Local arguments have their size and alignment, and overlap nothing."""
    for count in (3, 41):
        expected = 2001 * np.arange(count, dtype=np.int32) - 6
        _expect_output(rig, "local", expected, Local(count), Local(16 * count), np.int32(count))


@family.case("local.empty", needs=[platform_version("3.1")], group="values")
def passes_no_local_memory(rig: Rig) -> None:
    """From OpenCL 3.1 on, a local argument may have the size 0."""
    untouched = np.ones(1, np.int32)
    output = rig.cl.buffer(untouched)
    rig.cl.task(_kernel(rig, "local", output, Local(0), Local(0), np.int32(0)))
    kit.expect_holds(rig.cl, output, untouched)


@family.case("captured_at_enqueue", group="steps")
def captures_arguments(rig: Rig) -> None:
    """A launch keeps the arguments of that moment, and an argument stays until it is set again."""
    values = rig.random("uint", 64)
    buffer, gate = rig.cl.buffer(values), rig.cl.user_event()
    kernel, addend = Fixtures(rig).step_kernel(buffer, 0), np.zeros(1, np.uint32)
    for step in (1, 20, 300):
        addend[0] = step
        rig.call.clSetKernelArg(kernel, 1, 4, addend)
        addend[0] = 0  # the driver must have copied it
        rig.cl.launch(kernel, len(values), wait=[gate])
        values = 3 * values + step
    rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
    kit.expect_holds(rig.cl, buffer, values)


@family.case("clone", needs=[device_version("2.1")], group="steps", section="API#clCloneKernel")
def clones_arguments(rig: Rig) -> None:
    """A clone starts with the kernel's arguments, and then has its own."""
    values = rig.random("uint", 64)
    buffer = rig.cl.buffer(values)
    kernel = Fixtures(rig).step_kernel(buffer, 1)
    clone = rig.call.clCloneKernel(kernel)
    rig.call.clSetKernelArg(kernel, 1, 4, np.array([20], np.uint32))
    for each in (clone, kernel):
        rig.cl.launch(each, len(values))
    kit.expect_holds(rig.cl, buffer, 3 * (3 * values + 1) + 20)
