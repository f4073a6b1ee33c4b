"""The geometric functions, whose limits depend on the vector's width."""

# ruff: noqa: E501 (a row reads best on one line)

from functools import reduce
from typing import Any

import numpy as np

from clcheck.kit.types import FLOAT, HALF, Array

from . import fast, hard
from .function import ONE, TWO, Function, Limit, Limits, Reference, Unit


def largest(*components: Array) -> Any:
    return reduce(np.maximum, map(np.abs, components)).astype(np.float64)


def product_error(*components: Array) -> Any:
    """The unit of dot's and cross's limits. The table for doubles, too, names FLT_EPSILON."""
    epsilon = (HALF if components[0].dtype == HALF.dtype else FLOAT).finfo.eps
    return largest(*components) ** 2 * float(epsilon)


def squares_fit(*components: Array) -> Any:
    """Whether sums of products stay clear of overflow, and of the subnormals."""
    info, size = np.finfo(components[0].dtype), largest(*components)
    return (size > np.sqrt(float(info.tiny / info.eps))) & (size < np.sqrt(float(info.max) / 16))


def one_length(*components: Array) -> Any:
    """An infinity beside a NaN makes NaN by the definition's formula, but infinity by hypot."""
    stacked = np.array(components)
    return ~(np.isinf(stacked).any(axis=0) & np.isnan(stacked).any(axis=0))


def of_differences(domain: Reference) -> Reference:
    """The domain of a distance, from that of the length."""

    def holds(*components: Array) -> Any:
        n = len(components) // 2
        return domain(*(p - q for p, q in zip(components[:n], components[n:], strict=True)))

    return holds


def geometric(name: str, signature: str, limits: Limits, **fields: Any) -> Function:
    like = name.removeprefix("fast_")
    fields = {"widths": (1, 2, 3, 4), "any_zero": True, "hard": hard.vectors(signature), **fields}
    return Function(
        name, signature, getattr(fast, like), limits, like=like, geometric=True, **fields
    )


def linear(*limits: tuple[float, float]) -> Limits:
    """Limits of `base + slope * n` for float, double and half. The embedded profile has none."""

    def line(base: float, slope: float) -> Limit:
        return lambda n: base + slope * n

    single, double, half, *_ = *(line(*limit) for limit in limits), None, None
    return Limits(single, None, double, half, None)


PRODUCTS = Unit("max * max * epsilon", product_error)

# fmt: off
GEOMETRIC_FUNCTIONS = [
    geometric("cross",     TWO, linear((3, 0), (3, 0), (3, 0)), widths=(3, 4), unit=PRODUCTS, defined=squares_fit),
    geometric("dot",       TWO, linear((-1, 2), (-1, 2), (-1, 2)), unit=PRODUCTS, defined=squares_fit),
    geometric("distance",  TWO, linear((2.5, 2), (5.5, 2), (0, 2)), defined=of_differences(one_length)),
    geometric("length",    ONE, linear((2.75, 0.5), (5.5, 1), (0.25, 0.5)), defined=one_length),
    geometric("normalize", ONE, linear((2, 1), (4.5, 1), (1, 1))),
    geometric("fast_distance",  TWO, linear((8191.5, 2)), defined=of_differences(squares_fit)),
    geometric("fast_length",    ONE, linear((8191.5, 1)), defined=squares_fit),
    geometric("fast_normalize", ONE, linear((8192, 1)), defined=squares_fit),
]
# fmt: on
