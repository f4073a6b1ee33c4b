"""When the function runs, and what its event says."""

import threading
import time
from functools import partial
from pathlib import Path

import numpy as np

from clcheck import (
    CL,
    Family,
    Handle,
    Harm,
    Rig,
    compiler,
    expect,
    expect_equal,
    memory_at,
    name_of,
    predicate,
)
from clcheck.kit.errors import expect_constant
from clcheck.kit.races import expect_terminated, open_later
from clcheck_native_kernel.native import CAPABLE, enqueue, enqueue_on

family = Family("native_kernel", needs=[CAPABLE], section="API#clEnqueueNativeKernel")

_OUT_OF_ORDER = predicate(
    "out-of-order queues",
    lambda device: (
        device.limits[CL.DEVICE_QUEUE_PROPERTIES] & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
    ),
)
_GATE_SECONDS = 0.05  # long enough for a driver that ignores the gate to have run the function
_DELAY_SECONDS = 0.01  # lets a command that is not held back overtake the function


@family.case("runs_once")
def each_runs_once_in_order(rig: Rig) -> None:
    """Each enqueue runs its function exactly once, and an in-order queue keeps their order."""
    calls: list[int] = []
    count = 1000 if rig.full else 50
    for number in range(count):
        enqueue(rig, partial(lambda number, _: calls.append(number), number))
    rig.cl.finish()
    expect_equal(len(calls), count, "calls")
    expect_equal(calls, np.arange(count), "the order of the calls")


@family.case("wait_list.of_{length}", length=[1, 2, 5, 33])
def waits_for_every_event(rig: Rig, length: int) -> None:
    """The function does not run before every event in its wait list is complete."""
    for position in range(length) if length < 8 else (length // 2, length - 1):
        with rig.subcase(f"event {position} open"):
            wait = [rig.cl.user_event() for _ in range(length)]
            for event in wait[:position] + wait[position + 1 :]:
                rig.call.clSetUserEventStatus(event, CL.COMPLETE)
            _expect_held_back(rig, wait, wait[position])


def _expect_held_back(rig: Rig, wait: list[Handle], gate: Handle) -> None:
    was_open: list[bool] = []
    with open_later(rig, gate, _GATE_SECONDS) as opened:
        enqueue(rig, lambda _: was_open.append(opened.is_set()), wait=wait)
        rig.cl.finish()
    expect_equal(len(was_open), 1, "calls of the function")
    expect(was_open[0], "expected the function to wait for the user event, but it ran before")


@family.case("wait_list.failed_event", fresh_process=True)
def failed_event_cancels(rig: Rig) -> None:
    """A user event that is set to an error keeps the function that waits for it from running."""
    context = rig.new_context()  # a terminated command may leave its context unusable
    gate, calls = context.user_event(), list[object]()
    event = enqueue(rig, calls.append, wait=[gate], queue=context.queue)
    rig.call.clSetUserEventStatus(gate, -1)
    expect_terminated(rig, event, lambda: len(calls), "calls of the function")


@family.case("event.info", harm=Harm.QUERY)
def event_describes_the_command(rig: Rig) -> None:
    """The event has the type CL_COMMAND_NATIVE_KERNEL, and the command's queue and context."""
    event = enqueue(rig, lambda _: None)
    for name, type, expected in (
        (CL.EVENT_COMMAND_TYPE, "cl_command_type", CL.COMMAND_NATIVE_KERNEL),
        (CL.EVENT_COMMAND_QUEUE, "cl_command_queue", rig.cl.queue),
        (CL.EVENT_CONTEXT, "cl_context", rig.cl.handle),
    ):
        got = rig.call.info("clGetEventInfo", event, name).number
        expect_constant(got, expected, type, name_of(name))


@family.case("event.status")
def event_completes_after_the_function(rig: Rig) -> None:
    """The event is queued or submitted while it waits, and complete once the function returned."""
    gate, returned = rig.cl.user_event(), threading.Event()

    def slow_function(_: object) -> None:
        time.sleep(_DELAY_SECONDS)
        returned.set()

    event = enqueue(rig, slow_function, wait=[gate])
    status = rig.cl.status(event)
    waiting = (CL.QUEUED, CL.SUBMITTED)
    expect(status in waiting, f"behind a user event: expected a status in {waiting}, got {status}")
    rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
    rig.cl.wait(event)
    expect(returned.is_set(), "expected clWaitForEvents to return after the function, not before")
    expect_equal(rig.cl.status(event), CL.COMPLETE, "the status after the wait")


@family.case("order.{by}", by=["in_order_queue", "events_across_queues"], needs=[compiler()])
@family.case(
    "order.out_of_order_{by}", by=["events", "barriers"], needs=[compiler(), _OUT_OF_ORDER]
)
def ordered_against_nd_ranges(rig: Rig, by: str) -> None:
    """Native and ND-range kernels see each other's writes, where the queue or events order them."""
    expected = rig.random("uint", 4096)
    values = rig.cl.buffer(expected)
    source = Path(__file__).with_name("triple.cl").read_text()
    triple = rig.cl.kernel(rig.cl.build(source), "triple", values)
    unordered = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE if by in ("events", "barriers") else 0
    queue = rig.cl.new_queue(unordered)
    native_queue = rig.cl.new_queue() if by == "events_across_queues" else queue

    def flip(pointer: int) -> None:
        array = memory_at(pointer, np.uint32, 4096)
        flipped = array ^ 0x5A5A5A5A
        time.sleep(_DELAY_SECONDS)
        array[:] = flipped

    def after(event: Handle, on: int) -> list[Handle]:
        if by == "barriers":
            rig.call.enqueue("clEnqueueBarrierWithWaitList", on)
        rig.call.clFlush(on)
        return [event] if by.startswith("events") else []

    wait: list[Handle] = []
    for _ in range(3):
        wait = after(rig.cl.launch(triple, len(expected), wait=wait, queue=queue), queue)
        wait = after(enqueue_on(rig, [values], flip, wait=wait, queue=native_queue), native_queue)
        expected = (expected * 3 + 1) ^ 0x5A5A5A5A
    rig.cl.finish(queue)
    rig.cl.finish(native_queue)
    expect_equal(rig.cl.read(values, expected), expected, "after three rounds of both kernels")
