"""What the modules of this family share."""

import ctypes
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from clcheck import (
    CL,
    Answer,
    Array,
    Context,
    Family,
    Handle,
    Harm,
    Requirement,
    Rig,
    Skip,
    device_version,
    expect,
    expect_equal,
    predicate,
    witness,
)

SOURCES = Path(__file__).parent / "cl"
NO_EVENTS = (0, None, None)
OUT_OF_ORDER = predicate(
    "out-of-order queues",
    lambda d: d.limits[CL.DEVICE_QUEUE_PROPERTIES] & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
)
NEWEST = (3, 1)
STALE = "a count is stale at once, and only meant for debugging"


def area(
    name: str,
    *needs: Requirement,
    smoke: Sequence[str] | None = None,
    harm: Harm | None = None,
    section: str = "",
) -> Family:
    """A part of the family."""
    return Family(
        f"probes.api.{name}", [device_version("1.2"), *needs], smoke, harm=harm, section=section
    )


@cache
def source(name: str) -> str:
    """The text of a file in cl/."""
    return (SOURCES / name).read_text()


def expect_same(got: object, expected: object, what: str) -> None:
    """Compare what is no array of numbers.

    Baselines hold a message's first line, so the values, which may vary, are on the second.
    """
    expect(got == expected, f"{what}: not as expected\nexpected {expected!r}, got {got!r}")


def witness_list(answer: Answer, expected: Array) -> None:
    """For `clcheck repro`: an answer's wrong size or first wrong element, if it has one."""
    if len(answer) != expected.nbytes:
        witness(np.array(len(answer), np.uintp), (), expected.nbytes)
    elif (wrong := (got := answer.array(expected.dtype)) != expected.ravel()).any():
        witness(got, wrong.argmax(), expected.flat[wrong.argmax()])


def noise(rig: Rig, size: int) -> Array:
    """Random bytes."""
    return rig.random("uchar", size)


def expect_holds(cl: Context, buffer: int, expected: Array, what: str = "the buffer") -> None:
    """Check a buffer's contents."""
    expect_equal(cl.read(buffer, expected), expected, what)


def listed(rig: Rig, function: str, *arguments: object) -> list[int]:
    """Call a function that lists handles: first for their number, then for them."""
    count = ctypes.c_uint32()
    getattr(rig.call, function)(*arguments, 0, None, count)
    expect(count.value, f"{function}: expected a count above 0 with CL_SUCCESS")
    handles = np.zeros(count.value + 1, np.uintp)
    getattr(rig.call, function)(*arguments, count.value, handles, None)
    expect(handles[:-1].all(), f"{function}: expected {count.value} handles, got some NULL")
    expect_equal(handles[-1:], 0, f"{function}: the entry after the last")
    return [int(handle) for handle in handles[:-1]]


def all_devices(rig: Rig) -> list[int]:
    """The devices of the platform."""
    return listed(rig, "clGetDeviceIDs", rig.platform_id, CL.DEVICE_TYPE_ALL)


def second_device(rig: Rig) -> int:
    """Another device of the platform."""
    for device in all_devices(rig):
        if device != rig.device_id:
            return device
    raise Skip("needs a platform with two devices")


def alignment(rig: Rig) -> int:
    """What the origin of a sub-buffer must be a multiple of, in bytes."""
    return max(rig.device.limits[CL.DEVICE_MEM_BASE_ADDR_ALIGN] // 8, 128)


def sub_buffer(rig: Rig, parent: int, origin: int, size: int, flags: int = 0) -> Handle:
    """A region of a buffer."""
    region = (CL.BUFFER_CREATE_TYPE_REGION, [origin, size])
    part: Handle = rig.call.clCreateSubBuffer(parent, flags, *region)
    return part


def unbuilt(cl: Context, text: str) -> Handle:
    """A program that has only its source."""
    program: Handle = cl.call.clCreateProgramWithSource(cl.handle, 1, [text], None)
    return program


def properties(*values: int) -> Array:
    """A list of 64-bit properties, with its terminator."""
    return np.array([*values, 0], np.uint64)


def box(memory: Array, origin: Sequence[int], region: Sequence[int], *pitches: int) -> Array:
    """A writable view of a rectangle of bytes, as the API describes one: x first, 0 for tight."""
    row = pitches[0] or region[0]
    layer = pitches[1] or row * region[1]
    start = origin[2] * layer + origin[1] * row + origin[0]
    return np.ndarray(tuple(region[::-1]), np.uint8, memory, start, (layer, row, 1))
