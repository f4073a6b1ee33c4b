"""cl_khr_semaphore: binary semaphores within one context.

A signal is always enqueued and flushed before its wait, since a driver may block in either call.
"""

from collections.abc import Sequence

import numpy as np

from clcheck import CL, Context, Handle, Harm, Rig, compiler, expect, expect_equal, extension
from clcheck.kit.errors import CallTable, Fixtures, fixture, foreign
from clcheck.kit.races import open_later
from clcheck_runtime.common import (
    ANY_ORDER,
    OUT_OF_ORDER,
    UNKNOWN,
    area,
    expect_answers,
    expect_holds,
    launch,
    step_kernel,
    stepped,
)
from clcheck_runtime.tables import add_query, add_table

SEMAPHORES = extension("cl_khr_semaphore")
family = area("semaphores", SEMAPHORES, smoke=["payload"], section="API#_semaphores")
FAMILIES = [family]
_BINARY = [CL.SEMAPHORE_TYPE_KHR, CL.SEMAPHORE_TYPE_BINARY_KHR]
_ITEMS = 64
_LISTS_DEVICES = extension("cl_khr_semaphore", "0.9.1")  # by today's constant


def binary(cl: Context, *properties: int) -> Handle:
    """A new semaphore."""
    made: Handle = cl.call.clCreateSemaphoreWithPropertiesKHR(cl.handle, [*_BINARY, *properties, 0])
    return made


def signal(cl: Context, queue: int, semaphores: Sequence[int], *after: int) -> Handle:
    """Enqueue and flush a signal, and return its event."""
    given = (len(semaphores), list(semaphores), None)
    event = cl.call.enqueue("clEnqueueSignalSemaphoresKHR", queue, *given, wait=after)
    cl.call.clFlush(queue)
    return event


def wait(cl: Context, queue: int, semaphores: Sequence[int]) -> Handle:
    """Enqueue a wait, and return its event."""
    given = (len(semaphores), list(semaphores), None)
    return cl.call.enqueue("clEnqueueWaitSemaphoresKHR", queue, *given)


@family.case(
    "orders.{order}",
    order=["in_order", "out_of_order"],
    needs=lambda order: [compiler()] + [OUT_OF_ORDER] * (order == "out_of_order"),
)
def orders_two_queues(rig: Rig, order: str) -> None:
    """What follows a wait runs after what came before the signal, each time that it is used."""
    cl, values, semaphore = rig.cl, rig.random("uint", _ITEMS), binary(rig.cl)
    bits, buffer = ANY_ORDER * (order == "out_of_order"), cl.buffer(values)
    queues = [cl.new_queue(bits), cl.new_queue(bits)]
    for _ in range(4):
        (producer, consumer), gate = queues, cl.user_event()
        first, second = step_kernel(cl, buffer, 1), step_kernel(cl, buffer, 2)
        with open_later(rig, gate, 0.02):
            produced = launch(cl, first, _ITEMS, gate, queue=producer)
            signal(cl, producer, [semaphore], *[produced] * bool(bits))
            waited = wait(cl, consumer, [semaphore])
            cl.wait(launch(cl, second, _ITEMS, *[waited] * bool(bits), queue=consumer), produced)
        expect_holds(cl, buffer, values := stepped(values, 1, 2))
        queues.reverse()


@family.case("several.{late}", late=["first", "last"])
def waits_for_all(rig: Rig, late: str) -> None:
    """One signal serves several semaphores, and a wait lasts until all of its own are signalled."""
    cl, gate = rig.cl, rig.cl.user_event()
    *early, last = semaphores = [binary(cl) for _ in range(3)]
    signal(cl, cl.new_queue(), early)
    with open_later(rig, gate, 0.02) as opened:
        signal(cl, cl.new_queue(), [last], gate)
        cl.wait(wait(cl, cl.queue, semaphores[:: -1 if late == "first" else 1]))
        expect(opened.is_set(), "expected the wait to last until the last signal")


@family.case("relay", needs=[compiler()])
def is_reused_without_the_host(rig: Rig) -> None:
    """Two queues hand a buffer to and fro, while the host only enqueues."""
    cl, values = rig.cl, rig.random("uint", _ITEMS)
    lanes, buffer = [(cl.new_queue(), binary(cl)) for _ in range(2)], cl.buffer(values)
    for digit in range(40):
        (queue, own), (other, _) = lanes[digit % 2], lanes[1 - digit % 2]
        launch(cl, step_kernel(cl, buffer, digit), _ITEMS, queue=queue)
        signal(cl, queue, [own])
        last = wait(cl, other, [own])
    cl.wait(last)
    expect_holds(cl, buffer, stepped(values, *range(40)))


@family.case("payload", harm=Harm.QUERY, section="API#clGetSemaphoreInfoKHR")
def tells_its_state(rig: Rig) -> None:
    """The payload is 0 at first, 1 after a signal, and 0 again after a wait."""
    cl, semaphore, seen = rig.cl, binary(rig.cl), []
    for command in (None, signal, wait):
        if command:
            cl.wait(command(cl, cl.queue, [semaphore]))
        seen.append(rig.call.info("clGetSemaphoreInfoKHR", semaphore, CL.SEMAPHORE_PAYLOAD_KHR))
    expect_equal([answer.number for answer in seen], [0, 1, 0], "the payloads")


@family.case("released")
def outlives_its_handle(rig: Rig) -> None:
    """One that is released lasts for the commands that use it."""
    cl, semaphore = rig.cl, binary(rig.cl)
    signal(cl, cl.new_queue(), [semaphore])
    event = wait(cl, cl.queue, [semaphore])
    rig.call.release(semaphore)
    cl.wait(event)
    expect_equal(cl.status(event), CL.COMPLETE, "the wait's status")


@family.case("info", needs=[_LISTS_DEVICES], harm=Harm.QUERY, section="API#clGetSemaphoreInfoKHR")
def describes_itself(rig: Rig) -> None:
    """It tells its context, type, device and properties, and the device has the binary type."""
    devices = [CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, rig.device_id, 0]
    answers = {
        "SEMAPHORE_CONTEXT_KHR": np.uintp(rig.cl.handle),
        "SEMAPHORE_TYPE_KHR": np.uint32(CL.SEMAPHORE_TYPE_BINARY_KHR),
        "SEMAPHORE_PROPERTIES_KHR": np.array([*_BINARY, *devices, 0], np.uint64),
        "SEMAPHORE_DEVICE_HANDLE_LIST_KHR": np.uintp(rig.device_id),
    }
    expect_answers(rig, "clGetSemaphoreInfoKHR", [binary(rig.cl, *devices)], answers)
    types = rig.info(CL.DEVICE_SEMAPHORE_TYPES_KHR).array(np.uint32)
    expect(CL.SEMAPHORE_TYPE_BINARY_KHR in types, "expected binary among the device's types")


@fixture(null=CL.INVALID_SEMAPHORE_KHR)
def _semaphore(fixtures: Fixtures) -> Handle:
    return binary(fixtures.cl)


@fixture
def _signalled(fixtures: Fixtures) -> Handle:
    cl, semaphore = fixtures.cl, binary(fixtures.cl)
    cl.wait(signal(cl, cl.queue, [semaphore]))
    return semaphore


_table = CallTable()
_call = _table.call(
    "clCreateSemaphoreWithPropertiesKHR", context=Fixtures.context, properties=[*_BINARY, 0]
)
_call.refuses("null_properties", CL.INVALID_VALUE, properties=None)
_call.refuses("no_type", CL.INVALID_VALUE, properties=[0])
_call.refuses("unknown_type", CL.INVALID_PROPERTY, properties=[_BINARY[0], UNKNOWN, 0])
_call.refuses("unknown_property", CL.INVALID_PROPERTY, properties=[*_BINARY, UNKNOWN, 1, 0])
_call.refuses("repeated_property", CL.INVALID_PROPERTY, properties=[*_BINARY, *_BINARY, 0])
_call.refuses(
    "no_device",
    (CL.INVALID_DEVICE, CL.INVALID_PROPERTY),
    _LISTS_DEVICES,
    properties=[*_BINARY, CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, 0, 0],
)

for _verb, _ready in (("Signal", _semaphore), ("Wait", _signalled)):
    _call = _table.command(f"clEnqueue{_verb}SemaphoresKHR", count=1, list=[_ready], payloads=None)
    _call.refuses("no_semaphores", CL.INVALID_VALUE, count=0)
    _call.refuses("null_in_list", CL.INVALID_SEMAPHORE_KHR, list=[None])
    _call.refuses("foreign_semaphore", CL.INVALID_CONTEXT, list=[foreign(_ready)])

_table.call("clReleaseSemaphoreKHR", semaphore=_semaphore)
_table.call("clRetainSemaphoreKHR", semaphore=_semaphore).drop("valid")
add_query(_table, "clGetSemaphoreInfoKHR", CL.SEMAPHORE_TYPE_KHR, semaphore=_semaphore)
add_table(
    family,
    _table,
    {
        "clEnqueueSignalSemaphoresKHR": CL.COMMAND_SEMAPHORE_SIGNAL_KHR,
        "clEnqueueWaitSemaphoresKHR": CL.COMMAND_SEMAPHORE_WAIT_KHR,
    },
)
