"""The results folder: resuming, locking, and what a run may and may not remove."""

import json
import resource
import signal
import subprocess

import pytest

from clcheck import Run
from harness import TESTS, library

SELECTION = ("bad.warns", "flow.blocks", "good")


def runs_of(clcheck, id):
    return (clcheck.folder / "ran").read_text().split().count(id)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_resume_runs_only_what_is_left(clcheck, blocked, number):
    selection = ("flow.flaky", "flow.blocks", "good")
    first, _ = blocked("bad.fails", *selection)
    first.send_signal(number)
    first.wait()
    journal = clcheck.folder / "results/journal.jsonl"
    before = journal.read_bytes()
    journal.write_bytes(before + b'{"result":{"id":"good.n0","sta')
    (clcheck.folder / "go").touch()
    run = clcheck.run("bad.fails", *selection, "--resume")
    assert run.code == 1
    assert len(run.results) == 9 and run.statuses["flow.blocks"] == "pass"
    after = journal.read_bytes()
    assert after.startswith(before) and after.count(b'{"id":"bad.fails"') == 1
    assert all(json.loads(line) for line in after.splitlines())


def test_a_case_cannot_bring_the_machine_down_for_ever(clcheck, blocked):
    for _ in range(2):
        run, _ = blocked(*SELECTION, "--resume")
        run.kill()
        run.wait()
    last = clcheck.run(*SELECTION, "--resume")
    assert last.statuses["flow.blocks"] == "crash" and len(last.results) == 8
    assert runs_of(clcheck, "flow.blocks") == 2


@pytest.mark.slow
def test_resume_after_a_full_disk(clcheck):
    other = clcheck.run("good.n1", "--out", "other").folder / "journal.jsonl"
    room = len(other.read_bytes().partition(b"\n")[0]) + 1500  # a header and a few results

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = clcheck.command("run", "good", "tells.pid", "-j", 1, "--icd", library("embedded"))
    full = subprocess.run(
        command,
        cwd=clcheck.folder,
        env=clcheck.environment | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=small_disk,
        capture_output=True,
        text=True,
    )
    assert full.returncode == 3
    assert "cannot write" in full.stdout + full.stderr and "Traceback" not in full.stderr
    finished = [result.id for result in Run.load(clcheck.folder / "results").results()]
    assert "good.n0" in finished
    run = clcheck.run("good", "tells.pid", "--resume")
    assert run.code == 0 and len(run.results) == 16
    assert runs_of(clcheck, "good.n0") == 1


def test_resume_refuses_another_run_and_says_what_differs(clcheck):
    journal = clcheck.run("good").folder / "journal.jsonl"
    before = journal.read_bytes()
    other = clcheck.run("good.n1", "--seed", 5, "--resume", driver="oclgrind")
    assert other.code == 2
    for words in ("--seed was 0, and is now 5", "the selection was good", "icd.sha256 was"):
        assert words in other.text
    assert journal.read_bytes() == before


def test_two_runs_cannot_share_a_folder(clcheck, blocked):
    blocked(*SELECTION)
    second = clcheck.run("good")
    assert second.code == 3 and "another run is writing" in second.text
    assert second.statuses == {"bad.warns": "warn"}


def test_a_run_removes_only_its_own_files(clcheck, blocked):
    folder = clcheck.run("bad.hostile_text").folder
    (ours,) = folder.glob("attachments/*/*/proof.bin")
    theirs = [folder / "notes.txt", ours.with_name("mine.png")]
    for path in theirs:
        path.write_text("keep")
    blocked("flow.blocks")
    assert not ours.exists() and not (folder / "junit.xml").exists()
    assert [path.read_text() for path in theirs] == ["keep", "keep"]


def test_a_foreign_journal_is_left_alone(clcheck):
    foreign = clcheck.folder / "results/journal.jsonl"
    foreign.parent.mkdir()
    foreign.write_text("my diary")
    assert clcheck.run("good").code == 2
    assert foreign.read_text() == "my diary"


def test_format_1_opens_whole():
    run = Run.load(TESTS / "engine/format_1")
    results = {result.id: result for result in run.results()}
    assert run.exit_code == 1 and run.header.seed == 3
    assert results["acme.sum"].measures[0].limit == 4
    assert results["acme.sum"].attachments == ("attachments/0/acme.sum/got.png",)
    assert results["acme.known"].verdict == "known"


def test_shards_split_the_cases_and_stay_put_as_cases_are_added(clcheck):
    def shards(*patterns):
        return [set(clcheck("list", *patterns, "--shard", f"{k}/2").stdout.split()) for k in (1, 2)]

    few, more = shards("good", "bad"), shards("good", "bad", "tells")
    assert few[0] and few[1] and not few[0] & few[1]
    assert few[0] | few[1] == set(clcheck("list", "good", "bad").stdout.split())
    assert few[0] <= more[0] and few[1] <= more[1]
