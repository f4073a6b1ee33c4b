"""Rows on integers, whose models are written on Python's unbounded ones."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from clcheck.kit.types import TYPES, Array, Type
from clcheck_language.rows import VECTOR_WIDTHS, Row, Shortened, undefined_where

INT = TYPES["int"]
Exact = Callable[..., int | None]
"""Gives the result for one integer of each operand, or None where it is undefined."""


@attrs.frozen
class Shape:
    """A type as a scalar or as vectors: operators treat the two differently."""

    type: Type
    is_vector: bool

    @classmethod
    def both(cls, type: Type) -> list["Shape"]:
        """The scalar, and the vectors."""
        return [cls(type, is_vector=False), cls(type, is_vector=True)]

    @property
    def widths(self) -> tuple[int, ...]:
        """Those of its rows."""
        return VECTOR_WIDTHS if self.is_vector else (1,)

    @property
    def promoted(self) -> Type:
        """The type in which it computes. Only scalars are promoted to int."""
        is_small = not self.type.is_float and self.type.bits < INT.bits
        return INT if is_small and not self.is_vector else self.type

    @property
    def truth(self) -> Type:
        """The type of a comparison."""
        return self.type.signed if self.is_vector else INT

    @property
    def true(self) -> int:
        """The value of a comparison that holds."""
        return -1 if self.is_vector else 1

    def cast(self, to: Type) -> str:
        """What goes before a parenthesised value to convert it."""
        return f"convert_{to}$n" if self.is_vector else f"({to})"

    def checked(self, value: int) -> int | None:
        """The result of an operator; signed overflow is undefined."""
        low, high = self.promoted.range
        return value if low <= value <= high or not self.promoted.is_signed else None

    def row(
        self, label: str, statement: str, exact: Exact, result: Type | None = None, **more: Any
    ) -> Row:
        """A row with an operand of this type for each parameter of `exact`."""
        result = result or self.type
        more.setdefault("quick", Shortened.TWO_WIDTHS)
        operands = [self.type] * exact.__code__.co_argcount
        return Row(label, statement, operands, result, model(exact, result), self.widths, **more)


def model(exact: Exact, result: Type) -> Callable[..., Array]:
    """The model that applies `exact` to each element, and wraps its result into a type."""
    return partial(_elementwise, exact, result)


def quotient(a: int, b: int) -> int:
    """C's, which rounds toward zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _elementwise(exact: Exact, result: Type, *operands: Array) -> Array:
    if any(each.ndim == 2 for each in operands):  # A scalar stands for each component.
        operands = tuple(each.reshape(len(each), -1) for each in operands)
    answers = np.asarray(np.frompyfunc(exact, len(operands), 1)(*operands))
    is_undefined = np.equal(answers, np.array(None))
    answers[is_undefined] = 0
    wrapped = (answers % 2**result.bits).astype(result.unsigned.dtype)
    return undefined_where(is_undefined, wrapped.view(result.dtype))
