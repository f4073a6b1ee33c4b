"""Many statements to one kernel, for drivers that take long over each kernel's first launch."""

from collections.abc import Iterable, Mapping
from string import Template

import numpy as np

from clcheck import CLError, Context, Handle, Local
from clcheck.kit.types import Array


class Variants:
    """One kernel with a `switch` over named bodies, of which each launch runs one.

    If the driver refuses the program, each body is built alone, and fails only those who ask
    for it. Cases that make the same variants share the build, so give them one `group`.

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
        self._cl, self._template, self._options = cl, Template(template), options
        self._bodies, self._fields = dict(bodies), fields
        self._numbers = {name: number for number, name in enumerate(bodies)}
        self._is_refused = False

    def kernel(self, name: str, *arguments: Handle | np.generic | Array | Local | None) -> Handle:
        """The kernel, set to run one body.

        :param name: a key of `bodies`.
        :param arguments: those after `variant`.
        """
        variant = np.uint32(self._numbers[name])
        return self._cl.kernel(self._program(name), "test", variant, *arguments)

    def _program(self, name: str) -> Handle:
        if not self._is_refused:
            try:
                return self._build(self._bodies)
            except CLError:
                self._is_refused = True
        return self._build([name])

    def _build(self, names: Iterable[str]) -> Handle:
        cases = (f"    case {self._numbers[n]}: {{ {self._bodies[n]} }} break;" for n in names)
        switch = "\n".join(["switch (variant) {", *cases, "    }"])
        source = self._template.substitute(self._fields, variants=switch)
        return self._cl.build(source, self._options)
