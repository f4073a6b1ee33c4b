"""The sync objects of GL and of EGL."""

import ctypes
from functools import cached_property
from typing import Any, Self

from clcheck import (
    GL,
    Context,
    EGLDisplay,
    Failure,
    GLContext,
    Handle,
    Rig,
    Skip,
    device_version,
    extension,
    gl_sharing,
    opengl,
)

SHARES = (gl_sharing(es=True), device_version("1.2"))
# The event of an EGL fence is made in a context that shares with GL.
EGL_FENCES = (extension("cl_khr_egl_event"), gl_sharing(es=True))
GL_EVENT = extension("cl_khr_gl_event")
CL_EVENT = opengl("3.3", "GL_ARB_cl_event")

_EGL_SYNC_FENCE, _EGL_SYNC_STATUS, _EGL_SIGNALED, _EGL_FOREVER = 0x30F9, 0x30F1, 0x30F2, 2**64 - 1


class Sync:
    """A sync object, which is deleted for you. Its methods need a context of its share group."""

    def __init__(self, rig: Rig, address: int, gl: GLContext | None = None) -> None:
        self.address = address
        self.name = ctypes.cast(address, GL.GLsync)
        self._deleted = False
        self._gl = gl or rig.gl
        rig.call.defer(self.delete)

    @classmethod
    def fence(cls, rig: Rig, gl: GLContext | None = None) -> Self:
        """Place a fence in the current context, without flushing."""
        gl = gl or rig.gl  # which may yet have to be made
        name = GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
        return cls(rig, ctypes.cast(name, ctypes.c_void_p).value or 0, gl)

    @classmethod
    def of_release(cls, rig: Rig, event: int) -> "Sync":
        """Link a sync object to the event of a release, with GL_ARB_cl_event."""
        address, error = sync_from_event(rig.shared.handle, event, 0)
        if error or not address:
            raise Failure(
                "glCreateSyncFromCLeventARB: expected a sync object, "
                f"got {address:#x} and the GL error {error:#x}"
            )
        return cls(rig, address)

    def ask(self, name: int) -> int:
        """One of its properties."""
        value = ctypes.c_int32()
        GL.glGetSynciv(self.name, name, 1, ctypes.c_int32(), value)
        return value.value

    def signalled(self) -> bool:
        """Look, without flushing or waiting."""
        return bool(self.ask(GL.GL_SYNC_STATUS) == GL.GL_SIGNALED)

    def wait(self) -> None:
        """Block until it is signalled."""
        flush, second = GL.GL_SYNC_FLUSH_COMMANDS_BIT, 10**9
        while GL.glClientWaitSync(self.name, flush, second) == GL.GL_TIMEOUT_EXPIRED:
            pass

    def event(self, cl: Context) -> Handle:
        """Flush, which is the application's job, and link a CL event to the fence."""
        GL.glFlush()
        event: Handle = cl.call.clCreateEventFromGLsyncKHR(cl.handle, self.address)
        return event

    def delete(self) -> None:
        """Delete it now."""
        if not self._deleted:
            self._deleted = True
            self._destroy()

    def _destroy(self) -> None:
        self._gl.make_current()
        GL.glDeleteSync(self.name)


class EGLSync(Sync):
    """The same of EGL."""

    @classmethod
    def fence(cls, rig: Rig, gl: GLContext | None = None) -> Self:
        return cls.of_type(rig, _EGL_SYNC_FENCE, "EGL_KHR_fence_sync", gl)

    @classmethod
    def of_type(cls, rig: Rig, type: int, extension: str, gl: GLContext | None = None) -> Self:
        """A sync object of the type that an EGL extension brings."""
        display = EGLDisplay(gl or rig.gl, extension)
        if not (address := display.call("eglCreateSyncKHR", type, None, returns=ctypes.c_size_t)):
            raise Skip(f"needs a GL context for which {extension} makes sync objects")
        return cls(rig, address, gl)

    @cached_property
    def display(self) -> EGLDisplay:
        """The display that it belongs to."""
        return EGLDisplay(self._gl)

    def ask(self, name: int) -> int:
        value = ctypes.c_int32()
        if not self.display.call("eglGetSyncAttribKHR", self.address, name, ctypes.byref(value)):
            raise Failure("expected the EGL sync object to remain, but EGL does not know it")
        return value.value

    def signalled(self) -> bool:
        return self.ask(_EGL_SYNC_STATUS) == _EGL_SIGNALED

    def wait(self) -> None:
        GL.glFlush()
        self.display.call("eglClientWaitSyncKHR", self.address, 0, _EGL_FOREVER)

    def event(self, cl: Context) -> Handle:
        GL.glFlush()
        link = cl.call.clCreateEventFromEGLSyncKHR
        event: Handle = link(cl.handle, self.address, self.display.address)
        return event

    def _destroy(self) -> None:
        self.display.call("eglDestroySyncKHR", self.address)


def sync_from_event(context: int, event: int, flags: int) -> tuple[int, int]:
    """Call glCreateSyncFromCLeventARB; return its answer and the GL error, to be judged."""
    from OpenGL.platform import PLATFORM

    pointer: Any = ctypes.c_void_p
    prototype = ctypes.CFUNCTYPE(pointer, pointer, pointer, ctypes.c_uint32)
    create = prototype(PLATFORM.getExtensionProcedure(b"glCreateSyncFromCLeventARB"))
    return create(context, event, flags) or 0, int(GL.glGetError())
