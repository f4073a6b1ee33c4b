"""Each work-item function, for each way to give it a dimension."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

import attrs
import numpy as np

from clcheck import CL, Family, Requirement, Rig, c_version, compiler, expect, predicate, witness
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip
from clcheck.kit.types import Array, newest_c_std
from clcheck_language.variants import Variants
from clcheck_language.work_items.ranges import FUNCTIONS, NON_UNIFORM_GROUPS, Function, Range

family = Family(
    "language.work_items",
    needs=[compiler()],
    smoke=["*.large_offset"],
    section="C#work-item-functions",
)

# Some drivers compile a kernel anew for each local size, so several ranges have the same one.
_OFFSET_3D = {"3D with an offset": Range((15, 12, 4), (5, 3, 2), (11, 2000, 17))}
_PLAIN = {
    "1D": Range((56,), (8,)),
    "2D with an offset": Range((24, 5), (8, 1), (3, 70_000)),
    **_OFFSET_3D,
}
_MORE = {
    "one work-item": Range((1,), (1,)),
    "3D in groups of one": Range((2, 3, 5), (1, 1, 1)),
    "3D in one group": Range((5, 3, 2), (5, 3, 2), (1, 0, 0)),
    "the driver's local size": Range((66, 10, 3), (), (0, 9, 4)),
    "ids across 2^31": Range((56,), (8,), (2**31 - 20,)),
}
_WIDE = {"ids across 2^32": Range((15, 12, 4), (5, 3, 2), (2**32 - 7, 2**40 + 1, 2**33))}
_NON_UNIFORM = {
    "1D": Range((61,), (8,)),
    "less than one group": Range((3,), (8,), (5,)),
    "2D, uneven in y": Range((10, 7), (5, 3)),
    "3D with an offset": Range((13, 10, 7), (5, 3, 2), (11, 2000, 17)),
}

_IN_RANGE = (0, 1, 2, 0)
# The second and the third are 0 and 1 to a driver that masks or narrows the argument.
_OUT_OF_RANGE = (3, 4, 0x8001_0001, 0xFFFF_FFFF)
_EACH_OWN = "for (uint k = 0; k < count; k++) r[k] = {}(own[k * items + i]);"
# How a kernel comes by the dimensions at run time. Only `own` differs between work-items.
_RUN_TIME = {
    "kernel argument": " ".join(f"r[{k}] = {{0}}(given.s{k});" for k in range(4)),
    "loop counter": "for (uint k = 0; k < count; k++) r[k] = {}(given.s0 + k % 3);",
    "by work-item": _EACH_OWN,
    "in a function": _EACH_OWN.format("call_{}"),
}
_HELPER = "__attribute__((noinline)) size_t call_{0}(uint d) {{ return {0}(d); }}\n"

_WITH_DIMENSION = [function for function in FUNCTIONS if function.beyond is not None]


def _needs(function: Function) -> list[Requirement]:
    return [c_version(function.since)]


@family.case("{function.name}.constant", function=FUNCTIONS, needs=_needs, group="constant")
def constant(rig: Rig, function: Function) -> None:
    """A work-item function describes the launch, also in the dimensions that it does not use."""
    _check(rig, function, _constants(_IN_RANGE), _IN_RANGE, _PLAIN | _MORE)


@family.case("{function.name}.run_time", function=_WITH_DIMENSION, needs=_needs, group="run_time")
def run_time(rig: Rig, function: Function) -> None:
    """It does so too for a dimension that the compiler does not know."""
    _check(rig, function, _RUN_TIME, _IN_RANGE, _PLAIN)


@family.case(
    "{function.name}.out_of_range", function=_WITH_DIMENSION, needs=_needs, group="run_time"
)
def out_of_range(rig: Rig, function: Function) -> None:
    """For a dimension past the third, sizes and counts are 1, and ids and offsets 0."""
    for forms in (_RUN_TIME, _constants(_OUT_OF_RANGE)):
        _check(rig, function, forms, _OUT_OF_RANGE, _OFFSET_3D)


@family.case(
    "{function.name}.large_offset",
    function=[function for function in FUNCTIONS if function.name.startswith("global")],
    needs=lambda function: [
        *_needs(function),
        predicate("64-bit addresses", lambda device: device.limits[CL.DEVICE_ADDRESS_BITS] == 64),
    ],
    group="constant",
)
def large_offset(rig: Rig, function: Function) -> None:
    """Global ids and offsets have all the bits of a size_t."""
    _check(rig, function, _constants(_IN_RANGE), _IN_RANGE, _WIDE)


@family.case(
    "{function.name}.non_uniform", function=FUNCTIONS, needs=[NON_UNIFORM_GROUPS], group="constant"
)
def non_uniform(rig: Rig, function: Function) -> None:
    """The last work-groups are smaller where the local size does not divide the global size."""
    _check(rig, function, _constants(_IN_RANGE), _IN_RANGE, _NON_UNIFORM)
    if function.beyond is not None:
        _check(rig, function, _RUN_TIME, _IN_RANGE, _NON_UNIFORM)


def _constants(dimensions: Sequence[int]) -> dict[str, str]:
    return {"constant": " ".join(f"r[{k}] = {{0}}({d}u);" for k, d in enumerate(dimensions))}


def _variants(rig: Rig, forms: Mapping[str, str]) -> Variants:
    """One kernel with these forms of every function that the device has."""
    bodies, helpers = {}, ""
    for function in FUNCTIONS:
        name = f"get_{function.name}"
        if c_version(function.since).missing(rig.device):
            continue
        for form, text in forms.items():
            plain = f"r[0] = r[1] = r[2] = r[3] = {name}();"
            bodies[f"{function.name} {form}"] = (
                plain if function.beyond is None else text.format(name)
            )
        if forms is _RUN_TIME and function.beyond is not None:
            helpers += _HELPER.format(name)
    template = (files(__package__) / "ask.cl").read_text()
    return Variants(rig.cl, template, bodies, newest_c_std(rig.device), helpers=helpers)


def _check(
    rig: Rig,
    function: Function,
    forms: Mapping[str, str],
    given: Sequence[int],
    ranges: Mapping[str, Range],
) -> None:
    variants = _variants(rig, forms)
    for form, text in forms.items():
        for name, range in ranges.items():
            with rig.subcase(f"{form}, {name}", str(range)):
                dimensions = np.repeat(np.array(given, np.uint32)[:, None], range.items, axis=1)
                if "own" in text:
                    dimensions = rig.rng.permuted(dimensions, axis=0)
                elif form == "loop counter":
                    dimensions[1:] = dimensions[0] + np.arange(1, 4)[:, None] % 3
                _check_launch(rig, function, variants, form, range, dimensions)


def _check_launch(
    rig: Rig, function: Function, variants: Variants, form: str, range: Range, dimensions: Array
) -> None:
    out = GuardedBuffer(rig.cl, np.full((*dimensions.shape, 2), 0xDEAD_BEEF, np.uint32))
    first_group = GuardedBuffer(rig.cl, np.zeros(3, np.uint32))
    size, offset = (
        np.resize(each, 4).astype(np.uint32) for each in (range.global_size, range.global_offset)
    )
    arguments = (rig.cl.buffer(dimensions), dimensions[:, 0], np.uint32(4), size, offset)
    kernel = variants.kernel(f"{function.name} {form}", out.handle, first_group.handle, *arguments)
    launch_or_skip(rig.cl, kernel, range.size, range.local, offset=range.offset)
    if not range.local:
        range = attrs.evolve(range, local=tuple(first_group.read().tolist()))
        expect(all(range.local), f"the first work-group has the size {list(range.local)}")
    halves = (words := out.read()).astype(np.uint64)
    got, expected = halves[..., 0] | halves[..., 1] << 32, function.expected(range, dimensions)
    wrong = np.argwhere(got != expected)
    k, item = wrong[0] if len(wrong) else (0, 0)
    if len(wrong):
        right = divmod(int(expected[k, item]), 2**32)[::-1]
        half = int(words[k, item, 0] == right[0])
        witness(words, (k, item, half), right[half])
    argument = "" if function.beyond is None else dimensions[k, item]
    expect(
        not len(wrong),
        f"wrong values\nget_{function.name}({argument}) gave {got[k, item]}, not"
        f" {expected[k, item]}, in work-item {range.global_id[:, item].tolist()};"
        f" {len(wrong)} of {got.size} are wrong",
    )
