"""What the queries say of shared objects and contexts, and what the extensions depend on."""

import ctypes

import numpy as np

from clcheck import (
    CL,
    Family,
    Handle,
    Harm,
    Requirement,
    Rig,
    Skip,
    expect,
    expect_equal,
    extension,
)
from clcheck_gl_images.checks import small
from clcheck_gl_images.formats import FORMATS
from clcheck_gl_images.raw import enum
from clcheck_gl_images.sharing import (
    SHARES,
    SHARES_IMAGES,
    Image,
    gl_properties,
    needs_of_target,
    share_buffer,
)
from clcheck_gl_images.surfaces import Buffer, filled, texture
from clcheck_gl_images.targets import RENDERBUFFER, TARGETS, TEXTURE_2D, Target
from clcheck_gl_images.texels import POISON

family = Family("gl_images.queries", smoke=["*"], harm=Harm.QUERY, section="API#clGetGLTextureInfo")

_ACCESS = (CL.MEM_READ_ONLY, CL.MEM_WRITE_ONLY, CL.MEM_READ_WRITE)
_FORMAT, _ELEMENT_SIZE = FORMATS["rgba16ui"], 8
_DEPENDS = {
    "cl_khr_gl_event": ["cl_khr_gl_sharing"],
    "cl_khr_gl_depth_images": ["cl_khr_gl_sharing"],
    "cl_khr_gl_msaa_sharing": ["cl_khr_gl_sharing", "cl_khr_gl_depth_images"],
}
_INT, _SIZE_T, _BIT_FIELD = 4, ctypes.sizeof(ctypes.c_size_t), 8


def _expect_info(rig: Rig, function: str, handle: int, **answers: tuple[int, int]) -> None:
    """Each answer, by its name less `CL_`, is a value and its size in bytes."""
    for name, (value, size) in answers.items():
        with rig.subcase(f"CL_{name}"):
            got, got_size = np.full(1, POISON, f"u{size}"), ctypes.c_size_t()
            getattr(rig.call, function)(handle, getattr(CL, name), size, got, got_size)
            expect_equal(got[0], value)
            expect_equal(got_size.value, size, "the size of the answer")


def _expect_memory(rig: Rig, handle: Handle, mem_type: int, flags: int) -> None:
    _expect_info(
        rig,
        "clGetMemObjectInfo",
        handle,
        MEM_TYPE=(mem_type, _INT),
        MEM_FLAGS=(flags, _BIT_FIELD),
        MEM_CONTEXT=(rig.shared.handle, _SIZE_T),
        MEM_HOST_PTR=(0, _SIZE_T),
        MEM_OFFSET=(0, _SIZE_T),
    )


def _expect_object(rig: Rig, handle: Handle, object_type: int | None, name: int) -> None:
    for wants_type, wants_name in ((True, True), (True, False), (False, True), (False, False)):
        got_type, got_name = np.zeros((2, 1), np.uint32)
        pointers = (got_type if wants_type else None, got_name if wants_name else None)
        rig.call.clGetGLObjectInfo(handle, *pointers)
        if wants_type:
            expect_equal(got_type[0], object_type or 0, "the object's type")
        if wants_name:
            expect_equal(got_name[0], name, "the object's name")


def _needs(target: Target) -> list[Requirement]:
    return [*SHARES_IMAGES, *needs_of_target(target)]


def _image(rig: Rig, target: Target, flags: int = CL.MEM_READ_ONLY) -> Image:
    for kind in ("Texture", "Renderbuffer"):  # so that the name is not the first, nor a buffer's
        rig.gl_object(kind)
    return Image(filled(rig, target, _FORMAT, small(target)), flags)


@family.case(
    "object_info.{target}", target=TARGETS.values(), needs=_needs, section="API#clGetGLObjectInfo"
)
def object_info(rig: Rig, target: Target) -> None:
    """clGetGLObjectInfo gives the type and the name of the GL object; either may be left out."""
    image = _image(rig, target)
    _expect_object(rig, image.handle, target.object_type, image.surface.name)


@family.case(
    "texture_info.{target}",
    target=[each for each in TARGETS.values() if each is not RENDERBUFFER],
    needs=_needs,
)
def texture_info(rig: Rig, target: Target) -> None:
    """clGetGLTextureInfo gives the target and the level that the image was made with."""
    _expect_texture(rig, _image(rig, target))
    if target.mipmapped:
        with rig.subcase("level 2"):
            surfaces = texture(rig, target, _FORMAT, small(target), range(3))
            last = [each for each in surfaces if each.target is target][-1]
            _expect_texture(rig, Image(last, CL.MEM_READ_ONLY))


def _expect_texture(rig: Rig, image: Image) -> None:
    surface = image.surface
    _expect_info(
        rig,
        "clGetGLTextureInfo",
        image.handle,
        GL_TEXTURE_TARGET=(enum(surface.target.gl), _INT),
        GL_MIPMAP_LEVEL=(surface.level, _INT),
    )


@family.case("texture_info.size_alone", needs=SHARES_IMAGES)
def size_alone(rig: Rig) -> None:
    """With no place for the value, clGetGLTextureInfo ignores its size and says what it takes."""
    handle = _image(rig, TEXTURE_2D).handle
    for name in (CL.GL_TEXTURE_TARGET, CL.GL_MIPMAP_LEVEL):
        rig.call.clGetGLTextureInfo(handle, name, 0, None, size := ctypes.c_size_t())
        expect_equal(size.value, _INT, "the size of the answer")


@family.case("one_sample", needs=[*SHARES_IMAGES, extension("cl_khr_gl_msaa_sharing")])
def one_sample(rig: Rig) -> None:
    """CL_GL_NUM_SAMPLES is 1 for a texture that is not multisample."""
    handle = _image(rig, TEXTURE_2D).handle
    _expect_info(rig, "clGetGLTextureInfo", handle, GL_NUM_SAMPLES=(1, _INT))


@family.case(
    "image_info.{target}", target=TARGETS.values(), needs=_needs, section="API#clGetImageInfo"
)
def image_info(rig: Rig, target: Target) -> None:
    """A shared image has the target's type, the flags that it was made with, the size of the GL
    object, and 0 for each axis that it lacks."""
    for flags in _ACCESS:
        image = _image(rig, target, flags)
        _expect_memory(rig, image.handle, target.kind.mem_type, flags)
    sides = dict(zip(target.kind.axes, image.surface.size, strict=True))
    _expect_info(
        rig,
        "clGetImageInfo",
        image.handle,
        IMAGE_ELEMENT_SIZE=(_ELEMENT_SIZE, _SIZE_T),
        IMAGE_WIDTH=(sides.get("width", 0), _SIZE_T),
        IMAGE_HEIGHT=(sides.get("height", 0), _SIZE_T),
        IMAGE_DEPTH=(sides.get("depth", 0), _SIZE_T),
        IMAGE_ARRAY_SIZE=(sides.get("array_size", 0), _SIZE_T),
    )


@family.case("buffer_info", needs=SHARES, section="API#clGetMemObjectInfo")
def buffer_info(rig: Rig) -> None:
    """A shared buffer has the GL buffer's name and size, and the flags that it was made with."""
    for flags in _ACCESS:
        buffer = Buffer(rig, rig.random("uchar", 77))
        handle = share_buffer(rig.shared, buffer, flags)
        _expect_object(rig, handle, CL.GL_OBJECT_BUFFER, buffer.name)
        _expect_memory(rig, handle, CL.MEM_OBJECT_BUFFER, flags)
        _expect_info(rig, "clGetMemObjectInfo", handle, MEM_SIZE=(77, _SIZE_T))


@family.case("context.properties", needs=SHARES, section="API#clGetContextInfo")
def context_properties(rig: Rig) -> None:
    """A shared context gives back the properties that it was made with."""
    got = rig.call.info("clGetContextInfo", rig.shared.handle, CL.CONTEXT_PROPERTIES).array()
    expected = gl_properties(rig)
    expect(
        got.tolist() == expected, f"the properties differ\nexpected {expected}, got {got.tolist()}"
    )


def _devices(rig: Rig, name: int) -> list[int]:
    return [*rig.call.info("clGetGLContextInfoKHR", gl_properties(rig), name).array().tolist()]


@family.case("context.devices", needs=SHARES, section="API#clGetGLContextInfoKHR")
def context_devices(rig: Rig) -> None:
    """The devices that may share with a GL context include the one that does."""
    devices = _devices(rig, CL.DEVICES_FOR_GL_CONTEXT_KHR)
    expect(
        rig.device_id in devices,
        f"the device is not listed\nexpected {rig.device_id} among {devices}",
    )


@family.case("context.current_device", needs=SHARES, section="API#clGetGLContextInfoKHR")
def current_device(rig: Rig) -> None:
    """A GL context has at most one current device, which is among those that may share with it."""
    current = _devices(rig, CL.CURRENT_DEVICE_FOR_GL_CONTEXT_KHR)
    possible = _devices(rig, CL.DEVICES_FOR_GL_CONTEXT_KHR)
    expect(
        len(current) <= 1 and {*current} <= {*possible},
        "the current device is not one of those that may share\n"
        f"expected one of {possible}, got {current}",
    )
    if not current and rig.device.is_gpu:
        rig.warn("the GL context has no current device, although this GPU shares with it")


@family.case(
    "dependencies.{name}", name=_DEPENDS, needs=lambda name: [extension(name)], section="API#{name}"
)
def dependencies(rig: Rig, name: str) -> None:
    """A device that lists a GL extension lists those that it depends on."""
    listed = rig.device.extensions - rig.device.assumed
    if name not in listed:
        raise Skip(f"needs a driver that itself lists {name}")
    missing = [each for each in _DEPENDS[name] if each not in listed]
    expect(not missing, f"{name} is listed without {' and '.join(missing)}")
