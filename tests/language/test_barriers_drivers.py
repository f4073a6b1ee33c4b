"""language.barriers finds the kinds of bug that drivers have, with kernels that are legal."""

import numpy as np
import pytest

from clcheck import CL
from clcheck.testing import miscompile, replace_answer
from faults.language_barriers import barrier_fails_in_large_groups

pytestmark = pytest.mark.slow

AREA = "language.barriers"
OCLGRIND_CHECKS = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNINITIALIZED": "1"}
FOUND = {
    "embedded": {
        "two_deep.divergent_for.uniform_if": "fail",  # a ragged loop's barrier that none reaches
        "switch.exhaustive_mask.break.barrier_after": "fail",
        "switch.no_default.break.barrier_after": "pass",
    },
    "pocl7": {
        "turns.first_turn.only_a_barrier_inside.size_1": "fail",  # after a loop of no turns
        "turns.first_turn.ragged_loop": "fail",
    },
}


@pytest.mark.parametrize("name", FOUND)
def test_known_kinds_of_bug_are_found(clcheck, name):
    expected = {f"{AREA}.{id}": status for id, status in FOUND[name].items()}
    assert clcheck.run(*expected, "-j", 1, driver=name).statuses == expected


def test_oclgrind_finds_no_race_overrun_or_divergent_barrier(clcheck):
    """On a device with small work-groups, to which the large sizes must be cut."""
    # No switch: Oclgrind has a bug in them, and says so.
    patterns = ["two_deep.divergent_*.uniform_[!s]*", "size.*.loop", "form", "private.*_array"]
    run = clcheck.run(
        *(f"{AREA}.{each}" for each in patterns),
        "-j1",
        driver="oclgrind",
        env=OCLGRIND_CHECKS,
        simulate="small_work_items",
    )
    assert run.code == 0, run.text
    assert run.statuses[f"{AREA}.size.largest.loop"] == "pass"
    assert not {id: each.output for id, each in run.results.items() if each.output}


def fence_is_of_the_other_memory(api):
    miscompile(api, "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE")


def test_oclgrind_would_report_a_race(clcheck):
    case = f"{AREA}.form.twice"
    run = clcheck.run(
        case, driver="oclgrind", env=OCLGRIND_CHECKS, fault=fence_is_of_the_other_memory
    )
    assert "data race" in run.results[case].output


def gpu(api):
    replace_answer(api, "Device", CL.DEVICE_TYPE, np.uint64(CL.DEVICE_TYPE_GPU))


def test_a_gpu_also_gets_groups_of_several_warps(clcheck):
    case = f"{AREA}.form.twice"
    run = clcheck.run(case, driver="oclgrind", simulate=gpu, fault=barrier_fails_in_large_groups)
    assert list(run.results[case].fingerprint) == [
        "barrier_inside, size 67: wrong in groups that stay together"
    ]
