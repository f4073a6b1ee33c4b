"""Runs a tree in lock-step over all its work-items, and refuses one that is not well defined.

A mask says which work-items are at a statement. The others compute too, and are ignored.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from clcheck import Array
from clcheck.kit.numerics import Rounding, bits_of, convert, in_range
from clcheck.kit.types import Type

from . import tree
from .memory import Memory, Undefined
from .operators import ATOMICS, OPERATORS, WORK_ITEM_FUNCTIONS, wrapped
from .scopes import variables_of
from .types import ArrayOf, Record

OUTPUT = "out"
MULTIPLIER = 31  # of the output, before each word is added to it

_MOST_ITERATIONS = 64
_MAY_RACE = ("local", "global", "generic")
_any = np.count_nonzero  # several times quicker than ndarray.any


class Abnormal(Undefined):
    """A float is subnormal, infinite or NaN. Devices may differ on those."""


class Interpreter:
    """`outputs` has what each buffer must hold in the end; `seen`, a value of each expression."""

    def __init__(self, program: tree.Program, *, keeps_values: bool = False) -> None:
        self._program = program
        self._functions = {function.name: function for function in program.functions}
        variables = variables_of(program)
        self._memory = Memory(variables, program.groups, program.group_size)
        self._count = program.groups * program.group_size
        self._nobody = np.zeros(self._count, bool)
        self._group, self._item = np.divmod(np.arange(self._count), program.group_size)
        self._jumped = dict.fromkeys(("break", "continue"), self._nobody)
        self._result: tree.Variable | None = None  # of the running function
        self._output = np.zeros(self._count, np.uint32)
        self._keeps_values = keeps_values
        self.seen: dict[tree.Node, Array] = {}
        with np.errstate(all="ignore"):
            self._run(program.body, ~self._nobody)
        self.outputs = {OUTPUT: self._output} | {
            each.name: self._memory.contents(each) for each in variables if each.space == "global"
        }

    # Expressions

    def _value(self, node: tree.Expression, mask: Array) -> Array:
        value = _METHODS[type(node)](self, node, mask)
        if self._keeps_values and node not in self.seen:
            self.seen[node] = value[mask][-1]
        return value

    def _literal(self, node: tree.Literal, mask: Array) -> Array:
        value = np.empty((self._count, node.type.width), node.type.dtype)
        value[:] = np.array(node.values, node.type.dtype)
        return value

    def _operation(self, node: tree.Operation, mask: Array) -> Array:
        operands = [self._value(each, mask) for each in node.operands]
        if node.name not in OPERATORS:
            return self._work_item(node.name, *operands).astype(np.uint32)[:, None]
        if OPERATORS[node.name].is_collective:
            self._require_whole_groups(mask)
        return self._apply(node.name, node.operands[0].type, node.type, operands, mask)

    def _apply(self, name: str, of: Type, gives: Type, operands: list[Array], mask: Array) -> Array:
        operator = OPERATORS[name]
        if operator.undefined:
            _refuse(operator.undefined(of, *operands), mask, f"{name} of these operands")
        value = wrapped(operator.compute(of, *operands), gives)
        return _ordinary(value, gives, mask) if gives.is_float else value

    def _work_item(self, name: str, dimension: Array | None = None) -> Array:
        group, item, groups = self._group, self._item, self._program.groups
        if name == "SIZE":
            return np.full(self._count, self._program.group_size)
        if dimension is None:
            return item if name == "LID" else group
        answer = np.full(self._count, WORK_ITEM_FUNCTIONS[name])
        for axis, length in enumerate(self._program.local_size):
            item, local_id = np.divmod(item, length)
            group_id, count = (group, groups) if axis == 0 else (0, 1)
            answers = {
                "get_local_id": local_id,
                "get_global_id": group_id * length + local_id,
                "get_group_id": group_id,
                "get_local_size": length,
                "get_global_size": count * length,
                "get_num_groups": count,
            }
            answer = np.where(dimension[:, 0] == axis, answers[name], answer)
        return answer

    def _conversion(self, node: tree.Conversion, mask: Array) -> Array:
        value, to = self._value(node.operand, mask), node.type
        from_float = node.operand.type.is_float
        if not (from_float or to.is_float or node.saturates):
            return value.astype(to.dtype)
        rounding = Rounding(node.rounding) if node.rounding else None
        if from_float and not (to.is_float or node.saturates):
            _refuse(~in_range(value, to, rounding), mask, "a conversion that is out of range")
        value = convert(value, to.scalar, rounding, saturate=node.saturates)
        return _ordinary(value, to, mask) if to.is_float else value

    def _swizzle(self, node: tree.Swizzle, mask: Array) -> Array:
        return self._value(node.operand, mask).take(node.lanes, axis=1)

    def _composite(self, node: tree.Composite, mask: Array) -> Array:
        values = [self._value(each, mask) for each in node.parts]
        if isinstance(node.type, Type):
            joined = np.concatenate(values, axis=1)
            return joined.repeat(node.type.width // joined.shape[1], axis=1)
        whole = np.zeros((self._count, node.type.size), np.uint8)
        for number, value in enumerate(values):
            data = np.ascontiguousarray(value).view(np.uint8)
            start = _offset(node.type, number)
            whole[:, start : start + data.shape[1]] = data
        return whole

    def _load(self, node: tree.Load, mask: Array) -> Array:
        return self._read(node.place, self._address(node.place, mask), mask)

    def _read(self, place: tree.Place, address: Array, mask: Array) -> Array:
        if place.space in _MAY_RACE:
            self._memory.note_read(address, mask)
        return self._memory.load(address, place.type)

    def _pointer(self, node: tree.Address, mask: Array) -> Array:
        return self._address(node.place, mask)

    def _address(self, place: tree.Place, mask: Array) -> Array:
        match place:
            case tree.Name(variable=variable):
                return self._memory.addresses[variable]
            case tree.Member(record=record, number=number):
                return self._address(record, mask) + _offset(record.type, number)
            case tree.Element(array=array, index=index):
                start, length = self._address(array, mask), array.type.length
            case tree.Pointee(pointer=pointer, index=index):
                start, length = self._value(pointer, mask), pointer.type.extent
        if isinstance(index, tree.Literal) and 0 <= index.values[0] < length:
            return start + int(index.values[0] * place.type.size)
        steps = self._value(index, mask).astype(np.int64)
        within = steps % length
        _refuse(steps != within, mask, "an index that is out of bounds")
        address: Array = start + within * int(place.type.size)
        return address

    # Statements: each gives the mask of the work-items that go on to the next.

    def _run(self, block: tree.Block, mask: Array) -> Array:
        for statement in block:
            if not _any(mask):
                break
            mask = _METHODS[type(statement)](self, statement, mask)
        return mask

    def _set(self, variable: tree.Variable, value: Array, mask: Array) -> None:
        self._memory.store(self._memory.addresses[variable], variable.type, value, mask)

    def _declare(self, node: tree.Declare, mask: Array) -> Array:
        self._set(node.variable, self._value(node.value, mask), mask)
        return mask

    def _assign(self, node: tree.Assign, mask: Array) -> Array:
        place, value = node.place, self._value(node.value, mask)
        address = self._address(place, mask)
        if node.operator or node.lanes:
            whole, lanes = self._read(place, address, mask), list(node.lanes) or slice(None)
            if node.operator:
                type = node.value.type
                value = self._apply(node.operator, type, type, [whole[:, lanes], value], mask)
            whole[:, lanes] = value
            value = whole
        if place.space in _MAY_RACE:
            self._memory.note_write(address, mask)
        self._memory.store(address, place.type, value, mask)
        return mask

    def _observe(self, node: tree.Observe, mask: Array) -> Array:
        value, output = self._value(node.value, mask), self._output
        if node.value.type.is_float:
            value = bits_of(value + value.dtype.type(0))  # which makes -0 into +0
        total = value.astype(np.uint64) @ np.array(weights(node.value.type), np.uint64)
        for word in (total, total >> np.uint64(32))[: 1 + (value.itemsize == 8)]:
            output = output * np.uint32(MULTIPLIER) + word.astype(np.uint32)
        self._output = np.where(mask, output, self._output)
        return mask

    def _if(self, node: tree.If, mask: Array) -> Array:
        holds = self._value(node.condition, mask)[:, 0] != 0
        return self._run(node.then, mask & holds) | self._run(node.otherwise, mask & ~holds)

    def _loop(self, node: tree.Loop, mask: Array) -> Array:
        count = self._value(node.count, mask)[:, 0]
        _refuse(count > _MOST_ITERATIONS, mask, "a loop that is too long")
        outer, self._jumped = self._jumped, dict.fromkeys(self._jumped, self._nobody)
        done, turn = self._nobody, 0
        while True:
            if turn or not node.is_do:
                done, mask = done | (mask & (count <= turn)), mask & (count > turn)
            if not _any(mask):
                break
            self._set(node.counter, np.full((self._count, 1), turn), mask)
            mask = self._run(node.body, mask) | self._jumped["continue"]
            self._jumped["continue"], turn = self._nobody, turn + 1
        done, self._jumped = done | self._jumped["break"], outer
        return done

    def _switch(self, node: tree.Switch, mask: Array) -> Array:
        selector = self._value(node.selector, mask)[:, 0]
        chosen = {arm.label: selector == arm.label for arm in node.arms if arm.label is not None}
        others = ~np.logical_or.reduce([self._nobody, *chosen.values()])
        outer, self._jumped["break"] = self._jumped["break"], self._nobody
        falling, passing = self._nobody, mask & others
        for arm in node.arms:
            if arm.label is None:
                entering, passing = passing, self._nobody
            else:
                entering = mask & chosen[arm.label]
            falling = self._run(arm.body, falling | entering)
        left, self._jumped["break"] = self._jumped["break"], outer
        return np.asarray(falling | passing | left)

    def _jump(self, node: tree.Jump, mask: Array) -> Array:
        if node.keyword != "return":
            self._jumped[node.keyword] = self._jumped[node.keyword] | mask
        elif node.value and self._result:
            self._set(self._result, self._value(node.value, mask), mask)
        return self._nobody

    def _call(self, node: tree.Call, mask: Array) -> Array:
        function = self._functions[node.function]
        for parameter, argument in zip(function.parameters, node.arguments, strict=True):
            self._set(parameter, self._value(argument, mask), mask)
        outer, self._result = self._result, node.variable
        self._run(function.body, mask)
        self._result = outer
        return mask

    def _barrier(self, node: tree.Barrier, mask: Array) -> Array:
        self._require_whole_groups(mask)
        self._memory.fence(node.fences, mask)
        return mask

    def _atomic(self, node: tree.Atomic, mask: Array) -> Array:
        value, address = self._value(node.value, mask), self._address(node.place, mask)
        if node.by_sub_group:
            self._require_whole_groups(mask)
            by_group = address[mask].reshape(-1, self._program.group_size)
            if _any(by_group != by_group[:, :1]):
                raise Undefined("a result that depends on the sub-groups")
        self._memory.note_atomic(address, mask, list(ATOMICS).index(node.operator))
        self._memory.combine(address, ATOMICS[node.operator], value, mask)
        return mask

    def _require_whole_groups(self, mask: Array) -> None:
        by_group = mask.reshape(self._program.groups, -1)
        if _any(by_group != by_group[:, :1]):
            raise Undefined("a barrier that only some of a group reach")


_METHODS: dict[type, Callable[[Interpreter, Any, Array], Array]] = {
    tree.Literal: Interpreter._literal,
    tree.Operation: Interpreter._operation,
    tree.Conversion: Interpreter._conversion,
    tree.Swizzle: Interpreter._swizzle,
    tree.Composite: Interpreter._composite,
    tree.Load: Interpreter._load,
    tree.Address: Interpreter._pointer,
    tree.Declare: Interpreter._declare,
    tree.Assign: Interpreter._assign,
    tree.Observe: Interpreter._observe,
    tree.If: Interpreter._if,
    tree.Loop: Interpreter._loop,
    tree.Switch: Interpreter._switch,
    tree.Jump: Interpreter._jump,
    tree.Call: Interpreter._call,
    tree.Barrier: Interpreter._barrier,
    tree.Atomic: Interpreter._atomic,
}


def weights(type: Type) -> range:
    """A vector is output as a sum of its components. Odd weights lose no bit of any one."""
    return range(1, 2 * type.width, 2)


def _offset(type: ArrayOf | Record, number: int) -> int:
    return type.offsets[number] if isinstance(type, Record) else number * type.element.size


def _refuse(where: Array | bool, mask: Array, what: str) -> None:
    if isinstance(where, np.ndarray) and _any(where[mask]):
        raise Undefined(what)


def _ordinary(value: Array, type: Type, mask: Array) -> Array:
    size = np.abs(value)
    is_ordinary = (size == 0) | ((size >= type.finfo.tiny) & (size < type.finfo.max))
    if not is_ordinary[mask].all():
        raise Abnormal("a floating-point value that is not normal")
    return value
