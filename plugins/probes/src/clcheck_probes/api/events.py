"""Events, the order of commands, and profiling."""

import ctypes
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from clcheck import (
    CL,
    Handle,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect,
    expect_code,
    expect_equal,
    name_of,
)
from clcheck_probes.api import kit
from clcheck_probes.api.errors.call import Command
from clcheck_probes.api.errors.cases import COMMANDS
from clcheck_probes.api.scene import Scene

family = kit.area("events", smoke=["*"])

_GATE_SECONDS = 0.02  # for a driver that ignores the gate to show it
_STAMPS = ("QUEUED", "SUBMIT", "START", "END", "COMPLETE")


def _needs(command: Command) -> list[Requirement]:
    return command.needs({})


def _enqueue(scene: Scene, command: Command, queue: int, *wait: int) -> Handle:
    event = ctypes.c_void_p()
    changes = {"queue": queue, "waits": len(wait), "wait": list(wait) or None, "event": event}
    if "blocking" in command.arguments:
        changes["blocking"] = CL.FALSE
    expect_code(command.prepare(scene, **changes)(), CL.SUCCESS, what=command.function)
    expect(event.value, f"{command.function}: expected an event, got NULL")
    return scene.rig.call.own(event.value or 0, "Event")


def _expect_held(rig: Rig, gate: Handle, event: Handle) -> None:
    """Wait for the event, while another thread checks that it is stuck and then opens the gate."""

    def look_and_open() -> int:
        time.sleep(_GATE_SECONDS)
        try:
            return rig.cl.status(event)
        finally:
            rig.call.clSetUserEventStatus(gate, CL.COMPLETE)

    with ThreadPoolExecutor(1) as pool:
        early = pool.submit(look_and_open)
        rig.cl.wait(event)
    status = early.result()
    expect(status > CL.COMPLETE, f"expected it to wait for the user event, got the status {status}")
    expect_equal(rig.cl.status(event), CL.COMPLETE, "the status after waiting")


@family.case("info.{command.function}", command=COMMANDS, needs=_needs)
def describes_its_command(rig: Rig, command: Command) -> None:
    """A command's event has its type, queue and context, and is complete after clFinish."""
    event = _enqueue(Scene(rig), command, rig.cl.queue)
    rig.cl.finish()
    expect_equal(rig.cl.status(event), CL.COMPLETE, "the status after clFinish")
    names = (CL.EVENT_COMMAND_QUEUE, CL.EVENT_CONTEXT, CL.EVENT_COMMAND_TYPE)
    queue, context, type = (rig.call.info("clGetEventInfo", event, name).number for name in names)
    kit.expect_same((queue, context), (rig.cl.queue, rig.cl.handle), "the queue and the context")
    wanted = f"CL_EVENT_COMMAND_TYPE: expected {name_of(command.type)}"
    expect(type == command.type, f"{wanted}, got {name_of(type)}")


@family.case("waits.{command.function}", command=COMMANDS, needs=_needs)
def waits_for_its_list(rig: Rig, command: Command) -> None:
    """A command does not complete before every event of its wait list has."""
    scene = Scene(rig, rig.new_context())  # what a wait leaves behind may show only at its release
    done = scene.user_event_at(CL.COMPLETE)
    event = _enqueue(scene, command, scene.queue, done, scene.user_event, done)
    _expect_held(rig, scene.user_event, event)


def _stamps(rig: Rig, event: int) -> list[int]:
    names = _STAMPS if rig.device.version >= (2, 0) else _STAMPS[:-1]
    codes = [getattr(CL, f"PROFILING_COMMAND_{name}") for name in names]
    return [rig.call.info("clGetEventProfilingInfo", event, code).number for code in codes]


@family.case("profiling.{command.function}", command=COMMANDS, needs=_needs)
def stamps_in_order(rig: Rig, command: Command) -> None:
    """A command is queued, submitted, started, ended and completed in that order."""
    scene = Scene(rig)
    event = _enqueue(scene, command, scene.profiled_queue)
    rig.cl.wait(event)
    stamps = _stamps(rig, event)
    named = dict(zip(_STAMPS, stamps, strict=False))
    expect(stamps == sorted(stamps), f"expected times that never fall, got {named}")


@family.case("profiling.in_order_queue", needs=[compiler()])
def stamps_one_after_another(rig: Rig) -> None:
    """In an in-order queue a kernel starts no earlier than the one before it ended."""
    scene = Scene(rig)
    events = [rig.cl.launch(scene.kernel, 64, queue=scene.profiled_queue) for _ in range(4)]
    rig.cl.finish(scene.profiled_queue)
    times = [stamp for event in events for stamp in _stamps(rig, event)[2:4]]
    expect(times == sorted(times), f"expected starts and ends that never fall, got {times}")


@family.case("profiling.nanoseconds")
def counts_nanoseconds(rig: Rig) -> None:
    """The time between two commands agrees with the host's clock, to a factor of two."""
    scene, host, device = Scene(rig), [], []
    for pause in (0, 0.05):
        time.sleep(pause)
        before = time.perf_counter_ns()
        rig.cl.wait(event := scene.write_on(scene.profiled_queue))
        host.append((before, time.perf_counter_ns()))
        device.append(_stamps(rig, event)[3])
    tick = rig.info(CL.DEVICE_PROFILING_TIMER_RESOLUTION).number
    least, most = (host[1][0] - host[0][1]) // 2 - tick, (host[1][1] - host[0][0]) * 2 + tick
    got = device[1] - device[0]
    expect(least <= got <= most, f"expected {least} to {most} ns between two ends, got {got}")


def _after(rig: Rig, function: str, queue: int) -> Handle:
    return rig.call.enqueue(f"clEnqueue{function}WithWaitList", queue)


def _write_after_barrier(scene: Scene, queue: int) -> Handle:
    _after(scene.rig, "Barrier", queue)
    return scene.write_on(queue)


# What must wait for an earlier command, though it names none: the queue's bits, and the command.
_OUT_OF_ORDER = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
_FOLLOWERS: dict[str, tuple[int, Callable[[Scene, int], Handle]]] = {
    "in_order": (0, Scene.write_on),
    "marker": (_OUT_OF_ORDER, lambda scene, queue: _after(scene.rig, "Marker", queue)),
    "barrier": (_OUT_OF_ORDER, _write_after_barrier),
}


@family.case(
    "order.{name}",
    name=_FOLLOWERS,
    needs=lambda name: [kit.OUT_OF_ORDER] if _FOLLOWERS[name][0] else [],
)
def follows_earlier_commands(rig: Rig, name: str) -> None:
    """An in-order queue, a marker and a barrier each wait for the commands before them."""
    scene, (bits, follow) = Scene(rig), _FOLLOWERS[name]
    queue = rig.cl.new_queue(bits)
    scene.write_on(queue, scene.user_event)
    _expect_held(rig, scene.user_event, follow(scene, queue))


@family.case(
    "order.{queues}",
    queues=["two_queues", "out_of_order"],
    needs=lambda queues: [compiler()] + [kit.OUT_OF_ORDER] * (queues == "out_of_order"),
)
def orders_by_events(rig: Rig, queues: str) -> None:
    """A chain of events orders kernels across two queues, and in an out-of-order one."""
    bits = [0, 0] if queues == "two_queues" else [_OUT_OF_ORDER]
    scene, values = Scene(rig), rig.random("uint", 64)
    lanes, buffer = [rig.cl.new_queue(each) for each in bits], rig.cl.buffer(values)
    last: list[Handle] = []
    for step in range(12):
        lane = lanes[step % len(lanes)]
        last = [rig.cl.launch(scene.step_kernel(buffer, step), 64, wait=last, queue=lane)]
        rig.call.clFlush(lane)
        values = 3 * values + step
    rig.cl.wait(*last)
    kit.expect_holds(rig.cl, buffer, values)


@family.case("flush")
def runs_after_a_flush(rig: Rig) -> None:
    """After clFlush a command completes, and calls back, with no call that waits for it."""
    event, seen = Scene(rig).write_on(rig.cl.queue), _listener(rig)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 1)
    rig.call.clFlush(rig.cl.queue)
    kit.expect_same(seen.take(1), [(event, CL.COMPLETE, 1)], "the callback's arguments")


def _listener(rig: Rig) -> kit.Callbacks:
    return kit.Callbacks(rig, ctypes.c_size_t, ctypes.c_int32, ctypes.c_size_t)


@family.case(
    "callback.{status}.{when}",
    status=["submitted", "running", "complete"],
    when=["early", "late"],
    needs=lambda status, when: [] if status == "complete" else [device_version("2.0")],
)
def calls_back(rig: Rig, status: str, when: str) -> None:
    """Each callback is called with its status and data, even if that status has been passed."""
    scene, seen, code = Scene(rig), _listener(rig), getattr(CL, status.upper())
    event = scene.pending_event if when == "early" else scene.event
    for data in (1, 2):
        rig.call.clSetEventCallback(event, code, seen.function, data)
    if status != "submitted" and when == "early":
        expect_equal(seen.calls.qsize(), 0, "callbacks of a command that cannot start")
    rig.call.clSetUserEventStatus(scene.user_event, CL.COMPLETE)
    rig.cl.wait(event)
    kit.expect_same(sorted(seen.take(2)), [(event, code, 1), (event, code, 2)], "callbacks")


@family.case("failed_user_event.callback")
def reports_the_error(rig: Rig) -> None:
    """A user event that is set to an error has that status, and calls back."""
    event, seen = rig.cl.user_event(), _listener(rig)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 1)
    rig.call.clSetUserEventStatus(event, -99)
    expect_equal(rig.cl.status(event), -99, "the status")
    status = seen.take(1, seconds=1)[0][1]  # no device is involved
    expect(status <= CL.COMPLETE, f"expected the callback to get an error, got the status {status}")
    with kit.unclear(rig, "the error is promised for a command, which a user event is not"):
        expect(status < 0, "expected the callback to get an error, got CL_COMPLETE")


@family.case("failed_user_event.terminates", fresh_process=True)
def terminates_what_waits(rig: Rig) -> None:
    """A command that waits for a user event that fails does not run. The rest is a warning."""
    cl = rig.new_context()  # the context may be unusable afterwards
    gate, host = cl.user_event(), np.zeros(64, np.uint8)
    read = (cl.queue, cl.buffer(~host), CL.FALSE, 0, host.size, host)
    event = rig.call.enqueue("clEnqueueReadBuffer", *read, wait=[gate])
    rig.call.clSetUserEventStatus(gate, -99)
    rig.undefined("after a command is terminated, its context is implementation-defined")
    code = rig.raw.clWaitForEvents(1, [event])
    time.sleep(_GATE_SECONDS)
    if (target := host.copy()).any():
        rig.undefined("")  # nothing was terminated, so nothing is excused
    expect_equal(target, 0, "the target of a terminated read")
    expect_code(code, CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, what="clWaitForEvents")
    expect(cl.status(event) < 0, f"expected a negative status, got {cl.status(event)}")
