"""The types beyond the kit's scalars and vectors, and how the interpreter lays them out."""

from collections.abc import Iterator
from functools import cache, cached_property

import attrs

from clcheck.kit.types import TYPES, Type

INT, UINT = TYPES["int"], TYPES["uint"]


@attrs.frozen(cache_hash=True)
class ArrayOf:
    """An array."""

    element: "AnyType"
    length: int

    @property
    def size(self) -> int:
        """Its bytes."""
        return self.element.size * self.length


@attrs.frozen(cache_hash=True)
class PointerTo:
    """A pointer to the first of `extent` objects. C does not know the extent, but the tree does."""

    target: "AnyType"
    space: str  # "private", "local", "global", "constant" or "generic"
    extent: int = 1
    size = 8  # in the interpreter; no program can see it


@attrs.frozen
class Field:
    """A member of a struct or a union. The Nth is named `mN`."""

    type: "AnyType"
    is_volatile: bool = False


@attrs.frozen(eq=False, slots=False)
class Record:
    """A struct or a union. A union's members all have the same size, and no padding."""

    name: str
    fields: tuple[Field, ...]
    is_union: bool = False

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Where each member begins."""
        offsets, end = [], 0
        for field in self.fields:
            offsets.append(0 if self.is_union else round_up(end, alignment(field.type)))
            end = offsets[-1] + field.type.size
        return tuple(offsets)

    @cached_property
    def size(self) -> int:
        """Its bytes."""
        return round_up(self.offsets[-1] + self.fields[-1].type.size, alignment(self))


AnyType = Type | ArrayOf | PointerTo | Record


def round_up(size: int, multiple: int) -> int:
    """The least multiple that is no smaller than the size."""
    return -(-size // multiple) * multiple


def alignment(type: AnyType) -> int:
    """The bytes of its largest scalar, which is all that the interpreter's memory needs."""
    return max(
        each.scalar.size if isinstance(each, Type) else each.size
        for each in parts(type)
        if isinstance(each, Type | PointerTo)
    )


def parts(type: AnyType) -> Iterator[AnyType]:
    """The type and all that it holds or points to, the innermost first."""
    match type:
        case ArrayOf(inner) | PointerTo(inner):
            yield from parts(inner)
        case Record(_, fields):
            for field in fields:
                yield from parts(field.type)
    yield type


def holds_pointers(type: AnyType) -> bool:
    """Whether it is a pointer, or has one among its parts."""
    return any(isinstance(each, PointerTo) for each in parts(type))


@cache
def widened(type: Type, width: int) -> Type:
    """`type.vector(width)`, but quick."""
    return TYPES[type.vector(width).name]


@cache
def truth_type(type: Type) -> Type:
    """What a comparison of this type gives."""
    return INT if type.width == 1 else type.signed
