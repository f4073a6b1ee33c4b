"""The two directions, which most cases are made of."""

from collections.abc import Callable, Iterable

from clcheck import CL, Array, Context, Rig, Skip
from clcheck_gl_images.sharing import Image, acquired
from clcheck_gl_images.surfaces import Surface
from clcheck_gl_images.targets import Size, Target, size_text
from clcheck_gl_images.texels import period_of
from clcheck_gl_images.verify import expect_read, expect_written

_SMALL = (21, 10, 5)


def small(target: Target) -> Size:
    """A size for cases that are not about sizes: no two sides alike, and rows that need padding."""
    return target.fit(_SMALL)


def inner_region(size: Size) -> tuple[Size, Size]:
    """The origin and size of a region that touches no edge."""
    origin = (3, 2, 1)[: len(size)]
    return origin, tuple(side - start - 1 for side, start in zip(size, origin, strict=True))


def random_values(surface: Surface, region: Size = ()) -> Array:
    """Values to write to a region of the surface, or to all of it."""
    format = surface.format
    return format.encoding.values(surface.rig, (period_of(region or surface.size), format.lanes))


def check_read(surface: Surface, context: Context | None = None) -> int:
    """A kernel reads what GL uploaded. Returns the number of texels compared."""
    with surface.rig.call.scope():
        image = Image(surface, CL.MEM_READ_ONLY, context)
        with acquired(image.context, image.handle):
            got = image.read()
        return expect_read(surface, got)


def check_write(
    surface: Surface, context: Context | None = None, values: Array | None = None
) -> int:
    """GL reads back what a kernel wrote. Returns the number of texels compared."""
    with surface.rig.call.scope():
        image = Image(surface, CL.MEM_WRITE_ONLY, context)
        values = random_values(surface) if values is None else values
        with acquired(image.context, image.handle):
            image.write(values)
        return expect_written(surface, values)


CHECKS: dict[str, Callable[[Surface], int]] = {"read": check_read, "write": check_write}


def each_size(rig: Rig, sizes: Iterable[Size], check: Callable[[Size], object]) -> None:
    """A failure at one size does not hide the next; a skip would only repeat, and ends it."""
    skipped = False
    for size in sizes:
        with rig.subcase(size_text(size)):
            try:
                check(size)
            except Skip:
                skipped = True
                raise
        if skipped:
            return
