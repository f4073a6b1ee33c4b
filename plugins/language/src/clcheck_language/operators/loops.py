"""Loops that an optimiser replaces with a formula or an instruction."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from clcheck.kit.numerics import edge_values
from clcheck.kit.types import Array, Type
from clcheck_language.operators.integers import INT, Exact, Shape
from clcheck_language.rows import Arrays, Row, Shortened

_EACH_K = "for ($T k = 0; k < b; k++)"
# Up to the greatest that a counter of 8 bits allows, where the formula needs a ninth.
_TRIP_COUNTS = (-1, 0, 1, 2, 3, 4, 7, 10, 17, 33, 127, 255)


def rows(type: Type) -> Iterator[Row]:
    """Series of `b` terms, and loops over the bits of `a`."""
    shape = Shape(type, is_vector=False)
    for label, loop, exact in (*_series(shape), *_recurrences(type)):
        yield shape.row(
            label, f"result = 0; {loop}", exact, inputs=_terms(type), takes_any_operands=False
        )
    for label, loop, exact in () if type.is_signed else _bit_loops(type.bits):
        yield shape.row(label, f"$T t = a; result = 0; {loop}", exact)


def _series(shape: Shape) -> Iterator[tuple[str, str, Exact]]:
    """The terms of each have one sign, so no partial sum overflows unless the whole does."""
    checked = shape.checked

    def power_sum(power: int, count: int) -> int:
        return int(sum(k**power for k in range(count)))

    yield "sum of a", f"{_EACH_K} result += a", lambda a, b: checked(a * max(b, 0))
    yield "sum of k", f"{_EACH_K} result += k", lambda a, b: checked(power_sum(1, b))
    yield "sum of k * a", f"{_EACH_K} result += k * a", lambda a, b: checked(a * power_sum(1, b))
    yield "sum of squares", f"{_EACH_K} result += k * k", lambda a, b: checked(power_sum(2, b))
    yield "sum of cubes", f"{_EACH_K} result += k * k * k", lambda a, b: checked(power_sum(3, b))
    downward = "for ($T k = b; k > 0; k--) result += k"
    yield "sum downward", downward, lambda a, b: checked(power_sum(1, b + 1))
    nested = f"{_EACH_K} for ($T j = 0; j < k % 8; j++) result += a"
    yield "nested sum", nested, lambda a, b: checked(a * sum(k % 8 for k in range(b)))
    sum_of_sums = f"$T t = 0; {_EACH_K} {{ t += 3; result += t; }}"
    yield "sum of sums", sum_of_sums, lambda a, b: checked(3 * power_sum(1, b + 1))
    steps = "for (int k = 0; k < (int)b; k += 3) result++"
    yield "steps of three", steps, lambda a, b: math.ceil(max(b, 0) / 3)
    yield "last value", f"{_EACH_K} result = k ^ a", lambda a, b: (b - 1) ^ a if b > 0 else 0


def _recurrences(type: Type) -> Iterator[tuple[str, str, Exact]]:
    """Those of an unsigned type may wrap; `1U` keeps a short one from being promoted to int."""
    yield (
        "greatest term",
        f"{_EACH_K} if ((k ^ a) > result) result = k ^ a",
        lambda a, b: max([0, *(k ^ a for k in range(b))]),
    )
    yield (
        "first match",
        f"{_EACH_K} if (k == a) break; else result++",
        lambda a, b: a if 0 <= a < b else max(b, 0),
    )
    yield (
        "repeated subtraction",
        "for ($T t = b; t >= 7; t -= 7) result++",
        lambda a, b: max(b, 0) // 7,
    )
    if type.is_signed:
        return
    yield "power", f"result = 1; {_EACH_K} result *= 1U * a", lambda a, b: pow(a, b, 2**64)
    yield "doubling", f"result = a; {_EACH_K} result += result", lambda a, b: a << b
    yield (
        "wrapping counter",
        "for ($T k = a; k != ($T)(a + b); k++) result += k",
        lambda a, b: sum(range(a, a + b)),
    )
    triangle = f"{_EACH_K} for ($T j = 0; j < k; j++) result += j"
    yield "triangle", triangle, lambda a, b: math.comb(b, 3) if b < 128 else None


def on_arrays(type: Type) -> Iterator[Row]:
    """Loops that become memset, memcpy or memmove, on eight numbers of which `c` are touched."""
    vector = type.vector(8)
    loops: dict[str, tuple[str, Callable[[Array, Array, int], Array]]] = {
        "clear": ("for (int k = 0; k < n; k++) x[k] = 0", lambda x, y, n: x[:n] * 0),
        "fill": ("for (int k = 0; k < n; k++) x[k] = y[0]", lambda x, y, n: y[:1].repeat(n)),
        "copy": ("for (int k = 0; k < n; k++) x[k] = y[k]", lambda x, y, n: y[:n]),
        "move down": ("for (int k = 0; k < n; k++) x[k] = x[k + 1]", lambda x, y, n: x[1 : n + 1]),
        "move up": (
            "for (int k = n; k > 0; k--) x[k] = x[k - 1]",
            lambda x, y, n: np.r_[x[:1], x[:n]],
        ),
        "smear": (
            "for (int k = 0; k < n; k++) x[k + 1] = x[k]",
            lambda x, y, n: x[:1].repeat(n + 1),
        ),
        "reverse": ("for (int k = 0; k < n; k++) x[k] = y[n - 1 - k]", lambda x, y, n: y[:n][::-1]),
    }
    x, y = (", ".join(f"{name}.s{index}" for index in range(8)) for name in "ab")
    start = f"{type} x[] = {{{x}}}, y[] = {{{y}}}; int n = c & 7"
    end = f"result = ($T)({', '.join(f'x[{index}]' for index in range(8))})"
    for label, (loop, head) in loops.items():
        model, quick = partial(_with_head, head), Shortened.ONE_WIDTH
        yield Row(
            label, f"{start}; {loop}; {end}", [vector, vector, INT], vector, model, [1], quick=quick
        )


def _with_head(head: Callable[[Array, Array, int], Array], a: Array, b: Array, c: Array) -> Array:
    results = a.copy()
    for x, y, n in zip(results, b, c & 7, strict=True):
        new = head(x, y, n)
        x[: len(new)] = new
    return results


def _bit_loops(bits: int) -> Iterator[tuple[str, str, Exact]]:
    each_bit = f"for (int k = 0; k < {bits}; k++, t >>= 1)"
    yield "population count", "for (; t; t &= t - 1) result++", lambda a: a.bit_count()
    yield "bit length", "for (; t; t >>= 1) result++", lambda a: a.bit_length()
    trailing = f"for (; t; t <<= 1) result++; result = {bits} - result"
    yield "trailing zeros", trailing, lambda a: (a & -a).bit_length() - 1 if a else bits
    yield "parity", f"{each_bit} result ^= t & 1", lambda a: a.bit_count() % 2
    reversal = f"{each_bit} result = result << 1 | (t & 1)"
    yield "bit reversal", reversal, lambda a: int(f"{a:0{bits}b}"[::-1], 2)
    yield "decimal digits", "do result++; while (t /= 10)", lambda a: len(str(a))


@cache
def _terms(type: Type) -> Arrays:
    low, high = type.range
    counts = np.array([each for each in _TRIP_COUNTS if low <= each <= high], type.dtype)
    values, terms = np.meshgrid(edge_values(type, few=True), counts)
    return values.ravel(), terms.ravel()
