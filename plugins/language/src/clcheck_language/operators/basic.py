"""Each operator on its own."""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from clcheck.kit.numerics import edge_values
from clcheck.kit.types import DOUBLE, TYPES, Array, Type
from clcheck_language.operators.integers import Exact, Shape, model, quotient
from clcheck_language.rows import VECTOR_WIDTHS, Arrays, Row, Shortened

CHAR = TYPES["char"]
# These work on Python's integers and on numpy's arrays alike.
PREDICATES: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda a, b: (a != 0) & (b != 0),
    "||": lambda a, b: (a != 0) | (b != 0),
}
_ONE_WIDTH, _TWO_WIDTHS = Shortened.ONE_WIDTH, Shortened.TWO_WIDTHS


def binary_operators(shape: Shape) -> dict[str, Exact]:
    """Those on integers that have an assignment form."""
    checked, bits = shape.checked, shape.promoted.bits

    def can_divide(a: int, b: int) -> bool:
        return b != 0 and checked(quotient(a, b)) is not None

    return {
        "+": lambda a, b: checked(a + b),
        "-": lambda a, b: checked(a - b),
        "*": lambda a, b: checked(a * b),
        "/": lambda a, b: quotient(a, b) if can_divide(a, b) else None,
        "%": lambda a, b: a - b * quotient(a, b) if can_divide(a, b) else None,
        "&": lambda a, b: a & b,
        "|": lambda a, b: a | b,
        "^": lambda a, b: a ^ b,
        "<<": lambda a, b: a << b % bits,
        ">>": lambda a, b: a >> b % bits,
    }


def rows(type: Type) -> Iterator[Row]:
    """Every operator that the type has."""
    for shape in Shape.both(type):
        yield from _on_floats(shape) if type.is_float else _on_integers(shape)
        yield from _predicates(shape)
    yield from _vector_with_scalar(type)


def truth_row(shape: Shape, call: str, holds: Callable[..., Array], count: int, **more: Any) -> Row:
    """The row of a comparison, or of a function like one, with so many operands."""

    def truth(*operands: Array) -> Array:
        return np.where(holds(*operands), shape.true, 0).astype(shape.truth.dtype)

    operands = [shape.type] * count
    more.setdefault("quick", _TWO_WIDTHS)
    return Row(call, f"result = {call}", operands, shape.truth, truth, shape.widths, **more)


def _on_integers(shape: Shape) -> Iterator[Row]:
    checked, row = shape.checked, shape.row
    for symbol, exact in binary_operators(shape).items():
        yield row(f"a {symbol} b", f"result = a {symbol} b", exact, shape.promoted)
        yield row(f"a {symbol}= b", f"result = a; result {symbol}= b", exact, quick=_ONE_WIDTH)
    yield row("+a", "result = +a", lambda a: a, shape.promoted, quick=_ONE_WIDTH)
    yield row("-a", "result = -a", lambda a: checked(-a), shape.promoted)
    yield row("~a", "result = ~a", lambda a: ~a, shape.promoted)
    for symbol, step in (("++", 1), ("--", -1)):
        yield from _steps(shape, symbol, step)


def _steps(shape: Shape, symbol: str, step: int) -> Iterator[Row]:
    def new(a: int) -> int | None:
        return shape.checked(a + step)

    def old(a: int) -> int | None:
        return None if new(a) is None else a

    row = partial(shape.row, quick=_ONE_WIDTH)
    yield row(f"{symbol}a", f"$T t = a; result = {symbol}t", new)
    yield row(f"a{symbol}", f"$T t = a; result = t{symbol}", old)
    yield row(f"a after {symbol}a", f"result = a; {symbol}result", new)
    yield row(f"a after a{symbol}", f"result = a; result{symbol}", new)


def _float_operators(type: Type) -> dict[str, Callable[..., Array]]:
    """Only a double's quotient is correctly rounded on every device."""
    exact = {"+": operator.add, "-": operator.sub, "*": operator.mul}
    return exact | {"/": operator.truediv} if type == DOUBLE else exact


def _on_floats(shape: Shape) -> Iterator[Row]:
    type = shape.type
    binary = partial(Row, operands=[type] * 2, result=type, widths=shape.widths, rounds=True)
    for symbol, function in _float_operators(type).items():
        yield binary(f"a {symbol} b", f"result = a {symbol} b", model=function)
        assignment = f"result = a; result {symbol}= b"
        yield binary(f"a {symbol}= b", assignment, model=function, quick=_ONE_WIDTH)
    yield Row("+a", "result = +a", [type], type, operator.pos, shape.widths)
    yield Row("-a", "result = -a", [type], type, operator.neg, shape.widths)


def _predicates(shape: Shape) -> Iterator[Row]:
    for symbol, holds in PREDICATES.items():
        inputs = _often_zero(shape.type) if symbol in ("&&", "||") else None
        yield truth_row(shape, f"a {symbol} b", holds, 2, inputs=inputs)
    yield truth_row(shape, "!a", lambda a: a == 0, 1)

    def right_side(a: Array, b: Array, symbol: str) -> Array:
        is_evaluated = shape.is_vector | ((a != 0) if symbol == "&&" else (a == 0))
        return np.where(is_evaluated, b, a)

    row = partial(Row, operands=[shape.type] * 2, result=shape.type, widths=shape.widths)
    for symbol in ("&&", "||"):
        yield row(
            f"right side of {symbol}",
            f"result = a; (void)(a {symbol} (result = b))",
            model=partial(right_side, symbol=symbol),
            quick=_ONE_WIDTH,
        )
    comma = "$T t = a; result = (t = b, t)"
    yield row("a, b", comma, model=lambda a, b: b, quick=Shortened.ONE_WIDTH)


def _often_zero(type: Type) -> Arrays:
    """Two operands, so that even a few constants have both truth values."""
    rng, edges = np.random.default_rng(0), edge_values(type)
    values = np.concatenate([edges, np.zeros_like(edges)])
    return rng.choice(values, 700), rng.choice(values, 700)


def _vector_with_scalar(type: Type) -> Iterator[Row]:
    """The scalar, of the same or a lower rank, is converted and widened."""
    shape = Shape(type, is_vector=True)
    if type.is_float:
        functions = _float_operators(type)
    else:
        functions = {s: model(exact, type) for s, exact in binary_operators(shape).items()}
    functions |= {s: truth_row(shape, s, holds, 2).model for s, holds in PREDICATES.items()}
    rng = np.random.default_rng(0)
    for turn, (symbol, function) in enumerate(functions.items()):
        scalar = CHAR if turn % 2 and type.bits > 8 else type
        result = shape.truth if symbol in PREDICATES else type
        is_shift = symbol in ("<<", ">>")
        for index, width in enumerate(VECTOR_WIDTHS):
            vector = type.vector(width)
            # Small, so that no component overflows, and never zero.
            components = rng.integers(1, 12, (32, width)).astype(type.dtype)
            scalars = rng.integers(1, 100 if is_shift else 12, 32).astype(scalar.dtype)
            row = partial(
                Row,
                statement=f"result = a {symbol} b",
                result=result.vector(width),
                model=partial(_widened, function, type),
                widths=[1],
                quick=Shortened.ONE_WIDTH if turn % 5 == index else Shortened.LEFT_OUT,
                rounds=type.is_float and result == type,
            )
            yield row(
                f"vector {symbol} scalar", operands=[vector, scalar], inputs=(components, scalars)
            )
            if not is_shift:
                yield row(
                    f"scalar {symbol} vector",
                    operands=[scalar, vector],
                    inputs=(scalars, components),
                )


def _widened(function: Callable[..., Array], type: Type, *operands: Array) -> Array:
    return function(*(each.reshape(len(each), -1).astype(type.dtype) for each in operands))
