"""OpenCL C's scalar types, as numpy knows them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

import clcheck

Array = clcheck.Array
Arrays = tuple[Array, ...]
Generator: TypeAlias = "np.random.Generator"  # Quoted, since listing cases needs no numpy.random.


@dataclass(frozen=True)
class Scalar:
    name: str
    dtype: np.dtype[Any]

    @property
    def bits(self) -> int:
        return self.dtype.itemsize * 8

    @property
    def is_real(self) -> bool:
        return self.dtype.kind == "f"

    @cached_property
    def info(self) -> "np.finfo[Any]":
        return np.finfo(self.dtype)

    @property
    def precision(self) -> int:
        return int(self.info.nmant) + 1

    @property
    def ulp_exponents(self) -> tuple[int, int]:
        """The exponent of an ulp among the subnormals, and in the highest binade."""
        return int(self.info.minexp) - self.precision + 1, int(self.info.maxexp) - self.precision

    @property
    def range(self) -> tuple[int, int]:
        """An integer type's least and greatest value."""
        info = np.iinfo(self.dtype)
        return int(info.min), int(info.max)

    def related(self, name: str) -> "Scalar":
        """The type that a signature means by `name`, where T is this type."""
        size = self.dtype.itemsize
        codes = {
            "T": self.dtype.str,
            "unsigned": f"u{size}",
            "signed": f"i{size}",
            "wider": f"{self.dtype.kind}{2 * size}",
        }
        return _BY_DTYPE[np.dtype(codes[name])] if name in codes else SCALARS[name]


SCALARS = {name: Scalar(name, dtype) for name, dtype in clcheck.SCALARS.items()}
_BY_DTYPE = {scalar.dtype: scalar for scalar in SCALARS.values()}
FLOAT, DOUBLE, HALF = SCALARS["float"], SCALARS["double"], SCALARS["half"]
INTEGERS = tuple(name for name, scalar in SCALARS.items() if not scalar.is_real)


def bits_of(values: Array) -> Array:
    return values.view(f"u{values.itemsize}")


def pick(arrays: Arrays, where: Any) -> Arrays:
    return tuple(array[where] for array in arrays)


def as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)
