import re
import subprocess
import time
from xml.etree import ElementTree

import pytest

from clcheck import Verdict
from harness import library
from reports.journals import contents, result, suite, write_run

HANGS = """
import pathlib, time
from clcheck import Family

family = Family("acme")

@family.case("hangs")
def hangs(rig):
    pathlib.Path("began").touch()
    time.sleep(60)

def clcheck_families():
    yield family
"""


@pytest.fixture
def folder(clcheck):
    return write_run(clcheck.folder / "run", [result("a.b"), result("a.c", "fail", "wrong")])


def test_without_flags_every_report_is_written(clcheck, folder):
    clcheck.install("tap", "def clcheck_run_finished(run): (run.folder / 'run.tap').touch()")
    assert clcheck("report", folder).code == 0
    names = "failures.csv journal.jsonl junit.xml report.html results.csv run.tap"
    assert sorted(path.name for path in folder.iterdir()) == names.split()


@pytest.mark.parametrize("flags", [["--html"], ["--junit"], ["--html", "--junit"]])
def test_named_reports_leave_the_folder_alone(clcheck, folder, flags):
    before = contents(folder)
    done = clcheck("report", folder, *(word for flag in flags for word in (flag, f"new/{flag}")))
    assert done.code == 0, done.text
    assert contents(folder) == before
    written = contents(clcheck.folder / "new")
    assert sorted(path.name for path in written) == flags
    assert all(b"wrong" in data for data in written.values())


def test_a_run_that_was_cut_off_in_mid_line_is_reported_as_such(clcheck, folder):
    journal = folder / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-5])
    assert clcheck("report", folder).code == 0
    assert "2 done: the run was cut off" in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        (["nowhere"], 2, "cannot read nowhere/journal.jsonl"),
        (["run", "--html", "run/journal.jsonl"], 2, "would replace the results"),
        (["run", "--html", "run"], 3, "cannot write run"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_lost(clcheck, folder, arguments, code, says):
    before = contents(folder)
    done = clcheck("report", *arguments)
    assert (done.code, says in done.text, "Traceback" in done.text) == (code, True, False)
    assert contents(folder) == before


def test_a_killed_run_leaves_no_report_of_the_run_before(clcheck, folder):
    clcheck("report", folder)
    for name in ("results-0.csv", "failures-0.csv", "results-3.csv"):  # the last is the user's
        (folder / name).touch()
    command = clcheck.install("acme", HANGS).command(
        "run", "acme", "--icd", library("embedded"), "--out", folder
    )
    with subprocess.Popen(command, cwd=clcheck.folder, env=clcheck.environment) as run:
        while not (clcheck.folder / "began").exists() and run.poll() is None:
            time.sleep(0.05)
        run.kill()
    assert sorted(path.name for path in folder.iterdir()) == ["journal.jsonl", "results-3.csv"]
    assert clcheck("report", folder).code == 0
    assert "the run is incomplete, 0 of 1 done" in (folder / "junit.xml").read_text()


def test_a_known_crash_on_one_device_hides_nothing_new_on_another(clcheck):
    results = [
        result("a.b", "crash", verdict=Verdict.KNOWN, device="A"),
        result("a.b", "timeout", device="B"),
        result("a.c", "fail", verdict=Verdict.KNOWN, device="A"),
        result("a.c", "pass", verdict=Verdict.IMPROVED, device="B"),
    ]
    folder = write_run(clcheck.folder / "run", results, suites=[suite("A"), suite("B")])
    clcheck("report", folder)
    words = [line.split(",")[1] for line in (folder / "results.csv").read_text().split()]
    assert words == ["Timeout", "UnexpectedImprovement(Pass)"]
    assert (folder / "failures.csv").read_text().split() == ["a.b,Timeout", "a.c,Fail"]


def test_attachments_and_skips_show_in_jenkins_and_gitlab(clcheck):
    def pictured(device):
        names = ("difference.npy", "expected.png", "difference.png")
        return result("a.b", "fail", device=device, files=dict.fromkeys(names, device.encode()))

    results = [pictured("A"), pictured("B"), result("a.c", "skip", "needs images")]
    folder = write_run(clcheck.folder / "run", results, suites=[suite("A"), suite("B")])
    clcheck("merge", folder, "--out", "merged")
    report = ElementTree.parse(clcheck.folder / "merged/junit.xml")
    first, second = (re.findall(r"/([^/]*)]]", out.text) for out in report.iter("system-out"))
    assert first == ["difference.png", "expected.png", "difference.npy"]
    assert second == [f"device1-{name}" for name in first]
    assert [skipped.text for skipped in report.iter("skipped")] == ["needs images"]
