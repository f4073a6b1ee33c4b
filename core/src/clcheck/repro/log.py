"""Reads what the processes of a recorded run have noted down."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from clcheck.cl.api import Made
from clcheck.cl.constants import CL
from clcheck.cl.recording import Answered, Began, Block, Called, Demand, Failed, Note, Stored


@attrs.define(eq=False)
class Call:
    """One call. It has no `answer` if the process died in it."""

    time: int
    asked: Called
    has_returned: bool = False
    answer: Any = None
    written: list[Block] = attrs.Factory(list)
    stored: list[Block] = attrs.Factory(list)  # by the host, afterwards

    @property
    def function(self) -> str:
        """Its entry point."""
        return self.asked.function

    @property
    def code(self) -> int:
        """Its error code. A function without any counts as a success."""
        code = self.answer.code if isinstance(self.answer, Made) else self.answer
        return code if isinstance(code, int) and code < 0 else CL.SUCCESS


@attrs.define(eq=False)
class Process:
    """A worker or its child. Its calls are in the order in which they returned."""

    began: Began
    calls: list[Call]
    demands: list[tuple[int, Demand]]
    failure: tuple[int, Failed] | None
    last_heard: int


def read_processes(folder: Path) -> list[Process]:
    """The one that was heard from last first."""
    found = (_process(list(_notes(path))) for path in folder.glob("*.notes"))
    return sorted(found, key=lambda each: -each.last_heard)


def _notes(path: Path) -> Iterator[tuple[int, Note]]:
    with path.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)


def _process(notes: list[tuple[int, Note]]) -> Process:
    began, under_way = notes[0][1], dict[int, Call]()
    assert isinstance(began, Began)
    process = Process(began, [], [], None, notes[-1][0])
    for time, note in notes[1:]:
        if isinstance(note, Called):
            under_way[note.thread] = Call(time, note)
        elif isinstance(note, Answered):
            call = under_way.pop(note.thread)
            call.has_returned, call.answer, call.written = True, note.answer, note.written
            process.calls.append(call)
        elif isinstance(note, Stored):
            process.calls[-1].stored.append(note.block)
        elif isinstance(note, Failed):
            process.failure = (time, note)
        elif not isinstance(note, Began):
            process.demands.append((time, note))
    process.calls += under_way.values()
    return process
