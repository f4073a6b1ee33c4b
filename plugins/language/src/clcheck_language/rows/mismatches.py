"""What a row got wrong, in words and as symptoms."""

import numpy as np

from clcheck import Failure, Harm, Mismatch, Rig
from clcheck.kit.numerics import bits_of, expect_same_bits
from clcheck.kit.types import Array
from clcheck_language.rows import source
from clcheck_language.rows.row import Arrays, Row

_AT_NAN = " at NaN"


class Mismatches:
    """Those of one sub-case.

    A symptom tells scalars from vectors, and NaN from other operands. It names no width, since
    the levels have different ones.
    """

    def __init__(self, row: Row) -> None:
        self._row = row
        self._types: dict[str, None] = {}
        self._examples: dict[str, str] = {}  # the first for each symptom
        self.first_call: tuple[source.Block, int, list[Array]]  # its operands and right result
        self._only_special = True  # each mismatch has a zero, an infinity or a NaN for an operand

    def compare(
        self, block: source.Block, width: int, operands: Arrays, got: Array, expected: Array
    ) -> None:
        """Note the mismatches of one launch."""
        if np.array_equal(bits_of(got), bits_of(expected)):
            expect_same_bits(got[:1], expected[:1])  # so that the case has counted a check
            return
        types = self._row.types_at(width)
        shape = "vectors" if any(each.width > 1 for each in types) else "scalars"
        has_nan, is_special = np.zeros((2, len(got)), bool)
        for each in operands:
            if each.ndim == 1 and not self._row.only_moves:
                has_nan |= np.isnan(each)
                is_special |= ~np.isfinite(each) | ((each == 0) & (each.dtype.kind == "f"))
        for symptom, chosen in ((shape, ~has_nan), (shape + _AT_NAN, has_nan)):
            try:
                if chosen.any():
                    expect_same_bits(got[chosen], expected[chosen])
            except Mismatch as mismatch:
                rows = np.argwhere(mismatch.wrong)[:, 0]
                self._only_special &= bool(is_special[chosen][rows].all())
                first = rows[0]
                if not self._examples:
                    start = np.flatnonzero(chosen)[first] // width * width
                    vectors = [each[start:][:width] for each in (*operands, expected)]
                    self.first_call = block, width, vectors
                named = zip(types, source.NAMES, operands, strict=False)
                given = ", ".join(
                    f"{t} {name} has {each[chosen][first]}" for t, name, each in named
                )
                statement = source.statement(self._row, width)
                self._examples.setdefault(symptom, f"{mismatch}\nfrom `{statement}`, where {given}")
                self._types[str(max(types, key=lambda each: each.width))] = None

    def report(self, rig: Rig, advice: str) -> None:
        """Raise one failure for all that were noted; with advice, those at NaN only warn."""
        if not self._examples:
            return
        example = next(iter(self._examples.values()))
        message = f"wrong for {', '.join(self._types)}\n{example}"
        if not (advice and all(symptom.endswith(_AT_NAN) for symptom in self._examples)):
            harm = Harm.SPECIAL if self._only_special else None
            raise Failure(message, symptoms=list(self._examples), harm=harm)
        rig.warn(f"{self._row.label} ({advice}): {message}")
