"""A plugin brings a second API through the hooks alone."""

from zlib import crc32

import pytest

from clcheck import Run
from harness import library

pytestmark = pytest.mark.slow

# Its "slow" binding does not open, and of the other's three devices only the last shares.
TOY = """
from dataclasses import replace

def probe(bench):
    trial = bench.device.interop("toy")
    if os.environ.get("TOY_DIES"):
        segfault()
    if trial.binding == "slow":
        return InteropDevice(problem="no library")
    shares = trial.index == 2 and not os.environ.get("TOY_IS_FOREIGN")

    return replace(trial, renderer="Toy", shares=shares, problem="another UUID", device_count=3)

def clcheck_interops():
    yield Interop("toy", "Toy", probe, bindings=["slow", "fast"])

def clcheck_worker_started(bench):
    os.environ["TOY_DEVICE"] = str(bench.device.interop("toy").index)

def clcheck_provide(name, bench):
    return contextlib.nullcontext(int(os.environ["TOY_DEVICE"])) if name == "toy" else None

@case("shares.{n}", n=range(4), needs=[shares_with("toy")], group="toy")
def shares(rig, n): expect_equal(rig.resource("toy"), 2)

case("draws", needs=[opengl()])(passes)
case("plain")(passes)
case("orphan", needs=[shares_with("other")])(passes)
"""


@pytest.fixture
def toy(given):
    return given(TOY)


def properties(run):
    return Run.load(run.folder).header.suites[0].properties


def test_the_device_that_shares_is_found_and_recorded(toy):
    run = toy.run("s.shares.0", "s.orphan")
    assert run.statuses == {"s.shares.0": "pass", "s.orphan": "skip"}, run.text
    assert "no plugin brings that API" in run.results["s.orphan"].message
    assert properties(run)["interop.toy"] == "fast, device 2: Toy"
    assert "gl" not in properties(run)
    assert "TOY through fast, device 2: Toy" in run.text


def test_it_is_listed_with_the_devices(toy):
    listing = toy("devices", "--icd", library("embedded")).stdout
    assert "Toy sharing     yes, through fast with Toy" in listing


def test_it_is_tried_only_if_a_case_needs_it(toy):
    run = toy.run("s.plain", env={"TOY_DIES": "1"})
    assert (run.code, run.statuses) == (0, {"s.plain": "pass"})


def test_a_skip_says_what_was_tried(toy):
    run = toy.run("s.shares.0", env={"TOY_IS_FOREIGN": "1"})
    reason = "needs a toy device to share with: slow: no library; fast: another UUID"
    assert run.results["s.shares.0"].message == reason


def test_a_trial_that_dies_fails_the_run(toy):
    run = toy.run("s.shares.0", env={"TOY_DIES": "1"})
    assert run.statuses == {"clcheck.toy_set_up": "crash", "s.shares.0": "skip"}
    assert (run.code, Run.load(run.folder).stopped) == (1, "")


def test_shards_that_need_different_apis_merge(toy):
    count = next(
        count
        for count in range(2, 9)
        if crc32(b"s.toy") % count != crc32(b"s.draws") % count  # as shards are chosen
    )
    folders = [f"shard{number}" for number in range(1, count + 1)]
    for number, folder in enumerate(folders, 1):
        toy.run("s", "--shard", f"{number}/{count}", "--out", folder, "--gl=egl")
    merged = toy("merge", *folders, "--out", "whole")
    assert merged.code == 0, merged.text
    assert {"gl", "interop.toy"} <= properties(merged).keys()


@pytest.mark.parametrize(
    ("hook", "code", "words"),
    [
        ("interops(): return Interop('x', 'X', id)", 3, "in clcheck_interops: TypeError"),
        ("interops(): yield Interop('x', 'X', id, lambda d: 1 / 0)", 3, "X failed in cannot_share"),
        ("interops(): yield Interop('x', 'X', lambda bench: None)", 1, "not an InteropDevice"),
        ("describe_device(): return 'B0'", 3, "expected Mapping or None as its answer, got str"),
    ],
)
def test_a_plugins_mistake_is_told_as_one(given, hook, code, words):
    run = given(f"def clcheck_{hook}\ncase('a', needs=[shares_with('x')])(passes)").run("s")
    if code == 1:
        result = run.results["clcheck.x_set_up"]
        assert (result.status, words in result.output) == ("error", True)
    else:
        assert words in run.text and "Traceback" not in run.text
    assert run.code == code
