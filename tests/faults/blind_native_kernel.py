"""Faults in native kernels, written from the specification alone."""

import ctypes
from functools import partial

from clcheck import CL
from faults import fault
from faults.tools import NATIVE_KERNEL, alter_arguments, ask, replace_native_function, words


@fault("native_kernel.args.sizes")
def arguments_copied_in_words(api):
    """The argument block is copied in 4-byte words: the 1 to 3 bytes left over arrive as 0."""

    def cut(size, function, copy):
        ctypes.memset(copy + (size & ~3), 0, size & 3)
        function(copy)

    replace_native_function(api, lambda call: call["cb_args"] & 3 and partial(cut, call["cb_args"]))


@fault("native_kernel.args.copied_at_enqueue")
def large_arguments_not_copied(api):
    """A block of more than 4 KiB that holds no buffer is not copied: the function gets it as is."""

    def choose(call):
        buffers = words(call["mem_list"], call["num_mem_objects"])
        return (
            call["cb_args"] > 4096 and not buffers and (lambda function, _: function(call["args"]))
        )

    replace_native_function(api, choose)


@fault("native_kernel.copy.use_host_ptr")
def host_pointer_writes_lost(api):
    """What the function writes to a CL_MEM_USE_HOST_PTR buffer goes to a copy that is dropped."""

    def undo(stores, function, copy):
        before = [ctypes.string_at(*store) for store in stores]
        function(copy)
        for (address, size), data in zip(stores, before, strict=True):
            ctypes.memmove(address, data, size)

    def choose(call):
        stores = [
            (ask(api, "MemObject", each, CL.MEM_HOST_PTR), ask(api, "MemObject", each, CL.MEM_SIZE))
            for each in words(call["mem_list"], call["num_mem_objects"])
            if ask(api, "MemObject", each, CL.MEM_FLAGS) & CL.MEM_USE_HOST_PTR
        ]
        return stores and partial(undo, stores)

    replace_native_function(api, choose)


@fault("native_kernel.wait_list.of_5")
def third_event_not_awaited(api):
    """A native kernel waits for only the first two events of its wait list."""

    @api.wraps(NATIVE_KERNEL)
    def enqueue(inner, *arguments):
        *head, count, wait_list, event = arguments
        context = ask(api, "CommandQueue", head[0], CL.QUEUE_CONTEXT)
        if all(ask(api, "Event", e, CL.EVENT_CONTEXT) == context for e in words(wait_list, count)):
            count = min(count, 2)
        return inner(*head, count, wait_list, event)


@fault("native_kernel.errors.locations_without_count")
def stray_locations_accepted(api):
    """args_mem_loc with no objects and no mem_list is accepted, where CL_INVALID_VALUE is due."""

    def forget(call):
        return None if call["num_mem_objects"] or call["mem_list"] else {"args_mem_loc": None}

    alter_arguments(api, NATIVE_KERNEL, forget)
