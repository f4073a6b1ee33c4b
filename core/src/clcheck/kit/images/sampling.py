"""What a sampler finds, by "Image Addressing and Filtering" of OpenCL C."""

import itertools

import numpy as np

from clcheck.cl.constants import CL
from clcheck.kit.images.formats import Format, border_colour
from clcheck.kit.images.kinds import Kind
from clcheck.kit.types import Array


def sample(
    kind: Kind,
    format: Format,
    codes: Array,
    coordinates: Array,
    normalized: bool = False,
    addressing: int = CL.ADDRESS_CLAMP_TO_EDGE,
    filter: int = CL.FILTER_NEAREST,
) -> Array:
    """The exact colours that a sampler gives, one row for each coordinate.

    The specification sets no precision for a linear filter or for normalized coordinates, so the
    case chooses the tolerance. With CL_ADDRESS_NONE the outside is undefined, and gives NaN.

    :param kind: the image's.
    :param format: the image's.
    :param codes: what the image holds, indexed by its axes from the last to x, then by channel.
    :param coordinates: one row for each sample, x first. A layer is never normalized.
    :param normalized: as for `Context.sampler`.
    :param addressing: a CL.ADDRESS_... mode.
    :param filter: a CL.FILTER_... mode.
    """
    axes, dimensions = len(kind.axes), kind.dimensions
    if codes.ndim != axes + 1 or coordinates.shape[1:] != (axes,):
        raise ValueError(
            f"a {kind} image needs codes with {axes + 1} axes and rows of {axes} coordinates, "
            f"not shapes {codes.shape} and {coordinates.shape}"
        )
    colours, size = format.colours(codes), np.array(codes.shape[-2::-1])
    sides = size[:dimensions]
    places = coordinates[:, :dimensions].astype(np.float64) * (sides if normalized else 1)
    if addressing == CL.ADDRESS_MIRRORED_REPEAT:
        # The coordinate is mirrored, not the texel: on an edge between two, that picks the other.
        places = np.abs(places - 2 * sides * np.rint(places / (2 * sides)))
    layers = np.rint(coordinates[:, dimensions:]).clip(0, size[dimensions:] - 1).astype(int)

    def fetch(at: Array) -> Array:
        at = _wrapped(at.astype(int), sides, addressing)
        inside = at.clip(0, sides - 1)
        found = colours[tuple(np.hstack([inside, layers]).T[::-1])]
        is_outside = (at != inside).any(-1, keepdims=True)
        outside = border_colour(format) if addressing == CL.ADDRESS_CLAMP else np.nan
        return np.where(is_outside, outside, found)

    if filter == CL.FILTER_NEAREST:
        return fetch(np.floor(places))
    first = np.floor(places - 0.5)
    fraction = places - 0.5 - first
    blend = np.zeros((len(places), 4))
    for corner in itertools.product((0, 1), repeat=dimensions):
        weight = np.where(corner, fraction, 1 - fraction).prod(-1, keepdims=True)
        blend += weight * fetch(first + corner)
    return blend


def _wrapped(at: Array, sides: Array, addressing: int) -> Array:
    """The texels that the addressing mode picks. Two of the modes leave some outside the image."""
    if addressing in (CL.ADDRESS_CLAMP_TO_EDGE, CL.ADDRESS_MIRRORED_REPEAT):
        return np.asarray(at.clip(0, sides - 1))
    if addressing == CL.ADDRESS_REPEAT:
        return np.asarray(at % sides)
    return at
