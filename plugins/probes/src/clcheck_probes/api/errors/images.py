"""Mistakes with images and samplers."""

from typing import Any

from clcheck import CL, ImageDesc, ImageFormat, Skip, device_version, images
from clcheck.kit.errors import Command, Fixture, fixture
from clcheck.kit.images import KINDS, image_needs
from clcheck_probes.api import kit
from clcheck_probes.api.errors.buffers import (
    add_access_mistakes,
    add_flag_mistakes,
    add_map_mistakes,
)
from clcheck_probes.api.errors.table import NOT_BOOLEAN, UNKNOWN, WRONG_TYPE, Table
from clcheck_probes.api.fixtures import FORMAT, SIDE, SIZE, Fixtures
from clcheck_probes.api.images.formats import PLAIN_TYPES

table = Table(images())
_VALUE = CL.INVALID_VALUE
_BAD_FORMAT, _BAD_DESCRIPTION = CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, CL.INVALID_IMAGE_DESCRIPTOR
_BAD_SIZE = (CL.INVALID_IMAGE_SIZE, _BAD_DESCRIPTION)  # the texts of both codes fit
_NO_FORMAT = (_BAD_FORMAT, CL.IMAGE_FORMAT_NOT_SUPPORTED)  # an extension may define the value


def _description(**fields: int) -> ImageDesc:
    return ImageDesc(**{"type": CL.MEM_OBJECT_IMAGE2D, "width": SIDE, "height": SIDE} | fields)


def _beyond(limit: int, field: str, **fields: int) -> Fixture[ImageDesc]:
    return fixture(lambda fixtures: _description(**fields, **{field: fixtures.limit(limit, 1)}))


def _on_buffer(flags: int, width: int) -> Fixture[ImageDesc]:
    shape = {"type": CL.MEM_OBJECT_IMAGE1D_BUFFER, "width": width}
    return fixture(lambda fixtures: ImageDesc(**shape, buffer=fixtures.buffer_with(flags)))


@fixture
def _unlisted_format(fixtures: Fixtures) -> ImageFormat:
    valid = {(order, type) for order in (CL.R, CL.A, CL.RG, CL.RA) for type in PLAIN_TYPES}
    valid.add((CL.RGB, CL.UNORM_SHORT_555))
    for flags in (CL.MEM_READ_ONLY, CL.MEM_WRITE_ONLY, CL.MEM_READ_WRITE):
        valid -= fixtures.cl.image_formats(CL.MEM_OBJECT_IMAGE2D, flags)
    if not valid:
        raise Skip("needs a format that the device does not list")
    return ImageFormat(*min(valid))


_NEW: dict[str, Any] = {"flags": CL.MEM_READ_WRITE, "format": ImageFormat(*FORMAT)}
_NEW |= {"shape": _description(), "host": None}
call = table.call("clCreateImage", context=Fixtures.context, **_NEW)
add_flag_mistakes(call)
call.refuses("null_format", _BAD_FORMAT, format=None)
call.refuses("unknown_order", _NO_FORMAT, format=ImageFormat(UNKNOWN, CL.FLOAT))
call.refuses("unknown_channel_type", _NO_FORMAT, format=ImageFormat(CL.RGBA, UNKNOWN))
call.refuses("unlisted_format", CL.IMAGE_FORMAT_NOT_SUPPORTED, format=_unlisted_format)
call.refuses("null_description", _BAD_DESCRIPTION, shape=None)
call.refuses("unknown_type", _BAD_DESCRIPTION, shape=_description(type=UNKNOWN))
call.refuses("samples", _BAD_DESCRIPTION, shape=_description(samples=4))
call.refuses("pitch_without_host", _BAD_SIZE, shape=_description(row_pitch=64))
call.refuses("zero_width", _BAD_SIZE, shape=_description(width=0))
call.refuses("too_wide", _BAD_SIZE, shape=_beyond(CL.DEVICE_IMAGE2D_MAX_WIDTH, "width"))
call.refuses("too_high", _BAD_SIZE, shape=_beyond(CL.DEVICE_IMAGE2D_MAX_HEIGHT, "height"))
shape = _beyond(CL.DEVICE_IMAGE3D_MAX_DEPTH, "depth", type=CL.MEM_OBJECT_IMAGE3D)
call.refuses("too_deep", _BAD_SIZE, *image_needs(KINDS["3d"]), shape=shape)
shape = _beyond(CL.DEVICE_IMAGE_MAX_ARRAY_SIZE, "array_size", type=CL.MEM_OBJECT_IMAGE2D_ARRAY)
call.refuses("too_many_layers", _BAD_SIZE, shape=shape)
_COPYING = {"flags": CL.MEM_COPY_HOST_PTR, "host": Fixtures.host}
call.refuses("short_row_pitch", _BAD_SIZE, shape=_description(row_pitch=4 * SIDE - 4), **_COPYING)
call.refuses("uneven_row_pitch", _BAD_SIZE, shape=_description(row_pitch=4 * SIDE + 1), **_COPYING)
call.refuses("larger_than_buffer", _BAD_SIZE, shape=_on_buffer(CL.MEM_READ_WRITE, SIZE // 4 + 1))
call.refuses("read_write_of_read_only", _VALUE, shape=_on_buffer(CL.MEM_READ_ONLY, SIDE))

_NEW = {"context": Fixtures.context, "list": None, **_NEW}
call = table.call("clCreateImageWithProperties", device_version("3.0"), **_NEW)
call.refuses("unknown_property", CL.INVALID_PROPERTY, list=kit.properties(UNKNOWN, 1))

_LIST: dict[str, Any] = {"flags": CL.MEM_READ_ONLY, "type": CL.MEM_OBJECT_IMAGE2D, "room": 1000}
call = table.call(
    "clGetSupportedImageFormats", context=Fixtures.context, **_LIST, list=Fixtures.host, count=None
)
call.refuses("buffer_type", _VALUE, type=CL.MEM_OBJECT_BUFFER)
call.refuses("list_without_room", _VALUE, room=0)


def _command(name: str, **arguments: Any) -> Command:
    """A command on a region of 4 x 2 texels; a region that overruns stays in the image's rows."""
    command = table.command(f"clEnqueue{name}", **arguments)
    command.refuses("null_region", _VALUE, device_version("3.0"), region=None)
    command.refuses("empty_region", _VALUE, region=[4, 0, 1])
    if "image" in arguments:
        command.refuses("buffer_as_image", CL.INVALID_MEM_OBJECT, WRONG_TYPE, image=Fixtures.buffer)
    for argument in arguments:
        if argument.endswith("origin"):
            command.refuses(f"{argument}_out_of_bounds", _VALUE, **{argument: [SIDE - 3, 0, 0]})
    return command


_IMAGE = {"image": Fixtures.image}
_AREA = {"origin": [0, 0, 0], "region": [4, 2, 1]}
_HOST: dict[str, Any] = {"blocking": CL.TRUE, **_AREA, "row": 0, "slice": 0, "host": Fixtures.host}
for verb, other in (("Read", "write"), ("Write", "read")):
    call = _command(f"{verb}Image", **_IMAGE, **_HOST)
    call.refuses("null_host", _VALUE, host=None)
    call.refuses("slice_pitch_in_2d", _VALUE, device_version("3.0"), slice=64)
    add_access_mistakes(call, "image", other)

_PAIR = {"source": Fixtures.image, "target": Fixtures.new_image}
call = _command("CopyImage", **_PAIR, source_origin=[0, 0, 0], **_AREA)
call.refuses("overlap", CL.MEM_COPY_OVERLAP, target=Fixtures.image, origin=[3, 1, 0])
signed = fixture(Fixtures.image_with, CL.MEM_READ_WRITE, (CL.RGBA, CL.SIGNED_INT8))
call.refuses("formats_differ", CL.IMAGE_FORMAT_MISMATCH, target=signed)

call = _command("FillImage", **_IMAGE, colour=Fixtures.host, **_AREA)
call.refuses("null_colour", _VALUE, colour=None)

_BUFFER = {"buffer": Fixtures.buffer}
for call in (
    _command("CopyImageToBuffer", **_IMAGE, **_BUFFER, **_AREA, offset=0),
    _command("CopyBufferToImage", **_BUFFER, **_IMAGE, offset=0, **_AREA),
):
    call.refuses("offset_out_of_bounds", _VALUE, offset=SIZE - 28)
    own = Fixtures.image_of_buffer
    call.refuses("own_buffer", CL.INVALID_MEM_OBJECT, image=own, region=[4, 1, 1], offset=64)

_MAP: dict[str, Any] = {"blocking": CL.TRUE, "flags": CL.MAP_READ, **_AREA}
call = _command("MapImage", **_IMAGE, **_MAP, row=Fixtures.out, slice=None)
add_map_mistakes(call, "image")
call.refuses("null_row_pitch", _VALUE, row=None)
call.refuses("null_slice_pitch", _VALUE, image=Fixtures.image_array)

_STATE = {"normalized": CL.TRUE, "addressing": CL.ADDRESS_CLAMP, "filter": CL.FILTER_NEAREST}
call = table.call("clCreateSampler", context=Fixtures.context, **_STATE)
call.refuses("unknown_addressing", _VALUE, addressing=UNKNOWN)
call.refuses("unknown_filter", _VALUE, filter=UNKNOWN)
call.refuses("normalized_of_2", _VALUE, NOT_BOOLEAN, normalized=2)

_LINEAR = (CL.SAMPLER_FILTER_MODE, CL.FILTER_LINEAR)
call = table.call(
    "clCreateSamplerWithProperties",
    device_version("2.0"),
    context=Fixtures.context,
    list=kit.properties(*_LINEAR),
)
call.refuses("unknown_property", _VALUE, list=kit.properties(UNKNOWN, 1))
call.refuses("unknown_filter", _VALUE, list=kit.properties(CL.SAMPLER_FILTER_MODE, UNKNOWN))
call.refuses("repeated_property", _VALUE, list=kit.properties(*_LINEAR, *_LINEAR))
_TWO = kit.properties(CL.SAMPLER_NORMALIZED_COORDS, 2)
call.refuses("normalized_of_2", _VALUE, NOT_BOOLEAN, list=_TWO)
