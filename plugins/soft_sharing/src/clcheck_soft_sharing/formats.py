"""The specification's table of GL internal formats, and how each is moved without conversion."""

from dataclasses import dataclass
from functools import cache

from clcheck import CL, GL

# Suffix of the internal format: CL channel type, GL transfer type, bytes.
_CHANNELS = {
    "8": (CL.UNORM_INT8, "UNSIGNED_BYTE", 1),
    "16": (CL.UNORM_INT16, "UNSIGNED_SHORT", 2),
    "8_SNORM": (CL.SNORM_INT8, "BYTE", 1),
    "16_SNORM": (CL.SNORM_INT16, "SHORT", 2),
    "16F": (CL.HALF_FLOAT, "HALF_FLOAT", 2),
    "32F": (CL.FLOAT, "FLOAT", 4),
    "8I": (CL.SIGNED_INT8, "BYTE", 1),
    "16I": (CL.SIGNED_INT16, "SHORT", 2),
    "32I": (CL.SIGNED_INT32, "INT", 4),
    "8UI": (CL.UNSIGNED_INT8, "UNSIGNED_BYTE", 1),
    "16UI": (CL.UNSIGNED_INT16, "UNSIGNED_SHORT", 2),
    "32UI": (CL.UNSIGNED_INT32, "UNSIGNED_INT", 4),
}
_ORDERS = {"R": (CL.R, "RED"), "RG": (CL.RG, "RG"), "RGBA": (CL.RGBA, "RGBA")}
# Internal format: CL order and type, GL transfer format and type, bytes of a texel.
_IRREGULAR = {
    "RGBA": (CL.RGBA, CL.UNORM_INT8, "RGBA", "UNSIGNED_BYTE", 4),  # the two packed rows
    "SRGB8_ALPHA8": (CL.sRGBA, CL.UNORM_INT8, "RGBA", "UNSIGNED_BYTE", 4),
    "RGB10_A2": (CL.RGBA, CL.UNORM_INT_101010_2, "RGBA", "UNSIGNED_INT_2_10_10_10_REV", 4),
    "DEPTH_COMPONENT16": (CL.DEPTH, CL.UNORM_INT16, "DEPTH_COMPONENT", "UNSIGNED_SHORT", 2),
    "DEPTH_COMPONENT32F": (CL.DEPTH, CL.FLOAT, "DEPTH_COMPONENT", "FLOAT", 4),
    "DEPTH24_STENCIL8": (CL.DEPTH_STENCIL, CL.UNORM_INT24, "DEPTH_STENCIL", "UNSIGNED_INT_24_8", 4),
    "DEPTH32F_STENCIL8": (
        *(CL.DEPTH_STENCIL, CL.FLOAT),
        *("DEPTH_STENCIL", "FLOAT_32_UNSIGNED_INT_24_8_REV", 8),
    ),
}


@dataclass(frozen=True)
class Format:
    """One row."""

    internal: int
    order: int
    channel_type: int
    transfer: tuple[int, int]  # GL's format and type
    size: int  # of a texel, in bytes
    integer: bool

    @property
    def cl(self) -> tuple[int, int]:
        """The CL format that the application is shown."""
        return self.order, self.channel_type

    @property
    def is_sized(self) -> bool:
        """An unsized format can be copied to no other."""
        return self.internal != gl("RGBA")

    @property
    def is_depth(self) -> bool:
        """Whether it has depth, with or without stencil."""
        return self.order in (CL.DEPTH, CL.DEPTH_STENCIL)

    @property
    def attachment(self) -> int:
        """Where a framebuffer takes it."""
        depth = "DEPTH_STENCIL_ATTACHMENT" if self.has_stencil else "DEPTH_ATTACHMENT"
        return gl(depth if self.is_depth else "COLOR_ATTACHMENT0")

    @property
    def has_stencil(self) -> bool:
        """Whether it is one of the two depth-stencil formats."""
        return self.order == CL.DEPTH_STENCIL


def gl(name: str) -> int:
    """The GL enumerant."""
    return int(getattr(GL, f"GL_{name}"))


@cache
def formats() -> dict[int, Format]:
    """By GL internal format."""
    rows = dict(_IRREGULAR)
    for prefix, (order, layout) in _ORDERS.items():
        for suffix, (channel, kind, size) in _CHANNELS.items():
            transfer = f"{layout}_INTEGER" if suffix.endswith("I") else layout
            rows[prefix + suffix] = (order, channel, transfer, kind, size * len(prefix))
    return {
        gl(name): Format(gl(name), order, channel, (gl(layout), gl(kind)), size, name[-1] == "I")
        for name, (order, channel, layout, kind, size) in rows.items()
    }
