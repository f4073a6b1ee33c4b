"""Conversions: convert_, casts and implicit conversions, as_type, and vector literals."""

from clcheck import Family, Rig, compiler
from clcheck.kit.types import FLOAT_TYPES, INTEGER_TYPES, SCALAR_TYPES, Type
from clcheck_language.conversions import tables
from clcheck_language.rows import check, for_each

family = Family(
    "language.conversions",
    needs=[compiler()],
    smoke=["convert.int.to_floating"],
    section="C#implicit-conversions",
)
FAMILIES = [family]

DESTINATIONS = {"integer": INTEGER_TYPES, "floating": FLOAT_TYPES}
_FULL_SAMPLES = 50_000


@family.case(
    "convert.{source}.to_{kind}",
    source=SCALAR_TYPES,
    kind=list(DESTINATIONS),
    needs=lambda source, kind: source.needs,
    section="C#explicit-conversions",
)
def convert(rig: Rig, source: Type, kind: str) -> None:
    """convert_ rounds as its suffix says; with _sat it clamps."""
    samples = rig.config.option.conversion_samples
    if samples is None:
        samples = _FULL_SAMPLES if rig.full else 0
    rows = tables.explicit(source, DESTINATIONS[kind], rig.full)
    check(rig, rows, samples if source.bits > 16 else 0)


@for_each(family, "saturated_nan", FLOAT_TYPES, section="C#out-of-range-behavior")
def saturated_nan(rig: Rig, type: Type) -> None:
    """convert_ with _sat gives 0 for NaN: it must since OpenCL 3.1, and before that it should."""
    advice = "" if rig.device.version >= (3, 1) else "only recommended before OpenCL 3.1"
    check(rig, tables.saturated_nan(type), advice=advice)


@for_each(family, "implicit", SCALAR_TYPES, quick="char ushort uint long half float double")
def implicit(rig: Rig, type: Type) -> None:
    """Assignments, casts and mixed operands convert as in C99; a scalar fills a whole vector."""
    check(rig, [*tables.implicit(type, rig.full), *tables.usual_arithmetic(type)])


@family.case("implicit.bool")
def from_bool(rig: Rig) -> None:
    """A true bool is 1 as a scalar, and all bits set when cast to a vector of integers."""
    check(rig, tables.from_bool())


@family.case(
    "as_type.{bits}_bits", bits=[8, 16, 32, 64], section="C#reinterpreting-data-as-another-type"
)
def as_type(rig: Rig, bits: int) -> None:
    """as_type and a union keep every bit, and as_type3 takes the first three of four components."""
    check(rig, tables.reinterpreted(bits))


@for_each(family, "literals", SCALAR_TYPES, quick="uchar float", section="C#vector-literals")
def literals(rig: Rig, type: Type) -> None:
    """A vector literal has the components of its operands, in their order."""
    check(rig, tables.literals(type))
