"""The constants, and the way back from a number to its name."""

from functools import cache

from clcheck.cl.generated.constants import CL
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import ERROR_CODE, EXECUTION_STATUS, Registry

__all__ = ["CL", "learn_names", "name_of"]

# Baselines hold what `name_of(value)` says, so it must never learn a name: these are all it has.
_ALWAYS_NAMED = (
    *(f"CL_VERSION_{each}" for each in ("1_0", "1_1", "1_2", "2_0", "2_1", "2_2", "3_0", "3_1")),
    *("cl_khr_gl_sharing", "cl_khr_gl_event", "cl_khr_gl_depth_images", "cl_khr_gl_msaa_sharing"),
)
_ALSO_NAMED = (  # or preferred to another name of the same number
    "CL_DEVICE_HALF_FP_CONFIG",
    "CL_DEVICE_MAX_WORK_GROUP_SIZES",
    "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES",
    "CL_DEVICE_TYPE_CUSTOM",
    "CL_PLATFORM_ICD_SUFFIX_KHR",
    "CL_PLATFORM_NOT_FOUND_KHR",
)
# Groups that take some of their names from another.
_BORROWED = {
    EXECUTION_STATUS: ERROR_CODE,
    "cl_queue_properties": "cl_command_queue_info",
    "cl_sampler_properties": "cl_sampler_info",
}
_known = KHRONOS


def name_of(value: int, group: str = "") -> str:
    """The C name of a constant, or else the number.

    `name_of(9, "cl_mem_flags")` is "CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR", and
    `name_of(0, "cl_command_queue")` is "NULL".

    :param value: the number.
    :param group: its C type, "error_code" or "execution_status". Without one, only the codes and
        enumerants of OpenCL 3.1 and of GL sharing are named, and small numbers are ambiguous.
    """
    if not group:
        return _lasting_names().get(value) or (str(value) if value < 0 else hex(value))
    names = _names_in(group)
    if value in names:
        return names[value]
    if _known.pointee(group) is not None:
        return hex(value) if value else "NULL"
    if value > 0 and "cl_bitfield" in _known.aliases(group):
        bits = [bit for bit in sorted(names) if bit.bit_count() == 1 and bit & value]
        rest = value - sum(bits)
        return " | ".join([*(names[bit] for bit in bits), *([hex(rest)] if rest else [])])
    return hex(value) if names and value > 0 else str(value)


def lasting_name_of_code(code: int) -> str:
    """For a symptom. A driver's stray 1 is no CL_TRUE."""
    return hex(code) if code > 0 else name_of(code)


def learn_names(declared: Registry) -> None:
    """Have `name_of` name a vendor's constants too, in this process."""
    global _known
    _known |= declared
    _names_in.cache_clear()


@cache
def _names_in(group: str) -> dict[int, str]:
    if group not in _known.groups:
        _known.c_type(group)  # a misspelt group is an error
    groups = [*_known.aliases(group), _BORROWED.get(group, "")]
    return _by_value(_known, [name for each in groups for name in _known.groups.get(each, ())])


@cache
def _lasting_names() -> dict[int, str]:
    features = {**KHRONOS.versions, **KHRONOS.extensions}
    members = [name for each in _ALWAYS_NAMED for name in features[each].members]
    limits_of_c = set(members[: members.index("CL_SUCCESS")])  # such as CL_CHAR_BIT
    names = [name for name in members if name.startswith("CL_") and name not in limits_of_c]
    return _by_value(KHRONOS, [*_ALSO_NAMED, *names])


def _by_value(registry: Registry, names: list[str]) -> dict[int, str]:
    """Of several names for one value, the first."""
    values = [(registry.constants[name], name) for name in reversed(names)]
    return {value: name for value, name in values if isinstance(value, int)}
