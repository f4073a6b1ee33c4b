"""Expressions on the device: building their kernels, and running them on arrays."""

from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from clcheck.cl.calls import CLError, Handle
from clcheck.cl.device import Device
from clcheck.kit.compare import Mismatch, expect_same_bits, same_bits
from clcheck.kit.context import Context
from clcheck.kit.kernels.batch import Batch
from clcheck.kit.kernels.guarded import Compare, GuardedBuffer, blank_for, expect_written
from clcheck.kit.kernels.limits import GroupLimits, most_elements
from clcheck.kit.kernels.source import Expression, cl_file, kernel_name
from clcheck.kit.types import Array
from clcheck.outcomes import Failure

ELEMENTS_PER_ITEM = 48
"""What one work-item evaluates: the least number that every width divides."""
_GROUP_SIZE = 16
ELEMENTS_PER_GROUP = ELEMENTS_PER_ITEM * _GROUP_SIZE
"""Operands are padded to a multiple of this, by repeating them."""
_FILL = 0xA5  # Each byte of a result that has yet to be written for the first time.

Arrays = tuple[Array, ...]


class ExpressionBatch:
    """Expressions that are built as one program, like the kernels of a `Batch`.

        batch = ExpressionBatch(rig.cl, rig.device, expressions)
        for expression in expressions:
            with rig.subcase(expression.name):
                batch.kernel(expression.name).check([values], [expected])

    :param cl: the context to build in.
    :param device: its device, which must meet the `needs` of each expression.
    :param expressions: each with a name of its own.
    :param options: the build options.
    """

    def __init__(
        self, cl: Context, device: Device, expressions: Iterable[Expression], options: str = ""
    ) -> None:
        self._cl, self._device, self._options = cl, device, options
        self._expressions: dict[str, Expression] = {}
        for expression in expressions:
            if self._expressions.setdefault(expression.name, expression) != expression:
                raise ValueError(f"two expressions have the name {expression.name}")
        self._batch = self._batch_of(self._expressions.values())

    def kernel(self, name: str, what: str = "") -> "ExpressionKernel":
        """One expression's kernel. If it does not build, the failure names the widths to blame.

        :param name: the expression's name.
        :param what: stands for it in messages, if not its name.
        """
        expression, what = self._expressions[name], what or name
        try:
            program = self._batch.program(kernel_name(name))
        except CLError as refusal:
            widths = self._refused_widths(expression) or expression.widths
            raise Failure(
                f"{what} does not build at width {', '.join(map(str, widths))}: {refusal}",
                symptoms=[f"width {width} does not build" for width in widths],
                harm=refusal.harm,
            ) from None
        handle = self._cl.kernel(program, kernel_name(name))
        return ExpressionKernel(self._cl, self._device, expression, handle, what)

    def _batch_of(self, expressions: Iterable[Expression]) -> Batch:
        sources = {kernel_name(each.name): each.source for each in expressions}
        return Batch(self._cl, sources, prelude=cl_file("prelude.cl"), options=self._options)

    def _refused_widths(self, expression: Expression) -> Sequence[int]:
        refused = []
        for width in expression.widths:
            alone = self._batch_of([attrs.evolve(expression, widths=[width])])
            try:
                alone.program(kernel_name(expression.name))
            except CLError:
                refused.append(width)
        return refused


class ExpressionKernel:
    """An expression that is ready to run. `ExpressionBatch.kernel` makes one."""

    def __init__(
        self, cl: Context, device: Device, expression: Expression, handle: Handle, what: str
    ) -> None:
        self._cl, self._expression, self._handle, self._what = cl, expression, handle, what
        self._local = [_GROUP_SIZE if GroupLimits.of(cl, handle).allow([_GROUP_SIZE]) else 1]
        sizes = [operand.type.size for operand in expression.operands]
        sizes += [result.size * len(expression.widths) for result in expression.results]
        groups = max(most_elements(device, *sizes) // ELEMENTS_PER_GROUP, 1)
        self._longest = groups * ELEMENTS_PER_GROUP
        self._length = 0  # of the buffers, in elements
        self._inputs: list[Handle] = []
        self._outputs: list[GuardedBuffer] = []  # each with a row for each width

    def parts(self, arrays: Sequence[Array]) -> Iterator[Arrays]:
        """The arrays, in pieces that the device has room for.

        :param arrays: of one length.
        """
        for start in range(0, len(arrays[0]), self._longest):
            yield tuple(array[start : start + self._longest] for array in arrays)

    def run(self, operands: Sequence[Array], expected: Sequence[Array] = ()) -> dict[int, Arrays]:
        """The results at each width, in arrays that the next run reuses. An overrun fails the case.

        :param operands: an array for each operand, no longer than `parts` makes them.
        :param expected: an array for each result, if they are known. The outputs are then made
            unlike these first. Otherwise what the kernel does not write keeps its last value.
        """
        cl, expression = self._cl, self._expression
        count = _common_length(operands, [each.type.dtype for each in expression.operands])
        length = -(-count // ELEMENTS_PER_GROUP) * ELEMENTS_PER_GROUP
        # The buffers may have gone with the sub-case in which they were made.
        if length != self._length or self._inputs[0].released:
            self._allocate(length)
        for buffer, operand in zip(self._inputs, operands, strict=True):
            cl.write(buffer, _padded(operand, length))
        for output, values in zip(self._outputs, expected, strict=False):
            output.write(_padded(blank_for(values), length))
        with cl.call.scope():
            cl.launch(self._handle, length // ELEMENTS_PER_ITEM, self._local)
            results = [output.read(f"the output of {self._what}") for output in self._outputs]
        return {
            width: tuple(result[row, :count] for result in results)
            for row, width in enumerate(expression.widths)
        }

    def check(
        self,
        operands: Sequence[Array],
        expected: Sequence[Array],
        compare: Compare = expect_same_bits,
    ) -> None:
        """Check the results at every width. A failure's symptoms are the widths that are wrong.

        :param operands: an array for each operand, of any one length.
        :param expected: an array for each result.
        :param compare: such as `expect_equal`; it is given what came, what was expected, and a
            text with which to begin its `Mismatch`.
        """
        types = [*(each.type for each in self._expression.operands), *self._expression.results]
        _common_length([*operands, *expected], [each.dtype for each in types])
        for operand, values in zip(self._expression.operands, operands, strict=True):
            if operand.stays_scalar and not _comes_in_runs(values):
                raise ValueError(f"a scalar operand needs equal runs of {ELEMENTS_PER_ITEM} values")
        wrong: dict[int, str] = {}
        for part in self.parts([*operands, *expected]):
            given, wanted = part[: len(operands)], part[len(operands) :]
            for width, results in self.run(given, wanted).items():
                try:
                    for got, values in zip(results, wanted, strict=True):
                        expect_written(got, values, f"width {width}", compare)
                except Mismatch as mismatch:
                    first = ", ".join(str(each[np.argmax(mismatch.wrong)]) for each in given)
                    wrong.setdefault(width, f"{mismatch}\nthe first came from ({first})")
        if wrong:
            widths = sorted(wrong)
            headline = f"{self._what} is wrong at width {', '.join(map(str, widths))}"
            symptoms = [f"width {width}" for width in widths]
            raise Failure(f"{headline}\n{wrong[widths[0]]}", symptoms=symptoms)

    def _allocate(self, length: int) -> None:
        cl, expression = self._cl, self._expression
        for handle in (*self._inputs, *(output.handle for output in self._outputs)):
            cl.call.release(handle)
        shape = len(expression.widths), length
        self._inputs = [cl.buffer(np.zeros(length, o.type.dtype)) for o in expression.operands]
        self._outputs = [GuardedBuffer(cl, _filled(shape, r.dtype)) for r in expression.results]
        self._length = length
        handles = [*self._inputs, *(output.handle for output in self._outputs)]
        cl.set_arguments(self._handle, *handles, np.uint32(ELEMENTS_PER_ITEM))


def _common_length(arrays: Sequence[Array], dtypes: Sequence[object]) -> int:
    """Anything but what the expression declares would be blamed on the driver, so it is refused."""
    given = [array.dtype for array in arrays]
    if given != list(dtypes):
        raise TypeError(f"expected arrays of {list(map(str, dtypes))}, not {list(map(str, given))}")
    shapes = [array.shape for array in arrays]
    if len(set(shapes)) > 1 or len(shapes[0]) != 1 or not arrays[0].size:
        raise ValueError(f"expected flat arrays of one length above 0, not the shapes {shapes}")
    return len(arrays[0])


def _comes_in_runs(values: Array) -> bool:
    firsts = values[::ELEMENTS_PER_ITEM].repeat(ELEMENTS_PER_ITEM)
    return bool(same_bits(values, firsts[: len(values)]).all())


def _padded(values: Array, length: int) -> Array:
    return values if len(values) == length else np.resize(values, length)


def _filled(shape: tuple[int, int], dtype: np.dtype[np.generic]) -> Array:
    values = np.empty(shape, dtype)
    values.view(np.uint8).fill(_FILL)
    return values
