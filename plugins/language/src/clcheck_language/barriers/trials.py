"""Launches generated kernels, and holds them against the host."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

from clcheck import CL, Case, Failure, Local, Rig, expect, witness
from clcheck.kit.kernels import Batch, GroupLimits, GuardedBuffer, launch_or_skip
from clcheck.kit.types import Array, newest_c_std
from clcheck_language.barriers.constructs import INSIDE, Construct, Placement, nested
from clcheck_language.barriers.programs import SCALAR, Program, Storage, cl_file
from clcheck_language.barriers.statements import TURNS, Block

_BYTES_PER_ITEM = 8  # of the array for exchanges


@attrs.frozen
class Size:
    """A local size.

    :param name: for ids and labels.
    :param local: its dimensions. A single one is cut to the most that the kernel allows.
    :param missing: how many work-items the last group lacks.
    """

    name: str
    local: tuple[int, ...]
    missing: int = 0

    def fitted(self, rig: Rig, kernel: int) -> tuple[int, ...]:
        """The dimensions for this kernel."""
        if len(self.local) > 1 or self.missing:
            return self.local
        limits = GroupLimits.of(rig.cl, kernel)
        room = rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE] // 4 // _BYTES_PER_ITEM
        return (min(*self.local, limits.total, limits.each[0], room),)


ONE, SMALL, WIDE = Size("1", (1,)), Size("3", (3,)), Size("67", (67,))


def sizes_for(rig: Rig, size: Size) -> list[Size]:
    """A CPU's driver may compile anew for each size. Others add one of several warps for free."""
    is_cpu = rig.device.limits[CL.DEVICE_TYPE] & CL.DEVICE_TYPE_CPU
    return [size, WIDE] if size == SMALL and not is_cpu else [size]


@attrs.frozen(slots=False)
class Trial:
    """A kernel at a local size: one sub-case.

    :param constructs: its control flow.
    :param placement: its barriers.
    :param size: the local size.
    :param storage: where its work-items keep their values.
    :param arrange: puts the constructs together.
    :param label: begins the sub-case's label, if the placement does not tell it from the others.
    """

    constructs: Sequence[Construct]
    placement: Placement = INSIDE
    size: Size = SMALL
    storage: Storage = SCALAR
    arrange: Callable[[Sequence[Construct], Placement], Block] = nested
    label: str = ""

    @cached_property
    def program(self) -> Program:
        """Made when it is wanted, so that listing the cases stays quick."""
        return Program(self.arrange(self.constructs, self.placement), self.storage)


Table = Mapping[str, Sequence[Trial]]


def cases_of(
    table: Table, rule: str, *, options: str = "", newest_c: bool = False, **keywords: Any
) -> Iterator[Case]:
    """A case for each id in the table. They share one build.

    :param table: each case's trials.
    :param rule: what they check.
    :param options: the build options.
    :param newest_c: build as the device's newest OpenCL C.
    :param keywords: as for `Case`.
    """

    def run(rig: Rig, trials: Sequence[Trial]) -> None:
        programs = dict.fromkeys(trial.program for each in table.values() for trial in each)
        names = {program: f"test{number}" for number, program in enumerate(programs)}
        batch = Batch(
            rig.cl,
            {name: program.source(name) for program, name in names.items()},
            prelude=cl_file("prelude.cl"),
            options=newest_c_std(rig.device) if newest_c else options,
        )
        for trial in trials:
            for size in sizes_for(rig, trial.size):
                with rig.subcase(f"{trial.label or trial.placement.name}, size {size.name}"):
                    _check(rig, batch, names[trial.program], trial.program, size)

    group = next(iter(table))
    for id, trials in table.items():
        yield Case(id, partial(run, trials=trials), rule, group=group, **keywords)


def _check(rig: Rig, batch: Batch, name: str, program: Program, size: Size) -> None:
    """Launch a kernel once, with a work-group for each way through it."""
    kernel = batch.kernel(name)
    local = size.fitted(rig, kernel)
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
        got = {"trace": trace.read("trace"), "value": values.read("values")}
        in_global.read("in_global")
        _compare(got, machine.variables, program.selectors, selectors)
    except Failure:
        rig.attach(f"{name}.cl", (cl_file("prelude.cl") + batch.sources[name]).encode())
        raise


def _compare(
    got: Mapping[str, Array], expected: Mapping[str, Array], names: Sequence[str], selectors: Array
) -> None:
    strayed = got["trace"] != expected["trace"]
    wrong = strayed | (got["value"] != expected["value"])
    # A driver that is wrong only where work-items part has another bug than one that always is.
    is_ragged = (selectors != selectors[:, :1]).any(axis=(1, 2))
    wrong_in_step = wrong & ~is_ragged[:, None]
    where = "that stay together" if wrong_in_step.any() else "that diverge"
    shown = wrong_in_step if wrong_in_step.any() else wrong
    at = group, item = np.unravel_index(shown.argmax(), shown.shape)
    variable, meaning = ("trace", "another path") if strayed[at] else ("value", "the right path")
    if wrong.any():
        witness(got[variable], at, expected[variable][at])
    steering = [f"{name} = {selectors[group, :8, n].tolist()}" for n, name in enumerate(names)]
    expect(
        not wrong.any(),
        f"{wrong.sum()} of {wrong.size} work-items are wrong, in groups {where}\n"
        f"work-item {item} of group {group} took {meaning}: its {variable} is "
        f"{got[variable][at]:#x}, not {expected[variable][at]:#x}\n"
        f"the group's first work-items have {', '.join(steering) or 'no selectors'}",
        symptoms=[f"wrong in groups {where}"],
    )
