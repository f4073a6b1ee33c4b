"""The calls of the KHR sub-group extensions, whose functions need not be reached by all lanes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle

import numpy as np
from numpy.random import Generator

from clcheck.kit.types import SCALAR_TYPES, WIDTHS, Array, Type
from clcheck_language.collectives import calls, inputs, models
from clcheck_language.collectives.calls import INT, UINT, UINT4, Call
from clcheck_language.collectives.models import Lanes

# Each element type at one width, and so each width twice or more: builds are the cost.
VECTOR_TYPES = tuple(map(Type.vector, SCALAR_TYPES, cycle(WIDTHS[1:])))
_CLUSTERS = (1, 2, 4, 8, 16, 32, 64)
_RELATIONS: dict[str, np.ufunc] = {
    "eq": np.equal,
    "ge": np.greater_equal,
    "gt": np.greater,
    "le": np.less_equal,
    "lt": np.less,
}
Index = Callable[[Array, Array], Array]
# The lane that each shuffle reads, given the caller's and b; and a b that leads to a wanted lane,
# or else to the caller's own.
_SHUFFLES: dict[str, tuple[Index, Index]] = {
    "shuffle": (lambda own, b: b, lambda own, wanted: wanted),
    "shuffle_xor": (np.bitwise_xor, np.bitwise_xor),
    "shuffle_up": (np.subtract, lambda own, wanted: (own - wanted).clip(0)),
    "shuffle_down": (np.add, lambda own, wanted: (wanted - own).clip(0)),
}


def _shuffles(name: str) -> Iterator[Call]:
    source, index = _SHUFFLES[name]

    def indices(rng: Generator, lanes: Lanes) -> Array:
        return index(lanes.ids, inputs.any_lane(rng, lanes))

    model = models.from_lane(lambda lanes, b: source(lanes.ids, b))
    for type in SCALAR_TYPES:
        yield Call(f"sub_group_{name}(a, b)", type, model, indices=indices)
    by_one = models.from_lane(lambda lanes, b: source(lanes.ids, np.ones_like(b)))
    yield Call(f"sub_group_{name}(a, 1)", INT, by_one)


def _clusters(types: Iterable[Type]) -> Iterator[tuple[Type, int]]:
    """Every cluster size for int, and one of those that most devices have for each other type."""
    for number, type in enumerate(types):
        for cluster in _CLUSTERS if type == INT else [_CLUSTERS[1 + number % 3]]:
            yield type, cluster


def _clustered(operator: str) -> Iterator[Call]:
    for type, cluster in _clusters(calls.types_for(operator, SCALAR_TYPES)):
        yield Call(
            f"sub_group_clustered_reduce_{operator}(a, {cluster})",
            type,
            models.arithmetic("reduce", operator, cluster),
            inputs.OPERANDS[operator],
            is_predicate=operator.startswith("logical"),
            cluster=cluster,
        )


def _rotations() -> Iterator[Call]:
    for type in SCALAR_TYPES:
        yield Call("sub_group_rotate(a, (int)b)", type, models.rotation())


def _clustered_rotations() -> Iterator[Call]:
    for type, cluster in _clusters(SCALAR_TYPES):
        text = f"sub_group_clustered_rotate(a, (int)b, {cluster})"
        yield Call(text, type, models.rotation(cluster), cluster=cluster)


def _votes() -> Iterator[Call]:
    yield Call("sub_group_elect()", INT, models.elect, is_predicate=True)
    yield from calls.votes("sub_group_non_uniform")


def _all_equal() -> Iterator[Call]:
    for type in SCALAR_TYPES:
        text = "sub_group_non_uniform_all_equal(a)"
        yield Call(text, type, models.all_equal, inputs.nearly_equal, result=INT, is_predicate=True)


def _broadcast_first() -> Iterator[Call]:
    model = models.from_lane(lambda lanes, b: lanes.first)
    return (Call("sub_group_broadcast_first(a)", type, model) for type in SCALAR_TYPES)


def _ballot() -> Iterator[Call]:
    yield Call("sub_group_ballot(a)", INT, models.ballot, inputs.predicates, result=UINT4)


def _bits() -> Iterator[Call]:
    test = partial(Call, type=UINT4, result=INT, is_predicate=True)
    yield test(
        "sub_group_inverse_ballot(a)", model=models.inverse_ballot, values=inputs.same_in_group
    )
    yield test(
        "sub_group_ballot_bit_extract(a, b)", model=models.bit_extract, indices=inputs.any_lane
    )
    counts = {
        "bit_count": models.bit_count(),
        "inclusive_scan": models.bit_count(np.less_equal),
        "exclusive_scan": models.bit_count(np.less),
        "find_lsb": models.find_lsb,
        "find_msb": models.find_msb,
    }
    for name, model in counts.items():
        yield Call(f"sub_group_ballot_{name}(a)", UINT4, model, result=UINT)


def _masks() -> Iterator[Call]:
    for name, relation in _RELATIONS.items():
        yield Call(f"get_sub_group_{name}_mask()", UINT4, models.mask(relation))


_broadcasts = partial(calls.broadcasts, "sub_group_non_uniform_broadcast")

# By the extension's name after cl_khr_subgroup_, and the case's.
EXTENSIONS: dict[str, dict[str, Callable[[], Iterable[Call]]]] = {
    "non_uniform_vote": {"vote": _votes, "all_equal": _all_equal},
    "ballot": {
        "ballot": _ballot,
        "bits": _bits,
        "masks": _masks,
        "broadcast": partial(_broadcasts, SCALAR_TYPES),
        "broadcast_vectors": partial(_broadcasts, VECTOR_TYPES),
        "broadcast_first": _broadcast_first,
    },
    "non_uniform_arithmetic": {
        operator: partial(calls.arithmetic, "sub_group_non_uniform", operator, SCALAR_TYPES)
        for operator in models.OPERATORS
    },
    "clustered_reduce": {operator: partial(_clustered, operator) for operator in models.OPERATORS},
    "shuffle": {"index": partial(_shuffles, "shuffle"), "xor": partial(_shuffles, "shuffle_xor")},
    "shuffle_relative": {way: partial(_shuffles, f"shuffle_{way}") for way in ("up", "down")},
    "rotate": {"whole": _rotations, "clustered": _clustered_rotations},
}
