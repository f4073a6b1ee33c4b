"""Contexts, programs and queues over sub-devices."""

from collections.abc import Sequence

import numpy as np

from clcheck import (
    CL,
    Calls,
    Context,
    Device,
    Handle,
    Harm,
    Rig,
    Skip,
    compiler,
    expect_equal,
    predicate,
)
from clcheck.kit.errors import CallTable, Fixture, Fixtures, WarnOnly, fixture
from clcheck_runtime.common import (
    UNKNOWN,
    area,
    expect_answers,
    expect_holds,
    launch,
    source,
    stepped,
)
from clcheck_runtime.tables import add_table

_EQUALLY, _BY_COUNTS = CL.DEVICE_PARTITION_EQUALLY, CL.DEVICE_PARTITION_BY_COUNTS
_BY_DOMAIN = CL.DEVICE_PARTITION_BY_AFFINITY_DOMAIN
_ITEMS = 64


def _has_scheme(device: Device, scheme: int) -> bool:
    return scheme in device.info(CL.DEVICE_PARTITION_PROPERTIES).array()


def _is_divisible(device: Device) -> bool:
    limits = (CL.DEVICE_PARTITION_MAX_SUB_DEVICES, CL.DEVICE_MAX_COMPUTE_UNITS)
    return _has_scheme(device, _EQUALLY) and min(device.limits[each] for each in limits) >= 2


DIVISIBLE = predicate("a device that can be partitioned equally", _is_divisible)
family = area("sub_devices", DIVISIBLE, section="API#platform-device-partitioning")
FAMILIES = [family]


def halves(call: Calls, device: int) -> list[Handle]:
    """Two sub-devices, or three of a device with three compute units."""
    units = call.info("clGetDeviceInfo", device, CL.DEVICE_MAX_COMPUTE_UNITS).number
    parts = np.zeros(units // (units // 2), np.uintp)
    call.clCreateSubDevices(device, [_EQUALLY, units // 2, 0], parts.size, parts, None)
    return [call.own(int(part), "Device") for part in parts]


def _unbuilt(cl: Context) -> Handle:
    made: Handle = cl.call.clCreateProgramWithSource(cl.handle, 1, [source("common.cl")], None)
    return made


def _built(cl: Context, devices: Sequence[int] = ()) -> Handle:
    program = _unbuilt(cl)
    cl.call.clBuildProgram(program, len(devices), list(devices) or None, None, None, None)
    return program


def _expect_steps(rig: Rig, cl: Context, program: int, devices: Sequence[int]) -> None:
    """Pass one buffer from device to device, twice round."""
    values, last = rig.random("uint", _ITEMS), list[Handle]()
    queues = [rig.call.clCreateCommandQueue(cl.handle, device, 0) for device in devices]
    buffer = cl.buffer(values)
    for digit, queue in enumerate(queues * 2):
        step = cl.kernel(program, "step_on", buffer, np.uint32(digit))
        last = [launch(cl, step, _ITEMS, *last, queue=queue)]
        rig.call.clFlush(queue)
    cl.wait(*last)
    expect_holds(cl, buffer, stepped(values, *range(2 * len(devices))))


@family.case("context.{members}", members=["one", "siblings", "with_parent"], needs=[compiler()])
def runs_on_each(rig: Rig, members: str) -> None:
    """A program that is built for a context runs on each of its devices, with a shared buffer."""
    parts: list[int] = [*halves(rig.call, rig.device_id)]
    devices = {"one": parts[-1:], "siblings": parts, "with_parent": [*parts, rig.device_id]}[
        members
    ]
    cl = rig.new_context(devices=devices)
    _expect_steps(rig, cl, _built(cl), devices)


@family.case("info", harm=Harm.QUERY)
def are_listed(rig: Rig) -> None:
    """A context, a program and a queue tell the sub-devices, and not their parent."""
    parts = halves(rig.call, rig.device_id)
    cl = rig.new_context(devices=parts)
    for kind, subject in (("Context", cl.handle), ("Program", _unbuilt(cl))):
        with rig.subcase(kind.lower()):
            query = getattr(CL, f"{kind.upper()}_DEVICES")
            listed = rig.call.info(f"clGet{kind}Info", subject, query).array()
            expect_equal(len(listed), len(parts), "the number of devices")
            expect_equal(sorted(listed), sorted(parts), "the devices")
    expect_answers(rig, "clGetCommandQueueInfo", [cl.queue], {"QUEUE_DEVICE": np.uintp(parts[0])})


@family.case("program.built_for_one", needs=[compiler()])
def is_built_for_one(rig: Rig) -> None:
    """A program can be built for one sub-device of several, which then tells its success."""
    parts = halves(rig.call, rig.device_id)
    cl = rig.new_context(devices=parts)
    program = _built(cl, parts[-1:])
    status = {"PROGRAM_BUILD_STATUS": np.int32(CL.BUILD_SUCCESS)}
    expect_answers(rig, "clGetProgramBuildInfo", [program, parts[-1]], status)
    _expect_steps(rig, cl, program, parts[-1:])


@family.case("program.built_for_the_parent", needs=[compiler()])
def uses_the_parents_program(rig: Rig) -> None:
    """A program that was built for the parent runs on its sub-devices."""
    parts = halves(rig.call, rig.device_id)
    cl = rig.new_context(devices=[rig.device_id, *parts])
    _expect_steps(rig, cl, _built(cl, [rig.device_id]), parts)


@family.case("program.binary", needs=[compiler()])
def reloads_its_binary(rig: Rig) -> None:
    """A sub-device's binary can be loaded for it again."""
    cl = rig.new_context(devices=halves(rig.call, rig.device_id)[:1])
    _expect_steps(rig, cl, cl.build_binary(cl.binary(_built(cl))), [cl.device_id])


@family.case("released", needs=[compiler()])
def outlives_its_handle(rig: Rig) -> None:
    """A released sub-device lasts as long as its queue."""
    part = halves(rig.call, rig.device_id)[0]
    cl, values = rig.new_context(devices=[part]), rig.random("uint", _ITEMS)
    step = cl.kernel(_built(cl), "step_on", buffer := cl.buffer(values), np.uint32(1))
    rig.call.release(part)
    launch(cl, step, _ITEMS)
    expect_holds(cl, buffer, stepped(values, 1))


def _units(more: int) -> Fixture[int]:
    return fixture(lambda fixtures: fixtures.rig.device.limits[CL.DEVICE_MAX_COMPUTE_UNITS] + more)


@fixture
def _too_many_counts(fixtures: Fixtures) -> list[int]:
    most = fixtures.rig.device.limits[CL.DEVICE_PARTITION_MAX_SUB_DEVICES]
    return [_BY_COUNTS, *[1] * (most + 1), 0, 0]


@fixture
def _unlisted_domain(fixtures: Fixtures) -> int:
    listed = fixtures.rig.device.limits[CL.DEVICE_PARTITION_AFFINITY_DOMAIN]
    if not (unlisted := ~listed & (CL.DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE - 1)):
        raise Skip("needs an affinity domain that the device does not list")
    return unlisted & -unlisted


_table = CallTable()
_call = _table.call(
    "clCreateSubDevices",
    device=Fixtures.device,
    properties=[_EQUALLY, lambda rig: rig.device.limits[CL.DEVICE_MAX_COMPUTE_UNITS] // 2, 0],
    room=0,
    parts=None,
    count=Fixtures.host,
)
_call.refuses("unknown_scheme", CL.INVALID_VALUE, properties=[UNKNOWN, 1, 0])
_call.refuses("too_little_room", CL.INVALID_VALUE, room=1, parts=Fixtures.host)
_call.refuses("no_room", CL.INVALID_VALUE, parts=Fixtures.host)
_call.refuses("null_properties", CL.INVALID_VALUE, properties=None)
_call.refuses("no_scheme", CL.INVALID_VALUE, properties=[0])
_FAILED, _COUNT = CL.DEVICE_PARTITION_FAILED, CL.INVALID_DEVICE_PARTITION_COUNT
_IMPOSSIBLE = (CL.INVALID_VALUE, _FAILED, _COUNT)  # the texts of all three fit
_call.refuses("equally_no_units", _IMPOSSIBLE, properties=[_EQUALLY, 0, 0])
_call.refuses("equally_too_many_units", _IMPOSSIBLE, properties=[_EQUALLY, _units(1), 0])
_WHOLE = WarnOnly("one sub-device with all units may count as a partition", codes=(CL.SUCCESS,))
_call.refuses("equally_all_units", _FAILED, _WHOLE, properties=[_EQUALLY, _units(0), 0])
_COUNTS = predicate("partitions by counts", lambda device: _has_scheme(device, _BY_COUNTS))
_call.refuses("counts_too_many_units", _COUNT, _COUNTS, properties=[_BY_COUNTS, _units(0), 1, 0, 0])
_call.refuses("counts_negative", _COUNT, _COUNTS, properties=[_BY_COUNTS, -1, 0, 0])
_call.refuses("too_many_counts", _COUNT, _COUNTS, properties=_too_many_counts)
_call.refuses(
    "unlisted_domain", (CL.INVALID_VALUE, _FAILED), properties=[_BY_DOMAIN, _unlisted_domain, 0]
)
add_table(family, _table)
