"""What a function needs of a device, and what the specification allows that device."""

from collections.abc import Callable
from typing import NamedTuple

from clcheck import CL, Device, Requirement, c_version, compiler, extension, predicate

from .function import ROUNDED, Function
from .scalars import HALF, Scalar
from .ulps import Rules


class Feature(NamedTuple):
    need: Requirement
    options: Callable[[Device], str] = lambda device: ""


def _newest_c(device: Device) -> str:
    return "-cl-std=CL{}.{}".format(*device.c_version) if device.c_version >= (2, 0) else ""


def _is_embedded(device: Device) -> bool:
    return device.profile == "EMBEDDED_PROFILE"


FEATURES = {
    "OpenCL C 1.1": Feature(c_version("1.1")),
    "OpenCL C 1.2": Feature(c_version("1.2")),
    "OpenCL C 2.0": Feature(c_version("2.0"), _newest_c),
    # Its built-ins are optional features of the language, and those came with OpenCL C 3.0.
    "integer dot product": Feature(
        predicate(
            "cl_khr_integer_dot_product and OpenCL C 3.0",
            lambda d: "cl_khr_integer_dot_product" in d.extensions and d.c_version >= (3, 0),
        ),
        _newest_c,
    ),
    "extended bit operations": Feature(
        predicate(
            "cl_khr_extended_bit_ops or OpenCL C 3.1",
            lambda d: "cl_khr_extended_bit_ops" in d.extensions or d.c_version >= (3, 1),
        ),
        _newest_c,
    ),
    "unsafe math": Feature(
        c_version("2.0"), lambda device: f"{_newest_c(device)} -cl-unsafe-math-optimizations"
    ),
    "rounded divide": Feature(
        predicate(
            "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT",
            lambda d: d.limits[CL.DEVICE_SINGLE_FP_CONFIG] & CL.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        ),
        lambda device: "-cl-fp32-correctly-rounded-divide-sqrt",
    ),
}

_INT64 = predicate(
    "64-bit integers", lambda d: not _is_embedded(d) or "cles_khr_int64" in d.extensions
)
_TYPE_NEEDS = {
    "double": extension("cl_khr_fp64"),
    "half": extension("cl_khr_fp16"),
    "long": _INT64,
    "ulong": _INT64,
}
_FP_CONFIGS = {
    "float": CL.DEVICE_SINGLE_FP_CONFIG,
    "double": CL.DEVICE_DOUBLE_FP_CONFIG,
    "half": CL.DEVICE_HALF_FP_CONFIG,
}


def requirements(function: Function, scalar: Scalar) -> list[Requirement]:
    types = (scalar, *function.results(scalar))
    needs = [_TYPE_NEEDS[each.name] for each in dict.fromkeys(types) if each.name in _TYPE_NEEDS]
    if function.needs:
        needs.append(FEATURES[function.needs].need)
    if function.limits and function.limits.at(scalar, embedded=True) is None:
        what = "the full profile: the embedded one sets no limit"
        needs.append(predicate(what, lambda device: not _is_embedded(device)))
    return [compiler(), *needs]


def build_options(function: Function, device: Device) -> str:
    return FEATURES[function.needs].options(device) if function.needs else ""


def rules(function: Function, scalar: Scalar, width: int, device: Device) -> Rules:
    embedded, config = _is_embedded(device), device.limits[_FP_CONFIGS[scalar.name]]
    limit = function.limit(scalar, width, embedded)
    nearest, to_zero = config & CL.FP_ROUND_TO_NEAREST, config & CL.FP_ROUND_TO_ZERO
    rounds_to_zero = limit == ROUNDED and bool(to_zero) and not nearest
    basic = scalar in function.basic
    return Rules(
        limit=1 if rounds_to_zero else limit,
        flushes=function.may_flush or not config & CL.FP_DENORM,
        rounds_to_zero=rounds_to_zero and basic,
        may_round_to_zero=rounds_to_zero and not basic,
        any_zero=function.any_zero or (embedded and bool(function.basic)),
        # In the full profile, only halves may lack them.
        finite_only=(embedded or scalar == HALF) and not config & CL.FP_INF_NAN,
    )
