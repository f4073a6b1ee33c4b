"""What faults are made of: wrappers that spoil arguments, answers and kernel source."""

import ctypes
import re
from functools import partial

import numpy as np

from clcheck import CL, memory_at

NATIVE_KERNEL = "clEnqueueNativeKernel"

_WAITS = "waits wait_list event"
_PARAMETERS = {
    "clCreateFromGLTexture": "context flags target level name",
    "clEnqueueCopyBuffer": f"queue source target start to size {_WAITS}",
    "clEnqueueNDRangeKernel": f"queue kernel dimensions offset global_size local_size {_WAITS}",
    "clEnqueueReadImage": f"queue image blocking origin region row_pitch slice_pitch host {_WAITS}",
    "clGetMemObjectInfo": "memory name room value returned",
    NATIVE_KERNEL: f"queue function args size count buffers locations {_WAITS}",
}
_NativeFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_thunks = []  # a driver may call back late, so these are never freed


def words(address, count):
    """A C array of handles or sizes, as a list; NULL is empty."""
    return memory_at(address, np.uintp, count).tolist() if address else []


def listed(handles):
    """The two arguments that pass a list."""
    return len(handles), handles or None


def ask(api, kind, handle, name):
    """The number that `clGet{kind}Info` gives, or 0 if it refuses."""
    value = ctypes.c_uint64()
    return 0 if getattr(api, f"clGet{kind}Info")(handle, name, 8, value, None) else value.value


def format_of(api, image):
    """The channel order and type; zeros for what is no image."""
    format = ask(api, "Image", image, CL.IMAGE_FORMAT)
    return format & 0xFFFF_FFFF, format >> 32


def native(function):
    """A function of one pointer, as a native kernel."""
    _thunks.append(_NativeFunction(function))
    return _thunks[-1]


# Faults in a call


def alter_arguments(api, function, change):
    """`change(call)` sees the arguments by name, and returns those to replace, or None."""

    @api.wraps(function)
    def altered(inner, *arguments):
        call = dict(zip(_PARAMETERS[function].split(), arguments, strict=True))
        return inner(*(call | (change(call) or {})).values())


def alter_answer(api, kind, query, dtype, change):
    """Once `clGet{kind}Info` has answered the query, `change(handle, answer)` edits it in place."""

    @api.wraps(f"clGet{kind}Info")
    def info(inner, handle, name, room, value, returned):
        code = inner(handle, name, room, value, returned)
        if name == query and value and code == CL.SUCCESS:
            change(handle, memory_at(value, dtype, room // np.dtype(dtype).itemsize))
        return code


def filter_wait_list(api, command, keep):
    """The command waits for `keep(queue, events)` alone. A malformed list is left as it is."""

    @api.wraps(command)
    def enqueue(inner, *arguments):
        *head, count, wait_list, event = arguments
        if events := words(wait_list, count):
            count, wait_list = listed(keep(head[0], events))
        return inner(*head, count, wait_list, event)


def replace_native_function(api, choose):
    """If `choose(call)` gives a stand-in, run `stand_in(function, copy of the block)` instead."""

    def change(call):
        if call["function"] and (stand_in := choose(call)):
            return {"function": native(partial(stand_in, _NativeFunction(call["function"])))}
        return None

    alter_arguments(api, NATIVE_KERNEL, change)


# Faults in the compiler


def _source(count, strings, lengths):
    """The text that clCreateProgramWithSource was given; empty if a pointer to it is NULL."""
    pieces = words(strings, count)
    if not all(pieces):
        return b""
    sizes = words(lengths, count) or [0] * len(pieces)
    return b"".join(map(ctypes.string_at, pieces, [size or -1 for size in sizes]))


def miscompile(api, old, new):
    """Compile `new` wherever a source of one string has `old`."""

    @api.wraps("clCreateProgramWithSource")
    def create(inner, context, count, strings, lengths):
        if count == 1 and old in (source := _source(count, strings, lengths)):
            return inner(context, 1, [source.replace(old, new)], None)
        return inner(context, count, strings, lengths)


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
        source = _source(count, strings, lengths)
        if re.search(rb"\b%b\b" % name.encode(), source):
            source = prelude + source.removeprefix(b"\xef\xbb\xbf")
            return inner(context, 1, [source], [len(source)])
        return inner(context, count, strings, lengths)
