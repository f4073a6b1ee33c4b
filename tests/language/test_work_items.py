"""The model of an ND-range, and a bug that drivers have shipped."""

import numpy as np

from clcheck_language.work_items.ranges import FUNCTIONS, Range


def test_model_of_a_work_item_in_a_smaller_last_group():
    range = Range((13, 10), (5, 3), (100, 200))
    dimensions = np.repeat([[0], [1], [2], [7]], range.items, axis=1)
    item = 4 * 13 + 11
    assert {f.name: f.expected(range, dimensions)[:, item].tolist() for f in FUNCTIONS} == {
        "global_size": [13, 10, 1, 1],
        "global_id": [111, 204, 0, 0],
        "global_offset": [100, 200, 0, 0],
        "local_size": [3, 3, 1, 1],
        "enqueued_local_size": [5, 3, 1, 1],
        "local_id": [1, 1, 0, 0],
        "num_groups": [3, 4, 1, 1],
        "group_id": [2, 1, 0, 0],
        "work_dim": [2] * 4,
        "global_linear_id": [63] * 4,
        "local_linear_id": [4] * 4,
    }


def test_size_of_zero_past_the_third_dimension_is_found(clcheck):
    size, id = (f"language.work_items.{name}.out_of_range" for name in ("global_size", "local_id"))
    run = clcheck.run(size, id, "-j", 1)
    assert run.statuses == {size: "fail", id: "pass"}
    assert "get_global_size(3) gave 0, not 1" in run.results[size].message


def test_oclgrind_finds_no_race_or_overrun(clcheck):
    case = "language.work_items.local_id.run_time"
    run = clcheck.run(case, "-j", 1, driver="oclgrind", env={"OCLGRIND_DATA_RACES": "1"})
    assert run.statuses == {case: "pass"}, run.text
    assert not any(result.output for result in run.results.values())
