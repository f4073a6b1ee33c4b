"""What platforms, devices and imported objects say of sharing."""

from collections.abc import Mapping
from contextlib import nullcontext

import numpy as np
from attrs import frozen

from clcheck import CL, Array, Family, Harm, Rig, detailed, expect, expect_code, expect_equal
from clcheck.kit.errors import warn_only
from clcheck_vk_sharing import NAME
from clcheck_vk_sharing.descriptors import set_apart
from clcheck_vk_sharing.interop import MEMORY, MEMORY_FD, SEMAPHORE_FD, SEMAPHORES, lists
from clcheck_vk_sharing.shapes import BUFFER, IMAGES, Shape
from clcheck_vk_sharing.sharing import (
    BINARY,
    EXPORTABLE,
    MEMORY_HANDLE,
    ORIGINS,
    SEMAPHORE_HANDLE,
    Sharing,
)

family = Family(
    "vk_sharing.queries", smoke=["memory.buffer"], harm=Harm.QUERY, section="API#clGetDeviceInfo"
)
FAMILIES = [family]
_LINEAR = "EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES"
_DEPENDENCIES = {
    MEMORY_FD: ["cl_khr_external_memory"],
    SEMAPHORE_FD: ["cl_khr_external_semaphore", "cl_khr_semaphore"],
}


@frozen
class Listing:
    """A query that the platform and the device both have, and what the device's must hold."""

    name: str
    query: str
    extension: str
    holds: int | None = None


_LISTINGS = (
    Listing("memory_import", "EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES", MEMORY_FD, MEMORY_HANDLE),
    Listing("semaphore_types", "SEMAPHORE_TYPES", "cl_khr_semaphore", CL.SEMAPHORE_TYPE_BINARY_KHR),
    Listing("semaphore_import", "SEMAPHORE_IMPORT_HANDLE_TYPES", "cl_khr_external_semaphore"),
    Listing("semaphore_export", "SEMAPHORE_EXPORT_HANDLE_TYPES", "cl_khr_external_semaphore"),
)


def _listed(rig: Rig, owner: str, query: str) -> list[int]:
    """The types that the "Device" or the "Platform" lists. Too little room must be refused."""
    rig.resource(NAME)  # an emulation begins when Vulkan is opened
    function, name = f"clGet{owner}Info", getattr(CL, f"{owner.upper()}_{query}_KHR")
    subject = rig.device_id if owner == "Device" else rig.platform_id
    types = rig.call.info(function, subject, name).array(np.uint32)
    if types.size:
        code = getattr(rig.raw, function)(subject, name, types.nbytes - 1, types.copy(), None)
        expect_code(code, CL.INVALID_VALUE, what=f"{function} with too little room")
    return list(types.tolist())


def _expect_among(some: list[int], every: list[int], what: str) -> None:
    listed = f"{[*map(hex, some)]} and {[*map(hex, every)]}"
    expect(set(some) <= set(every), f"expected {what}\ngot {listed}")


@family.case("device.{each.name}", each=_LISTINGS, needs=lambda each: [lists(each.extension)])
def device_lists(rig: Rig, each: Listing) -> None:
    """The device answers with a list, which has the type that its extensions promise."""
    types = _listed(rig, "Device", each.query)
    _expect_among([each.holds] if each.holds else [], types, "the extension's type to be listed")


@family.case(
    "platform.{each.name}",
    each=_LISTINGS,
    needs=lambda each: [lists(each.extension)],
    section="API#clGetPlatformInfo",
)
def platform_lists(rig: Rig, each: Listing) -> None:
    """The platform lists the types that all its devices have."""
    both = Sharing(rig)
    own = rig.call.info("clGetPlatformInfo", rig.platform_id, CL.PLATFORM_EXTENSIONS).text.split()
    is_owed = each.extension in own
    with nullcontext() if is_owed else warn_only(rig, "the platform does not list the extension"):
        types = _listed(rig, "Platform", each.query)
        of_device = both.handle_types(getattr(CL, f"DEVICE_{each.query}_KHR"))
        if of_device is not None:
            _expect_among(types, of_device, "the platform's types to be among the device's")
        if is_owed and each.holds:
            _expect_among([each.holds], types, "the extension's type to be listed")


@family.case("device.linear_images", needs=[lists("cl_khr_external_memory", "0.9.3")])
def lists_linear_types(rig: Rig) -> None:
    """The types whose images are taken to be linear are among those that can be imported."""
    linear, every = _listed(rig, "Device", _LINEAR), _listed(rig, "Device", _LISTINGS[0].query)
    _expect_among(linear, every, "the linear types to be among those that are imported")


@family.case("device.semaphore_descriptors", needs=SEMAPHORES)
def imports_or_exports(rig: Rig) -> None:
    """A device with the extension imports or exports semaphores by opaque descriptors."""
    types = [type for each in _LISTINGS[2:] for type in _listed(rig, "Device", each.query)]
    _expect_among([SEMAPHORE_HANDLE], types, "the opaque descriptor to be imported or exported")


@family.case(
    "dependencies.{name}",
    name=_DEPENDENCIES,
    needs=lambda name: [lists(name)],
    section="API#{name}",
)
def lists_dependencies(rig: Rig, name: str) -> None:
    """The device lists the extensions that this one builds on."""
    for other in _DEPENDENCIES[name]:
        expect(not lists(other).missing(rig.device), f"expected {other} to be listed too")


def _expect_answers(
    rig: Rig, function: str, subject: int, answers: Mapping[str, Array | np.generic]
) -> None:
    for name, expected in answers.items():
        with rig.subcase(f"CL_{name}"):
            got = rig.call.info(function, subject, getattr(CL, name))
            with detailed(f"expected the bytes {expected.tobytes().hex()}, got {got.hex()}"):
                expect_equal(len(got), expected.nbytes, "the size of the answer")
                if got:
                    expect_equal(got.array(expected.dtype), np.ravel(expected), "the answer")


@family.case(
    "memory.{shape}",
    shape=[BUFFER, *IMAGES.values()],
    needs=lambda shape: [*MEMORY, *shape.needs],
    section="API#clGetMemObjectInfo",
)
def describes_memory(rig: Rig, shape: Shape) -> None:
    """An import describes itself as any buffer or image does."""
    memory = Sharing(rig).share(shape, flags=CL.MEM_READ_ONLY).cl
    answers: dict[str, Array | np.generic] = {
        "MEM_TYPE": np.uint32(shape.kind.mem_type if shape.kind else CL.MEM_OBJECT_BUFFER),
        "MEM_FLAGS": np.uint64(CL.MEM_READ_ONLY),
        "MEM_CONTEXT": np.uintp(rig.cl.handle),
        "MEM_HOST_PTR": np.uintp(0),
        "MEM_ASSOCIATED_MEMOBJECT": np.uintp(0),
        "MEM_OFFSET": np.uintp(0),
    }
    if not shape.kind:
        answers["MEM_SIZE"] = np.uintp(shape.byte_count)
    _expect_answers(rig, "clGetMemObjectInfo", memory, answers)
    if shape.kind:
        sides = zip(shape.kind.axes, shape.size, strict=True)
        of_image: dict[str, Array | np.generic] = {
            "IMAGE_FORMAT": np.array(shape.format, np.uint32),
            "IMAGE_ELEMENT_SIZE": np.uintp(shape.format.size),
            **{f"IMAGE_{axis.upper()}": np.uintp(side) for axis, side in sides},
        }
        _expect_answers(rig, "clGetImageInfo", memory, of_image)


@family.case(
    "memory_properties.{shape}",
    shape=[BUFFER, IMAGES["2d"]],
    needs=lambda shape: [*MEMORY, *shape.needs],
    section="API#clGetMemObjectInfo",
)
def repeats_its_properties(rig: Rig, shape: Shape) -> None:
    """CL_MEM_PROPERTIES is the whole list that the import was given."""
    both, devices = Sharing(rig), [CL.MEM_DEVICE_HANDLE_LIST_KHR, rig.device_id, 0]
    resource = both.resource(shape, both.random(shape))
    for label, more in {"a handle": [], "with a device list": devices}.items():
        with rig.subcase(label):
            fd = set_apart(both.vulkan.export_memory(resource))
            memory = both.import_memory(resource, fd, more=more)
            given = np.array([MEMORY_HANDLE, fd, *more, 0], np.uint64)
            _expect_answers(rig, "clGetMemObjectInfo", memory, {"MEM_PROPERTIES": given})


@family.case(
    "semaphore.{origin}",
    origin=ORIGINS,
    needs=[*SEMAPHORES, lists("cl_khr_external_semaphore", "0.9.1")],
    section="API#clGetSemaphoreInfoKHR",
)
def describes_a_semaphore(rig: Rig, origin: str) -> None:
    """A shared semaphore tells its context, type, device and properties, and how it is exported."""
    both, is_exported, properties = Sharing(rig), origin == "exported", EXPORTABLE
    both.need_semaphores(origin)
    if not is_exported:
        semaphore = both.own(both.vulkan.new_semaphore())
        properties = [SEMAPHORE_HANDLE, both.vulkan.export_semaphore(semaphore)]
    answers: dict[str, Array | np.generic] = {
        "SEMAPHORE_CONTEXT_KHR": np.uintp(rig.cl.handle),
        "SEMAPHORE_REFERENCE_COUNT_KHR": np.uint32(1),
        "SEMAPHORE_TYPE_KHR": np.uint32(CL.SEMAPHORE_TYPE_BINARY_KHR),
        "SEMAPHORE_PROPERTIES_KHR": np.array([*BINARY, *properties, 0], np.uint64),
        "SEMAPHORE_DEVICE_HANDLE_LIST_KHR": np.uintp(rig.device_id),
        "SEMAPHORE_EXPORTABLE_KHR": np.uint32(is_exported),
        "SEMAPHORE_EXPORT_HANDLE_TYPES_KHR": np.array([SEMAPHORE_HANDLE] * is_exported, np.uint32),
    }
    _expect_answers(rig, "clGetSemaphoreInfoKHR", both.new_semaphore(*properties), answers)


@family.case(
    "payload.{signaller}",
    signaller=["cl", "vulkan"],
    needs=SEMAPHORES,
    section="API#clGetSemaphoreInfoKHR",
)
def tells_the_shared_state(rig: Rig, signaller: str) -> None:
    """The payload is 0 at first, 1 after one API's signal, and 0 after the other's wait."""
    both = Sharing(rig)
    link = both.link()

    def payload() -> int:
        return rig.call.info("clGetSemaphoreInfoKHR", link.cl, CL.SEMAPHORE_PAYLOAD_KHR).number

    seen = [payload()]
    if signaller == "cl":
        rig.cl.wait(both.signal(link))
        seen.append(payload())
        both.run(wait=[link])
    else:
        both.run(signal=[link])
        seen.append(payload())
        rig.cl.wait(both.wait(link))
    expect_equal([*seen, payload()], [0, 1, 0], "the payloads")
