import subprocess
import time

import pytest

from harness import library
from reports.journals import contents, result, write_run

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
    assert "2 of 2 done: the run was cut off" in (folder / "report.html").read_text()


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
    command = clcheck.install("acme", HANGS).command(
        "run", "acme", "--icd", library("embedded"), "--out", folder
    )
    with subprocess.Popen(command, cwd=clcheck.folder, env=clcheck.environment) as run:
        while not (clcheck.folder / "began").exists() and run.poll() is None:
            time.sleep(0.05)
        run.kill()
    assert not (folder / "report.html").exists()
    assert not (folder / "junit.xml").exists()
