"""Kernels that take many images and samplers, each of which must stay itself."""

from itertools import zip_longest
from string import Template

import numpy as np

from clcheck import CL, Device, Family, Rig, expect_equal
from clcheck.kit.images import KINDS, Format
from clcheck_language.images.kernels import source
from clcheck_language.images.targets import READ_ONLY, WRITE_ONLY, Image, Target, any_codes

_FORMAT = Format(CL.RGBA, CL.UNSIGNED_INT32)
_READ = [Target(KINDS[name]) for name in ("2d", "1d", "2d_array", "1d_array")]
_WRITTEN = Target(KINDS["2d"])
# The texel that each mode finds in arguments.cl. CL_ADDRESS_CLAMP may take more than one sampler.
_MODES = [(CL.ADDRESS_CLAMP_TO_EDGE, 0), (CL.ADDRESS_REPEAT, 2), (CL.ADDRESS_MIRRORED_REPEAT, 1)]
_LIMITS = {
    "read_images": CL.DEVICE_MAX_READ_IMAGE_ARGS,
    "samplers": CL.DEVICE_MAX_SAMPLERS,
    "write_images": CL.DEVICE_MAX_WRITE_IMAGE_ARGS,
}


def add_cases(family: Family) -> None:
    """Add them to the family."""

    @family.case("arguments.mixed")
    def keeps_them_apart(rig: Rig) -> None:
        """Images of several types and samplers may come in any order, and pass to functions."""
        _check(
            rig, read_images=5, samplers=3, write_images=min(2, _most("write_images", rig.device))
        )

    @family.case("arguments.most_{what}", what=_LIMITS, level="full")
    def takes_the_most(rig: Rig, what: str) -> None:
        """A kernel can use as many as the device says."""
        _check(rig, **dict.fromkeys(_LIMITS, 1) | {what: _most(what, rig.device)})


def _most(what: str, device: Device) -> int:
    handle_size = device.limits[CL.DEVICE_ADDRESS_BITS] // 8
    room = min(device.limits[CL.DEVICE_MAX_PARAMETER_SIZE] // handle_size, 255)
    return int(min(device.limits[_LIMITS[what]], room - 3))  # the other parameters


def _check(rig: Rig, read_images: int, samplers: int, write_images: int) -> None:
    targets = [_READ[n % len(_READ)] for n in range(read_images)]
    modes = [_MODES[n % len(_MODES)] for n in range(samplers)]
    inputs = [
        Image(rig, target, READ_ONLY, _FORMAT, any_codes(rig, _FORMAT, target.size(4, 1, 1)))
        for target in targets
    ]
    blank = np.zeros((1, 1, 4), np.uint32)
    outputs = [Image(rig, _WRITTEN, WRITE_ONLY, _FORMAT, blank) for _ in range(write_images)]
    columns = [
        [(f"write_only image2d_t out{n}", each.handle) for n, each in enumerate(outputs)],
        [(f"sampler_t s{n}", rig.cl.sampler(True, mode)) for n, (mode, _) in enumerate(modes)],
        [(f"read_only {each.target.c_type} in{n}", each.handle) for n, each in enumerate(inputs)],
    ]
    parameters = dict(each for row in zip_longest(*columns) for each in row if each)

    pairs = [(n % read_images, n % samplers) for n in range(max(read_images, samplers))]
    expected = np.array([inputs[i].codes.reshape(-1, 4)[modes[s][1]] for i, s in pairs])
    statements = [
        f"colours[{n}] = read_{targets[i]}(in{i}, s{s});" for n, (i, s) in enumerate(pairs)
    ]
    statements += [f"write_2d(out{n}, (uint4)({n + 1}));" for n in range(write_images)]
    text = Template(source("arguments.cl")).substitute(
        parameters=", ".join(parameters), statements="\n    ".join(statements)
    )
    colours = rig.cl.output(expected)
    rig.cl.launch(rig.cl.kernel(rig.cl.build(text), "test", colours, *parameters.values()), 1, [1])
    expect_equal(rig.cl.read(colours, expected), expected, "the colour of each read")
    written = [each.stored()[0, 0, 0] for each in outputs]
    expect_equal(written, np.arange(write_images) + 1, "the red of each written image")
