"""Tells `clcheck repro` which value is wrong. The kit's comparisons do so by themselves."""

from typing import Any

import numpy as np

from clcheck.cl import recording
from clcheck.kit.types import Array


def is_recorded() -> bool:
    """Whether the case runs under `clcheck repro`, which exports its last failed comparison.

    A case that has found a failure can then show it again with less, such as one input.
    """
    return bool(recording.listeners)


def witness(
    got: Array,
    at: Any,
    low: Any,
    high: Any = None,
    *,
    signed_zero: bool = False,
    given: Array | None = None,
) -> None:
    """Name the wrong element, before a comparison of your own fails. It checks nothing.

    :param got: the array that the driver filled, or a view or a copy of it.
    :param at: the element's index.
    :param low: its right value, or the least one. None if any other value may be right.
    :param high: the greatest right value, if there are several.
    :param signed_zero: whether a zero must have the sign of `low`.
    :param given: a view of an earlier result, on whose first element the right value depends.
    """
    if is_recorded() and got.dtype.kind in "iuf":
        premise = None if given is None else _element(given, [0] * given.ndim, *[given.flat[0]] * 2)
        wrong = _element(got, at, low, low if high is None else high)
        recording.demand(wrong._replace(has_signed_zero=signed_zero, premise=premise))


def witness_printed(got: str, expected: str | None) -> None:
    """Name the wrong output of the last launch, once its queue has finished. It checks nothing.

    :param got: a part of the standard output, with a character for each byte.
    :param expected: what should stand in its place. None if any other text may be right.
    """
    right = None if expected is None else expected.encode("latin-1")
    recording.demand(recording.WrongText(got.encode("latin-1"), right))


def _element(array: Array, at: Any, low: Any, high: Any) -> recording.WrongValue:
    index = np.atleast_1d(at).astype(int).tolist() if array.ndim else []
    place = int(np.ravel_multi_index(index, array.shape)) if array.ndim else 0
    address = array.ctypes.data + int(np.dot(index, array.strides))
    return recording.WrongValue(array.copy(), place, address, low, high)
