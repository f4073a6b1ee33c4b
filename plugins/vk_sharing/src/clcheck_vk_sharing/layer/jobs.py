"""Vulkan's work: copies between shared resources and the host, recorded ahead of their time."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from attrs import frozen

from clcheck import Array
from clcheck_vk_sharing.layer.binding import vk
from clcheck_vk_sharing.layer.device import Device
from clcheck_vk_sharing.layer.memory import Resource, aspect_of, new_staging, split

_UNREAD = 0xA5


@frozen(eq=False)
class Read:
    """Copy a whole resource to the host."""

    resource: Resource


@frozen(eq=False)
class Write:
    """Copy bytes, arranged as `Shape.dimensions` says, to a resource or a region of it."""

    resource: Resource
    data: Array
    origin: Sequence[int] = ()


class Job:
    """A command buffer that takes its resources from OpenCL, copies, and gives them back.

    A resource's first job must also be the first to be submitted. Images stay in the general
    layout, since OpenCL cannot be told of another.
    """

    def __init__(self, device: Device, steps: Sequence[Read | Write]) -> None:
        self.cleanup = ExitStack()
        self.fence = device.create("Fence", vk.VkFenceCreateInfo(), self.cleanup)
        one = vk.VkCommandBufferAllocateInfo(commandPool=device.pool, commandBufferCount=1)
        made = vk.vkAllocateCommandBuffers(device.handle, one)
        self.cleanup.callback(vk.vkFreeCommandBuffers, device.handle, device.pool, 1, made)
        self.commands = made[0]
        self._device = device
        self._staged: list[Array] = []
        resources = dict.fromkeys(step.resource for step in steps)
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())
        for resource in resources:
            owner = vk.VK_QUEUE_FAMILY_EXTERNAL if resource.is_external else device.family
            self._hand_over(resource, owner, device.family)
        for step in steps:
            self._copy(step)
        for resource in resources:
            resource.is_external = True
            self._hand_over(resource, device.family, vk.VK_QUEUE_FAMILY_EXTERNAL)
        vk.vkEndCommandBuffer(self.commands)

    def results(self) -> list[Array]:
        """What each `Read` gave, once the job has ended."""
        return [each.copy() for each in self._staged]

    def _copy(self, step: Read | Write) -> None:
        resource, shape = step.resource, step.resource.shape
        if isinstance(step, Write):
            data, origin = step.data, step.origin or [0] * len(shape.size)
        else:
            data, origin = np.full(shape.dimensions, _UNREAD, np.uint8), [0] * len(shape.size)
        staging, staged = new_staging(self._device, data.nbytes, self.cleanup)
        staged[:] = data.ravel()
        if isinstance(step, Read):
            self._staged.append(staged.reshape(data.shape))
        shared, general = resource.handle, vk.VK_IMAGE_LAYOUT_GENERAL
        if shape.kind:
            regions = [_image_region(resource, origin, data.shape[-2::-1])]
            if isinstance(step, Write):
                vk.vkCmdCopyBufferToImage(self.commands, staging, shared, general, 1, regions)
            else:
                vk.vkCmdCopyImageToBuffer(self.commands, shared, general, staging, 1, regions)
        else:
            ends = (staging, shared) if isinstance(step, Write) else (shared, staging)
            region = vk.VkBufferCopy(dstOffset=origin[0], size=data.nbytes)
            vk.vkCmdCopyBuffer(self.commands, *ends, 1, [region])
        # For the next step, and for the host.
        visible = vk.VkMemoryBarrier(
            srcAccessMask=vk.VK_ACCESS_TRANSFER_WRITE_BIT,
            dstAccessMask=_transfers() | vk.VK_ACCESS_HOST_READ_BIT,
        )
        stage = vk.VK_PIPELINE_STAGE_TRANSFER_BIT
        stages = (stage, stage | vk.VK_PIPELINE_STAGE_HOST_BIT)
        vk.vkCmdPipelineBarrier(self.commands, *stages, 0, 1, [visible], 0, None, 0, None)

    def _hand_over(self, resource: Resource, source: int, target: int) -> None:
        """Between queue families. Within one, it only gives a new image its layout."""
        is_release, shape = target == vk.VK_QUEUE_FAMILY_EXTERNAL, resource.shape
        common = {
            "srcAccessMask": vk.VK_ACCESS_TRANSFER_WRITE_BIT * is_release,
            "dstAccessMask": _transfers() * (not is_release),
            "srcQueueFamilyIndex": source,
            "dstQueueFamilyIndex": target,
        }
        if shape.kind:
            general, layers = vk.VK_IMAGE_LAYOUT_GENERAL, split(shape, shape.size, 1)[1]
            barrier = vk.VkImageMemoryBarrier(
                oldLayout=general if resource.is_external else vk.VK_IMAGE_LAYOUT_UNDEFINED,
                newLayout=general,
                image=resource.handle,
                subresourceRange=vk.VkImageSubresourceRange(aspect_of(shape), 0, 1, 0, layers),
                **common,
            )
            barriers: tuple[Any, ...] = (0, None, 1, [barrier])
        else:
            whole = {"buffer": resource.handle, "size": shape.byte_count}
            barriers = (1, [vk.VkBufferMemoryBarrier(**whole, **common)], 0, None)
        every = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        vk.vkCmdPipelineBarrier(self.commands, every, every, 0, 0, None, *barriers)


def _transfers() -> int:
    return int(vk.VK_ACCESS_TRANSFER_READ_BIT | vk.VK_ACCESS_TRANSFER_WRITE_BIT)


def _image_region(resource: Resource, origin: Sequence[int], size: Sequence[int]) -> Any:
    shape = resource.shape
    (offset, first_layer), (extent, layers) = split(shape, origin, 0), split(shape, size, 1)
    return vk.VkBufferImageCopy(
        imageSubresource=vk.VkImageSubresourceLayers(aspect_of(shape), 0, first_layer, layers),
        imageOffset=vk.VkOffset3D(*offset),
        imageExtent=vk.VkExtent3D(*extent),
    )
