"""How texels are kept in the driver's image: as GL has them, or in a format that stands in."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clcheck import CL, Array

CLFormat = tuple[int, int]
Previous = Callable[[], Array]  # reads the bytes that GL has now

_TOP_DEPTH24 = 0xFFFFFF
_TEN_BIT_SHIFTS = np.array([0, 10, 20, 30], np.uint32)
_TEN_BIT_TOPS = np.array([1023, 1023, 1023, 3], np.uint32)


@dataclass(frozen=True)
class Conversion:
    """From GL's bytes to floats, and back."""

    order: int  # of the floats
    to_floats: Callable[[Array], Array]
    from_floats: Callable[[Array, Previous], Array]

    @property
    def size(self) -> int:
        """The bytes of a texel of floats."""
        return 16 if self.order == CL.RGBA else 4


@dataclass(frozen=True)
class Keeping:
    """The format of the driver's image, and the conversion to it, if its bytes are not GL's."""

    format: CLFormat
    conversion: Conversion | None = None


def _saturated(floats: Array) -> Array:
    """NaN becomes 0."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isnan(floats), 0, floats.astype(np.float64)).clip(0, 1)


def _from_srgb(data: Array) -> Array:
    colours = data.reshape(-1, 4) / 255
    rgb = colours[:, :3]
    rgb[:] = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    return colours


def _to_srgb(floats: Array, _: Previous) -> Array:
    colours = _saturated(floats).reshape(-1, 4)
    rgb = colours[:, :3]
    rgb[:] = np.where(rgb >= 0.0031308, 1.055 * rgb ** (5 / 12) - 0.055, rgb * 12.92)
    return np.asarray(np.rint(colours * 255), np.uint8)


def _from_ten_bits(data: Array) -> Array:
    codes: Array = data.view(np.uint32)[:, None] >> _TEN_BIT_SHIFTS & _TEN_BIT_TOPS
    return np.asarray(codes / _TEN_BIT_TOPS)


def _to_ten_bits(floats: Array, _: Previous) -> Array:
    codes = np.rint(_saturated(floats).reshape(-1, 4) * _TEN_BIT_TOPS).astype(np.uint32)
    return np.asarray(np.bitwise_or.reduce(codes << _TEN_BIT_SHIFTS, axis=1))


def _from_depth24(data: Array) -> Array:
    return (data.view(np.uint32) >> 8) / _TOP_DEPTH24


def _to_depth24(floats: Array, previous: Previous) -> Array:
    depths = np.rint(_saturated(floats) * _TOP_DEPTH24).astype(np.uint32)
    return np.asarray(depths << 8 | previous().view(np.uint32) & 0xFF)


def _from_depth32f(data: Array) -> Array:
    return data.view(np.float32)[::2]


def _to_depth32f(floats: Array, previous: Previous) -> Array:
    words = previous().view(np.uint32)
    words[::2] = floats.view(np.uint32)
    return words


# By the format that the application is shown. The stencil stays in GL.
CONVERSIONS: dict[CLFormat, Conversion] = {
    (CL.sRGBA, CL.UNORM_INT8): Conversion(CL.RGBA, _from_srgb, _to_srgb),
    (CL.RGBA, CL.UNORM_INT_101010_2): Conversion(CL.RGBA, _from_ten_bits, _to_ten_bits),
    (CL.DEPTH_STENCIL, CL.UNORM_INT24): Conversion(CL.DEPTH, _from_depth24, _to_depth24),
    (CL.DEPTH_STENCIL, CL.FLOAT): Conversion(CL.DEPTH, _from_depth32f, _to_depth32f),
}
DISGUISED: list[CLFormat] = [(CL.DEPTH, CL.UNORM_INT16), (CL.DEPTH, CL.FLOAT), *CONVERSIONS]


def keeping_for(
    shown: CLFormat, supported: list[CLFormat], depth_order: int | None
) -> Keeping | None:
    """How to keep a format among those that the driver has, if it can be.

    Depth is kept in `depth_order`, which is None for a type of image that has no depth.
    """
    conversion = CONVERSIONS.get(shown)
    # Of the converted formats, sRGB alone has GL's layout in CL too.
    choices = [Keeping(shown)] if not conversion or shown[0] == CL.sRGBA else []
    choices += [Keeping((conversion.order, CL.FLOAT), conversion)] if conversion else []
    for choice in choices:
        order, channel_type = choice.format
        kept = (depth_order if order == CL.DEPTH else order, channel_type)
        if found := next((each for each in supported if each == kept), None):
            return Keeping(found, choice.conversion)
    return None
