"""`vloadn` and `vstoren`, for every type and in every address space."""

from clcheck import Requirement, Rig
from clcheck.kit.types import SCALAR_TYPES, WIDTHS, Type
from clcheck_language.memory.accesses import Access, check_accesses, spaces_built_with
from clcheck_language.memory.common import SPACES, family, space_needs

_SECTION = "C#vector-data-load-and-store-functions"
# Each type costs a compilation, so the quick level leaves out those with another's size.
_FULL = [type for type in SCALAR_TYPES if type.name in ("uchar", "short", "int", "uint", "long")]
_QUICK = [type for type in SCALAR_TYPES if type not in _FULL]
_STORE_SPACES = [space for space in SPACES if space != "constant"]
_LOAD, _STORE, _GROUP = "vloadn.{type}.{space}", "vstoren.{type}.{space}", "vectors.{type}"


def _needs(type: Type, space: str) -> list[Requirement]:
    return [*type.needs, *space_needs(space)]


@family.case(_LOAD, type=_QUICK, space=SPACES, needs=_needs, group=_GROUP, section=_SECTION)
@family.case(
    _LOAD, type=_FULL, space=SPACES, needs=_needs, group=_GROUP, level="full", section=_SECTION
)
def loads_vectors(rig: Rig, type: Type, space: str) -> None:
    """It reads n elements at `p + offset * n`, with `p` aligned as one element."""
    _check(rig, type, space, stores=False)


@family.case(_STORE, type=_QUICK, space=_STORE_SPACES, needs=_needs, group=_GROUP, section=_SECTION)
@family.case(
    _STORE,
    type=_FULL,
    space=_STORE_SPACES,
    needs=_needs,
    group=_GROUP,
    level="full",
    section=_SECTION,
)
def stores_vectors(rig: Rig, type: Type, space: str) -> None:
    """It writes n elements at `p + offset * n` and no others, with `p` aligned as one element."""
    _check(rig, type, space, stores=True)


def _check(rig: Rig, type: Type, space: str, stores: bool) -> None:
    accesses = [Access(each, type.vector(n)) for each in (False, True) for n in WIDTHS[1:]]
    built = dict.fromkeys(spaces_built_with(space), accesses)
    chosen = [access for access in accesses if access.stores == stores]
    check_accesses(rig, built, chosen, space, lambda type, shape: rig.random(type.dtype, shape))
