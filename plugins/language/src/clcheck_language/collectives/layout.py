"""The rules for how a work-group is divided into sub-groups. The division itself is left open."""

import numpy as np

from clcheck import expect
from clcheck.kit.types import Array
from clcheck_language.collectives.running import PLACES
from clcheck_language.work_items.ranges import Range

QUERIES = (*PLACES, "sub_group_size", "num_sub_groups", "enqueued_num_sub_groups")


def check_layout(range: Range, answers: Array, required_size: int = 0) -> None:
    """Hold the work-items' answers against each other.

    :param range: the launch.
    :param answers: a row for each of `QUERIES`, and a column for each work-item.
    :param required_size: the sub-group size that the kernel asks for, if any.
    """
    groups = range.group_linear_id
    first = answers[:, groups == 0]
    for group in np.unique(groups):
        own = answers[:, groups == group]
        sizes = _check_group(own, required_size)
        seen = f"\nwork-group {group} has sub-groups of {sizes}"
        _expect_all(own[2], first[2, 0], "get_max_sub_group_size()", seen)
        if (range.enqueued_local_size <= range.global_size).all():
            _expect_all(own[5], first[4, 0], "get_enqueued_num_sub_groups()", seen)
        is_alike = own.shape != first.shape or np.array_equal(own[:2], first[:2])
        is_whole = (range.local_size[:, groups == group] == range.enqueued_local_size).all()
        expect(is_alike or not is_whole, f"work-groups of one size are divided differently{seen}")


def _check_group(answers: Array, required_size: int) -> list[int]:
    """Check one work-group, and return the sizes of its sub-groups."""
    ids, lanes, most, own_sizes, counts, _ = answers
    distinct, members, sizes = np.unique(ids, return_inverse=True, return_counts=True)
    seen = f"\nthe work-group has sub-groups {distinct.tolist()}, of {sizes.tolist()} work-items"
    expect(distinct[-1] == len(distinct) - 1, f"the sub-group ids have a gap{seen}")
    _expect_all(counts, len(distinct), "get_num_sub_groups()", seen)
    _expect_all(own_sizes, sizes[members], "get_sub_group_size()", seen)
    for id, size in enumerate(sizes):
        own = sorted(lanes[ids == id].tolist())
        expect(own == [*np.arange(size)], f"a sub-group has wrong local ids\n{own}{seen}")
    expect(sizes.max() <= most.min(), f"a sub-group exceeds get_max_sub_group_size(){seen}")
    size = required_size or sizes[0]
    is_even = (sizes[:-1] == size).all() and sizes[-1] <= size
    rule = "the required size" if required_size else "one size"
    expect(is_even, f"the sub-groups do not have {rule}, but for a smaller last one{seen}")
    return [int(size) for size in sizes]


def _expect_all(got: Array, expected: Array | int, what: str, seen: str) -> None:
    at = np.argmax(got != expected)
    right = np.broadcast_to(expected, got.shape)[at]
    expect(got[at] == right, f"{what} is wrong\nit gave {got[at]}, not {right}{seen}")
