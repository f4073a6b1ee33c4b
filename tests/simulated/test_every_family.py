"""The smoke level of every family finds no new fault in a correct device of another kind."""

import pytest

from clcheck import Verdict
from simulated.test_numbers import LACKS


@pytest.mark.parametrize("name", LACKS)
def test_nothing_is_unexpected(clcheck, name):
    flags = ("--level=smoke", "--soft-sharing", "--gl=egl", "--simulate", name, "-j", 1)
    # test_api_families.py runs those families whole.
    run = clcheck.install("simulated").run_with_baseline(*flags, "-x", "probes.api", driver="intel")
    assert not [id for id, each in run.results.items() if each.verdict is Verdict.UNEXPECTED]
    assert list(run.statuses.values()).count("pass") > 100
