"""Cases for each type of image and access qualifier."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from clcheck import Family, Requirement
from clcheck_language.images.targets import (
    READ_ONLY,
    READ_WRITE,
    TARGETS,
    WRITE_ONLY,
    Access,
    Target,
)

Body = Callable[..., None]

# Each type and qualifier is a program to compile, so the quick level has only these.
_QUICK = {
    READ_ONLY: ["1d_array", "2d", "2d_array", "3d", "2d_depth"],
    WRITE_ONLY: ["2d", "3d"],
    READ_WRITE: ["2d"],
}


def for_targets(
    family: Family,
    id: str,
    target: Sequence[Target] = TARGETS,
    access: Sequence[Access] = (READ_ONLY,),
    needs: Sequence[Requirement] = (),
    is_costly: bool = False,
    section: str = "",
    **parameters: Iterable[Any],
) -> Callable[[Body], Body]:
    """As `family.case`, for a function of `target`, `access` and the parameters.

    A case that `is_costly` is quick in 2D alone.
    """

    def is_quick(target: Target, access: Access, **_: object) -> bool:
        return str(target) in (["2d"] if is_costly else _QUICK[access])

    def all_needs(target: Target, access: Access, **_: object) -> list[Requirement]:
        return [*target.needs(access), *needs]

    def add(body: Body) -> Body:
        common: dict[str, Any] = {"target": target, "access": access, **parameters}
        common |= {"needs": all_needs, "group": "{target}.{access}", "section": section}
        family.case(id, where=is_quick, **common)(body)
        family.case(id, where=lambda **row: not is_quick(**row), level="full", **common)(body)
        return body

    return add
