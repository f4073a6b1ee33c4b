"""The statements that generated kernels are made of. Each gives its OpenCL C and runs on the host.

Expressions are text that means the same in C and in Python, over `uint` variables. The host runs
all work-items in step, with a mask of those that reach each statement. So it also knows the
work-groups in which only some reach a barrier, and those are never given to a driver.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count
from textwrap import indent
from typing import Any, Protocol

import attrs
import numpy as np

from clcheck.kit.types import TYPES, Array

TURNS = 3
"""The kernel argument `turns`: a number of iterations that the compiler cannot see."""


class Machine:
    """The variables of all work-items, as arrays with a row for each work-group.

    :param variables: `value`, `trace` and the selectors.
    :param present: false for the work-items that a short work-group lacks.
    """

    def __init__(self, variables: dict[str, Array], present: Array) -> None:
        self.variables: dict[str, Any] = {"turns": np.uint32(TURNS), **variables}
        self.present = present
        self.legal = np.ones(len(present), bool)
        self.barriers = np.zeros(len(present), int)
        self.jumped = {jump: np.zeros_like(present) for jump in ("break", "continue", "return")}

    def evaluate(self, expression: str) -> Array:
        """The value of an expression in each work-item."""
        return np.broadcast_to(eval(_compiled(expression), {}, self.variables), self.present.shape)

    def assign(self, name: str, values: Array, active: Array) -> None:
        """Set a variable in the active work-items."""
        self.variables[name] = np.where(active, values, self.variables[name])

    def run(self, block: Iterable["Statement"], active: Array) -> Array:
        """Run statements, and return the mask of the work-items that come out at their end."""
        for statement in block:
            if active.any():
                active = statement.run(self, active)
        return active

    def run_until(self, jump: str, block: Iterable["Statement"], active: Array) -> Array:
        """As `run`, for a block at whose end this kind of jump lands."""
        outer, self.jumped[jump] = self.jumped[jump], np.zeros_like(active)
        active = self.run(block, active) | self.jumped[jump]
        self.jumped[jump] = outer
        return active


@cache
def _compiled(expression: str) -> Any:
    return compile(expression, "<expression>", "eval")


@attrs.define
class Writer:
    """Collects what a kernel's statements need beside their own text.

    :param kernel: the kernel's name, which begins those of its functions.
    :param declarations: what begins the kernel and each function.
    """

    kernel: str
    declarations: str
    functions: list[str] = attrs.Factory(list)
    leave: str = "{ values[me] = value; return; }"
    numbers: Iterator[int] = attrs.Factory(count)

    def block(self, statements: Iterable["Statement"]) -> str:
        """The statements as indented lines."""
        return "".join(indent(each.code(self), "    ") + "\n" for each in statements)


class Statement(Protocol):
    """A piece of a kernel."""

    def code(self, writer: Writer) -> str:
        """Its OpenCL C."""

    def run(self, machine: Machine, active: Array) -> Array:
        """Run it for the active work-items; return those that go on to the next statement."""


Block = tuple[Statement, ...]


@attrs.frozen
class Step:
    """Leaves a mark in a private variable and in global memory, where a repeat of it shows too."""

    mark: int
    update: str = "value * 31"

    def code(self, writer: Writer) -> str:
        return f"value = ({self.update}) + {self.mark}; trace[me] = trace[me] * 33 + {self.mark};"

    def run(self, machine: Machine, active: Array) -> Array:
        machine.assign("value", machine.evaluate(f"({self.update}) + {self.mark}"), active)
        machine.assign("trace", machine.evaluate(f"trace * 33 + {self.mark}"), active)
        return active


@attrs.frozen
class Barrier:
    """A barrier, across which each work-item may take in the value of its opposite.

    :param call: how it is written.
    :param through: the array for that exchange; by default there is none.
    """

    call: str = "barrier(CLK_LOCAL_MEM_FENCE)"
    through: str = ""

    def code(self, writer: Writer) -> str:
        return f"EXCHANGE({self.through}, {self.call});" if self.through else f"{self.call};"

    def run(self, machine: Machine, active: Array) -> Array:
        reached = active.any(axis=1)
        machine.legal &= ~reached | (active == machine.present).all(axis=1)
        machine.barriers += reached
        if self.through:
            value, sizes = machine.variables["value"], machine.present.sum(axis=1, keepdims=True)
            opposite = (sizes - 1 - np.arange(value.shape[1])) % sizes
            machine.assign("value", value * 5 + np.take_along_axis(value, opposite, 1), active)
        return active


@attrs.frozen
class If:
    """A branch, written with `if` and `else`, or else with `goto`."""

    condition: str
    then: Block
    otherwise: Block = ()
    with_goto: bool = False

    def code(self, writer: Writer) -> str:
        then, otherwise = writer.block(self.then), writer.block(self.otherwise)
        if self.with_goto:
            n = next(writer.numbers)
            jumps = f"if ({self.condition}) goto then{n};\n{otherwise}goto end{n};"
            return f"{jumps}\nthen{n}:;\n{then}end{n}:;"
        return f"if ({self.condition}) {{\n{then}}}" + (otherwise and f" else {{\n{otherwise}}}")

    def run(self, machine: Machine, active: Array) -> Array:
        taken = machine.evaluate(self.condition) != 0
        after_then = machine.run(self.then, active & taken)
        after: Array = after_then | machine.run(self.otherwise, active & ~taken)
        return after


# A narrow counter soon wraps, so a driver that misses the exit gives a wrong value, not a hang.
_LOOPS = {
    "for": "for (uchar {i} = 0; {i} < {limit}; {i}++) {{\n{body}}}",
    "while": "{{ uint {i} = 0; while ({i} < {limit}) {{\n{body}    {i}++;\n}} }}",
    "do": "{{ uint {i} = 0; do {{\n{body}}} while (++{i} < {limit}); }}",
    "goto": "{{ uint {i} = 0; again{n}:;\n{body}if (++{i} < {limit}) goto again{n}; }}",
}


@attrs.frozen
class Loop:
    """Counts up from 0. A `do` or `goto` loop runs at least once, and only `for` may hold jumps."""

    counter: str
    limit: str
    body: Block
    keyword: str = "for"

    def code(self, writer: Writer) -> str:
        body, number = writer.block(self.body), next(writer.numbers)
        return _LOOPS[self.keyword].format(i=self.counter, limit=self.limit, body=body, n=number)

    def run(self, machine: Machine, active: Array) -> Array:
        limit = np.maximum(machine.evaluate(self.limit), int(self.keyword in ("do", "goto")))
        outer, machine.jumped["break"] = machine.jumped["break"], np.zeros_like(active)
        for turn in range(limit.max()):
            machine.variables[self.counter] = np.uint32(turn)
            inside = active & (turn < limit)
            active = (active & ~inside) | machine.run_until("continue", self.body, inside)
        active, machine.jumped["break"] = active | machine.jumped["break"], outer
        return active


@attrs.frozen
class Switch:
    """A `switch`, whose selector is converted to `type`.

    An arm is a label, or None for `default`, and a block, which may fall through.
    """

    selector: str
    arms: tuple[tuple[int | None, Block], ...]
    type: str = "uint"

    def code(self, writer: Writer) -> str:
        arms = "".join(
            ("default:;\n" if label is None else f"case {label}:;\n") + writer.block(block)
            for label, block in self.arms
        )
        return f"switch (({self.type})({self.selector})) {{\n{arms}}}"

    def run(self, machine: Machine, active: Array) -> Array:
        selector = machine.evaluate(self.selector).astype(TYPES[self.type].dtype)
        labels = [label for label, _ in self.arms]
        unlisted = ~np.isin(selector, [label for label in labels if label is not None])
        after = active & unlisted & (None not in labels)
        # Work-items that enter at different labels need not meet before the switch has ended.
        for first, label in enumerate(labels):
            entering = active & (unlisted if label is None else selector == label)
            rest = [statement for _, block in self.arms[first:] for statement in block]
            after = after | machine.run_until("break", rest, entering)
        return after


@attrs.frozen
class Jump:
    """`break`, `continue` or `return`."""

    keyword: str

    def code(self, writer: Writer) -> str:
        return writer.leave if self.keyword == "return" else f"{self.keyword};"

    def run(self, machine: Machine, active: Array) -> Array:
        machine.jumped[self.keyword] = machine.jumped[self.keyword] | active
        return np.zeros_like(active)


@attrs.frozen
class Call:
    """Runs its body in a function, which is given the counter of the loop around it, if any."""

    body: Block
    counter: str = "0"
    attribute: str = ""

    def code(self, writer: Writer) -> str:
        name = f"{writer.kernel}_function{next(writer.numbers)}"
        body = attrs.evolve(writer, leave="return value;").block([*self.body, Jump("return")])
        counter = self.counter if self.counter.isidentifier() else "unused"
        head = (
            f"{self.attribute} uint {name}(PARAMETERS, uint *half_used, uint start, uint {counter})"
        )
        start = f"{writer.declarations}    value = start;\n"
        writer.functions.append(f"{head.strip()}\n{{\n{start}{body}}}\n")
        return f"value = {name}(ARGUMENTS, half_used, value, {self.counter});"

    def run(self, machine: Machine, active: Array) -> Array:
        return machine.run_until("return", self.body, active)
