"""The table of GL targets, and the CL images that they become."""

from dataclasses import dataclass, replace

from clcheck import CL
from clcheck_gl_images.formats import Format

Size = tuple[int, ...]  # the width, then the height, then the depth or the number of layers


@dataclass(frozen=True)
class Shape:
    """A type of CL image."""

    name: str  # in OpenCL C, less `_t`
    mem_type: int
    limits: tuple[int, ...]  # for each axis, the device query that bounds it
    layered: bool = False

    @property
    def axes(self) -> int:
        """How many numbers give its size."""
        return len(self.limits)


_WIDTH, _HEIGHT = CL.DEVICE_IMAGE2D_MAX_WIDTH, CL.DEVICE_IMAGE2D_MAX_HEIGHT
_LAYERS = CL.DEVICE_IMAGE_MAX_ARRAY_SIZE
_VOLUME = (CL.DEVICE_IMAGE3D_MAX_WIDTH, CL.DEVICE_IMAGE3D_MAX_HEIGHT, CL.DEVICE_IMAGE3D_MAX_DEPTH)
_1D = Shape("image1d", CL.MEM_OBJECT_IMAGE1D, (_WIDTH,))
_1D_ARRAY = Shape("image1d_array", CL.MEM_OBJECT_IMAGE1D_ARRAY, (_WIDTH, _LAYERS), True)
_BUFFER = Shape("image1d_buffer", CL.MEM_OBJECT_IMAGE1D_BUFFER, (CL.DEVICE_IMAGE_MAX_BUFFER_SIZE,))
_2D = Shape("image2d", CL.MEM_OBJECT_IMAGE2D, (_WIDTH, _HEIGHT))
_2D_ARRAY = Shape("image2d_array", CL.MEM_OBJECT_IMAGE2D_ARRAY, (_WIDTH, _HEIGHT, _LAYERS), True)
_3D = Shape("image3d", CL.MEM_OBJECT_IMAGE3D, _VOLUME)


@dataclass(frozen=True)
class Target:
    """One row. GL's enumerants are given by name, less `GL_`."""

    name: str
    gl: str
    shape: Shape
    object_type: int | None  # the specification gives none for the multisample targets
    gl_limit: str = "MAX_TEXTURE_SIZE"
    mipmapped: bool = True

    def __str__(self) -> str:
        return self.name

    @property
    def is_face(self) -> bool:
        """Whether it is a face of a cube map."""
        return "CUBE_MAP" in self.gl

    @property
    def is_multisample(self) -> bool:
        """Whether its texels have several samples."""
        return "MULTISAMPLE" in self.gl

    @property
    def binding(self) -> str:
        """Where its object is bound."""
        return "TEXTURE_CUBE_MAP" if self.is_face else self.gl

    def takes(self, format: Format) -> bool:
        """Whether GL has such objects, and the specification such images."""
        if format.is_depth:
            return self.name in ("2d", "rectangle", "2d_array") or self.is_multisample
        return format.in_buffers or self is not BUFFER_TEXTURE

    def fit(self, size: Size) -> Size:
        """The first of these sides, as many as it has axes; a face is square."""
        return (size[0], size[0]) if self.is_face else size[: self.shape.axes]

    def level_size(self, size: Size, level: int) -> Size:
        """The size of a mip level, given that of level 0. Layers do not shrink."""
        shrinking = self.shape.axes - self.shape.layered
        return (*(side >> level or min(side, 1) for side in size[:shrinking]), *size[shrinking:])


TEXTURE_2D = Target("2d", "TEXTURE_2D", _2D, CL.GL_OBJECT_TEXTURE2D)
BUFFER_TEXTURE = Target(
    "buffer",
    "TEXTURE_BUFFER",
    _BUFFER,
    CL.GL_OBJECT_TEXTURE_BUFFER,
    "MAX_TEXTURE_BUFFER_SIZE",
    False,
)
RENDERBUFFER = Target(
    "renderbuffer", "RENDERBUFFER", _2D, CL.GL_OBJECT_RENDERBUFFER, "MAX_RENDERBUFFER_SIZE", False
)
FACES = [
    replace(
        TEXTURE_2D,
        name=f"cube_{sign[:3]}_{axis}".lower(),
        gl=f"TEXTURE_CUBE_MAP_{sign}_{axis}",
        gl_limit="MAX_CUBE_MAP_TEXTURE_SIZE",
    )
    for axis in "XYZ"
    for sign in ("POSITIVE", "NEGATIVE")
]
_ROWS = (
    Target("1d", "TEXTURE_1D", _1D, CL.GL_OBJECT_TEXTURE1D),
    Target("1d_array", "TEXTURE_1D_ARRAY", _1D_ARRAY, CL.GL_OBJECT_TEXTURE1D_ARRAY),
    BUFFER_TEXTURE,
    TEXTURE_2D,
    Target(
        "rectangle", "TEXTURE_RECTANGLE", _2D, CL.GL_OBJECT_TEXTURE2D,
        "MAX_RECTANGLE_TEXTURE_SIZE", False,
    ),
    *FACES,
    Target("2d_array", "TEXTURE_2D_ARRAY", _2D_ARRAY, CL.GL_OBJECT_TEXTURE2D_ARRAY),
    Target("3d", "TEXTURE_3D", _3D, CL.GL_OBJECT_TEXTURE3D, "MAX_3D_TEXTURE_SIZE"),
    RENDERBUFFER,
)  # fmt: skip
TARGETS = {target.name: target for target in _ROWS}
# With one face standing for all six, and not the first.
DISTINCT_TARGETS = [each for each in _ROWS if not each.is_face or each.name == "cube_neg_y"]
MULTISAMPLE_TARGETS = [
    Target("2d", "TEXTURE_2D_MULTISAMPLE", _2D, None, mipmapped=False),
    Target("2d_array", "TEXTURE_2D_MULTISAMPLE_ARRAY", _2D_ARRAY, None, mipmapped=False),
]


def size_text(size: Size) -> str:
    """As in "17x9x3"."""
    return "x".join(map(str, size))


def padded(numbers: Size, filler: int) -> list[int]:
    """An origin or a region with three axes, as the API takes it."""
    return [*numbers, filler, filler, filler][:3]
