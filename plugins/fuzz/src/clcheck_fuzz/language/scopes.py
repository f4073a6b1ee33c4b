"""What a compiler would check of a tree that has been cut: its names and its jumps."""

from . import tree
from .memory import Undefined


def variables_of(*nodes: tree.Node) -> list[tree.Variable]:
    """All that are declared or used, in the order of the source."""
    found: dict[tree.Variable, None] = {}
    for node in tree.walk(*nodes):
        if isinstance(node, tree.Name | tree.Declare | tree.Call):
            found[node.variable] = None
        elif isinstance(node, tree.Loop):
            found[node.counter] = None
        elif isinstance(node, tree.Function):
            found |= dict.fromkeys(node.parameters)
    return list(found)


def check_scopes(program: tree.Program) -> None:
    """Raise `Undefined` unless each name is declared once and each jump has somewhere to go."""
    for function in program.functions:
        last = function.body[-1] if function.body else None
        if not (isinstance(last, tree.Jump) and last.value):
            raise Undefined("a function that does not return a value")
        _check(function.body, set(function.parameters), {"return"})
    _check(program.body, set(), {"return"})


def _check(block: tree.Block, outer: set[tree.Variable], jumps: set[str]) -> None:
    visible = set(outer)
    for statement in block:
        own = [each for each in tree.children(statement) if not isinstance(each, tree.Statement)]
        if any(each.space == "private" and each not in visible for each in variables_of(*own)):
            raise Undefined("a variable that is not declared")
        match statement:
            case tree.Declare(variable) | tree.Call(variable):
                if variable in visible:
                    raise Undefined("a variable that is declared twice")
                visible.add(variable)
            case tree.If(_, then, otherwise):
                _check(then, visible, jumps)
                _check(otherwise, visible, jumps)
            case tree.Loop(counter, _, body):
                _check(body, visible | {counter}, jumps | {"break", "continue"})
            case tree.Switch(_, arms):
                for arm in arms:
                    _check(arm.body, visible, jumps | {"break"})
            case tree.Jump(keyword) if keyword not in jumps:
                raise Undefined(f"a {keyword} outside a loop")
