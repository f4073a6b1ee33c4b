"""Programs of the shapes that applications have, which strain register allocation and unrolling."""

from clcheck.kit.types import FLOAT, Type

from ..language import tree
from ..language.tree import (
    Expression,
    Statement,
    Variable,
    apply,
    converted,
    element,
    literal,
    load,
)
from ..language.types import INT, UINT, ArrayOf, widened
from .draw import INPUTS, Draw
from .values import GROUP, LID, SIZE, fresh


def _uint(value: int) -> Expression:
    return literal(UINT, value)


def _data(draw: Draw, position: Expression) -> Expression:
    """A uint that differs from one position and one group to the next."""
    word = load(element(draw.input, apply("%", position, _uint(INPUTS))))
    spread = apply("*", apply("+", position, fresh(GROUP)), _uint(draw.random.getrandbits(32) | 1))
    return apply("^", word, spread)


def hash_rounds(draw: Draw) -> tree.Program:
    """Unrolled rounds of additions, rotations and logic over a state and a message schedule."""
    scalar = draw.pick([each.unsigned for each in draw.integers if each.bits >= 32])
    type = widened(scalar, draw.pick([width for width in draw.widths if width <= 4]))

    def word(number: int) -> Expression:
        value = converted(_data(draw, apply("+", fresh(LID), _uint(number))), scalar)
        if type.width > 1:
            value = tree.Composite(type, (value,))
        return apply("*", value, constant())

    def constant() -> Expression:
        return tree.Literal(
            type, tuple(draw.random.getrandbits(type.bits) for _ in range(type.width))
        )

    def rotated(value: Variable | tree.Place) -> Expression:
        count = draw.between(1, type.bits - 1)
        if draw.has("built_ins") and draw.permits("rotate"):
            return apply("rotate", load(value), literal(type, count))
        left = apply("<<", load(value), literal(scalar, count))
        return apply("|", left, apply(">>", load(value), literal(scalar, type.bits - count)))

    def mixed(a: Variable, b: Variable, c: Variable) -> Expression:
        first, second = draw.pick((("^", "&"), ("^", "^"), ("|", "&"), ("^", "|")))
        return apply(first, load(a), apply(second, load(b), apply("~", load(c))))

    state = [Variable(draw.name("h"), type) for _ in range(draw.between(4, 8))]
    schedule = Variable(draw.name("w"), ArrayOf(type, 16))
    body: list[Statement] = [tree.Declare(each, word(n)) for n, each in enumerate(state)]
    body.append(tree.Declare(schedule, tree.Composite(schedule.type, tuple(map(word, range(16))))))
    rounds: list[Statement] = []
    for turn in range(draw.between(32, 64)):
        a, b, c, d = (state[(n - turn) % len(state)] for n in range(4))
        now, early, late = (element(schedule, _uint((turn + n) % 16)) for n in (0, 1, 14))
        rounds.append(tree.Assign(now, apply("^", rotated(early), rotated(late)), "+"))
        added = apply("+", mixed(b, c, d), apply("+", load(now), constant()))
        rounds.append(tree.Assign(tree.name_of(a), added, "+"))
        rounds.append(tree.Assign(tree.name_of(d), rotated(a), draw.pick("^+")))
    if draw.has("loops"):
        blocks = converted(apply("+", apply("&", fresh(LID), _uint(1)), _uint(1)), INT)
        rounds = [tree.Loop(Variable(draw.name("i"), INT), blocks, tuple(rounds))]
    return draw.program([*body, *rounds, *(tree.Observe(load(each)) for each in state)])


def tiled_product(draw: Draw) -> tree.Program:
    """Tiles go through local memory, and each work-item sums a block of products in registers."""
    type: Type = FLOAT if draw.has("floats") else UINT
    rows, columns = draw.between(2, 6), draw.between(2, 6)
    has_room = (rows + columns) * draw.group_size * type.size <= draw.target.local_bytes // 2
    space = "local" if has_room else "global"
    type = type if has_room else UINT  # global arrays are compared as integers
    tiles = [draw.array(space, type, count * draw.group_size) for count in (rows, columns)]
    tile, step = Variable(draw.name("i"), INT), Variable(draw.name("i"), INT)

    def slot(number: int, item: Expression) -> Expression:
        return apply("+", apply("*", _uint(number), fresh(SIZE)), item)

    def neighbour(stride: int) -> Expression:
        moved = apply("+", apply("*", fresh(LID), _uint(stride)), converted(load(step), UINT))
        return apply("%", moved, fresh(SIZE))

    fill: list[Statement] = []
    fetch: list[tree.Declare] = []
    for array, count, stride in zip(tiles, (rows, columns), (1, draw.between(0, 3)), strict=True):
        for number in range(count):
            position = slot(number, apply("+", fresh(LID), converted(load(tile), UINT)))
            entry = converted(apply(">>", _data(draw, position), _uint(24)), type)
            fill.append(tree.Assign(element(array, slot(number, fresh(LID))), entry))
            fetched = load(element(array, slot(number, neighbour(stride))))
            fetch.append(tree.Declare(Variable(draw.name("v"), type), fetched))
    sums = {
        Variable(draw.name("sum"), type): apply("*", load(a.variable), load(b.variable))
        for a in fetch[:rows]
        for b in fetch[rows:]
    }
    add = [tree.Assign(tree.name_of(total), product, "+") for total, product in sums.items()]
    inner = tree.Loop(step, literal(INT, draw.between(2, 5)), (*fetch, *add))
    turns = converted(apply("+", apply("&", _data(draw, _uint(1)), _uint(1)), _uint(2)), INT)
    outer = tree.Loop(tile, turns, (*fill, tree.Barrier((space,)), inner, tree.Barrier((space,))))
    zeros = [tree.Declare(total, literal(type, 0)) for total in sums]
    return draw.program([*zeros, outer, *(tree.Observe(load(total)) for total in sums)])
