"""The value of a constant expression, by C's rules: `~0u` is 0xFFFFFFFF."""

import ctypes
import operator
import re
from collections.abc import Callable
from typing import Any

from pycparser import c_ast

Number = Any  # a ctypes number, which has a value and a type

# In the order of C's usual arithmetic conversions.
_INTEGERS = (ctypes.c_int32, ctypes.c_uint32, ctypes.c_int64, ctypes.c_uint64)
_RANKS = (*_INTEGERS, ctypes.c_float, ctypes.c_double)
_UNARY: dict[str, Callable[[Any], Any]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv}
_BINARY = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


class NotANumber(ValueError):
    """The expression is none that can be worked out here."""


def evaluate(
    node: c_ast.Node, value_of: Callable[[str], Number], type_of: Callable[[c_ast.Node], Any]
) -> Number:
    """Work an expression out.

    :param node: the expression.
    :param value_of: gives the value of another constant.
    :param type_of: gives the ctypes type that a cast names.
    """

    def of(node: c_ast.Node) -> Number:
        match node:
            case c_ast.ID(name=name):
                return value_of(name)
            case c_ast.Constant(type="float" | "double" as type, value=text):
                digits = text.rstrip("fF")
                value = float.fromhex(digits) if "x" in digits.lower() else float(digits)
                return ctypes.c_float(value) if type == "float" else ctypes.c_double(value)
            case c_ast.Constant(type=type, value=text) if type.endswith("int"):
                return _integer(text)
            case c_ast.Cast(to_type=type, expr=operand):
                return _cast(type_of(type), of(operand).value)
            case c_ast.UnaryOp(op=op, expr=operand) if op in _UNARY:
                number = of(operand)
                return number.__class__(_UNARY[op](number.value))
            case c_ast.BinaryOp(op=op, left=left, right=right) if op in _BINARY:
                a, b = of(left), of(right)
                widest = max(a.__class__, b.__class__, key=_RANKS.index)
                result = a.__class__ if op in ("<<", ">>") else widest
                return result(_BINARY[op](a.value, b.value))
        raise NotANumber("expected a number")

    return of(node)


def constant(value: int | float) -> Number:
    """A number in the first type that holds it."""
    if isinstance(value, float):
        return ctypes.c_double(value)
    return next(each(value) for each in _INTEGERS if each(value).value == value)


def _integer(text: str) -> Number:
    digits = text.rstrip("uUlL")
    suffix = text[len(digits) :].lower()
    value = int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
    is_decimal = not digits.startswith("0")
    for type in _INTEGERS[2:] if "l" in suffix else _INTEGERS:
        is_unsigned = type(-1).value > 0
        allowed = "u" in suffix or not is_decimal if is_unsigned else "u" not in suffix
        if allowed and type(value).value == value:
            return type(value)
    raise NotANumber(f"{text} is too large")


def _cast(type: Any, value: int | float) -> Number:
    if type in (ctypes.c_float, ctypes.c_double):
        return type(value)
    if type is ctypes.c_void_p:
        return ctypes.c_size_t(int(value))
    if type in _INTEGERS:
        return type(int(value))
    try:
        return ctypes.c_int32(type(int(value)).value)  # C promotes what is narrower
    except TypeError:
        raise NotANumber("expected a cast to a number") from None
