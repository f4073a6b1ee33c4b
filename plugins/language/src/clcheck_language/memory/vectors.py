"""`vloadn` and `vstoren`, for every type and in every address space."""

from clcheck import Rig
from clcheck.kit.types import SCALAR_TYPES, WIDTHS, Type
from clcheck_language.memory.accesses import Access, check_accesses
from clcheck_language.memory.common import SPACES, family, space_needs


@family.case(
    "{function}.{type}.{space}",
    type=SCALAR_TYPES,
    function=["vloadn", "vstoren"],
    space=SPACES,
    where=lambda function, type, space: (function, space) != ("vstoren", "constant"),
    needs=lambda function, type, space: [*type.needs, *space_needs(space)],
    group="vectors.{type}",
)
def moves_vectors(rig: Rig, function: str, type: Type, space: str) -> None:
    """It moves n elements at `p + offset * n` and no others, with `p` aligned as one element."""
    built = [Access(stores, type.vector(n)) for stores in (False, True) for n in WIDTHS[1:]]
    chosen = [access for access in built if access.stores == (function == "vstoren")]
    check_accesses(rig, built, chosen, space, lambda type, shape: rig.random(type.dtype, shape))
