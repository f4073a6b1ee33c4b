"""The table of GL internal formats and the CL image formats that they map to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from attrs import frozen

from clcheck import CL, Array, name_of
from clcheck.kit import images
from clcheck.kit.images import Allowed
from clcheck.kit.numerics import is_subnormal

CLFormat = tuple[int, int]

_UNORM_INT_2_101010_EXT = 0x10E5
_TEN_BIT_SHIFTS = np.array([0, 10, 20, 30], np.uint32)
STENCIL = 0xC3  # of every depth-stencil texel that we upload


@frozen
class Packing:
    """From rows of codes in RGBA order to rows as GL transfers them, and back."""

    pack: Callable[[Array], Array] = np.asarray
    unpack: Callable[[Array], Array] = np.asarray


@dataclass(frozen=True, eq=False)
class Format:
    """One row. GL's enumerants are given by name, less `GL_`, since listing loads no GL."""

    name: str
    internal: str
    layout: str  # the `format` and `type` of GL's pixel transfers
    pixel_type: str
    model: images.Format  # how its channels convert, in RGBA order
    mappings: tuple[CLFormat, ...] = ()  # the right CL formats, if the model is not the only one
    packing: Packing = Packing()
    required: bool = True
    in_buffers: bool = False  # GL allows it in a buffer texture

    def __str__(self) -> str:
        return self.name

    @property
    def cl(self) -> tuple[CLFormat, ...]:
        """The CL formats that it may become."""
        return self.mappings or (self.model,)

    @property
    def is_depth(self) -> bool:
        """Whether it has depth, with or without stencil."""
        return self.model.is_depth

    @property
    def has_stencil(self) -> bool:
        """Whether it is a depth-stencil format."""
        return self.model.order == CL.DEPTH_STENCIL

    @property
    def channels(self) -> int:
        """The codes of a texel."""
        return self.model.channels

    @property
    def components(self) -> int:
        """The components of a texel in a kernel."""
        return 1 if self.is_depth else 4

    def equivalent(self, codes: Array) -> Allowed:
        """The codes that mean the same as these: GL may swap them as it uploads or reads back."""
        if self.model.is_floating:
            may_flush = self.model.type == CL.FLOAT and is_subnormal(codes)
            with np.errstate(invalid="ignore"):
                return Allowed.exactly(codes, may_flush).with_signed_zeros(codes == 0)
        if self.model.type in (CL.SNORM_INT8, CL.SNORM_INT16):
            minus_one = -np.iinfo(codes.dtype).max  # and so is the code below it
            ideal = np.maximum(codes, minus_one)
            return Allowed.between(ideal, ideal - (ideal == minus_one), ideal)
        return Allowed.exactly(codes)


def cl_names(*formats: CLFormat) -> str:
    """CL image formats in words."""
    return " or ".join(f"{name_of(order)} / {name_of(channel)}" for order, channel in formats)


def swap_red_and_blue(texels: Array) -> Array:
    """RGBA to BGRA, or back."""
    return np.ascontiguousarray(texels[:, [2, 1, 0, 3]])


_CHANNEL_TYPES: dict[str, tuple[str, int]] = {
    "8": ("UNSIGNED_BYTE", CL.UNORM_INT8),
    "16": ("UNSIGNED_SHORT", CL.UNORM_INT16),
    "8_SNORM": ("BYTE", CL.SNORM_INT8),
    "16_SNORM": ("SHORT", CL.SNORM_INT16),
    "16F": ("HALF_FLOAT", CL.HALF_FLOAT),
    "32F": ("FLOAT", CL.FLOAT),
    "8I": ("BYTE", CL.SIGNED_INT8),
    "16I": ("SHORT", CL.SIGNED_INT16),
    "32I": ("INT", CL.SIGNED_INT32),
    "8UI": ("UNSIGNED_BYTE", CL.UNSIGNED_INT8),
    "16UI": ("UNSIGNED_SHORT", CL.UNSIGNED_INT16),
    "32UI": ("UNSIGNED_INT", CL.UNSIGNED_INT32),
}
_ORDERS = {"R": ("RED", CL.R), "RG": ("RG", CL.RG), "RGBA": ("RGBA", CL.RGBA)}
_EITHER_ORDER = ((CL.RGBA, CL.UNORM_INT8), (CL.BGRA, CL.UNORM_INT8))

_TEN_BITS = Packing(
    lambda codes: (codes << _TEN_BIT_SHIFTS).sum(1, np.uint32, keepdims=True),
    lambda words: (words >> _TEN_BIT_SHIFTS & 1023).astype(np.uint16),
)
_DEPTH24 = Packing(lambda depths: depths << 8 | STENCIL, lambda words: words >> 8)
_DEPTH32F = Packing(
    lambda depths: np.hstack([depths.view(np.uint32), np.full(depths.shape, STENCIL, np.uint32)]),
    lambda words: np.ascontiguousarray(words[:, :1]).view(np.float32),
)


def _regular() -> Iterator[Format]:
    for prefix, (layout, order) in _ORDERS.items():
        for suffix, (pixel_type, channel_type) in _CHANNEL_TYPES.items():
            internal, model = prefix + suffix, images.Format(order, channel_type)
            yield Format(
                internal.lower(),
                internal,
                layout if model.suffix == "f" else f"{layout}_INTEGER",
                pixel_type,
                model,
                _EITHER_ORDER if internal == "RGBA8" else (),
                in_buffers="SNORM" not in suffix,
            )


def _special() -> Iterator[Format]:
    srgb = images.Format(CL.sRGBA, CL.UNORM_INT8)
    yield Format("srgb8_alpha8", "SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE", srgb)
    # GL makes an RGBA8 of both packed rows, and the table gives that either order.
    pixels, rgba8 = ("RGBA", "UNSIGNED_INT_8_8_8_8_REV"), images.Format(CL.RGBA, CL.UNORM_INT8)
    packed = Format("rgba_8888_rev", "RGBA", *pixels, rgba8, _EITHER_ORDER)
    yield packed
    swapped = Packing(swap_red_and_blue, swap_red_and_blue)
    yield replace(packed, name="bgra_8888_rev", layout="BGRA", packing=swapped)
    ten_bits = images.Format(CL.RGBA, CL.UNORM_INT_101010_2)
    lossless = (CL.UNORM_INT_101010_2, _UNORM_INT_2_101010_EXT, CL.UNORM_INT16)
    mappings = (
        *((order, each) for each in lossless for order in (CL.RGBA, CL.BGRA)),
        (CL.ABGR, _UNORM_INT_2_101010_EXT),  # the order that the extension prescribes
    )
    pixels = ("RGBA", "UNSIGNED_INT_2_10_10_10_REV")
    yield Format("rgb10_a2", "RGB10_A2", *pixels, ten_bits, mappings, _TEN_BITS, required=False)


_DEPTH = (
    Format(
        "depth16", "DEPTH_COMPONENT16", "DEPTH_COMPONENT", "UNSIGNED_SHORT",
        images.Format(CL.DEPTH, CL.UNORM_INT16),
    ),
    Format(
        "depth32f", "DEPTH_COMPONENT32F", "DEPTH_COMPONENT", "FLOAT",
        images.Format(CL.DEPTH, CL.FLOAT),
    ),
    Format(
        "depth24_stencil8", "DEPTH24_STENCIL8", "DEPTH_STENCIL", "UNSIGNED_INT_24_8",
        images.Format(CL.DEPTH_STENCIL, CL.UNORM_INT24), packing=_DEPTH24,
    ),
    Format(
        "depth32f_stencil8", "DEPTH32F_STENCIL8", "DEPTH_STENCIL", "FLOAT_32_UNSIGNED_INT_24_8_REV",
        images.Format(CL.DEPTH_STENCIL, CL.FLOAT), packing=_DEPTH32F,
    ),
)  # fmt: skip

FORMATS = {format.name: format for format in (*_regular(), *_special(), *_DEPTH)}


def formats(names: str) -> list[Format]:
    """The rows with these names."""
    return [FORMATS[name] for name in names.split()]


DEPTH_FORMATS = list(_DEPTH)
# Those that every device with images supports.
COMMON_FORMATS = formats(
    "rgba8 rgba16 rgba8i rgba16i rgba32i rgba8ui rgba16ui rgba32ui rgba16f rgba32f"
)
