"""Reads of what the same kernel has written to a read-write image."""

import numpy as np

from clcheck import CL, Family, Rig
from clcheck.kit.images import Allowed, Format
from clcheck_language.images.cases import for_targets
from clcheck_language.images.kernels import expect_at, group_size, source
from clcheck_language.images.targets import (
    READ_WRITE,
    TARGETS,
    Access,
    Image,
    Target,
    any_codes,
    every_texel,
)

_ROUNDS = 3
_FORMAT = Format(CL.RGBA, CL.UNSIGNED_INT32)


def add_cases(family: Family) -> None:
    """Add them to the family."""
    targets = [target for target in TARGETS if not target.depth]

    @for_targets(
        family,
        "ordering.{target}.{by}",
        targets,
        [READ_WRITE],
        by=["fence", "barrier"],
        section="C#reading-and-writing-to-the-same-image-in-a-kernel",
    )
    def sees_earlier_writes(rig: Rig, target: Target, access: Access, by: str) -> None:
        """After a fence a work-item reads its own write; after a barrier, those of its group."""
        target.formats(rig, access, [_FORMAT])
        size = target.size(48, 3, 2)
        image = Image(rig, target, access, _FORMAT, any_codes(rig, _FORMAT, size))
        defines = {by.upper(): 1, "IMAGE": target.c_type, "SWIZZLE": target.swizzle}
        text = target.pragmas(access) + source("ordering.cl")
        options = access.options(rig.device)
        program = rig.cl.build(text, options, defines=defines | {"ROUNDS": _ROUNDS})
        kernel = rig.cl.kernel(program, "test")
        group, places = group_size(rig, kernel), every_texel(size)
        places = places[: len(places) // group * group]

        # With barriers, each read takes the colour of the next work-item of the group.
        steps = (_ROUNDS + 1) * (by == "barrier")
        before = image.codes.reshape(-1, 4)[: len(places)].reshape(-1, group, 4)
        expected = np.roll(before, -steps, 1).reshape(-1, 4) + np.uint32(_ROUNDS)
        output = rig.cl.output(expected)
        padded = np.pad(places, [(0, 0), (0, 4 - len(size))])
        rig.cl.set_arguments(kernel, output, rig.cl.buffer(padded), image.handle)
        rig.cl.launch(kernel, len(places), [group])
        what = f"the last read of {image}, after {_ROUNDS} rounds"
        expect_at(rig.cl.read(output, expected), Allowed.exactly(expected), places, what)
