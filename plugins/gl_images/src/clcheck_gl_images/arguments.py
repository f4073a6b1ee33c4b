"""Good and bad arguments for the error cases."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from clcheck import CL, GL, Handle, Rig, Skip
from clcheck_gl_images.formats import FORMATS, Format
from clcheck_gl_images.raw import enum
from clcheck_gl_images.sharing import Image, gl_properties, share_buffer
from clcheck_gl_images.surfaces import Buffer, allocate, texture
from clcheck_gl_images.targets import (
    FACES,
    TEXTURE_2D,
    Target,
)

_RGBA8, _SIZE = FORMATS["rgba8"], (8, 8)


# GL objects


def gl_buffer(rig: Rig, size: int = 64) -> Buffer:
    """A GL buffer of zeros."""
    return Buffer(rig, np.zeros(size, np.uint8))


def gl_image(
    target: Target, format: Format = _RGBA8, size: Sequence[int] = _SIZE
) -> Callable[[Rig], int]:
    """Makes a complete texture or a renderbuffer."""
    return lambda rig: allocate(rig, target, format, target.fit(tuple(size))).name


def mip_chain(levels: range, **parameters: int) -> Callable[[Rig], int]:
    """Makes a 2D texture with these levels, then sets these GL_TEXTURE_... parameters."""

    def make(rig: Rig) -> int:
        name = texture(rig, TEXTURE_2D, _RGBA8, _SIZE, levels)[0].name
        for parameter, value in parameters.items():
            GL.glTexParameteri(GL.GL_TEXTURE_2D, enum(f"TEXTURE_{parameter}"), value)
        return name

    return make


def without_storage(kind: str, binding: str) -> Callable[[Rig], int]:
    """Makes an object that has been bound, and no more."""

    def make(rig: Rig) -> int:
        getattr(GL, f"glBind{kind}")(enum(binding), name := rig.gl_object(kind))
        return name

    return make


def cube_of_unequal_faces(rig: Rig) -> int:
    """A cube map that is not cube complete."""
    faces = texture(rig, FACES[0], _RGBA8, _SIZE)
    replace(faces[-1], size=(4, 4)).allocate()
    return faces[0].name


def multisample_renderbuffer(rig: Rig) -> int:
    """A renderbuffer of two samples."""
    name = without_storage("Renderbuffer", "RENDERBUFFER")(rig)
    GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, 2, GL.GL_RGBA8, *_SIZE)
    return name


def gl_enum(name: str) -> Callable[[Rig], int]:
    """Gives an enumerant once GL is loaded."""
    return lambda rig: enum(name)


# CL objects


def shared_buffer(rig: Rig) -> Handle:
    """A CL buffer of a GL buffer."""
    return share_buffer(rig.shared, gl_buffer(rig))


def acquired_buffer(rig: Rig) -> Handle:
    """A shared buffer that is acquired until the case ends."""
    queue, handle = rig.shared.queue, shared_buffer(rig)
    rig.call.enqueue("clEnqueueAcquireGLObjects", queue, 1, [handle])
    # No code is judged: a faulty driver may have released it by then.
    rig.call.defer(rig.raw.clFinish, queue)
    rig.call.defer(rig.raw.clEnqueueReleaseGLObjects, queue, 1, [handle], 0, None, None)
    return handle


def shared_image(target: Target) -> Callable[[Rig], Handle]:
    """Makes a CL image of a GL object."""
    return lambda rig: Image(allocate(rig, target, _RGBA8, _SIZE)).handle


def plain_buffer(rig: Rig) -> Handle:
    """A buffer of the shared context that has no GL object."""
    return rig.shared.buffer(np.zeros(64, np.uint8))


def plain_image(rig: Rig) -> Handle:
    """An image of the shared context that has no GL object."""
    return rig.shared.image(CL.MEM_OBJECT_IMAGE2D, _RGBA8.cl[0], _SIZE)


def marker(rig: Rig) -> Handle:
    """An event of the shared context."""
    return rig.call.enqueue("clEnqueueMarkerWithWaitList", rig.shared.queue)


def with_properties(*more: int) -> Callable[[Rig], list[int]]:
    """Makes the valid context properties, and these too."""
    return lambda rig: [*gl_properties(rig)[:-1], *more, 0]


def without_display(*more: int) -> Callable[[Rig], list[int]]:
    """Makes properties that name the GL context, and these in the place of its display."""

    def properties(rig: Rig) -> list[int]:
        valid = gl_properties(rig)
        context = valid[2 * valid[::2].index(CL.GL_CONTEXT_KHR) + 1]
        return [CL.CONTEXT_PLATFORM, rig.platform_id, CL.GL_CONTEXT_KHR, context, *more, 0]

    return properties


def device_that_cannot_share(rig: Rig) -> list[int]:
    """A list of one such device of the platform."""
    devices, count = np.zeros(64, np.uintp), ctypes.c_uint32()
    rig.call.clGetDeviceIDs(rig.platform_id, CL.DEVICE_TYPE_ALL, len(devices), devices, count)
    for device in devices[: count.value].tolist():
        listed = rig.call.info("clGetDeviceInfo", device, CL.DEVICE_EXTENSIONS).text.split()
        if "cl_khr_gl_sharing" not in {*listed, *rig.device.assumed}:
            return [device]
    raise Skip("needs a platform with another device that lacks cl_khr_gl_sharing")
