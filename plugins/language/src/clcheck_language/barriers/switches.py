"""Switches of every shape."""

from collections.abc import Sequence
from itertools import cycle

import attrs

from clcheck_language.barriers.constructs import BREAK, RETURN, UPDATES, Construct, Level
from clcheck_language.barriers.statements import Block, Step, Switch

DEFAULT = None


@attrs.frozen
class Shape:
    """A switch's selector and labels.

    :param name: its part of a case's id.
    :param selector: an expression of `{s}` and `{t}`, which each go from 0 to 3.
    :param labels: in the order of the source.
    :param type: the selector's.
    :param empty: the labels that have no statements of their own.
    """

    name: str
    selector: str
    labels: Sequence[int | None]
    type: str = "uint"
    empty: Sequence[int | None] = ()


SHAPES = [
    # The compiler can see that these have a label for every value, and makes the rest unreachable.
    Shape("exhaustive_mask", "{s} & 3", [0, 1, 2, 3]),
    Shape("exhaustive_remainder", "{s} % 3", [2, 0, 1]),
    Shape("exhaustive_of_8", "({s} + 4 * {t}) & 7", range(8)),
    Shape("dead_default", "{s} & 3", [0, 1, 2, 3, DEFAULT]),
    Shape("no_default", "{s}", [0, 1, 3]),
    Shape("default_first", "{s}", [DEFAULT, 0, 1, 3]),
    Shape("default_between", "{s}", [3, DEFAULT, 1, 0]),
    Shape("default_last", "{s}", [0, 2, 3, DEFAULT]),
    Shape("shared_labels", "{s} + 4 * {t}", [0, 5, 1, 2, 9, DEFAULT, 7], empty=[0, 1, 2, DEFAULT]),
    Shape("sparse", "{s} * 700000001", [700000001, 0, 5, 2100000003]),
    Shape("negative", "{s} - 2", [-2, 1, -1, DEFAULT], "int"),
    Shape("char", "{s} * 127", [0, 127, -2, DEFAULT], "char"),
]

ENDINGS: dict[str, Sequence[Block]] = {
    "break": [(BREAK,)],
    "fall_through": [()],
    "mixed": [(), (BREAK,), (RETURN,)],
}
"""How the arms end, in turn."""


def switch(shape: Shape, ending: str) -> Construct:
    """A switch that each work-item steers for itself, with its body in the second arm."""

    def make(at: Level) -> Block:
        arms = dict.fromkeys(shape.labels, Block())
        filled = [label for label in shape.labels if label not in shape.empty]
        for n, (label, update, end) in enumerate(
            zip(filled, cycle(UPDATES), cycle(ENDINGS[ending]))
        ):
            arms[label] = (Step(100 + n, update), *(at.body if n == 1 else ()), *end)
        selector = shape.selector.format(s=at.selector, t=f"{at.selector}1")
        return (Switch(selector, tuple(arms.items()), shape.type),)

    return Construct(f"{shape.name}_{ending}", make, steered_by="divergent")
