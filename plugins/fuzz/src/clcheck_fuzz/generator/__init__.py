"""Makes a random program from a name. The same name always gives the same program."""

import itertools
import random

from ..language import tree
from ..language.interpreter import Abnormal
from ..sample import Sample
from ..themes import THEMES
from .draw import Draw, Target
from .large import hash_rounds, tiled_product
from .statements import Statements

__all__ = ["Target", "generate", "hunted"]

_SHAPES = {"hash": hash_rounds, "matrix": tiled_product}


def generate(theme: str, name: object, target: Target) -> Sample:
    """The program of this theme and name, with its answer.

    Floats that leave the normal range are the one thing that is not ruled out by construction. Such
    a program makes way for another; any other refusal by the interpreter is a bug of ours.
    """
    for attempt in itertools.count():
        try:
            return Sample.of(_program(Draw(f"{theme} {name} {attempt}", theme, target), theme))
        except Abnormal:
            continue
    raise AssertionError("there is always another attempt")


def hunted(seed: int, number: int, target: Target) -> Sample:
    """A program of a hunt, of any theme."""
    name, weights = f"{seed}/{number}", [theme.quick for theme in THEMES.values()]
    theme = random.Random(name).choices(list(THEMES), weights)[0]
    return generate("mixed" if target.lacks(theme) else theme, name, target)


def _program(draw: Draw, theme: str) -> tree.Program:
    return _SHAPES[theme](draw) if theme in _SHAPES else Statements(draw).program()
