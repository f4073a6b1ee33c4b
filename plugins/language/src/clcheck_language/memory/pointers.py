"""Pointers to each address space: casts, selection and arithmetic, and the generic functions."""

from collections.abc import Mapping

import numpy as np

from clcheck import Rig, detailed, expect_equal
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip
from clcheck_language.memory import idioms
from clcheck_language.memory.common import (
    GENERIC,
    SPACES,
    WRITABLE_SPACES,
    family,
    group_size,
    qualifier,
    source,
    space_needs,
    space_options,
)
from clcheck_language.memory.idioms import Idiom, Inputs
from clcheck_language.variants import Variants

_WORDS, _ITEMS, _PAIRS = 16, 16, 8 * 8
_COMMON = {name: idiom for topic in idioms.TOPICS.values() for name, idiom in topic.items()}


@family.case(
    "pointer.{topic}.{space}",
    space=SPACES,
    topic=list(idioms.TOPICS),
    needs=lambda topic, space: space_needs(space),
    group="pointer.{space}",
)
def points(rig: Rig, topic: str, space: str) -> None:
    """Pointers are cast, chosen, moved and compared as in C99."""
    possible = {n: idiom for n, idiom in _COMMON.items() if space != "constant" or not idiom.stores}
    for name in filter(possible.__contains__, idioms.TOPICS[topic]):
        with rig.subcase(name):
            _check(rig, possible, name, space)


@family.case("pointer.restrict")
def takes_restrict(rig: Rig) -> None:
    """A function may have `restrict` parameters."""
    # Alone, since a driver that lacks the intrinsics for it refuses the whole kernel.
    _check(rig, {"restrict": idioms.RESTRICT}, "restrict", "global")


@family.case(
    "generic.{name}",
    name=list(idioms.GENERIC),
    needs=[GENERIC],
    group="generic",
    section="C#the-generic-address-space",
)
def resolves(rig: Rig, name: str) -> None:
    """A generic pointer keeps the address space that it came from, also where work-items differ."""
    _check(rig, idioms.GENERIC, name, "generic")


def _check(rig: Rig, built: Mapping[str, Idiom], name: str, space: str) -> None:
    items = group_size(rig.device, _ITEMS, 4 * _WORDS)
    variants = Variants(
        rig.cl,
        source("pointers.cl"),
        {each: idiom.statements for each, idiom in built.items()},
        space_options(space, rig.device),
        space=space,
        qualifier=qualifier(space),
        writable=int(space != "constant"),
        generic=int(space == "generic"),
        items=items,
    )
    idiom = built[name]
    for first in range(0, _PAIRS, items):
        # Every pair of x and y comes up, and each of the spaces for a generic pointer.
        number = (first + np.arange(items)) % _PAIRS
        planes = number % 3 if space == "generic" else _plane(space)
        table = np.column_stack(np.broadcast_arrays(number % 8, number // 8, planes, 0))
        words = rig.random("uint", (items, _WORDS))
        inputs = [
            Inputs(m, *row[:3]) for m, row in zip(words.tolist(), table.tolist(), strict=True)
        ]
        results = np.array([idiom.result(each) for each in inputs]).astype(np.uint32)
        after = words.copy()
        for row, each in zip(after, inputs, strict=True):
            for index, word in (idiom.stores(each) if idiom.stores else {}).items():
                row[index] = word % 2**32

        output, memory = GuardedBuffer.output(rig.cl, results), GuardedBuffer(rig.cl, words)
        buffers = rig.cl.buffer(words), rig.cl.buffer(table.astype(np.uint32))
        kernel = variants.kernel(name, output.handle, memory.handle, *buffers)
        launch_or_skip(rig.cl, kernel, items, [items])
        with detailed(f"{idiom.statements} with {first} + the work-item's id as 8 * y + x"):
            output.expect(results, "the result")
            expect_equal(memory.read(), after, "memory")


def _plane(space: str) -> int:
    return 0 if space == "constant" else WRITABLE_SPACES.index(space)
