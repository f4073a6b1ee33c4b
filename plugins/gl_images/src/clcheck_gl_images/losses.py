"""The special values that GL may lose. CL is blamed only for one that survives GL alone."""

import numpy as np

from clcheck import Array
from clcheck.kit.images import Allowed
from clcheck_gl_images.surfaces import Surface, allocate
from clcheck_gl_images.texels import period_of


def keeps_negative_zero(surface: Surface) -> bool:
    """Whether it survives in such a surface."""
    return bool(np.signbit(_round_trip(surface, -0.0)).all())


def with_lost_values_restored(surface: Surface, got: Array, allowed: Allowed) -> Array:
    """A copy of the texels, made right wherever they should be of a kind that GL loses.

    ES blits and reads back through shaders, which need not keep NaN, infinity or subnormals.
    """
    got = got.copy()  # a large one would not outlast the next read-back
    tiny = float(np.finfo(surface.format.model.code_type).tiny)
    for name, value, is_such in (
        ("NaNs", np.nan, np.isnan),
        ("infinities", np.inf, np.isinf),
        ("subnormals", tiny / 2, lambda values: (values != 0) & (abs(values) < tiny)),
    ):
        with np.errstate(invalid="ignore"):
            due = is_such(allowed.low) | is_such(allowed.high)
            if due.any() and not is_such(_round_trip(surface, value)).all():
                surface.rig.note(f"{name} are not judged: GL alone loses them")
                np.copyto(got, np.resize(allowed.low, got.shape), where=np.resize(due, got.shape))
    return got


def _round_trip(surface: Surface, value: float) -> Array:
    """Upload the value all over such a surface and read it back, without CL."""
    format = surface.format
    shape = (period_of(surface.size), format.channels)
    with surface.rig.call.scope():
        twin = allocate(surface.rig, surface.target, format, surface.size)
        twin.fill(np.full(shape, value, format.model.code_type))
        return twin.download()
