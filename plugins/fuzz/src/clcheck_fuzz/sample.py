"""A program as a driver gets it, with its answer; and the same as a file for probes.program."""

import textwrap

import attrs
import numpy as np

from clcheck import Array
from clcheck.kit.types import type_of

from .language import tree
from .language.interpreter import OUTPUT, Interpreter
from .language.memory import GLOBAL_FILL
from .language.source import KERNEL, Source
from .language.types import ArrayOf

_WIDTH = 96


@attrs.frozen(eq=False)
class Launch:
    """All that a child worker needs. `buffers` are the kernel's arguments, by name."""

    source: str
    options: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    buffers: dict[str, Array]


@attrs.frozen(eq=False)
class Sample:
    """`expected` has the final contents of each buffer that the kernel may write."""

    program: tree.Program
    launch: Launch
    expected: dict[str, Array]

    @classmethod
    def of(cls, program: tree.Program) -> "Sample":
        """Raises `Undefined` if the program has no single right result."""
        expected, source = Interpreter(program).outputs, Source(program)
        buffers = {OUTPUT: np.zeros_like(expected[OUTPUT])}
        for each in source.buffers:
            assert isinstance(each.type, ArrayOf)
            if each.contents:
                buffers[each.name] = np.array(each.contents, np.uint32)
            else:
                buffers[each.name] = np.full_like(expected[each.name], GLOBAL_FILL)
        options = " ".join([program.standard, *program.options])
        launch = Launch(source.text, options, program.global_size, program.local_size, buffers)
        return cls(program, launch, expected)

    @property
    def lines(self) -> int:
        """Those of the source, with its macros and types."""
        return self.launch.source.count("\n")

    def as_piglit(self, title: str) -> str:
        """A `.cl` file that passes on a correct driver."""
        launch = self.launch
        version = self.program.standard[-3:].replace(".", "")
        lines = ["[config]", f"name: {title}", f"kernel_name: {KERNEL}"]
        lines += [f"clc_version_min: {version}", f"build_options: {launch.options}"]
        lines += _requirements(launch.source, version)
        lines += ["", "[test]", f"dimensions: {len(launch.local_size)}"]
        for key, size in {"global": launch.global_size, "local": launch.local_size}.items():
            lines.append(f"{key}_size: " + " ".join(map(str, [*size, 0, 0][:3])))
        for index, (name, contents) in enumerate(launch.buffers.items()):
            lines.append(_argument("arg_in", index, contents))
            if name in self.expected:
                lines.append(_argument("arg_out", index, self.expected[name]))
        return "\n".join(["/*!", *lines, "!*/", "", launch.source])


def _requirements(source: str, version: str) -> list[str]:
    """So that the file skips where it cannot run."""
    extensions = ["cl_khr_fp64"] * ("cl_khr_fp64" in source)
    features = ["int64"] * ("long" in source)
    if "sub_group" in source:
        extensions += ["cl_khr_subgroups"] * (version == "20")
        features += ["subgroups"] * (version == "30")
    features += ["generic_address_space"] * ("/* generic */" in source and version == "30")
    needs = {"extensions": extensions, "features": features}
    return [f"require_device_{kind}: {' '.join(names)}" for kind, names in needs.items() if names]


def _argument(key: str, index: int, contents: Array) -> str:
    numbers = contents.tolist()
    values = f"repeat {numbers[0]}" if len(set(numbers)) == 1 else " ".join(map(str, numbers))
    line = f"{key}: {index} buffer {type_of(contents.dtype)}[{len(numbers)}] {values}"
    return " \\\n    ".join(textwrap.wrap(line, _WIDTH))
