"""Random places, and values of every type, from the variables that are in scope."""

from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from clcheck.kit.types import Type

from ..language import tree
from ..language.operators import WORK_ITEM_FUNCTIONS
from ..language.tree import Expression, Place, Variable, apply, element, literal, load, name_of
from ..language.types import UINT, AnyType, ArrayOf, PointerTo, Record, parts
from .draw import INPUTS, Draw
from .numbers import Numbers

LID, GROUP, SIZE = (tree.Operation(UINT, name) for name in ("LID", "GROUP", "SIZE"))


def fresh(macro: tree.Operation) -> Expression:
    """A node of its own, which the reducer can replace without touching the others."""
    return attrs.evolve(macro)


@attrs.frozen
class Found:
    """A place, and what may be done with it."""

    place: Place
    is_writable: bool = True
    is_addressable: bool = True  # neither volatile nor in a union


class Values:
    """Outside an exchange, a work-item touches only its own element of a shared array."""

    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self.numbers = Numbers(draw, self._leaf)
        self.scope: list[Variable] = []  # the oldest first
        self.read_only: set[Variable] = set()
        self.uniform: set[Variable] = set()  # the same in all of a group; these are read-only too
        self._wants_uniform = False
        self._index_depth = 0
        self._parts: dict[AnyType, frozenset[AnyType]] = {}

    @contextmanager
    def uniformly(self, wanted: bool = True) -> Iterator[None]:
        """Numbers that are made inside are the same for all work-items of a group."""
        self._wants_uniform = wanted
        yield
        self._wants_uniform = False

    @contextmanager
    def older_than(self, variable: Variable) -> Iterator[None]:
        """Only what outlives the variable is in scope, so no pointer stored in it can dangle."""
        whole, self.scope = self.scope, self.scope[: self.scope.index(variable) + 1]
        yield
        self.scope = whole

    def make(self, type: AnyType, depth: int) -> Expression:
        """A value of any type. That of an array can only be an initializer."""
        draw = self._draw
        if isinstance(type, Type):
            return self.numbers.make(type, depth)
        if not isinstance(type, ArrayOf) and draw.chance(0.5) and (found := self.find(type)):
            return load(found.place)
        if isinstance(type, PointerTo):
            return self._address(type)
        if isinstance(type, ArrayOf):
            members = [type.element] * type.length
        else:
            members = [field.type for field in type.fields[: 1 if type.is_union else None]]
        depth = min(depth, 2) - len(members) // 2
        return tree.Composite(type, tuple(self.make(each, depth) for each in members))

    def below(self, limit: int | Expression) -> Expression:
        """A uint below the limit."""
        if isinstance(limit, int):
            if limit == 1 or self._index_depth or self._draw.chance(0.35):
                return literal(UINT, self._draw.between(0, limit - 1))
            limit = literal(UINT, limit)
        self._index_depth += 1
        value = self.numbers.make(UINT, self._draw.between(0, 1))
        self._index_depth -= 1
        return apply("%", value, limit)

    def whole(self, variable: Variable) -> Found:
        """A variable; of a shared array, the work-item's own element."""
        if variable in self._draw.shared:
            return Found(element(variable, fresh(LID)), True, not variable.is_volatile)
        is_writable = variable.space == "private" and variable not in self.read_only
        is_addressable = is_writable or variable.space == "constant"
        return Found(name_of(variable), is_writable, is_addressable and not variable.is_volatile)

    def step_into(self, found: Found, wanted: AnyType | None = None) -> Found:
        """A member, an element or a pointer's target; if a type is wanted, one that leads to it."""
        place, type = found.place, found.place.type
        if isinstance(type, ArrayOf):
            return attrs.evolve(found, place=element(place, self.below(type.length)))
        if isinstance(type, PointerTo):
            target = tree.Pointee(type.target, type.space, load(place), self.below(type.extent))
            return Found(target, is_writable=type.space != "constant")
        numbers = [n for n, f in enumerate(type.fields) if not wanted or self._has(f.type, wanted)]
        field = type.fields[number := self._draw.pick(numbers)]
        is_addressable = found.is_addressable and not (field.is_volatile or type.is_union)
        member = tree.Member(field.type, place.space, place, number)
        return Found(member, found.is_writable, is_addressable)

    def number_in(self, variable: Variable) -> Found:
        """A scalar or a vector that can be reached from the variable."""
        found = self.whole(variable)
        while not isinstance(found.place.type, Type):
            found = self.step_into(found)
        return found

    def find(self, type: AnyType) -> Found | None:
        """A place of this type, if a variable leads to one."""
        variables = [each for each in self.scope if self._has(each.type, type)]
        if not variables:
            return None
        found = self.whole(self._draw.pick(variables))
        while found.place.type != type and self._has(found.place.type, type):
            found = self.step_into(found, type)
        return found if found.place.type == type else None

    def _has(self, type: AnyType, part: AnyType) -> bool:
        if type not in self._parts:
            self._parts[type] = frozenset(parts(type))
        return part in self._parts[type]

    def _address(self, type: PointerTo) -> Expression:
        """Each kind of pointer has a variable to point to from the start of each function."""
        wanted = ArrayOf(type.target, type.extent) if type.extent > 1 else type.target
        spaces = ("private", "local", "global") if type.space == "generic" else (type.space,)
        choices = [self.find(wanted), *map(self.whole, self.scope)]
        places = [
            each.place
            for each in choices
            if each and each.is_addressable
            if each.place.type == wanted and each.place.space in spaces
        ]
        place = places[0] if self._draw.chance(0.5) else self._draw.pick(places)
        return tree.Address(type, element(place, literal(UINT, 0)) if type.extent > 1 else place)

    def _leaf(self, type: Type) -> Expression:
        draw = self._draw
        variables = (
            [v for v in self.scope if v in self.uniform] if self._wants_uniform else self.scope
        )
        if variables and draw.chance(0.5 if self._wants_uniform else 0.8):
            alike = [each for each in variables if each.type == type]
            choices = draw.pick((alike or variables, variables[-4:], variables))
            return load(self.number_in(draw.pick(choices)).place)
        if draw.has("dimensions") and draw.chance(0.4):
            names = list(WORK_ITEM_FUNCTIONS)[2 if self._wants_uniform else 0 :]
            return tree.Operation(UINT, draw.pick(names), (self.below(5),))
        if draw.chance(0.35):
            return fresh(GROUP if self._wants_uniform else draw.pick((LID, LID, LID, GROUP)))
        if self._wants_uniform or draw.chance(0.5):
            return load(element(draw.input, self.below(INPUTS)))
        index = apply("+", fresh(LID), literal(UINT, draw.between(1, INPUTS)))
        return load(element(draw.input, apply("%", index, literal(UINT, INPUTS))))


def is_assignable(type: AnyType) -> bool:
    """C has no assignment of arrays."""
    return isinstance(type, Type | Record | PointerTo)
