"""Compares every texel of an image with what the specification allows."""

from weakref import WeakSet

import numpy as np

from clcheck import Array, Rig, expect
from clcheck_gl_images.evidence import CHANNELS, attach_pictures, patterns
from clcheck_gl_images.precision import Allowed
from clcheck_gl_images.surfaces import Surface
from clcheck_gl_images.targets import Size
from clcheck_gl_images.texels import region_rows

_pictured: WeakSet[Rig] = WeakSet()  # a case keeps pictures of its first failure


def expect_texels(rig: Rig, got: Array, allowed: Allowed, size: Size, what: str) -> int:
    """Check an image against one period of allowed results; return how many texels that was."""
    period, right, compared = len(allowed.ideal), b"", 0
    for start in range(0, len(got), period):
        part = got[start : start + period]
        # The very bytes of a period that was right need no arithmetic.
        if not right.startswith(part.data):
            if allowed.rejects(part).any():
                break
            right = part.tobytes()
        compared += len(part)
    holds = compared == len(got)
    expect(holds, "" if holds else f"{what}: {_complaint(rig, got, allowed, size)}")
    return compared


def expect_read(surface: Surface, got: Array, codes: Array | None = None) -> int:
    """Check what a kernel read from a surface that holds these codes, or those last uploaded."""
    rig, format = surface.rig, surface.format
    ulps = 2 if rig.device.profile == "EMBEDDED_PROFILE" else 1.5
    allowed = format.encoding.read(surface.codes if codes is None else codes, ulps)
    present = np.ascontiguousarray(got[:, : format.channels])
    return expect_texels(rig, present, allowed, surface.size, "read by a kernel")


def expect_contents(surface: Surface, allowed: Allowed, what: str = "read back by GL") -> int:
    """Check what GL reads back from the surface."""
    return expect_texels(surface.rig, surface.download(), allowed, surface.size, what)


def expect_written(surface: Surface, values: Array) -> int:
    """Check a surface after these values were written all over it."""
    return expect_contents(surface, stored(surface, values))


def expect_untouched(surface: Surface) -> None:
    """Check that a surface still holds what was last uploaded."""
    what = f"level {surface.level} of {surface.target}, which was not to change"
    expect_contents(surface, surface.format.encoding.kept(surface.codes), what)


def expect_patched(surface: Surface, patch: Allowed, origin: Size, region: Size) -> None:
    """Check that a region of a small surface has changed as allowed, and nothing else has."""
    rows = region_rows(surface.size, origin, region)

    def patched(old: Array, new: Array) -> Array:
        both = old.astype(np.result_type(old, new))
        both[rows] = new
        return both

    with np.errstate(invalid="ignore"):
        allowed = Allowed(*map(patched, surface.format.encoding.kept(surface.codes), patch))
    expect_contents(surface, allowed)


def stored(surface: Surface, values: Array) -> Allowed:
    """The codes that writing these values may leave in the surface."""
    return surface.format.encoding.written(values[:, : surface.format.channels])


def _complaint(rig: Rig, got: Array, allowed: Allowed, size: Size) -> str:
    period = len(allowed.ideal)
    wrong = np.vstack([allowed.rejects(got[at : at + period]) for at in range(0, len(got), period)])
    texel, channel = divmod(int(wrong.argmax()), got.shape[1])
    place = [int(each) for each in np.unravel_index(texel, size, order="F")]
    low, high = (bound[texel % period, channel] for bound in (allowed.low, allowed.high))
    wanted = f"{low!s} to {high!s}" if low < high else str(low)
    lines = [
        f"{wrong.any(1).sum()} of {len(got)} texels wrong; first at {place}, "
        f"channel {CHANNELS[channel]}: expected {wanted}, got {got[texel, channel]!s}"
    ]
    with np.errstate(invalid="ignore"):
        if seen := patterns(got, allowed, wrong, size):
            lines.append(f"pattern: {'; '.join(seen)}")
    if rig not in _pictured:
        _pictured.add(rig)
        lines.append(f"the pictures show {attach_pictures(rig, got, allowed, wrong, size)}")
    return "\n".join(lines)
