"""For each entry point of cl_khr_gl_sharing: a valid call, and the mistakes that have a code.

Where two of the specification's rules apply, or it contradicts itself, each code is accepted.
"""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from clcheck import CL, Requirement, Rig, images, no_extension
from clcheck.kit.errors import Call, CallTable, Fixture, Fixtures, WarnOnly, fixture
from clcheck_gl_images.arguments import (
    acquired_buffer,
    cube_of_unequal_faces,
    device_that_cannot_share,
    gl_buffer,
    gl_enum,
    gl_image,
    marker,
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
from clcheck_gl_images.es import desktop_only
from clcheck_gl_images.formats import FORMATS
from clcheck_gl_images.sharing import device_type, gl_properties, needs_of_target
from clcheck_gl_images.targets import BUFFER_TEXTURE, FACES, RENDERBUFFER, TARGETS, TEXTURE_2D

table = CallTable()

# No CL format has a shared exponent or these small floats.
_RGB9_E5, _R11F_G11F_B10F = (
    replace(FORMATS["rgba8"], internal=each, layout="RGB", pixel_type="FLOAT")
    for each in ("RGB9_E5", "R11F_G11F_B10F")
)
_UNUSED_NAME = 0x7654_3210
_NOT_A_HANDLE = ctypes.create_string_buffer(4096)  # readable, in case the driver looks
_VALUE, _OBJECT, _OPERATION = CL.INVALID_VALUE, CL.INVALID_GL_OBJECT, CL.INVALID_OPERATION
_LEVEL, _GROUP = CL.INVALID_MIP_LEVEL, CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR
_UNLISTED = (CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, CL.SUCCESS)  # an unlisted format may be mapped


def _call(id: str, function: str, /, *needs: Requirement, **arguments: Any) -> Call:
    call = table.call(function, *needs, **arguments)
    call.id = id
    call.drop("valid")  # the family's other cases make the valid calls
    return call


def _once(make: Callable[[Rig], int]) -> Fixture[int]:
    return fixture(lambda fixtures: make(fixtures.rig))


def _query(name: int) -> dict[str, Any]:
    return {"query": name, "size": 256, "value": bytes(256), "size_returned": None}


def _add_query_mistakes(call: Call) -> None:
    call.refuses("unknown_query", _VALUE, query=0x1234)
    call.refuses("too_small", _VALUE, size=3)


# Contexts


def _naming_gl(id: str, function: str, unknown_property: int, **arguments: Any) -> Call:
    call = _call(id, function, properties=gl_properties, **arguments)
    nothing = ctypes.addressof(_NOT_A_HANDLE)
    # No driver can be asked to recognise a stray pointer, so the display is left out instead.
    may_pass = WarnOnly("the rule for a missing display is unclear", codes=(CL.SUCCESS,))
    call.refuses("no_display", (_GROUP, _OPERATION), may_pass, properties=without_display())
    # A driver need not know the properties of another system's binding.
    other_system = (_OPERATION, _GROUP, unknown_property)
    wgl, cgl = (CL.WGL_HDC_KHR, nothing), (CL.CGL_SHAREGROUP_KHR, nothing)
    call.refuses("unsupported_binding", other_system, properties=without_display(*wgl))
    call.refuses("two_bindings", (_OPERATION, unknown_property), properties=with_properties(*wgl))
    call.refuses("cgl_with_gl_context", other_system, properties=without_display(*cgl))
    call.refuses("unknown_property", unknown_property, properties=with_properties(0x1234, 1))
    return call


def _context(id: str, function: str, **devices: Any) -> Call:
    call = _naming_gl(id, function, CL.INVALID_PROPERTY, **devices, notify=None, user_data=None)
    user_sync = with_properties(CL.CONTEXT_INTEROP_USER_SYNC, CL.TRUE)
    call.refuses("user_sync", CL.INVALID_PROPERTY, properties=user_sync)
    return call


call = _context("context", "clCreateContext", count=1, devices=[Fixtures.device])
call.refuses("device_cannot_share", (_OPERATION, _GROUP), devices=device_that_cannot_share)
_context("context_from_type", "clCreateContextFromType", type=device_type)
query = _query(CL.DEVICES_FOR_GL_CONTEXT_KHR)
_add_query_mistakes(_naming_gl("context_info", "clGetGLContextInfoKHR", _VALUE, **query))


# Memory objects


def _from_gl(kind: str, name: Callable[[Rig], int], *needs: Requirement, **where: Any) -> Call:
    valid = {"context": Fixtures.context, "flags": CL.MEM_READ_WRITE, **where, "name": _once(name)}
    call = _call(kind.lower(), f"clCreateFromGL{kind}", *needs, **valid)
    call.refuses("context_without_gl", (CL.INVALID_CONTEXT, _GROUP), context=lambda r: r.cl.handle)
    call.refuses("contradictory_flags", _VALUE, flags=CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY)
    call.refuses("host_pointer_flag", _VALUE, flags=CL.MEM_READ_WRITE | CL.MEM_USE_HOST_PTR)
    call.refuses("host_access_flag", _VALUE, flags=CL.MEM_READ_WRITE | CL.MEM_HOST_NO_ACCESS)
    call.refuses("name_zero", _OBJECT, name=0)
    call.refuses("unused_name", _OBJECT, name=_UNUSED_NAME)
    return call


call = _from_gl("Buffer", lambda rig: gl_buffer(rig).name)
call.refuses("no_store", _OBJECT, name=without_storage("Buffer", "ARRAY_BUFFER"))
call.refuses("size_zero", _OBJECT, name=lambda rig: gl_buffer(rig, 0).name)

call = _from_gl("Texture", gl_image(TEXTURE_2D), images(), target=gl_enum("TEXTURE_2D"), level=0)
call.refuses("not_a_target", _VALUE, target=gl_enum("ARRAY_BUFFER"))
call.refuses("whole_cube_map", _VALUE, target=gl_enum("TEXTURE_CUBE_MAP"), name=gl_image(FACES[0]))
call.refuses(
    "multisample_without_extension",
    (_VALUE, _OBJECT),
    no_extension("cl_khr_gl_msaa_sharing"),
    target=gl_enum("TEXTURE_2D_MULTISAMPLE"),
)
call.refuses("other_target", _OBJECT, *needs_of_target(TARGETS["3d"]), target=gl_enum("TEXTURE_3D"))
call.refuses("negative_level", (_LEVEL, _OBJECT), no_extension("cl_khr_mipmap_image"), level=-1)
from_base = desktop_only("with ES, the levels that may be shared begin at 0")
call.refuses("level_below_base", _LEVEL, from_base, name=mip_chain(range(3), BASE_LEVEL=1))
two_in_use = mip_chain(range(3), MAX_LEVEL=1)
call.refuses("level_above_max", (_LEVEL, _OPERATION), level=2, name=two_in_use)
_NO_SUCH_LEVEL = (_LEVEL, _OPERATION, _OBJECT)
call.refuses("level_beyond_chain", _NO_SUCH_LEVEL, level=4, name=mip_chain(range(4)))
of_buffer = {"target": gl_enum("TEXTURE_BUFFER"), "name": gl_image(BUFFER_TEXTURE)}
call.refuses("level_of_buffer_texture", _NO_SUCH_LEVEL, level=1, **of_buffer)
call.refuses("no_storage", _OBJECT, name=without_storage("Texture", "TEXTURE_2D"))
call.refuses("size_zero", _OBJECT, name=gl_image(TEXTURE_2D, size=(0, 0)))
call.refuses("missing_levels", _OBJECT, name=mip_chain(range(2), MAX_LEVEL=3))
call.refuses("unequal_faces", _OBJECT, target=gl_enum(FACES[0].gl), name=cube_of_unequal_faces)
call.refuses("unlisted_format", _UNLISTED, name=gl_image(TEXTURE_2D, _RGB9_E5))

call = _from_gl("Renderbuffer", gl_image(RENDERBUFFER), images())
call.refuses("no_storage", _OBJECT, name=without_storage("Renderbuffer", "RENDERBUFFER"))
call.refuses("size_zero", _OBJECT, name=gl_image(RENDERBUFFER, size=(0, 0)))
call.refuses("multisample", _OPERATION, name=multisample_renderbuffer)
call.refuses("unlisted_format", _UNLISTED, name=gl_image(RENDERBUFFER, _R11F_G11F_B10F))

shared, texture = _once(shared_buffer), _once(shared_image(TEXTURE_2D))
query = _query(CL.GL_TEXTURE_TARGET)
of_object = _call("object_info", "clGetGLObjectInfo", object=shared, type=bytes(4), name=bytes(4))
of_texture = _call("texture_info", "clGetGLTextureInfo", images(), object=texture, **query)
for call in (of_object, of_texture):
    call.refuses("null_object", CL.INVALID_MEM_OBJECT, object=None)
    call.refuses("plain_buffer", _OBJECT, object=plain_buffer)
    call.refuses("plain_image", _OBJECT, images(), object=plain_image)
_add_query_mistakes(of_texture)
of_texture.refuses("shared_buffer", _OBJECT, object=shared_buffer)
of_texture.refuses("renderbuffer", _OBJECT, object=shared_image(RENDERBUFFER))
of_texture.refuses("nowhere_to_answer", _VALUE, value=None)

for verb, buffer in {"Acquire": shared_buffer, "Release": acquired_buffer}.items():
    call = table.command(f"clEnqueue{verb}GLObjects", count=1, objects=[_once(buffer)])
    call.id = verb.lower()
    call.drop("valid", "foreign_event", "null_in_wait_list")  # the last is null_event here
    call.refuses("null_event", CL.INVALID_EVENT_WAIT_LIST, waits=1, wait=[None])
    call.refuses("wait_list_without_count", CL.INVALID_EVENT_WAIT_LIST, wait=[marker])
    call.refuses("queue_without_gl", CL.INVALID_CONTEXT, queue=lambda rig: rig.cl.queue)
    call.refuses("count_without_list", _VALUE, objects=None)
    call.refuses("list_without_count", _VALUE, count=0)
    call.refuses("null_object", CL.INVALID_MEM_OBJECT, objects=[None])
    call.refuses("plain_buffer", _OBJECT, objects=[plain_buffer])
    call.refuses("plain_buffer_second", _OBJECT, count=2, objects=[buffer, plain_buffer])
