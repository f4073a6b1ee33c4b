"""Baselines, flakes and skips, in deqp-runner's formats."""

from argparse import Namespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import Config, Result, Status, UsageError
from clcheck.results.expectation_files import Listed, read_baselines, read_patterns
from clcheck.results.expectations import Expectations
from reports.journals import suite

CLEAN = "# It adds wrongly.\na.b,Fail\na.c,Crash\n\na.d,Timeout\n"
READ = {
    "a.b": ("Fail", "It adds wrongly."),
    "a.c": ("Crash", "It adds wrongly."),
    "a.d": ("Timeout", ""),
}


def saved(folder, data, name="file.csv"):
    path = folder / name
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


@pytest.mark.parametrize(
    "got, listed, verdict",
    [
        ("fail", "Fail", "known"),
        ("fail", "ExpectedFail", "known"),
        ("fail", "Crash", "improved"),
        ("fail", "Timeout", "improved"),
        ("fail", "Pass", "unexpected"),
        ("crash", "Crash", "known"),
        ("crash", "ExpectedFail", "known"),
        ("crash", "Fail", "unexpected"),
        ("timeout", "Timeout", "known"),
        ("timeout", "Fail", "unexpected"),
        ("pass", "Fail", "improved"),
        ("skip", "Crash", "improved"),
        ("warn", "Warn", "known"),
        ("warn", "Fail", "improved"),
        ("pass", "Warn", "ok"),
        ("error", "Fail", "unexpected"),
        ("error", "ExpectedFail", "unexpected"),
        ("error", "Crash", "unexpected"),
    ],
)
def test_verdicts(tmp_path, got, listed, verdict):
    option = Namespace(baseline=[saved(tmp_path, f"a,{listed}")], flakes=[], skips=[], require=[])
    result, expectations = Result("a", Status(got), device="GPU"), Expectations(Config(option), "a")
    expectations.add_device(suite())
    expectations.judge(result)
    assert result.verdict == verdict


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("Fail", "Fail;0,25"),
        CLEAN.replace(",", " , ").rstrip(),
        "name,status\n" + CLEAN.replace("Fail", "FAIL,0.25"),
        "# It adds wrongly.,,\na.b,Fail,\na.c,Crash,\n,,\na.d,Timeout,\n",
        '"# It adds wrongly.",""\n"a.b","Fail"\n"a.c","Crash"\n"",""\n"a.d","Timeout"\n',
    ],
)
def test_files_read_the_same_however_they_were_saved(tmp_path, data):
    entries = read_baselines([saved(tmp_path, data)])
    assert {id: (each.status, each.line.reason) for id, each in entries.items()} == READ


@pytest.mark.parametrize(
    "read, text, words",
    [
        (read_baselines, "a,Fail\nb,Broken", "file.csv:2: expected"),
        (read_baselines, "\na", "file.csv:2: expected"),
        (read_baselines, "a,Fail\na,Crash", "file.csv:2: a is already listed"),
        (read_baselines, "a,Fail,Crash", "file.csv:1: after the status .* not 'Crash'"),
        (read_baselines, "a,Fail,0.5,b,Fail", "file.csv:1: after the status"),
        (read_baselines, "[[bug]]", "ends in .toml"),
        (read_patterns, "a\nracy|", "file.csv:2: .* matches every case"),
        (read_patterns, "(racy)?", "file.csv:1: .* matches every case"),
        (read_patterns, "fine\n(open", "file.csv:2: .* no regular expression"),
        (read_patterns, "a.b,Fail", "file.csv:1: a baseline's line"),
        (read_patterns, "other.txt", "file.csv:1: there is no file"),
    ],
)
def test_a_bad_line_gives_file_and_line(tmp_path, read, text, words):
    with pytest.raises(UsageError, match=words):
        read([saved(tmp_path, text)])


def test_includes(tmp_path):
    saved(tmp_path, "^b$\n", "common.txt")
    patterns = read_patterns([saved(tmp_path, 'common.txt\n"x{1,2}"\n')])
    assert [pattern.pattern for pattern in patterns] == ["^b$", "x{1,2}"]
    with pytest.raises(UsageError, match="includes itself"):
        read_patterns([saved(tmp_path, "loop.txt", "loop.txt")])


@pytest.mark.parametrize(
    "text, named",
    [
        ("^a\\.[[:alpha:]]+$", ["a.invalid", "a.racy"]),
        ("[a-z&&[^a-q]]\\d", ["a.r8"]),
        ("^a\\.(?!r)", ["a.invalid"]),
        ("id\nracy", ["a.racy"]),
        ("Test,Reason\nracy", ["a.racy"]),
        (".*", ["a.invalid", "a.racy", "a.r8"]),
    ],
)
def test_patterns_are_read_as_rust_and_python_do(tmp_path, text, named):
    ids = ["a.invalid", "a.racy", "a.r8"]
    assert list(filter(Listed([saved(tmp_path, text)], ids).first_match, ids)) == named


def test_a_pattern_that_would_never_end_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"file.csv:1: the pattern takes too long"):
        Listed([saved(tmp_path, "^(a|aa|a{3})+b?c$")], ["a" * 200 + "bc."])


def test_entries_share_their_reason(tmp_path):
    first, second = read_baselines([saved(tmp_path, "# One\n# two\na,Fail\nb,Fail")]).values()
    assert first.line.reason == "One two" and first.line.reason is second.line.reason


@pytest.mark.filterwarnings("ignore::FutureWarning")
@given(st.binary(max_size=60) | st.text('ab,;"#\n\r\t(*[\0.Failtx', max_size=40))
def test_any_bytes_are_read_or_refused(tmp_path_factory, data):
    path = saved(tmp_path_factory.getbasetemp(), data)
    for read in (read_baselines, read_patterns):
        try:
            assert isinstance(read([path]), dict)
        except UsageError as error:
            assert str(path) in str(error)


@pytest.mark.slow
def test_failures_csv_is_the_next_baseline(clcheck):
    cases = ("bad.fails", "bad.subcases", "good.n0")
    saved(clcheck.folder, "# It adds wrongly.\nbad.fails,Fail\n", "old.csv")
    assert clcheck.run(*cases, "--baseline", "old.csv").code == 1
    for _ in range(2):
        run = clcheck.run(*cases, "--baseline", "results/failures.csv")
        assert run.code == 0
        assert "\n  It adds wrongly.\n    bad.fails" in run.stdout
    rows = [line.split(",")[:2] for line in (run.folder / "results.csv").read_text().split()]
    assert rows == [
        ["bad.fails", "ExpectedFail"],
        ["bad.subcases", "ExpectedFail"],
        ["good.n0", "Pass"],
    ]


@pytest.mark.parametrize(
    "flag, name, text",
    [
        ("--baseline", "b.csv", "bad.raises,Fail"),
        ("--baseline", "b.toml", '[[bug]]\nreason = "r"\ncases = {"bad.*" = ["*"]}'),
        ("--flakes", "f.txt", "raises"),
    ],
)
def test_an_error_is_never_expected(clcheck, flag, name, text):
    run = clcheck.run("bad.raises", flag, saved(clcheck.folder, text, name))
    assert (run.code, run.results["bad.raises"].verdict) == (1, "unexpected")


def test_fixed_and_stale_entries_are_pointed_out(clcheck):
    saved(clcheck.folder, "good.n0,Fail\ngood.gone,Fail\nbad.fails,Fail\n")
    run = clcheck.run("good", "--baseline", "file.csv")
    assert run.code == 1
    assert "IMPROVED good.n0" in run.stdout
    assert "file.csv:2: good.gone,Fail matches no case" in run.stdout
    assert "bad.fails" not in run.stdout


def test_flakes_and_skips(clcheck):
    saved(clcheck.folder, "flow.fla\n", "flakes")
    saved(clcheck.folder, "# It hangs the GPU.\ndies\n", "skips")
    run = clcheck.run("flow.flaky", "dies", "--flakes", "flakes", "--skips", "skips")
    assert run.code == 0
    assert run.results["flow.flaky"].verdict == "known_flake"
    assert run.results["dies.abort"].message == "listed at skips:2: It hangs the GPU."


def test_an_unlisted_flake_still_fails_the_run(clcheck):
    run = clcheck.run("flow.flaky", "bad.fails", "--retries", 2)
    assert run.code == 1
    assert {id: result.verdict for id, result in run.results.items()} == {
        "flow.flaky": "flaky",
        "bad.fails": "unexpected",
    }
    assert run.stdout.count("FLAKY flow.flaky") == 1 and "FAIL flow.flaky" not in run.stdout
