"""Changes to parameters and types, which every use has to follow."""

from collections.abc import Callable
from functools import cache
from typing import Any

import attrs

from ..language import tree
from ..language.scopes import variables_of
from ..language.types import UINT, AnyType, ArrayOf, Field, PointerTo, Record, parts


def without_unused_parameters(program: tree.Program) -> tree.Program:
    """With their arguments."""
    used = {f.name: [p in variables_of(*f.body) for p in f.parameters] for f in program.functions}

    def kept(items: tuple[Any, ...], function: str) -> tuple[Any, ...]:
        return tuple(each for each, is_used in zip(items, used[function], strict=True) if is_used)

    def change(node: tree.Node) -> tree.Node | None:
        if isinstance(node, tree.Call):
            return attrs.evolve(node, arguments=kept(node.arguments, node.function))
        if isinstance(node, tree.Function):
            fewer = attrs.evolve(node, parameters=kept(node.parameters, node.name))
            return tree.rewrite(fewer, change)
        return None

    return tree.rewrite(program, change)


def without_unused_members(program: tree.Program) -> tree.Program:
    """A union keeps its first, which its initializers set, and a struct at least one."""
    members = (node for node in tree.walk(program) if isinstance(node, tree.Member))
    used = {(node.record.type, node.number) for node in members}
    types = (part for node in tree.walk(program) for part in parts(getattr(node, "type", UINT)))
    unions = (each for each in types if isinstance(each, Record) and each.is_union)
    in_unions = {field.type for union in unions for field in union.fields}  # these keep their size

    def kept(record: Record) -> list[int]:
        every = range(len(record.fields))
        if record in in_unions:
            return list(every)
        return [n for n in every if (record, n) in used or (record.is_union and n == 0)] or [0]

    return _retyped(program, kept, keeps_qualifiers=True)


def without_qualifiers(program: tree.Program) -> tree.Program:
    """With nothing volatile or restrict."""
    plain = _retyped(program, lambda r: list(range(len(r.fields))), keeps_qualifiers=False)
    return attrs.evolve(plain, restricts_output=False)


def _retyped(
    program: tree.Program, kept: Callable[[Record], list[int]], *, keeps_qualifiers: bool
) -> tree.Program:
    @cache
    def new_type(type: AnyType) -> AnyType:
        match type:
            case ArrayOf(element):
                return attrs.evolve(type, element=new_type(element))
            case PointerTo(target):
                return attrs.evolve(type, target=new_type(target))
            case Record(name, fields, is_union):
                left = (fields[number] for number in kept(type))
                members = (
                    Field(new_type(f.type), f.is_volatile and keeps_qualifiers) for f in left
                )
                return Record(name, tuple(members), is_union)
        return type

    @cache
    def new_variable(variable: tree.Variable) -> tree.Variable:
        if not keeps_qualifiers:
            variable = attrs.evolve(variable, is_volatile=False, is_restrict=False)
        return attrs.evolve(variable, type=new_type(variable.type))

    renewals: dict[str, Callable[[Any], Any]] = {
        "type": new_type,
        "returns": new_type,
        "variable": new_variable,
        "counter": new_variable,
        "parameters": lambda parameters: tuple(map(new_variable, parameters)),
    }

    def change(node: Any) -> Any:
        if isinstance(node, tree.Member):
            node = attrs.evolve(node, number=kept(node.record.type).index(node.number))
        elif isinstance(node, tree.Composite) and isinstance(node.type, Record):
            given = (node.parts[n] for n in kept(node.type) if n < len(node.parts))
            node = attrs.evolve(node, parts=tuple(given))
        new = {key: f(getattr(node, key)) for key, f in renewals.items() if hasattr(node, key)}
        return tree.rewrite(attrs.evolve(node, **new), change)

    return tree.rewrite(program, change)
