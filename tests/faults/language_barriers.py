"""Faults in barriers and control flow, made by rewriting the kernel's source."""

from faults import fault
from faults.tools import miscompile

AREA = "language.barriers"


@fault(f"{AREA}.alone.uniform_goto.barrier_inside", driver="oclgrind")
def local_barrier_is_dropped(api):
    """A barrier with only the local fence lets work-items run on."""
    miscompile(api, "barrier(CLK_LOCAL_MEM_FENCE)", "mem_fence(CLK_LOCAL_MEM_FENCE)")


@fault(f"{AREA}.two_deep.divergent_if.uniform_continue", driver="oclgrind")
def continue_leaves_the_loop(api):
    """`continue` goes to the loop's exit."""
    miscompile(api, "continue;", "break;")


@fault(f"{AREA}.turns.first_turn.only_a_barrier_inside.size_1", driver="oclgrind")
def code_after_a_loop_runs_twice(api):
    """What follows a loop of no turns is run twice."""
    last = "trace[me] = trace[me] * 33 + 1;"
    miscompile(api, last, f"{last} if (uniform0 == 0) {last}")


@fault(f"{AREA}.row.uniform_if.3", driver="oclgrind")
def later_branch_follows_the_first(api):
    """The copies of the code after a conditional barrier keep that barrier's condition."""
    miscompile(api, "if (uniform2 > 0)", "if (uniform0 > 0)")


@fault(f"{AREA}.switch.exhaustive_mask.break.barrier_after", driver="oclgrind")
def switch_follows_the_first_work_item(api):
    """A switch is taken to be uniform."""
    miscompile(api, "divergent0 = selectors[me", "divergent0 = selectors[first")


@fault(f"{AREA}.size.67.loop", driver="oclgrind")
def barrier_fails_in_large_groups(api):
    """A barrier holds only in work-groups of one warp."""
    miscompile(api, "barrier(CLK_", "if (size <= 32) barrier(CLK_")


@fault(f"{AREA}.form.both_fences", driver="oclgrind")
def barrier_with_both_fences_is_dropped(api):
    """Only the two single flags are recognised."""
    miscompile(api, "barrier(CLK_LOCAL_MEM_FENCE | ", "mem_fence(CLK_LOCAL_MEM_FENCE | ")


@fault(f"{AREA}.private.float8", driver="oclgrind")
def private_array_is_shared(api):
    """A private array that lives across a barrier has one copy for the whole work-group."""
    miscompile(api, "float8 kept[5]", "local float8 kept[5]")
