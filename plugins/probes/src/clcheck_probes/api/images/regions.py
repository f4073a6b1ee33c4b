"""Regions and pitches, in every type of image. The texels and bytes around a region must stay."""

import ctypes
from collections.abc import Iterator

import numpy as np

from clcheck import (
    CL,
    Array,
    Harm,
    ImageDesc,
    ImageFormat,
    Requirement,
    Rig,
    Skip,
    expect,
    expect_equal,
    images,
    memory_at,
)
from clcheck.kit.errors import warn_only
from clcheck.kit.images import KINDS, Format, Kind, image_needs
from clcheck_probes.api import kit
from clcheck_probes.api.images.kinds import Picture, extent, inner, sides

family = kit.area("images", images(), smoke=["*"], section="API#clCreateImage")

_FORMATS = (Format(CL.RGBA, CL.UNSIGNED_INT8), Format(CL.RGBA, CL.SIGNED_INT32))
_GUARD = 64
_PITCHES = ("tight", "padded")


def _needs(kind: Kind, **_: object) -> list[Requirement]:
    return image_needs(kind)


def _pictures(rig: Rig, kind: Kind) -> Iterator[Picture]:
    listed = rig.cl.image_formats(kind.mem_type, CL.MEM_READ_ONLY)
    if not listed.issuperset(_FORMATS):
        raise Skip(f"needs {kind} images")
    for format in _FORMATS:
        yield Picture(rig, kind, format, CL.MEM_READ_ONLY)


def _host(picture: Picture, region: list[int], pitches: tuple[int, int]) -> tuple[Array, Array]:
    """Random memory, and a view of the region that starts `_GUARD` bytes into it."""
    memory = kit.noise(picture.rig, 4 * picture.bytes.size + 2 * _GUARD)
    return memory, picture.kind.view(memory[_GUARD:], region, picture.format.size, *pitches)


def _pitches(picture: Picture, region: list[int], pitch: str) -> tuple[int, int]:
    """A row pitch and a slice pitch: zeros, or ones that leave gaps."""
    if pitch == "tight":
        return 0, 0
    row = (region[0] + 3) * picture.format.size
    rows = region[1] + 2 if "height" in picture.kind.axes else 1
    return row, row * rows if picture.kind.has_slices else 0


@family.case(
    "read.{kind}.{pitch}",
    kind=KINDS.values(),
    pitch=_PITCHES,
    needs=_needs,
    section="API#clEnqueueReadImage",
)
def reads_a_region(rig: Rig, kind: Kind, pitch: str) -> None:
    """clEnqueueReadImage fills the rows of its region, and no byte between or around them."""
    origin, region = inner(kind)
    for picture in _pictures(rig, kind):
        pitches = _pitches(picture, region, pitch)
        expected, texels = _host(picture, region, pitches)
        got = expected.copy()
        texels[...] = picture.part(origin, region)
        where = (origin, region, *pitches, got[_GUARD:], *kit.NO_EVENTS)
        rig.call.clEnqueueReadImage(rig.cl.queue, picture.image, CL.TRUE, *where)
        expect_equal(got, expected, f"host memory, where the region starts at {_GUARD}")


@family.case(
    "write.{kind}.{pitch}",
    kind=KINDS.values(),
    pitch=_PITCHES,
    needs=_needs,
    section="API#clEnqueueWriteImage",
)
def writes_a_region(rig: Rig, kind: Kind, pitch: str) -> None:
    """clEnqueueWriteImage changes its region and no other texel."""
    origin, region = inner(kind)
    for picture in _pictures(rig, kind):
        pitches = _pitches(picture, region, pitch)
        memory, texels = _host(picture, region, pitches)
        picture.part(origin, region)[...] = texels
        where = (origin, region, *pitches, memory[_GUARD:], *kit.NO_EVENTS)
        rig.call.clEnqueueWriteImage(rig.cl.queue, picture.image, CL.TRUE, *where)
        picture.check()


@family.case(
    "create.{kind}.{how}",
    kind=[kind for kind in KINDS.values() if kind.name != "1d_buffer"],
    how=["copy_host_ptr", "use_host_ptr"],
    needs=_needs,
)
def takes_pitched_memory(rig: Rig, kind: Kind, how: str) -> None:
    """clCreateImage finds the texels in host memory by the pitches that it is given."""
    for picture in _pictures(rig, kind):
        row, layer = _pitches(picture, extent(kind), "padded")
        memory, texels = _host(picture, extent(kind), (row, layer))
        texels[...] = picture.bytes
        flags = CL.MEM_READ_ONLY | getattr(CL, f"MEM_{how.upper()}")
        description = ImageDesc(type=kind.mem_type, row_pitch=row, slice_pitch=layer, **sides(kind))
        picture.image = rig.call.clCreateImage(
            rig.cl.handle, flags, ImageFormat(*picture.format), description, memory[_GUARD:]
        )
        picture.check()


@family.case(
    "copy.{source}.{target}",
    source=KINDS.values(),
    target=KINDS.values(),
    needs=lambda source, target: [*image_needs(source), *image_needs(target)],
    section="API#clEnqueueCopyImage",
)
def copies_a_region(rig: Rig, source: Kind, target: Kind) -> None:
    """clEnqueueCopyImage copies a region between images of any two types."""
    region = list(map(min, inner(source)[1], inner(target)[1]))
    if source is not target and "1d_array" in (source.name, target.name):
        region[1] = 1  # whether layers can become rows is left open
    start = inner(source)[0]
    end = [max(offset - 1, 0) for offset in inner(target)[0]]
    for old, new in zip(_pictures(rig, source), _pictures(rig, target), strict=True):
        where = (start, end, region, *kit.NO_EVENTS)
        rig.call.clEnqueueCopyImage(rig.cl.queue, old.image, new.image, *where)
        new.part(end, region)[...] = old.part(start, region)
        new.check("the target")
        old.check("the source")


@family.case(
    "to_buffer.{kind}", kind=KINDS.values(), needs=_needs, section="API#clEnqueueCopyImageToBuffer"
)
def copies_to_a_buffer(rig: Rig, kind: Kind) -> None:
    """clEnqueueCopyImageToBuffer packs a region tightly at its offset, and changes nothing else."""
    origin, region = inner(kind)
    for picture in _pictures(rig, kind):
        memory, texels = _host(picture, region, (0, 0))
        buffer = rig.cl.buffer(memory)
        where = (origin, region, _GUARD, *kit.NO_EVENTS)
        rig.call.clEnqueueCopyImageToBuffer(rig.cl.queue, picture.image, buffer, *where)
        texels[...] = picture.part(origin, region)
        kit.expect_holds(rig.cl, buffer, memory)


@family.case(
    "from_buffer.{kind}",
    kind=KINDS.values(),
    needs=_needs,
    section="API#clEnqueueCopyBufferToImage",
)
def copies_from_a_buffer(rig: Rig, kind: Kind) -> None:
    """clEnqueueCopyBufferToImage fills its region from the offset, and changes no other texel."""
    origin, region = inner(kind)
    for picture in _pictures(rig, kind):
        memory, texels = _host(picture, region, (0, 0))
        where = (_GUARD, origin, region, *kit.NO_EVENTS)
        buffer = rig.cl.buffer(memory)
        rig.call.clEnqueueCopyBufferToImage(rig.cl.queue, buffer, picture.image, *where)
        picture.part(origin, region)[...] = texels
        picture.check()


def _map(picture: Picture, flags: int) -> tuple[int, int, int]:
    """Map the inner region; return its address and pitches."""
    rig, row, layer = picture.rig, ctypes.c_size_t(-1), ctypes.c_size_t(-1)
    where = (*inner(picture.kind), row, layer, *kit.NO_EVENTS)
    address = rig.call.clEnqueueMapImage(rig.cl.queue, picture.image, CL.TRUE, flags, *where)
    return address, row.value, layer.value


@family.case(
    "map.{kind}.{access}",
    kind=KINDS.values(),
    access=["read", "write", "write_invalidate_region"],
    needs=_needs,
    section="API#clEnqueueMapImage",
)
def maps_a_region(rig: Rig, kind: Kind, access: str) -> None:
    """A mapped region shows the texels by the pitches returned, and what is written there stays."""
    origin, region = inner(kind)
    for picture in _pictures(rig, kind):
        address, row, layer = _map(picture, getattr(CL, f"MAP_{access.upper()}"))
        width, has_rows = region[0] * picture.format.size, "height" in kind.axes
        row, layer = row if has_rows else width, layer * kind.has_slices
        expect(width <= row < 1 << 24, f"expected a row pitch of at least {width}, got {row}")
        least = row * (region[1] if has_rows else 1) * kind.has_slices
        expect(least <= layer < 1 << 30, f"expected a slice pitch of at least {least}, got {layer}")
        memory = memory_at(address, np.uint8, max(row, layer) * region[1] * region[2])
        texels = kind.view(memory, region, picture.format.size, row, layer)
        part = picture.part(origin, region)
        if access != "write_invalidate_region":
            expect_equal(texels.copy(), part, "the mapped texels, by z, y, x and byte")
        if access != "read":
            texels[...] = part[...] = ~part
        rig.call.clEnqueueUnmapMemObject(rig.cl.queue, picture.image, address, *kit.NO_EVENTS)
        picture.check()


@family.case(
    "map.{kind}.slice_pitch",
    kind=[KINDS["1d"], KINDS["2d"]],
    harm=Harm.QUERY,
    section="API#clEnqueueMapImage",
)
def maps_without_slices(rig: Rig, kind: Kind) -> None:
    """Mapping a 1D or 2D image returns a slice pitch of 0."""
    picture = next(_pictures(rig, kind))
    address, row, layer = _map(picture, CL.MAP_READ)
    rig.call.clEnqueueUnmapMemObject(rig.cl.queue, picture.image, address, *kit.NO_EVENTS)
    expect_equal(layer, 0, "image_slice_pitch")
    with warn_only(rig, "a single row needs no pitch"):
        expect(row, "expected a row pitch, got 0")


@family.case("shares_its_buffer")
def shares_its_buffer(rig: Rig) -> None:
    """A 1D image buffer and its buffer each show what was written to the other."""
    for picture in _pictures(rig, KINDS["1d_buffer"]):
        assert picture.buffer
        picture.bytes = ~picture.bytes
        rig.cl.write(picture.buffer, picture.bytes)
        picture.check("the image after a write to the buffer")
        rig.cl.write_image(picture.image, ~picture.bytes, extent(picture.kind))
        kit.expect_holds(rig.cl, picture.buffer, ~picture.bytes, "the buffer after an image write")
