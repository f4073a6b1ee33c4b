"""Many host threads at once, and many commands in flight.

Python lets go of its lock during each call, so the calls of several threads are in the driver
together.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np

from clcheck import CL, Calls, CLError, Context, Handle, Rig, Skip, compiler, expect, expect_equal
from clcheck.kit.races import Callbacks
from clcheck_runtime.common import (
    ANY_ORDER,
    NO_EVENTS,
    OUT_OF_ORDER,
    area,
    expect_holds,
    kernel,
    launch,
    source,
    step_kernel,
    stepped,
)
from clcheck_runtime.objects import KINDS, Kind, Shop, program_for

family = area(
    "threads", smoke=["objects.buffer", "in_flight.chain"], section="API#_multiple_host_threads"
)
FAMILIES = [family]
_THREADS, _ITEMS = 4, 8
_ROUNDS = {"quick": 30, "slow": 2}  # by a kind's cost
_IN_FLIGHT = 3000
_FULL_QUEUE_SECONDS = 5.0  # after which an enqueue is taken to wait for room, and is given it


def _in_threads(rig: Rig, prepare: Callable[[Calls, int], Callable[[], object]]) -> None:
    """Prepare work for each thread, with an owner of its objects, and start all of it at once."""
    start, work = threading.Barrier(_THREADS), []
    for number in range(_THREADS):
        rig.call.defer((call := Calls(rig.raw)).close)
        work.append(prepare(call, number))

    def run(own: Callable[[], object]) -> None:
        start.wait()
        own()

    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(run, work))


def _times(rig: Rig, rounds: int) -> range:
    return range(rounds * (10 if rig.full else 1))


def _own(rig: Rig, call: Calls, shares_context: bool = True) -> Context:
    """A queue for one thread, in the worker's context or in another."""
    handle = rig.cl.handle if shares_context else rig.new_context().handle
    return Context(handle, rig.device_id, call, call)


@family.case(
    "objects.{kind}",
    kind=[kind for kind in KINDS if kind.cost in _ROUNDS],
    needs=lambda kind: kind.needs,
)
def makes_objects_at_once(rig: Rig, kind: Kind) -> None:
    """Threads make, use and release objects at the same time."""

    def prepare(call: Calls, number: int) -> Callable[[], None]:
        shop = Shop(rig, call, program_for(rig))

        def work() -> None:
            for _ in _times(rig, _ROUNDS[kind.cost]):
                with call.scope():
                    kind.use(shop)

        return work

    _in_threads(rig, prepare)


@family.case(
    "builds.{what}",
    what=["own_source", "same_source", "own_context"],
    needs=[compiler()],
    timeout=180,
)
def builds_at_once(rig: Rig, what: str) -> None:
    """Threads build and run programs at the same time, and each gets its own."""
    factors = rig.random("uint", 1 if what == "same_source" else _THREADS)

    def prepare(call: Calls, number: int) -> Callable[[], None]:
        cl, factor = _own(rig, call, what != "own_context"), factors[number % factors.size]

        def work() -> None:
            program = cl.build(source("scale.cl"), defines={"FACTOR": f"{factor}u"}, cache=False)
            values = np.arange(_ITEMS, dtype=np.uint32)
            launch(cl, cl.kernel(program, "scale", buffer := cl.buffer(values)), _ITEMS)
            expect_holds(cl, buffer, values * factor)

        return work

    _in_threads(rig, prepare)


# The properties of the queue that all threads share, if they do.
_SHARING = {"own_queue": None, "own_context": None, "one_queue": 0, "out_of_order": ANY_ORDER}


@family.case(
    "launches.{how}",
    how=_SHARING,
    needs=lambda how: [compiler()] + [OUT_OF_ORDER] * (how == "out_of_order"),
)
def launches_at_once(rig: Rig, how: str) -> None:
    """Threads set arguments, launch and wait at the same time, each with its own kernel."""
    bits = _SHARING[how]
    shared = 0 if bits is None else rig.cl.new_queue(bits)

    def prepare(call: Calls, number: int) -> Callable[[], None]:
        cl, values = _own(rig, call, how != "own_context"), rig.random("uint", _ITEMS)
        step = step_kernel(cl, buffer := cl.buffer(values), 0)

        def work() -> None:
            last: list[Handle] = []
            for digit in (digits := _times(rig, 100)):
                cl.set_arguments(step, buffer, np.uint32(digit))
                last = [launch(cl, step, _ITEMS, *last, queue=shared)]
                if digit % 8 == number:
                    cl.wait(*last)
                elif digit % 8 == number + _THREADS:
                    cl.finish(shared)
            cl.wait(*last)
            expect_holds(cl, buffer, stepped(values, *digits))

        return work

    _in_threads(rig, prepare)


@family.case("launches.one_kernel", needs=[compiler()])
def launches_one_kernel_at_once(rig: Rig) -> None:
    """Threads enqueue the same kernel object at the same time."""
    total, rounds = rig.cl.buffer(np.zeros(1, np.uint32)), _times(rig, 200)
    enqueue = (rig.cl.queue, kernel(rig.cl, "count", total), 1, None, [_ITEMS], [1], *NO_EVENTS)

    def work(call: Calls) -> None:
        for _ in rounds:
            call.clEnqueueNDRangeKernel(*enqueue)

    _in_threads(rig, lambda call, _: partial(work, call))
    expect_holds(rig.cl, total, np.array([_THREADS * len(rounds) * _ITEMS], np.uint32))


@family.case("events.waiters")
def wakes_every_waiter(rig: Rig) -> None:
    """Threads wait for one another's events, and each callback comes once."""
    rounds, seen = _times(rig, 40), Callbacks.for_events(rig)
    gates = [rig.cl.user_event() for _ in rounds]

    def prepare(call: Calls, number: int) -> Callable[[], None]:
        cl = _own(rig, call)

        def work() -> None:
            for round, gate in enumerate(gates):
                marker = call.enqueue("clEnqueueMarkerWithWaitList", cl.queue, wait=[gate])
                call.clSetEventCallback(marker, CL.COMPLETE, seen.function, round + 1)
                if round % _THREADS == number:
                    call.clSetUserEventStatus(gate, CL.COMPLETE)
                cl.wait(marker if round % 2 else gate)
            cl.finish()

        return work

    _in_threads(rig, prepare)
    seen.wait(_THREADS * len(rounds))
    calls = Counter(data for _, _, data in seen.calls)
    expect_equal([calls[round + 1] for round in rounds], _THREADS, "the callbacks of each round")


@contextmanager
def _shut(rig: Rig, gate: int) -> Iterator[None]:
    """Open the gate at the end, or sooner if the driver seems to wait for room in its queue."""
    done = threading.Event()

    def open_gate() -> None:
        done.wait(_FULL_QUEUE_SECONDS)
        rig.call.clSetUserEventStatus(gate, CL.COMPLETE)

    with ThreadPoolExecutor(1) as thread:
        opening = thread.submit(open_gate)
        try:
            yield
        except CLError as refusal:
            if refusal.code == CL.OUT_OF_RESOURCES:
                raise Skip(f"needs room for {_IN_FLIGHT} commands") from None
            raise
        finally:
            done.set()
    opening.result()


@family.case(
    "in_flight.{shape}",
    shape=["chain", "out_of_order", "fan"],
    needs=lambda shape: [compiler()] + [OUT_OF_ORDER] * (shape != "chain"),
)
def holds_thousands_of_commands(rig: Rig, shape: str) -> None:
    """Thousands of commands wait for one user event, and then all run, in their order."""
    cl, values, gate = rig.cl, rig.random("uint", _ITEMS), rig.cl.user_event()
    queue, buffer = cl.new_queue(0 if shape == "chain" else ANY_ORDER), cl.buffer(values)
    step, events = step_kernel(cl, buffer, 0), [gate]
    digits = range(0 if shape == "fan" else _IN_FLIGHT // 3)
    # The rest complete at once, so a driver that recurses through them goes deep. Out of order, a
    # driver may let a marker wait for all before it, which takes cubic time.
    marker = ("clEnqueueMarkerWithWaitList", queue)
    read = ("clEnqueueReadBuffer", queue, cl.buffer(values), CL.FALSE, 0, values.nbytes, ~values)
    filler = partial(rig.call.enqueue, *(marker if shape == "chain" else read))
    with _shut(rig, gate):
        for digit in digits:
            cl.set_arguments(step, buffer, np.uint32(digit))
            events.append(launch(cl, step, _ITEMS, events[-1], queue=queue))
        while len(events) <= _IN_FLIGHT:
            events.append(filler(wait=[gate if shape == "fan" else events[-1]]))
        cl.set_arguments(step, buffer, np.uint32(1))
        last = launch(cl, step, _ITEMS, *events, queue=queue)
        is_held = cl.status(events[1]) > CL.COMPLETE or cl.status(gate) == CL.COMPLETE
        expect(is_held, "expected the first command to wait for the user event")
    cl.wait(last)
    expect_equal([cl.status(event) for event in events], CL.COMPLETE, "the statuses")
    expect_holds(cl, buffer, stepped(values, *digits, 1))
