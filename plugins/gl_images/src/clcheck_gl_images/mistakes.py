"""For each entry point of cl_khr_gl_sharing: a valid call, and the mistakes that have a code.

Where two of the specification's rules apply, or it contradicts itself, each code is accepted.
"""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clcheck import CL, Handle, Requirement, Rig, images, no_extension
from clcheck_gl_images.arguments import (
    acquired_buffer,
    cube_of_unequal_faces,
    device_that_cannot_share,
    gl_buffer,
    gl_enum,
    gl_image,
    mip_chain,
    multisample_renderbuffer,
    plain_buffer,
    plain_image,
    shared_buffer,
    shared_image,
    with_properties,
    without_display,
    without_storage,
)
from clcheck_gl_images.formats import FORMATS
from clcheck_gl_images.sharing import device_type, gl_properties, needs_of_target
from clcheck_gl_images.targets import (
    BUFFER_TEXTURE,
    FACES,
    RENDERBUFFER,
    TARGETS,
    TEXTURE_2D,
)

Arguments = dict[str, Any]  # by name, in the order of the C parameters

# No CL format has a shared exponent or these small floats.
_RGB9_E5, _R11F_G11F_B10F = (
    replace(FORMATS["rgba8"], internal=each) for each in ("RGB9_E5", "R11F_G11F_B10F")
)
_UNUSED_NAME = 0x7654_3210
_NOT_A_HANDLE = ctypes.create_string_buffer(4096)  # readable, in case the driver looks


@dataclass(frozen=True)
class Mistake:
    """`change(rig)` gives the arguments that differ from the valid call's."""

    codes: tuple[int, ...]
    change: Callable[[Rig], Arguments]
    needs: Sequence[Requirement] = ()
    may_pass: bool = False  # the rule is unclear, so success is only a warning


@dataclass(frozen=True)
class Call:
    """An entry point."""

    function: str
    valid: Callable[[Rig], Arguments]
    mistakes: Mapping[str, Mistake]
    needs: Sequence[Requirement] = ()


def _gives(*codes: int, needs: Sequence[Requirement] = (), **changes: Any) -> Mistake:
    """A change that is a function is called with the rig."""

    def change(rig: Rig) -> Arguments:
        return {name: new(rig) if callable(new) else new for name, new in changes.items()}

    return Mistake(codes, change, needs)


# The mistakes

_VALUE, _OBJECT, _OPERATION = CL.INVALID_VALUE, CL.INVALID_GL_OBJECT, CL.INVALID_OPERATION
_LEVEL, _GROUP = CL.INVALID_MIP_LEVEL, CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR
_UNLISTED = (CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, CL.SUCCESS)  # an unlisted format may be mapped
_IMAGES = [images()]

_CREATING = {
    "null_context": _gives(CL.INVALID_CONTEXT, context=None),
    "context_without_gl": _gives(CL.INVALID_CONTEXT, _GROUP, context=lambda rig: rig.cl.handle),
    "contradictory_flags": _gives(_VALUE, flags=CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY),
    "host_pointer_flag": _gives(_VALUE, flags=CL.MEM_READ_WRITE | CL.MEM_USE_HOST_PTR),
    "host_access_flag": _gives(_VALUE, flags=CL.MEM_READ_WRITE | CL.MEM_HOST_NO_ACCESS),
    "name_zero": _gives(_OBJECT, name=0),
    "unused_name": _gives(_OBJECT, name=_UNUSED_NAME),
}
_FROM_BUFFER = _CREATING | {
    "no_store": _gives(_OBJECT, name=without_storage("Buffer", "ARRAY_BUFFER")),
    "size_zero": _gives(_OBJECT, name=lambda rig: gl_buffer(rig, 0).name),
}
_FROM_TEXTURE = _CREATING | {
    "not_a_target": _gives(_VALUE, target=gl_enum("ARRAY_BUFFER")),
    "whole_cube_map": _gives(_VALUE, target=gl_enum("TEXTURE_CUBE_MAP"), name=gl_image(FACES[0])),
    "multisample_without_extension": _gives(
        _VALUE,
        _OBJECT,
        target=gl_enum("TEXTURE_2D_MULTISAMPLE"),
        needs=[no_extension("cl_khr_gl_msaa_sharing")],
    ),
    "other_target": _gives(
        _OBJECT, target=gl_enum("TEXTURE_3D"), needs=needs_of_target(TARGETS["3d"])
    ),
    "negative_level": _gives(
        _LEVEL, _OBJECT, level=-1, needs=[no_extension("cl_khr_mipmap_image")]
    ),
    "level_below_base": _gives(_LEVEL, name=mip_chain(range(3), BASE_LEVEL=1)),
    "level_above_max": _gives(_LEVEL, _OPERATION, level=2, name=mip_chain(range(3), MAX_LEVEL=1)),
    "level_beyond_chain": _gives(_LEVEL, _OPERATION, _OBJECT, level=4, name=mip_chain(range(4))),
    "level_of_buffer_texture": _gives(
        _LEVEL,
        _OPERATION,
        _OBJECT,
        target=gl_enum("TEXTURE_BUFFER"),
        level=1,
        name=gl_image(BUFFER_TEXTURE),
    ),
    "no_storage": _gives(_OBJECT, name=without_storage("Texture", "TEXTURE_2D")),
    "size_zero": _gives(_OBJECT, name=gl_image(TEXTURE_2D, size=(0, 0))),
    "missing_levels": _gives(_OBJECT, name=mip_chain(range(2), MAX_LEVEL=3)),
    "unequal_faces": _gives(_OBJECT, target=gl_enum(FACES[0].gl), name=cube_of_unequal_faces),
    "unlisted_format": _gives(*_UNLISTED, name=gl_image(TEXTURE_2D, _RGB9_E5)),
}
_FROM_RENDERBUFFER = _CREATING | {
    "no_storage": _gives(_OBJECT, name=without_storage("Renderbuffer", "RENDERBUFFER")),
    "size_zero": _gives(_OBJECT, name=gl_image(RENDERBUFFER, size=(0, 0))),
    "multisample": _gives(_OPERATION, name=multisample_renderbuffer),
    "unlisted_format": _gives(*_UNLISTED, name=gl_image(RENDERBUFFER, _R11F_G11F_B10F)),
}
_OBJECT_INFO = {
    "null_object": _gives(CL.INVALID_MEM_OBJECT, object=None),
    "plain_buffer": _gives(_OBJECT, object=plain_buffer),
    "plain_image": _gives(_OBJECT, object=plain_image, needs=_IMAGES),
}
_QUERYING = {"unknown_query": _gives(_VALUE, query=0x1234), "too_small": _gives(_VALUE, size=3)}
_TEXTURE_INFO = (
    _OBJECT_INFO
    | _QUERYING
    | {
        "shared_buffer": _gives(_OBJECT, object=shared_buffer),
        "renderbuffer": _gives(_OBJECT, object=shared_image(RENDERBUFFER)),
        "nowhere_to_answer": _gives(_VALUE, value=None),
    }
)
_HANDING_OVER = {
    "null_queue": _gives(CL.INVALID_COMMAND_QUEUE, queue=None),
    "queue_without_gl": _gives(CL.INVALID_CONTEXT, queue=lambda rig: rig.cl.queue),
    "count_without_list": _gives(_VALUE, objects=None),
    "list_without_count": _gives(_VALUE, count=0),
    "null_object": _gives(CL.INVALID_MEM_OBJECT, objects=[None]),
    "plain_buffer": _gives(_OBJECT, objects=lambda rig: [plain_buffer(rig)]),
    "null_wait_list": _gives(CL.INVALID_EVENT_WAIT_LIST, waits=1),
    "wait_list_without_count": _gives(
        CL.INVALID_EVENT_WAIT_LIST,
        wait=lambda rig: [rig.call.enqueue("clEnqueueMarkerWithWaitList", rig.shared.queue)],
    ),
    "null_event": _gives(CL.INVALID_EVENT_WAIT_LIST, waits=1, wait=[None]),
}


def _second(first: Callable[[Rig], Handle]) -> dict[str, Mistake]:
    mistake = _gives(_OBJECT, count=2, objects=lambda rig: [first(rig), plain_buffer(rig)])
    return {"plain_buffer_second": mistake}


def _naming_gl(unknown_property: int) -> dict[str, Mistake]:
    nothing = ctypes.addressof(_NOT_A_HANDLE)
    # A driver need not know the properties of another system's binding.
    foreign = (_OPERATION, _GROUP, unknown_property)
    return {
        # No driver can be asked to recognise a stray pointer, so the display is left out instead.
        "no_display": replace(
            _gives(_GROUP, _OPERATION, properties=without_display()), may_pass=True
        ),
        "unsupported_binding": _gives(
            *foreign, properties=without_display(CL.WGL_HDC_KHR, nothing)
        ),
        "two_bindings": _gives(
            _OPERATION, unknown_property, properties=with_properties(CL.WGL_HDC_KHR, nothing)
        ),
        "cgl_with_gl_context": _gives(
            *foreign, properties=without_display(CL.CGL_SHAREGROUP_KHR, nothing)
        ),
        "unknown_property": _gives(unknown_property, properties=with_properties(0x1234, 1)),
    }


_CONTEXT = _naming_gl(CL.INVALID_PROPERTY) | {
    "user_sync": _gives(
        CL.INVALID_PROPERTY, properties=with_properties(CL.CONTEXT_INTEROP_USER_SYNC, CL.TRUE)
    )
}
_CANNOT_SHARE = {
    "device_cannot_share": _gives(_OPERATION, _GROUP, devices=device_that_cannot_share)
}


# The valid calls


def _valid(**arguments: Any) -> Callable[[Rig], Arguments]:
    return _gives(**arguments).change


def _creating(name: Callable[[Rig], int], **where: Any) -> Callable[[Rig], Arguments]:
    return _valid(
        context=lambda rig: rig.shared.handle, flags=CL.MEM_READ_WRITE, **where, name=name
    )


def _querying(query: int, **subject: Any) -> Callable[[Rig], Arguments]:
    return _valid(**subject, query=query, size=256, value=bytes(256), size_returned=None)


def _handing_over(buffer: Callable[[Rig], Handle]) -> Callable[[Rig], Arguments]:
    return _valid(
        queue=lambda rig: rig.shared.queue,
        count=1,
        objects=lambda rig: [buffer(rig)],
        waits=0,
        wait=None,
        event=None,
    )


_NO_CALLBACK = {"notify": None, "user_data": None}
CALLS = {
    "context": Call(
        "clCreateContext",
        _valid(
            properties=gl_properties, count=1, devices=lambda rig: [rig.device_id], **_NO_CALLBACK
        ),
        _CONTEXT | _CANNOT_SHARE,
    ),
    "context_from_type": Call(
        "clCreateContextFromType",
        _valid(properties=gl_properties, type=device_type, **_NO_CALLBACK),
        _CONTEXT,
    ),
    "context_info": Call(
        "clGetGLContextInfoKHR",
        _querying(CL.DEVICES_FOR_GL_CONTEXT_KHR, properties=gl_properties),
        _naming_gl(_VALUE) | _QUERYING,
    ),
    "buffer": Call(
        "clCreateFromGLBuffer", _creating(lambda rig: gl_buffer(rig).name), _FROM_BUFFER
    ),
    "texture": Call(
        "clCreateFromGLTexture",
        _creating(gl_image(TEXTURE_2D), target=gl_enum("TEXTURE_2D"), level=0),
        _FROM_TEXTURE,
        _IMAGES,
    ),
    "renderbuffer": Call(
        "clCreateFromGLRenderbuffer", _creating(gl_image(RENDERBUFFER)), _FROM_RENDERBUFFER, _IMAGES
    ),
    "object_info": Call(
        "clGetGLObjectInfo",
        _valid(object=shared_buffer, type=bytes(4), name=bytes(4)),
        _OBJECT_INFO,
    ),
    "texture_info": Call(
        "clGetGLTextureInfo",
        _querying(CL.GL_TEXTURE_TARGET, object=shared_image(TEXTURE_2D)),
        _TEXTURE_INFO,
        _IMAGES,
    ),
    "acquire": Call(
        "clEnqueueAcquireGLObjects",
        _handing_over(shared_buffer),
        _HANDING_OVER | _second(shared_buffer),
    ),
    "release": Call(
        "clEnqueueReleaseGLObjects",
        _handing_over(acquired_buffer),
        _HANDING_OVER | _second(acquired_buffer),
    ),
}
