"""Host commands on an acquired image: read, write, copy, fill and map."""

import ctypes
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from clcheck import CL, Array, Family, Handle, Rig, Skip, expect, memory_at, unlike
from clcheck.kit.images import Allowed, random_codes
from clcheck_gl_images.checks import inner_region, small
from clcheck_gl_images.formats import cl_names, formats, swap_red_and_blue
from clcheck_gl_images.sharing import SHARES_IMAGES, Image, acquired, needs_of_target
from clcheck_gl_images.surfaces import filled
from clcheck_gl_images.targets import BUFFER_TEXTURE, DISTINCT_TARGETS, Target, padded
from clcheck_gl_images.texels import region_rows
from clcheck_gl_images.verify import expect_handed_over, expect_patched, expect_untouched, stored

family = Family(
    "gl_images.host",
    SHARES_IMAGES,
    smoke=["*.buffer", "*_array"],
    section="API#clCreateFromGLTexture",
)

_FORMATS, _MORE_AT_FULL = formats("rgba8 rgba32f"), formats("r8 r16ui rgba16f rgba32i")
_START = [0, 0, 0]


class _Region:
    """The commands, on a region inside an image. Texels are in the image's own channel order."""

    def __init__(self, image: Image) -> None:
        self.image, self.context = image, image.context
        self.origin, self.size = inner_region(image.surface.size)
        self._where = (padded(self.origin, 0), padded(self.size, 1))

    def read(self, like: Array) -> Array:
        return self.context.read_image(self.image.handle, like, self.size, self.origin)

    def write(self, texels: Array) -> None:
        self.context.write_image(self.image.handle, texels, self.size, self.origin)

    def copy_to_image(self, like: Array) -> Array:
        other, (origin, region) = self._plain_image(unlike(like)), self._where
        self._enqueue("CopyImage", self.image.handle, other, origin, _START, region)
        return self.context.read_image(other, like, self.size)

    def copy_from_image(self, texels: Array) -> None:
        other = self._plain_image(texels)
        self._enqueue("CopyImage", other, self.image.handle, _START, *self._where)

    def copy_to_buffer(self, like: Array) -> Array:
        buffer = self.context.output(like)
        self._enqueue("CopyImageToBuffer", self.image.handle, buffer, *self._where, 0)
        return self.context.read(buffer, like)

    def copy_from_buffer(self, texels: Array) -> None:
        buffer = self.context.buffer(texels)
        self._enqueue("CopyBufferToImage", buffer, self.image.handle, 0, *self._where)

    def map_for_reading(self, like: Array) -> Array:
        with self._mapped(CL.MAP_READ, like) as view:
            return view.copy().reshape(like.shape)

    def map_for_writing(self, texels: Array) -> None:
        with self._mapped(CL.MAP_WRITE, texels) as view:
            view[:] = texels.reshape(view.shape)

    def fill(self, colour: Array) -> None:
        self._enqueue("FillImage", self.image.handle, colour, *self._where)

    def _enqueue(self, command: str, *arguments: object) -> Handle:
        return self.context.call.enqueue(f"clEnqueue{command}", self.context.queue, *arguments)

    def _plain_image(self, texels: Array) -> Handle:
        target = self.image.surface.target
        kind = CL.MEM_OBJECT_IMAGE1D if target is BUFFER_TEXTURE else target.kind.mem_type
        format, flags = self.image.cl_format, CL.MEM_READ_ONLY  # no kernel uses it
        if format not in self.context.image_formats(kind, flags):
            raise Skip(f"needs the format {cl_names(format)} for an image that is not shared")
        return self.context.image(kind, format, self.size, texels, flags=flags)

    @contextmanager
    def _mapped(self, flags: int, like: Array) -> Iterator[Array]:
        row, slice = ctypes.c_size_t(), ctypes.c_size_t()
        where = (*self._where, row, slice, 0, None, None)
        address = self.context.call.clEnqueueMapImage(
            self.context.queue, self.image.handle, True, flags, *where
        )
        try:
            kind, texel = self.image.surface.target.kind, like[0].nbytes
            steps = [texel, row.value, slice.value][: len(self.size)]
            if kind.is_array:
                steps[-1] = slice.value
            span = texel
            for side, step in zip(self.size, steps, strict=True):
                expect(step >= span, f"the pitches of {self.size} texels overlap: {steps[1:]}")
                span += (side - 1) * step
            memory = memory_at(address, np.uint8, span)
            yield kind.view(memory, self.size, texel, row.value, slice.value).view(like.dtype)
        finally:
            self._enqueue("UnmapMemObject", self.image.handle, address)


def _in_cl_order(image: Image, codes: Array) -> Array:
    return swap_red_and_blue(codes) if image.cl_format[0] == CL.BGRA else codes


def _each_format(rig: Rig, target: Target, check: Callable[[Image, _Region], None]) -> None:
    for format in _FORMATS + _MORE_AT_FULL * rig.full:
        with rig.subcase(format.name):
            image = Image(filled(rig, target, format, small(target)))
            check(image, _Region(image))


def _change(image: Image, region: _Region, command: Callable[[], None], patch: Allowed) -> None:
    with acquired(image.context, image.handle):
        command()
    expect_patched(image.surface, patch, region.origin, region.size)


@family.case(
    "{command}.{target}",
    command=("read", "copy_to_image", "copy_to_buffer", "map_for_reading"),
    target=DISTINCT_TARGETS,
    needs=lambda command, target: needs_of_target(target),
)
def reads(rig: Rig, command: str, target: Target) -> None:
    """The command gives a region of a shared image as GL uploaded it, and changes nothing."""

    def check(image: Image, region: _Region) -> None:
        surface = image.surface
        rows = region_rows(surface.size, region.origin, region.size)
        codes = _in_cl_order(image, surface.codes[rows])
        with acquired(image.context, image.handle):
            got = getattr(region, command)(codes)
        expect_handed_over(surface, got, surface.format.equivalent(codes), command, region.size)
        expect_untouched(surface)

    _each_format(rig, target, check)


@family.case(
    "{command}.{target}",
    command=("write", "copy_from_image", "copy_from_buffer", "map_for_writing"),
    target=DISTINCT_TARGETS,
    needs=lambda command, target: needs_of_target(target),
)
def writes(rig: Rig, command: str, target: Target) -> None:
    """GL reads back the region that the command wrote, and the rest as it was."""

    def check(image: Image, region: _Region) -> None:
        format = image.surface.format
        codes = random_codes(format.model, rig.rng, math.prod(region.size))
        texels, patch = _in_cl_order(image, codes), format.equivalent(codes)
        _change(image, region, lambda: getattr(region, command)(texels), patch)

    _each_format(rig, target, check)


@family.case("fill.{target}", target=DISTINCT_TARGETS, needs=needs_of_target)
def fills(rig: Rig, target: Target) -> None:
    """GL reads back the filled region, converted as by a kernel, and the rest as it was."""

    def check(image: Image, region: _Region) -> None:
        model = image.surface.format.model
        colour = np.array([[0.2, 0.4, 1, 0.6] if model.suffix == "f" else [4321, 2, 3, 4]])
        colour = colour.astype(model.colour_type)
        _change(image, region, lambda: region.fill(colour), stored(image.surface, colour))

    _each_format(rig, target, check)
