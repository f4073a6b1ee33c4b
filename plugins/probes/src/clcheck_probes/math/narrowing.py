"""For `clcheck repro`: shows a failure again with one call, and finds the range that is allowed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clcheck import Rig, witness
from clcheck.kit.kernels import ExpressionBatch, ExpressionKernel
from clcheck.kit.types import Array, Type

from .arrays import Arrays
from .device import build_options
from .judge import Finding, Judge
from .kernel import expression
from .tally import Tally


def show_one_call(rig: Rig, scalar: Type, tally: Tally, kernel: ExpressionKernel) -> None:
    """With the case's own kernel, and then with one for this width alone, if that fails too."""
    function = tally.function
    width, score = next(item for item in tally.scores.items() if item[1].failed)
    finding = score.findings[0]
    operands = _operands(finding, width) if function.geometric else score.vectors
    lane = 0 if function.geometric else finding.place % width
    one = expression(function, scalar, [width])
    alone = ExpressionBatch(rig.cl, rig.device, [one], build_options(function, rig.device))
    for each in (kernel, alone.kernel(one.name)):
        results = each.run(operands)[width]
        for number in range(len(finding.expected)):
            got, at = (results[0], number) if function.geometric else (results[number], lane)
            is_right = _judge_of(score.judge, finding, number)
            if not is_right(got[at]):
                ideal = got.dtype.type(finding.expected[number])
                ends = [_last_right(ideal, step, is_right) for step in (-1, 1)]
                witness(got, at, *ends, signed_zero=ideal == 0 and not is_right(-ideal))
                break


def _operands(finding: Finding, width: int) -> Arrays:
    return tuple(np.array(finding.args).reshape(-1, width))


def _judge_of(judge: Judge, finding: Finding, number: int) -> Callable[[Any], bool]:
    """Whether a value is right for one of a call's results, if the others are ideal."""
    args = tuple(np.array([each]) for each in finding.args)

    def is_right(value: Any) -> bool:
        results = [*finding.expected[:number], value, *finding.expected[number + 1 :]]
        got = tuple(np.array([x], type(like)) for x, like in zip(results, finding.got, strict=True))
        found = judge.confirm(args, got, judge.screen(args, got, 1), -1.0)
        return not found or found[0].error <= judge.rules.limit

    return is_right


def _last_right(ideal: Any, step: int, is_right: Callable[[Any], bool]) -> Any:
    """The end of the run of right values that the ideal one is in, by bisection."""
    if not np.issubdtype(ideal.dtype, np.floating) or np.isnan(ideal):
        return ideal
    good, bad = _rank(ideal), _rank(ideal.dtype.type(step * np.inf)) + step
    while abs(bad - good) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if is_right(_of_rank(middle, ideal)) else (good, middle)
    return ideal if good == _rank(ideal) else _of_rank(good, ideal)


def _rank(value: Any) -> int:
    """Its place among all floats of its type, counted from zero."""
    size = int(np.abs(value).view(f"u{value.itemsize}"))
    return -size if np.signbit(value) else size


def _of_rank(rank: int, like: Any) -> Any:
    size: Array = np.array(abs(rank), f"u{like.itemsize}").view(like.dtype)
    return (-size if rank < 0 else size)[()]
