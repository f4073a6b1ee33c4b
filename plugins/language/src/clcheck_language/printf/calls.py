"""Calls of printf whose arguments come from memory: their source, their launch and their check."""

import re
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from clcheck import CL, Device, Rig, detailed, is_recorded
from clcheck.kit.types import DOUBLE, FLOAT, TYPES, Type, newest_c_std, pragmas
from clcheck_language.printf.capture import printed_between_marks, source, witness_between_marks
from clcheck_language.printf.model import Conversion, Leeway
from clcheck_language.printf.values import Classed, plain_value, values_of
from clcheck_language.variants import Variants

_SLOT_SIZE = 128  # the largest vector's
_LEAST_BUFFER = 1024  # the embedded profile's
_FIELD_SIZE = 32  # more than any width or precision takes
_CASES = 16  # to a switch: some compilers nest a branch for each, and go wrong when that is deep
_STRING = "text"
_SIZE_TYPES = {"z": "size_t", "t": "ptrdiff_t"}


@attrs.frozen
class Argument:
    """A conversion specification, and the type of what it prints; for %s, None."""

    format: str
    type: Type | None

    @property
    def size_type(self) -> str:
        """size_t or ptrdiff_t, if the length modifier is for one."""
        return _SIZE_TYPES.get(self.format[-2], "")

    def stored_as(self, device: Device) -> Type:
        """Its type in memory."""
        type = self.type or TYPES["char"]
        if self.size_type and device.limits[CL.DEVICE_ADDRESS_BITS] == 64:
            return type.wider
        return type

    def expression(self, slot: int, device: Device) -> str:
        """The OpenCL C that gives it."""
        if self.type is None:
            return f'"{_STRING}"'
        type = self.stored_as(device)
        if type.width > 1:
            return f"vload{type.width}(0, SLOT({type.element}, {slot}))"
        return f"({self.size_type or type})*SLOT({type}, {slot})"


Call = tuple[Argument, ...]
Row = list[list[Classed]]  # the components of each argument
Mistakes = dict[str, str]  # a message for each class of value that is printed wrongly


def format_of(call: Call) -> str:
    """Its conversions, as they stand in its format."""
    return "|".join(each.format for each in call)


def can_make(call: Call, device: Device) -> bool:
    """Whether the device has all that the call needs."""
    has_types = all(each.type is None or each.type.is_supported(device) for each in call)
    return has_types and (device.c_version >= (3, 1) or not any(each.size_type for each in call))


class Printer:
    """One kernel for those of some calls that the device can make."""

    def __init__(self, rig: Rig, calls: Sequence[Call]) -> None:
        calls = [call for call in calls if can_make(call, rig.device)]
        arguments = [each for call in calls for each in call]
        self._rig, self._numbers = rig, {call: number for number, call in enumerate(calls)}
        self._has_a_witness = False
        parts = [calls[start : start + _CASES] for start in range(0, len(calls), _CASES)]
        self._variants = Variants(
            rig.cl,
            source("calls.cl"),
            {str(number): _switch(part, rig.device) for number, part in enumerate(parts)},
            newest_c_std(rig.device) if any(each.size_type for each in arguments) else "",
            pragmas=pragmas({each.type for each in arguments if each.type}),
            slot_size=_SLOT_SIZE,
        )

    def mistakes(self, call: Call) -> Mistakes:
        """Print values with the call, and judge the output."""
        device, wrong = self._rig.device, Mistakes()
        for rows in _parts(_rows(call, device), device):
            with detailed(f"while printing {format_of(call)}"):
                lines = self._print(call, rows).splitlines()
            if len(lines) != len(rows):
                self._show_alone(call, rows[0])
                return wrong | {"lines": f"expected {len(rows)} lines, got {lines!r:.300}"}
            for row, line in zip(rows, lines, strict=True):
                if found := _mistakes(call, row, line, device):
                    self._show_alone(call, row)
                wrong = found | wrong
        return wrong

    def _show_alone(self, call: Call, row: Row) -> None:
        """For `clcheck repro`: the first wrong row, with the other calls and then without them."""
        if not is_recorded() or self._has_a_witness:
            return
        self._has_a_witness = True
        for printer in (self, Printer(self._rig, [call])):
            got = printer._print(call, [row])
            if _mistakes(call, row, got.removesuffix("\n"), self._rig.device):
                witness_between_marks(got, _only_right_line(call, row))

    def _print(self, call: Call, rows: list[Row]) -> str:
        memory = np.zeros((len(rows), len(call), _SLOT_SIZE), np.uint8)
        for slots, row in zip(memory, rows, strict=True):
            for slot, argument, components in zip(slots, call, row, strict=True):
                dtype = argument.stored_as(self._rig.device).dtype
                slot.view(dtype)[: len(components)] = np.array([v for _, v in components], dtype)
        sizes = np.int32(memory[0].size), np.int32(len(rows))
        part, which = divmod(self._numbers[call], _CASES)
        kernel = self._variants.kernel(
            str(part), np.int32(which), self._rig.cl.buffer(memory), *sizes
        )
        return printed_between_marks(self._rig, kernel)


def _switch(calls: list[Call], device: Device) -> str:
    cases = (f"case {n}: {_statement(call, device)} break;" for n, call in enumerate(calls))
    return "\n".join(["switch (which) {", *cases, "}"])


def _statement(call: Call, device: Device) -> str:
    """No text comes first: a driver that drops it before a vector would fail every vector."""
    values = ", ".join(each.expression(slot, device) for slot, each in enumerate(call))
    return f'printf("{format_of(call)}|\\n", {values});'


def _rows(call: Call, device: Device) -> list[Row]:
    """Every value, for a conversion alone. A mixture is about finding its arguments."""
    types = [each.stored_as(device) for each in call]
    if len(call) == 1:
        values, width = values_of(types[0], device), types[0].width
        cycle = values * (1 + width)
        return [[cycle[start : start + width]] for start in range(0, len(values), width)]

    def components(type: Type, slot: int, row: int) -> list[Classed]:
        indices = range(17 * slot + row, 17 * slot + row + type.width)
        return [(f"argument {slot + 1}", plain_value(type.scalar, index)) for index in indices]

    return [[components(type, slot, row) for slot, type in enumerate(types)] for row in range(2)]


def _parts(rows: list[Row], device: Device) -> Iterator[list[Row]]:
    """Rows for one launch. The driver's buffer may hold text or arguments: half is for either."""
    room = max(device.limits[CL.DEVICE_PRINTF_BUFFER_SIZE], _LEAST_BUFFER) // 2
    part, used = list[Row](), 0
    for row in rows:
        # The whole part of %f is as long as the number is large.
        numbers = [value for components in row for _, value in components]
        size = sum(_FIELD_SIZE + len(f"{value:.0f}") for value in numbers)
        if part and used + size > room:
            yield part
            part, used = [], 0
        part, used = [*part, row], used + size
    yield part


def _mistakes(call: Call, row: Row, line: str, device: Device) -> Mistakes:
    *fields, rest = (field.split(",") for field in line.split("|"))
    if rest != [""] or list(map(len, fields)) != list(map(len, row)):
        values = [[value for _, value in components] for components in row]
        return {"layout": f"expected the values {values}, got {line[:300]!r}"}
    mistakes = {}
    for argument, texts, components in zip(call, fields, row, strict=True):
        conversion, leeway = Conversion.parse(argument.format), _leeway(argument, device)
        for text, (name, number) in zip(texts, components, strict=True):
            value = _value(argument, number)
            if not conversion.allows(text, value, leeway):
                wanted = f"{conversion.example(value)!r} for {value!r}"
                mistakes[name] = _shortened(f"expected {wanted}, got {text!r}")
    return mistakes


def _value(argument: Argument, number: float) -> float | str:
    if argument.type is None:
        return _STRING
    return chr(int(number)) if argument.format.endswith("c") else number


def _only_right_line(call: Call, row: Row) -> str | None:
    """None where a float leaves a choice. Those of a mixture are exact."""
    if len(call) == 1 and call[0].type and call[0].type.is_float:
        return None
    fields = (
        ",".join(Conversion.parse(each.format).example(_value(each, n)) for _, n in components)
        for each, components in zip(call, row, strict=True)
    )
    return "|".join([*fields, "\n"])


def _leeway(argument: Argument, device: Device) -> Leeway:
    type = argument.type
    if type is None or not type.is_float:
        return Leeway()
    is_double = type.scalar == DOUBLE or (type.width == 1 and DOUBLE.is_supported(device))
    may_truncate = not FLOAT.fp_config(device) & CL.FP_ROUND_TO_NEAREST
    return Leeway(np.float64 if is_double else np.float32, may_truncate)


def _shortened(message: str) -> str:
    return re.sub(r"(\d{30})\d{10,}", r"\1...", message)[:400]
