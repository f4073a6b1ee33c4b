"""Gathers a device's answers to every query that it has to know."""

import ctypes
from collections.abc import Collection

from clcheck.cl.answers import Answer
from clcheck.cl.api import Api
from clcheck.cl.constants import CL
from clcheck.cl.registry import Registry

_LONGEST_ANSWER = 1 << 20
_SPARE_BYTES = 256  # a driver that writes too much is for a case to find
# The kit goes by these, and devices answer them without listing the version or the extension.
_ALWAYS = {
    CL.DEVICE_OPENCL_C_VERSION,
    CL.DEVICE_HALF_FP_CONFIG,
    CL.DEVICE_DOUBLE_FP_CONFIG,
    CL.DEVICE_LINKER_AVAILABLE,
    CL.DEVICE_IMAGE_MAX_BUFFER_SIZE,
    CL.DEVICE_IMAGE_MAX_ARRAY_SIZE,
}
# Without these nothing can be run. They are all that is asked of a driver that dies on another.
_BASIC = _ALWAYS | {CL.DRIVER_VERSION} | {
    getattr(CL, f"DEVICE_{name}")
    for name in (
        "NAME", "VENDOR", "PROFILE", "VERSION", "TYPE", "ADDRESS_BITS", "ENDIAN_LITTLE",
        "OPENCL_C_ALL_VERSIONS", "OPENCL_C_FEATURES", "COMPILER_AVAILABLE", "SINGLE_FP_CONFIG",
        "EXECUTION_CAPABILITIES", "QUEUE_PROPERTIES", "MAX_COMPUTE_UNITS", "MAX_WORK_GROUP_SIZE",
        "MAX_WORK_ITEM_SIZES", "MAX_MEM_ALLOC_SIZE", "GLOBAL_MEM_SIZE", "LOCAL_MEM_SIZE",
        "MEM_BASE_ADDR_ALIGN", "IMAGE_SUPPORT", "IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT",
        "IMAGE3D_MAX_WIDTH", "IMAGE3D_MAX_HEIGHT", "IMAGE3D_MAX_DEPTH",
    )
}  # fmt: skip
# A handle means nothing in another process.
_NEVER = {CL.DEVICE_PLATFORM, CL.DEVICE_PARENT_DEVICE, CL.DEVICE_PARENT_DEVICE_EXT}


def ask(api: Api, device: int, query: int) -> Answer:
    """The device's answer; empty if it refuses, or gives an absurd size.

    :param api: the entry points.
    :param device: the cl_device_id.
    :param query: a CL.DEVICE_... name.
    """
    size = ctypes.c_size_t()
    if api.clGetDeviceInfo(device, query, 0, None, size) or not 0 < size.value <= _LONGEST_ANSWER:
        return Answer()
    value = ctypes.create_string_buffer(size.value + _SPARE_BYTES)
    code = api.clGetDeviceInfo(device, query, size.value, value, None)
    return Answer() if code else Answer(value.raw[: size.value])


def ask_everything(
    api: Api, device: int, version: tuple[int, int], extensions: Collection[str], only_basic: bool
) -> dict[int, Answer]:
    """An answer for each declared query. One of a later version or of an extension that the device
    does not list is not asked, since a young driver may crash on it, and its answer is empty.

    :param api: the entry points, with the plugins' declarations.
    :param device: the cl_device_id.
    :param version: the device's version of OpenCL.
    :param extensions: those that it lists, or that are assumed.
    :param only_basic: leave all but the few that clcheck itself needs empty.
    """
    registry = api.registry
    features = {**registry.versions, **registry.extensions}
    reached = max(version, (1, 0))
    own = [
        *(name for name, each in registry.versions.items() if each.revision[:2] <= reached),
        *(name for name in extensions if name in features),
    ]
    offered = {member for name in own for member in features[name].members}
    of_a_feature = {member for each in features.values() for member in each.members}
    queries = _device_queries(registry)
    allowed = _ALWAYS | {
        query for name, query in queries.items() if name in offered or name not in of_a_feature
    }
    allowed &= _BASIC if only_basic else allowed
    return {
        query: ask(api, device, query) if query in allowed - _NEVER else Answer()
        for query in sorted(set(queries.values()))
    }


def _device_queries(registry: Registry) -> dict[str, int]:
    return {name: int(registry.constants[name]) for name in registry.groups["cl_device_info"]}
