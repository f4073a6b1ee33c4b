"""Building and running kernels: many to a build, at every width, guarded, and within limits."""

from clcheck.kit.kernels.batch import Batch, blame_a_part
from clcheck.kit.kernels.expressions import (
    ELEMENTS_PER_GROUP,
    ELEMENTS_PER_ITEM,
    ExpressionBatch,
    ExpressionKernel,
)
from clcheck.kit.kernels.guarded import GUARD_BYTES, GuardedBuffer
from clcheck.kit.kernels.limits import GroupLimits, launch_or_skip, most_elements
from clcheck.kit.kernels.source import Expression, Operand
from clcheck.kit.witness import witness_printed

__all__ = [
    "ELEMENTS_PER_GROUP",
    "ELEMENTS_PER_ITEM",
    "GUARD_BYTES",
    "Batch",
    "Expression",
    "ExpressionBatch",
    "ExpressionKernel",
    "GroupLimits",
    "GuardedBuffer",
    "Operand",
    "blame_a_part",
    "launch_or_skip",
    "most_elements",
    "witness_printed",
]
