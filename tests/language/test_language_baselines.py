"""The smoke level on other drivers. test_scripts.py runs the quick one on the embedded driver."""

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["pocl", "pocl7", "oclgrind", "rusticl"])
def test_the_smoke_level_holds_the_baseline(clcheck, name):
    run = clcheck.holds_baseline("language", "--level=smoke", "-j", 1, driver=name)
    assert list(run.statuses.values()).count("pass") > 25
