"""Events that are linked to GL fences, and what the emulation's events say of themselves."""

import ctypes
import threading
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from clcheck import CL, GL, Entry, Made
from clcheck_soft_sharing.answers import answer, handles_at, require
from clcheck_soft_sharing.layer import Layer
from clcheck_soft_sharing.share_group import threads

_FENCE = CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR
_HOUR = 3600 * 10**9  # in nanoseconds
_SECONDS_TO_START_WAITING = 0.002


def install(layer: Layer) -> None:
    """Provide clCreateEventFromGLsyncKHR, and wrap the calls that treat its events specially."""
    command_types = layer.command_types

    @layer.wraps("clCreateEventFromGLsyncKHR")
    def create(_: Entry, context: int, sync: int) -> Made:
        group = layer.group_of(context)
        require(group.run(lambda: GL.glIsSync(_as_sync(sync))), CL.INVALID_GL_OBJECT)
        event = layer.make("clCreateUserEvent", context)
        command_types.add(event, _FENCE)
        about_to_wait = threading.Event()

        def watch() -> None:
            try:
                with group.current():
                    _await_fence(sync, about_to_wait)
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

    @layer.wraps("clGetEventInfo")
    def info(inner: Entry, event: int, name: int, *out: int) -> Any:
        if event in command_types.records:
            if name == CL.EVENT_COMMAND_TYPE:
                return answer(np.uint32(command_types.records[event]), *out)
            if name == CL.EVENT_REFERENCE_COUNT:
                return answer(np.uint32(command_types.references[event]), *out)
        return inner(event, name, *out)

    @layer.wraps("clSetUserEventStatus")
    def set_status(inner: Entry, event: int, status: int) -> Any:
        refuse_fences(layer, [event])
        return inner(event, status)

    enqueues = [
        name
        for name, signature in layer.api.signatures.items()
        if name.startswith("clEnqueue") and signature.names[-2:] == ("event_wait_list", "event")
    ]

    @layer.wraps(*(name for name in enqueues if not name.endswith("GLObjects")))
    def enqueue(inner: Entry, *arguments: int) -> Any:
        count, events = arguments[-3:-1]
        if events and command_types.records:
            refuse_fences(layer, handles_at(events, count))
        return inner(*arguments)


def refuse_fences(layer: Layer, events: list[int]) -> None:
    """Only an acquire may wait for a fence."""
    require(_FENCE not in map(layer.command_types.records.get, events), CL.INVALID_EVENT)


def _await_fence(sync: int, about_to_wait: threading.Event) -> None:
    try:
        about_to_wait.set()
        while GL.glClientWaitSync(_as_sync(sync), 0, _HOUR) == GL.GL_TIMEOUT_EXPIRED:
            pass
    except GL.GLError:  # it was deleted before the wait began
        GL.glFinish()


def _as_sync(address: int) -> Any:
    return ctypes.cast(address, GL.GLsync)
