"""What the collective functions return.

An array has a row for each group and a column for each lane, which is a work-item's place in its
group. A vector's components are a third axis. `a` is a function's value and `b` its index. A
result is masked where the specification leaves it undefined.
"""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from clcheck.kit.types import Array

BALLOT_BITS = 128


@attrs.frozen
class Lanes:
    """The groups of a launch. They are all as wide as the largest may be.

    :param active: where there is a work-item, and it makes the call.
    """

    active: Array

    @property
    def width(self) -> int:
        return int(self.active.shape[1])

    @property
    def ids(self) -> Array:
        return np.broadcast_to(np.arange(self.width), self.active.shape)

    @property
    def first(self) -> Array:
        """Each group's first active lane, as a column."""
        return np.asarray(self.active.argmax(axis=1, keepdims=True))


Model = Callable[[Lanes, Array, Array], Array]

OPERATORS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "logical_and": np.logical_and,
    "logical_or": np.logical_or,
    "logical_xor": np.logical_xor,
}


def _only(values: Array, defined: Array | bool) -> Array:
    undefined = np.broadcast_to(np.logical_not(defined).T, values.T.shape).T
    return np.ma.masked_array(values, undefined)


def _identity(operator: str, dtype: np.dtype[Any]) -> Array:
    if operator not in ("min", "max"):
        return np.array(OPERATORS[operator].identity).astype(dtype)
    ends = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array(ends[operator == "min"], dtype)


def arithmetic(form: str, operator: str, cluster: int = 0) -> Model:
    """A `reduce`, `scan_inclusive` or `scan_exclusive`, over groups or over clusters of lanes."""

    def model(lanes: Lanes, a: Array, b: Array) -> Array:
        a = a != 0 if operator.startswith("logical") else a
        identity, size = _identity(operator, a.dtype), cluster or lanes.width
        rows = np.full((len(a), lanes.width + -lanes.width % size), identity)
        rows[:, : lanes.width] = np.where(lanes.active, a, identity)
        rows = np.insert(rows.reshape(-1, size), 0, identity, axis=1)
        sums = OPERATORS[operator].accumulate(rows, axis=1, dtype=a.dtype)
        forms = {
            "reduce": sums[:, -1:].repeat(size, axis=1),
            "scan_inclusive": sums[:, 1:],
            "scan_exclusive": sums[:, :-1],
        }
        return _only(forms[form].reshape(len(a), -1)[:, : lanes.width], size <= lanes.width)

    return model


def from_lane(source: Callable[[Lanes, Array], Array | int]) -> Model:
    """The value of the lane that `source(lanes, b)` gives, if that one is active."""

    def model(lanes: Lanes, a: Array, b: Array) -> Array:
        wanted = np.broadcast_to(source(lanes, b.astype(np.int64)), b.shape)
        at = np.arange(len(a))[:, None], wanted.clip(0, lanes.width - 1)
        return _only(a[at], (wanted == at[1]) & lanes.active[at])

    return model


def rotation(cluster: int = 0) -> Model:
    """The value of the lane `b` further on, around the group or a cluster."""

    def source(lanes: Lanes, b: Array) -> Array | int:
        size = cluster or lanes.width
        return lanes.ids // size * size + (lanes.ids + b) % size if size <= lanes.width else -1

    return from_lane(source)


def elect(lanes: Lanes, a: Array, b: Array) -> Array:
    return np.asarray(lanes.ids == lanes.first)


def all_equal(lanes: Lanes, a: Array, b: Array) -> Array:
    """It is left open whether a lone NaN is compared with itself."""
    same = a == np.take_along_axis(a, lanes.first, axis=1)
    result = arithmetic("reduce", "logical_and")(lanes, same, b)
    return _only(result, (lanes.active.sum(axis=1, keepdims=True) > 1) | (a == a))


def pack(bits: Array) -> Array:
    """The uint4 with these bits, which are the last axis."""
    padded = np.zeros((*bits.shape[:-1], BALLOT_BITS), bool)
    padded[..., : bits.shape[-1]] = bits[..., :BALLOT_BITS]
    return np.packbits(padded, axis=-1, bitorder="little").view("<u4")


def _bits(lanes: Lanes, a: Array) -> Array:
    """The bits of each uint4 that stand for a lane."""
    bits = np.unpackbits(a.astype("<u4", order="C").view(np.uint8), axis=-1, bitorder="little")
    return bits[..., : lanes.width].astype(bool)


def _related(lanes: Lanes, relation: np.ufunc) -> Array:
    return np.asarray(relation(np.arange(lanes.width), lanes.ids[..., None]))


def ballot(lanes: Lanes, a: Array, b: Array) -> Array:
    return pack(lanes.active & (a != 0))[:, None].repeat(lanes.width, axis=1)


def mask(relation: np.ufunc) -> Model:
    """The lanes that stand in this relation to the caller's."""
    return lambda lanes, a, b: pack(_related(lanes, relation))


def bit_extract(lanes: Lanes, a: Array, b: Array) -> Array:
    return np.take_along_axis(_bits(lanes, a), b[..., None], axis=-1)[..., 0]


def inverse_ballot(lanes: Lanes, a: Array, b: Array) -> Array:
    return bit_extract(lanes, a, lanes.ids)


def bit_count(relation: np.ufunc | None = None) -> Model:
    """The set bits of all lanes, or of those in this relation to the caller's."""

    def model(lanes: Lanes, a: Array, b: Array) -> Array:
        counted = _related(lanes, relation) if relation else True
        return np.asarray((_bits(lanes, a) & counted).sum(axis=-1))

    return model


def find_lsb(lanes: Lanes, a: Array, b: Array) -> Array:
    bits = _bits(lanes, a)
    return _only(bits.argmax(axis=-1), _has_active_bit(lanes, bits))


def find_msb(lanes: Lanes, a: Array, b: Array) -> Array:
    bits = _bits(lanes, a)
    return _only(lanes.width - 1 - bits[..., ::-1].argmax(axis=-1), _has_active_bit(lanes, bits))


def _has_active_bit(lanes: Lanes, bits: Array) -> Array:
    return np.asarray((bits & lanes.active[:, None]).any(axis=-1))
