"""Turns a table of calls into cases: of their errors, and of their events."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from clcheck import CL, Case, Family, Handle, Rig
from clcheck.kit.errors import (
    Call,
    CallTable,
    Command,
    Fixtures,
    expect_event,
    expect_stamps_in_order,
)
from clcheck.kit.races import expect_held
from clcheck_runtime.common import UNKNOWN

# Given the fixtures, a queue and a wait list, it enqueues a command and returns its event.
Enqueue = Callable[..., Handle]


def add_table(family: Family, table: CallTable, types: Mapping[str, int] | None = None) -> None:
    """Add `errors.FUNCTION.MISTAKE`, and for each command `events.FUNCTION`.

    :param types: the CL_EVENT_COMMAND_TYPE of each command, by its function.
    """

    @family.cases
    def cases() -> Iterator[Case]:
        for case in table.cases(Case):
            yield case._replace(id=f"errors.{case.id}")
        for command in table:
            if isinstance(command, Command) and types:
                enqueue, type = partial(_enqueue, command), types[command.function]
                run = partial(check_event, enqueue=enqueue, type=type)
                yield Case(f"events.{command.function}", run, _EVENT_RULE, command.needs)


def add_query(table: CallTable, function: str, name: int, **subject: object) -> Call:
    """Add a `clGet...Info` call whose answer has 4 to 64 bytes, with the mistakes of every one."""
    call = table.call(function, **subject, name=name, size=64, value=Fixtures.host, size_ret=None)
    call.refuses("unknown_name", CL.INVALID_VALUE, name=UNKNOWN)
    call.refuses("too_little_room", CL.INVALID_VALUE, size=1)
    return call


_EVENT_RULE = "A command waits for its list; its event describes it, and has ordered time stamps."


def check_event(rig: Rig, enqueue: Enqueue, type: int, bits: int = 0) -> None:
    """Check that rule, on queues with these properties."""
    with rig.subcase("queries"):
        queue = rig.cl.new_queue(bits)
        expect_event(rig, enqueue(Fixtures(rig), queue), queue, type)
    with rig.subcase("wait list"):
        gate = rig.cl.user_event()
        expect_held(rig, gate, enqueue(Fixtures(rig), rig.cl.new_queue(bits), gate))
    with rig.subcase("profiling"):
        queue = rig.cl.new_queue(bits | CL.QUEUE_PROFILING_ENABLE)
        expect_stamps_in_order(rig, enqueue(Fixtures(rig), queue))


def _enqueue(command: Command, fixtures: Fixtures, queue: int, *wait: int) -> Handle:
    return command.enqueue(fixtures, *wait, queue=queue)
