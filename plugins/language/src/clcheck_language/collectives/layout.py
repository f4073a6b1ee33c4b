"""The rules for how a work-group is divided into sub-groups. The division itself is left open."""

import numpy as np

from clcheck import expect, witness
from clcheck.kit.types import Array
from clcheck_language.collectives.running import PLACES, size_of_sub_groups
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
        items = np.flatnonzero(groups == group)
        own, sizes = answers[:, items], _check_group(answers, items, required_size)
        seen = f"\nwork-group {group} has sub-groups of {sizes}"
        _expect_all(answers, items, "max_sub_group_size", first[2, 0], seen)
        if (range.enqueued_local_size <= range.global_size).all():
            _expect_all(answers, items, "enqueued_num_sub_groups", first[4, 0], seen)
        is_alike = own.shape != first.shape or np.array_equal(own[:2], first[:2])
        is_whole = (range.local_size[:, groups == group] == range.enqueued_local_size).all()
        expect(is_alike or not is_whole, f"work-groups of one size are divided differently{seen}")


def _check_group(answers: Array, items: Array, required_size: int) -> list[int]:
    """Check the items of one work-group, and return the sizes of its sub-groups."""
    ids, lanes, most = answers[:3, items]
    distinct, members, sizes = np.unique(ids, return_inverse=True, return_counts=True)
    seen = f"\nthe work-group has sub-groups {distinct.tolist()}, of {sizes.tolist()} work-items"
    expect(distinct[-1] == len(distinct) - 1, f"the sub-group ids have a gap{seen}")
    _expect_all(answers, items, "num_sub_groups", len(distinct), seen)
    _expect_all(answers, items, "sub_group_size", sizes[members], seen)
    for id, size in enumerate(sizes):
        own = sorted(lanes[ids == id].tolist())
        expect(own == [*np.arange(size)], f"a sub-group has wrong local ids\n{own}{seen}")
    expect(sizes.max() <= most.min(), f"a sub-group exceeds get_max_sub_group_size(){seen}")
    size = required_size or sizes[0]
    is_even = (sizes[:-1] == size).all() and sizes[-1] <= size
    if not is_even:
        witness_answer(answers, "sub_group_size", items[np.argmax(sizes[members] != size)], size)
    rule = "the required size" if required_size else "one size"
    expect(is_even, f"the sub-groups do not have {rule}, but for a smaller last one{seen}")
    return [int(size) for size in sizes]


def witness_answer(answers: Array, query: str, item: int, right: int) -> None:
    """For `clcheck repro`: a work-item's answer to one of `QUERIES` is wrong."""
    witness(answers, (QUERIES.index(query), item), right, given=size_of_sub_groups(answers))


def _expect_all(answers: Array, items: Array, query: str, expected: Array | int, seen: str) -> None:
    got = answers[QUERIES.index(query), items]
    at = np.argmax(got != expected)
    right = np.broadcast_to(expected, got.shape)[at]
    if got[at] != right:
        witness_answer(answers, query, items[at], right)
    expect(got[at] == right, f"get_{query}() is wrong\nit gave {got[at]}, not {right}{seen}")
