"""Large images, at --level full: the size ladder of Khronos's test_gl, and the limits."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from clcheck import CL, GL, CLError, Family, Rig, Skip
from clcheck_gl_images.checks import CHECKS, TEXEL_BYTES, check_sizes, most_texels, sized_subcase
from clcheck_gl_images.formats import COMMON_FORMATS, Format, formats
from clcheck_gl_images.sharing import SHARES_IMAGES, needs_of
from clcheck_gl_images.surfaces import filled, largest_size
from clcheck_gl_images.targets import DISTINCT_TARGETS, RENDERBUFFER, TARGETS, Target

family = Family("gl_images", SHARES_IMAGES, section="API#clCreateFromGLTexture")

BUDGET = 256 << 20  # bytes in one GL object, and in the buffer that a kernel reads it into
_NO_MEMORY = (CL.MEM_OBJECT_ALLOCATION_FAILURE, CL.OUT_OF_RESOURCES, CL.OUT_OF_HOST_MEMORY)
_LONG_SIDES = ("widest", "tallest", "deepest")
_PACKED = formats("rgba_8888_rev bgra_8888_rev")


def _on_ladder(direction: str, target: Target, format: Format) -> bool:
    return format.model.suffix == "f" if target is RENDERBUFFER else format not in _PACKED


def _most_texels(rig: Rig, target: Target) -> int:
    return min(BUDGET // TEXEL_BYTES, most_texels(rig)) // (6 if target.is_face else 1)


@contextmanager
def _memory_may_run_out(rig: Rig) -> Iterator[None]:
    try:
        yield
    except CLError as error:
        if error.code not in _NO_MEMORY:
            raise
        rig.warn(f"no memory within the device's limits: {error}")
    except GL.GLError as error:
        if error.err != GL.GL_OUT_OF_MEMORY:
            raise
        raise Skip("needs more GL memory") from None


@family.case(
    "ladder.{direction}.{target}.{format}",
    # In this order, long cases that wait for memory run beside short ones that wait for the GPU,
    # and the last are short.
    format=[*_PACKED, *COMMON_FORMATS],
    target=sorted(TARGETS.values(), key=lambda target: -len(target.kind.axes)),
    direction=CHECKS,
    where=_on_ladder,
    needs=needs_of,
    level="full",
)
def ladder(rig: Rig, direction: str, target: Target, format: Format) -> None:
    """Both directions hold as the sides double, from 6 to 864 (216 with three axes)."""
    rungs = 6 if len(target.kind.axes) == 3 or target is RENDERBUFFER else 8
    limits, most = largest_size(rig, target), _most_texels(rig, target)
    sizes = [
        target.fit(tuple(min((27 << rung) // 4 + axis, limit) for axis, limit in enumerate(limits)))
        for rung in range(rungs)
    ]
    affordable = {f"rung {n}": size for n, size in enumerate(sizes, 1) if math.prod(size) <= most}
    with _memory_may_run_out(rig):
        compared = check_sizes(rig, direction, target, format, affordable)
        rig.measure("images compared", len(compared))
        rig.measure("texels compared", sum(compared))


@family.case(
    "limits.{direction}.{target}.{format}",
    direction=CHECKS,
    target=DISTINCT_TARGETS,
    format=formats("r8 rgba8 rgba32ui"),
    needs=needs_of,
    level="full",
    alone=True,
    timeout=300,
)
def limits(rig: Rig, direction: str, target: Target, format: Format) -> None:
    """Both directions hold with each side at the limit of the device and of GL, and for an image
    that fills the memory budget."""
    limits, most = largest_size(rig, target), _most_texels(rig, target)
    side = int(most ** (1 / len(limits)))
    sizes = {"largest": target.fit(tuple(min(side, limit) for limit in limits))}
    if len(limits) > 1 and not target.is_face:
        for long, label in enumerate(_LONG_SIDES[: len(limits)]):
            size = [3] * len(limits)
            size[long] = min(limits[long], most // 9)
            is_layers = target.kind.is_array and long == len(limits) - 1
            sizes["most layers" if is_layers else label] = tuple(size)
    for label, sides in sizes.items():
        with sized_subcase(rig, label, sides), _memory_may_run_out(rig):
            CHECKS[direction](filled(rig, target, format, sides))
