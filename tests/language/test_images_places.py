"""The places that are sampled are ones at which the specification fixes the result."""

from types import SimpleNamespace

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from clcheck import CL
from clcheck.kit.images import Format, sample
from clcheck_language.images.conversions import allowed_half_reads
from clcheck_language.images.samplers import SAMPLERS, places_by_region
from clcheck_language.images.targets import TARGETS, every_texel

FORMAT = Format(CL.RGBA, CL.UNORM_INT8)
targets = st.sampled_from([each for each in TARGETS if not (each.is_buffer or each.depth)])
sides = st.tuples(*[st.integers(1, 9)] * 3)


@given(targets, st.sampled_from(SAMPLERS), sides, st.sampled_from([-1, 1]))
def test_results_are_defined_and_survive_8_bit_coordinates(target, sampler, sides, direction):
    size, dimensions = target.size(*sides), target.kind.dimensions
    assume(not (sampler.is_linear and sampler.addressing == "none" and 1 in size[:dimensions]))
    rng = np.random.default_rng(0)
    codes = rng.integers(256, size=(*size[::-1], 4), dtype=np.uint8)
    regions = places_by_region(SimpleNamespace(rng=rng), sampler, target, size)
    places = np.vstack(list(regions.values()))

    def colours(places):
        coordinates = sampler.coordinates_of(places, target, size)
        return sample(target.kind, FORMAT, codes, coordinates, *sampler.state)

    assert not np.isnan(colours(places)).any()
    if not sampler.is_exact:
        error = np.where(np.arange(len(size)) < dimensions, direction / 256, 0)
        assert abs(colours(places + error) - colours(places)).max() <= sampler.is_linear / 64


def test_texels_come_in_the_order_of_memory():
    assert every_texel((2, 1, 2)).tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]


def test_a_half_may_be_one_step_off_but_not_at_the_ends():
    codes = np.array([[0, 51, 128, 255]], np.uint8)
    allowed = allowed_half_reads(FORMAT, codes, SimpleNamespace(profile="FULL_PROFILE"))
    nearest = (codes / 255).astype(np.float16).view(np.uint16)

    def rejected(steps):
        return allowed.rejects((nearest + np.uint16(steps)).view(np.float16))[0].tolist()

    assert rejected(0) == [False] * 4
    assert rejected(1) == [True, False, False, True]
    assert rejected(2) == [True] * 4
