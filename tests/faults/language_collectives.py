"""Faults in the work-group and sub-group functions."""

from clcheck.testing import miscompile
from faults import fault


@fault("language.work_groups.arithmetic.add", driver="intel")
def exclusive_scan_is_inclusive(api):
    """work_group_scan_exclusive_add counts the caller's own value."""
    miscompile(api, "work_group_scan_exclusive_add", "work_group_scan_inclusive_add")


@fault("language.sub_groups.required_size.layout", driver="intel")
def short_sub_group_has_the_full_size(api):
    """get_sub_group_size gives the maximum in a short last sub-group too."""
    miscompile(api, "get_sub_group_size()", "get_max_sub_group_size()")


@fault("language.sub_groups.arithmetic.add", driver="intel")
def uniform_sum_counts_missing_lanes(api):
    """The sum of a uniform value is that times the maximum size of a sub-group."""
    miscompile(api, "sub_group_reduce_add(same)", "same * (int)get_max_sub_group_size()")


@fault("language.sub_groups.ballot.broadcast_first.divergent", driver="intel")
def first_lane_may_be_inactive(api):
    """sub_group_broadcast_first reads lane 0, even if that has not taken the branch."""
    miscompile(api, "sub_group_broadcast_first(a)", "sub_group_non_uniform_broadcast(a, 0)")


@fault("language.sub_groups.shuffle.xor.uniform", driver="intel")
def shuffle_mask_is_taken_for_uniform(api):
    """sub_group_shuffle_xor uses the first lane's mask for all."""
    miscompile(api, "shuffle_xor(a, b)", "shuffle_xor(a, sub_group_broadcast(b, 0))")
