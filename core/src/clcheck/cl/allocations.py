"""Which functions allocate and free memory. Their prototypes do not tell."""

import ctypes
from collections.abc import Sequence

import attrs


@attrs.frozen
class Allocator:
    """The entry points that go with one whose first parameter is a context."""

    freed_by: str
    set_by: str


_USM = Allocator("clMemFreeINTEL", "clSetKernelArgMemPointerINTEL")
ALLOCATORS = {
    "clSVMAlloc": Allocator("clSVMFree", "clSetKernelArgSVMPointer"),
    "clSVMAllocARM": Allocator("clSVMFreeARM", "clSetKernelArgSVMPointerARM"),
    "clSVMAllocWithPropertiesKHR": Allocator(
        "clSVMFreeWithPropertiesKHR", "clSetKernelArgSVMPointer"
    ),
    "clHostMemAllocINTEL": _USM,
    "clDeviceMemAllocINTEL": _USM,
    "clSharedMemAllocINTEL": _USM,
}
_ENQUEUE_FREE = ("clEnqueueSVMFree", "clEnqueueSVMFreeARM")
FREES = {*_ENQUEUE_FREE, "clMemBlockingFreeINTEL", *(each.freed_by for each in ALLOCATORS.values())}


def addresses_freed(function: str, arguments: Sequence[int]) -> list[int]:
    """What a call of one of `FREES` frees, if it succeeds."""
    if function not in _ENQUEUE_FREE:
        return [arguments[-1]]
    _, count, addresses, *_ = arguments
    return list((ctypes.c_size_t * count).from_address(addresses)) if addresses else []
