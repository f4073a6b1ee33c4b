"""The table of GL targets, and the CL images that they become."""

from attrs import evolve, frozen

from clcheck import CL
from clcheck.kit.images import KINDS, Kind
from clcheck_gl_images.formats import Format

Size = tuple[int, ...]  # the width, then the height, then the depth or the number of layers


@frozen
class Target:
    """One row. GL's enumerants are given by name, less `GL_`."""

    name: str
    gl: str
    kind: Kind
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
        return (size[0], size[0]) if self.is_face else size[: len(self.kind.axes)]


TEXTURE_2D = Target("2d", "TEXTURE_2D", KINDS["2d"], CL.GL_OBJECT_TEXTURE2D)
BUFFER_TEXTURE = Target(
    "buffer", "TEXTURE_BUFFER", KINDS["1d_buffer"], CL.GL_OBJECT_TEXTURE_BUFFER,
    "MAX_TEXTURE_BUFFER_SIZE", mipmapped=False,
)  # fmt: skip
RENDERBUFFER = Target(
    "renderbuffer", "RENDERBUFFER", KINDS["2d"], CL.GL_OBJECT_RENDERBUFFER,
    "MAX_RENDERBUFFER_SIZE", mipmapped=False,
)  # fmt: skip
FACES = [
    evolve(
        TEXTURE_2D,
        name=f"cube_{sign[:3]}_{axis}".lower(),
        gl=f"TEXTURE_CUBE_MAP_{sign}_{axis}",
        gl_limit="MAX_CUBE_MAP_TEXTURE_SIZE",
    )
    for axis in "XYZ"
    for sign in ("POSITIVE", "NEGATIVE")
]
_ROWS = (
    Target("1d", "TEXTURE_1D", KINDS["1d"], CL.GL_OBJECT_TEXTURE1D),
    Target("1d_array", "TEXTURE_1D_ARRAY", KINDS["1d_array"], CL.GL_OBJECT_TEXTURE1D_ARRAY),
    BUFFER_TEXTURE,
    TEXTURE_2D,
    Target(
        "rectangle", "TEXTURE_RECTANGLE", KINDS["2d"], CL.GL_OBJECT_TEXTURE2D,
        "MAX_RECTANGLE_TEXTURE_SIZE", mipmapped=False,
    ),
    *FACES,
    Target("2d_array", "TEXTURE_2D_ARRAY", KINDS["2d_array"], CL.GL_OBJECT_TEXTURE2D_ARRAY),
    Target("3d", "TEXTURE_3D", KINDS["3d"], CL.GL_OBJECT_TEXTURE3D, "MAX_3D_TEXTURE_SIZE"),
    RENDERBUFFER,
)  # fmt: skip
TARGETS = {target.name: target for target in _ROWS}
# With one face standing for all six, and not the first.
DISTINCT_TARGETS = [each for each in _ROWS if not each.is_face or each.name == "cube_neg_y"]
MULTISAMPLE_TARGETS = [
    Target("2d", "TEXTURE_2D_MULTISAMPLE", KINDS["2d"], None, mipmapped=False),
    Target("2d_array", "TEXTURE_2D_MULTISAMPLE_ARRAY", KINDS["2d_array"], None, mipmapped=False),
]


def size_text(size: Size) -> str:
    """As in "17x9x3"."""
    return "x".join(map(str, size))


def padded(numbers: Size, filler: int) -> list[int]:
    """An origin or a region with three axes, as the API takes it."""
    return [*numbers, filler, filler, filler][:3]
