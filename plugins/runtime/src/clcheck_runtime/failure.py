"""What waits for an event that fails.

Once a command has been terminated, all else in its context is implementation-defined. So each
command has a context of its own, which is never released, and only running is a failure.
"""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

import numpy as np

from clcheck import (
    CL,
    Calls,
    ChildWorker,
    Context,
    Harm,
    Made,
    Rig,
    compiler,
    expect,
    expect_code,
    witness,
)
from clcheck.kit.errors import warn_only
from clcheck.kit.races import expect_soon
from clcheck_runtime.common import aligned, area, step_kernel

family = area("failure", section="API#event-objects")
FAMILIES = [family]
_UNDEFINED = "after a command is terminated, its context is implementation-defined"
_IN_WAIT_LIST = CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
_SIZE = 64
_SECONDS = 0.3  # to wait for a status, whose absence is only a warning
_SECONDS_TO_RETURN = 2.0  # of sleep or of CPU time
_RAN = "expected the command to be terminated, but it ran"


class _Scene:
    """`target` lies in `memory`, as does `host`. So on many devices a command's effect shows."""

    def __init__(self, rig: Rig) -> None:
        self.call, given = Calls(rig.raw), [CL.CONTEXT_PLATFORM, rig.platform_id, 0]
        handle = self.call.clCreateContext(given, 1, [rig.device_id], None, None)
        self.cl = Context(handle, rig.device_id, self.call, self.call)
        self.memory = aligned(np.zeros(2 * _SIZE, np.uint8), 4096)
        self.host, self.ones = self.memory[_SIZE:], np.ones(_SIZE, np.uint8)
        self.target = self.call.clCreateBuffer(handle, CL.MEM_USE_HOST_PTR, _SIZE, self.memory)
        self.source, self.gate = self.cl.buffer(self.ones), self.cl.user_event()

    def fail(self) -> None:
        self.call.clSetUserEventStatus(self.gate, -99)


# Each command's arguments, less the queue and the events.
_COMMANDS: dict[str, Callable[[_Scene], tuple[object, ...]]] = {
    "ReadBuffer": lambda s: (s.source, CL.FALSE, 0, _SIZE, s.host),
    "WriteBuffer": lambda s: (s.target, CL.FALSE, 0, _SIZE, s.ones),
    "CopyBuffer": lambda s: (s.source, s.target, 0, 0, _SIZE),
    "FillBuffer": lambda s: (s.target, s.ones, 4, 0, _SIZE),
    "NDRangeKernel": lambda s: (step_kernel(s.cl, s.target, 1), 1, None, [4], [1]),
    "MarkerWithWaitList": lambda s: (),
    "BarrierWithWaitList": lambda s: (),
}


def _enqueue(rig: Rig, scene: _Scene, name: str, queue: int, wait: list[int]) -> int:
    """The command's event, or 0 if the driver has refused it for its failed wait list."""
    event, function = np.zeros(1, np.uintp), f"clEnqueue{name}"
    code = getattr(rig.raw, function)(queue, *_COMMANDS[name](scene), len(wait), wait, event)
    with warn_only(rig, "no code is specified for a command that does not block"):
        expect_code(code, CL.SUCCESS, _IN_WAIT_LIST, what=function)
    return int(event[0]) if code == CL.SUCCESS else 0


def _has_run(rig: Rig, scene: _Scene, queue: int, event: int) -> bool:
    """Polled, since a wait might never return."""
    status = np.array([CL.QUEUED], np.int32)

    def has_ended() -> bool:
        rig.raw.clGetEventInfo(event, CL.EVENT_COMMAND_EXECUTION_STATUS, 4, status, None)
        return bool(status[0] <= CL.COMPLETE)

    if event:
        rig.raw.clFlush(queue)
        with warn_only(rig, "whoever waits for it hangs"):
            expect_soon(has_ended, "the command's termination", _SECONDS)
    time.sleep(0.005)  # a command that was called terminated may be under way all the same
    if status[0] == CL.COMPLETE:
        witness(status, 0, None)
    return bool(status[0] == CL.COMPLETE or scene.memory.any())


@family.case(
    "{when}", when=["after_enqueue", "before_enqueue"], needs=[compiler()], fresh_process=True
)
def never_runs(rig: Rig, when: str) -> None:
    """A command does not run if an event of its wait list fails, after or before it is enqueued."""
    for name in _COMMANDS:
        with rig.subcase(f"clEnqueue{name}"):
            rig.undefined(_UNDEFINED)
            scene = _Scene(rig)
            done, queue = scene.cl.user_event(), scene.cl.queue
            scene.call.clSetUserEventStatus(done, CL.COMPLETE)
            if when == "before_enqueue":
                scene.fail()
            event = _enqueue(rig, scene, name, queue, [done, scene.gate, done])
            if when == "after_enqueue":
                scene.fail()
            has_run = _has_run(rig, scene, queue, event)
            rig.end_undefined()
            expect(not has_run, _RAN)


@family.case("further_on", fresh_process=True)
def spreads(rig: Rig) -> None:
    """What waits for a terminated command, in any queue, should not run. That is only a warning."""
    rig.undefined(_UNDEFINED)
    for label in ("the same queue", "another queue"):
        with rig.subcase(label):
            scene = _Scene(rig)
            queue = scene.cl.queue if label == "the same queue" else scene.cl.new_queue()
            first = _enqueue(rig, scene, "CopyBuffer", scene.cl.queue, [scene.gate])
            second = _enqueue(rig, scene, "ReadBuffer", queue, [first])
            scene.fail()
            rig.raw.clFlush(scene.cl.queue)
            expect(not _has_run(rig, scene, queue, second), "expected no run of the second command")


_BLOCKING: dict[str, Callable[[Rig, _Scene], Callable[..., int | Made]]] = {
    "clEnqueueReadBuffer": lambda rig, s: partial(
        rig.raw.clEnqueueReadBuffer, s.cl.queue, s.source, CL.TRUE, 0, _SIZE, s.host
    ),
    "clEnqueueWriteBuffer": lambda rig, s: partial(
        rig.raw.clEnqueueWriteBuffer, s.cl.queue, s.target, CL.TRUE, 0, _SIZE, s.ones
    ),
    "clEnqueueMapBuffer": lambda rig, s: partial(
        rig.raw.clEnqueueMapBuffer, s.cl.queue, s.source, CL.TRUE, CL.MAP_READ, 0, _SIZE
    ),
}


_scenes: dict[str, _Scene] = {}  # in a child worker, from one call to the next


def _set_scenes(rig: Rig) -> None:
    _scenes.update({function: _Scene(rig) for function in _BLOCKING})


def _block(rig: Rig) -> Generator[str, None, dict[str, tuple[int, bool]]]:
    """In a child worker: each function's code, and whether its command ran."""
    outcomes = {}
    for function, prepare in _BLOCKING.items():
        yield function
        scene = _scenes[function]
        scene.fail()
        answer = prepare(rig, scene)(1, [scene.gate], None)
        code = answer.code if isinstance(answer, Made) else answer
        outcomes[function] = (code, bool(scene.memory.any()))
    return outcomes


@family.case("blocking")
def returns_the_error(rig: Rig) -> None:
    """A blocking call whose wait list has a failed event returns, with the code for that."""
    with closing(ChildWorker()) as child:
        child.call(rig, _set_scenes, seconds=30)
        outcomes = child.call(rig, _block, seconds=_SECONDS_TO_RETURN)
    for function, (code, has_run) in outcomes.items():
        with rig.subcase(function):
            rig.set_harm(Harm.WRONG)  # the call is valid, though an error is its right answer
            expect_code(code, _IN_WAIT_LIST)
            expect(not has_run, _RAN)
