"""Many scalar operations that an optimiser makes into one: on a vector, a mask or a table."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from clcheck.kit.types import Array, Type
from clcheck_language.operators.integers import INT, Shape
from clcheck_language.rows import Row, Shortened

_WIDTHS = (4, 8, 16)
_REDUCTIONS = {"+": np.add, "&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor}
# What the cases 0 to 7 of a switch give. Each list suits another way to get rid of the branches.
_SWITCHES = {
    "table": [5, 41, 2, 21, 0, 99, 7, 64],
    "linear": [3, 8, 13, 18, 23, 28, 33, 38],
    "bit map": [1, 0, 0, 1, 1, 0, 1, 0],
    "small table": [9, 4, 100],
}
_DEFAULT = 77
_LONG = 100


def rows(type: Type) -> Iterator[Row]:
    """For an unsigned type, whose sums may wrap."""
    for width in _WIDTHS:
        yield from _over_components(type.vector(width))
    shape = Shape(type, is_vector=False)
    for label, values in _SWITCHES.items():
        yield shape.row(f"switch, {label}", _switch("a % 11", values), _looked_up(values))
    members = (1, 3, 4, 16, 17, 32)
    is_member = " || ".join(f"a == {each}" for each in members)
    yield shape.row("one of a set", f"result = {is_member}", lambda a: int(a in members))


def long_switch() -> Iterator[Row]:
    """Its cases differ in more than a constant, so it cannot become a table."""
    values = [f"a / {case + 1} + {case}" for case in range(_LONG)]
    yield Shape(INT.unsigned, is_vector=False).row(
        f"{_LONG} cases",
        _switch("b", values),
        lambda a, b: a // (b + 1) + b if b < _LONG else _DEFAULT,
        inputs=(np.full(_LONG + 2, 10**9, np.uint32), np.arange(_LONG + 2, dtype=np.uint32)),
        quick=Shortened.ONE_WIDTH,
    )


def _switch(subject: str, values: Iterable[object]) -> str:
    cases = " ".join(f"case {at}: result = {each}; break;" for at, each in enumerate(values))
    return f"switch ({subject}) {{ {cases} default: result = {_DEFAULT}; }}"


def _over_components(vector: Type) -> Iterator[Row]:
    names = [f"s{index:x}" for index in range(vector.width)]
    row = partial(Row, widths=[1], quick=Shortened.ONE_WIDTH)
    for symbol, function in _REDUCTIONS.items():
        statement = "result = " + f" {symbol} ".join(f"a.{name}" for name in names)
        model = partial(function.reduce, axis=1, dtype=vector.dtype)
        yield row(f"{symbol} of the components", statement, [vector], vector.scalar, model)
    greatest = "; ".join(f"result = a.{name} > result ? a.{name} : result" for name in names)
    model = partial(np.max, axis=1)
    yield row("greatest component", f"result = 0; {greatest}", [vector], vector.scalar, model)

    def joined(symbol: str, term: str) -> str:
        terms = (term.format(name=name, index=index) for index, name in enumerate(names))
        return "result = " + f" {symbol} ".join(terms)

    weights = 1 << np.arange(vector.width)
    comparisons: dict[str, tuple[str, Callable[[Array], ArrayLike]]] = {
        "any is less": (joined("|", "(a.{name} < b.{name})"), lambda less: less.any(axis=1)),
        "all are less": (joined("&", "(a.{name} < b.{name})"), lambda less: less.all(axis=1)),
        "count of less": (joined("+", "(a.{name} < b.{name})"), lambda less: less.sum(axis=1)),
        "mask of less": (
            joined("|", "(a.{name} < b.{name}) << {index}"),
            lambda less: less @ weights,
        ),
    }
    # No component is less, or just one; and the opposites.
    one = np.eye(vector.width + 1, vector.width, dtype=vector.dtype) * 200
    b = np.vstack([one, 200 - one])
    inputs = np.full_like(b, 100), b
    for label, (statement, reduce) in comparisons.items():
        yield row(label, statement, [vector] * 2, INT, partial(_of_less, reduce), inputs=inputs)


def _of_less(reduce: Callable[[Array], ArrayLike], a: Array, b: Array) -> Array:
    return np.asarray(reduce(a < b), np.int32)


def _looked_up(values: list[int]) -> Callable[[int], int]:
    return lambda a: values[a % 11] if a % 11 < len(values) else _DEFAULT
