"""What each atomic operation does to a cell, and operands that show it."""

from collections.abc import Callable

import attrs
import numpy as np
from numpy.random import Generator

from clcheck.kit.numerics import bits_of, edge_values, flush
from clcheck.kit.types import Array, Type


@attrs.frozen
class Operation:
    """An operation with the operand `a` and, if it compares, the value `b` to compare with.

    :param name: as in the ids.
    :param stores: the cell's new value, from its old one, `a` and `b`.
    :param fold: gives the same as `stores`, if the order of the calls is no matter to the cell.
    :param returns: whether it gives the old value.
    """

    name: str
    stores: Callable[[Array, Array, Array], Array]
    fold: np.ufunc | None = None
    returns: bool = True

    @property
    def compares(self) -> bool:
        return self.stores is _swap_if_same


def _swap_if_same(old: Array, a: Array, b: Array) -> Array:
    return np.where(bits_of(old) == bits_of(b), a, old)


def _folding(name: str, fold: np.ufunc) -> Operation:
    return Operation(name, lambda old, a, b: fold(old, a), fold)


_ALL = (
    _folding("add", np.add),
    _folding("sub", np.subtract),
    _folding("inc", np.add),
    _folding("dec", np.subtract),
    _folding("min", np.fmin),
    _folding("max", np.fmax),
    _folding("and", np.bitwise_and),
    _folding("or", np.bitwise_or),
    _folding("xor", np.bitwise_xor),
    Operation("xchg", lambda old, a, b: a),
    Operation("exchange", lambda old, a, b: a),
    Operation("store", lambda old, a, b: a, returns=False),
    Operation("init", lambda old, a, b: a, returns=False),
    Operation("load", lambda old, a, b: old),
    Operation("cmpxchg", _swap_if_same),
    Operation("compare_exchange_strong", _swap_if_same),
    Operation("compare_exchange_weak", _swap_if_same),
)
OPERATIONS = {operation.name: operation for operation in _ALL}


def _is_rounded(operation: Operation, type: Type) -> bool:
    return type.is_float and operation.name in ("add", "sub")


def edges(operation: Operation, type: Type) -> Array:
    """Values of which every pair has one right result."""
    if _is_rounded(operation, type):
        large = 2 ** (type.precision - 3) - 1
        return np.array([0, 0.25, -0.5, 1, -1, 3, large, -large], type.dtype)
    values = edge_values(type, few=True)
    if not type.is_float:
        return values
    values = np.append(flush(values[values == values]), type.dtype.type(np.nan))
    # The least of the two zeros may be either.
    return values + 0 if operation.fold else values


def random_values(rng: Generator, operation: Operation, type: Type, count: int) -> Array:
    """Values for calls that contend. Sums of them are exact in any order."""
    if _is_rounded(operation, type):
        most = max(2**type.precision // count, 1)
        return (rng.integers(-most, most, count, endpoint=True) / 4).astype(type.dtype)
    if type.is_float:
        values = (rng.standard_normal(count) * 1000).astype(type.dtype)
        values[np.abs(values) < 1] = 1
    else:
        values = rng.integers(2**type.bits, size=count, dtype=type.unsigned.dtype).view(type.dtype)
    if operation.compares:
        # So few that comparisons often succeed, and some differ in only one half of their bits.
        flips = np.array([0, 1, 1 << type.bits - 1], type.unsigned.dtype)
        return np.asarray(bits_of(values)[0] ^ rng.choice(flips, count)).view(type.dtype)
    if operation.name in ("and", "or"):
        bit = (1 << bits_of(values) % type.bits).view(type.dtype)
        return np.asarray(bit if operation.name == "or" else ~bit)
    return values
