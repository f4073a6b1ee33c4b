"""The choices that hold for a whole program: its features, its launch and its types."""

import itertools
import math
import random
from collections.abc import Collection, Sequence
from typing import TypeVar

import attrs

from clcheck import CL, Device
from clcheck.kit.types import TYPES, WIDTHS, Type, c_std

from ..language import tree
from ..language.operators import BUILT_INS
from ..language.types import UINT, AnyType, ArrayOf, Field, PointerTo, Record, widened
from ..themes import FEATURES, THEMES

_Item = TypeVar("_Item")

INPUTS = 8
NEVER = 1000  # the first input, which no work-item's id reaches

# Compilers for CPUs treat a size of 1 and odd sizes apart; those for GPUs, more than one warp.
_LOCAL_SIZES = (
    (1,), (1,), (2,), (3,), (4,), (5,), (7,), (8,), (12,), (16,), (33,), (64,),
    (1, 4), (1, 4), (2, 2), (3, 5), (4, 1), (8, 3), (1, 1, 3), (2, 1, 2), (2, 3, 2), (4, 2, 5),
)  # fmt: skip
_SCALARS = {
    "narrow": ("char", "uchar", "short", "ushort"),
    "long": ("long", "ulong"),
}
_LARGEST_FIELD = 64  # bytes; a GPU has little private memory


def _with_dependents(names: Collection[str]) -> frozenset[str]:
    users = (name for name, feature in FEATURES.items() if set(feature.uses).intersection(names))
    return frozenset([*names, *users, *(BUILT_INS if "built_ins" in names else ())])


@attrs.frozen
class Target:
    """What programs keep within. `without` has names of features and of built-ins."""

    without: frozenset[str] = attrs.field(default=frozenset(), converter=_with_dependents)
    group_size: int = 64
    item_sizes: tuple[int, ...] = (64, 64, 64)
    local_bytes: int = 16 << 10
    newest_standard: str = "-cl-std=CL3.0"

    @classmethod
    def of(cls, device: Device, without: Sequence[str]) -> "Target":
        """That of a device, with the user's `--fuzz-without`."""
        lacking = [
            name
            for name, feature in FEATURES.items()
            if any(need.missing(device) for need in feature.needs)
        ]
        return cls(
            frozenset([*without, *lacking]),
            device.limits[CL.DEVICE_MAX_WORK_GROUP_SIZE],
            tuple(device.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array().tolist()),
            device.limits[CL.DEVICE_LOCAL_MEM_SIZE],
            c_std(min(device.c_version, (3, 0))),
        )

    def lacks(self, theme: str) -> list[str]:
        """The features that the theme cannot do without, but that are left out."""
        essential = (*THEMES[theme].features[:1], *THEMES[theme].uses)
        return [name for name in essential if name in self.without]

    def allows(self, local_size: Sequence[int]) -> bool:
        """Whether the device has work-groups of this shape."""
        fitting = [size <= most for size, most in zip(local_size, self.item_sizes, strict=False)]
        return sum(fitting) == len(local_size) and math.prod(local_size) <= self.group_size


class Draw:
    """The random numbers of one program, and what was drawn first."""

    def __init__(self, seed: str, theme: str, target: Target) -> None:
        self.random = random.Random(seed)
        self.target = target
        drawn = {name for name, feature in FEATURES.items() if self.chance(feature.chance)}
        self.features = (drawn | set(THEMES[theme].features)) - target.without
        self.local_size = self.pick([size for size in _LOCAL_SIZES if target.allows(size)])
        self.group_size = math.prod(self.local_size)
        self.groups = self.pick((1, 2, 3))
        self._numbers = itertools.count()
        names = ["int", "uint", *(n for key, ns in _SCALARS.items() if self.has(key) for n in ns)]
        self.integers = [TYPES[name] for name in names]
        self.floats = [TYPES[name] for name in ("float", "double") if self.has(f"{name}s")]
        self.widths = [1, *self.random.sample(WIDTHS[1:], 2)] if self.has("vectors") else [1]
        # Few types, so that values meet without a conversion between them.
        scalars = [*self.random.choices(self.integers, k=3), *self.floats, *self.floats]
        self.numbers = [UINT, *(widened(each, self.pick(self.widths)) for each in scalars)]
        self.numbers += [widened(self.pick(scalars), width) for width in self.widths[1:]]
        contents = (NEVER, *(int(self.number(UINT)) for _ in range(INPUTS - 1)))
        self.input = self.array("input", UINT, INPUTS, contents, name="in")
        self.tables = [self._table()] if self.has("constants") else []
        wants_shared = self.has("exchanges") or (self.has("pointers") and self.chance(0.6))
        self.shared = self._shared_arrays(self.integers) if wants_shared else []
        self.counters = self._shared_arrays(self.integers[:2]) if self.has("atomics") else []
        self.aggregates: list[AnyType] = []
        self.pointers: list[PointerTo] = []
        self._draw_types()

    def has(self, feature: str) -> bool:
        """Whether the program may use the feature."""
        return feature in self.features

    def permits(self, name: str) -> bool:
        """Whether a feature or a built-in may be part of another, though it was not drawn."""
        return name not in self.target.without

    def chance(self, probability: float) -> bool:
        """True that often."""
        return self.random.random() < probability

    def pick(self, items: Sequence[_Item]) -> _Item:
        """One of them."""
        return items[int(self.random.random() * len(items))]

    def between(self, least: int, most: int) -> int:
        """A number, ends included."""
        return self.pick(range(least, most + 1))

    def name(self, prefix: str) -> str:
        """An identifier that the program does not have yet."""
        return f"{prefix}{next(self._numbers)}"

    def number(self, type: Type) -> int | float:
        """A small value, one at an edge, or any."""
        if type.is_float:
            return self.between(-64, 64) / self.pick((1, 2, 4, 16))
        low, high = type.range
        kind = self.random.random()
        if kind < 0.4:
            value = self.between(-3 if type.is_signed else 0, 9)
        elif kind < 0.6:
            value = (1 << self.between(1, type.bits)) - self.between(0, 1)
        elif kind < 0.7:
            value = self.pick((low, high, low + 1, high - 1))
        else:
            value = self.random.getrandbits(type.bits)
        return (value - low) % (high - low + 1) + low

    def any_type(self) -> AnyType:
        """The type of a new variable."""
        others = [*self.aggregates, *self.pointers]
        return self.pick(others) if others and self.chance(0.45) else self.pick(self.numbers)

    def array(
        self, space: str, element: Type, length: int, contents: tuple[int, ...] = (), name: str = ""
    ) -> tree.Variable:
        """An array outside private memory."""
        return tree.Variable(
            name or self.name(space[0]),
            ArrayOf(element, length),
            space,
            is_volatile=space == "local" and self.has("volatile") and self.chance(0.2),
            is_restrict=space == "input" and self.has("restrict"),
            contents=contents,
        )

    def program(self, body: Sequence[tree.Statement], *functions: tree.Function) -> tree.Program:
        """The whole, with its launch and its options."""
        needs_2_0 = self.has("generic") or self.has("sub_groups")
        return tree.Program(
            functions,
            tuple(body),
            self.local_size,
            self.groups,
            self.target.newest_standard if needs_2_0 else c_std((1, 2)),
            ("-cl-opt-disable",) * self.has("unoptimized"),
            self.has("restrict"),
        )

    def _table(self) -> tree.Variable:
        element, length = self.pick(self.integers), self.between(2, 7)
        contents = tuple(int(self.number(element)) for _ in range(length))
        return self.array("constant", element, length, contents)

    def _shared_arrays(self, elements: Sequence[Type]) -> list[tree.Variable]:
        """One or two, with an element for each work-item."""
        has_room = 4 * 8 * self.group_size <= self.target.local_bytes // 2
        local = "local" if has_room and self.permits("barriers") else "global"
        spaces = self.pick(([local], [local], ["global"], [local, "global"]))
        return [self.array(space, self.pick(elements), self.group_size) for space in spaces]

    def _draw_types(self) -> None:
        if self.has("arrays"):
            array = ArrayOf(self.pick(self.numbers), self.between(2, 5))
            is_small = array.size <= _LARGEST_FIELD // 2
            self.aggregates += [array, ArrayOf(array, 2)] if is_small else [array]
        if self.has("unions"):
            self.aggregates.append(self._union())
        if self.has("structs"):
            self.aggregates.append(self._struct())
        if self.has("pointers"):
            self._draw_pointers()
        if self.has("structs"):
            self.aggregates.append(self._struct())
            if self.has("arrays") and self.aggregates[-1].size <= _LARGEST_FIELD:
                self.aggregates.append(ArrayOf(self.aggregates[-1], 2))

    def _draw_pointers(self) -> None:
        records = (each for each in self.aggregates if isinstance(each, Record))
        targets: list[AnyType] = [*self.numbers, *records]
        extents = (1, 1, 3) if self.permits("arrays") else (1,)
        self.pointers += [
            PointerTo(self.pick(targets), "private", self.pick(extents)) for _ in range(2)
        ]
        for each in (*self.shared, *self.tables):
            assert isinstance(each.type, ArrayOf)
            if not each.is_volatile:
                extent = each.type.length if each.space == "constant" else 1
                self.pointers.append(PointerTo(each.type.element, each.space, extent))
        if self.has("generic"):
            named = [each for each in self.pointers if each.space != "constant"]
            self.pointers += [attrs.evolve(each, space="generic") for each in named[1:]]

    def _struct(self) -> Record:
        choices = [*self.numbers, *self.integers, *self.aggregates * 2, *self.pointers * 2]
        choices = [each for each in choices if each.size <= _LARGEST_FIELD]
        fields = [
            Field(self.pick(choices), self.has("volatile") and self.chance(0.25))
            for _ in range(self.between(1, 4))
        ]
        return Record(self.name("S"), tuple(fields))

    def _union(self) -> Record:
        has_arrays = self.permits("arrays")
        size, fields = self.pick((4, 8, 8, 16) if has_arrays else (UINT.size,)), []
        for _ in range(self.between(2, 3)):
            scalar = self.pick([each for each in self.integers if each.size <= size])
            count = size // scalar.size
            forms: list[AnyType] = [ArrayOf(scalar, count)] if has_arrays else [UINT]
            forms += [widened(scalar, count)] if count == 1 or self.has("vectors") else []
            if count <= 4 and self.has("structs"):
                forms.append(Record(self.name("S"), (Field(scalar),) * count))
            fields.append(Field(self.pick(forms)))
        return Record(self.name("U"), tuple(fields), is_union=True)
