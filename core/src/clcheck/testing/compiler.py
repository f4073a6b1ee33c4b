"""Wrappers that change the source that the driver's compiler is given."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

from clcheck.cl.api import Api, Entry
from clcheck.testing.calls import words

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# The guard is for a source that is compiled as another's header.
_REDEFINITION = """#ifndef {faulty}_defined
#define {faulty}_defined
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
{overloads}
#pragma clang diagnostic pop
#undef {name}
#define {name} {faulty}
#endif
"""


def miscompile(api: Api, old: str | bytes, new: str | bytes) -> None:
    """Replace a text in every source: `miscompile(api, "a < b", "a <= b")`.

    :param api: the table of entry points.
    :param old: the text, as it stands before preprocessing.
    :param new: what is compiled in its place.
    """
    before, after = (text.encode() if isinstance(text, str) else text for text in (old, new))
    _rewrite_sources(api, lambda source: source.replace(before, after))


def redefine(api: Api, name: str, overloads: str) -> None:
    """Put other code in the place of a built-in function. The compiler must be based on Clang.

    `redefine(api, "popcount", "uint FAULTY(uint x) { return popcount(x >> 1); }")`

    :param api: the table of entry points.
    :param name: the function. Only sources that mention it are changed.
    :param overloads: OpenCL C that defines `FAULTY` for each type that is used. It may call the
        real function.
    """
    faulty = f"faulty_{name}"
    declared = f"inline __attribute__((always_inline, overloadable)) {faulty}"
    overloads = overloads.replace("FAULTY", declared)
    _prepend(api, name, _REDEFINITION.format(name=name, faulty=faulty, overloads=overloads))


def predefine(api: Api, macro: str, value: object) -> None:
    """Change one of the compiler's macros: `predefine(api, "cl_khr_fp64", None)`.

    :param api: the table of entry points.
    :param macro: its name. Only sources that mention it are changed.
    :param value: what it stands for, or None to leave it undefined.
    """
    definition = "" if value is None else f"#define {macro} {value}\n"
    _prepend(api, macro, f"#undef {macro}\n{definition}")


def _prepend(api: Api, name: str, lines: str) -> None:
    mention = re.compile(rb"\b%b\b" % re.escape(name.encode()))
    prelude = f"{lines}#line 1\n".encode()

    def rewrite(source: bytes) -> bytes:
        return prelude + source.removeprefix(_BYTE_ORDER_MARK) if mention.search(source) else source

    _rewrite_sources(api, rewrite)


def _rewrite_sources(api: Api, rewrite: Callable[[bytes], bytes]) -> None:
    """A call whose source is not changed reaches the driver as it was made, mistakes and all."""

    @api.wraps("clCreateProgramWithSource")
    def create(inner: Entry, context: int, count: int, strings: int, lengths: int) -> Any:
        source = _source(count, strings, lengths)
        if source and (new := rewrite(source)) != source:
            return inner(context, 1, [new], [len(new)])
        return inner(context, count, strings, lengths)


def _source(count: int, strings: int, lengths: int) -> bytes:
    """The text that clCreateProgramWithSource was given; empty if a pointer to it is NULL."""
    pieces = words(strings, count)
    if not all(pieces):
        return b""
    sizes = words(lengths, count) or [0] * len(pieces)
    return b"".join(map(ctypes.string_at, pieces, [size or -1 for size in sizes]))
