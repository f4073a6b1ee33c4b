"""Faults of kinds that the Khronos suite showed on real drivers."""

from clcheck import CL
from clcheck.testing.calls import words
from faults import fault
from faults.tools import alter_arguments, miscompile


@fault("language.atomics.uneven.read_mem_fence")
def fence_is_a_barrier(api):
    """read_mem_fence is compiled as a barrier."""
    miscompile(api, "read_mem_fence", "barrier")


@fault("language.compiler.advertised.opencl_c_atomic_scope_all_devices", driver="intel")
def scope_has_only_its_old_name(api):
    """The compiler does not know memory_scope_all_devices."""
    miscompile(api, "memory_scope_all_devices", "unknown_scope")


@fault("runtime.svm.empty_exec_info", driver="intel")
def empty_set_is_refused(api):
    """On OpenCL 3.1, clSetKernelExecInfo refuses any NULL value."""
    api.wraps("clSetKernelExecInfo")(
        lambda inner, *call: inner(*call) if call[-1] else CL.INVALID_VALUE
    )


@fault("probes.api.errors.clCreateContext.null_platform")
def null_platform_is_ignored(api):
    """A NULL for CL_CONTEXT_PLATFORM counts as no property."""

    def change(call):
        is_null = call["properties"] and words(call["properties"], 2) == [CL.CONTEXT_PLATFORM, 0]
        return {"properties": None} if is_null else None

    alter_arguments(api, "clCreateContext", change)
