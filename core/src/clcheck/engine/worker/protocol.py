"""What the main process and a worker say to each other, as framed pickles on a socket.

The worker is sent the names of the disabled plugins. Then comes a `Question`, which it answers
before it ends, or the config and a device, followed by lists of jobs. It says `BEGUN` for the
question and for each list. For each job it sends any `Progress` and then a result. It drops the
rest of a list after a job that went wrong or that tainted the process, and waits for the next.

A worker's child is sent `Call`s in place of the lists. For each it says `BEGUN`, any `Step`s, and
`Returned`.
"""

import pickle
import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from clcheck.results.result import Result

BEGUN = "begun"
ALIVE = "alive"  # a case that is expected to hang is still at work
OUR_FAULT = 70  # the exit code of a worker that an exception of ours ended
# Written to the output pipe before each answer, so that output is matched with its case.
END_OF_OUTPUT = b"\0\x1e clcheck: end of output \x1e\0"
# How faulthandler begins the stacks that a worker prints when its time is up.
TIME_IS_UP = b"Timeout ("
EXIT_WAS_CALLED = b"\nexit() was called\n"

_MARK = b"\x1eclk"
_HEAD = struct.Struct("4sQ")  # the mark, and the length of the pickle


class Job(NamedTuple):
    """A case to run, the seconds that it may take, and the symptoms that its baseline expects."""

    id: str
    timeout: float
    expected: tuple[str, ...] = ()
    keeps_resources: bool = False  # if it shows only those


class Question(NamedTuple):
    """A call for the worker to make."""

    ask: Callable[[], object]
    timeout: float


class Call(NamedTuple):
    """A part of the case `id`, for a child worker."""

    id: str
    function: Callable[..., Any]
    arguments: tuple[object, ...]


class Step(NamedTuple):
    """What a call is about to do."""

    name: str


class Waited(NamedTuple):
    """Time that does not count against the case, since gdb took it."""

    seconds: float


class Returned(NamedTuple):
    """The end of a call. The result tells what it raised, if anything."""

    value: Any
    result: Result


class Garbled(Exception):
    """Something else wrote to the socket, as a driver does that logs to a stale descriptor."""


def frame(message: object) -> bytes:
    """A message as it is sent."""
    data = pickle.dumps(message)
    return _HEAD.pack(_MARK, len(data)) + data


def take_messages(received: bytearray) -> Iterator[Any]:
    """Remove each whole message from the bytes that have come."""
    while len(received) >= _HEAD.size:
        mark, size = _HEAD.unpack_from(received)
        if mark != _MARK:
            raise Garbled(bytes(received[:60]).partition(_MARK)[0])
        if len(received) < _HEAD.size + size:
            return
        try:
            message = pickle.loads(received[_HEAD.size : _HEAD.size + size])
        except Exception as error:  # a corrupt pickle can raise anything
            raise Garbled(error) from error
        del received[: _HEAD.size + size]
        yield message
