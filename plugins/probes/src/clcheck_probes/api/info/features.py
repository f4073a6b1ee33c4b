"""The rules that tie a device's optional features to each other and to its other answers."""

from clcheck import CL, Harm, Rig, compiler, device_version, expect, expect_equal, extension
from clcheck.kit.errors import warn_only
from clcheck.kit.types import is_embedded
from clcheck_probes.api import kit
from clcheck_probes.api.info.facts import name_versions

family = kit.area("info.features", harm=Harm.QUERY)

_LISTS_FEATURES = [device_version("3.0"), compiler()]
# Each feature of OpenCL C, and those that must come with it.
_COMPANIONS = {
    "3d_image_writes": ["images"],
    "read_write_images": ["images"],
    "pipes": ["generic_address_space"],
    "device_enqueue": ["generic_address_space", "program_scope_global_variables"],
}
# The optional atomic capabilities, and the next weaker order or narrower scope of each.
_WEAKER = {
    "order_acq_rel": "order_relaxed",
    "order_seq_cst": "order_acq_rel",
    "scope_device": "scope_work_group",
    "scope_all_devices": "scope_device",
}


def _lists(rig: Rig, feature: str) -> bool:
    return f"__opencl_c_{feature}" in dict(name_versions(rig.info(CL.DEVICE_OPENCL_C_FEATURES)))


def _can(rig: Rig, query: int, capability: str) -> bool:
    return bool(rig.info(query).number & getattr(CL, f"DEVICE_ATOMIC_{capability.upper()}"))


@family.case("companions", needs=_LISTS_FEATURES, section="C#features")
def lists_companions(rig: Rig) -> None:
    """A feature comes with those that it builds on. A full profile or 64 bits come with int64."""
    owed = {each for name, more in _COMPANIONS.items() if _lists(rig, name) for each in more}
    if not is_embedded(rig.device) or rig.device.limits[CL.DEVICE_ADDRESS_BITS] == 64:
        owed.add("int64")
    for feature in sorted(owed):
        with rig.subcase(feature):
            expect(_lists(rig, feature), "expected it in CL_DEVICE_OPENCL_C_FEATURES")


@family.case(
    "atomic_hierarchy",
    needs=[device_version("3.0")],
    section="API#CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES",
)
def has_the_weaker_too(rig: Rig) -> None:
    """A device that has a memory order or a scope also has the weaker and the narrower ones."""
    for query in ("DEVICE_ATOMIC_MEMORY_CAPABILITIES", "DEVICE_ATOMIC_FENCE_CAPABILITIES"):
        for strong, weak in _WEAKER.items():
            with rig.subcase(f"CL_{query}, {strong}"):
                has_strong, has_weak = (_can(rig, getattr(CL, query), c) for c in (strong, weak))
                expect(has_weak or not has_strong, f"expected {weak} too")


@family.case("atomic_macros", needs=_LISTS_FEATURES, section="API#CL_DEVICE_OPENCL_C_FEATURES")
def lists_its_atomics(rig: Rig) -> None:
    """The atomic features of OpenCL C should be the device's capabilities. That is a warning."""
    for name in _WEAKER:
        can = _can(rig, CL.DEVICE_ATOMIC_MEMORY_CAPABILITIES, name)
        with warn_only(rig, 'a compiler defines "some or all" of these macros, "as appropriate"'):
            wanted = f"{'' if can else 'no '}__opencl_c_{name}"
            expect(_lists(rig, name) == can, f"expected {wanted}, as in the device's capabilities")


@family.case("half", needs=[extension("cl_khr_fp16")], section="API#CL_DEVICE_HALF_FP_CONFIG")
def describes_its_halves(rig: Rig) -> None:
    """A device with halves rounds them to zero, or to nearest with infinities and NaNs."""
    config, nearest = rig.info(CL.DEVICE_HALF_FP_CONFIG), CL.FP_ROUND_TO_NEAREST | CL.FP_INF_NAN
    expect_equal(len(config), 8, "the size of CL_DEVICE_HALF_FP_CONFIG")
    is_enough = config.number & CL.FP_ROUND_TO_ZERO or config.number & nearest == nearest
    expect(is_enough, f"expected one of the two minimum capabilities, got {config.number:#x}")


@family.case("extension_list", section="API#CL_DEVICE_EXTENSIONS")
def separates_by_spaces(rig: Rig) -> None:
    """Only spaces stand between the names of extensions. Several in a row are a warning."""
    text = rig.info(CL.DEVICE_EXTENSIONS).text.strip()
    expect(text.isprintable(), f"expected only spaces between the names\ngot {text!r}")
    if "  " in text:
        rig.warn("some names have several spaces between them, which misleads simple parsers")
