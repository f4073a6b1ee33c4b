"""The four rounding modes. Plugins get at them through `clcheck.kit.numerics`."""

import enum
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Rounding(enum.Enum):
    """A rounding mode. Its value is its suffix in OpenCL C, as in `convert_int_rte`."""

    NEAREST_EVEN = "_rte"
    TOWARD_ZERO = "_rtz"
    TOWARD_POSITIVE = "_rtp"
    TOWARD_NEGATIVE = "_rtn"


_TO_WHOLE = {
    Rounding.NEAREST_EVEN: np.rint,
    Rounding.TOWARD_ZERO: np.trunc,
    Rounding.TOWARD_POSITIVE: np.ceil,
    Rounding.TOWARD_NEGATIVE: np.floor,
}


def to_whole(values: NDArray[Any], rounding: Rounding) -> NDArray[Any]:
    """Round floats to whole numbers, which come as doubles."""
    with np.errstate(invalid="ignore"):
        return np.asarray(_TO_WHOLE[rounding](values, dtype=np.float64))


def to_float(values: NDArray[Any], dtype: np.dtype[Any], rounding: Rounding) -> NDArray[Any]:
    """Round floats or integers, of up to 64 bits, to a floating-point type."""
    with np.errstate(all="ignore"):
        nearest = values.astype(dtype)
        if rounding is Rounding.NEAREST_EVEN:
            return nearest
        lost = rounding_error(values, nearest)
        is_negative = np.signbit(nearest)
        too_low, too_high = lost > 0, lost < 0
    # Among the floats of one sign, the next bit pattern is the next number away from zero.
    bits = nearest.view(f"u{dtype.itemsize}")
    if rounding is Rounding.TOWARD_POSITIVE:
        bits += too_low & ~is_negative
    else:
        bits -= too_high & ~is_negative
    if rounding is Rounding.TOWARD_NEGATIVE:
        bits += too_high & is_negative
    else:
        bits -= too_low & is_negative
    return nearest


def rounding_error(values: NDArray[Any], nearest: NDArray[Any]) -> NDArray[Any]:
    """`values - nearest`, without first rounding a 64-bit integer to a double."""
    if values.dtype.kind == "f" or values.itemsize < 8:
        return np.asarray(np.subtract(values, nearest, dtype=np.float64))
    low_word = values & values.dtype.type(0xFFFF_FFFF)
    high_word = (values - low_word).astype(np.float64)
    return np.asarray(high_word - nearest.astype(np.float64) + low_word.astype(np.float64))
