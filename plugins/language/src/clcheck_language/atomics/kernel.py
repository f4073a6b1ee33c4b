"""The one kernel of the atomic cases: its cells, and a launch of it."""

from collections.abc import Iterable
from importlib.resources import files
from itertools import pairwise
from string import Template
from typing import NamedTuple

import numpy as np

from clcheck import CLError, Context, Handle, Rig
from clcheck.kit.kernels import GroupLimits, GuardedBuffer, blame_a_part
from clcheck.kit.types import Array, Type, pragmas
from clcheck_language.variants import switch

IDLE = -1
"""The place of a work-item that makes no call in a round."""
HOT = 4
"""A work-group has a cell for each work-item, and then so many to contend for."""
_MOST_ITEMS = 56  # with that many, the kernel fits the least local memory, 1 KiB
_ITEMS = 448


class Outcome(NamedTuple):
    """The cells after a launch, and each call's `r` and `ok`."""

    cells: Array
    returned: Array
    succeeded: Array


class Program:
    """A kernel with a `switch` over statements that set `r` and `ok`.

    :param rig: the case's.
    :param type: that of the values.
    :param members: those of the union `Cell` besides `plain`.
    :param choices: lists of statements to build together, from the longest. The first that builds
        is taken; failing all, each statement is built alone. A missing overload is common, and
        would otherwise cost hundreds of builds.
    :param extensions: those to enable, where the device has them.
    :param options: the build options.
    """

    def __init__(
        self,
        rig: Rig,
        type: Type,
        members: str,
        choices: Iterable[Iterable[str]],
        extensions: Iterable[str] = (),
        options: str = "",
    ) -> None:
        enabled = [name for name in extensions if name in rig.device.extensions]
        enabling = "".join(f"#pragma OPENCL EXTENSION {name} : enable\n" for name in enabled)
        self._cl, self._options = rig.cl, options
        self._fields = {"pragmas": pragmas([type]) + enabling, "type": type, "members": members}
        self._together: list[str] = []
        lists = [list(dict.fromkeys(choice)) for choice in choices]
        for statements, shorter in pairwise([*lists, []]):
            try:
                self._program, self._together = self._build(statements), statements
                break
            except CLError as refusal:
                rest = [each for each in statements if each not in shorter]
                parts = [rest, shorter] if shorter else [[each] for each in rest]
                with rig.subcase("all statements"):
                    blame_a_part(refusal, filter(None, parts), self._build)

    def launch(self, statement: str, is_local: bool, is_shared: bool) -> "Launch":
        """Get ready to run a statement.

        :param is_local: it works on local memory.
        :param is_shared: all work-groups contend for the first one's hot cells.
        """
        if self._together:
            program, variant = self._program, self._together.index(statement)
        else:
            program, variant = self._build([statement]), 0
        return Launch(self._cl, self._cl.kernel(program, "test"), variant, is_local, is_shared)

    def _build(self, statements: list[str]) -> Handle:
        source = Template((files(__package__) / "atomic.cl").read_text()).substitute(
            self._fields,
            most_items=_MOST_ITEMS,
            most_cells=_MOST_ITEMS + HOT,
            switch=switch(dict(enumerate(statements))),
        )
        return self._cl.build(source, self._options)


class Launch:
    """Places are indices of cells. Arrays of calls have a row for each round."""

    def __init__(
        self, cl: Context, kernel: Handle, variant: int, is_local: bool, is_shared: bool
    ) -> None:
        self._cl, self._kernel, self._variant = cl, kernel, variant
        self._is_local, self.is_shared = is_local, is_shared
        limits = GroupLimits.of(cl, kernel)
        self.local_size = min(_MOST_ITEMS, limits.total, limits.each[0])
        self.groups = _ITEMS // self.local_size
        self.items = self.groups * self.local_size
        self._count = self.local_size + HOT
        self.cell_count = self.groups * self._count
        group, own = np.divmod(np.arange(self.items), self.local_size)
        self.own_places = group * self._count + own
        self.hot_places = group * self._count * (not is_shared) + self.local_size

    def run(self, cells: Array, places: Array, operands: Array, compared: Array) -> Outcome:
        cl = self._cl
        outputs = [
            GuardedBuffer(cl, each)
            for each in (cells, np.zeros_like(operands), np.zeros(places.shape, np.int32))
        ]
        cl.set_arguments(
            self._kernel,
            np.uint32(self._variant),
            outputs[0].handle,
            *(cl.buffer(each) for each in (places.astype(np.int32), operands, compared)),
            *(each.handle for each in outputs[1:]),
            *map(np.uint32, (len(places), self._count, self._is_local, self.is_shared)),
        )
        cl.launch(self._kernel, self.items, [self.local_size])
        return Outcome(*(each.read() for each in outputs))
