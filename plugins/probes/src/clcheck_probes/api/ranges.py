"""ND-ranges and tasks."""

import math
from collections.abc import Sequence

import numpy as np

from clcheck import (
    CL,
    Array,
    Handle,
    Rig,
    Skip,
    c_version,
    compiler,
    device_version,
    expect,
    expect_code,
    expect_equal,
)
from clcheck.kit.types import newest_c_std
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("ranges", compiler(), section="API#clEnqueueNDRangeKernel")

_FUNCTIONS = (
    "global_id", "global_size", "global_offset", "local_id", "local_size", "group_id", "num_groups",
)  # fmt: skip
_RECORD = 2 + 3 * len(_FUNCTIONS)  # as in ranges.cl
# Global size, local size and offset, by the number of dimensions.
_SHAPES = {
    1: ([60], [12], [1001]),
    2: ([12, 10], [4, 5], [7, 70000]),
    3: ([6, 6, 10], [3, 2, 2], [5, 0, 9]),
}
# More work-items than a group can have on most devices.
_LARGE = {1: [10240], 2: [80, 128], 3: [16, 20, 32]}


def work_items(
    size: Sequence[int], local: Sequence[int], offset: Sequence[int]
) -> dict[str, Array]:
    """What each work-item function returns, by work-item (x fastest) and dimension."""
    sizes, groups = np.array([[*size, 1, 1][:3], [*local, 1, 1][:3]])
    offsets = np.array([*offset, 0, 0, 0][:3])
    at = np.indices(tuple(sizes[::-1])).reshape(3, -1)[::-1].T
    own = np.minimum(groups, sizes - at // groups * groups)  # the last group may be smaller
    values = (at + offsets, sizes, offsets, at % groups, own, at // groups, -(-sizes // groups))
    return {name: np.broadcast_to(v, at.shape) for name, v in zip(_FUNCTIONS, values, strict=True)}


def _locator(rig: Rig, count: int, options: str = "") -> tuple[Handle, Handle, Array]:
    """The kernel, its buffer, and that buffer's zeros. A stray work-item gets the last record."""
    blank = np.zeros((count + 1, _RECORD), np.uint32)
    buffer, program = rig.cl.buffer(blank), rig.cl.build(kit.source("ranges.cl"), options)
    return rig.cl.kernel(program, "locate", buffer, np.uint32(len(blank))), buffer, blank


def _expect_records(
    records: Array, size: Sequence[int], local: Sequence[int], offset: Sequence[int]
) -> None:
    expect_equal(records[-1:, 0], 0, "work-items outside the range")
    expect_equal(records[:-1, 0], 1, "runs of each work-item")
    expect_equal(records[:-1, 1], len(size), "get_work_dim")
    got = records[:-1, 2:].reshape(-1, len(_FUNCTIONS), 3)
    if not local:
        local = got[0, _FUNCTIONS.index("local_size")].tolist()[: len(size)]
        divides = all(part and whole % part == 0 for whole, part in zip(size, local, strict=True))
        expect(divides, f"expected a local size that divides {size}, got {local}")
    for column, (name, expected) in enumerate(work_items(size, local, offset).items()):
        expect_equal(got[:, column], expected, f"get_{name}, by work-item and dimension")


def _expect_range(
    rig: Rig,
    size: Sequence[int],
    local: Sequence[int] = (),
    offset: Sequence[int] = (),
    options: str = "",
) -> None:
    kernel, buffer, blank = _locator(rig, math.prod(size), options)
    Fixtures(rig).need_groups(kernel, local)
    rig.cl.launch(kernel, size, local, offset=offset)
    _expect_records(rig.cl.read(buffer, blank), size, local, offset)


@family.case(
    "{dimensions}d.{groups}.{start}",
    dimensions=_SHAPES,
    groups=["local_size", "any_local_size"],
    start=["no_offset", "offset"],
    group="locate",
)
def runs_each_work_item(rig: Rig, dimensions: int, groups: str, start: str) -> None:
    """Each work-item runs once, and the work-item functions tell it where it is."""
    size, local, offset = _SHAPES[dimensions]
    _expect_range(rig, size, local * (groups == "local_size"), offset * (start == "offset"))


@family.case("prime_size", group="locate")
def divides_a_prime(rig: Rig) -> None:
    """The driver finds a uniform local size for a large prime global size."""
    _expect_range(rig, [8209])


@family.case("chosen_size.{dimensions}d", dimensions=_LARGE, group="locate")
def chooses_within_its_limits(rig: Rig, dimensions: int) -> None:
    """A local size that the driver chooses is within the limits that it tells for the kernel."""
    size = _LARGE[dimensions]
    kernel, buffer, blank = _locator(rig, math.prod(size))
    rig.cl.launch(kernel, size)
    _expect_records(records := rig.cl.read(buffer, blank), size, [], [])
    local = records[0, 2:].reshape(-1, 3)[_FUNCTIONS.index("local_size")]
    most, sides = Fixtures(rig).group_limit(kernel), rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()
    expect(
        local.prod() <= most and all(local <= sides[:3]),
        f"expected a local size within the limits\ngot {local}, for {most} in all and {sides}",
    )


@family.case("variable_dimension", group="locate", section="C#work-item-functions")
def takes_a_variable_dimension(rig: Rig) -> None:
    """The work-item functions give the same answers when their argument is no constant."""
    _expect_range(rig, *_SHAPES[2], options="-D IN_A_LOOP")


@family.case("largest_group", group="locate")
def runs_the_largest_group(rig: Rig) -> None:
    """A work-group may be as large as CL_KERNEL_WORK_GROUP_SIZE says."""
    widest = int(rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[0])
    local = min(Fixtures(rig).group_limit(_locator(rig, 1)[0]), widest)
    # Two groups show more than one, where there is room for their records.
    room = rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] // (4 * _RECORD) - 1
    if room < local:
        raise Skip(f"needs a buffer for the records of {local} work-items")
    _expect_range(rig, [min(2, room // local) * local], [local])


@family.case("non_uniform", needs=[c_version("2.0")], group="locate")
def runs_smaller_last_groups(rig: Rig) -> None:
    """Where work-groups may be non-uniform, the last one of each dimension takes what is left."""
    if (
        rig.device.version >= (3, 0)
        and not rig.info(CL.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).number
    ):
        raise Skip("needs non-uniform work-groups")
    _expect_range(rig, [11, 7], [4, 3], [2, 1], newest_c_std(rig.device))


@family.case("empty.{size}", size=["zero", "null"], needs=[device_version("2.1")], group="locate")
def runs_nothing(rig: Rig, size: str) -> None:
    """From OpenCL 2.1 on, an empty range succeeds, runs nothing, and completes its event."""
    kernel, buffer, blank = _locator(rig, 1)
    empty = (2, None, [4, 0] if size == "zero" else None, None)
    rig.cl.wait(rig.call.enqueue("clEnqueueNDRangeKernel", rig.cl.queue, kernel, *empty))
    kit.expect_holds(rig.cl, buffer, blank)


@family.case("task", group="locate", section="API#clEnqueueTask")
def runs_a_task(rig: Rig) -> None:
    """A task is one work-item in one dimension."""
    kernel, buffer, blank = _locator(rig, 1)
    rig.cl.task(kernel)
    _expect_records(rig.cl.read(buffer, blank), [1], [1], [])


@family.case("required_size")
def runs_the_required_size(rig: Rig) -> None:
    """A kernel runs with the size that it requires, and its work-items share local memory."""
    fixtures, values, table = Fixtures(rig), rig.random("uint", 32), rig.random("short", 8)
    expected = values[table & 31] + values[7::-1] + 1
    output = rig.cl.output(expected)
    rig.cl.set_arguments(
        fixtures.shaped_kernel, output, rig.cl.buffer(values), rig.cl.buffer(table)
    )
    rig.cl.launch(fixtures.shaped_kernel, [4, 2, 1], [4, 2, 1])
    kit.expect_holds(rig.cl, output, expected)


@family.case("required_size_unsaid.{dimensions}d", dimensions=_SHAPES)
def chooses_the_required_size(rig: Rig, dimensions: int) -> None:
    """Without a local size, a kernel runs with the one that it requires, or is refused."""
    size, local, _ = _SHAPES[dimensions]
    required = ",".join(map(str, [*local, 1, 1][:3]))
    kernel, buffer, blank = _locator(rig, math.prod(size), f"-D REQUIRED={required}")
    Fixtures(rig).need_groups(kernel, local)
    shape = (dimensions, None, size, None)
    code = rig.raw.clEnqueueNDRangeKernel(rig.cl.queue, kernel, *shape, *kit.NO_EVENTS)
    expect_code(code, CL.SUCCESS, CL.INVALID_WORK_GROUP_SIZE, what="clEnqueueNDRangeKernel")
    if code == CL.SUCCESS:
        _expect_records(rig.cl.read(buffer, blank), size, local, [])
        return
    kit.expect_holds(rig.cl, buffer, blank, "the output of a refused launch")
    if rig.device.version >= (3, 0):  # older texts list the error
        rig.warn(
            "the launch is refused (no error is listed for it, but OpenCL C asks for the size)"
        )
