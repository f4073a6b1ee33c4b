"""What an optimiser recognises in integer code, and turns into something else.

Each model says what the idiom means, not how it is written.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from clcheck.kit.numerics import edge_values
from clcheck.kit.types import Array, Type
from clcheck_language.operators.basic import PREDICATES, binary_operators
from clcheck_language.operators.integers import Exact, Shape
from clcheck_language.rows import Row, Shortened
from clcheck_language.rows.source import literal

Idioms = Iterator[tuple[str, str, Exact]]
"""For each: a label, an expression of `a`, `b` and `c`, and its meaning."""
_ONE_WIDTH = Shortened.ONE_WIDTH


def rows(type: Type) -> Iterator[Row]:
    """Every idiom that makes sense for an integer type."""
    for shape in Shape.both(type):
        by_sign = _signed(shape) if type.is_signed else _unsigned(type)
        for label, expression, exact in (*_selections(type), *_bit_tricks(type), *by_sign):
            yield shape.row(label, f"result = {expression}", exact, quick=_ONE_WIDTH)
        for label, expression, exact in _widening(shape) if type.bits < 64 else ():
            statement = f"result = {shape.cast(type)}({expression})"
            yield shape.row(label, statement, exact, quick=_ONE_WIDTH, uses=[type.wider])


def _constant(type: Type, value: int) -> str:
    """A literal of the row's type. The value wraps."""
    bits = np.array([value % 2**type.bits], type.unsigned.dtype)
    return f"($T)({literal(bits.view(type.dtype))})"


def _selections(type: Type) -> Idioms:
    k = partial(_constant, type)
    yield "min", "a < b ? a : b", lambda a, b: min(a, b)
    yield "max", "a >= b ? a : b", lambda a, b: max(a, b)
    yield "max, swapped", "a < b ? b : a", lambda a, b: max(a, b)
    yield "min, off by one", f"a < {k(101)} ? a : {k(100)}", lambda a: min(a, 100)
    clamp = f"a < {k(5)} ? {k(5)} : a > {k(100)} ? {k(100)} : a"
    yield "clamp", clamp, lambda a: min(max(a, 5), 100)
    median = "a < b ? (b < c ? b : a < c ? c : a) : (a < c ? a : b < c ? c : b)"
    yield "median", median, lambda a, b, c: sorted((a, b, c))[1]
    three_way = f"a < b ? {k(-1)} : a > b ? {k(1)} : {k(0)}"
    yield "three-way comparison", three_way, lambda a, b: (a > b) - (a < b)
    within = f"(a >= {k(3)}) & (a <= {k(127)}) ? a : b"
    yield "range check", within, lambda a, b: a if 3 <= a <= 127 else b
    yield "bit test", f"(a & {k(4)}) != {k(0)} ? {k(16)} : {k(0)}", lambda a: 4 * (a & 4)


def _bit_tricks(type: Type) -> Idioms:
    k, bits = partial(_constant, type), type.bits
    yield "masked merge", "a ^ ((a ^ b) & c)", lambda a, b, c: a & ~c | b & c
    yield "majority", "(a & b) | (a & c) | (b & c)", lambda a, b, c: a & b ^ a & c ^ b & c
    yield "xor from and", "(a | b) & ~(a & b)", lambda a, b: a ^ b
    yield "average", f"(a & b) + ((a ^ b) >> {k(1)})", lambda a, b: (a + b) // 2
    yield "average, up", f"(a | b) - ((a ^ b) >> {k(1)})", lambda a, b: (a + b + 1) // 2
    yield "bit field", f"(a >> {k(bits - 5)}) & {k(7)}", lambda a: a // 2 ** (bits - 5) % 8
    inserted = f"(a & {k(~0x3C)}) | ((b & {k(15)}) << {k(2)})"
    yield "insert a bit field", inserted, lambda a, b: a & ~0x3C | b % 16 * 4


def _signed(shape: Shape) -> Idioms:
    type, checked = shape.type, shape.checked
    k, bits, (low, high) = partial(_constant, type), type.bits, type.range
    sign = f"(a >> {k(bits - 1)})"
    yield "abs", f"a < {k(0)} ? -a : a", lambda a: checked(abs(a))
    yield "negated abs", f"a > {k(0)} ? -a : a", lambda a: None if a == low else -abs(a)
    yield "abs by shifting", f"(a ^ {sign}) - {sign}", lambda a: checked(abs(a))
    yield "distance", "a > b ? a - b : b - a", lambda a, b: checked(abs(a - b))
    yield "positive part", f"a & ~{sign}", lambda a: max(a, 0)
    yield "sign extension", f"((a & {k(31)}) ^ {k(16)}) - {k(16)}", lambda a: (a + 16) % 32 - 16
    yield "modulo", f"(a % {k(8)} + {k(8)}) % {k(8)}", lambda a: a % 8
    total = "as_$T(($U)(as_$U(a) + as_$U(b)))"
    overflows = f"((a ^ {total}) & (b ^ {total})) < {k(0)}"
    saturated = f"{overflows} ? {sign} ^ {k(high)} : {total}"
    yield "saturated sum", saturated, lambda a, b: min(max(a + b, low), high)


def _unsigned(type: Type) -> Idioms:
    k, bits, high = partial(_constant, type), type.bits, type.range[1]

    def funnel(upper: int, lower: int, count: int) -> int:
        return (upper << bits | lower) << count % bits >> bits

    def reversed_in(a: int, size: int) -> int:
        digits = f"{a:0{bits}b}"
        return int("".join(digits[at : at + size] for at in range(0, bits, size)[::-1]), 2)

    up, down = f"(b & {k(bits - 1)})", f"(-b & {k(bits - 1)})"
    yield "rotate left", f"a << {up} | a >> {down}", lambda a, b: funnel(a, a, b)
    yield "rotate right", f"a >> {up} | a << {down}", lambda a, b: funnel(a, a, -b)
    yield "rotate by 3", f"a << {k(3)} | a >> {k(bits - 3)}", lambda a: funnel(a, a, 3)
    yield "funnel shift by 3", f"a << {k(3)} | b >> {k(bits - 3)}", lambda a, b: funnel(a, b, 3)
    guarded = f"{up} == {k(0)} ? a : ($T)(a << {up} | c >> {down})"
    yield "funnel shift", guarded, lambda a, b, c: funnel(a, c, b)
    for label, size in (("byte swap", 8), ("bit reversal", 1)):
        if size < bits <= 32 * size:
            places = range(0, bits, size)
            moved = (f"(a >> {k(at)} & {k(2**size - 1)}) << {k(bits - size - at)}" for at in places)
            yield label, " | ".join(moved), _with(reversed_in, size)
    pairs = f"($T)(a - (a >> {k(1)} & {k(high // 3)}))"
    nibbles = f"(({pairs} & {k(high // 5)}) + ({pairs} >> {k(2)} & {k(high // 5)}))"
    octets = f"(({nibbles} + ({nibbles} >> {k(4)})) & {k(high // 17)})"
    count = f"($T)({octets} * {k(high // 255)}) >> {k(bits - 8)}"
    yield "population count", count, lambda a: a.bit_count()
    yield "lowest bit", "a & -a", lambda a: a & -a
    yield "without the lowest bit", f"a & (a - {k(1)})", lambda a: a & (a - 1)
    yield "low bits", f"a & (({k(1)} << {up}) - {k(1)})", lambda a, b: a % 2 ** (b % bits)
    total = "($T)(a + b)"
    yield "saturated sum", f"{total} < a ? {k(high)} : {total}", lambda a, b: min(a + b, high)
    yield "saturated difference", f"a > b ? a - b : {k(0)}", lambda a, b: max(a - b, 0)
    yield "distance", "a > b ? a - b : b - a", lambda a, b: abs(a - b)
    yield "carry", f"{total} < b ? {k(1)} : {k(0)}", lambda a, b: (a + b) >> bits
    too_large = f"a > {k(high)} / b ? {k(1)} : {k(0)}"
    yield "product overflows", too_large, lambda a, b: int(a * b > high) if b else None
    yield "remainder from quotient", "a - a / b * b", lambda a, b: a % b if b else None


def _widening(shape: Shape) -> Idioms:
    """Computed with twice the bits."""
    type, wide = shape.type, shape.type.wider
    bits, (low, high) = type.bits, type.range
    a, b = (f"{shape.cast(wide)}({name})" for name in "ab")

    def k(value: int) -> str:
        return _constant(wide, value).replace("$T", f"{wide}$n")

    def clamped(value: str) -> str:
        below_high = f"({value}) > {k(high)} ? {k(high)} : ({value})"
        return f"({value}) < {k(low)} ? {k(low)} : {below_high}" if low else below_high

    def saturated(value: int) -> int:
        return min(max(value, low), high)

    yield "high half of a product", f"{a} * {b} >> {k(bits)}", lambda a, b: a * b >> bits
    rounded = f"({a} * {b} + {k(1 << bits - 2)}) >> {k(bits - 1)}"
    yield "fixed-point product", rounded, lambda a, b: (a * b + 2 ** (bits - 2)) >> bits - 1
    yield "wide average", f"({a} + {b} + {k(1)}) >> {k(1)}", lambda a, b: (a + b + 1) // 2
    yield "wide saturated sum", clamped(f"{a} + {b}"), lambda a, b: saturated(a + b)
    yield "wide saturated product", clamped(f"{a} * {b}"), lambda a, b: saturated(a * b)
    if type.is_signed:
        yield "wide saturated difference", clamped(f"{a} - {b}"), lambda a, b: saturated(a - b)


def with_a_constant(type: Type) -> Iterator[Row]:
    """Operators with one constant operand: no compiler really divides by seven."""
    bits, (low, high) = type.bits, type.range
    divisors = {
        "2": 2,
        "3": 3,
        "7": 7,
        "10": 10,
        "64": 64,
        "MAX": high,
        "MAX / 2 + 2": high // 2 + 2,
    }
    divisors |= {"-1": -1, "-4": -4, "-7": -7, "MIN": low} if low else {"14": 14}
    divisors |= {"641": 641} if bits > 8 else {}
    counts = {"1": 1, "bits - 1": bits - 1, "bits": bits, "bits + 3": bits + 3, "MAX": high}
    factors = {"3": 3, "10": 10, "31": 31, "MAX": high}
    constants = {"/": divisors, "%": divisors, "*": factors, "<<": counts, ">>": counts}
    for shape in Shape.both(type):
        operators = binary_operators(shape)
        row = partial(shape.row, quick=_ONE_WIDTH)
        for symbol, values in constants.items():
            for name, value in values.items():
                statement = f"result = a {symbol} {_constant(type, value)}"
                exact, inputs = _with(operators[symbol], value), (_near_multiples(type, value),)
                yield row(f"a {symbol} ({name})", statement, exact, shape.promoted, inputs=inputs)
        yield from _comparisons_with_a_constant(shape)


def _comparisons_with_a_constant(shape: Shape) -> Iterator[Row]:
    type, (low, high) = shape.type, shape.type.range
    k = partial(_constant, type)

    def row(label: str, expression: str, holds: Callable[[int, int], bool], value: int) -> Row:
        return shape.row(
            label,
            f"result = {expression}",
            lambda a: shape.true * holds(a, value),
            shape.truth,
            inputs=(_near_multiples(type, value or 1),),
            quick=_ONE_WIDTH,
        )

    for value in (3, 6, 8):
        yield row(f"a % {value} == 0", f"a % {k(value)} == {k(0)}", lambda a, b: a % b == 0, value)
    for symbol, name in (("<", "MAX"), (">=", "MAX"), ("<=", "MIN"), (">", "MIN")):
        value = high if name == "MAX" else low
        yield row(f"a {symbol} {name}", f"a {symbol} {k(value)}", PREDICATES[symbol], value)


def _near_multiples(type: Type, divisor: int) -> Array:
    """A wrong reciprocal shows first beside the largest multiples of its divisor."""
    low, high = type.range
    if type.bits == 8:
        return np.arange(low, high + 1).astype(type.dtype)
    size = abs(divisor)
    multiples = [(limit // size + step) * size for limit in (low, 0, high) for step in (-1, 0, 1)]
    near = {multiple + step for multiple in multiples for step in (-1, 0, 1)}
    fitting = np.array(sorted(each for each in near if low <= each <= high), type.dtype)
    return np.concatenate([fitting, edge_values(type)])


def _with(exact: Exact, b: int) -> Exact:
    return lambda a: exact(a, b)
