"""The values that are printed. They are fixed, since a failure's symptoms name their classes."""

from collections.abc import Iterator

import numpy as np

from clcheck import CL, Device
from clcheck.kit.types import Type

Classed = tuple[str, float]

_LETTER_A = 97  # each byte is a letter, so that %c can print it
_FLOATS = {
    "ordinary": [1.0, 3.14159265, 0.1, 42.5625, 1234.567, 0.7, 100.0],
    "negative": [-1.0, -2.71828183, -987.654],
    "zero": [0.0],
    "negative zero": [-0.0],
    "tie": [0.5, 1.5, 2.5, 0.125, 0.0625, 1.03125],
    # Rounding these makes a new first digit, and can change the style of %g.
    "carry": [0.9999999, 9.9996, 99.96, 999999.7, 0.000099999996, 1.998],
    "small": [0.001, 0.0001234, 0.00001, -0.0004],
    "large": [60000.0, 100000.0, 1000000.0, 123456789.0, 2.0**32, 1e15],
}


def values_of(type: Type, device: Device) -> list[Classed]:
    """The values that the device has for a component, each with the name of its class.

    Floats in a vector are plain ones: what is hard in their digits, scalars show.
    """
    if not type.is_float:
        return list(_integers(type.scalar))
    values = _floats(type.scalar, device)
    return [each for each in values if type.width == 1 or each[0] in ("ordinary", "negative")]


def plain_value(type: Type, index: int) -> float:
    """One of a series that any driver can print, and in which neighbours differ."""
    if type.is_float:
        return 1.25 + index % 61
    return int.from_bytes(bytes(_LETTER_A + (7 * index + byte) % 26 for byte in range(type.size)))


def _integers(type: Type) -> Iterator[Classed]:
    least, greatest = map(int, type.range)
    yield "zero", 0
    yield from (("positive", value) for value in (1, 8, 100, 0x7ABCDEF012345678 >> 64 - type.bits))
    yield "greatest", greatest
    if type.is_signed:
        yield from (("negative", -1), ("negative", -109), ("least", least))
    else:
        yield "top bit", greatest // 2 + 1


def _floats(type: Type, device: Device) -> Iterator[Classed]:
    facts, config = type.finfo, type.fp_config(device)
    least, greatest = float(facts.smallest_normal), float(facts.max)
    classes = {
        name: [value for value in values if value == 0 or least <= abs(value) <= greatest]
        for name, values in _FLOATS.items()
    }
    classes |= {"huge": [greatest, greatest / 3], "tiny": [least, least * 11.3]}
    if config & CL.FP_DENORM:
        classes["subnormal"] = [float(facts.smallest_subnormal), least / 3]
    if config & CL.FP_INF_NAN:
        classes |= {"infinite": [np.inf, -np.inf], "NaN": [np.nan]}
    for name, values in classes.items():
        yield from ((name, float(type.dtype.type(value))) for value in values)
