"""cl_khr_egl_image. The image is bound to a renderbuffer, in a share group of its own."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from clcheck import CL, GL, Array, Entry, Made
from clcheck_soft_sharing.answers import Refusal, handles_at, require
from clcheck_soft_sharing.bindings import binding, call_by_name
from clcheck_soft_sharing.drawing import copying
from clcheck_soft_sharing.formats import Format, formats, gl
from clcheck_soft_sharing.layer import Layer
from clcheck_soft_sharing.objects import ACCESS_FLAGS, share
from clcheck_soft_sharing.reading import bound, temporary
from clcheck_soft_sharing.share_group import ShareGroup
from clcheck_soft_sharing.stores import Store, temporary_store

_EGL_EXTENSIONS = 0x3055
_SUFFIXES = {
    "UNSIGNED_NORMALIZED": "",
    "SIGNED_NORMALIZED": "_SNORM",
    "FLOAT": "F",
    "INT": "I",
    "UNSIGNED_INT": "UI",
}
_SPELLINGS = {"SRGBA8": "SRGB8_ALPHA8", "RGBA10": "RGB10_A2"}
_HOST_FLAGS = (0, CL.MEM_HOST_WRITE_ONLY, CL.MEM_HOST_READ_ONLY, CL.MEM_HOST_NO_ACCESS)
_FLAGS = {access | host for access in ACCESS_FLAGS for host in _HOST_FLAGS}


def install(layer: Layer) -> None:
    """Provide clCreateFromEGLImageKHR."""

    @layer.wraps("clCreateFromEGLImageKHR")
    def create(
        _: Entry, context: int, display: int, image: int, flags: int, properties: int
    ) -> Made:
        require(context, CL.INVALID_CONTEXT)
        require(flags in _FLAGS, CL.INVALID_VALUE)
        require(not properties or handles_at(properties, 1) == [0], CL.INVALID_VALUE)
        require(display and binding().display_property == CL.EGL_DISPLAY_KHR, CL.INVALID_VALUE)
        with _refusing(CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR, CL.INVALID_VALUE):
            group = ShareGroup(display, 0)
        try:
            require(_is_image(display, image), CL.INVALID_EGL_OBJECT_KHR)
            with _refusing(CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, CL.IMAGE_FORMAT_NOT_SUPPORTED):
                found = group.run(partial(_sibling, image))
                # The copies are host commands, so the driver is not told of the host's flags.
                made = share(layer, context, flags & ~sum(_HOST_FLAGS), group, found, "EGL")
        finally:
            group.let_go()
        layer.objects.records[made.handle].host_flags = flags & sum(_HOST_FLAGS)
        return made


@dataclass(frozen=True, kw_only=True)
class SiblingStore(Store):
    """A renderbuffer with an EGL image's storage.

    It is copied and drawn to. Mesa's blits, and its textures, forget which face the image is of.
    """

    format: Format

    def read(self, data: Array) -> None:
        with temporary_store(self.format, self.size) as twin:
            with _attached(self.name), bound("Texture", twin.target, twin.name):
                GL.glCopyTexSubImage2D(twin.target, 0, 0, 0, 0, 0, *self.size)
            twin.read(data)

    def write(self, data: Array) -> None:
        with temporary_store(self.format, self.size) as twin, copying(self.format, "2D") as draw:
            twin.write(data)
            with _attached(self.name), bound("Texture", twin.target, twin.name):
                draw(self.size, 0, 0)


def _is_image(display: int, image: int) -> bool:
    """EGL has no such query, and GL may follow any pointer. Mesa checks what it exports."""
    listed = call_by_name("eglQueryString", display, _EGL_EXTENSIONS, returns=ctypes.c_char_p)
    if b"EGL_MESA_drm_image" in listed.split():
        return bool(call_by_name("eglExportDRMImageMESA", display, image, None, None, None))
    return bool(image)


def _sibling(image: int) -> Store:
    """It keeps the image's storage alive, and goes with the group."""
    target, name = GL.GL_RENDERBUFFER, int(GL.glGenRenderbuffers(1))
    with bound("Renderbuffer", target, name):
        call_by_name("glEGLImageTargetRenderbufferStorageOES", target, image, returns=None)
        require(not GL.glGetError(), CL.IMAGE_FORMAT_NOT_SUPPORTED)
        sides = (GL.GL_RENDERBUFFER_WIDTH, GL.GL_RENDERBUFFER_HEIGHT)
        size = tuple(int(GL.glGetRenderbufferParameteriv(target, side)) for side in sides)
    with _attached(name):
        format = _attached_format()
    return SiblingStore(
        name=name, gl_type=0, cl_type=CL.MEM_OBJECT_IMAGE2D, size=size, format=format
    )


def _attached_format() -> Format:
    """By its channels, since a sibling's internal format may be unsized."""

    def ask(name: str) -> int:
        where, value = (GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0), ctypes.c_int32()
        GL.glGetFramebufferAttachmentParameteriv(
            *where, gl(f"FRAMEBUFFER_ATTACHMENT_{name}"), value
        )
        return value.value

    bits = {each[0]: ask(f"{each}_SIZE") for each in ("RED", "GREEN", "BLUE", "ALPHA")}
    suffix = {gl(kind): suffix for kind, suffix in _SUFFIXES.items()}.get(ask("COMPONENT_TYPE"))
    name = f"{''.join(channel for channel in bits if bits[channel])}{bits['R']}{suffix}"
    if ask("COLOR_ENCODING") == GL.GL_SRGB:
        name = f"S{name}"
    format = formats().get(getattr(GL, f"GL_{_SPELLINGS.get(name, name)}", 0))
    if format is None:
        raise Refusal(CL.IMAGE_FORMAT_NOT_SUPPORTED)
    return format


@contextmanager
def _attached(renderbuffer: int) -> Iterator[None]:
    with temporary("Framebuffer") as framebuffer:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        where = (GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0)
        GL.glFramebufferRenderbuffer(*where, GL.GL_RENDERBUFFER, renderbuffer)
        yield


@contextmanager
def _refusing(gl_code: int, egl_code: int) -> Iterator[None]:
    """This extension has other codes for the same causes."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(egl_code if refusal.code == gl_code else refusal.code) from None
