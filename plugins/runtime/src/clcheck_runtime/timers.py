"""clGetHostTimer and clGetDeviceAndHostTimer."""

import ctypes
import time
from collections.abc import Callable
from itertools import pairwise

from clcheck import CL, Harm, Rig, Skip, device_version, expect
from clcheck.kit.errors import CallTable, Fixtures, fixture, time_stamps
from clcheck_runtime.common import area
from clcheck_runtime.tables import add_table

family = area(
    "timers", device_version("2.1"), harm=Harm.QUERY, section="API#clGetDeviceAndHostTimer"
)
FAMILIES = [family]


def host_resolution(fixtures: Fixtures) -> int:
    """In nanoseconds; 0 if the platform has no timers."""
    query = ("clGetPlatformInfo", fixtures.platform, CL.PLATFORM_HOST_TIMER_RESOLUTION)
    return fixtures.rig.call.info(*query).number


@fixture(null=CL.INVALID_DEVICE)
def _device(fixtures: Fixtures) -> int:
    if not host_resolution(fixtures):
        raise Skip("needs a platform with timers")
    return fixtures.device


def _host(rig: Rig) -> int:
    rig.call.clGetHostTimer(Fixtures(rig).get(_device), host := ctypes.c_uint64())
    return host.value


def _pair(rig: Rig) -> tuple[int, int]:
    device, host = ctypes.c_uint64(), ctypes.c_uint64()
    rig.call.clGetDeviceAndHostTimer(Fixtures(rig).get(_device), device, host)
    return device.value, host.value


def _tick(rig: Rig) -> int:
    limits = rig.device.limits
    return max(host_resolution(Fixtures(rig)), limits[CL.DEVICE_PROFILING_TIMER_RESOLUTION])


_CLOCKS: dict[str, Callable[[Rig], int]] = {
    "host": _host,
    "device": lambda rig: _pair(rig)[0],
    "host_of_pair": lambda rig: _pair(rig)[1],
}


@family.case("nanoseconds.{clock}", clock=_CLOCKS)
def counts_nanoseconds(rig: Rig, clock: str) -> None:
    """A timer agrees with the host's own clock, to a factor of two."""
    readings = []
    for pause in (0, 0.05):
        time.sleep(pause)
        readings.append((time.perf_counter_ns(), _CLOCKS[clock](rig), time.perf_counter_ns()))
    (began, first, between), (resumed, second, ended) = readings
    least, most = (resumed - between) // 2 - _tick(rig), (ended - began) * 2 + _tick(rig)
    got = second - first
    expect(least <= got <= most, f"expected {least} to {most} ns between readings, got {got}")


def _expect_in_order(rig: Rig, what: str, *times: int) -> None:
    is_ordered = all(a <= b + _tick(rig) for a, b in pairwise(times))
    expect(is_ordered, f"expected {what} in one time base\ngot {times}")


@family.case("time_base.host")
def has_one_host_time(rig: Rig) -> None:
    """Both functions tell the same host time."""
    _expect_in_order(rig, "the host's times", _host(rig), _pair(rig)[1], _host(rig))


@family.case("time_base.profiling")
def has_one_device_time(rig: Rig) -> None:
    """A command's time stamps lie between the device's times before and after it."""
    fixtures, queue = Fixtures(rig), rig.cl.new_queue(CL.QUEUE_PROFILING_ENABLE)
    before = _pair(rig)[0]
    time.sleep(0.005)  # the clocks need only be reasonably synchronised
    rig.cl.wait(event := fixtures.write_on(queue))
    time.sleep(0.005)
    stamps = time_stamps(rig, event)
    times = (before, stamps["QUEUED"], stamps["END"], _pair(rig)[0])
    _expect_in_order(rig, "the device's timer and the stamps", *times)


_table = CallTable()
_call = _table.call("clGetHostTimer", device=_device, host=Fixtures.host)
_call.refuses("null_host_time", CL.INVALID_VALUE, host=None)
_call = _table.call(
    "clGetDeviceAndHostTimer", device=_device, own=Fixtures.host, host=Fixtures.host
)
_call.refuses("null_device_time", CL.INVALID_VALUE, own=None)
_call.refuses("null_host_time", CL.INVALID_VALUE, host=None)
add_table(family, _table)
