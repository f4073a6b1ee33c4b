"""What the specification says of a platform's and a device's answers."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from clcheck import CL, Answer, CLError, Rig
from clcheck.kit.types import is_embedded
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures
from clcheck_probes.api.info.facts import (
    ANY,
    Fact,
    Rule,
    Subject,
    at_least,
    between,
    has_bits,
    includes,
    major_minor,
    matches,
    name_versions,
    one_of,
)
from clcheck_probes.api.info.table import QUERIES, WIDTHS

_KB, _MB, _GB = 1 << 10, 1 << 20, 1 << 30
# Minima of the full profile in 1.2 and from 2.0 on, then the same of the embedded profile.
_MINIMA = {
    "MAX_COMPUTE_UNITS": (1, 1, 1, 1),
    "MAX_WORK_ITEM_DIMENSIONS": (3, 3, 3, 3),
    "MAX_WORK_GROUP_SIZE": (1, 1, 1, 1),
    "MAX_PARAMETER_SIZE": (1024, 1024, 256, 256),
    "MEM_BASE_ADDR_ALIGN": (1024, 1024, 512, 512),
    "MIN_DATA_TYPE_ALIGN_SIZE": (128, 128, 64, 64),
    "MAX_CONSTANT_BUFFER_SIZE": (64 * _KB, 64 * _KB, _KB, _KB),
    "MAX_CONSTANT_ARGS": (8, 8, 4, 4),
    "LOCAL_MEM_SIZE": (32 * _KB, 32 * _KB, _KB, _KB),
    "PRINTF_BUFFER_SIZE": (_MB, _MB, _KB, _KB),
}
# The same for optional features, by the query that is not 0 if the device has the feature.
_FEATURE_MINIMA = {
    "IMAGE_SUPPORT": {
        "MAX_READ_IMAGE_ARGS": (128, 128, 8, 8),
        "MAX_WRITE_IMAGE_ARGS": (8, 8, 1, 1),  # as in the Khronos suite; see `write_images`
        "MAX_SAMPLERS": (16, 16, 8, 8),
        "IMAGE2D_MAX_WIDTH": (8192, 16384, 2048, 2048),
        "IMAGE2D_MAX_HEIGHT": (8192, 16384, 2048, 2048),
        "IMAGE3D_MAX_WIDTH": (2048, 2048, 0, 2048),
        "IMAGE3D_MAX_HEIGHT": (2048, 2048, 0, 2048),
        "IMAGE3D_MAX_DEPTH": (2048, 2048, 0, 2048),
        "IMAGE_MAX_BUFFER_SIZE": (65536, 65536, 2048, 2048),
        "IMAGE_MAX_ARRAY_SIZE": (2048, 2048, 256, 256),
    },
    "PIPE_SUPPORT": {
        "MAX_PIPE_ARGS": (0, 16, 0, 16),
        "PIPE_MAX_ACTIVE_RESERVATIONS": (0, 1, 0, 1),
        "PIPE_MAX_PACKET_SIZE": (0, 1024, 0, 1024),
    },
    "DEVICE_ENQUEUE_CAPABILITIES": {
        "QUEUE_ON_DEVICE_PREFERRED_SIZE": (0, 16 * _KB, 0, 16 * _KB),
        "QUEUE_ON_DEVICE_MAX_SIZE": (0, 256 * _KB, 0, 64 * _KB),
        "MAX_ON_DEVICE_QUEUES": (0, 1, 0, 1),
        "MAX_ON_DEVICE_EVENTS": (0, 1024, 0, 1024),
    },
    "MAX_READ_WRITE_IMAGE_ARGS": {"MAX_READ_WRITE_IMAGE_ARGS": (0, 64, 0, 8)},
    "MAX_GLOBAL_VARIABLE_SIZE": {"MAX_GLOBAL_VARIABLE_SIZE": (0, 64 * _KB, 0, 64 * _KB)},
}
# A feature macro of OpenCL C 3.0 is listed exactly when its query is not 0.
_FEATURE_MACROS = {
    "images": "IMAGE_SUPPORT",
    "fp64": "DOUBLE_FP_CONFIG",
    "pipes": "PIPE_SUPPORT",
    "device_enqueue": "DEVICE_ENQUEUE_CAPABILITIES",
    "generic_address_space": "GENERIC_ADDRESS_SPACE_SUPPORT",
    "program_scope_global_variables": "MAX_GLOBAL_VARIABLE_SIZE",
    "read_write_images": "MAX_READ_WRITE_IMAGE_ARGS",
    "subgroups": "MAX_NUM_SUB_GROUPS",
    "work_group_collective_functions": "WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT",
}
_EXTENSIONS_1_1 = """byte_addressable_store global_int32_base_atomics global_int32_extended_atomics
    local_int32_base_atomics local_int32_extended_atomics"""
_IMAGE_EXTENSIONS_2_0 = "3d_image_writes depth_images image2d_from_buffer"
_EXTENSIONS_3_1 = """device_uuid extended_bit_ops integer_dot_product spirv_queries subgroup_rotate
    subgroup_extended_types subgroup_shuffle subgroup_shuffle_relative suggested_local_work_size"""
_SPIRV_MINORS = {(2, 1): 1, (2, 2): 3, (3, 1): 5}
_TYPES = (CL.DEVICE_TYPE_CPU, CL.DEVICE_TYPE_GPU, CL.DEVICE_TYPE_ACCELERATOR, CL.DEVICE_TYPE_CUSTOM)
_PARTITIONS = range(CL.DEVICE_PARTITION_EQUALLY, CL.DEVICE_PARTITION_BY_AFFINITY_DOMAIN + 1)

_PROFILE = matches("(FULL|EMBEDDED)_PROFILE", "FULL_PROFILE or EMBEDDED_PROFILE")
VERSION = matches(r"OpenCL [1-9]\d*\.\d+ .*", "'OpenCL <major>.<minor> <anything>'")
_NAME = matches(r".*\S.*", "a name").as_warning("the specification does not forbid it")


def _numeric(version: tuple[int, int]) -> Rule:
    return Rule(f"version {version}, as in the string", lambda a: major_minor(a.number) == version)


def _names(names: Iterable[str]) -> Rule:
    wanted = sorted({name.strip() for name in names} - {""})
    return Rule(
        "each name of the string once",
        lambda answer: sorted(name for name, _ in name_versions(answer)) == wanted,
        detail=str(wanted),
    )


def platforms(fixtures: Fixtures) -> Iterator[Subject]:
    """The device's platform."""
    rig = fixtures.rig
    lists = [
        set(rig.call.info("clGetDeviceInfo", device, CL.DEVICE_EXTENSIONS).text.split())
        for device in kit.all_devices(rig)
    ]
    common = includes(set.intersection(*lists))
    facts: dict[str, Fact] = {
        "PLATFORM_PROFILE": _PROFILE,
        "PLATFORM_VERSION": VERSION,
        "PLATFORM_NAME": _NAME,
        "PLATFORM_VENDOR": _NAME,
        "PLATFORM_EXTENSIONS": common.as_warning("the platform may have absent devices"),
        "PLATFORM_NUMERIC_VERSION": _numeric(rig.device.platform_version),
        "PLATFORM_EXTENSIONS_WITH_VERSION": _names(rig.device.platform_extensions),
    }
    yield Subject("the platform", (fixtures.platform,), facts)


def devices(fixtures: Fixtures) -> Iterator[Subject]:
    """The device."""
    claims = _Claims(fixtures.rig)
    facts = claims.identity() | claims.limits() | claims.capabilities() | claims.lists()
    named = {f"DEVICE_{name}": fact for name, fact in facts.items()}
    named = {query.name: one_of(0, 1) for query in QUERIES if query.type.is_bool} | named
    yield Subject("the device", (fixtures.device,), named | {"DRIVER_VERSION": _NAME})
    yield Subject(
        "the device", (fixtures.device,), {"DEVICE_MAX_WRITE_IMAGE_ARGS": claims.write_images()}
    )


class _Claims:
    """What follows from the device's version, its profile and its other answers."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.version = rig.device.version
        self.is_2x = self.version[0] == 2  # the versions in which most features are required
        self.embedded = is_embedded(rig.device)
        self.extensions = self.ask("EXTENSIONS").text.split()

    def ask(self, name: str) -> Answer:
        try:
            return self.rig.info(getattr(CL, f"DEVICE_{name}"))
        except CLError:
            return Answer()  # newer than the device, or a fault that its own case reports

    def has(self, feature: str) -> bool:
        if self.is_2x and feature != "IMAGE_SUPPORT":
            return "IMAGE" not in feature or self.has("IMAGE_SUPPORT")
        return bool(self.ask(feature).number)

    def identity(self) -> dict[str, Fact]:
        kind = one_of(*_TYPES)
        if self.version < kit.NEWEST:  # earlier texts allow "a combination"
            kind = Rule("a device type", lambda a: a.number & sum(_TYPES) and a.number < 32)
        platform = one_of(*kit.listed(self.rig, "clGetPlatformIDs"))
        c_version = r"2\.0" if self.is_2x else r"(1\.2|[2-9]\.\d+)"
        c_grammar = f"OpenCL C {c_version} .*" + ("" if self.has("COMPILER_AVAILABLE") else "|")
        return {
            "TYPE": kind,
            "NAME": _NAME,
            "VENDOR": _NAME,
            "PROFILE": _PROFILE,
            "VERSION": VERSION,
            "NUMERIC_VERSION": _numeric(self.version),
            "OPENCL_C_VERSION": matches(c_grammar, f"the form {c_grammar}"),
            "PLATFORM": evolve(platform, wanted="a listed platform", detail=platform.wanted),
            "PARENT_DEVICE": 0,
            "REFERENCE_COUNT": 1,
            "PARTITION_TYPE": Rule("nothing, or one 0", lambda a: a.array().tolist() in ([], [0])),
        }

    def limits(self) -> dict[str, Fact]:
        column = 2 * self.embedded + (self.version >= (2, 0))
        facts: dict[str, Fact] = {name: at_least(row[column]) for name, row in _MINIMA.items()}
        for feature, minima in _FEATURE_MINIMA.items():
            absent = 0 if self.version >= (3, 0) else ANY
            has = self.has(feature)
            facts |= {
                name: at_least(row[column]) if has else absent for name, row in minima.items()
            }
        quarter = self.ask("GLOBAL_MEM_SIZE").number // 4
        share = quarter if self.version < (2, 0) else min(quarter, _GB)
        facts["MAX_MEM_ALLOC_SIZE"] = at_least(max(share, (128, 32, 1, 1)[column] * _MB))
        dimensions = self.ask("MAX_WORK_ITEM_DIMENSIONS").number
        facts["MAX_WORK_ITEM_SIZES"] = Rule(
            f"{dimensions} sizes above 0", lambda a: len(a.array()) == dimensions and all(a.array())
        )
        facts["PARTITION_MAX_SUB_DEVICES"] = between(0, self.ask("MAX_COMPUTE_UNITS").number)
        from_buffer = "cl_khr_image2d_from_buffer" in self.extensions
        power_of_two = Rule("a power of two", lambda answer: answer.number.bit_count() == 1)
        for name in ("IMAGE_PITCH_ALIGNMENT", "IMAGE_BASE_ADDRESS_ALIGNMENT"):
            facts[name] = power_of_two if from_buffer else ANY if self.is_2x else 0
        lacking: dict[str, Fact] = {}  # the widths of the types that the device does not have
        if not self.has_doubles:
            lacking["DOUBLE"] = 0
        if "cl_khr_fp16" not in self.extensions:
            lacking["HALF"] = 0
        if self.embedded and "cles_khr_int64" not in self.extensions:
            lacking["LONG"] = ANY
        width = at_least(1).as_warning("the specification gives no minimum")
        for name in WIDTHS:
            facts[name] = lacking.get(name.rpartition("_")[2], width)
        return facts

    def write_images(self) -> Rule:
        """The minimum from 2.0 on, which conformant devices need not reach."""
        if self.version < (2, 0) or not self.has("IMAGE_SUPPORT"):
            return ANY
        least = at_least(8 if self.embedded else 64)
        return least.as_warning("the Khronos suite asks only for the minimum of 1.2")

    @property
    def has_doubles(self) -> bool:
        return "cl_khr_fp64" in self.extensions

    def capabilities(self) -> dict[str, Fact]:
        single = has_bits(CL.FP_ROUND_TO_NEAREST | CL.FP_INF_NAN)
        if self.embedded:
            roundings = CL.FP_ROUND_TO_NEAREST | CL.FP_ROUND_TO_ZERO
            single = Rule("rounding to nearest or to zero", lambda a: a.number & roundings)
        double = CL.FP_FMA | CL.FP_ROUND_TO_NEAREST | CL.FP_INF_NAN | CL.FP_DENORM
        if self.version < (2, 0):
            double |= CL.FP_ROUND_TO_ZERO | CL.FP_ROUND_TO_INF
        atomics = CL.DEVICE_ATOMIC_ORDER_RELAXED | CL.DEVICE_ATOMIC_SCOPE_WORK_GROUP
        on_device = has_bits(CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL.QUEUE_PROFILING_ENABLE)
        enqueues = self.has("DEVICE_ENQUEUE_CAPABILITIES")
        sub_groups = self.version in _SPIRV_MINORS or "cl_khr_subgroups" in self.extensions
        progress = between("cl_khr_subgroups" in self.extensions, self.has("MAX_NUM_SUB_GROUPS"))
        return {
            "ADDRESS_BITS": one_of(32, 64),
            "SINGLE_FP_CONFIG": single,
            "DOUBLE_FP_CONFIG": has_bits(double) if self.has_doubles else 0,
            "GLOBAL_MEM_CACHE_TYPE": one_of(CL.NONE, CL.READ_ONLY_CACHE, CL.READ_WRITE_CACHE),
            "LOCAL_MEM_TYPE": one_of(CL.LOCAL, CL.GLOBAL),
            "COMPILER_AVAILABLE": between(not self.embedded, 1),
            "LINKER_AVAILABLE": between(self.has("COMPILER_AVAILABLE"), 1),
            "EXECUTION_CAPABILITIES": has_bits(CL.EXEC_KERNEL),
            "QUEUE_PROPERTIES": has_bits(CL.QUEUE_PROFILING_ENABLE),
            "QUEUE_ON_DEVICE_PROPERTIES": on_device if enqueues else 0,
            "DEVICE_ENQUEUE_CAPABILITIES": one_of(0, 1, 3),  # a default queue needs queues
            "GENERIC_ADDRESS_SPACE_SUPPORT": between(enqueues or self.has("PIPE_SUPPORT"), 1),
            "SVM_CAPABILITIES": has_bits(CL.DEVICE_SVM_COARSE_GRAIN_BUFFER * self.is_2x),
            "MAX_NUM_SUB_GROUPS": at_least(int(sub_groups)),
            "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS": progress,
            "ATOMIC_MEMORY_CAPABILITIES": has_bits(atomics),
            "ATOMIC_FENCE_CAPABILITIES": has_bits(atomics | CL.DEVICE_ATOMIC_ORDER_ACQ_REL),
            "INTEGER_DOT_PRODUCT_CAPABILITIES": has_bits(
                CL.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED
            ),
            "PARTITION_AFFINITY_DOMAIN": between(0, 63),
            "PARTITION_PROPERTIES": Rule(
                "partition types, or one 0",
                lambda a: a and all(p in (0, *_PARTITIONS) or p >= 0x4000 for p in a.array()),
            ),
        }

    def lists(self) -> dict[str, Fact]:
        required = "" if self.embedded else _EXTENSIONS_1_1
        if self.is_2x and self.has("IMAGE_SUPPORT") and not self.embedded:
            required += f" {_IMAGE_EXTENSIONS_2_0}"
        if self.version >= (3, 1):
            required += f" {_EXTENSIONS_3_1}"
        spirv = {f"SPIR-V_1.{minor}" for minor in range(_SPIRV_MINORS.get(self.version, 0))}
        il = matches(r" *(\S+_\d+\.\d+( +|$))*", "")
        ils = sorted(self.ask("IL_VERSION").text.split())
        c_versions = {(1, 0), (1, 1), (1, 2), (3, 0), min(self.version, kit.NEWEST)}
        macros = {f"__opencl_c_{m}": self.has(query) for m, query in _FEATURE_MACROS.items()}
        if not self.has("COMPILER_AVAILABLE"):
            c_versions, macros = set(), {}
        return {
            "EXTENSIONS": includes(f"cl_khr_{name}" for name in required.split()),
            "EXTENSIONS_WITH_VERSION": _names(self.extensions),
            "BUILT_IN_KERNELS_WITH_VERSION": _names(self.ask("BUILT_IN_KERNELS").text.split(";")),
            "IL_VERSION": Rule(
                f"words like <name>_<major>.<minor>, among them {sorted(spirv)}",
                lambda answer: il.holds(answer) and spirv <= set(answer.text.split()),
            ),
            "ILS_WITH_VERSION": Rule(
                "each word of CL_DEVICE_IL_VERSION once",
                lambda a: sorted(f"{n}_{v[0]}.{v[1]}" for n, v in name_versions(a)) == ils,
                detail=str(ils),
            ),
            "OPENCL_C_ALL_VERSIONS": Rule(
                f"'OpenCL C' in at least the versions {sorted(c_versions)}",
                lambda a: {("OpenCL C", version) for version in c_versions} <= {*name_versions(a)},
            ),
            "OPENCL_C_FEATURES": Rule(
                "features that agree with the other queries",
                lambda a: all((m in dict(name_versions(a))) == has for m, has in macros.items()),
                detail=str(macros),
            ),
        }
