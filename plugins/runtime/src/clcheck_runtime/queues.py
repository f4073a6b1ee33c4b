"""Queues' hints, the local size that a driver suggests, and the lists that it is lent."""

import numpy as np

from clcheck import CL, Harm, Local, Rig, compiler, device_version, expect_equal, extension
from clcheck.kit.errors import CallTable, Fixtures, foreign
from clcheck.kit.races import open_later
from clcheck_runtime.common import any_kernel, area, expect_answers, expect_holds, kernel
from clcheck_runtime.tables import add_table

family = area("queues", section="API#clCreateCommandQueueWithProperties")
FAMILIES = [family]
_SUGGESTS = {
    "clGetKernelSuggestedLocalWorkSize": device_version("3.1"),
    "clGetKernelSuggestedLocalWorkSizeKHR": extension("cl_khr_suggested_local_work_size"),
}


def _expect_working(rig: Rig, queue: int) -> None:
    data = rig.random("uint", 64)
    expect_equal(rig.cl.read(rig.cl.buffer(data), data, queue=queue), data, "what the queue read")


@family.case(
    "hint.{hint}",
    hint=["priority", "throttle"],
    needs=lambda hint: [extension(f"cl_khr_{hint}_hints"), device_version("2.0")],
)
def takes_a_hint(rig: Rig, hint: str) -> None:
    """A queue works with each value of a hint, and tells it among its properties."""
    name = f"QUEUE_{hint.upper()}"
    for level in ("HIGH", "MED", "LOW"):
        with rig.subcase(level):
            given = [getattr(CL, f"{name}_KHR"), getattr(CL, f"{name}_{level}_KHR"), 0]
            queue = rig.call.clCreateCommandQueueWithProperties(rig.cl.handle, rig.device_id, given)
            _expect_working(rig, queue)
            if rig.device.version >= (3, 0):
                answers = {"QUEUE_PROPERTIES_ARRAY": np.array(given, np.uint64)}
                expect_answers(rig, "clGetCommandQueueInfo", [queue], answers)


@family.case(
    "with_properties_khr",
    needs=[extension("cl_khr_create_command_queue")],
    section="API#clCreateCommandQueueWithPropertiesKHR",
)
def takes_properties(rig: Rig) -> None:
    """The extension's function makes a queue with the properties."""
    given = [CL.QUEUE_PROPERTIES, CL.QUEUE_PROFILING_ENABLE, 0]
    queue = rig.call.clCreateCommandQueueWithPropertiesKHR(rig.cl.handle, rig.device_id, given)
    expect_answers(rig, "clGetCommandQueueInfo", [queue], {"QUEUE_PROPERTIES": np.uint64(given[1])})
    _expect_working(rig, queue)


@family.case(
    "suggested_size.{function}",
    function=_SUGGESTS,
    needs=lambda function: [_SUGGESTS[function], compiler()],
    harm=Harm.QUERY,
    section="API#{function}",
)
def suggests_what_it_chooses(rig: Rig, function: str) -> None:
    """The suggested local size is the one that a launch without any gets."""
    cl = rig.cl
    for items, offset in ((1, 0), (97, 0), (120, 8), (240, 0)):
        with rig.subcase(f"{items} work-items"):
            blank, suggested = np.zeros((offset + items, 4), np.uint32), np.zeros(1, np.uintp)
            report = kernel(cl, "report", out := cl.buffer(blank), np.uint32(0), Local(4 * items))
            getattr(rig.call, function)(cl.queue, report, 1, [offset], [items], suggested)
            cl.launch(report, items, offset=[offset])
            expect_equal(cl.read(out, blank)[offset, 3], suggested[0], "the launch's local size")


@family.case("copies_a_list", fresh_process=True, section="API#clEnqueueMigrateMemObjects")
def needs_no_list_later(rig: Rig) -> None:
    """A migration should not read its list of objects after the call. That is only a warning."""
    data, gate = rig.random("uint", 64), rig.cl.user_event()
    listed = np.array([buffer := rig.cl.buffer(data)], np.uintp)
    rig.undefined("only some lists are said to be free after the call")
    with open_later(rig, gate, 0.02):
        rig.call.enqueue("clEnqueueMigrateMemObjects", rig.cl.queue, 1, listed, 0, wait=[gate])
        listed[:] = 0
    expect_holds(rig.cl, buffer, data)


_table = CallTable()
for _function, _need in _SUGGESTS.items():
    _call = _table.call(
        _function,
        _need,
        queue=Fixtures.queue,
        kernel=any_kernel,
        dimensions=1,
        offset=None,
        size=[64],
        suggested=Fixtures.host,
    )
    _call.refuses("foreign_kernel", CL.INVALID_CONTEXT, kernel=foreign(any_kernel))
    _call.refuses(
        "arguments_not_set", CL.INVALID_KERNEL_ARGS, kernel=lambda r: kernel(r.cl, "count")
    )
    _call.refuses("too_many_dimensions", CL.INVALID_WORK_DIMENSION, dimensions=99, size=[1] * 99)
    _call.refuses("null_size", CL.INVALID_GLOBAL_WORK_SIZE, size=None)
add_table(family, _table)
