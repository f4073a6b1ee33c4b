"""The table of GL internal formats and the CL image formats that they map to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from clcheck import CL, Array, name_of
from clcheck_gl_images.precision import (
    SRGB,
    Encoding,
    Float,
    FloatDepth,
    Half,
    Integer,
    Normalized,
    Unorm24,
)

CLFormat = tuple[int, int]

_UNORM_INT_2_101010_EXT = 0x10E5
_TEN_BIT_SHIFTS = np.array([0, 10, 20, 30], np.uint32)
STENCIL = 0xC3  # of every depth-stencil texel that we upload


@dataclass(frozen=True)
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
    channels: int
    encoding: Encoding
    cl: tuple[CLFormat, ...]  # each is a right answer
    packing: Packing = Packing()
    required: bool = True
    in_buffers: bool = False  # GL allows it in a buffer texture

    def __str__(self) -> str:
        return self.name

    @property
    def is_depth(self) -> bool:
        """Whether it has depth, with or without stencil."""
        return self.layout.startswith("DEPTH")

    @property
    def has_stencil(self) -> bool:
        """Whether it is a depth-stencil format."""
        return self.layout == "DEPTH_STENCIL"

    @property
    def lanes(self) -> int:
        """The components of a texel in a kernel."""
        return 1 if self.is_depth else 4


def cl_names(*formats: CLFormat) -> str:
    """CL image formats in words."""
    return " or ".join(f"{name_of(order)} / {name_of(channel)}" for order, channel in formats)


def swap_red_and_blue(texels: Array) -> Array:
    """RGBA to BGRA, or back."""
    return np.ascontiguousarray(texels[:, [2, 1, 0, 3]])


_CHANNEL_TYPES: dict[str, tuple[str, int, Encoding]] = {
    "8": ("UNSIGNED_BYTE", CL.UNORM_INT8, Normalized(np.uint8)),
    "16": ("UNSIGNED_SHORT", CL.UNORM_INT16, Normalized(np.uint16)),
    "8_SNORM": ("BYTE", CL.SNORM_INT8, Normalized(np.int8)),
    "16_SNORM": ("SHORT", CL.SNORM_INT16, Normalized(np.int16)),
    "16F": ("HALF_FLOAT", CL.HALF_FLOAT, Half()),
    "32F": ("FLOAT", CL.FLOAT, Float()),
    "8I": ("BYTE", CL.SIGNED_INT8, Integer(np.int8)),
    "16I": ("SHORT", CL.SIGNED_INT16, Integer(np.int16)),
    "32I": ("INT", CL.SIGNED_INT32, Integer(np.int32)),
    "8UI": ("UNSIGNED_BYTE", CL.UNSIGNED_INT8, Integer(np.uint8)),
    "16UI": ("UNSIGNED_SHORT", CL.UNSIGNED_INT16, Integer(np.uint16)),
    "32UI": ("UNSIGNED_INT", CL.UNSIGNED_INT32, Integer(np.uint32)),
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
        for suffix, (pixel_type, channel_type, encoding) in _CHANNEL_TYPES.items():
            internal = prefix + suffix
            yield Format(
                internal.lower(),
                internal,
                layout if encoding.kind == "f" else f"{layout}_INTEGER",
                pixel_type,
                len(prefix),
                encoding,
                _EITHER_ORDER if internal == "RGBA8" else ((order, channel_type),),
                in_buffers="SNORM" not in suffix,
            )


def _special() -> Iterator[Format]:
    srgb = ((CL.sRGBA, CL.UNORM_INT8),)
    yield Format("srgb8_alpha8", "SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE", 4, SRGB(), srgb)
    # GL makes an RGBA8 of both packed rows, and the table gives that either order.
    pixels = ("RGBA", "UNSIGNED_INT_8_8_8_8_REV")
    packed = Format("rgba_8888_rev", "RGBA", *pixels, 4, Normalized(np.uint8), _EITHER_ORDER)
    yield packed
    swapped = Packing(swap_red_and_blue, swap_red_and_blue)
    yield replace(packed, name="bgra_8888_rev", layout="BGRA", packing=swapped)
    ten_bits = Normalized(np.uint16, (1023, 1023, 1023, 3))
    lossless = (CL.UNORM_INT_101010_2, _UNORM_INT_2_101010_EXT, CL.UNORM_INT16)
    mappings = tuple((order, each) for each in lossless for order in (CL.RGBA, CL.BGRA))
    pixels = ("RGBA", "UNSIGNED_INT_2_10_10_10_REV")
    yield Format("rgb10_a2", "RGB10_A2", *pixels, 4, ten_bits, mappings, _TEN_BITS, required=False)


_DEPTH = (
    Format(
        "depth16", "DEPTH_COMPONENT16", "DEPTH_COMPONENT", "UNSIGNED_SHORT",
        1, Normalized(np.uint16), ((CL.DEPTH, CL.UNORM_INT16),),
    ),
    Format(
        "depth32f", "DEPTH_COMPONENT32F", "DEPTH_COMPONENT", "FLOAT",
        1, FloatDepth(), ((CL.DEPTH, CL.FLOAT),),
    ),
    Format(
        "depth24_stencil8", "DEPTH24_STENCIL8", "DEPTH_STENCIL", "UNSIGNED_INT_24_8",
        1, Unorm24(), ((CL.DEPTH_STENCIL, CL.UNORM_INT24),), _DEPTH24,
    ),
    Format(
        "depth32f_stencil8", "DEPTH32F_STENCIL8", "DEPTH_STENCIL", "FLOAT_32_UNSIGNED_INT_24_8_REV",
        1, FloatDepth(), ((CL.DEPTH_STENCIL, CL.FLOAT),), _DEPTH32F,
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
