"""Turns a table of calls into cases: of their errors, and of their events."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from clcheck import CL, Case, Family, Handle, Rig, device_version, expect
from clcheck.kit.errors import (
    Call,
    CallTable,
    Command,
    Fixture,
    Fixtures,
    expect_event,
    expect_stamps_in_order,
    fixture,
)
from clcheck.kit.races import open_later
from clcheck_runtime.common import UNKNOWN

# Given the fixtures, a queue and a wait list, it enqueues a command and returns its event.
Enqueue = Callable[..., Handle]
_BLOCKED_SECONDS, _GRACE_SECONDS = 1.0, 0.02


def add_table(
    family: Family,
    table: CallTable,
    types: Mapping[str, int] | None = None,
    open_before_3_0: Collection[str] = (),
) -> None:
    """Add `errors.FUNCTION.MISTAKE`, and for each command `events.FUNCTION`.

    :param types: the CL_EVENT_COMMAND_TYPE of each command, by its function.
    :param open_before_3_0: the commands whose events older versions leave partly open.
    """

    @family.cases
    def cases() -> Iterator[Case]:
        for case in table.cases(Case):
            yield case._replace(id=f"errors.{case.id}")
        for command in table:
            if isinstance(command, Command) and types:
                enqueue, type = partial(_enqueue, command), types[command.function]
                run = partial(check_event, enqueue=enqueue, type=type)
                since = [device_version("3.0")] * (command.function in open_before_3_0)
                id, needs = f"events.{command.function}", (*command.needs, *since)
                yield Case(id, run, _EVENT_RULE, needs, section="API#event-objects")


def add_query(table: CallTable, function: str, name: int, **subject: object) -> Call:
    """Add a `clGet...Info` call whose answer has 4 to 64 bytes, with the mistakes of every one."""
    call = table.call(function, **subject, name=name, size=64, value=Fixtures.host, size_ret=None)
    call.refuses("unknown_name", CL.INVALID_VALUE, name=UNKNOWN)
    call.refuses("too_little_room", CL.INVALID_VALUE, size=1)
    return call


def aligned_to_three(pointer: Fixture[Any]) -> Fixture[Any]:
    """An address in an allocation, so that a pattern of three bytes is the only mistake."""
    return fixture(lambda f: (at := f.get(pointer)) + -int(at) % 3, needs=pointer.needs)


_EVENT_RULE = "A command waits for its list; its event describes it, and has ordered time stamps."


def check_event(rig: Rig, enqueue: Enqueue, type: int, bits: int = 0) -> None:
    """Check that rule, on queues with these properties."""
    with rig.subcase("queries"):
        queue = rig.cl.new_queue(bits)
        expect_event(rig, enqueue(Fixtures(rig), queue), queue, type)
    with rig.subcase("wait list"):
        _expect_to_wait(rig, partial(enqueue, Fixtures(rig), rig.cl.new_queue(bits)))
    with rig.subcase("profiling"):
        queue = rig.cl.new_queue(bits | CL.QUEUE_PROFILING_ENABLE)
        expect_stamps_in_order(rig, enqueue(Fixtures(rig), queue))


def _expect_to_wait(rig: Rig, enqueue: Callable[[int], Handle]) -> None:
    """A driver may block in the enqueue of a semaphore's command, until the gate is open."""
    gate, has_returned = rig.cl.user_event(), threading.Event()

    def linger() -> None:
        has_returned.wait(_BLOCKED_SECONDS)
        time.sleep(_GRACE_SECONDS)

    with open_later(rig, gate, 0, before=linger) as opened:
        event = enqueue(gate)
        has_returned.set()
        rig.cl.wait(event)
        expect(opened.is_set(), "expected it to wait for the user event")


def _enqueue(command: Command, fixtures: Fixtures, queue: int, *wait: int) -> Handle:
    return command.enqueue(fixtures, *wait, queue=queue)
