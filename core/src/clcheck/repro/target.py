"""Finds the call at which the failure shows, and writes the check of it."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from clcheck.cl.constants import CL, name_of
from clcheck.cl.recording import Block, Failed, WrongCode, WrongValue
from clcheck.cl.registry import ERROR_CODE
from clcheck.repro import literals
from clcheck.repro.arguments import Arguments
from clcheck.repro.log import Call, Process
from clcheck.repro.statements import Statement
from clcheck.repro.variables import Data, NotExportable, variables_in

_WINDOWS = (64, 16, 4)  # elements around the wrong one, by which a rearranged copy is recognised
_RECENT_CALLS = 12  # among which a single number is looked for


@attrs.frozen
class Target:
    """The program ends with `end`. A death has no demand, and a value lies at `address`."""

    process: Process
    end: Call
    demand: WrongCode | WrongValue | None = None
    address: int = 0
    dtype: np.dtype[Any] = attrs.Factory(lambda: np.dtype(np.uint8))

    @property
    def got(self) -> float | None:
        """What the check found, as the program prints it."""
        if isinstance(self.demand, WrongValue):
            number: float = self.demand.got.flat[self.demand.place].item()
            return number
        return self.demand and self.demand.got

    @property
    def is_a_mistake(self) -> bool:
        """Whether the last call is wrong on purpose; of one that died, whether it may be."""
        if isinstance(self.demand, WrongCode):
            return CL.SUCCESS not in self.demand.accepted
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
            return _of_value(demand, at, [own, *processes])
        if isinstance(demand, WrongCode) and _is_about(failure, demand):
            return _of_code(demand, at, own)
    raise NotExportable("its check is no comparison of a value or a code that a call gave")


def _is_about(failure: Failed, demand: WrongCode) -> bool:
    """A case may have gone on from a refusal, and failed for another reason."""
    return name_of(demand.got, ERROR_CODE) in failure.message


def _of_code(demand: WrongCode, time: int, process: Process) -> Target:
    calls = [each for each in process.calls if each.time < time and each.code == demand.got]
    if demand.handle:
        calls = [each for each in calls if each.answer == (demand.handle, demand.got)]
    named = [each for each in calls if each.function == demand.function]
    if not (calls := named or [each for each in calls if not each.asked.must_succeed]):
        raise NotExportable("no call gave the code that was checked")
    return Target(process, calls[-1], demand)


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


def check_of(target: Target, last: Statement, arguments: Arguments) -> str:
    """The C that follows the last call, prints what it found, and returns the exit code."""
    if isinstance(target.demand, WrongValue):
        return _value_check(target, target.demand, arguments)
    if not target.demand:
        return 'puts("expected no crash or hang, and there was none");\nreturn 0;'
    names = [name_of(code, ERROR_CODE) for code in target.demand.accepted]
    condition = " || ".join(f"error == {name}" for name in names)
    lines = [f'printf("{last.call.function}: expected {" or ".join(names)}, got %d\\n", error);']
    if last.result and target.demand.got in target.demand.accepted:
        lines.append(f'printf("and %s\\n", {last.result} ? "an object" : "NULL");')
        condition = f"({condition}) && !{last.result} == (error != CL_SUCCESS)"
    if last.call.function == "clBuildProgram" and target.demand.got != CL.SUCCESS:
        lines.append(f"print_log({last.arguments[0]});")
    return "\n".join([*lines, f"return {condition} ? 0 : 1;"])


def _value_check(target: Target, demand: WrongValue, arguments: Arguments) -> str:
    place, dtype = arguments.place_of(target.address), target.dtype
    if not place:
        raise NotExportable("the value that was checked lies in no memory of the program")
    type, variable = literals.type_name(dtype), variables_in(place)[0]
    index, rest = divmod(int(place.partition(" + ")[2] or 0), dtype.itemsize)
    fetch = f"{type} got;\nmemcpy(&got, {place}, sizeof got);"
    if isinstance(variable, Data) and variable.values.dtype == dtype and not rest:
        fetch = f"{type} got = {variable}[{index}];"
    if dtype == np.float16:
        fetch = fetch.replace("got", "bits") + "\ndouble got = from_half(bits);"
    wanted, condition = _condition(demand, arguments, is_float=dtype.kind == "f")
    cast, format = {"f": ("double", ".17g"), "i": ("long long", "lld")}.get(
        dtype.kind, ("unsigned long long", "llu")
    )
    report = f'printf("expected {wanted}, got %{format}\\n", ({cast})got);'
    return f"{fetch}\n{report}\nreturn {condition} ? 0 : 1;"


def _condition(demand: WrongValue, arguments: Arguments, is_float: bool) -> tuple[str, str]:
    """In words, and in C."""
    convert: Any = float if is_float else int
    least, most = convert(demand.low), convert(demand.high)
    if not is_float and (symbol := arguments.handles.get(least) or arguments.place_of(least)):
        return symbol, f"got == (size_t)({symbol})"
    low, high = literals.number(least), literals.number(most)
    if low == "NAN":
        return "NaN", "isnan(got)"
    if least == most == 0 and demand.has_signed_zero and is_float:
        return low, f"got == 0 && {'!' * (low[0] != '-')}signbit(got)"
    if least == most:
        return low, f"got == {low}"
    return f"{low} to {high}", f"{low} <= got && got <= {high}"
