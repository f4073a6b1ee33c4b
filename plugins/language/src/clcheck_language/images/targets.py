"""The image types of OpenCL C, and images of them whose texels the host knows."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from clcheck import CL, Device, Handle, Requirement, Rig, Skip, predicate
from clcheck.kit.images import KINDS, Format, Kind, image_needs, random_codes
from clcheck.kit.types import Array, newest_c_std

Size = tuple[int, ...]


@attrs.frozen
class Access:
    """An access qualifier, with the flags that make such an image and that list its formats."""

    name: str
    flags: int
    listed_by: int

    def __str__(self) -> str:
        return self.name

    def options(self, device: Device) -> str:
        """The build options: only read_write needs more than the default OpenCL C."""
        return newest_c_std(device) if self is READ_WRITE else ""


READ_ONLY = Access("read_only", CL.MEM_READ_ONLY, CL.MEM_READ_ONLY)
WRITE_ONLY = Access("write_only", CL.MEM_WRITE_ONLY, CL.MEM_WRITE_ONLY)
READ_WRITE = Access("read_write", CL.MEM_READ_WRITE, CL.MEM_KERNEL_READ_AND_WRITE)

_HAS_READ_WRITE = predicate(
    "read-write images",
    lambda device: device.c_version[0] == 2 or "__opencl_c_read_write_images" in device.c_features,
)


@attrs.frozen
class Target:
    """An image type of OpenCL C."""

    kind: Kind
    depth: bool = False

    def __str__(self) -> str:
        return f"{self.kind}{'_depth' * self.depth}"

    @property
    def c_type(self) -> str:
        """Its name in a kernel."""
        return self.kind.c_type(depth=self.depth)

    @property
    def is_buffer(self) -> bool:
        """Whether a buffer holds its texels. Such an image takes no sampler."""
        return self.kind.mem_type == CL.MEM_OBJECT_IMAGE1D_BUFFER

    @property
    def swizzle(self) -> str:
        """What makes its coordinate of a vector of four."""
        return (".x", ".xy", "")[len(self.kind.axes) - 1]

    @property
    def filtered_format(self) -> Format:
        """A format that every device has, and can filter."""
        return Format(CL.DEPTH, CL.UNORM_INT16) if self.depth else Format(CL.RGBA, CL.UNORM_INT8)

    def size(self, *sides: int) -> Size:
        """As many of three sides as it has."""
        return sides[: len(self.kind.axes)]

    def pragmas(self, access: Access) -> str:
        """The lines that enable it."""
        uses = {
            "cl_khr_depth_images": self.depth,
            "cl_khr_3d_image_writes": self.kind.dimensions == 3 and access is not READ_ONLY,
        }
        return "".join(f"#pragma OPENCL EXTENSION {name} : enable\n" for name in uses if uses[name])

    def needs(self, access: Access = READ_ONLY) -> list[Requirement]:
        """What a device must have for a kernel to take such an image."""
        needs = image_needs(self.kind, self.filtered_format, writes=access is not READ_ONLY)
        return [*needs, _HAS_READ_WRITE] if access is READ_WRITE else needs

    def formats(self, rig: Rig, access: Access, among: Sequence[Format] = ()) -> list[Format]:
        """Those that the device lists and that a kernel may use; the case skips without any."""

        def is_usable(format: Format) -> bool:
            needs = image_needs(self.kind, format, writes=access is not READ_ONLY)
            is_met = not any(need.missing(rig.device) for need in needs)
            return format.is_known and format.is_depth == self.depth and is_met

        listed = sorted(
            map(Format._make, rig.cl.image_formats(self.kind.mem_type, access.listed_by))
        )
        wanted = [format for format in among if format in listed] if among else listed
        if not (formats := list(filter(is_usable, wanted))):
            raise Skip(f"needs a format for {access} {self} images")
        return formats


TARGETS = [*map(Target, KINDS.values()), Target(KINDS["2d"], True), Target(KINDS["2d_array"], True)]


class Image:
    """An image with known codes, which are indexed from the last axis to x, then by channel."""

    def __init__(self, rig: Rig, target: Target, access: Access, format: Format, codes: Array):
        self.target, self.access, self.format, self.codes = target, access, format, codes
        self.size: Size = codes.shape[-2::-1]
        self._cl, self._data = rig.cl, format.pack(codes)
        self._buffer = rig.cl.buffer(self._data) if target.is_buffer else None
        self.handle: Handle = rig.cl.image(
            target.kind.mem_type,
            format,
            self.size,
            None if self._buffer else self._data,
            flags=access.flags,
            buffer=self._buffer,
        )

    def __str__(self) -> str:
        return f"an {self.target.c_type} of size {'x'.join(map(str, self.size))}"

    def stored(self) -> Array:
        """The codes that it holds now."""
        if self._buffer:
            return self.format.unpack(self._cl.read(self._buffer, self._data))
        return self.format.unpack(self._cl.read_image(self.handle, self._data, self.size))


def any_codes(rig: Rig, format: Format, size: Size) -> Array:
    """Codes from all of the format's range."""
    return random_codes(format, rig.rng, math.prod(size)).reshape(*size[::-1], -1)


def plain_codes(rig: Rig, format: Format, size: Size) -> Array:
    """The same, but floats lie between 0 and 1, where they can be filtered and none is flushed."""
    if not format.is_floating:
        return any_codes(rig, format, size)
    return rig.rng.uniform(0.01, 1, (*size[::-1], format.channels)).astype(format.code_type)


def every_texel(size: Size) -> Array:
    """The coordinates of all texels, x first, in the order of the codes."""
    return np.indices(size[::-1], np.int32).reshape(len(size), -1).T[:, ::-1]


def long_sizes(target: Target, device: Device) -> list[Size]:
    """For each axis, a size that is as long there as the device allows, and thin elsewhere."""
    most = 1 << 17  # a buffer may be as long as memory; this is past 16 bits, and within 1 MB
    largest = target.kind.largest(device)
    return [
        tuple(min(side, most) if axis == long else 2 for axis, side in enumerate(largest))
        for long in range(len(largest))
    ]
