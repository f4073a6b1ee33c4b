"""What the host is told of sub-groups, against what the kernel sees."""

import math
from collections.abc import Sequence

import numpy as np

from clcheck import (
    CL,
    Array,
    Handle,
    Harm,
    Rig,
    compiler,
    device_version,
    expect,
    expect_equal,
    extension,
    predicate,
)
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck.kit.kernels import GroupLimits
from clcheck.kit.types import newest_c_std
from clcheck_runtime.common import UNKNOWN, area, source
from clcheck_runtime.tables import add_table

SUB_GROUPS = predicate(
    "sub-groups",
    lambda d: "cl_khr_subgroups" in d.extensions or "__opencl_c_subgroups" in d.c_features,
)
family = area(
    "sub_groups", SUB_GROUPS, compiler(), harm=Harm.QUERY, section="API#clGetKernelSubGroupInfo"
)
FAMILIES = [family]
_CORE = "clGetKernelSubGroupInfo"
_FUNCTIONS = {_CORE: device_version("2.1"), f"{_CORE}KHR": extension("cl_khr_subgroups")}
_SHAPES = ([1], [7], [64], [67], [8, 4], [3, 5], [4, 3, 2])


@fixture(null=CL.INVALID_KERNEL)
def _tell(fixtures: Fixtures) -> Handle:
    program = fixtures.cl.build(source("sub_groups.cl"), newest_c_std(fixtures.rig.device))
    return fixtures.cl.kernel(program, "tell")


def _ask(
    rig: Rig, function: str, kernel: int, name: int, given: Sequence[int] = (), count: int = 1
) -> list[int]:
    sizes, answer = np.array(given, np.uintp), np.full(count, 0xA5A5, np.uintp)
    question = (name, sizes.nbytes, sizes if given else None)
    getattr(rig.call, function)(kernel, rig.device_id, *question, answer.nbytes, answer, None)
    return list(answer.tolist())


def _seen(rig: Rig, kernel: int, shape: Sequence[int]) -> Array:
    """For each work-item of one group: the largest size, the count, and its sub-group's size."""
    blank = np.zeros((math.prod(shape), 3), np.uint32)
    rig.cl.set_arguments(kernel, out := rig.cl.buffer(blank))
    rig.cl.launch(kernel, shape, shape)
    return rig.cl.read(out, blank)


@family.case(
    "for_a_range.{function}", function=_FUNCTIONS, needs=lambda function: [_FUNCTIONS[function]]
)
def agrees_with_the_kernel(rig: Rig, function: str) -> None:
    """The size and the number of sub-groups for a local size are those that the kernel sees."""
    kernel = Fixtures(rig).get(_tell)
    for shape in filter(GroupLimits.of(rig.cl, kernel).allow, _SHAPES):
        seen, label = _seen(rig, kernel, shape), "x".join(map(str, shape))
        for column, name in enumerate(("MAX_SUB_GROUP_SIZE", "SUB_GROUP_COUNT")):
            with rig.subcase(f"{label}, CL_KERNEL_{name}_FOR_NDRANGE"):
                query = getattr(CL, f"KERNEL_{name}_FOR_NDRANGE")
                (told,) = _ask(rig, function, kernel, query, shape)
                expect_equal(seen[:, column], told, "what the kernel sees")


@family.case("for_a_count", needs=[device_version("2.1")])
def gives_so_many(rig: Rig) -> None:
    """The local size for a number of sub-groups has that many, all whole; or there is none."""
    kernel = Fixtures(rig).get(_tell)
    (most,) = _ask(rig, _CORE, kernel, CL.KERNEL_MAX_NUM_SUB_GROUPS)
    limit = rig.device.limits[CL.DEVICE_MAX_NUM_SUB_GROUPS]
    expect(1 <= most <= limit, f"expected a kernel's most sub-groups in 1 to {limit}, got {most}")
    for label, count in {"one": 1, "two": 2, "three": 3, "too many": limit + 1}.items():
        with rig.subcase(label):
            shape = _ask(rig, _CORE, kernel, CL.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, [count], 3)
            if not shape[0] or count > limit:
                expect_equal(shape, 0, "the answer for a number that no size gives")
                if count <= most:
                    rig.warn(f"no size gives {label}, though the kernel may have {most}")
                continue
            expect_equal(shape[1:], 1, "the further dimensions")
            seen = _seen(rig, kernel, shape[:1])
            expect_equal(seen[:, 1], count, "the number that the kernel sees")
            expect_equal(seen[:, 2], seen[:, 0], "the sizes, against the largest")


@family.case("compile_count", needs=[device_version("2.1")])
def requires_none(rig: Rig) -> None:
    """A kernel that does not state its number of sub-groups tells 0."""
    told = _ask(rig, _CORE, Fixtures(rig).get(_tell), CL.KERNEL_COMPILE_NUM_SUB_GROUPS)
    expect_equal(told, [0], "CL_KERNEL_COMPILE_NUM_SUB_GROUPS")


_table = CallTable(device_version("2.1"))
_call = _table.call(
    _CORE,
    kernel=_tell,
    device=None,
    name=CL.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
    given_size=np.dtype(np.uintp).itemsize,
    given=[1],
    size=64,
    value=Fixtures.host,
    size_ret=None,
)
_call.refuses("unknown_name", CL.INVALID_VALUE, name=UNKNOWN)
_call.refuses("too_little_room", CL.INVALID_VALUE, size=1)
_call.refuses("null_input", CL.INVALID_VALUE, given=None)
_call.refuses("empty_input", CL.INVALID_VALUE, given_size=0)
add_table(family, _table)
