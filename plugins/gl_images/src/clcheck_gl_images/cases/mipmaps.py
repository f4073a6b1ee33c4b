"""One level or one face of a texture that has others."""

from clcheck import Family, Rig, compiler
from clcheck_gl_images.checks import CHECKS
from clcheck_gl_images.formats import FORMATS, Format, formats
from clcheck_gl_images.sharing import SHARES_IMAGES, needs_of
from clcheck_gl_images.surfaces import texture
from clcheck_gl_images.targets import DISTINCT_TARGETS, FACES, TEXTURE_2D, Size, Target
from clcheck_gl_images.verify import expect_untouched

family = Family("gl_images", SHARES_IMAGES, section="API#clCreateFromGLTexture")

_SIZE = (19, 6, 5)  # each side is rounded down on the way, and they reach 1 at different levels
_WHOLE_CHAIN = range(5)


def _check_levels(
    rig: Rig, direction: str, target: Target, format: Format, size: Size, levels: range
) -> None:
    surfaces = texture(rig, target, format, target.fit(size), levels)
    for each in surfaces:
        each.fill()
    was_shared = False
    for shared in (each for each in surfaces if each.target is target):
        with rig.subcase(f"level {shared.level}"):
            CHECKS[direction](shared)
            was_shared = True
            if direction == "write":
                # Before the next level's turn, which could put right what this one spoilt.
                for other in (each for each in surfaces if each is not shared):
                    expect_untouched(other)
        shared.fill(shared.codes)
    if was_shared:  # or these checks of GL alone would turn a skip into a pass
        for each in surfaces:
            expect_untouched(each)


@family.case(
    "mipmap.{direction}.{target}.{format}",
    direction=CHECKS,
    target=[each for each in DISTINCT_TARGETS if each.mipmapped],
    format=formats("r8 rgba32f"),
    needs=needs_of,
    group="{target.kind}.{format.model.suffix}",
)
def each_level(rig: Rig, direction: str, target: Target, format: Format) -> None:
    """Each mip level gives an image of its own size and contents, if the driver shares it at all.
    The other levels and faces stay as they were."""
    _check_levels(rig, direction, target, format, _SIZE, _WHOLE_CHAIN)


@family.case("mipmap.{direction}.base_level", direction=CHECKS, needs=[compiler()], group="2d.f")
def base_level(rig: Rig, direction: str) -> None:
    """Levels keep their numbers when the base level is above 0, and level 0 is not defined."""
    _check_levels(rig, direction, TEXTURE_2D, FORMATS["rgba8"], (45, 26), range(2, 4))


@family.case("other_faces.{target}", target=FACES, needs=[compiler()], group="2d.f")
def other_faces(rig: Rig, target: Target) -> None:
    """Writing one face of a cube map leaves the other five as they were."""
    _check_levels(rig, "write", target, FORMATS["rgba8"], _SIZE, range(1))
