"""The interpreter, the generator and the reducer, without a driver."""

import hashlib
import statistics
from functools import cache

import pytest

from clcheck.kit.types import TYPES
from clcheck_fuzz.generator import Target, generate, hunted
from clcheck_fuzz.language import tree
from clcheck_fuzz.language.memory import Undefined
from clcheck_fuzz.language.scopes import check_scopes
from clcheck_fuzz.language.tree import Assign, Barrier, If, Observe, apply, element, literal, load
from clcheck_fuzz.language.types import INT, UINT, ArrayOf, PointerTo, Record, parts
from clcheck_fuzz.reducer import reduce
from clcheck_fuzz.sample import Sample
from clcheck_fuzz.shape import shape_of
from clcheck_fuzz.themes import THEMES, VERSION

LID = tree.Operation(UINT, "LID")
SHARED = tree.Variable("shared", ArrayOf(UINT, 4), "local")
OWN = element(SHARED, LID)
NEXT = element(SHARED, apply("%", apply("+", LID, literal(UINT, 1)), literal(UINT, 4)))
BARRIER = Barrier(("local",))
FLOAT, CHAR4, USHORT = TYPES["float"], TYPES["char4"], TYPES["ushort"]


def output(*body):
    return Sample.of(tree.Program((), body, (4,), 1)).expected["out"].tolist()


def of_literals(name, type, *values):
    return Observe(apply(name, *(literal(type, each) for each in values)))


@cache
def quick_level():
    pairs = ((name, n) for name, theme in THEMES.items() for n in range(theme.quick))
    return [generate(name, n, Target()) for name, n in pairs]


@cache
def many():
    """A program that the interpreter refuses would raise here."""
    return quick_level() + [hunted(7, number, Target()) for number in range(100)]


@pytest.mark.parametrize(
    "body, expected",
    [
        ((Assign(OWN, LID), BARRIER, Observe(load(NEXT))), [1, 2, 3, 0]),
        ((Observe(LID), If(LID, (tree.Jump("return"),)), Observe(literal(INT, 5))), [5, 1, 2, 3]),
        ((of_literals("%", INT, -7, 2),), [2**32 - 1] * 4),
        ((of_literals("<<", UINT, 1, 33),), [2] * 4),
        ((of_literals("&&", CHAR4, 2, 4),), [2**32 - (1 + 3 + 5 + 7)] * 4),
        ((of_literals("round", FLOAT, -2.5),), [0xC0400000] * 4),
        (
            (Observe(tree.Conversion(FLOAT, literal(INT, 2**24 + 1), False, "_rtp")),),
            [0x4B800001] * 4,
        ),
    ],
)
def test_results_that_were_worked_out_from_the_specification(body, expected):
    assert output(*body) == expected


@pytest.mark.parametrize(
    "body, why",
    [
        ((Assign(OWN, LID), Observe(load(NEXT))), "a race"),
        ((Assign(OWN, LID), Barrier(("global",)), Observe(load(NEXT))), "a race"),
        ((Assign(OWN, LID), BARRIER, Observe(load(NEXT)), Assign(OWN, LID)), "a race"),
        ((Assign(element(SHARED, literal(UINT, 0)), LID),), "a race"),
        (
            (Assign(OWN, LID), BARRIER, *(tree.Atomic(op, NEXT, LID) for op in ("add", "or"))),
            "a race",
        ),
        ((Observe(load(OWN)),), "never written"),
        ((If(LID, (BARRIER,)),), "only some of a group"),
        ((Assign(element(SHARED, apply("+", LID, LID)), LID),), "out of bounds"),
        ((of_literals("+", INT, 2**31 - 1, 1),), "operands"),
        ((of_literals("*", USHORT, 65535, 65535),), "operands"),
        ((of_literals("/", INT, -(2**31), -1),), "operands"),
        ((of_literals("mul24", UINT, 2**24, 1),), "operands"),
        ((of_literals("*", FLOAT, 1e-20, 1e-20),), "not normal"),
        ((Observe(tree.Conversion(INT, literal(FLOAT, 3e9))),), "out of range"),
    ],
)
def test_what_is_undefined_is_refused(body, why):
    with pytest.raises(Undefined, match=why):
        output(*body)


def test_the_version_goes_with_the_programs():
    """If they have changed, raise VERSION, and make the baselines again."""
    files = "".join(sample.as_piglit("") for sample in quick_level())
    assert (VERSION, hashlib.sha256(files.encode()).hexdigest()[:16]) == (1, "6e91e10da7c0642e")


def holds(node, kind):
    return any(isinstance(each, kind) for each in tree.walk(*tree.children(node)))


def is_unreached_barrier(node):
    return (
        isinstance(node, If)
        and holds(node, Barrier)
        and getattr(node.condition, "name", "") == ">="
    )


def types_of(node):
    return list(parts(node.type)) if isinstance(node, tree.Expression) else []


KINDS = {
    "a conditional barrier in a loop": lambda n: (
        isinstance(n, tree.Loop)
        and any(isinstance(each, If) and holds(each, Barrier) for each in n.body)
    ),
    "an unreached barrier in a loop": lambda n: (
        isinstance(n, tree.Loop) and any(map(is_unreached_barrier, n.body))
    ),
    "a barrier in a switch": lambda n: isinstance(n, tree.Switch) and holds(n, Barrier),
    "a barrier in a function": lambda n: isinstance(n, tree.Function) and holds(n, Barrier),
    "an exhaustive switch": lambda n: (
        isinstance(n, tree.Switch) and {arm.label for arm in n.arms} == {0, 1, 2, 3}
    ),
    "a summed series": lambda n: (
        isinstance(n, tree.Loop) and [getattr(each, "operator", "") for each in n.body] == ["+"]
    ),
    "a dimension out of range": lambda n: (
        getattr(n, "name", "").startswith("get_") and getattr(n.operands[0], "values", (0,))[0] > 2
    ),
    "a union by value": lambda n: (
        isinstance(n, tree.Function)
        and any(getattr(each.type, "is_union", False) for each in n.parameters)
    ),
    "a vector &&": lambda n: getattr(n, "name", "") == "&&" and n.type.width > 1,
    "a volatile member beside a pointer": lambda n: any(
        any(f.is_volatile for f in each.fields)
        and any(isinstance(f.type, PointerTo) for f in each.fields)
        for each in types_of(n)
        if isinstance(each, Record)
    ),
    "an atomic by sub-group": lambda n: getattr(n, "by_sub_group", False),
}


def test_the_kinds_of_code_that_drivers_get_wrong_are_reached():
    nodes = [node for sample in many() for node in tree.walk(sample.program)]
    assert [kind for kind, is_one in KINDS.items() if not any(map(is_one, nodes))] == []
    types = {each for node in nodes for each in types_of(node)}
    spaces = {each.space for each in types if isinstance(each, PointerTo)}
    assert spaces == {"private", "local", "global", "constant", "generic"}
    assert {getattr(each, "width", 1) for each in types} == {1, 2, 3, 4, 8, 16}
    assert 40 <= statistics.median(sample.lines for sample in many()) <= 90


def test_programs_keep_within_the_device_s_work_groups():
    target = Target(group_size=8, item_sizes=(8, 2, 1))
    assert all(target.allows(hunted(0, n, target).launch.local_size) for n in range(15))


def reduced(sample, word, budget=100):
    """For a driver that fails whatever has the word."""
    tried = []

    def fails(candidate):
        tried.append(candidate)
        return word in candidate.launch.source

    return reduce(sample, fails, lambda: len(tried) >= budget)[-1], tried


@pytest.mark.parametrize(
    "word, shape",
    [
        ("barrier", "a barrier"),
        ("switch", "a switch"),
        ("sub_sat", "sub_sat"),
        ("union", "unions"),
        ("atomic_", "an atomic"),
    ],
)
def test_reduction_leaves_little_but_the_cause(word, shape):
    sample = next(each for each in quick_level() if word in each.launch.source)
    last, tried = reduced(sample, word)
    assert word in last.launch.source and last.lines <= 15 and len(tried) < 100
    assert shape in shape_of(last.program)
    for candidate in tried:
        check_scopes(candidate.program)
        assert "OUT(" in candidate.launch.source or len(candidate.expected) > 1


def test_reduction_keeps_to_its_budget():
    assert len(reduced(quick_level()[0], "barrier", budget=5)[1]) == 5
