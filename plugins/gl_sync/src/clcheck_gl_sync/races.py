"""Keeps a producer busy for long enough, and refuses to pass a race that was never open."""

import math
import time
from collections.abc import Callable, Hashable

from clcheck import Failure, Rig, expect

BUSY_SECONDS = 0.03
MARGIN = 4  # a command that is held back must be so for this many times as long as it takes
_STRETCHES = (1, 1, 2, 4, 8)  # of the busy time, after each closed race; far below any watchdog
_MOST_SPINS = 1 << 27
_MOST_GROWTH = 8  # from one timing to the next
_NAP_SECONDS = 0.0005
_PATIENCE_SECONDS = 10

_spins: dict[tuple[Hashable, float], int] = {}  # a worker has one device


def calibrated(what: Hashable, seconds: float, work: Callable[[int], object]) -> int:
    """How many spins make `work(spins)`, which must wait for its own end, last about that long."""

    def timed(spins: int) -> float:
        start = time.perf_counter()
        work(spins)
        return time.perf_counter() - start

    if not seconds:
        return 0
    if (what, seconds) not in _spins:
        spins, enough = 1, 0.75 * seconds
        while spins < _MOST_SPINS:
            # A loaded machine makes a timing too long, never too short: believe only three.
            short = next((took for _ in range(3) if (took := timed(spins)) < enough), None)
            if short is None:
                break
            spins = min(math.ceil(spins * min(seconds / short, _MOST_GROWTH)), _MOST_SPINS)
        _spins[what, seconds] = spins
    return _spins[what, seconds]


def lead_in(spins: int) -> range:
    """One turn for each idle submission that goes before a slow one, and is as slow.

    A GPU may switch between the APIs only between submissions. It would finish a single long one
    before the consumer's, even for a driver that does not wait.
    """
    return range(3 if spins else 0)


def race(rig: Rig, attempt: Callable[[float], bool], rounds: int = 2) -> None:
    """Repeat `attempt(busy seconds)` until it has said `rounds` times that the race was open.

    It is first called with 0 seconds, so that no consumer is late for having to compile.
    """
    wanted, opened, closed = rounds * (5 if rig.full else 1), 0, 0
    try:
        with rig.call.scope():
            attempt(0)
    except Failure as failure:
        raise Failure(f"even with a quick producer: {failure}") from failure
    while opened < wanted and closed < len(_STRETCHES):
        seconds = BUSY_SECONDS * _STRETCHES[closed]
        with rig.call.scope():
            was_open = attempt(seconds)
        opened, closed = opened + was_open, closed + (not was_open)
    rig.measure(
        "open races", opened, at=f"of {opened + closed}, with up to {1000 * seconds:.0f} ms"
    )
    if not opened:
        rig.warn(
            f"the race was never open, so this proves little: in {closed} tries with up to "
            f"{1000 * seconds:.0f} ms of work, the producer had finished before the consumer came"
        )


def expect_not_before(later: Callable[[], bool], earlier: Callable[[], bool], message: str) -> None:
    """Watch two things that become true for good, until `earlier` has."""
    while True:
        # In this order, so that a pause between the two looks cannot blame the driver.
        too_soon = later()
        if earlier():
            return
        expect(not too_soon, message)
        time.sleep(_NAP_SECONDS)


def expect_soon(holds: Callable[[], bool], what: str) -> None:
    """Poll for something that is due. The specification sets no deadline, so this one is long."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not holds() and time.monotonic() < deadline:
        time.sleep(_NAP_SECONDS)
    expect(holds(), f"expected {what}, but it had not come after {_PATIENCE_SECONDS} s")
