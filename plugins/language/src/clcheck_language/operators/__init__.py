"""Operators and relationals, swizzles and shuffles, and the idioms that optimisers rewrite."""

import numpy as np

from clcheck import Family, Rig, c_version, compiler, expect_equal
from clcheck.kit.kernels import Expression, ExpressionBatch
from clcheck.kit.numerics import edge_values
from clcheck.kit.types import FLOAT_TYPES, INTEGER_TYPES, SCALAR_TYPES, Type, c_std
from clcheck_language.operators import (
    basic,
    components,
    float_idioms,
    functions,
    idioms,
    loops,
    reductions,
)
from clcheck_language.operators.integers import Shape, model
from clcheck_language.rows import check, for_each

family = Family(
    "language.operators",
    needs=[compiler(), c_version("1.2")],
    smoke=["select.int", "loops.int"],
    section="C#operators",
)
FAMILIES = [family]


@for_each(family, "basic", SCALAR_TYPES, quick="char ushort int uint long ulong half float double")
def operators(rig: Rig, type: Type) -> None:
    """Operators follow C99, component by component; true is -1 in a vector, and shifts wrap."""
    check(rig, basic.rows(type))


@for_each(family, "relationals", FLOAT_TYPES, section="C#relational-functions")
def relationals(rig: Rig, type: Type) -> None:
    """isequal and its kin give 0 for false, and for true 1 in a scalar and -1 in a vector."""
    check(rig, functions.relationals(type))


@for_each(
    family,
    "select",
    SCALAR_TYPES,
    quick="char int ulong half float double",
    section="C#relational-functions",
)
def select(rig: Rig, type: Type) -> None:
    """select, ?:, any and all go by each component's top bit, and bitselect by each bit."""
    check(rig, functions.selections(type))


@for_each(family, "swizzles", SCALAR_TYPES, quick="uchar float", section="C#vector-components")
def swizzles(rig: Rig, type: Type) -> None:
    """A selector reads or writes the components that it names, in its order, and no others."""
    check(rig, components.swizzles(type))


@family.case("swizzles.rgba", needs=[c_version("3.0")], section="C#vector-components")
def colours(rig: Rig) -> None:
    """In OpenCL C 3.0, r, g, b and a name the components x, y, z and w."""
    check(rig, components.colours(), options=c_std((3, 0)))


@for_each(
    family, "swizzles.upper_half_of_three", SCALAR_TYPES, quick="int", section="C#vector-components"
)
def upper_half_of_three(rig: Rig, type: Type) -> None:
    """.hi and .odd treat a vector of three as one of four, whose last component is undefined."""
    check(rig, components.upper_half_of_three(type))


@for_each(
    family, "shuffle", SCALAR_TYPES, quick="char float", section="C#miscellaneous-vector-functions"
)
def shuffle(rig: Rig, type: Type) -> None:
    """shuffle and shuffle2 pick the components that the low bits of the mask's name."""
    check(rig, components.shuffles(type))


@for_each(family, "with_a_constant", INTEGER_TYPES, quick="char ushort int uint long")
def with_a_constant(rig: Rig, type: Type) -> None:
    """An operator gives the same result when one of its operands is a constant."""
    check(rig, idioms.with_a_constant(type))


@for_each(family, "idioms", SCALAR_TYPES, quick="uchar short int uint long ulong half float double")
def rewritten(rig: Rig, type: Type) -> None:
    """An expression has the value that its operators give it, whatever it is compiled to."""
    check(rig, float_idioms.rows(type) if type.is_float else idioms.rows(type))


@for_each(family, "loops", INTEGER_TYPES, quick="uchar int uint long")
def replaced_loops(rig: Rig, type: Type) -> None:
    """A loop computes what its statements say, whatever it is compiled to."""
    check(rig, [*loops.rows(type), *loops.on_arrays(type)])


@for_each(
    family, "reductions", [each for each in INTEGER_TYPES if not each.is_signed], quick="uchar uint"
)
def merged(rig: Rig, type: Type) -> None:
    """Operations on each component in turn, and switches, compute what their statements say."""
    check(rig, reductions.rows(type))


@family.case("reductions.long_switch")
def long_switch(rig: Rig) -> None:
    """A switch of a hundred cases takes the right one."""
    check(rig, reductions.long_switch())


@for_each(
    family, "division_by_zero", INTEGER_TYPES, quick="int ulong", section="C#operators-arithmetic"
)
def division_by_zero(rig: Rig, type: Type) -> None:
    """Integer division by zero, or out of range, raises no exception: only its value is open."""
    a, b = (each.ravel() for each in np.meshgrid(*[edge_values(type, few=True)] * 2))
    order = np.random.default_rng(0).permutation(len(a))  # so that vectors have both kinds
    operands = [a[order], b[order]]
    division = Expression("divide", "r = a / b; s = a % b", [type] * 2, [type] * 2)
    results = ExpressionBatch(rig.cl, rig.device, [division]).kernel("divide").run(operands)
    exact = basic.binary_operators(Shape(type, is_vector=True))
    for index, symbol in enumerate("/%"):
        expected = model(exact[symbol], type)(*operands)
        is_specified = ~np.ma.getmaskarray(expected)
        for width, got in results.items():
            with rig.subcase(f"a {symbol} b, width {width}"):
                expect_equal(got[index][is_specified], np.asarray(expected)[is_specified])
