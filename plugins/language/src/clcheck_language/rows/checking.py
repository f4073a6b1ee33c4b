"""Builds a table, runs each of its rows, and holds the results against the row's model."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from clcheck import CLError, Failure, Handle, Rig, Skip, is_recorded
from clcheck.kit.kernels import GroupLimits, blame_a_part, most_elements
from clcheck.kit.types import Array
from clcheck_language.rows import source
from clcheck_language.rows.inputs import fixed_inputs, random_inputs
from clcheck_language.rows.mismatches import Mismatches
from clcheck_language.rows.plan import Folded, Plan
from clcheck_language.rows.row import Arrays, Row, Shortened
from clcheck_language.rows.source import Block

_GROUP_SIZE = 16
_STEP = 48 * _GROUP_SIZE  # So many elements make whole work-groups at every width.
_LONGEST = 80 * _STEP  # PoCL compiles a kernel anew for 65,535 work-items or more.
_SHORT = 2 * _STEP  # does for most tables; a race detector takes time for each byte of a buffer
_ALIGNMENT = 128  # that of long16
_OFFSET, _CHOICE = 4, 5  # the indices of the kernel's arguments
_LEAST_RANDOM = 64


def check(
    rig: Rig, rows: Iterable[Row], samples: int = 0, options: str = "", advice: str = ""
) -> None:
    """Check each row in a sub-case on run-time operands, and in others on constants.

    :param rig: the case's.
    :param rows: those that the device lacks something for are skipped.
    :param samples: how many random operands each row gets beyond the usual few.
    :param options: the build options.
    :param advice: if given, why a wrong result from a NaN is a warning.
    """
    plans = []
    for row in rows:
        if lack := row.missing(rig.device):
            with rig.subcase(row.label):
                raise Skip(lack)
        elif rig.full or row.quick is not Shortened.LEFT_OUT:
            plans.append(Plan.of(row, rig.device, rig.full))
    if plans:
        is_long = samples or any(plan.row.sweep for plan in plans)
        runner = _Runner(rig, _LONGEST if is_long else _SHORT, samples, options, advice)
        runner.build_and_check(plans)
        rig.measure("values", runner.values)


class _Runner:
    """The buffers of one case, and its kernel."""

    def __init__(self, rig: Rig, longest: int, samples: int, options: str, advice: str) -> None:
        self.values = 0  # how many have been compared
        self._rig, self._cl = rig, rig.cl
        self._samples, self._options, self._advice = samples, options, advice
        # Room for three operands and six widths of results, of eight bytes each.
        room = most_elements(rig.device, 8, 8, 8, 6 * 8) - _STEP
        self._longest = min(longest, max(room // _STEP, 1) * _STEP)
        self._inputs = [rig.cl.buffer(np.zeros(8 * self._longest, np.uint8)) for _ in range(3)]
        self._host = np.zeros(6 * 8 * self._longest, np.uint8)
        self._output = rig.cl.buffer(self._host)
        self._kernel: Handle
        self._local: list[int]
        self._choices: dict[Block, int]

    def build_and_check(self, plans: Sequence[Plan]) -> None:
        """A table that the driver refuses is halved, until the rows to blame stand alone."""
        try:
            self._build(plans)
        except CLError as refusal:
            if len(plans) > 1:
                halves = plans[: len(plans) // 2], plans[len(plans) // 2 :]
                with self._rig.subcase("all rows"):
                    blame_a_part(refusal, halves, self._build)
                for half in halves:
                    self.build_and_check(half)
                return
            row = plans[0].row
            with self._rig.subcase(row.label, source.statement(row, row.widths[0])):
                raise Failure(
                    f"does not build: {refusal}", symptoms=["does not build"], harm=refusal.harm
                ) from None
            return
        for plan in plans:
            with self._rig.subcase(plan.row.label):
                self._check_from_memory(plan)
            for label, blocks in plan.folded.items():
                with self._rig.subcase(label):
                    self._check_folded(plan.row, blocks)

    def _build(self, plans: Sequence[Plan]) -> None:
        self._build_blocks([block for plan in plans for block in plan.blocks])

    def _build_blocks(self, blocks: Sequence[Block]) -> None:
        text, self._choices = source.kernel(blocks)
        program = self._cl.build(text, self._options, cache=False)
        self._kernel = self._cl.kernel(program, "rows", *self._inputs, self._output)
        fits = GroupLimits.of(self._cl, self._kernel).allow([_GROUP_SIZE])
        self._local = [_GROUP_SIZE if fits else 1]

    def _check_from_memory(self, plan: Plan) -> None:
        mismatches = Mismatches(plan.row)
        for given, widths in self._operands(plan):
            operands, expected = plan.row.specified(given, self._rig.device)
            if not len(expected):
                continue
            step = int(np.lcm.reduce(widths)) * _GROUP_SIZE
            length = -(-len(expected) // step) * step
            repeated = tuple(_padded(each, length) for each in operands)
            padded = _padded(expected, length)
            launches = {plan.from_memory[width]: length // width for width in widths}
            self.values += len(widths) * expected.size
            for width, got in zip(widths, self._run(launches, repeated, padded), strict=True):
                mismatches.compare(plan.from_memory[width], width, repeated, got, padded)
        self._report(plan.row, mismatches)

    def _report(self, row: Row, mismatches: Mismatches) -> None:
        try:
            mismatches.report(self._rig, self._advice)
        except Failure:
            if is_recorded():
                self._show_alone(row, *mismatches.first_call)
            raise

    def _show_alone(self, row: Row, block: Block, width: int, vectors: Sequence[Array]) -> None:
        """For `clcheck repro`: one call's operands, with the table and then without the rest."""
        *operands, expected = (_padded(each, width * _GROUP_SIZE) for each in vectors)
        for is_alone in (False, True):
            if is_alone:
                self._build_blocks([block])
            (got,) = self._run({block: _GROUP_SIZE}, tuple(operands), expected)
            Mismatches(row).compare(block, width, tuple(operands), got, expected)

    def _check_folded(self, row: Row, blocks: Sequence[Folded]) -> None:
        mismatches = Mismatches(row)
        for each in blocks:
            # Every work-item of one group computes the same.
            length = each.width * _GROUP_SIZE
            operands = tuple(_padded(values, length) for values in each.operands)
            expected = _padded(each.expected, length)
            (got,) = self._run({each.block: _GROUP_SIZE}, operands, expected)
            self.values += each.expected.size
            mismatches.compare(each.block, each.width, operands, got, expected)
        self._report(row, mismatches)

    def _operands(self, plan: Plan) -> Iterator[tuple[Arrays, list[int]]]:
        """Parts that the buffers have room for, each with the widths to evaluate it at."""
        rig, row, widths = self._rig, plan.row, list(plan.from_memory)
        longest = self._longest // max(each.padded_width for each in row.types_at(1))

        def parts(operands: Arrays, widths: list[int]) -> Iterator[tuple[Arrays, list[int]]]:
            for start in range(0, len(operands[0]), longest):
                yield tuple(each[start : start + longest] for each in operands), widths

        usual = fixed_inputs(row, rig.full)
        if row.takes_any_operands:
            pairs = zip(usual, random_inputs(rig, row, _LEAST_RANDOM), strict=True)
            usual = tuple(np.concatenate(pair) for pair in pairs)
        yield from parts(usual, widths)
        if row.sweep:  # The widest takes the fewest work-items, which matters to an interpreter.
            yield from parts(row.sweep, widths if rig.full else widths[-1:])
        for start in range(0, self._samples, longest):
            yield random_inputs(rig, row, min(longest, self._samples - start)), widths

    def _run(self, launches: dict[Block, int], operands: Arrays, expected: Array) -> list[Array]:
        """Launch each block with so many work-items, and return the results of each."""
        cl, size = self._cl, expected.nbytes
        pitch = -(-size // _ALIGNMENT) * _ALIGNMENT
        planes = self._host[: len(launches) * pitch].reshape(len(launches), pitch)
        # With every bit wrong, a result that is never written cannot pass.
        planes[:, :size] = np.invert(expected.reshape(-1).view(np.uint8))
        cl.write(self._output, planes)
        for buffer, values in zip(self._inputs, operands, strict=False):
            cl.write(buffer, values)
        for plane, (block, items) in enumerate(launches.items()):
            for index, value in ((_OFFSET, plane * pitch), (_CHOICE, self._choices[block])):
                cl.call.clSetKernelArg(self._kernel, index, 4, np.uint32(value).tobytes())
            cl.launch(self._kernel, items, self._local)
        read = cl.call.clEnqueueReadBuffer
        read(cl.queue, self._output, True, 0, planes.nbytes, planes, 0, None, None)
        return [plane[:size].view(expected.dtype).reshape(expected.shape) for plane in planes]


def _padded(values: Array, length: int) -> Array:
    return values if len(values) == length else np.resize(values, (length, *values.shape[1:]))
