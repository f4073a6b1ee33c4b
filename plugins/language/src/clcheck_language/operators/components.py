"""Moving the components of vectors: swizzles, assignment to them, shuffle and shuffle2."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from clcheck.kit.types import TYPES, WIDTHS, Array, Type
from clcheck_language.operators.integers import INT
from clcheck_language.rows import VECTOR_WIDTHS, Row, Shortened
from clcheck_language.rows.source import literal

_HALVES = ("lo", "hi", "even", "odd")
_SHUFFLE_WIDTHS = (2, 4, 8, 16)
_row = partial(Row, widths=[1], quick=Shortened.ONE_WIDTH, only_moves=True)


def components_of(selector: str, width: int) -> list[int]:
    """Those that a selector such as "wzy", "s0F" or "hi.odd" names. Three count as four."""
    chosen = list(range(width))
    for part in selector.split("."):
        if part in _HALVES:
            padded = [*chosen, -1] if len(chosen) == 3 else chosen
            half = len(padded) // 2
            halves = padded[:half], padded[half:], padded[::2], padded[1::2]
            chosen = halves[_HALVES.index(part)]
        elif part[0] in "sS":
            chosen = [chosen[int(digit, 16)] for digit in part[1:]]
        else:
            chosen = [chosen["xyzwrgba".index(letter) % 4] for letter in part]
    return chosen


def swizzles(type: Type) -> Iterator[Row]:
    """Reading and assigning through each kind of selector, at each width."""
    for width in VECTOR_WIDTHS:
        vector = type.vector(width)
        for selector in _selectors(width):
            yield from _read_and_assign(vector, selector)
        yield from _in_place(vector)
        for call, value in (("sizeof", vector.size), ("vec_step", vector.padded_width)):
            for operand in ("a", "$T"):
                model = partial(_constant, value=value)
                label = f"{call} of a {'value' if operand == 'a' else 'type'}"
                yield _row(label, f"result = {call}({operand})", [vector], INT, model)


def colours() -> Iterator[Row]:
    """The names that OpenCL C 3.0 adds."""
    for width in (2, 3, 4):
        for selector in _by_letters("rgba"[:width]):
            yield from _read_and_assign(TYPES["float"].vector(width), selector)


def upper_half_of_three(type: Type) -> Iterator[Row]:
    """.hi and .odd of three components name a fourth, which is undefined."""
    vector = type.vector(3)
    for selector in ("hi", "odd"):
        yield from _read_and_assign(vector, f"{selector}.x")
        model = partial(_assigned_first, component=components_of(selector, 3)[0])
        statement = f"result = a; result.{selector} = b"
        yield _row(f"a.{selector} = b", statement, [vector, type.vector(2)], vector, model)


def shuffles(type: Type) -> Iterator[Row]:
    """Every pair of widths. A mask's higher bits are ignored."""
    rng = np.random.default_rng(0)
    for (name, given), source, width in product(
        (("shuffle", "a"), ("shuffle2", "a, b")), _SHUFFLE_WIDTHS, _SHUFFLE_WIDTHS
    ):
        vectors = [type.vector(source)] * (1 if name == "shuffle" else 2)
        result, mask = type.vector(width), "abc"[len(vectors)]
        statement = f"result = {name}({given}, {mask})"
        yield _row(f"{name} to {width}", statement, [*vectors, result.unsigned], result, _shuffled)
        fixed = rng.integers(256, size=width).astype(type.unsigned.dtype)
        yield _row(
            f"{name} to {width} by a constant",
            f"result = {name}({given}, {literal(fixed)})",
            vectors,
            result,
            partial(_shuffled_by, mask=fixed),
            quick=Shortened.NOT if width == source else Shortened.LEFT_OUT,
        )


def _selectors(width: int) -> list[str]:
    digits = "0123456789abcdef"[:width]
    selectors = [f"s{digit}" for digit in digits]
    # Each length, backwards and in steps of three. Longer than the vector, they repeat.
    for length in WIDTHS[1:]:
        selectors.append("s" + "".join(digits[(-1 - at) % width] for at in range(length)))
        selectors.append(
            "S" + "".join(digits[(1 + 3 * at) % width] for at in range(length)).upper()
        )
    if width <= 4:
        selectors += _by_letters("xyzw"[:width])
    selectors += ["lo", "even"] if width == 3 else _HALVES
    if width >= 4:
        selectors += ["lo.hi", "hi.even", "odd.lo", "even.odd", "hi.s10", "s3210.odd"]
    if width == 16:
        selectors += ["odd.hi.even", "hi.lo.odd.hi"]
    return selectors


def _by_letters(letters: str) -> list[str]:
    rotated = letters[1:] + letters[0]
    mixed = [letters, letters[::-1], rotated, letters[-1] + letters[0], letters[-1] * 4]
    return list(dict.fromkeys([*letters, *mixed]))


def _read_and_assign(vector: Type, selector: str) -> Iterator[Row]:
    chosen = components_of(selector, vector.width)
    part = vector.vector(len(chosen))
    read = partial(_taken, chosen=chosen)
    # Constants double the cost, so the quick level has them for one length.
    quick = Shortened.NOT if len(chosen) == 3 else Shortened.ONE_WIDTH
    yield _row(f"a.{selector}", f"result = a.{selector}", [vector], part, read, quick=quick)
    if len(set(chosen)) < len(chosen):
        return  # With a component twice, it is no l-value.
    assign = partial(_row, operands=[vector, part], result=vector)
    model = partial(_assigned, chosen=chosen)
    yield assign(
        f"a.{selector} = b", f"result = a; result.{selector} = b", model=model, quick=quick
    )
    yield assign(
        f"volatile a.{selector} = b",
        f"volatile $T t = a; t.{selector} = b; result = t",
        model=model,
        quick=Shortened.ONE_WIDTH if len(chosen) == 2 else Shortened.LEFT_OUT,
    )


def _in_place(vector: Type) -> Iterator[Row]:
    """The right side is read whole before any component is written; a scalar is widened."""
    last = f"{vector.width - 1:x}"
    ends = [0, vector.width - 1]
    swap = f"result = a; result.s0{last} = result.s{last}0"
    yield _row("swap", swap, [vector], vector, lambda a: _assigned(a, a[:, ends[::-1]], ends))
    fill = f"result = a; result.s0{last} = b"
    yield _row("fill", fill, [vector, vector.scalar], vector, partial(_assigned, chosen=ends))
    if not vector.is_float:
        yield _row(
            "compound",
            f"result = a; result.s{last}0 ^= b",
            [vector, vector.vector(2)],
            vector,
            lambda a, b: _assigned(a, a[:, ends] ^ b[:, ::-1], ends),
        )


def _taken(a: Array, chosen: Sequence[int]) -> Array:
    return np.ascontiguousarray(a[:, chosen] if len(chosen) > 1 else a[:, chosen[0]])


def _assigned(a: Array, b: Array, chosen: Sequence[int]) -> Array:
    result = a.copy()
    result[:, chosen] = b.reshape(len(b), -1)
    return result


def _assigned_first(a: Array, b: Array, component: int) -> Array:
    return _assigned(a, b[:, 0], [component])


def _constant(a: Array, value: int) -> Array:
    return np.full(len(a), value, np.int32)


def _shuffled(*operands: Array) -> Array:
    *vectors, masks = operands
    joined = np.hstack(vectors)
    return np.take_along_axis(joined, (masks % joined.shape[1]).astype(np.intp), axis=1)


def _shuffled_by(*vectors: Array, mask: Array) -> Array:
    return _shuffled(*vectors, np.tile(mask, (len(vectors[0]), 1)))
