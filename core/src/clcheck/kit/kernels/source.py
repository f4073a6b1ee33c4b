"""The OpenCL C that evaluates an expression at each vector width."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from string import Template

import attrs
from attrs import validators

from clcheck.kit.requirements import Requirement
from clcheck.kit.types import WIDTHS, Type, pragmas, type_of

_OPERAND_NAMES, _RESULT_NAMES = "abcd", "rs"
_SIZED_NAME = re.compile(r"(\w+)\$n(\w*)")  # such as convert_int$n_sat


def _scalar(kind: Type | str) -> Type:
    scalar = type_of(kind)
    if scalar.width > 1:
        raise ValueError(f"an expression takes scalar types and widens them itself, not {scalar}")
    return scalar


@attrs.frozen
class Operand:
    """An input of an `Expression`.

    :param type: its scalar type.
    :param stays_scalar: it is a scalar at every width, like the bounds in `clamp(float4, float,
        float)`. Its values must then come in equal runs of `ELEMENTS_PER_ITEM`.
    """

    type: Type = attrs.field(converter=_scalar)
    stays_scalar: bool = False


def _operands(given: Iterable[Operand | Type | str]) -> tuple[Operand, ...]:
    return tuple(each if isinstance(each, Operand) else Operand(each) for each in given)


def _scalars(given: Iterable[Type | str]) -> tuple[Type, ...]:
    return tuple(map(_scalar, given))


def _widths(given: Iterable[int]) -> tuple[int, ...]:
    return tuple(given)


def _one_line(statement: str) -> str:
    return statement.replace("\n", " ")


@attrs.frozen
class Expression:
    """A statement that is evaluated for each element of some arrays, at each vector width.

        Expression("narrow", "r = convert_char$n_sat(a)", ["int"], ["char"])

    :param name: an identifier, by which a batch knows it. It may be a built-in function's.
    :param statement: OpenCL C that sets `r` (and `s`) from `a` (and `b`, `c`, `d`). `N` is the
        width, and `$n` in a name is the width's suffix, which a scalar lacks. It becomes the body
        of a macro, so it cannot have `//` comments or directives.
    :param operands: the scalar type, or the `Operand`, of `a` and the others.
    :param results: the scalar types of `r` and `s`.
    :param widths: by default, all.
    :param type: the scalar type that the statement calls `T`; by default that of `a`.
    """

    name: str = attrs.field(validator=validators.matches_re(r"[A-Za-z_]\w*", re.ASCII))
    statement: str = attrs.field(converter=_one_line)
    operands: tuple[Operand, ...] = attrs.field(
        converter=_operands,
        validator=[validators.min_len(1), validators.max_len(len(_OPERAND_NAMES))],
    )
    results: tuple[Type, ...] = attrs.field(
        converter=_scalars,
        validator=[validators.min_len(1), validators.max_len(len(_RESULT_NAMES))],
    )
    widths: tuple[int, ...] = attrs.field(
        default=WIDTHS,
        converter=_widths,
        validator=validators.deep_iterable(validators.in_(WIDTHS), validators.min_len(1)),
    )
    type: Type | None = attrs.field(default=None, converter=attrs.converters.optional(_scalar))

    @property
    def needs(self) -> list[Requirement]:
        """What a device must have for its types, as a case's `needs`."""
        return list(dict.fromkeys(need for each in self._types for need in each.needs))

    @property
    def source(self) -> str:
        """Its kernel, which `ExpressionBatch` puts after the macros that it uses."""
        operands = dict(zip(_OPERAND_NAMES, self.operands, strict=False))
        results = dict(zip(_RESULT_NAMES, self.results, strict=False))
        parameters = [f"global const {each.type} *all_{name}" for name, each in operands.items()]
        parameters += [f"global {type} *all_{name}" for name, type in results.items()]
        declarations = [_load(name, operand) for name, operand in operands.items()]
        declarations += [f"VECTOR({type}, N) {name};" for name, type in results.items()]
        kernel = Template(cl_file("apply.cl")).substitute(
            name=kernel_name(self.name),
            type=self._types[0],
            parameters=", ".join(parameters),
            declarations=" ".join(declarations),
            call=_SIZED_NAME.sub(_pasted, self.statement),
            stores=" ".join(f"STORE(N, {name}, all_{name} + plane + i);" for name in results),
            widths=" ".join(f"AT_WIDTH({width})" for width in self.widths),
        )
        sized_names = dict.fromkeys(_SIZED_NAME.findall(self.statement))
        scalar_names = (f"#define {head}1{tail} {head}{tail}\n" for head, tail in sized_names)
        return pragmas(self._types) + "".join(scalar_names) + kernel

    @property
    def _types(self) -> list[Type]:
        """All that it uses, `T` first."""
        operands = [operand.type for operand in self.operands]
        return [self.type or operands[0], *operands, *self.results]


def kernel_name(name: str) -> str:
    """That of an expression's kernel, which must not be a word that OpenCL C has already."""
    return f"evaluate_{name}"


@cache
def cl_file(name: str) -> str:
    """The text of a file beside this one."""
    return (files(__package__) / name).read_text()


def _load(name: str, operand: Operand) -> str:
    if operand.stays_scalar:
        return f"{operand.type} {name} = all_{name}[i];"
    return f"VECTOR({operand.type}, N) {name} = LOAD(N, all_{name} + i);"


def _pasted(sized_name: re.Match[str]) -> str:
    head, tail = sized_name.groups()
    return f"{head}##N##{tail}" if tail else f"{head}##N"
