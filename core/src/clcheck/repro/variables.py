"""The things that a program names. In a statement's text, each stands as a token until the end."""

import itertools
import re
from typing import Any

import attrs
import numpy as np

from clcheck.kit.types import Array

_TOKEN = re.compile(r"\0(\d+)\0")
_numbers = itertools.count()
_all: dict[int, "Variable"] = {}


class NotExportable(Exception):
    """The message ends the sentence "It cannot be written as C, since"."""


@attrs.define(eq=False)
class Variable:
    """An object or an address that a call gives. `base` is its name, but for a number."""

    base: str
    type: str
    parent: "Variable | None" = None  # whose storage it shares
    _number: int = attrs.field(factory=_numbers.__next__, init=False)

    def __attrs_post_init__(self) -> None:
        _all[self._number] = self

    def __str__(self) -> str:
        return f"\0{self._number}\0"

    @property
    def root(self) -> "Variable":
        """The owner of its storage."""
        return self.parent.root if self.parent else self

    @property
    def is_memory(self) -> bool:
        """Whether commands can read or write it."""
        return self.type in ("cl_mem", "char *")


@attrs.define(eq=False)
class Data(Variable):
    """An array on the host. The contents of an `output` matter only if they are checked."""

    values: Array = attrs.Factory(lambda: np.zeros(0, np.uint8))
    is_output: bool = False


@attrs.define(eq=False)
class Source(Variable):
    """A program's text, or another that is too long to stand in a call."""

    text: bytes = b""


@attrs.define(eq=False)
class Callback(Variable):
    """A function that does nothing. `type` is that of a pointer to it."""


def variables_in(text: str) -> list[Variable]:
    """In their order."""
    return [_all[int(number)] for number in _TOKEN.findall(text)]


def named(text: str, names: dict[Variable, Any]) -> str:
    """The text with names in place of the tokens."""
    return _TOKEN.sub(lambda found: names[_all[int(found[1])]], text)
