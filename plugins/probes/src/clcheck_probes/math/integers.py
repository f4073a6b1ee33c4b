"""The integer functions. Their references work on Python's unbounded integers, so they are exact."""

# ruff: noqa: E501 (a row reads best on one line)

from collections.abc import Callable
from typing import Any

import numpy as np

from clcheck.kit.types import INTEGER_TYPES, TYPES, Array, Type

from .arrays import Arrays, Generator
from .function import ONE, THREE, TWO, Function, Reference
from .hard import ordered_bounds


def exact_results(function: Function, scalar: Type, args: Arrays) -> Array:
    """The reference's results, wrapped around into the result's type."""
    (result,) = function.results(scalar)
    values = function.reference(scalar, *(arg.astype(object) for arg in args))
    return np.asarray(values % 2**result.bits).astype(np.uint64).astype(result.dtype)


def _saturated(t: Type, x: Any) -> Any:
    return np.clip(x, *t.range)


def _on_bits(count: Callable[[str], int]) -> Reference:
    """A reference from a function of the argument's binary digits."""

    def reference(t: Type, x: Array) -> Any:
        digits, modulus = f"0{t.bits}b", 2**t.bits
        return np.array([count(format(value % modulus, digits)) for value in x], object)

    return reference


def _rotate(t: Type, x: Array, n: Array) -> Any:
    shifted = (x % 2**t.bits) << (n % t.bits)
    return shifted | shifted >> t.bits


def _insert(t: Type, base: Array, insert: Array, offset: Array, count: Array) -> Any:
    mask = ((1 << count) - 1) << offset
    return base & ~mask | insert << offset & mask


def _extract(t: Type, base: Array, offset: Array, count: Array) -> Any:
    return (base >> offset) % (1 << count)


def _extract_signed(t: Type, base: Array, offset: Array, count: Array) -> Any:
    sign = 1 << count >> 1
    return (_extract(t, base, offset, count) ^ sign) - sign


def _field_inside(*args: Array) -> Arrays:
    *values, offset, count = args
    bits = values[0].itemsize * 8
    offset = offset % (bits + 1)
    return *values, offset, count % (bits + 1 - offset)


def _in_24_bits(x: Array, y: Array, *addend: Array) -> Arrays:
    return x << 8 >> 8, y << 8 >> 8, *addend


def _near_saturation(rng: Generator, t: Type, count: int) -> Arrays:
    """Products beyond the type's range, which the addend may or may not bring back."""
    low, high = t.range
    a = np.exp2(rng.uniform(0, t.bits - 1.01, count)).astype(t.dtype)
    b = high // a + rng.integers(3, size=count).astype(t.dtype)
    c = rng.integers(low, high, count, dtype=t.dtype)
    c >>= rng.integers(t.bits, size=count).astype(t.dtype)
    return np.where(rng.random(count) < 0.5, a, -a) if low else a, b, c


def _packed_dot(signs: str, accumulates: bool) -> Function:
    """The dot product of four bytes by four; `signs` says which of the two are signed."""
    kind = "uint" if signs == "uu" else "int"

    def reference(t: Type, a: Array, b: Array, *total: Array) -> Any:
        def byte(x: Array, shift: int, sign: str) -> Any:
            bias = 128 * (sign == "s")
            return ((x >> shift) + bias) % 256 - bias

        products = (byte(a, at, signs[0]) * byte(b, at, signs[1]) for at in (0, 8, 16, 24))
        return _saturated(t, sum(products, *total))

    name = f"dot{'_acc_sat' * accumulates}_4x8packed_{signs}_{kind}"
    signature = f"uint, uint{', T' * accumulates} -> T"
    return row(name, signature, reference, (TYPES[kind],), widths=(1,), needs="integer dot product")


def row(
    name: str,
    signature: str,
    reference: Reference,
    types: tuple[Type, ...] = INTEGER_TYPES,
    **fields: Any,
) -> Function:
    calls = name.removesuffix("_scalar")
    return Function(name, signature, reference, integer_types=types, calls=calls, **fields)


FIELD = "scalar uint, scalar uint"
INTS, C11, BIT_OPS = (TYPES["int"], TYPES["uint"]), "OpenCL C 1.1", "extended bit operations"

# fmt: off
INTEGER_FUNCTIONS = (
    row("abs",      "T -> unsigned",    lambda t, x: abs(x)),
    row("abs_diff", "T, T -> unsigned", lambda t, x, y: abs(x - y)),
    row("add_sat",  TWO,   lambda t, x, y: _saturated(t, x + y)),
    row("hadd",     TWO,   lambda t, x, y: (x + y) >> 1),
    row("rhadd",    TWO,   lambda t, x, y: (x + y + 1) >> 1),
    row("clamp",    THREE, lambda t, *args: np.clip(*args), arrange=ordered_bounds, needs=C11),
    row("clz",      ONE,   _on_bits(lambda bits: len(bits) - len(bits.lstrip("0")))),
    row("ctz",      ONE,   _on_bits(lambda bits: len(bits) - len(bits.rstrip("0"))), needs="OpenCL C 2.0"),
    row("mad_hi",   THREE, lambda t, a, b, c: (a * b >> t.bits) + c),
    row("mad_sat",  THREE, lambda t, a, b, c: _saturated(t, a * b + c), hard=_near_saturation),
    row("max",      TWO,   lambda t, x, y: np.maximum(x, y)),
    row("min",      TWO,   lambda t, x, y: np.minimum(x, y)),
    row("mul_hi",   TWO,   lambda t, x, y: x * y >> t.bits),
    row("rotate",   TWO,   _rotate),
    row("sub_sat",  TWO,   lambda t, x, y: _saturated(t, x - y)),
    row("upsample", "T, unsigned -> wider", lambda t, high, low: high << t.bits | low, INTEGER_TYPES[:-2]),
    row("popcount", ONE,   _on_bits(lambda bits: bits.count("1")), needs="OpenCL C 1.2"),
    row("mad24",    THREE, lambda t, x, y, z: x * y + z, INTS, arrange=_in_24_bits),
    row("mul24",    TWO,   lambda t, x, y: x * y, INTS, arrange=_in_24_bits),

    row("clamp_scalar", "T, scalar T, scalar T -> T", lambda t, *args: np.clip(*args), arrange=ordered_bounds, needs=C11),
    row("max_scalar",   "T, scalar T -> T", lambda t, x, y: np.maximum(x, y), needs=C11),
    row("min_scalar",   "T, scalar T -> T", lambda t, x, y: np.minimum(x, y), needs=C11),

    row("bitfield_insert",           f"T, T, {FIELD} -> T", _insert, arrange=_field_inside, needs=BIT_OPS),
    row("bitfield_extract_signed",   f"T, {FIELD} -> signed", _extract_signed, arrange=_field_inside, needs=BIT_OPS),
    row("bitfield_extract_unsigned", f"T, {FIELD} -> unsigned", _extract, arrange=_field_inside, needs=BIT_OPS),
    row("bit_reverse", ONE, _on_bits(lambda bits: int(bits[::-1], 2)), needs=BIT_OPS),
    *(_packed_dot(signs, accumulates) for signs in ("uu", "ss", "us", "su") for accumulates in (False, True)),
)
# fmt: on
