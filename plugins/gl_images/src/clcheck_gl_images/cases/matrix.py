"""Every target with every format, in both directions."""

import math

import numpy as np

from clcheck import CL, Family, Harm, Rig, expect_equal
from clcheck.kit.images import Allowed
from clcheck_gl_images.checks import (
    CHECKS,
    check_read,
    check_sizes,
    check_write,
    most_texels,
    random_values,
    small,
    written,
)
from clcheck_gl_images.formats import FORMATS, Format, formats
from clcheck_gl_images.sharing import SHARES_IMAGES, Image, acquired, needs_of
from clcheck_gl_images.surfaces import filled
from clcheck_gl_images.targets import FACES, TARGETS, TEXTURE_2D, Size, Target, size_text
from clcheck_gl_images.verify import expect_contents, stored

# Every format with one target, and every target with one format.
_SMOKE = ["read.2d", "write.2d", "*.rgba16f", "missing_channels.2d", "nan.rgba8"]
family = Family("gl_images", SHARES_IMAGES, _SMOKE, section="API#clCreateFromGLTexture")

# By the number of axes: 1, primes, powers of two, and their odd neighbours.
_SIZES: dict[int, list[Size]] = {
    1: [(1,), (256,), (257,)],
    2: [(1, 1), (31, 17), (16, 32)],
    3: [(1, 1, 1), (7, 9, 5), (16, 8, 4)],
}
_FACE_SIDES = dict(zip(FACES, ((1, 17), (16,), (7,), (15,), (31,), (32,)), strict=True))
_SIDES_AT_FULL = (1, 2, 3, 63, 64, 65, 251, 255, 256, 257)


def _sizes(rig: Rig, target: Target) -> list[Size]:
    axes = len(target.kind.axes)
    if target.is_face:
        return [(side, side) for side in _FACE_SIDES[target] + _SIDES_AT_FULL * rig.full]
    return _SIZES[axes] + [
        tuple(side if axis == long else 3 for axis in range(axes))
        for side in _SIDES_AT_FULL * rig.full
        for long in range(axes)
    ]


@family.case(
    "{direction}.{target}.{format}",
    direction=CHECKS,
    target=TARGETS.values(),
    format=FORMATS.values(),
    where=lambda direction, target, format: target.takes(format),
    needs=needs_of,
    group="{target.kind}.{format.model.suffix}",
    cell=("gl_images: {direction}", "{format}", "{target}"),
)
def transfers(rig: Rig, direction: str, target: Target, format: Format) -> None:
    """A shared image has the table's CL format and the GL object's size. A kernel reads what GL
    uploaded, and GL reads back what a kernel wrote, to the precision of the format."""
    sizes = [size for size in _sizes(rig, target) if math.prod(size) <= most_texels(rig)]
    check_sizes(rig, direction, target, format, {size_text(size): size for size in sizes})


@family.case(
    "every_code.{direction}.{format}",
    direction=CHECKS,
    format=formats("rgba8 rgba8_snorm srgb8_alpha8 rgba16 rgba16_snorm rgba16f depth16"),
    needs=lambda direction, format: needs_of(TEXTURE_2D, format, direction),
    group="2d.f",
    section="C#conversion-rules-for-normalized-integer-channel-data-types",
)
def every_code(rig: Rig, direction: str, format: Format) -> None:
    """Each code of an 8-bit or 16-bit format reads as its value, and its value is written as it."""
    model, width = format.model, format.model.code_type.itemsize
    every = np.arange(256**width, dtype=f"u{width}").view(model.code_type)
    # Each byte fits into each channel; 16-bit codes are dealt out among the channels.
    codes = every.repeat(format.channels) if width == 1 else every
    codes = rig.rng.permuted(codes.reshape(-1, format.channels), axis=0)
    surface = filled(rig, TEXTURE_2D, format, (len(codes) // 128, 128))
    if direction == "read":
        surface.fill(codes)
        check_read(surface)
    else:
        colours = model.colours(codes)[:, : format.components]
        check_write(surface, values=np.ascontiguousarray(colours, np.float32))


# Drivers get the next two rules wrong for a whole class of formats. In the matrix above, one such
# bug would put a hundred cases into a baseline, and hide whatever else went wrong in them.


@family.case(
    "nan.{format}",
    format=formats("r8 rgba8 rgba16 rgba8_snorm rgba16_snorm srgb8_alpha8 rgb10_a2 depth16"),
    needs=lambda format: needs_of(TEXTURE_2D, format, "write"),
    group="2d.f",
    harm=Harm.SPECIAL,
    section="C#converting-floating-point-values-to-normalized-integer-channel-data-types",
)
def nan_to_normalized(rig: Rig, format: Format) -> None:
    """Writing NaN to a normalised channel stores 0. Before OpenCL 3.1, it only should."""
    surface = filled(rig, TEXTURE_2D, format, small(TEXTURE_2D))
    values = random_values(surface)
    # Quiet and signalling, of both signs.
    nans = np.array([0x7FC00000, 0xFFC00000, 0x7F800001, 0xFFFFFFFF], np.uint32).view(np.float32)
    places = values.reshape(-1)[::3]
    places[:] = np.resize(nans, len(places))
    allowed = stored(surface, values)
    advised = np.isnan(values[:, : format.channels]) & (rig.device.version < (3, 1))
    if format.model.is_srgb:  # its own formula has always made 0 of a NaN colour
        advised[:, :3] = False
    codes = np.iinfo(format.model.code_type)
    low = np.where(advised, codes.min, allowed.low)
    high = np.where(advised, codes.max, allowed.high)
    with written(surface, values):
        expect_contents(surface, Allowed.between(allowed.ideal, low, high))
        got = surface.download()
    if len(others := got[allowed.rejects(got)]):
        rig.warn(f"NaN is stored as {others[0]}: it should be 0, and from OpenCL 3.1 it must be")


@family.case(
    "missing_channels.{target}.read_image{suffix}",
    target=[TARGETS[name] for name in ("1d", "1d_array", "buffer", "2d", "2d_array", "3d")],
    suffix=("f", "i", "ui"),
    needs=lambda target, suffix: needs_of(target, FORMATS["r8"]),
    group="{target.kind}.{suffix}",
    section="C#built-in-image-read-functions",
)
def missing_channels(rig: Rig, target: Target, suffix: str) -> None:
    """The channels that an R or RG format lacks read as 0, and its alpha as 1."""
    for format in FORMATS.values():
        narrow = format.channels < format.components and format.model.suffix == suffix
        if narrow and target.takes(format):
            with rig.subcase(format.name):
                image = Image(filled(rig, target, format, small(target)), CL.MEM_READ_ONLY)
                with acquired(rig.shared, image.handle):
                    got = image.read()
                for channel in range(format.channels, 4):
                    expect_equal(got[:, channel], int(channel == 3), f"channel {'RGBA'[channel]}")
