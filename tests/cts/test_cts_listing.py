"""What needs no driver: finding a build, its cases, and reading its prose."""

import pickle
from argparse import ArgumentTypeError

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import UsageError
from clcheck.cli.commands import parse
from clcheck.engine.collect.catalogue import Catalogue
from clcheck.engine.select import Selection
from clcheck_cts import prose
from clcheck_cts.build import Suite, find_build
from clcheck_cts.runs import runs_of


def config_of(*words):
    return parse(["list", "--no-flags-file", *map(str, words)])[1]


def script(path, names):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\necho >> "$0.asked"\nprintf "\\t%s\\n" {names}\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("pattern", ["cts", "cts.api.good"])
def test_the_missing_flag_is_named(pattern):
    with pytest.raises(UsageError, match="need --cts DIR"):
        Selection(config_of(pattern))


def test_repro_is_refused(build):
    config = parse(["repro", "cts.api.crashes", "--cts", str(build), "--out", "x.c"])[1]
    with pytest.raises(UsageError, match="cannot be written as C"):
        Catalogue(config)


def test_without_the_flag_there_is_no_case():
    assert not list(Catalogue(config_of()).cases(lambda name: name.startswith("cts")))


def test_a_wrong_folder_is_refused(tmp_path):
    for text in ("", str(tmp_path / "absent"), "x" * 5000, __file__):
        with pytest.raises(ArgumentTypeError, match="is no folder"):
            find_build(text)
    script(tmp_path / "test_api.sh", "a")
    with pytest.raises(ArgumentTypeError, match="found no program"):
        find_build(str(tmp_path))
    (tmp_path / "test_api").symlink_to(script(tmp_path / "Debug/test_api", "a"))
    assert len(find_build(str(tmp_path)).suites) == 1
    script(tmp_path / "Release/test_api", "a")
    with pytest.raises(ArgumentTypeError, match="two builds"):
        find_build(str(tmp_path))


def test_a_binary_that_cannot_run_says_why(tmp_path):
    (tmp_path / "test_api").touch()
    assert "Permission denied" in find_build(str(tmp_path)).suites[0].listing.problem


def test_only_wanted_binaries_are_asked_and_only_by_the_main_process(tmp_path):
    script(tmp_path / "test_api", "b a")
    script(tmp_path / "test_basic", "c")
    config = config_of("cts.api", "--cts", tmp_path)
    assert [case.id for case in Selection(config).cases] == ["cts.api.b", "cts.api.a"]
    assert Catalogue(pickle.loads(pickle.dumps(config))).find("cts.api.a")
    assert [(p.name, p.read_text()) for p in tmp_path.glob("*.asked")] == [("test_api.asked", "\n")]
    assert config.settings["--cts"] == ["--cts", str(tmp_path)]


def test_the_words_of_runs(tmp_path):
    def runs(suite):
        found = runs_of(Suite(suite, script(tmp_path / f"test_{suite}", "x")))
        return {(run.name, run.variant): run for run in found}

    assert runs("compiler")["x", ""].options[1] == str(tmp_path / "spirv_bin")
    assert runs("image_streams")["x", ""].options == ["CL_FILTER_NEAREST"]
    assert runs("image_streams")["x", "linear-max_images"].takes_all_memory
    assert runs("allocations")["x", "multiple"].options == ["multiple", "5"]
    conversions = {name: run for (name, _), run in runs("conversions").items()}
    assert len(conversions) == (8 * 2 + 3) * 5 * 11
    assert "float_sat_int" not in conversions
    assert len(conversions["half_rtz_double"].needs) == 2
    assert not conversions["char_sat_rte_float"].needs


def test_doubts():
    doubtful = ["so this is not a valid test", "done (implicitly passing).", "Can't perform it"]
    assert prose.doubts([*doubtful, "skip_list: 44 supported formats"]) == doubtful


def test_what_a_test_announces_is_no_symptom():
    lines = ["Testing that a link failure is told...", "1 error generated.", "int4 - failed"]
    assert prose.symptoms([*lines, "ACME: warning: may be incorrect"]) == ["int4 - failed"]


@given(st.integers(), st.floats(), st.integers(0, 2**64), st.text("/ab0_-", max_size=40))
def test_symptoms_hold_no_data_and_no_place(integer, real, address, folder):
    lines = [
        f"ERROR: int4 sample {integer} is {real:g}, {real.hex()} at {address:#x}!",
        f"ERROR: read/write failed! (CL_INVALID_VALUE from {folder}/test.cpp:{address})",
        f"error: {folder}/temp_{address}.cl:3:{address}: no such type",
        f"Expected ({address:x},{address % 256:x},ffffffff),",
    ]
    assert prose.symptoms(lines) == [
        "ERROR: int4 sample # is # at #!",
        "ERROR: read/write failed! (CL_INVALID_VALUE)",
        "error: : no such type",
        "Expected (#),",
    ]
