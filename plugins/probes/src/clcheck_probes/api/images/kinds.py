"""The six types of image, and an image whose contents are known."""

from typing import NamedTuple

from clcheck import CL, Array, Handle, Requirement, Rig, expect_equal
from clcheck_probes.api import kit


class Kind(NamedTuple):
    """An image type, with the size that the cases give it."""

    name: str
    code: int
    sizes: dict[str, int]  # by the fields of cl_image_desc
    coordinate: str  # in OpenCL C

    @property
    def needs(self) -> list[Requirement]:
        """What a device with images may still lack. It may list formats for the type even so."""
        return [kit.IMAGES_3D] if self.code == CL.MEM_OBJECT_IMAGE3D else []

    @property
    def extent(self) -> list[int]:
        """The whole image as a region."""
        return [*self.sizes.values(), 1, 1][:3]

    @property
    def inner(self) -> tuple[list[int], list[int]]:
        """The origin and size of a region that has texels on every side."""
        origin = [0 if size == 1 else 2 - axis % 2 for axis, size in enumerate(self.extent)]
        return origin, [max(size - 3, 1) for size in self.extent]

    @property
    def has_slices(self) -> bool:
        """Whether it has a slice pitch."""
        return bool(self.sizes.keys() & {"depth", "array_size"})

    def padded(self, region: list[int], texel: int) -> tuple[int, int]:
        """A row pitch and a slice pitch that leave gaps."""
        row = (region[0] + 3) * texel
        return row, row * (region[1] + 2 if "height" in self.sizes else 1) * self.has_slices

    def view(self, memory: Array, region: list[int], texel: int, row: int, layer: int) -> Array:
        """The texels of a region in host memory, indexed by z, y, x and byte."""
        if self.name == "1d_array":  # the slice pitch parts its rows
            row, layer = layer or row, 0
        rows = kit.box(memory, (0, 0, 0), (region[0] * texel, *region[1:]), row, layer)
        return rows.reshape(*region[::-1], texel)


_XY, _XYZ = "(int2)(x, y)", "(int4)(x, y, z, 0)"
KINDS = [
    Kind("1d", CL.MEM_OBJECT_IMAGE1D, {"width": 37}, "x"),
    Kind("1d_buffer", CL.MEM_OBJECT_IMAGE1D_BUFFER, {"width": 37}, "x"),
    Kind("1d_array", CL.MEM_OBJECT_IMAGE1D_ARRAY, {"width": 13, "array_size": 6}, _XY),
    Kind("2d", CL.MEM_OBJECT_IMAGE2D, {"width": 13, "height": 7}, _XY),
    Kind("2d_array", CL.MEM_OBJECT_IMAGE2D_ARRAY, {"width": 9, "height": 6, "array_size": 5}, _XYZ),
    Kind("3d", CL.MEM_OBJECT_IMAGE3D, {"width": 9, "height": 6, "depth": 5}, _XYZ),
]


class Picture:
    """An image, and in `bytes`, by z, y, x and byte, what it should hold."""

    def __init__(
        self,
        rig: Rig,
        kind: Kind,
        format: tuple[int, int],
        texel: int,
        flags: int,
        data: Array | None = None,
    ) -> None:
        self.rig, self.kind, self.texel = rig, kind, texel
        shape = (*kind.extent[::-1], texel)
        self.bytes = rig.random("uchar", shape) if data is None else data.copy()
        self.buffer: Handle | None = None
        if kind.code == CL.MEM_OBJECT_IMAGE1D_BUFFER:
            self.buffer = rig.cl.buffer(self.bytes)
        given, size = None if self.buffer else self.bytes, list(kind.sizes.values())
        self.image = rig.cl.image(kind.code, format, size, given, flags=flags, buffer=self.buffer)

    def part(self, origin: list[int], region: list[int]) -> Array:
        """A writable view of a region of `bytes`."""
        x, y, z = (slice(start, start + size) for start, size in zip(origin, region, strict=True))
        return self.bytes[z, y, x]

    def read(self) -> Array:
        """What the image holds."""
        return self.rig.cl.read_image(self.image, self.bytes, self.kind.extent)

    def check(self, what: str = "the image") -> None:
        """Compare the whole image, so that the texels around a region are its guard."""
        expect_equal(self.read(), self.bytes, f"{what}, by z, y, x and byte")
