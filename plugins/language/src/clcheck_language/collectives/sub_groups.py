"""The sub-group functions, and those of the KHR sub-group extensions."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from clcheck import (
    CL,
    Case,
    Family,
    Harm,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect,
    extension,
    predicate,
)
from clcheck_language.collectives import calls, inputs, models
from clcheck_language.collectives.calls import BASIC_TYPES, SMALL_TYPES, UINT, Call
from clcheck_language.collectives.extensions import EXTENSIONS, VECTOR_TYPES
from clcheck_language.collectives.layout import QUERIES, check_layout, witness_answer
from clcheck_language.collectives.running import PLACES, Kernel, Launch, check, ranges_for
from clcheck_language.work_items.ranges import Range

_SUB_GROUPS = predicate(
    "sub-groups",
    lambda d: "cl_khr_subgroups" in d.extensions or "__opencl_c_subgroups" in d.c_features,
)
_REQUIRED_SIZE = extension("cl_intel_required_subgroup_size")
_CORE_IN_3_1 = ("extended_types", "shuffle", "shuffle_relative", "rotate")
# Their divergent cases, in which some sub-groups are whole, are enough for the quick level.
_COSTLY = ("non_uniform_arithmetic", "clustered_reduce")

_OF_INTEL = (
    "https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_required_subgroup_size.html"
)
family = Family(
    "language.sub_groups",
    needs=[compiler(), _SUB_GROUPS],
    smoke=["vote"],
    section="C#sub-group-functions",
)

# 67 is a prime, so the last sub-group is short unless there is only one. No work-group is larger
# than a ballot.
_RANGES = {
    "even": Range((1280,), (128,)),
    "odd": Range((670,), (67,)),
    "3D": Range((10, 9, 4), (5, 3, 2)),
    "non-uniform": Range((336,), (67,)),
}
_LAYOUT_RANGES = _RANGES | {
    "one work-item": Range((3,), (1,)),
    "2D": Range((38, 6), (19, 3)),
    "non-uniform 3D": Range((13, 7, 3), (5, 3, 2)),
}


def _extension(name: str) -> Requirement:
    full_name, is_promoted = f"cl_khr_subgroup_{name}", name in _CORE_IN_3_1
    return predicate(
        full_name, lambda d: full_name in d.extensions or (is_promoted and d.c_version >= (3, 1))
    )


def _check(rig: Rig, made: Iterable[Call], is_divergent: bool = False) -> None:
    made = list(made)
    if any(call.cluster for call in made):
        # A cluster larger than a sub-group may spoil a kernel even where it is not reached.
        most = next(_layouts(rig))[2].places()[QUERIES.index("max_sub_group_size"), 0]
        made = [call for call in made if call.cluster <= most]
    check(rig, Kernel(made, PLACES, is_divergent), _RANGES)


def _layouts(rig: Rig) -> Iterator[tuple[str, Range, Launch]]:
    kernel = Kernel([], QUERIES)
    handle = kernel.build(rig)
    for name, range in ranges_for(rig, handle, _LAYOUT_RANGES).items():
        yield name, range, Launch(rig, kernel, handle, range)


@family.case("layout.ids", group="layout", section="C#work-item-functions")
def layout(rig: Rig) -> None:
    """Ids, sizes and counts describe one division, in which only the last sub-group is smaller."""
    for name, range, launch in _layouts(rig):
        with rig.subcase(name, str(range)):
            check_layout(range, launch.places())


@family.case(
    "layout.host_queries",
    needs=[device_version("2.1")],
    group="layout",
    harm=Harm.QUERY,
    section="API#clGetKernelSubGroupInfo",
)
def host_queries(rig: Rig) -> None:
    """clGetKernelSubGroupInfo tells the size and the count that the kernel then sees."""
    queries = {
        "max_sub_group_size": CL.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
        "enqueued_num_sub_groups": CL.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
    }
    for name, range, launch in _layouts(rig):
        with rig.subcase(name, str(range)):
            answers = launch.places()
            seen = dict(zip(QUERIES, answers[:, 0], strict=True))
            local, told = np.array(range.local, np.uintp), np.zeros(1, np.uintp)
            for function, query in queries.items():
                given = (launch.handle, rig.device_id, query, local.nbytes, local)
                rig.call.clGetKernelSubGroupInfo(*given, told.nbytes, told, None)
                message = f"get_{function}() gave {seen[function]}, and the host's query {told[0]}"
                if seen[function] != told[0]:
                    witness_answer(answers, function, 0, int(told[0]))
                expect(seen[function] == told[0], message)


def _required_sizes(rig: Rig) -> Iterator[tuple[int, str, dict[str, Range]]]:
    """The sizes nearest to 16 that a kernel may ask for, with the attribute and fitting ranges."""
    sizes = rig.device.info(CL.DEVICE_SUB_GROUP_SIZES_INTEL).array().tolist()
    expect(any(sizes), "CL_DEVICE_SUB_GROUP_SIZES_INTEL has no size")
    for size in sorted(filter(None, sizes), key=lambda size: max(size / 16, 16 / size))[:3]:
        locals = {"whole sub-groups": 2 * size, "short last sub-group": size + (size + 1) // 2}
        ranges = {name: Range((5 * local,), (local,)) for name, local in locals.items()}
        yield size, f"__attribute__((intel_reqd_sub_group_size({size})))", ranges


@family.case("required_size.layout", needs=[_REQUIRED_SIZE], section=_OF_INTEL)
def required_layout(rig: Rig) -> None:
    """All sub-groups but the last have the size that the kernel asks for."""
    for size, attribute, ranges in _required_sizes(rig):
        kernel = Kernel([], QUERIES, attribute=attribute)
        handle = kernel.build(rig)
        for name, range in ranges_for(rig, handle, ranges).items():
            with rig.subcase(name, f"sub-groups of {size}, {range}"):
                check_layout(range, Launch(rig, kernel, handle, range).places(), size)


@family.case("required_size.functions", needs=[_REQUIRED_SIZE], section=_OF_INTEL)
def required_functions(rig: Rig) -> None:
    """Sums, votes and broadcasts hold at the sub-group sizes that a kernel may ask for."""
    made = [
        *calls.arithmetic("sub_group", "add", [UINT]),
        *calls.votes("sub_group"),
        *calls.broadcasts("sub_group_broadcast", [UINT]),
    ]
    for _, attribute, ranges in _required_sizes(rig):
        check(rig, Kernel(made, PLACES, attribute=attribute), ranges)


@family.case("barrier", section="C#synchronization-functions")
def barrier(rig: Rig) -> None:
    """After sub_group_barrier, a lane sees what the others wrote to local memory before it."""
    model = models.from_lane(lambda lanes, b: b)
    scopes = ["", ", memory_scope_sub_group"] if rig.device.c_version >= (2, 0) else [""]
    texts = [f"EXCHANGE(sub_group_barrier(CLK_LOCAL_MEM_FENCE{scope}))" for scope in scopes]
    made = [Call(text, UINT, model, indices=inputs.any_lane) for text in texts]
    check(rig, Kernel(made, PLACES), {name: _RANGES[name] for name in ("even", "odd")})


@family.case("vote")
def vote(rig: Rig) -> None:
    """sub_group_all and sub_group_any take any predicate but 0 for true."""
    _check(rig, calls.votes("sub_group"))


@family.case("broadcast")
def broadcast(rig: Rig) -> None:
    """sub_group_broadcast gives all lanes the value of one."""
    _check(rig, calls.broadcasts("sub_group_broadcast", BASIC_TYPES))


@family.case("arithmetic.{operator}", operator=["add", "min", "max"])
def arithmetic(rig: Rig, operator: str) -> None:
    """Reductions and scans combine a sub-group's values in the order of their lanes."""
    _check(rig, calls.arithmetic("sub_group", operator, BASIC_TYPES))


@family.case(
    "extended_types.broadcast",
    needs=[_extension("extended_types")],
    section="C#cl_khr_subgroup_extended_types",
)
def extended_broadcast(rig: Rig) -> None:
    """sub_group_broadcast takes 8-bit and 16-bit integers, and vectors."""
    _check(rig, calls.broadcasts("sub_group_broadcast", SMALL_TYPES + VECTOR_TYPES))


@family.case(
    "extended_types.{operator}",
    operator=["add", "min", "max"],
    needs=[_extension("extended_types")],
    section="C#cl_khr_subgroup_extended_types",
)
def extended_arithmetic(rig: Rig, operator: str) -> None:
    """Reductions and scans take 8-bit and 16-bit integers."""
    _check(rig, calls.arithmetic("sub_group", operator, SMALL_TYPES))


def _check_extension(rig: Rig, name: str, part: str, is_divergent: bool) -> None:
    _check(rig, EXTENSIONS[name][part](), is_divergent)


@family.cases
def extensions() -> Iterator[Case]:
    for name, parts in EXTENSIONS.items():
        for part in parts:
            for flow, who in (("uniform", "all lanes"), ("divergent", "some lanes, in a branch")):
                yield Case(
                    f"{name}.{part}.{flow}",
                    partial(
                        _check_extension, name=name, part=part, is_divergent=flow == "divergent"
                    ),
                    f"The functions of cl_khr_subgroup_{name} hold when called by {who}.",
                    [_extension(name)],
                    "full" if flow == "uniform" and name in _COSTLY else "quick",
                    section=f"C#cl_khr_subgroup_{name}",
                )
