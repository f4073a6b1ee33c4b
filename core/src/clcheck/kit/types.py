"""OpenCL C's types, as numpy sees them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

SCALARS: dict[str, np.dtype[Any]] = {
    "char": np.dtype(np.int8),
    "uchar": np.dtype(np.uint8),
    "short": np.dtype(np.int16),
    "ushort": np.dtype(np.uint16),
    "int": np.dtype(np.int32),
    "uint": np.dtype(np.uint32),
    "long": np.dtype(np.int64),
    "ulong": np.dtype(np.uint64),
    "half": np.dtype(np.float16),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
}


def dtype_of(kind: DTypeLike) -> np.dtype[Any]:
    """The numpy type for an OpenCL C scalar's name, or for anything that numpy understands."""
    return SCALARS[kind] if isinstance(kind, str) and kind in SCALARS else np.dtype(kind)


def to_half(values: ArrayLike, *, toward_zero: bool = False) -> Array:
    """Round to half: to the nearest even, or toward zero."""
    exact = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        nearest = exact.astype(np.float16)
        if not toward_zero:
            return nearest
        overshot = np.abs(nearest.astype(np.float64)) > np.abs(exact)
        return np.where(overshot, np.nextafter(nearest, np.float16(0)), nearest)
