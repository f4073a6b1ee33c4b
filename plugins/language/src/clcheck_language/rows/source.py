"""The OpenCL C of a table."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import groupby
from operator import attrgetter
from string import Template
from typing import NamedTuple

import numpy as np

from clcheck.kit.numerics import bits_of, is_subnormal
from clcheck.kit.types import Array, Type, pragmas, type_of
from clcheck_language.rows.row import Row

NAMES = "abc"
_SUFFIXES = {"uint": "U", "long": "L", "ulong": "UL", "half": "f", "float": "f"}
_Branch = tuple[int, str]  # the least choice that leads there, and the code


class Block(NamedTuple):
    """A row's statement at one width, and the types that it has there."""

    operands: tuple[Type, ...]
    result: Type
    text: str


def kernel(blocks: Iterable[Block]) -> tuple[str, dict[Block, int]]:
    """The kernel `rows`, and the value of its argument `choice` for each block.

    Blocks with the same types share their loads and stores, which are most of what some drivers
    spend on compiling.
    """
    ordered = sorted(dict.fromkeys(blocks), key=lambda each: f"{each.operands} {each.result}")
    choices = {block: choice for choice, block in enumerate(ordered)}

    def storing(result: Type, blocks: Iterable[Block]) -> _Branch:
        first, text = _one_of([(choices[each], each.text) for each in blocks])
        return first, f"{result} result;\n{text}\n{_store(result)};"

    def loading(operands: Sequence[Type], blocks: Iterable[Block]) -> _Branch:
        first, text = _one_of([storing(*each) for each in groupby(blocks, attrgetter("result"))])
        return first, "".join(map(_load, operands, NAMES)) + text

    _, text = _one_of([loading(*each) for each in groupby(ordered, attrgetter("operands"))])
    types = (type for each in ordered for type in (*each.operands, each.result))
    template = Template((files(__package__) / "rows.cl").read_text())
    return template.substitute(pragmas=pragmas(types), branches=text), choices


def _one_of(branches: Sequence[_Branch]) -> _Branch:
    """A binary search. Of a long switch, some compilers nest each case in the one before."""
    if len(branches) == 1:
        return branches[0]
    half = len(branches) // 2
    (first, lower), (middle, upper) = _one_of(branches[:half]), _one_of(branches[half:])
    return first, f"if (choice < {middle}) {{\n{lower}\n}} else {{\n{upper}\n}}"


def statement(row: Row, width: int) -> str:
    """The row's statement, with the types of this width."""
    first, *_, result = row.types_at(width)
    suffix = width if width > 1 else ""
    return Template(row.statement).substitute(T=first, U=first.unsigned, R=result, n=suffix)


def block(row: Row, width: int, constants: Iterable[tuple[int, Array]] = ()) -> Block:
    """The block that evaluates the row. A constant hides the loaded operand with its index."""
    *operands, result = row.types_at(width)
    hiding = (f"const {operands[at]} {NAMES[at]} = {literal(each)}; " for at, each in constants)
    return Block(tuple(operands), result, f"{{ {''.join(hiding)}{statement(row, width)}; }}")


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


def _load(type: Type, name: str) -> str:
    if type.width == 3:  # The arrays have no padding.
        return f"const {type} {name} = vload3(i, (global {type.element} *)all_{name});\n"
    return f"const {type} {name} = ELEMENT({type}, all_{name}, i);\n"


def _store(type: Type) -> str:
    if type.width == 3:
        return f"vstore3(result, i, (global {type.element} *)results)"
    return f"ELEMENT({type}, results, i) = result"
