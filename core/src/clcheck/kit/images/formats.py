"""The channel orders and channel types, and how a format lays out a texel."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from clcheck.cl.constants import CL, name_of
from clcheck.kit.types import Array


@frozen
class Order:
    """A channel order."""

    stored: str  # the components that its channels hold, in memory order
    colour: str  # where each of red, green, blue and alpha comes from: a channel, 0 or 1
    border_alpha: int = 0
    srgb: bool = False
    padding: int = 0  # ignored channels after the stored ones


@frozen
class ChannelType:
    """A channel data type."""

    code_type: str
    normalized: bool = False
    bits: tuple[int, ...] = ()  # of each channel, where they do not fill the code's type
    word: str = ""  # in a packed type, what holds all the channels, with the first one highest


ORDERS: dict[int, Order] = {
    CL.R: Order("r", "r001", border_alpha=1),
    CL.Rx: Order("r", "r001"),
    CL.A: Order("a", "000a"),
    CL.RG: Order("rg", "rg01", border_alpha=1),
    CL.RGx: Order("rg", "rg01"),
    CL.RA: Order("ra", "r00a"),
    CL.RGB: Order("rgb", "rgb1", border_alpha=1),
    CL.RGBx: Order("rgb", "rgb1"),
    CL.RGBA: Order("rgba", "rgba"),
    CL.BGRA: Order("bgra", "rgba"),
    CL.ARGB: Order("argb", "rgba"),
    CL.ABGR: Order("abgr", "rgba"),
    CL.INTENSITY: Order("r", "rrrr"),
    CL.LUMINANCE: Order("r", "rrr1", border_alpha=1),
    CL.DEPTH: Order("r", "r001", border_alpha=1),
    CL.DEPTH_STENCIL: Order("r", "r001", border_alpha=1),
    CL.sRGB: Order("rgb", "rgb1", border_alpha=1, srgb=True),
    CL.sRGBx: Order("rgb", "rgb1", srgb=True, padding=1),
    CL.sRGBA: Order("rgba", "rgba", srgb=True),
    CL.sBGRA: Order("bgra", "rgba", srgb=True),
}
TYPES: dict[int, ChannelType] = {
    CL.UNORM_INT8: ChannelType("u1", normalized=True),
    CL.UNORM_INT16: ChannelType("u2", normalized=True),
    CL.UNORM_INT24: ChannelType("u4", normalized=True, bits=(24,)),
    CL.SNORM_INT8: ChannelType("i1", normalized=True),
    CL.SNORM_INT16: ChannelType("i2", normalized=True),
    CL.SIGNED_INT8: ChannelType("i1"),
    CL.SIGNED_INT16: ChannelType("i2"),
    CL.SIGNED_INT32: ChannelType("i4"),
    CL.UNSIGNED_INT8: ChannelType("u1"),
    CL.UNSIGNED_INT16: ChannelType("u2"),
    CL.UNSIGNED_INT32: ChannelType("u4"),
    CL.HALF_FLOAT: ChannelType("f2"),
    CL.FLOAT: ChannelType("f4"),
    CL.UNORM_SHORT_565: ChannelType("u1", normalized=True, bits=(5, 6, 5), word="u2"),
    CL.UNORM_SHORT_555: ChannelType("u1", normalized=True, bits=(5, 5, 5), word="u2"),
    CL.UNORM_INT_101010: ChannelType("u2", normalized=True, bits=(10, 10, 10), word="u4"),
    CL.UNORM_INT_101010_2: ChannelType("u2", normalized=True, bits=(10, 10, 10, 2), word="u4"),
}
# Whether an x takes room in memory is not settled, and nothing says where a stencil lies.
_OPEN_LAYOUTS = (CL.Rx, CL.RGx, CL.RGBx, CL.DEPTH_STENCIL)


class Format(NamedTuple):
    """A cl_image_format. It is a tuple, so it serves wherever `Context` takes or gives a pair.

    Any pair can be made, named and asked `is_known`. The rest raises ValueError for an order or a
    type that the model lacks.

        >>> Format(CL.BGRA, CL.UNORM_INT8).colours(np.array([255, 0, 51, 0])).tolist()
        [0.2, 0.0, 1.0, 0.0]

    :param order: the channel order, such as CL.RGBA.
    :param type: the channel data type, such as CL.UNORM_INT8.
    """

    order: int
    type: int

    def __str__(self) -> str:
        return f"{name_of(self.order)} {name_of(self.type)}"

    @property
    def is_known(self) -> bool:
        """Whether the core specification fixes its layout in memory."""
        if self.order not in ORDERS or self.type not in TYPES:
            return False
        if self._type.word:
            return len(self._type.bits) == self.channels and not self.is_srgb
        return self.order not in _OPEN_LAYOUTS and not self._type.bits

    @property
    def is_depth(self) -> bool:
        """Whether it has depth, with or without stencil. The depth is its colours' red."""
        return self.order in (CL.DEPTH, CL.DEPTH_STENCIL)

    @property
    def is_srgb(self) -> bool:
        """Whether its red, green and blue are stored in the sRGB colour space."""
        return self.order in ORDERS and self._order.srgb

    @property
    def is_normalized(self) -> bool:
        """Whether its integers stand for fractions."""
        return self._type.normalized

    @property
    def is_floating(self) -> bool:
        """Whether it stores halves or floats."""
        return self.code_type.kind == "f"

    @property
    def channels(self) -> int:
        """How many codes a texel has. Padding and stencil have none."""
        return len(self._order.stored)

    @property
    def size(self) -> int:
        """The bytes of a texel; where `is_known` is false, the least that it can take."""
        if self._type.word:
            return np.dtype(self._type.word).itemsize
        return self.code_type.itemsize * (self.channels + self._order.padding)

    @property
    def code_type(self) -> np.dtype[Any]:
        """The numpy type of a code."""
        return np.dtype(self._type.code_type)

    @property
    def code_range(self) -> tuple[Array, Array]:
        """The lowest and the highest code, unless it `is_floating`. Both broadcast over codes."""
        limits = np.iinfo(self.code_type)
        highest = [2**bits - 1 for bits in self._type.bits] or limits.max
        return np.array(limits.min), np.array(highest)

    @property
    def colour_type(self) -> np.dtype[Any]:
        """The numpy type of a component in a kernel: float32, int32 or uint32."""
        return np.dtype("f4" if self.is_normalized else f"{self.code_type.kind}4")

    @property
    def suffix(self) -> str:
        """What follows `read_image` and `write_image` for it: "f", "i" or "ui"."""
        return {"f": "f", "i": "i", "u": "ui"}[self.colour_type.kind]

    def pack(self, codes: Array) -> Array:
        """The bytes that hold these codes, with `size` of them on the last axis.

        :param codes: whole numbers within `code_range`, or floats for a format of floats.
        """
        if self._type.word:
            fields = codes.astype(np.int64) << self._shifts
            return np.asarray(fields.sum(-1, keepdims=True), self._type.word).view(np.uint8)
        words = np.zeros((*codes.shape[:-1], self.channels + self._order.padding), self.code_type)
        words[..., : self.channels] = codes
        return words.view(np.uint8)

    def unpack(self, data: Array) -> Array:
        """The codes that these bytes hold.

        :param data: bytes, with `size` of them on the last axis.
        """
        if self._type.word:
            fields = data.view(self._type.word) >> self._shifts
            return np.asarray(fields & self.code_range[1], self.code_type)
        return data.view(self.code_type)[..., : self.channels]

    def colours(self, codes: Array) -> Array:
        """The exact colours that codes stand for, as doubles.

        :param codes: they need be neither whole nor in range.
        """
        with np.errstate(invalid="ignore"):  # a signalling NaN
            values = codes.astype(np.float64)
        if self.is_normalized:
            values = np.maximum(values / self.code_range[1], -1)
        if self.is_srgb:
            values[..., :3] = _srgb_to_linear(values[..., :3])
        return to_components(self, values)

    @property
    def _order(self) -> Order:
        if self.order not in ORDERS:
            raise ValueError(f"the image model lacks the channel order {name_of(self.order)}")
        return ORDERS[self.order]

    @property
    def _type(self) -> ChannelType:
        if self.type not in TYPES:
            raise ValueError(f"the image model lacks the channel type {name_of(self.type)}")
        return TYPES[self.type]

    @property
    def _shifts(self) -> Array:
        bits = self._type.bits
        return np.array([sum(bits[channel + 1 :]) for channel in range(len(bits))])


def to_components(format: Format, channels: Array) -> Array:
    """Arrange one value for each channel as red, green, blue and alpha."""
    order = format._order
    if channels.shape[-1] != format.channels:
        raise ValueError(f"{format} has {format.channels} channels, not {channels.shape[-1]}")
    if order.stored == order.colour:
        return channels
    constants = np.broadcast_to(np.array([0, 1], channels.dtype), (*channels.shape[:-1], 2))
    sources = [f"{order.stored}01".index(source) for source in order.colour]
    return np.concatenate([channels, constants], -1).take(sources, -1)


def to_channels(format: Format, colours: Array) -> Array:
    """Pick the components that are stored, in memory order."""
    stored = format._order.stored
    if stored == "rgba":
        return colours
    return colours.take(["rgba".index(component) for component in stored], -1)


def border_colour(format: Format) -> Array:
    """What CL_ADDRESS_CLAMP finds outside the image."""
    return np.array([0, 0, 0, format._order.border_alpha])


def check_room(data: Array, format: tuple[int, int], size: Sequence[int]) -> None:
    """The driver would overrun an array that is too small, and get the blame."""
    order, type = format
    # What the model lacks counts as one channel, or as one byte, which is never too much.
    least = Format(order if order in ORDERS else CL.R, type if type in TYPES else CL.UNORM_INT8)
    needed = math.prod(size) * least.size
    if data.nbytes < needed:
        raise ValueError(f"{list(size)} texels take {needed} bytes; the array has {data.nbytes}")


def _srgb_to_linear(encoded: Array) -> Array:
    curve = ((encoded.clip(0) + 0.055) / 1.055) ** 2.4
    return np.where(encoded <= 0.04045, encoded / 12.92, curve)
