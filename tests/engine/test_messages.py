"""Bad input gets a message that names the cause, the right exit code, and no traceback."""

import os

import pytest

from clcheck import Run
from harness import library

VENDOR = """
from clcheck import Family
family = Family("vendor")
{}
def clcheck_families(): return family
"""


def assert_refused(run, code, *words):
    assert run.code == code, run.text
    assert "Traceback" not in run.text
    for word in words:
        assert word in run.text


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["good.m1"], 5, ["did you mean", "good.n"]),
        (["good", "nonsense"], 5, ["'nonsense'"]),
        (["good", "-x", "g*"], 5, ["-x excludes"]),
        (["good.thorough"], 5, ["--level full"]),
        (["good", "--device", "Voodoo"], 3, ["no device 'Voodoo'", "0: pthread"]),
        (["good", "--baseline", "missing.csv"], 2, ["missing.csv", "No such file"]),
        (["good", "bad", "-x", "bad", "--require", "bad"], 2, ["--require bad", "leaves out"]),
        (["good", "--timeout", "nan"], 2, ["--timeout"]),
        (["good", "-j", "0"], 2, ["at least 1"]),
        (["good", "--shard", "3/2"], 2, ["K/N"]),
        (["good", "--wrap", "no-such-tool"], 2, ["no-such-tool"]),
        (["good", "--out", "/dev/null/results"], 3, ["cannot write"]),
        (["good", "--junit", "site"], 3, ["it is a folder"]),
    ],
)
def test_bad_arguments(clcheck, arguments, code, words):
    assert_refused(clcheck.run(*arguments), code, *words)


def test_a_run_does_not_erase_its_own_baseline(clcheck):
    baseline = clcheck.folder / "results/failures.csv"
    baseline.parent.mkdir()
    baseline.write_text("bad.other,Fail\n")
    assert_refused(clcheck.run("good", "--baseline", baseline), 2, "bad.other", "use a copy")
    assert baseline.read_text() == "bad.other,Fail\n"


def test_a_folder_that_cannot_be_entered(clcheck):
    folder = clcheck.run("good.n0").folder
    (clcheck.folder / "locked").mkdir(mode=0)
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    for words in (
        ["run", "good", "--icd", "locked/x.so"],
        ["merge", folder, "--out", "locked/m"],
        ["report", folder, "--html", "locked/r.html"],
        ["baseline", folder, "--out", "locked/b.toml"],
    ):
        done = clcheck(*words, under=as_user)
        assert done.code in (2, 3) and "locked/" in done.text and "Traceback" not in done.text


@pytest.mark.parametrize("closed", [">&-", "<&- >&- 2>&-"])
def test_closed_streams_cost_no_result(clcheck, closed):
    run = clcheck.run("good.n0", "bad.fails", under=["sh", "-c", f'"$@" {closed}', "sh"])
    assert_refused(run, 1)
    assert run.statuses == {"bad.fails": "fail", "good.n0": "pass"}


def test_no_driver(clcheck):
    junk = clcheck.folder / "junk.so"
    junk.write_text("no library")
    assert_refused(clcheck("run", "good", "--icd", junk), 3, "no OpenCL driver", "junk.so")
    assert_refused(clcheck("run", "good", "--icd", "absent.so"), 2, "absent.so")


def test_an_icd_file_stands_for_its_library(clcheck):
    listing = clcheck.folder / "mine.icd"
    listing.write_text("libmine.so\n")
    assert_refused(clcheck("run", "good.n0", "--icd", listing), 2, "libmine.so", "give the path")
    listing.write_text(f"{library('embedded')}\n")
    suite = Run.load(str(clcheck("run", "good.n0", "--icd", listing).folder)).header.suites[0]
    assert suite.properties["icd.path"] == str(library("embedded"))


def test_a_platform_with_no_device(clcheck):
    run = clcheck("devices", "--icd", library("rusticl"), env={"RUSTICL_ENABLE": "", "LP_CL": ""})
    assert_refused(run, 3, "no OpenCL device", "rusticl")


@pytest.mark.parametrize(
    "source, words",
    [
        ("import absent_module", ["absent_module", "vendor.py:1"]),
        ("def clcheck_familes(): pass", ["did you mean clcheck_families"]),
        ("def clcheck_families(rig): pass", ["rig"]),
        ("def clcheck_options(options): options.add('--level')", ["--level"]),
        ("def clcheck_options(options): options.add('size')", ["--size"]),
        (VENDOR.format("family.case(print)"), ["needs an id", "vendor.py:4"]),
        (VENDOR.format("family.case('{kind}', kind='char')"), ["kind=['char']"]),
        (VENDOR.format("family.case('{type}', kind=[1])"), ["no parameter type", "vendor.py:4"]),
        (VENDOR.format("family.case('a', kind=[1, 2])(print)"), ["vendor.a", "{parameter}"]),
        (VENDOR.format("family.case('a b')(print)"), ["'vendor.a b' is no id"]),
        (VENDOR.format("family.case('a', level='Full')(print)"), ["not 'Full'"]),
        (
            """
            from clcheck import Family
            family = Family("good")
            family.case("n1")(print)
            def clcheck_families(): yield family
            """,
            ["good.n1", "unruly-dist"],
        ),
    ],
)
def test_a_broken_plugin_is_named(clcheck, source, words):
    assert_refused(clcheck.install("vendor", source)("list"), 3, "vendor-dist", *words)


def test_a_doubled_brace_names_no_parameter(clcheck):
    case = "family.case('n{n}', n=[1], cell=('{{table}}', '{n}', 'column'))(print)"
    assert clcheck.install("vendor", VENDOR.format(case))("list", "vendor").stdout == "vendor.n1\n"


def test_a_broken_reporter_costs_no_other_report(clcheck):
    clcheck.install("vendor", "def clcheck_result(): 1 / 0\ndef clcheck_run_finished(): 1 / 0")
    run = clcheck.run("good")
    assert_refused(run, 3, "vendor-dist", "ZeroDivisionError")
    assert (run.folder / "junit.xml").read_text().count("<testcase ") == 6


def test_mistakes_in_a_case_are_explained_from_the_case_on(clcheck):
    cases = """
family.case("context")(lambda rig: rig.raw.clFinish(rig.cl))
family.case("debugger")(lambda rig: breakpoint())"""
    results = clcheck.install("vendor", VENDOR.format(cases)).run("vendor", "-j", 1).results
    assert "pass its .handle or .queue" in results["vendor.context"].message
    assert "vendor.py" in results["vendor.context"].stack.splitlines()[1]
    assert "--in-process" in results["vendor.debugger"].message


def test_what_a_wrapping_tool_says_is_shown(clcheck):
    run = clcheck.run("good.n0", "--wrap", "sh -c 'echo Invalid read; exec \"$@\"' sh")
    assert run.code == 0
    assert "Invalid read" in run.stdout


def test_plugins_lists_versions_and_counts(clcheck):
    rows = [line.split() for line in clcheck("plugins").stdout.splitlines()]
    ours = clcheck("list", "good", "bad", "flow", "dies", "tells", "--level", "full").stdout
    assert ["unruly-dist", "1.0", str(len(ours.split())), "cases"] in rows


SPY = """
import sys
def clcheck_run_finished():
    print("loaded:", [name for name in ("pyopencl", "OpenGL") if name in sys.modules])
"""


def test_the_main_process_loads_no_driver(clcheck):
    assert "loaded: []" in clcheck.install("spy", SPY).run("tells.context.a").stdout


def test_listing_imports_nothing_slow(clcheck):
    imports = clcheck("list", env={"PYTHONPROFILEIMPORTTIME": "1"}).text
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "pluggy" in names
    assert not names & {"pyopencl", "OpenGL", "scipy", "gmpy2", "PIL", "distributed"}
    assert "multiprocessing" not in names
