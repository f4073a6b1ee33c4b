"""Keeps OpenCL at work on an object while it hands that over to Vulkan.

A user event would not do: a driver may block in a signal that one holds back, and Vulkan may not
be told to wait before that call has returned. So a slow kernel does it.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from clcheck import CL, Context, Handle
from clcheck.kit.races import BUSY_SECONDS, calibrate, race
from clcheck_vk_sharing.access import Access, Way, late, source
from clcheck_vk_sharing.sharing import RELEASE, SIGNAL, Link, Shared, Sharing

_LAUNCH, _ACCESS = "the launch of the slow kernel", "the call that enqueues the access"
SUBMIT = "vkQueueSubmit"
_BLOCKED_SECONDS = BUSY_SECONDS / 3  # a call that took less was not waiting for the work
_MOST_TURNS = 1 << 27


class Producer:
    """OpenCL's side of the attempts of one race. Each attempt learns from the one before.

    :param way: how it reads or writes the object, unless that turns out to block.
    :param is_in_order: whether the queue is, so that its commands must need no wait lists.
    :param may_block: the calls that keep the order under test if they wait for the work.
    """

    def __init__(
        self,
        both: Sharing,
        shared: Shared,
        way: str,
        queue: int,
        is_in_order: bool = True,
        may_block: Sequence[str] = (RELEASE, SIGNAL, SUBMIT),
    ) -> None:
        self._both, self._memory, self._way, self._queue = both, shared.cl, way, queue
        self._is_in_order, self._may_block = is_in_order, may_block
        self._delay = _delay(both.cl, queue)
        self._turns = 0
        self._turns_per_second = 0.0  # the least that the device was seen to do
        self.is_access_slow = False
        self._notes: dict[str, None] = {}

    def race(self, attempt: Callable[[Way], bool]) -> None:
        """Run the race. An attempt prepares its access in the way given, and calls `hand_over`."""
        rig = self._both.rig

        def with_work_for(seconds: float) -> bool:
            turns = calibrate(__name__, seconds, lambda turns: rig.cl.wait(self._delay(turns)))
            # Other processes on the device make a calibration too short.
            self._turns = max(turns, min(int(self._turns_per_second * seconds), _MOST_TURNS))
            return attempt(late(self._turns) if self.is_access_slow else self._way)

        race(rig, with_work_for)
        for note in self._notes:
            rig.note(note)

    def hand_over(
        self, access: Access, links: Sequence[Link], submit: Callable[[], object]
    ) -> bool:
        """Acquire, work, release and signal; `submit` Vulkan's job; and wait for the signal.

        Return whether the race was open.
        """
        both, queue = self._both, self._queue
        commands: dict[str, Callable[..., Handle]] = {
            **({} if self.is_access_slow else {_LAUNCH: partial(self._delay, self._turns)}),
            _ACCESS: access.enqueue,
            RELEASE: partial(both.release, self._memory, queue=queue),
            SIGNAL: partial(both.signal, *links, queue=queue),
        }
        event = both.acquire(self._memory, queue=queue)  # before the work, since it may block
        watch = _Watch(both.cl)
        for name, enqueue in commands.items():
            event = enqueue(wait=[] if self._is_in_order else [event])
            watch.after(name, event)
        submit()
        watch.after(SUBMIT, event)
        both.cl.wait(event)
        return bool(self._turns) and self._was_open(watch)

    def _was_open(self, watch: "_Watch") -> bool:
        if not watch.ended_in:
            return True
        self._turns_per_second = max(self._turns_per_second, self._turns / watch.seconds)
        has_blocked = watch.call_seconds >= _BLOCKED_SECONDS
        if has_blocked and watch.ended_in in self._may_block:
            self._notes[f"{watch.ended_in} kept the order by waiting for CL's work"] = None
            return True
        how = "blocked" if has_blocked else "did not block"
        self._notes[f"in a closed race CL's work ended in {watch.ended_in}, which {how}"] = None
        if has_blocked and watch.ended_in == _ACCESS and not self.is_access_slow:
            self.is_access_slow = True
            self._notes["so from then on the slow kernel made the access itself"] = None
        return False


class _Watch:
    """Finds the call in which the first command was seen to end, and how long both had taken."""

    def __init__(self, cl: Context) -> None:
        self.ended_in, self.seconds, self.call_seconds = "", 0.0, 0.0
        self._cl, self._first, self._start = cl, 0, time.perf_counter()

    def after(self, call: str, event: int) -> None:
        if self.ended_in:
            return
        self._first = self._first or event
        if self._cl.status(self._first) <= CL.COMPLETE:
            self.ended_in = call
        seconds = time.perf_counter() - self._start
        self.seconds, self.call_seconds = seconds, seconds - self.seconds


def _delay(cl: Context, queue: int) -> Callable[..., Handle]:
    """A function that enqueues a kernel of so many turns."""
    result = cl.buffer(np.ones(1, np.uint32))
    kernel = cl.kernel(cl.build(source("delay.cl")), "delay")

    def launch(turns: int, wait: Sequence[int] = ()) -> Handle:
        cl.set_arguments(kernel, result, np.uint32(turns))
        return cl.launch(kernel, 1, queue=queue, wait=wait)

    return launch
