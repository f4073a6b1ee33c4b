"""The ways in which applications hand images back and forth."""

from collections.abc import Callable

import numpy as np

from clcheck import (
    CL,
    GL,
    Family,
    Rig,
    Skip,
    compiler,
    expect_code,
    expect_equal,
    opengl,
    opengl_es,
    predicate,
)
from clcheck.kit.images import Allowed, random_codes
from clcheck.kit.types import newest_c_std
from clcheck_gl_images.checks import (
    CHECKS,
    check_read,
    check_write,
    inner_region,
    random_values,
    small,
)
from clcheck_gl_images.es import gl_lacks
from clcheck_gl_images.formats import Format, formats
from clcheck_gl_images.programs import source
from clcheck_gl_images.raw import enum
from clcheck_gl_images.sharing import SHARES_IMAGES, Image, acquired, needs_of, share_buffer
from clcheck_gl_images.surfaces import Buffer, Surface, Texture, filled
from clcheck_gl_images.targets import DISTINCT_TARGETS, RENDERBUFFER, TEXTURE_2D, Target
from clcheck_gl_images.verify import (
    expect_contents,
    expect_patched,
    expect_read,
    expect_untouched,
    expect_written,
    stored,
)

family = Family(
    "gl_images.usage", SHARES_IMAGES, section="API#acquiring-shared-opencl-opengl-memory-objects"
)

_Body = Callable[[Rig, Target], None]

_RGBA8, _RGBA32UI = formats("rgba8 rgba32ui")
_IN_PLACE = predicate(
    "read_write images",
    lambda device: device.c_version[0] == 2 or "__opencl_c_read_write_images" in device.c_features,
)


def _surface(rig: Rig, target: Target = TEXTURE_2D, format: Format = _RGBA8) -> Surface:
    return filled(rig, target, format, small(target))


def _for_each_target(name: str, direction: str = "write") -> Callable[[_Body], _Body]:
    return family.case(
        f"{name}.{{target}}",
        target=DISTINCT_TARGETS,
        needs=lambda target: needs_of(target, _RGBA8, direction),
        group="{target.kind}.f",
    )


@_for_each_target("read_only", "read")
def read_only(rig: Rig, target: Target) -> None:
    """Sharing and reading an image, whatever its flags, leaves GL's contents as they were."""
    surface = _surface(rig, target)
    for flags in (CL.MEM_READ_ONLY, CL.MEM_READ_WRITE):
        image = Image(surface, flags)
        with acquired(rig.shared, image.handle):
            expect_read(surface, image.read())
        rig.call.release(image.handle)
        expect_untouched(surface)


@_for_each_target("read_write")
def read_write(rig: Rig, target: Target) -> None:
    """Within one acquire, kernels read a read-write image, write it, and read what they wrote."""
    surface = _surface(rig, target)
    image, codes = Image(surface), random_codes(_RGBA8.model, rig.rng, len(surface.codes))
    values = (codes / 255).astype(np.float32)
    with acquired(rig.shared, image.handle):
        expect_read(surface, image.read())
        image.write(values)
        expect_read(surface, image.read(), codes)
    expect_written(surface, values)


@_for_each_target("partial_write")
def partial_write(rig: Rig, target: Target) -> None:
    """Texels and layers that no kernel wrote keep their contents, in a write-only image too."""
    for name in ("WRITE_ONLY", "READ_WRITE"):
        with rig.subcase(f"CL_MEM_{name}"):
            surface = _surface(rig, target)
            image = Image(surface, getattr(CL, f"MEM_{name}"))
            origin, region = inner_region(surface.size)
            values = random_values(surface, region)
            with acquired(rig.shared, image.handle):
                image.write(values, origin, region)
            expect_patched(surface, stored(surface, values), origin, region)


@_for_each_target("changed_between_acquires")
def changed_between_acquires(rig: Rig, target: Target) -> None:
    """Each acquire shows what GL has changed since the last, and each release what CL has."""
    surface = _surface(rig, target)
    reader, both = Image(surface, CL.MEM_READ_ONLY), Image(_surface(rig, target))
    for turn in range(1, 4):
        with rig.subcase(f"acquire {turn}"):
            surface.fill()
            both.surface.fill()
            values = random_values(both.surface)
            with acquired(rig.shared, reader.handle, both.handle):
                expect_read(surface, reader.read())
                expect_read(both.surface, both.read())
                both.write(values)
            expect_written(both.surface, values)


@_for_each_target("another_is_bound")
def another_is_bound(rig: Rig, target: Target) -> None:
    """The object that is named is shared, not the one that is bound, which stays bound."""
    surface = _surface(rig, target)
    binding = "RENDERBUFFER" if target is RENDERBUFFER else "TEXTURE"
    query = target.binding.replace(binding, f"{binding}_BINDING")
    other = filled(rig, target, _RGBA32UI, target.fit((8, 4, 2)))
    image, values = Image(surface), random_values(surface)
    with acquired(rig.shared, image.handle):
        expect_read(surface, image.read())
        image.write(values)
    expect_equal(int(GL.glGetIntegerv(enum(query))), other.name, f"GL_{query}")
    expect_written(surface, values)
    expect_untouched(other)


@family.case("several_objects", needs=[compiler()])
def several_objects(rig: Rig) -> None:
    """One acquire takes images of many targets and a buffer; they may be released one by one."""
    flat = [each for each in DISTINCT_TARGETS if each.kind is TEXTURE_2D.kind]
    targets = [each for each in flat if not gl_lacks(rig.device, each)]
    images = [
        Image(_surface(rig, each, format)) for each in targets for format in (_RGBA8, _RGBA32UI)
    ]
    before, after = rig.random("uint", (2, 99))
    buffer, context = Buffer(rig, before), rig.shared
    handles = [each.handle for each in images]
    handles.insert(3, shared_buffer := share_buffer(context, buffer))
    for together in (True, False):
        for image in images:
            image.surface.fill()
        buffer.upload(before)
        values = [random_values(image.surface) for image in images]
        GL.glFinish()
        rig.call.enqueue("clEnqueueAcquireGLObjects", context.queue, len(handles), handles)
        expect_equal(context.read(shared_buffer, before), before, "the buffer, read by CL")
        context.write(shared_buffer, after)
        for image, new in zip(images, values, strict=True):
            expect_read(image.surface, image.read())
            image.write(new)
        for some in [handles] if together else [[each] for each in reversed(handles)]:
            rig.call.enqueue("clEnqueueReleaseGLObjects", context.queue, len(some), some)
        context.finish()
        expect_equal(buffer.download(~after), after, "the buffer, read back by GL")
        for image, new in zip(images, values, strict=True):
            expect_written(image.surface, new)


@family.case("several_queues", needs=[compiler()], group="2d.f")
def several_queues(rig: Rig) -> None:
    """An acquire holds for the whole context: other queues may use the image and release it."""
    surface, context = _surface(rig), rig.shared
    image, values = Image(surface), random_values(surface)
    acquirer, reader, writer, releaser = (context.new_queue() for _ in range(4))
    GL.glFinish()
    context.wait(rig.call.enqueue("clEnqueueAcquireGLObjects", acquirer, 1, [image.handle]))
    expect_read(surface, image.read(reader))
    image.write(values, queue=writer)
    context.finish(writer)
    context.wait(rig.call.enqueue("clEnqueueReleaseGLObjects", releaser, 1, [image.handle]))
    expect_written(surface, values)


@family.case("contexts.same_gl_context", needs=[compiler()], group="2d.f")
def contexts_of_one_gl(rig: Rig) -> None:
    """Two CL contexts share one texture in turn, and each sees what the other wrote."""
    surface = _surface(rig)
    first, second = Image(surface), Image(surface, context=rig.new_context(rig.gl))
    for writer, reader in ((first, second), (second, first)):
        codes = random_codes(_RGBA8.model, rig.rng, len(surface.codes))
        with acquired(writer.context, writer.handle):
            writer.write((codes / 255).astype(np.float32))
        with acquired(reader.context, reader.handle):
            expect_read(surface, reader.read(), codes)


@family.case("contexts.same_share_group", needs=[compiler()], group="2d.f")
def share_group(rig: Rig) -> None:
    """A texture may be shared that another GL context of the share group made."""
    _ = rig.shared
    surface = filled(rig, TEXTURE_2D, _RGBA8, small(TEXTURE_2D), rig.new_gl(share=rig.gl))
    GL.glFinish()
    rig.gl.make_current()
    check_read(surface)
    check_write(surface)


@family.case("contexts.separate_share_groups", needs=[compiler()], group="2d.f")
def separate_groups(rig: Rig) -> None:
    """Pairs of GL and CL contexts live side by side, although their textures have equal names."""
    pairs = []
    for width in (9, 14):
        gl = rig.new_gl()
        pairs.append((gl, rig.new_context(gl), filled(rig, TEXTURE_2D, _RGBA8, (width, 5), gl)))
        GL.glFinish()
    for check in (check_read, check_write):
        for gl, context, surface in pairs:
            gl.make_current()
            check(surface, context)


@family.case("in_place", needs=[compiler(), _IN_PLACE])
def in_place(rig: Rig) -> None:
    """One kernel reads and writes a shared image through a read_write argument."""
    surface, context = _surface(rig, format=_RGBA32UI), rig.shared
    image = Image(surface)
    if image.cl_format not in context.image_formats(
        CL.MEM_OBJECT_IMAGE2D, CL.MEM_KERNEL_READ_AND_WRITE
    ):
        raise Skip("needs CL_RGBA / CL_UNSIGNED_INT32 as a read_write image")
    program = context.build(source("kernels/in_place.cl"), newest_c_std(rig.device))
    with acquired(context, image.handle):
        context.launch(context.kernel(program, "invert", image.handle), surface.size)
    expect_contents(surface, Allowed.exactly(~surface.codes))


@family.case(
    "immutable_storage.{direction}",
    direction=CHECKS,
    needs=[compiler(), opengl("3.3", "GL_ARB_texture_storage", es=opengl_es())],
    group="2d.f",
)
def immutable_storage(rig: Rig, direction: str) -> None:
    """A texture of glTexStorage2D is shared like one of glTexImage2D."""
    surface = Texture(rig, TEXTURE_2D, _RGBA8, small(TEXTURE_2D), rig.gl_object("Texture"))
    GL.glBindTexture(GL.GL_TEXTURE_2D, surface.name)
    GL.glTexStorage2D(GL.GL_TEXTURE_2D, 3, GL.GL_RGBA8, *surface.size)
    surface.fill()
    CHECKS[direction](surface)


@family.case(
    "cleared.{target}", target=(TEXTURE_2D, RENDERBUFFER), needs=[compiler()], group="2d.f"
)
def cleared(rig: Rig, target: Target) -> None:
    """CL sees a clear, which a GPU may only have noted down, and the clear does not come back
    over what CL then writes."""
    surface = filled(rig, target, _RGBA8, (128, 64))
    image = Image(surface)
    for colour in ((0, 0, 0, 0), (255, 255, 255, 255), (51, 102, 204, 153)):
        with rig.subcase(f"cleared to {colour}"):
            with surface.attached():
                GL.glClearBufferfv(GL.GL_COLOR, 0, np.array(colour, np.float32) / 255)
            surface.codes = np.full_like(surface.codes, colour)
            origin, region = (40, 20), (30, 9)
            values = random_values(surface, region)
            with acquired(rig.shared, image.handle):
                expect_read(surface, image.read())
                image.write(values, origin, region)
            expect_patched(surface, stored(surface, values), origin, region)


@family.case("no_objects.{verb}", verb=("acquire", "release"))
def no_objects(rig: Rig, verb: str) -> None:
    """Acquiring or releasing a NULL list of no objects succeeds."""
    function = getattr(rig.raw, f"clEnqueue{verb.title()}GLObjects")
    expect_code(function(rig.shared.queue, 0, None, 0, None, None), CL.SUCCESS)
