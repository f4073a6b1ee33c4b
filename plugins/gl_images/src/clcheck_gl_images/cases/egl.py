"""cl_khr_egl_image: images of EGL that were made from GL's textures and renderbuffers."""

from functools import partial

from clcheck import CL, Family, Harm, Rig, compiler, expect_code, expect_equal, gl_sharing, name_of
from clcheck.kit.errors import warn_only
from clcheck_gl_images.checks import CHECKS, inner_region, random_values, small
from clcheck_gl_images.egl_images import (
    READ,
    SHARES_EGL_IMAGES,
    WRITE,
    EGLImage,
    Source,
    acquired_from_egl,
)
from clcheck_gl_images.formats import FORMATS, Format, formats
from clcheck_gl_images.sharing import needs_of
from clcheck_gl_images.surfaces import Surface, filled, texture
from clcheck_gl_images.targets import RENDERBUFFER, TARGETS, TEXTURE_2D, Target, size_text
from clcheck_gl_images.verify import (
    expect_patched,
    expect_read,
    expect_untouched,
    expect_written,
    stored,
)

family = Family(
    "gl_images.egl", [*SHARES_EGL_IMAGES, compiler()], section="API#clCreateFromEGLImageKHR"
)

_RGBA8 = FORMATS["rgba8"]
_FORMATS = formats("r8 rg8 rgba8 r16 rgba16f rgba32f rgba8ui srgb8_alpha8 rgb10_a2")
_SIZES = ((1, 1), (31, 17), (64, 32))
_LIFETIME = "API#_lifetime_of_shared_eglimage_objects"
_ACQUIRING = "API#clEnqueueAcquireEGLObjectsKHR"


def _surface(rig: Rig, target: Target = TEXTURE_2D) -> Surface:
    return filled(rig, target, _RGBA8, small(target))


def _expect_readable(image: EGLImage) -> None:
    with acquired_from_egl(image):
        expect_read(image.surface, image.read())


def _check(direction: str, surface: Surface) -> None:
    if direction == "read":
        _expect_readable(EGLImage(Source(surface), READ))
        expect_untouched(surface)
        return
    image, values = EGLImage(Source(surface), WRITE), random_values(surface)
    with acquired_from_egl(image):
        image.write(values)
    expect_written(surface, values)


@family.case(
    "{direction}.{target}.{format}",
    direction=CHECKS,
    target=(TEXTURE_2D, RENDERBUFFER),
    format=_FORMATS,
    needs=needs_of,
    group="2d.{format.model.suffix}",
    cell=("gl_images: EGL images", "{format}", "{direction} {target}"),
)
def transfers(rig: Rig, direction: str, target: Target, format: Format) -> None:
    """The CL image has the size of the EGL image. A kernel reads what GL uploaded, and GL reads
    back what a kernel wrote, if the driver takes the format and the flags."""
    for size in _SIZES:
        with rig.subcase(size_text(size)):
            _check(direction, filled(rig, target, format, size))


@family.case("part.{direction}.{part}", direction=CHECKS, part=("face", "level"), group="2d.f")
def part_of_a_texture(rig: Rig, direction: str, part: str) -> None:
    """An EGL image of one face or one mip level gives that alone, and the others stay."""
    target, level = (TARGETS["cube_neg_y"], 0) if part == "face" else (TEXTURE_2D, 1)
    levels = range(1 if part == "face" else 5)
    surfaces = texture(rig, target, _RGBA8, small(target), levels)
    for each in surfaces:
        each.fill()
    shared = next(each for each in surfaces if each.target is target and each.level == level)
    _check(direction, shared)
    for other in (each for each in surfaces if each is not shared):
        expect_untouched(other)


@family.case("changed_between_acquires", group="2d.f", section=_ACQUIRING)
def changed_between_acquires(rig: Rig) -> None:
    """One acquire takes several images, and shows what GL has changed in each since the last."""
    images = [EGLImage(Source(_surface(rig, each)), READ) for each in (TEXTURE_2D, RENDERBUFFER)]
    for turn in range(1, 4):
        with rig.subcase(f"acquire {turn}"):
            for image in images:
                image.surface.fill()
            with acquired_from_egl(*images):
                for image in images:
                    expect_read(image.surface, image.read())


@family.case("partial_write", group="2d.f", section=_ACQUIRING)
def partial_write(rig: Rig) -> None:
    """Texels that no kernel wrote keep their contents."""
    image = EGLImage(Source(surface := _surface(rig)), WRITE)
    origin, region = inner_region(surface.size)
    values = random_values(surface, region)
    with acquired_from_egl(image):
        image.write(values, origin, region)
    expect_patched(surface, stored(surface, values), origin, region)


@family.case("other_queue", group="2d.f", section=_ACQUIRING)
def other_queue(rig: Rig) -> None:
    """An acquire holds for every queue of the context."""
    image = EGLImage(Source(_surface(rig)), READ)
    with acquired_from_egl(image):
        rig.cl.finish()
        expect_read(image.surface, image.read(rig.cl.new_queue()))


@family.case("shared_context", needs=[gl_sharing(es=True)], group="2d.f")
def shared_context(rig: Rig) -> None:
    """A context that shares with GL takes EGL images too."""
    _expect_readable(EGLImage(Source(_surface(rig)), READ, rig.shared))


@family.case("host_read")
def host_read(rig: Rig) -> None:
    """Without CL_MEM_HOST_NO_ACCESS, if the driver allows that, the host reads the image."""
    image = EGLImage(Source(surface := _surface(rig)), CL.MEM_READ_ONLY)
    codes = surface.codes[:, [2, 1, 0, 3]] if image.cl_format[0] == CL.BGRA else surface.codes
    with acquired_from_egl(image):
        expect_equal(rig.cl.read_image(image.handle, surface.codes, surface.size), codes, "texels")


@family.case("outlives.egl_image", group="2d.f", section=_LIFETIME)
def outlives_the_egl_image(rig: Rig) -> None:
    """The CL image is a sibling of the texture, and stays one after the EGL image is destroyed."""
    image = EGLImage(Source(_surface(rig)), READ)
    image.source.destroy()
    image.surface.fill()
    _expect_readable(image)


@family.case("outlives.egl_image_and_texture", group="2d.f", section=_LIFETIME)
def outlives_the_texture(rig: Rig) -> None:
    """The CL image keeps its contents when it is the last sibling."""
    with rig.call.scope():
        image = EGLImage(Source(_surface(rig)), READ)
        rig.call.clRetainMemObject(image.handle)
    image.handle = rig.call.own(int(image.handle), "MemObject")
    _surface(rig)  # which may be given the storage, if that was freed
    _expect_readable(image)


@family.case("memory_info", harm=Harm.QUERY, section="API#clGetMemObjectInfo")
def memory_info(rig: Rig) -> None:
    """The CL image is a 2D image of its context. It should have the flags that it was made with."""
    ask = partial(rig.call.info, "clGetMemObjectInfo", EGLImage(Source(_surface(rig)), READ).handle)
    with warn_only(rig, "the query is not defined for an EGL image"):
        expect_equal(ask(CL.MEM_FLAGS).number, READ, "CL_MEM_FLAGS")
    for name, expected in ((CL.MEM_TYPE, CL.MEM_OBJECT_IMAGE2D), (CL.MEM_CONTEXT, rig.cl.handle)):
        with rig.subcase(name_of(name)):
            expect_equal(ask(name).number, expected)


@family.case("no_objects.{verb}", verb=("acquire", "release"), section=_ACQUIRING)
def no_objects(rig: Rig, verb: str) -> None:
    """Acquiring or releasing a NULL list of no objects succeeds."""
    function = getattr(rig.raw, f"clEnqueue{verb.title()}EGLObjectsKHR")
    expect_code(function(rig.cl.queue, 0, None, 0, None, None), CL.SUCCESS)
