"""The blocks of code that a row becomes: on run-time operands, on constants, and on both."""

from collections.abc import Iterator

import attrs
import numpy as np

from clcheck import Device
from clcheck.kit.numerics import bits_of
from clcheck.kit.types import Array
from clcheck_language.rows import source
from clcheck_language.rows.inputs import fixed_inputs
from clcheck_language.rows.row import Arrays, Row
from clcheck_language.rows.source import Block

_CANDIDATES = 64  # of which the constants are chosen
_SCALARS = 2  # how many sets of scalar constants a row gets


@attrs.frozen
class Folded:
    """A block in which some operands, or all, are literals. Its arrays are one work-item's."""

    width: int
    block: Block
    operands: Arrays
    expected: Array


@attrs.frozen
class Plan:
    """What the kernel has for one row.

    :param row: the row.
    :param from_memory: the block for each width, with run-time operands.
    :param folded: the blocks with constants, by the label of their sub-case.
    """

    row: Row
    from_memory: dict[int, Block]
    folded: dict[str, list[Folded]]

    @classmethod
    def of(cls, row: Row, device: Device, full: bool) -> "Plan":
        """The plan at one level. Both have the same constants, whatever the seed."""
        from_memory = {width: source.block(row, width) for width in row.run_time_widths(full)}
        folded: dict[str, list[Folded]] = {}
        for label, block in _folded(row, device) if row.has_constants(full) else ():
            folded.setdefault(label, []).append(block)
        return cls(row, from_memory, folded)

    @property
    def blocks(self) -> list[Block]:
        """All of them."""
        folded = (each.block for blocks in self.folded.values() for each in blocks)
        return [*self.from_memory.values(), *folded]


def _folded(row: Row, device: Device) -> Iterator[tuple[str, Folded]]:
    rng = np.random.default_rng(row.seed)
    inputs = fixed_inputs(row, full=False)
    some = rng.permutation(len(inputs[0]))[:_CANDIDATES]
    operands, expected = row.specified(tuple(each[some] for each in inputs), device)
    if not len(expected):
        return
    order = _varied_first(expected)
    has_vectors = any(each.width > 1 for each in row.types_at(1))
    everything = range(len(operands))
    forms = {f"{row.label}, constants": everything}
    if len(operands) > 1:
        # The optimiser cannot fold this away, so it rewrites it around the constant.
        alone = row.seed % len(operands)
        forms[f"{row.label}, one constant"] = everything[alone : alone + 1]
    for width in row.two_widths():
        is_scalar = width == 1 and not has_vectors
        for chosen in order[:_SCALARS, np.newaxis] if is_scalar else [np.resize(order, width)]:
            given = tuple(each[chosen] for each in operands)
            for label, places in forms.items():
                block = source.block(row, width, [(at, given[at].ravel()) for at in places])
                yield label, Folded(width, block, given, expected[chosen])


def _varied_first(results: Array) -> Array:
    """Indices that begin with two different results: a comparison is to be both true and false."""
    bits = bits_of(results).reshape(len(results), -1)
    other = np.argmax((bits != bits[0]).any(axis=1))
    return np.array(list(dict.fromkeys([0, int(other), *range(len(results))])))
