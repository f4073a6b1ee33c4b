"""Turns the uses of an extension's or a feature's functions into a case."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import attrs

from clcheck import Case, Device, Rig, Skip
from clcheck.kit.types import TYPES, c_std, pragmas

from ..common import Version, family
from ..probes import Probe, build, expect_probes
from .names import advertises, case_id, enable, versions_with

Uses = Callable[[Device], Iterable[Probe]]

USES: dict[str, Uses] = {}
# Those that are built as one program. Functions for groups are not: they are many, and they crash
# compilers, which would take all the others along.
_TOGETHER: list[str] = []


def uses(*names: str, alone: bool = False) -> Callable[[Uses], Uses]:
    """A decorator for a function that gives the probes of these extensions or features."""

    def register(function: Uses) -> Uses:
        USES.update(dict.fromkeys(names, function))
        _TOGETHER.extend(() if alone else names)
        return function

    return register


def call(expression: str, expected: int | range, setup: str = "", outside: str = "") -> Probe:
    """A probe that is named after the first function in its expression."""
    return Probe(re.findall(r"(\w+)\(", expression)[0], expression, expected, setup, outside)


def typed(device: Device, types: Iterable[str], probes: Iterable[Probe]) -> Iterator[Probe]:
    """Each probe for each type that the device has. `T` is the type, and `x` a 7 of it.

    The expression of a vector type must be a vector, whose last component is taken.
    """
    supported = [TYPES[name] for name in types if TYPES[name].is_supported(device)]
    for probe in probes:
        for type in supported:
            setup = f"T x = (T)(({type.element})(7 * one)); {probe.setup}"
            last = f"({probe.expression}).s{type.width - 1:x}"
            yield attrs.evolve(
                probe,
                expression=re.sub(
                    r"\bT\b", type.name, probe.expression if type.width == 1 else last
                ),
                setup=re.sub(r"\bT\b", type.name, setup),
                outside=pragmas([type]) + probe.outside,
            )


def probes_of(name: str, device: Device) -> list[Probe]:
    """Those of one extension or feature, with its pragma."""
    return [attrs.evolve(p, outside=enable(name) + p.outside) for p in USES[name](device)]


def _companions(name: str, device: Device, version: Version) -> Iterator[Probe]:
    for other in _TOGETHER if name in _TOGETHER else ():
        is_listed = not any(need.missing(device) for need in advertises(other))
        if is_listed and version in versions_with(other, device):
            yield from probes_of(other, device)


def _check(name: str, rig: Rig) -> None:
    probes = probes_of(name, rig.device)
    if not probes:
        raise Skip(f"the device offers none of the optional parts of {name}")
    *older, newest = versions_with(name, rig.device)
    with rig.subcase("the newest OpenCL C"):
        expect_probes(rig, probes, c_std(newest), _companions(name, rig.device, newest))
    for version in older[:1]:
        with rig.subcase("the oldest OpenCL C", c_std(version)):
            program, _ = build(rig, probes, c_std(version), _companions(name, rig.device, version))
            rig.cl.kernel(program, "test")


@family.cases
def _cases() -> Iterator[Case]:
    for name in USES:
        rule = f"The functions and types of {name} build, link and run."
        group = "advertised" if name in _TOGETHER else ""
        yield Case(
            case_id(name),
            partial(_check, name),
            rule,
            advertises(name),
            group=group,
            section="C#optional-functionality",
        )
