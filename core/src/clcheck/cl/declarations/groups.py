"""Which group a heading such as "cl_mem_flags - bitfield" puts its constants in."""

import re
from collections.abc import Container

from clcheck.cl.registry import ERROR_CODE, EXECUTION_STATUS

# Khronos's headings that do not spell their type out.
_IRREGULAR = {
    r"error ?(code|type)": ERROR_CODE,
    r"command ?execution ?status": EXECUTION_STATUS,
    r"command type for events|CL_EVENT_COMMAND_TYPE": "cl_command_type",
    r"clGetProgramInfo param_name": "cl_program_info",
    r"cl_media_adapter_type_khr": "cl_dx9_media_adapter_type_khr",
    r"cl_media_adapter_set_khr": "cl_dx9_media_adapter_set_khr",
    r"cl_mem_alloc_info_intel": "cl_mem_info_intel",
    r"cl_semaphore_type\b": "cl_semaphore_type_khr",
    r"cl_unified_shared_memory_capabilities_intel": (
        "cl_device_unified_shared_memory_capabilities_intel"
    ),
}
_PLAIN_NUMBERS = ("cl_int", "cl_uint", "cl_ulong", "cl_bitfield")


def groups_under(heading: str, types: Container[str]) -> list[str]:
    """The groups that the heading names.

    :param heading: a comment of a header or of the registry.
    :param types: the names of the types that there are.
    """
    named = [word for word in re.findall(r"\bcl_\w+", heading) if word in types]
    return [
        *(word for word in named if word not in _PLAIN_NUMBERS),
        *(group for words, group in _IRREGULAR.items() if re.search(words, heading, re.I)),
    ]
