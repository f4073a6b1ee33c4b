"""The values at which conversions go wrong: the ends of ranges, ties, and their neighbours."""

from functools import cache

import numpy as np

from clcheck.kit.numerics import bits_of, edge_values
from clcheck.kit.types import FLOAT_TYPES, INTEGER_TYPES, Array, Type
from clcheck_language.rows.inputs import quiet


@cache
def every_value(source: Type) -> Array:
    """All values of a type of 8 or 16 bits."""
    return _shuffled(
        quiet(np.arange(2**source.bits, dtype=source.unsigned.dtype).view(source.dtype))
    )


@cache
def hard_values(source: Type, to: Type) -> Array:
    """The edges of the source type, and its values around the edges and ties of the other."""
    if source.bits == 8:
        return every_value(source)
    if source.is_float:
        points = _between_floats(to) if to.is_float else _between_integers(source, to)
        with np.errstate(over="ignore"):
            bits = bits_of(np.array(points, np.float64).astype(source.dtype))
        # The next bit pattern is the next number. Below zero's comes a NaN, which does no harm.
        one = bits.dtype.type(1)
        near = quiet(np.concatenate([bits - one, bits, bits + one]).view(source.dtype))
        values = np.concatenate([near, -near])
    else:
        exact = _integer_ties(source, to) if to.is_float else _integer_limits()
        low, high = source.range
        around = {sign * each + step for each in exact for sign in (1, -1) for step in (-1, 0, 1)}
        values = np.array([each for each in around if low <= each <= high], source.dtype)
    both = np.concatenate([values, edge_values(source)])
    return _shuffled(np.unique(bits_of(both)).view(source.dtype))


def _shuffled(values: Array) -> Array:
    """So that the components of a vector are of all kinds."""
    return np.random.default_rng(0).permutation(values)


def _integer_limits() -> list[int]:
    return [limit for each in INTEGER_TYPES for limit in each.range]


def _integer_ties(source: Type, to: Type) -> list[int]:
    """Integers halfway between two floats, with an even and an odd one below, in each binade.

    A tie's neighbours show a conversion that rounds twice, by way of a wider type.
    """
    ties = _integer_limits()
    for exponent in range(to.precision, source.bits):
        start, half_ulp = 1 << exponent, 1 << (exponent - to.precision)
        ties += [start, start + half_ulp, start + 3 * half_ulp, 2 * start - half_ulp]
    return [*ties, to.range[1]]


def _between_integers(source: Type, to: Type) -> list[float]:
    """Whole numbers and halves: small ones, at powers of two, and where fractions end."""
    exponents = {*range(0, 65, 4), to.bits - 1, 31, 63}
    exponents |= {each.precision + step for each in (source, *FLOAT_TYPES) for step in (-2, -1, 0)}
    steps = (-1.5, -1, -0.5, 0, 0.5, 1, 1.5)
    return [2.0**exponent + step for exponent in exponents for step in steps]


def _between_floats(to: Type) -> list[float]:
    """The ties of a narrower type: among its subnormals, its normal numbers, and at overflow."""
    if to.bits == 64:
        return [1.0]
    least, greatest = to.ulp_exponents
    exponents = {least, least + 1, -to.precision, 1 - to.precision, 0, greatest - 1, greatest}
    first, last = 2 ** (to.precision - 1), 2**to.precision - 1
    ulps = (0, 1, 2, first - 1, first, first + 1, last - 1, last)
    return [
        (count + fraction) * 2.0**exponent
        for exponent in exponents
        for count in ulps
        for fraction in (0, 0.25, 0.5)
    ]
