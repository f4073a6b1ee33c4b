"""cl_khr_egl_image: the EGLImage of a surface, and its CL image."""

from contextlib import AbstractContextManager
from functools import partial

from clcheck import (
    CL,
    GL,
    CLError,
    Context,
    EGLDisplay,
    Handle,
    Skip,
    device_version,
    expect_code,
    extension,
    images,
    name_of,
)
from clcheck_gl_images.es import on_es
from clcheck_gl_images.formats import cl_names
from clcheck_gl_images.sharing import Image, acquired
from clcheck_gl_images.surfaces import Surface
from clcheck_gl_images.targets import FACES, RENDERBUFFER

# The extension needs no cl_khr_gl_sharing, and so its cases use a plain CL context.
SHARES_EGL_IMAGES = (extension("cl_khr_egl_image"), device_version("1.2"), images(), on_es("3.0"))
READ = CL.MEM_READ_ONLY | CL.MEM_HOST_NO_ACCESS  # the only flags that a driver has to take
WRITE = CL.MEM_WRITE_ONLY | CL.MEM_HOST_NO_ACCESS
FLAGS_REFUSED = (CL.INVALID_VALUE, CL.INVALID_OPERATION)  # the specification gives both

_TEXTURE_2D, _FIRST_FACE, _RENDERBUFFER, _TEXTURE_LEVEL = 0x30B1, 0x30B3, 0x30B9, 0x30BC
_WHY_REFUSED = "the flags may depend on the format, or the display is another driver's"


class Source:
    """The EGLImage of a surface. It is destroyed for you."""

    def __init__(self, surface: Surface) -> None:
        level = (_TEXTURE_LEVEL, surface.level)
        attributes: tuple[int, ...]
        if surface.target is RENDERBUFFER:
            kind, target, attributes = "renderbuffer", _RENDERBUFFER, ()
        elif surface.target.is_face:
            face = FACES.index(surface.target)
            kind, target, attributes = "texture_cubemap", _FIRST_FACE + face, level
        else:
            kind, target, attributes = "texture_2D", _TEXTURE_2D, level
        self.surface = surface
        self.display = EGLDisplay(surface.gl, f"EGL_KHR_gl_{kind}_image")
        self.address = self.display.create_image(target, surface.name, *attributes)
        if not self.address:
            what = f"GL_{surface.format.internal}, {surface.target}, level {surface.level}"
            raise Skip(f"needs an EGL that makes an image of {what}")
        self._is_destroyed = False
        surface.rig.call.defer(self.destroy)
        GL.glFinish()

    def destroy(self) -> None:
        """Destroy it now."""
        if not self._is_destroyed:
            self._is_destroyed = True
            self.display.call("eglDestroyImageKHR", self.address)


class EGLImage(Image):
    """The CL image of an EGLImage. The extension promises no format, so one not offered skips."""

    def __init__(self, source: Source, flags: int, context: Context | None = None) -> None:
        self.source = source
        super().__init__(source.surface, flags, context or source.surface.rig.cl)

    def _create(self, flags: int) -> Handle:
        call, function = self.context.call, "clCreateFromEGLImageKHR"
        create = partial(call.raw.clCreateFromEGLImageKHR, self.context.handle)
        made = create(self.source.display.address, self.source.address, flags, None)
        said = f"GL_{self.surface.format.internal} is refused with {name_of(made.code)}"
        if made.code == CL.IMAGE_FORMAT_NOT_SUPPORTED:
            raise Skip(f"needs an optional mapping: {said}")
        if made.code in FLAGS_REFUSED:
            if flags == READ:
                self.surface.rig.warn(f"{said} ({_WHY_REFUSED})")
            raise Skip(f"needs optional flags for an EGL image: {said}")
        if made.code != CL.SUCCESS:
            raise CLError(function, made.code)
        expect_code(made, CL.SUCCESS, what=function)
        return call.own(made.handle, "MemObject")

    def _check_format(self) -> None:
        format = self.surface.format
        if self.cl_format not in format.cl:
            got = cl_names(self.cl_format)
            raise Skip(f"needs the mapping of GL's table: GL_{format.internal} is {got}")
        super()._check_format()


def acquired_from_egl(*shared: EGLImage) -> AbstractContextManager[None]:
    """The portable hand-over."""
    return acquired(shared[0].context, *(each.handle for each in shared), kind="EGLObjectsKHR")
