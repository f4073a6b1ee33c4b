"""What a kernel may read and write, by the "Conversion Rules" of OpenCL C."""

import numpy as np

from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.kit.images.allowed import Allowed
from clcheck.kit.images.formats import Format, to_channels, to_components
from clcheck.kit.numerics import Rounding, convert, is_subnormal
from clcheck.kit.types import FLOAT, HALF, Array, is_embedded, type_of

_READ_ULPS, _EMBEDDED_READ_ULPS = 1.5, 2
_WRITE_ERROR = 0.6  # in codes, from the unrounded value; the same in both profiles

# The specification gives these types no precision. The figures allow any sane implementation.
_FIVE_BIT_TYPES = (CL.UNORM_SHORT_565, CL.UNORM_SHORT_555)
_OPEN_WRITE_ERRORS: dict[int, float] = {
    **dict.fromkeys(_FIVE_BIT_TYPES, 1.5),  # the nearest code or a neighbour of it
    CL.UNORM_INT24: _WRITE_ERROR + 1,  # a product in single precision is itself off by a code
}


def allowed_reads(format: Format, codes: Array, device: Device) -> Allowed:
    """The colours that `read_imagef`, `read_imagei` or `read_imageui` may give, unfiltered.

        expect_allowed(got, allowed_reads(format, format.unpack(data), rig.device))

    :param format: the image's.
    :param codes: what the image holds.
    :param device: the embedded profile may be less precise.
    """
    if format.is_normalized:
        ulps = _EMBEDDED_READ_ULPS if is_embedded(device) else _READ_ULPS
        return _normalized_reads(format, codes, ulps)
    with np.errstate(invalid="ignore"):
        colours = to_components(format, codes.astype(format.colour_type))
    # A half's subnormals are normal floats, so they must be read.
    return _preserved(colours) if format.is_floating else Allowed.exactly(colours)


def allowed_writes(format: Format, colours: Array) -> Allowed:
    """The codes that `write_imagef`, `write_imagei` or `write_imageui` may store.

    NaN becomes 0 in a normalized channel. Before OpenCL 3.1 that is only advised, except for the
    red, green and blue of sRGB.

        expect_allowed(format.unpack(data), allowed_writes(format, colours))

    :param format: the image's.
    :param colours: what the kernel wrote, of the format's `colour_type`.
    """
    values = to_channels(format, colours)
    if format.is_normalized:
        return _normalized_writes(format, values)
    if format.type == CL.HALF_FLOAT:
        return _half_writes(values)
    if format.type == CL.FLOAT:
        return _preserved(values)
    return Allowed.exactly(convert(values, type_of(format.code_type), saturate=True))


def _preserved(values: Array) -> Allowed:
    """Floats as they are, but for subnormals and the payload of a NaN."""
    with np.errstate(invalid="ignore"):
        return Allowed.exactly(values, is_subnormal(values)).with_signed_zeros(values == 0)


def _normalized_reads(format: Format, codes: Array, ulps: float) -> Allowed:
    ideal = format.colours(codes)
    if format.type in _FIVE_BIT_TYPES:
        return Allowed.between(ideal, *_within_half_a_code(format, codes))
    size = np.abs(ideal)
    # Near 1 a 24-bit code is an ulp, so that type gets as many codes as the others get ulps.
    unit = 1 / format.code_range[1] if format.type == CL.UNORM_INT24 else _ulp(size)
    is_exact = (size == 0) | (size == 1)
    error = np.where(is_exact, 0, ulps * unit)
    low, high = ideal - error, ideal + error
    if format.is_srgb:  # alpha is linear, and keeps its bounds
        darkest, brightest = _within_half_a_code(format, codes)
        low[..., :3], high[..., :3] = darkest[..., :3], brightest[..., :3]
    return Allowed.between(ideal, low, high)


def _ulp(values: Array) -> Array:
    """Of normal floats that are no power of two. For those, `Exact` would be four times slower."""
    return np.asarray(np.ldexp(1.0, np.frexp(values)[1] - FLOAT.precision))


def _within_half_a_code(format: Format, codes: Array) -> tuple[Array, Array]:
    """An unsigned channel never reads below 0 or above 1."""
    return format.colours(codes - 0.5).clip(0, 1), format.colours(codes + 0.5).clip(0, 1)


def _normalized_writes(format: Format, values: Array) -> Allowed:
    lowest_code, top = format.code_range
    least = -1 if format.code_type.kind == "i" else 0
    with np.errstate(invalid="ignore"):
        saturated = np.where(np.isnan(values), 0, values.astype(np.float64).clip(least, 1))
    if format.is_srgb:
        saturated[..., :3] = _linear_to_srgb(saturated[..., :3])
    scaled, error = saturated * top, _OPEN_WRITE_ERRORS.get(format.type, _WRITE_ERROR)
    low, high = np.ceil(scaled - error), np.minimum(np.floor(scaled + error), top)
    low = np.where(low <= least * top, lowest_code, low)  # SNORM has two codes for -1
    codes = (each.astype(format.code_type) for each in (np.rint(scaled), low, high))
    return Allowed.between(*codes)


def _linear_to_srgb(linear: Array) -> Array:
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _half_writes(values: Array) -> Allowed:
    """Rounded to the nearest even or toward zero, and a subnormal may be flushed."""
    with np.errstate(invalid="ignore"):
        nearest = convert(values, HALF).astype(np.float32)
        truncated = convert(values, HALF, Rounding.TOWARD_ZERO).astype(np.float32)
        low, high = np.minimum(nearest, truncated), np.maximum(nearest, truncated)
        may_flush = np.abs(truncated) < HALF.finfo.tiny
        return Allowed.between(nearest, low, high, may_flush).with_signed_zeros(values == 0)
