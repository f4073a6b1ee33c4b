"""A baseline that was made with another version of a family does not judge its cases."""

import tomllib
from argparse import Namespace

import pytest

from clcheck import Config, Run, UsageError
from clcheck.report.comparison import Change, classify
from clcheck.results.baseline_update import update_baseline
from clcheck.results.expectations import Expectations
from reports.journals import result, suite, write_run

KNOWN = """\
[[bug]]
reason = "Of both."
[bug.cases]
"made.a" = ["wrong"]
"other.a" = ["wrong"]

[[bug]]
reason = "Of the versioned family."
[bug.cases]
"made.b" = ["wrong"]

[versions]
# Of the generator.

made = "1"

# Appended later.
[[bug]]
reason = "Of the other."
[bug.cases]
"other.b" = ["wrong"]
"""


def outcome(id, status, version, **more):
    symptoms = ("wrong",) * (status == "fail")
    return result(id, status, fingerprint=symptoms, version=version, device="GPU", **more)


@pytest.fixture
def known(tmp_path):
    (tmp_path / "known.toml").write_text(KNOWN)
    return tmp_path / "known.toml"


@pytest.mark.parametrize(
    "each, verdict",
    [
        (outcome("made.a", "pass", "made 1"), "improved"),
        (outcome("made.c", "fail", "made 1"), "unexpected"),
        (outcome("made.a", "pass", "made 2"), "ok"),
        (outcome("made.c", "fail", "made 2"), "known"),
        (outcome("made.c", "error", "made 2"), "unexpected"),
        (outcome("made.on.5", "fail", "made 2", is_extra=True), "unexpected"),
        (outcome("other.a", "pass", "other 2"), "improved"),
    ],
)
def test_verdicts(known, each, verdict):
    option = Namespace(baseline=[known], flakes=[], skips=[], require=[])
    expectations = Expectations(Config(option), [each.id])
    expectations.add_device(suite())
    expectations.judge(each)
    assert each.verdict == verdict
    assert ("was made with version 1 of made" in each.remark) == (verdict == "known")
    assert bool(expectations.outdated([each.version])) == (each.version == "made 2")


def test_an_update_replaces_what_was_said_of_another_version(known, tmp_path):
    results = [outcome("made.c", "fail", "made 2"), outcome("other.a", "pass", "")]
    update_baseline(known, [Run.load(write_run(tmp_path / "run", results))])
    updated = tomllib.loads(known.read_text())
    assert updated["versions"] == {"made": "2"}
    assert [list(bug["cases"]) for bug in updated["bug"]] == [["other.b"], ["made.c"]]
    assert "# Appended later." in known.read_text() and "# Of the generator." in known.read_text()


def test_an_update_takes_no_version_for_a_case(known, tmp_path):
    update_baseline(known, [Run.load(write_run(tmp_path / "run", [outcome("new", "fail", "")]))])
    updated = tomllib.loads(known.read_text())
    assert updated["versions"] == {"made": "1"} and list(updated["bug"][1]["cases"]) == ["made.b"]


def test_runs_of_two_versions_make_no_baseline(known, tmp_path):
    folders = [write_run(tmp_path / n, [outcome("made.a", "fail", f"made {n}")]) for n in "12"]
    with pytest.raises(UsageError, match="versions 1 and 2 of made"):
        update_baseline(known, list(map(Run.load, folders)))


def test_a_comparison_sees_neither_a_fix_nor_a_regression():
    for old, new in (("pass", "fail"), ("fail", "pass")):
        pair = outcome("made.a", old, "made 1"), outcome("made.a", new, "made 2")
        assert classify(*pair) is Change.OTHER
    assert classify(outcome("made.on.5", "fail", "made 1", is_extra=True), None) is None
