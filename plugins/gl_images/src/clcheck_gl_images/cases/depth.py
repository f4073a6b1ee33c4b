"""Depth that GL has drawn, and the stencil beside it. Uploaded depth is in the matrix."""

import numpy as np

from clcheck import CL, Family, Rig, compiler, extension
from clcheck.kit.images import Allowed
from clcheck_gl_images.checks import check_write, small
from clcheck_gl_images.drawing import draw_slanted_quad
from clcheck_gl_images.es import on_es
from clcheck_gl_images.formats import DEPTH_FORMATS, STENCIL, Format
from clcheck_gl_images.sharing import SHARES_IMAGES, Image, acquired
from clcheck_gl_images.surfaces import allocate, texture
from clcheck_gl_images.targets import RENDERBUFFER, TEXTURE_2D, Target
from clcheck_gl_images.verify import expect_read, expect_texels

family = Family(
    "gl_images.depth",
    [*SHARES_IMAGES, compiler(), extension("cl_khr_gl_depth_images")],
    section="API#restrictions-on-depth-stencil-images",
)

_PLANES = ((0.5, 0.25, 0.125), (-0.25, 0.625, -0.125))
# GL asks for about one part in 10^5, and a 16-bit buffer rounds. A pixel's step is 30 times this.
_DRAWING_ERROR = 1e-5 + 2**-15


@family.case("drawn.{target}.{format}", target=(RENDERBUFFER, TEXTURE_2D), format=DEPTH_FORMATS)
def drawn(rig: Rig, target: Target, format: Format) -> None:
    """After a slanted quad is drawn, a kernel reads the depth that GL reads back, which is also
    the depth that geometry gives."""
    surface = allocate(rig, target, format, (64, 48))
    image = Image(surface, CL.MEM_READ_ONLY)
    for plane in _PLANES:
        ideal = draw_slanted_quad(surface, plane)
        analytic = Allowed.between(ideal, ideal - _DRAWING_ERROR, ideal + _DRAWING_ERROR)
        with acquired(rig.shared, image.handle):
            got = image.read()
        # Only now, since reading back makes a GPU resolve its compressed depth.
        codes = surface.download()
        expect_read(surface, got, codes, surface.slack)
        if analytic.rejects(format.model.colours(codes)[:, :1]).any():
            raise RuntimeError("GL's own read-back is not the quad that we drew")
        expect_texels(rig, got, analytic, surface.size, "against the analytic depth")


@family.case(
    "stencil_kept.{format}",
    format=[each for each in DEPTH_FORMATS if each.has_stencil],
    needs=[on_es("3.1")],
)
def stencil_kept(rig: Rig, format: Format) -> None:
    """write_imagef cannot write the stencil, so it should stay as it was."""
    (surface,) = texture(rig, TEXTURE_2D, format, small(TEXTURE_2D))
    surface.fill()
    check_write(surface)
    if changed := np.count_nonzero(surface.stencil() != STENCIL):
        rig.warn(f"writing depth changed the stencil of {changed} texels")
