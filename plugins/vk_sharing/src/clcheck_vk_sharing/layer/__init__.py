"""The thin layer through which cases reach Vulkan. Importing it loads nothing."""

from clcheck_vk_sharing.layer.jobs import Job, Read, Write
from clcheck_vk_sharing.layer.memory import Placement, Resource
from clcheck_vk_sharing.layer.vulkan import Semaphore, Vulkan

__all__ = ["Job", "Placement", "Read", "Resource", "Semaphore", "Vulkan", "Write"]
