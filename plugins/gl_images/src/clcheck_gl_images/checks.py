"""The two directions, which most cases are made of."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from clcheck import CL, Array, Context, Rig
from clcheck.kit.images import random_colours
from clcheck_gl_images.formats import Format
from clcheck_gl_images.sharing import FLAGS, Image, acquired
from clcheck_gl_images.surfaces import Surface, filled
from clcheck_gl_images.targets import Size, Target, size_text
from clcheck_gl_images.texels import period_of
from clcheck_gl_images.verify import expect_read, expect_written

TEXEL_BYTES = 16  # as a kernel reads it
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
    colours = random_colours(format.model, surface.rig.rng, period_of(region or surface.size))
    return np.ascontiguousarray(colours[:, : format.components])


def check_read(surface: Surface, context: Context | None = None) -> None:
    """A kernel reads what GL uploaded."""
    with surface.rig.call.scope():
        image = Image(surface, CL.MEM_READ_ONLY, context)
        with acquired(image.context, image.handle):
            expect_read(surface, image.read())


@contextmanager
def written(surface: Surface, values: Array, context: Context | None = None) -> Iterator[None]:
    """A kernel has written these values, and GL has the surface back while CL's image lives."""
    with surface.rig.call.scope():
        image = Image(surface, CL.MEM_WRITE_ONLY, context)
        with acquired(image.context, image.handle):
            image.write(values)
        yield


def check_write(
    surface: Surface, context: Context | None = None, values: Array | None = None
) -> None:
    """GL reads back what a kernel wrote: these values, or else random ones."""
    values = random_values(surface) if values is None else values
    with written(surface, values, context):
        expect_written(surface, values)


CHECKS: dict[str, Callable[[Surface], None]] = {"read": check_read, "write": check_write}


def most_texels(rig: Rig) -> int:
    """How many a kernel can read into one buffer."""
    return rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] // TEXEL_BYTES


def sized_subcase(rig: Rig, label: str, size: Size) -> AbstractContextManager[None]:
    """A sub-case whose size may depend on the host, and so stays out of its label."""
    text = size_text(size)
    return rig.subcase(label, detail="" if label == text else f"the size is {text}")


def check_sizes(
    rig: Rig, direction: str, target: Target, format: Format, sizes: Mapping[str, Size]
) -> list[int]:
    """Check an image of each size, by label; return the number of texels of each that was right.

    One acquire serves them all: a GPU takes longer to change between GL and CL than to do the work.
    So does one buffer for what is read, since freeing memory stalls a GPU.
    """
    flags = FLAGS[direction]
    images = [Image(filled(rig, target, format, size), flags) for size in sizes.values()]
    largest = max(images, key=lambda image: math.prod(image.surface.size))
    output = largest.new_output() if direction == "read" else None
    compared, pending = [], []
    with acquired(rig.shared, *(image.handle for image in images)):
        for label, image in zip(sizes, images, strict=True):
            if direction == "write":
                image.write(values := random_values(image.surface))
                pending.append((label, image.surface, values))
            else:
                with sized_subcase(rig, label, image.surface.size):
                    compared.append(expect_read(image.surface, image.read(output=output)))
    for label, surface, values in pending:
        with sized_subcase(rig, label, surface.size):
            compared.append(expect_written(surface, values))
    return compared
