"""Platforms, devices by type, sub-devices and contexts."""

import ctypes

import numpy as np

from clcheck import CL, Context, Harm, Rig, Skip, expect, expect_code, expect_equal
from clcheck.kit.errors import warn_only
from clcheck_probes.api import kit

family = kit.area("platform", smoke=["*"], section="API#clCreateContext")

_TYPES = ("cpu", "gpu", "accelerator", "custom", "default", "all")


def _type(name: str) -> int:
    return int(getattr(CL, f"DEVICE_TYPE_{name.upper()}"))


def _type_of(rig: Rig, device: int) -> int:
    return rig.call.info("clGetDeviceInfo", device, CL.DEVICE_TYPE).number


def _of_type(rig: Rig, name: str) -> list[int]:
    """The devices whose own answer says that they have the type."""
    wanted = CL.DEVICE_TYPE_ALL if name == "default" else _type(name)
    devices = kit.all_devices(rig)
    if name == "custom" and rig.device.platform_version < (3, 0):  # "all" leaves these out
        query = (rig.platform_id, wanted)
        if rig.raw.clGetDeviceIDs(*query, 0, None, ctypes.c_uint32()) == CL.SUCCESS:
            devices = kit.listed(rig, "clGetDeviceIDs", *query)
    return [device for device in devices if _type_of(rig, device) & wanted]


def _expect_working(rig: Rig, cl: Context) -> None:
    data = kit.noise(rig, 100)
    kit.expect_holds(cl, cl.buffer(data), data)


@family.case("list", harm=Harm.QUERY, section="API#clGetPlatformIDs")
def lists_platforms(rig: Rig) -> None:
    """The device's platform is listed."""
    platforms = kit.listed(rig, "clGetPlatformIDs")
    expect(rig.platform_id in platforms, "expected the device's platform in the list")


@family.case("devices.{type}", type=_TYPES, harm=Harm.QUERY, section="API#clGetDeviceIDs")
def lists_devices_by_type(rig: Rig, type: str) -> None:
    """clGetDeviceIDs lists only devices of the type, one as the default, or CL_DEVICE_NOT_FOUND."""
    matching, query = _of_type(rig, type), (rig.platform_id, _type(type))
    if not matching:
        expect_code(rig.raw.clGetDeviceIDs(*query, 0, None, ctypes.c_uint32()), CL.DEVICE_NOT_FOUND)
        return
    devices = kit.listed(rig, "clGetDeviceIDs", *query)
    expect(
        set(devices) <= set(matching),
        f"expected only devices of the type\nthose are {matching}, got {devices}",
    )
    expect_equal(len(devices), 1 if type == "default" else len(set(devices)), "different devices")
    for device in devices:
        platform = rig.call.info("clGetDeviceInfo", device, CL.DEVICE_PLATFORM).number
        expect_equal(platform, rig.platform_id, "CL_DEVICE_PLATFORM")


@family.case("devices.count_with_little_room", harm=Harm.QUERY, section="API#clGetDeviceIDs")
def counts_all_devices(rig: Rig) -> None:
    """With room for one device, one is returned, and the count is still that of them all."""
    devices, room, count = kit.all_devices(rig), np.zeros(2, np.uintp), ctypes.c_uint32()
    rig.call.clGetDeviceIDs(rig.platform_id, CL.DEVICE_TYPE_ALL, 1, room, count)
    expect(
        room[0] in devices and not room[1], f"expected a device, then NULL\ngot {room} of {devices}"
    )
    expect_equal(count.value, len(devices), "num_devices")


@family.case("context_from_type.{type}", type=_TYPES, section="API#clCreateContextFromType")
def makes_a_context_by_type(rig: Rig, type: str) -> None:
    """A context from a type has only devices of that type and works, or there are none."""
    matching = _of_type(rig, type)
    arguments = ([CL.CONTEXT_PLATFORM, rig.platform_id, 0], _type(type), None, None)
    if not matching:
        expect_code(rig.raw.clCreateContextFromType(*arguments), CL.DEVICE_NOT_FOUND)
        return
    context = rig.call.clCreateContextFromType(*arguments)
    devices = rig.call.info("clGetContextInfo", context, CL.CONTEXT_DEVICES).array().tolist()
    expect(
        devices and set(devices) <= set(matching),
        f"expected devices of the type\nthose are {matching}, got {devices}",
    )
    _expect_working(rig, Context(context, devices[0], rig.call, rig.call))


@family.case("context.repeated_device")
def ignores_a_repeated_device(rig: Rig) -> None:
    """A device that is given twice is ignored the second time."""
    _expect_working(rig, cl := rig.new_context(devices=[rig.device_id] * 2))
    count = rig.call.info("clGetContextInfo", cl.handle, CL.CONTEXT_NUM_DEVICES).number
    with warn_only(rig, "the query may count the list as it was given"):
        expect_equal(count, 1, "CL_CONTEXT_NUM_DEVICES")


@family.case("context.user_sync")
def takes_user_sync(rig: Rig) -> None:
    """A context with an error callback and CL_CONTEXT_INTEROP_USER_SYNC works."""
    given = [CL.CONTEXT_INTEROP_USER_SYNC, CL.FALSE, CL.CONTEXT_PLATFORM, rig.platform_id, 0]
    context = rig.call.clCreateContext(given, 1, [rig.device_id], rig.callback(lambda: None), 1)
    answer = rig.call.info("clGetContextInfo", context, CL.CONTEXT_PROPERTIES)
    kit.witness_list(answer, np.array(given, np.uintp))
    kit.expect_same(answer.array().tolist(), given, "CL_CONTEXT_PROPERTIES")
    _expect_working(rig, Context(context, rig.device_id, rig.call, rig.call))


@family.case(
    "sub_devices.{scheme}",
    scheme=["equally", "by_counts"],
    harm=Harm.QUERY,
    section="API#clCreateSubDevices",
)
def partitions(rig: Rig, scheme: str) -> None:
    """A sub-device knows its parent, its partition and its number of compute units."""
    code = getattr(CL, f"DEVICE_PARTITION_{scheme.upper()}")
    units = rig.device.limits[CL.DEVICE_MAX_COMPUTE_UNITS]
    most = rig.info(CL.DEVICE_PARTITION_MAX_SUB_DEVICES).number
    if code not in rig.info(CL.DEVICE_PARTITION_PROPERTIES).array() or min(units, most) < 2:
        raise Skip(f"needs a device that can be partitioned {scheme.replace('_', ' ')}")
    sizes = [units // 2] * (units // (units // 2)) if scheme == "equally" else [1, units - 1]
    if len(sizes) > most:
        raise Skip(f"needs {len(sizes)} sub-devices")
    given = [code, sizes[0], 0] if scheme == "equally" else [code, *sizes, 0, 0]
    parts = [
        rig.call.own(part, "Device")
        for part in kit.listed(rig, "clCreateSubDevices", rig.device_id, given)
    ]

    def answers(name: int) -> list[list[int]]:
        found = [rig.call.info("clGetDeviceInfo", part, name) for part in parts]
        return [each.array().tolist() if len(each) > 4 else [each.number] for each in found]

    kit.expect_same(sorted(answers(CL.DEVICE_MAX_COMPUTE_UNITS)), [[n] for n in sizes], "units")
    kit.expect_same(answers(CL.DEVICE_PARENT_DEVICE), [[rig.device_id]] * len(sizes), "parents")
    for got in answers(CL.DEVICE_PARTITION_TYPE):
        kit.expect_same([n for n in got if n], [n for n in given if n], "CL_DEVICE_PARTITION_TYPE")
