"""OpenCL C's scalar and vector types: their layout, and what each needs of a device and a build."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clcheck.cl.constants import CL
from clcheck.cl.device import Device, Version
from clcheck.kit.requirements import Requirement, extension, predicate
from clcheck.kit.rounding import Rounding, to_float

__all__ = [
    "DOUBLE",
    "FLOAT",
    "FLOAT_TYPES",
    "HALF",
    "INTEGER_TYPES",
    "SCALARS",
    "SCALAR_TYPES",
    "TYPES",
    "WIDTHS",
    "Array",
    "Type",
    "c_std",
    "dtype_of",
    "is_embedded",
    "newest_c_std",
    "pragmas",
    "to_half",
    "type_of",
]

Array = NDArray[Any]

WIDTHS = (1, 2, 3, 4, 8, 16)
"""Every vector width. A scalar has the width 1."""

SCALARS: dict[str, np.dtype[Any]] = {
    "char": np.dtype(np.int8),
    "uchar": np.dtype(np.uint8),
    "short": np.dtype(np.int16),
    "ushort": np.dtype(np.uint16),
    "int": np.dtype(np.int32),
    "uint": np.dtype(np.uint32),
    "long": np.dtype(np.int64),
    "ulong": np.dtype(np.uint64),
    "half": np.dtype(np.float16),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
}
_SCALAR_NAMES = {(dtype.kind, dtype.itemsize): name for name, dtype in SCALARS.items()}
_EXTENSIONS = {"half": "cl_khr_fp16", "double": "cl_khr_fp64"}
_FP_CONFIGS = {
    "half": CL.DEVICE_HALF_FP_CONFIG,
    "float": CL.DEVICE_SINGLE_FP_CONFIG,
    "double": CL.DEVICE_DOUBLE_FP_CONFIG,
}
_INT64 = predicate(
    "64-bit integers", lambda d: not is_embedded(d) or "cles_khr_int64" in d.extensions
)
_NEEDS = {"long": _INT64, "ulong": _INT64} | {
    scalar: extension(name) for scalar, name in _EXTENSIONS.items()
}


@attrs.frozen(slots=False, cache_hash=True, repr=False)
class Type:
    """A scalar or a vector type, such as `TYPES["float3"]`. It prints as its name.

    :param element: the name of the scalar type.
    :param width: the number of components.
    """

    element: str = attrs.field(validator=attrs.validators.in_(tuple(SCALARS)))
    width: int = attrs.field(default=1, validator=attrs.validators.in_(WIDTHS))

    def __repr__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        """As OpenCL C spells it."""
        return f"{self.element}{self.width}" if self.width > 1 else self.element

    # Layout

    @property
    def dtype(self) -> np.dtype[Any]:
        """numpy's type for one component."""
        return SCALARS[self.element]

    @property
    def bits(self) -> int:
        """The bits of one component."""
        return self.dtype.itemsize * 8

    @property
    def padded_width(self) -> int:
        """The components that it has room for in memory: a vector of three is laid out as four."""
        return 4 if self.width == 3 else self.width

    @property
    def size(self) -> int:
        """Its `sizeof`, which is its alignment too."""
        return self.padded_width * self.dtype.itemsize

    # Values

    @property
    def is_float(self) -> bool:
        """Whether its components are half, float or double."""
        return self.dtype.kind == "f"

    @property
    def is_signed(self) -> bool:
        """Whether it has negative values."""
        return self.dtype.kind != "u"

    @cached_property
    def range(self) -> tuple[int, int]:
        """The least and the greatest finite value, exactly."""
        info = self.finfo if self.is_float else np.iinfo(self.dtype)
        return int(info.min), int(info.max)

    @cached_property
    def finfo(self) -> "np.finfo[Any]":
        """numpy's facts about a floating-point type: `max`, `tiny`, `eps` and so on."""
        return np.finfo(self.dtype)

    @property
    def precision(self) -> int:
        """The bits of a floating-point type's significand, with the hidden one."""
        return int(self.finfo.nmant) + 1

    @cached_property
    def ulp_exponents(self) -> tuple[int, int]:
        """The exponent of an ulp among the subnormals, and in the highest binade."""
        return int(self.finfo.minexp) - self.precision + 1, int(self.finfo.maxexp) - self.precision

    # Related types

    def vector(self, width: int) -> "Type":
        """The type with the same components at another width.

        :param width: one of `WIDTHS`.
        """
        return Type(self.element, width)

    @property
    def scalar(self) -> "Type":
        """The type of one component."""
        return TYPES[self.element]

    @property
    def signed(self) -> "Type":
        """The signed integer type of the same size and width: `int4` for `float4`."""
        return Type(_SCALAR_NAMES["i", self.dtype.itemsize], self.width)

    @property
    def unsigned(self) -> "Type":
        """The unsigned integer type of the same size and width."""
        return Type(_SCALAR_NAMES["u", self.dtype.itemsize], self.width)

    @property
    def wider(self) -> "Type":
        """The type of the same kind with twice the bits. Those of 64 bits have none."""
        if self.bits == 64:
            raise ValueError(f"OpenCL C has no type wider than {self}")
        return Type(_SCALAR_NAMES[self.dtype.kind, 2 * self.dtype.itemsize], self.width)

    # The device

    @property
    def needs(self) -> list[Requirement]:
        """What a device must have for this type, as a case's `needs`."""
        return [_NEEDS[self.element]] if self.element in _NEEDS else []

    def is_supported(self, device: Device) -> bool:
        """Whether a device meets `needs`.

        :param device: the device.
        """
        return not any(need.missing(device) for need in self.needs)

    def fp_config(self, device: Device) -> int:
        """The CL.FP_... bits that a device reports for this floating-point type.

        :param device: the device.
        """
        return device.limits[_FP_CONFIGS[self.element]]


TYPES = {each.name: each for each in (Type(name, width) for name in SCALARS for width in WIDTHS)}
"""Every scalar and vector type, by name."""
SCALAR_TYPES = tuple(TYPES[name] for name in SCALARS)
INTEGER_TYPES = tuple(each for each in SCALAR_TYPES if not each.is_float)
FLOAT_TYPES = HALF, FLOAT, DOUBLE = TYPES["half"], TYPES["float"], TYPES["double"]


def type_of(kind: Type | DTypeLike) -> Type:
    """The type with this name, or the scalar type that stands for a type of numpy's.

    :param kind: such as "uint4" or `array.dtype`.
    """
    if isinstance(kind, Type):
        return kind
    if isinstance(kind, str) and kind in TYPES:
        return TYPES[kind]
    try:
        dtype = np.dtype(kind)
        return TYPES[_SCALAR_NAMES[dtype.kind, dtype.itemsize]]
    except (TypeError, KeyError):
        raise ValueError(f"{kind!r} is no scalar or vector type of OpenCL C") from None


def dtype_of(kind: DTypeLike) -> np.dtype[Any]:
    """The numpy type for an OpenCL C scalar's name, or for anything that numpy understands.

    :param kind: such as "float", which has 32 bits as in OpenCL C, or `np.uint8`.
    """
    return SCALARS[kind] if isinstance(kind, str) and kind in SCALARS else np.dtype(kind)


def to_half(values: ArrayLike, *, toward_zero: bool = False) -> Array:
    """Round to half. `clcheck.kit.numerics.convert` has every type and rounding mode.

    :param values: the numbers.
    :param toward_zero: round that way, and not to the nearest even.
    """
    rounding = Rounding.TOWARD_ZERO if toward_zero else Rounding.NEAREST_EVEN
    return to_float(np.asarray(values, np.float64), HALF.dtype, rounding)


def pragmas(types: Iterable[Type]) -> str:
    """The lines that enable half and double, if they are among the types.

    :param types: those that the source uses.
    """
    used = {each.element for each in types}
    names = [name for scalar, name in _EXTENSIONS.items() if scalar in used]
    return "".join(f"#pragma OPENCL EXTENSION {name} : enable\n" for name in names)


def c_std(version: Version) -> str:
    """The build option that selects a version of OpenCL C. There is none for 1.0.

    :param version: such as `(2, 0)`.
    """
    return "-cl-std=CL{}.{}".format(*version) if version > (1, 0) else ""


def newest_c_std(device: Device) -> str:
    """The build option for the newest OpenCL C. Without one, a build gets the highest 1.x.

    :param device: the device that compiles.
    """
    return c_std(device.c_version)


def is_embedded(device: Device) -> bool:
    """Whether the embedded profile's rules and limits apply.

    :param device: the device.
    """
    return device.profile == "EMBEDDED_PROFILE"
