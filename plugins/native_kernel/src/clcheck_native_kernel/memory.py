"""Buffers, and how mem_list turns their handles into pointers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from clcheck import (
    CL,
    Array,
    CLError,
    Family,
    Handle,
    Rig,
    expect_equal,
    memory_at,
    unlike,
)
from clcheck.kit.errors import warn_only
from clcheck_native_kernel.native import CAPABLE, enqueue_on

family = Family("native_kernel", needs=[CAPABLE], smoke=["*"], section="API#clEnqueueNativeKernel")

_WORDS = 16
_HOST_FLAGS = {
    "plain": CL.MEM_COPY_HOST_PTR,
    "use_host_ptr": CL.MEM_USE_HOST_PTR,
    "alloc_host_ptr": CL.MEM_ALLOC_HOST_PTR | CL.MEM_COPY_HOST_PTR,
}
# A letter is a buffer, made in alphabetical order; "-" is NULL.
_LISTS = {
    "one": "a",
    "in_order": "abc",
    "reversed": "ba",
    "shuffled": "fcahdgbe",
    "repeated": "aa",
    "repeated_apart": "aba",
}
_LISTS_WITH_NULL = {"first": "-ab", "between": "a-b", "only": "-"}


def _copy(size: int, source: int, target: int) -> None:
    memory_at(target, np.uint8, size)[:] = memory_at(source, np.uint8, size)


@family.case("copy.{kind}", kind=_HOST_FLAGS)
def copies_a_buffer(rig: Rig, kind: str) -> None:
    """The function reads and writes buffers through the pointers that replace their handles."""
    sizes = {f"{size} bytes": size for size in (1, 7, 4096, 65537, 1 << 20)}
    if rig.full:
        sizes["a large buffer"] = min(64 << 20, rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE])
    for label, size in sizes.items():
        with rig.subcase(label):
            data = rig.random("uchar", size)
            source, target = (
                rig.call.clCreateBuffer(rig.cl.handle, _HOST_FLAGS[kind], size, contents)
                for contents in (data.copy(), unlike(data))
            )
            enqueue_on(rig, [source, target], partial(_copy, size))
            expect_equal(rig.cl.read(target, data), data, "the copy")
            expect_equal(rig.cl.read(source, data), data, "the source")


def _contents_seen(
    rig: Rig, buffers: Sequence[int], slots: Sequence[int] = ()
) -> list[Array | None]:
    """What the function finds behind each pointer; None for a NULL entry."""
    seen: list[Array | None] = []

    def look(*pointers: int) -> None:
        for handle, pointer in zip(buffers, pointers, strict=True):
            if not handle:
                expect_equal(pointer, 0, "the pointer for a NULL entry")
            seen.append(memory_at(pointer, np.uint32, _WORDS).copy() if handle else None)

    enqueue_on(rig, buffers, look, slots=slots)
    rig.cl.finish()
    expect_equal(len(seen), len(buffers), "pointers that the function could follow")
    return seen


def _check_list(rig: Rig, letters: str, slots: Sequence[int] = (), nested: bool = False) -> None:
    data = {letter: rig.random("uint", _WORDS) for letter in sorted(set(letters) - {"-"})}
    buffers = {letter: rig.cl.buffer(contents) for letter, contents in data.items()}
    if nested:
        _sub_buffer(rig, buffers["a"], 0, 4)
    seen = _contents_seen(rig, [buffers.get(letter, 0) for letter in letters], slots)
    for slot, (letter, contents) in enumerate(zip(letters, seen, strict=True)):
        if contents is not None:
            for name in data.keys() - {letter}:
                if (data[name] == contents).all():
                    rig.note(f"slot {slot} points to buffer {name}")
            expect_equal(contents, data[letter], f"slot {slot} of [{', '.join(letters)}]")


def _sub_buffer(rig: Rig, parent: Handle, origin: int, size: int) -> Handle:
    region = CL.BUFFER_CREATE_TYPE_REGION
    sub_buffer: Handle = rig.call.clCreateSubBuffer(parent, 0, region, [origin, size])
    return sub_buffer


@family.case("mem_list.{name}", name=_LISTS)
def each_slot_gets_its_buffer(rig: Rig, name: str) -> None:
    """args_mem_loc[i] is replaced by a pointer to mem_list[i], in any order and with repeats."""
    _check_list(rig, _LISTS[name])


@family.case("mem_list.null_{name}", name=_LISTS_WITH_NULL)
def null_stays_null(rig: Rig, name: str) -> None:
    """A NULL entry of mem_list gives a NULL pointer. The specification allows NULL there, yet also
    has CL_INVALID_MEM_OBJECT for what is no valid buffer, so that code is a warning.
    """
    try:
        _check_list(rig, _LISTS_WITH_NULL[name])
    except CLError as refusal:
        if refusal.code != CL.INVALID_MEM_OBJECT:
            raise
        rig.warn("a NULL entry of mem_list is refused with CL_INVALID_MEM_OBJECT")


@family.case("mem_list.locations_reversed")
def locations_in_any_order(rig: Rig) -> None:
    """args_mem_loc need not ascend through the block."""
    _check_list(rig, "cba", slots=[2, 1, 0])


@family.case("mem_list.parent_of_sub_buffer")
def buffer_with_a_sub_buffer(rig: Rig) -> None:
    """A buffer is passed as usual while a sub-buffer of it exists."""
    _check_list(rig, "ab", nested=True)


@family.case("mem_list.sub_buffer")
def sub_buffer_keeps_its_origin(rig: Rig) -> None:
    """A sub-buffer's pointer is to its origin. mem_list is defined for the results of
    clCreateBuffer only, so a refusal or other contents are a warning.
    """
    origin = max(rig.device.limits[CL.DEVICE_MEM_BASE_ADDR_ALIGN] // 8, 4)
    data = rig.random("uint", origin // 4 + _WORDS)
    sub_buffer = _sub_buffer(rig, rig.cl.buffer(data), origin, 4 * _WORDS)
    with warn_only(rig, "mem_list is defined for the results of clCreateBuffer"):
        (seen,) = _contents_seen(rig, [sub_buffer])
        assert seen is not None
        lost = " (its origin is lost)" if (seen == data[:_WORDS]).all() else ""
        expect_equal(seen, data[-_WORDS:], f"a sub-buffer at {origin}{lost}")


@family.case("mem_list.released_early")
def buffer_outlives_its_handle(rig: Rig) -> None:
    """A buffer that is released after the enqueue lasts until the function has run."""
    data, gate = rig.random("uchar", 4096), rig.cl.user_event()
    source, target = rig.cl.buffer(data), rig.cl.output(data)
    enqueue_on(rig, [source, target], partial(_copy, data.size), wait=[gate])
    rig.call.release(source)
    rig.cl.output(data)  # takes the source's memory, if that was freed
    rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
    expect_equal(rig.cl.read(target, data), data, "the copy")
