"""The vector load and store functions, and a check of where in memory each reads or writes."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from attrs import frozen

from clcheck import Rig, detailed
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip
from clcheck.kit.numerics import Rounding, convert, expect_same_bits
from clcheck.kit.types import HALF, Array, Type, pragmas
from clcheck_language.memory.common import (
    NAMED_SPACES,
    WRITABLE_SPACES,
    group_size,
    qualifier,
    source,
    space_options,
)
from clcheck_language.variants import Variants

_WIDEST = 16
# A work-item's elements: its pointer is shifted by up to one widest vector and its offset adds up
# to two, so a guard is left on both sides.
_SLOT = 5 * _WIDEST
_ITEMS = 16  # so that a pointer has every misalignment

Draw = Callable[[Type, tuple[int, ...]], Array]
"""Gives random elements of a type, in an array of a shape."""


@frozen
class Access:
    """A function such as `vload3` or `vstorea_half4_rtz`.

    :param stores: whether it is a store.
    :param value: the type that it takes or returns.
    :param as_half: whether it is one of the forms that keep halves in memory.
    :param aligned: whether it is one of the `vloada` and `vstorea` forms.
    :param rounding: its suffix, if it has one.
    """

    stores: bool
    value: Type
    as_half: bool = False
    aligned: bool = False
    rounding: Rounding | None = None

    def __str__(self) -> str:
        verb = "vstore" if self.stores else "vload"
        width = self.value.name.removeprefix(self.value.element)
        suffix = self.rounding.value if self.rounding else ""
        return f"{verb}{'a' * self.aligned}{'_half' * self.as_half}{width}{suffix}"

    @property
    def stored(self) -> Type:
        """The type of an element in memory."""
        return HALF if self.as_half else self.value.scalar

    @property
    def step(self) -> int:
        """The elements by which an offset of 1 moves it."""
        return self.value.padded_width if self.aligned else self.value.width

    def statement(self, vector: str, pointer: str) -> str:
        """Its call at `offset` from a pointer, with the vector that it sets or stores."""
        if self.stores:
            return f"{self}({vector}, offset, {pointer});"
        return f"{vector} = {self}(offset, {pointer});"

    def converted(self, elements: Array) -> Array:
        """What it makes of the elements that it loads or stores."""
        if not self.as_half:
            return elements
        return convert(elements, HALF if self.stores else self.value.scalar, self.rounding)


def spaces_built_with(space: str) -> Sequence[str]:
    """The address spaces that can share a kernel. The generic one needs other build options."""
    return [space] if space == "generic" else NAMED_SPACES


def check_accesses(
    rig: Rig,
    built: Mapping[str, Sequence[Access]],
    chosen: Iterable[Access],
    space: str,
    draw: Draw,
) -> None:
    """Run each chosen function in an address space, as sub-cases.

    :param built: the functions that share a kernel, by space. They have the same scalar types.
    """
    items = group_size(rig.device, _ITEMS, _SLOT * built[space][0].stored.size)
    variants = _variants(rig, built, space, items)
    targets = WRITABLE_SPACES if space == "generic" else [space]
    for access in chosen:
        with rig.subcase(str(access)):
            for target in targets:
                for places in _placements(rig, access, target, items):
                    with detailed(f"in {target} memory; by work-item and component"):
                        _check(rig, variants, access, space, target, places, draw)


def _variants(rig: Rig, built: Mapping[str, Sequence[Access]], space: str, items: int) -> Variants:
    first = built[space][0]
    bodies = {
        f"{access} {each}": access.statement(
            f"*(global {access.value} *)mine",
            f"({qualifier(each)} {access.stored} *)in_{each} + start",
        )
        for each, accesses in built.items()
        for access in accesses
        if not (access.stores and each == "constant")
    }
    # Without cl_khr_fp16 there are no arrays of halves, and only bytes may alias them.
    unit, units = ("uchar", _SLOT * HALF.size) if first.as_half else (first.stored.name, _SLOT)
    return Variants(
        rig.cl,
        source("access.cl"),
        bodies,
        space_options(space, rig.device),
        pragmas=pragmas([first.value]),
        value=first.value.scalar,
        unit=unit,
        units=units,
        items=items,
        generic=int(space == "generic"),
    )


def _placements(rig: Rig, access: Access, target: str, items: int) -> list[tuple[Array, Array]]:
    """Each work-item's pointer and offset: in its own slot, and then next to its neighbours."""
    item = np.arange(items)
    alignment = access.step if access.aligned else 1
    shifts = alignment * (1 + item % (_WIDEST // alignment))
    apart = item * _SLOT + shifts, rig.rng.integers(0, 2 * _WIDEST // access.step + 1, items)
    adjacent = np.full(items, alignment), item
    return [apart] if target == "private" else [apart, adjacent]


def _check(
    rig: Rig,
    variants: Variants,
    access: Access,
    space: str,
    target: str,
    places: tuple[Array, Array],
    draw: Draw,
) -> None:
    starts, offsets = places
    items, width, plane = len(starts), access.value.width, NAMED_SPACES.index(target)
    before = draw(access.stored, (len(NAMED_SPACES), items * _SLOT))
    values = draw(access.value.scalar, (items, _WIDEST))
    memory, vectors = GuardedBuffer(rig.cl, before), GuardedBuffer(rig.cl, values)
    pointers = starts % _SLOT if target == "private" else starts
    table = np.column_stack(np.broadcast_arrays(pointers, offsets, plane, 0)).astype(np.uint32)
    arguments = memory.handle, rig.cl.buffer(before[-1]), vectors.handle, rig.cl.buffer(table)
    launch_or_skip(rig.cl, variants.kernel(f"{access} {space}", *arguments), items, [items])

    reached = (starts + offsets * access.step)[:, None] + np.arange(access.step)
    after, expected = memory.read("memory"), before.copy()
    if access.stores:
        stored = access.converted(values[:, :width])
        expect_same_bits(after[plane, reached[:, :width]], stored, "stored")
        expected[plane, reached] = after[plane, reached]  # vstorea_half3 may write its padding
    else:
        loaded = access.converted(before[plane, reached[:, :width]])
        expect_same_bits(vectors.read()[:, :width], loaded, "loaded")
    expect_same_bits(after, expected, "other memory")
