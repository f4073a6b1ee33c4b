"""Keeps a producer busy for long enough, and refuses to pass a race that was never open."""

import math
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from clcheck import Failure, Rig, expect

BUSY_SECONDS = 0.03
MARGIN = 4  # a command that is held back must be so for this many times as long as it takes
_STRETCHES = (1, 1, 2, 4, 8)  # of the busy time, after each closed race; far below any watchdog
_MOST_SPINS = 1 << 27
_MOST_GROWTH = 8  # from one timing to the next
_LONGEST_HOLD_SECONDS = 2  # as four submissions of GL's, it is still below any watchdog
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


@contextmanager
def detailed(line: str) -> Iterator[None]:
    """Add a line to a failure. Its first names it in baselines, so that one must not vary."""
    try:
        yield
    except Failure as failure:
        failure.args = (f"{failure}\n{line}",)
        raise


def race(rig: Rig, attempt: Callable[[float], bool], rounds: int = 2) -> None:
    """Repeat `attempt(busy seconds)` until it has said `rounds` times that the race was open.

    It is first called with 0 seconds, so that no consumer is late for having to compile.
    """
    wanted, opened, closed = rounds * (5 if rig.full else 1), 0, 0
    with detailed("this came even with a quick producer"), rig.call.scope():
        attempt(0)
    while opened < wanted and closed < len(_STRETCHES):
        seconds = BUSY_SECONDS * _STRETCHES[closed]
        with rig.call.scope():
            was_open = attempt(seconds)
        opened, closed = opened + was_open, closed + (not was_open)
    rig.measure(
        "open races",
        opened,
        at=f"of {opened + closed}, the last of {1000 * seconds:.0f} ms or more",
    )
    if not opened:
        rig.warn(
            f"the race was never open, so this proves little: in {closed} tries, the last with "
            f"{1000 * seconds:.0f} ms of work or more, the producer had finished too soon"
        )


def time_of(rig: Rig, command: Callable[[], object]) -> float:
    """The least of three timings: a loaded machine makes one too long, never too short."""

    def timed() -> float:
        with rig.call.scope():
            start = time.perf_counter()
            command()
            return time.perf_counter() - start

    return min(timed() for _ in range(3))


def outlasting(seconds: float) -> float:
    """For how long to hold back a command that takes this long, to be sure that it is waiting."""
    return min(2 * MARGIN * seconds, _LONGEST_HOLD_SECONDS)


def race_with_gate(rig: Rig, held: Callable[[float], float]) -> None:
    """Race `held(seconds)`, which holds a command back and says for how long it could.

    A slow driver that does not wait looks like one that does, until its command ends. So the very
    same steps are first timed with a brief hold, and the real one outlasts that.
    """
    takes = time_of(rig, lambda: held(BUSY_SECONDS / 8))

    def attempt(seconds: float) -> bool:
        return held(seconds and max(seconds, outlasting(takes))) > MARGIN * takes

    race(rig, attempt, rounds=1)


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
