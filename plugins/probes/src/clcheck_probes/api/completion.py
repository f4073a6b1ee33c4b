"""Once a command is complete, so is all that it waited for."""

from collections.abc import Callable

from clcheck import CL, Handle, Harm, Rig, expect
from clcheck.kit.races import Callbacks, expect_soon
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("events.completion", harm=Harm.QUERY, section="API#event-objects")

_ROUNDS, _EARLIER, _LARGE = 20, 3, 1 << 20
_ANY_ORDER = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE


def _marker(fixtures: Fixtures, queue: int, earlier: list[Handle]) -> Handle:
    return fixtures.rig.call.enqueue("clEnqueueMarkerWithWaitList", queue)


def _barrier(fixtures: Fixtures, queue: int, earlier: list[Handle]) -> Handle:
    return fixtures.rig.call.enqueue("clEnqueueBarrierWithWaitList", queue)


def _in_another_queue(fixtures: Fixtures, queue: int, earlier: list[Handle]) -> Handle:
    return fixtures.write_on(fixtures.queue, *earlier)


# The properties of the earlier commands' queue, and the command that waits for them all.
_LAST: dict[str, tuple[int, Callable[[Fixtures, int, list[Handle]], Handle]]] = {
    "in_order": (0, lambda fixtures, queue, earlier: fixtures.write_on(queue)),
    "marker": (0, _marker),
    "barrier": (0, _barrier),
    "out_of_order_marker": (_ANY_ORDER, _marker),
    "out_of_order_barrier": (_ANY_ORDER, _barrier),
    "wait_list": (0, _in_another_queue),
}


def _flush(rig: Rig, queue: int) -> None:
    for each in (queue, rig.cl.queue):
        rig.call.clFlush(each)


def _wait(rig: Rig, queue: int, event: int) -> None:
    _flush(rig, queue)
    rig.cl.wait(event)


def _poll(rig: Rig, queue: int, event: int) -> None:
    _flush(rig, queue)
    expect_soon(lambda: rig.cl.status(event) <= CL.COMPLETE, "the end of the last command")


def _await_callback(rig: Rig, queue: int, event: int) -> None:
    seen = Callbacks.for_events(rig)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 1)
    _flush(rig, queue)
    seen.wait(1)


# How the host learns that a command is complete.
_WAYS = {"clWaitForEvents": _wait, "polling": _poll, "a callback": _await_callback}


@family.case("{last}", last=_LAST, needs=lambda last: [kit.OUT_OF_ORDER] * bool(_LAST[last][0]))
def completes_what_it_waited_for(rig: Rig, last: str) -> None:
    """When a command is seen to be complete, the commands that it waited for have that status."""
    bits, enqueue = _LAST[last]
    queue, large = rig.cl.new_queue(bits), rig.call.clCreateBuffer(rig.cl.handle, 0, _LARGE, None)
    fill = (queue, large, kit.noise(rig, 128), 128, 0, _LARGE, *kit.NO_EVENTS)
    for way, learn in _WAYS.items():
        with rig.subcase(way):
            for _ in range(_ROUNDS):  # the status may lag only for a moment
                earlier = [Fixtures(rig).write_on(queue) for _ in range(_EARLIER)]
                event = enqueue(Fixtures(rig), queue, earlier)
                rig.call.clEnqueueFillBuffer(*fill)  # a driver may report only after its batch
                learn(rig, queue, event)
                statuses = [rig.cl.status(each) for each in reversed(earlier)]
                rig.cl.finish(queue)
                expect(not any(statuses), f"expected complete earlier commands\ngot {statuses}")


@family.case("finish", harm=Harm.WRONG, section="API#clFinish")
def finish_waits_for_flushed_commands(rig: Rig) -> None:
    """clFinish waits for every command, whether or not a clFlush has issued it already."""
    queue, large = rig.cl.queue, rig.call.clCreateBuffer(rig.cl.handle, 0, _LARGE, None)
    fill = ("clEnqueueFillBuffer", queue, large, kit.noise(rig, 128), 128, 0, _LARGE)
    for label, flushes in {"not flushed": 0, "flushed": 1, "flushed twice": 2}.items():
        with rig.subcase(label):
            for _ in range(_ROUNDS):
                events = [rig.call.enqueue(*fill) for _ in range(_EARLIER)]
                for _ in range(flushes):
                    rig.call.clFlush(queue)
                rig.call.clFinish(queue)
                statuses = [rig.cl.status(each) for each in reversed(events)]
                rig.cl.wait(*events)
                expect(not any(statuses), f"expected complete commands\ngot {statuses}")
