"""Faults in how kernels use memory, made by rewriting their source."""

from faults import fault
from faults.tools import miscompile


@fault("language.memory.vstoren.float.local")
def vstore3_writes_four(api):
    """vstore3 to local memory writes the vector's padding too."""
    old = "vstore3(*(global float3 *)mine, offset, (local"
    miscompile(api, old, "vstore4(*(global float4 *)mine, 0, 3 * offset + (local")


@fault("language.memory.half_values.store.double.rte")
def double_to_half_rounds_twice(api):
    """vstore_half_rte converts a double to a float first."""
    miscompile(api, "vstore_half_rte(", "vstore_half_rte((float)")


@fault("language.memory.layout.record.packed")
def packed_is_ignored(api):
    """A packed struct is padded like any other."""
    miscompile(api, "__attribute__((packed))", "")


@fault("language.memory.struct.call.union_over_padding")
def parameter_is_the_argument(api):
    """A function that is inlined changes the caller's union, not a copy."""
    inlined = "#define change_first(s, ...) SET_FIRST(s, A); PUT(s, 0)\n//"
    miscompile(api, "void change_first(", inlined)


@fault("language.memory.pointer.arithmetic.constant")
def difference_in_bytes(api):
    """The difference of two pointers is not divided by the size of an element."""
    miscompile(api, "(m + x) - (m + y)", "(SPACE char *)(m + x) - (SPACE char *)(m + y)")


@fault("language.memory.constant.scalars")
def designator_is_ignored(api):
    """A designated element of a constant array follows the one before it."""
    miscompile(api, "[3] = 300", "300")


@fault("language.memory.program_scope.statics", driver="intel")
def static_is_initialized_at_each_call(api):
    """A function's static variable starts afresh at each call."""
    miscompile(api, "static int count = 3", "int count = 3")


@fault("language.memory.generic.to_local", driver="intel")
def to_local_gives_null(api):
    """to_local does not know a local pointer."""
    miscompile(api, "to_local(m)", "0")


@fault("language.memory.async_copy.event_list")
def stride_is_ignored(api):
    """A strided copy gathers adjacent elements."""
    miscompile(api, "count, stride, 0)", "count, 1, 0)")
