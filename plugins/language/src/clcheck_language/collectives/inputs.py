"""Arguments for which a collective function has one right result, and every lane counts."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from clcheck.kit.numerics import bits_of, edge_values, flush
from clcheck.kit.types import Array, Type
from clcheck_language.collectives.models import Lanes

Values = Callable[[Generator, Lanes, Type], Array]
Indices = Callable[[Generator, Lanes], Array]


def _kinds(rng: Generator, lanes: Lanes, count: int) -> Array:
    """A column that gives each group one of `count` kinds, all about equally often."""
    return rng.permutation(len(lanes.active))[:, None] % count


def any_lane(rng: Generator, lanes: Lanes) -> Array:
    """For each lane, an active one of its group."""
    active_first = np.argsort(~lanes.active, axis=1, kind="stable")
    counts = lanes.active.sum(axis=1, keepdims=True).clip(1)
    return np.take_along_axis(active_first, rng.integers(counts, size=lanes.ids.shape), axis=1)


def one_lane(rng: Generator, lanes: Lanes) -> Array:
    """The same for a whole group: in half of the groups, the last active lane."""
    last = (lanes.ids * lanes.active).max(axis=1, keepdims=True)
    chosen = np.where(_kinds(rng, lanes, 2), any_lane(rng, lanes)[:, :1], last)
    return chosen.repeat(lanes.width, axis=1)


def divergent(rng: Generator, present: Array) -> Array:
    """Who takes a branch. By group: all, about half, one, all but one, or all but the first."""
    lanes = Lanes(present)
    one, half = lanes.ids == one_lane(rng, lanes), rng.random(present.shape) < 0.5
    return np.asarray(
        present & np.choose(_kinds(rng, lanes, 5), [True, half, one, ~one, lanes.ids > 0])
    )


def any_bits(rng: Generator, lanes: Lanes, type: Type) -> Array:
    shape = lanes.active.shape + ((type.width,) if type.width > 1 else ())
    bits = rng.integers(2**type.bits, size=shape, dtype=type.unsigned.dtype)
    values: Array = bits.view(type.dtype)
    if not type.is_float:
        return values
    return flush(np.where(np.isnan(values), type.dtype.type(np.inf), values))


def same_in_group(rng: Generator, lanes: Lanes, type: Type) -> Array:
    return any_bits(rng, lanes, type)[:, :1].repeat(lanes.width, axis=1)


def nearly_equal(rng: Generator, lanes: Lanes, type: Type) -> Array:
    """By group: equal, or one lane differs in one bit; for floats also both zeros, or NaN."""
    values, kinds = same_in_group(rng, lanes, type), _kinds(rng, lanes, 4)
    is_odd = (lanes.ids == one_lane(rng, lanes)) & (kinds % 2 == 1)
    bits_of(values)[...] ^= _one_bit(rng, lanes, type) * is_odd
    if not type.is_float:
        return values
    zeros = np.copysign(0, any_bits(rng, lanes, type))
    return np.choose(kinds, [flush(values), flush(values), zeros, np.nan]).astype(type.dtype)


def predicates(rng: Generator, lanes: Lanes, type: Type) -> Array:
    """By group: all true, none, one, all but one, or about half. True is any one bit."""
    one, half = lanes.ids == one_lane(rng, lanes), rng.random(lanes.ids.shape) < 0.5
    is_true = np.choose(_kinds(rng, lanes, 5), [True, False, one, ~one, half])
    return np.asarray(_one_bit(rng, lanes, type) * is_true).view(type.dtype)


def _one_bit(rng: Generator, lanes: Lanes, type: Type) -> Array:
    return np.asarray(1 << rng.integers(type.bits, size=lanes.ids.shape, dtype=type.unsigned.dtype))


def _exact_limit(type: Type) -> int:
    """Up to here nothing overflows or is rounded, so the order of the operations is no matter."""
    return int(2**type.precision) if type.is_float else type.range[1]


def _terms(rng: Generator, lanes: Lanes, type: Type) -> Array:
    if not type.is_signed:
        return any_bits(rng, lanes, type)
    most = max(_exact_limit(type) // lanes.width, 1)
    terms = rng.integers(-most, most, lanes.ids.shape, endpoint=True)
    terms *= rng.permuted(lanes.ids, axis=1) < _exact_limit(type)
    return (terms / 4 if type.is_float else terms).astype(type.dtype)


def same_term(rng: Generator, lanes: Lanes, type: Type) -> Array:
    """One value for the whole launch."""
    return np.full(lanes.ids.shape, _terms(rng, lanes, type).max())


def _factors(rng: Generator, lanes: Lanes, type: Type) -> Array:
    if not type.is_signed:
        return any_bits(rng, lanes, type) | 1
    shape, rank = lanes.ids.shape, rng.permuted(lanes.ids, axis=1)
    large = rng.integers(1, _exact_limit(type) // 3**3, shape, endpoint=True)
    factors = np.select([rank == 0, rank <= 3], [large, rng.integers(2, 4, shape)], 1)
    return np.asarray(factors * rng.choice([-1, 1], shape)).astype(type.dtype)


def _ordered(rng: Generator, lanes: Lanes, type: Type) -> Array:
    """By group: any values, edges, or one sign only, which shows a wrong identity."""
    values, edges = any_bits(rng, lanes, type), edge_values(type, few=True)
    edges = rng.choice(flush(edges[edges == edges]) if type.is_float else edges, values.shape)
    sign = type.unsigned.dtype.type(1 << type.bits - 1)
    signed = [(bits_of(values) | sign).view(type.dtype), (bits_of(values) & ~sign).view(type.dtype)]
    return np.asarray(np.choose(_kinds(rng, lanes, 4), [values, edges, *signed]))


def _few_bits(rng: Generator, lanes: Lanes, type: Type) -> Array:
    """So few that about half of the bits are set in a whole group."""
    is_set = rng.random(lanes.ids.shape) < 0.7 * type.bits / lanes.width
    return np.asarray(_one_bit(rng, lanes, type) * is_set).view(type.dtype)


OPERANDS: dict[str, Values] = {
    "add": _terms,
    "mul": _factors,
    "min": _ordered,
    "max": _ordered,
    "and": lambda rng, lanes, type: ~_few_bits(rng, lanes, type),
    "or": _few_bits,
    "xor": any_bits,
    "logical_and": predicates,
    "logical_or": predicates,
    "logical_xor": predicates,
}
