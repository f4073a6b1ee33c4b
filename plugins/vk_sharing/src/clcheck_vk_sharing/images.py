"""Images that Vulkan exports, of each type and format that both APIs have."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from attrs import evolve

from clcheck import CL, Array, Case, Family, Handle, Rig, Skip, compiler, detailed, expect_equal
from clcheck.kit.images import (
    Allowed,
    Format,
    allowed_reads,
    allowed_writes,
    expect_allowed,
    image_needs,
    random_codes,
    random_colours,
)
from clcheck_vk_sharing.access import WAYS, image_kernel, needs_of
from clcheck_vk_sharing.handovers import DIRECTIONS, add_cases, round_trip
from clcheck_vk_sharing.interop import MEMORY
from clcheck_vk_sharing.layer import Placement, Read
from clcheck_vk_sharing.shapes import FORMATS, IMAGE, IMAGES, Shape
from clcheck_vk_sharing.sharing import Sharing

family = Family(
    "vk_sharing.images", MEMORY, smoke=["*.2d.host"], section="API#acquiring-external-memory"
)
FAMILIES = [family]
add_cases(family, list(IMAGES.values()), IMAGE)

_PLACEMENTS = (Placement.DEVICE_LOCAL, Placement.DEDICATED)
# The quick level has every format in 2D, and in the other types one of each size of texel.
_QUICK = ("R8_UNORM", "R16_SINT", "B8G8R8A8_UNORM", "R16G16B16A16_SFLOAT", "R32G32B32A32_SFLOAT")
# A driver chooses its tiles by the size.
_SIZES: dict[str, list[tuple[int, ...]]] = {
    "1d": [(1,), (2048,)],
    "1d_array": [(1, 2), (1025, 9)],
    "2d": [(1, 1), (3, 300), (256, 256), (1024, 513)],
    "2d_array": [(1, 1, 2), (130, 129, 4)],
    "3d": [(2, 2, 2), (65, 33, 34)],
}


@family.case(
    "{direction}.{shape}.{way}",
    direction=DIRECTIONS,
    shape=IMAGES.values(),
    way=WAYS,
    where=lambda direction, shape, way: way != "kernel",  # `formats` has those
    needs=lambda direction, shape, way: needs_of(shape, way),
    cell=("Vulkan images", "{direction} {shape}", "{way}"),
)
def carries_texels(rig: Rig, direction: str, shape: Shape, way: str) -> None:
    """One API reads the texels that the other wrote."""
    for placement in _PLACEMENTS:
        with rig.subcase(placement):
            DIRECTIONS[direction](Sharing(rig), shape, way, placement)


@family.case("sizes.{shape}", shape=IMAGES.values(), needs=needs_of)
def has_any_size(rig: Rig, shape: Shape) -> None:
    """Both APIs agree on the layout of small and large images."""
    assert shape.kind
    for size in _SIZES[shape.kind.name]:
        with rig.subcase(" x ".join(map(str, size))):
            if any(np.greater(size, shape.kind.largest(rig.device))):
                raise Skip("needs larger images")
            both = Sharing(rig)
            round_trip(both, both.share(evolve(shape, size=size)))


def _texels_to_cl(both: Sharing, shape: Shape, placement: Placement) -> None:
    """A kernel reads the colours, and the host the codes, of the texels that Vulkan wrote."""
    cl, format = both.cl, shape.format
    codes = _random_codes(both.rig, shape)
    data = format.pack(codes).reshape(shape.dimensions)
    shared = both.share(shape, placement, data, flags=CL.MEM_READ_ONLY)
    allowed = allowed_reads(format, codes, both.rig.device)
    like = allowed.ideal.astype(format.colour_type)

    def colours_of(image: Handle) -> Array:
        output = cl.output(like)
        cl.launch(image_kernel(cl, image, shape, output, writes=False), shape.size)
        return cl.read(output, like)

    with both.acquired(shared.cl):
        stored, colours = cl.read_image(shared.cl, data, shape.size), colours_of(shared.cl)
    with detailed(f"Vulkan has {shared.vk}"):
        expect_equal(_codes(shape, stored), codes, "the codes that the host read")
        ordinary = partial(_ordinary, both, shape, data, CL.MEM_READ_ONLY)
        what = "the colours that a kernel read"
        _judge(both.rig, colours, allowed, lambda: colours_of(ordinary()), what)


def _texels_to_vulkan(both: Sharing, shape: Shape, placement: Placement) -> None:
    """Vulkan reads the codes of the colours that a kernel wrote."""
    assert shape.kind
    cl, format, rig = both.cl, shape.format, both.rig
    if format not in cl.image_formats(shape.kind.mem_type, CL.MEM_WRITE_ONLY):
        raise Skip(f"needs {format} for {shape} images that kernels write")
    data = format.pack(_random_codes(rig, shape)).reshape(shape.dimensions)
    colours = random_colours(format, rig.rng, data.size // format.size)
    if format.is_depth:
        colours = np.nan_to_num(colours).clip(0, 1)
    shared, source = both.share(shape, placement, data, flags=CL.MEM_WRITE_ONLY), cl.buffer(colours)

    def write(image: Handle) -> Handle:
        cl.launch(image_kernel(cl, image, shape, source, writes=True), shape.size)
        return image

    def ordinarily() -> Array:
        image = write(_ordinary(both, shape, data, CL.MEM_WRITE_ONLY))
        return _codes(shape, cl.read_image(image, data, shape.size))

    with both.acquired(shared.cl):
        write(shared.cl)
    got, allowed = _codes(shape, both.run(Read(shared.vk))[0]), allowed_writes(format, colours)
    with detailed(f"Vulkan has {shared.vk}"):
        _judge(rig, got, allowed, ordinarily, "the codes that Vulkan read")


def _judge(rig: Rig, got: Array, allowed: Allowed, usual: Callable[[], Array], what: str) -> None:
    """A conversion that is just as wrong in an ordinary image is no fault of sharing."""
    if allowed.rejects(got).any() and got.tobytes() == usual().tobytes():
        raise Skip("needs right conversions: an ordinary image gives the same wrong values")
    expect_allowed(got, allowed, what)


def _ordinary(both: Sharing, shape: Shape, data: Array, flags: int) -> Handle:
    assert shape.kind
    return both.cl.image(shape.kind.mem_type, shape.format, shape.size, data, flags=flags)


def _random_codes(rig: Rig, shape: Shape) -> Array:
    format = shape.format
    codes = random_codes(format, rig.rng, shape.byte_count // format.size)
    if format.is_depth and format.is_floating:  # Vulkan copies no other depths
        return rig.rng.random(codes.shape, np.float32)
    return codes


def _codes(shape: Shape, data: Array) -> Array:
    return shape.format.unpack(data.reshape(-1, shape.format.size))


def _in_each_placement(check: Callable[..., None], shape: Shape, rig: Rig) -> None:
    for placement in _PLACEMENTS:
        with rig.subcase(placement):
            check(Sharing(rig), shape, placement)


def _format_case(direction: str, usual: Shape, format: Format) -> Case:
    assert usual.kind
    writes, name = direction == "to_vulkan", FORMATS[format]
    check = _texels_to_vulkan if writes else _texels_to_cl
    return Case(
        f"formats.{direction}.{usual}.{name.lower()}",
        partial(_in_each_placement, check, evolve(usual, format=format)),
        check.__doc__ or "",
        [compiler(), *image_needs(usual.kind, format, writes=writes)],
        "quick" if usual is IMAGE or name in _QUICK else "full",
        group=f"formats.{direction}.{usual}",
        cell=(f"Vulkan image formats: {direction}", name, str(usual)),
    )


@family.cases
def _formats() -> Iterator[Case]:
    for direction in DIRECTIONS:
        for usual in IMAGES.values():
            for format in FORMATS:
                if not format.is_depth or str(usual).startswith("2d"):
                    yield _format_case(direction, usual, format)
