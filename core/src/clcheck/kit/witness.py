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


def witness(got: Array, at: Any, low: Any, high: Any = None, *, signed_zero: bool = False) -> None:
    """Name the wrong element, before a comparison of your own fails. It checks nothing.

    :param got: the array that the driver filled, or a view or a copy of it.
    :param at: the element's index.
    :param low: its right value, or the least one.
    :param high: the greatest right value, if there are several.
    :param signed_zero: whether a zero must have the sign of `low`.
    """
    if not is_recorded() or got.dtype.kind not in "iuf":
        return
    index = np.atleast_1d(at).astype(int).tolist() if got.ndim else []
    place = int(np.ravel_multi_index(index, got.shape)) if got.ndim else 0
    address = got.ctypes.data + int(np.dot(index, got.strides))
    bounds = (low, low if high is None else high)
    recording.demand(recording.WrongValue(got.copy(), place, address, *bounds, signed_zero))
