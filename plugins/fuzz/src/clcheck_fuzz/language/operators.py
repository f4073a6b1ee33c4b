"""Each operator and built-in: how it is written, what it gives, and where it is undefined.

Operands are arrays with a row for each work-item and a column for each component. `t` is the type
of the first operand.
"""

import operator
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from clcheck import Array
from clcheck.kit.numerics import bits_of
from clcheck.kit.types import Type

_Function = Callable[..., Any]
_BITS_SET = np.array([byte.bit_count() for byte in range(256)], np.uint8)


@attrs.frozen
class Operator:
    """`template` has `{0}` for the first operand and `{type}` for the result's type.

    The caller wraps what `compute` gives into the result's type.
    """

    template: str
    compute: _Function
    undefined: _Function | None = None
    promotes: bool = False  # a char or a short gives an int, which has to be cast back
    is_collective: bool = False  # a whole sub-group has to reach it


def _exact(values: Array) -> Array:
    """As integers that no product overflows."""
    return values.astype(np.int64 if values.itemsize < 4 else object)


def _is_promoted(t: Type) -> bool:
    return t.width == 1 and t.bits < 32


def _overflows(function: _Function) -> _Function:
    def undefined(t: Type, *operands: Array) -> Any:
        if t.is_float or not (t.is_signed or _is_promoted(t)):
            return False
        low, high = (-(2**31), 2**31 - 1) if _is_promoted(t) else t.range
        exact = function(*map(_exact, operands))
        return (exact < low) | (exact > high)

    return undefined


def _has_no_quotient(t: Type, a: Array, b: Array) -> Any:
    return (b == 0) | ((a == t.range[0]) & (b == -1) if t.is_signed else False)


def _remainder(t: Type, a: Array, b: Array) -> Any:
    return np.fmod(a, np.where(_has_no_quotient(t, a, b), t.dtype.type(1), b))


def _quotient(t: Type, a: Array, b: Array) -> Any:
    return (a - _remainder(t, a, b)) // np.where(_has_no_quotient(t, a, b), t.dtype.type(1), b)


def _shift(function: _Function) -> _Function:
    def compute(t: Type, a: Array, count: Array) -> Any:
        a = a.astype(np.int32) if _is_promoted(t) else a
        return function(a, count.astype(a.dtype) & a.dtype.type(8 * a.itemsize - 1))

    return compute


def _rotate(t: Type, a: Array, count: Array) -> Any:
    bits, last = bits_of(a), t.unsigned.dtype.type(t.bits - 1)
    return (bits << (bits_of(count) & last)) | (bits >> (-bits_of(count) & last))


def _popcount(t: Type, a: Array) -> Any:
    return _BITS_SET[np.ascontiguousarray(a)[..., None].view(np.uint8)].sum(axis=-1)


def _clz(t: Type, a: Array) -> Any:
    smeared = bits_of(a)
    for step in range(t.bits.bit_length() - 1):
        smeared = smeared | smeared >> smeared.dtype.type(1 << step)
    return _popcount(t, ~smeared)


def _round(t: Type, a: Array) -> Any:
    whole = np.trunc(a)
    return np.where(abs(a - whole) >= 0.5, whole + np.sign(a), whole)


def _select(t: Type, a: Array, b: Array, condition: Array) -> Any:
    return np.where(condition != 0 if t.width == 1 else condition < 0, b, a)


def _shuffle(t: Type, a: Array, mask: Array) -> Any:
    return np.take_along_axis(a, mask.astype(np.intp) & (t.width - 1), axis=1)


def _beyond_24_bits(t: Type, a: Array, b: Array, c: Array | None = None) -> Any:
    low, high = (-(2**23), 2**23 - 1) if t.is_signed else (0, 2**24 - 1)
    product = _exact(a) * _exact(b)
    overflows = _overflows(lambda *_: product)(t)
    if c is not None:
        overflows = overflows | _overflows(lambda *_: product + _exact(c))(t)
    return (a < low) | (a > high) | (b < low) | (b > high) | overflows


def _plain(function: _Function) -> _Function:
    return lambda t, *operands: function(*operands)


def _wide(function: _Function) -> _Function:
    return lambda t, *operands: function(*map(_exact, operands))


def _saturated(function: _Function) -> _Function:
    return lambda t, *operands: np.clip(function(*map(_exact, operands)), *t.range)


def _truth(function: _Function) -> _Function:
    """True is 1 for scalars, and -1 for vectors."""
    return lambda t, *operands: function(*operands) * np.int8(1 if t.width == 1 else -1)


def _infix(symbol: str, compute: _Function, undefined: _Function | None = None) -> Operator:
    return Operator(f"({{0}} {symbol} {{1}})", compute, undefined, promotes=True)


_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_LOGICAL = {"&&": np.logical_and, "||": np.logical_or}

# The number of operands, and the result.
BUILT_INS: dict[str, tuple[int, _Function]] = {
    "abs": (1, _plain(np.abs)),
    "abs_diff": (2, _plain(lambda a, b: np.maximum(a, b) - np.minimum(a, b))),
    "add_sat": (2, _saturated(operator.add)),
    "sub_sat": (2, _saturated(operator.sub)),
    "mad_sat": (3, _saturated(lambda a, b, c: a * b + c)),
    "hadd": (2, _wide(lambda a, b: (a + b) >> 1)),
    "rhadd": (2, _wide(lambda a, b: (a + b + 1) >> 1)),
    "mul_hi": (2, lambda t, a, b: _exact(a) * _exact(b) >> t.bits),
    "mad_hi": (3, lambda t, a, b, c: (_exact(a) * _exact(b) >> t.bits) + _exact(c)),
    "mul24": (2, _plain(operator.mul)),
    "mad24": (3, _plain(lambda a, b, c: a * b + c)),
    "upsample": (2, lambda t, high, low: _exact(high) << t.bits | _exact(low)),
    "min": (2, _plain(np.minimum)),
    "max": (2, _plain(np.maximum)),
    "clamp": (3, _plain(lambda a, low, high: np.minimum(np.maximum(a, low), high))),
    "clz": (1, _clz),
    "popcount": (1, _popcount),
    "rotate": (2, _rotate),
    "bitselect": (3, _plain(lambda a, b, c: a & ~c | b & c)),
    "select": (3, _select),
    "shuffle": (2, _shuffle),
    "any": (1, _plain(lambda a: (a < 0).any(axis=1, keepdims=True))),
    "all": (1, _plain(lambda a: (a < 0).all(axis=1, keepdims=True))),
    "fabs": (1, _plain(np.abs)),
    "floor": (1, _plain(np.floor)),
    "ceil": (1, _plain(np.ceil)),
    "trunc": (1, _plain(np.trunc)),
    "rint": (1, _plain(np.rint)),
    "round": (1, _round),
    "fmin": (2, _plain(np.minimum)),
    "fmax": (2, _plain(np.maximum)),
}
_UNDEFINED: dict[str, _Function] = {
    "clamp": lambda t, a, low, high: low > high,
    "mul24": _beyond_24_bits,
    "mad24": _beyond_24_bits,
}

# How work-items are put into sub-groups is the driver's choice, and these hold for every choice.
SUB_GROUP_IDENTITIES = {
    "sub_group_scan": "(sub_group_scan_inclusive_add({0}) - sub_group_scan_exclusive_add({0}))",
    "sub_group_max": "min({0}, sub_group_reduce_max({0}))",
    "sub_group_min": "max({0}, sub_group_scan_inclusive_min({0}))",
    "sub_group_size": "({0} + sub_group_reduce_add(1u) - get_sub_group_size())",
    "sub_group_id": "({0} + sub_group_scan_exclusive_add(1u) - get_sub_group_local_id())",
    "sub_group_broadcast": "({0} + sub_group_broadcast(get_sub_group_local_id(), 0u))",
    "sub_group_all": "(sub_group_all(get_sub_group_id() < get_num_sub_groups()) ? {0} : 0u)",
}

OPERATORS: dict[str, Operator] = {
    **{name: _infix(name, _plain(f), _overflows(f)) for name, f in _ARITHMETIC.items()},
    **{name: _infix(name, _plain(f)) for name, f in _BITWISE.items()},
    **{name: _infix(name, _truth(f)) for name, f in (COMPARISONS | _LOGICAL).items()},
    "/": _infix("/", _quotient, _has_no_quotient),
    "%": _infix("%", _remainder, _has_no_quotient),
    "<<": _infix("<<", _shift(operator.lshift)),
    ">>": _infix(">>", _shift(operator.rshift)),
    "negate": Operator("(-{0})", _plain(operator.neg), _overflows(operator.neg), promotes=True),
    "~": Operator("(~{0})", _plain(operator.invert), promotes=True),
    "!": Operator("(!{0})", _truth(np.logical_not)),
    "?:": Operator("({2} ? {1} : {0})", _select, promotes=True),
    "as": Operator("as_{type}({0})", _plain(lambda a: a)),  # between types of one width and size
    **{
        name: Operator(f"{name}({', '.join(['{}'] * count)})", compute, _UNDEFINED.get(name))
        for name, (count, compute) in BUILT_INS.items()
    },
    **{
        name: Operator(template, _plain(lambda a: a), is_collective=True)
        for name, template in SUB_GROUP_IDENTITIES.items()
    },
}

# What the order of the work-items does not change.
ATOMICS: dict[str, np.ufunc] = {
    "add": np.add, "sub": np.subtract, "min": np.minimum, "max": np.maximum,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
}  # fmt: skip

# The work-item functions, with what each gives for a dimension that the launch does not have.
WORK_ITEM_FUNCTIONS = {
    "get_local_id": 0, "get_global_id": 0, "get_group_id": 0,
    "get_local_size": 1, "get_global_size": 1, "get_num_groups": 1,
}  # fmt: skip


def wrapped(values: Array, type: Type) -> Array:
    """Integers modulo the type's range."""
    if values.dtype == object:
        values = (values & (2**64 - 1)).astype(np.uint64)
    return values.astype(type.dtype, copy=False)
