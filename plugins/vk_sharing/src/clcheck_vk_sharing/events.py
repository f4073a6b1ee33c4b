"""The events and the wait lists of the four commands."""

from collections.abc import Callable, Sequence
from functools import partial

from attrs import frozen

from clcheck import CL, Family, Handle, Requirement, Rig, expect
from clcheck.kit.errors import expect_event, expect_stamps_in_order
from clcheck.kit.races import BUSY_SECONDS
from clcheck_vk_sharing.holding import holding
from clcheck_vk_sharing.interop import MEMORY, SEMAPHORES
from clcheck_vk_sharing.shapes import BUFFER
from clcheck_vk_sharing.sharing import ACQUIRE, RELEASE, SIGNAL, WAIT, Sharing

family = Family("vk_sharing.events", smoke=["acquire.queries"])
FAMILIES = [family]
Enqueue = Callable[..., Handle]  # takes `wait=`


def _acquire(both: Sharing, queue: int) -> Enqueue:
    return partial(both.acquire, both.share(BUFFER).cl, queue=queue)


def _release(both: Sharing, queue: int) -> Enqueue:
    memory = both.share(BUFFER).cl
    both.cl.wait(both.acquire(memory, queue=queue))
    return partial(both.release, memory, queue=queue)


def _signal(both: Sharing, queue: int) -> Enqueue:
    return partial(both.signal, both.link(), queue=queue)


def _wait(both: Sharing, queue: int) -> Enqueue:
    both.run(signal=[link := both.link()])
    return partial(both.wait, link, queue=queue)


def _of_nothing(function: str, both: Sharing, queue: int) -> Enqueue:
    return partial(both.rig.call.enqueue, function, queue, 0, None)


@frozen
class Command:
    """`prepare` makes what the command needs, and returns a function that enqueues it once."""

    name: str
    function: str
    type: int
    prepare: Callable[[Sharing, int], Enqueue]
    needs: Sequence[Requirement]


_ACQUIRE = (ACQUIRE, CL.COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR)
_RELEASE = (RELEASE, CL.COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR)
_COMMANDS = (
    Command("acquire", *_ACQUIRE, _acquire, MEMORY),
    Command("release", *_RELEASE, _release, MEMORY),
    Command("acquire_nothing", *_ACQUIRE, partial(_of_nothing, ACQUIRE), MEMORY),
    Command("release_nothing", *_RELEASE, partial(_of_nothing, RELEASE), MEMORY),
    Command("signal", SIGNAL, CL.COMMAND_SEMAPHORE_SIGNAL_KHR, _signal, SEMAPHORES),
    Command("wait", WAIT, CL.COMMAND_SEMAPHORE_WAIT_KHR, _wait, SEMAPHORES),
)
_for_each = partial(
    family.case,
    command=_COMMANDS,
    needs=lambda command: command.needs,
    section="API#{command.function}",
)


@_for_each("{command.name}.queries")
def describes_its_command(rig: Rig, command: Command) -> None:
    """The event tells its queue, its context and the command's type."""
    queue = rig.cl.queue
    expect_event(rig, command.prepare(Sharing(rig), queue)(), queue, command.type)


@_for_each("{command.name}.profiling")
def has_time_stamps(rig: Rig, command: Command) -> None:
    """On a queue with profiling, the event's time stamps never fall."""
    queue = rig.cl.new_queue(CL.QUEUE_PROFILING_ENABLE)
    expect_stamps_in_order(rig, command.prepare(Sharing(rig), queue)())


@_for_each("{command.name}.wait_list")
def waits_for_its_list(rig: Rig, command: Command) -> None:
    """The command does not complete before the events of its wait list."""
    both, cl = Sharing(rig), rig.cl
    enqueue, gate = command.prepare(both, cl.queue), cl.user_event()
    done = cl.user_event()
    rig.call.clSetUserEventStatus(done, CL.COMPLETE)
    with holding(BUSY_SECONDS, partial(rig.call.clSetUserEventStatus, gate, CL.COMPLETE)) as hold:
        event = enqueue(wait=[done, gate])
        hold.begin()
        cl.wait(event)
        expect(hold.is_over.is_set(), "expected it to wait for the user event")
