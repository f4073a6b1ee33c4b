"""Arguments at which implementations tend to go wrong, and which even sampling rarely meets.

Each function draws `count` arguments for the type `scalar`.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from clcheck.kit.numerics import bits_of
from clcheck.kit.types import Array, Type

from .arrays import Arrays, Generator
from .function import Draw
from .inputs import any_reals, moderate_reals

VECTOR = 12  # Elements that make whole vectors at each of the geometric functions' widths.


def _nudged(rng: Generator, scalar: Type, values: Array, reach: int = 3) -> Array:
    """The values, each moved by up to `reach` ulps."""
    bits = bits_of(values.astype(scalar.dtype))
    steps = rng.integers(-reach, reach + 1, len(bits)).astype(bits.dtype)
    moved = (bits + steps).view(scalar.dtype)
    return np.where(np.isfinite(moved), moved, bits.view(scalar.dtype))


def _signs(rng: Generator, count: int) -> Array:
    return rng.choice(np.array([-1, 1], np.int8), count)


def _sizes(rng: Generator, low: float, high: float, count: int) -> Array:
    """Numbers of either sign whose binary logarithm is even between the bounds."""
    return np.asarray(np.exp2(rng.uniform(low, high, count)) * _signs(rng, count))


def _blend(rng: Generator, *choices: Array) -> Array:
    return np.asarray(np.choose(rng.integers(len(choices), size=len(choices[0])), choices))


def _result_exponents(rng: Generator, scalar: Type, count: int) -> Array:
    """Binary logarithms over the type's range, crowded where it ends and where subnormals begin."""
    ends = scalar.ulp_exponents[0] - 1, scalar.finfo.minexp, scalar.finfo.maxexp
    near_ends = rng.choice(ends, count) + _sizes(rng, -scalar.precision, 2, count)
    return _blend(rng, rng.uniform(ends[0], ends[-1], count), near_ends)


def near_one(rng: Generator, scalar: Type, count: int) -> Arrays:
    return ((1 + _sizes(rng, -scalar.precision, 0, count)) * _signs(rng, count),)


def some_nans(rng: Generator, scalar: Type, count: int) -> Arrays:
    """The special values have no negative NaN."""
    nans = np.copysign(np.nan, _signs(rng, count), dtype=np.float64)
    return (_blend(rng, moderate_reals(rng, scalar, count), nans),)


def near_halves(rng: Generator, scalar: Type, count: int) -> Arrays:
    halves = np.rint(_sizes(rng, -1, scalar.precision + 2, count)) / 2
    return (_nudged(rng, scalar, halves, reach=1),)


@cache
def _closest_to_right_angles(scalar: Type) -> Array:
    """In each binade, a number that all but equals a multiple of pi/2: by continued fractions."""
    import gmpy2  # Slow to import, and listing cases does not need it.

    half_pi = Fraction(*map(int, gmpy2.const_pi(scalar.finfo.maxexp + 256).as_integer_ratio())) / 2
    found = []
    for ulp in range(1 - scalar.precision, scalar.ulp_exponents[1] + 1):
        turns = Fraction(2) ** ulp / half_pi % 1
        found.append(math.ldexp(turns.limit_denominator(2**scalar.precision - 1).denominator, ulp))
    return np.array(found)


def near_right_angles(rng: Generator, scalar: Type, count: int) -> Arrays:
    angles = _nudged(rng, scalar, np.rint(_sizes(rng, 0, scalar.precision, count)) * (np.pi / 2))
    closest = rng.permutation(_closest_to_right_angles(scalar))[: count // 2]
    angles[: len(closest)] = closest * _signs(rng, len(closest))
    return (angles,)


def exponents(rng: Generator, scalar: Type, count: int) -> Arrays:
    """For the bases 2, e and 10. sinh and cosh overflow one binade after exp."""
    powers = _result_exponents(rng, scalar, count) + rng.choice([0, 0, 1], count)
    return (powers * rng.choice([1, np.log(2), -np.log(2), np.log10(2)], count),)


def erfc_tail(rng: Generator, scalar: Type, count: int) -> Arrays:
    return (rng.uniform(0, np.sqrt(-scalar.ulp_exponents[0] * np.log(2)), count),)


def gamma(rng: Generator, scalar: Type, count: int) -> Arrays:
    """The range in which the result is neither infinite nor zero, and the poles' surroundings."""
    reach = {"half": 14, "float": 43, "double": 185}[scalar.name]
    x = rng.uniform(-reach, reach, count)
    x = _blend(rng, x, x, _nudged(rng, scalar, np.rint(x)))
    x[0] = float.fromhex("-0x1.17d95cp+5")  # A driver has shipped 16.08 ulp here.
    return (x,)


def neighbours(rng: Generator, scalar: Type, count: int) -> Arrays:
    """Pairs that are equal or nearly so, or whose significands overlap."""
    x = any_reals(rng, scalar, count)
    overlapping = x * _sizes(rng, -scalar.precision - 2, scalar.precision + 2, count)
    return x, _blend(rng, _nudged(rng, scalar, x) * _signs(rng, count), overlapping, overlapping)


def products(rng: Generator, scalar: Type, count: int) -> Arrays:
    size = _result_exponents(rng, scalar, count) / 2
    x, y = (np.exp2(size + shift) * _signs(rng, count) for shift in _opposites(rng, count))
    return x, y


def _opposites(rng: Generator, count: int) -> Arrays:
    shift = rng.uniform(-4, 4, count)
    return shift, -shift


def sums_of_products(rng: Generator, scalar: Type, count: int) -> Arrays:
    """Sums that cancel, and products halfway between two numbers with an addend to tip them."""
    a, b = (x.astype(scalar.dtype) for x in products(rng, scalar, count))
    cancelling = _nudged(rng, scalar, -a * b)
    c = _blend(rng, cancelling, a * b * _sizes(rng, -scalar.precision, scalar.precision, count))
    ties = slice(count // 3)
    odd = rng.integers(2 ** (scalar.precision - 1), 2 ** (scalar.precision + 1) // 3, count) | 1
    a[ties], b[ties], c[ties] = odd[ties], 3, _sizes(rng, scalar.finfo.minexp, -1, count)[ties]
    return a, b, c


def multiples(rng: Generator, scalar: Type, count: int) -> Arrays:
    """Dividends at and beside whole and half multiples of the divisor."""
    short = np.ldexp(rng.integers(-31, 32, count), rng.integers(*scalar.ulp_exponents, count))
    y = _blend(rng, any_reals(rng, scalar, count), short).astype(scalar.dtype)
    return _nudged(rng, scalar, y * np.rint(_sizes(rng, 0, 12, count)) / 2, reach=1), y


def scalings(rng: Generator, scalar: Type, count: int) -> Arrays:
    x = any_reals(rng, scalar, count)
    return x, np.rint(_result_exponents(rng, scalar, count)) - np.frexp(x)[1]


def powers(rng: Generator, scalar: Type, count: int) -> Arrays:
    """Powers that are neither infinite nor zero, which takes a large exponent near a base of 1."""
    bases = any_reals(rng, scalar, count), moderate_reals(rng, scalar, count)
    x = np.abs(_blend(rng, *bases, *near_one(rng, scalar, count))).astype(scalar.dtype)
    y = _result_exponents(rng, scalar, count) / np.log2(x, dtype=np.float64)
    whole = rng.random(count) < 0.3
    return np.where(whole, x * _signs(rng, count), x), np.where(whole, np.rint(y), y)


def whole_powers(rng: Generator, scalar: Type, count: int) -> Arrays:
    n = np.rint(_sizes(rng, 0, 30.9, count))
    return np.exp2(_result_exponents(rng, scalar, count) / n) * _signs(rng, count), n


def blends(rng: Generator, scalar: Type, count: int) -> Arrays:
    return rng.uniform(-1, 1, count), rng.uniform(-1, 1, count), rng.random(count)


def ramps(rng: Generator, scalar: Type, count: int) -> Arrays:
    low, span = rng.uniform(-8, 8, count), rng.uniform(0, 16, count)
    return low, low + span, low + span * rng.uniform(-0.1, 1.1, count)


def vectors(signature: str) -> Draw:
    """Vectors whose components are of one magnitude, so that each of them counts."""

    def draw(rng: Generator, scalar: Type, count: int) -> Arrays:
        size = np.exp2(_result_exponents(rng, scalar, count))
        size = _blend(rng, size, _sizes(rng, -4, 4, count)).repeat(VECTOR)[:count]
        return tuple(size * rng.uniform(-1, 1, count) for _ in signature.split(","))

    return draw


def ordered_bounds(x: Array, low: Array, high: Array) -> Arrays:
    swapped = low > high
    return x, np.where(swapped, high, low), np.where(swapped, low, high)
