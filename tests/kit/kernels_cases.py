"""A plugin that uses the kit's kernels. Its `wrong` cases must fail."""

from dataclasses import replace

import numpy as np
import pytest

from clcheck import CL, Family, expect_equal
from clcheck.kit.kernels import (
    ELEMENTS_PER_ITEM,
    Batch,
    Expression,
    ExpressionBatch,
    GroupLimits,
    GuardedBuffer,
    Operand,
    launch_or_skip,
)
from clcheck.kit.numerics import Rounding, convert, edge_values
from clcheck.kit.types import FLOAT

right, wrong, unmet = Family("kit.right"), Family("kit.wrong"), Family("kit.unmet")
COUNT = "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }"
NUMBERS = np.arange(2000, dtype=np.int32)
# Some CPUs hang the embedded driver on 512-bit vectors.
NARROW = (1, 2, 3, 4)


def clcheck_families():
    return [right, wrong, unmet]


def counter(rig, output):
    return rig.cl.kernel(rig.cl.build(COUNT), "count", output.handle)


def count_to_four(rig, items, expected=NUMBERS[:4]):
    output = GuardedBuffer.output(rig.cl, expected)
    launch_or_skip(rig.cl, counter(rig, output), items)
    output.expect(expected)


def of_ints(rig, statement, device=None, widths=NARROW):
    expression = Expression("test", statement, ["int"], ["int"], widths)
    return ExpressionBatch(rig.cl, device or rig.device, [expression]).kernel("test")


@right.case("written")
def written(rig):
    count_to_four(rig, 4)


@wrong.case("never_written")
def never_written(rig):
    count_to_four(rig, 3)


@wrong.case("overrun")
def overrun(rig):
    count_to_four(rig, 5)


@wrong.case("other_value")
def other_value(rig):
    count_to_four(rig, 4, np.int32([-(2**31), 1, 7, 3]))


@right.case("largest_group")
def largest_group(rig):
    limits = GroupLimits.of(rig.cl, counter(rig, GuardedBuffer(rig.cl, NUMBERS)))
    size = min(limits.total, limits.each[0])
    expected = np.arange(size, dtype=np.int32)
    output = GuardedBuffer.output(rig.cl, expected)
    launch_or_skip(rig.cl, counter(rig, output), size, [size])
    output.expect(expected)


@unmet.case("large_group")
def large_group(rig):
    kernel = counter(rig, GuardedBuffer(rig.cl, NUMBERS))
    size = GroupLimits.of(rig.cl, kernel).total + 1
    launch_or_skip(rig.cl, kernel, size, [size])


@unmet.case("large_buffer")
def large_buffer(rig):
    most = rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE]
    GuardedBuffer(rig.cl, np.broadcast_to(np.uint8(0), most))


def store_numbers(rig, broken):
    """Returns the number of programs that the kernels came from."""
    values = {f"k{i}": "nonsense" if i == broken else i for i in range(8)}
    source = "kernel void {}(global T *out) {{ *out = {}; }}"
    sources = {name: source.format(name, value) for name, value in values.items()}
    batch, programs = Batch(rig.cl, sources, prelude="#define T int"), set()
    for i, name in enumerate(batch.sources):
        with rig.subcase(name):
            output = GuardedBuffer.output(rig.cl, NUMBERS[i : i + 1])
            rig.cl.task(batch.kernel(name, output.handle))
            output.expect(NUMBERS[i : i + 1])
            programs.add(batch.program(name))
    return len(programs)


@right.case("one_build")
def one_build(rig):
    expect_equal(store_numbers(rig, broken=None), 1)


@wrong.case("one_bad_kernel")
def one_bad_kernel(rig):
    expect_equal(store_numbers(rig, broken=5), 3)  # a half, a quarter and an eighth


@right.case("conversions")
def conversions(rig):
    values = edge_values(FLOAT)
    values = values[(values == 0) | (abs(values) > 1e-30)]
    expressions = {
        mode: Expression(mode.name, f"r = convert_char$n_sat{mode.value}(a)", [FLOAT], ["char"])
        for mode in Rounding
    }
    batch = ExpressionBatch(rig.cl, rig.device, expressions.values())
    for mode, expression in expressions.items():
        with rig.subcase(expression.name):
            expected = convert(values, "char", mode, saturate=True)
            batch.kernel(expression.name).check([values], [expected])


@right.case("scalar_operand_and_two_results")
def scalar_operand_and_two_results(rig):
    operands = ["int", Operand("int", stays_scalar=True)]
    statement = "r = a + b;\ns = as_uint$n(a) * (uint)(sizeof b)"
    expression = Expression("test", statement, operands, ["int", "uint"], NARROW)
    kernel = ExpressionBatch(rig.cl, rig.device, [expression]).kernel("test")
    runs = NUMBERS // ELEMENTS_PER_ITEM
    for label in ("first", "again, after the first's buffers were released"):
        with rig.subcase(label):
            kernel.check([NUMBERS, runs], [NUMBERS + runs, np.uint32(4 * NUMBERS)])
    with pytest.raises(ValueError, match="equal runs"):
        kernel.check([NUMBERS, NUMBERS], [2 * NUMBERS, np.uint32(4 * NUMBERS)])


@right.case("named_like_a_built_in")
def named_like_a_built_in(rig):
    batch = ExpressionBatch(
        rig.cl, rig.device, [Expression("abs", "r = abs(a)", ["int"], ["uint"], [1])]
    )
    batch.kernel("abs").check([-NUMBERS], [np.uint32(NUMBERS)])


@right.case("small_device")
def small_device(rig):
    limits = {**rig.device.limits, CL.DEVICE_MAX_MEM_ALLOC_SIZE: 16384}
    kernel = of_ints(rig, "r = -a", replace(rig.device, limits=limits))
    expect_equal([len(part) for (part,) in kernel.parts([NUMBERS])], [768, 768, 464])
    kernel.check([NUMBERS], [-NUMBERS])


@right.case("our_mistakes")
def our_mistakes(rig):
    kernel = of_ints(rig, "r = -a")
    with pytest.raises(TypeError, match="int64"):
        kernel.run([np.int64(NUMBERS)])
    with pytest.raises(ValueError, match="one length"):
        kernel.check([NUMBERS], [NUMBERS[1:]])
    kernel.check([NUMBERS], [-NUMBERS])


@wrong.case("some_widths")
def some_widths(rig):
    of_ints(rig, "r = a == 1234 && N > 2 ? 0 : a").check([NUMBERS], [NUMBERS])


@wrong.case("skipped_store")
def skipped_store(rig):
    """The first run leaves the right values behind."""
    kernel = of_ints(rig, "r = a & 1; if (N == 2 && all_a[i] == 2) continue")
    kernel.check([NUMBERS & 1], [NUMBERS & 1])
    kernel.check([NUMBERS], [NUMBERS & 1])


@wrong.case("store_too_wide")
def store_too_wide(rig):
    of_ints(rig, "r = a; all_r[i + N] = 0", widths=[3]).run([NUMBERS])


@wrong.case("width_does_not_build")
def width_does_not_build(rig):
    of_ints(rig, "r = a; typedef char no[N == 3 ? -1 : 1]")
