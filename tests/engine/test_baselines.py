"""TOML baselines: what they expect, and how `clcheck baseline` keeps them."""

import tomllib
from argparse import Namespace

import pytest
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st

from clcheck import Config, Harm, Run, UsageError, Verdict
from clcheck.results.baseline import parse_bugs, read_source
from clcheck.results.baseline_update import update_baseline
from clcheck.results.expectations import Expectations
from harness import TESTS
from reports.journals import result, suite, write_run

KNOWN = """\
# The file's own comment.

# Seen first on Tuesday.
[[bug]]
reason = "It adds wrongly."  # really
link = "https://bugs.example/1"
[bug.cases]
"a.sum" = [
    "width 8",  # the worst
    "width 16",
]
a.dotted = "CRASH SIGSEGV"

# --- Images ---

# The alpha bug.
[[bug]]
reason = "Alpha is 0."
when = { "driver.version" = "1.*", extensions = ["cl_khr_fp64"] }
may_pass = ["a.read.r8"]
[bug.cases]
"a.read.*" = ["*: alpha"]
# The end.
"""


def outcome(id, *symptoms, **more):
    kinds = {"CRASH": "crash", "TIMEO": "timeout"}
    status = kinds.get(symptoms[0][:5], "fail") if symptoms else "pass"
    return result(id, status, " ".join(symptoms), fingerprint=symptoms, **more)


def judged(path, each, device=None):
    option = Namespace(baseline=[path], flakes=[], skips=[], require=[])
    expectations, device = Expectations(Config(option), [each.id]), device or suite()
    expectations.add_device(device)
    each.device = device.name
    expectations.judge(each)
    return each


@pytest.fixture
def known(tmp_path):
    (tmp_path / "known.toml").write_text(KNOWN)
    return tmp_path / "known.toml"


@pytest.fixture
def update(known):
    """Updates `known` from runs, each a list of results or a pair of a device and such a list."""

    def update(*runs, keep=False, **header):
        pairs = [run if isinstance(run, tuple) else (suite(), run) for run in runs]
        folders = [
            write_run(known.parent / str(number), results, suites=[device], **header)
            for number, (device, results) in enumerate(pairs)
        ]
        update_baseline(known, list(map(Run.load, folders)), keep=keep)
        return known.read_text()

    return update


@pytest.mark.parametrize(
    "each, verdict",
    [
        (outcome("a.sum", "width 8", "width 16"), "known"),
        (outcome("a.sum", "width 16"), "known"),
        (outcome("a.sum", "width 4", "width 8"), "unexpected"),
        (outcome("a.sum", "CRASH SIGSEGV"), "unexpected"),
        (outcome("a.sum"), "improved"),
        (result("a.sum", "warn"), "improved"),
        (result("a.sum", "skip"), "ok"),
        (result("a.sum", "error", fingerprint=("width 8",)), "unexpected"),
        (result("a.sum", "fail"), "known"),
        (outcome("a.dotted", "CRASH SIGSEGV"), "known"),
        (outcome("a.dotted", "CRASH SIGSEGV", "wrong"), "unexpected"),
        (outcome("a.dotted", "TIMEOUT"), "unexpected"),
        (outcome("a.read.r16", "1x1: alpha"), "known"),
        (outcome("a.read.r8"), "ok"),
        (outcome("a.read.r8", "CRASH SIGSEGV in 1x1: alpha"), "unexpected"),
        (outcome("a.other", "width 8"), "unexpected"),
    ],
)
def test_verdicts(known, each, verdict):
    assert judged(known, each).verdict == verdict


def test_remarks_give_the_reason_or_what_is_new(known):
    old, new = (judged(known, outcome("a.sum", each)).remark for each in ("width 8", "width 4"))
    assert old == "expected failure: It adds wrongly. https://bugs.example/1"
    assert new == f"fails in a way that {known}:4 does not list: width 4"


@pytest.mark.parametrize("device", [suite(driver_version="2.1"), suite(extensions=[])])
def test_a_bug_applies_only_where_its_conditions_hold(known, device):
    assert judged(known, outcome("a.read.r16", "1x1: alpha"), device).verdict == "unexpected"
    assert judged(known, outcome("a.read.r16"), device).verdict == "ok"


@pytest.mark.parametrize(
    "old, new, says",
    [
        ("link =", "lnik =", ":4: there is no key 'lnik'; did you mean link"),
        ('reason = "Alpha is 0."', "", ":17: a bug needs its reason"),
        ('"driver.version"', "driver_version", "did you mean driver.version"),
        ('"1.*"', "1.0", "driver.version takes a text in quotes"),
        ('["a.read.r8"]', '"yes"', "may_pass is true, false or a list"),
        ('"a.sum"', '"a.sum, a.b"', "is no case id"),
        ('[bug.cases]\n"a.read.*" =', "cases =", "cases is a table"),
        ('"Alpha is 0."', "Alpha", "line 18"),
        ("[bug", "[bugs", "did you mean bug"),
        ("link =", "keep_resources =", "keep_resources is true or false"),
    ],
)
def test_a_mistake_is_named_and_the_file_is_left_alone(known, update, old, new, says):
    known.write_text(text := KNOWN.replace(old, new))
    with pytest.raises(UsageError, match=f"known.toml.*{says}"):
        update([outcome("a.new", "wrong")])
    assert known.read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(known, encoding):
    known.write_bytes(KNOWN.replace("\n", "\r\n").encode(encoding))
    assert [bug.title for bug in parse_bugs(read_source(known), known)][1:] == ["Alpha is 0."]


def test_an_update_would_spoil_another_encoding(known, update):
    known.write_bytes(data := KNOWN.replace("Tuesday", "März").encode("latin-1"))
    with pytest.raises(UsageError, match="not UTF-8"):
        update([outcome("a.new", "wrong")])
    assert known.read_bytes() == data


@pytest.mark.parametrize(
    "cases",
    [
        'cases = { "a.x" = "one", "a.y" = ["one"] }\nwhen.device = "*"',
        'cases."a.x" = "one"\nmay_pass = false\ncases.a.y = ["one"]',
        'when.device = "*"\n[bug.cases]\na.x = "one"\n"b.c" = "*"\na.y = ["one"]',
        '[bug.cases.a]\nx = "one"\ny = ["one"]\n[bug.when]\ndevice = "*"',
    ],
)
def test_each_way_to_write_a_table_is_updated(known, update, cases):
    known.write_text(f'[[bug]]\nreason = "Why"\n{cases}')
    told = {"verdict": Verdict.KNOWN, "remark": "expected failure: Why"}
    first = [outcome("a.x"), outcome("a.y", "one", "two", **told), outcome("a.z", "3", **told)]
    (bug,) = parse_bugs(update(first, [outcome("a.y")]), known)
    assert [bug.symptoms_of(f"a.{name}") for name in "xyz"] == [(), ("one", "two"), ("3",)]
    assert bug.may_pass == ("a.y",)


def test_an_update_that_finds_nothing_new_changes_nothing(update):
    assert update([outcome("a.sum", "width 8"), result("a.dotted", "skip")]) == KNOWN


def test_an_update_leaves_the_default_at_the_top(known, update):
    known.write_text(f"keep_resources = true\n{KNOWN}")
    bugs = parse_bugs(update([outcome("a.new", "wrong")]), known)
    assert [bug.keep_resources for bug in bugs] == [True] * 3


def test_a_new_way_to_fail_gets_no_old_reason(update):
    added = update([outcome("a.sum", "width 8", "width 4")]).removeprefix(KNOWN)
    (bug,) = tomllib.loads(added)["bug"]
    assert bug == {"reason": "Unexplained: width 8 width 4", "cases": {"a.sum": ["width 4"]}}


def test_new_cases_share_a_bug_only_if_they_look_alike(update):
    def failed(id, harm):
        return result(id, "fail", f"{id} is off", fingerprint=("width 8",), harm=Harm(harm))

    harms = {"a.cos.double": "wrong", "a.cos.float": "wrong", "a.cos.half": "special"}
    run = [failed(id, harm) for id, harm in (harms | {"a.sin.float": "wrong"}).items()]
    bugs = tomllib.loads(update(run).removeprefix(KNOWN))["bug"]
    assert [(bug["reason"], bug["harm"], list(bug["cases"])) for bug in bugs] == [
        ("Unexplained: a.cos.double is off", "wrong", ["a.cos.double", "a.cos.float"]),
        ("Unexplained: a.cos.half is off", "special", ["a.cos.half"]),
        ("Unexplained: a.sin.float is off", "wrong", ["a.sin.float"]),
    ]


def test_unlike_cases_with_the_same_message_get_a_bug_each(update):
    frames = {"a.x": "copy", "a.y": "fill", "a.z": "fill"}
    text = update([outcome(id, "CRASH SIGSEGV", frame=frame) for id, frame in frames.items()])
    bugs = tomllib.loads(text.removeprefix(KNOWN))["bug"]
    assert {bug["reason"]: list(bug["cases"]) for bug in bugs} == {
        "Unexplained: CRASH SIGSEGV": ["a.x"],
        "Unexplained: CRASH SIGSEGV, in a.y": ["a.y", "a.z"],
    }


def test_a_run_brings_the_reasons_of_its_own_baseline(update):
    remark = "expected failure: It adds wrongly. https://bugs.example/1"
    text = update([outcome("a.sum", "width 8", "width 4", verdict=Verdict.KNOWN, remark=remark)])
    assert text == KNOWN.replace('"width 16",\n', '"width 16",\n    "width 4",\n')


def test_what_is_fixed_goes_and_other_comments_stay(update):
    assert update([outcome("a.dotted")]) == KNOWN.replace('a.dotted = "CRASH SIGSEGV"\n', "")
    start, end = KNOWN.index("# Seen first"), KNOWN.index("# --- Images")
    assert update([outcome("a.sum")]) == KNOWN[:start] + KNOWN[end:]


def test_a_glob_goes_only_when_all_its_cases_have(known, update):
    fixed = [outcome("a.read.r16")]
    part = {"selection": {"patterns": ["a.read.r16"], "exclude": []}}
    assert '"a.read.r16" = []\n' in update(fixed, **part)
    assert judged(known, outcome("a.read.r16")).verdict == "ok"
    assert judged(known, outcome("a.read.r32")).verdict == "improved"
    assert "Alpha" not in update([outcome("a.read.r32")])


def test_hosts_merge_at_once_or_one_by_one(known, update):
    update(
        [outcome("a.sum", "width 8"), outcome("a.new", "x")], [outcome("a.sum"), outcome("a.new")]
    )
    update([outcome("a.dotted"), outcome("a.late", "x")], keep=True)
    bugs = tomllib.loads(known.read_text())["bug"]
    assert [bug["may_pass"] for bug in bugs] == [
        ["a.sum", "a.dotted"],
        ["a.read.r8"],
        ["a.new", "a.late"],
    ]


def test_a_bug_that_shows_in_other_words_keeps_its_entry(known):
    known.write_text(text := KNOWN + '[[bug]]\ncases.x = "y"\nreason = """See\n#12"""\n')
    run = Run.load(write_run(known.parent / "run", [outcome("a.sum", "width 16", "lane 8")]))
    assert update_baseline(known, [run]).unseen == ["a.sum: width 8"]
    assert known.read_text().startswith(text)


def test_the_devices_of_one_run_are_told_apart(known):
    devices, results = (
        [suite("A"), suite("B")],
        [outcome("a.new", "x"), outcome("a.new", device="B")],
    )
    update_baseline(known, [Run.load(write_run(known.parent / "run", results, suites=devices))])
    verdicts = [judged(known, outcome("a.new", "x"), device).verdict for device in devices]
    assert verdicts == ["known", "unexpected"]


def test_two_drivers_in_one_file_are_told_apart(known, update):
    old, new = suite(), suite(driver_version="2.0")
    update((old, [outcome("a.new", "x")]), (new, [outcome("a.new")]))
    verdicts = [judged(known, outcome("a.new", "x"), device).verdict for device in (old, new)]
    assert verdicts == ["known", "unexpected"]


SYMPTOMS = st.lists(
    st.sampled_from(["width 8", "1x1: alpha", 'a "b" \\ [#]*', "TIMEOUT"]), max_size=2
)
RUNS = st.dictionaries(
    st.sampled_from(["a.sum", "a.dotted", "a.read.r8", "a.read.x", "b.c"]), SYMPTOMS
)


@settings(max_examples=60)
@for_all(st.lists(RUNS, min_size=1, max_size=3), st.booleans())
def test_a_baseline_accepts_the_runs_that_it_was_made_from(tmp_path_factory, runs, keep):
    folder = tmp_path_factory.mktemp("update")
    (known := folder / "known.toml").write_text(KNOWN)
    loaded = [
        Run.load(write_run(folder / str(number), (outcome(id, *run[id]) for id in run)))
        for number, run in enumerate(runs)
    ]
    update_baseline(known, loaded, keep=keep)
    assert not [r for run in loaded for r in run.results() if judged(known, r).verdict.fails_run]
    text = known.read_text()
    update_baseline(known, loaded, keep=keep)
    assert known.read_text() == text


def test_a_released_journal_makes_a_baseline(tmp_path):
    run = Run.load(TESTS / "engine/format_1")
    update_baseline(known := tmp_path / "known.toml", [run])
    wrong = [each for each in run.results() if each.status.went_wrong]
    assert wrong and {judged(known, each).verdict for each in wrong} == {"known"}


@pytest.mark.slow
def test_from_a_red_run_to_a_green_one_and_on_to_the_next_bug(given):
    clcheck = given("""
        @case("sizes")
        def sizes(rig):
            for size in range(10):
                with rig.subcase(f"size {size}"): expect(size >= int(os.environ["WRONG"]), "wrong")
        case("crashes")(segfault)
        case("raises")(lambda rig: 1 / 0)
        """)
    clcheck.run("s", "--out", "first", env={"WRONG": "1"})
    made = clcheck("baseline", "first", "--out", "known.toml")
    assert (made.code, "expect an error (1):\n  s.raises" in made.stdout) == (1, True)
    flags = ("s", "-x", "s.raises", "--baseline", "known.toml", "--seed", 9)
    assert clcheck.run(*flags, env={"WRONG": "1"}).code == 0
    worse = clcheck.run(*flags, env={"WRONG": "10"})
    assert (worse.code, "does not list: size 1: wrong" in worse.stdout) == (1, True)
    assert "now in a new way (1)" in clcheck("compare", "first", "results").stdout


@pytest.mark.slow
def test_an_expected_hang_is_cut_short_once_and_only_where_it_is_expected(given):
    clcheck = given("""
        @case("hangs.{n}", n=range(2), timeout=600)
        def hangs(rig, n):
            with Path("ran").open("a") as log: log.write("x")
            with rig.subcase("large"): time.sleep(600)
        @case("slow")
        def slow(rig):
            with rig.subcase("small"): time.sleep(10); passes()
        """)
    text = '[[bug]]\nreason = "r"\nmay_pass = true\ncases."s.*" = ["TIMEOUT in large"]'
    (clcheck.folder / "known.toml").write_text(text)
    run = clcheck.run("s", "-j", 3, "--baseline", "known.toml", "--retries", 2)
    assert (run.code, list(run.statuses.values())) == (0, ["timeout", "timeout", "pass"])
    assert "stopped after 8 s" in run.results["s.hangs.0"].message
    assert (clcheck.folder / "ran").read_text() == "xx"


def test_a_known_crash_in_one_of_several_runs_hides_no_new_failure(given):
    clcheck = given("""
        @case("a")
        def a(rig):
            if Path("crashed").exists(): raise Failure("wrong")
            Path("crashed").touch(); segfault()
        """)
    (clcheck.folder / "known.toml").write_text('[[bug]]\nreason = "r"\ncases."s.a" = ["CRASH *"]')
    run = clcheck.run("s", "--repeat", 2, "--baseline", "known.toml")
    assert (run.code, run.statuses) == (1, {"s.a": "fail"})


KEEPING = """\
keep_resources = true

[[bug]]
reason = "It leaves the context sound."
[bug.cases]
"s.c_known" = ["wrong"]
"s.e_worse" = ["another symptom"]
"s.g_may_hang" = ["wrong", "TIMEOUT while tearing the device down"]

[[bug]]
reason = "It spoils the context."
keep_resources = false
cases."s.i_spoils" = ["wrong"]
"""


@pytest.mark.parametrize("flags, users", [(["-j1"], "abcd"), (["--in-process"], "d")])
def test_resources_outlive_only_failures_that_are_called_harmless_and_checked(given, flags, users):
    clcheck = given("""
        made = []
        def clcheck_wrap_api(api):
            api.wraps("clCreateProgramWithSource")(lambda inner, *a: made.append(1) or inner(*a))

        @case("{step}", step="a b c_known d e_worse f g_may_hang h i_spoils j".split())
        def tells_who_used_its_context(rig, step):
            rig.cl.users = getattr(rig.cl, "users", "") + step[0]
            made.clear()
            rig.cl.build("kernel void k() {}")
            rig.note(f"{rig.cl.users} {'built' if made else 'kept'}")
            expect("_" not in step, "wrong")
        """)
    (clcheck.folder / "known.toml").write_text(KEEPING)
    results = clcheck.run("s", *flags, "--baseline", "known.toml").results
    said = [results[f"s.{step}"].message for step in "bdfhj"]
    assert said == ["ab kept", f"{users} built", "f built", "h built", "j built"]
