"""What the specification says of parameters, and their C types do not."""

from clcheck.cl.registry import EXECUTION_STATUS

TRUE_TYPES = {
    "execution_status": EXECUTION_STATUS,
    "command_exec_callback_type": EXECUTION_STATUS,
    "buffer_create_info": "const cl_buffer_region *",
}
SIZES = {
    "arg_value": "arg_size",
    "pattern": "pattern_size",
    "spec_value": "spec_size",
    "ptr": "size",
    "host_ptr": "size",
}
"""For a pointer, the parameter that gives its size in bytes."""
PROPERTY_TYPES = {
    "CL_CONTEXT_PLATFORM": "cl_platform_id",
    "CL_QUEUE_PROPERTIES": "cl_command_queue_properties",
    "CL_SAMPLER_ADDRESSING_MODE": "cl_addressing_mode",
    "CL_SAMPLER_FILTER_MODE": "cl_filter_mode",
    "CL_SAMPLER_NORMALIZED_COORDS": "cl_bool",
    "CL_SEMAPHORE_TYPE_KHR": "cl_semaphore_type_khr",
    "CL_COMMAND_BUFFER_FLAGS_KHR": "cl_command_buffer_flags_khr",
}
# Inputs, though they are not const.
_NO_OUTPUTS = ("args", "host_ptr", "mapped_ptr", "svm_pointer", "svm_pointers", "user_data")


def is_output(name: str, type: str) -> bool:
    """Whether the driver writes through this parameter."""
    return type.endswith("*") and not type.startswith("const") and name not in _NO_OUTPUTS
