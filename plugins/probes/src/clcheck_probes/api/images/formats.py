"""The texels that the cases store and write. Each has one right result."""

from typing import TYPE_CHECKING

import numpy as np

from clcheck import CL, Array
from clcheck.kit.images import Format

if TYPE_CHECKING:
    from numpy.random import Generator

PLAIN_TYPES = (
    CL.UNORM_INT8, CL.UNORM_INT16, CL.SNORM_INT8, CL.SNORM_INT16,
    CL.SIGNED_INT8, CL.SIGNED_INT16, CL.SIGNED_INT32,
    CL.UNSIGNED_INT8, CL.UNSIGNED_INT16, CL.UNSIGNED_INT32,
    CL.HALF_FLOAT, CL.FLOAT,
)  # fmt: skip
_BEYOND = 300  # codes past the end of a range


def plain_codes(format: Format, rng: "Generator", shape: tuple[int, ...]) -> Array:
    """Codes for texels of this shape. A few are special, but no float is subnormal or NaN."""
    shape = (*shape, format.channels)
    codes: Array
    special: list[Array | float]
    if not format.is_floating:
        low, high = format.code_range
        codes, special = rng.integers(low, high, shape, endpoint=True), [low, high, low + 1, 0]
    elif format.is_depth:
        codes, special = rng.uniform(2**-10, 1, shape), [0, 1]
    else:
        codes = rng.uniform(2**-10, 1, shape) * rng.choice([-99, -1, 99], shape)
        special = [-0.0, 0.0, -np.inf, np.inf]
    for texel, code in zip(codes.reshape(-1, format.channels)[1:], special, strict=False):
        texel[:] = code
    return np.asarray(codes, format.code_type)


def plain_colours(
    format: Format, rng: "Generator", shape: tuple[int, ...], saturates: bool = True
) -> Array:
    """Colours to write. If it `saturates`, the ends are reached from beyond the range.

    A conversion may be off by 0.6, so a colour within 0.35 of a code has one right result.
    """
    codes = plain_codes(format, rng, shape).astype(np.float64)
    if not format.is_floating and format.colour_type != format.code_type:
        low, high = format.code_range
        if format.type in (CL.SNORM_INT8, CL.SNORM_INT16):
            codes = np.maximum(codes, low + 2)  # -1 may become either of the two lowest codes
        can_be_lower = format.colour_type.kind != "u"
        codes += _BEYOND * (codes == high) - _BEYOND * (codes == low) * can_be_lower
        if format.is_normalized:
            codes += rng.uniform(-0.35, 0.35, codes.shape)
        codes = codes if saturates else codes.clip(low, high)
    return format.colours(codes).astype(format.colour_type)
