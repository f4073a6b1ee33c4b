"""The extensions and features that have a language side."""

from clcheck import Device, Requirement, extension, predicate

from ..common import Version, standards

# Each with the oldest OpenCL C in which a device that lists it must have it. Where an extension's
# text leaves that open, it is 2.0.
EXTENSIONS: dict[str, Version] = {
    **dict.fromkeys(
        [
            "cl_khr_3d_image_writes",
            "cl_khr_byte_addressable_store",
            "cl_khr_fp16",
            "cl_khr_fp64",
            "cl_khr_global_int32_base_atomics",
            "cl_khr_global_int32_extended_atomics",
            "cl_khr_int64_base_atomics",
            "cl_khr_int64_extended_atomics",
            "cl_khr_local_int32_base_atomics",
            "cl_khr_local_int32_extended_atomics",
        ],
        (1, 1),
    ),
    **dict.fromkeys(
        [
            "cl_intel_subgroups",
            "cl_intel_subgroups_char",
            "cl_intel_subgroups_long",
            "cl_intel_subgroups_short",
            "cl_khr_depth_images",
            "cl_khr_gl_msaa_sharing",
        ],
        (1, 2),
    ),
    **dict.fromkeys(
        [
            "cl_ext_float_atomics",
            "cl_intel_required_subgroup_size",
            "cl_khr_async_work_group_copy_fence",
            "cl_khr_device_enqueue_local_arg_types",
            "cl_khr_extended_async_copies",
            "cl_khr_extended_bit_ops",
            "cl_khr_integer_dot_product",
            "cl_khr_kernel_clock",
            "cl_khr_mipmap_image",
            "cl_khr_mipmap_image_writes",
            "cl_khr_srgb_image_writes",
            "cl_khr_subgroup_ballot",
            "cl_khr_subgroup_clustered_reduce",
            "cl_khr_subgroup_extended_types",
            "cl_khr_subgroup_non_uniform_arithmetic",
            "cl_khr_subgroup_non_uniform_vote",
            "cl_khr_subgroup_rotate",
            "cl_khr_subgroup_shuffle",
            "cl_khr_subgroup_shuffle_relative",
            "cl_khr_subgroups",
            "cl_khr_work_group_uniform_arithmetic",
        ],
        (2, 0),
    ),
}
# OpenCL C 2.0 has these without listing them.
_CORE_IN_2_0 = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
]
# Those of cl_ext_float_atomics, each with its type, its address space and its kind of function.
FLOAT_ATOMICS = {
    f"__opencl_c_ext_fp{bits}_{space}_atomic_{kind.lower()}": (type, space, kind)
    for type, bits in (("float", 32), ("double", 64))
    for space in ("global", "local")
    for kind in ("ADD", "MIN_MAX")
}
FEATURES = [
    *_CORE_IN_2_0,
    *FLOAT_ATOMICS,
    "__opencl_c_3d_image_writes",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_kernel_clock_scope_device",
    "__opencl_c_kernel_clock_scope_sub_group",
    "__opencl_c_kernel_clock_scope_work_group",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
]


def case_id(name: str) -> str:
    """That of an extension's or a feature's case."""
    return f"advertised.{name.lstrip('_')}"


def advertises(name: str) -> list[Requirement]:
    """The device has the extension or feature, and a version of OpenCL C to use it in."""

    def has_feature(device: Device) -> bool:
        return name in device.c_features or (name in _CORE_IN_2_0 and device.c_version == (2, 0))

    usable = predicate(f"an OpenCL C that has {name}", lambda device: versions_with(name, device))
    return [extension(name) if name in EXTENSIONS else predicate(name, has_feature), usable]


def versions_with(name: str, device: Device) -> list[Version]:
    """The device's versions of OpenCL C that must have it, from 1.2 on and the oldest first."""
    since = EXTENSIONS.get(name, (2, 0) if name in _CORE_IN_2_0 else (3, 0))
    return [version for version in standards(device) if version >= max(since, (1, 2))]


def enable(name: str) -> str:
    """The pragma for an extension. A feature needs none."""
    return f"#pragma OPENCL EXTENSION {name} : enable\n" if name in EXTENSIONS else ""
