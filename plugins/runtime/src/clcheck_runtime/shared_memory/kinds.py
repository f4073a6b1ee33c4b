"""The kinds of allocation, and how the host gets at each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Literal

import numpy as np
from attrs import frozen

from clcheck import CL, Array, Context, Handle, Pointer, Requirement, expect_equal, extension
from clcheck import memory_at as view
from clcheck_runtime.common import NO_EVENTS, Argument, aligned, area, has, source

USM = extension("cl_intel_unified_shared_memory")
HAS_SVM = has("SVM", CL.DEVICE_SVM_CAPABILITIES)
SVM_FAMILY = area(
    "svm",
    HAS_SVM,
    smoke=["kernel.coarse", "copy.coarse", "fill.coarse", "map.*"],
    section="API#shared-virtual-memory",
)
USM_FAMILY = area(
    "usm",
    USM,
    smoke=["kernel.device", "copy.device"],
    section="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html",
)
_FINE = CL.MEM_SVM_FINE_GRAIN_BUFFER


@frozen
class Interface:
    """The functions that go with a kind, and the exec info that lists allocations."""

    copy: str
    fill: str
    set_argument: str
    allocations: int


SVM_CALLS = Interface(
    "clEnqueueSVMMemcpy",
    "clEnqueueSVMMemFill",
    "clSetKernelArgSVMPointer",
    CL.KERNEL_EXEC_INFO_SVM_PTRS,
)
USM_CALLS = Interface(
    "clEnqueueMemcpyINTEL",
    "clEnqueueMemFillINTEL",
    "clSetKernelArgMemPointerINTEL",
    CL.KERNEL_EXEC_INFO_USM_PTRS_INTEL,
)


@frozen(eq=False)
class Kind:
    """A kind of allocation. `allocate` takes a context, a size and an alignment."""

    name: str
    need: Requirement
    allocate: Callable[[Context, int, int], Pointer]
    host: Literal["maps", "copies", "touches"] = "touches"
    calls: Interface = SVM_CALLS

    def __str__(self) -> str:
        return self.name

    @property
    def is_system(self) -> bool:
        """Whether the host's own allocator makes it."""
        return self.name == "system"


def svm_alloc(flags: int, cl: Context, size: int, alignment: int = 0) -> Pointer:
    """SVM that is freed with the case's other objects."""
    pointer: Pointer = cl.call.clSVMAlloc(cl.handle, flags, size, alignment)
    return pointer


def _usm_alloc(function: str, cl: Context, size: int, alignment: int) -> Pointer:
    device = [] if function == "clHostMemAllocINTEL" else [cl.device_id]
    pointer: Pointer = getattr(cl.call, function)(cl.handle, *device, None, size, alignment)
    return pointer


def _malloc(calls: Interface, cl: Context, size: int, alignment: int) -> Pointer:
    kept = [aligned(np.zeros(size, np.uint8), alignment or 128)]
    cl.call.defer(kept.clear)
    return Pointer(kept[0].ctypes.data, calls.set_argument)


def _svm(what: str, bit: int) -> Requirement:
    return has(what, CL.DEVICE_SVM_CAPABILITIES, bit)


def _usm(name: str, query: int, function: str, host: Literal["copies", "touches"]) -> Kind:
    need = has(f"{name} USM", query, CL.UNIFIED_SHARED_MEMORY_ACCESS_INTEL)
    allocate = partial(_usm_alloc, function) if function else partial(_malloc, USM_CALLS)
    return Kind(name, need, allocate, host, USM_CALLS)


COARSE = Kind("coarse", HAS_SVM, partial(svm_alloc, CL.MEM_READ_WRITE), "maps")
FINE = Kind(
    "fine",
    _svm("fine-grained buffer SVM", CL.DEVICE_SVM_FINE_GRAIN_BUFFER),
    partial(svm_alloc, CL.MEM_READ_WRITE | _FINE),
)
ATOMICS = Kind(
    "atomics",
    _svm("SVM atomics", CL.DEVICE_SVM_ATOMICS),
    partial(svm_alloc, CL.MEM_READ_WRITE | _FINE | CL.MEM_SVM_ATOMICS),
)
SYSTEM = Kind(
    "system",
    _svm("fine-grained system SVM", CL.DEVICE_SVM_FINE_GRAIN_SYSTEM),
    partial(_malloc, SVM_CALLS),
)
SVM_KINDS = (COARSE, FINE, ATOMICS, SYSTEM)
USM_KINDS = (
    _usm("host", CL.DEVICE_HOST_MEM_CAPABILITIES_INTEL, "clHostMemAllocINTEL", "touches"),
    _usm("device", CL.DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, "clDeviceMemAllocINTEL", "copies"),
    _usm(
        "shared",
        CL.DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
        "clSharedMemAllocINTEL",
        "touches",
    ),
    _usm("system", CL.DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, "", "touches"),
)


class Block:
    """An allocation that begins with a copy of the data."""

    def __init__(self, cl: Context, kind: Kind, data: Array) -> None:
        self._cl, self._kind, self._like = cl, kind, data
        self.pointer = kind.allocate(cl, data.nbytes, 0)
        self.store(data)

    def store(self, data: Array) -> None:
        """Replace the contents."""
        with self._on_host(CL.MAP_WRITE) as contents:
            contents[...] = data

    def expect(self, expected: Array, what: str = "the allocation") -> None:
        """Check the contents, once the context's queue has finished."""
        with self._on_host(CL.MAP_READ) as contents:
            got = contents.copy()
        expect_equal(got, expected, what)

    @contextmanager
    def _on_host(self, flags: int) -> Iterator[Array]:
        cl, like, pointer = self._cl, self._like, self.pointer
        if self._kind.host == "copies":
            copy, staged = getattr(cl.call, self._kind.calls.copy), ~like
            copy(cl.queue, CL.TRUE, staged, pointer, like.nbytes, *NO_EVENTS)
            yield staged
            if flags == CL.MAP_WRITE:
                copy(cl.queue, CL.TRUE, pointer, staged, like.nbytes, *NO_EVENTS)
            return
        contents = view(pointer, like.dtype, like.size).reshape(like.shape)
        if self._kind.host == "maps":
            cl.call.clEnqueueSVMMap(cl.queue, CL.TRUE, flags, pointer, like.nbytes, *NO_EVENTS)
            yield contents
            cl.call.clEnqueueSVMUnmap(cl.queue, pointer, *NO_EVENTS)
            cl.finish()
        else:
            cl.finish()
            yield contents


def pointer_kernel(cl: Context, options: str, name: str, *arguments: Argument) -> Handle:
    """A kernel of pointers.cl."""
    return cl.kernel(cl.build(source("pointers.cl"), options), name, *arguments)


def list_allocations(cl: Context, kernel: int, name: int, pointers: Sequence[int]) -> None:
    """Tell the driver what a kernel reaches through pointers."""
    listed = np.array(pointers, np.uintp)
    cl.call.clSetKernelExecInfo(kernel, name, listed.nbytes, listed)
