"""Every format that the device lists, in every type of image: stored, read, written and filled."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np

from clcheck import (
    CL,
    Array,
    Case,
    Device,
    Handle,
    Rig,
    Skip,
    compiler,
    expect,
    expect_between,
    expect_close,
    expect_equal,
    expect_ulp,
    images,
)
from clcheck_probes.api import kit
from clcheck_probes.api.images.formats import PLAIN_TYPES, SRGB, Format, short_name
from clcheck_probes.api.images.kinds import KINDS, Kind, Picture

family = kit.area("formats", images(), smoke=["*.2d"])

_COMMON_ORDERS = (CL.R, CL.RG, CL.RGBA)
_NAMED_ORDERS = (*_COMMON_ORDERS, CL.A, CL.BGRA, CL.sRGBA, CL.DEPTH)
_DEPTH = "cl_khr_depth_images"
_FIVE_BIT_TYPES = (CL.UNORM_SHORT_565, CL.UNORM_SHORT_555)  # no conversion is specified for these
_Check = Callable[[Rig, Kind, Format], None]


def _missing_for_writes(device: Device, kind: Kind) -> str:
    """The extension, if any, for lack of which kernels cannot write this type of image."""
    optional = {"3d": "cl_khr_3d_image_writes"}
    if kit.is_embedded(device) and device.version < (2, 0):
        optional["2d_array"] = "cles_khr_2d_image_array_writes"
    needed = optional.get(kind.name, "")
    return "" if needed in device.extensions else needed


def _launch(picture: Picture, format: Format, name: str, colours: Handle) -> None:
    rig, kind = picture.rig, picture.kind
    defines, options = {"IMAGE": f"image{kind.name}_t", "AT": kind.coordinate}, ""
    if format.order == CL.DEPTH:
        if _DEPTH not in rig.device.extensions:
            raise Skip(f"needs {_DEPTH}")
        defines |= {"IMAGE": f"image{kind.name}_depth_t", "DEPTH": "1"}
        options = kit.newest_standard(rig.device)
    if _missing_for_writes(rig.device, kind):
        defines["NO_WRITES"] = "1"
    program = rig.cl.build(kit.source("texels.cl"), options, defines=defines)
    sort = np.int32("fiu".index(format.colour_type.kind))
    rig.cl.launch(rig.cl.kernel(program, name, picture.image, colours, sort), kind.extent)


def _filled(rig: Rig, kind: Kind, format: Format, flags: int) -> tuple[Picture, Array]:
    codes = format.random_codes(rig.rng, tuple(kind.extent[::-1]))
    return Picture(rig, kind, format, format.size, flags, format.pack(codes)), codes


def _expect_signs(got: Array, expected: Array, what: str) -> None:
    """The comparisons of numbers take -0 for +0, but an image must preserve it."""
    expect_equal(np.copysign(1, got), np.copysign(1, expected), f"the signs of the {what}")


def _expect_codes(picture: Picture, format: Format, codes: Array, is_fill: bool = False) -> None:
    got, expected = map(format.without_padding, (format.unpack(picture.read()), codes))
    what = "stored values, by z, y, x and channel"
    if not format.is_floating:
        got, expected = got.astype(np.int64), expected.astype(np.int64)
    rounds_freely = format.is_normalized and kit.is_embedded(picture.rig.device)
    is_open = format.type in _FIVE_BIT_TYPES or (is_fill and format.is_normalized)
    expect_close(got, expected, int(rounds_freely or is_open), what)
    if is_open and not rounds_freely:
        with kit.unclear(picture.rig, "this rounding is not specified"):
            expect_equal(got, expected, f"{format}: {what}")
    if format.is_floating:
        why = "the conversion of a fill colour is not specified"
        with kit.unclear(picture.rig, why) if is_fill else nullcontext():
            _expect_signs(got, expected, what)


def store(rig: Rig, kind: Kind, format: Format) -> None:
    """An image of a listed format has the format's element size, and keeps the texels given."""
    picture, codes = _filled(rig, kind, format, CL.MEM_READ_ONLY)
    size = rig.call.info("clGetImageInfo", picture.image, CL.IMAGE_ELEMENT_SIZE).number
    expect_equal(size, format.size, "CL_IMAGE_ELEMENT_SIZE")
    got, what = format.unpack(picture.read()), "stored values, by z, y, x and channel"
    expect_equal(got, codes, what)
    _expect_signs(got, codes, what)


def read(rig: Rig, kind: Kind, format: Format) -> None:
    """A kernel reads each colour exactly, or if normalized and not 0, 1 or -1, within 1.5 ulp."""
    picture, codes = _filled(rig, kind, format, CL.MEM_READ_ONLY)
    exact = format.colours(codes)
    like = exact.astype(format.colour_type)
    output = rig.cl.output(like)
    _launch(picture, format, "read_texels", output)
    got, what = rig.cl.read(output, like), "colours, by z, y, x and component"
    if format.order in SRGB or format.type in _FIVE_BIT_TYPES:
        expect_between(got, format.colours(codes - 0.5), format.colours(codes + 0.5), what)
        if format.order in SRGB:  # its alpha is linear
            _expect_normalized(rig, got[..., 3], exact[..., 3], "alpha, by z, y and x")
    elif format.is_normalized:
        _expect_normalized(rig, got, exact, what)
    else:
        expect_equal(got, like, what)
        _expect_signs(got, like, what)


def _expect_normalized(rig: Rig, got: Array, exact: Array, what: str) -> None:
    expect_ulp(got, exact, 2 if kit.is_embedded(rig.device) else 1.5, what)
    is_end = np.isin(exact, (-1, 0, 1))
    expect_equal(np.where(is_end, got, exact), exact, f"0, 1 and -1 among the {what}")


def write(rig: Rig, kind: Kind, format: Format) -> None:
    """A colour that a kernel writes is rounded to the nearest value of the format, or saturated."""
    if missing := _missing_for_writes(rig.device, kind):
        raise Skip(f"needs {missing}")
    if format.order in SRGB and "cl_khr_srgb_image_writes" not in rig.device.extensions:
        raise Skip("needs cl_khr_srgb_image_writes")
    picture, _ = _filled(rig, kind, format, CL.MEM_WRITE_ONLY)
    colours, codes = format.to_store(rig.rng, picture.bytes.shape[:3])
    _launch(picture, format, "write_texels", rig.cl.buffer(colours))
    _expect_codes(picture, format, codes)


def fill(rig: Rig, kind: Kind, format: Format) -> None:
    """clEnqueueFillImage converts its colour to the format, and changes only its region."""
    picture, _ = _filled(rig, kind, format, CL.MEM_READ_ONLY)
    colours, codes = format.to_store(rig.rng, (8,), saturates=False)
    origin, region = kind.inner
    for step, (colour, code) in enumerate(zip(colours, codes, strict=True)):
        # Each fill leaves one column of the one before.
        if step < region[0]:
            area = [origin[0] + step, *origin[1:]], [region[0] - step, *region[1:]]
            rig.call.clEnqueueFillImage(rig.cl.queue, picture.image, colour, *area, *kit.NO_EVENTS)
            picture.part(*area)[...] = format.pack(code)
    _expect_codes(picture, format, format.unpack(picture.bytes), is_fill=True)


def _each_format(rig: Rig, check: _Check, kind: Kind, chosen: Callable[[Format], bool]) -> None:
    flags = CL.MEM_WRITE_ONLY if check is write else CL.MEM_READ_ONLY
    listed = rig.cl.image_formats(kind.code, flags)
    formats = [format for format in map(Format._make, sorted(listed)) if chosen(format)]
    if not formats:
        raise Skip("needs such an image format")
    for format in formats:
        with rig.subcase(str(format)):
            if not format.is_known:
                raise Skip(f"needs a format of the core specification, not {format}")
            check(rig, kind, format)


def _selections(kind: Kind) -> Iterator[tuple[str, Callable[[Format], bool]]]:
    """Parts of ids with their formats. In 2D, the common formats have a case each."""

    def is_other(format: Format) -> bool:
        return format.order not in _NAMED_ORDERS or format.type not in PLAIN_TYPES

    for order in _NAMED_ORDERS:
        if kind.name == "2d" and order in _COMMON_ORDERS:
            for type in PLAIN_TYPES:
                yield f"{short_name(order)}_{short_name(type)}", Format(order, type).__eq__
        elif order != CL.DEPTH or kind.name.startswith("2d"):
            yield short_name(order), partial(_has_order, order)
    yield "other", is_other


def _has_order(order: int, format: Format) -> bool:
    return format.order == order and format.type in PLAIN_TYPES


@family.cases
def _cases() -> Iterator[Case]:
    for kind in KINDS:
        for check in (store, fill, read, write):
            needs = [compiler()] if check in (read, write) else []
            for label, chosen in _selections(kind):
                # A failure costs a build, and how a format converts seldom depends on the type.
                is_quick = not needs or kind.name == "2d" or label in ("rgba", "depth")
                yield Case(
                    f"{check.__name__}.{kind.name}.{label}",
                    partial(_each_format, check=check, kind=kind, chosen=chosen),
                    check.__doc__ or "",
                    [*kind.needs, *needs],
                    level="quick" if is_quick else "full",
                    group=kind.name if needs else "",
                )


def _required(rig: Rig, kind: Kind, flags: int) -> set[Format]:
    """The specification's minimum list."""
    embedded, is_2x = kit.is_embedded(rig.device), rig.device.version[0] == 2
    types = set(PLAIN_TYPES) - {CL.SNORM_INT8, CL.SNORM_INT16}
    if flags == CL.MEM_KERNEL_READ_AND_WRITE:
        return {Format(o, t) for o in (CL.R, CL.RGBA) for t in types - {CL.UNORM_INT16}}
    formats = {Format(CL.RGBA, type) for type in types}
    if not embedded:
        formats.add(Format(CL.BGRA, CL.UNORM_INT8))
    if is_2x and not embedded:
        formats |= {Format(order, type) for order in _COMMON_ORDERS for type in PLAIN_TYPES}
        if kind.name.startswith("2d"):
            formats |= {Format(CL.DEPTH, CL.UNORM_INT16), Format(CL.DEPTH, CL.FLOAT)}
        if flags == CL.MEM_READ_ONLY and kind.name != "1d_buffer":
            formats.add(Format(CL.sRGBA, CL.UNORM_INT8))
    return formats


_ACCESS = {
    "read_only": CL.MEM_READ_ONLY,
    "write_only": CL.MEM_WRITE_ONLY,
    "read_and_write": CL.MEM_KERNEL_READ_AND_WRITE,
}


@family.case(
    "required.{kind.name}.{access}",
    kind=KINDS,
    access=_ACCESS,
    needs=lambda kind, access: kind.needs,
)
def lists_the_required_formats(rig: Rig, kind: Kind, access: str) -> None:
    """The device lists the formats that its version and profile require."""
    device = rig.device
    if access != "read_only" and (lacking := _missing_for_writes(device, kind)):
        raise Skip(f"needs {lacking}")
    if access == "read_and_write" and (
        device.version < (2, 0)
        or kit.is_embedded(device)
        or not rig.info(CL.DEVICE_MAX_READ_WRITE_IMAGE_ARGS).number
    ):
        raise Skip("needs read-write images in the full profile")
    flags = _ACCESS[access]
    missing = _required(rig, kind, flags) - rig.cl.image_formats(kind.code, flags)
    expect(not missing, f"expected these formats too: {', '.join(map(str, sorted(missing)))}")
