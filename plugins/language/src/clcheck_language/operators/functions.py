"""The relational built-ins, and the ways to select: ?:, select, bitselect, any and all."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from clcheck.kit.numerics import bits_of
from clcheck.kit.types import Array, Type
from clcheck_language.operators.basic import truth_row
from clcheck_language.operators.integers import INT, Shape
from clcheck_language.rows import VECTOR_WIDTHS, Row, Shortened

_RELATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "isequal": np.equal,
    "isnotequal": np.not_equal,
    "isgreater": np.greater,
    "isgreaterequal": np.greater_equal,
    "isless": np.less,
    "islessequal": np.less_equal,
    "islessgreater": lambda a, b: (a < b) | (a > b),
    "isordered": lambda a, b: ~np.isnan(a) & ~np.isnan(b),
    "isunordered": lambda a, b: np.isnan(a) | np.isnan(b),
}
_CLASSES: dict[str, Callable[[Array], Array]] = {
    "isfinite": np.isfinite,
    "isinf": np.isinf,
    "isnan": np.isnan,
    "isnormal": lambda a: np.isfinite(a) & (np.abs(a) >= np.finfo(a.dtype).tiny),
    "signbit": np.signbit,
}


def relationals(type: Type) -> Iterator[Row]:
    """The functions that compare and classify floats."""
    for shape in Shape.both(type):
        for name, relation in _RELATIONS.items():
            yield truth_row(shape, f"{name}(a, b)", relation, 2)
        for name, test in _CLASSES.items():
            yield truth_row(shape, f"{name}(a)", test, 1)


def selections(type: Type) -> Iterator[Row]:
    """A scalar condition holds unless it is zero, and a component if its top bit is set."""
    row = partial(Row, result=type, quick=Shortened.TWO_WIDTHS, only_moves=True)
    for shape in Shape.both(type):
        chosen = partial(_chosen, by_top_bit=shape.is_vector)
        for kind, condition in (("signed", type.signed), ("unsigned", type.unsigned)):
            choice = partial(row, operands=[type, type, condition], widths=shape.widths)
            yield choice(f"select, {kind}", "result = select(a, b, c)", model=chosen)
            yield choice(
                f"c ? b : a, {kind}", "result = c ? b : a", model=chosen, quick=Shortened.ONE_WIDTH
            )
    yield row("bitselect", "result = bitselect(a, b, c)", [type] * 3, model=_mixed_bits)
    for width in VECTOR_WIDTHS:
        vector = type.vector(width)
        yield Row(
            "scalar ? vector : vector",
            "result = c ? b : a",
            [vector, vector, INT],
            vector,
            lambda a, b, c: _chosen(a, b, c[:, np.newaxis], by_top_bit=False),
            [1],
            quick=Shortened.ONE_WIDTH,
            only_moves=True,
        )
        yield Row(
            "vector ? scalar : vector",
            "result = c ? b : a",
            [vector, type, vector.signed],
            vector,
            lambda a, b, c: _chosen(a, b[:, np.newaxis], c, by_top_bit=True),
            [1],
            quick=Shortened.ONE_WIDTH if width == 4 else Shortened.LEFT_OUT,
            only_moves=True,
        )
    if type.is_signed and not type.is_float:
        yield from _any_and_all(type)


def _chosen(a: Array, b: Array, c: Array, by_top_bit: bool) -> Array:
    return np.where(c.view(f"i{c.itemsize}") < 0 if by_top_bit else c != 0, b, a)


def _mixed_bits(a: Array, b: Array, c: Array) -> Array:
    return np.asarray(bits_of(a) & ~bits_of(c) | bits_of(b) & bits_of(c)).view(a.dtype)


def _any_and_all(type: Type) -> Iterator[Row]:
    for name, reduce in (("any", np.any), ("all", np.all)):

        def top_bits(a: Array, reduce: Callable[..., Array] = reduce) -> Array:
            return reduce(a.reshape(len(a), -1) < 0, axis=1).astype(np.int32)

        row = partial(Row, name, f"result = {name}(a)", result=INT, model=top_bits, widths=[1])
        yield row([type])
        for width in VECTOR_WIDTHS:
            yield row([type.vector(width)], inputs=(_one_differs(type, width),))


def _one_differs(type: Type, width: int) -> Array:
    """Vectors in which the top bit is set in no component or just one, and their complements."""
    is_negative = np.eye(width + 1, width, dtype=bool)
    low, high = type.range
    pairs = [np.array(pair, type.dtype) for pair in ((-1, 0), (low, high), (low, 1))]
    vectors = np.vstack([np.where(is_negative, *pair) for pair in pairs])
    return np.vstack([vectors, ~vectors])
