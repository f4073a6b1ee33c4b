"""Keeps one API from its work while the other comes to wait for it."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

_BLOCKED_SECONDS = 0.1  # after which an enqueue that has not returned is taken to be waiting


class Hold:
    """Call `begin` when the consumer has been enqueued. `is_over` is set just before it ends."""

    def __init__(self) -> None:
        self.has_begun, self.is_over = threading.Event(), threading.Event()
        self.begin = self.has_begun.set


@contextmanager
def holding(seconds: float, open_gate: Callable[[], object]) -> Iterator[Hold]:
    """Open a gate so long after the consumer began, even if the block fails.

    Another thread does it, since a driver may block in any call until then.
    """
    hold = Hold()

    def wait_and_open() -> None:
        hold.has_begun.wait(_BLOCKED_SECONDS)
        time.sleep(seconds)
        hold.is_over.set()
        open_gate()

    with ThreadPoolExecutor(1, "gate") as thread:
        opening = thread.submit(wait_and_open)
        yield hold
    opening.result()
