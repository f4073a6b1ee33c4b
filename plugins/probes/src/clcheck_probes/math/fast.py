"""The vectorised references that numpy does not have ready.

Each takes arrays of a type wider than the one under test. They only screen results: `precise` has
the last word. An integer result is returned as a real, and as NaN where it is left open.
"""

from typing import Any

import numpy as np

from clcheck.kit.types import DOUBLE, Array, Type

from .arrays import Arrays

INT_MAX = 2**31 - 1


def wider_type(scalar: Type) -> np.dtype[Any] | None:
    """The type to compute references in, if this host has one."""
    if scalar != DOUBLE:
        return DOUBLE.dtype
    info = np.finfo(np.longdouble)
    return info.dtype if info.nmant >= 63 and info.maxexp > DOUBLE.finfo.maxexp else None


def _pi(x: Array) -> Any:
    return np.arccos(x.dtype.type(-1))


def _odd(n: Array) -> Array:
    return np.asarray(np.abs(np.fmod(n, 2)) == 1)


def _special(name: str, x: Array) -> Array:
    import scipy.special  # Slow to import, and listing cases does not need it.

    return np.asarray(getattr(scipy.special, name)(x.astype(np.float64, copy=False)), x.dtype)


def exp10(x: Array) -> Any:
    return np.power(x.dtype.type(10), x)


def rsqrt(x: Array) -> Any:
    return 1 / np.sqrt(x)


def acospi(x: Array) -> Any:
    return np.arccos(x) / _pi(x)


def asinpi(x: Array) -> Any:
    return np.arcsin(x) / _pi(x)


def atanpi(x: Array) -> Any:
    return np.arctan(x) / _pi(x)


def atan2pi(y: Array, x: Array) -> Any:
    return np.arctan2(y, x) / _pi(x)


def sinpi(x: Array) -> Any:
    whole = np.rint(x)
    sine = np.sin(_pi(x) * (x - whole)) * np.where(_odd(whole), -1, 1)
    return np.where(sine == 0, np.copysign(sine, x), sine)


def cospi(x: Array) -> Any:
    whole = np.rint(x)
    return np.sin(_pi(x) * (0.5 - np.abs(x - whole))) * np.where(_odd(whole), -1, 1) + 0.0


def tanpi(x: Array) -> Any:
    return sinpi(x) / cospi(x)


def degrees(x: Array) -> Any:
    return x * (180 / _pi(x))


def radians(x: Array) -> Any:
    return x * (_pi(x) / 180)


def erf(x: Array) -> Any:
    return _special("erf", x)


def erfc(x: Array) -> Any:
    return _special("erfc", x)


def tgamma(x: Array) -> Any:
    return np.select([x == 0, (x < 0) & (x == np.floor(x))], [1 / x, np.nan], _special("gamma", x))


def lgamma(x: Array) -> Any:
    cases = [np.isinf(x), np.abs(x) < 1e-300]  # scipy overflows at the subnormals.
    return np.select(cases, [np.inf, -np.log(np.abs(x))], _special("gammaln", x))


def lgamma_r(x: Array) -> Arrays:
    whole = np.floor(x)
    cases = [x > 0, ~np.isfinite(x), x == whole, _odd(whole)]
    return lgamma(x), np.select(cases, [1, np.nan, 0, -1], 1)


def power(x: Array, y: Array) -> Any:
    # The sign is left out of libm's hands: glibc's powl(-inf, -2**63) is infinite.
    size = np.power(np.abs(x), y)
    invalid = (x < 0) & np.isfinite(x) & (y != np.floor(y))
    return np.select([invalid, _odd(y)], [np.nan, np.copysign(size, x)], size)


def powr(x: Array, y: Array) -> Any:
    invalid = (x < 0) | np.isnan(x) | np.isnan(y)
    invalid |= (((x == 0) | np.isinf(x)) & (y == 0)) | ((x == 1) & np.isinf(y))
    return np.where(invalid, np.nan, np.power(np.abs(x), y))


def rootn(x: Array, n: Array) -> Any:
    root = np.power(np.abs(x), 1 / n)
    return np.select([_odd(n), (x < 0) | (n == 0)], [np.copysign(root, x), np.nan], root)


def sincos(x: Array) -> Arrays:
    return np.sin(x), np.cos(x)


def fma(a: Array, b: Array, c: Array) -> Any:
    return a * b + c


def fdim(x: Array, y: Array) -> Any:
    return np.where(x <= y, 0, x - y)


def round_away(x: Array) -> Any:
    return np.copysign(np.floor(np.abs(x) + 0.5), x)


def fract(x: Array, scalar: Type) -> Arrays:
    whole = np.floor(x)
    part = np.minimum(x - whole, 1 - float(scalar.finfo.epsneg))
    return np.where((x == 0) | np.isinf(x), np.copysign(0, x), part), whole


def frexp(x: Array) -> Arrays:
    mantissa, exponent = np.frexp(x)
    return mantissa, np.where(np.isfinite(x), exponent, 0).astype(x.dtype)


def ldexp(x: Array, n: Array) -> Any:
    bound = np.finfo(x.dtype).maxexp // 2
    return np.ldexp(x, n.clip(-bound, bound).astype(np.int32))


def logb(x: Array) -> Any:
    return np.select([x == 0, ~np.isfinite(x)], [-np.inf, np.abs(x)], frexp(x)[1] - 1)


def ilogb(x: Array, of_zero: int, of_nan: int) -> Any:
    return np.select([x == 0, np.isnan(x), np.isinf(x)], [of_zero, of_nan, INT_MAX], logb(x))


def remquo(x: Array, y: Array) -> Arrays:
    size = np.abs(y)
    rest = np.fmod(np.abs(x), 128 * size)  # Exact, and keeps the quotient's low seven bits.
    below = np.fmod(rest, size)
    quotient = np.rint((rest - below) / size)
    up = (2 * below > size) | ((2 * below == size) & _odd(quotient))
    left = np.where(up, below - size, below) * np.copysign(1, x)
    quotient = np.fmod(quotient + up, 128) * np.sign(x) * np.sign(y)
    return left, np.where(np.isnan(left), 0, quotient)


def remainder(x: Array, y: Array) -> Any:
    return remquo(x, y)[0]


def nextafter(x: Array, y: Array, scalar: Type) -> Any:
    step = np.nextafter(x.astype(scalar.dtype), y.astype(scalar.dtype))
    return np.where(x == y, y, step)


def nextafter_among_normals(x: Array, y: Array, scalar: Type) -> Any:
    from_zero = np.copysign(float(scalar.finfo.tiny), y)
    return np.where((x == 0) & (np.abs(y) > 0), from_zero, nextafter(x, y, scalar))


def fused(a: Array, b: Array, c: Array, scalar: Type) -> Any:
    return fma(a, b, c)


def unfused(a: Array, b: Array, c: Array, scalar: Type) -> Any:
    return (a * b).astype(scalar.dtype) + c


def unfused_and_flushed(a: Array, b: Array, c: Array, scalar: Type) -> Any:
    return np.where(np.abs(a * b) < scalar.finfo.tiny, c, unfused(a, b, c, scalar))


def maxmag(x: Array, y: Array) -> Any:
    return np.select([np.abs(x) > np.abs(y), np.abs(y) > np.abs(x)], [x, y], np.fmax(x, y))


def minmag(x: Array, y: Array) -> Any:
    return np.select([np.abs(x) < np.abs(y), np.abs(y) < np.abs(x)], [x, y], np.fmin(x, y))


def nan(code: Array) -> Any:
    return np.full_like(code, np.nan)


def clamp(x: Array, low: Array, high: Array) -> Any:
    return np.fmin(np.fmax(x, low), high)


def sign(x: Array) -> Any:
    return np.select([np.isnan(x), x == 0], [0, x], np.sign(x))


def sign_with_negative_zero(x: Array) -> Any:
    """The specification gives the zeros their signs, but for a NaN it says only "0.0"."""
    return np.where(np.isnan(x), -0.0, sign(x))


def step(edge: Array, x: Array) -> Any:
    return (~(x < edge)).astype(x.dtype)


def mix(x: Array, y: Array, share: Array) -> Any:
    return x + (y - x) * share


def smoothstep(low: Array, high: Array, x: Array) -> Any:
    t = ((x - low) / (high - low)).clip(0, 1)
    return t * t * (3 - 2 * t)


def _two_vectors(components: Arrays) -> Array:
    return np.reshape(components, (2, len(components) // 2, -1))


def dot(*components: Array) -> Any:
    p, q = _two_vectors(components)
    return (p * q).sum(axis=0)


def cross(*components: Array) -> Arrays:
    p, q = _two_vectors(components)
    return *np.cross(p[:3], q[:3], axis=0), *np.zeros_like(p[3:])


def length(*p: Array) -> Any:
    return np.sqrt(dot(*p, *p))


def distance(*components: Array) -> Any:
    p, q = _two_vectors(components)
    return length(*(p - q))


def normalize(*components: Array) -> Arrays:
    p = np.array(components)
    p = np.where(np.isinf(p).any(axis=0), np.where(np.isinf(p), np.sign(p), 0 * p), p)
    size = length(*p)
    return tuple(np.where(size == 0, p, p / size))
