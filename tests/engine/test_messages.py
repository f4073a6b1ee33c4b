"""Bad input gets a message that names the cause, the right exit code, and no traceback."""

import pytest

from harness import library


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


def test_no_driver(clcheck):
    junk = clcheck.folder / "junk.so"
    junk.write_text("no library")
    assert_refused(clcheck("run", "good", "--icd", junk), 3, "no OpenCL driver", "junk.so")
    assert_refused(clcheck("run", "good", "--icd", "absent.so"), 2, "absent.so")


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
        (
            """
            from clcheck import Family
            family = Family("good")
            family.case("n1")(print)
            def clcheck_families(): yield family
            """,
            ["good.n1", "unruly-dist"],
        ),
        (
            """
            from clcheck import Family
            family = Family("vendor")
            family.case("a b")(print)
            def clcheck_families(): yield family
            """,
            ["'vendor.a b' is no id"],
        ),
        (
            """
            from clcheck import Family
            family = Family("vendor")
            family.case("a", level="Full")(print)
            def clcheck_families(): yield family
            """,
            ["not 'Full'"],
        ),
    ],
)
def test_a_broken_plugin_is_named(clcheck, source, words):
    assert_refused(clcheck.install("vendor", source)("list"), 3, "vendor-dist", *words)


def test_a_broken_reporter_costs_no_other_report(clcheck):
    clcheck.install("vendor", "def clcheck_result(): 1 / 0\ndef clcheck_run_finished(): 1 / 0")
    run = clcheck.run("good")
    assert_refused(run, 3, "vendor-dist", "ZeroDivisionError")
    assert (run.folder / "junit.xml").read_text().count("<testcase ") == 6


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
    assert not names & {"pyopencl", "OpenGL", "scipy", "gmpy2", "PIL", "distributed", "jinja2"}
