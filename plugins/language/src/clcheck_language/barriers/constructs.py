"""The control flow that is put around barriers, and how it is nested."""

from collections.abc import Callable, Sequence

import attrs

from clcheck_language.barriers.statements import Barrier, Block, Call, If, Jump, Loop, Step, Switch

BREAK, CONTINUE, RETURN = Jump("break"), Jump("continue"), Jump("return")
LOCAL_EXCHANGE = Barrier(through="in_local")
GLOBAL_EXCHANGE = Barrier("barrier(CLK_GLOBAL_MEM_FENCE)", "in_global + 2 * first")

# Unlike one another, so that no compiler makes a table of a switch's arms.
UPDATES = ("value * 31", "value ^ (value >> 3)", "value - (value << 7)", "value % (turns + 1000)")


@attrs.frozen
class Level:
    """What a construct is made from.

    :param selector: a variable from 0 to 3 that steers it.
    :param counter: the name for its own loop's counter.
    :param turn: the counter of the loop around it, or "0".
    :param body: what it holds.
    :param marks: four blocks that show which way a work-item went. They may be empty.
    """

    selector: str
    counter: str
    turn: str
    body: Block
    marks: Sequence[Block]

    @property
    def taken(self) -> str:
        """A condition that holds never, in the first turns of the loop around it, or always."""
        return f"{self.selector} > {self.turn}"

    @property
    def marked(self) -> Block:
        """The body between two marks."""
        return (*self.marks[0], *self.body, *self.marks[1])


def _loop(keyword: str) -> Callable[[Level], Block]:
    return lambda at: (Loop(at.counter, at.selector, at.marked, keyword),)


def _jump_before(jump: Jump) -> Callable[[Level], Block]:
    def make(at: Level) -> Block:
        leave = If(f"{at.selector} <= {at.counter}", (jump,))
        return (Loop(at.counter, "turns", (*at.marks[2], leave, *at.marked)),)

    return make


def _jump_after(jump: Jump) -> Callable[[Level], Block]:
    def make(at: Level) -> Block:
        leave = If(f"{at.selector} == {at.counter}", (*at.marked, jump))
        return (Loop(at.counter, "turns", (*at.marks[2], leave, *at.marks[3])),)

    return make


def _switch(at: Level) -> Block:
    blocks = [at.marks[2], at.marks[3], at.marked, at.marks[1]]
    arms = tuple((label, (*block, BREAK)) for label, block in enumerate(blocks))
    return (Switch(f"({at.selector} + {at.turn}) & 3", arms),)


def _fall_through(at: Level) -> Block:
    arms = ((1, at.marks[2]), (2, at.marked), (None, at.marks[3]))
    return (Switch(f"({at.selector} + {at.turn}) & 3", arms),)


@attrs.frozen
class Construct:
    """One level of control flow.

    :param name: its part of a case's id.
    :param make: gives its statements.
    :param loops: its body is inside a loop of its own.
    :param steered_by: "uniform" for a selector that the compiler can see to be the same in the
        whole work-group, "divergent" for one that each work-item has to itself, or "" for none.
    """

    name: str
    make: Callable[[Level], Block]
    loops: bool = False
    steered_by: str = ""


def _both_ways(*constructs: Construct) -> list[Construct]:
    return [
        attrs.evolve(each, name=f"{way}_{each.name}", steered_by=way)
        for each in constructs
        for way in ("uniform", "divergent")
    ]


BASIC = [
    *_both_ways(
        Construct("if", lambda at: (If(at.taken, at.marked),)),
        Construct("for", _loop("for"), loops=True),
        Construct("switch", _switch),
        Construct("return", lambda at: (If(f"{at.selector} <= {at.turn}", (RETURN,)), *at.marked)),
        Construct("break", _jump_before(BREAK), loops=True),
        Construct("continue", _jump_before(CONTINUE), loops=True),
    ),
    Construct("call", lambda at: (Call(at.marked, at.turn),)),
]
"""Those that are nested in every order."""

OTHERS = [
    *_both_ways(
        Construct("else", lambda at: (If(at.taken, at.marks[2], at.marked),)),
        Construct("both_arms", lambda at: (If(at.taken, at.marked, (*at.marks[2], *at.body)),)),
        Construct("goto", lambda at: (If(at.taken, at.marked, at.marks[2], with_goto=True),)),
        Construct("while", _loop("while"), loops=True),
        Construct("do", _loop("do"), loops=True),
        Construct("goto_loop", _loop("goto"), loops=True),
        Construct("fall_through", _fall_through),
        Construct("then_return", lambda at: (If(at.taken, (*at.marked, RETURN)),)),
        Construct("then_break", _jump_after(BREAK), loops=True),
        Construct("then_continue", _jump_after(CONTINUE), loops=True),
    ),
    Construct("constant_for", lambda at: (Loop(at.counter, "3", at.marked),), loops=True),
    Construct("noinline_call", lambda at: (Call(at.marked, at.turn, "__attribute__((noinline))"),)),
]
CONSTRUCTS = {each.name: each for each in BASIC + OTHERS}

TURN_TESTS = [
    Construct("first_turn", lambda at: (If(f"{at.turn} == 0", at.marked),)),
    Construct("later_turns", lambda at: (If(f"{at.turn} != 0", at.marked),)),
    Construct("second_turn", lambda at: (If(f"{at.turn} == 1", at.marked),)),
    Construct("odd_turns", lambda at: (If(f"{at.turn} & 1", at.marked),)),
]
"""Branches on the counter of the loop around them, for which optimisers peel or unroll it."""


@attrs.frozen
class Placement:
    """Where a kernel has its barriers.

    :param name: for ids and labels.
    :param inside: what the innermost construct holds.
    :param before: what comes before the outermost.
    :param after: what comes after it.
    :param marked: without marks a construct holds nothing else, and optimisers reshape it more.
    """

    name: str
    inside: Block = ()
    before: Block = ()
    after: Block = ()
    marked: bool = True


INSIDE = Placement("barrier_inside", (LOCAL_EXCHANGE,))
GLOBAL = Placement("global_barrier_inside", (GLOBAL_EXCHANGE,))
BARE = Placement("only_a_barrier_inside", (Barrier(),), marked=False)
EVERYWHERE = Placement("barriers_everywhere", INSIDE.inside, INSIDE.inside, INSIDE.inside)
BETWEEN = Placement("between_barriers", before=(LOCAL_EXCHANGE,), after=(LOCAL_EXCHANGE,))
AFTER = Placement("barrier_after", after=(LOCAL_EXCHANGE,))
NOWHERE = Placement("no_barrier")


def nested(constructs: Sequence[Construct], placement: Placement) -> Block:
    """Each construct inside the one before it."""
    return _framed(_nest(constructs, placement, 0, "0"), placement)


def in_a_row(constructs: Sequence[Construct], placement: Placement) -> Block:
    """Each construct after the one before it."""
    blocks = [_nest([each], placement, number, "0") for number, each in enumerate(constructs)]
    return _framed(sum(blocks, ()), placement)


def _framed(block: Block, placement: Placement) -> Block:
    return (*placement.before, *block, *placement.after, Step(1))


def _nest(constructs: Sequence[Construct], placement: Placement, number: int, turn: str) -> Block:
    if not constructs:
        return placement.inside
    outer, *inner = constructs
    counter = f"i{number}"
    body = _nest(inner, placement, number + 1, counter if outer.loops else turn)
    steps = [Step(10 * number + 2 + n, update) for n, update in enumerate(UPDATES)]
    marks = [(step,) if placement.marked else () for step in steps]
    block = outer.make(Level(f"{outer.steered_by}{number}", counter, turn, body, marks))
    return (*block, Step(10 * number + 9)) if placement.marked and number else block
