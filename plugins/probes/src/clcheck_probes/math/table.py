"""The floating-point functions: one row each, in the order of the specification's ulp tables."""

# ruff: noqa: E501 (a row reads best on one line)

from functools import reduce
from typing import Any

import numpy as np

from clcheck.kit.types import DOUBLE, FLOAT, HALF, Array

from . import fast, hard
from .function import ONE, ROUNDED, THREE, TWO, UNLIMITED, Function, Limit, Limits, Unit
from .geometric import largest

WITH_INT = "T, int -> T"


def everywhere(limit: float) -> Limits:
    return Limits(limit, limit, limit, limit, limit)


def float_only(limit: Limit, embedded: Limit = None) -> Limits:
    return Limits(limit, embedded, None, None, None)


EXACT, CORRECT = everywhere(0), everywhere(ROUNDED)
FLOATS, REALS = (FLOAT,), (FLOAT, DOUBLE, HALF)
ABSOLUTE = Unit("absolute", lambda *_: 1)


def finite(*args: Array) -> Any:
    return reduce(np.logical_and, map(np.isfinite, args))


def at_zero(*args: Array) -> Any:
    return reduce(np.logical_or, (arg == 0 for arg in args))


def at_infinity(*args: Array) -> Any:
    return reduce(np.logical_or, map(np.isinf, args))


def at_zero_or_infinity(*args: Array) -> Any:
    return at_zero(*args) | at_infinity(*args)


def power_of_one(x: Array, y: Array) -> Any:
    return (y == 0) | (x == 1) | np.isinf(y)


F, L = Function, Limits  # Limits: float, embedded float, double, half, embedded half.

# fmt: off
_OPERATORS = [
    F("add",        TWO, np.add,        CORRECT, statement="r = a + b", hard=hard.neighbours, basic=REALS),
    F("subtract",   TWO, np.subtract,   CORRECT, statement="r = a - b", hard=hard.neighbours, basic=REALS),
    F("multiply",   TWO, np.multiply,   CORRECT, statement="r = a * b", hard=hard.products, basic=REALS),
    F("reciprocal", ONE, np.reciprocal, L(2.5, 3, ROUNDED, 1, 1), statement="r = (T)1 / a"),
    F("divide",     TWO, np.divide,     L(2.5, 3, ROUNDED, 1, 1), statement="r = a / b", hard=hard.neighbours),
]

_MATH = [
    F("acos",      ONE, np.arccos,       L(4, 4, 4, 2, 3), hard=hard.near_one, levels_off=True),
    F("acospi",    ONE, fast.acospi,     L(5, 5, 5, 2, 3), hard=hard.near_one, levels_off=True),
    F("asin",      ONE, np.arcsin,       L(4, 4, 4, 2, 3), hard=hard.near_one),
    F("asinpi",    ONE, fast.asinpi,     L(5, 5, 5, 2, 3), hard=hard.near_one),
    F("atan",      ONE, np.arctan,       L(5, 5, 5, 2, 3), levels_off=True),
    F("atan2",     TWO, np.arctan2,      L(6, 6, 6, 2, 3), hard=hard.neighbours),
    F("atanpi",    ONE, fast.atanpi,     L(5, 5, 5, 2, 3), prescribed=at_infinity, levels_off=True),
    F("atan2pi",   TWO, fast.atan2pi,    L(6, 6, 6, 2, 3), hard=hard.neighbours, prescribed=at_zero_or_infinity),
    F("acosh",     ONE, np.arccosh,      L(4, 4, 4, 2, 3), hard=hard.near_one),
    F("asinh",     ONE, np.arcsinh,      L(4, 4, 4, 2, 3)),
    F("atanh",     ONE, np.arctanh,      L(5, 5, 5, 2, 3), hard=hard.near_one),
    F("cbrt",      ONE, np.cbrt,         L(2, 4, 2, 2, 2)),
    F("ceil",      ONE, np.ceil,         CORRECT, hard=hard.near_halves, levels_off=True),
    F("copysign",  TWO, np.copysign,     EXACT),
    F("cos",       ONE, np.cos,          L(4, 4, 4, 2, 2), hard=hard.near_right_angles, prescribed=at_zero),
    F("cosh",      ONE, np.cosh,         L(4, 4, 4, 2, 3), hard=hard.exponents, prescribed=at_zero, levels_off=True),
    F("cospi",     ONE, fast.cospi,      L(4, 4, 4, 2, 2), hard=hard.near_halves, prescribed=at_zero),
    F("erfc",      ONE, fast.erfc,       L(16, 16, 16, 4, 4), hard=hard.erfc_tail, prescribed=at_infinity, wide=False, levels_off=True),
    F("erf",       ONE, fast.erf,        L(16, 16, 16, 4, 4), prescribed=at_infinity, wide=False, levels_off=True),
    F("exp",       ONE, np.exp,          L(3, 4, 3, 2, 3), hard=hard.exponents, prescribed=at_zero, levels_off=True),
    F("exp2",      ONE, np.exp2,         L(3, 4, 3, 2, 3), hard=hard.exponents, prescribed=at_zero, levels_off=True),
    F("exp10",     ONE, fast.exp10,      L(3, 4, 3, 2, 3), hard=hard.exponents, levels_off=True),
    F("expm1",     ONE, np.expm1,        L(3, 4, 3, 2, 3), hard=hard.exponents, prescribed=at_infinity, levels_off=True),
    F("fabs",      ONE, np.fabs,         EXACT),
    F("fdim",      TWO, fast.fdim,       CORRECT, hard=hard.neighbours, basic=FLOATS),
    F("floor",     ONE, np.floor,        CORRECT, hard=hard.near_halves, levels_off=True),
    F("fma",     THREE, fast.fma,        CORRECT, hard=hard.sums_of_products, basic=REALS, wide=False),
    F("fmax",      TWO, np.fmax,         EXACT, hard=hard.neighbours, any_zero=True),
    F("fmin",      TWO, np.fmin,         EXACT, hard=hard.neighbours, any_zero=True),
    F("fmod",      TWO, np.fmod,         EXACT, hard=hard.multiples),
    F("fract", "T -> T, T", fast.fract,  CORRECT, hard=hard.near_halves, basic=FLOATS, given=("T",)),
    F("frexp", "T -> T, int", fast.frexp, EXACT),
    F("hypot",     TWO, np.hypot,        L(4, 4, 4, 2, 3), hard=hard.neighbours, prescribed=at_zero),
    F("ilogb", "T -> int", fast.ilogb,   EXACT, given=("FP_ILOGB0", "FP_ILOGBNAN")),
    F("ldexp", WITH_INT, fast.ldexp,     CORRECT, hard=hard.scalings),
    F("lgamma",    ONE, fast.lgamma,     everywhere(UNLIMITED), hard=hard.gamma),
    F("lgamma_r", "T -> T, int", fast.lgamma_r, everywhere(UNLIMITED), hard=hard.gamma),
    F("log",       ONE, np.log,          L(3, 4, 3, 2, 3), hard=hard.near_one),
    F("log2",      ONE, np.log2,         L(3, 4, 3, 2, 3), hard=hard.near_one),
    F("log10",     ONE, np.log10,        L(3, 4, 3, 2, 3), hard=hard.near_one),
    F("log1p",     ONE, np.log1p,        L(2, 4, 2, 2, 3), hard=hard.near_one),
    F("logb",      ONE, fast.logb,       EXACT),
    F("mad",     THREE, fast.fused,      float_only(ROUNDED), hard=hard.sums_of_products, like="fused", given=("T",),
      also=(fast.unfused,), also_if_flushing=(fast.unfused_and_flushed,), limit_since=(2, 0)),
    F("maxmag",    TWO, fast.maxmag,     EXACT, hard=hard.neighbours, any_zero=True, needs="OpenCL C 1.1"),
    F("minmag",    TWO, fast.minmag,     EXACT, hard=hard.neighbours, any_zero=True, needs="OpenCL C 1.1"),
    F("modf", "T -> T, T", np.modf,      EXACT, hard=hard.near_halves),
    F("nan", "unsigned -> T", fast.nan,  EXACT),
    F("nextafter", TWO, fast.nextafter,  EXACT, hard=hard.neighbours, given=("T",),
      also_if_flushing=(fast.nextafter_among_normals,)),
    F("pow",       TWO, fast.power,      L(16, 16, 16, 4, 5), hard=hard.powers, prescribed=power_of_one),
    F("pown", WITH_INT, fast.power,      L(16, 16, 16, 4, 5), hard=hard.whole_powers, like="pow",
      prescribed=lambda x, n: n == 0),
    F("powr",      TWO, fast.powr,       L(16, 16, 16, 4, 5), hard=hard.powers, prescribed=power_of_one),
    F("remainder", TWO, fast.remainder,  EXACT, hard=hard.multiples),
    F("remquo", "T, T -> T, int", fast.remquo, EXACT, hard=hard.multiples,
      statement="r = remquo(a, b, &s); s %= 128"),  # Only seven bits of the quotient are required.
    F("rint",      ONE, np.rint,         CORRECT, hard=hard.near_halves, levels_off=True),
    F("rootn", WITH_INT, fast.rootn,     L(16, 16, 16, 4, 5)),
    F("round",     ONE, fast.round_away, CORRECT, hard=hard.near_halves, levels_off=True),
    F("rsqrt",     ONE, fast.rsqrt,      L(2, 4, 2, 1, 1)),
    F("sin",       ONE, np.sin,          L(4, 4, 4, 2, 2), hard=hard.near_right_angles),
    F("sincos", "T -> T, T", fast.sincos, L(4, 4, 4, 2, 2), hard=hard.near_right_angles, prescribed=at_zero),
    F("sinh",      ONE, np.sinh,         L(4, 4, 4, 2, 3), hard=hard.exponents),
    F("sinpi",     ONE, fast.sinpi,      L(4, 4, 4, 2, 2), hard=hard.near_halves),
    F("sqrt",      ONE, np.sqrt,         L(3, 4, ROUNDED, 1.5, 1.5), hard=hard.near_one),
    F("tan",       ONE, np.tan,          L(5, 5, 5, 2.5, 3), hard=hard.near_right_angles),
    F("tanh",      ONE, np.tanh,         L(5, 5, 5, 2, 3), prescribed=at_infinity, levels_off=True),
    F("tanpi",     ONE, fast.tanpi,      L(6, 6, 6, 2, 3), hard=hard.near_halves),
    F("tgamma",    ONE, fast.tgamma,     L(16, 16, 16, 4, 4), hard=hard.gamma, wide=False),
    F("trunc",     ONE, np.trunc,        CORRECT, hard=hard.near_halves, levels_off=True),
]

_COMMON = [
    F("clamp",   THREE, fast.clamp,      EXACT, any_zero=True, arrange=hard.ordered_bounds,
      defined=lambda x, low, high: ~(low > high)),
    F("degrees",   ONE, fast.degrees,    everywhere(2), any_zero=True),
    F("max",       TWO, np.fmax,         EXACT, hard=hard.neighbours, like="fmax", any_zero=True, defined=finite),
    F("min",       TWO, np.fmin,         EXACT, hard=hard.neighbours, like="fmin", any_zero=True, defined=finite),
    # An absolute limit can only be met by small operands.
    F("mix",     THREE, fast.mix,        float_only(1e-3), hard=hard.blends, unit=ABSOLUTE,
      defined=lambda x, y, share: (abs(x) <= 1) & (abs(y) <= 1) & (share >= 0) & (share <= 1)),
    F("radians",   ONE, fast.radians,    everywhere(2), any_zero=True),
    F("sign",      ONE, fast.sign,       EXACT, hard=hard.some_nans, also=(fast.sign_with_negative_zero,)),
    F("smoothstep", THREE, fast.smoothstep, float_only(1e-5), hard=hard.ramps, unit=ABSOLUTE,
      defined=lambda low, high, x: (high - low > 2.0**-100) & (largest(low, high, x) < 2.0**100)),
    F("step",      TWO, fast.step,       EXACT, hard=hard.neighbours),
]
# fmt: on


BUILT_INS = (*_OPERATORS, *_MATH, *_COMMON)
