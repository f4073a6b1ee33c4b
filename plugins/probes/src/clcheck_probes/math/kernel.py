"""A function on the device."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clcheck import Rig
from clcheck.kit.kernels import Expression, ExpressionBatch, ExpressionKernel
from clcheck.kit.types import Type

from .device import build_options, requirements
from .function import Function


def build(rig: Rig, function: Function, scalar: Type, widths: Sequence[int]) -> ExpressionKernel:
    """One program serves all of a function's types."""
    expressions = [
        expression(function, each, widths)
        for each in function.types
        if not any(need.missing(rig.device) for need in requirements(function, each))
    ]
    batch = ExpressionBatch(rig.cl, rig.device, expressions, build_options(function, rig.device))
    return batch.kernel(f"apply_{scalar}", function.name)


def expression(function: Function, scalar: Type, widths: Sequence[int]) -> Expression:
    operands, results = function.parameters(scalar), function.results(scalar)
    arguments = [*"abcd"[: len(operands)], *(["&s"] if len(results) > 1 else [])]
    call = f"r = {function.calls or function.name}({', '.join(arguments)})"
    statement = function.statement or call
    return Expression(f"apply_{scalar}", statement, operands, results, widths, scalar)


def read_macros(rig: Rig, function: Function) -> dict[str, int]:
    names = [name for name in function.given if name != "T"]
    if not names:
        return {}
    source = Path(__file__).with_name("macros.cl").read_text()
    indices, defines = np.arange(len(names), dtype=np.int32), {"MACROS": ", ".join(names)}
    values = rig.cl.run_kernel(source, indices, defines=defines)
    return dict(zip(names, values.tolist(), strict=True))
