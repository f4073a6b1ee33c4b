"""Kernels that enqueue kernels, and the queues on the device."""

import numpy as np

from clcheck import CL, Context, Handle, Harm, Rig, compiler, expect_code, expect_equal, predicate
from clcheck.kit.errors import CallTable, Fixtures, expect_stamps_in_order, fixture
from clcheck.kit.types import newest_c_std
from clcheck_runtime.common import (
    ANY_ORDER,
    area,
    expect_answers,
    expect_holds,
    has,
    launch,
    source,
    stepped,
)
from clcheck_runtime.tables import add_table

family = area(
    "device_enqueue",
    has("device-side enqueue", CL.DEVICE_MAX_ON_DEVICE_QUEUES),
    compiler(),
    smoke=["info"],
    section="C#enqueuing-kernels",
)
FAMILIES = [family]
_ITEMS = 16
_ON_DEVICE = ANY_ORDER | CL.QUEUE_ON_DEVICE
_DEFAULT = _ON_DEVICE | CL.QUEUE_ON_DEVICE_DEFAULT
# Each kernel of device_enqueue.cl: its own work-items, and the steps that it is to take.
_KERNELS = {
    "after_the_kernel": (_ITEMS, 2),
    "after_the_work_group": (_ITEMS, 2),
    "default_queue": (1, 1),
    "captured": (1, 3),
    "local_memory": (1, 2),
    "events": (1, 8),
    "user_event_and_marker": (1, 2),
    "grandchildren": (1, 3),
    "three_dimensions": (1, 1),
    "largest_group": (1, 1),
}
_REPLACEABLE = predicate(
    "a default device queue that can be replaced",
    lambda d: (
        (2, 1) <= d.version < (3, 0)
        or d.limits[CL.DEVICE_DEVICE_ENQUEUE_CAPABILITIES] & CL.DEVICE_QUEUE_REPLACEABLE_DEFAULT
    ),
)


def _device_queue(cl: Context, bits: int, *more: int) -> Handle:
    """Not through `call`, which would finish it: that is for host queues only."""
    properties = [CL.QUEUE_PROPERTIES, bits, *more, 0]
    made = cl.call.raw.clCreateCommandQueueWithProperties(cl.handle, cl.device_id, properties)
    expect_code(made, CL.SUCCESS, what="clCreateCommandQueueWithProperties")
    return cl.call.own(made.handle, "CommandQueue")


def _check(rig: Rig, cl: Context, name: str, device_queue: Handle, host_queue: int = 0) -> Handle:
    items, steps = _KERNELS[name]
    widest = rig.device.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[0]
    options = newest_c_std(rig.device)
    program = cl.build(source("device_enqueue.cl"), options, defines={"WIDEST": widest})
    values, no_code = rig.random("uint", _ITEMS), np.zeros(1, np.int32)
    buffer, codes = cl.buffer(values), cl.buffer(no_code)
    parent = cl.kernel(program, name, buffer, codes, device_queue)
    cl.wait(event := launch(cl, parent, items, queue=host_queue))
    expect_holds(cl, codes, no_code, "what the enqueues returned")
    expect_holds(cl, buffer, stepped(values, *range(1, steps + 1)))
    return event


@family.case("children.{name}", name=_KERNELS, group="kernels")
def runs_its_children(rig: Rig, name: str) -> None:
    """Children run in the order that flags and events give, before their parent is complete."""
    _check(rig, rig.cl, name, _device_queue(rig.cl, _DEFAULT))


@family.case("profiling", group="kernels", harm=Harm.QUERY, section="API#profiling-operations")
def has_stamps(rig: Rig) -> None:
    """A parent's time stamps never fall, up to that for the end of its children."""
    host_queue = rig.cl.new_queue(CL.QUEUE_PROFILING_ENABLE)
    event = _check(rig, rig.cl, "grandchildren", _device_queue(rig.cl, _DEFAULT), host_queue)
    expect_stamps_in_order(rig, event)


@family.case("replaced_default", needs=[_REPLACEABLE], section="API#clSetDefaultDeviceCommandQueue")
def replaces_the_default(rig: Rig) -> None:
    """Any device queue can be made the default one."""
    cl = rig.new_context()
    if rig.device.limits[CL.DEVICE_MAX_ON_DEVICE_QUEUES] > 1:
        _device_queue(cl, _DEFAULT)
    queue = _device_queue(cl, _ON_DEVICE)
    rig.call.clSetDefaultDeviceCommandQueue(cl.handle, rig.device_id, queue)
    answers = {"QUEUE_DEVICE_DEFAULT": np.uintp(queue)}
    expect_answers(rig, "clGetCommandQueueInfo", [cl.queue], answers)
    _check(rig, cl, "default_queue", queue)


@family.case("info", harm=Harm.QUERY, section="API#clGetCommandQueueInfo")
def describes_a_queue(rig: Rig) -> None:
    """A device queue tells its size and properties, and a context has but one default."""
    cl, size = rig.new_context(), rig.device.limits[CL.DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE]
    queue = _device_queue(cl, _DEFAULT, CL.QUEUE_SIZE, size)
    answers = {"QUEUE_SIZE": np.uint32(size), "QUEUE_PROPERTIES": np.uint64(_DEFAULT)}
    expect_answers(rig, "clGetCommandQueueInfo", [queue], answers)
    expect_equal(_device_queue(cl, _DEFAULT), queue, "a second default queue")


_on_device = fixture(lambda fixtures: _device_queue(fixtures.cl, _ON_DEVICE))
_table = CallTable()
_call = _table.call(
    "clCreateCommandQueueWithProperties",
    context=Fixtures.context,
    device=Fixtures.device,
    properties=None,
)
_call.drop("valid", "null_context", "null_device")  # probes.api has them
_call.refuses("in_order", CL.INVALID_VALUE, properties=[CL.QUEUE_PROPERTIES, CL.QUEUE_ON_DEVICE, 0])
_call.refuses(
    "default_on_host",
    CL.INVALID_VALUE,
    properties=[CL.QUEUE_PROPERTIES, ANY_ORDER | CL.QUEUE_ON_DEVICE_DEFAULT, 0],
)
_call.refuses(
    "too_large",
    (CL.INVALID_VALUE, CL.INVALID_QUEUE_PROPERTIES),
    properties=[
        *(CL.QUEUE_PROPERTIES, _ON_DEVICE, CL.QUEUE_SIZE),
        lambda rig: rig.device.limits[CL.DEVICE_QUEUE_ON_DEVICE_MAX_SIZE] + 1,
        0,
    ],
)

_call = _table.call("clFinish", queue=_on_device)
_call.drop("valid")
_call.refuses("device_queue", CL.INVALID_COMMAND_QUEUE)

_call = _table.call(
    "clSetDefaultDeviceCommandQueue",
    _REPLACEABLE,
    context=Fixtures.context,
    device=Fixtures.device,
    queue=_on_device,
)
_call.drop("valid")  # `replaced_default` is that
_call.refuses("null_queue", CL.INVALID_COMMAND_QUEUE, queue=None)
add_table(family, _table)
