"""The six types of image: their axes, their limits, and their names in OpenCL C."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.kit.types import Array


@frozen
class Kind:
    """A type of image. A *size* has one number for each of its axes.

    :param name: as in case ids, such as "2d_array".
    :param mem_type: its CL.MEM_OBJECT_... code.
    :param axes: the fields of cl_image_desc that give its size.
    :param limits: for each axis, the device query that bounds it.
    """

    name: str
    mem_type: int
    axes: tuple[str, ...]
    limits: tuple[int, ...]

    def __str__(self) -> str:
        return self.name

    @property
    def is_array(self) -> bool:
        """Whether its last axis counts layers."""
        return "array_size" in self.axes

    @property
    def has_slices(self) -> bool:
        """Whether it has a slice pitch."""
        return self.is_array or "depth" in self.axes

    @property
    def dimensions(self) -> int:
        """How many axes it has besides its layers."""
        return len(self.axes) - self.is_array

    def c_type(self, *, depth: bool = False, multisample: bool = False) -> str:
        """Its type in OpenCL C, such as `image2d_array_depth_t`.

        :param depth: whether the image has a depth format.
        :param multisample: whether its texels have several samples.
        """
        if (depth or multisample) and self.dimensions != 2:
            raise ValueError(f"OpenCL C has no depth or multisample type for {self} images")
        return f"image{self.name}{'_msaa' * multisample}{'_depth' * depth}_t"

    def coordinate(self, scalar: str = "int") -> str:
        """The OpenCL C for a coordinate made of `x`, `y` and `z`, such as `(int2)(x, y)`.

        :param scalar: "int" or "float".
        """
        forms = (f"({scalar})(x)", f"({scalar}2)(x, y)", f"({scalar}4)(x, y, z, 0)")
        return forms[len(self.axes) - 1]

    def largest(self, device: Device) -> tuple[int, ...]:
        """The longest that each side may be. All of them at once seldom fit into memory.

        :param device: whose limits apply.
        """
        return tuple(device.limits[query] for query in self.limits)

    def level_size(self, size: Sequence[int], level: int) -> tuple[int, ...]:
        """The size of a mip level. A side stops shrinking at 1, and layers never shrink.

        :param size: that of level 0.
        :param level: the mip level.
        """
        sides, layers = size[: self.dimensions], size[self.dimensions :]
        return (*(side >> level or min(side, 1) for side in sides), *layers)

    def view(
        self,
        memory: Array,
        region: Sequence[int],
        texel_size: int,
        row_pitch: int = 0,
        slice_pitch: int = 0,
    ) -> Array:
        """A writable view of a region that lies in host memory, indexed by z, y, x and byte.

        :param memory: bytes, of which the first belongs to the region's first texel.
        :param region: its size, with or without the API's trailing ones.
        :param texel_size: the bytes of a texel.
        :param row_pitch: as the API takes it, so 0 means tight.
        :param slice_pitch: the same. The layers of a 1D array are slices, although y counts them.
        """
        width, height, depth = [*region, 1, 1][:3]
        y_step = row_pitch or width * texel_size
        if self.mem_type == CL.MEM_OBJECT_IMAGE1D_ARRAY:
            y_step = slice_pitch or y_step
        z_step = slice_pitch or y_step * height
        shape, steps = (depth, height, width, texel_size), (z_step, y_step, texel_size, 1)
        return np.ndarray(shape, np.uint8, memory, 0, steps)


_WIDTH, _HEIGHT = CL.DEVICE_IMAGE2D_MAX_WIDTH, CL.DEVICE_IMAGE2D_MAX_HEIGHT
_LAYERS = CL.DEVICE_IMAGE_MAX_ARRAY_SIZE
_VOLUME = (CL.DEVICE_IMAGE3D_MAX_WIDTH, CL.DEVICE_IMAGE3D_MAX_HEIGHT, CL.DEVICE_IMAGE3D_MAX_DEPTH)
_ROWS = (
    Kind("1d", CL.MEM_OBJECT_IMAGE1D, ("width",), (_WIDTH,)),
    Kind("1d_buffer", CL.MEM_OBJECT_IMAGE1D_BUFFER, ("width",), (CL.DEVICE_IMAGE_MAX_BUFFER_SIZE,)),
    Kind("1d_array", CL.MEM_OBJECT_IMAGE1D_ARRAY, ("width", "array_size"), (_WIDTH, _LAYERS)),
    Kind("2d", CL.MEM_OBJECT_IMAGE2D, ("width", "height"), (_WIDTH, _HEIGHT)),
    Kind(
        "2d_array", CL.MEM_OBJECT_IMAGE2D_ARRAY,
        ("width", "height", "array_size"), (_WIDTH, _HEIGHT, _LAYERS),
    ),
    Kind("3d", CL.MEM_OBJECT_IMAGE3D, ("width", "height", "depth"), _VOLUME),
)  # fmt: skip

KINDS = {kind.name: kind for kind in _ROWS}
"""The kinds by name: "1d", "1d_buffer", "1d_array", "2d", "2d_array" and "3d"."""

AXES = {kind.mem_type: kind.axes for kind in _ROWS}
