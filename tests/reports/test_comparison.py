import math

import pytest

from clcheck import Measure, Run, Status, Verdict
from clcheck.report.comparison import Change, classify, show_comparison
from reports.journals import result, suite, write_run


@pytest.fixture
def compare(tmp_path, capsys):
    def compare(old, new, old_header=None, **new_header):
        before = Run.load(write_run(tmp_path / "old", old, **old_header or {}))
        after = Run.load(write_run(tmp_path / "new", new, **new_header))
        return show_comparison(before, after), capsys.readouterr().out

    return compare


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("pass", "fail", Change.BROKEN),
        ("pass", "error", Change.BROKEN),
        ("warn", "timeout", Change.BROKEN),
        ("skip", "fail", Change.BROKEN),
        ("fail", "crash", Change.BROKEN),
        ("crash", "error", Change.BROKEN),
        ("pass", "skip", Change.NOW_SKIPPED),
        ("warn", "skip", Change.NOW_SKIPPED),
        ("pass", None, Change.VANISHED),
        ("fail", None, Change.VANISHED),
        ("crash", "pass", Change.FIXED),
        ("fail", "warn", Change.FIXED),
        ("fail", "skip", Change.OTHER),
        ("crash", "fail", Change.OTHER),
        ("timeout", "crash", Change.OTHER),
        ("pass", "warn", Change.OTHER),
        ("skip", "pass", Change.OTHER),
        (None, "fail", Change.NEW_AND_WRONG),
        (None, "pass", None),
        *((status, status, None) for status in Status),
    ],
)
def test_what_a_change_amounts_to(old, new, change):
    assert classify(*(status and result("a.b", status) for status in (old, new))) is change


def test_a_baseline_hides_no_regression_but_a_known_flake_is_none():
    old = result("a.b")
    assert classify(old, result("a.b", "fail", verdict=Verdict.KNOWN)) is Change.BROKEN
    assert classify(old, result("a.b", "fail", verdict=Verdict.KNOWN_FLAKE)) is Change.OTHER


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        (["width 8"], ["width 8", "width 16"], Change.NEW_WAY),
        (["width 8"], ["width 4"], Change.NEW_WAY),
        (["CRASH SIGSEGV"], ["CRASH SIGABRT"], Change.NEW_WAY),
        (["CRASH SIGSEGV"], ["width 8"], Change.NEW_WAY),
        (["width 8", "width 16"], ["width 8"], None),
        ([], ["width 8"], None),
    ],
)
def test_a_failure_of_a_new_kind_is_a_regression(old, new, change):
    before, after = (
        result("a.b", "crash" if "CRASH" in str(each) else "fail", fingerprint=tuple(each))
        for each in (old, new)
    )
    assert classify(before, after) is change
    assert Change.NEW_WAY.is_regression


def test_the_command_lists_each_change_and_exits_1_on_a_regression(clcheck):
    old = [result("a.broke"), result("a.fixed", "fail"), result("a.gone"), result("a.skips")]
    new = [
        result("a.broke", "fail", "got \x1b[2J3\nmore"),
        result("a.fixed"),
        result("a.new"),
        result("a.skips", "skip", "needs cl_khr_fp64"),
    ]
    write_run(clcheck.folder / "old", old)
    write_run(clcheck.folder / "new", new, suites=[suite("GPU", ["cl_x"], driver_version="2")])
    compared = clcheck("compare", "old", "new")
    assert compared.code == 1
    assert compared.text.splitlines() == [
        "From old to new",
        "  driver.version was 1.0, and is now 2",
        "",
        "Regressions (1):",
        r"  a.broke: pass -> fail | got \x1b[2J3",
        "Passed before, skipped now (1):",
        "  a.skips: pass -> skip | needs cl_khr_fp64",
        "Vanished (1):",
        "  a.gone: pass -> absent",
        "Extensions lost (1):",
        "  cl_khr_fp64",
        "Fixes (1):",
        "  a.fixed: fail -> pass",
        "Extensions gained (1):",
        "  cl_x",
        "GPU: 3 regressed, 1 fixed, 1 new",
    ]
    assert clcheck("compare", "new", "new").code == 0
    missing = clcheck("compare", "old", "nowhere")
    assert (missing.code, "cannot read nowhere" in missing.text) == (2, True)


def test_margins_that_shrank_are_listed_but_are_no_regression(compare):
    def errors(*values, status="pass"):
        return [
            result(f"a.n{n}", status, measures=(Measure("error", v, 4, "ulp"), Measure("n", v)))
            for n, v in enumerate(values)
        ]

    for status in ("pass", "warn"):
        count, text = compare(errors(1, 2, 3), errors(3.9, 2, 1, status=status))
        assert (count, "Accuracy margins that shrank (1):" in text) == (0, True)
        assert "a.n0: error 1 -> 3.9 ulp (limit 4): 25.0% -> 97.5% of the limit" in text


@pytest.mark.parametrize(
    ("value", "limit", "share"),
    [(1, 4, 0.25), (0, 0, 0), (1, 0, math.inf), (math.nan, 1, math.inf), (5, None, 0)],
)
def test_a_measures_share_is_always_ordered(value, limit, share):
    assert Measure("error", value, limit).share == share


def test_two_drivers_can_be_compared(compare):
    count, text = compare([result("a.b")], [result("a.b")], suites=[suite("CPU")])
    assert (count, "GPU -> CPU: 0 regressed" in text) == (0, True)


def test_devices_pair_by_name_and_one_that_is_gone_regresses(compare):
    old = [result("a.b", "fail", device="A"), result("a.b", device="B")]
    both = {"suites": [suite("A"), suite("B")]}
    count, text = compare(old, [result("a.b")], both, suites=[suite("B")])
    assert count == 1
    assert "B: 0 regressed, 0 fixed" in text
    assert "A -> no device: 1 regressed" in text


def test_tear_down_is_absent_where_it_went_well(compare):
    def run(*more):
        return [result("a.b"), *(result("clcheck.tear_down", status) for status in more)]

    assert compare(run("crash"), run())[0] == 0
    assert compare(run(), run("crash"))[0] == 1


def test_an_incomplete_run_is_pointed_out(compare):
    count, text = compare([result("a.b")], [], ending=None)
    assert (count, "new is incomplete: the run was cut off" in text) == (1, True)


def test_patterns_choose_the_cases(clcheck):
    write_run(clcheck.folder / "old", [result(id) for id in ("a.x", "b.x", "c.gone")])
    write_run(clcheck.folder / "new", [result("a.x"), result("b.x", "fail")])
    assert clcheck("compare", "old", "new", "a").code == 0
    chosen = clcheck("compare", "old", "new", "a", "b.*")
    assert chosen.code == 1 and "b.x" in chosen.stdout and "c.gone" not in chosen.stdout
    mistyped = clcheck("compare", "old", "new", "a", "d")
    assert mistyped.code == 5 and "no case of old or new matches 'd'" in mistyped.text
