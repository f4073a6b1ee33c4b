"""Runs generated kernels at each kind of local size, and holds them against the host."""

import math
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from clcheck import CL, Failure, Local, Rig, expect
from clcheck.kit.kernels import Batch, GroupLimits, GuardedBuffer, launch_or_skip
from clcheck.kit.types import Array
from clcheck_language.barriers.programs import Program, cl_file
from clcheck_language.barriers.statements import TURNS

_BYTES_PER_ITEM = 8  # of the array for exchanges


@attrs.frozen
class Size:
    """A local size.

    :param name: for labels.
    :param local: its dimensions.
    :param shrinks: it is cut to the most that the kernel allows.
    :param missing: how many work-items the last group lacks.
    """

    name: str
    local: tuple[int, ...]
    shrinks: bool = False
    missing: int = 0


SIZES = ONE, TWO, ODD, LARGE, UNEVEN = (
    Size("size 1", (1,)),
    Size("size 2", (2,)),
    Size("size 7", (7,), shrinks=True),
    Size("large size", (1024,), shrinks=True),
    Size("size 3x2x5", (3, 2, 5)),
)
SHORT_LAST = Size("short last group", (7,), missing=4)


def batch_of(rig: Rig, programs: Mapping[str, Program], options: str = "") -> Batch:
    """One build for the programs, whose keys name their kernels."""
    sources = {name: program.source(name) for name, program in programs.items()}
    return Batch(rig.cl, sources, prelude=cl_file("prelude.cl"), options=options)


def check(rig: Rig, batch: Batch, name: str, program: Program, size: Size) -> None:
    """Launch a kernel once, with a work-group for each way through it."""
    kernel = batch.kernel(name)
    local = _fitted(rig, kernel, size)
    items = math.prod(local)
    selectors = program.legal_selectors(items)
    start = rig.random("uint", selectors.shape[:2])
    machine = program.run(selectors, start, size.missing)
    assert machine.legal.all()

    values, trace = GuardedBuffer(rig.cl, start), GuardedBuffer(rig.cl, start)
    in_global = GuardedBuffer(rig.cl, np.zeros(2 * start.size, np.uint32))
    rig.cl.set_arguments(
        kernel,
        values.handle,
        trace.handle,
        rig.cl.buffer(selectors) if selectors.size else None,
        in_global.handle,
        Local(_BYTES_PER_ITEM * items),
        np.uint32(items),
        np.uint32(TURNS),
    )
    launch_or_skip(rig.cl, kernel, [local[0] * len(start) - size.missing, *local[1:]], local)
    try:
        got = {"trace": trace.read(), "value": values.read()}
        in_global.read()
        _compare(got, machine.variables, program.selectors, selectors)
    except Failure:
        rig.attach(f"{name}.cl", (cl_file("prelude.cl") + batch.sources[name]).encode())
        raise


def _fitted(rig: Rig, kernel: int, size: Size) -> tuple[int, ...]:
    if not size.shrinks:
        return size.local
    limits = GroupLimits.of(rig.cl, kernel)
    room = rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE] // 2 // _BYTES_PER_ITEM
    return (min(*size.local, limits.total, limits.each[0], room),)


def _compare(
    got: Mapping[str, Array], expected: Mapping[str, Array], names: Sequence[str], selectors: Array
) -> None:
    meanings = {"trace": "took another path", "value": "took its path, but has a wrong value"}
    for variable, meaning in meanings.items():
        wrong = got[variable] != expected[variable]
        group, item = np.unravel_index(wrong.argmax(), wrong.shape)
        steering = [f"{name} = {selectors[group, :8, n].tolist()}" for n, name in enumerate(names)]
        expect(
            not wrong.any(),
            f"{wrong.sum()} of {wrong.size} work-items are wrong\n"
            f"work-item {item} of group {group} {meaning}: its {variable} is "
            f"{got[variable][group, item]:#x}, not {expected[variable][group, item]:#x}\n"
            f"the group's first work-items have {', '.join(steering) or 'no selectors'}",
            symptoms=["wrong values"],
        )
