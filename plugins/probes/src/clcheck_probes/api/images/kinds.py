"""The size that the cases give each kind of image, and an image whose contents are known."""

from clcheck import CL, Array, Handle, Rig, expect_equal
from clcheck.kit.images import Format, Kind

_SIZES = {
    "1d": (37,), "1d_buffer": (37,), "1d_array": (13, 6),
    "2d": (13, 7), "2d_array": (9, 6, 5), "3d": (9, 6, 5),
}  # fmt: skip


def sides(kind: Kind) -> dict[str, int]:
    """The image's size, by the fields of cl_image_desc."""
    return dict(zip(kind.axes, _SIZES[kind.name], strict=True))


def extent(kind: Kind) -> list[int]:
    """The whole image as a region."""
    return [*sides(kind).values(), 1, 1][:3]


def inner(kind: Kind) -> tuple[list[int], list[int]]:
    """The origin and size of a region that has texels on every side."""
    origin = [*(2, 1, 2)[: len(kind.axes)], 0, 0][:3]
    return origin, [max(side - 3, 1) for side in extent(kind)]


class Picture:
    """An image, and in `bytes`, by z, y, x and byte, what it should hold."""

    def __init__(
        self, rig: Rig, kind: Kind, format: Format, flags: int, data: Array | None = None
    ) -> None:
        self.rig, self.kind, self.format = rig, kind, format
        shape = (*extent(kind)[::-1], format.size)
        self.bytes = rig.random("uchar", shape) if data is None else data.copy()
        self.buffer: Handle | None = None
        if kind.mem_type == CL.MEM_OBJECT_IMAGE1D_BUFFER:
            self.buffer = rig.cl.buffer(self.bytes)
        given, size = None if self.buffer else self.bytes, list(sides(kind).values())
        self.image = rig.cl.image(
            kind.mem_type, format, size, given, flags=flags, buffer=self.buffer
        )

    def part(self, origin: list[int], region: list[int]) -> Array:
        """A writable view of a region of `bytes`."""
        x, y, z = (slice(start, start + size) for start, size in zip(origin, region, strict=True))
        return self.bytes[z, y, x]

    def read(self) -> Array:
        """What the image holds."""
        return self.rig.cl.read_image(self.image, self.bytes, extent(self.kind))

    def check(self, what: str = "the image") -> None:
        """Compare the whole image, so that the texels around a region are its guard."""
        expect_equal(self.read(), self.bytes, f"{what}, by z, y, x and byte")
