"""The running verdict on one function, width by width, in a fixed amount of memory."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import attrs
import numpy as np

from clcheck.kit.numerics import bits_of

from .arrays import Arrays, pick
from .function import UNLIMITED, Function
from .judge import EXAMPLES, Errors, Finding, Judge, severity

# Results that are correctly rounded cannot fail. They are measured only for the sake of a worst
# error below half an ulp, and only among the first so many.
THOROUGH_SAMPLES = 2**15


@attrs.define
class Score:
    """How one vector width has done so far."""

    judge: Judge
    samples: int = 0
    estimated_wrong: int = 0
    """Results past the limit by the fast reference's estimate."""
    findings: list[Finding] = attrs.Factory(list)
    """The worst, first."""
    vectors: Arrays = ()
    """The whole arguments of the call that gave the worst: some faults depend on other lanes."""

    @property
    def worst(self) -> float:
        return self.findings[0].error if self.findings else -1.0

    @property
    def limit(self) -> float:
        return self.judge.rules.limit

    @property
    def failed(self) -> bool:
        return self.worst > self.limit


@attrs.frozen
class _Judged:
    """What the width before gave for a block, and what was made of it."""

    got: Arrays
    errors: Errors
    found: list[Finding]
    worst_before: float


class Tally:
    def __init__(self, function: Function, judges: Mapping[int, Judge]) -> None:
        self.function = function
        self.scores = {width: Score(judge) for width, judge in judges.items()}
        self.fails_at_ordinary_values = False

    def add(self, args: Arrays, results: Mapping[int, Arrays]) -> None:
        """Judge a block's results. Widths mostly agree, so only what differs is judged again."""
        last: _Judged | None = None
        for width, score in self.scores.items():
            judge, inputs, got = score.judge, args, results[width]
            if self.function.geometric:
                inputs, got, last = _components(args, width), _components(got, width), None
            thorough = max(THOROUGH_SAMPLES - score.samples, 0)
            if last is None:
                errors = judge.screen(inputs, got, thorough)
            else:
                errors = _revised(judge, inputs, got, last.got, last.errors)
            if last and errors is last.errors and score.worst == last.worst_before:
                found = last.found
            else:
                found = judge.confirm(inputs, got, errors, score.worst)
            last = _Judged(got, errors, found, score.worst)
            if found and found[0].error > score.worst:
                start = found[0].place // width * width
                score.vectors = pick(args, np.arange(start, start + width))
            score.samples += len(got[0])
            score.estimated_wrong += int(np.count_nonzero(errors.sizes > score.limit))
            score.findings = _distinct(sorted(score.findings + found, key=severity))
            if score.failed and not self.fails_at_ordinary_values:
                self.fails_at_ordinary_values = judge.fails_at_ordinary_values(inputs, got, errors)

    def closest(self) -> tuple[int, Score]:
        """The width that comes closest to its limit, or goes furthest past it."""
        return max(self.scores.items(), key=lambda item: item[1].worst / (item[1].limit or 1))

    def failure(self) -> str:
        """What went wrong; empty if nothing did."""
        failed = {width: score for width, score in self.scores.items() if score.failed}
        if not failed:
            return ""
        widths_by_line: dict[str, list[int]] = {}
        for width, score in failed.items():
            for finding in score.findings:
                if finding.error > score.limit:
                    line = self._explain(finding, score, width)
                    widths_by_line.setdefault(line, []).append(width)
        score = max(failed.values(), key=lambda score: score.estimated_wrong)
        headline = (
            f"{self.function.name} is wrong at {_widths(list(failed))}, "
            f"for about {max(score.estimated_wrong, 1)} of {score.samples} inputs"
        )
        lines = [f"{line} [{_widths(widths)}]" for line, widths in widths_by_line.items()]
        del lines[2 * EXAMPLES :]
        if min(failed) > 1 and not self.function.geometric:
            vectors = zip(failed[min(failed)].vectors, self.function.uniforms, strict=True)
            call = self._call(vector[:1] if uniform else vector for vector, uniform in vectors)
            lines.append(f"The first came from {call}")
        return "\n".join([headline, *lines])

    def symptoms(self) -> list[str]:
        """For baselines. The worst input and the share of wrong ones would vary with the seed."""
        return [f"width {width}" for width, score in self.scores.items() if score.failed]

    def call(self, args: tuple[Any, ...], width: int) -> str:
        size = width if self.function.geometric else 1
        return self._call(args[at : at + size] for at in range(0, len(args), size))

    def _call(self, vectors: Iterable[Any]) -> str:
        return f"{self.function.calls or self.function.name}({', '.join(map(_show, vectors))})"

    def _explain(self, finding: Finding, score: Score, width: int) -> str:
        call = self.call(finding.args, width)
        line = f"{call}: expected {_show(finding.expected)}, got {_show(finding.got)}"
        if finding.error >= UNLIMITED or score.limit == 0:
            return line
        if self.function.unit:
            return f"{line}: an absolute error of {finding.error / score.limit:.6g} times the limit"
        if score.judge.rules.exact:
            return f"{line}: not correctly rounded"
        unit = self.function.error_unit
        return f"{line}: {finding.error:.6g} {unit}, and the limit is {score.limit:g}"


def _components(arrays: Arrays, width: int) -> Arrays:
    return tuple(array[lane::width] for array in arrays for lane in range(width))


def _revised(judge: Judge, args: Arrays, got: Arrays, before: Arrays, errors: Errors) -> Errors:
    """The errors of `got`, from those of the results `before`."""
    changed = reduce(np.logical_or, map(np.not_equal, map(bits_of, got), map(bits_of, before)))
    places = np.flatnonzero(changed)
    if not len(places):
        return errors
    kept = ~changed[errors.places]
    new = judge.screen(pick(args, places), pick(got, places), 0)
    return Errors(
        np.concatenate([errors.places[kept], places[new.places]]),
        np.concatenate([errors.sizes[kept], new.sizes]),
    )


def _distinct(findings: list[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(_show(finding.args), finding)
    return list(first.values())[:EXAMPLES]


def _widths(widths: list[int]) -> str:
    return f"width{'s' * (len(widths) > 1)} {', '.join(map(str, widths))}"


def _show(values: Iterable[Any]) -> str:
    """Reals as hexadecimal literals, which are exact and can be pasted into a kernel."""
    texts = []
    for value in values:
        text = float(value).hex() if isinstance(value, np.floating) else str(value)
        digits, p, exponent = text.partition("p")
        texts.append(digits.rstrip("0").rstrip(".") + p + exponent if p else text)
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
