"""Flags in clcheck.toml are as good as typed."""

import shlex

import pytest

from clcheck import Run
from harness import library

FLAGS = """
patterns = ["good.n0", "good.n1"]
seed = 7
jobs = 1

[profiles.nightly]
patterns = ["bad.fails", "good.n0"]
level = "full"
max_fails = 5
require = ["good.n0"]
assume-extension = ["cl_acme_a", "cl_acme_b"]
plugin = "no:html"
show-all = true
"""


def write(clcheck, text, name="clcheck.toml", encoding="utf-8"):
    (clcheck.folder / name).write_text(text, encoding)
    return clcheck


def test_a_run_records_them_as_if_typed(clcheck):
    run = write(clcheck, FLAGS).run("--profile", "nightly", "--assume-extension", "cl_acme_c")
    assert run.statuses == {"bad.fails": "fail", "good.n0": "pass"}, run.text
    assert "With the flags of clcheck.toml" in run.text
    assumed = [f"--assume-extension=cl_acme_{letter}" for letter in "abc"]
    typed = clcheck.run(
        *("bad.fails", "good.n0", "--seed", 7, "--level", "full", *assumed, "-p", "no:html"),
        *("--no-flags-file", "--out", "typed"),
    )
    ours, theirs = (Run.load(each.folder).header for each in (run, typed))
    assert (ours.settings, ours.selection) == (theirs.settings, theirs.selection)
    again = clcheck(*shlex.split(run.results["bad.fails"].command)[1:])
    assert (again.code, again.statuses) == (1, {"bad.fails": "fail"}), again.text
    assert Run.load(again.folder).header.settings == ours.settings


def test_what_is_typed_wins(clcheck):
    run = write(clcheck, 'device = "none such"\n' + FLAGS).run("good.n2", "--seed=8", "--device=0")
    assert (list(run.statuses), Run.load(run.folder).header.seed) == (["good.n2"], 8)


def test_other_commands_take_the_flags_that_they_have(clcheck):
    assert write(clcheck, FLAGS)("list").stdout.split() == ["good.n0", "good.n1"]
    assert clcheck("plugins").code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(clcheck, encoding):
    write(clcheck, FLAGS.replace("\n", "\r\n"), encoding=encoding)
    assert clcheck("list").stdout.split() == ["good.n0", "good.n1"]


def test_pyproject_is_read_only_if_it_is_ours_and_alone(clcheck):
    assert write(clcheck, "not [toml", "pyproject.toml")("list", "good.n0").code == 0
    write(clcheck, '[tool.clcheck.profiles.a]\npatterns = "good.n3"', "pyproject.toml")
    assert clcheck("list", "--profile", "a").stdout == "good.n3\n"
    assert "clcheck.toml has nightly" in write(clcheck, FLAGS)("list", "--profile", "a").text
    assert clcheck("list", "--flags-file", "pyproject.toml", "--profile=a").stdout == "good.n3\n"


def test_a_plugin_s_flags_of_every_shape(given):
    clcheck = given("""
        from argparse import BooleanOptionalAction
        def clcheck_options(options):
            options.add("--sizes", nargs="+", type=int, required=True)
            options.add("--turbo", action=BooleanOptionalAction, default=True)
            options.add("--build")
            options.add("--slow", action="store_true")
        @case("a")
        def a(rig):
            o = rig.config.option
            expect((o.sizes, o.turbo, o.build, o.slow) == ([1, 2], False, "-O0 -g", False), str(o))
    """)
    text = 'turbo = false\nbuild = "-O0 -g"\nslow = true\nsizes = [1, 2]\n'
    text += "[profiles.a]\nslow = false"
    run = write(clcheck, text)("run", "s", "--profile=a", "--icd", library("embedded"))
    assert run.statuses == {"s.a": "pass"}, run.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed = ", "line 1"),
        ("sed = 1", "there is no flag 'sed'; did you mean seed?"),
        ("jobs = 0", "must be at least 1"),
        ("seed = [1, 2]", "takes one value"),
        ("seed = true", "--seed takes a value"),
        ('show-all = "yes"', "takes true or false"),
        ("seed = 1979-05-27", "seed takes a text"),
        ("patterns = true", "patterns takes a list"),
        ("[nightly]\nseed = 1", "a profile is [profiles.nightly]"),
        ("profiles = 3", "each profile is a table"),
        ("[profiles.a]\nsed = 1", "did you mean seed?"),
        ('profile = "a"', "--profile can only be typed"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(clcheck, text, words):
    run = write(clcheck, text + "\n").run("good.n0", *["--profile=a"] * ("profiles.a" in text))
    assert run.code == 2
    assert run.text.startswith("clcheck: clcheck.toml: ")
    assert words in run.text


def test_a_disabled_plugins_flag_in_the_file_stops_nothing(clcheck):
    write(clcheck, "acme-samples = 3\n").install("broken", "import no_such_module")
    run = clcheck("list", "good.n0", "-p", "no:broken")
    assert (run.code, run.stdout) == (0, "good.n0\n")
    assert "'acme-samples' is left out" in run.text


def test_a_baseline_of_that_name_holds_no_flags(clcheck):
    write(clcheck, '[[bug]]\nreason = "r"\ncases = {"bad.fails" = ["*"]}')
    assert clcheck.run("bad.fails", "--baseline", "clcheck.toml").code == 0
