"""The OpenCL C of a table."""

from collections.abc import Container, Iterable, Sequence
from importlib.resources import files
from string import Template

import numpy as np

from clcheck.kit.numerics import bits_of, is_subnormal
from clcheck.kit.types import Array, Type, pragmas, type_of
from clcheck_language.rows.row import Arrays, Row

NAMES = "abc"
_SUFFIXES = {"uint": "U", "long": "L", "ulong": "UL", "half": "f", "float": "f"}


def kernel(rows: Iterable[Row], blocks: Sequence[str]) -> str:
    """The kernel `rows`, whose argument `choice` is an index into the blocks."""
    cases = (f"    case {index}: {block} break;" for index, block in enumerate(blocks))
    return Template((files(__package__) / "rows.cl").read_text()).substitute(
        pragmas=pragmas(each for row in rows for each in row.types_at(1)), cases="\n".join(cases)
    )


def statement(row: Row, width: int) -> str:
    """The row's statement, with the types of this width."""
    first, *_, result = row.types_at(width)
    suffix = width if width > 1 else ""
    return Template(row.statement).substitute(T=first, U=first.unsigned, R=result, n=suffix)


def from_memory(row: Row, width: int) -> str:
    """A block that evaluates the row on this work-item's operands."""
    return _block(row, width, _loads(row, width, "i"), "i")


def from_literals(row: Row, width: int, operands: Arrays, literals: Container[int]) -> str:
    """Blocks in which the first work-item evaluates the row on each of these operands.

    Those whose indices are in `literals` are written out, and the others come from memory.
    """
    blocks = []
    for index in range(len(operands[0]) // width):
        values = [
            literal(each[index * width :][:width].ravel()) if place in literals else load
            for place, (each, load) in enumerate(
                zip(operands, _loads(row, width, index), strict=True)
            )
        ]
        blocks.append(_block(row, width, values, index))
    return "if (i == 0) {\n        " + "\n        ".join(blocks) + "\n    }"


def literal(components: Array) -> str:
    """A constant with exactly these bits: a scalar, or a vector of them."""
    type = type_of(components.dtype)
    scalars = [_scalar(type, components[at : at + 1]) for at in range(len(components))]
    return f"({type.vector(len(scalars))})({', '.join(scalars)})" if scalars[1:] else scalars[0]


def _scalar(type: Type, one: Array) -> str:
    value, suffix = one.item(), _SUFFIXES.get(type.name, "")
    if not type.is_float:
        # The least value has no literal: its negation does not fit.
        is_least = value == type.range[0] < 0
        return f"({type})({value + 1}{suffix} - 1)" if is_least else f"({type}){value}{suffix}"
    if not np.isfinite(value) or is_subnormal(one).item():
        unsigned = type.unsigned
        return f"as_{type}(({unsigned}){bits_of(one).item():#x}{_SUFFIXES.get(unsigned.name, '')})"
    return f"({type}){value.hex()}{suffix}"


def _block(row: Row, width: int, values: Sequence[str], index: int | str) -> str:
    *operands, result = row.types_at(width)
    declarations = (
        f"const {type} {name} = {value};"
        for type, name, value in zip(operands, NAMES, values, strict=False)
    )
    body = f"{result} result; {statement(row, width)}; {_store(result, index)};"
    return f"{{ {' '.join(declarations)} {body} }}"


def _loads(row: Row, width: int, index: int | str) -> list[str]:
    return [
        f"vload3({index}, (global {type.element} *)all_{name})"  # The arrays have no padding.
        if type.width == 3
        else f"ELEMENT({type}, all_{name}, {index})"
        for type, name in zip(row.types_at(width)[:-1], NAMES, strict=False)
    ]


def _store(type: Type, index: int | str) -> str:
    if type.width == 3:
        return f"vstore3(result, {index}, (global {type.element} *)results)"
    return f"ELEMENT({type}, results, {index}) = result"
