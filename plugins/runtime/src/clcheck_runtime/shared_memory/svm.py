"""What SVM has and USM has not, and its errors."""

import ctypes
from functools import partial

import attrs
import numpy as np

from clcheck import (
    CL,
    Pointer,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect_code,
    expect_equal,
    memory_at,
)
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck.kit.races import expect_soon, open_later
from clcheck_runtime.common import (
    NO_EVENTS,
    UNKNOWN,
    UNKNOWN_BIT,
    any_kernel,
    base_alignment,
    expect_answers,
    expect_holds,
    has_not,
    kernel,
    launch,
    step_kernel,
    stepped,
    sub_buffer,
)
from clcheck_runtime.shared_memory.kinds import (
    ATOMICS,
    COARSE,
    FINE,
    SVM_KINDS,
    Block,
    Kind,
    list_allocations,
    svm_alloc,
)
from clcheck_runtime.shared_memory.kinds import SVM_FAMILY as family
from clcheck_runtime.tables import add_table, aligned_to_three

_ALLOCATED = (COARSE, FINE, ATOMICS)


def _with_a_compiler(kind: Kind) -> list[Requirement]:
    return [kind.need, compiler()]


@family.case("access_flags", needs=[compiler()], section="API#clSVMAlloc")
def has_access_flags(rig: Rig) -> None:
    """The flags bind kernels and not the host; without any, a kernel may read and write."""
    source, target = rig.random("uchar", (2, 64))
    blocks = [
        Block(rig.cl, attrs.evolve(COARSE, allocate=partial(svm_alloc, flags)), data)
        for flags, data in ((0, target), (CL.MEM_READ_ONLY, source), (CL.MEM_WRITE_ONLY, source))
    ]
    zero = np.uint32(0)
    launch(
        rig.cl, kernel(rig.cl, "blend", blocks[0].pointer, zero, blocks[1].pointer, zero, zero), 64
    )
    for block, expected in zip(blocks, (3 * target + source, source, source), strict=True):
        block.expect(expected)


@family.case("empty_exec_info", needs=[compiler()], section="API#clSetKernelExecInfo")
def takes_an_empty_set(rig: Rig) -> None:
    """A size of 0 and NULL take back the allocations that a kernel was told of."""
    values, name = rig.random("uint", 64), CL.KERNEL_EXEC_INFO_SVM_PTRS
    used, listed = (Block(rig.cl, COARSE, values) for _ in range(2))
    step = step_kernel(rig.cl, used.pointer, 1)
    list_allocations(rig.cl, step, name, [listed.pointer])
    code = rig.raw.clSetKernelExecInfo(step, name, 0, None)
    if code == CL.INVALID_VALUE and rig.device.version < (3, 1):
        rig.warn("the empty set is refused (before 3.1, a NULL value is also listed as an error)")
    else:
        expect_code(code, CL.SUCCESS)
    launch(rig.cl, step, values.size)
    used.expect(stepped(values, 1))


@family.case("map.{kind}", kind=SVM_KINDS, needs=_with_a_compiler, section="API#clEnqueueSVMMap")
def maps_a_range(rig: Rig, kind: Kind) -> None:
    """A mapped range has what a kernel wrote, and the next kernel what the host wrote."""
    cl, part = rig.cl, slice(1000, 1100)
    for name in ("READ", "WRITE", "WRITE_INVALIDATE_REGION"):
        for blocking in (CL.TRUE, CL.FALSE):
            with rig.subcase(f"CL_MAP_{name}{'' if blocking else ', not blocking'}"):
                values = rig.random("uint", 2100)
                block = Block(cl, kind, values)
                step, start = step_kernel(cl, block.pointer, 1), block.pointer + 4 * part.start
                launch(cl, step, values.size)
                values, mapping = stepped(values, 1), (blocking, getattr(CL, f"MAP_{name}"))
                event = rig.call.enqueue("clEnqueueSVMMap", cl.queue, *mapping, start, 400)
                if not blocking:
                    cl.wait(event)
                mapped = memory_at(start, np.uint32, 100)
                if name != "WRITE_INVALIDATE_REGION":
                    expect_equal(mapped, values[part], "the mapped range")
                if name != "READ":
                    mapped[:] = values[part] = rig.random("uint", 100)
                rig.call.clEnqueueSVMUnmap(cl.queue, start, *NO_EVENTS)
                launch(cl, step, values.size)
                block.expect(stepped(values, 1))


@family.case(
    "migrate.{kind}",
    kind=_ALLOCATED,
    needs=lambda kind: [device_version("2.1"), *_with_a_compiler(kind)],
    section="API#clEnqueueSVMMigrateMem",
)
def migrates(rig: Rig, kind: Kind) -> None:
    """Allocations keep their contents as they migrate, whole or in part."""
    for label, sizes in {"no sizes": None, "sizes of 0": [0, 0], "ranges": [64, 8]}.items():
        with rig.subcase(label):
            values = rig.random("uint", 2048)
            blocks = [Block(rig.cl, kind, values) for _ in range(2)]
            pointers = [blocks[0].pointer, blocks[1].pointer + 4100]
            for flags in (0, CL.MIGRATE_MEM_OBJECT_HOST):
                migration = (2, pointers, sizes, flags)
                rig.call.clEnqueueSVMMigrateMem(rig.cl.queue, *migration, *NO_EVENTS)
                for block in blocks:
                    launch(rig.cl, step_kernel(rig.cl, block.pointer, flags), values.size)
            for block in blocks:
                block.expect(stepped(values, 0, CL.MIGRATE_MEM_OBJECT_HOST))


@family.case("free.{kind}", kind=_ALLOCATED, needs=_with_a_compiler, section="API#clEnqueueSVMFree")
def frees_in_turn(rig: Rig, kind: Kind) -> None:
    """An enqueued free comes after the commands before it."""
    cl, values = rig.cl, rig.random("uint", 1 << 16)  # so large that a C library unmaps it
    block, gate, got = Block(cl, kind, values), cl.user_event(), ~values
    step = step_kernel(cl, block.pointer, 1)
    with open_later(rig, gate, 0.01):
        launch(cl, step, 64, gate)
        rig.call.clEnqueueSVMMemcpy(cl.queue, CL.FALSE, got, block.pointer, got.nbytes, *NO_EVENTS)
        rig.call.clEnqueueSVMFree(cl.queue, 1, [block.pointer], None, None, *NO_EVENTS)
    cl.finish()
    values[:64] = stepped(values[:64], 1)
    expect_equal(got, values, "what was copied before the free")


@family.case("free_callback", section="API#clEnqueueSVMFree")
def leaves_freeing_to_the_callback(rig: Rig) -> None:
    """The callback comes once, after the wait list, with the list as it was at the call."""
    cl, calls = rig.cl, list[list[int]]()
    pointers = [rig.raw.clSVMAlloc(cl.handle, CL.MEM_READ_WRITE, 64, 0) for _ in range(3)]
    listed, gate = np.array(pointers, np.uintp), cl.user_event()

    def free(queue: int, count: int, addresses: int, data: int) -> None:
        given = memory_at(addresses, np.uintp, count).tolist()
        calls.append([opened.is_set(), queue, data, *given])

    size = ctypes.c_size_t
    callback = rig.callback(free, size, ctypes.c_uint32, size, size)
    with open_later(rig, gate, 0.01) as opened:
        event = rig.call.enqueue("clEnqueueSVMFree", cl.queue, 3, listed, callback, 7, wait=[gate])
        listed[:] = 0
    cl.wait(event)
    expect_soon(lambda: calls, "the callback")
    expect_equal(len(calls), 1, "the number of callbacks")
    expect_equal(calls[0][0], True, "whether the wait list was complete")
    expect_equal(calls[0][1:], [cl.queue, 7, *pointers], "the callback's arguments")
    for pointer in pointers:  # which crashes if the driver has freed them too
        rig.raw.clSVMFree(cl.handle, pointer)


@family.case("buffer.{kind}", kind=_ALLOCATED, needs=_with_a_compiler, section="API#clCreateBuffer")
def lies_under_a_buffer(rig: Rig, kind: Kind) -> None:
    """A buffer over SVM has that as its storage, and so have its sub-buffers."""
    cl, origin = rig.cl, base_alignment(rig.device)
    values = rig.random("uint", origin // 2)
    block = Block(cl, kind, values)
    flags = CL.MEM_READ_WRITE | CL.MEM_USE_HOST_PTR
    buffer = rig.call.clCreateBuffer(cl.handle, flags, values.nbytes, block.pointer)
    part = sub_buffer(cl, buffer, origin, origin)
    for handle, offset in ((buffer, 0), (part, origin)):
        answers = {
            "MEM_USES_SVM_POINTER": np.uint32(CL.TRUE),
            "MEM_HOST_PTR": np.uintp(block.pointer + offset),
        }
        with rig.subcase("the sub-buffer" if offset else "the buffer"):
            expect_answers(rig, "clGetMemObjectInfo", [handle], answers)
    for digit, target in enumerate([buffer, block.pointer]):
        launch(cl, step_kernel(cl, target, digit), values.size)
    values = stepped(values, 0, 1)
    expect_holds(cl, buffer, values)
    launch(cl, step_kernel(cl, part, 2), origin // 4)
    values[origin // 4 :] = stepped(values[origin // 4 :], 2)
    block.expect(values)


@fixture
def _pointer(fixtures: Fixtures) -> Pointer:
    return svm_alloc(CL.MEM_READ_WRITE, fixtures.cl, Fixtures.BUFFER_SIZE)


@fixture
def _mapped(fixtures: Fixtures) -> Pointer:
    pointer = fixtures.get(_pointer)
    fixtures.rig.call.clEnqueueSVMMap(fixtures.queue, CL.TRUE, CL.MAP_READ, pointer, 64, *NO_EVENTS)
    return pointer


def _inside(offset: int) -> object:
    return fixture(lambda fixtures: fixtures.get(_pointer) + offset)


_table, _BAD = CallTable(), CL.INVALID_VALUE
_CAPABILITIES = CL.DEVICE_SVM_CAPABILITIES

_call = _table.call("clSVMAlloc", context=Fixtures.context, flags=0, size=64, alignment=0)
_call.refuses("zero_size", None, size=0)
_call.refuses("too_large", None, size=lambda r: r.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] + 1)
_call.refuses("uneven_alignment", None, alignment=24)
_call.refuses("read_only_and_write_only", None, flags=CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY)
_call.refuses("read_write_and_read_only", None, flags=CL.MEM_READ_WRITE | CL.MEM_READ_ONLY)
_call.refuses("flag_of_buffers", None, flags=CL.MEM_USE_HOST_PTR)
_call.refuses("coarse_atomics", None, flags=CL.MEM_SVM_ATOMICS)
_call.refuses(
    "unsupported_grain",
    None,
    has_not("fine-grained SVM", _CAPABILITIES, CL.DEVICE_SVM_FINE_GRAIN_BUFFER),
    flags=CL.MEM_SVM_FINE_GRAIN_BUFFER,
)
_call.refuses(
    "unsupported_atomics",
    None,
    has_not("SVM atomics", _CAPABILITIES, CL.DEVICE_SVM_ATOMICS),
    flags=CL.MEM_SVM_FINE_GRAIN_BUFFER | CL.MEM_SVM_ATOMICS,
)

_call = _table.command("clEnqueueSVMFree", count=1, pointers=[_pointer], free=None, data=None)
_call.drop("foreign_event")  # the specification gives it no code
_call.refuses("pointers_without_count", _BAD, count=0)
_call.refuses("count_without_pointers", _BAD, pointers=None)

_call = _table.command(
    "clEnqueueSVMMemcpy", blocking=CL.FALSE, target=_pointer, source=Fixtures.host, size=64
)
_call.refuses("null_target", _BAD, target=None)
_call.refuses("null_source", _BAD, source=None)
_call.refuses("overlap", CL.MEM_COPY_OVERLAP, source=_inside(63))
_call.refuses("overlap_backwards", CL.MEM_COPY_OVERLAP, target=_inside(63), source=_pointer)

_call = _table.command(
    "clEnqueueSVMMemFill", target=_pointer, pattern=Fixtures.host, pattern_size=4, size=768
)
_call.refuses("null_target", _BAD, target=None)
_call.refuses("misaligned", _BAD, target=_inside(2))
_call.refuses("null_pattern", _BAD, pattern=None)
_call.refuses("empty_pattern", _BAD, pattern_size=0)
_call.refuses("pattern_of_three", _BAD, pattern_size=3, target=aligned_to_three(_pointer))
_call.refuses("pattern_too_large", _BAD, pattern_size=256)
_call.refuses("uneven_size", _BAD, size=6)

_call = _table.command(
    "clEnqueueSVMMap", blocking=CL.FALSE, flags=CL.MAP_READ, pointer=_pointer, size=64
)
_call.refuses("null_pointer", _BAD, pointer=None)
_call.refuses("zero_size", _BAD, size=0)
_call.refuses("unknown_flag", _BAD, flags=UNKNOWN_BIT)
_call.refuses("read_and_invalidate", _BAD, flags=CL.MAP_READ | CL.MAP_WRITE_INVALIDATE_REGION)

_call = _table.command("clEnqueueSVMUnmap", pointer=_mapped)
_call.refuses("null_pointer", _BAD, pointer=None)

_call = _table.command(
    "clEnqueueSVMMigrateMem", device_version("2.1"), count=1, list=[_pointer], sizes=None, flags=0
)
_call.refuses("no_pointers", _BAD, count=0)
_call.refuses("null_list", _BAD, list=None)
_call.refuses("unknown_flag", _BAD, device_version("3.1"), flags=UNKNOWN_BIT)
_call.refuses("out_of_bounds", _BAD, sizes=[2 * Fixtures.BUFFER_SIZE])

_call = _table.call("clSetKernelArgSVMPointer", kernel=any_kernel, index=0, value=_pointer)
_call.refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)

_call = _table.call(
    "clSetKernelExecInfo",
    kernel=any_kernel,
    name=CL.KERNEL_EXEC_INFO_SVM_PTRS,
    size=ctypes.sizeof(ctypes.c_void_p),
    value=[_pointer],
)
_call.refuses("unknown_name", _BAD, name=UNKNOWN)
_call.refuses("null_value", _BAD, value=None)
_call.refuses("uneven_size", _BAD, size=3)
_call.refuses("empty_set", CL.SUCCESS, device_version("3.1"), size=0, value=None)
_call.refuses(
    "unsupported_system_grain",
    CL.INVALID_OPERATION,
    has_not("system SVM", _CAPABILITIES, CL.DEVICE_SVM_FINE_GRAIN_SYSTEM),
    name=CL.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
    size=4,
    value=np.array([CL.TRUE], np.uint32),
)

add_table(
    family,
    _table,
    {
        "clEnqueueSVMFree": CL.COMMAND_SVM_FREE,
        "clEnqueueSVMMemcpy": CL.COMMAND_SVM_MEMCPY,
        "clEnqueueSVMMemFill": CL.COMMAND_SVM_MEMFILL,
        "clEnqueueSVMMap": CL.COMMAND_SVM_MAP,
        "clEnqueueSVMUnmap": CL.COMMAND_SVM_UNMAP,
        "clEnqueueSVMMigrateMem": CL.COMMAND_SVM_MIGRATE_MEM,
    },
    open_before_3_0=["clEnqueueSVMFree", "clEnqueueSVMMigrateMem"],
)
