"""Cases that differ only in their type."""

from collections.abc import Callable, Iterable
from typing import Literal

from clcheck import Family, Rig
from clcheck.kit.types import Type

OfType = Callable[[Rig, Type], None]


def for_each(
    family: Family, name: str, types: Iterable[Type], quick: str = "", section: str = ""
) -> Callable[[OfType], OfType]:
    """A case for each type. If `quick` names some, the others run at the full level only."""

    def register(function: OfType) -> OfType:
        for type in types:
            is_quick = not quick or type.name in quick.split()
            level: Literal["quick", "full"] = "quick" if is_quick else "full"
            family.case(
                f"{name}.{{type}}", type=[type], needs=type.needs, level=level, section=section
            )(function)
        return function

    return register
