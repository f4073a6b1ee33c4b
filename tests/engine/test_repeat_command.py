"""The command that a result prints comes to the same verdict on the same device."""

import shlex

import pytest

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
FLAGS = """
import argparse, enum
class Mode(enum.Enum): FAST = "fast"
def clcheck_options(options):
    options.add("--cflags")
    options.add("--mask", type=lambda text: int(text, 16))
    options.add("--mode", type=Mode)
    options.add("--pair", type=lambda text: tuple(text.split("x")), action="append")
    options.add("--point", nargs=2, type=float, action="append")
    options.add("-q", action="store_true", affects_results=False)
    options.add("--salt", type=lambda text: os.getpid() if text == "any" else int(text))
    options.add("-l", "--loud", action="count")
    options.add("--maybe", nargs="?", const="yes")
    options.add("--cache", action=argparse.BooleanOptionalAction)
@case("a")
def a(rig):
    names = "cflags mask mode pair point loud maybe cache salt seed level".split()
    raise Failure([getattr(rig.config.option, name) for name in names])
"""


def repeat(clcheck, result, **more):
    return clcheck(*shlex.split(result.command)[1:], **more)


def test_every_kind_of_flag_is_repeated_as_it_was_meant(given):
    clcheck = given(FLAGS)
    flags = "--cflags=-w --mask ff --mode fast --pair 1x2 --pair 3x4 --point 1 -2 --point 3 4 "
    flags += "--salt any -ql -lj1 --seed 1 --maybe --no-cache --seed 7 --level full"
    run = clcheck.run("s", "good", *flags.split())
    first = run.results["s.a"]
    assert first.command in run.stdout
    again = repeat(clcheck, first)
    assert again.statuses == {"s.a": "fail"} and again.folder != run.folder
    assert again.results["s.a"].message == first.message
    assert again.results["s.a"].command == first.command


@pytest.mark.parametrize(
    "id, verdict", [("bad.skips", "required"), ("good.n0", "improved"), ("bad.fails", "known")]
)
def test_it_comes_to_the_same_verdict(clcheck, id, verdict):
    (clcheck.folder / "b.csv").write_text("good.n0,Fail\nbad.fails,Fail\n")
    first = clcheck.run(id, "bad.skips", "--require", "bad.s*", "--baseline", "b.csv").results[id]
    again = repeat(clcheck, first)
    assert first.verdict == again.results[id].verdict == verdict
    assert first.message in again.stdout


@pytest.mark.slow
def test_it_runs_on_no_other_device(clcheck):
    first = clcheck.run("bad.fails", "--device", 1, env=TWO_DEVICES).results["bad.fails"]
    assert repeat(clcheck, first, env=TWO_DEVICES).results["bad.fails"].command == first.command
    elsewhere = repeat(clcheck, first, env={"POCL_DEVICES": "basic pthread"})
    assert (elsewhere.code, "there is no device" in elsewhere.text) == (3, True)
