"""What the first release offered still works. surface.json.gz is what surface.py printed there."""

import gzip
import json
from pathlib import Path

import pytest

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
