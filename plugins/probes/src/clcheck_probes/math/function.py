"""What a row of the function tables holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .scalars import DOUBLE, FLOAT, HALF, SCALARS, Arrays, Generator, Scalar
from .sizes import WIDTHS

ONE, TWO, THREE = "T -> T", "T, T -> T", "T, T, T -> T"

ROUNDED = 0.5  # The limit "correctly rounded"; a limit of 0 is "exact".
UNLIMITED = 1e300  # The limit "undefined": only the prescribed results are judged.

Limit = float | Callable[[int], float] | None
Reference = Callable[..., Any]
Draw = Callable[[Generator, Scalar, int], Arrays]


class Limits(NamedTuple):
    """One line across the specification's ulp tables. None: that table sets no limit."""

    single: Limit
    embedded: Limit
    double: Limit
    half: Limit
    half_embedded: Limit

    def at(self, scalar: Scalar, embedded: bool) -> Limit:
        single, half = (self.embedded, self.half_embedded) if embedded else (self.single, self.half)
        return {"float": single, "double": self.double, "half": half}[scalar.name]


class Unit(NamedTuple):
    """A quantity that depends on the arguments."""

    name: str
    size: Reference


class Parameter(NamedTuple):
    scalar: Scalar
    uniform: bool  # It stays a scalar when the other arguments are vectors.


@dataclass(frozen=True)
class Function:
    """A built-in or an operator."""

    name: str
    signature: str
    """Such as "T, scalar int -> T". A second result comes back through a pointer."""
    reference: Reference
    """Takes and returns arrays of a type that is wider than T."""
    limits: Limits | None = None
    """None for the integer functions."""
    integer_types: tuple[str, ...] = ()
    calls: str = ""
    """The built-in's name, if not the row's."""
    statement: str = ""
    """OpenCL C that sets r (and s) from a, b, c, d, if a plain call will not do."""
    like: str = ""
    """The name of its arbitrary-precision reference, if not its own."""
    widths: tuple[int, ...] = WIDTHS
    needs: str = ""
    """A key of `device.FEATURES`."""
    given: tuple[str, ...] = ()
    """Further arguments of the references: "T" for the type, or the name of a macro."""

    hard: Draw | None = None
    """Draws arguments at which implementations tend to go wrong."""
    arrange: Callable[..., Arrays] | None = None
    """Moves drawn arguments into the domain."""
    defined: Reference | None = None
    """Where the specification defines the result, if not everywhere."""
    prescribed: Reference | None = None
    """Where no error is allowed, besides results that are exactly zero, infinite or NaN."""
    also: tuple[Reference, ...] = ()
    """Other references that a driver may follow."""
    also_if_flushing: tuple[Reference, ...] = ()
    unit: Unit | None = None
    """Makes the limit an absolute one."""
    allowance: Unit | None = None
    """Ulps that are allowed on top of the limit."""
    any_zero: bool = False
    """The sign of a zero result is open."""
    basic: tuple[Scalar, ...] = ()
    """The types in which it has to follow the device's default rounding mode."""
    owed_from: tuple[int, int] = (1, 0)
    """The first version of OpenCL that sets its limit. On an older device, a miss is a warning."""
    may_flush: bool = False
    """Subnormals may be flushed whatever the device declares."""
    geometric: bool = False
    """It works on whole vectors, whose components are the references' arguments."""
    levels_off: bool = False
    """It is monotonic on each side of zero, and has one result over long stretches."""
    wide: bool = True
    """False if the reference is too coarse to measure doubles with."""

    @property
    def types(self) -> tuple[Scalar, ...]:
        if self.limits is None:
            return tuple(SCALARS[name] for name in self.integer_types)
        return tuple(t for t in (FLOAT, DOUBLE, HALF) if self.limits.at(t, False) is not None)

    @property
    def error_unit(self) -> str:
        if self.allowance:
            return f"ulp beyond {self.allowance.name}"
        return self.unit.name if self.unit else "ulp"

    @property
    def uniforms(self) -> list[bool]:
        return [parameter.uniform for parameter in self.parameters(self.types[0])]

    def limit(self, scalar: Scalar, width: int, embedded: bool) -> float:
        limit = self.limits.at(scalar, embedded) if self.limits else 0
        if limit is None:
            raise LookupError(f"{self.name} has no limit for {scalar.name}")
        return limit(width) if callable(limit) else limit

    def parameters(self, scalar: Scalar) -> list[Parameter]:
        words = [part.split() for part in self.signature.split("->")[0].split(",")]
        return [Parameter(scalar.related(word[-1]), word[0] == "scalar") for word in words]

    def results(self, scalar: Scalar) -> list[Scalar]:
        return [scalar.related(name.strip()) for name in self.signature.split("->")[1].split(",")]
