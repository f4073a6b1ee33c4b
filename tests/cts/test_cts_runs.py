"""The real command on suite.c, which pretends each thing that the Khronos binaries do."""

import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import library

pytestmark = pytest.mark.slow

CONVERSIONS = [f"cts.conversions.int_{each}" for each in ("float", "char", "long")]
SUITES = ["api", "cl_khr_command_buffer", "gl", "old", "spir", "thread_dimensions"]
BASELINE = """
[[bug]]
reason = "Known."
[bug.cases]
"cts.api.negative_wrong" = ["ERROR: got # at #! (CL_INVALID_VALUE)"]
"cts.api.crashes_late" = ["CRASH SIGABRT"]
"""
# The number is that of a way in docs/families/cts.md.
OUTCOMES = [
    ("api.good", "pass", ""),
    ("api.noisy", "pass", ""),
    ("api.forks", "pass", ""),
    ("api.sleepless", "pass", ""),
    ("api.a_b", "pass", ""),
    ("api.a_b-2", "pass", ""),
    ("non_uniform_work_group.first", "pass", ""),
    ("spir.basic", "pass", ""),
    ("spir.broken", "fail", ""),
    ("api.wrong", "fail", "CL_INVALID_VALUE"),  # 1
    ("api.skips", "skip", "skipped itself"),  # 1
    ("api.too_new", "skip", "requires at least OpenCL version 9.0"),  # 1
    ("cl_khr_command_buffer.first", "skip", "version 0.9.8 is required"),  # 2, 6
    ("cl_khr_command_buffer.second", "skip", "gave no reason"),  # 2
    ("api.usage", "error", "does not take these arguments"),  # 3
    ("api.returns_success", "skip", "passed, but printed: cl_acme_x is not supported"),  # 4
    ("api.gives_up", "skip", "Test can not run"),  # 4
    ("api.leaves_out", "warn", "left something out: cl_acme_x is not supported"),  # 4
    ("api.leaves_a_type", "warn", "skipping half tests"),  # 4
    ("api.only_half", "skip", "skipping half tests"),  # 4
    ("conversions.int_char", "error", "does not take these arguments"),  # 5
    ("conversions.int_long", "skip", "without converting anything"),  # 5
    ("gl.redirect_buffers", "skip", "interop is not supported"),  # 7
    ("spir.absent", "skip", "cl_khr_spir is not supported"),  # 7
    ("api.last_finish_fails", "fail", "clFinish failed: CL_OUT_OF_RESOURCES"),  # 8
    ("api.wimpy_anyway", "warn", "wimpy mode, which clcheck did not ask for"),  # 9
    ("conversions.int_float", "warn", "passed in wimpy mode"),  # 9
    ("api.only_in_file", "error", "lacks 'only_in_file passed'"),
    ("api.crashes", "crash", "test_api was killed by SIGSEGV"),
    ("api.crashes_late", "crash", "SIGABRT"),
    ("api.exits", "crash", "exited with code 0 before it gave a result"),
    ("api.leaks", "crash", "exited with code 23 after"),
    ("api.other_device", "error", "it ran on Other (Acme, OpenCL 1.2), and not on"),
    ("api.other_device_crashes", "error", "it ran on Other"),
    ("api.no_device", "error", "before it had a device: ERROR: clGetDeviceIDs failed"),
    ("old.list", "error", "--list failed"),
]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def eventually(condition):
    end = time.monotonic() + 120
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)
    return condition()


def have_ended(pids):
    assert len(pids) == 2
    return eventually(lambda: not any(map(is_alive, pids)))


def pids_in(result):
    return result.output.partition("processes ")[2].split()[:2]


def test_outcomes_at_the_quick_level(clcheck, build):
    (clcheck.folder / "known.toml").write_text(BASELINE)
    run = clcheck.run(
        *(f"cts.{each}" for each in SUITES),
        *CONVERSIONS,
        "cts.non_uniform_work_group.first",
        *("-x", "*.hangs", "--cts", build, "-j", 1, "--baseline", "known.toml"),
        env={"CL_WIMPY_MODE": "1", "CL_DEVICE_INDEX": "9"},
    )
    results = {id.removeprefix("cts."): result for id, result in run.results.items()}
    for id, status, said in OUTCOMES:
        assert (id, results[id].status) == (id, status), results[id].message
        assert said in results[id].message, id
    assert run.code == 1
    assert "thread_dimensions.full_1d" not in results
    assert "last words" in results["api.crashes"].output
    assert results["api.crashes"].fingerprint == ("CRASH SIGSEGV",)
    assert not results["api.crashes"].calls
    assert results["api.negative_wrong"].harm == "invalid"
    assert results["api.negative_wrong"].verdict == results["api.crashes_late"].verdict == "known"
    assert have_ended(pids_in(results["api.forks"]))
    assert ElementTree.parse(run.folder / "junit.xml").find(".//testcase/failure") is not None

    command = results["api.wrong"].message.partition("without clcheck: ")[2]
    again = subprocess.run(command, shell=True, cwd=clcheck.folder, capture_output=True, text=True)
    assert str(library("embedded")) in command
    assert "wrong FAILED" in again.stdout


def test_the_full_level_and_a_retry(clcheck, build):
    (flake := clcheck.folder / "flake").touch()
    run = clcheck.run(
        *("cts.image_streams", "cts.thread_dimensions", "cts.api.flaky", CONVERSIONS[0]),
        *("--cts", build, "-j", 1, "--level", "full", "--retries", 1),
        env={"FLAKE": str(flake), "CL_WIMPY_MODE": "1"},
    )
    assert run.results.pop("cts.api.flaky").verdict == "flaky"
    assert set(run.statuses.values()) == {"pass"}, run.text
    assert len(run.results) == 7 + 2 + 1
    assert not any(result.message for result in run.results.values())


def test_a_hang_is_a_timeout_and_leaves_no_process(clcheck, build):
    pids = clcheck.folder / "pids"
    run = clcheck.run(
        "cts.api.hangs", "--cts", build, "--timeout", 3, "-j", 1, env={"PIDS": str(pids)}
    )
    (result,) = run.results.values()
    assert (result.status, result.fingerprint) == ("timeout", ("TIMEOUT",))
    assert "test_api did not finish within 3 s\nwithout clcheck: " in result.message
    assert not pids.exists() or have_ended(pids.read_text().split())


def test_no_process_outlives_a_killed_run(clcheck, build):
    pids = clcheck.folder / "pids"
    words = ["run", "cts.api.hangs", "--cts", build, "-j", 1, "--icd", library("embedded")]
    environment = clcheck.environment | {"PIDS": str(pids)}
    with subprocess.Popen(clcheck.command(*words), cwd=clcheck.folder, env=environment) as run:
        has_begun = eventually(lambda: pids.exists() and pids.read_text())
        run.kill()
    assert has_begun
    assert have_ended(pids.read_text().split())


def test_an_emulation_is_not_claimed(clcheck, build):
    run = clcheck.run("cts.api.good", "--cts", build, "--soft-sharing", "-j", 1)
    assert run.statuses == {"cts.api.good": "skip"}
    assert "without [emulated sharing]" in run.results["cts.api.good"].message


def test_without_icd_the_device_is_found_among_other_platforms(clcheck, build):
    (vendors := clcheck.folder / "vendors").mkdir()
    (vendors / "pocl.icd").write_text(f"{library('pocl')}\n")
    (build_of_one := clcheck.folder / "bin").mkdir()
    for suite in ("api", "non_uniform_work_group"):
        (build_of_one / f"test_{suite}").symlink_to(build / "suite")
    variables = {"OCL_ICD_VENDORS": str(vendors), "PYOPENCL_HOME": "/nonexistent"}
    run = clcheck(
        *("run", "cts.api.wrong", "cts.*.first", "--cts", "bin", "-j", 1, "--device", 1),
        env=variables | {"FOREIGN_PLATFORMS": "2", "POCL_DEVICES": "basic pthread"},
    )
    assert run.statuses["cts.non_uniform_work_group.first"] == "pass", run.text
    result = run.results["cts.api.wrong"]
    assert result.status == "fail", run.text
    assert {"CL_PLATFORM_INDEX=2", "CL_DEVICE_INDEX=1"} <= set(result.message.split())
