"""Buffers and images with memory that can be exported, and the host's staging buffers."""

from collections.abc import Sequence
from contextlib import ExitStack
from enum import StrEnum, auto
from typing import Any

import numpy as np
from attrs import define

from clcheck import Array, Skip
from clcheck_vk_sharing.layer.binding import vk
from clcheck_vk_sharing.layer.device import MEMORY_FD, Device
from clcheck_vk_sharing.shapes import FORMATS, Shape


class Placement(StrEnum):
    """How memory is allocated. Where Vulkan requires it, any allocation is dedicated too."""

    DEVICE_LOCAL = auto()
    HOST_VISIBLE = auto()
    DEDICATED = auto()


@define(eq=False)
class Resource:
    """A buffer or an image, at the start of an allocation of `size` bytes."""

    shape: Shape
    handle: Any
    memory: Any
    size: int
    memory_type: int
    is_dedicated: bool
    is_linear: bool
    cleanup: ExitStack
    is_external: bool = False  # a job has released it to VK_QUEUE_FAMILY_EXTERNAL

    def __str__(self) -> str:
        tiling = f", {'linear' if self.is_linear else 'optimal'} tiling" * bool(self.shape.kind)
        allocation = f"{'a dedicated' if self.is_dedicated else 'an'} allocation of {self.size}"
        return f"{self.shape.description}{tiling}, in {allocation} of type {self.memory_type}"


def new_resource(device: Device, shape: Shape, placement: Placement, is_linear: bool) -> Resource:
    """What Vulkan cannot export ends in `Skip`."""
    if MEMORY_FD not in device.gpu.extensions:
        raise Skip(f"needs {MEMORY_FD}")
    with ExitStack() as cleanup:
        kind = "Image" if shape.kind else "Buffer"
        info, features = _image(device, shape, is_linear) if shape.kind else _buffer(device, shape)
        if not features & vk.VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT:
            raise Skip(f"needs a Vulkan device that exports this {kind.lower()}")
        handle = device.create(kind, info, cleanup)
        subject = {kind.lower(): handle}
        alone = vk.VkMemoryDedicatedRequirements()
        needed = vk.VkMemoryRequirements2(pNext=alone)
        question = getattr(vk, f"Vk{kind}MemoryRequirementsInfo2")(**subject)
        getattr(vk, f"vkGet{kind}MemoryRequirements2")(device.handle, question, needed)
        is_dedicated = bool(
            placement is Placement.DEDICATED
            or alone.requiresDedicatedAllocation
            or features & vk.VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT
        )
        export = vk.VkExportMemoryAllocateInfo(
            pNext=vk.VkMemoryDedicatedAllocateInfo(**subject) if is_dedicated else None,
            handleTypes=vk.VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
        )
        needs = needed.memoryRequirements
        type = _memory_type(device, needs, on_host=placement is Placement.HOST_VISIBLE)
        memory = _allocate(device, needs.size, type, export, cleanup)
        getattr(vk, f"vkBind{kind}Memory")(device.handle, handle, memory, 0)
        return Resource(
            shape, handle, memory, needs.size, type, is_dedicated, is_linear, cleanup.pop_all()
        )


def new_staging(device: Device, size: int, cleanup: ExitStack) -> tuple[Any, Array]:
    """A buffer in coherent host memory, and its bytes."""
    usage = vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
    buffer = device.create("Buffer", vk.VkBufferCreateInfo(size=size, usage=usage), cleanup)
    needs = vk.vkGetBufferMemoryRequirements(device.handle, buffer)
    memory = _allocate(device, needs.size, _memory_type(device, needs, on_host=True), None, cleanup)
    vk.vkBindBufferMemory(device.handle, buffer, memory, 0)
    return buffer, np.frombuffer(vk.vkMapMemory(device.handle, memory, 0, size, 0), np.uint8)


def linear_pitches(device: Device, shape: Shape) -> tuple[int, int]:
    """The row pitch and the slice pitch of such an image with linear tiling; 0 if it has none."""
    assert shape.kind
    with ExitStack() as cleanup:
        image = device.create("Image", _image(device, shape, is_linear=True)[0], cleanup)
        first = vk.VkImageSubresource(aspectMask=aspect_of(shape))
        layout = vk.vkGetImageSubresourceLayout(device.handle, image, first)
        between = layout.arrayPitch if shape.kind.is_array else layout.depthPitch
        return layout.rowPitch, between * shape.kind.has_slices


def aspect_of(shape: Shape) -> int:
    """An image's only aspect."""
    return int(getattr(vk, f"VK_IMAGE_ASPECT_{'DEPTH' if shape.format.is_depth else 'COLOR'}_BIT"))


def split(shape: Shape, numbers: Sequence[int], fill: int) -> tuple[list[int], int]:
    """OpenCL's size or origin in Vulkan's terms: x, y and z, and the layers apart."""
    assert shape.kind
    sides, layers = numbers[: shape.kind.dimensions], numbers[shape.kind.dimensions :]
    return [*sides, fill, fill][:3], layers[0] if layers else fill


def _buffer(device: Device, shape: Shape) -> tuple[Any, int]:
    """How to create it, and its VkExternalMemoryFeatureFlags."""
    opaque = vk.VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
    usage = vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
    usage |= vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    question = vk.VkPhysicalDeviceExternalBufferInfo(usage=usage, handleType=opaque)
    answer = vk.VkExternalBufferProperties()
    vk.vkGetPhysicalDeviceExternalBufferProperties(device.gpu.handle, question, answer)
    external = vk.VkExternalMemoryBufferCreateInfo(handleTypes=opaque)
    info = vk.VkBufferCreateInfo(pNext=external, size=shape.byte_count, usage=usage)
    return info, answer.externalMemoryProperties.externalMemoryFeatures


def _image(device: Device, shape: Shape, is_linear: bool) -> tuple[Any, int]:
    """How to create it, and its VkExternalMemoryFeatureFlags."""
    assert shape.kind
    opaque, gpu = vk.VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT, device.gpu.handle
    format = getattr(vk, f"VK_FORMAT_{FORMATS[shape.format]}")
    type = getattr(vk, f"VK_IMAGE_TYPE_{shape.kind.dimensions}D")
    tiling = vk.VK_IMAGE_TILING_LINEAR if is_linear else vk.VK_IMAGE_TILING_OPTIMAL
    offered = vk.vkGetPhysicalDeviceFormatProperties(gpu, format)
    features = offered.linearTilingFeatures if is_linear else offered.optimalTilingFeatures
    usage = vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
    for use in ("SAMPLED", "STORAGE"):  # as kernels use it, which may bear on its layout
        if features & getattr(vk, f"VK_FORMAT_FEATURE_{use}_IMAGE_BIT"):
            usage |= getattr(vk, f"VK_IMAGE_USAGE_{use}_BIT")
    common = {"format": format, "tiling": tiling, "usage": usage}
    question = vk.VkPhysicalDeviceImageFormatInfo2(
        pNext=vk.VkPhysicalDeviceExternalImageFormatInfo(handleType=opaque), type=type, **common
    )
    external = vk.VkExternalImageFormatProperties()
    answer = vk.VkImageFormatProperties2(pNext=external)
    sides, layers = split(shape, shape.size, 1)
    try:
        vk.vkGetPhysicalDeviceImageFormatProperties2(gpu, question, answer)
    except vk.VkErrorFormatNotSupported:
        raise Skip("needs a Vulkan device that exports this image") from None
    limits, most = answer.imageFormatProperties, answer.imageFormatProperties.maxExtent
    largest = (most.width, most.height, most.depth, limits.maxArrayLayers)
    if any(side > limit for side, limit in zip((*sides, layers), largest, strict=True)):
        raise Skip("needs a Vulkan device that exports so large an image")
    info = vk.VkImageCreateInfo(
        pNext=vk.VkExternalMemoryImageCreateInfo(handleTypes=opaque),
        imageType=type,
        extent=vk.VkExtent3D(*sides),
        mipLevels=1,
        arrayLayers=layers,
        samples=vk.VK_SAMPLE_COUNT_1_BIT,
        **common,
    )
    return info, external.externalMemoryProperties.externalMemoryFeatures


def _memory_type(device: Device, needs: Any, on_host: bool) -> int:
    """Vulkan lists the plainest first. On the host, a cached one is far quicker to read."""
    coherent = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
    cached = coherent | vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT
    for wanted in (cached, coherent) if on_host else (vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,):
        for index, flags in enumerate(device.memory_types):
            if needs.memoryTypeBits >> index & 1 and flags & wanted == wanted:
                return index
    raise Skip(f"needs {'host-visible' if on_host else 'device-local'} Vulkan memory for this")


def _allocate(device: Device, size: int, type: int, more: Any, cleanup: ExitStack) -> Any:
    info = vk.VkMemoryAllocateInfo(pNext=more, allocationSize=size, memoryTypeIndex=type)
    memory = vk.vkAllocateMemory(device.handle, info, None)
    cleanup.callback(vk.vkFreeMemory, device.handle, memory, None)
    return memory
