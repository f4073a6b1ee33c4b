"""Faults in shared memory, views of images and host-access flags."""

import numpy as np

from clcheck import CL, memory_at
from faults import fault
from faults.tools import alter_answer, alter_arguments, filter_wait_list, miscompile


@fault("runtime.svm.kernel.coarse")
def pointer_argument_rounded_down(api):
    """An SVM argument loses the low bits of its offset."""
    alter_arguments(api, "clSetKernelArgSVMPointer", lambda c: {"arg_value": c["arg_value"] & ~15})


@fault("runtime.svm.copy.fine")
def copy_in_whole_words(api):
    """An SVM copy is rounded up to whole words."""
    alter_arguments(api, "clEnqueueSVMMemcpy", lambda call: {"size": call["size"] + 3 & ~3})


@fault("runtime.svm.map.coarse")
def map_to_write_discards(api):
    """CL_MAP_WRITE of a part of an allocation is taken for CL_MAP_WRITE_INVALIDATE_REGION."""

    @api.wraps("clEnqueueSVMMap")
    def map(inner, queue, blocking, flags, pointer, size, *events):
        code = inner(queue, blocking, flags, pointer, size, *events)
        if flags == CL.MAP_WRITE and blocking and size < 1024:
            memory_at(pointer, np.uint8, size)[:] = 0
        return code


@fault("runtime.svm.events.clEnqueueSVMMemFill")
def fill_does_not_wait(api):
    """An SVM fill ignores its wait list."""
    filter_wait_list(api, "clEnqueueSVMMemFill", lambda queue, events: [])


@fault("runtime.svm.host_atomics.contention", driver="intel")
def atomics_drop_the_hosts_share(api):
    """A kernel keeps an SVM counter in a register, and stores its own count at the end."""
    add = "atomic_fetch_add_explicit(total, 1, memory_order_relaxed, EVERYWHERE);"
    store = "atomic_store_explicit(total, turn + 1, memory_order_relaxed, EVERYWHERE);"
    miscompile(api, add, store)


@fault("runtime.usm.fill.device", driver="intel")
def long_pattern_cut_short(api):
    """A USM fill repeats only the first 16 bytes of its pattern."""
    alter_arguments(
        api, "clEnqueueMemFillINTEL", lambda call: {"pattern_size": min(call["pattern_size"], 16)}
    )


@fault("runtime.image_views.of_buffer.transfers.device.padded", driver="intel")
def pitch_of_a_view_ignored(api):
    """An image from a buffer packs its rows as tightly as the device allows."""

    @api.wraps("clCreateImage")
    def create(inner, context, flags, format, description, host):
        row_pitch = memory_at(description, np.uintp, 7)[5:6]
        row_pitch //= 2
        return inner(context, flags, format, description, host)


@fault("runtime.host_access.sub_buffer.read_only")
def host_flags_dropped(api):
    """A buffer forgets its host-access flags."""
    limits = CL.MEM_HOST_READ_ONLY | CL.MEM_HOST_WRITE_ONLY | CL.MEM_HOST_NO_ACCESS
    alter_arguments(api, "clCreateBuffer", lambda call: {"flags": call["flags"] & ~limits})


@fault("runtime.identity.cl_khr_device_uuid", driver="intel")
def uuid_differs_by_process(api):
    """A device's UUID has bytes that were never set."""
    noise = np.random.default_rng().integers(256, size=16)
    alter_answer(
        api, "Device", CL.DEVICE_UUID_KHR, np.uint8, lambda _, uuid: uuid.put(range(16), noise)
    )
