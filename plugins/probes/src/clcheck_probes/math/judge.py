"""Judging results: a fast reference screens them all, and a precise one decides the worst."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

import attrs
import numpy as np

from clcheck.kit.numerics import Exact, bits_of, is_subnormal, same_bits
from clcheck.kit.types import DOUBLE, Array, Type

from . import fast, ulps
from .arrays import Arrays, as_tuple, pick
from .function import ROUNDED, Function, Reference
from .integers import exact_results
from .ulps import Rules, exact_of

CHUNK = 65536  # Elements whose references fit the processor's cache.
FAST_REFERENCE_ERROR = 0.125  # In ulps: what it may have without hiding a failure.
EXAMPLES = 3
SUSPECTS_AT_ONCE = 1024  # Mostly the first few show that a failure is an ordinary one.

Evaluate = Callable[[Reference, Arrays], tuple[Exact, ...]]


@attrs.frozen
class Errors:
    """The errors at some places of a block. At the others, the result is the best possible."""

    places: Array
    sizes: Array


@attrs.frozen
class Finding:
    """An error that the precise reference has confirmed."""

    error: float
    place: int
    args: tuple[Any, ...]
    got: tuple[Any, ...]
    expected: tuple[Any, ...]


class IntegerJudge:
    def __init__(self, function: Function, scalar: Type) -> None:
        self.function, self.scalar, self.rules = function, scalar, Rules()

    def screen(self, args: Arrays, got: Arrays, thorough: int) -> Errors:
        places = np.flatnonzero(got[0] != exact_results(self.function, self.scalar, args))
        return Errors(places, np.full(len(places), ulps.WRONG))

    def confirm(self, args: Arrays, got: Arrays, errors: Errors, worst: float) -> list[Finding]:
        args, got = pick(args, errors.places[:EXAMPLES]), pick(got, errors.places[:EXAMPLES])
        expected = exact_results(self.function, self.scalar, args)
        return _findings(errors.sizes[:EXAMPLES], errors.places, args, got, (expected,))

    def fails_at_ordinary_values(self, args: Arrays, got: Arrays, errors: Errors) -> bool:
        return len(errors.places) > 0


class RealJudge:
    def __init__(
        self, function: Function, scalar: Type, rules: Rules, macros: Mapping[str, int]
    ) -> None:
        self.function, self.scalar, self.rules = function, scalar, rules
        self._given = tuple({**macros, "T": scalar}[name] for name in function.given)
        self._results = function.results(scalar) * (4 if function.geometric else 1)
        self._wide = screening_type(function, scalar)
        # A reference that was rounded onto a tie no longer tells which way the result goes.
        rounded_twice = scalar == DOUBLE or len(function.parameters(scalar)) > 2
        self._rechecks_ties = rules.exact and rules.limit > 0 and rounded_twice

    def screen(self, args: Arrays, got: Arrays, thorough: int) -> Errors:
        """Estimate errors. After the first `thorough`, pass over correctly rounded results."""
        count = len(got[0])
        if not self._wide or self._rechecks_ties or self.rules.rounds_to_zero:
            thorough = count
        parts = [np.arange(min(thorough, count))]
        for start in range(thorough, count, CHUNK):
            chunk = slice(start, start + CHUNK)
            parts.append(start + self._not_rounded(pick(args, chunk), pick(got, chunk)))
        places = np.concatenate(parts)
        places = places[self._defined(pick(args, places))]
        evaluate = self.fast_results if self._wide else self.precise_results
        sizes = [
            self._errors(pick(args, chunk), pick(got, chunk), evaluate)
            for chunk in (places[start : start + CHUNK] for start in range(0, len(places), CHUNK))
        ]
        return Errors(places, np.concatenate([np.empty(0), *sizes]))

    def confirm(self, args: Arrays, got: Arrays, errors: Errors, worst: float) -> list[Finding]:
        """The worst errors, measured precisely; `worst` is the one to beat.

        Every result that may be past the limit is looked at, until one is.
        """
        limit = self.rules.limit
        if self.rules.exact:
            may_fail = errors.sizes >= limit if self._rechecks_ties else errors.sizes > limit
        else:
            margin = limit / 1000 if self.function.unit else FAST_REFERENCE_ERROR
            may_fail = errors.sizes > limit - margin
        may_be_first_failure, may_be_worst = may_fail & (worst <= limit), errors.sizes > worst
        candidates = np.flatnonzero(may_be_first_failure | may_be_worst)
        candidates = candidates[np.argsort(-errors.sizes[candidates], kind="stable")]

        found: list[Finding] = []
        batch = EXAMPLES
        while len(candidates):
            places, candidates = errors.places[candidates[:batch]], candidates[batch:]
            found = sorted(found + self._measure(args, got, places), key=severity)
            found = found[:EXAMPLES]
            if found[0].error > limit or not may_fail[candidates[:1]].any():
                break
            batch = min(4 * batch, 4096)
        return found

    def fails_at_ordinary_values(self, args: Arrays, got: Arrays, errors: Errors) -> bool:
        """Whether a result is past the limit at other inputs than the special ones."""
        limit = self.rules.limit
        suspects = np.flatnonzero(errors.sizes > limit / 2)
        for start in range(0, len(suspects), SUSPECTS_AT_ONCE):
            some = suspects[start : start + SUSPECTS_AT_ONCE]
            places = errors.places[some]
            some = some[~self._is_special(pick(args, places), pick(got, places))]
            found = self.confirm(args, got, Errors(errors.places[some], errors.sizes[some]), limit)
            if found and found[0].error > limit:
                return True
        return False

    def _is_special(self, args: Arrays, got: Arrays) -> Array:
        """Where an argument or the exact result is zero, infinite or NaN, or is prescribed."""
        function = self.function
        evaluate = self.fast_results if self._wide else self.precise_results
        exact = evaluate(function.reference, args)[0]
        # An exact zero is an edge case only if it is all but met: step(1, 0.5) is none.
        is_zero = (exact.head == 0) & (exact.fraction == 0)
        special = ~np.isfinite(exact.head) | (is_zero & (abs(got[0]) <= self.scalar.finfo.eps))
        for arg in args:
            if arg.dtype.kind == "f":
                special |= ~np.isfinite(arg) | (arg == 0)
        return np.asarray(special | (function.prescribed(*args) if function.prescribed else False))

    def fast_results(self, reference: Reference, args: Arrays) -> tuple[Exact, ...]:
        return tuple(map(exact_of, self._widely(reference, args), self._results))

    def precise_results(self, reference: Reference, args: Arrays) -> tuple[Exact, ...]:
        from . import precise  # gmpy2 is slow to import, and listing cases does not need it.

        main = self.function.like or self.function.name
        name = main if reference is self.function.reference else reference.__name__
        return precise.results(name, args, self._given, self._results)

    def _widely(self, reference: Reference, args: Arrays) -> Arrays:
        return as_tuple(reference(*(arg.astype(self._wide) for arg in args), *self._given))

    def _not_rounded(self, args: Arrays, got: Arrays) -> Array:
        if self.function.levels_off and self._is_rightly_level(args[0], got[0]):
            return np.empty(0, np.intp)
        return self._differences(args, got)

    def _is_rightly_level(self, x: Array, got: Array) -> bool:
        """One result that is right at both ends of a monotonic stretch is right all along it.

        Most floats are tiny or huge, so most of a sweep is like that.
        """
        bits = bits_of(got)
        if bits[0] != bits[-1] or bits.min() != bits.max():
            return False
        ends = np.array([x.min(), x.max()])
        one_side = ends[0] > 0 or ends[1] < 0
        return one_side and not np.isnan(got[0]) and not len(self._differences((ends,), (got[:1],)))

    def _differences(self, args: Arrays, got: Arrays) -> Array:
        pairs = zip(self._widely(self.function.reference, args), got, strict=False)
        differs = (~same_bits(exact.astype(each.dtype), each) for exact, each in pairs)
        return np.flatnonzero(reduce(np.logical_or, differs))

    def _defined(self, args: Arrays) -> Array:
        defined = np.ones(len(args[0]), bool)
        if self.function.defined:
            defined &= self.function.defined(*args)
        for arg in args:
            if self.rules.finite_only:
                defined &= np.isfinite(arg)
            if self.rules.flushes and self.function.geometric:
                # There are too many ways to flush eight operands, or their differences.
                is_small = np.abs(arg) < self.scalar.finfo.tiny / self.scalar.finfo.eps
                defined &= (arg == 0) | ~is_small
        return defined

    def _measure(self, args: Arrays, got: Arrays, places: Array) -> list[Finding]:
        args, got = pick(args, places), pick(got, places)
        sizes = self._errors(args, got, self.precise_results)
        worst = np.argsort(-sizes, kind="stable")[:EXAMPLES]
        args, got = pick(args, worst), pick(got, worst)
        exacts = self.precise_results(self.function.reference, args)[: len(got)]
        expected = tuple(ulps.rounded(exact, self.rules) for exact in exacts)
        return _findings(sizes[worst], places[worst], args, got[: len(expected)], expected)

    def _errors(self, args: Arrays, got: Arrays, evaluate: Evaluate) -> Array:
        """Each result's error under the reading of the specification that suits it best."""
        function, rules = self.function, self.rules
        sizes = self._against(evaluate(function.reference, args), args, got)
        references = (
            function.reference,
            *function.also,
            *function.also_if_flushing * rules.flushes,
        )
        readings = itertools.product(self._flushings(args), references)
        for (applies, read), reference in itertools.islice(readings, 1, None):
            places = np.flatnonzero(applies & (sizes > min(rules.limit, ROUNDED)))
            if len(places):
                some = pick(read, places)
                other = self._against(evaluate(reference, some), some, pick(got, places))
                sizes[places] = np.minimum(sizes[places], other)
        return sizes

    def _flushings(self, args: Arrays) -> Iterator[tuple[Any, Arrays]]:
        """The arguments as they are, then each way to flush them, with where it applies."""
        options: list[list[tuple[Any, Array]]] = [[(True, arg)] for arg in args]
        for option, arg in zip(options, args, strict=True):
            if self.rules.flushes and (where := is_subnormal(arg)).any():
                option += [(where, np.where(where, zero, arg)) for zero in (0.0, -0.0)]
        for choice in itertools.product(*options):
            masks, read = zip(*choice, strict=True)
            yield np.logical_and.reduce(np.broadcast_arrays(*masks)), read

    def _against(self, exacts: tuple[Exact, ...], args: Arrays, got: Arrays) -> Array:
        function = self.function
        prescribed = np.asarray(function.prescribed(*args) if function.prescribed else False)
        sizes = [
            ulps.absolute_error(result, exact) / function.unit.size(*args)
            if function.unit
            else ulps.error(result, exact, self.rules, prescribed)
            for result, exact in zip(got, exacts, strict=False)
        ]
        allowance = function.allowance.size(*args) if function.allowance else 0
        return np.asarray(np.maximum(np.max(sizes, axis=0) - allowance, 0))


Judge = RealJudge | IntegerJudge


def screening_type(function: Function, scalar: Type) -> np.dtype[Any] | None:
    """The fast reference's type, or None if only the precise reference will do."""
    return fast.wider_type(scalar) if function.wide or scalar != DOUBLE else None


def severity(finding: Finding) -> float:
    return -finding.error


def _findings(sizes: Array, places: Array, *columns: Arrays) -> list[Finding]:
    return [
        Finding(float(size), int(places[i]), *(pick(arrays, i) for arrays in columns))
        for i, size in enumerate(sizes)
    ]
