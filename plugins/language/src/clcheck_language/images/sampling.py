"""Reads through a sampler: addressing, filtering, border colours and the choice of a layer."""

from itertools import product

import numpy as np

from clcheck import CL, Device, Family, Rig
from clcheck.kit.images import Allowed, Format, sample
from clcheck.kit.types import Array, is_embedded
from clcheck_language.images.cases import for_targets
from clcheck_language.images.kernels import (
    Calls,
    Symptoms,
    declared_name,
    expect_at,
    read_call,
    wrong_components,
)
from clcheck_language.images.samplers import SAMPLERS, Sampler, combined, inside, places_by_region
from clcheck_language.images.targets import (
    READ_ONLY,
    TARGETS,
    Access,
    Image,
    Size,
    Target,
    plain_codes,
)

_TARGETS = [target for target in TARGETS if not target.is_buffer]
_SIZES = [(7, 5, 3), (1, 4, 2)]
_MORE_SIZES = [(8, 1, 4), (2, 3, 1), (33, 18, 9)]

# The specification gives a filter no precision. This share of the format's range is twice what
# 8-bit weights and an 8-bit result can cost, and a wrong texel or weight is off by far more.
_FILTER_TOLERANCE = 1 / 32
_NEAREST_TOLERANCE = 1e-6  # tells texels apart; other cases judge the conversion

_LAYERS = 6
_HALVES = np.arange(_LAYERS - 1, dtype=np.float32) + 0.5
# A driver that cannot filter without an addressing mode fails other cases for that.
_LAYER_SAMPLERS = [each for each in SAMPLERS if not (each.is_linear and each.addressing == "none")]
_LAYER_CHOICES: dict[str, dict[str, Array]] = {
    "rounding": {
        "fractions": np.hstack([_HALVES - 0.25, _HALVES + 0.25]),
        "beside ties": np.hstack([np.nextafter(_HALVES, 0), np.nextafter(_HALVES, _LAYERS)]),
        "ties": _HALVES,
    },
    "clamping": {
        "below": np.array([-1, -2, -_LAYERS, -(2**16), -(2**30)]),
        "above": np.array([_LAYERS, _LAYERS + 1, 2 * _LAYERS, 2**16, 2**30]),
    },
}


def add_cases(family: Family) -> None:
    """Add them to the family."""
    kinds = ["integer", "unnormalized", "normalized"]

    @for_targets(
        family,
        "sample.{target}.{coordinates}",
        _TARGETS,
        coordinates=kinds,
        section="C#addressing-and-filter-modes",
    )
    def follows_the_formulas(rig: Rig, target: Target, access: Access, coordinates: str) -> None:
        """A sampler argument addresses and filters by the specification's formulas."""
        calls, formats = Calls.of(rig, target, access), _plain_formats(rig, target)
        for sampler, format in product(_samplers(coordinates), formats):
            if _can_sample(sampler, format, rig.device):
                with rig.subcase(str(sampler), detail=str(format)):
                    for sides in _SIZES + _MORE_SIZES * rig.full:
                        _check_regions(rig, calls, target, sampler, format, target.size(*sides))

    @for_targets(
        family,
        "declared.{target}.{coordinates}",
        _TARGETS,
        is_costly=True,
        coordinates=kinds,
        section="C#samplers",
    )
    def is_declared(rig: Rig, target: Target, access: Access, coordinates: str) -> None:
        """A sampler that a program or a kernel declares works as an argument does."""
        format = target.formats(rig, access, [target.filtered_format])[0]
        for sampler in _samplers(coordinates):
            with rig.subcase(str(sampler)):
                calls, name = Calls.declaring(rig, target, sampler), declared_name(sampler)
                _check_regions(rig, calls, target, sampler, format, target.size(*_SIZES[0]), name)

    arrays = [target for target in _TARGETS if target.kind.is_array]

    @for_targets(
        family,
        "layer.{target}.{choice}",
        arrays,
        choice=_LAYER_CHOICES,
        section="C#selecting-an-image-from-an-image-array",
    )
    def selects_a_layer(rig: Rig, target: Target, access: Access, choice: str) -> None:
        """The layer is clamp(rint(coordinate), 0, layers - 1), whatever the sampler."""
        calls, formats = Calls.of(rig, target, access), _plain_formats(rig, target)
        sides = _SIZES[0][: target.kind.dimensions]
        for sampler, format in product(_LAYER_SAMPLERS, formats):
            has_fractions = sampler.scalar == "float" or choice == "clamping"
            if has_fractions and _can_sample(sampler, format, rig.device):
                with rig.subcase(sampler.coordinates, detail=f"{sampler.literal}, {format}"):
                    axes = [inside(sampler, side) for side in sides]
                    choices = _LAYER_CHOICES[choice].items()
                    regions = {name: combined(rig, [*axes, layers]) for name, layers in choices}
                    image = _image(rig, target, format, (*sides, _LAYERS))
                    _check(rig, calls, image, sampler, *_joined(regions))

    @for_targets(
        family, "filter.{target}", _TARGETS, is_costly=True, section="C#addressing-and-filter-modes"
    )
    def filters_each_format(rig: Rig, target: Target, access: Access) -> None:
        """A linear filter blends the colours of neighbours, in every format that it is for."""
        # Nothing says whether sRGB is converted before the filter or after it.
        formats = [each for each in target.formats(rig, access) if not each.is_srgb]
        sampler = Sampler("unnormalized", "clamp_to_edge", "linear")
        _check_formats(rig, target, sampler, formats, "inside")

    @for_targets(
        family,
        "border.{target}",
        _TARGETS,
        is_costly=True,
        section="C#determining-the-border-color-or-value",
    )
    def finds_the_border(rig: Rig, target: Target, access: Access) -> None:
        """Outside the image, CLK_ADDRESS_CLAMP gives the border colour of the channel order."""
        # The specification's list of border colours lacks CL_sRGB.
        formats = [each for each in target.formats(rig, access) if each.order != CL.sRGB]
        for coordinates in ["unnormalized", "integer"][: 1 + rig.full]:
            _check_formats(
                rig, target, Sampler(coordinates, "clamp", "nearest"), formats, "outside"
            )


def _samplers(coordinates: str) -> list[Sampler]:
    return [sampler for sampler in SAMPLERS if sampler.coordinates == coordinates]


def _plain_formats(rig: Rig, target: Target) -> list[Format]:
    """One for each read function. At the full level, floats too."""
    integers = [Format(CL.RGBA, CL.SIGNED_INT16), Format(CL.RGBA, CL.UNSIGNED_INT32)]
    floats = [Format(target.filtered_format.order, CL.FLOAT)] * rig.full
    return target.formats(rig, READ_ONLY, [target.filtered_format, *integers, *floats])


def _can_sample(sampler: Sampler, format: Format, device: Device) -> bool:
    filters_floats = not is_embedded(device) or device.version >= (2, 0)
    can_filter = format.is_normalized or (format.is_floating and filters_floats)
    return can_filter or not sampler.is_linear


def _image(rig: Rig, target: Target, format: Format, size: Size) -> Image:
    return Image(rig, target, READ_ONLY, format, plain_codes(rig, format, size))


def _check_formats(
    rig: Rig, target: Target, sampler: Sampler, formats: list[Format], region: str
) -> None:
    calls, size = Calls.of(rig, target, READ_ONLY), target.size(*_SIZES[0])
    places = places_by_region(rig, sampler, target, size)[region]
    for format in formats:
        if _can_sample(sampler, format, rig.device):
            with rig.subcase(str(format), detail=f"with {sampler.literal}"):
                image = _image(rig, target, format, size)
                _check(rig, calls, image, sampler, places, wrong_components)


def _check_regions(
    rig: Rig,
    calls: Calls,
    target: Target,
    sampler: Sampler,
    format: Format,
    size: Size,
    declared: str = "",
) -> None:
    if sampler.is_linear and sampler.addressing == "none" and 1 in size[: target.kind.dimensions]:
        return  # every blend would have a texel from outside
    places, symptoms = _joined(places_by_region(rig, sampler, target, size))
    _check(rig, calls, _image(rig, target, format, size), sampler, places, symptoms, declared)


def _joined(regions: dict[str, Array]) -> tuple[Array, Symptoms]:
    """All their places. The symptoms are the regions in which some colour is wrong."""
    names = np.repeat(list(regions), list(map(len, regions.values())))
    return np.vstack(list(regions.values())), lambda wrong: names[wrong.any(-1)].tolist()


def _check(
    rig: Rig,
    calls: Calls,
    image: Image,
    sampler: Sampler,
    places: Array,
    symptoms: Symptoms,
    declared: str = "",
) -> None:
    target, format = image.target, image.format
    coordinates = sampler.coordinates_of(places, target, image.size)
    ideal = sample(target.kind, format, image.codes, coordinates, *sampler.state)
    tolerance = _NEAREST_TOLERANCE
    if sampler.is_linear:
        tolerance = _FILTER_TOLERANCE * (2 if format.code_type.kind == "i" else 1)
    call = read_call(target, format.suffix, declared or "sampler", sampler.scalar)
    argument = None if declared else sampler.create(rig)
    got = calls.read(call, image, coordinates, ideal.astype(format.colour_type), argument)
    allowed = Allowed.between(ideal, ideal - tolerance, ideal + tolerance)
    expect_at(got, allowed, coordinates, f"read_image{format.suffix} of {image}", symptoms)
