"""What the catalogue's faults are made of: `clcheck.testing`'s tools, and a few more."""

import ctypes
from functools import partial

from clcheck import CL
from clcheck.testing import alter_answer as alter_answer
from clcheck.testing import alter_arguments
from clcheck.testing import miscompile as miscompile
from clcheck.testing import redefine as redefine
from clcheck.testing.calls import ask, words

NATIVE_KERNEL = "clEnqueueNativeKernel"

_NativeFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_thunks = []  # a driver may call back late, so these are never freed


def listed(handles):
    """The two arguments that pass a list."""
    return len(handles), handles or None


def format_of(api, image):
    """The channel order and type; zeros for what is no image."""
    format = ask(api, "Image", image, CL.IMAGE_FORMAT)
    return format & 0xFFFF_FFFF, format >> 32


def native(function):
    """A function of one pointer, as a native kernel."""
    _thunks.append(_NativeFunction(function))
    return _thunks[-1]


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
        if call["user_func"] and (stand_in := choose(call)):
            return {"user_func": native(partial(stand_in, _NativeFunction(call["user_func"])))}
        return None

    alter_arguments(api, NATIVE_KERNEL, change)
