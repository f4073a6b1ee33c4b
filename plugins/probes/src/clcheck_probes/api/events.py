"""Events, the order of commands, and profiling."""

import re
import time
from collections.abc import Callable

import numpy as np

from clcheck import (
    CL,
    Handle,
    Harm,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect,
    expect_equal,
)
from clcheck.kit.errors import Command, expect_event, expect_stamps_in_order, time_stamps, warn_only
from clcheck.kit.races import Callbacks, expect_held, expect_soon, expect_terminated
from clcheck_probes.api import kit
from clcheck_probes.api.errors.cases import COMMANDS
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("events", smoke=["*"], section="API#event-objects")
_AFTER_TERMINATION = "after a command is terminated, its context is implementation-defined"


def _needs(command: Command) -> list[Requirement]:
    return command.needs


def _enqueue(fixtures: Fixtures, command: Command, queue: int, *wait: int) -> Handle:
    without_blocking = {"blocking": CL.FALSE} if "blocking" in command.arguments else {}
    return command.enqueue(fixtures, *wait, queue=queue, **without_blocking)


def _command_type(command: Command) -> int:
    """CL_COMMAND_READ_BUFFER for clEnqueueReadBuffer."""
    name = command.function.removeprefix("clEnqueue").removesuffix("WithWaitList")
    return int(getattr(CL, "COMMAND_" + re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper()))


@family.case(
    "info.{command.function}",
    command=COMMANDS,
    needs=_needs,
    harm=Harm.QUERY,
    section="API#clGetEventInfo",
)
def describes_its_command(rig: Rig, command: Command) -> None:
    """A command's event has its type, queue and context, and is complete after clFinish."""
    event = _enqueue(Fixtures(rig), command, rig.cl.queue)
    expect_event(rig, event, rig.cl.queue, _command_type(command))


@family.case(
    "waits.{command.function}", command=COMMANDS, needs=_needs, section="API#{command.function}"
)
def waits_for_its_list(rig: Rig, command: Command) -> None:
    """A command does not complete before every event of its wait list has."""
    fixtures = Fixtures(
        rig, rig.new_context()
    )  # what a wait leaves behind may show only at its release
    done = fixtures.user_event_at(CL.COMPLETE)
    event = _enqueue(fixtures, command, fixtures.queue, done, fixtures.user_event, done)
    expect_held(rig, fixtures.user_event, event)


@family.case(
    "profiling.{command.function}",
    command=COMMANDS,
    needs=_needs,
    harm=Harm.QUERY,
    section="API#profiling-operations",
)
def stamps_in_order(rig: Rig, command: Command) -> None:
    """A command is queued, submitted, started, ended and completed in that order."""
    fixtures = Fixtures(rig)
    expect_stamps_in_order(rig, _enqueue(fixtures, command, fixtures.profiled_queue))


@family.case(
    "profiling.in_order_queue",
    needs=[compiler()],
    harm=Harm.QUERY,
    section="API#profiling-operations",
)
def stamps_one_after_another(rig: Rig) -> None:
    """In an in-order queue a kernel starts no earlier than the one before it ended."""
    fixtures = Fixtures(rig)
    events = [rig.cl.launch(fixtures.kernel, 64, queue=fixtures.profiled_queue) for _ in range(4)]
    rig.cl.finish(fixtures.profiled_queue)
    times = [time_stamps(rig, event)[name] for event in events for name in ("START", "END")]
    expect(times == sorted(times), f"expected starts and ends that never fall, got {times}")


@family.case("profiling.nanoseconds", harm=Harm.QUERY, section="API#profiling-operations")
def counts_nanoseconds(rig: Rig) -> None:
    """The time between two commands agrees with the host's clock, to a factor of two."""
    fixtures, host, device = Fixtures(rig), [], []
    for pause in (0, 0.05):
        time.sleep(pause)
        before = time.perf_counter_ns()
        rig.cl.wait(event := fixtures.write_on(fixtures.profiled_queue))
        host.append((before, time.perf_counter_ns()))
        device.append(time_stamps(rig, event)["END"])
    tick = rig.info(CL.DEVICE_PROFILING_TIMER_RESOLUTION).number
    least, most = (host[1][0] - host[0][1]) // 2 - tick, (host[1][1] - host[0][0]) * 2 + tick
    got = device[1] - device[0]
    expect(least <= got <= most, f"expected {least} to {most} ns between two ends, got {got}")


def _after(rig: Rig, function: str, queue: int) -> Handle:
    return rig.call.enqueue(f"clEnqueue{function}WithWaitList", queue)


def _write_after_barrier(fixtures: Fixtures, queue: int) -> Handle:
    _after(fixtures.rig, "Barrier", queue)
    return fixtures.write_on(queue)


# What must wait for an earlier command, though it names none: the queue's bits, and the command.
_OUT_OF_ORDER = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
_FOLLOWERS: dict[str, tuple[int, Callable[[Fixtures, int], Handle]]] = {
    "in_order": (0, Fixtures.write_on),
    "marker": (_OUT_OF_ORDER, lambda fixtures, queue: _after(fixtures.rig, "Marker", queue)),
    "barrier": (_OUT_OF_ORDER, _write_after_barrier),
}


@family.case(
    "order.{name}",
    name=_FOLLOWERS,
    needs=lambda name: [kit.OUT_OF_ORDER] if _FOLLOWERS[name][0] else [],
    section="API#markers-barriers-waiting-for-events",
)
def follows_earlier_commands(rig: Rig, name: str) -> None:
    """An in-order queue, a marker and a barrier each wait for the commands before them."""
    fixtures, (bits, follow) = Fixtures(rig), _FOLLOWERS[name]
    queue = rig.cl.new_queue(bits)
    fixtures.write_on(queue, fixtures.user_event)
    expect_held(rig, fixtures.user_event, follow(fixtures, queue))


@family.case(
    "order.{queues}",
    queues=["two_queues", "out_of_order"],
    needs=lambda queues: [compiler()] + [kit.OUT_OF_ORDER] * (queues == "out_of_order"),
)
def orders_by_events(rig: Rig, queues: str) -> None:
    """A chain of events orders kernels across two queues, and in an out-of-order one."""
    bits = [0, 0] if queues == "two_queues" else [_OUT_OF_ORDER]
    fixtures, values = Fixtures(rig), rig.random("uint", 64)
    targets, buffer = [rig.cl.new_queue(each) for each in bits], rig.cl.buffer(values)
    last: list[Handle] = []
    for step in range(12):
        queue = targets[step % len(targets)]
        last = [rig.cl.launch(fixtures.step_kernel(buffer, step), 64, wait=last, queue=queue)]
        rig.call.clFlush(queue)
        values = 3 * values + step
    rig.cl.wait(*last)
    kit.expect_holds(rig.cl, buffer, values)


@family.case("flush", section="API#clFlush")
def runs_after_a_flush(rig: Rig) -> None:
    """After clFlush a command completes, and calls back, with no call that waits for it."""
    event, seen = Fixtures(rig).write_on(rig.cl.queue), Callbacks.for_events(rig)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 1)
    rig.call.clFlush(rig.cl.queue)
    kit.expect_same(seen.wait(1), [(event, CL.COMPLETE, 1)], "the callback's arguments")


@family.case(
    "callback.{status}.{when}",
    status=["submitted", "running", "complete"],
    when=["early", "late"],
    needs=lambda status, when: [] if status == "complete" else [device_version("2.0")],
    section="API#clSetEventCallback",
)
def calls_back(rig: Rig, status: str, when: str) -> None:
    """Each callback is called with its status and data, even if that status has been passed."""
    fixtures, seen, code = Fixtures(rig), Callbacks.for_events(rig), getattr(CL, status.upper())
    event = fixtures.pending_event if when == "early" else fixtures.event
    for data in (1, 2):
        rig.call.clSetEventCallback(event, code, seen.function, data)
    if status != "submitted" and when == "early":
        expect_equal(len(seen.calls), 0, "callbacks of a command that cannot start")
    rig.call.clSetUserEventStatus(fixtures.user_event, CL.COMPLETE)
    rig.cl.wait(event)
    kit.expect_same(sorted(seen.wait(2)), [(event, code, 1), (event, code, 2)], "callbacks")


@family.case("failed_user_event.callback", section="API#clSetUserEventStatus")
def reports_the_error(rig: Rig) -> None:
    """A user event that is set to an error has that status, and calls back."""
    event, seen = rig.cl.user_event(), Callbacks.for_events(rig)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 1)
    rig.call.clSetUserEventStatus(event, -99)
    expect_equal(rig.cl.status(event), -99, "the status")
    status = seen.wait(1, seconds=1)[0][1]  # no device is involved
    expect(status <= CL.COMPLETE, f"expected the callback to get an error, got the status {status}")
    with warn_only(rig, "the error is promised for a command, which a user event is not"):
        expect(status < 0, "expected the callback to get an error, got CL_COMPLETE")


@family.case("failed_user_event.terminates", fresh_process=True, section="API#clSetUserEventStatus")
def terminates_what_waits(rig: Rig) -> None:
    """A command that waits for a user event that fails does not run. The rest is a warning."""
    cl = rig.new_context()  # the context may be unusable afterwards
    gate, host = cl.user_event(), np.zeros(64, np.uint8)
    read = (cl.queue, cl.buffer(~host), CL.FALSE, 0, host.size, host)
    event = rig.call.enqueue("clEnqueueReadBuffer", *read, wait=[gate])
    rig.call.clSetUserEventStatus(gate, -99)
    expect_terminated(rig, event, host.copy, "the target of a terminated read")
    expect(cl.status(event) < 0, f"expected a negative status, got {cl.status(event)}")


@family.case(
    "failed_user_event.command_callback", fresh_process=True, section="API#clSetEventCallback"
)
def reports_the_termination(rig: Rig) -> None:
    """A command that has been terminated calls back, with an error."""
    fixtures, seen = Fixtures(rig, rig.new_context()), Callbacks.for_events(rig)
    event = fixtures.write_on(fixtures.queue, fixtures.user_event)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 1)
    rig.call.clSetUserEventStatus(fixtures.user_event, -99)
    rig.undefined(_AFTER_TERMINATION)
    rig.raw.clFlush(fixtures.queue)
    expect_soon(lambda: rig.cl.status(event) < 0, "the command's termination", 1)  # a wait may hang
    rig.end_undefined()  # the callback is promised for just this
    status = seen.wait(1, seconds=1)[0][1]
    expect(status < 0, f"expected the callback to get an error, got the status {status}")
    rig.undefined(_AFTER_TERMINATION)
