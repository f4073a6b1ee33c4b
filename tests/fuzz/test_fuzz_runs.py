"""The family on a driver: Oclgrind, which builds quickly and can watch for races."""

import itertools
import re
import shutil
import time
from pathlib import Path

import pytest

from faults import catalogue
from faults.fuzz import barriers_are_dropped, compiler_aborts_on_atomics, when_building

pytestmark = pytest.mark.slow

ON_OCLGRIND = {"driver": "oclgrind"}


def compiler_hangs_on_atomics(api):
    when_building(api, b"atomic_", lambda: time.sleep(1000))


def test_a_failure_is_reduced_to_a_regression_test_and_then_known(clcheck):
    fault = catalogue()["fuzz.members_of_a_union_do_not_overlap"]
    case, faulty = fault.caught_by, {"fault": fault.inject, **ON_OCLGRIND}
    run = clcheck.run(case, "-j", 1, "--out", "first", **faulty)
    result = run.results[case]
    assert (result.fingerprint, result.version) == (("wrong values",), "fuzz 1")
    assert {each.name: each.value for each in result.measures}["lines"] <= 15
    assert re.search(r"1  wrong values, with .*unions.*\n.*/reduced.cl\n$", run.stdout)

    shutil.copy(run.folder / result.attachments[-1], clcheck.folder)
    as_a_file = ("probes.program", "--programs", "reduced.cl", "-j", 1)
    assert list(clcheck.run(*as_a_file, **faulty).statuses.values()) == ["fail"]
    assert list(clcheck.run(*as_a_file, **ON_OCLGRIND).statuses.values()) == ["pass"]

    clcheck("baseline", "first", "--out", "known.toml")
    again = clcheck.run(case, "-j", 1, "--baseline", "known.toml", **faulty)
    assert again.code == 0 and not again.results[case].measures

    other = clcheck.run(case, "--fuzz-without=long", "--baseline", "known.toml", **ON_OCLGRIND)
    assert other.code == 0 and "cannot judge version 1 without long" in other.text


def test_a_crash_is_reduced_and_grouped_by_its_assertion(clcheck):
    flags = ("fuzz.memory.0", "--fuzz-reduce=2", "-j", 1)
    run = clcheck.run(*flags, fault=compiler_aborts_on_atomics, **ON_OCLGRIND)
    result = run.results["fuzz.memory.0"]
    assert result.status == "crash" and result.attachments[-1].endswith("reduced.cl")
    assert "CRASH SIGABRT while building: lower.cpp:#: Assertion `isLegal(atomic)'" in run.stdout


def breaks_the_process_after_a_wrong_result(api):
    """As a stray write into the heap does: the next program meets an error of Python's own."""
    barriers_are_dropped(api)
    builds = itertools.count()

    def break_down():
        if next(builds):
            raise SystemError("unknown opcode")

    when_building(api, b"barrier(", break_down)


def test_an_error_while_reducing_does_not_lose_the_failure(clcheck):
    case, fault = "fuzz.memory.2", breaks_the_process_after_a_wrong_result
    run = clcheck.run(case, "-j", 1, fault=fault, **ON_OCLGRIND)
    result = run.results[case]
    assert (result.status, *result.fingerprint) == ("fail", "wrong values"), result.message
    assert re.search("not reduced: .*unknown opcode", result.message)
    assert "1  wrong values, not reduced" in run.stdout


def test_a_hang_costs_only_its_limit(clcheck):
    flags = ("fuzz.memory.2", "--fuzz-reduce=0", "--fuzz-timeout=1", "-j", 1)
    result = clcheck.run(*flags, fault=compiler_hangs_on_atomics, **ON_OCLGRIND).results[flags[0]]
    assert result.status == "timeout" and result.message.startswith("while building:")


def hangs_but_breaks_the_second_process(api):
    """Each hang ends its process, so the builds are counted in a file."""

    def hang_or_break():
        with Path("builds").open("a") as builds:
            builds.write(".")
            if builds.tell() == 2:
                raise SystemError("unknown opcode")
        time.sleep(1000)

    when_building(api, b"atomic_", hang_or_break)


def test_an_error_while_reducing_does_not_lose_a_hang(clcheck):
    case, fault = "fuzz.memory.2", hangs_but_breaks_the_second_process
    run = clcheck.run(case, "--fuzz-timeout=4", "-j", 1, fault=fault, **ON_OCLGRIND)
    result = run.results[case]
    assert result.status == "timeout", result.message
    assert re.search("not reduced: .*unknown opcode", result.message)


def test_a_hunt_goes_on_until_its_time_is_up(clcheck):
    flags = ("--fuzz-seconds=5", "--fuzz-reduce=0", "--seed=1", "--shard=1/2", "-j", 1)
    run = clcheck.run("fuzz.hunt", *flags, **ON_OCLGRIND)
    hunt = run.results["fuzz.hunt.shard-1"]
    assert hunt.status == "pass" and hunt.seconds >= 5
    merged = clcheck("merge", run.folder, "--partial", "--out", "whole")
    assert f"In shard 1 of the hunt, {hunt.message}" in merged.stdout


def test_oclgrind_sees_no_race_but_in_the_control(clcheck):
    def reports(*cases, **more):
        watched = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNIFORM_WRITES": "1"}
        run = clcheck.run(*cases, "--fuzz-reduce=0", "-j", 1, env=watched, **ON_OCLGRIND, **more)
        assert list(run.statuses.values()).count("pass") >= len(cases) - 1
        output = "".join(each.output for each in run.results.values())
        return set(re.findall(r"data race|divergence|Invalid (?:read|write)", output))

    assert reports("fuzz.memory", "fuzz.barriers", "fuzz.pointers", "fuzz.matrix") == set()
    assert reports("fuzz.memory.2", fault=barriers_are_dropped) == {"data race"}


def test_an_unknown_feature_is_refused(clcheck):
    run = clcheck("run", "fuzz", "--fuzz-without", "barriers,loop")
    assert run.code == 2 and "'loop' is no feature" in run.text
