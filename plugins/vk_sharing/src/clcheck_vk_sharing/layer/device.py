"""Vulkan's physical devices, and a logical one with its queue."""

from contextlib import ExitStack
from typing import Any

from attrs import frozen

from clcheck_vk_sharing.layer.binding import vk

MEMORY_FD, SEMAPHORE_FD = "VK_KHR_external_memory_fd", "VK_KHR_external_semaphore_fd"


@frozen
class Gpu:
    """A physical device. `driver` is its VkDriverId."""

    handle: Any
    name: str
    uuid: bytes
    driver: int
    version: tuple[int, int]
    extensions: frozenset[str]


def list_gpus(cleanup: ExitStack) -> list[Gpu]:
    """The physical devices of a new instance, which lasts until `cleanup` is closed."""
    about = vk.VkApplicationInfo(pApplicationName="clcheck", apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
    try:
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=about), None)
        cleanup.callback(vk.vkDestroyInstance, instance, None)
        return [_describe(each) for each in vk.vkEnumeratePhysicalDevices(instance)]
    except (vk.VkErrorIncompatibleDriver, vk.VkErrorInitializationFailed):
        return []  # how the loader says that it has no driver, or they no device


def _describe(handle: Any) -> Gpu:
    driver = vk.VkPhysicalDeviceDriverProperties()
    ids = vk.VkPhysicalDeviceIDProperties(pNext=driver)
    both = vk.VkPhysicalDeviceProperties2(pNext=ids)
    vk.vkGetPhysicalDeviceProperties2(handle, both)
    version = both.properties.apiVersion
    extensions = vk.vkEnumerateDeviceExtensionProperties(handle, None)
    return Gpu(
        handle,
        vk.ffi.string(both.properties.deviceName).decode(errors="backslashreplace"),
        bytes(list(ids.deviceUUID)),
        driver.driverID,
        (vk.VK_VERSION_MAJOR(version), vk.VK_VERSION_MINOR(version)),
        frozenset(each.extensionName for each in extensions),
    )


class Device:
    """A logical device with timeline semaphores, and with descriptors as far as it has them."""

    def __init__(self, gpu: Gpu, cleanup: ExitStack) -> None:
        self.gpu = gpu
        self.family = _queue_family(gpu)
        queues = vk.VkDeviceQueueCreateInfo(
            queueFamilyIndex=self.family, queueCount=1, pQueuePriorities=[1.0]
        )
        wanted = vk.VkDeviceCreateInfo(
            pNext=vk.VkPhysicalDeviceTimelineSemaphoreFeatures(timelineSemaphore=True),
            pQueueCreateInfos=[queues],
            ppEnabledExtensionNames=sorted(gpu.extensions & {MEMORY_FD, SEMAPHORE_FD}),
        )
        self.handle = vk.vkCreateDevice(gpu.handle, wanted, None)
        cleanup.callback(vk.vkDestroyDevice, self.handle, None)
        self.queue = vk.vkGetDeviceQueue(self.handle, self.family, 0)
        pool = vk.VkCommandPoolCreateInfo(queueFamilyIndex=self.family)
        self.pool = self.create("CommandPool", pool, cleanup)
        memory = vk.VkPhysicalDeviceMemoryProperties()
        vk.vkGetPhysicalDeviceMemoryProperties(gpu.handle, memory)
        self.memory_types: list[int] = [
            memory.memoryTypes[index].propertyFlags for index in range(memory.memoryTypeCount)
        ]

    def create(self, kind: str, info: Any, cleanup: ExitStack) -> Any:
        """An object from `vkCreate{kind}`, which lasts until `cleanup` is closed."""
        made = getattr(vk, f"vkCreate{kind}")(self.handle, info, None)
        cleanup.callback(getattr(vk, f"vkDestroy{kind}"), self.handle, made, None)
        return made

    def call(self, function: str, info: Any) -> Any:
        """Call a function of an extension."""
        return vk.vkGetDeviceProcAddr(self.handle, function)(self.handle, info)


def _queue_family(gpu: Gpu) -> int:
    """One for transfers alone may copy only whole tiles, and only one for graphics copies depth."""
    families = vk.vkGetPhysicalDeviceQueueFamilyProperties(gpu.handle)
    return next(
        index
        for wanted in (vk.VK_QUEUE_GRAPHICS_BIT, vk.VK_QUEUE_COMPUTE_BIT)
        for index, family in enumerate(families)
        if family.queueFlags & wanted
    )
