"""A program as a tree. Expressions have no side effects, so their order never matters.

Nodes are compared by identity: two that look alike are still two.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

import attrs

from clcheck.kit.types import Type

from .types import AnyType


@attrs.frozen(eq=False)
class Variable:
    """A named object. One in local or global memory is an array, and each group has its own.

    Those of the space "input" and "constant" have `contents`, and are the same for all.
    """

    name: str
    type: AnyType
    space: str = "private"
    is_volatile: bool = False
    is_restrict: bool = False  # as a parameter
    contents: tuple[int, ...] = ()


class Node:
    """An expression, a place, a statement, a function or a program."""

    __slots__ = ()


@attrs.frozen(eq=False)
class Expression(Node):
    """A value."""

    type: Any


@attrs.frozen(eq=False)
class Place(Node):
    """An object that can be read, and perhaps written or pointed to."""

    type: Any
    space: str


class Statement(Node):
    """One step."""

    __slots__ = ()


Block = tuple[Statement, ...]


@attrs.frozen(eq=False)
class Literal(Expression):
    """A number for each component, or one for them all."""

    values: tuple[int | float, ...]


@attrs.frozen(eq=False)
class Operation(Expression):
    """A row of `OPERATORS`, applied."""

    name: str
    operands: tuple[Expression, ...] = ()


@attrs.frozen(eq=False)
class Conversion(Expression):
    """A cast or a `convert_...`; `rounding` is a suffix such as "_rtz"."""

    operand: Expression
    saturates: bool = False
    rounding: str = ""


@attrs.frozen(eq=False)
class Swizzle(Expression):
    """Some components of a vector."""

    operand: Expression
    lanes: tuple[int, ...]


@attrs.frozen(eq=False)
class Composite(Expression):
    """A vector, an array or a struct from its parts, or a union from its first member."""

    parts: tuple[Expression, ...]


@attrs.frozen(eq=False)
class Load(Expression):
    """What a place holds."""

    place: Place


@attrs.frozen(eq=False)
class Address(Expression):
    """A pointer to a place."""

    place: Place


@attrs.frozen(eq=False)
class Name(Place):
    """A whole variable."""

    variable: Variable


@attrs.frozen(eq=False)
class Element(Place):
    """`array[index]`."""

    array: Place
    index: Expression


@attrs.frozen(eq=False)
class Member(Place):
    """`record.mN`."""

    record: Place
    number: int


@attrs.frozen(eq=False)
class Pointee(Place):
    """`pointer[index]`."""

    pointer: Expression
    index: Expression


@attrs.frozen(eq=False)
class Declare(Statement):
    """A private variable, with its first value."""

    variable: Variable
    value: Expression


@attrs.frozen(eq=False)
class Assign(Statement):
    """`place = value`, or `place.lanes operator= value`."""

    place: Place
    value: Expression
    operator: str = ""
    lanes: tuple[int, ...] = ()


@attrs.frozen(eq=False)
class Observe(Statement):
    """Mixes a scalar or a vector into the work-item's output."""

    value: Expression


@attrs.frozen(eq=False)
class If(Statement):
    """A branch."""

    condition: Expression
    then: Block
    otherwise: Block = ()


@attrs.frozen(eq=False)
class Loop(Statement):
    """Counts from 0 up to `count`, which is computed once. A do loop runs at least once."""

    counter: Variable
    count: Expression
    body: Block
    is_do: bool = False


@attrs.frozen(eq=False)
class Arm(Statement):
    """A case of a switch, or without a label its default. It falls through unless it jumps."""

    label: int | None
    body: Block


@attrs.frozen(eq=False)
class Switch(Statement):
    """A switch."""

    selector: Expression
    arms: tuple[Arm, ...]


@attrs.frozen(eq=False)
class Jump(Statement):
    """A break, a continue or a return."""

    keyword: str
    value: Expression | None = None


@attrs.frozen(eq=False)
class Call(Statement):
    """Declares a variable with what a function returns."""

    variable: Variable
    function: str
    arguments: tuple[Expression, ...]


@attrs.frozen(eq=False)
class Barrier(Statement):
    """A barrier, with a fence for each of these spaces."""

    fences: tuple[str, ...]


@attrs.frozen(eq=False)
class Atomic(Statement):
    """An atomic whose answer is dropped. With `by_sub_group`, one work-item acts for each."""

    operator: str
    place: Place
    value: Expression
    by_sub_group: bool = False


@attrs.frozen(eq=False)
class Function(Node):
    """It reaches the program's shared arrays through further parameters, which are implied."""

    name: str
    returns: AnyType
    parameters: tuple[Variable, ...]
    body: Block


@attrs.frozen(eq=False)
class Program(Node):
    """A kernel, the functions that it may call, and how it is built and launched."""

    functions: tuple[Function, ...]
    body: Block
    local_size: tuple[int, ...]
    groups: int  # along the first dimension
    standard: str = "-cl-std=CL1.2"
    options: tuple[str, ...] = ()
    restricts_output: bool = False

    @property
    def group_size(self) -> int:
        """The work-items of one group."""
        return math.prod(self.local_size)

    @property
    def global_size(self) -> tuple[int, ...]:
        """The work-items along each dimension."""
        return (self.local_size[0] * self.groups, *self.local_size[1:])


_Node = TypeVar("_Node", bound=Node)


@cache
def _branches(kind: Any) -> tuple[str, ...]:
    """The fields of a class that can hold nodes."""
    holders = ("Expression", "Place", "Statement", "Arm", "Function")
    return tuple(f.name for f in attrs.fields(kind) if any(h in repr(f.type) for h in holders))


def children(node: Node) -> list[Node]:
    """The nodes directly below."""
    found: list[Node] = []
    kind: Any = type(node)
    for name in _branches(kind):
        value = getattr(node, name)
        if isinstance(value, tuple):
            found += value
        elif value is not None:
            found.append(value)
    return found


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and all below them, in the order of the source."""
    stack = list(reversed(nodes))
    while stack:
        yield (node := stack.pop())
        stack += reversed(children(node))


def rewrite(node: _Node, change: Callable[[Node], Node | Block | None]) -> _Node:
    """A copy in which each node is what `change` gives for it; None keeps it and goes on below.

    A statement may become a block of any length. Parts that do not change are shared.
    """

    def rewritten(child: Node) -> Any:
        new = change(child)
        return rewrite(child, change) if new is None else new

    changes = {}
    kind: Any = type(node)
    for name in _branches(kind):
        old = new = getattr(node, name)
        if isinstance(old, tuple):
            blocks = (each if isinstance(each, tuple) else (each,) for each in map(rewritten, old))
            new = tuple(each for block in blocks for each in block)
        elif old is not None:
            new = rewritten(old)
        if new != old:
            changes[name] = new
    copy: Any = node
    return attrs.evolve(copy, **changes) if changes else node


def name_of(variable: Variable) -> Name:
    """The place of a variable."""
    return Name(variable.type, variable.space, variable)


def load(place: Place | Variable) -> Load:
    """The value of a place or a variable."""
    return Load(place.type, name_of(place) if isinstance(place, Variable) else place)


def element(array: Place | Variable, index: Expression) -> Element:
    """An element of an array."""
    place = name_of(array) if isinstance(array, Variable) else array
    return Element(place.type.element, place.space, place, index)


def literal(type: Type, value: int | float) -> Literal:
    """The same number in each component."""
    return Literal(type, (value,))


def apply(name: str, *operands: Expression) -> Operation:
    """An operation that gives the type of its first operand."""
    return Operation(operands[0].type, name, operands)


def converted(value: Expression, type: Type) -> Expression:
    """The value as another type of its width. Integers wrap, and floats saturate."""
    if value.type == type:
        return value
    return Conversion(type, value, saturates=value.type.is_float and not type.is_float)
