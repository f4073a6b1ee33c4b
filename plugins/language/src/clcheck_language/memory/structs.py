"""Structs and unions: copied, passed, returned, initialized and taken from the host."""

import numpy as np

from clcheck import CL, Requirement, Rig, Skip, detailed
from clcheck.kit.kernels import launch_or_skip
from clcheck.kit.types import Array
from clcheck_language.memory import records, uses
from clcheck_language.memory.common import family, filled, group_size, source
from clcheck_language.memory.records import Outputs
from clcheck_language.memory.shapes import LAYOUTS, SHAPES, Shape
from clcheck_language.variants import Variants

_SECTION = "C#supported-data-types"
_ITEMS = 5
# Some compilers copy a struct byte by byte, and take minutes over a kernel with many such copies.
_BYTES_TO_A_KERNEL = 256  # the record's size, times the uses
_OTHER_ARGUMENTS = 96  # bytes, with the most padding that they can bring
_QUICK = [shape for shape in SHAPES if shape.level == "quick"]
_FULL = [shape for shape in SHAPES if shape.level == "full"]
# Each kernel costs a compilation, so the quick level has those that differ most.
_FEW = [shape for shape in LAYOUTS if shape.name in ("wide_vectors", "packed")]
_OTHERS = [shape for shape in LAYOUTS if shape not in _FEW]
_EXCHANGED = [shape for shape in LAYOUTS if shape.name in ("vectors", "packed")]


def _needs(shape: Shape, topic: str = "") -> list[Requirement]:
    return shape.needs


_TOPICS = ["copy", "call", "initialize"]
_LOOPED = [shape for shape in SHAPES if shape.name == "packed"]
_USE = "struct.{topic}.{shape}"


@family.case(
    _USE, shape=_QUICK, topic=_TOPICS, needs=_needs, group="struct.{shape}", section=_SECTION
)
@family.case(
    _USE,
    shape=_FULL,
    topic=_TOPICS,
    needs=_needs,
    group="struct.{shape}",
    level="full",
    section=_SECTION,
)
@family.case(_USE, shape=_LOOPED, topic=["loop"], section=_SECTION)
def is_a_value(rig: Rig, shape: Shape, topic: str) -> None:
    """A struct or union is copied whole, and a change to a copy never reaches the original."""
    items = group_size(rig.device, _ITEMS, 2 * shape.record.size)
    for bodies in _kernels(shape, topic):
        variants = Variants(
            rig.cl,
            source("struct.cl"),
            bodies,
            record=records.macros(shape),
            has_constants=int("in constant memory" in bodies),
            items=items,
            **records.initializers(shape),
        )
        for name, use in uses.TOPICS[topic].items():
            if name in bodies:
                with (
                    rig.subcase(name),
                    detailed(f"{use.statements}\nS is {shape.record.specifier}"),
                ):
                    _check_use(rig, shape, variants, name, use, items)


def _kernels(shape: Shape, topic: str) -> list[dict[str, str]]:
    """The statements of each kernel that has uses of a topic."""
    most = max(1, _BYTES_TO_A_KERNEL // shape.record.size)
    # Initializers and loops can crash a compiler, so they never share a kernel with the others.
    built = uses.COPIES | uses.CALLS
    if topic not in ("copy", "call") or len(built) > most:
        built = uses.TOPICS[topic]
    bodies = [
        (name, use.statements)
        for name, use in built.items()
        if use.takes_pointers or not shape.has_pointers
    ]
    return [dict(bodies[first : first + most]) for first in range(0, len(bodies), most)]


def _check_use(
    rig: Rig, shape: Shape, variants: Variants, name: str, use: uses.Use, items: int
) -> None:
    values = _values(rig, shape, items)
    outputs = Outputs(rig, shape, [values[each] for each in use.gives])
    inputs = rig.cl.buffer(records.to_cells(shape, [values[uses.A], values[uses.B]]))
    ints = rig.cl.buffer(np.arange(4, dtype=np.int32))
    scratch = rig.cl.buffer(np.zeros(2 * items * shape.record.size, np.uint8))
    arguments = outputs.handle, inputs, ints, scratch, np.uint32(0), np.uint32(1)
    launch_or_skip(rig.cl, variants.kernel(name, *arguments), items, [items])
    outputs.check()


def _values(rig: Rig, shape: Shape, items: int) -> dict[str, Array]:
    a, b = (records.random_values(shape, rig.rng, items) for _ in range(2))
    zero = np.zeros_like(a)
    return {
        uses.A: a,
        uses.B: b,
        uses.FIXED: np.broadcast_to(records.fixed_value(shape), a.shape),
        uses.ZERO: zero,
        uses.A_THEN_B: records.with_first_leaf(shape, a, b),
        uses.A_THEN_ZERO: records.with_first_leaf(shape, a, zero),
    }


@family.case(
    "struct.argument.{shape}", shape=_FEW, needs=_needs, group="host.{shape}", section=_SECTION
)
@family.case(
    "struct.argument.{shape}",
    shape=_OTHERS,
    needs=_needs,
    group="host.{shape}",
    level="full",
    section=_SECTION,
)
def is_an_argument(rig: Rig, shape: Shape) -> None:
    """A kernel's argument has the host's bytes, and each work-item may change its own copy."""
    needed = shape.record.size + _OTHER_ARGUMENTS
    if needed > rig.device.limits[CL.DEVICE_MAX_PARAMETER_SIZE]:
        raise Skip(f"needs a CL_DEVICE_MAX_PARAMETER_SIZE of at least {needed}")
    program = rig.cl.build(filled("struct_from_host.cl", record=records.macros(shape)))
    given, b = (records.random_values(shape, rig.rng, count) for count in (1, 4 * _ITEMS))
    inputs = rig.cl.buffer(records.to_cells(shape, [b, b]))
    kernel = rig.cl.kernel(program, "by_value", None, inputs, np.int8(11), given, np.int16(2222))
    for launch in ("first launch", "second launch"):
        with rig.subcase(launch):
            outputs = Outputs(rig, shape, [np.broadcast_to(given, b.shape), b])
            rig.cl.set_arguments(kernel, outputs.handle)
            rig.cl.launch(kernel, len(b))
            outputs.check(["as given", "as changed"])


@family.case(
    "struct.buffer.{shape}", shape=_FEW, needs=_needs, group="host.{shape}", section=_SECTION
)
@family.case(
    "struct.buffer.{shape}",
    shape=_OTHERS,
    needs=_needs,
    group="host.{shape}",
    level="full",
    section=_SECTION,
)
def is_in_a_buffer(rig: Rig, shape: Shape) -> None:
    """A kernel finds the members of an array that the host has laid out by the same rules."""
    program = rig.cl.build(filled("struct_from_host.cl", record=records.macros(shape)))
    items = group_size(rig.device, _ITEMS, shape.record.size)
    arrays = [records.random_values(shape, rig.rng, items) for _ in range(2)]
    outputs = Outputs(rig, shape, arrays)
    kernel = rig.cl.kernel(program, "by_pointer", outputs.handle, *map(rig.cl.buffer, arrays))
    rig.cl.launch(kernel, items)
    outputs.check(["global", "constant"])


@family.case("struct.exchange.{shape}", shape=_EXCHANGED, needs=_needs, section=_SECTION)
def crosses_a_barrier(rig: Rig, shape: Shape) -> None:
    """After a barrier a work-item still has its own struct, and sees its neighbour's."""
    items = group_size(rig.device, _ITEMS, shape.record.size)
    program = rig.cl.build(filled("struct_exchange.cl", record=records.macros(shape), items=items))
    a, b = (records.random_values(shape, rig.rng, items) for _ in range(2))
    outputs = Outputs(rig, shape, [np.roll(a, -1, 0), b])
    inputs = rig.cl.buffer(records.to_cells(shape, [a, b]))
    launch_or_skip(rig.cl, rig.cl.kernel(program, "test", outputs.handle, inputs), items, [items])
    outputs.check(["received", "kept"])
