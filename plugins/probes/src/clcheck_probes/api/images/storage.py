"""What follows from where an image's texels come from: its pitches, and where it is mapped."""

import ctypes

import numpy as np

from clcheck import (
    CL,
    Array,
    Handle,
    Harm,
    ImageDesc,
    ImageFormat,
    Requirement,
    Rig,
    Skip,
    expect,
    expect_equal,
    images,
)
from clcheck.kit.images import KINDS, Format, Kind, image_needs
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import FORMAT
from clcheck_probes.api.images.kinds import Picture, extent, inner, sides

family = kit.area("images.storage", images())

_FORMAT = Format(*FORMAT)
_KINDS = [kind for kind in KINDS.values() if kind.name != "1d_buffer"]  # that has no host_ptr
_GIVEN = CL.MEM_COPY_HOST_PTR | CL.MEM_USE_HOST_PTR
_SOURCES = {
    "no host_ptr": 0,
    "CL_MEM_ALLOC_HOST_PTR": CL.MEM_ALLOC_HOST_PTR,
    "CL_MEM_COPY_HOST_PTR": CL.MEM_COPY_HOST_PTR,
    "CL_MEM_USE_HOST_PTR": CL.MEM_USE_HOST_PTR,
}
# The limit on the host, and a way to map that it leaves.
_MAPS = {
    "read and write": (0, CL.MAP_READ | CL.MAP_WRITE),
    "host_read_only": (CL.MEM_HOST_READ_ONLY, CL.MAP_READ),
    "host_write_only": (CL.MEM_HOST_WRITE_ONLY, CL.MAP_WRITE),
}


def _needs(kind: Kind, **_: object) -> list[Requirement]:
    return image_needs(kind)


def _pitches(kind: Kind, padding: int) -> tuple[int, int]:
    """A row pitch and a slice pitch, with so many texels after a row and rows after a slice."""
    size = sides(kind)
    row = (size["width"] + padding) * _FORMAT.size
    rows = size["height"] + padding if "height" in size else 1
    return row, row * rows * kind.has_slices


def _image(rig: Rig, kind: Kind, flags: int, padding: int) -> tuple[Handle, Array]:
    """An image, and the memory that it was given if the flags ask for any."""
    if FORMAT not in rig.cl.image_formats(kind.mem_type):
        raise Skip(f"needs {kind} images")
    memory, (row, layer) = kit.noise(rig, 4096), _pitches(kind, padding) if padding else (0, 0)
    shape = ImageDesc(type=kind.mem_type, row_pitch=row, slice_pitch=layer, **sides(kind))
    given = (ImageFormat(*FORMAT), shape, memory if flags & _GIVEN else None)
    return rig.call.clCreateImage(rig.cl.handle, CL.MEM_READ_ONLY | flags, *given), memory


@family.case(
    "pitches.{kind}", kind=_KINDS, needs=_needs, harm=Harm.QUERY, section="API#clGetImageInfo"
)
def tells_its_pitches(rig: Rig, kind: Kind) -> None:
    """An image tells the pitches that it was given, or else those that follow from its size."""
    for source, flags in _SOURCES.items():
        for padding in (0, 3) if flags & _GIVEN else (0,):
            names = ("IMAGE_ROW_PITCH", "IMAGE_SLICE_PITCH")
            for name, pitch, least in zip(
                names, _pitches(kind, padding), _pitches(kind, 0), strict=True
            ):
                with rig.subcase(f"CL_{name}, {source}{', padded' * bool(padding)}"):
                    image, _ = _image(rig, kind, flags, padding)
                    got = rig.call.info("clGetImageInfo", image, getattr(CL, name)).number
                    if rig.device.version >= (3, 0) or not pitch:
                        expect_equal(got, pitch, "the answer")
                    else:  # older texts do not say how the pitch follows from the size
                        expect(got >= least, f"expected at least {least}, got {got}")


def _copy(rig: Rig, kind: Kind, source: int, target: int) -> None:
    whole = ([0, 0, 0], [0, 0, 0], extent(kind))
    rig.call.clEnqueueCopyImage(rig.cl.queue, source, target, *whole, *kit.NO_EVENTS)


@family.case(
    "map.{kind}.{pitch}",
    kind=_KINDS,
    pitch=["tight", "padded"],
    needs=_needs,
    section="API#clEnqueueMapImage",
)
def maps_into_host_ptr(rig: Rig, kind: Kind, pitch: str) -> None:
    """An image that uses host_ptr is mapped there, with its latest texels, and keeps a write."""
    (origin, region), padding = inner(kind), 3 * (pitch == "padded")
    part = tuple(slice(at, at + size) for at, size in zip(origin, region, strict=True))[::-1]
    for label, (limit, access) in _MAPS.items():
        with rig.subcase(label):
            image, memory = _image(rig, kind, CL.MEM_USE_HOST_PTR | limit, padding)
            texels = kind.view(memory, extent(kind), _FORMAT.size, *_pitches(kind, padding))[part]
            # By copies, since the host may be forbidden to read the image, or to write it.
            other = Picture(rig, kind, _FORMAT, CL.MEM_READ_ONLY)
            _copy(rig, kind, other.image, image)
            where = (origin, region, ctypes.c_size_t(), ctypes.c_size_t(), *kit.NO_EVENTS)
            address = rig.call.clEnqueueMapImage(rig.cl.queue, image, CL.TRUE, access, *where)
            seen = texels.copy()
            if access & CL.MAP_WRITE:
                np.invert(seen, out=texels)
            rig.call.clEnqueueUnmapMemObject(rig.cl.queue, image, address, *kit.NO_EVENTS)
            rig.cl.finish()
            start = memory.ctypes.data
            kit.expect_same(address - start, texels.ctypes.data - start, "the place in host_ptr")
            expect_equal(seen, other.bytes[part], "the region in host_ptr, by z, y, x and byte")
            if access & CL.MAP_WRITE:
                other.bytes[part] = ~seen
                _copy(rig, kind, image, other.image)
                other.check("a copy after the unmap")
