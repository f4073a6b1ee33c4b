"""The smoke level of every family finds no new fault in a correct device of another kind."""

import pytest

from clcheck import Verdict
from clcheck.testing import SIMULATED_DEVICES
from simulated.numbers import EVERY_DEVICE

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", EVERY_DEVICE)
def test_nothing_is_unexpected(clcheck, name):
    flags = ("--level=smoke", "--soft-sharing", "--gl=egl", "-j", 1)
    if name not in SIMULATED_DEVICES:  # the others alter the kernels of probes.math alone
        flags += ("-x", "language", "-x", "fuzz")
    # test_api_families.py runs those families whole.
    run = clcheck.run_with_baseline(
        *flags, "-x", "probes.api", simulate=EVERY_DEVICE[name], driver="intel"
    )
    assert not [id for id, each in run.results.items() if each.verdict is Verdict.UNEXPECTED]
    assert list(run.statuses.values()).count("pass") > 100
