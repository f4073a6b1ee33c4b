"""The plugin's own tests. Install it and clcheck[testing], then: CLCHECK_TEST_ICD=LIBRARY pytest"""

import pytest

from clcheck.testing import redefine

pytest_plugins = ["clcheck.testing.fixtures"]

CASE = "acme.popcount.uint"


def test_a_correct_driver_passes(clcheck):
    run = clcheck.run(CASE)
    assert run.statuses == {CASE: "pass"}, run.text


def popcount_misses_the_top_bit(api):
    redefine(api, "popcount", "uint FAULTY(uint x) { return popcount(x & 0x7fffffffu); }")


def test_a_faulty_driver_fails(clcheck):
    run = clcheck.run(CASE, fault=popcount_misses_the_top_bit)
    assert run.statuses == {CASE: "fail"}, run.text
    # A fault that does not compile would fail the case too.
    assert "of 4096 wrong" in run.results[CASE].message


@pytest.mark.parametrize("device", ["embedded_1_2", "small_work_items"])
def test_a_correct_device_of_another_kind_is_not_blamed(clcheck, device):
    run = clcheck.run(CASE, simulate=device)
    assert run.statuses == {CASE: "pass"}, run.text


def test_a_device_without_a_compiler_skips(clcheck):
    assert clcheck.run(CASE, simulate="no_compiler").statuses == {CASE: "skip"}
