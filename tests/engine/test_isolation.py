"""Whatever the driver does, one case is lost, with its log."""

import signal
import time
from pathlib import Path

import pytest
from junitparser import JUnitXml

from clcheck import Run

# Families run in the order of their names, so the good cases come after these.
DEATHS = {"segfault": "SIGSEGV", "abort": "SIGABRT", "exit": "exited with code 0"}


def alive(pid):
    try:
        return "State:\tZ" not in Path("/proc", pid, "status").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("driver", ["embedded", "intel"])
def test_a_death_costs_one_case(clcheck, driver):
    run = clcheck.run("dies", "good", "-j", 1, "--native-stacks", 1, driver=driver)
    assert run.code == 1
    assert list(run.statuses.values()) == ["crash"] * 3 + ["pass"] * 6
    for how, cause in DEATHS.items():
        result = run.results[f"dies.{how}"]
        assert cause in result.message
        assert "stdout of C, never flushed; stderr" in result.output
        assert "in dies_after_compiling" in result.output


def test_a_hang_with_the_gil_is_a_timeout_and_its_victim_runs_again(clcheck):
    run = clcheck.run("bad.fails", "flow.hangs", "flow.victim", "-j", 3, "--timeout", 4)
    assert run.statuses == {"bad.fails": "fail", "flow.hangs": "timeout", "flow.victim": "warn"}
    assert "in hangs" in run.results["flow.hangs"].output
    assert (clcheck.folder / "ran").read_text().split() == ["flow.victim"] * 2
    assert "beside a hang: fail, the device is busy" in run.results["flow.victim"].message
    assert "  flow.victim: warn" in run.stdout.partition("ran again alone")[2]


def test_output_is_capped_and_stays_with_its_case(clcheck):
    results = clcheck.run("flow.floods", "good", "-j", 1).results
    flood = results.pop("flow.floods").output
    assert flood.startswith("HEAD") and flood.endswith("TAIL") and len(flood) < 40_000
    assert "bytes left out" in flood
    assert [result.output for result in results.values()] == [""] * 6


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_lost_device_stops_the_run_with_its_results(clcheck, jobs):
    run = clcheck.run("bad.warns", "flow.kills_device", "tells.company.alone", "-j", jobs)
    assert run.code == 3
    assert "no longer works after flow.kills_device" in run.text
    assert run.statuses["flow.kills_device"] == "crash"
    assert "tells.company.alone" not in run.statuses
    assert (run.folder / "junit.xml").exists()


def test_a_crash_at_start_up(clcheck):
    run = clcheck.run("flow.breaks_start_up", "flow.then_starts_up", "-j", 1)
    assert run.statuses == {"flow.breaks_start_up": "pass", "flow.then_starts_up": "crash"}
    again = clcheck.run("good")
    assert again.code == 3
    assert "SIGABRT" in again.text and "the driver's last line" in again.text


def test_a_crash_at_tear_down(clcheck):
    run = clcheck.run("flow.bomb", "good.n0", "-j", 1)
    assert run.statuses == {
        "clcheck.tear_down": "crash",
        "flow.bomb.fresh": "crash",
        "flow.bomb.shared": "pass",
        "good.n0": "pass",
    }
    assert "flow.bomb.shared" in run.results["clcheck.tear_down"].previous


@pytest.mark.parametrize(
    "wrap", [[], ["--wrap", "sh -c '\"$@\"; true' sh"]], ids=["bare", "wrapped"]
)
def test_no_worker_outlives_sigkill(blocked, wrap):
    run, pids = blocked("flow.blocks", *wrap)
    run.kill()
    run.wait()
    deadline = time.monotonic() + 30
    while any(map(alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(map(alive, pids))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_valid_reports(clcheck, blocked, number):
    run, pids = blocked("bad.warns", "flow.blocks")
    run.send_signal(number)
    assert run.wait() == 130
    assert not alive(pids[0])
    (suite,) = JUnitXml.fromfile(clcheck.folder / "results/junit.xml")
    outcomes = {case.name: [type(each).__name__ for each in case.result] for case in suite}
    assert (outcomes, suite.errors) == ({"incomplete": ["Error"], "warns": []}, 1)
    assert number.name in Run.load(clcheck.folder / "results").stopped
