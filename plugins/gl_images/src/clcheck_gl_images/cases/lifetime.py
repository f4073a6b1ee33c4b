"""The orders in which GL and CL may start up, and be torn down."""

import ctypes
import itertools

from clcheck import (
    CL,
    GL,
    CLError,
    Context,
    Family,
    GLContext,
    Handle,
    Harm,
    Rig,
    Skip,
    expect_equal,
    unlike,
)
from clcheck.kit.images import Allowed
from clcheck_gl_images.checks import small
from clcheck_gl_images.formats import FORMATS
from clcheck_gl_images.sharing import (
    SHARES_IMAGES,
    Image,
    acquired,
    device_type,
    gl_properties,
    share_buffer,
)
from clcheck_gl_images.surfaces import Buffer, Surface, filled, texture
from clcheck_gl_images.targets import RENDERBUFFER, TEXTURE_2D, Target
from clcheck_gl_images.verify import expect_contents

family = Family(
    "gl_images.lifetime",
    SHARES_IMAGES,
    section="API#lifetime-of-shared-opencl-opengl-memory-objects",
)

_CANNOT_SHARE = (CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR, CL.INVALID_OPERATION)


def _surface(rig: Rig, gl: GLContext | None = None, target: Target = TEXTURE_2D) -> Surface:
    return filled(rig, target, FORMATS["rgba32ui"], small(target), gl)


def _exchange(context: Context, surface: Surface) -> Handle:
    """Show that sharing works in both directions, without waiting for a compiler."""
    handle, old = Image(surface, context=context).handle, surface.codes
    with acquired(context, handle):
        expect_equal(context.read_image(handle, old, surface.size), old, "read by CL")
        context.write_image(handle, ~old, surface.size)
    surface.codes = ~old
    expect_contents(surface, Allowed.exactly(surface.codes))
    return handle


@family.case("start.gl_first", fresh_process=True, section="API#clCreateContext")
def gl_first(rig: Rig) -> None:
    """Sharing works in a process in which GL has worked before CL is loaded."""
    surface = _surface(rig)
    GL.glFinish()
    _exchange(rig.shared, surface)


@family.case("start.cl_first", fresh_process=True, section="API#clCreateContext")
def cl_first(rig: Rig) -> None:
    """Sharing works in a process in which CL has worked before GL is loaded, and so does the
    earlier context."""
    data = rig.random("uint", 16)
    buffer = rig.cl.buffer(data)
    expect_equal(rig.cl.read(buffer, data), data, "before GL starts")
    _exchange(rig.shared, _surface(rig))
    expect_equal(rig.cl.read(buffer, data), data, "after GL has started")


@family.case("start.gl_not_current", section="API#clCreateContext")
def gl_not_current(rig: Rig) -> None:
    """The GL context need not be current when the CL context is made."""
    gl = rig.new_gl()
    gl.release_current()
    context = rig.new_context(gl)
    _exchange(context, _surface(rig, gl))


@family.case("start.from_type", section="API#clCreateContextFromType")
def from_type(rig: Rig) -> None:
    """clCreateContextFromType makes a shared context too."""
    try:
        handle = rig.call.clCreateContextFromType(gl_properties(rig), device_type(rig), None, None)
    except CLError as refusal:
        count = ctypes.c_uint32()
        rig.call.clGetDeviceIDs(rig.platform_id, device_type(rig), 0, None, count)
        if count.value == 1 or refusal.code not in _CANNOT_SHARE:
            raise
        raise Skip("needs a platform whose devices of this type can all share") from None
    devices = rig.call.info("clGetContextInfo", handle, CL.CONTEXT_DEVICES).array().tolist()
    device = rig.device_id if rig.device_id in devices else devices[0]
    _exchange(Context(handle, device, rig.call, rig.call), _surface(rig))


@family.case(
    "release.{order[0]}_{order[1]}_{order[2]}",
    order=itertools.permutations(("objects", "queue", "context")),
)
def release_order(rig: Rig, order: tuple[str, ...]) -> None:
    """Shared objects, their queue and their context may be released in any order. GL keeps the
    contents, and may share them again."""
    surface, data = _surface(rig), rig.random("uint", 50)
    buffer, context = Buffer(rig, data), rig.new_context(rig.gl)
    objects = [_exchange(context, surface), share_buffer(context, buffer)]
    handles = {"objects": objects, "queue": [context.queue], "context": [context.handle]}
    for name in order:
        for handle in handles[name]:
            rig.call.release(handle)
    expect_equal(buffer.download(unlike(data)), data, "the buffer, read back by GL")
    _exchange(rig.shared, surface)


@family.case("retained")
def retained(rig: Rig) -> None:
    """An image that was retained is still shared after one release."""
    surface, context = _surface(rig), rig.shared
    handle = Image(surface).handle
    rig.call.clRetainMemObject(handle)
    rig.call.clReleaseMemObject(handle)
    surface.fill()
    with acquired(context, handle):
        got = context.read_image(handle, surface.codes, surface.size)
    expect_equal(got, surface.codes, "read by CL")


@family.case("storage_redefined")
def storage_redefined(rig: Rig) -> None:
    """Once its CL image is released, a texture may get another size and be shared again."""
    (surface,) = texture(rig, TEXTURE_2D, FORMATS["rgba32ui"], (9, 4))
    for surface.size in ((9, 4), (30, 11), (5, 6)):
        surface.allocate()
        surface.fill()
        rig.call.release(_exchange(rig.shared, surface))


@family.case(
    "gl_object_deleted_first.{target}", target=(TEXTURE_2D, RENDERBUFFER), harm=Harm.INVALID
)
def gl_object_deleted_first(rig: Rig, target: Target) -> None:
    """Using an image whose GL object is deleted may give any result, but not end the program."""
    context = rig.new_context(rig.gl)
    with rig.call.scope():
        surface = _surface(rig, target=target)
        handle = _exchange(context, surface)
        rig.call.clRetainMemObject(handle)
    GL.glFinish()
    objects = (context.queue, 1, [handle], 0, None, None)
    if rig.raw.clEnqueueAcquireGLObjects(*objects) == CL.SUCCESS:
        rig.raw.clEnqueueReleaseGLObjects(*objects)
    rig.raw.clFinish(context.queue)
    rig.raw.clReleaseMemObject(handle)
    _exchange(rig.shared, _surface(rig, target=target))


@family.case("everything_again")
def everything_again(rig: Rig) -> None:
    """After a CL context and then its GL context are destroyed, a new pair shares as well."""
    for turn in range(1, 4):
        with rig.subcase(f"pair {turn}"):
            gl = rig.new_gl()
            _exchange(rig.new_context(gl), _surface(rig, gl))
