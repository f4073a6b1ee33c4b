"""What the main process and a worker say to each other, as pickles on a socket.

The worker is sent a `Question`, which it answers before it ends, or the config and a device,
followed by lists of jobs, each of which it answers with a result. It says `READY` first.
"""

from collections.abc import Callable
from typing import NamedTuple

READY = "ready"
OUR_FAULT = 70  # the exit code of a worker that an exception of ours ended
# Written to the output pipe before each answer, so that output is matched with its case.
END_OF_OUTPUT = b"\0\x1e clcheck: end of output \x1e\0"
# How faulthandler begins the stacks that a worker prints when its time is up.
TIME_IS_UP = b"Timeout ("


class Job(NamedTuple):
    """A case to run, and the seconds that it may take."""

    id: str
    timeout: float


class Question(NamedTuple):
    """A call for the worker to make."""

    ask: Callable[[], object]
    timeout: float
