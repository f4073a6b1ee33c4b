"""Faults in the work-item functions."""

from clcheck.testing import redefine
from faults import fault


@fault("language.work_items.group_id.out_of_range", driver="intel")
def dimension_is_masked(api):
    """get_group_id looks at two bits of its argument."""
    redefine(api, "get_group_id", "size_t FAULTY(uint d) { return get_group_id(d & 3); }")


@fault("language.work_items.global_linear_id.constant", driver="intel")
def linear_id_has_the_offset(api):
    """get_global_linear_id does not take off the offset in x."""
    body = "return get_global_linear_id() + get_global_offset(0);"
    redefine(api, "get_global_linear_id", f"size_t FAULTY(void) {{ {body} }}")


@fault("language.work_items.local_linear_id.non_uniform", driver="intel")
def linear_id_by_the_enqueued_size(api):
    """get_local_linear_id takes a smaller last work-group for a whole one."""
    row = "get_local_id(2) * get_enqueued_local_size(1) + get_local_id(1)"
    body = f"return ({row}) * get_enqueued_local_size(0) + get_local_id(0);"
    redefine(api, "get_local_linear_id", f"size_t FAULTY(void) {{ {body} }}")
