"""What a reduced program is made of, in a few words that programs with one bug tend to share."""

from collections.abc import Iterator

from clcheck.kit.types import Type

from .language import tree
from .language.operators import BUILT_INS, SUB_GROUP_IDENTITIES
from .language.scopes import variables_of
from .language.types import PointerTo, Record, parts

_STATEMENTS: dict[type, str] = {
    tree.If: "a branch",
    tree.Loop: "a loop",
    tree.Switch: "a switch",
    tree.Call: "a call",
    tree.Atomic: "an atomic",
}


def shape_of(program: tree.Program) -> str:
    """The most telling kind of thing that is left names it, since the rest is often incidental."""
    nodes = list(tree.walk(program))
    switches = ["a switch" for node in nodes if isinstance(node, tree.Switch)]
    for words in (_barriers(nodes), switches, _functions(nodes), _memory(program), _rest(nodes)):
        if found := sorted(set(words)):
            return ", ".join([*found, *program.options])
    return ", ".join(["plain arithmetic", *program.options])


def _barriers(nodes: list[tree.Node]) -> Iterator[str]:
    if any(isinstance(node, tree.Barrier) for node in nodes):
        around = {type(node) for node in nodes if _has_barrier(node)}
        places = [_STATEMENTS[kind] for kind in (tree.Loop, tree.Switch, tree.If) if kind in around]
        yield f"a barrier in {places[0]}" if places else "a barrier"


def _has_barrier(node: tree.Node) -> bool:
    return any(isinstance(each, tree.Barrier) for each in tree.walk(node))


def _functions(nodes: list[tree.Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, tree.Operation):
            if node.name in SUB_GROUP_IDENTITIES:
                yield "sub-groups"
            elif node.name in BUILT_INS:
                yield node.name
            elif node.name.startswith("get_"):
                yield "work-item functions"
            elif node.name in ("&&", "||", "!") and node.type.width > 1:
                yield "vector logic"
        elif isinstance(node, tree.Conversion) and (node.saturates or node.rounding):
            yield "conversions"


def _memory(program: tree.Program) -> Iterator[str]:
    for variable in variables_of(program):
        if variable.is_volatile:
            yield "volatile"
        for type in parts(variable.type):
            if isinstance(type, PointerTo):
                yield "pointers"
            elif isinstance(type, Record):
                yield "unions" if type.is_union else "structs"
                yield from ("volatile" for field in type.fields if field.is_volatile)


def _rest(nodes: list[tree.Node]) -> Iterator[str]:
    for node in nodes:
        if type(node) in _STATEMENTS:
            yield _STATEMENTS[type(node)]
        elif isinstance(node, tree.Expression) and isinstance(node.type, Type):
            yield from ["vectors"] * (node.type.width > 1) + ["floats"] * node.type.is_float
