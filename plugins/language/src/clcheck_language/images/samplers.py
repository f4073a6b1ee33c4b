"""The samplers that the specification defines, and the places at which it fixes their result."""

from itertools import product

import attrs
import numpy as np

from clcheck import CL, Handle, Rig
from clcheck.kit.types import Array
from clcheck_language.images.targets import Size, Target

_CLAMPING = ("none", "clamp_to_edge", "clamp")
_PERIODS = 3  # how many images' lengths the outside reaches
_FAR = (2**8, 2**15, 2**16, 2**16 + 1, 2**24, 2**30)  # where narrow arithmetic wraps round


@attrs.frozen
class Sampler:
    """A sampler, with the coordinates that it is given: integer, unnormalized or normalized."""

    coordinates: str
    addressing: str
    filter: str

    def __str__(self) -> str:
        return f"{self.addressing} {self.filter}"

    @property
    def is_normalized(self) -> bool:
        """Whether its coordinates run from 0 to 1."""
        return self.coordinates == "normalized"

    @property
    def is_linear(self) -> bool:
        """Whether it blends texels."""
        return self.filter == "linear"

    @property
    def is_exact(self) -> bool:
        """Whether it must find its texel without any loss of precision."""
        return not (self.is_normalized or self.is_linear)

    @property
    def scalar(self) -> str:
        """The OpenCL C type of a coordinate."""
        return "int" if self.coordinates == "integer" else "float"

    @property
    def state(self) -> tuple[bool, int, int]:
        """As the API has it."""
        names = (f"ADDRESS_{self.addressing}", f"FILTER_{self.filter}")
        addressing, filter = (getattr(CL, name.upper()) for name in names)
        return self.is_normalized, addressing, filter

    @property
    def literal(self) -> str:
        """As OpenCL C has it."""
        coordinates = f"CLK_NORMALIZED_COORDS_{self.is_normalized}"
        return f"{coordinates} | CLK_ADDRESS_{self.addressing} | CLK_FILTER_{self.filter}".upper()

    def create(self, rig: Rig) -> Handle:
        """A sampler object."""
        return rig.cl.sampler(*self.state)

    def coordinates_of(self, places: Array, target: Target, size: Size) -> Array:
        """What a kernel is given for places that are in texels. A layer is never normalized."""
        if self.is_normalized:
            places = places / [*size[: target.kind.dimensions], 1][: len(size)]
        return places.astype(f"{self.scalar}32")


SAMPLERS = [
    Sampler(*row)
    for rows in (
        product(["integer"], _CLAMPING, ["nearest"]),
        product(["unnormalized"], _CLAMPING, ["nearest", "linear"]),
        product(["normalized"], [*_CLAMPING, "repeat", "mirrored_repeat"], ["nearest", "linear"]),
    )
    for row in rows
]


def places_by_region(rig: Rig, sampler: Sampler, target: Target, size: Size) -> dict[str, Array]:
    """Places in texels, x first. Layers are whole and in range.

    Each axis in turn takes all the values of a region while the others stay inside. Then all take
    them at once, which reaches the corners.
    """
    axes = [_regions(sampler, side) for side in size[: target.kind.dimensions]]
    layers = [np.arange(count) for count in size[target.kind.dimensions :]]
    within = [axis["inside"] for axis in axes]
    places = {}
    for region in axes[0]:
        there = [axis[region] for axis in axes]
        mixes = [[*within[:n], there[n], *within[n + 1 :]] for n in range(len(axes))]
        places[region] = np.vstack([combined(rig, [*mix, *layers]) for mix in [*mixes, there]])
    return places


def inside(sampler: Sampler, side: int) -> Array:
    """Values along one axis at which a sampler needs no texel beyond the image."""
    return _regions(sampler, side)["inside"]


def combined(rig: Rig, axes: list[Array]) -> Array:
    """Rows in which every value of every axis comes at least once."""
    count = max(map(len, axes))
    return np.stack([values[rig.rng.permutation(count) % len(values)] for values in axes], -1)


def _regions(sampler: Sampler, side: int) -> dict[str, Array]:
    texels = np.arange(-_PERIODS * side, (_PERIODS + 1) * side)
    values, margin = texels.astype(float), 0.0
    if sampler.scalar == "float":
        # Odd eighths: no rounding of one reaches a neighbour, and 8 bits hold its weight exactly.
        values = texels + (2 * (texels % 4) + 1) / 8
        values = np.append(values, [0.125, 0.875, side - 0.875, side - 0.125, -0.125, side + 0.125])
        margin = 0.5 * sampler.is_linear
    is_inside = (margin <= values) & (values < side - margin)
    regions = {"inside": values[is_inside] if is_inside.any() else np.array([0.5])}
    is_bounded = sampler.addressing == "none"
    if not is_bounded:
        regions["outside"] = values[~is_inside]
    if sampler.is_exact and sampler.scalar == "float":
        seams = np.arange(1, side + 1, dtype=np.float32)
        edges = np.array([-0.0, *np.nextafter(seams, 0), *(seams - 1)])
        regions["edges"] = edges if is_bounded else np.append(edges, [-(2.0**-20), -1, side])
    if sampler.is_exact and not is_bounded:
        extremes = [-(2**31), 2**31 - 1] if sampler.scalar == "int" else []
        regions["far"] = np.array([*_FAR, *(-far for far in _FAR), *extremes], float)
    return regions
