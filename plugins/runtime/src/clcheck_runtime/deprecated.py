"""The calls that OpenCL 1.1 and 1.2 deprecated, which every later device still owes."""

import ctypes

import numpy as np

from clcheck import (
    CL,
    ImageFormat,
    Rig,
    expect,
    expect_code,
    expect_equal,
    images,
    platform_extension,
)
from clcheck.kit.errors import CallTable, Fixtures, expect_event, foreign, time_stamps
from clcheck.kit.races import expect_held
from clcheck_runtime.common import (
    ANY_ORDER,
    OUT_OF_ORDER,
    area,
    expect_answers,
    has,
)
from clcheck_runtime.tables import add_table

family = area(
    "deprecated",
    smoke=["clCreateImage2D", "clEnqueueMarker.in_order"],
    section="API#clGetExtensionFunctionAddress",
)
FAMILIES = [family]
_FORMAT = ImageFormat(*Fixtures.IMAGE_FORMAT)
_ORDERS = {"in_order": 0, "out_of_order": ANY_ORDER}
_3D = has("3D images", CL.DEVICE_IMAGE3D_MAX_DEPTH)


@family.case(
    "clCreateImage{dimensions}D",
    dimensions=[2, 3],
    needs=lambda dimensions: [images()] + [_3D] * (dimensions == 3),
    section="API#clCreateImage{dimensions}D",
)
def makes_an_image(rig: Rig, dimensions: int) -> None:
    """The image has its type, and the host's texels at their pitches."""
    size, host = (5, 3, 2)[:dimensions], rig.random("uint", (2, 4, 7)[3 - dimensions :])
    create = getattr(rig.call, f"clCreateImage{dimensions}D")
    pitches = host.strides[-2::-1]
    image = create(rig.cl.handle, CL.MEM_COPY_HOST_PTR, _FORMAT, *size, *pitches, host)
    type = np.uint32(getattr(CL, f"MEM_OBJECT_IMAGE{dimensions}D"))
    expect_answers(rig, "clGetMemObjectInfo", [image], {"MEM_TYPE": type})
    texels = host[..., :3, :5].copy()
    expect_equal(rig.cl.read_image(image, texels, size), texels, "the image")


@family.case(
    "{function}.{order}",
    function=["clEnqueueMarker", "clEnqueueBarrier", "clEnqueueWaitForEvents"],
    order=_ORDERS,
    needs=lambda function, order: [OUT_OF_ORDER] * bool(_ORDERS[order]),
    section="API#{function}",
)
def waits(rig: Rig, function: str, order: str) -> None:
    """A marker waits for all before it; the other two also hold back all after them."""
    fixtures, queue = Fixtures(rig), rig.cl.new_queue(_ORDERS[order])
    gate = fixtures.user_event
    if function == "clEnqueueWaitForEvents":
        rig.call.clEnqueueWaitForEvents(queue, 1, [gate])
    else:
        Fixtures(rig).write_on(queue, gate)
    if function == "clEnqueueBarrier":
        rig.call.clEnqueueBarrier(queue)
    if function != "clEnqueueMarker":
        expect_held(rig, gate, fixtures.write_on(queue))
        return
    rig.call.clEnqueueMarker(queue, made := ctypes.c_void_p())
    marker = rig.call.own(made.value or 0, "Event")
    expect_held(rig, gate, marker)
    expect_event(rig, marker, queue, CL.COMMAND_MARKER)


@family.case("clGetExtensionFunctionAddress", needs=[platform_extension("cl_khr_icd")])
def finds_no_unknown_function(rig: Rig) -> None:
    """An unknown name gives NULL. The ICD loader asks the platform whose suffix it has."""
    suffix = rig.call.info("clGetPlatformInfo", rig.platform_id, CL.PLATFORM_ICD_SUFFIX_KHR).text
    expect(not rig.raw.clGetExtensionFunctionAddress(f"clNoSuchFunction{suffix}"), "expected NULL")


@family.case("clSetCommandQueueProperty", section="API#clSetCommandQueueProperty")
def changes_a_queue_or_refuses(rig: Rig) -> None:
    """It gives CL_INVALID_OPERATION, or else the queue has the property from then on."""
    queue, old, bit = rig.cl.new_queue(), np.ones(1, np.uint64), CL.QUEUE_PROFILING_ENABLE
    code = rig.raw.clSetCommandQueueProperty(queue, bit, CL.TRUE, old)
    expect_code(code, CL.SUCCESS, CL.INVALID_OPERATION, what="clSetCommandQueueProperty")
    now = np.uint64(bit if code == CL.SUCCESS else 0)
    expect_answers(rig, "clGetCommandQueueInfo", [queue], {"QUEUE_PROPERTIES": now})
    if code == CL.SUCCESS:
        expect_equal(old, 0, "old_properties")
        rig.cl.wait(event := Fixtures(rig).write_on(queue))
        expect(time_stamps(rig, event)["END"], "expected a time stamp")


_table = CallTable()
_call = _table.call("clEnqueueMarker", queue=Fixtures.queue, event=None)
_call.drop("valid", "null_queue")
_call.refuses("null_event", CL.INVALID_VALUE)

_call = _table.call(
    "clEnqueueWaitForEvents", queue=Fixtures.queue, count=1, events=[Fixtures.event]
)
_call.drop("valid")
_call.refuses("no_events", CL.INVALID_VALUE, count=0)
_call.refuses("null_events", CL.INVALID_VALUE, events=None)
_call.refuses("foreign_event", CL.INVALID_CONTEXT, events=[foreign(Fixtures.event)])

_call = _table.call(
    "clCreateImage2D",
    images(),
    context=Fixtures.context,
    flags=0,
    format=_FORMAT,
    width=8,
    height=8,
    pitch=0,
    host=None,
)
_call.refuses("zero_width", CL.INVALID_IMAGE_SIZE, width=0)
_call.refuses("null_format", CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, format=None)
_call.refuses("copy_null_host_ptr", CL.INVALID_HOST_PTR, flags=CL.MEM_COPY_HOST_PTR)
add_table(family, _table)
