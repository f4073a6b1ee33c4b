"""What the areas share."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from clcheck import (
    CL,
    Array,
    Context,
    Device,
    Family,
    Handle,
    Harm,
    Local,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect_equal,
    predicate,
)
from clcheck.kit.errors import Fixtures, fixture
from clcheck.kit.types import TYPES

NO_EVENTS = (0, None, None)
ANY_ORDER = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
UNKNOWN = 0x7FFF  # is no name of a query or a property
UNKNOWN_BIT = 1 << 47
Argument = Handle | np.generic | Array | Local | None


def area(
    name: str,
    *needs: Requirement,
    smoke: Sequence[str] = (),
    harm: Harm | None = None,
    section: str = "",
) -> Family:
    """A family under `runtime`."""
    return Family(
        f"runtime.{name}", [device_version("1.2"), *needs], smoke, harm=harm, section=section
    )


def has(what: str, query: int, bits: int = -1) -> Requirement:
    """The device's answer to a query has one of some bits."""
    return predicate(what, lambda device: device.limits[query] & bits)


def has_not(what: str, query: int, bits: int = -1) -> Requirement:
    """The device's answer to a query has none of some bits."""
    return predicate(f"a device without {what}", lambda device: not device.limits[query] & bits)


OUT_OF_ORDER = has("out-of-order queues", CL.DEVICE_QUEUE_PROPERTIES, ANY_ORDER)


@cache
def source(name: str) -> str:
    """The text of a file in cl/."""
    return (files(__package__) / "cl" / name).read_text()


def kernel(cl: Context, name: str, *arguments: Argument) -> Handle:
    """A kernel of common.cl."""
    return cl.kernel(cl.build(source("common.cl")), name, *arguments)


def launch(cl: Context, kernel: int, items: int, *wait: int, queue: int = 0) -> Handle:
    """Enqueue a kernel in work-groups of one, since some drivers compile for each size anew."""
    return cl.launch(kernel, items, [1], wait=wait, queue=queue)


def stepped(values: Array, *digits: int) -> Array:
    """What the kernel `step_on` makes of values. The order of the digits shows in the result."""
    for digit in digits:
        values = 3 * values + np.uint32(digit)
    return values


def step_kernel(cl: Context, values: Handle, digit: int) -> Handle:
    """The kernel for `stepped`."""
    return kernel(cl, "step_on", values, np.uint32(digit))


@fixture(null=CL.INVALID_KERNEL, needs=[compiler()])
def any_kernel(fixtures: Fixtures) -> Handle:
    """One whose arguments are set."""
    return step_kernel(fixtures.cl, fixtures.buffer, 1)


def expect_holds(cl: Context, buffer: int, expected: Array, what: str = "the buffer") -> None:
    """Check a buffer's contents."""
    expect_equal(cl.read(buffer, expected), expected, what)


def expect_answers(
    rig: Rig, function: str, subject: Sequence[int], answers: Mapping[str, Any]
) -> None:
    """Check queries, each in a sub-case.

    :param subject: the function's arguments before the query.
    :param answers: by the query's name without CL_, each with the numpy type that it must have.
    """
    for name, value in answers.items():
        with rig.subcase(f"CL_{name}"):
            expected = np.atleast_1d(value)
            answer = rig.call.info(function, *subject, getattr(CL, name))
            rig.set_harm(Harm.QUERY)
            expect_equal(len(answer), expected.nbytes, "the size of the answer")
            if expected.size:
                expect_equal(answer.array(expected.dtype), expected, "the answer")


def largest_type(device: Device) -> int:
    """The size of long16, or without it that of int16."""
    return 128 if TYPES["long"].is_supported(device) else 64


def base_alignment(device: Device) -> int:
    """What the origin of a sub-buffer must be a multiple of, in bytes."""
    return max(device.limits[CL.DEVICE_MEM_BASE_ADDR_ALIGN] // 8, 128)


def sub_buffer(cl: Context, parent: int, origin: int, size: int, flags: int = 0) -> Handle:
    """A region of a buffer."""
    region = {"origin": origin, "size": size}
    kind = (CL.BUFFER_CREATE_TYPE_REGION, cl.call.raw.struct("cl_buffer_region", **region))
    part: Handle = cl.call.clCreateSubBuffer(parent, flags, *kind)
    return part


def aligned(data: Array, alignment: int) -> Array:
    """A copy that lies at a multiple of so many bytes."""
    room = np.zeros(data.nbytes + alignment, np.uint8)
    start = -room.ctypes.data % alignment
    copy = room[start : start + data.nbytes].view(data.dtype).reshape(data.shape)
    copy[...] = data
    return copy
