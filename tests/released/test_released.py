"""What the first release offered still works. surface.json.gz is what surface.py printed there."""

import gzip
import json
import re
import shlex
from importlib import metadata
from pathlib import Path

import pytest

from harness import library
from released.surface import surface

HERE = Path(__file__).parent
RELEASED = json.loads(gzip.decompress((HERE / "surface.json.gz").read_bytes()))


@pytest.fixture(scope="module")
def today():
    return surface()


def takes_the_same_calls(old, new):
    """Parameters keep their names and places, and may become optional. New ones are optional."""
    added = [each for each in new if each[0] not in [name for name, *_ in old]]
    positional = [each for each in old if each[1].startswith("POSITIONAL")]
    return (
        [each[:2] for each in new[: len(positional)]] == [each[:2] for each in positional]
        and all(
            [name, kind, True] in new or [name, kind, optional] in new
            for name, kind, optional in old
        )
        and all(optional or kind.startswith("VAR") for _, kind, optional in added)
    )


def test_names_keep_their_values_and_parameters(today):
    def holds(name, old):
        new = today["names"][name]
        if name.startswith("clcheck_"):  # a plugin takes any of a hook's parameters
            return all(each in new for each in old)
        return takes_the_same_calls(old, new) if isinstance(old, list) else old in (None, new)

    assert not RELEASED["names"].keys() - today["names"].keys()
    assert not [name for name, old in RELEASED["names"].items() if not holds(name, old)]


@pytest.mark.parametrize("part", ["flags", "ids"])
def test_flags_and_case_ids_stay(today, part):
    assert all(RELEASED[part].values())
    assert not [
        each for key, old in RELEASED[part].items() for each in {*old} - {*today[part][key]}
    ]


@pytest.mark.parametrize("level", ["smoke", "quick"])
def test_a_plugin_for_it_works(clcheck, level):
    clcheck.install("first", (HERE / "first_plugin.py").read_text())
    run = clcheck.run("first", "-v", "--level", level, *["--soft-sharing"] * (level == "smoke"))
    assert len(run.results) == {"smoke": 5, "quick": 6}[level], run.text
    assert run.statuses == {id: "fail" if ".fails." in id else "pass" for id in run.statuses}
    assert (
        run.folder / "first.txt"
    ).read_text() == f"{len(run.results)} ['--first-scale', '1'] FAILED"


TAKER = """
from clcheck import Family, expect

def clcheck_options(options):
    for flag in FLAGS:
        options.add(flag, default="unset")

family = Family("taker")
def clcheck_families(): yield family

@family.case("tells")
def tells(rig):
    values = [getattr(rig.config.option, flag.lstrip("-").replace("-", "_")) for flag in FLAGS]
    for label in ("first", "second"):
        with rig.subcase(label):
            expect(False, " ".join(values))
"""


@pytest.fixture
def gained(clcheck):
    """The flags that the core has gained. A plugin is installed that has them all."""
    points = metadata.entry_points(group="clcheck")
    text = clcheck("run", "--help", *(f"-pno:{point.name}" for point in points)).stdout
    ours = set(re.findall(r"(?:^  |, )(--?[a-z][\w-]*)", text, re.MULTILINE))
    flags = sorted(ours - {*RELEASED["flags"]["run"], "--help", "--exclude", "--jobs"})
    assert {"--bisect", "--fail-on", "--flags-file", "--gl-api", "-p"} < set(flags)
    clcheck.install("taker", f"FLAGS = {flags}{TAKER}")
    return flags


def test_a_plugin_keeps_the_flags_that_the_core_has_gained(clcheck, gained):
    values = [f"v{number}" for number in range(len(gained))]
    words = [word for pair in zip(gained, values, strict=True) for word in pair]
    run = clcheck("run", "taker", *words, "--icd", library("embedded"))
    assert run.code == 1 and "git bisect" not in run.text, run.text
    assert run.results["taker.tells"].message.count(" ".join(values)) == 2
    assert clcheck("run", "--bisect", "v", "--no-such-flag").code == 2


def test_the_core_s_flags_then_have_longer_names(clcheck, gained):
    text = '[profiles.a]\nclcheck-subcase = "second"\nclcheck-plugin = "no:html"\nfail-on = "v"'
    (clcheck.folder / "flags.toml").write_text(text)
    words = "--clcheck-flags-file flags.toml --clcheck-profile a --clcheck-fail-on query"
    run = clcheck("run", "taker", *words.split(), "--clcheck-bisect", "--icd", library("embedded"))
    assert "for git bisect" in run.text and not (run.folder / "report.html").exists()
    result = run.results["taker.tells"]
    assert result.message.startswith("second") and " v " in result.message
    again = clcheck(*shlex.split(result.command)[1:]).results["taker.tells"]
    assert (again.message, again.verdict) == (result.message, result.verdict)
