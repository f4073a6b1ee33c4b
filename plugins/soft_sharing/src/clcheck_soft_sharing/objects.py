"""Memory objects made from GL objects, and the queries about them."""

import ctypes
from collections.abc import Callable
from functools import partial

import numpy as np

from clcheck import CL, Entry, ImageDesc, ImageFormat, Made
from clcheck_soft_sharing import inspection
from clcheck_soft_sharing.answers import Refusal, answer, require, store
from clcheck_soft_sharing.bindings import finish_current_context
from clcheck_soft_sharing.layer import Layer, SharedObject
from clcheck_soft_sharing.stores import Store

_FLAGS = (0, CL.MEM_READ_ONLY, CL.MEM_WRITE_ONLY, CL.MEM_READ_WRITE)
_FINDERS: dict[str, Callable[..., Store]] = {
    "clCreateFromGLBuffer": inspection.buffer,
    "clCreateFromGLTexture": inspection.texture,
    "clCreateFromGLRenderbuffer": inspection.renderbuffer,
}
_ARRAYS = (CL.MEM_OBJECT_IMAGE1D_ARRAY, CL.MEM_OBJECT_IMAGE2D_ARRAY)


def install(layer: Layer) -> None:
    """Provide the three creators and the two queries."""
    for function, find in _FINDERS.items():
        layer.wraps(function)(partial(_create, layer, find))

    @layer.wraps("clGetGLObjectInfo")
    def object_info(_: Entry, memory: int, gl_type: int, name: int) -> int:
        found = shared_object(layer, memory).store
        store(gl_type, np.uint32(found.gl_type))
        store(name, np.uint32(found.name))
        return CL.SUCCESS

    @layer.wraps("clGetGLTextureInfo")
    def texture_info(_: Entry, memory: int, name: int, size: int, value: int, returned: int) -> int:
        found = shared_object(layer, memory).store
        require(found.target, CL.INVALID_GL_OBJECT)
        answers = {CL.GL_TEXTURE_TARGET: found.target, CL.GL_MIPMAP_LEVEL: found.level}
        require(name in answers and (value or returned), CL.INVALID_VALUE)
        return answer(np.int32(answers[name]), size, value, returned)


def shared_object(layer: Layer, memory: int) -> SharedObject:
    """The record of a memory object that was made from a GL object."""
    if memory in layer.objects.records:
        return layer.objects.records[memory]
    invalid = layer.driver.clGetMemObjectInfo(memory, CL.MEM_TYPE, 0, None, ctypes.c_size_t())
    raise Refusal(CL.INVALID_MEM_OBJECT if invalid else CL.INVALID_GL_OBJECT)


def supported_formats(layer: Layer, context: int, flags: int, kind: int) -> list[tuple[int, int]]:
    """The image formats that the driver itself has."""
    count = ctypes.c_uint32()
    layer.call.clGetSupportedImageFormats(context, flags, kind, 0, None, count)
    listed = np.zeros((count.value, 2), np.uint32)
    if count.value:
        layer.call.clGetSupportedImageFormats(context, flags, kind, count.value, listed, None)
    return [(order, channel_type) for order, channel_type in listed.tolist()]


def _create(
    layer: Layer, find: Callable[..., Store], _: Entry, context: int, flags: int, *gl_object: int
) -> Made:
    group = layer.group_of(context)
    require(flags in _FLAGS, CL.INVALID_VALUE)
    finish_current_context()  # or another context need not see the object yet
    found = group.run(partial(find, *gl_object))
    handle, memory = _allocate(layer, context, flags or CL.MEM_READ_WRITE, found)
    group.hold()
    layer.objects.add(handle, SharedObject(context, group, found, memory))
    return Made(handle, CL.SUCCESS)


def _allocate(layer: Layer, context: int, flags: int, found: Store) -> tuple[int, int]:
    """The object for the application, and the one that holds its bytes."""
    if found.format is None:
        buffer = layer.make("clCreateBuffer", context, flags, found.size[0], None)
        return buffer, buffer
    supported = supported_formats(layer, context, flags, found.cl_type)
    require(found.format.kept_as in supported, CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)
    axes = ["width", "height", "depth"][: len(found.size)]
    if found.cl_type in _ARRAYS:
        axes[-1] = "array_size"
    description = ImageDesc(type=found.cl_type, **dict(zip(axes, found.size, strict=True)))
    if found.cl_type == CL.MEM_OBJECT_IMAGE1D_BUFFER:
        size = found.size[0] * found.format.size
        description.buffer = layer.make("clCreateBuffer", context, flags, size, None)
    format = ImageFormat(*found.format.kept_as)
    image, code = layer.driver.clCreateImage(context, flags, format, description, None)
    if code and description.buffer:
        layer.driver.clReleaseMemObject(description.buffer)
    require(not code, code)
    return image, description.buffer or image
