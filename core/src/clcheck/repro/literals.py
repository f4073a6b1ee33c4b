"""Numbers, texts and arrays, as C99 writes them."""

import textwrap
from typing import Any

import numpy as np

from clcheck.kit.types import Array

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}
_FLOATS = {2: "cl_half", 4: "cl_float", 8: "cl_double"}
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("\t"): "\\t"}
_LONGEST_PERIOD, _SHORTEST_RUN = 128, 32  # in elements
_LARGEST_DECIMAL = 9999
WIDTH = 100
LONGEST_STRING = 4095  # that every C99 compiler takes


def type_name(dtype: np.dtype[Any]) -> str:
    """The host's type of OpenCL's headers."""
    if dtype.kind == "f":
        return _FLOATS[dtype.itemsize]
    return f"cl_{'u' * (dtype.kind == 'u')}{_INTEGERS[dtype.itemsize]}"


def number(value: Any) -> str:
    """One that C reads back exactly, but for the payload of a NaN."""
    if isinstance(value, int | np.integer):
        value = int(value)
        if value == -(2**63):
            return "CL_LONG_MIN"
        return f"{value:#x}" if value >= 2**31 else str(value)
    if not np.isfinite(value):
        return "NAN" if np.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"
    return f"{value!s}f" if isinstance(value, np.float32) else repr(float(value))


def elements(values: Array) -> list[str]:
    """Halves are their bits, as a `cl_half` is."""
    if values.dtype == np.float16:
        return [f"{each:#06x}" for each in values.view(np.uint16)]
    if values.dtype.kind == "u" and (values > _LARGEST_DECIMAL).any():
        return [f"{each:#0{2 + 2 * values.itemsize}x}" for each in values]
    return [number(each) for each in values]


def string(text: bytes) -> str:
    """Without a trigraph, or any character that a compiler might read in another way."""
    escaped = (_ESCAPES.get(c) or (chr(c) if 32 <= c < 127 else f"\\{c:03o}") for c in text)
    return '"' + "".join(escaped).replace("??", "?\\?").replace("??", "?\\?") + '"'


def lines_of(name: str, text: bytes) -> tuple[str, list[str]]:
    """A text's declaration, and if it is too long for one literal, the statement that joins it."""
    lines = [
        string(line[start : start + LONGEST_STRING])
        for line in text.splitlines(keepends=True)
        for start in range(0, len(line), LONGEST_STRING)
    ]
    if len(text) <= LONGEST_STRING:
        return f"static const char *{name} =\n    " + "\n    ".join(lines or ['""']) + ";", []
    listed = "".join(f"    {line},\n" for line in lines)
    declaration = f"static const char *{name}, *{name}_lines[] = {{\n{listed}    NULL\n}};"
    return declaration, [f"{name} = joined({name}_lines, {len(text)});"]


def array(type: str, name: str, values: Array) -> tuple[str, list[str]]:
    """A static array's declaration, and the loops that fill in what only repeats itself."""
    count, (period, end), loops = len(values), _parts(values), []
    if period < end:
        loops.append(_loop(period, end, f"{name}[i] = {name}[i - {period}]"))
    if any(values[end:][-1:].tobytes()):
        loops.append(_loop(end, count, f"{name}[i] = {elements(values[-1:])[0]}"))
    head = f"static {type} {name}[{max(count, 1)}]"
    cast = "(size_t)" * (type == "size_t" and bool((values >= 2**32).any()))  # for 32-bit hosts
    listed = ", ".join(cast + each for each in elements(values[:period]))
    if len(head) + len(listed) > WIDTH - 6:
        listed = "\n" + textwrap.indent(textwrap.fill(listed, WIDTH - 4), "    ") + "\n"
    return f"{head} = {{{listed}}};" if period else f"{head};", loops


def listed_bytes(values: Array) -> int:
    """How much of an array has to be written out."""
    return _parts(values)[0] * values.itemsize


def comment(text: str) -> str:
    """Lines for the inside of a comment, which no text can end."""
    plain = text.encode("ascii", "backslashreplace").decode()
    harmless = plain.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")
    lines = (
        part for line in harmless.split("\n") for part in textwrap.wrap(line, WIDTH - 3) or [""]
    )
    return "\n".join(f" * {line}".rstrip(" \\") for line in lines)


def _loop(start: int, end: int, statement: str) -> str:
    return f"for (size_t i = {start}; i < {end}; i++)\n    {statement};"


def _parts(values: Array) -> tuple[int, int]:
    """The period of its head, and where a tail of equal elements begins."""
    bits = values.view(f"u{values.itemsize}")
    differing = np.flatnonzero(bits != bits[-1:])
    end = int(differing[-1]) + 1 if differing.size else 0
    if len(bits) - end < _SHORTEST_RUN and bits[-1:].any():
        end = len(bits)
    return _period(bits[:end]), end


def _period(bits: Array) -> int:
    if len(bits) >= _SHORTEST_RUN:
        for period in range(1, min(_LONGEST_PERIOD, len(bits) // 2) + 1):
            if bits[period] == bits[0] and np.array_equal(bits[period:], bits[:-period]):
                return period
    return len(bits)
