"""Mistakes with buffers."""

from typing import Any

from clcheck import CL, device_version
from clcheck.kit.errors import Call, WarnOnly, fixture, foreign
from clcheck_probes.api import kit
from clcheck_probes.api.errors.table import UNKNOWN, UNKNOWN_BIT, WRONG_TYPE, Table
from clcheck_probes.api.fixtures import SIZE, Fixtures

table = Table()
_VALUE = CL.INVALID_VALUE
_WRAPS = -8  # as a size_t, so large that an offset plus a size comes round to a small number
_BOTH_OR_EITHER = WarnOnly('before 3.1 the text joins the two conditions with "and"', before="3.1")


def add_flag_mistakes(call: Call) -> None:
    """The mistakes in `flags` and `host` that buffers and images have in common."""
    for first, second in (
        ("read_write", "read_only"),
        ("read_write", "write_only"),
        ("read_only", "write_only"),
        ("use_host_ptr", "alloc_host_ptr"),
        ("use_host_ptr", "copy_host_ptr"),
        ("host_read_only", "host_write_only"),
        ("host_read_only", "host_no_access"),
        ("host_write_only", "host_no_access"),
    ):
        host = Fixtures.host if first == "use_host_ptr" else None
        call.refuses(f"{first}_and_{second}", _VALUE, flags=_flag(first) | _flag(second), host=host)
    call.refuses("use_null_host_ptr", CL.INVALID_HOST_PTR, flags=CL.MEM_USE_HOST_PTR)
    call.refuses("copy_null_host_ptr", CL.INVALID_HOST_PTR, flags=CL.MEM_COPY_HOST_PTR)
    call.refuses("unwanted_host_ptr", CL.INVALID_HOST_PTR, host=Fixtures.host)


def add_access_mistakes(call: Call, name: str, host_may: str, **changes: Any) -> None:
    """Use the argument `name`, a buffer or an image, in a way that its host flags forbid."""
    for flag in (f"host_{host_may}_only", "host_no_access"):
        memory = fixture(getattr(Fixtures, f"{name}_with"), _flag(flag))
        label = "_".join([*(["for_writing"] if changes else []), flag])
        call.refuses(label, CL.INVALID_OPERATION, **{name: memory}, **changes)


def add_map_mistakes(call: Call, name: str) -> None:
    """The mistakes in `flags` when mapping a buffer or an image."""
    call.refuses("unknown_flag", _VALUE, flags=UNKNOWN_BIT)
    call.refuses("read_and_invalidate", _VALUE, flags=CL.MAP_READ | CL.MAP_WRITE_INVALIDATE_REGION)
    add_access_mistakes(call, name, "write")
    add_access_mistakes(call, name, "read", flags=CL.MAP_WRITE)


def _flag(name: str) -> int:
    return int(getattr(CL, f"MEM_{name.upper()}"))


_NEW: dict[str, Any] = {"flags": CL.MEM_READ_WRITE, "size": SIZE, "host": None}
call = table.call("clCreateBuffer", context=Fixtures.context, **_NEW)
add_flag_mistakes(call)
call.refuses("zero_size", CL.INVALID_BUFFER_SIZE, size=0)
too_large = fixture(Fixtures.limit, CL.DEVICE_MAX_MEM_ALLOC_SIZE, 1)
call.refuses("too_large", CL.INVALID_BUFFER_SIZE, device_version("3.0"), size=too_large)

_NEW = {"context": Fixtures.context, "list": None, **_NEW}
call = table.call("clCreateBufferWithProperties", device_version("3.0"), **_NEW)
call.refuses("unknown_property", CL.INVALID_PROPERTY, list=kit.properties(UNKNOWN, 1))

_REGION: dict[str, Any] = {"type": CL.BUFFER_CREATE_TYPE_REGION, "region": [0, 64]}
call = table.call("clCreateSubBuffer", buffer=Fixtures.buffer, flags=0, **_REGION)
call.refuses("of_sub_buffer", CL.INVALID_MEM_OBJECT, buffer=Fixtures.sub_buffer)
call.refuses("unknown_type", _VALUE, type=UNKNOWN)
call.refuses("null_region", _VALUE, region=None)
call.refuses("out_of_bounds", _VALUE, region=[0, SIZE + 1])
call.refuses("zero_size", CL.INVALID_BUFFER_SIZE, region=[0, 0])
call.refuses("misaligned", CL.MISALIGNED_SUB_BUFFER_OFFSET, region=[1, 64])
for flag in ("use_host_ptr", "alloc_host_ptr", "copy_host_ptr"):
    call.refuses(flag, _VALUE, flags=_flag(flag))
for parent, child in (
    ("write_only", "read_write"),
    ("write_only", "read_only"),
    ("read_only", "read_write"),
    ("read_only", "write_only"),
    ("host_write_only", "host_read_only"),
    ("host_read_only", "host_write_only"),
    ("host_no_access", "host_read_only"),
):
    whole = fixture(Fixtures.buffer_with, _flag(parent))
    call.refuses(f"{child}_of_{parent}", _VALUE, buffer=whole, flags=_flag(child))


def _add_range_mistakes(call: Call, *offsets: str) -> None:
    for offset in offsets:
        call.refuses(f"{offset}_out_of_bounds", _VALUE, **{offset: SIZE - 60})


def _add_rectangle_mistakes(call: Call, *sides: str) -> None:
    call.refuses("null_region", _VALUE, device_version("3.0"), region=None)
    call.refuses("empty_region", _VALUE, region=[8, 0, 2])
    for side in sides:
        call.refuses(f"short_{side}_row", _VALUE, **{f"{side}_row": 7})
        call.refuses(f"short_{side}_slice", _VALUE, **{f"{side}_slice": 31})
        # Before 3.1, a read or a write need refuse only a pitch that is also too small.
        since = device_version("3.1" if "host" in sides else "1.2")
        call.refuses(f"uneven_{side}_slice", _VALUE, since, **{f"{side}_slice": 33})
        if side != "host":
            call.refuses(f"{side}_out_of_bounds", _VALUE, **{f"{side}_origin": [SIZE - 63, 0, 0]})


def _rectangle(first: str, second: str) -> dict[str, Any]:
    pitches = {f"{side}_{pitch}": 0 for side in (first, second) for pitch in ("row", "slice")}
    origins = {f"{first}_origin": [0, 0, 0], f"{second}_origin": [0, 0, 0]}
    return {**origins, "region": [8, 4, 2], **pitches}


_BLOCKING = {"buffer": Fixtures.buffer, "blocking": CL.TRUE}
for verb, other in (("Read", "write"), ("Write", "read")):
    function = f"clEnqueue{verb}Buffer"
    plain = table.command(function, **_BLOCKING, offset=0, size=64, host=Fixtures.host)
    _add_range_mistakes(plain, "offset")
    plain.refuses("offset_wraps", _VALUE, offset=_WRAPS)
    shape = _rectangle("buffer", "host")
    call = table.command(f"{function}Rect", **_BLOCKING, **shape, host=Fixtures.host)
    _add_rectangle_mistakes(call, "buffer", "host")
    for each in (plain, call):
        each.refuses("null_host", _VALUE, host=None)
        add_access_mistakes(each, "buffer", other)

_PAIR = {"source": Fixtures.buffer, "target": Fixtures.new_buffer}
call = table.command("clEnqueueCopyBuffer", **_PAIR, start=0, end=0, size=64)
_add_range_mistakes(call, "start", "end")
call.refuses("overlap", CL.MEM_COPY_OVERLAP, target=Fixtures.buffer, end=63)
call.refuses("overlap_backwards", CL.MEM_COPY_OVERLAP, target=Fixtures.buffer, start=63)
half = Fixtures.sub_buffer  # a new one at each use
call.refuses("sub_buffers_overlap", CL.MEM_COPY_OVERLAP, source=half, target=half)
call.refuses("image_as_source", CL.INVALID_MEM_OBJECT, WRONG_TYPE, source=Fixtures.image)

shape = _rectangle("source", "target")
call = table.command("clEnqueueCopyBufferRect", **_PAIR, **shape)
_add_rectangle_mistakes(call, "source", "target")
call.refuses("overlap", CL.MEM_COPY_OVERLAP, target=Fixtures.buffer, target_origin=[0, 3, 1])
_APART: dict[str, Any] = {"target": Fixtures.buffer, "target_origin": [512, 0, 0], "target_row": 16}
call.refuses("one_buffer_two_pitches", _VALUE, _BOTH_OR_EITHER, **_APART)
call.refuses(
    "one_buffer_four_pitches", _VALUE, **_APART, source_row=8, source_slice=32, target_slice=64
)

_FILL: dict[str, Any] = {"pattern": Fixtures.host, "width": 4, "offset": 0, "size": 64}
call = table.command("clEnqueueFillBuffer", buffer=Fixtures.buffer, **_FILL)
_add_range_mistakes(call, "offset")
call.refuses("null_pattern", _VALUE, pattern=None)
call.refuses("empty_pattern", _VALUE, width=0)
call.refuses("pattern_of_three", _VALUE, width=3, size=63)
call.refuses("pattern_too_large", _VALUE, width=256, size=256)
# Before 3.1 each is forbidden, but only the two together are an error.
call.refuses("uneven_offset", _VALUE, device_version("3.1"), offset=2)
call.refuses("uneven_size", _VALUE, device_version("3.1"), size=62)
call.refuses("uneven_offset_and_size", _VALUE, offset=2, size=62)

_MAP = {"flags": CL.MAP_READ, "offset": 0, "size": 64}
call = table.command("clEnqueueMapBuffer", **_BLOCKING, **_MAP)
_add_range_mistakes(call, "offset")
add_map_mistakes(call, "buffer")
call.refuses("zero_size", _VALUE, size=0)
call.refuses("image_as_buffer", CL.INVALID_MEM_OBJECT, WRONG_TYPE, buffer=Fixtures.image)
call.refuses(
    "overlapping_writes",
    CL.INVALID_OPERATION,
    device_version("2.0"),
    buffer=Fixtures.mapped_buffer,
    flags=CL.MAP_WRITE,
)

_UNMAP = {"memory": Fixtures.buffer, "pointer": fixture(Fixtures.mapping, CL.MAP_READ)}
call = table.command("clEnqueueUnmapMemObject", **_UNMAP)
call.refuses("not_mapped", _VALUE, pointer=Fixtures.host)
# The pointer is not one of the other context's buffer either.
call.refuses("foreign_memory", (CL.INVALID_CONTEXT, _VALUE), memory=foreign(Fixtures.buffer))
call.refuses("null_memory", (CL.INVALID_MEM_OBJECT, _VALUE), memory=None)

_MIGRATE: dict[str, Any] = {"count": 1, "list": [Fixtures.buffer], "flags": 0}
call = table.command("clEnqueueMigrateMemObjects", **_MIGRATE)
call.refuses("no_objects", _VALUE, count=0)
call.refuses("null_list", _VALUE, list=None)
call.refuses("null_in_list", CL.INVALID_MEM_OBJECT, list=[None])
call.refuses("foreign_buffer", CL.INVALID_CONTEXT, list=[foreign(Fixtures.buffer)])
call.refuses("unknown_flag", _VALUE, flags=UNKNOWN_BIT)
