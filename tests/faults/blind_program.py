"""Faults in the compiler and in passing arguments, written from the specification alone."""

import ctypes

from faults import fault
from faults.tools import redefine


@fault("probes.program.doubles.fma_rounds_once")
def wide_argument_cut(api):
    """An argument that is passed by value keeps its first 16 bytes: a float8's upper half is 0."""

    @api.wraps("clSetKernelArg")
    def set_argument(inner, kernel, index, size, value):
        if value and 16 < size <= 128:
            value = ctypes.string_at(value, 16).ljust(size, b"\0")
        return inner(kernel, index, size, value)


@fault("probes.program.work_groups.local_memory")
def barrier_optimised_away(api):
    """barrier does not wait for the other work-items of the group."""
    redefine(api, "barrier", "void FAULTY(cl_mem_fence_flags flags) {}")


@fault("probes.program.atomics.global_results")
def atomic_inc_returns_new_value(api):
    """atomic_inc returns the value after the increment, not the one before."""
    overloads = (
        f"{kind} FAULTY(volatile {space} {kind} *p) {{ return atomic_inc(p) + 1; }}"
        for kind in ("int", "uint")
        for space in ("global", "local")
    )
    redefine(api, "atomic_inc", "\n".join(overloads))
