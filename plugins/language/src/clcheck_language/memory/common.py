"""What the memory cases share: their family, their kernels' files and the address spaces."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from string import Template

from clcheck import CL, Device, Family, Requirement, Skip, compiler, predicate
from clcheck.kit.types import Array, Type, newest_c_std

family = Family(
    "language.memory",
    needs=[compiler()],
    smoke=["v*n.float.*", "struct.call.union_over_padding", "async_copy.event_list"],
    section="C#address-space-qualifiers",
)

WRITABLE_SPACES = ("global", "local", "private")
"""In the order in which the kernels keep a copy of each in one buffer."""
NAMED_SPACES = (*WRITABLE_SPACES, "constant")
SPACES = (*NAMED_SPACES, "generic")


def since_2_0(feature: str) -> Requirement:
    """A feature that every compiler of OpenCL C 2.0 has, and that 3.0 made optional."""
    return predicate(
        feature, lambda device: device.c_version == (2, 0) or feature in device.c_features
    )


GENERIC = since_2_0("__opencl_c_generic_address_space")


def space_needs(space: str) -> list[Requirement]:
    """What a device must have for pointers to an address space."""
    return [GENERIC] if space == "generic" else []


def space_options(space: str, device: Device) -> str:
    """The build options for pointers to an address space."""
    return newest_c_std(device) if space == "generic" else ""


def qualifier(space: str) -> str:
    """The generic address space has no keyword."""
    return "" if space == "generic" else space


@cache
def source(name: str) -> str:
    """The text of a file in the folder of kernels."""
    return (files(__package__) / "kernels" / name).read_text()


def filled(name: str, **fields: object) -> str:
    """The same, with its `$fields` replaced."""
    return Template(source(name)).substitute(fields)


def lines(statements: Iterable[str]) -> str:
    """Statements for a kernel's body."""
    return "\n    ".join(statements)


def group_size(device: Device, wanted: int, bytes_each: int = 1) -> int:
    """The most work-items, up to `wanted`, with that much local and constant memory for each."""
    limits = device.limits
    memory = min(limits[CL.DEVICE_LOCAL_MEM_SIZE], limits[CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE])
    fitting = memory // 2 // bytes_each  # the driver may need some for itself
    if not fitting:
        raise Skip(f"needs {2 * bytes_each} bytes of local and of constant memory")
    widest = min(limits[CL.DEVICE_MAX_WORK_GROUP_SIZE], limits[CL.DEVICE_MAX_WORK_ITEM_SIZES])
    return min(wanted, fitting, widest)


def literal(type: Type, components: Array) -> str:
    """OpenCL C for a finite scalar or vector."""
    suffix = {"half": "f", "float": "f", "ulong": "UL", "uint": "U"}.get(type.element, "")
    numbers = [each.hex() if type.is_float else str(each) for each in components.tolist()]
    return f"({type})({', '.join(f'({type.scalar}){number}{suffix}' for number in numbers)})"
