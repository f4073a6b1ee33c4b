"""What a device offers of C11's atomics: orders, scopes, types and address spaces."""

from clcheck import CL, Device, Requirement, c_version, extension, predicate
from clcheck.kit.types import Type

INT64_EXTENSIONS = ("cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics")
C11 = c_version("2.0")

# The feature and the capability that each order and scope takes from OpenCL 3.0 on.
_ACQ_REL = ("__opencl_c_atomic_order_acq_rel", CL.DEVICE_ATOMIC_ORDER_ACQ_REL)
_OPTIONAL = {
    "acquire": _ACQ_REL,
    "release": _ACQ_REL,
    "acq_rel": _ACQ_REL,
    "seq_cst": ("__opencl_c_atomic_order_seq_cst", CL.DEVICE_ATOMIC_ORDER_SEQ_CST),
    "device": ("__opencl_c_atomic_scope_device", CL.DEVICE_ATOMIC_SCOPE_DEVICE),
    "all_svm_devices": ("__opencl_c_atomic_scope_all_devices", CL.DEVICE_ATOMIC_SCOPE_ALL_DEVICES),
}
_FLOAT_QUERIES = {
    "half": CL.DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT,
    "float": CL.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT,
    "double": CL.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT,
}
_FLOAT_KINDS = {"add": "ADD", "sub": "ADD", "min": "MIN_MAX", "max": "MIN_MAX"}


def has(device: Device, word: str, in_fence: bool = False) -> bool:
    """Whether an order or a scope may be used, in an atomic function or in a fence."""
    if word == "sub_group":
        return "__opencl_c_subgroups" in device.c_features
    if word not in _OPTIONAL or device.version < (3, 0):
        return True
    feature, capability = _OPTIONAL[word]
    query = (
        CL.DEVICE_ATOMIC_FENCE_CAPABILITIES if in_fence else CL.DEVICE_ATOMIC_MEMORY_CAPABILITIES
    )
    needs_feature = device.c_version >= (3, 0) and not (in_fence and _OPTIONAL[word] is _ACQ_REL)
    return bool(device.limits[query] & capability) and (
        feature in device.c_features or not needs_feature
    )


def has_generic(device: Device) -> bool:
    return device.c_version[0] == 2 or "__opencl_c_generic_address_space" in device.c_features


def spaces(device: Device, operation: str, type: Type) -> list[str]:
    """Where the operation may be used on the type. Some on floats are cl_ext_float_atomics'."""
    if not type.is_float or (type.bits > 16 and operation not in _FLOAT_KINDS):
        return ["global", "local"]
    if "cl_ext_float_atomics" not in device.extensions:
        return []
    kind, offered = _FLOAT_KINDS.get(operation, "LOAD_STORE"), _FLOAT_QUERIES[type.name]
    return [
        space
        for space in ("global", "local")
        if device.limits[offered] & getattr(CL, f"DEVICE_{space.upper()}_FP_ATOMIC_{kind}_EXT")
    ]


def c11_needs(operation: str, type: Type) -> list[Requirement]:
    wide = [extension(name) for name in INT64_EXTENSIONS if type.bits == 64]
    offered = predicate(f"atomic {operation} of {type}", lambda d: spaces(d, operation, type))
    return [C11, *type.needs, *wide, offered]
