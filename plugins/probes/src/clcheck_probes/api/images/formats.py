"""How each image format stores a colour."""

from typing import NamedTuple

import numpy as np

from clcheck import CL, Array, name_of

# The components that an order stores, in memory order; x is padding.
_ORDERS = {
    CL.R: "r",
    CL.A: "a",
    CL.RG: "rg",
    CL.RA: "ra",
    CL.RGB: "rgb",
    CL.RGBx: "rgb",
    CL.RGBA: "rgba",
    CL.BGRA: "bgra",
    CL.ARGB: "argb",
    CL.ABGR: "abgr",
    CL.DEPTH: "r",
    CL.INTENSITY: "r",
    CL.LUMINANCE: "r",
    CL.sRGB: "rgb",
    CL.sRGBx: "rgbx",
    CL.sRGBA: "rgba",
    CL.sBGRA: "bgra",
}
_REPLICAS = {CL.INTENSITY: 4, CL.LUMINANCE: 3}
SRGB = (CL.sRGB, CL.sRGBx, CL.sRGBA, CL.sBGRA)
PLAIN_TYPES = {
    CL.UNORM_INT8: "u1",
    CL.UNORM_INT16: "u2",
    CL.SNORM_INT8: "i1",
    CL.SNORM_INT16: "i2",
    CL.SIGNED_INT8: "i1",
    CL.SIGNED_INT16: "i2",
    CL.SIGNED_INT32: "i4",
    CL.UNSIGNED_INT8: "u1",
    CL.UNSIGNED_INT16: "u2",
    CL.UNSIGNED_INT32: "u4",
    CL.HALF_FLOAT: "f2",
    CL.FLOAT: "f4",
}
# The word, and the widths of its fields from the highest to the lowest.
_PACKED_TYPES = {
    CL.UNORM_SHORT_565: ("u2", (5, 6, 5)),
    CL.UNORM_SHORT_555: ("u2", (5, 5, 5)),
    CL.UNORM_INT_101010: ("u4", (10, 10, 10)),
    CL.UNORM_INT_101010_2: ("u4", (10, 10, 10, 2)),
}


def short_name(code: int) -> str:
    """An order's or a type's part of a case id."""
    return name_of(code).removeprefix("CL_").lower()


class Format(NamedTuple):
    """A cl_image_format. The "codes" of a texel are its stored numbers, one for each channel."""

    order: int
    type: int

    def __str__(self) -> str:
        return f"{name_of(self.order)} {name_of(self.type)}"

    @property
    def is_known(self) -> bool:
        """Whether the core specification fixes its layout."""
        if self.type in _PACKED_TYPES:
            return len(_ORDERS.get(self.order, "")) == len(_PACKED_TYPES[self.type][1])
        return self.order in _ORDERS and self.order != CL.RGBx and self.type in PLAIN_TYPES

    @property
    def _channels(self) -> str:
        return _ORDERS[self.order]

    @property
    def _word(self) -> np.dtype[np.generic]:
        return np.dtype(PLAIN_TYPES.get(self.type) or _PACKED_TYPES[self.type][0])

    @property
    def _shifts(self) -> Array:
        widths = _PACKED_TYPES[self.type][1]
        return np.array([sum(widths[after:]) for after in range(1, len(widths) + 1)])

    @property
    def size(self) -> int:
        """The bytes of a texel."""
        return self._word.itemsize * (1 if self.type in _PACKED_TYPES else len(self._channels))

    @property
    def is_normalized(self) -> bool:
        """Whether its integers stand for fractions."""
        return "NORM" in name_of(self.type)

    @property
    def is_floating(self) -> bool:
        """Whether it stores halves or floats."""
        return self._word.kind == "f"

    @property
    def colour_type(self) -> np.dtype[np.generic]:
        """The type of a component in a kernel."""
        return np.dtype("f4" if self.is_normalized else f"{self._word.kind}4")

    @property
    def _range(self) -> tuple[Array, Array]:
        if self.type in _PACKED_TYPES:
            return np.array(0), (1 << np.array(_PACKED_TYPES[self.type][1])) - 1
        limits = np.iinfo(self._word.str)
        return np.array(limits.min), np.array(limits.max)

    def random_codes(self, rng: "np.random.Generator", shape: tuple[int, ...]) -> Array:
        """Codes for texels of this shape. A few are special; the other floats are normal."""
        shape = (*shape, len(self._channels))
        special: list[Array | float]
        if not self.is_floating:
            low, high = self._range
            codes = rng.integers(low, high, shape, endpoint=True).astype(np.float64)
            special = [low, high, low + 1, 0]
        elif self.order == CL.DEPTH:
            codes = rng.uniform(2**-10, 1, shape).astype(self._word).astype(np.float64)
            special = [0, 1]
        else:
            scaled = rng.uniform(2**-10, 1, shape) * rng.choice([-99, -1, 99], shape)
            codes = scaled.astype(self._word).astype(np.float64)
            special = [-0.0, 0.0, -np.inf, np.inf]
        for texel, code in zip(codes.reshape(-1, shape[-1])[1:], special, strict=False):
            texel[:] = code
        return codes

    def pack(self, codes: Array) -> Array:
        """The bytes that hold these codes."""
        if self.type in _PACKED_TYPES:
            codes = (codes.astype(np.int64) << self._shifts).sum(-1, keepdims=True)
        return codes.astype(self._word).view(np.uint8)

    def unpack(self, data: Array) -> Array:
        """The codes that these bytes hold."""
        words = data.view(self._word)
        if self.type in _PACKED_TYPES:
            words = words >> self._shifts & self._range[1]
        return words.astype(np.float64)

    def without_padding(self, codes: Array) -> Array:
        """The codes that mean something."""
        return codes[..., : len(self._channels.rstrip("x"))]

    def colours(self, codes: Array) -> Array:
        """The exact RGBA colours that codes stand for. The codes need not be whole."""
        values = np.maximum(codes / self._range[1], -1) if self.is_normalized else codes
        colours = np.zeros((*codes.shape[:-1], 4))
        colours[..., 3] = 1
        for index, channel in enumerate(self._channels.rstrip("x")):
            colours[..., "rgba".index(channel)] = values[..., index]
        colours[..., 1 : _REPLICAS.get(self.order, 1)] = colours[..., :1]
        if self.order in SRGB:
            rgb = colours[..., :3]
            rgb[...] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return colours

    def to_store(
        self, rng: "np.random.Generator", shape: tuple[int, ...], saturates: bool = True
    ) -> tuple[Array, Array]:
        """Colours to write, and the only codes that they may become.

        A conversion may be off by 0.6, so a colour within 0.35 of a code has one right result.
        If it `saturates`, the codes at the ends are reached from beyond the range.
        """
        codes = wanted = self.random_codes(rng, shape)
        if not self.is_floating and self.colour_type != self._word:
            low, high = self._range
            if self.is_normalized and low:  # -1 may become either of the two lowest codes
                codes = np.maximum(codes, low + 2)
            beyond = (codes == high) * 300 - (codes == low) * 300 * (self.colour_type.kind != "u")
            wanted = codes + beyond + self.is_normalized * rng.uniform(-0.35, 0.35, codes.shape)
            wanted = wanted if saturates else wanted.clip(low, high)
        with np.errstate(invalid="ignore"):
            return self.colours(wanted).astype(self.colour_type), codes
