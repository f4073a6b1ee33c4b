"""Contexts, programs and queues over sub-devices."""

from collections.abc import Sequence

import numpy as np

from clcheck import CL, Calls, Context, Device, Handle, Harm, Rig, compiler, expect_equal, predicate
from clcheck.kit.errors import CallTable, Fixtures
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

_EQUALLY = CL.DEVICE_PARTITION_EQUALLY
_ITEMS = 64


def _is_divisible(device: Device) -> bool:
    schemes = device.info(CL.DEVICE_PARTITION_PROPERTIES).array()
    limits = (CL.DEVICE_PARTITION_MAX_SUB_DEVICES, CL.DEVICE_MAX_COMPUTE_UNITS)
    return _EQUALLY in schemes and min(device.limits[each] for each in limits) >= 2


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
add_table(family, _table)
