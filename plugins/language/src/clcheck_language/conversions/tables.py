"""The rows of each kind of conversion."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from clcheck.kit.numerics import Rounding, convert, in_range
from clcheck.kit.types import FLOAT_TYPES, INTEGER_TYPES, SCALAR_TYPES, TYPES, WIDTHS, Array, Type
from clcheck_language.conversions.inputs import every_value, hard_values
from clcheck_language.rows import VECTOR_WIDTHS, Row, Shortened, undefined_where

INT = TYPES["int"]


def converted(
    values: Array, to: Type, rounding: Rounding | None = None, saturate: bool = False
) -> Array:
    """The model of a conversion. Unless it saturates, a float must fit the integer type."""
    results = convert(values, to, rounding, saturate=saturate)
    if values.dtype.kind != "f" or to.is_float:
        return results
    # What saturation makes of NaN has rows of its own.
    return undefined_where(
        np.isnan(values) if saturate else ~in_range(values, to, rounding), results
    )


def may_round(source: Type, to: Type) -> bool:
    """Whether the rounding mode matters to any value."""
    if not to.is_float:
        return source.is_float
    return source.bits > (to.bits if source.is_float else to.precision)


def explicit(source: Type, destinations: Iterable[Type], full: bool) -> Iterator[Row]:
    """convert_, with every suffix."""
    for to, saturate, rounding in product(destinations, (False, True), (None, *Rounding)):
        if saturate and to.is_float:
            continue
        suffix = ("_sat" if saturate else "") + (rounding.value if rounding else "")
        is_alias = rounding is not None and not may_round(source, to)
        yield Row(
            f"convert_{to}{suffix}",
            f"result = convert_${{R}}{suffix}(a)",
            [source],
            to,
            partial(converted, to=to, rounding=rounding, saturate=saturate),
            inputs=(hard_values(source, to),),
            sweep=(every_value(source),) if source.bits == 16 and (full or not is_alias) else None,
            quick=Shortened.ONE_WIDTH if is_alias else Shortened.TWO_WIDTHS,
            rounds=to.is_float and rounding is None and may_round(source, to),
        )


def saturated_nan(source: Type) -> Iterator[Row]:
    """NaNs of both signs, among other numbers."""
    values = np.array([np.nan, 1, -np.nan, np.nan, 300], source.dtype)
    for to, rounding in product(INTEGER_TYPES, (None, *Rounding)):
        suffix = "_sat" + (rounding.value if rounding else "")
        yield Row(
            f"convert_{to}{suffix}",
            f"result = convert_${{R}}{suffix}(a)",
            [source],
            to,
            partial(convert, to=to, rounding=rounding, saturate=True),
            inputs=(values,),
            takes_any_operands=False,
            quick=Shortened.LEFT_OUT if rounding else Shortened.TWO_WIDTHS,
        )


def from_bool() -> Iterator[Row]:
    """To every scalar, and to vectors of integers."""
    inputs = (np.array([0, 1, 2, -1, 256, 0], np.int32),)
    for turn, to in enumerate(SCALAR_TYPES):
        for width in (1,) if to.is_float else (1, VECTOR_WIDTHS[turn % 5]):
            result = to.vector(width)
            statement = "bool truth = a; result = ($R)truth"
            model = partial(_from_bool, to=result)
            yield Row(f"cast to {result}", statement, [INT], result, model, [1], inputs)


def implicit(source: Type, full: bool) -> Iterator[Row]:
    """Assignments and casts of a scalar: to scalars, to bool, and widened to vectors."""
    for to in SCALAR_TYPES:
        values = hard_values(source, to)
        row = partial(
            Row, operands=[source], widths=[1], rounds=to.is_float and may_round(source, to)
        )
        scalar = partial(row, result=to, model=partial(converted, to=to))
        sweep = (every_value(source),) if source.bits == 16 and full else None
        yield scalar(f"assigned to {to}", "result = a", inputs=(values,), sweep=sweep)
        yield scalar(f"cast to {to}", "result = ($R)a", inputs=(values,), quick=Shortened.ONE_WIDTH)
        for index, width in enumerate(VECTOR_WIDTHS):
            vector = to.vector(width)
            is_its_turn = (SCALAR_TYPES.index(source) + SCALAR_TYPES.index(to)) % 5 == index
            widened = partial(
                row,
                result=vector,
                model=partial(_widened, to=vector),
                inputs=(values,),
                quick=Shortened.ONE_WIDTH if is_its_turn else Shortened.LEFT_OUT,
            )
            if index % 2:
                yield widened(f"cast to {vector}", "result = ($R)a")
            else:
                yield widened(f"assigned to {vector}", "result = a")
    statement = "bool truth = a; result = truth"
    yield Row(
        "assigned to bool", statement, [source], INT, lambda a: np.asarray(a != 0, np.int32), [1]
    )


def usual_arithmetic(source: Type) -> Iterator[Row]:
    """Two scalars of different types are brought to a common one."""
    for other in SCALAR_TYPES:
        common = common_type(source, other)
        if common.is_float and (may_round(source, common) or may_round(other, common)):
            # An operand may be rounded, so it is the result that is shown.
            yield Row(
                f"?: with {other}",
                "result = sizeof(a + b) == sizeof result ? a : b",
                [source, other],
                common,
                partial(_first_converted, to=common),
                [1],
                rounds=True,
                quick=Shortened.ONE_WIDTH,
            )
            continue
        model = partial(_is_less, common=common)
        label, quick = f"< with {other}", Shortened.ONE_WIDTH
        yield Row(label, "result = a < b", [source, other], INT, model, [1], quick=quick)


def common_type(one: Type, other: Type) -> Type:
    """The type that C99's usual arithmetic conversions give two scalars."""
    if floats := [each for each in FLOAT_TYPES if each in (one, other)]:
        return floats[-1]
    promoted = [INT if each.bits < INT.bits else each for each in (one, other)]
    return max(promoted, key=lambda each: (each.bits, not each.is_signed))


def reinterpreted(bits: int) -> Iterator[Row]:
    """as_type and unions, between the types of one size."""
    types = [each for each in SCALAR_TYPES if each.bits == bits]
    for source, to in product(types, types):
        model = partial(_viewed, to=to)
        row = partial(Row, model=model, only_moves=True)
        yield row(f"as_{to}", "result = as_$R(a)", [source], to, quick=Shortened.TWO_WIDTHS)
        union = "union { $T from; $R to; } both; both.from = a; result = both.to"
        yield row(f"union with {to}", union, [source], to, quick=Shortened.ONE_WIDTH)
        yield Row(
            f"as_{to}3",
            "result = as_$R(a)",
            [source.vector(4)],
            to.vector(3),
            lambda a, model=model: np.ascontiguousarray(model(a)[:, :3]),
            [1],
            quick=Shortened.ONE_WIDTH,
            only_moves=True,
        )


def literals(type: Type) -> Iterator[Row]:
    """Vector literals, from scalars and shorter vectors in each order."""
    for width in VECTOR_WIDTHS:
        for parts in _literal_forms(width):
            # Each part is cut from its own place in a or b, and backwards.
            starts = [sum(parts[:index]) for index in range(len(parts))]
            lanes = [
                list(range(15 - start, 15 - start - part, -1))
                for start, part in zip(starts, parts, strict=True)
            ]
            arguments = [
                f"{'ab'[index % 2]}.s{''.join(f'{lane:x}' for lane in part)}"
                for index, part in enumerate(lanes)
            ]
            yield Row(
                f"({type.vector(width)})({', '.join(map(str, parts))})",
                f"result = ($R)({', '.join(arguments)})",
                [type.vector(16)] * 2,
                type.vector(width),
                partial(_joined, lanes=lanes),
                [1],
                quick=Shortened.NOT if len(parts) == 2 else Shortened.ONE_WIDTH,
                only_moves=True,
            )


def _literal_forms(width: int) -> list[tuple[int, ...]]:
    """Every way to fill up to four components. Longer vectors have hundreds, so a sample."""
    forms = list(_compositions(width))
    if width <= 4:
        return forms
    by_length = sorted(forms, key=len)
    return list(dict.fromkeys([*by_length[:4], *by_length[:: len(forms) // 6], by_length[-1]]))


def _compositions(total: int, whole: bool = True) -> Iterator[tuple[int, ...]]:
    if total in WIDTHS and not whole:
        yield (total,)
    for first in (width for width in WIDTHS if width < total):
        yield from ((first, *rest) for rest in _compositions(total - first, whole=False))


def _joined(a: Array, b: Array, lanes: Sequence[Sequence[int]]) -> Array:
    parts = [(a, b)[index % 2][:, part] for index, part in enumerate(lanes)]
    return np.ascontiguousarray(np.hstack(parts))


def _widened(a: Array, to: Type) -> Array:
    return converted(a, to.scalar)[:, np.newaxis].repeat(to.width, axis=1)


def _from_bool(a: Array, to: Type) -> Array:
    if to.width == 1:
        return np.asarray(a != 0, to.dtype)
    return _widened(np.where(a != 0, -1, 0), to)


def _viewed(a: Array, to: Type) -> Array:
    return a.view(to.dtype)


def _first_converted(a: Array, b: Array, to: Type) -> Array:
    return convert(a, to)


def _is_less(a: Array, b: Array, common: Type) -> Array:
    return np.asarray(convert(a, common) < convert(b, common), np.int32)
