"""The work-group functions, with those of cl_khr_work_group_uniform_arithmetic."""

from collections.abc import Iterable, Sequence

from clcheck import Family, Requirement, Rig, compiler, extension, predicate
from clcheck.kit.types import HALF, Type
from clcheck_language.collectives import calls, models
from clcheck_language.collectives.calls import BASIC_TYPES, Call
from clcheck_language.collectives.running import Kernel, check
from clcheck_language.work_items.ranges import Range

_COLLECTIVES = predicate(
    "__opencl_c_work_group_collective_functions",
    lambda device: (
        device.c_version[0] == 2
        or "__opencl_c_work_group_collective_functions" in device.c_features
    ),
)

family = Family(
    "language.work_groups",
    needs=[compiler(), _COLLECTIVES],
    smoke=["vote"],
    section="C#work-group-functions",
)

_RANGES = {
    "odd": Range((670,), (67,)),
    "3D": Range((10, 9, 4), (5, 3, 2)),
    "large": Range((5120,), (1024,)),
    "non-uniform": Range((336,), (67,)),
    "non-uniform 3D": Range((13, 7, 3), (5, 3, 2)),
}
_SMALL_RANGES = {"one work-item": Range((10,), (1,)), "2D": Range((16, 15), (8, 5))}

# A compiler that crashes on half would hide the other types.
_ALL_BUT_HALF = tuple(type for type in BASIC_TYPES if type != HALF)
_LOCAL_IDS = ("X(b)", "Y(b)", "Z(b)")


def _check(rig: Rig, made: Iterable[Call], **more: Range) -> None:
    check(rig, Kernel(list(made)), _RANGES | more)


def _needs(operator: str) -> list[Requirement]:
    is_core = operator in ("add", "min", "max")
    return [] if is_core else [extension("cl_khr_work_group_uniform_arithmetic")]


@family.case("arithmetic.{operator}", operator=models.OPERATORS, needs=_needs)
def arithmetic(rig: Rig, operator: str) -> None:
    """Reductions and scans combine a work-group's values in the order of their linear ids."""
    _check(rig, calls.arithmetic("work_group", operator, BASIC_TYPES))


@family.case("vote")
def vote(rig: Rig) -> None:
    """work_group_all and work_group_any take any predicate but 0 for true."""
    _check(rig, calls.votes("work_group"), **_SMALL_RANGES)


@family.case("broadcast.{dimensions}d", dimensions=[1, 2, 3])
@family.case("broadcast.half", dimensions=[1], types=[[HALF]], needs=HALF.needs)
def broadcast(rig: Rig, dimensions: int, types: Sequence[Type] = _ALL_BUT_HALF) -> None:
    """work_group_broadcast gives all the value of the work-item with that local id."""
    text = f"work_group_broadcast(a, {', '.join(_LOCAL_IDS[:dimensions])})"
    made = [Call(text, type, models.from_lane(lambda lanes, b: b)) for type in types]
    ranges = (_RANGES | _SMALL_RANGES).items()
    check(rig, Kernel(made), {name: each for name, each in ranges if len(each.size) == dimensions})
