"""A fence concerns one work-item. It is no barrier, so the others need not come to it."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files

import numpy as np

from clcheck import Case, Rig, expect_equal
from clcheck.kit.kernels import GroupLimits
from clcheck.kit.types import newest_c_std
from clcheck_language.atomics import offers

# In the order of the kernel's `which`, each with its needs and its section.
_FENCES = {
    "mem_fence": ([], "C#legacy-mem-fence-functions"),
    "read_mem_fence": ([], "C#legacy-mem-fence-functions"),
    "write_mem_fence": ([], "C#legacy-mem-fence-functions"),
    "atomic_work_item_fence": ([offers.C11], "C#fences"),
}
_MOST_ITEMS = 128  # several warps or vectors of lanes
_MOST_TURNS = 9


def cases() -> Iterator[Case]:
    for which, (name, (needs, section)) in enumerate(_FENCES.items()):
        rule = f"Work-items that call {name} more or less often than others run to their end."
        run = partial(_check, which=which)
        yield Case(f"uneven.{name}", run, rule, needs, group="fences", section=section)


def _check(rig: Rig, which: int) -> None:
    source = (files(__package__) / "fences.cl").read_text()
    kernel = rig.cl.kernel(rig.cl.build(source, newest_c_std(rig.device)), "test")
    limits = GroupLimits.of(rig.cl, kernel)
    size = min(_MOST_ITEMS, limits.total, limits.each[0])
    own = np.tile(np.arange(size), 2)
    rising = own * _MOST_TURNS // size
    for label, turns in {
        "all alike": np.full_like(own, 2),
        "rising": rising,
        "falling": rising[::-1],
        "the first alone": own == 0,
        "the last alone": own == size - 1,
    }.items():
        with rig.subcase(label):
            turns = turns.astype(np.uint32)
            traces = rig.cl.output(expected := 3**turns + 1)
            rig.cl.set_arguments(kernel, traces, rig.cl.buffer(turns), np.uint32(which))
            rig.cl.launch(kernel, len(own), [size])
            expect_equal(rig.cl.read(traces, expected), expected, "the traces")
