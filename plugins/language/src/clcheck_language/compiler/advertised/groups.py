"""Extensions and features for groups of work-items, used by a group of one."""

from collections.abc import Iterable, Iterator
from functools import partial

from clcheck import Device

from ..probes import Probe, at_least
from .uses import call, typed
from .uses import uses as any_uses

uses = partial(any_uses, alone=True)
_CORE = ["int", "uint", "long", "ulong", "half", "float", "double"]
_SMALL = ["char", "uchar", "short", "ushort"]
_INTEGERS = [*_SMALL, "int", "uint", "long", "ulong"]
_SCALARS = [*_SMALL, *_CORE]
# What an exclusive scan gives the first work-item, as a condition on `first`.
_IDENTITIES = {
    "add": "first == 0",
    "mul": "first == 1",
    "min": "first > 100",
    "max": "first <= 0",
    "and": "first == (T)-1",
    "or": "first == 0",
    "xor": "first == 0",
}
_LOGICAL = {"logical_and": 1, "logical_or": 0, "logical_xor": 0}


def _scans(prefix: str, operations: str) -> Iterator[Probe]:
    for operation in operations.split():
        yield call(f"{prefix}_reduce_{operation}(x)", 7)
        yield call(f"{prefix}_scan_inclusive_{operation}(x)", 7)
        name = f"{prefix}_scan_exclusive_{operation}"
        yield Probe(name, _IDENTITIES[operation], 1, f"T first = {name}(x);")


def _logical_scans(prefix: str) -> Iterator[Probe]:
    for operation, identity in _LOGICAL.items():
        yield call(f"{prefix}_reduce_{operation}(one) != 0", 1)
        yield call(f"{prefix}_scan_inclusive_{operation}(one) != 0", 1)
        yield call(f"{prefix}_scan_exclusive_{operation}(one) != 0", identity)


def _collectives(prefix: str, types: Iterable[str], device: Device) -> Iterator[Probe]:
    yield call(f"{prefix}_all(one) != 0", 1)
    yield call(f"{prefix}_any(one - 1)", 0)
    broadcast = call(f"{prefix}_broadcast(x, 0)", 7)
    yield from typed(device, types, [broadcast, *_scans(prefix, "add min max")])


uses("__opencl_c_work_group_collective_functions")(
    partial(_collectives, "work_group", ["int", "ulong", "float"])
)


@uses("cl_khr_work_group_uniform_arithmetic")
def _uniform_arithmetic(device: Device) -> Iterator[Probe]:
    yield from typed(device, ["int", "ulong", "float"], _scans("work_group", "mul"))
    yield from typed(device, ["int", "ulong"], _scans("work_group", "and or xor"))
    yield from _logical_scans("work_group")


def _sub_groups(types: Iterable[str], device: Device) -> Iterator[Probe]:
    yield call("get_sub_group_size()", 1)
    yield call("get_max_sub_group_size()", at_least(1))
    yield call("get_num_sub_groups()", 1)
    yield call("get_sub_group_id()", 0)
    yield call("get_sub_group_local_id()", 0)
    yield Probe("sub_group_barrier", "one", 1, "sub_group_barrier(CLK_LOCAL_MEM_FENCE);")
    yield from _collectives("sub_group", types, device)


@uses("cl_khr_subgroups", "__opencl_c_subgroups")
def _khr_sub_groups(device: Device) -> Iterator[Probe]:
    yield call("get_enqueued_num_sub_groups()", 1)
    yield from _sub_groups(_CORE, device)


@uses("cl_khr_subgroup_extended_types")
def _extended_types(device: Device) -> Iterator[Probe]:
    yield from typed(device, _SMALL, _scans("sub_group", "add min max"))
    types = [*_SMALL, "char16", "ushort3", "int2", "ulong8", "half4", "float3", "double2"]
    yield from typed(device, types, [call("sub_group_broadcast(x, 0)", 7)])


@uses("cl_khr_subgroup_non_uniform_vote")
def _votes(device: Device) -> Iterator[Probe]:
    yield call("sub_group_elect() != 0", 1)
    yield call("sub_group_non_uniform_all(one) != 0", 1)
    yield call("sub_group_non_uniform_any(one - 1)", 0)
    yield from typed(device, _SCALARS, [call("sub_group_non_uniform_all_equal(x) != 0", 1)])


@uses("cl_khr_subgroup_ballot")
def _ballots(device: Device) -> Iterator[Probe]:
    broadcast = call("sub_group_non_uniform_broadcast(x, 0)", 7)
    yield from typed(device, [*_SCALARS, "uchar16", "int3", "float4"], [broadcast])
    yield from typed(device, _SCALARS, [call("sub_group_broadcast_first(x)", 7)])
    yield call("sub_group_ballot(one).x & 1", 1)
    first = "uint4 first = (uint4)(one, 0, 0, 0);"
    yield call("sub_group_inverse_ballot(first) != 0", 1, first)
    yield call("sub_group_ballot_bit_extract(first, 0) != 0", 1, first)
    counts = {
        "bit_count": 1,
        "inclusive_scan": 1,
        "exclusive_scan": 0,
        "find_lsb": 0,
        "find_msb": 0,
    }
    for name, count in counts.items():
        yield call(f"sub_group_ballot_{name}(first)", count, first)
    for name, bit in {"eq": 1, "ge": 1, "gt": 0, "le": 1, "lt": 0}.items():
        yield call(f"get_sub_group_{name}_mask().x & 1", bit)


@uses("cl_khr_subgroup_non_uniform_arithmetic")
def _non_uniform_arithmetic(device: Device) -> Iterator[Probe]:
    prefix = "sub_group_non_uniform"
    yield from typed(device, ["char", "uint", "long", "float"], _scans(prefix, "add mul min max"))
    yield from typed(device, ["uchar", "int", "ulong"], _scans(prefix, "and or xor"))
    yield from _logical_scans(prefix)


@uses("cl_khr_subgroup_clustered_reduce")
def _clusters(device: Device) -> Iterator[Probe]:
    for types, operations in ((_SCALARS, "add mul min max"), (_INTEGERS, "and or xor")):
        probes = [call(f"sub_group_clustered_reduce_{o}(x, 1)", 7) for o in operations.split()]
        yield from typed(device, types, probes)
    for operation in _LOGICAL:
        yield call(f"sub_group_clustered_reduce_{operation}(one, 1) != 0", 1)


def _shuffles(calls: Iterable[str], types: Iterable[str], device: Device) -> Iterator[Probe]:
    return typed(device, types, [call(expression, 7) for expression in calls])


for _name, _calls in {
    "shuffle": ["sub_group_shuffle(x, one - 1)", "sub_group_shuffle_xor(x, one - 1)"],
    "shuffle_relative": ["sub_group_shuffle_up(x, one - 1)", "sub_group_shuffle_down(x, one - 1)"],
    "rotate": ["sub_group_rotate(x, one - 1)", "sub_group_clustered_rotate(x, one - 1, 1)"],
}.items():
    uses(f"cl_khr_subgroup_{_name}")(partial(_shuffles, _calls, _SCALARS))

_INTEL_SHUFFLES = [
    "intel_sub_group_shuffle(x, 0)",
    "intel_sub_group_shuffle_xor(x, 0)",
    "intel_sub_group_shuffle_down(x, (T)0, 0)",
    "intel_sub_group_shuffle_up((T)0, x, 0)",
]


def _blocks(suffix: str, type: str) -> Iterator[Probe]:
    """They are undefined in a sub-group that is not full, so they are linked but not reached."""
    for width in ("", "2", "4", "8"):
        read, write = (f"intel_sub_group_block_{way}{suffix}{width}" for way in ("read", "write"))
        setup = f"global {type} *p = (global {type} *)in_global; if (!one) {write}(p, {read}(p));"
        yield Probe(read, "one", 1, setup)


@uses("cl_intel_subgroups")
def _intel_sub_groups(device: Device) -> Iterator[Probe]:
    yield from _sub_groups(["int", "uint", "long", "ulong", "float"], device)
    types = ["int", "uint4", "long", "ulong", "float", "float16", "double"]
    yield from _shuffles(_INTEL_SHUFFLES, types, device)
    yield from _blocks("", "uint")


def _intel_types(type: str, device: Device) -> Iterator[Probe]:
    yield from _shuffles(_INTEL_SHUFFLES, [type, f"u{type}", f"{type}2", f"u{type}8"], device)
    if type != "long":
        probes = [call("intel_sub_group_broadcast(x, 0)", 7)]
        probes += _scans("intel_sub_group", "add min max")
        yield from typed(device, [type, f"u{type}"], probes)
    yield from _blocks(f"_u{type[0]}", f"u{type}")


for _type in ("char", "short", "long"):
    uses(f"cl_intel_subgroups_{_type}")(partial(_intel_types, _type))

_COPY = (
    "global int *from = (global int *)OWN_global;"
    " local int *to = (local int *)OWN_local;"
    " for (int i = 0; i < 4; i++) { from[i] = i + one; to[i] = 0; }"
    " barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);"
)
_DIGITS = "1000 * to[0] + 100 * to[1] + 10 * to[2] + to[3]"


@uses("cl_khr_extended_async_copies")
def _extended_copies(device: Device) -> Iterator[Probe]:
    """Every second int, as two lines or two planes of one element."""
    shapes = {"2D2D": "1, 2, 2, 1", "3D3D": "1, 1, 2, 1, 2, 1, 1"}
    for name, shape in shapes.items():
        function = f"async_work_group_copy_{name}"
        setup = f"{_COPY} event_t done = {function}(to, 0, from, 1, 4, {shape}, 0);"
        yield Probe(function, _DIGITS, 2400, f"{setup} wait_group_events(1, &done);")


@uses("cl_khr_async_work_group_copy_fence")
def _copy_fence(device: Device) -> Iterator[Probe]:
    setup = (
        f"{_COPY} event_t done = async_work_group_copy(to, from, 4, 0);"
        " async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);"
        " done = async_work_group_copy(to, from + 2, 2, done); wait_group_events(1, &done);"
    )
    yield Probe("async_work_group_copy_fence", _DIGITS, 3434, setup)
