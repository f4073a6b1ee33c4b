"""Each addressing mode and filter, with both sorts of coordinate."""

import itertools

import numpy as np

from clcheck import CL, Array, Handle, Rig, compiler, device_version, expect_close, images
from clcheck_probes.api import kit

family = kit.area("samplers", images(), compiler())

_SIZE = np.array([8, 4])  # powers of two keep normalized coordinates exact
_MODES = ("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat")
# The specification gives a filter no precision. A wrong texel or weight is off by far more.
_TOLERANCES = {"nearest": 1e-6, "linear": 1 / 64}


def _fetch(texels: Array, at: Array, mode: str) -> Array:
    size = np.array(texels.shape[1::-1])
    if mode == "repeat":
        at = at % size
    elif mode == "mirrored_repeat":
        at = np.minimum(at % (2 * size), ~at % (2 * size))
    x, y = at.clip(0, size - 1).T
    border = (mode == "clamp") & ((at < 0) | (at >= size)).any(-1, keepdims=True)
    return np.where(border, 0, texels[y, x])


def sample(texels: Array, places: Array, mode: str, filter: str) -> Array:
    """The colours at unnormalized (x, y) places of an RGBA image."""
    if filter == "nearest":
        return _fetch(texels, np.floor(places).astype(int), mode)
    first = np.floor(places - 0.5).astype(int)
    weight = places - 0.5 - first
    colours = np.zeros((len(places), 4))
    for corner in itertools.product((0, 1), repeat=2):
        share = np.where(corner, weight, 1 - weight).prod(-1, keepdims=True)
        colours += share * _fetch(texels, first + corner, mode)
    return colours


def _expect_samples(rig: Rig, sampler: Handle, normalized: bool, mode: str, filter: str) -> None:
    stored = rig.random("uchar", (*_SIZE[::-1], 4))
    low, high = (np.ones(2, int), _SIZE - 1) if mode == "none" else (-2 * _SIZE, 3 * _SIZE)
    # Odd eighths of a texel: no rounding of a coordinate can reach a neighbour.
    places = (2 * rig.rng.integers(4 * low, 4 * high, (512, 2)) + 1) / 8
    expected = sample(stored / 255, places, mode, filter).astype(np.float32)
    format, flags = (CL.RGBA, CL.UNORM_INT8), CL.MEM_READ_ONLY
    image = rig.cl.image(CL.MEM_OBJECT_IMAGE2D, format, _SIZE.tolist(), stored, flags=flags)
    given = rig.cl.buffer((places / _SIZE if normalized else places).astype(np.float32))
    output, program = rig.cl.output(expected), rig.cl.build(kit.source("sample.cl"))
    rig.cl.launch(rig.cl.kernel(program, "sample", output, image, sampler, given), len(places))
    expect_close(rig.cl.read(output, expected), expected, _TOLERANCES[filter], "sampled colours")


@family.case(
    "{coordinates}.{mode}.{filter}",
    coordinates=["normalized", "unnormalized"],
    mode=_MODES,
    filter=_TOLERANCES,
    where=lambda coordinates, mode, filter: coordinates == "normalized" or "repeat" not in mode,
    group="all",
)
def samples(rig: Rig, coordinates: str, mode: str, filter: str) -> None:
    """A sampler argument addresses and filters by the specification's formulas."""
    normalized = coordinates == "normalized"
    state = getattr(CL, f"ADDRESS_{mode.upper()}"), getattr(CL, f"FILTER_{filter.upper()}")
    _expect_samples(rig, rig.cl.sampler(normalized, *state), normalized, mode, filter)


@family.case("defaults", needs=[device_version("2.0")], group="all")
def has_defaults(rig: Rig) -> None:
    """With NULL properties a sampler is normalized, clamps, and takes the nearest texel."""
    sampler = rig.call.clCreateSamplerWithProperties(rig.cl.handle, None)
    _expect_samples(rig, sampler, True, "clamp", "nearest")
