"""Imports: an ordinary memory object, and lavapipe's memory mapped from its descriptor."""

import ctypes
import mmap
from dataclasses import dataclass
from typing import Any

import numpy as np

from clcheck import CL, Array, Entry, ImageDesc, Made, memory_at, name_of
from clcheck_soft_sharing.answers import answer, require
from clcheck_soft_sharing.vulkan.emulation import Emulation, read_properties
from clcheck_soft_sharing.vulkan.lavapipe import Allocation

_HANDLE, _DEVICES = CL.EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, CL.MEM_DEVICE_HANDLE_LIST_KHR
_HOST_POINTER = CL.MEM_USE_HOST_PTR | CL.MEM_ALLOC_HOST_PTR | CL.MEM_COPY_HOST_PTR
_KERNEL_ACCESS = CL.MEM_READ_WRITE | CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY
_HOST_ACCESS = CL.MEM_HOST_READ_ONLY | CL.MEM_HOST_WRITE_ONLY | CL.MEM_HOST_NO_ACCESS
_MOST_FORMATS = 1024
_AXES = {  # each side's member of cl_image_desc, and the query that limits it
    CL.MEM_OBJECT_IMAGE1D: {"width": "IMAGE2D_MAX_WIDTH"},
    CL.MEM_OBJECT_IMAGE1D_ARRAY: {
        "width": "IMAGE2D_MAX_WIDTH",
        "array_size": "IMAGE_MAX_ARRAY_SIZE",
    },
    CL.MEM_OBJECT_IMAGE2D: {"width": "IMAGE2D_MAX_WIDTH", "height": "IMAGE2D_MAX_HEIGHT"},
    CL.MEM_OBJECT_IMAGE2D_ARRAY: {
        "width": "IMAGE2D_MAX_WIDTH",
        "height": "IMAGE2D_MAX_HEIGHT",
        "array_size": "IMAGE_MAX_ARRAY_SIZE",
    },
    CL.MEM_OBJECT_IMAGE3D: {
        "width": "IMAGE3D_MAX_WIDTH",
        "height": "IMAGE3D_MAX_HEIGHT",
        "depth": "IMAGE3D_MAX_DEPTH",
    },
}


@dataclass
class Import:
    """`part` is what clEnqueueRead{kind} takes between `blocking` and the pointer."""

    context: int
    devices: list[int]
    properties: list[int]
    flags: int
    fd: int
    allocation: Allocation
    mapped: Array
    kind: str = "Buffer"
    part: tuple[Any, ...] = ()


def install(emulation: Emulation) -> None:
    """Serve the imports, and what they say of themselves."""

    def begin(context: int, properties: int, flags: int, host: int) -> Import:
        """Check what buffers and images have in common, and map the payload."""
        devices = emulation.devices_of(context)
        words, values = read_properties(properties, {_HANDLE: False, _DEVICES: True})
        require(_HANDLE in values, CL.INVALID_PROPERTY)
        require(set(values.get(_DEVICES, ())) <= set(devices), CL.INVALID_DEVICE)
        require(not flags & _HOST_POINTER, CL.INVALID_VALUE)
        for group in (_KERNEL_ACCESS, _HOST_ACCESS):
            require((flags & group).bit_count() <= 1, CL.INVALID_VALUE)
        require(not host, CL.INVALID_HOST_PTR)
        fd, devices = values[_HANDLE], values.get(_DEVICES, devices)
        allocation = emulation.allocations.find(fd)
        return Import(context, devices, words, flags, fd, allocation, _map(fd, allocation.size))

    @emulation.serves("clCreateBufferWithProperties")
    def create_buffer(
        inner: Entry, context: int, properties: int, flags: int, size: int, host: int
    ) -> Any:
        if _is_empty(properties):
            return inner(context, properties, flags, size, host)
        record = begin(context, properties, flags, host)
        require(0 < size <= record.allocation.size, CL.INVALID_BUFFER_SIZE)
        record.part = (0, size)
        # The copies are the host's, so it must have access.
        made = emulation.make("clCreateBuffer", context, flags & ~_HOST_ACCESS, size, None)
        emulation.imports.add(made, record)
        return Made(made, CL.SUCCESS)

    @emulation.serves("clCreateImageWithProperties")
    def create_image(
        inner: Entry, context: int, properties: int, flags: int, format: int, given: int, host: int
    ) -> Any:
        if _is_empty(properties):
            return inner(context, properties, flags, format, given, host)
        record = begin(context, properties, flags, host)
        require(format, CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)
        require(given, CL.INVALID_IMAGE_DESCRIPTOR)
        description = ImageDesc.from_buffer_copy(ctypes.string_at(given, ctypes.sizeof(ImageDesc)))
        sides = _sides(emulation, record, description)
        _check_format(emulation, record, description.type, format)
        row = description.row_pitch or record.allocation.row_pitch
        between = description.slice_pitch or record.allocation.slice_pitch
        description.row_pitch = description.slice_pitch = 0
        made = emulation.make(
            "clCreateImage", context, flags & ~_HOST_ACCESS, format, description, None
        )
        texel = emulation.call.info("clGetImageInfo", made, CL.IMAGE_ELEMENT_SIZE).number
        if description.type == CL.MEM_OBJECT_IMAGE1D_ARRAY:
            row = between  # drivers differ in which of the two they take
        width, height, depth = region = [*sides, 1, 1][:3]
        end = (depth - 1) * between + (height - 1) * row + width * texel
        if row < width * texel or end > record.allocation.size:
            emulation.call.clReleaseMemObject(made)
            return Made(0, CL.INVALID_IMAGE_SIZE)
        record.kind, record.part = "Image", ([0, 0, 0], region, row, between)
        emulation.imports.add(made, record)
        return Made(made, CL.SUCCESS)

    @emulation.serves("clGetMemObjectInfo")
    def info(inner: Entry, memory: int, name: int, *out: int) -> Any:
        if record := emulation.imports.get(memory):
            if name == CL.MEM_PROPERTIES:
                return answer(np.array(record.properties, np.uint64), *out)
            if name == CL.MEM_FLAGS:
                return answer(np.uint64(record.flags), *out)
        return inner(memory, name, *out)


def _is_empty(properties: int) -> bool:
    return not properties or not memory_at(properties, np.uint64)[0]


def _sides(emulation: Emulation, record: Import, description: ImageDesc) -> list[int]:
    require(description.type in _AXES, CL.INVALID_IMAGE_DESCRIPTOR)
    axes = _AXES[description.type]
    for axis, limit in axes.items():
        query = getattr(CL, f"DEVICE_{limit}")
        most = max(emulation.call.info("clGetDeviceInfo", d, query).number for d in record.devices)
        require(0 < getattr(description, axis) <= most, CL.INVALID_IMAGE_SIZE)
    return [getattr(description, axis) for axis in axes]


def _check_format(emulation: Emulation, record: Import, kind: int, address: int) -> None:
    format = memory_at(address, np.uint32, 2).tolist()
    names = map(name_of, format, ("cl_channel_order", "cl_channel_type"))
    require(all(name.startswith("CL_") for name in names), CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)
    subject, count = (record.context, record.flags & _KERNEL_ACCESS, kind), ctypes.c_uint32()
    listed = np.zeros((_MOST_FORMATS, 2), np.uint32)
    emulation.call.clGetSupportedImageFormats(*subject, len(listed), listed, count)
    require(format in listed[: count.value].tolist(), CL.IMAGE_FORMAT_NOT_SUPPORTED)


def _map(fd: int, size: int) -> Array:
    """Lavapipe's file begins with two numbers: its own size, and where the memory begins.

    That is Mesa's private layout, so it is checked. The mapping lasts as long as the array.
    """
    whole = np.frombuffer(mmap.mmap(fd, 0), np.uint8)
    total, start = whole[:16].view(np.uint64).tolist()
    if total != whole.size or start + size > total:
        raise RuntimeError("this lavapipe exports memory in a layout that the emulation lacks")
    return whole[start : start + size]
