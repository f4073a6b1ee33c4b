"""Every parameter of every info function, with its type and the version that brought it."""

import ctypes

from attrs import frozen

from clcheck import CL


@frozen
class Type:
    """A type of `size` bytes, or an array of any length with elements of that size."""

    size: int
    is_array: bool = False
    is_text: bool = False
    is_bool: bool = False


@frozen
class Query:
    """One parameter of one function."""

    function: str
    name: str
    type: Type
    since: str

    @property
    def code(self) -> int:
        """The enumerant."""
        return int(getattr(CL, self.name))


UINT = Type(4)  # also cl_int and the enumerations
ULONG = Type(8)  # also the bit fields
SIZE = Type(ctypes.sizeof(ctypes.c_size_t))  # also handles and pointers
BOOL = Type(4, is_bool=True)
TEXT = Type(1, is_array=True, is_text=True)
SIZES = Type(SIZE.size, is_array=True)
PROPERTIES = Type(8, is_array=True)
NAME_VERSIONS = Type(68, is_array=True)

WIDTHS = [
    f"{which}_VECTOR_WIDTH_{scalar}"
    for which in ("PREFERRED", "NATIVE")
    for scalar in ("CHAR", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "HALF")
]

# Function and the prefix of its parameters -> rows of version, type and names.
_TABLE: dict[tuple[str, str], list[tuple[str, Type, str]]] = {
    ("clGetPlatformInfo", "PLATFORM_"): [
        ("1.2", TEXT, "PROFILE VERSION NAME VENDOR EXTENSIONS"),
        ("2.1", ULONG, "HOST_TIMER_RESOLUTION"),
        ("3.0", UINT, "NUMERIC_VERSION"),
        ("3.0", NAME_VERSIONS, "EXTENSIONS_WITH_VERSION"),
    ],
    ("clGetDeviceInfo", "DEVICE_"): [
        ("1.2", UINT, " ".join(WIDTHS)),
        ("1.2", UINT, "VENDOR_ID MAX_COMPUTE_UNITS MAX_WORK_ITEM_DIMENSIONS MAX_CLOCK_FREQUENCY"),
        ("1.2", UINT, "ADDRESS_BITS MAX_READ_IMAGE_ARGS MAX_WRITE_IMAGE_ARGS MAX_SAMPLERS"),
        ("1.2", UINT, "MEM_BASE_ADDR_ALIGN MIN_DATA_TYPE_ALIGN_SIZE MAX_CONSTANT_ARGS"),
        ("1.2", UINT, "GLOBAL_MEM_CACHE_TYPE GLOBAL_MEM_CACHELINE_SIZE LOCAL_MEM_TYPE"),
        ("1.2", UINT, "PARTITION_MAX_SUB_DEVICES REFERENCE_COUNT"),
        ("1.2", ULONG, "TYPE MAX_MEM_ALLOC_SIZE GLOBAL_MEM_CACHE_SIZE GLOBAL_MEM_SIZE"),
        ("1.2", ULONG, "MAX_CONSTANT_BUFFER_SIZE LOCAL_MEM_SIZE SINGLE_FP_CONFIG DOUBLE_FP_CONFIG"),
        ("1.2", ULONG, "EXECUTION_CAPABILITIES QUEUE_PROPERTIES PARTITION_AFFINITY_DOMAIN"),
        ("1.2", SIZE, "MAX_WORK_GROUP_SIZE MAX_PARAMETER_SIZE PROFILING_TIMER_RESOLUTION"),
        ("1.2", SIZE, "IMAGE2D_MAX_WIDTH IMAGE2D_MAX_HEIGHT IMAGE3D_MAX_WIDTH IMAGE3D_MAX_HEIGHT"),
        ("1.2", SIZE, "IMAGE3D_MAX_DEPTH IMAGE_MAX_BUFFER_SIZE IMAGE_MAX_ARRAY_SIZE"),
        ("1.2", SIZE, "PRINTF_BUFFER_SIZE PLATFORM PARENT_DEVICE"),
        ("1.2", BOOL, "IMAGE_SUPPORT ERROR_CORRECTION_SUPPORT HOST_UNIFIED_MEMORY ENDIAN_LITTLE"),
        ("1.2", BOOL, "AVAILABLE COMPILER_AVAILABLE LINKER_AVAILABLE PREFERRED_INTEROP_USER_SYNC"),
        ("1.2", TEXT, "NAME VENDOR PROFILE VERSION OPENCL_C_VERSION EXTENSIONS BUILT_IN_KERNELS"),
        ("1.2", SIZES, "MAX_WORK_ITEM_SIZES PARTITION_PROPERTIES PARTITION_TYPE"),
        ("2.0", UINT, "MAX_READ_WRITE_IMAGE_ARGS IMAGE_PITCH_ALIGNMENT"),
        ("2.0", UINT, "IMAGE_BASE_ADDRESS_ALIGNMENT MAX_ON_DEVICE_QUEUES MAX_ON_DEVICE_EVENTS"),
        ("2.0", UINT, "QUEUE_ON_DEVICE_PREFERRED_SIZE QUEUE_ON_DEVICE_MAX_SIZE"),
        ("2.0", UINT, "MAX_PIPE_ARGS PIPE_MAX_ACTIVE_RESERVATIONS PIPE_MAX_PACKET_SIZE"),
        ("2.0", UINT, "PREFERRED_PLATFORM_ATOMIC_ALIGNMENT PREFERRED_GLOBAL_ATOMIC_ALIGNMENT"),
        ("2.0", UINT, "PREFERRED_LOCAL_ATOMIC_ALIGNMENT"),
        ("2.0", ULONG, "QUEUE_ON_DEVICE_PROPERTIES SVM_CAPABILITIES"),
        ("2.0", SIZE, "MAX_GLOBAL_VARIABLE_SIZE GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE"),
        ("2.1", UINT, "MAX_NUM_SUB_GROUPS"),
        ("2.1", BOOL, "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"),
        ("2.1", TEXT, "IL_VERSION"),
        ("3.0", UINT, "NUMERIC_VERSION"),
        ("3.0", ULONG, "ATOMIC_MEMORY_CAPABILITIES ATOMIC_FENCE_CAPABILITIES"),
        ("3.0", ULONG, "DEVICE_ENQUEUE_CAPABILITIES"),
        ("3.0", SIZE, "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"),
        ("3.0", BOOL, "NON_UNIFORM_WORK_GROUP_SUPPORT WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"),
        ("3.0", BOOL, "GENERIC_ADDRESS_SPACE_SUPPORT PIPE_SUPPORT"),
        ("3.0", TEXT, "LATEST_CONFORMANCE_VERSION_PASSED"),
        ("3.0", NAME_VERSIONS, "EXTENSIONS_WITH_VERSION ILS_WITH_VERSION OPENCL_C_FEATURES"),
        ("3.0", NAME_VERSIONS, "BUILT_IN_KERNELS_WITH_VERSION OPENCL_C_ALL_VERSIONS"),
        ("3.1", Type(CL.UUID_SIZE), "UUID"),
        ("3.1", Type(CL.LUID_SIZE), "LUID"),
        ("3.1", BOOL, "LUID_VALID"),
        ("3.1", UINT, "NODE_MASK"),
        ("3.1", ULONG, "INTEGER_DOT_PRODUCT_CAPABILITIES"),
        ("3.1", Type(24), "INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT"),
        ("3.1", Type(24), "INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED"),
        ("3.1", SIZES, "SPIRV_EXTENDED_INSTRUCTION_SETS SPIRV_EXTENSIONS"),
        ("3.1", Type(4, is_array=True), "SPIRV_CAPABILITIES"),
    ],
    ("clGetDeviceInfo", "DRIVER_"): [("1.2", TEXT, "VERSION"), ("3.1", Type(CL.UUID_SIZE), "UUID")],
    ("clGetContextInfo", "CONTEXT_"): [
        ("1.2", UINT, "REFERENCE_COUNT NUM_DEVICES"),
        ("1.2", SIZES, "DEVICES PROPERTIES"),
    ],
    ("clGetCommandQueueInfo", "QUEUE_"): [
        ("1.2", SIZE, "CONTEXT DEVICE"),
        ("1.2", UINT, "REFERENCE_COUNT"),
        ("1.2", ULONG, "PROPERTIES"),
        ("2.1", SIZE, "DEVICE_DEFAULT"),
        ("3.0", PROPERTIES, "PROPERTIES_ARRAY"),
    ],
    ("clGetMemObjectInfo", "MEM_"): [
        ("1.2", UINT, "TYPE MAP_COUNT REFERENCE_COUNT"),
        ("1.2", ULONG, "FLAGS"),
        ("1.2", SIZE, "SIZE HOST_PTR CONTEXT ASSOCIATED_MEMOBJECT OFFSET"),
        ("2.0", BOOL, "USES_SVM_POINTER"),
        ("3.0", PROPERTIES, "PROPERTIES"),
    ],
    ("clGetImageInfo", "IMAGE_"): [
        ("1.2", Type(8), "FORMAT"),
        ("1.2", SIZE, "ELEMENT_SIZE ROW_PITCH SLICE_PITCH WIDTH HEIGHT DEPTH ARRAY_SIZE BUFFER"),
        ("1.2", UINT, "NUM_MIP_LEVELS NUM_SAMPLES"),
    ],
    ("clGetSamplerInfo", "SAMPLER_"): [
        ("1.2", UINT, "REFERENCE_COUNT ADDRESSING_MODE FILTER_MODE"),
        ("1.2", SIZE, "CONTEXT"),
        ("1.2", BOOL, "NORMALIZED_COORDS"),
        ("3.0", PROPERTIES, "PROPERTIES"),
    ],
    ("clGetProgramInfo", "PROGRAM_"): [
        ("1.2", UINT, "REFERENCE_COUNT NUM_DEVICES"),
        ("1.2", SIZE, "CONTEXT NUM_KERNELS"),
        ("1.2", SIZES, "DEVICES BINARY_SIZES BINARIES"),
        ("1.2", TEXT, "SOURCE KERNEL_NAMES"),
        ("2.1", Type(1, is_array=True), "IL"),
        ("2.2", BOOL, "SCOPE_GLOBAL_CTORS_PRESENT SCOPE_GLOBAL_DTORS_PRESENT"),
    ],
    ("clGetProgramBuildInfo", "PROGRAM_"): [
        ("1.2", UINT, "BUILD_STATUS BINARY_TYPE"),
        ("1.2", TEXT, "BUILD_OPTIONS BUILD_LOG"),
        ("2.0", SIZE, "BUILD_GLOBAL_VARIABLE_TOTAL_SIZE"),
    ],
    ("clGetKernelInfo", "KERNEL_"): [
        ("1.2", TEXT, "FUNCTION_NAME ATTRIBUTES"),
        ("1.2", UINT, "NUM_ARGS REFERENCE_COUNT"),
        ("1.2", SIZE, "CONTEXT PROGRAM"),
    ],
    ("clGetKernelWorkGroupInfo", "KERNEL_"): [
        ("1.2", SIZE, "WORK_GROUP_SIZE PREFERRED_WORK_GROUP_SIZE_MULTIPLE"),
        ("1.2", Type(3 * SIZE.size), "COMPILE_WORK_GROUP_SIZE"),
        ("1.2", ULONG, "LOCAL_MEM_SIZE PRIVATE_MEM_SIZE"),
    ],
    ("clGetKernelArgInfo", "KERNEL_ARG_"): [
        ("1.2", UINT, "ADDRESS_QUALIFIER ACCESS_QUALIFIER"),
        ("1.2", ULONG, "TYPE_QUALIFIER"),
        ("1.2", TEXT, "TYPE_NAME NAME"),
    ],
    ("clGetEventInfo", "EVENT_"): [
        ("1.2", SIZE, "COMMAND_QUEUE CONTEXT"),
        ("1.2", UINT, "COMMAND_TYPE COMMAND_EXECUTION_STATUS REFERENCE_COUNT"),
    ],
    ("clGetEventProfilingInfo", "PROFILING_COMMAND_"): [
        ("1.2", ULONG, "QUEUED SUBMIT START END"),
        ("2.0", ULONG, "COMPLETE"),
    ],
}

QUERIES = [
    Query(function, prefix + name, type, since)
    for (function, prefix), rows in _TABLE.items()
    for since, type, names in rows
    for name in names.split()
]
