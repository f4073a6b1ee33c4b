"""What can be shared: buffers, and images of the formats that both APIs have."""

import math
from collections.abc import Sequence

from attrs import frozen

from clcheck import CL, Requirement
from clcheck.kit.images import KINDS, Format, Kind, image_needs

_TYPES = {  # the bits of a channel, and the end of Vulkan's name
    "UNORM_INT8": (8, "UNORM"),
    "UNORM_INT16": (16, "UNORM"),
    "SNORM_INT8": (8, "SNORM"),
    "SNORM_INT16": (16, "SNORM"),
    "UNSIGNED_INT8": (8, "UINT"),
    "UNSIGNED_INT16": (16, "UINT"),
    "UNSIGNED_INT32": (32, "UINT"),
    "SIGNED_INT8": (8, "SINT"),
    "SIGNED_INT16": (16, "SINT"),
    "SIGNED_INT32": (32, "SINT"),
    "HALF_FLOAT": (16, "SFLOAT"),
    "FLOAT": (32, "SFLOAT"),
}
_NAMES = {
    **{
        (order, type): f"{''.join(f'{channel}{bits}' for channel in order)}_{ending}"
        for order in ("R", "RG", "RGBA", "BGRA")
        for type, (bits, ending) in _TYPES.items()
        if order != "BGRA" or bits == 8
    },
    ("sRGBA", "UNORM_INT8"): "R8G8B8A8_SRGB",
    ("sBGRA", "UNORM_INT8"): "B8G8R8A8_SRGB",
    ("RGB", "UNORM_SHORT_565"): "R5G6B5_UNORM_PACK16",
    ("RGB", "UNORM_SHORT_555"): "A1R5G5B5_UNORM_PACK16",
    ("RGB", "UNORM_INT_101010"): "A2R10G10B10_UNORM_PACK32",
    ("DEPTH", "UNORM_INT16"): "D16_UNORM",
    ("DEPTH", "FLOAT"): "D32_SFLOAT",
}
FORMATS = {
    Format(getattr(CL, order), getattr(CL, type)): name for (order, type), name in _NAMES.items()
}
"""Vulkan's name for each of OpenCL's formats that it has, less VK_FORMAT_."""

BYTES = Format(CL.R, CL.UNSIGNED_INT8)
RGBA8 = Format(CL.RGBA, CL.UNSIGNED_INT8)


@frozen
class Shape:
    """An image, or with no `kind` a buffer, which is like a row of one-byte texels."""

    size: tuple[int, ...]
    kind: Kind | None = None
    format: Format = BYTES

    def __str__(self) -> str:
        return self.kind.name if self.kind else "buffer"

    @property
    def description(self) -> str:
        """For a failure's message."""
        sides = " x ".join(map(str, self.size))
        return f"{self} of {sides}, {FORMATS[self.format]}" if self.kind else f"{sides} bytes"

    @property
    def needs(self) -> Sequence[Requirement]:
        """What a device must have for it to exist."""
        return image_needs(self.kind) if self.kind else []

    @property
    def dimensions(self) -> tuple[int, ...]:
        """Those of the array of its bytes: the width is the last but one."""
        return (*self.size[::-1], self.format.size)

    @property
    def byte_count(self) -> int:
        """Without padding."""
        return math.prod(self.dimensions)


BUFFER = Shape((1 << 16,))
# No side is a multiple of a tile's, so a wrong pitch or tiling shows.
IMAGES = {
    name: Shape(size, KINDS[name], RGBA8)
    for name, size in {
        "1d": (301,),
        "1d_array": (67, 5),
        "2d": (67, 35),
        "2d_array": (37, 19, 3),
        "3d": (21, 11, 5),
    }.items()
}
IMAGE = IMAGES["2d"]
