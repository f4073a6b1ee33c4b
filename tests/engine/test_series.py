"""Series, which go on until their time is up, and child workers, whose death a case survives."""

import signal

import pytest

from clcheck import Run

pytestmark = pytest.mark.slow

SERIES = """
    def numbered(rig):
        number = int(rig.id.rpartition(".")[2])
        with open("ran", "a") as file:
            print(number, os.getpid(), file=file)
        if number == 9 and os.environ.get("BLOCKS"):
            Path("blocked").touch()
            time.sleep(60)
        time.sleep(0.1)
        expect(number != 3, "three")

    @family.cases
    def series():
        yield Case("on", numbered, for_seconds=float(os.environ.get("SPAN", 0)))
    case("plain")(passes)
"""


def ran(clcheck):
    lines = [line.split() for line in (clcheck.folder / "ran").read_text().splitlines()]
    return [int(number) for number, _ in lines], {pid for _, pid in lines}


def test_every_worker_goes_on_and_only_failures_are_kept(given):
    clcheck = given(SERIES)
    run = clcheck.run("s", "-j", 2, env={"SPAN": "8"})
    numbers, workers = ran(clcheck)
    assert sorted(numbers) == list(range(len(numbers))) and len(workers) == 2
    assert run.statuses == {"s.plain": "pass", "s.on": "pass", "s.on.3": "fail"}
    assert run.results["s.on"].message.startswith(f"{len(numbers) - 1} of {len(numbers)} cases")
    assert run.results["s.on"].seconds >= 8
    assert " run s.on.3 " in run.results["s.on.3"].command
    assert Run.load(run.folder).done == 2 and run.code == 1


def test_without_time_only_the_cases_that_are_named_exist(given):
    clcheck = given(SERIES)
    assert clcheck("list", "s").stdout.split() == ["s.plain"]
    assert "s.on runs only if a flag gives it seconds" in clcheck("list", "s.on").text
    assert clcheck.run("s.on.3", "s.on.700", "-j", 1).statuses == {
        "s.on.3": "fail",
        "s.on.700": "pass",
    }


def test_shards_have_their_own_numbers_and_merge(given):
    clcheck = given(SERIES)
    for shard in (1, 2):
        flags = ("--shard", f"{shard}/2", "--out", shard, "-j", 1)
        clcheck.run("s.on", *flags, env={"SPAN": "6"})
        numbers = ran(clcheck)[0]
        assert numbers == list(range(shard - 1, 2 * len(numbers), 2))
        (clcheck.folder / "ran").unlink()
    merged = clcheck("merge", 1, 2, "--out", "whole")
    assert merged.statuses == {"s.on.shard-1": "pass", "s.on.shard-2": "pass", "s.on.3": "fail"}
    assert not Run.load(merged.folder).stopped


def test_a_killed_series_goes_on_where_it_was(given, start):
    clcheck = given(SERIES)
    clcheck.environment |= {"SPAN": "1000", "BLOCKS": "1"}
    killed = start("s.on", until="blocked")
    killed.send_signal(signal.SIGKILL)
    killed.wait()
    span = next(Run.load(clcheck.folder / "results").results()).seconds + 6
    run = clcheck.run("s.on", "--resume", "-j", 1, env={"SPAN": str(span), "BLOCKS": ""})
    numbers = ran(clcheck)[0]
    assert numbers == [*range(10), *range(9, len(numbers) - 1)] and len(numbers) > 11
    assert run.statuses == {"s.on": "pass", "s.on.3": "fail"}
    assert f" of {len(numbers) - 1} cases" in run.results["s.on"].message


def test_max_fails_ends_a_series(given):
    run = given(SERIES).run("s.on", "--max-fails", 1, "-j", 1, env={"SPAN": "1000"})
    assert run.code == 1 and "stopped by --max-fails" in run.text


def test_a_case_survives_its_child(given):
    clcheck = given("""
        def steps(rig, fate):
            yield "first"
            yield "second"
            while fate == "spins": pass
            time.sleep(60 * (fate == "sleeps"))
            expect(fate != "fails", "wrong")
            return segfault() if fate == "crashes" else rig.device.name

        @case("{fate}", fate=["crashes", "spins", "sleeps", "fails"])
        def dies(rig, fate):
            with contextlib.closing(ChildWorker()) as child:
                try:
                    child.call(rig, steps, fate, seconds=0.5 if fate[0] == "s" else 30)
                finally:
                    rig.note(child.call(rig, steps, "returns", seconds=30) == rig.device.name)
    """)
    results = clcheck.run("s", "-j", 1).results
    assert {id: (each.status, *each.fingerprint) for id, each in results.items()} == {
        "s.crashes": ("crash", "CRASH SIGSEGV"),
        "s.spins": ("timeout", "TIMEOUT"),
        "s.sleeps": ("timeout", "TIMEOUT"),
        "s.fails": ("fail", "wrong"),
    }
    assert all(each.message.endswith("\nTrue") for each in results.values())
    assert results["s.spins"].message.startswith("second: the worker did not finish within 0.5 s")
    assert "did nothing for 0.5 s" in results["s.sleeps"].message
