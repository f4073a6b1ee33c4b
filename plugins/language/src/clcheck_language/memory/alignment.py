"""Sizes, alignments and offsets: of types, of members and of variables."""

import numpy as np

from clcheck import CL, Local, Rig, expect, expect_equal
from clcheck.kit.kernels import GuardedBuffer
from clcheck.kit.types import SCALAR_TYPES, TYPES, Array, Type, pragmas
from clcheck_language.memory.common import family, filled, lines, source
from clcheck_language.memory.layout import Record, struct
from clcheck_language.memory.shapes import LAYOUTS, Shape
from clcheck_language.variants import Variants

_SECTION = "C#alignment-of-types"
_ALIGNED = [TYPES[name] for name in ("short", "char3", "int2", "float3", "int8", "float16")]
_ODD = 3  # bytes


def _measure(rig: Rig, records: dict[str, Record], name: str) -> tuple[Array, Array]:
    """The size, the alignment, an array's step and the offsets: as found, and as expected."""
    typedefs, bodies = [], {}
    for number, (each, record) in enumerate(records.items()):
        typedefs.append(f"typedef {record.specifier} S{number};")
        offsets = (f"*out++ = OFFSET(holder.s[0], {leaf.path});" for leaf in record.leaves())
        bodies[each] = f"MEASURE(S{number}) {' '.join(offsets)}"
    types = {leaf.type for record in records.values() for leaf in record.leaves()}
    variants = Variants(
        rig.cl, source("layout.cl"), bodies, pragmas=pragmas(types), typedefs="\n".join(typedefs)
    )
    record = records[name]
    numbers = record.size, record.alignment, record.size, *(x.offset for x in record.leaves())
    expected = np.array(numbers, np.int32)
    output = GuardedBuffer.output(rig.cl, expected)
    rig.cl.launch(variants.kernel(name, output.handle), 1)
    return output.read(), expected


def _expect_layout(rig: Rig, got: Array, expected: Array, is_packed: bool) -> None:
    """C lets a compiler pad a record more than it must, unless the record is packed."""
    size, alignment, step = got[:3].tolist()
    expect_equal(step, size, "the step of an array")
    expect(alignment > 0 and size % alignment == 0, f"the size {size} is not aligned")
    expect(alignment % expected[1] == 0, f"the alignment is {alignment}, not {expected[1]}")
    expect((got >= expected).all(), f"members overlap or are misaligned\n{got}, not {expected}")
    if is_packed:
        expect_equal(got, expected, "size, alignment, step and offsets")
    elif (got != expected).any():
        rig.warn(f"it has more padding than a host would give it: {got}, not {expected}")


@family.case(
    "layout.record.{shape}",
    shape=LAYOUTS,
    needs=lambda shape: shape.needs,
    group="layout",
    section=_SECTION,
)
def lays_out_members(rig: Rig, shape: Shape) -> None:
    """Each member is aligned as its type or attribute says, and packed members have no gaps."""
    records = {
        each.name: each.record
        for each in LAYOUTS
        if all(leaf.type.is_supported(rig.device) for leaf in each.leaves)
    }
    _expect_layout(rig, *_measure(rig, records, shape.name), shape.record.packed)


@family.case(
    "layout.type.{type}",
    type=SCALAR_TYPES,
    needs=lambda type: type.needs,
    group="layout",
    section=_SECTION,
)
def sizes_types(rig: Rig, type: Type) -> None:
    """A scalar or vector is aligned to its size, and a vector of three has the size of four."""
    records = {n: struct(n) for n, each in TYPES.items() if each.is_supported(rig.device)}
    for name in records:
        if TYPES[name].scalar == type:
            with rig.subcase(name):
                expect_equal(*_measure(rig, records, name), "size, alignment, step and offset")


@family.case(
    "alignment.{place}", place=["private", "local", "constant", "local_argument"], section=_SECTION
)
def aligns_variables(rig: Rig, place: str) -> None:
    """A variable, and the memory behind a local pointer argument, is aligned to its type's size."""
    types = _ALIGNED
    if place == "constant":  # each may count as an argument
        types = types[-(rig.device.limits[CL.DEVICE_MAX_CONSTANT_ARGS] // 2) :]
    pairs = [(f"char odd{n}[{_ODD}]", f"{type} aligned{n}[1]") for n, type in enumerate(types)]
    variables = [variable for pair in pairs for variable in pair]
    fields = {"program_scope": "", "kernel_scope": "", "parameters": ""}
    arguments = []
    if place == "constant":
        fields["program_scope"] = "\n".join(
            f"constant {each} = {{({each.split()[0]})1}};" for each in variables
        )
    elif place == "local_argument":
        fields["parameters"] = "".join(f", local {each}" for each in variables)
        arguments = [Local(size) for type in types for size in (_ODD, type.size)]
    else:
        fields["kernel_scope"] = lines(f"{place} {each};" for each in variables)
    reports = lines(f"REPORT(odd{n}) REPORT(aligned{n})" for n in range(len(types)))
    program = rig.cl.build(filled("alignment.cl", reports=reports, **fields))
    output = GuardedBuffer(rig.cl, np.ones((len(types), 2), np.uint32))
    rig.cl.launch(rig.cl.kernel(program, "test", output.handle, *arguments), 1)
    for type, address in zip(types, output.read()[:, 1].tolist(), strict=True):
        with rig.subcase(type.name):
            expect_equal(address % type.size, 0, "the address modulo the size")
