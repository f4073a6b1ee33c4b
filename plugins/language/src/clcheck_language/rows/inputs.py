"""Operands for rows that bring none of their own."""

from functools import cache

import numpy as np

from clcheck import Rig
from clcheck.kit.numerics import bits_of, edge_values
from clcheck.kit.types import Array, Type
from clcheck_language.rows.row import Arrays, Row

_VECTORS = 48  # for a row with vector types
_CROSSED = 500  # the most combinations of edge values at the quick level
_MIXED = 200  # combinations of edge values beyond those that are crossed


def fixed_inputs(row: Row, full: bool) -> Arrays:
    """The same for every seed."""
    return row.inputs or _edges(tuple(row.operands), full)


def random_inputs(rig: Rig, row: Row, count: int) -> Arrays:
    """Random bits. Those of a row with vector types are limited to a few vectors."""
    if any(each.width > 1 for each in row.operands):
        shapes = [(_VECTORS, each.width) if each.width > 1 else _VECTORS for each in row.operands]
    else:
        shapes = [count] * len(row.operands)
    return tuple(
        quiet(rig.random(each.dtype, shape))
        for each, shape in zip(row.operands, shapes, strict=True)
    )


def quiet(values: Array) -> Array:
    """Make each NaN a quiet one, in place: a device need not support the others."""
    if values.dtype.kind == "f":
        bits = bits_of(values)
        quiet_bit = bits.dtype.type(1 << (np.finfo(values.dtype).nmant - 1))
        bits[np.isnan(values)] |= quiet_bit
    return values


@cache
def _edges(types: tuple[Type, ...], full: bool) -> Arrays:
    rng = np.random.default_rng(0)
    if any(each.width > 1 for each in types):
        return tuple(_vectors(each, rng) for each in types)
    few = len(types) > (2 if full else 1)
    axes = [edge_values(each, few) for each in types]
    if len(types) == 1 and types[0].bits == 8 and full:
        axes = [np.arange(256, dtype=np.uint8).view(types[0].dtype)]
    crossed = [each.ravel() for each in np.meshgrid(*axes)]
    # Shuffled, so that neighbouring components differ in every operand.
    order = rng.permutation(len(crossed[0]))[: None if full else _CROSSED]
    return tuple(
        np.concatenate([values[order], rng.choice(edge_values(type), _MIXED)])
        for type, values in zip(types, crossed, strict=True)
    )


def _vectors(type: Type, rng: np.random.Generator) -> Array:
    """No vector has a value twice, so a component that comes from the wrong place shows."""
    values = np.array([rng.permutation(edge_values(type.scalar)) for _ in range(_VECTORS)])
    return np.ascontiguousarray(values[:, : type.width] if type.width > 1 else values[:, 0])
