"""Waiting for what a driver does on its own threads: callbacks, and states to poll."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from clcheck.kit.checks import expect
from clcheck.kit.rig import BaseRig
from clcheck.outcomes import Failure

_POLL_SECONDS = 0.0005


class Callbacks:
    """A C callback, `function`, that keeps its arguments in `calls`, whichever thread calls it.

        seen = Callbacks.for_events(rig)
        rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 7)
        expect_equal(seen.wait(1), [(event, CL.COMPLETE, 7)], "the callback's arguments")

    :param rig: the case's rig.
    :param parameters: the callback's ctypes types; `c_size_t` gives a pointer as a number.
    """

    def __init__(self, rig: BaseRig, *parameters: Any) -> None:
        self.calls: list[tuple[int, ...]] = []
        self.function = rig.callback(self._record, *parameters)
        self._called = threading.Condition()

    @classmethod
    def for_events(cls, rig: BaseRig) -> Self:
        """A callback for clSetEventCallback: each call is (event, status, user data).

        :param rig: the case's rig.
        """
        return cls(rig, ctypes.c_size_t, ctypes.c_int32, ctypes.c_size_t)

    def wait(self, count: int, seconds: float = 5) -> list[tuple[int, ...]]:
        """Wait until there have been some calls, and return the first so many.

        :param count: how many calls are due, in all.
        :param seconds: after which the case fails.
        """
        with self._called:
            if self._called.wait_for(lambda: len(self.calls) >= count, seconds):
                return self.calls[:count]
            late = f"expected {count} callbacks in {seconds} s, got {len(self.calls)}"
            raise Failure(f"{late}\ntheir arguments: {self.calls}" if self.calls else late)

    def _record(self, *arguments: int) -> None:
        with self._called:
            self.calls.append(arguments)
            self._called.notify_all()


def expect_soon(holds: Callable[[], object], what: str, seconds: float = 10) -> None:
    """Poll for something that is due.

    :param holds: says whether it has come. Once true, it stays so.
    :param what: follows "expected" in a failure.
    :param seconds: after which the case fails. The specification sets no deadline, so it is long.
    """
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    expect(holds(), f"expected {what}, but it had not come after {seconds} s")


def expect_not_before(
    later: Callable[[], object], earlier: Callable[[], object], message: str
) -> None:
    """Poll two things that become true for good, until the earlier has, and check their order.

    :param later: says whether what must come second has come.
    :param earlier: says whether what must come first has come.
    :param message: of the failure.
    """
    while True:
        # In this order, so that a pause between the two looks cannot blame the driver.
        too_soon = later()
        if earlier():
            return
        expect(not too_soon, message)
        time.sleep(_POLL_SECONDS)
