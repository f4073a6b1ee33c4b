"""A row of a table: a statement, its types, and what it must give."""

import enum
import zlib
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from clcheck import CL, Device
from clcheck.kit.numerics import is_subnormal
from clcheck.kit.types import WIDTHS, Array, Type, is_embedded

VECTOR_WIDTHS = WIDTHS[1:]
Arrays = tuple[Array, ...]


class Shortened(enum.Enum):
    """What the quick level keeps of a row, since each width costs compile time."""

    NOT = "every width"
    TWO_WIDTHS = "the scalar and one vector width"
    ONE_WIDTH = "one width, and no constant operands"
    LEFT_OUT = "nothing; and the full level has no constant operands"


@attrs.frozen
class Row:
    """A statement that sets `result` from the operands `a`, `b` and `c`.

    :param label: its sub-case. A scalar's and a vector's row may share one.
    :param statement: OpenCL C, in which `$T` is the type of `a`, `$U` the unsigned type of that
        size, `$R` the type of `result`, and `$n` the suffix of the width.
    :param operands: their types.
    :param result: its type.
    :param model: gives the results from an array for each operand, masked where they are
        undefined. The array of a vector type has a column for each component.
    :param widths: scalar types are widened to each of these. A row with vector types has only 1.
    :param inputs: the operands, if the types' edge values will not do.
    :param sweep: very many more, which the quick level evaluates at one width only.
    :param takes_any_operands: it gets some random ones too.
    :param quick: what the quick level keeps.
    :param only_moves: it does not compute with floats, so none may be flushed or lost.
    :param rounds: its result depends on the default rounding mode.
    :param uses: other types that the statement has, and a device may lack.
    """

    label: str
    statement: str
    operands: Sequence[Type]
    result: Type
    model: Callable[..., Array]
    widths: Sequence[int] = WIDTHS
    inputs: Arrays | None = None
    sweep: Arrays | None = None
    takes_any_operands: bool = True
    quick: Shortened = Shortened.NOT
    only_moves: bool = False
    rounds: bool = False
    uses: Sequence[Type] = ()

    @property
    def seed(self) -> int:
        """For choices that must be the same in every run, but should differ between rows."""
        return zlib.crc32(f"{self.label} {list(self.operands)} {self.result}".encode())

    def types_at(self, width: int) -> list[Type]:
        """Those of the operands, and last that of the result."""
        return [each.vector(each.width * width) for each in (*self.operands, self.result)]

    def run_time_widths(self, full: bool) -> Sequence[int]:
        """Where it is evaluated on operands from memory."""
        if full or self.quick is Shortened.NOT:
            return self.widths
        if self.quick is Shortened.TWO_WIDTHS:
            return self.two_widths()
        return [self.widths[self.seed % len(self.widths)]]

    def two_widths(self) -> list[int]:
        """The scalar and one vector width, as far as it has them. Constants have only these."""
        vectors = [width for width in self.widths if width > 1]
        scalar = [width for width in self.widths if width == 1]
        return [*scalar, vectors[self.seed % len(vectors)]] if vectors else scalar

    def has_constants(self, full: bool) -> bool:
        """Whether it is evaluated on literals too."""
        return self.quick in (Shortened.NOT, Shortened.TWO_WIDTHS) or (
            full and self.quick is Shortened.ONE_WIDTH
        )

    def missing(self, device: Device) -> str:
        """What the device lacks for this row, if anything."""
        for each in (*self.operands, self.result, *self.uses):
            for need in each.needs:
                if lack := need.missing(device):
                    return lack
        if self.rounds and not self.result.fp_config(device) & CL.FP_ROUND_TO_NEAREST:
            return f"needs CL_FP_ROUND_TO_NEAREST for {self.result.element}"
        return ""

    def specified(self, operands: Arrays, device: Device) -> tuple[Arrays, Array]:
        """The operands for which this device has only one right result, and those results."""
        with np.errstate(all="ignore"):
            answer = self.model(*operands)
            expected = np.ma.getdata(answer)
            open_ones = [np.ma.getmaskarray(answer)] if np.ma.is_masked(answer) else []
            if not self.only_moves:
                open_ones += self._leeway(operands, expected, device)
        if not open_ones:
            return operands, expected
        kept = np.flatnonzero(~np.any([_in_any_component(each) for each in open_ones], axis=0))
        return tuple(each[kept] for each in operands), expected[kept]

    def _leeway(self, operands: Arrays, expected: Array, device: Device) -> list[Array]:
        """Where a device with less than IEEE 754 may differ."""
        masks = []
        for type, values in zip(self.types_at(1), (*operands, expected), strict=True):
            if type.is_float and not type.fp_config(device) & CL.FP_DENORM:
                masks.append(is_subnormal(values))
            if type.is_float and not type.fp_config(device) & CL.FP_INF_NAN:
                masks.append(~np.isfinite(values))
        if self.result.is_float and not self.result.fp_config(device) & CL.FP_DENORM:
            # Such a result may have been subnormal before it was rounded.
            is_tiny = _in_any_component(np.abs(expected) <= self.result.finfo.tiny)
            has_zero = np.any([(each == 0).reshape(len(each), -1).all(1) for each in operands], 0)
            masks.append(is_tiny & ~has_zero)
        if self.result.is_float and is_embedded(device):
            masks.append((expected == 0) & np.signbit(expected))
        return masks


def undefined_where(mask: Array, results: Array) -> Array:
    """A model's results, of which those under the mask are not to be computed on the device."""
    return np.ma.masked_array(results, mask)  # type: ignore[no-untyped-call, unused-ignore]


def _in_any_component(mask: Array) -> Array:
    return mask if mask.ndim == 1 else np.asarray(mask.any(axis=1))
