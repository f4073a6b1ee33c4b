"""What a device must take of SPIR-V, by the specification of OpenCL's SPIR-V environment."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from clcheck import CL, Array, Device, Skip
from clcheck.kit.types import TYPES

_HEADER_WORDS = 5
_OP_CAPABILITY, _OP_FUNCTION, _OP_DECORATE = 17, 54, 71
_LINKAGE_ATTRIBUTES, _IMPORT = 41, 1

_SPIRV_EXTENSIONS = {
    "cl_khr_extended_bit_ops": ["SPV_KHR_bit_instructions"],
    "cl_khr_integer_dot_product": ["SPV_KHR_integer_dot_product"],
    "cl_khr_spirv_no_integer_wrap_decoration": ["SPV_KHR_no_integer_wrap_decoration"],
    "cl_khr_subgroup_rotate": ["SPV_KHR_subgroup_rotate"],
    "cl_intel_spirv_subgroups": ["SPV_INTEL_subgroups"],
    "cl_ext_float_atomics": [
        "SPV_EXT_shader_atomic_float_add",
        "SPV_EXT_shader_atomic_float_min_max",
    ],
}

_Has = Callable[[Device], object]


def _extension(*names: str) -> _Has:
    return lambda device: not device.extensions.isdisjoint(names)


def _query(*queries: int) -> _Has:
    return lambda device: any(device.limits[query] for query in queries)


def _since_2_0(*queries: int) -> _Has:
    """What every device of OpenCL 2.x has, and a later one by a query."""
    return lambda device: device.version[0] == 2 or _query(*queries)(device)


_IMAGES = _query(CL.DEVICE_IMAGE_SUPPORT)
_FLOAT_ATOMICS = _extension("cl_ext_float_atomics")
_DOT_PRODUCT = _extension("cl_khr_integer_dot_product")
# The capabilities that clang's output can have, by number. A module with any other is not sent.
CAPABILITIES: dict[int, tuple[str, _Has]] = {
    4: ("Addresses", lambda device: True),
    5: ("Linkage", lambda device: True),
    6: ("Kernel", lambda device: True),
    7: ("Vector16", lambda device: True),
    8: ("Float16Buffer", lambda device: True),
    9: ("Float16", TYPES["half"].is_supported),
    10: ("Float64", TYPES["double"].is_supported),
    11: ("Int64", TYPES["long"].is_supported),
    12: ("Int64Atomics", _extension("cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics")),
    13: ("ImageBasic", _IMAGES),
    14: ("ImageReadWrite", _query(CL.DEVICE_MAX_READ_WRITE_IMAGE_ARGS)),
    15: ("ImageMipmap", _extension("cl_khr_mipmap_image")),
    17: ("Pipes", _since_2_0(CL.DEVICE_PIPE_SUPPORT)),
    18: (
        "Groups",
        _since_2_0(CL.DEVICE_MAX_NUM_SUB_GROUPS, CL.DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT),
    ),
    19: ("DeviceEnqueue", _since_2_0(CL.DEVICE_DEVICE_ENQUEUE_CAPABILITIES)),
    20: ("LiteralSampler", _IMAGES),
    22: ("Int16", lambda device: True),
    38: ("GenericPointer", _since_2_0(CL.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)),
    39: ("Int8", lambda device: True),
    43: ("Sampled1D", _IMAGES),
    44: ("Image1D", _IMAGES),
    46: ("SampledBuffer", _IMAGES),
    47: ("ImageBuffer", _IMAGES),
    58: ("SubgroupDispatch", _query(CL.DEVICE_MAX_NUM_SUB_GROUPS)),
    61: ("GroupNonUniform", lambda d: any("cl_khr_subgroup_" in name for name in d.extensions)),
    62: ("GroupNonUniformVote", _extension("cl_khr_subgroup_non_uniform_vote")),
    63: ("GroupNonUniformArithmetic", _extension("cl_khr_subgroup_non_uniform_arithmetic")),
    64: ("GroupNonUniformBallot", _extension("cl_khr_subgroup_ballot")),
    65: ("GroupNonUniformShuffle", _extension("cl_khr_subgroup_shuffle")),
    66: ("GroupNonUniformShuffleRelative", _extension("cl_khr_subgroup_shuffle_relative")),
    67: ("GroupNonUniformClustered", _extension("cl_khr_subgroup_clustered_reduce")),
    5568: ("SubgroupShuffleINTEL", _extension("cl_intel_spirv_subgroups")),
    5569: ("SubgroupBufferBlockIOINTEL", _extension("cl_intel_spirv_subgroups")),
    5612: ("AtomicFloat32MinMaxEXT", _FLOAT_ATOMICS),
    5613: ("AtomicFloat64MinMaxEXT", _FLOAT_ATOMICS),
    6018: ("DotProductInput4x8BitPacked", _DOT_PRODUCT),
    6017: ("DotProductInput4x8Bit", _DOT_PRODUCT),
    6019: ("DotProduct", _DOT_PRODUCT),
    6025: ("BitInstructions", _extension("cl_khr_extended_bit_ops")),
    6026: ("GroupNonUniformRotateKHR", _extension("cl_khr_subgroup_rotate")),
    6033: ("AtomicFloat32AddEXT", _FLOAT_ATOMICS),
    6034: ("AtomicFloat64AddEXT", _FLOAT_ATOMICS),
}


def versions_of(device: Device) -> set[tuple[int, int]]:
    """The versions of SPIR-V that it lists."""
    listed = re.findall(r"SPIR-V_(\d+)\.(\d+)", device.info(CL.DEVICE_IL_VERSION).text)
    return {(int(major), int(minor)) for major, minor in listed}


def extensions_of(device: Device) -> list[str]:
    """The extensions of SPIR-V that its own extensions bring."""
    return [
        x for name, each in _SPIRV_EXTENSIONS.items() if name in device.extensions for x in each
    ]


def check(module: bytes, device: Device, is_whole: bool) -> None:
    """Raise `Skip` if the device may refuse a valid module.

    :param is_whole: nothing will be linked with it, so it may import nothing of the program's.
    """
    words = np.frombuffer(module, "<u4")
    version = (int(words[1]) >> 16, int(words[1]) >> 8 & 0xFF)
    if version not in versions_of(device):
        raise Skip("--via-spirv: needs SPIR-V {}.{}".format(*version))
    for opcode, operands in _instructions(words):
        if opcode == _OP_CAPABILITY:
            name, has = CAPABILITIES.get(operands[0], (operands[0], lambda device: False))
            if not has(device):
                raise Skip(f"--via-spirv: needs the SPIR-V capability {name}")
        elif opcode == _OP_DECORATE and operands[1] == _LINKAGE_ATTRIBUTES:
            name = np.array(operands[2:-1], "<u4").tobytes().rstrip(b"\0").decode(errors="replace")
            # llvm-spirv leaves a built-in function that it does not know as a call of its symbol.
            is_ours = name.startswith(("_Z", "__", "llvm.")) or is_whole
            if operands[-1] == _IMPORT and is_ours and not name.startswith("__spirv_BuiltIn"):
                raise Skip(f"--via-spirv: the module lacks a definition of {name}")


def _instructions(words: Array) -> Iterator[tuple[int, list[int]]]:
    """Each opcode with its operands, as far as the first function."""
    at = _HEADER_WORDS
    while at < len(words):
        count, opcode = divmod(int(words[at]), 1 << 16)
        if opcode == _OP_FUNCTION:
            return
        yield opcode, words[at + 1 : at + count].tolist()
        at += count
