"""Variables in the constant address space, and at program scope in the global one."""

import numpy as np

from clcheck import Handle, Requirement, Rig, c_version, expect_equal
from clcheck.kit.kernels import GuardedBuffer
from clcheck.kit.numerics import expect_same_bits
from clcheck.kit.types import SCALAR_TYPES, WIDTHS, Type, newest_c_std, pragmas
from clcheck_language.memory.common import family, filled, lines, literal, since_2_0, source

_GLOBALS = since_2_0("__opencl_c_program_scope_global_variables")
_ROWS = 2
# Three comes last: a compiler that leaves out its padding would shift all that follows.
_WIDTHS = sorted(WIDTHS, key=lambda width: width == 3)

_CONSTANTS = {
    "scalars": [41, 45, 44, 345],
    "nested": [108, 311, 600, 0],
    "strings": [97_116, 109, -1894, 122_106],
    "addresses": [41, 22, 3, 14],
    "linkage": [50, 2, 70, 4],
}
"""What each part of `constants.cl` gives."""

_HISTORIES = {
    "zeroed": [[0, 0, 0, 0], [1, 2, 3, 1], [2, 4, 6, 1]],
    "initialized": [[5, 6, -7, 1], [10, 9, -6, 0], [20, 12, -5, 1]],
    "addresses": [[20, 40, 10, 9], [30, 30, 11, 9], [40, 20, 12, 9]],
    "statics": [[0, 0, 0, 0], [4, 10, 5, 101], [6, 20, 7, 102]],
}
"""What each part of `globals.cl` shows at first, and after each change."""


@family.case(
    "constant.{name}",
    name=list(_CONSTANTS),
    needs=lambda name: [c_version("1.2")] * (name == "linkage"),
    section="C#constant-or-constant",
)
def holds_constants(rig: Rig, name: str) -> None:
    """A constant variable has its initializer's value, and zeros where that gives none."""
    program = rig.cl.build(source("constants.cl"), defines={name: 1})
    _expect_four(rig, program, "test", _CONSTANTS[name])


@family.case(
    "program_scope.{name}", name=list(_HISTORIES), needs=[_GLOBALS], section="C#global-or-global"
)
def persists(rig: Rig, name: str) -> None:
    """A global variable is initialized once for each program, and lasts from kernel to kernel."""
    first, *later = _HISTORIES[name]

    def build() -> Handle:
        options = newest_c_std(rig.device)
        return rig.cl.build(source("globals.cl"), options, defines={name: 1}, cache=False)

    program = build()
    with rig.subcase("at first"):
        _expect_four(rig, program, "look", first)
    with rig.subcase("after changes"):
        for expected in later:
            rig.cl.launch(rig.cl.kernel(program, "change"), 1)
            _expect_four(rig, program, "look", expected)
    with rig.subcase("in a second program"):
        _expect_four(rig, build(), "look", first)


def _expect_four(rig: Rig, program: Handle, kernel: str, numbers: list[int]) -> None:
    expected = np.array(numbers, np.int32)
    output = GuardedBuffer.output(rig.cl, expected)
    rig.cl.launch(rig.cl.kernel(program, kernel, output.handle), len(expected))
    expect_equal(output.read(), expected)


_TABLE = "table.{space}.{type}"
_FEW = [type for type in SCALAR_TYPES if type.name == "float"]
_OTHERS = [type for type in SCALAR_TYPES if type not in _FEW]
_SPACES = ["constant", "global"]


def _table_needs(space: str, type: Type) -> list[Requirement]:
    return [*type.needs, *[_GLOBALS] * (space == "global")]


@family.case(_TABLE, space=_SPACES, type=_FEW, needs=_table_needs, section="C#constant-or-constant")
@family.case(
    _TABLE,
    space=_SPACES,
    type=_OTHERS,
    needs=_table_needs,
    level="full",
    section="C#constant-or-constant",
)
def holds_tables(rig: Rig, space: str, type: Type) -> None:
    """Program-scope arrays of every width have their initializers' values."""
    # Any bytes but those of NaN and subnormals; the same for every seed, as they are source.
    shape = _ROWS, len(WIDTHS), max(WIDTHS) * type.size
    values = np.random.default_rng(0).integers(4, 0x7C, shape, np.uint8).view(type.dtype)
    values[1] = ~values[1] if not type.is_float else -values[1]
    members, rows, copies = [], [], []
    for column, vector in enumerate(map(type.vector, _WIDTHS)):
        members.append(f"{vector} of{column}[{_ROWS}];")
        literals = (literal(vector, row[column, : vector.width]) for row in values)
        rows.append("{" + ", ".join(literals) + "}")
        cell = f"out + {max(WIDTHS)} * ({len(WIDTHS)} * row + {column})"
        copies.append(f"*(global {vector} *)({cell}) = tables.of{column}[row];")
    text = filled(
        "tables.cl",
        pragmas=pragmas([type]),
        space=space,
        type=type,
        members=" ".join(members),
        values=", ".join(rows),
        copies=lines(copies),
    )
    program = rig.cl.build(text, newest_c_std(rig.device) if space == "global" else "")
    output = GuardedBuffer.output(rig.cl, values)
    rig.cl.launch(rig.cl.kernel(program, "test", output.handle), _ROWS)
    got = output.read()
    for column, width in enumerate(_WIDTHS):
        with rig.subcase(f"width {width}"):
            expect_same_bits(got[:, column, :width], values[:, column, :width])
