"""Each addressing mode and filter, with both sorts of coordinate."""

import numpy as np

from clcheck import CL, Handle, Rig, compiler, device_version, expect_close, images
from clcheck.kit.images import KINDS, Format, sample
from clcheck_probes.api import kit

family = kit.area("samplers", images(), compiler(), section="C#addressing-and-filter-modes")

_SIZE = np.array([8, 4])  # powers of two keep normalized coordinates exact
_MODES = ("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat")
# The specification gives a filter no precision. A wrong texel or weight is off by far more.
_TOLERANCES: dict[int, float] = {CL.FILTER_NEAREST: 1e-6, CL.FILTER_LINEAR: 1 / 64}


def _expect_samples(rig: Rig, sampler: Handle, normalized: bool, mode: int, filter: int) -> None:
    kind, format = KINDS["2d"], Format(CL.RGBA, CL.UNORM_INT8)
    stored = rig.random("uchar", (*_SIZE[::-1], 4))
    low, high = (np.ones(2, int), _SIZE - 1) if mode == CL.ADDRESS_NONE else (-2 * _SIZE, 3 * _SIZE)
    # Odd eighths of a texel: no rounding of a coordinate can reach a neighbour.
    places = (2 * rig.rng.integers(4 * low, 4 * high, (512, 2)) + 1) / 8
    places = (places / _SIZE if normalized else places).astype(np.float32)
    expected = sample(kind, format, stored, places, normalized, mode, filter).astype(np.float32)
    image = rig.cl.image(kind.mem_type, format, _SIZE.tolist(), stored, flags=CL.MEM_READ_ONLY)
    output, program = rig.cl.output(expected), rig.cl.build(kit.source("sample.cl"))
    kernel = rig.cl.kernel(program, "sample", output, image, sampler, rig.cl.buffer(places))
    rig.cl.launch(kernel, len(places))
    expect_close(rig.cl.read(output, expected), expected, _TOLERANCES[filter], "sampled colours")


@family.case(
    "{coordinates}.{mode}.{filter}",
    coordinates=["normalized", "unnormalized"],
    mode=_MODES,
    filter=["nearest", "linear"],
    where=lambda coordinates, mode, filter: coordinates == "normalized" or "repeat" not in mode,
    group="all",
)
def samples(rig: Rig, coordinates: str, mode: str, filter: str) -> None:
    """A sampler argument addresses and filters by the specification's formulas."""
    normalized = coordinates == "normalized"
    state = getattr(CL, f"ADDRESS_{mode.upper()}"), getattr(CL, f"FILTER_{filter.upper()}")
    _expect_samples(rig, rig.cl.sampler(normalized, *state), normalized, *state)


@family.case(
    "defaults",
    needs=[device_version("2.0")],
    group="all",
    section="API#clCreateSamplerWithProperties",
)
def has_defaults(rig: Rig) -> None:
    """With NULL properties a sampler is normalized, clamps, and takes the nearest texel."""
    sampler = rig.call.clCreateSamplerWithProperties(rig.cl.handle, None)
    _expect_samples(rig, sampler, True, CL.ADDRESS_CLAMP, CL.FILTER_NEAREST)
