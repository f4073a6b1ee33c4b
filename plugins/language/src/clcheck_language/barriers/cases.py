"""Which kernels are run, at which level and local size.

On a CPU each kernel is compiled for each local size, and that is nearly all of a case's cost.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, product

import attrs

from clcheck import Case, Family, c_version, compiler
from clcheck_language.barriers import private
from clcheck_language.barriers.constructs import (
    AFTER,
    BARE,
    BASIC,
    BETWEEN,
    CONSTRUCTS,
    EVERYWHERE,
    GLOBAL,
    INSIDE,
    NOWHERE,
    TURN_TESTS,
    Construct,
    Placement,
    in_a_row,
)
from clcheck_language.barriers.programs import Storage
from clcheck_language.barriers.statements import Barrier
from clcheck_language.barriers.switches import ENDINGS, SHAPES, switch
from clcheck_language.barriers.trials import ONE, SMALL, WIDE, Size, Trial, cases_of
from clcheck_language.work_items.ranges import NON_UNIFORM_GROUPS

family = Family(
    "language.barriers",
    needs=[compiler()],
    smoke=["size.1.loop", "size.2", "row.uniform_if.3"],
    section="C#synchronization-functions",
)

_RULE = "A barrier may stand in any control flow, if all work-items of a group reach it or none."
_KINDS = ["if", "for", "switch", "return", "break", "continue", "call"]
_SHORT_TIMEOUT = 20  # for small kernels on which drivers are known to hang


def _named(*names: str) -> list[Construct]:
    return [CONSTRUCTS[name] for name in names]


_LOOP = _named("uniform_for")


def _steered(kind: str, way: str) -> Construct:
    return CONSTRUCTS.get(kind) or CONSTRUCTS[f"{way}_{kind}"]


@family.cases
def alone() -> Iterator[Case]:
    """Each construct by itself."""
    uniform = [each for each in CONSTRUCTS.values() if each.steered_by != "divergent"]
    divergent = [each for each in CONSTRUCTS.values() if each.steered_by == "divergent"]
    for level, placement, constructs in [
        ("quick", INSIDE, uniform),
        ("quick", BETWEEN, [each for each in divergent if each in BASIC]),
        ("full", INSIDE, divergent),
        ("full", BETWEEN, [each for each in divergent if each not in BASIC]),
        *(("full", each, BASIC) for each in (GLOBAL, EVERYWHERE, BARE)),
    ]:
        table = {
            f"alone.{each.name}.{placement.name}": [Trial([each], placement)] for each in constructs
        }
        yield from cases_of(table, _RULE, level=level)


@family.cases
def two_deep() -> Iterator[Case]:
    """Each basic construct in each. The quick level has each pair of kinds in one mixture."""
    mixtures = cycle([("uniform", "divergent"), ("divergent", "uniform")])
    quick = [
        tuple(map(_steered, kinds, ways))
        for kinds, ways in zip(product(_KINDS, repeat=2), mixtures, strict=False)
    ]
    for outer, level in product(BASIC, ("quick", "full")):
        table = {
            f"two_deep.{outer.name}.{inner.name}": [Trial([outer, inner])]
            for inner in BASIC
            if ((outer, inner) in quick) == (level == "quick")
        }
        yield from cases_of(table, _RULE, level=level)


@family.cases
def three_deep() -> Iterator[Case]:
    """Each kind of basic construct in each, in each. The divergent level, if any, goes round."""
    divergent_depths = cycle([None, 2, 1, 0])
    for outer, middle in product(_KINDS, repeat=2):
        trials = []
        for inner, divergent_depth in zip(_KINDS, divergent_depths, strict=False):
            ways = ["divergent" if depth == divergent_depth else "uniform" for depth in range(3)]
            nest = list(map(_steered, (outer, middle, inner), ways))
            trials.append(Trial(nest, label=".".join(each.name for each in nest)))
        yield from cases_of({f"three_deep.{outer}.{middle}": trials}, _RULE, level="full")


@family.cases
def turns() -> Iterator[Case]:
    """A barrier in some turns of a loop, which may have none."""
    ways = [(BARE, ONE), (BARE, SMALL), (INSIDE, SMALL)]
    table = {
        f"turns.{test.name}.{placement.name}.size_{size.name}": [
            Trial([*_LOOP, test], placement, size)
        ]
        for test, (placement, size) in product(TURN_TESTS, ways)
    }
    ragged = CONSTRUCTS["divergent_for"]
    table |= {f"turns.{test.name}.ragged_loop": [Trial([ragged, test])] for test in TURN_TESTS}
    return cases_of(table, _RULE, timeout=_SHORT_TIMEOUT)


@family.cases
def rows() -> Iterator[Case]:
    """Constructs one after another, each with a barrier. The paths double with each."""
    table = {
        f"row.{each.name}.3": [Trial([each] * 3, arrange=in_a_row)]
        for each in _named("uniform_if", "uniform_for", "divergent_return")
    }
    yield from cases_of(table, _RULE)
    long_row = Trial(_named("uniform_if") * 16, arrange=in_a_row)
    rule = "The time to compile a kernel does not double with each conditional barrier."
    yield from cases_of({"row.uniform_if.16": [long_row]}, rule, timeout=_SHORT_TIMEOUT)


@family.cases
def switches() -> Iterator[Case]:
    """Each shape with each ending: before a barrier, around one, and without any."""
    rule = "A switch runs from the matching label, or else from default, up to a jump."
    quick = [("break", AFTER), ("mixed", NOWHERE)]
    for ending, placement in product(ENDINGS, (AFTER, INSIDE, NOWHERE)):
        table = {
            f"switch.{shape.name}.{ending}.{placement.name}": [
                Trial([switch(shape, ending)], placement)
            ]
            for shape in SHAPES
        }
        yield from cases_of(table, rule, level="quick" if (ending, placement) in quick else "full")


@family.cases
def sizes() -> Iterator[Case]:
    """The other local sizes."""
    nests = {
        "loop": (_LOOP, GLOBAL),
        "branch": (_named("uniform_if"), EVERYWHERE),
        "divergence": (_named("divergent_break"), BETWEEN),
    }

    def table(sizes: Sequence[Size], names: Iterable[str] = nests) -> dict[str, list[Trial]]:
        return {
            f"size.{size.name}.{name}": [Trial(*nests[name], size)]
            for size, name in product(sizes, names)
        }

    costly = [WIDE, Size("largest", (1024,)), Size("1x3", (1, 3)), Size("3x1x2", (3, 1, 2))]
    yield from cases_of(table([ONE, Size("2", (2,))]) | table(costly, ["loop"]), _RULE)
    rest = table(costly, ["branch", "divergence"]) | table([Size("3x2x5", (3, 2, 5))])
    yield from cases_of(rest, _RULE, level="full")
    short = table([Size("short_last_group", (7,), missing=4)])
    yield from cases_of(short, _RULE, newest_c=True, needs=[NON_UNIFORM_GROUPS])


@family.cases
def forms() -> Iterator[Case]:
    """The other ways to write a barrier, and to build it."""
    rule = "A barrier makes the memory of its flags visible to the whole work-group."
    both = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"
    in_global = "in_global + 2 * first"

    def in_a_loop(*barriers: Barrier) -> Trial:
        return Trial(_LOOP, Placement(INSIDE.name, barriers))

    declared = Storage("declared", f"uint kept; local uint declared[{2 * WIDE.local[0]}]", "kept")
    table = {
        "form.both_fences": [
            in_a_loop(*(Barrier(f"barrier({both})", each) for each in ("in_local", in_global)))
        ],
        "form.twice": [in_a_loop(Barrier(), Barrier(through="in_local"), Barrier())],
        "form.declared_array": [
            attrs.evolve(in_a_loop(Barrier(through="declared")), storage=declared)
        ],
    }
    yield from cases_of(table, rule)
    scoped = "work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group)"
    table = {
        "form.work_group_barrier": [
            in_a_loop(Barrier("work_group_barrier(CLK_LOCAL_MEM_FENCE)", "in_local"))
        ],
        "form.with_scope": [in_a_loop(Barrier(scoped, in_global))],
        "form.no_fence": [in_a_loop(Barrier("work_group_barrier(0)"))],
    }
    yield from cases_of(table, rule, newest_c=True, needs=[c_version("2.0")])


@family.cases
def unoptimised() -> Iterator[Case]:
    """Without the optimiser a driver meets the control flow as it is written."""
    table = {f"unoptimised.{each.name}": [Trial([each])] for each in BASIC}
    return cases_of(table, _RULE, options="-cl-opt-disable", level="full")


@family.cases
def storages() -> Iterator[Case]:
    """Each place for the value, while its work-item waits in a loop."""
    table = {f"private.{each.name}": [Trial(_LOOP, storage=each)] for each in private.STORAGES}
    return cases_of(table, "Private memory keeps each work-item's values across barriers.")


family.case(
    "private.{type}", type=private.KEPT_TYPES, needs=lambda type: type.needs, group="private"
)(private.keeps_its_value)
