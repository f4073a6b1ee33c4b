"""Events that are linked to GL and EGL fences, and what the emulation's events answer."""

import ctypes
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

import numpy as np

from clcheck import CL, GL, Entry, Made
from clcheck_soft_sharing.answers import answer, handles_at, require
from clcheck_soft_sharing.bindings import binding, call_by_name
from clcheck_soft_sharing.layer import Layer
from clcheck_soft_sharing.share_group import threads

_GL_FENCE, _EGL_FENCE = CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR, CL.COMMAND_EGL_FENCE_SYNC_OBJECT_KHR
_FENCES = {_GL_FENCE, _EGL_FENCE}
# The commands that may wait for fences, and for which.
_CONSUMERS = {
    "clEnqueueAcquireGLObjects": _FENCES,
    "clEnqueueReleaseGLObjects": {_EGL_FENCE},
    "clEnqueueAcquireEGLObjectsKHR": {_EGL_FENCE},
    "clEnqueueReleaseEGLObjectsKHR": {_EGL_FENCE},
}
_EGL_SYNC_TYPE, _EGL_SYNC_FENCE, _EGL_SYNC_STATUS, _EGL_UNSIGNALED = 0x30F7, 0x30F9, 0x30F1, 0x30F3
_POLL_SECONDS = 0.0005
_HOUR = 3600 * 10**9  # in nanoseconds
_SECONDS_TO_START_WAITING = 0.002


def install(layer: Layer) -> None:
    """Provide the two creators, and wrap the calls that treat their events specially."""
    command_types = layer.command_types

    @layer.wraps("clCreateEventFromGLsyncKHR")
    def from_gl(_: Entry, context: int, sync: int) -> Made:
        group = layer.group_of(context)
        require(group.run(lambda: GL.glIsSync(_as_sync(sync))), CL.INVALID_GL_OBJECT)
        return _linked_event(layer, context, _GL_FENCE, partial(_await_gl_fence, sync))

    @layer.wraps("clCreateEventFromEGLSyncKHR")
    def from_egl(_: Entry, context: int, sync: int, display: int) -> Made:
        layer.group_of(context)
        kind = _ask_egl(display, sync, _EGL_SYNC_TYPE)
        require(kind == _EGL_SYNC_FENCE, CL.INVALID_EGL_OBJECT_KHR)
        return _linked_event(layer, context, _EGL_FENCE, partial(_await_egl_fence, display, sync))

    @layer.wraps("clGetEventInfo")
    def info(inner: Entry, event: int, name: int, *out: int) -> Any:
        if event in command_types.records:
            if name == CL.EVENT_COMMAND_TYPE:
                return answer(np.uint32(command_types.records[event]), *out)
            if name == CL.EVENT_REFERENCE_COUNT:
                return answer(np.uint32(command_types.references[event]), *out)
        return inner(event, name, *out)

    def refuse(kinds: set[int], events: list[int]) -> None:
        require(kinds.isdisjoint(map(command_types.records.get, events)), CL.INVALID_EVENT)

    @layer.wraps("clSetUserEventStatus")
    def set_status(inner: Entry, event: int, status: int) -> Any:
        refuse(_FENCES, [event])
        return inner(event, status)

    def enqueue(refused: set[int], inner: Entry, *arguments: int) -> Any:
        count, events = arguments[-3:-1]
        if events and command_types.records:
            refuse(refused, handles_at(events, count))
        return inner(*arguments)

    for name, signature in layer.api.signatures.items():
        if name.startswith("clEnqueue") and signature.names[-2:] == ("event_wait_list", "event"):
            layer.wraps(name)(partial(enqueue, _FENCES - _CONSUMERS.get(name, set())))


def _linked_event(layer: Layer, context: int, kind: int, await_fence: Callable[[], bool]) -> Made:
    """A user event that a thread completes. `await_fence` is false if the fence is gone."""
    group, event = layer.group_of(context), layer.make("clCreateUserEvent", context)
    layer.command_types.add(event, kind)
    about_to_wait = threading.Event()

    def watch() -> None:
        try:
            with group.current():
                about_to_wait.set()
                if not await_fence():  # llvmpipe's glFinish waits for every context's draws
                    GL.glFinish()
        finally:
            about_to_wait.set()
            group.let_go()
            layer.driver.clSetUserEventStatus(event, CL.COMPLETE)
            layer.driver.clReleaseEvent(event)

    group.hold()
    layer.call.clRetainEvent(event)
    watcher: Future[None] = threads.submit(watch)
    # A blocked wait is the only reference that GL lets us place on a sync object.
    about_to_wait.wait()
    if wait([watcher], _SECONDS_TO_START_WAITING).done:
        watcher.result()
    return Made(event, CL.SUCCESS)


def _await_gl_fence(sync: int) -> bool:
    try:
        while GL.glClientWaitSync(_as_sync(sync), 0, _HOUR) == GL.GL_TIMEOUT_EXPIRED:
            pass
    except GL.GLError:
        return False
    return True


def _await_egl_fence(display: int, sync: int) -> bool:
    # Polled: Mesa frees a sync object that is destroyed during a wait, and then writes to it.
    while (status := _ask_egl(display, sync, _EGL_SYNC_STATUS)) == _EGL_UNSIGNALED:
        time.sleep(_POLL_SECONDS)
    return bool(status)


def _ask_egl(display: int, sync: int, name: int) -> int:
    """An attribute of a sync object, or 0 if the display has no such object."""
    value = ctypes.c_int32()
    if binding().display_property == CL.EGL_DISPLAY_KHR:
        call_by_name("eglGetSyncAttribKHR", display, sync, name, ctypes.byref(value))
    return value.value


def _as_sync(address: int) -> Any:
    return ctypes.cast(address, GL.GLsync)
