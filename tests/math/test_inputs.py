"""What the arguments cover."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck.kit.numerics import bits_of
from clcheck.kit.types import DOUBLE, FLOAT, HALF, TYPES
from clcheck_probes.math import inputs
from clcheck_probes.math.catalogue import FUNCTIONS, REAL_FUNCTIONS
from clcheck_probes.math.integers import INTEGER_FUNCTIONS
from clcheck_probes.math.sizes import BLOCK, RUN, SLICES, STEP

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

INTEGERS = {function.name: function for function in INTEGER_FUNCTIONS}
CASES = [(f, scalar) for f in FUNCTIONS for scalar in f.types]


def joined(blocks):
    return [np.concatenate(column) for column in zip(*blocks, strict=True)]


def drawn(function, scalar, samples=9216):
    return joined(inputs.blocks(function, scalar, np.random.default_rng(0), samples))


def tuples(*columns):
    return set(zip(*(bits_of(column).tolist() for column in columns), strict=True))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(CASES), st.integers(0, 2**32), st.integers(1, 4000))
def test_blocks_fit_the_kernel(case, seed, samples):
    function, scalar = case
    rng = np.random.default_rng(seed)
    blocks = inputs.blocks(function, scalar, rng, samples)
    for args in itertools.chain(blocks, inputs.every_value(function, scalar, rng)):
        for arg, parameter in zip(args, function.parameters(scalar), strict=True):
            assert (arg.dtype, len(arg)) == (parameter.type.dtype, len(args[0]))
            assert len(arg) % STEP == 0
            runs = bits_of(arg).reshape(-1, RUN)
            assert not parameter.stays_scalar or (runs == runs[:, :1]).all()


def test_blocks_stay_small_however_many_samples_are_taken():
    blocks = inputs.blocks(REAL_FUNCTIONS["exp"], FLOAT, np.random.default_rng(0), 10**15)
    assert max(len(x) for (x,) in itertools.islice(blocks, 4)) == BLOCK


@pytest.mark.parametrize("scalar", [HALF, FLOAT, DOUBLE], ids=lambda scalar: scalar.name)
def test_every_binade_is_sampled_with_both_signs(scalar):
    (x,) = drawn(REAL_FUNCTIONS["cbrt"], scalar)
    binades = set(range(scalar.ulp_exponents[0] + 1, scalar.finfo.maxexp + 1))
    for side in (x > 0, x < 0):
        assert set(np.frexp(x[side & np.isfinite(x)])[1].tolist()) == binades


def test_every_pair_of_edge_values_is_tried():
    values = bits_of(inputs.edge_values(FLOAT)).tolist()
    assert {0, 0x80000000, 1, 0x7F800000, 0xFF800000, 0x7FC00000, 0x7F7FFFFF} <= set(values)
    assert set(itertools.product(values, values)) <= tuples(*drawn(REAL_FUNCTIONS["pow"], FLOAT))


def test_arguments_at_which_drivers_have_failed_are_tried():
    assert float.fromhex("-0x1.17d95cp+5") in drawn(REAL_FUNCTIONS["tgamma"], FLOAT)[0]
    assert tuples(*np.array([[2.0], [3.0]])) <= tuples(*drawn(REAL_FUNCTIONS["powr"], DOUBLE))
    assert (1, 2**64 - 1, 0) in tuples(*drawn(INTEGERS["mad_sat"], TYPES["long"]))


def test_the_hardest_argument_to_reduce_is_tried():
    assert 6381956970095103 * 2.0**797 in abs(drawn(REAL_FUNCTIONS["cos"], DOUBLE)[0])


def test_the_full_level_has_every_half_and_every_pair_of_chars():
    rng = np.random.default_rng(0)
    for x in joined(inputs.every_value(REAL_FUNCTIONS["atan2"], HALF, rng)):
        assert len(set(bits_of(x[~np.isnan(x)]).tolist())) == 2**16 - 2046
    assert len(tuples(*joined(inputs.every_value(INTEGERS["hadd"], TYPES["char"], rng)))) == 2**16


def test_the_slices_hold_every_float():
    starts = [start for index in range(SLICES) for start in inputs.slice_starts(index)]
    assert sorted(starts) == list(range(0, 2**32, BLOCK))
    (first,) = next(inputs.float_slice(1))
    assert (bits_of(first) == np.arange(BLOCK, 2 * BLOCK)).all()
