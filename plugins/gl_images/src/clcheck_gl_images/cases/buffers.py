"""Shared buffers."""

from collections.abc import Callable

import numpy as np

from clcheck import (
    CL,
    GL,
    SCALARS,
    Array,
    Context,
    Family,
    Handle,
    Requirement,
    Rig,
    compiler,
    expect_equal,
    extension,
    images,
    memory_at,
    predicate,
    unlike,
)
from clcheck_gl_images.programs import launch, source
from clcheck_gl_images.sharing import FLAGS, SHARES, acquired, share_buffer
from clcheck_gl_images.surfaces import Buffer

family = Family("gl_images.buffers", SHARES, section="API#clCreateFromGLBuffer")

_COUNTS, _MORE_AT_FULL = (1, 257), (64, 1023, 1024, 60_013)
_TAIL = 3  # bytes after the last element, which make the size odd
_LONGS = predicate(
    "64-bit integers", lambda d: d.profile != "EMBEDDED_PROFILE" or "cles_khr_int64" in d.extensions
)
_NEEDS: dict[str, list[Requirement]] = {
    "long": [_LONGS],
    "ulong": [_LONGS],
    "half": [extension("cl_khr_fp16")],
    "double": [extension("cl_khr_fp64")],
}
_WIDTHS = {"": 1, "2": 2, "3": 3, "4": 4, "8": 8, "16": 16}
_SIZE, _PART = 4099, slice(1028, 3080)  # of the buffers that host commands work on


def _numbers(rig: Rig, scalar: str, count: int) -> tuple[Array, Array]:
    """Inputs, and what the kernel makes of them."""
    given = rig.random(scalar, count)
    if given.dtype.kind != "f":
        return given, ~given
    # Arithmetic may flush subnormals and change a NaN, and a device may have no infinities.
    with np.errstate(invalid="ignore"):
        given[~np.isfinite(given) | (np.abs(given) < np.finfo(given.dtype).tiny)] = 1
    return given, -given


def _transform(context: Context, scalar: str, out: Handle, given: Handle, *extent: int) -> None:
    defines = {"SCALAR": scalar, "OPERATOR": "-" if SCALARS[scalar].kind == "f" else "~"}
    program = context.build(source("kernels/buffer.cl"), defines=defines)
    kernel = context.kernel(program, "transform", out, given, *map(np.uint32, extent))
    launch(context, kernel, extent[1])


def _expect_holds(buffer: Buffer, expected: Array, what: str = "bytes read back by GL") -> None:
    expect_equal(buffer.download(unlike(expected)), expected, what)


@family.case(
    "{direction}.{scalar}{width}",
    direction=FLAGS,
    scalar=SCALARS,
    width=_WIDTHS,
    needs=lambda direction, scalar, width: [compiler(), *_NEEDS.get(scalar, [])],
    group="{scalar}",
    cell=("gl_images: buffers", "{scalar}", "{direction} {width}"),
)
def elements(rig: Rig, direction: str, scalar: str, width: str) -> None:
    """A kernel reads each element that GL uploaded, or GL reads back each that a kernel wrote.
    The CL buffer has the GL buffer's size, and the bytes after the last element stay."""
    context, lanes = rig.shared, _WIDTHS[width]
    room = rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] - _TAIL
    most = room // (SCALARS[scalar].itemsize * lanes)
    for count in (each for each in _COUNTS + _MORE_AT_FULL * rig.full if each <= most):
        with rig.subcase(f"{count} elements"):
            given, expected = _numbers(rig, scalar, count * lanes)
            tail = rig.random("uchar", _TAIL)
            before, after = (given, given) if direction == "read" else (unlike(expected), expected)
            buffer = Buffer(rig, np.append(before.view(np.uint8), tail))
            shared = share_buffer(context, buffer, FLAGS[direction])
            size = rig.call.info("clGetMemObjectInfo", shared, CL.MEM_SIZE).number
            expect_equal(size, given.nbytes + _TAIL, "CL_MEM_SIZE")
            with acquired(context, shared):
                if direction == "read":
                    _transform(
                        context, scalar, out := context.output(expected), shared, lanes, count
                    )
                    expect_equal(context.read(out, expected), expected, "read by a kernel")
                else:
                    _transform(context, scalar, shared, context.buffer(given), lanes, count)
            _expect_holds(buffer, np.append(after.view(np.uint8), tail))


@family.case("changed_between_acquires", needs=[compiler()], group="uchar")
def changed_between_acquires(rig: Rig) -> None:
    """A kernel changes a read-write buffer in place, each time from what GL has put there."""
    context = rig.shared
    sizes = {f"{size} bytes": size for size in (1, 2, 4095, 4096, 4097)}
    if rig.full:
        sizes["large"] = min((64 << 20) + 1, rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE])
    for label, size in sizes.items():
        with rig.subcase(label):
            buffer = Buffer(rig, rig.random("uchar", size))
            shared = share_buffer(context, buffer)
            for turn in range(1, 4):
                buffer.upload(given := rig.random("uchar", size))
                with acquired(context, shared):
                    _transform(context, "uchar", shared, shared, 1, size)
                _expect_holds(buffer, ~given, f"after acquire {turn}")


@family.case("another_is_bound")
def another_is_bound(rig: Rig) -> None:
    """The buffer that is named is shared, not the one that is bound, which stays bound."""
    mine, new, others = rig.random("uchar", 301), rig.random("uchar", 301), rig.random("uchar", 40)
    buffer, other, context = Buffer(rig, mine), Buffer(rig, others), rig.shared
    with acquired(context, shared := share_buffer(context, buffer)):
        expect_equal(context.read(shared, mine), mine, "read by CL")
        context.write(shared, new)
    bound = int(GL.glGetIntegerv(GL.GL_ARRAY_BUFFER_BINDING))
    expect_equal(bound, other.name, "GL_ARRAY_BUFFER_BINDING")
    _expect_holds(buffer, new)
    _expect_holds(other, others, "the bound buffer")


# Each command takes the old bytes of _PART, checks what it can of them, and returns the new ones.


def _read_and_write(rig: Rig, shared: Handle, old: Array) -> Array:
    expect_equal(rig.shared.read(shared, old, offset=_PART.start), old, "clEnqueueReadBuffer")
    rig.shared.write(shared, ~old, offset=_PART.start)
    return ~old


def _copy(rig: Rig, shared: Handle, old: Array) -> Array:
    context = rig.shared
    out, new = context.output(old), context.buffer(~old)
    for ends in ((shared, out, _PART.start, 0), (new, shared, 0, _PART.start)):
        rig.call.enqueue("clEnqueueCopyBuffer", context.queue, *ends, old.size)
    expect_equal(context.read(out, old), old, "clEnqueueCopyBuffer")
    return ~old


def _fill(rig: Rig, shared: Handle, old: Array) -> Array:
    pattern = rig.random("uchar", 4)
    where = (_PART.start, old.size)
    rig.call.enqueue("clEnqueueFillBuffer", rig.shared.queue, shared, pattern, 4, *where)
    return np.resize(pattern, old.size)


def _map(rig: Rig, shared: Handle, old: Array) -> Array:
    queue, flags = rig.shared.queue, CL.MAP_READ | CL.MAP_WRITE
    where = (_PART.start, old.size)
    address = rig.call.clEnqueueMapBuffer(queue, shared, True, flags, *where, 0, None, None)
    view = memory_at(address, np.uint8, old.size)
    got, view[:] = view.copy(), ~old
    rig.call.enqueue("clEnqueueUnmapMemObject", queue, shared, address)
    expect_equal(got, old, "clEnqueueMapBuffer")
    return ~old


_COMMANDS: dict[str, Callable[[Rig, Handle, Array], Array]] = {
    "read_and_write": _read_and_write,
    "copy": _copy,
    "fill": _fill,
    "map": _map,
}


@family.case("host.{command}", command=_COMMANDS)
def host_command(rig: Rig, command: str) -> None:
    """A host command sees and changes a part of a shared buffer, and leaves the rest as it was."""
    contents = rig.random("uchar", _SIZE)
    buffer = Buffer(rig, contents)
    with acquired(rig.shared, shared := share_buffer(rig.shared, buffer)):
        contents[_PART] = _COMMANDS[command](rig, shared, contents[_PART])
    _expect_holds(buffer, contents)


@family.case("as_image", needs=[images()])
def as_image(rig: Rig) -> None:
    """A shared buffer may back a CL 1D buffer image."""
    old, new = rig.random("uint", (2, 67, 4))
    buffer, context = Buffer(rig, old), rig.shared
    shared = share_buffer(context, buffer)
    format = (CL.RGBA, CL.UNSIGNED_INT32)
    image = context.image(CL.MEM_OBJECT_IMAGE1D_BUFFER, format, [len(old)], buffer=shared)
    with acquired(context, shared):
        expect_equal(context.read_image(image, old, [len(old)]), old, "read through the image")
        context.write_image(image, new, [len(new)])
    _expect_holds(buffer, new, "read back by GL")
