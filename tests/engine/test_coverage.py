"""`clcheck coverage`: it goes by what ran, in any plugin, however the run was made."""

import shutil
from pathlib import Path

import pytest

from clcheck import Run
from clcheck.report.coverage import shares

CASES = """
ACME = read_declarations('''
    #define cl_acme_bells 1
    cl_int clRingACME(cl_int times);
    cl_int clMuffleACME(cl_int times);
''')
def clcheck_wrap_api(api): api.include(ACME)

@case("a_skips", needs=[extension("cl_khr_int64_base_atomics")])
def skips(rig):
    rig.raw.clFlush(rig.cl.queue)
    rig.raw.clUnloadCompiler()
    raise Skip("on second thoughts")
@case("b_breaks", needs=[extension("cl_khr_int64_extended_atomics")])
def breaks(rig): 1 / 0
@case("c_lacks", needs=[extension("cl_khr_3d_image_writes"), extension("cl_acme_none")])
def lacks(rig): passes()
@case("d_passes", needs=[extension("cl_khr_fp64"), c_feature("__opencl_c_images")])
def flushes(rig): expect_code(rig.raw.clFlush(rig.cl.queue), CL.SUCCESS)
@case("e_fails", needs=[predicate("it", lambda d: "cl_khr_byte_addressable_store" in d.extensions)])
def fails(rig): expect(False, "no")
@case("f_crashes")
def crashes(rig): rig.raw.clRetainEvent(8)
def in_child(rig): rig.raw.clRetainDevice(rig.device_id)
@case("g_has_a_child")
def has_a_child(rig):
    with contextlib.closing(ChildWorker()) as child:
        passes(child.call(rig, in_child, seconds=30))
"""
FLAGS = ("s", "-j", 1, "--assume-extension", "cl_acme_bells")
EXERCISED = {"cl_khr_fp64", "__opencl_c_images", "cl_khr_byte_addressable_store"}
CALLED = {"clFlush", "clRetainEvent", "clRetainDevice"}
LEFT = {
    *("cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_khr_3d_image_writes"),
    *("__opencl_c_fp64", "clUnloadCompiler", "cl_acme_bells", "clRingACME", "clMuffleACME"),
}


def left(folder):
    run = Run.load(folder)
    return {name for share in shares(run, run.header.suites[0]) for name in share.left}


def assert_covered(folder):
    untested = left(folder)
    assert untested >= LEFT
    assert not untested & (EXERCISED | CALLED)


def test_only_cases_that_judge_the_driver_count(given):
    clcheck = given(CASES)
    run = clcheck.run(*FLAGS)
    assert_covered(run.folder)
    shown = clcheck("coverage", run.folder)
    assert shown.code == 0
    assert set(shown.stdout.split()) >= left(run.folder)
    assert not set(shown.stdout.split()) & (EXERCISED | CALLED)
    line = shown.stdout.splitlines()[0].partition(": ")[2]
    assert line.startswith("2/")
    assert f"Coverage: {line}" in run.text
    assert line in (run.folder / "report.html").read_text()


@pytest.mark.slow
def test_repeats_and_merged_shards_lose_nothing(given):
    clcheck = given(CASES)
    for number in (1, 2):
        clcheck.run(*FLAGS, "--repeat", 2, "--shard", f"{number}/2", "--out", number)
    assert_covered(clcheck("merge", 1, 2, "--out", "all").folder)


def test_a_call_exercises_its_extension(given):
    clcheck = given("""
        @case("records")
        def records(rig):
            passes(rig.call.clCreateCommandBufferKHR(1, [rig.cl.queue], None))
    """)
    run = clcheck.run("s", driver="pocl")
    if run.statuses["s.records"] == "skip":
        pytest.skip("this PoCL has no command buffers")
    untested = left(run.folder)
    assert "cl_khr_command_buffer" not in untested
    assert "clFinalizeCommandBufferKHR" in untested
    assert "clCreateSemaphoreWithPropertiesKHR" not in untested  # it is not owed


def test_a_run_from_before_coverage_says_so(clcheck):
    folder = shutil.copytree(Path(__file__).parent / "format_1", clcheck.folder / "old")
    assert "entry_points" not in (folder / "journal.jsonl").read_text()
    shown = clcheck("coverage", folder)
    assert (shown.code, "Traceback" in shown.text) == (2, False)
    assert "before coverage was recorded" in shown.text
