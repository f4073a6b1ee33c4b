"""The CL side of a shared object: making it, acquiring it, and kernels that use it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import numpy as np

from clcheck import (
    CL,
    GL,
    Answer,
    Array,
    CLError,
    Context,
    Failure,
    Handle,
    Requirement,
    Rig,
    Skip,
    compiler,
    device_version,
    expect_code,
    extension,
    gl_sharing,
    images,
    name_of,
)
from clcheck.kit.images import image_needs
from clcheck_gl_images.es import gl_needs
from clcheck_gl_images.formats import CLFormat, Format, cl_names
from clcheck_gl_images.programs import image_program, launch
from clcheck_gl_images.raw import enum
from clcheck_gl_images.surfaces import Buffer, Surface
from clcheck_gl_images.targets import RENDERBUFFER, Size, Target, padded, size_text
from clcheck_gl_images.texels import POISON, blank

SHARES = (gl_sharing(es=True), device_version("1.2"))
SHARES_IMAGES = (*SHARES, images())
FLAGS = {"read": CL.MEM_READ_ONLY, "write": CL.MEM_WRITE_ONLY}
_COMPONENT_BYTES = 4  # of a float, an int or a uint
_NO_MIP_LEVELS = (CL.INVALID_OPERATION, CL.INVALID_MIP_LEVEL)


def needs_of_target(target: Target) -> list[Requirement]:
    """What it takes to have such an image at all."""
    return [*image_needs(target.kind), *gl_needs(target)]


def needs_of(target: Target, format: Format, direction: str = "read") -> list[Requirement]:
    """What it takes to read or write such an image in a kernel."""
    needs = [compiler(), *image_needs(target.kind), *gl_needs(target, format)]
    if target.is_multisample:
        needs.append(extension("cl_khr_gl_msaa_sharing"))
    if format.is_depth:  # this extension brings the kernel's depth types with it
        needs.append(extension("cl_khr_gl_depth_images"))
    model = None if format.is_depth else format.model
    return needs + image_needs(target.kind, model, writes=direction == "write")


@contextmanager
def acquired(
    context: Context, *objects: int, queue: int = 0, kind: str = "GLObjects"
) -> Iterator[None]:
    """The portable hand-over: finish GL, acquire, work, release, finish CL.

    `kind` ends the names of the two commands.
    """
    arguments = (queue or context.queue, len(objects), objects, 0, None, None)
    GL.glFinish()
    getattr(context.call, f"clEnqueueAcquire{kind}")(*arguments)
    try:
        yield
    finally:
        getattr(context.call, f"clEnqueueRelease{kind}")(*arguments)
        context.finish(queue)


def gl_properties(rig: Rig) -> list[int]:
    """The context properties that name the platform and `rig.gl`."""
    return [CL.CONTEXT_PLATFORM, rig.platform_id, *rig.gl.cl_properties, 0]


def device_type(rig: Rig) -> int:
    """The type to ask clCreateContextFromType for."""
    return rig.device.limits[CL.DEVICE_TYPE] & ~CL.DEVICE_TYPE_DEFAULT


def share_buffer(context: Context, buffer: Buffer, flags: int = CL.MEM_READ_WRITE) -> Handle:
    """The CL buffer of a GL buffer."""
    handle: Handle = context.call.clCreateFromGLBuffer(context.handle, flags, buffer.name)
    return handle


class Image:
    """The CL image of a surface. Making one checks that its format and size are the surface's."""

    def __init__(
        self, surface: Surface, flags: int = CL.MEM_READ_WRITE, context: Context | None = None
    ) -> None:
        self.surface = surface
        self.context = context or surface.rig.shared
        self.handle = self._create(flags)
        order, channel_type = self.info(CL.IMAGE_FORMAT).array(np.uint32).tolist()
        self.cl_format: CLFormat = (order, channel_type)
        self._check_format()
        self._check_size()

    def info(self, name: int) -> Answer:
        """One CL.IMAGE_... value."""
        return self.context.call.info("clGetImageInfo", self.handle, name)

    def new_output(self) -> Handle:
        """A buffer with room for the value of every texel."""
        surface, context = self.surface, self.context
        size = math.prod(surface.size) * surface.format.components * _COMPONENT_BYTES
        output: Handle = context.call.clCreateBuffer(context.handle, CL.MEM_WRITE_ONLY, size, None)
        return output

    def read(self, queue: int = 0, sample: int = 0, output: Handle | None = None) -> Array:
        """The value of every texel, as a kernel reads it into `output` or a new buffer."""
        format, size, call = self.surface.format, self.surface.size, self.context.call
        queue = queue or self.context.queue
        values = blank(size, format.components, format.model.colour_type)
        with call.scope():
            output = output or self.new_output()
            poison = bytes([POISON]) * 4
            call.clEnqueueFillBuffer(queue, output, poison, 4, 0, values.nbytes, 0, None, None)
            self._run("read_texels", output, [0, 0, 0, sample], [*padded(size, 1), 0], queue)
            call.clEnqueueReadBuffer(queue, output, True, 0, values.nbytes, values, 0, None, None)
        return values

    def write(self, values: Array, origin: Size = (), region: Size = (), queue: int = 0) -> None:
        """Enqueue a kernel that writes these values, repeated, over a region or over everything."""
        given = self.context.buffer(values, CL.MEM_READ_ONLY)
        extent = [*padded(region or self.surface.size, 1), len(values)]
        self._run("write_texels", given, [*padded(origin, 0), 0], extent, queue)

    def _run(
        self, name: str, texels: Handle, origin: list[int], region: list[int], queue: int
    ) -> None:
        surface, context = self.surface, self.context
        program = image_program(context, surface.rig.device, surface.target, surface.format)
        vectors = np.array([origin, region], np.int32)
        kernel = context.kernel(program, name, self.handle, texels, *vectors)
        launch(context, kernel, math.prod(region[:3]), queue)

    def _create(self, flags: int) -> Handle:
        surface, call = self.surface, self.context.call
        if surface.target is RENDERBUFFER:
            function, where = "clCreateFromGLRenderbuffer", []
        else:
            function, where = "clCreateFromGLTexture", [enum(surface.target.gl), surface.level]
        made = getattr(call.raw, function)(self.context.handle, flags, *where, surface.name)
        if made.code != CL.SUCCESS:
            self._judge_refusal(CLError(function, made.code), flags)
        if not made.handle:
            expect_code(made, CL.SUCCESS, what=function)
        return call.own(made.handle, "MemObject")

    def _judge_refusal(self, refusal: CLError, flags: int) -> NoReturn:
        """The table promises more than a device has to list, so only a listed format is owed."""
        surface, format = self.surface, self.surface.format
        said = f"GL_{format.internal} is refused with {name_of(refusal.code)}"
        if surface.level and refusal.code in _NO_MIP_LEVELS:
            raise Skip("needs a driver that shares mip levels above 0")
        # Only textures are sure to give depth-stencil images, and only for reading.
        writable = flags != CL.MEM_READ_ONLY
        if not format.required or (
            format.has_stencil and (writable or surface.target is RENDERBUFFER)
        ):
            raise Skip(f"needs an optional mapping: {said}")
        listed = self.context.image_formats(surface.target.kind.mem_type, flags) & {*format.cl}
        if listed:
            raise Failure(
                f"{refusal}, for GL_{format.internal} of {size_text(surface.size)}; "
                f"the device lists {cl_names(*listed)}",
                harm=refusal.harm,
            )
        if refusal.code != CL.INVALID_IMAGE_FORMAT_DESCRIPTOR:
            surface.rig.warn(f"{said}; the device does not list {cl_names(*format.cl)}")
        raise Skip(f"needs the image format {cl_names(*format.cl)}, for GL_{format.internal}")

    def _check_format(self) -> None:
        format, got = self.surface.format, cl_names(self.cl_format)
        if self.cl_format not in format.cl:
            raise Failure(f"GL_{format.internal}: expected {cl_names(*format.cl)}, got {got}")
        if not format.required and self.cl_format[1] == CL.UNORM_INT16:
            raise Skip(f"needs a mapping with a defined precision: GL_{format.internal} is {got}")

    def _check_size(self) -> None:
        size, axes = self.surface.size, self.surface.target.kind.axes
        got = tuple(self.info(getattr(CL, f"IMAGE_{axis.upper()}")).number for axis in axes)
        if got != size:
            raise Failure(f"expected an image of {size_text(size)}, got {size_text(got)}")
