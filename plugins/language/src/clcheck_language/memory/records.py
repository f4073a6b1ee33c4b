"""A record's values on the host, and the macros that move them in and out of a kernel.

A value is an array of the record's bytes. A pointer leaf holds an index into an array of four.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from clcheck import Rig, detailed, expect_equal
from clcheck.kit.kernels import GuardedBuffer
from clcheck.kit.types import Array, pragmas
from clcheck_language.memory.common import NAMED_SPACES, filled, literal
from clcheck_language.memory.layout import Leaf
from clcheck_language.memory.shapes import Shape

_CELL = 64  # bytes for each leaf, as the largest takes


def random_values(shape: Shape, rng: "np.random.Generator", count: int) -> Array:
    """Values in which no byte is 0, and no float is NaN or subnormal, however a union is read."""
    size = count, shape.record.size
    values = (rng.integers(0x04, 0x7C, size) | rng.integers(0, 2, size) << 7).astype(np.uint8)
    for leaf in shape.leaves:
        if leaf.points_to:
            values[:, _bytes(leaf)] = rng.integers(0, 4, (count, 1), np.int32).view(np.uint8)
    return values


def fixed_value(shape: Shape) -> Array:
    """The value that stands in the source, which is the same for every seed."""
    return np.asarray(random_values(shape, np.random.default_rng(0), 1)[0])


def with_first_leaf(shape: Shape, first: Array, others: Array) -> Array:
    """Values that have the first leaf from one array, and the rest from another."""
    values, place = others.copy(), _bytes(shape.leaves[0])
    values[:, place] = first[:, place]
    return values


def to_cells(shape: Shape, values: Sequence[Array]) -> Array:
    """The bytes of a buffer that gives each work-item two values, leaf by leaf."""
    pairs = np.stack(values, 1)
    cells = np.zeros((*pairs.shape[:2], len(shape.leaves), _CELL), np.uint8)
    for number, leaf in enumerate(shape.leaves):
        cells[:, :, number, : leaf.size] = pairs[..., _bytes(leaf)]
    return cells


class Outputs:
    """A buffer for the two values that each work-item writes with `PUT`."""

    def __init__(self, rig: Rig, shape: Shape, expected: Sequence[Array]) -> None:
        self._shape, self._expected = shape, to_cells(shape, expected)
        self._buffer = GuardedBuffer.output(rig.cl, self._expected)
        self.handle = self._buffer.handle

    def check(self, names: Sequence[str] = ("first output", "second output")) -> None:
        """Compare every leaf."""
        got = self._buffer.read()
        for which, name in enumerate(names):
            for number, leaf in enumerate(self._shape.leaves):
                place = np.s_[:, which, number, : leaf.size]
                with detailed(f"the bytes of s{leaf.path}, by work-item"):
                    expect_equal(got[place], self._expected[place], name)


def macros(shape: Shape) -> str:
    """The source that declares the record as `S`."""
    sets = [f"(s){leaf.path} = {value}" for leaf, value in _inputs(shape, "which")]
    puts = (
        f"CELL({leaf.type}, out, which, {number}) = {_read(leaf)};"
        for number, leaf in enumerate(shape.leaves)
    )
    return filled(
        "record.cl",
        pragmas=pragmas(leaf.type for leaf in shape.leaves),
        specifier=shape.record.specifier,
        leaves=len(shape.leaves),
        cell=_CELL,
        set_first=sets[0],
        set="; ".join(sets) + ";",
        put=" ".join(puts),
    )


def initializers(shape: Shape) -> dict[str, str]:
    """The fields of `struct.cl` that hold braces."""
    inputs, fixed = _inputs(shape, "A"), fixed_value(shape)
    return {
        "braces_a": shape.record.braces(value for _, value in inputs),
        "braces_fixed": shape.record.braces(_literal(leaf, fixed) for leaf, _ in inputs),
        "designated_a": _designated(reversed(inputs)),
        "first_a": _designated(inputs[:1]),
    }


def _bytes(leaf: Leaf) -> slice:
    return slice(leaf.offset, leaf.offset + leaf.size)


def _inputs(shape: Shape, which: str) -> list[tuple[Leaf, str]]:
    """Each leaf that is set, with the expression for its value."""
    return [
        (leaf, _as_leaf(leaf, f"CELL({leaf.type}, in, {which}, {number})"))
        for number, leaf in enumerate(shape.leaves)
        if leaf.is_set
    ]


def _as_leaf(leaf: Leaf, number: str) -> str:
    return f"{leaf.points_to}_ints + {number}" if leaf.points_to else number


def _read(leaf: Leaf) -> str:
    if leaf.points_to:
        return f"*(s){leaf.path} - {100 * NAMED_SPACES.index(leaf.points_to)}"
    return f"(s){leaf.path}"


def _literal(leaf: Leaf, value: Array) -> str:
    return _as_leaf(leaf, literal(leaf.type, value[_bytes(leaf)].view(leaf.type.dtype)))


def _designated(inputs: Iterable[tuple[Leaf, str]]) -> str:
    return "{" + ", ".join(f"{leaf.path} = {value}" for leaf, value in inputs) + "}"
