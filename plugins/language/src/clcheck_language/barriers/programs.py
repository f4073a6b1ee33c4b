"""A generated kernel: its source, inputs with which it is legal, and what it must then compute."""

import itertools
import math
import re
from functools import cache, cached_property
from importlib.resources import files
from string import Template

import attrs
import numpy as np

from clcheck.kit.types import Array
from clcheck_language.barriers.statements import Block, Machine, Writer

# A selector's values in the work-items of one group, repeated as far as needed.
_UNIFORM = [(0,), (1,), (2,), (3,)]
_RAGGED = [(0, 1, 2, 3), (1, 2, 3), (3, 0, 1), (3, 1, 1, 1, 1, 1, 2)]
_MOST_COMBINATIONS = 256
_MOST_ITEMS = 2048
_LEAST_GROUPS = 4


@cache
def cl_file(name: str) -> str:
    """The text of a file beside this one."""
    return (files(__package__) / name).read_text()


@attrs.frozen
class Storage:
    """Where a work-item keeps its value while it waits at barriers.

    :param name: its part of a case's id.
    :param declaration: OpenCL C, which may use `lid` and `turns`.
    :param value: an lvalue of type uint.
    """

    name: str
    declaration: str
    value: str


SCALAR = Storage("scalar", "uint kept", "kept")


@attrs.frozen(slots=False)
class Program:
    """A kernel of statements.

    :param body: they are steered by variables with names such as `uniform0` and `divergent1`.
    :param storage: what `value` stands for.
    """

    body: Block
    storage: Storage = SCALAR

    @cached_property
    def selectors(self) -> list[str]:
        """The variables that steer it, in the order in which each work-item's are in the buffer."""
        return sorted(set(re.findall(r"\b(?:uniform|divergent)\d+", repr(self.body))))

    def source(self, name: str) -> str:
        """The kernel and its functions, to follow prelude.cl."""
        lines = ["IDS", self.storage.declaration]
        for index, selector in enumerate(self.selectors):
            owner = "first" if selector.startswith("uniform") else "me"
            lines.append(f"uint {selector} = selectors[{owner} * {len(self.selectors)} + {index}]")
        writer = Writer(name, "".join(f"    {line};\n" for line in lines))
        body = writer.block(self.body)
        return Template(cl_file("kernel.cl")).substitute(
            name=name,
            value=self.storage.value,
            functions="".join(writer.functions),
            declarations=writer.declarations,
            body=body,
        )

    def legal_selectors(self, size: int) -> Array:
        """Selectors by work-group, work-item and name: each group goes another legal way.

        They are the same for every seed, so that a driver's bug is too.

        :param size: the work-items in a group.
        """
        patterns = np.array([np.resize(each, size) for each in _UNIFORM + _RAGGED], np.uint32)
        counts = [len(_UNIFORM if s.startswith("uniform") else patterns) for s in self.selectors]
        rng = np.random.default_rng(0)
        if math.prod(counts) <= _MOST_COMBINATIONS:
            chosen = rng.permutation(np.array(list(itertools.product(*map(range, counts))), int))
        else:
            chosen = rng.integers(counts, size=(_MOST_COMBINATIONS, len(counts)))
        selectors = patterns[chosen].transpose(0, 2, 1)
        # The patterns repeat together, so one period of work-items tells what is legal.
        sample = selectors[:, : math.lcm(*map(len, _RAGGED))]
        machine = self.run(sample, np.zeros(sample.shape[:2], np.uint32))
        order = _varied(machine.barriers[machine.legal])
        most = max(_MOST_ITEMS // size, _LEAST_GROUPS)
        return np.ascontiguousarray(selectors[machine.legal][order[:most]])

    def run(self, selectors: Array, values: Array, missing: int = 0) -> Machine:
        """Run on the host.

        :param selectors: as `legal_selectors` gives them.
        :param values: each work-item's first `value`, and first `trace`.
        :param missing: how many work-items the last group lacks.
        """
        present = np.arange(values.size).reshape(values.shape) < values.size - missing
        variables = {name: selectors[..., index] for index, name in enumerate(self.selectors)}
        machine = Machine({"value": values, "trace": values, **variables}, present)
        machine.run(self.body, present)
        return machine


def _varied(barriers: Array) -> Array:
    """An order of work-groups that begins with one for each number of barriers, the most first."""
    earlier_alike = np.tril(barriers[:, None] == barriers, -1).sum(axis=1)
    return np.lexsort((-barriers, earlier_alike))
