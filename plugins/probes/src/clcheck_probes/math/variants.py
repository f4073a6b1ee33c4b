"""Rows that are made from those of the table: other overloads, limits and compiler options."""

from typing import Any

import attrs
import numpy as np

from clcheck.kit.types import FLOAT, Array

from .function import ROUNDED, Function, Limits, Reference, Unit
from .table import ABSOLUTE, BUILT_INS, float_only

_BY_NAME = {row.name: row for row in BUILT_INS}


def _variant(name: str, of: str, **changes: Any) -> Function:
    row = _BY_NAME[of]
    return attrs.evolve(row, **{"name": name, "calls": of, "like": row.like or of, **changes})


def _ten_bit(name: str, of: str = "", **changes: Any) -> Function:
    changes |= {"limits": float_only(8192, 8192), "calls": "", "statement": "", "may_flush": True}
    return _variant(f"half_{name}", of or name, **changes)


def _rounded(name: str) -> Function:
    limits = float_only(ROUNDED, ROUNDED)
    return _variant(f"{name}_rounded", name, limits=limits, needs="rounded divide")


def _with_scalars(name: str, signature: str) -> Function:
    return _variant(f"{name}_scalar", name, signature=signature)


def _relaxed(name: str, limits: Limits, domain: Reference, part: str = "", **more: Any) -> Function:
    """With unsafe optimisations there are no edge cases, so each domain leaves those out."""
    more |= {"needs": "unsafe math", "prescribed": None, "may_flush": True, "any_zero": True}
    return _variant(f"{name}_relaxed{part}", name, limits=limits, defined=domain, **more)


def _sizes(low: float, high: float) -> Reference:
    """The domain in which every argument has a magnitude in this range."""
    return lambda *args: np.all([(abs(x) >= low) & (abs(x) <= high) for x in args], axis=0)


def _away_from_one(x: Array) -> Any:
    return (x > 0) & _sizes(_TINY, float(FLOAT.finfo.max))(x) & ~_near_one(x)


def _near_one(x: Array) -> Any:
    return (x >= 0.5) & (x <= 2)


_TINY, _BELOW_ONE, _BELOW_PI = float(FLOAT.finfo.tiny), 1 - 2.0**-24, 3.1415925
_ANGLES = {"cos": _BELOW_PI, "sin": _BELOW_PI, "sincos": _BELOW_PI, "cospi": 1, "sinpi": 1}
_LOGARITHMS = ("log", "log2", "log10")
_TWICE_X = Unit("floor(|2x|)", lambda x: np.floor(abs(2 * x)))

VARIANTS = (
    *map(_ten_bit, ["divide", "exp", "exp2", "exp10", *_LOGARITHMS, "powr", "rsqrt", "sqrt"]),
    _ten_bit("recip", of="reciprocal"),
    *(_ten_bit(name, defined=lambda x: ~(abs(x) > 2**16)) for name in ("cos", "sin", "tan")),
    *map(_rounded, ["divide", "sqrt"]),
    *(_with_scalars(name, "T, scalar T -> T") for name in ("fmax", "fmin", "max", "min")),
    _with_scalars("ldexp", "T, scalar int -> T"),
    _with_scalars("clamp", "T, scalar T, scalar T -> T"),
    _with_scalars("mix", "T, T, scalar T -> T"),
    _with_scalars("step", "scalar T, T -> T"),
    _with_scalars("smoothstep", "scalar T, scalar T, T -> T"),
    _relaxed("reciprocal", float_only(2.5, 3), _sizes(2.0**-126, 2.0**126)),
    _relaxed("divide", float_only(2.5, 3), _sizes(2.0**-62, 2.0**62)),
    _relaxed("acos", float_only(4096, 4096), _sizes(_TINY, _BELOW_ONE)),
    _relaxed("asin", float_only(4096, 4096), _sizes(_TINY, _BELOW_ONE)),
    _relaxed("atan", float_only(4096, 4096), _sizes(_TINY, float(FLOAT.finfo.max))),
    _relaxed("exp", float_only(3, 4), _sizes(0, 87), allowance=_TWICE_X),
    _relaxed("exp2", float_only(3, 4), _sizes(0, 126), allowance=_TWICE_X),
    *(
        _relaxed(name, float_only(2**-11, 2**-11), _sizes(0, reach), unit=ABSOLUTE)
        for name, reach in _ANGLES.items()
    ),
    *(_relaxed(name, float_only(3, 4), _away_from_one) for name in _LOGARITHMS),
    *(
        _relaxed(name, float_only(2**-21, 2**-21), _near_one, "_near_one", unit=ABSOLUTE)
        for name in _LOGARITHMS
    ),
)
