import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck import ExitCode, Run, Status, UsageError, Verdict
from clcheck.results.merge import merge
from clcheck.results.records import Ending
from reports.journals import contents, result, suite, write_run


def shards(folder, count=2, **last):
    """Shards with one pass each; the last can be made to differ."""
    return [
        write_run(
            folder / f"s{number}",
            **{"results": [result(f"a.n{number}")], "shard": f"{number}/{count}"}
            | (last if number == count else {}),
        )
        for number in range(1, count + 1)
    ]


@pytest.mark.slow
def test_real_shards_merge_into_the_whole_run(clcheck):
    cases = ["native_kernel.errors", "-j", "1"]
    whole = clcheck.run(*cases)
    for number in (1, 2):
        clcheck.run(*cases, "--shard", f"{number}/2", "--out", f"s{number}")
    merged = clcheck("merge", "s2", "s1", "--out", "all")
    assert (merged.code, merged.statuses) == (whole.code, whole.statuses), merged.text
    assert {path.name for path in merged.folder.iterdir()} == {
        path.name for path in whole.folder.iterdir()
    }
    assert (merged.folder / "junit.xml").read_text().count("<testcase ") == len(whole.results)
    # The merged run is a whole one: nothing is left to do.
    again = clcheck.run(*cases, "--resume", "--out", "all")
    assert (again.code, again.results) == (merged.code, merged.results), again.text


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(Status), st.integers(1, 3)), max_size=8))
def test_any_split_gives_the_whole_runs_results_and_code(tmp_path_factory, cases):
    folder = tmp_path_factory.mktemp("split")
    placed = [(result(f"a.n{n}", status), shard) for n, (status, shard) in enumerate(cases)]
    whole = Run.load(write_run(folder / "whole", (each for each, _ in placed)))
    parts = [
        write_run(folder / str(k), (each for each, shard in placed if shard == k), shard=f"{k}/3")
        for k in (3, 1, 2)
    ]
    merge(parts, folder / "out")
    merged = Run.load(folder / "out")
    assert (merged.header, merged.exit_code) == (whole.header, whole.exit_code)
    assert list(merged.results()) == list(whole.results())


@pytest.mark.parametrize(
    ("last", "says"),
    [
        ({"seed": 7}, "--seed was 0, and is now 7"),
        ({"selection": {"patterns": ["b"], "exclude": []}}, "the selection was everything"),
        ({"settings": {"--level": ["--level", "full"]}}, "--level was not given, and is now full"),
        ({"plugins": {"clcheck": "9"}}, "plugin clcheck was 0.1.0, and is now 9"),
        ({"suites": [suite(driver_version="2")]}, "driver.version was 1.0, and is now 2"),
        ({"suites": [suite(icd_sha256="ab")]}, "icd.sha256 was not given, and is now ab"),
        ({"suites": [suite(), suite("CPU")]}, "the choice of devices was GPU"),
        ({"suites": [suite(extensions=[])]}, "only one of them has cl_khr_fp64"),
        ({"shard": "1/2"}, "shard 1/2 is repeated: .*s1, .*s2"),
        ({"shard": "2/3"}, "split in different ways: .*s1 is 1/2, .*s2 is 2/3"),
        ({"shard": ""}, "s2 is no shard"),
    ],
)
def test_shards_that_do_not_fit_are_refused(tmp_path, last, says):
    with pytest.raises(UsageError, match=says):
        merge(shards(tmp_path, **last), tmp_path / "out", partial=True)
    assert not (tmp_path / "out").exists()


def test_hosts_may_keep_things_in_other_places(tmp_path):
    def shard(number, **gl):
        path = f"/host{number}/lib.so"
        return write_run(
            tmp_path / str(number),
            [result(f"a.n{number}")],
            shard=f"{number}/3",
            settings={"--icd": ["--icd", path], "--gl-device": ["--gl-device", str(number)]},
            suites=[suite(icd_path=path, icd_sha256="ab", **gl)],
        )

    folders = [shard(1), shard(2, gl="egl, device 0: X"), shard(3, gl="egl, device 1: X")]
    run = merge(folders, tmp_path / "out")
    assert (len(run), run.header.suites[0].properties["gl"]) == (3, "egl, device 0: X")
    shard(3, gl="egl, device 1: Y")
    with pytest.raises(UsageError, match="gl was egl: X, and is now egl: Y"):
        merge(folders, tmp_path / "out")


def test_a_missing_shard_is_refused_or_on_request_marked(clcheck):
    first, _, third = shards(clcheck.folder, 3)
    refused = clcheck("merge", first, third, "--out", "out")
    assert (refused.code, refused.folder.exists()) == (2, False)
    assert "shard 2/3 is missing" in refused.text
    partial = clcheck("merge", first, third, "--out", "out", "--partial")
    assert (partial.code, len(partial.results)) == (3, 2)
    reports = [(partial.folder / name).read_text() for name in ("junit.xml", "report.html")]
    assert all("shard 2/3 is missing" in text for text in (partial.text, *reports))


@pytest.mark.parametrize(
    ("ending", "status", "code"),
    [
        (None, "pass", ExitCode.INTERRUPTED),
        (Ending(1, "the device is lost", 3), "pass", ExitCode.ENVIRONMENT),
        (Ending(1, "stopped by --max-fails 1"), "fail", ExitCode.FAILED),
    ],
)
def test_an_unfinished_shard_leaves_the_run_incomplete(tmp_path, ending, status, code):
    folders = shards(tmp_path, results=[result("a.x", status)], ending=ending, planned=5)
    run = merge(folders, tmp_path / "out")
    assert (run.exit_code, len(run), run.header.planned) == (code, 2, 6)
    assert run.stopped.startswith(f"shard 2/2 in {folders[1]} is unfinished")


def test_a_partial_merge_counts_what_the_missing_shards_had(clcheck):
    clcheck.install("unruly").run("good", "--shard", "1/2", "--out", "s1")
    merged = clcheck("merge", "s1", "--partial", "--out", "all")
    assert 0 < len(merged.results) < 6
    assert f"{len(merged.results)} of 6 done" in merged.stdout
    assert 'errors="1"' in (merged.folder / "junit.xml").read_text()


def test_fewer_results_than_planned_are_never_green(tmp_path):
    short = [result("a.x"), result("clcheck.tear_down", "fail", verdict=Verdict.KNOWN)]
    folders = shards(tmp_path, results=short, planned=2)
    assert Run.load(folders[1]).exit_code == merge(folders, tmp_path / "out").exit_code == 3
    twice = shards(tmp_path, results=[result("a.n1")])
    assert merge(twice, tmp_path / "out").stopped == "1 of its results are missing"


def test_a_plugins_case_counts_whatever_its_family_is_called(tmp_path):
    assert Run.load(write_run(tmp_path, [result("clcheck.vendor.a")])).exit_code == 0


def test_attachments_are_carried_and_inputs_are_left_alone(tmp_path):
    files = {"got.png": b"\x89PNG", "lost.txt": b"x"}
    folders = shards(tmp_path, results=[result("a.x", "fail", files=files)])
    next(folders[1].rglob("lost.txt")).unlink()
    before = [contents(folder) for folder in folders]
    for _ in range(2):  # the second replaces the first
        run = merge(folders, tmp_path)
    (name,) = list(run.results())[1].attachments
    assert run.attachment(name) == b"\x89PNG"
    assert "lost.txt is missing" in run.ending.notices[0]
    (tmp_path / "alias").symlink_to(folders[0])
    for out in (folders[1], tmp_path / "alias"):
        with pytest.raises(UsageError, match="would replace the input"):
            merge(folders, out)
    assert [contents(folder) for folder in folders] == before


def test_of_a_case_in_two_shards_the_worst_stands(tmp_path):
    def shard(number, *statuses):
        results = map(result, ("a.x", "clcheck.tear_down"), statuses)
        return write_run(tmp_path / str(number), results, shard=f"{number}/2")

    run = merge([shard(1, "fail", "fail"), shard(2, "pass", "crash")], tmp_path / "out")
    assert [each.status for each in run.results()] == ["fail", "crash"]
    assert run.ending.notices == ["a.x ran in 2 shards: do all hosts have the same cases?"]
