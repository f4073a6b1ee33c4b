"""Gates: user events that hold commands back."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from clcheck.cl.constants import CL
from clcheck.kit.checks import expect, expect_code
from clcheck.kit.compare import expect_equal
from clcheck.kit.rig import BaseRig
from clcheck.kit.witness import witness

_GRACE_SECONDS = 0.02  # for a command that should not run to show that it does


@contextmanager
def open_later(
    rig: BaseRig, gate: int, seconds: float, before: Callable[[], object] | None = None
) -> Iterator[threading.Event]:
    """Complete a user event from another thread, since any call may block on it, even clFlush.

        with open_later(rig, gate, 0.05) as opened:
            rig.cl.wait(event)
            expect(opened.is_set(), "expected the command to wait for the gate")

    The flag is set just before the event is, so that a pause between them cannot blame the driver.
    The block ends once the gate is open.

    :param rig: the case's rig.
    :param gate: the user event.
    :param seconds: from now until it is completed.
    :param before: is called on that thread at the last moment. The gate opens even if it raises.
    """
    opened = threading.Event()

    def open_gate() -> None:
        time.sleep(seconds)
        try:
            if before:
                before()
        finally:
            opened.set()
            rig.call.clSetUserEventStatus(gate, CL.COMPLETE)

    with ThreadPoolExecutor(1, "gate") as thread:
        opening = thread.submit(open_gate)
        yield opened
    opening.result()


def expect_held(rig: BaseRig, gate: int, event: int) -> None:
    """Check that a command is incomplete while a gate is shut, and completes once that is opened.

    :param rig: the case's rig.
    :param gate: a user event that is not yet complete. It is completed here.
    :param event: the event of a command that must wait for it.
    """
    cl, seen = rig.cl, list[int]()
    with open_later(rig, gate, _GRACE_SECONDS, before=lambda: seen.append(cl.status(event))):
        cl.wait(event)
    (early,) = seen
    if early <= CL.COMPLETE:
        witness(np.array(early, np.int32), (), CL.RUNNING, CL.QUEUED)
    expect(early > CL.COMPLETE, f"expected it to wait for the user event, got the status {early}")
    expect_equal(cl.status(event), CL.COMPLETE, "the status after waiting")


def expect_terminated(rig: BaseRig, event: int, effect: Callable[[], ArrayLike], what: str) -> None:
    """Check that a command does not run after its gate was set to an error.

    If it does not, the rest of the case is `rig.undefined`. So the case needs `fresh_process`, and
    the command a context of its own.

    :param rig: the case's rig.
    :param event: the command's event.
    :param effect: returns what is all zeros unless the command has run. It must not call OpenCL.
    :param what: names that in a failure.
    """
    rig.undefined("after a command is terminated, its context is implementation-defined")
    code = rig.raw.clWaitForEvents(1, [event])
    time.sleep(_GRACE_SECONDS)  # the wait may return before a command that it failed to terminate
    seen = np.array(effect())
    if seen.any():
        rig.end_undefined()  # nothing was terminated
    expect_equal(seen, 0, what)
    expect_code(code, CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, what="clWaitForEvents")
