"""What holds for each kind of SVM and of USM."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import pairwise
from typing import TypeVar

import numpy as np

from clcheck import CL, Handle, Pointer, Requirement, Rig, compiler, expect_equal
from clcheck.kit.errors import warn_only
from clcheck.kit.races import open_later
from clcheck.kit.types import newest_c_std
from clcheck_runtime.common import (
    NO_EVENTS,
    Argument,
    expect_holds,
    largest_type,
    launch,
    step_kernel,
    stepped,
)
from clcheck_runtime.shared_memory.kinds import (
    SVM_FAMILY,
    SVM_KINDS,
    SYSTEM,
    USM_FAMILY,
    USM_KINDS,
    Block,
    Kind,
    list_allocations,
    pointer_kernel,
)

_Body = TypeVar("_Body", bound=Callable[[Rig, Kind], None])
_SIZE = 3 * 4096 + 128  # several pages, and no whole number of them
_NODE = 2 * np.dtype(np.uintp).itemsize


def _for_each_kind(name: str, *needs: Requirement, system: bool = True) -> Callable[[_Body], _Body]:
    def register(function: _Body) -> _Body:
        for family, kinds in ((SVM_FAMILY, SVM_KINDS), (USM_FAMILY, USM_KINDS)):
            chosen = [kind for kind in kinds if system or not kind.is_system]
            case = family.case(
                f"{name}.{{kind}}", kind=chosen, needs=lambda kind: [kind.need, *needs]
            )
            case(function)
        return function

    return register


def _kernel(rig: Rig, name: str, *arguments: Argument) -> Handle:
    return pointer_kernel(rig.cl, newest_c_std(rig.device), name, *arguments)


def _powers_of_two(rig: Rig) -> list[int]:
    return [1 << power for power in range(largest_type(rig.device).bit_length())]


@_for_each_kind("alignment", system=False)
def is_aligned(rig: Rig, kind: Kind) -> None:
    """An allocation has the alignment that was asked for; by default that of the largest type."""
    for alignment in [0, *_powers_of_two(rig)]:
        with rig.subcase(f"alignment {alignment}"):
            pointers = []
            may_refuse = alignment and kind in SVM_KINDS
            with warn_only(rig, "it may lack an alignment") if may_refuse else nullcontext():
                pointers = [kind.allocate(rig.cl, size, alignment) for size in (1, 3, 24, 100, 7)]
            excess = [pointer % (alignment or largest_type(rig.device)) for pointer in pointers]
            expect_equal(excess, [0] * len(excess), "the addresses, modulo the alignment")


@_for_each_kind("kernel", compiler())
def serves_a_kernel(rig: Rig, kind: Kind) -> None:
    """A kernel's argument may point anywhere in an allocation."""
    values = rig.random("uint", _SIZE // 4)
    for label, start, count in (
        ("start", 0, 64),
        ("inside", 1027, 64),
        ("end", values.size - 1, 1),
    ):
        with rig.subcase(label):
            block, expected = Block(rig.cl, kind, values), values.copy()
            launch(rig.cl, step_kernel(rig.cl, block.pointer + 4 * start, 5), count)
            expected[start : start + count] = stepped(values[start : start + count], 5)
            block.expect(expected)


@_for_each_kind("changed_argument", compiler())
def changes_an_argument(rig: Rig, kind: Kind) -> None:
    """An argument may be a pointer in one launch, and a buffer or another pointer in the next."""
    values = rig.random("uint", 64)
    first, second = (Block(rig.cl, kind, values) for _ in range(2))
    buffer = rig.cl.buffer(values)
    kernel = step_kernel(rig.cl, buffer, 0)
    for digit, target in enumerate([first.pointer, buffer, second.pointer, first.pointer, buffer]):
        rig.cl.set_arguments(kernel, target, np.uint32(digit))
        launch(rig.cl, kernel, values.size)
    first.expect(stepped(values, 0, 3), "the first allocation")
    second.expect(stepped(values, 2), "the second allocation")
    expect_holds(rig.cl, buffer, stepped(values, 1, 4))


@_for_each_kind("constant_argument", compiler())
def serves_as_constant(rig: Rig, kind: Kind) -> None:
    """A pointer may be given for constant memory."""
    values = rig.random("uint", 64)
    block, out = Block(rig.cl, kind, values), rig.cl.output(values[8:])
    launch(rig.cl, _kernel(rig, "copy_constant", out, block.pointer + 32), 56)
    expect_holds(rig.cl, out, values[8:])


@_for_each_kind("same_address", compiler())
def has_one_address(rig: Rig, kind: Kind) -> None:
    """A kernel sees the same address as the host, and NULL as NULL."""
    pointer = kind.allocate(rig.cl, _SIZE, 0)
    given = {"start": pointer, "inside": pointer + 4099, "null": Pointer(0, pointer.set_by)}
    for label, argument in given.items():
        may_refuse = label == "null" and kind in SVM_KINDS
        leniency = warn_only(rig, "NULL is not said to be valid") if may_refuse else nullcontext()
        with rig.subcase(label), leniency:
            expected = np.array([argument], np.uintp)
            out = rig.cl.output(expected)
            launch(rig.cl, _kernel(rig, "address_of", out, argument), 1)
            expect_holds(rig.cl, out, expected, "the address")


@_for_each_kind("list_from_host", compiler())
def walks_a_list(rig: Rig, kind: Kind) -> None:
    """A kernel follows pointers that the host has stored within an allocation."""
    order, nodes = rig.rng.permutation(700), np.zeros((700, 2), np.uintp)
    block = Block(rig.cl, kind, nodes)
    nodes[order[:-1], 0] = [block.pointer + _NODE * int(each) for each in order[1:]]
    nodes[:, 1] = rig.random("ushort", 700)
    block.store(nodes)
    launch(rig.cl, _kernel(rig, "walk", block.pointer + _NODE * int(order[0])), 1)
    nodes[order, 1] = np.cumsum(nodes[order, 1])
    block.expect(nodes)


@_for_each_kind("list_from_kernel", compiler())
def links_a_list(rig: Rig, kind: Kind) -> None:
    """The pointers that a kernel stores are the host's."""
    successors, nodes = rig.rng.permutation(64).astype(np.uint32), np.zeros((64, 2), np.uintp)
    block = Block(rig.cl, kind, nodes)
    launch(rig.cl, _kernel(rig, "link_up", block.pointer, rig.cl.buffer(successors)), 64)
    nodes[:, 0] = [block.pointer + _NODE * int(each) for each in successors]
    block.expect(nodes)


def walk_through_allocations(
    rig: Rig, kind: Kind, declare: Callable[[Handle, Sequence[Pointer]], object]
) -> None:
    """Check a list with each node in an allocation of its own, of which `declare` tells."""
    nodes = np.zeros((5, 4, 2), np.uintp)  # of each allocation, only the third node is used
    blocks = [Block(rig.cl, kind, each) for each in nodes]
    nodes[:-1, 2, 0] = [block.pointer + 2 * _NODE for block in blocks[1:]]
    nodes[:, 2, 1] = rig.random("ushort", 5)
    for block, contents in zip(blocks, nodes, strict=True):
        block.store(contents)
    kernel = _kernel(rig, "walk", blocks[0].pointer + 2 * _NODE)
    declare(kernel, [block.pointer for block in blocks[1:]])
    launch(rig.cl, kernel, 1)
    nodes[:, 2, 1] = np.cumsum(nodes[:, 2, 1])
    for block, contents in zip(blocks, nodes, strict=True):
        block.expect(contents)


@_for_each_kind("indirect", compiler())
def reaches_other_allocations(rig: Rig, kind: Kind) -> None:
    """A kernel reaches the allocations of its latest exec info, and system SVM without any."""

    def listing(offset: int, times: int) -> Callable[[Handle, Sequence[Pointer]], None]:
        def declare(kernel: Handle, pointers: Sequence[Pointer]) -> None:
            for some in [pointers[:1], pointers][-times:]:
                listed = [each + offset for each in some]
                list_allocations(rig.cl, kernel, kind.calls.allocations, listed)

        return declare

    ways = {"by their starts": listing(0, 1), "listed anew": listing(0, 2)}
    if kind in SVM_KINDS:
        ways["by inner pointers"] = listing(_NODE, 1)
    for label, declare in ({"unlisted": lambda *_: None} if kind is SYSTEM else ways).items():
        with rig.subcase(label):
            walk_through_allocations(rig, kind, declare)


@_for_each_kind("copy")
def copies(rig: Rig, kind: Kind) -> None:
    """A copy changes just its range: from the host, within an allocation, to another, and back."""
    cl, copy = rig.cl, getattr(rig.call, kind.calls.copy)
    for blocking in (CL.TRUE, CL.FALSE):
        for size in (1, 37, 4097):
            with rig.subcase("blocking" if blocking else "not blocking", f"{size} bytes"):
                source, first, second, target = rig.random("uchar", (4, _SIZE))
                one, other = Block(cl, kind, first), Block(cl, kind, second)
                got = target.copy()
                inside = (one.pointer + 3, one.pointer + 5000, other.pointer + 6)
                places = [source[1:], *inside, got[7:]]
                for start, end in pairwise(places):
                    copy(cl.queue, blocking, end, start, size, *NO_EVENTS)
                if not blocking:
                    cl.finish()
                for model in (first[3:], first[5000:], second[6:], target[7:]):
                    model[:size] = source[1 : 1 + size]
                expect_equal(got, target, "the host's memory")
                one.expect(first, "the first allocation")
                other.expect(second, "the second allocation")


@_for_each_kind("fill")
def fills(rig: Rig, kind: Kind) -> None:
    """A fill changes just its range, with the pattern as it was at the call."""
    for size in _powers_of_two(rig):
        with rig.subcase(f"a pattern of {size}"):
            data, pattern = rig.random("uchar", _SIZE), rig.random("uchar", size)
            block, gate = Block(rig.cl, kind, data), rig.cl.user_event()
            data[3 * size : 40 * size] = np.tile(pattern, 37)
            with open_later(rig, gate, 0.002):
                fill = (block.pointer + 3 * size, pattern, size, 37 * size)
                rig.call.enqueue(kind.calls.fill, rig.cl.queue, *fill, wait=[gate])
                pattern ^= 0xFF
            block.expect(data)
