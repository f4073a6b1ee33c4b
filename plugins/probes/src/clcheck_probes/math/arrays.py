"""Tuples of arrays: the arguments of a function, or its results, for many calls at once."""

from typing import Any, TypeAlias

import numpy as np

from clcheck import Array

Arrays = tuple[Array, ...]
Generator: TypeAlias = "np.random.Generator"  # Quoted, since listing cases needs no numpy.random.


def pick(arrays: Arrays, where: Any) -> Arrays:
    return tuple(array[where] for array in arrays)


def as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)
