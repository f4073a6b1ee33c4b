"""Compares every texel of an image with what the specification allows."""

import numpy as np
from attrs import evolve

from clcheck import CL, Array, Rig, expect
from clcheck.kit.images import Allowed, allowed_reads, allowed_writes
from clcheck_gl_images.evidence import CHANNELS, patterns
from clcheck_gl_images.losses import keeps_negative_zero, with_lost_values_restored
from clcheck_gl_images.pictures import attach_pictures
from clcheck_gl_images.surfaces import Surface
from clcheck_gl_images.targets import Size
from clcheck_gl_images.texels import region_rows


def expect_texels(rig: Rig, got: Array, allowed: Allowed, size: Size, what: str) -> int:
    """Check an image against one period of allowed results; return how many texels that was."""
    holds = _holds(got, allowed)
    expect(holds, "" if holds else f"{what}: {_describe_mismatch(rig, got, allowed, size)}")
    return len(got)


def expect_handed_over(
    surface: Surface, got: Array, allowed: Allowed, what: str, region: Size = ()
) -> int:
    """The same for texels that passed through GL, which unlike CL may lose special values."""
    rig, size = surface.rig, region or surface.size
    if surface.gl.is_es and surface.format.model.is_floating and not _holds(got, allowed):
        got = with_lost_values_restored(surface, got, allowed)
    if surface.format.is_depth:  # GL clamps it on the way
        allowed = allowed.with_signed_zeros(False)
    if allowed.signed_zero.any() and not _holds(got, allowed):
        lenient = allowed.with_signed_zeros(False)
        expect_texels(rig, got, lenient, size, what)
        got = got.copy()  # a large one would not outlast the next read-back
        if not keeps_negative_zero(surface):
            rig.note("the signs of zeros are not judged: GL alone loses them")
            return len(got)
        what = f"{what}, the sign of zero"
    return expect_texels(rig, got, allowed, size, what)


def _holds(got: Array, allowed: Allowed) -> bool:
    period, right = len(allowed.ideal), b""
    for start in range(0, len(got), period):
        part = got[start : start + period]
        # The very bytes of a period that was right need no arithmetic.
        if not right.startswith(part.data):
            if _rejects(allowed, part).any():
                return False
            right = part.tobytes()
    return True


def _rejects(allowed: Allowed, part: Array) -> Array:
    """The last period of an image may be cut short."""
    return allowed.map(lambda period: period[: len(part)]).rejects(part)


def expect_read(surface: Surface, got: Array, codes: Array | None = None, slack: int = 0) -> int:
    """Check what a kernel read from a surface that holds these codes, or those last uploaded.

    What it holds may be `slack` codes away from them.
    """
    format = surface.format
    codes = surface.codes if codes is None else codes
    colours = allowed_reads(format.model, codes, surface.rig.device)
    if slack:
        colours = _widened(colours, slack / format.model.code_range[1])
    allowed = colours.map(lambda each: each[:, : format.channels])  # the rest has cases of its own
    present = np.ascontiguousarray(got[:, : format.channels])
    return expect_handed_over(surface, present, allowed, "read by a kernel")


def expect_contents(surface: Surface, allowed: Allowed, what: str = "read back by GL") -> int:
    """Check what GL reads back from the surface."""
    if surface.slack:
        allowed = _widened(allowed, surface.slack)
    if surface.is_fetched and surface.format.model.type == CL.HALF_FLOAT:
        with np.errstate(invalid="ignore"):
            is_tiny = np.minimum(abs(allowed.low), abs(allowed.high)) < np.finfo(np.float16).tiny
        allowed = evolve(allowed, may_flush=allowed.may_flush | is_tiny)
    return expect_handed_over(surface, surface.download(), allowed, what)


def _widened(allowed: Allowed, by: Array | int) -> Allowed:
    low, high = (bound.astype(np.float64) for bound in (allowed.low, allowed.high))
    return evolve(allowed, low=low - by, high=high + by)


def expect_written(surface: Surface, values: Array) -> int:
    """Check a surface after these values were written all over it."""
    return expect_contents(surface, stored(surface, values))


def expect_untouched(surface: Surface) -> None:
    """Check that a surface still holds what was last uploaded."""
    what = f"level {surface.level} of {surface.target}, which was not to change"
    expect_contents(surface, surface.format.equivalent(surface.codes), what)


def expect_patched(surface: Surface, patch: Allowed, origin: Size, region: Size) -> None:
    """Check that a region of a small surface has changed as allowed, and nothing else has."""
    rows = region_rows(surface.size, origin, region)

    def patched(old: Array, new: Array) -> Array:
        both = old.astype(np.result_type(old, new))
        both[rows] = new
        return both

    with np.errstate(invalid="ignore"):
        allowed = surface.format.equivalent(surface.codes).map(patched, patch)
    expect_contents(surface, allowed)


def stored(surface: Surface, values: Array) -> Allowed:
    """The codes that writing these values may leave in the surface."""
    return allowed_writes(surface.format.model, values)


def _describe_mismatch(rig: Rig, got: Array, allowed: Allowed, size: Size) -> str:
    period = len(allowed.ideal)
    wrong = np.vstack(
        [_rejects(allowed, got[at : at + period]) for at in range(0, len(got), period)]
    )
    texel, channel = divmod(int(wrong.argmax()), got.shape[1])
    place = [int(each) for each in np.unravel_index(texel, size, order="F")]
    low, high = (bound[texel % period, channel] for bound in (allowed.low, allowed.high))
    wanted = f"{low!s} to {high!s}" if low < high else str(low)
    # The first line names the failure in baselines, so none of its words may depend on the data.
    lines = [
        f"{wrong.any(1).sum()} of {len(got)} texels wrong",
        f"first at {place}, channel {CHANNELS[channel]}: "
        f"expected {wanted}, got {got[texel, channel]!s}",
    ]
    with np.errstate(invalid="ignore"):
        if seen := patterns(got, allowed, wrong, size):
            lines.append(f"pattern: {'; '.join(seen)}")
    if shown := attach_pictures(rig, got, allowed, wrong, size):
        lines.append(f"the pictures show {shown}")
    return "\n".join(lines)
