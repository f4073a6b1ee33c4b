"""The changes to statements, expressions and launches that the reducer tries."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from clcheck import Array
from clcheck.kit.types import Type

from ..language import tree
from ..language.operators import SUB_GROUP_IDENTITIES
from ..language.types import INT, AnyType, ArrayOf, Record, holds_pointers, parts

Edits = dict[tree.Node, tree.Node | tree.Block]  # what takes the place of each node
Seen = Mapping[tree.Node, Array]

_OLDEST_STANDARD = "-cl-std=CL1.2"


def applied(program: tree.Program, edits: Edits, seen: Seen) -> tree.Program:
    """Where a declaration goes, so do the stores to it, and its loads become constants."""
    declarations = (node for node in edits if isinstance(node, tree.Declare | tree.Call))
    gone = {node.variable for node in declarations if edits[node] == ()}

    def change(node: tree.Node) -> Any:
        match edits.get(node), node:
            case tuple() as block, _:
                return tuple(each for old in block for each in _as_block(edited(old)))
            case tree.Node() as other, _:
                return edited(other)
            case _, tree.Assign(place) if _root(place) in gone:
                return ()
            case _, tree.Load(type, place) if _root(place) in gone and not holds_pointers(type):
                return constant(node, seen)
        return None

    def edited(node: tree.Node) -> Any:
        new = change(node)
        return tree.rewrite(node, change) if new is None else new

    return _without_idle_functions(tree.rewrite(program, change))


def is_output(node: tree.Node) -> bool:
    """Whether it is a statement whose effect the host sees."""
    if isinstance(node, tree.Assign | tree.Atomic):
        return node.place.space == "global"
    return isinstance(node, tree.Observe)


def without_dead_code(program: tree.Program) -> tree.Program:
    """Without variables that nothing reads, and branches, loops and calls that do nothing."""
    nodes = list(tree.walk(program))
    read = {_root(node.place) for node in nodes if isinstance(node, tree.Load | tree.Address)}
    functions = {function.name: function for function in program.functions}

    def is_dead(node: tree.Node) -> bool:
        match node:
            case tree.Declare(variable):
                return variable not in read
            case tree.Assign(place=place) | tree.Atomic(place=place):
                return not is_output(node) and _root(place) not in read
            case tree.Call(variable, function):
                body = functions[function].body
                return variable not in read and all(map(is_dead, body[:-1]))
            case tree.If() | tree.Loop():
                return not any(isinstance(each, tree.Statement) for each in tree.children(node))
            case tree.Switch(_, arms):
                inner = (each for arm in arms for each in arm.body)
                return all(
                    isinstance(each, tree.Jump) and each.keyword == "break" for each in inner
                )
        return False

    smaller = tree.rewrite(program, lambda node: () if is_dead(node) else None)
    return program if smaller is program else without_dead_code(_without_idle_functions(smaller))


def contents(node: tree.Node, program: tree.Program) -> Iterator[tree.Block]:
    """The blocks that could stand for a branch, a loop, a switch or a call."""
    match node:
        case tree.If(_, then, otherwise):
            yield from filter(None, (then, otherwise))
        case tree.Loop(counter, _, body):
            yield (tree.Declare(counter, tree.literal(INT, 0)), *body)
        case tree.Switch(_, arms):
            for arm in arms:
                if body := tuple(each for each in arm.body if not isinstance(each, tree.Jump)):
                    yield body
        case tree.Call(variable, name, arguments):
            function = next(each for each in program.functions if each.name == name)
            *steps, last = function.body
            jumps = (each for each in tree.walk(*steps) if isinstance(each, tree.Jump))
            calls = [each for each in tree.walk(program) if getattr(each, "function", "") == name]
            is_simple = len(calls) == 1 and not any(jump.value for jump in jumps)
            if is_simple and isinstance(last, tree.Jump) and last.value:
                parameters = map(tree.Declare, function.parameters, arguments)
                yield (*parameters, *steps, tree.Declare(variable, last.value))


def variable_parts(node: tree.Node) -> list[tree.Node]:
    """The largest expressions below it that could be constants, and are not."""
    found: list[tree.Node] = []
    for child in tree.children(node):
        if not isinstance(child, tree.Expression) or holds_pointers(child.type):
            found += variable_parts(child)
        elif not all(isinstance(each, tree.Literal | tree.Composite) for each in tree.walk(child)):
            found.append(child)
    return found


def constant(node: tree.Node, seen: Seen) -> tree.Expression:
    """A value that the expression had, if it is a number and was reached."""
    assert isinstance(node, tree.Expression)
    if isinstance(node.type, Type) and node in seen:
        values = seen[node].tolist()
        return tree.Literal(node.type, tuple(values if len(set(values)) > 1 else values[:1]))
    return _ones(node.type)


def operands(
    node: tree.Expression, *, any_type: bool
) -> Iterator[tuple[tree.Expression, tree.Expression]]:
    """Each operand that could stand for the whole, with the conversion that it then needs."""
    if not isinstance(node.type, Type):
        return
    for operand in sorted(variable_parts(node), key=lambda each: -len(list(tree.walk(each)))):
        assert isinstance(operand, tree.Expression)
        if any_type and isinstance(operand.type, Type):
            yield operand, operand
        elif isinstance(operand.type, Type) and operand.type.width == node.type.width:
            yield operand, tree.converted(operand, node.type)


def inlined(declaration: tree.Declare, program: tree.Program) -> Edits:
    """The edits that put a variable's first value in the place of its only use, if it has one."""
    nodes, variable = list(tree.walk(program)), declaration.variable
    names = [node for node in nodes if isinstance(node, tree.Name) and node.variable is variable]
    loads = [node for node in nodes if isinstance(node, tree.Load) and node.place in names]
    # The interpreter would not notice that only some work-items evaluate an operand of ?: or &&.
    is_collective = any(
        isinstance(node, tree.Operation) and node.name in SUB_GROUP_IDENTITIES
        for node in tree.walk(declaration)
    )
    if len(names) != 1 or not loads or is_collective:
        return {}
    return {declaration: (), loads[0]: declaration.value}


def smaller_launches(program: tree.Program) -> Iterator[tree.Program]:
    """The smallest first."""
    for size in (1, 2, 4):
        if size < program.group_size:
            yield attrs.evolve(program, local_size=(size,), groups=1)
    yield attrs.evolve(program, groups=1)


def plainer_builds(program: tree.Program) -> Iterator[tree.Program]:
    """Without options, and for OpenCL C 1.2 where the program has nothing newer."""
    is_newer = any(
        getattr(node, "by_sub_group", False)
        or getattr(node, "name", "") in SUB_GROUP_IDENTITIES
        or _is_generic(node)
        for node in tree.walk(program)
    )
    standard = program.standard if is_newer else _OLDEST_STANDARD
    yield attrs.evolve(program, standard=standard, options=())
    yield attrs.evolve(program, standard=standard)


def _is_generic(node: tree.Node) -> bool:
    types = [each.type for each in getattr(node, "parameters", ())]
    types += [node.type] if isinstance(node, tree.Expression) else []
    return any(getattr(part, "space", "") == "generic" for each in types for part in parts(each))


def _ones(type: AnyType) -> tree.Expression:
    if isinstance(type, ArrayOf):
        return tree.Composite(type, tuple(_ones(type.element) for _ in range(type.length)))
    if isinstance(type, Record):
        fields = type.fields[: 1 if type.is_union else None]
        return tree.Composite(type, tuple(_ones(field.type) for field in fields))
    assert isinstance(type, Type)
    return tree.literal(type, 1)


def _root(place: tree.Node) -> tree.Variable:
    """The variable that a place is a part of, or that holds the pointer to it."""
    if isinstance(place, tree.Name):
        return place.variable
    return _root(tree.children(place)[0])


def _as_block(edited: tree.Statement | tree.Block) -> tree.Block:
    return edited if isinstance(edited, tuple) else (edited,)


def _without_idle_functions(program: tree.Program) -> tree.Program:
    """A function calls only earlier ones."""
    bodies, kept = list(program.body), list[tree.Function]()
    for function in reversed(program.functions):
        calls = (node for node in tree.walk(*bodies) if isinstance(node, tree.Call))
        if any(call.function == function.name for call in calls):
            bodies, kept = [*bodies, *function.body], [function, *kept]
    return attrs.evolve(program, functions=tuple(kept))
