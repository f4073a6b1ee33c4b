"""The extensions by which a device and its platform are known."""

from clcheck import CL, Harm, Rig, expect, expect_equal, extension, platform_extension
from clcheck_runtime.common import area

family = area("identity", harm=Harm.QUERY, section="API#cl_khr_icd")
FAMILIES = [family]
# The size of each query that must give the same in every process, by its extension.
_CONSTANT = {
    "cl_khr_device_uuid": {
        "DEVICE_UUID_KHR": 16,
        "DRIVER_UUID_KHR": 16,
        "DEVICE_LUID_VALID_KHR": 4,
        "DEVICE_LUID_KHR": 8,
        "DEVICE_NODE_MASK_KHR": 4,
    },
    "cl_khr_pci_bus_info": {"DEVICE_PCI_BUS_INFO_KHR": 16},
}


@family.case("{name}", name=_CONSTANT, needs=lambda name: [extension(name)], section="API#{name}")
def is_the_same_in_each_process(rig: Rig, name: str) -> None:
    """Each answer has its size, and is the one that another process was given."""
    has_luid = rig.device.limits[CL.DEVICE_LUID_VALID_KHR]
    for query, size in _CONSTANT[name].items():
        with rig.subcase(f"CL_{query}"):
            here, there = rig.info(getattr(CL, query)), rig.device.info(getattr(CL, query))
            expect_equal(len(here), size, "the size of the answer")
            if has_luid or query not in ("DEVICE_LUID_KHR", "DEVICE_NODE_MASK_KHR"):
                expect(here == there, f"expected one answer\ngot {here.hex()} and {there.hex()}")


@family.case("cl_khr_icd", needs=[platform_extension("cl_khr_icd")])
def is_an_installable_driver(rig: Rig) -> None:
    """The platform tells the suffix of its extensions' functions, which may be empty."""
    suffix = rig.call.info("clGetPlatformInfo", rig.platform_id, CL.PLATFORM_ICD_SUFFIX_KHR)
    expect(suffix.endswith(b"\0"), "expected a terminated string")
