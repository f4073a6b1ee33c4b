"""Many statements to one kernel, for drivers that take long over each kernel's first launch."""

from collections.abc import Mapping, Sequence
from string import Template

import numpy as np

from clcheck import Context, Handle, Local
from clcheck.kit.kernels import Batch
from clcheck.kit.types import Array

_LONGEST_SWITCH = 16


class Variants(Batch):
    """One kernel with a `switch` over named bodies, of which each launch runs one.

    :param cl: the context to build in.
    :param template: has `kernel void test(uint variant, ...)`, and `$variants` for the switch.
    :param bodies: statements without barriers, by name.
    :param options: the build options.
    :param fields: the template's other fields.
    """

    def __init__(
        self,
        cl: Context,
        template: str,
        bodies: Mapping[str, str],
        options: str = "",
        **fields: object,
    ) -> None:
        super().__init__(cl, bodies, options=options)
        self._context, self._template, self._fields = cl, Template(template), fields
        self._numbers = {name: number for number, name in enumerate(bodies)}

    def kernel(self, name: str, *arguments: Handle | np.generic | Array | Local | None) -> Handle:
        """The kernel, set to run one body.

        :param name: a key of `bodies`.
        :param arguments: those after `variant`.
        """
        variant = np.uint32(self._numbers[name])
        return self._context.kernel(self.program(name), "test", variant, *arguments)

    def text(self, names: Sequence[str]) -> str:
        bodies = {self._numbers[name]: f"{{ {self.sources[name]} }}" for name in names}
        return self._template.substitute(self._fields, variants=switch(bodies))


def switch(bodies: Mapping[int, str]) -> str:
    """A choice by `variant`, among numbers in rising order.

    It is in parts: some compilers make nested branches of a switch, and limit their depth.
    """
    numbers = list(bodies)
    parts = (numbers[at : at + _LONGEST_SWITCH] for at in range(0, len(numbers), _LONGEST_SWITCH))
    return " else ".join(
        f"if (variant <= {part[-1]}) switch (variant) {{\n"
        + "".join(f"case {number}: {bodies[number]} break;\n" for number in part)
        + "}"
        for part in parts
    )
