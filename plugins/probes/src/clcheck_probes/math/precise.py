"""The arbitrary-precision references, on MPFR: they decide whether a driver is wrong.

Each takes and returns single numbers. A function that is not defined here is gmpy2's own, which
follows C99 in the edge cases. They share no code with `fast`, so each checks the other.
"""

import math
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import copy_sign, is_finite, is_infinite, is_nan, mpfr

from clcheck.kit.numerics import Exact
from clcheck.kit.types import Type

from .arrays import Arrays, as_tuple
from .function import Reference
from .ulps import exact_of

PRECISION = 128
NAN, INF, ZERO, ONE = mpfr("nan"), mpfr("inf"), mpfr(0), mpfr(1)
_FRACTION_BITS = 50

Real = Any  # gmpy2.mpfr


def results(
    name: str, args: Arrays, given: tuple[Any, ...], types: list[Type]
) -> tuple[Exact, ...]:
    """The exact results of the function `name`, at each element of `args`."""
    function = REFERENCES.get(name) or globals().get(name) or getattr(gmpy2, name)
    with gmpy2.context(precision=PRECISION):
        rows = [
            as_tuple(function(*map(_real, row), *given))
            for row in zip(*(arg.tolist() for arg in args), strict=True)
        ]
    columns = zip(zip(*rows, strict=True), types, strict=False)
    return tuple(_exact(column, scalar) for column, scalar in columns)


def _real(value: float) -> Real:
    """The argument, exactly: copysign reads the sign of a NaN, too."""
    return gmpy2.set_sign(mpfr(value), math.copysign(1, value) < 0)


def _exact(values: tuple[Real, ...], scalar: Type) -> Exact:
    if not scalar.is_float:
        return exact_of(np.array([float(value) for value in values]), scalar)
    grid = scalar.precision, *scalar.ulp_exponents
    head, fraction, exponent = np.array([_split(value, *grid) for value in values]).T
    return Exact(scalar, head, fraction, exponent.astype(np.int32))


def _split(value: Real, precision: int, lowest: int, highest: int) -> tuple[float, float, int]:
    """The parts of an `Exact`. What MPFR rounded away survives in the fraction's last bit."""
    if is_nan(value) or not (value.rc or gmpy2.is_regular(value)):
        return float(value), 0.0, lowest
    sign = -1.0 if gmpy2.is_signed(value) else 1.0
    if value == 0:
        return sign * 0.0, sign * 2.0**-_FRACTION_BITS, lowest
    greatest = 2**precision - 1
    if is_infinite(value) or gmpy2.get_exp(value) > highest + 2 * precision:
        return sign * math.ldexp(greatest, highest), sign * 4.0**precision, highest

    mantissa, exponent = map(int, value.as_mantissa_exp())
    # Room for a nudge towards the exact value, well below the bits that are kept.
    nudge = (value.rc < 0) - (value.rc > 0)
    mantissa, exponent = abs((mantissa << PRECISION) + nudge), exponent - PRECISION
    binade = (mantissa - 1).bit_length() + exponent  # A power of two belongs to the binade below.
    ulp = min(max(binade - precision, lowest), highest)
    dropped = min(ulp - _FRACTION_BITS - exponent, mantissa.bit_length())
    fixed = mantissa >> dropped
    fixed |= fixed << dropped != mantissa
    whole = min(fixed >> _FRACTION_BITS, greatest if ulp == highest else greatest + 1)
    fraction = math.ldexp(fixed - (whole << _FRACTION_BITS), -_FRACTION_BITS)
    return sign * math.ldexp(whole, ulp), sign * fraction, ulp


def _odd(n: Real) -> bool:
    return bool(abs(gmpy2.fmod(n, 2)) == 1)


def _narrow(x: Real, scalar: Type) -> Real:
    return gmpy2.ieee(scalar.bits).plus(x)


def sinpi(x: Real) -> Real:
    if gmpy2.is_integer(x):
        return copy_sign(ZERO, x)
    return gmpy2.sin(gmpy2.const_pi() * gmpy2.remainder(x, 2))


def cospi(x: Real) -> Real:
    turn = abs(gmpy2.remainder(x, 2))
    return ZERO if turn == 0.5 else gmpy2.cos(gmpy2.const_pi() * turn)


def tanpi(x: Real) -> Real:
    if gmpy2.is_integer(x):
        return copy_sign(ZERO, -x if _odd(x) else x)
    turn = gmpy2.remainder(x, 1)
    if abs(turn) == 0.5:
        return -INF if _odd(x - 0.5) else INF
    return gmpy2.tan(gmpy2.const_pi() * turn)


def tgamma(x: Real) -> Real:
    return gmpy2.gamma(x)


def lgamma_r(x: Real) -> tuple[Real, Real]:
    value, sign = gmpy2.lgamma(x)
    if is_nan(x) or x == -INF:
        return value, NAN
    return value, 0 if x <= 0 and gmpy2.is_integer(x) else sign


def powr(x: Real, y: Real) -> Real:
    # exp(y * log(x)) is NaN exactly where powr is.
    return NAN if is_nan(y * gmpy2.log(x)) else abs(x) ** y


def rootn(x: Real, n: Real) -> Real:
    if n == 0:
        return NAN
    root = gmpy2.rootn(x, abs(int(n)))
    return root if n > 0 else 1 / root


def rsqrt(x: Real) -> Real:
    return 1 / x if x == 0 else gmpy2.rec_sqrt(x)


def fract(x: Real, scalar: Type) -> tuple[Real, Real]:
    if x == 0 or is_infinite(x):
        return copy_sign(ZERO, x), x
    whole, below_one = gmpy2.rint_floor(x), 1 - mpfr(2) ** -scalar.precision
    part = x - whole
    return below_one if part > below_one else part, whole


def modf(x: Real) -> tuple[Real, Real]:
    whole = gmpy2.rint_trunc(x)
    return copy_sign(ZERO if is_infinite(x) else x - whole, x), whole


def frexp(x: Real) -> tuple[Real, int]:
    exponent, mantissa = gmpy2.frexp(x) if gmpy2.is_regular(x) else (0, x)
    return mantissa, exponent


def logb(x: Real) -> Real:
    if gmpy2.is_regular(x):
        return mpfr(gmpy2.get_exp(x) - 1)
    return -INF if x == 0 else abs(x)


def ilogb(x: Real, of_zero: int, of_nan: int) -> Real:
    if is_finite(x):
        return logb(x) if x else of_zero
    return of_nan if is_nan(x) else 2**31 - 1


def remquo(x: Real, y: Real) -> tuple[Real, int]:
    left = gmpy2.remainder(x, y)
    if is_nan(left) or is_infinite(y):
        return left, 0
    quotient = int((gmpy2.mpq(x) - gmpy2.mpq(left)) / gmpy2.mpq(y))
    return left, quotient % 128 if quotient > 0 else -(-quotient % 128)


def nextafter(x: Real, y: Real, scalar: Type) -> Real:
    if is_nan(x) or is_nan(y) or x == y:
        return NAN if is_nan(x) else y
    if is_infinite(x):
        return copy_sign(mpfr(float(scalar.finfo.max)), x)
    inward = (x < y) == (x < 0)
    binade = gmpy2.get_exp(x * (1 - mpfr(2) ** -100) if inward else x) if x else -math.inf
    step = mpfr(2) ** max(binade - scalar.precision, scalar.ulp_exponents[0])
    result = _narrow(x + step if x < y else x - step, scalar)
    return copy_sign(result, x if x else y)


def nextafter_among_normals(x: Real, y: Real, scalar: Type) -> Real:
    if x == 0 and abs(y) > 0:
        return copy_sign(mpfr(float(scalar.finfo.tiny)), y)
    return nextafter(x, y, scalar)


def unfused(a: Real, b: Real, c: Real, scalar: Type) -> Real:
    return _narrow(a * b, scalar) + c


def unfused_and_flushed(a: Real, b: Real, c: Real, scalar: Type) -> Real:
    return c if abs(a * b) < float(scalar.finfo.tiny) else unfused(a, b, c, scalar)


def smoothstep(low: Real, high: Real, x: Real) -> Real:
    t = ZERO if x <= low else ONE if x >= high else (x - low) / (high - low)
    return 3 * t**2 - 2 * t**3


def _pairs(components: tuple[Real, ...]) -> list[tuple[Real, Real]]:
    n = len(components) // 2
    return list(zip(components[:n], components[n:], strict=True))


def cross(*components: Real) -> tuple[Real, ...]:
    (px, qx), (py, qy), (pz, qz), *_ = _pairs(components)
    return py * qz - pz * qy, pz * qx - px * qz, px * qy - py * qx, ZERO


def length(*p: Real) -> Real:
    return gmpy2.sqrt(gmpy2.fsum([x * x for x in p]))


def normalize(*p: Real) -> tuple[Real, ...]:
    if any(map(is_infinite, p)):
        p = tuple(copy_sign(ONE, x) if is_infinite(x) else 0 * x for x in p)
    size = length(*p)
    return p if size == 0 else tuple(x / size for x in p)


REFERENCES: dict[str, Reference] = {
    "subtract": gmpy2.sub,
    "multiply": gmpy2.mul,
    "divide": gmpy2.div,
    "reciprocal": lambda x: 1 / x,
    "acospi": lambda x: gmpy2.acos(x) / gmpy2.const_pi(),
    "asinpi": lambda x: gmpy2.asin(x) / gmpy2.const_pi(),
    "atanpi": lambda x: gmpy2.atan(x) / gmpy2.const_pi(),
    "atan2pi": lambda y, x: gmpy2.atan2(y, x) / gmpy2.const_pi(),
    "ceil": gmpy2.rint_ceil,
    "clamp": lambda x, low, high: gmpy2.minnum(gmpy2.maxnum(x, low), high),
    "copysign": copy_sign,
    "distance": lambda *components: length(*(p - q for p, q in _pairs(components))),
    "dot": lambda *components: gmpy2.fsum([p * q for p, q in _pairs(components)]),
    "fabs": abs,
    "fdim": lambda x, y: ZERO if x <= y else x - y,
    "floor": gmpy2.rint_floor,
    "fmax": gmpy2.maxnum,
    "fmin": gmpy2.minnum,
    "fused": lambda a, b, c, _: gmpy2.fma(a, b, c),
    "ldexp": lambda x, n: x * mpfr(2) ** min(max(int(n), -10_000), 10_000),
    "lgamma": lambda x: gmpy2.lgamma(x)[0],
    "maxmag": lambda x, y: x if abs(x) > abs(y) else y if abs(y) > abs(x) else gmpy2.maxnum(x, y),
    "minmag": lambda x, y: x if abs(x) < abs(y) else y if abs(y) < abs(x) else gmpy2.minnum(x, y),
    "mix": lambda x, y, share: x * (1 - share) + y * share,
    "nan": lambda _: NAN,
    "pow": pow,
    "round": gmpy2.rint_round,
    "sign": lambda x: ZERO if is_nan(x) else x if x == 0 else copy_sign(ONE, x),
    "sign_with_negative_zero": lambda x: -ZERO if is_nan(x) else REFERENCES["sign"](x),
    "sincos": lambda x: (gmpy2.sin(x), gmpy2.cos(x)),
    "step": lambda edge, x: ZERO if x < edge else ONE,
    "trunc": gmpy2.rint_trunc,
}
