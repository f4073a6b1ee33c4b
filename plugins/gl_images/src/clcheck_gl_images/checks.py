"""The two directions, which most cases are made of."""

import math
from collections.abc import Callable, Sequence

from clcheck import CL, Array, Context, Rig
from clcheck_gl_images.formats import Format
from clcheck_gl_images.sharing import FLAGS, Image, acquired
from clcheck_gl_images.surfaces import Surface, filled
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


def check_read(surface: Surface, context: Context | None = None) -> None:
    """A kernel reads what GL uploaded."""
    with surface.rig.call.scope():
        image = Image(surface, CL.MEM_READ_ONLY, context)
        with acquired(image.context, image.handle):
            expect_read(surface, image.read())


def check_write(
    surface: Surface, context: Context | None = None, values: Array | None = None
) -> None:
    """GL reads back what a kernel wrote: these values, or else random ones."""
    with surface.rig.call.scope():
        image = Image(surface, CL.MEM_WRITE_ONLY, context)
        values = random_values(surface) if values is None else values
        with acquired(image.context, image.handle):
            image.write(values)
        expect_written(surface, values)


CHECKS: dict[str, Callable[[Surface], None]] = {"read": check_read, "write": check_write}


def check_sizes(
    rig: Rig, direction: str, target: Target, format: Format, sizes: Sequence[Size]
) -> list[int]:
    """Check an image of each size; return the number of texels of each one that was right.

    One acquire serves them all: a GPU takes longer to change between GL and CL than to do the work.
    So does one buffer for what is read, since freeing memory stalls a GPU.
    """
    images = [Image(filled(rig, target, format, size), FLAGS[direction]) for size in sizes]
    largest = max(images, key=lambda image: math.prod(image.surface.size))
    output = largest.new_output() if direction == "read" else None
    compared, written = [], []
    with acquired(rig.shared, *(image.handle for image in images)):
        for image in images:
            if direction == "write":
                image.write(values := random_values(image.surface))
                written.append((image.surface, values))
            else:
                with rig.subcase(size_text(image.surface.size)):
                    compared.append(expect_read(image.surface, image.read(output=output)))
    for surface, values in written:
        with rig.subcase(size_text(surface.size)):
            compared.append(expect_written(surface, values))
    return compared
