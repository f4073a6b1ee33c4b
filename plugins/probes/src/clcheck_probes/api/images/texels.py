"""Every format that the device lists, in every type of image: stored, read, written and filled."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from clcheck import (
    CL,
    Array,
    Case,
    Handle,
    Harm,
    Rig,
    Skip,
    compiler,
    expect,
    expect_close,
    expect_equal,
    images,
    name_of,
)
from clcheck.kit.errors import warn_only
from clcheck.kit.images import (
    KINDS,
    Allowed,
    Format,
    Kind,
    allowed_reads,
    allowed_writes,
    expect_allowed,
    image_needs,
)
from clcheck.kit.numerics import ulp_error
from clcheck.kit.types import is_embedded, newest_c_std
from clcheck_probes.api import kit
from clcheck_probes.api.images.formats import PLAIN_TYPES, plain_codes, plain_colours
from clcheck_probes.api.images.kinds import Picture, extent, inner

family = kit.area("formats", images(), smoke=["*.2d"], section="API#image-format-descriptor")

_COMMON_ORDERS = (CL.R, CL.RG, CL.RGBA)
_NAMED_ORDERS = (*_COMMON_ORDERS, CL.A, CL.BGRA, CL.sRGBA, CL.DEPTH)
_STORED = "stored values, by z, y, x and channel"
_FIVE_BIT_TYPES = (CL.UNORM_SHORT_565, CL.UNORM_SHORT_555)  # no conversion is specified for these
_Check = Callable[[Rig, Kind, Format], None]


def _lacking(rig: Rig, kind: Kind, format: Format | None = None, *, writes: bool) -> str:
    """The reason to skip, if kernels cannot use such an image."""
    reasons = (need.missing(rig.device) for need in image_needs(kind, format, writes=writes))
    return next(filter(None, reasons), "")


def _launch(picture: Picture, name: str, colours: Handle) -> None:
    rig, kind, format = picture.rig, picture.kind, picture.format
    defines = {"IMAGE": kind.c_type(depth=format.is_depth), "AT": kind.coordinate()}
    if format.is_depth:
        defines["DEPTH"] = "1"
    if _lacking(rig, kind, writes=True):
        defines["NO_WRITES"] = "1"
    options = newest_c_std(rig.device) if format.is_depth else ""
    program = rig.cl.build(kit.source("texels.cl"), options, defines=defines)
    suffix = np.int32(("f", "i", "ui").index(format.suffix))
    rig.cl.launch(rig.cl.kernel(program, name, picture.image, colours, suffix), extent(kind))


def _filled(rig: Rig, kind: Kind, format: Format, flags: int) -> tuple[Picture, Array]:
    codes = plain_codes(format, rig.rng, tuple(extent(kind)[::-1]))
    return Picture(rig, kind, format, flags, format.pack(codes)), codes


def _exactly(codes: Array) -> Allowed:
    return Allowed.exactly(codes).with_signed_zeros(codes == 0)


def _warn_unless_nearest(rig: Rig, format: Format, got: Array, nearest: Array) -> None:
    with warn_only(rig, "this rounding is not specified"):
        expect_equal(got, nearest, f"{format}: {_STORED}")


def store(rig: Rig, kind: Kind, format: Format) -> None:
    """An image of a listed format has the format's element size, and keeps the texels given."""
    picture, codes = _filled(rig, kind, format, CL.MEM_READ_ONLY)
    size = rig.call.info("clGetImageInfo", picture.image, CL.IMAGE_ELEMENT_SIZE).number
    expect_equal(size, format.size, "CL_IMAGE_ELEMENT_SIZE")
    expect_allowed(format.unpack(picture.read()), _exactly(codes), _STORED)


def read(rig: Rig, kind: Kind, format: Format) -> None:
    """A kernel reads each colour exactly, or if normalized and not 0, 1 or -1, within 1.5 ulp."""
    if reason := _lacking(rig, kind, format, writes=False):
        raise Skip(reason)
    picture, codes = _filled(rig, kind, format, CL.MEM_READ_ONLY)
    allowed = allowed_reads(format, codes, rig.device)
    like = allowed.ideal.astype(format.colour_type)
    output = rig.cl.output(like)
    _launch(picture, "read_texels", output)
    got = rig.cl.read(output, like)
    expect_allowed(got, allowed, _what_is_misread(format, got, allowed))


def _what_is_misread(format: Format, got: Array, allowed: Allowed) -> str:
    """A slight error that breaks only a stricter rule is named by it, for the baselines."""
    what, wrong = "colours, by z, y, x and component", allowed.rejects(got)
    if not format.is_normalized or not wrong.any():
        return what
    got, exact = got[wrong], allowed.ideal[wrong]
    if format.is_srgb and not wrong[..., :3].any() and (np.abs(got - exact) <= 0.5 / 255).all():
        what = "alpha, by z, y and x"
    if np.isin(exact, (-1, 0, 1)).all() and (ulp_error(got, exact) <= 1.5).all():
        what = f"0, 1 and -1 among the {what}"
    return what


def write(rig: Rig, kind: Kind, format: Format) -> None:
    """A colour that a kernel writes is rounded to the nearest value of the format, or saturated."""
    if reason := _lacking(rig, kind, format, writes=True):
        raise Skip(reason)
    picture, codes = _filled(rig, kind, format, CL.MEM_WRITE_ONLY)
    colours = plain_colours(format, rig.rng, codes.shape[:3])
    _launch(picture, "write_texels", rig.cl.buffer(colours))
    got, allowed = format.unpack(picture.read()), allowed_writes(format, colours)
    expect_allowed(got, allowed, _STORED)
    if format.type in _FIVE_BIT_TYPES:
        _warn_unless_nearest(rig, format, got, allowed.ideal)


def fill(rig: Rig, kind: Kind, format: Format) -> None:
    """clEnqueueFillImage converts its colour to the format, and changes only its region."""
    picture, _ = _filled(rig, kind, format, CL.MEM_READ_ONLY)
    origin, region = inner(kind)
    colours = plain_colours(format, rig.rng, (8,), saturates=False)
    for step, colour in enumerate(colours[: region[0]]):
        # Each fill leaves one column of the one before.
        area = [origin[0] + step, *origin[1:]], [region[0] - step, *region[1:]]
        rig.call.clEnqueueFillImage(rig.cl.queue, picture.image, colour, *area, *kit.NO_EVENTS)
        picture.part(*area)[...] = format.pack(allowed_writes(format, colour).ideal)
    got, nearest = format.unpack(picture.read()), format.unpack(picture.bytes)
    expect_close(got, nearest, 1 if format.is_normalized else 0, _STORED)
    if format.is_normalized:
        _warn_unless_nearest(rig, format, got, nearest)
    elif format.is_floating:
        with warn_only(rig, "the conversion of a fill colour is not specified"):
            expect_allowed(got, _exactly(nearest), _STORED)


def _each_format(rig: Rig, check: _Check, kind: Kind, chosen: Callable[[Format], bool]) -> None:
    flags = CL.MEM_WRITE_ONLY if check is write else CL.MEM_READ_ONLY
    listed = rig.cl.image_formats(kind.mem_type, flags)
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
                yield f"{_short_name(order)}_{_short_name(type)}", Format(order, type).__eq__
        elif order != CL.DEPTH or kind.dimensions == 2:
            yield _short_name(order), partial(_has_order, order)
    yield "other", is_other


def _short_name(code: int) -> str:
    return name_of(code).removeprefix("CL_").lower()


def _has_order(order: int, format: Format) -> bool:
    return format.order == order and format.type in PLAIN_TYPES


@family.cases
def _cases() -> Iterator[Case]:
    for kind in KINDS.values():
        for check in (store, fill, read, write):
            needs = [compiler()] if check in (read, write) else []
            for label, chosen in _selections(kind):
                # A failure costs a build, and how a format converts seldom depends on the type.
                is_quick = not needs or kind.name == "2d" or label in ("rgba", "depth")
                yield Case(
                    f"{check.__name__}.{kind}.{label}",
                    partial(_each_format, check=check, kind=kind, chosen=chosen),
                    check.__doc__ or "",
                    [*image_needs(kind), *needs],
                    level="quick" if is_quick else "full",
                    group=kind.name if needs else "",
                    section="C#conversion-rules" if needs else "",
                )


def _required(rig: Rig, kind: Kind, flags: int) -> set[Format]:
    """The specification's minimum list."""
    embedded, is_2x = is_embedded(rig.device), rig.device.version[0] == 2
    types = set(PLAIN_TYPES) - {CL.SNORM_INT8, CL.SNORM_INT16}
    if flags == CL.MEM_KERNEL_READ_AND_WRITE:
        return {Format(o, t) for o in (CL.R, CL.RGBA) for t in types - {CL.UNORM_INT16}}
    formats = {Format(CL.RGBA, type) for type in types}
    if not embedded:
        formats.add(Format(CL.BGRA, CL.UNORM_INT8))
    if is_2x and not embedded:
        formats |= {Format(order, type) for order in _COMMON_ORDERS for type in PLAIN_TYPES}
        if kind.dimensions == 2:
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
    "required.{kind}.{access}",
    kind=KINDS.values(),
    access=_ACCESS,
    needs=lambda kind, access: image_needs(kind),
    harm=Harm.QUERY,
    section="API#minimum-list-of-supported-image-formats",
)
def lists_the_required_formats(rig: Rig, kind: Kind, access: str) -> None:
    """The device lists the formats that its version and profile require."""
    device = rig.device
    if access != "read_only" and (reason := _lacking(rig, kind, writes=True)):
        raise Skip(reason)
    if access == "read_and_write" and (
        device.version < (2, 0)
        or is_embedded(device)
        or not rig.info(CL.DEVICE_MAX_READ_WRITE_IMAGE_ARGS).number
    ):
        raise Skip("needs read-write images in the full profile")
    flags = _ACCESS[access]
    missing = _required(rig, kind, flags) - rig.cl.image_formats(kind.mem_type, flags)
    expect(not missing, f"expected these formats too: {', '.join(map(str, sorted(missing)))}")
