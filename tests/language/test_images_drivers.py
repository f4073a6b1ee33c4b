"""The image cases on real drivers."""

import re

import pytest

pytestmark = pytest.mark.slow

LAYERS = "language.images.layer.2d_array.rounding"


def test_a_layer_that_rounds_ties_up_is_found(clcheck):
    result = clcheck.run(LAYERS, "-j", 1).results[LAYERS]
    assert "unnormalized: ties" in result.fingerprint
    assert "unnormalized: fractions" not in result.fingerprint


def test_oclgrind_finds_nothing_undefined(clcheck):
    cases = [
        LAYERS,
        "language.images.write.3d.write_only",
        "language.images.arguments.mixed",
        "language.printf.text.flow",
    ]
    run = clcheck.run(*cases, "--in-process", driver="oclgrind", env={"OCLGRIND_DATA_RACES": "1"})
    assert run.statuses == dict.fromkeys(cases, "pass")
    assert not re.search("Invalid (read|write)|data race", run.text)


def test_the_least_device_is_not_blamed(clcheck):
    cases = ["language.images.long_sides.3d.read_only", "language.images.sample.2d.unnormalized"]
    run = clcheck.run(*cases, "-j", 1, simulate="embedded_1_2")
    assert [run.statuses[case] for case in cases] == ["skip", "pass"]
