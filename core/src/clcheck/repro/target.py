"""Finds the call at which the failure shows."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from clcheck.cl.constants import CL, name_of
from clcheck.cl.recording import (
    Block,
    Demand,
    Failed,
    WrongCode,
    WrongPointer,
    WrongText,
    WrongValue,
)
from clcheck.cl.registry import ERROR_CODE
from clcheck.repro.log import Call, Process
from clcheck.repro.variables import NotExportable

_WINDOWS = (64, 16, 4)  # elements around the wrong one, by which a rearranged copy is recognised
_RECENT_CALLS = 12  # among which a single number is looked for


@attrs.frozen
class Target:
    """The program ends with `end`. A death has no demand, and a value lies at `address`."""

    process: Process
    end: Call
    demand: Demand | None = None
    address: int = 0
    dtype: np.dtype[Any] = attrs.Factory(lambda: np.dtype(np.uint8))
    premise: "Target | None" = None

    @property
    def got(self) -> float | None:
        """What the check found, as the program prints it."""
        if isinstance(self.demand, WrongValue):
            number: float = self.demand.got.flat[self.demand.place].item()
            return number
        if isinstance(self.demand, WrongPointer):
            return int(not self.demand.is_null)
        return self.demand.got if isinstance(self.demand, WrongCode) else None

    @property
    def has_ended_too_soon(self) -> bool:
        """Whether the wrong value is the status of a command that has ended."""
        is_status = self.end.asked.arguments[1:2] == (CL.EVENT_COMMAND_EXECUTION_STATUS,)
        return is_status and isinstance(self.demand, WrongValue) and (self.got or 0) <= CL.COMPLETE

    @property
    def is_a_mistake(self) -> bool:
        """Whether the last call is wrong on purpose; of one that died, whether it may be."""
        if isinstance(self.demand, WrongCode):
            return CL.SUCCESS not in self.demand.accepted
        if isinstance(self.demand, WrongPointer):
            return not self.demand.is_null
        return not (self.demand or self.end.asked.must_succeed)


def find_target(processes: Sequence[Process], has_died: bool) -> Target:
    """That of the case's first failure."""
    time, failure = next((p.failure for p in processes if p.failure), (0, None))
    callers = [each for each in processes if each.calls]
    if not callers or not (failure or has_died):
        raise NotExportable("the failure comes from no call of the table of entry points")
    if not failure or failure.is_a_childs_death:
        process = next((p for p in callers if not p.calls[-1].has_returned), callers[0])
        return Target(process, process.calls[-1])
    demands = [(at, each, p) for p in processes for at, each in p.demands if at <= time]
    for at, demand, own in sorted(demands, key=lambda each: -each[0]):
        if isinstance(demand, WrongValue) and failure.since <= at:
            premise = demand.premise and _of_value(demand.premise, at, [own])
            return attrs.evolve(_of_value(demand, at, [own, *processes]), premise=premise)
        earlier = [each for each in own.calls if each.time < at]
        if isinstance(demand, WrongText) and failure.since <= at:
            return Target(own, earlier[-1], demand)
        if isinstance(demand, WrongPointer) and f"{demand.function}: expected" in failure.message:
            return Target(own, [c for c in earlier if c.function == demand.function][-1], demand)
        if isinstance(demand, WrongCode) and _is_about(failure, demand):
            return _of_code(demand, at, [own, *processes], failure)
    raise NotExportable("its check is no comparison of a value or a code that a call gave")


def _is_about(failure: Failed, demand: WrongCode) -> bool:
    """A case may have gone on from a refusal, and failed for another reason."""
    return name_of(demand.got, ERROR_CODE) in failure.message


def _of_code(demand: WrongCode, time: int, processes: Sequence[Process], failure: Failed) -> Target:
    """The call may have been a child worker's."""
    for process in processes:
        calls = [each for each in process.calls if each.time < time and each.code == demand.got]
        if demand.handle:
            calls = [each for each in calls if each.answer == (demand.handle, demand.got)]
        judged = [each for each in calls if not each.asked.must_succeed]
        named = [each for each in calls if each.function == demand.function]
        mentioned = [each for each in judged if f"{each.function}:" in failure.message]
        if calls := named or mentioned or judged:
            return Target(process, calls[-1], demand)
    raise NotExportable("no call gave the code that was checked")


def _of_value(demand: WrongValue, time: int, processes: Sequence[Process]) -> Target:
    outputs = [
        (call.time, process, call, block)
        for process in dict.fromkeys(processes)
        for call in process.calls
        for block in call.written
        if call.time < time
    ]
    outputs.sort(key=lambda each: -each[0])
    got = demand.got
    element = got.ravel()[demand.place : demand.place + 1].tobytes()
    for _, process, call, block in outputs:
        is_there = block.has(demand.address) and process is processes[0]
        if is_there and block.data.startswith(element, demand.address - block.address):
            return Target(process, call, demand, demand.address, got.dtype)
    for pattern, offset, dtype, is_whole in _patterns(demand):
        for _, process, call, block in outputs[: _RECENT_CALLS if got.size == 1 else None]:
            if (start := _start_in(block, pattern, is_whole, got.size == 1)) >= 0:
                return Target(process, call, demand, block.address + start + offset, dtype)
    raise NotExportable("the value that was checked is worked out from what the calls gave")


def _patterns(demand: WrongValue) -> Iterator[tuple[bytes, int, np.dtype[Any], bool]]:
    """Bytes by which to know the values, with the wrong one's offset and type in them."""
    flat, place = demand.got.ravel(), demand.place
    yield flat.tobytes(), place * flat.itemsize, flat.dtype, True
    if flat.dtype.kind in "iu":  # a Python number has lost its size
        for dtype in (np.dtype(f"{kind}{size}") for size in (8, 4) for kind in "ui"):
            if np.array_equal(narrow := flat.astype(dtype), flat):
                yield narrow.tobytes(), place * dtype.itemsize, dtype, True
    for length in _WINDOWS:
        for start in (place - length // 2, place, place - length + 1, place // length * length):
            if 0 <= start <= flat.size - length:
                window = flat[start : start + length]
                yield window.tobytes(), (place - start) * flat.itemsize, flat.dtype, False


def _start_in(block: Block, pattern: bytes, is_whole: bool, is_one_number: bool) -> int:
    if is_one_number:
        return 0 if block.data == pattern else -1
    start = block.data.find(pattern)
    return start if is_whole or start == block.data.rfind(pattern) else -1
