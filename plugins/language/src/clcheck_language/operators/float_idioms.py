"""What an optimiser may do to floats only under a relaxed-math option: each changes some result."""

from collections.abc import Callable, Iterator

import numpy as np

from clcheck.kit.numerics import in_range, is_subnormal
from clcheck.kit.types import DOUBLE, Array, Type
from clcheck_language.rows import Row, Shortened, undefined_where


def _sum_less_addend(a: Array, b: Array) -> Array:
    total = a + b
    # A device may flush such a sum, or lack an infinity for it.
    return undefined_where(is_subnormal(total) | np.isinf(total), total - b)


def _through_int(a: Array) -> Array:
    whole = np.trunc(a) + 0  # An integer has no negative zero.
    return undefined_where(~in_range(a, "int"), whole)


# A sum has a statement of its own, which rules out contraction and extra precision.
# Python's numbers take the type of the array beside them.
_UNARY: dict[str, Callable[[Array], Array]] = {
    "a + ($T)0": lambda a: a + 0,
    "a - ($T)0": lambda a: a,
    "($T)0 - a": lambda a: 0 - a,
    "a - a": lambda a: a - a,
    "a * ($T)0": lambda a: a * 0,
    "a * ($T)-1": lambda a: -a,
    "a * ($T)2": lambda a: a + a,
    "$T t = a + ($T)1024; t - ($T)1024": lambda a: a + 1024 - 1024,
    "a < ($T)0 ? -a : a": lambda a: np.where(a < 0, -a, a),
    "a > ($T)0 ? a : -a": lambda a: np.where(a > 0, a, -a),
    "a > ($T)0 ? a : ($T)0": lambda a: np.where(a > 0, a, 0),
    "a == a ? a : ($T)1": lambda a: np.where(np.isnan(a), 1, a),
    "a == ($T)0 ? ($T)0 : a": lambda a: np.where(a == 0, 0, a),
    "a < ($T)0 ? ($T)0 : a > ($T)1 ? ($T)1 : a": lambda a: np.where(a < 0, 0, np.minimum(a, 1)),
    "convert_$T(convert_int$n(a))": _through_int,
}
_BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "a < b ? a : b": lambda a, b: np.where(a < b, a, b),
    "a <= b ? a : b": lambda a, b: np.where(a <= b, a, b),
    "a > b ? a : b": lambda a, b: np.where(a > b, a, b),
    "a >= b ? a : b": lambda a, b: np.where(a >= b, a, b),
    "a < b ? b : a": lambda a, b: np.where(a < b, b, a),
    "!(a < b) ? a : b": lambda a, b: np.where(a < b, b, a),
    "a == b ? a : b": lambda a, b: np.where(a == b, a, b),
    "-(a - b)": lambda a, b: -(a - b),
    "-a * -b": lambda a, b: a * b,
    "$T t = a + b; t - b": _sum_less_addend,
}
# Only a double's quotient is correctly rounded on every device.
_DIVISIONS: dict[str, Callable[[Array], Array]] = {
    "a / ($T)3": lambda a: a / 3,
    "a / ($T)10": lambda a: a / 10,
    "a / ($T)4": lambda a: a / 4,
    "a / a": lambda a: a / a,
}


def rows(type: Type) -> Iterator[Row]:
    """Every idiom, labelled with its own text."""
    unary = _UNARY | _DIVISIONS if type == DOUBLE else _UNARY
    for count, table in ((1, unary), (2, _BINARY)):
        for text, model in table.items():
            *before, last = text.split("; ")
            yield Row(
                text.replace("($T)", "").replace("$n", "").replace("$T", "T"),
                "; ".join([*before, f"result = {last}"]),
                [type] * count,
                type,
                model,
                quick=Shortened.TWO_WIDTHS,
                rounds="?" not in text,
            )
