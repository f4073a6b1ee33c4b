"""FP_CONTRACT: a product and a sum are fused only where the pragma allows it."""

import math
from functools import partial
from string import Template

import numpy as np

from clcheck import Array, Rig, expect
from clcheck.kit.kernels import GuardedBuffer
from clcheck.kit.types import FLOAT, FLOAT_TYPES, Type, pragmas

from .common import family, source

_ITEMS = 16
_LANES = 4
# Each gives a * b + c. True marks those whose product is in another expression than the sum.
_FORMS = {
    "r = a * b + c": False,
    "r = c + a * b": False,
    "c = -c; r = a * b - c": False,
    "a = -a; r = c - a * b": False,
    "r = c; r += a * b": False,
    "r = -(-(a * b) - c)": False,
    "r = a * b; r = r + c": True,
}
_PLACES = ["file", "block", "nested", "restored", "called"]


def operands(type: Type, rng: np.random.Generator, count: int) -> tuple[Array, ...]:
    """a, b, c, and a * b + c with two roundings and with one.

    The product rounds down both to nearest and toward zero, and both sums are exact and normal.
    So the results are the same on every device.
    """
    unit = 1 << (type.precision - 1)
    rows: list[list[float]] = []
    while len(rows) < count:
        a, b = rng.integers(unit, math.isqrt(2 * unit * unit), 2).tolist()
        head, tail = divmod(a * b, unit)
        if 0 < tail < unit // 2:
            sums = [(1 - head) / unit, 1 / unit, (unit + tail) / unit**2]
            rows.append([4 * a / unit, 4 * b / unit, *(16 * each for each in sums)])
    return tuple(np.array(rows, type.dtype).T)


def _run(rig: Rig, type: Type, place: str) -> list[tuple[str, bool, Array, tuple[Array, ...]]]:
    """For each form: its text, whether it spans expressions, what came, and the `operands`."""
    forms = [(each, statements) for statements in _FORMS for each in (type, type.vector(_LANES))]
    listed = " ".join(f"FORM({n}, {each}, {text})" for n, (each, text) in enumerate(forms))
    text = Template(source("contraction.cl")).substitute(type=type, forms=listed)
    shape = (len(forms), _ITEMS, _LANES)
    columns = [each.reshape(shape) for each in operands(type, rig.rng, math.prod(shape))]
    output = GuardedBuffer.output(rig.cl, columns[3])
    inputs = map(rig.cl.buffer, columns[:3])
    program = rig.cl.build(pragmas([type]) + text)
    rig.cl.launch(rig.cl.kernel(program, place, output.handle, *inputs), _ITEMS)
    got = output.read()
    return [
        (
            f"{each}: {text}",
            _FORMS[text],
            got[n, :, : each.width].ravel(),
            tuple(column[n, :, : each.width].ravel() for column in columns),
        )
        for n, (each, text) in enumerate(forms)
    ]


def _describe(form: str, got: Array, columns: tuple[Array, ...], wrong: Array) -> str:
    at = int(np.argmax(wrong))
    a, b, c, apart, fused, value = (float(each[at]).hex() for each in (*columns, got))
    expected = f"{apart} with two roundings, {fused} with one"
    return f"{form}, with a = {a}, b = {b}, c = {c}: got {value}; it is {expected}"


def _is_quick(type: Type, place: str) -> bool:
    """Where the pragma stands is a matter of the front end, and the same for every type."""
    return type == FLOAT or place == "file"


_cases = partial(
    family.case,
    "contraction.{place}.{type}",
    type=FLOAT_TYPES,
    place=_PLACES,
    needs=lambda type, place: type.needs,
    group="contraction.{type}",
    section="C#floating-point-macros-and-pragmas",
)


@_cases(where=lambda **values: not _is_quick(**values), level="full")
@_cases(where=_is_quick)
def does_not_fuse(rig: Rig, type: Type, place: str) -> None:
    """Where FP_CONTRACT is OFF, a product is rounded before it is added."""
    lines, symptoms = [], set()
    for form, _, got, columns in _run(rig, type, place):
        *_, apart, fused = columns
        if (wrong := got != apart).any():
            lines.append(_describe(form, got, columns, wrong))
            symptoms.add("fused" if (got == fused)[wrong].all() else "wrong values")
    expect(not lines, "\n".join(lines[:4]), symptoms=sorted(symptoms))


@family.case(
    "contraction.allowed.{type}",
    type=FLOAT_TYPES,
    needs=lambda type: type.needs,
    group="contraction.{type}",
    section="C#floating-point-macros-and-pragmas",
)
def may_fuse(rig: Rig, type: Type) -> None:
    """By default, a product and a sum are rounded once or twice."""
    for form, spans_expressions, got, columns in _run(rig, type, "allowed"):
        *_, apart, fused = columns
        wrong = (got != apart) & (got != fused)
        expect(not wrong.any(), _describe(form, got, columns, wrong), symptoms=["wrong values"])
        if spans_expressions and (got == fused).any():
            rig.warn(f"{form} is fused: C99 lets only one expression be contracted")
