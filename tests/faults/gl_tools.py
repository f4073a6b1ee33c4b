"""What faults in sharing with GL are made of: fences, and the copies of acquire and release."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Timer

import numpy as np

from clcheck import CL, Api, Array
from faults.tools import ask, format_of, listed, native, words

ACQUIRE, RELEASE = "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects"
SOFT = ["--soft-sharing"]


def is_fence(api, event):
    return ask(api, "Event", event, CL.EVENT_COMMAND_TYPE) == CL.COMMAND_GL_FENCE_SYNC_OBJECT_KHR


def without_fences(api, queue, events):
    """With `api` bound, a `keep` for `filter_wait_list`."""
    return [each for each in events if not is_fence(api, each)]


def be_slow(api, command, seconds, heeds_wait_list=True):
    """A command that has a wait list stays queued for this long, and perhaps waits for no more."""

    @api.wraps(command)
    def enqueue(inner, queue, count, objects, waits, wait_list, event):
        if not (events := words(wait_list, waits)):
            return inner(queue, count, objects, waits, wait_list, event)
        delay = api.clCreateUserEvent(ask(api, "CommandQueue", queue, CL.QUEUE_CONTEXT)).handle
        api.clRetainEvent(delay)

        def end():
            api.clSetUserEventStatus(delay, CL.COMPLETE)
            api.clReleaseEvent(delay)

        Timer(seconds, end).start()
        code = inner(queue, count, objects, *listed([delay, *events * heeds_wait_list]), event)
        api.clReleaseEvent(delay)
        return code


def without_gl_context(function, *arguments):
    """Call from a new thread, where no GL context is current."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments).result()


# Faults in the copies between GL and CL


@dataclass
class Shared:
    """A memory object that was made from a GL object. Buffers and renderbuffers have target 0."""

    api: Api
    handle: int
    flags: int
    target: int
    level: int
    in_gl: Array | None = None  # what GL held at the latest acquire
    in_cl: Array | None = None  # and what CL was given

    @cached_property
    def format(self):
        return format_of(self.api, self.handle)

    @cached_property
    def kind(self):
        return ask(self.api, "MemObject", self.handle, CL.MEM_TYPE)

    @cached_property
    def shape(self):
        """Slices, rows, texels and bytes of a texel; or the bytes of a buffer."""
        if self.kind == CL.MEM_OBJECT_BUFFER:
            return (ask(self.api, "MemObject", self.handle, CL.MEM_SIZE),)
        axes = (CL.IMAGE_ARRAY_SIZE, CL.IMAGE_DEPTH, CL.IMAGE_HEIGHT, CL.IMAGE_WIDTH)
        sizes = [ask(self.api, "Image", self.handle, axis) for axis in axes]
        texel = ask(self.api, "Image", self.handle, CL.IMAGE_ELEMENT_SIZE)
        return (1, 1, *filter(None, sizes), texel)[-4:]

    def edit(self, queue, change):
        """Enqueue `change(data)` on a buffer's or image's bytes. It must not block the caller."""
        data = np.empty(self.shape, np.uint8)
        pending = [partial(change, data)]  # keeps the memory until the last command
        if self.kind == CL.MEM_OBJECT_BUFFER:
            kind, where = "Buffer", (0, *self.shape)
        else:
            kind, where = "Image", ([0, 0, 0], self.shape[2::-1], 0, 0)
        copy = (self.handle, CL.FALSE, *where, data.ctypes.data)
        for command, arguments in (
            (f"Read{kind}", copy),
            ("NativeKernel", (native(lambda _: pending[0]()), None, 0, 0, None, None)),
            (f"Write{kind}", copy),
            ("NativeKernel", (native(lambda _: pending.clear()), None, 0, 0, None, None)),
        ):
            getattr(self.api, f"clEnqueue{command}")(queue, *arguments, 0, None, None)
            self.api.clEnqueueBarrierWithWaitList(queue, 0, None, None)


def shared_objects(api):
    """A function from a handle to its `Shared`, or to None if it was not made from a GL object."""
    objects, beneath = {}, api.copy()

    @api.wraps("clCreateFromGLBuffer", "clCreateFromGLTexture", "clCreateFromGLRenderbuffer")
    def create(inner, context, flags, *gl_object):
        made = inner(context, flags, *gl_object)
        objects[made.handle] = Shared(beneath, made.handle, flags, *(gl_object[:-1] or (0, 0)))
        return made

    return lambda handle: None if beneath.clGetGLObjectInfo(handle, 0, 0) else objects[handle]


def miscopy(api, affected, *, to_cl=None, to_gl=None):
    """Spoil one direction of the copies of each object that is `affected(shared)`.

    `to_cl(data, shared)` changes what an acquire brings, and `to_gl` what a release takes back.
    GL's store is safe from both unless CL has changed the object.
    """
    find = shared_objects(api)

    def chosen(count, memories):
        found = map(find, dict.fromkeys(words(memories, count)))
        return [shared for shared in found if shared and affected(shared)]

    def arrive(shared, data):
        shared.in_gl = data.copy()
        if to_cl:
            to_cl(data, shared)
        shared.in_cl = data.copy()

    def leave(shared, data):
        if np.array_equal(data, shared.in_cl):
            data[:] = shared.in_gl
        elif to_gl and shared.in_gl is not None:
            to_gl(data, shared)

    # A command with no objects is a barrier that has the right command type.
    @api.wraps(ACQUIRE)
    def acquire(inner, queue, count, memories, waits, wait_list, event):
        objects = chosen(count, memories)
        code = inner(queue, count, memories, waits, wait_list, 0 if objects else event)
        if code or not objects:
            return code
        for shared in objects:
            shared.edit(queue, partial(arrive, shared))
        return inner(queue, 0, None, 0, None, event)

    @api.wraps(RELEASE)
    def release(inner, queue, count, memories, waits, wait_list, event):
        objects = chosen(count, memories)
        if objects and not inner(queue, 0, None, waits, wait_list, None):
            for shared in objects:
                shared.edit(queue, partial(leave, shared))
        return inner(queue, count, memories, waits, wait_list, event)
