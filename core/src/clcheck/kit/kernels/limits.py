"""Launches and buffers within a device's limits, beyond which a correct driver may refuse."""

import math
from collections.abc import Sequence

import attrs

from clcheck.cl.calls import Handle
from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.kit.context import Context
from clcheck.kit.kernels.guarded import GUARD_BYTES
from clcheck.outcomes import Skip


@attrs.frozen
class GroupLimits:
    """The largest work-groups of one kernel on one device.

    :param total: the most work-items in all, which is never above the device's own limit.
    :param each: the most in each dimension.
    """

    total: int
    each: tuple[int, ...]

    @classmethod
    def of(cls, cl: Context, kernel: int) -> "GroupLimits":
        """Ask the driver.

        :param cl: the kernel's context.
        :param kernel: the kernel.
        """
        info, device = cl.call.info, cl.device_id
        total = info("clGetKernelWorkGroupInfo", kernel, device, CL.KERNEL_WORK_GROUP_SIZE).number
        each = info("clGetDeviceInfo", device, CL.DEVICE_MAX_WORK_ITEM_SIZES).array()
        return cls(total, tuple(each.tolist()))

    def allow(self, local: Sequence[int]) -> bool:
        """Whether the kernel can be launched with this local size.

        :param local: one size for each dimension.
        """
        each_fits = all(size <= most for size, most in zip(local, self.each, strict=False))
        return each_fits and len(local) <= len(self.each) and math.prod(local) <= self.total


def launch_or_skip(
    cl: Context,
    kernel: int,
    size: int | Sequence[int],
    local: Sequence[int] = (),
    *,
    offset: Sequence[int] = (),
) -> Handle:
    """Enqueue an ND-range and return its event, or raise `Skip` if its work-groups are too large.

    :param cl: the kernel's context.
    :param kernel: the kernel, with its arguments set.
    :param size: the global size.
    :param local: the local size; by default the driver chooses.
    :param offset: the global offset.
    """
    if math.prod(local) > 1 and not (limits := GroupLimits.of(cl, kernel)).allow(local):
        allowed = f"{list(limits.each)}, {limits.total} in all"
        raise Skip(f"needs work-groups of {list(local)}; the limits are {allowed}")
    return cl.launch(kernel, size, local, offset=offset)


def most_elements(device: Device, *element_sizes: int) -> int:
    """How many elements some buffers can each have: with their guards, in half the device's memory.

    `most_elements(rig.device, 4, 4, 8)` is for two buffers of floats and one of doubles.

    :param device: the device.
    :param element_sizes: the bytes of an element, for each buffer.
    """
    in_one = device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] - GUARD_BYTES
    in_all = device.limits[CL.DEVICE_GLOBAL_MEM_SIZE] // 2 - GUARD_BYTES * len(element_sizes)
    return max(min(in_one // max(element_sizes), in_all // sum(element_sizes)), 0)
