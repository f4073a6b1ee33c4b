"""What a function needs of a device, and what the specification allows that device."""

from collections.abc import Callable

import attrs

from clcheck import CL, Device, Requirement, c_version, compiler, predicate
from clcheck.kit.types import HALF, Type, is_embedded, newest_c_std

from .function import ROUNDED, Function
from .ulps import Rules


@attrs.frozen
class Feature:
    need: Requirement
    options: Callable[[Device], str] = lambda device: ""


FEATURES = {
    "OpenCL C 1.1": Feature(c_version("1.1")),
    "OpenCL C 1.2": Feature(c_version("1.2")),
    "OpenCL C 2.0": Feature(c_version("2.0"), newest_c_std),
    # Its built-ins are optional features of the language, and those came with OpenCL C 3.0.
    "integer dot product": Feature(
        predicate(
            "cl_khr_integer_dot_product and OpenCL C 3.0",
            lambda d: "cl_khr_integer_dot_product" in d.extensions and d.c_version >= (3, 0),
        ),
        newest_c_std,
    ),
    "extended bit operations": Feature(
        predicate(
            "cl_khr_extended_bit_ops or OpenCL C 3.1",
            lambda d: "cl_khr_extended_bit_ops" in d.extensions or d.c_version >= (3, 1),
        ),
        newest_c_std,
    ),
    "unsafe math": Feature(
        c_version("2.0"), lambda device: f"{newest_c_std(device)} -cl-unsafe-math-optimizations"
    ),
    "rounded divide": Feature(
        predicate(
            "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT",
            lambda d: d.limits[CL.DEVICE_SINGLE_FP_CONFIG] & CL.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        ),
        lambda device: "-cl-fp32-correctly-rounded-divide-sqrt",
    ),
}


def requirements(function: Function, scalar: Type) -> list[Requirement]:
    types = (scalar, *function.results(scalar))
    needs = [need for each in dict.fromkeys(types) for need in each.needs]
    if function.needs:
        needs.append(FEATURES[function.needs].need)
    if function.limits and function.limits.at(scalar, embedded=True) is None:
        what = "the full profile: the embedded one sets no limit"
        needs.append(predicate(what, lambda device: not is_embedded(device)))
    return [compiler(), *needs]


def build_options(function: Function, device: Device) -> str:
    return FEATURES[function.needs].options(device) if function.needs else ""


def rules(function: Function, scalar: Type, width: int, device: Device) -> Rules:
    embedded, config = is_embedded(device), scalar.fp_config(device)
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
