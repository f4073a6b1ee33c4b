"""What a case's behaviour comes to, and what it can ask of the scheduler."""

import pytest

from harness import library


def test_statuses(clcheck):
    run = clcheck.run("bad", "-j", 1)
    assert run.code == 1
    assert run.statuses == {
        "bad.broken_requirement": "error",
        "bad.calls_sys_exit": "error",
        "bad.checks_nothing": "error",
        "bad.fails": "fail",
        "bad.fails_silently": "fail",
        "bad.gives_up": "skip",
        "bad.hostile_text": "fail",
        "bad.raises": "error",
        "bad.skips": "skip",
        "bad.subcases": "fail",
        "bad.warns": "warn",
    }
    assert run.results["bad.skips"].message == "needs cl_acme"
    assert run.results["bad.subcases"].message == "size 1: wrong\nsize 3: wrong"
    assert run.results["bad.subcases"].previous[:2] == ("bad.fails", "bad.fails_silently")
    assert run.results["bad.fails"].rule == "Two and two make four."
    assert "1 needs cl_acme" in run.stdout
    assert "\x1b" not in run.text and "[red]" in run.text


def test_scheduling_requests(clcheck):
    said = {id: each.message for id, each in clcheck.run("tells", "-j", 2).results.items()}
    assert len({said[f"tells.pid.grouped{n}"] for n in range(8)}) == 1
    assert len({said[f"tells.pid.{name}"] for name in ("grouped0", "fresh0", "fresh1")}) == 3
    began, _ = map(float, said["tells.company.alone"].split())
    assert all(float(said[f"tells.company.together{n}"].split()[1]) < began for n in range(4))
    assert said["tells.context.b"] == "a b", "a context is kept between cases"
    assert said["tells.context.d"] == "d", "and rebuilt after a failure"


@pytest.mark.slow
def test_data_depends_on_seed_and_id_alone(clcheck):
    def data(*arguments):
        return [result.message for result in clcheck.run(*arguments).results.values()]

    first, second = data("tells.random", "-j", 1)
    assert first != second
    assert data("tells.random.1") == [second]
    assert data("tells.random.1", "--seed", 1) != [second]


def test_levels(clcheck):
    assert "good.thorough" not in clcheck("list", "good").stdout
    assert clcheck.run("good.thorough", "--level", "full").statuses == {"good.thorough": "pass"}


def test_smoke_runs_what_a_family_names_or_a_sample_as_quick_cases(given):
    clcheck = given("""
        family.smoke = ["b*"]
        for name in ("a", "b1", "b2"):
            case(name)(lambda rig: expect(rig.config.option.level == "quick", ""))
        case("b3", level="full")(passes)
        """)
    assert clcheck.run("s", "--level", "smoke").statuses == {"s.b1": "pass", "s.b2": "pass"}
    assert len(clcheck("list", "tells", "--level", "smoke").stdout.split()) == 5
    assert "from --level quick on" in clcheck("list", "s.a", "--level", "smoke").text
    stale = given('family.smoke = ["gone"]; case("a")(passes)')("list", "s", "--level", "smoke")
    assert (stale.code, "'gone' matches no quick case" in stale.text) == (3, True)


def test_texts_are_capped(given):
    run = given("""
        @case("a")
        def a(rig):
            rig.note("n" * 10**6)
            rig.measure("m" * 10**6, 1)
            raise Failure("HEAD" + "x" * 10**7)
        """).run("s")
    assert run.results["s.a"].message.startswith("HEADxx")
    assert max(len(run.text), *(path.stat().st_size for path in run.folder.iterdir())) < 200_000


@pytest.mark.slow
def test_the_summary_fits_a_screen_unless_all_is_asked_for(given):
    clcheck = given("""
        @case("{kind}.{n}", kind=["errors", "known", "skips", "warns"], n=range(30))
        def body(rig, kind, n):
            if kind == "warns": return rig.warn("odd " * 100)
            raise Skip(f"needs {n}") if kind == "skips" else Failure("wrong", harm=harms.get(kind))
        harms = {"errors": Harm.INVALID}
        """)
    entries = [
        f"# Bug {kind}{n}\ns.{kind}.{n},Fail" for kind in ("errors", "known") for n in range(30)
    ]
    (clcheck.folder / "b.csv").write_text(
        "\n".join([*entries, *(f"s.gone{n},Fail" for n in range(30))])
    )
    short = clcheck.run("s", "--baseline", "b.csv")
    lines = short.stdout.splitlines()
    assert short.code == 0 and len(lines) <= 45 and max(map(len, lines)) <= 100
    assert (
        "Known driver bugs (60; the first 5)" in short.stdout and "Bug errors" not in short.stdout
    )
    whole = clcheck.run("s", "--baseline", "b.csv", "--show-all").stdout
    assert all(
        text in whole for text in ("Bug errors29", "needs 29", "s.gone29", "KNOWN s.known.0")
    )


@pytest.mark.slow
def test_a_lost_extension_cannot_leave_a_build_green(clcheck):
    assert clcheck.run("bad.skips").code == 5
    assert clcheck.run("bad.skips", "good.n0").code == 0
    assert clcheck.run("bad.skips", "good.n0", "--require", "bad", "--resume").code == 1
    assumed = clcheck.run("bad.skips", "--require", "bad", "--assume-extension", "cl_acme")
    assert assumed.statuses == {"bad.skips": "pass"}
    assert clcheck.run("good", "--require", "not_installed").code == 5


@pytest.mark.parametrize("retries", [0, 1])
def test_max_fails(clcheck, retries):
    run = clcheck.run("bad.fails", "tells.company", "--max-fails", 1, "-j", 1, "--retries", retries)
    assert run.code == 1
    assert "tells.company.alone" not in run.results
    assert "--max-fails 1" in run.stdout


def test_repeat_keeps_the_worst_run(clcheck):
    run = clcheck.run("flow.flaky", "good.n0", "--repeat", 5)
    assert run.results["flow.flaky"].message == "lost the race\nfail in 1 of 5 runs"
    assert run.results["good.n0"].message == "pass in 5 of 5 runs"


def test_wrap(clcheck):
    run = clcheck.run("tells.pid.fresh0", "--wrap", "env WRAPPED=yes")
    assert run.results["tells.pid.fresh0"].message.endswith(" yes")


def test_in_process_captures_nothing(clcheck):
    run = clcheck.run("bad.fails", "tells.pid.grouped0", "--in-process", "--wrap", "false")
    assert run.statuses == {"bad.fails": "fail", "tells.pid.grouped0": "pass"}
    assert run.results["bad.fails"].output == "" and "said by the driver" in run.stdout


def test_trace_logs_arguments_and_results(clcheck):
    output = clcheck.run("tells.context.a", "--trace").results["tells.context.a"].output
    assert "clCreateCommandQueue(context1, device=device1, properties=0) = queue1, CL_SUC" in output


def test_several_devices_make_a_suite_each(clcheck):
    two = {"POCL_DEVICES": "pthread pthread"}
    run = clcheck.run("good.n0", "--device", "all", env=two)
    assert (run.folder / "junit.xml").read_text().count("<testsuite ") == 2
    assert (run.folder / "results.csv").read_text().count("good.n0") == 1
    assert (run.folder / "results-1.csv").read_text().startswith("good.n0,Pass,")
    listing = clcheck("devices", "--icd", library("embedded"), env=two).stdout
    assert listing.count("native kernels  yes") == 2
