"""What cl_intel_unified_shared_memory has and SVM has not, and its errors."""

from collections.abc import Sequence

import numpy as np

from clcheck import CL, Handle, Harm, Pointer, Requirement, Rig, compiler, expect, expect_equal
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck.kit.races import open_later
from clcheck_runtime.common import (
    NO_EVENTS,
    UNKNOWN,
    UNKNOWN_BIT,
    any_kernel,
    expect_answers,
    launch,
    step_kernel,
    stepped,
)
from clcheck_runtime.shared_memory.every_kind import walk_through_allocations
from clcheck_runtime.shared_memory.kinds import USM_FAMILY as family
from clcheck_runtime.shared_memory.kinds import USM_KINDS, Block, Kind
from clcheck_runtime.tables import add_query, add_table, aligned_to_three

_HOST, _DEVICE, _SHARED = _ALLOCATED = USM_KINDS[:3]


def _with_a_compiler(kind: Kind) -> list[Requirement]:
    return [kind.need, compiler()]


def _expect_described(rig: Rig, pointer: int, type: str, base: int, size: int, device: int) -> None:
    answers = {
        "MEM_ALLOC_TYPE_INTEL": np.uint32(getattr(CL, f"MEM_TYPE_{type.upper()}_INTEL")),
        "MEM_ALLOC_BASE_PTR_INTEL": np.uintp(base),
        "MEM_ALLOC_SIZE_INTEL": np.uintp(size),
        "MEM_ALLOC_DEVICE_INTEL": np.uintp(device),
        "MEM_ALLOC_FLAGS_INTEL": np.uint64(0),
    }
    expect_answers(rig, "clGetMemAllocInfoINTEL", [rig.cl.handle, pointer], answers)


@family.case("info.{kind}", kind=_ALLOCATED, needs=lambda kind: [kind.need], harm=Harm.QUERY)
def describes_an_allocation(rig: Rig, kind: Kind) -> None:
    """Any address in an allocation tells its type, start, size, device and flags."""
    base, device = kind.allocate(rig.cl, 1000, 0), 0 if kind is _HOST else rig.device_id
    for label, offset in {"first byte": 0, "last byte": 999}.items():
        with rig.subcase(label):
            _expect_described(rig, base + offset, kind.name, base, 1000, device)


@family.case("info.unknown", harm=Harm.QUERY)
def describes_other_memory(rig: Rig) -> None:
    """An address in no allocation has the unknown type, and zeros for the rest."""
    memory = np.zeros(64, np.uint8)
    _expect_described(rig, memory.ctypes.data, "unknown", 0, 0, 0)


@family.case("indirect_by_flag.{kind}", kind=_ALLOCATED, needs=_with_a_compiler)
def reaches_a_whole_kind(rig: Rig, kind: Kind) -> None:
    """With the flag for a kind, a kernel reaches every allocation of that kind."""

    def declare(kernel: Handle, pointers: Sequence[Pointer]) -> None:
        flag = getattr(CL, f"KERNEL_EXEC_INFO_INDIRECT_{kind.name.upper()}_ACCESS_INTEL")
        rig.call.clSetKernelExecInfo(kernel, flag, 4, np.array([CL.TRUE], np.uint32))

    walk_through_allocations(rig, kind, declare)


@family.case("migrate", needs=_with_a_compiler(_SHARED))
def migrates(rig: Rig) -> None:
    """A shared allocation keeps its contents as a part of it migrates."""
    values = rig.random("uint", 2048)
    block = Block(rig.cl, _SHARED, values)
    launch(rig.cl, step_kernel(rig.cl, block.pointer, 1), values.size)
    migration = (block.pointer, 1000, CL.MIGRATE_MEM_OBJECT_HOST)
    rig.call.clEnqueueMigrateMemINTEL(rig.cl.queue, *migration, *NO_EVENTS)
    launch(rig.cl, step_kernel(rig.cl, block.pointer, 2), values.size)
    block.expect(stepped(values, 1, 2))


@family.case("blocking_free.{kind}", kind=_ALLOCATED, needs=lambda kind: [kind.need])
def waits_before_it_frees(rig: Rig, kind: Kind) -> None:
    """clMemBlockingFreeINTEL waits for the commands that use the allocation."""
    cl, values = rig.cl, rig.random("uint", 64)
    block, gate, got = Block(cl, kind, values), cl.user_event(), ~values
    with open_later(rig, gate, 0.02) as opened:
        copy = (CL.FALSE, got, block.pointer, got.nbytes)
        rig.call.enqueue("clEnqueueMemcpyINTEL", cl.queue, *copy, wait=[gate])
        rig.call.clFlush(cl.queue)
        rig.call.clMemBlockingFreeINTEL(cl.handle, block.pointer)
        expect(opened.is_set(), "expected the free to wait for a copy from the allocation")
    cl.finish()
    expect_equal(got, values, "what was copied before the free")


@fixture
def _pointer(fixtures: Fixtures) -> Pointer:
    return _DEVICE.allocate(fixtures.cl, Fixtures.BUFFER_SIZE, 0)


@fixture(needs=[_SHARED.need])
def _shared(fixtures: Fixtures) -> Pointer:
    return _SHARED.allocate(fixtures.cl, Fixtures.BUFFER_SIZE, 0)


def _inside(offset: int) -> object:
    return fixture(lambda fixtures: fixtures.get(_pointer) + offset)


_table, _BAD = CallTable(), CL.INVALID_VALUE
_FLAGS, _COMBINED = CL.MEM_ALLOC_FLAGS_INTEL, CL.MEM_ALLOC_WRITE_COMBINED_INTEL

for _kind in _ALLOCATED:
    _call = _table.call(
        f"cl{_kind.name.capitalize()}MemAllocINTEL",
        _kind.need,
        context=Fixtures.context,
        **({} if _kind is _HOST else {"device": Fixtures.device}),
        properties=None,
        size=64,
        alignment=0,
    )
    if _kind is _SHARED:
        _call.drop("null_device")  # which means any device
    _call.refuses("zero_size", CL.INVALID_BUFFER_SIZE, size=0)
    _call.refuses(
        "too_large",
        CL.INVALID_BUFFER_SIZE,
        size=lambda rig: rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] + 1,
    )
    _call.refuses("uneven_alignment", _BAD, alignment=24)
    _call.refuses("no_flags", CL.SUCCESS, properties=[_FLAGS, 0, 0])
    _call.refuses("unknown_property", CL.INVALID_PROPERTY, properties=[UNKNOWN, 1, 0])
    _call.refuses(
        "repeated_property", CL.INVALID_PROPERTY, properties=[*[_FLAGS, _COMBINED] * 2, 0]
    )

for _function in ("clMemFreeINTEL", "clMemBlockingFreeINTEL"):
    _call = _table.call(_function, context=Fixtures.context, pointer=_pointer)
    _call.refuses("null_pointer", CL.SUCCESS, pointer=None)
    _call.refuses("inner_pointer", _BAD, pointer=_inside(128))

add_query(
    _table,
    "clGetMemAllocInfoINTEL",
    CL.MEM_ALLOC_SIZE_INTEL,
    context=Fixtures.context,
    pointer=_pointer,
)

_call = _table.call("clSetKernelArgMemPointerINTEL", kernel=any_kernel, index=0, value=_pointer)
_call.refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)

_call = _table.command(
    "clEnqueueMemcpyINTEL", blocking=CL.FALSE, target=_pointer, source=Fixtures.host, size=64
)
_call.refuses("null_target", _BAD, target=None)
_call.refuses("null_source", _BAD, source=None)
_call.refuses("overlap", CL.MEM_COPY_OVERLAP, source=_inside(63))

_call = _table.command(
    "clEnqueueMemFillINTEL", target=_pointer, pattern=Fixtures.host, pattern_size=4, size=768
)
_call.refuses("null_target", _BAD, target=None)
_call.refuses("misaligned", _BAD, target=_inside(2))
_call.refuses("null_pattern", _BAD, pattern=None)
_call.refuses("pattern_of_three", _BAD, pattern_size=3, target=aligned_to_three(_pointer))
_call.refuses("uneven_size", _BAD, size=6)

_call = _table.command(
    "clEnqueueMigrateMemINTEL", pointer=_shared, size=64, flags=CL.MIGRATE_MEM_OBJECT_HOST
)
_call.refuses("unknown_flag", _BAD, flags=UNKNOWN_BIT)

add_table(
    family,
    _table,
    {
        "clEnqueueMemcpyINTEL": CL.COMMAND_MEMCPY_INTEL,
        "clEnqueueMemFillINTEL": CL.COMMAND_MEMFILL_INTEL,
        "clEnqueueMigrateMemINTEL": CL.COMMAND_MIGRATEMEM_INTEL,
    },
)
