"""What a row of the function tables holds."""

from collections.abc import Callable
from typing import Any

import attrs

from clcheck.kit.kernels import Operand
from clcheck.kit.types import DOUBLE, FLOAT, HALF, TYPES, WIDTHS, Type

from .arrays import Arrays, Generator

ONE, TWO, THREE = "T -> T", "T, T -> T", "T, T, T -> T"

ROUNDED = 0.5  # The limit "correctly rounded"; a limit of 0 is "exact".
UNLIMITED = 1e300  # The limit "undefined": only the prescribed results are judged.

Limit = float | Callable[[int], float] | None
Reference = Callable[..., Any]
Draw = Callable[[Generator, Type, int], Arrays]


@attrs.frozen
class Limits:
    """One line across the specification's ulp tables. None: that table sets no limit."""

    single: Limit
    embedded: Limit
    double: Limit
    half: Limit
    half_embedded: Limit

    def at(self, scalar: Type, embedded: bool) -> Limit:
        single, half = (self.embedded, self.half_embedded) if embedded else (self.single, self.half)
        return {"float": single, "double": self.double, "half": half}[scalar.name]


@attrs.frozen
class Unit:
    """A quantity that depends on the arguments."""

    name: str
    size: Reference


@attrs.frozen
class Function:
    """A built-in or an operator."""

    name: str
    signature: str = attrs.field(validator=attrs.validators.matches_re(r"[\w, ]+ -> \w+(, \w+)?"))
    """Such as "T, scalar int -> T". A second result comes back through a pointer."""
    reference: Reference
    """Takes and returns arrays of a type that is wider than T."""
    limits: Limits | None = None
    """None for the integer functions."""
    integer_types: tuple[Type, ...] = ()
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
    basic: tuple[Type, ...] = ()
    """The types in which it has to follow the device's default rounding mode."""
    limit_since: tuple[int, int] = (1, 0)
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
    def types(self) -> tuple[Type, ...]:
        if self.limits is None:
            return self.integer_types
        return tuple(t for t in (FLOAT, DOUBLE, HALF) if self.limits.at(t, False) is not None)

    @property
    def error_unit(self) -> str:
        if self.allowance:
            return f"ulp beyond {self.allowance.name}"
        return self.unit.name if self.unit else "ulp"

    @property
    def uniforms(self) -> list[bool]:
        return [parameter.stays_scalar for parameter in self.parameters(self.types[0])]

    def limit(self, scalar: Type, width: int, embedded: bool) -> float:
        limit = self.limits.at(scalar, embedded) if self.limits else 0
        if limit is None:
            raise LookupError(f"{self.name} has no limit for {scalar.name}")
        return limit(width) if callable(limit) else limit

    def parameters(self, scalar: Type) -> list[Operand]:
        words = [part.split() for part in self.signature.split("->")[0].split(",")]
        return [Operand(_named(word[-1], scalar), word[0] == "scalar") for word in words]

    def results(self, scalar: Type) -> list[Type]:
        return [_named(name.strip(), scalar) for name in self.signature.split("->")[1].split(",")]


def _named(name: str, scalar: Type) -> Type:
    """The type that a signature means by `name`, where T is `scalar`."""
    if name in ("signed", "unsigned", "wider"):
        related: Type = getattr(scalar, name)
        return related
    return scalar if name == "T" else TYPES[name]
