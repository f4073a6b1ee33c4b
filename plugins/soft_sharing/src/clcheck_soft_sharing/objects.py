"""Memory objects made from GL objects, and the queries about them."""

import ctypes
from collections.abc import Callable
from functools import partial

import numpy as np

from clcheck import CL, Entry, ImageDesc, ImageFormat, Made
from clcheck_soft_sharing import inspection
from clcheck_soft_sharing.answers import Refusal, answer, require, store
from clcheck_soft_sharing.bindings import finish_current_context
from clcheck_soft_sharing.formats import Format
from clcheck_soft_sharing.keeping import CLFormat, Keeping, keeping_for
from clcheck_soft_sharing.layer import Layer, SharedObject
from clcheck_soft_sharing.multisample import MultisampleStore
from clcheck_soft_sharing.share_group import ShareGroup
from clcheck_soft_sharing.stores import Store

ACCESS_FLAGS = (0, CL.MEM_READ_ONLY, CL.MEM_WRITE_ONLY, CL.MEM_READ_WRITE)
_FINDERS: dict[str, Callable[..., Store]] = {
    "clCreateFromGLBuffer": inspection.buffer,
    "clCreateFromGLTexture": inspection.texture,
    "clCreateFromGLRenderbuffer": inspection.renderbuffer,
}
_NOT_FROM = {"GL": CL.INVALID_GL_OBJECT, "EGL": CL.INVALID_EGL_OBJECT_KHR}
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
        answers = {
            CL.GL_TEXTURE_TARGET: found.target,
            CL.GL_MIPMAP_LEVEL: found.level,
            CL.GL_NUM_SAMPLES: found.samples if isinstance(found, MultisampleStore) else 1,
        }
        require(name in answers and (value or returned), CL.INVALID_VALUE)
        return answer(np.int32(answers[name]), size, value, returned)


def shared_object(layer: Layer, memory: int, source: str = "GL") -> SharedObject:
    """The record of a memory object that was made from an object of "GL" or "EGL"."""
    shared = layer.objects.records.get(memory)
    if shared and shared.source == source:
        return shared
    invalid = layer.driver.clGetMemObjectInfo(memory, CL.MEM_TYPE, 0, None, ctypes.c_size_t())
    raise Refusal(CL.INVALID_MEM_OBJECT if invalid else _NOT_FROM[source])


def supported_formats(layer: Layer, context: int, flags: int, kind: int) -> list[CLFormat]:
    """The image formats that the driver itself has."""
    count = ctypes.c_uint32()
    layer.call.clGetSupportedImageFormats(context, flags, kind, 0, None, count)
    listed = np.zeros((count.value, 2), np.uint32)
    if count.value:
        layer.call.clGetSupportedImageFormats(context, flags, kind, count.value, listed, None)
    return [(order, channel_type) for order, channel_type in listed.tolist()]


def depth_order(layer: Layer, context: int, kind: int) -> int | None:
    """What depth is kept as in that type of image: CL_DEPTH if the driver has it, or else CL_R."""
    if kind not in (CL.MEM_OBJECT_IMAGE2D, CL.MEM_OBJECT_IMAGE2D_ARRAY):
        return None
    own = supported_formats(layer, context, CL.MEM_READ_ONLY, CL.MEM_OBJECT_IMAGE2D)
    return CL.DEPTH if (CL.DEPTH, CL.FLOAT) in own else CL.R


def share(
    layer: Layer, context: int, flags: int, group: ShareGroup, found: Store, source: str
) -> Made:
    """Make the CL object that stands for a store."""
    if found.format is None:
        handle = memory = layer.make("clCreateBuffer", context, flags, found.size[0], None)
        conversion = None
    else:
        keeping = _keeping(layer, context, flags, found, found.format)
        conversion = keeping.conversion
        texel = conversion.size if conversion else found.format.size
        handle, memory = _image(layer, context, flags, found, keeping.format, texel)
    group.hold()
    layer.objects.add(handle, SharedObject(context, group, found, memory, conversion, source))
    return Made(handle, CL.SUCCESS)


def _create(
    layer: Layer, find: Callable[..., Store], _: Entry, context: int, flags: int, *gl_object: int
) -> Made:
    group = layer.group_of(context)
    require(flags in ACCESS_FLAGS, CL.INVALID_VALUE)
    finish_current_context()  # or another context need not see the object yet
    found = group.run(partial(find, *gl_object))
    return share(layer, context, flags or CL.MEM_READ_WRITE, group, found, "GL")


def _keeping(layer: Layer, context: int, flags: int, found: Store, format: Format) -> Keeping:
    depth = None
    if format.is_depth:
        is_multisample = isinstance(found, MultisampleStore)
        depth = CL.R if is_multisample else depth_order(layer, context, found.cl_type)
    supported = supported_formats(layer, context, flags, found.cl_type)
    if keeping := keeping_for(format.cl, supported, depth):
        return keeping
    raise Refusal(CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)


def _image(
    layer: Layer, context: int, flags: int, found: Store, format: CLFormat, texel: int
) -> tuple[int, int]:
    """The image for the application, and the object that holds its bytes."""
    axes = ["width", "height", "depth"][: len(found.size)]
    if found.cl_type in _ARRAYS:
        axes[-1] = "array_size"
    description = ImageDesc(type=found.cl_type, **dict(zip(axes, found.size, strict=True)))
    if found.cl_type == CL.MEM_OBJECT_IMAGE1D_BUFFER:
        size = found.size[0] * texel
        description.buffer = layer.make("clCreateBuffer", context, flags, size, None)
    image, code = layer.driver.clCreateImage(
        context, flags, ImageFormat(*format), description, None
    )
    if code and description.buffer:
        layer.driver.clReleaseMemObject(description.buffer)
    require(not code, code)
    return image, description.buffer or image
