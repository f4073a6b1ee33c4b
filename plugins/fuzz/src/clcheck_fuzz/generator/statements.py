"""Random statements and functions, without races or barriers that only some work-items reach."""

import re
from collections.abc import Callable, Iterator

import attrs

from clcheck.kit.types import Type

from ..language import tree
from ..language.operators import ATOMICS, SUB_GROUP_IDENTITIES
from ..language.tree import Block, Statement, Variable, apply, converted, element, literal, load
from ..language.types import INT, UINT, AnyType, ArrayOf, PointerTo, holds_pointers, widened
from .draw import Draw
from .values import LID, SIZE, Values, fresh, is_assignable

_DEEPEST = 3
_MOST_BARRIERS = 7  # PoCL's compile time doubles with each one under a condition
_MOST_TURNS = 24  # of nested loops together, which keeps the interpreter quick


@attrs.frozen
class Flow:
    """Where a statement stands. `together` says that a whole group gets there, or none of it."""

    together: bool
    # The jumps that are possible, and for each whether its target relies on the group's unity.
    jumps: dict[str, bool]
    returns: AnyType | None = None
    depth: int = 0
    turns: int = 1

    def inside(self, together: bool, *jumps: str, turns: int = 1) -> "Flow":
        """The flow within a branch, a loop or a switch."""
        targets = self.jumps | dict.fromkeys(jumps, together)
        return Flow(together, targets, self.returns, self.depth + 1, self.turns * turns)


_Maker = Callable[[Flow], Iterator[Statement]]


class Statements:
    """Makes a program of about 40 to 90 lines."""

    def __init__(self, draw: Draw) -> None:
        self._draw, self._values = draw, Values(draw)
        self._numbers = self._values.numbers
        self._functions: list[tuple[tree.Function, bool]] = []  # and whether it needs unity
        self._counters = {each: draw.pick(list(ATOMICS)) for each in draw.counters}
        self._statements_left = 0
        self._barriers_left = _MOST_BARRIERS if draw.permits("barriers") else 0
        weights: list[tuple[_Maker, int]] = [
            (self._declaration, 4),
            (self._assignment, 7),
            (self._observation, 2),
            (self._branch, 4 * draw.has("branches")),
            (self._loop, 3 * draw.has("loops")),
            (self._series, draw.has("loops")),
            (self._switch, 2 * draw.has("switches")),
            (self._jump, 3 * draw.has("jumps")),
            (self._call, 3 * draw.has("functions")),
            (self._barrier, 5 * draw.has("barriers")),
            (self._unreached_barrier, 2 * draw.has("unreached_barriers")),
            (self._exchange, 3 * draw.has("exchanges")),
            (self._atomic, 3 * draw.has("atomics")),
            (self._sub_group, 4 * draw.has("sub_groups")),
        ]
        self._makers = [maker for maker, weight in weights for _ in range(weight)]
        self._has_collectives = any(map(draw.has, ("barriers", "exchanges", "sub_groups")))

    def program(self) -> tree.Program:
        """The functions, then the kernel."""
        draw, values = self._draw, self._values
        for _ in range(draw.between(1, 2) * draw.has("functions")):
            self._function()
        local = [each for each in (*draw.shared, *draw.counters) if each.space == "local"]
        values.scope = []
        body: list[Statement] = [
            tree.Assign(own := element(each, fresh(LID)), values.make(own.type, 1))
            for each in local
        ]
        counters = [each for each in draw.counters if each in local]
        body += [tree.Barrier(("local",))] * bool(counters)
        size = draw.between(14, 28) - 4 * len(self._functions)
        body += self._body([], Flow(True, {"return": True}), size)
        calls = [node for node in tree.walk(*body) if isinstance(node, tree.Call)]
        for function, _ in reversed(self._functions):
            if all(call.function != function.name for call in calls):
                last = self._call_of(function)
                body += [last, *self._look_at(last.variable)]
            calls += [node for node in tree.walk(function) if isinstance(node, tree.Call)]
        body += [tree.Barrier(("local",))] * bool(counters)
        for each in (*counters, *draw.shared):
            body.append(tree.Observe(load(element(each, fresh(LID)))))
        return draw.program(body, *(function for function, _ in self._functions))

    def _function(self) -> None:
        draw = self._draw
        types = [draw.any_type() for _ in range(draw.between(1, 3))]
        types = [each for each in types if is_assignable(each)]
        # Nothing else leads to what the only pointer points to.
        pointers = [each for each in types if holds_pointers(each)]
        only = pointers[0] if len(pointers) == 1 and draw.has("restrict") else None
        may_restrict = isinstance(only, PointerTo) and only.space == "private"
        parameters = [
            Variable(draw.name("p"), each, is_restrict=may_restrict and each is only)
            for each in types
        ]
        returns = draw.any_type()
        if holds_pointers(returns) or not is_assignable(returns):
            returns = draw.pick(draw.numbers)
        together = self._has_collectives and draw.chance(0.6)
        flow = Flow(together, {"return": together}, returns, depth=1, turns=4)
        body = self._body(parameters, flow, draw.between(3, 7))
        body.append(tree.Jump("return", self._values.make(returns, 2)))
        function = tree.Function(draw.name("f"), returns, tuple(parameters), tuple(body))
        self._functions.append((function, together))

    def _body(self, parameters: list[Variable], flow: Flow, size: int) -> list[Statement]:
        draw, values = self._draw, self._values
        values.scope = [*draw.tables, *draw.shared, *parameters]
        body: list[Statement] = []
        for pointer in dict.fromkeys(each for each in draw.pointers if each.space == "private"):
            type = ArrayOf(pointer.target, pointer.extent) if pointer.extent > 1 else pointer.target
            body.append(self._declare(type, values.make(type, 0), may_be_volatile=False))
        for _ in range(1 if parameters else 3):
            body += self._declaration(flow)
        self._statements_left = size
        while self._statements_left > 0:
            body += draw.pick(self._makers)(flow)
        private = [each for each in values.scope if each.space == "private"]
        for variable in draw.random.sample(private, min(len(private), 2 if flow.returns else 6)):
            body += self._look_at(variable)
        return body

    def _block(self, flow: Flow, *variables: Variable) -> Block:
        scope = self._values.scope
        outer, block = len(scope), list[Statement]()
        scope += variables
        least = self._draw.between(1, 4 if self._statements_left > 0 else 1)
        while len(block) < least:
            block += self._draw.pick(self._makers)(flow)
        for variable in scope[outer + len(variables) :][-1:]:
            block += self._look_at(variable)
        del scope[outer:]
        return tuple(block)

    def _declare(
        self, type: AnyType, value: tree.Expression, *, may_be_volatile: bool = True
    ) -> tree.Declare:
        draw = self._draw
        is_volatile = may_be_volatile and draw.has("volatile") and draw.chance(0.15)
        variable = Variable(draw.name("v"), type, is_volatile=is_volatile)
        self._values.scope.append(variable)
        self._statements_left -= 1
        return tree.Declare(variable, value)

    def _look_at(self, variable: Variable) -> Iterator[Statement]:
        for _ in range(1 if isinstance(variable.type, Type | PointerTo) else 2):
            yield tree.Observe(load(self._values.number_in(variable).place))

    def _may_nest(self, flow: Flow) -> bool:
        return flow.depth < _DEEPEST and self._statements_left > 0

    def _stays_together(self, flow: Flow) -> bool:
        self._statements_left -= 1
        return flow.together and self._draw.chance(0.7 if self._has_collectives else 0.2)

    # Each maker yields its statements, or none where they would not fit.

    def _declaration(self, flow: Flow) -> Iterator[Statement]:
        draw, values = self._draw, self._values
        type = draw.any_type()
        is_uniform = isinstance(type, Type) and draw.chance(0.2)
        with values.uniformly(is_uniform):
            value = values.make(type, draw.between(1, 3))
        yield (declaration := self._declare(type, value))
        if is_uniform:
            values.uniform.add(declaration.variable)
            values.read_only.add(declaration.variable)

    def _assignment(self, flow: Flow) -> Iterator[Statement]:
        draw, values = self._draw, self._values
        variable = draw.pick(values.scope)
        found = values.whole(variable)
        while not isinstance(type := found.place.type, Type):
            if is_assignable(type) and draw.chance(0.3):
                break
            found = values.step_into(found)
        if not found.is_writable or (holds_pointers(type) and variable.name.startswith("p")):
            return  # a parameter is older than what its function could point it to
        self._statements_left -= 1
        if holds_pointers(type):
            with values.older_than(variable):
                value = values.make(type, 2)
            yield tree.Assign(found.place, value)
        elif isinstance(type, Type):
            yield self._number_assignment(found.place, type)
        else:
            yield tree.Assign(found.place, values.make(type, 2))

    def _number_assignment(self, place: tree.Place, type: Type) -> Statement:
        draw, lanes = self._draw, list[int]()
        if type.width > 1 and draw.chance(0.4):
            count = draw.pick([n for n in (1, 1, 2, 3, 4, 8) if n <= type.width])
            lanes, type = draw.random.sample(range(type.width), count), widened(type, count)
        operators = ["", "+", "-"] if type.is_float else ["", "", "^", "^", "|", ">>"]
        operators += ["+", "+", "-"] * (not type.is_signed)
        value = self._numbers.make(type, draw.between(1, 3))
        return tree.Assign(place, value, draw.pick(operators), tuple(lanes))

    def _observation(self, flow: Flow) -> Iterator[Statement]:
        self._statements_left -= 1
        yield tree.Observe(self._numbers.make(self._draw.pick(self._draw.numbers), 2))

    def _branch(self, flow: Flow) -> Iterator[Statement]:
        if self._may_nest(flow):
            inner = flow.inside(self._stays_together(flow))
            with self._values.uniformly(inner.together):
                condition = self._numbers.condition(1)
            then = self._block(inner)
            yield tree.If(condition, then, self._block(inner) if self._draw.chance(0.4) else ())

    def _loop(self, flow: Flow) -> Iterator[Statement]:
        draw, values = self._draw, self._values
        most = min(draw.pick((2, 3, 4, 4, 9)), _MOST_TURNS // flow.turns)
        if self._may_nest(flow) and most > 1:
            inner = flow.inside(self._stays_together(flow), "break", "continue", turns=most)
            with values.uniformly(inner.together):
                count = literal(UINT, most) if draw.chance(0.3) else values.below(most + 1)
            counter = Variable(draw.name("i"), INT)
            values.read_only.add(counter)
            values.uniform.update([counter] * inner.together)
            body = self._block(inner, counter)
            yield tree.Loop(counter, converted(count, INT), body, is_do=draw.chance(0.2))

    def _series(self, flow: Flow) -> Iterator[Statement]:
        """A loop that only sums a polynomial, which optimizers replace by a formula."""
        draw, counter = self._draw, Variable(self._draw.name("i"), INT)
        if flow.turns <= 4:
            type, count = draw.pick(draw.integers).unsigned, converted(self._values.below(10), INT)
            term = converted(load(counter), type)
            for _ in range(draw.between(0, 2) * (type.bits >= 32)):
                factor = draw.pick((converted(load(counter), type), self._numbers.make(type, 0)))
                term = apply("*", term, factor)
            yield (total := self._declare(type, self._numbers.make(type, 0)))
            yield tree.Loop(counter, count, (tree.Assign(tree.name_of(total.variable), term, "+"),))
            yield tree.Observe(load(total.variable))

    def _switch(self, flow: Flow) -> Iterator[Statement]:
        draw = self._draw
        if self._may_nest(flow):
            inner = flow.inside(self._stays_together(flow), "break")
            with self._values.uniformly(inner.together):
                selector = apply("&", self._numbers.make(UINT, 1), literal(UINT, 3))
            labels = draw.random.sample([0, 1, 2, 3], draw.between(2, 4))
            arms, self._statements_left, left = [], 0, self._statements_left  # short arms
            for label in [*labels[1:], draw.pick((labels[0], None))]:
                arms.append(tree.Arm(label, self._block(inner) + self._some_break()))
            self._statements_left += left
            yield tree.Switch(selector, tuple(arms))

    def _some_break(self) -> Block:
        breaks = self._draw.permits("jumps") and self._draw.chance(0.75)
        return (tree.Jump("break"),) if breaks else ()

    def _jump(self, flow: Flow) -> Iterator[Statement]:
        possible = [name for name, unity in flow.jumps.items() if flow.together or not unity]
        if possible and flow.depth:
            keyword = self._draw.pick(possible)
            with self._values.uniformly(flow.jumps[keyword]):
                condition = self._numbers.condition(1)
            gives = flow.returns if keyword == "return" else None
            self._statements_left -= 1
            value = self._values.make(gives, 1) if gives else None
            yield tree.If(condition, (tree.Jump(keyword, value),))

    def _call(self, flow: Flow) -> Iterator[Statement]:
        possible = [each for each, unity in self._functions if flow.together or not unity]
        if possible and flow.turns <= 4:
            function = self._draw.pick(possible)
            barriers = sum(isinstance(node, tree.Barrier) for node in tree.walk(function))
            if self._takes_barriers(barriers):
                yield self._call_of(function)

    def _call_of(self, function: tree.Function) -> tree.Call:
        arguments = tuple(self._values.make(each.type, 1) for each in function.parameters)
        variable = Variable(self._draw.name("v"), function.returns)
        self._values.scope.append(variable)
        self._statements_left -= 1
        return tree.Call(variable, function.name, arguments)

    def _takes_barriers(self, count: int) -> bool:
        if count > self._barriers_left:
            return False
        self._barriers_left -= count
        return True

    def _barrier(self, flow: Flow) -> Iterator[Statement]:
        if flow.together and (flow.depth or self._draw.chance(0.3)) and self._takes_barriers(1):
            yield tree.Barrier(self._draw.pick((("local",), ("global",), ("local", "global"))))

    def _unreached_barrier(self, flow: Flow) -> Iterator[Statement]:
        if flow.depth and self._takes_barriers(1):
            never = load(element(self._draw.input, literal(UINT, 0)))
            yield tree.If(
                tree.Operation(INT, ">=", (fresh(LID), never)), (tree.Barrier(("local",)),)
            )

    def _exchange(self, flow: Flow) -> Iterator[Statement]:
        """Between two barriers, each work-item reads any element, or writes its neighbour's."""
        draw, values = self._draw, self._values
        if not (flow.together and self._takes_barriers(2)):
            return
        array = draw.pick([*draw.shared, *draw.shared, *draw.counters])
        if array in draw.shared and draw.chance(0.3):
            index = apply("+", fresh(LID), literal(UINT, draw.between(1, 9)))
            place = element(array, apply("%", index, fresh(SIZE)))
            yield (held := self._declare(place.type, values.make(place.type, 2)))
            between: Statement = tree.Assign(place, load(held.variable))
        else:
            place = element(array, values.below(fresh(SIZE)))
            between = self._declare(place.type, load(place))
        yield from (tree.Barrier((array.space,)), between, tree.Barrier((array.space,)))
        if isinstance(between, tree.Declare):
            yield tree.Observe(load(between.variable))

    def _atomic(self, flow: Flow) -> Iterator[Statement]:
        draw, values = self._draw, self._values
        counter = draw.pick(draw.counters)
        operator = self._counters[counter]
        by_sub_group = flow.together and draw.has("sub_groups") and draw.permits("branches")
        with values.uniformly(by_sub_group):
            place = element(counter, values.below(fresh(SIZE)))
        by_sub_group &= operator in ("min", "max") or (operator, place.type) == ("add", UINT)
        self._statements_left -= 1
        yield tree.Atomic(operator, place, values.make(place.type, 1), by_sub_group)

    def _sub_group(self, flow: Flow) -> Iterator[Statement]:
        if flow.together:
            possible = [
                name
                for name, template in SUB_GROUP_IDENTITIES.items()
                if all(map(self._draw.permits, re.findall(r"(\w+)\(", template)))
            ]
            name = self._draw.pick(possible)
            yield (result := self._declare(UINT, apply(name, self._numbers.make(UINT, 1))))
            yield tree.Observe(load(result.variable))
