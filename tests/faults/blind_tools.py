"""What the faults that were written from the specification alone have in common."""

import ctypes
import re
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from clcheck import CL, Api, Array, memory_at

ACQUIRE, RELEASE = "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects"
SOFT = ["--soft-sharing"]
NativeKernel = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_thunks = []  # a driver may call back late, so these are never freed


def words(address, count):
    """A C array of handles or sizes, as a list; NULL is empty."""
    return memory_at(address, np.uintp, count).tolist() if address else []


def listed(handles):
    """The two arguments that pass a list."""
    return len(handles), handles or None


def ask(api, kind, handle, name):
    """The number that `clGet{kind}Info` gives, or None if it refuses."""
    value = ctypes.c_uint64()
    return None if getattr(api, f"clGet{kind}Info")(handle, name, 8, value, None) else value.value


def format_of(api, image):
    """The channel order and type; zeros for what is no image."""
    format = ask(api, "Image", image, CL.IMAGE_FORMAT) or 0
    return format & 0xFFFF_FFFF, format >> 32


def native(function):
    """A function of one pointer, as a native kernel."""
    _thunks.append(NativeKernel(function))
    return _thunks[-1]


# Compiler faults


def redefine(api, name, overloads):
    """Have each source that mentions a built-in reach the overloads of `FAULTY` in its place."""
    faulty = f"faulty_{name}"
    declared = f"inline __attribute__((always_inline, overloadable)) {faulty}"
    prelude = (
        f"#ifndef {faulty}_defined\n#define {faulty}_defined\n"
        '#pragma clang diagnostic push\n#pragma clang diagnostic ignored "-Weverything"\n'
        f"{overloads.replace('FAULTY', declared)}\n#pragma clang diagnostic pop\n"
        f"#undef {name}\n#define {name} {faulty}\n#endif\n#line 1\n"
    ).encode()

    @api.wraps("clCreateProgramWithSource")
    def create(inner, context, count, strings, lengths):
        pieces = words(strings, count)
        if all(pieces):
            sizes = words(lengths, count) or [0] * len(pieces)
            source = b"".join(map(ctypes.string_at, pieces, [size or -1 for size in sizes]))
            if re.search(rb"\b%b\b" % name.encode(), source):
                source = prelude + source.removeprefix(b"\xef\xbb\xbf")
                return inner(context, 1, [source], [len(source)])
        return inner(context, count, strings, lengths)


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
