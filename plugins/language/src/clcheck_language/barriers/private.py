"""Private variables that live across barriers. A CPU's driver must save them for each work-item."""

from string import Template

import numpy as np

from clcheck import Rig, expect_equal
from clcheck.kit.kernels import Batch, GuardedBuffer
from clcheck.kit.types import TYPES, Array, Type, pragmas
from clcheck_language.barriers.programs import Storage, cl_file
from clcheck_language.barriers.statements import TURNS
from clcheck_language.barriers.trials import SMALL, sizes_for

STORAGES = [
    Storage("nested_array", "uint kept[3][5]", "kept[lid % 3][turns]"),
    Storage("aligned_array", "uint kept[5] __attribute__((aligned(64)))", "kept[lid % 5]"),
    Storage("struct", "struct { char c; uint n[3]; short s; } kept", "kept.n[lid % 3]"),
    Storage("union", "union { uchar c[9]; uint n[2]; } kept", "kept.n[lid & 1]"),
    Storage("volatile", "volatile uint kept", "kept"),
    Storage("chosen_pointer", "uint one, other, *kept = lid & 1 ? &one : &other", "(*kept)"),
    Storage("pointer_into_array", "uint array[5], *kept = array + lid % 5", "(*kept)"),
    Storage(
        "copied_struct",
        "struct { volatile uint n; local uint *p; } kept, from = {1, in_local}; kept = from",
        "kept.n",
    ),
]

KEPT_TYPES = [
    TYPES[name] for name in ("char", "short3", "uchar16", "long", "half", "float8", "double2")
]
_LENGTHS = {"variable": 1, "array": 5}
_GROUPS = 3


def after_turns(data: Array) -> Array:
    """What private.cl makes of data by work-item, element and component."""
    kept, (items, length, _) = data.copy(), data.shape
    me = np.arange(items)
    for turn in range(TURNS):
        kept[me, (me + turn) % length] += kept[me, turn % length]
    return kept


def keeps_its_value(rig: Rig, type: Type) -> None:
    """A private variable or array of any type keeps each work-item's value across barriers."""
    template = Template(cl_file("private.cl"))
    types = [each for each in KEPT_TYPES if each.is_supported(rig.device)]
    sources = {
        f"{each}_{kind}": template.substitute(name=f"{each}_{kind}", type=each, length=length)
        for each in types
        for kind, length in _LENGTHS.items()
    }
    batch = Batch(rig.cl, sources, prelude=pragmas(types))
    for kind, length in _LENGTHS.items():
        for size in sizes_for(rig, SMALL):
            with rig.subcase(f"{kind}, size {size.name}"):
                kernel = batch.kernel(f"{type}_{kind}")
                (local,) = size.fitted(rig, kernel)
                # Whole numbers, so small that every type has all the sums exactly.
                shape = _GROUPS * local, length, type.padded_width
                start = rig.rng.integers(1, 16, shape).astype(type.dtype)
                data = GuardedBuffer(rig.cl, start)
                rig.cl.set_arguments(kernel, data.handle, np.uint32(TURNS))
                rig.cl.launch(kernel, len(start), [local])
                expect_equal(
                    data.read()[..., : type.width],
                    after_turns(start)[..., : type.width],
                    "the kept values",
                )
