"""How much host memory the texels of an image take."""

import math
from collections.abc import Sequence

from clcheck.cl.constants import CL
from clcheck.kit.types import Array

# What is not listed counts as 1, which is never too much.
_CHANNELS = {
    **dict.fromkeys((CL.RG, CL.RA), 2),
    **dict.fromkeys((CL.RGBA, CL.BGRA, CL.ARGB, CL.ABGR, CL.sRGBA, CL.sBGRA), 4),
}
_CHANNEL_BYTES = {
    **dict.fromkeys((CL.SNORM_INT16, CL.UNORM_INT16, CL.SIGNED_INT16, CL.UNSIGNED_INT16), 2),
    **dict.fromkeys((CL.SIGNED_INT32, CL.UNSIGNED_INT32, CL.FLOAT), 4),
    CL.HALF_FLOAT: 2,
}


def check_room(data: Array, format: tuple[int, int], size: Sequence[int]) -> None:
    """The driver would overrun an array that is too small, and get the blame."""
    needed = math.prod(size) * _CHANNELS.get(format[0], 1) * _CHANNEL_BYTES.get(format[1], 1)
    if data.nbytes < needed:
        raise ValueError(f"{list(size)} texels take {needed} bytes; the array has {data.nbytes}")
