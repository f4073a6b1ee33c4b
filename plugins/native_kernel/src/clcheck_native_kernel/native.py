"""Enqueues Python functions as native kernels."""

import ctypes
from collections.abc import Callable, Sequence

import numpy as np

from clcheck import CL, Array, Device, Failure, Handle, Rig, memory_at, predicate


def runs_native_kernels(device: Device) -> bool:
    """Whether the device has the capability."""
    return bool(device.limits[CL.DEVICE_EXECUTION_CAPABILITIES] & CL.EXEC_NATIVE_KERNEL)


CAPABLE = predicate("CL_EXEC_NATIVE_KERNEL", runs_native_kernels)


def enqueue(
    rig: Rig,
    function: Callable[[int | None], None],
    block: Array | None = None,
    slots: Sequence[int] = (),
    *,
    wait: Sequence[int] = (),
    queue: int = 0,
) -> Handle:
    """Enqueue `function(address of its block)`. `slots` index the handles in `block`."""
    handles = locations = None
    if block is not None and slots:
        handles = [int(block[slot]) for slot in slots]
        locations = [block.ctypes.data + slot * block.itemsize for slot in slots]
    return rig.call.enqueue(
        "clEnqueueNativeKernel",
        queue or rig.cl.queue,
        rig.callback(function, ctypes.c_void_p),
        *(block, 0 if block is None else block.nbytes),
        *(len(slots), handles, locations),
        wait=wait,
    )


def enqueue_on(
    rig: Rig,
    buffers: Sequence[int],
    function: Callable[..., None],
    *,
    slots: Sequence[int] = (),
    wait: Sequence[int] = (),
    queue: int = 0,
) -> Handle:
    """Enqueue `function(pointer, ...)`, with one pointer for each buffer; 0 stands for NULL."""

    def unpack(address: int | None) -> None:
        pointers = block_at(address, np.uintp, len(buffers)).tolist()
        for slot, (handle, pointer) in enumerate(zip(buffers, pointers, strict=True)):
            # Writing through such a pointer would wreck the driver, and hide the cause.
            if handle and pointer in (0, *buffers):
                got = "a cl_mem handle" if pointer else "NULL"
                raise Failure(f"slot {slot}: expected a pointer to global memory, got {got}")
        function(*pointers)

    block = np.array(buffers, np.uintp)
    return enqueue(rig, unpack, block, slots or range(len(buffers)), wait=wait, queue=queue)


def block_at(address: int | None, dtype: type[np.generic], count: int) -> Array:
    """The argument block that a native kernel was handed."""
    if not address:
        raise Failure("expected the function to get a pointer to its arguments, got NULL")
    return memory_at(address, dtype, count)
