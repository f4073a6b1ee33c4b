"""Mistakes with images and samplers."""

from collections.abc import Callable
from typing import Any

from clcheck import CL, ImageDesc, ImageFormat, Skip, device_version
from clcheck_probes.api import kit
from clcheck_probes.api.errors.buffers import (
    add_access_mistakes,
    add_flag_mistakes,
    add_map_mistakes,
)
from clcheck_probes.api.errors.call import WRONG_SORT, Call, Command, the
from clcheck_probes.api.images.formats import PLAIN_TYPES
from clcheck_probes.api.scene import FORMAT, SIDE, SIZE, Scene

CALLS: list[Call] = []
_VALUE, _UNKNOWN = CL.INVALID_VALUE, 0x7F00
_BAD_FORMAT, _BAD_DESCRIPTION = CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, CL.INVALID_IMAGE_DESCRIPTOR
_BAD_SIZE = (CL.INVALID_IMAGE_SIZE, _BAD_DESCRIPTION)  # the texts of both codes fit
_NO_FORMAT = (_BAD_FORMAT, CL.IMAGE_FORMAT_NOT_SUPPORTED)  # an extension may define the value


def _description(**fields: int) -> ImageDesc:
    return ImageDesc(**{"type": CL.MEM_OBJECT_IMAGE2D, "width": SIDE, "height": SIDE} | fields)


def _beyond(limit: int, field: str, **fields: int) -> Callable[[Scene], ImageDesc]:
    return lambda scene: _description(**fields, **{field: scene.limit(limit, 1)})


def _on_buffer(flags: int, width: int) -> Callable[[Scene], ImageDesc]:
    kind = CL.MEM_OBJECT_IMAGE1D_BUFFER
    return lambda scene: ImageDesc(type=kind, width=width, buffer=scene.buffer_with(flags))


def _unlisted_format(scene: Scene) -> ImageFormat:
    valid = {(order, type) for order in (CL.R, CL.A, CL.RG, CL.RA) for type in PLAIN_TYPES}
    valid.add((CL.RGB, CL.UNORM_SHORT_555))
    for flags in (CL.MEM_READ_ONLY, CL.MEM_WRITE_ONLY, CL.MEM_READ_WRITE):
        valid -= scene.cl.image_formats(CL.MEM_OBJECT_IMAGE2D, flags)
    if not valid:
        raise Skip("needs a format that the device does not list")
    return ImageFormat(*min(valid))


_NEW: dict[str, Any] = {"flags": CL.MEM_READ_WRITE, "format": ImageFormat(*FORMAT)}
_NEW |= {"shape": _description(), "host": None}
CALLS.append(call := Call("clCreateImage", context=the.context, **_NEW))
add_flag_mistakes(call)
call.refuses("null_format", _BAD_FORMAT, format=None)
call.refuses("unknown_order", _NO_FORMAT, format=ImageFormat(_UNKNOWN, CL.FLOAT))
call.refuses("unknown_channel_type", _NO_FORMAT, format=ImageFormat(CL.RGBA, _UNKNOWN))
call.refuses("unlisted_format", CL.IMAGE_FORMAT_NOT_SUPPORTED, format=_unlisted_format)
call.refuses("null_description", _BAD_DESCRIPTION, shape=None)
call.refuses("unknown_type", _BAD_DESCRIPTION, shape=_description(type=_UNKNOWN))
call.refuses("samples", _BAD_DESCRIPTION, shape=_description(samples=4))
call.refuses("pitch_without_host", _BAD_SIZE, shape=_description(row_pitch=64))
call.refuses("zero_width", _BAD_SIZE, shape=_description(width=0))
call.refuses("too_wide", _BAD_SIZE, shape=_beyond(CL.DEVICE_IMAGE2D_MAX_WIDTH, "width"))
call.refuses("too_high", _BAD_SIZE, shape=_beyond(CL.DEVICE_IMAGE2D_MAX_HEIGHT, "height"))
shape = _beyond(CL.DEVICE_IMAGE3D_MAX_DEPTH, "depth", type=CL.MEM_OBJECT_IMAGE3D)
call.refuses("too_deep", _BAD_SIZE, kit.IMAGES_3D, shape=shape)
shape = _beyond(CL.DEVICE_IMAGE_MAX_ARRAY_SIZE, "array_size", type=CL.MEM_OBJECT_IMAGE2D_ARRAY)
call.refuses("too_many_layers", _BAD_SIZE, shape=shape)
_COPYING = {"flags": CL.MEM_COPY_HOST_PTR, "host": the.host}
call.refuses("short_row_pitch", _BAD_SIZE, shape=_description(row_pitch=4 * SIDE - 4), **_COPYING)
call.refuses("uneven_row_pitch", _BAD_SIZE, shape=_description(row_pitch=4 * SIDE + 1), **_COPYING)
call.refuses("larger_than_buffer", _BAD_SIZE, shape=_on_buffer(CL.MEM_READ_WRITE, SIZE // 4 + 1))
call.refuses("read_write_of_read_only", _VALUE, shape=_on_buffer(CL.MEM_READ_ONLY, SIDE))

CALLS.append(
    call := Call("clCreateImageWithProperties", "3.0", context=the.context, list=None, **_NEW)
)
call.refuses("unknown_property", CL.INVALID_PROPERTY, list=kit.properties(_UNKNOWN, 1))

_LIST: dict[str, Any] = {"flags": CL.MEM_READ_ONLY, "type": CL.MEM_OBJECT_IMAGE2D, "room": 1000}
CALLS.append(
    call := Call(
        "clGetSupportedImageFormats", context=the.context, **_LIST, list=the.host, count=None
    )
)
call.refuses("buffer_type", _VALUE, type=CL.MEM_OBJECT_BUFFER)
call.refuses("list_without_room", _VALUE, room=0)


def _command(name: str, type: int, **arguments: Any) -> Command:
    """A command on a region of 4 x 2 texels; a region that overruns stays in the image's rows."""
    command = Command(f"clEnqueue{name}", type, **arguments)
    CALLS.append(command)
    command.refuses("null_region", _VALUE, device_version("3.0"), region=None)
    command.refuses("empty_region", _VALUE, region=[4, 0, 1])
    for argument, value in arguments.items():
        if argument.endswith("origin"):
            command.refuses(f"{argument}_out_of_bounds", _VALUE, **{argument: [SIDE - 3, 0, 0]})
        if value is _IMAGE["image"]:
            command.refuses("buffer_as_image", CL.INVALID_MEM_OBJECT, WRONG_SORT, image=the.buffer)
    return command


_IMAGE = {"image": the.image}
_AREA = {"origin": [0, 0, 0], "region": [4, 2, 1]}
_HOST: dict[str, Any] = {"blocking": CL.TRUE, **_AREA, "row": 0, "slice": 0, "host": the.host}
for verb, other in (("Read", "write"), ("Write", "read")):
    call = _command(f"{verb}Image", getattr(CL, f"COMMAND_{verb.upper()}_IMAGE"), **_IMAGE, **_HOST)
    call.refuses("null_host", _VALUE, host=None)
    call.refuses("slice_pitch_in_2d", _VALUE, device_version("3.0"), slice=64)
    add_access_mistakes(call, "image", other)

_COPY: dict[str, Any] = {"source": the.image, "target": the.new_image, "source_origin": [0, 0, 0]}
call = _command("CopyImage", CL.COMMAND_COPY_IMAGE, **_COPY, **_AREA)
call.refuses("overlap", CL.MEM_COPY_OVERLAP, target=the.image, origin=[3, 1, 0])
signed = the.image_with(CL.MEM_READ_WRITE, (CL.RGBA, CL.SIGNED_INT8))
call.refuses("formats_differ", CL.IMAGE_FORMAT_MISMATCH, target=signed)

call = _command("FillImage", CL.COMMAND_FILL_IMAGE, **_IMAGE, colour=the.host, **_AREA)
call.refuses("null_colour", _VALUE, colour=None)

_BUFFER = {"buffer": the.buffer}
for call in (
    _command(
        "CopyImageToBuffer", CL.COMMAND_COPY_IMAGE_TO_BUFFER, **_IMAGE, **_BUFFER, **_AREA, offset=0
    ),
    _command(
        "CopyBufferToImage", CL.COMMAND_COPY_BUFFER_TO_IMAGE, **_BUFFER, **_IMAGE, offset=0, **_AREA
    ),
):
    call.refuses("offset_out_of_bounds", _VALUE, offset=SIZE - 28)
    call.refuses(
        "own_buffer", CL.INVALID_MEM_OBJECT, image=the.image_of_buffer, region=[4, 1, 1], offset=64
    )

_MAP: dict[str, Any] = {"blocking": CL.TRUE, "flags": CL.MAP_READ, **_AREA}
call = _command("MapImage", CL.COMMAND_MAP_IMAGE, **_IMAGE, **_MAP, row=the.out, slice=None)
add_map_mistakes(call, "image")
call.refuses("null_row_pitch", _VALUE, row=None)
call.refuses("null_slice_pitch", _VALUE, image=the.image_array)

_STATE = {"normalized": CL.TRUE, "addressing": CL.ADDRESS_CLAMP, "filter": CL.FILTER_NEAREST}
CALLS.append(call := Call("clCreateSampler", context=the.context, **_STATE))
call.refuses("unknown_addressing", _VALUE, addressing=_UNKNOWN)
call.refuses("unknown_filter", _VALUE, filter=_UNKNOWN)

_LINEAR = (CL.SAMPLER_FILTER_MODE, CL.FILTER_LINEAR)
CALLS.append(
    call := Call(
        "clCreateSamplerWithProperties", "2.0", context=the.context, list=kit.properties(*_LINEAR)
    )
)
call.refuses("unknown_property", _VALUE, list=kit.properties(_UNKNOWN, 1))
call.refuses("unknown_filter", _VALUE, list=kit.properties(CL.SAMPLER_FILTER_MODE, _UNKNOWN))
call.refuses("repeated_property", _VALUE, list=kit.properties(*_LINEAR, *_LINEAR))
