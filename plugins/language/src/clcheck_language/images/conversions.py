"""Reads and writes of single texels: in every listed format, and along the longest sides."""

from itertools import product

import numpy as np

from clcheck import CL, Device, Family, Rig
from clcheck.kit.images import Allowed, Format, allowed_reads, allowed_writes, random_colours
from clcheck.kit.numerics import flush
from clcheck.kit.types import HALF, Array
from clcheck_language.images.cases import for_targets
from clcheck_language.images.kernels import (
    Calls,
    expect_at,
    read_call,
    write_call,
    wrong_components,
)
from clcheck_language.images.targets import (
    READ_ONLY,
    READ_WRITE,
    TARGETS,
    WRITE_ONLY,
    Access,
    Image,
    Size,
    Target,
    any_codes,
    every_texel,
    long_sizes,
    plain_codes,
)

# The ways to read one texel: the sampler, and the type of the coordinates.
_WAYS = {
    "without a sampler": ("", "int"),
    "with a sampler and float coordinates": ("sampler", "float"),
    "with a sampler and integer coordinates": ("sampler", "int"),
}
# No side is another's, and each size has room for the edge values of any format.
_SIZES = {1: (67,), 2: (13, 5), 3: (7, 5, 3)}
_HALF_ULPS = 1.5
_HALF_TINY = 2.0**-14


def add_cases(family: Family) -> None:
    """Add them to the family."""

    @for_targets(family, "long_sides.{target}.{access}", access=[READ_ONLY, WRITE_ONLY])
    def reaches_every_texel(rig: Rig, target: Target, access: Access) -> None:
        """Texels are found along the whole of a side that is as long as the device allows."""
        calls = Calls.of(rig, target, access)
        format = target.formats(rig, access, [target.filtered_format])[0]
        for axis, size in zip(target.kind.axes, long_sizes(target, rig.device), strict=True):
            with rig.subcase(axis):
                image = Image(rig, target, access, format, plain_codes(rig, format, size))
                count = image.codes[..., 0].size
                texels = np.unique([0, count - 1, *rig.rng.integers(count, size=62)])
                if access is READ_ONLY:
                    _check_reads(rig, calls, image, texels, "f")
                else:
                    _check_writes(rig, calls, image, texels, "f")

    _add_format_cases(family, "", half=False)
    _add_format_cases(family, "_half", half=True)


def _add_format_cases(family: Family, infix: str, half: bool) -> None:
    targets = [target for target in TARGETS if not (half and target.depth)]
    needs, end = HALF.needs if half else (), infix + ".{target}.{access}"

    def formats(rig: Rig, target: Target, access: Access) -> list[Format]:
        return [each for each in target.formats(rig, access) if not half or _takes_halves(each)]

    @for_targets(
        family, f"read{end}", targets, [READ_ONLY, READ_WRITE], needs, section="C#conversion-rules"
    )
    def converts_what_it_reads(rig: Rig, target: Target, access: Access) -> None:
        """A read gives the texel's colour, in every listed format, with and without a sampler."""
        calls, size = Calls.of(rig, target, access, half), _size(rig, target)
        ways = list(_WAYS)[: 1 if not calls.takes_sampler else 3 if rig.full else 2]
        for format, way in product(formats(rig, target, access), ways):
            with rig.subcase(str(format), detail=way):
                image = Image(rig, target, access, format, any_codes(rig, format, size))
                texels, suffix = np.arange(np.prod(size)), "h" if half else format.suffix
                _check_reads(rig, calls, image, texels, suffix, *_WAYS[way])

    @for_targets(
        family,
        f"write{end}",
        targets,
        [WRITE_ONLY, READ_WRITE],
        needs,
        section="C#conversion-rules",
    )
    def converts_what_it_writes(rig: Rig, target: Target, access: Access) -> None:
        """A write stores the colour in its texel, in every listed format, and changes no other."""
        calls, size = Calls.of(rig, target, access, half), _size(rig, target)
        count = int(np.prod(size))
        for format in formats(rig, target, access):
            with rig.subcase(str(format)):
                image = Image(rig, target, access, format, plain_codes(rig, format, size))
                texels = rig.rng.permutation(count)[: count * 3 // 4]
                _check_writes(rig, calls, image, texels, "h" if half else format.suffix)


def _size(rig: Rig, target: Target) -> Size:
    width, *others = _SIZES[len(target.kind.axes)]
    return (width * 9 if rig.full else width, *others)


def _takes_halves(format: Format) -> bool:
    """Of sRGB the specification gives no conversion to or from halves."""
    return format.type == CL.HALF_FLOAT or (format.is_normalized and not format.is_srgb)


def _check_reads(
    rig: Rig,
    calls: Calls,
    image: Image,
    texels: Array,
    suffix: str,
    sampler: str = "",
    scalar: str = "int",
) -> None:
    format, places = image.format, every_texel(image.size)[texels]
    codes = image.codes.reshape(-1, format.channels)[texels]
    allowed = (allowed_half_reads if suffix == "h" else allowed_reads)(format, codes, rig.device)
    if scalar == "float":
        places = places.astype(np.float32)
        places[:, : image.target.kind.dimensions] += 0.5
    call = read_call(image.target, suffix, sampler, scalar)
    got = calls.read(call, image, places, allowed.ideal.astype(format.colour_type))
    expect_at(got, allowed, places, f"read_image{suffix} of {image}", wrong_components)


def allowed_half_reads(format: Format, codes: Array, device: Device) -> Allowed:
    """The colours that read_imageh may give. A subnormal half may become 0."""
    floats = allowed_reads(format, codes, device)
    ideal, low, high = floats.ideal, floats.low, floats.high
    if format.is_normalized:
        ulp = 2 ** (np.floor(np.log2(np.maximum(abs(ideal), _HALF_TINY))) - 10)
        error = np.where(low == high, 0, _HALF_ULPS * ulp)
        low, high = np.minimum(low, ideal - error), np.maximum(high, ideal + error)
    return Allowed.between(ideal, low, high, may_flush=abs(ideal) < _HALF_TINY)


def _check_writes(rig: Rig, calls: Calls, image: Image, texels: Array, suffix: str) -> None:
    format, places = image.format, every_texel(image.size)
    colours = random_colours(format, rig.rng, len(texels))
    if suffix == "h":
        with np.errstate(over="ignore", invalid="ignore"):
            colours = flush(colours.astype(np.float16)).astype(np.float32)
    calls.launch(write_call(image.target, suffix), image, places[texels], colours)
    before, after = (codes.reshape(-1, format.channels) for codes in (image.codes, image.stored()))
    what = f"the codes in {image} after write_image{suffix}"
    expect_at(after[texels], allowed_writes(format, colours), places[texels], what)
    others = np.delete(np.arange(len(places)), texels)
    kept = Allowed.exactly(before[others])
    expect_at(after[others], kept, places[others], f"{what} elsewhere", lambda _: ["other texels"])
