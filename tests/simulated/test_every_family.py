"""The smoke level of every family finds no new fault in a correct device of another kind."""

import pytest

from clcheck import Verdict
from simulated.numbers import EVERY_DEVICE

pytestmark = pytest.mark.slow

# These devices differ from the driver only for some families. probes.api is left out for all:
# test_api_families.py runs it whole.
ALTERED = {
    "rough_mad": ("-x", "probes.api", "-x", "language", "-x", "fuzz"),
    "negative_sign_of_nan": ("probes.math",),
    "least_halves": ("probes.math",),
}


@pytest.mark.parametrize("name", EVERY_DEVICE)
def test_nothing_is_unexpected(clcheck, name):
    flags = ("--level=smoke", "--soft-sharing", "--gl=egl", "-j", 1)
    selection = ALTERED.get(name, ("-x", "probes.api"))
    run = clcheck.run_with_baseline(*selection, *flags, simulate=EVERY_DEVICE[name], driver="intel")
    assert not [id for id, each in run.results.items() if each.verdict is Verdict.UNEXPECTED]
    assert list(run.statuses.values()).count("pass") > min(100, len(run.results) // 2)
