"""The arguments that a function is tried with, in blocks of a bounded size."""

from collections.abc import Iterator

import numpy as np

from clcheck.kit.numerics import bits_of, edge_values
from clcheck.kit.types import FLOAT, WIDTHS, Array, Type

from .arrays import Arrays, Generator, pick
from .function import Function
from .sizes import BLOCK, RUN, SLICES, STEP


def blocks(function: Function, scalar: Type, rng: Generator, samples: int) -> Iterator[Arrays]:
    """Every combination of special values, then `samples` seeded ones."""
    kinds = [parameter.type for parameter in function.parameters(scalar)]
    yield from _cut(function, _special_combinations(function, scalar))
    for start in range(0, samples, BLOCK):
        count = _padded(min(samples - start, BLOCK))
        usual = max(count // 4 // RUN * RUN, RUN) if function.hard else count // 2
        parts = [
            tuple(_anywhere(rng, kind, count // 2) for kind in kinds),
            tuple(_moderate(rng, kind, usual) for kind in kinds),
        ]
        if function.hard:
            parts.append(function.hard(rng, scalar, count // 2 - usual))
        args = tuple(
            np.concatenate([part[i].astype(kind.dtype) for part in parts])
            for i, kind in enumerate(kinds)
        )
        yield from _cut(function, _with_uniforms(function, args))


def every_value(function: Function, scalar: Type, rng: Generator) -> Iterator[Arrays]:
    """Every value of a 16-bit type as each argument, and every pair of an 8-bit type."""
    kinds = [parameter.type for parameter in function.parameters(scalar)]
    for first, kind in enumerate(kinds):
        if kind.bits <= 16:
            args = [_anywhere(rng, other, _padded(2**16)) for other in kinds]
            patterns = np.arange(_padded(2**16))
            if kind.bits == 8:
                second = (first + 1) % len(kinds)
                args[second] = (patterns >> 8).astype(kinds[second].dtype)
            values = patterns.astype(kind.unsigned.dtype).view(kind.dtype)
            args[first] = _quieted(values) if kind.is_float else values
            yield from _cut(function, _with_uniforms(function, tuple(args)))


def slice_starts(index: int) -> range:
    """The slices take turns at blocks of bit patterns, so that they take equally long."""
    return range(index * BLOCK, 2**32, SLICES * BLOCK)


def float_slice(index: int) -> Iterator[Arrays]:
    """One of the SLICES that hold every float."""
    offsets = np.arange(BLOCK, dtype=np.uint32)
    for start in slice_starts(index):
        yield ((offsets + np.uint32(start)).view(FLOAT.dtype),)


def any_reals(rng: Generator, scalar: Type, count: int) -> Array:
    """Numbers from every binade in turn, the subnormal ones included, in a random order."""
    lowest, fraction_bits = scalar.ulp_exponents[0], scalar.precision - 1
    binades = int(scalar.finfo.maxexp) - lowest
    turn = rng.permutation(count) + rng.integers(2 * binades)
    significand = rng.integers(2**fraction_bits, 2 << fraction_bits, count)
    lost = np.maximum(fraction_bits - turn % binades, 0)  # The bits that a subnormal lacks.
    size = np.ldexp(significand >> lost, turn % binades + lowest - fraction_bits + lost)
    return np.asarray(np.where(turn // binades % 2, -size, size), scalar.dtype)


def moderate_reals(rng: Generator, scalar: Type, count: int) -> Array:
    """Numbers around 1, where most functions do their work."""
    values = np.ldexp(rng.uniform(-1, 1, count), rng.integers(-3, 8, count))
    return np.asarray(values, scalar.dtype)


def _anywhere(rng: Generator, scalar: Type, count: int) -> Array:
    if scalar.is_float:
        return any_reals(rng, scalar, count)
    return np.asarray(rng.integers(*scalar.range, count, dtype=scalar.dtype, endpoint=True))


def _moderate(rng: Generator, scalar: Type, count: int) -> Array:
    if scalar.is_float:
        return moderate_reals(rng, scalar, count)
    shifts = rng.integers(scalar.bits, size=count).astype(scalar.dtype)
    return np.asarray(_anywhere(rng, scalar, count) >> shifts)


def _special_combinations(function: Function, scalar: Type) -> Arrays:
    parameters = function.parameters(scalar)
    if function.geometric:  # Vectors of special values: every pair of them, side by side.
        values = edge_values(scalar, few=True)
        pairs = np.stack(np.meshgrid(values, values), axis=-1).ravel()
        vectors = np.concatenate([pairs, values.repeat(12)])
        return tuple(np.roll(vectors, 12 * i) for i in range(len(parameters)))

    few = len(parameters) > 2
    choices = [edge_values(parameter.type, few) for parameter in parameters]
    if not scalar.is_float and len(parameters) == 1:
        single_bits = np.left_shift(1, np.arange(scalar.bits)).astype(scalar.dtype)
        choices[0] = np.concatenate([choices[0], single_bits, single_bits - 1, ~single_bits])
    if len(parameters) > 3:  # The bit fields, whose offset and count are arranged anyway.
        choices = [values[:: len(values) // 4] for values in choices]
    if len(parameters) == 1:  # An odd number of values, repeated, brings each to every lane.
        odd = np.resize(choices[0], len(choices[0]) | 1)
        return (np.tile(odd, max(WIDTHS)),)

    def product(uniform: bool) -> list[Array]:
        chosen = [c for c, p in zip(choices, parameters, strict=True) if p.stays_scalar == uniform]
        return [grid.ravel() for grid in np.meshgrid(*chosen)]

    varying, uniform = product(False), product(True)
    if not uniform:
        return tuple(varying)
    # A scalar argument holds for a whole run, so each of its values gets whole runs.
    length, times = -(-len(varying[0]) // RUN) * RUN, len(uniform[0])
    return tuple(
        uniform.pop(0).repeat(length)
        if p.stays_scalar
        else np.tile(np.resize(varying.pop(0), length), times)
        for p in parameters
    )


def _with_uniforms(function: Function, args: Arrays) -> Arrays:
    return tuple(
        arg[::RUN].repeat(RUN)[: len(arg)] if uniform else arg
        for arg, uniform in zip(args, function.uniforms, strict=True)
    )


def _quieted(values: Array) -> Array:
    """Devices need not support signalling NaNs."""
    quiet_bit = 1 << np.finfo(values.dtype).nmant - 1
    return np.where(np.isnan(values), (bits_of(values) | quiet_bit).view(values.dtype), values)


def _padded(count: int) -> int:
    return -(-count // STEP) * STEP


def _cut(function: Function, args: Arrays) -> Iterator[Arrays]:
    if function.arrange:
        args = function.arrange(*args)
    for start in range(0, len(args[0]), BLOCK):
        block = pick(args, slice(start, start + BLOCK))
        yield tuple(np.resize(arg, _padded(len(arg))) for arg in block)
