"""Keeps a producer busy for long enough, and refuses to pass a race that was never open.

A race is open if the producer was still at work when the consumer began.
"""

import math
import time
from collections.abc import Callable, Hashable

from clcheck.kit.rig import BaseRig
from clcheck.outcomes import detailed

BUSY_SECONDS = 0.03  # for which a producer is first kept busy

_MARGIN = 4  # a command that is held back must be so for this many times as long as it takes
_RETRY_FACTORS = (1, 1, 2, 4, 8)  # of the busy time, after each closed race; far below any watchdog
_MOST_SPINS = 1 << 27
_MOST_GROWTH = 8  # from one timing to the next
_LONGEST_HOLD_SECONDS = 2  # as several submissions to a GPU, it is still below any watchdog

_spins: dict[tuple[Hashable, float], int] = {}  # a worker has one device


def race(rig: BaseRig, attempt: Callable[[float], bool], rounds: int = 2) -> None:
    """Repeat an attempt until its race has been open often enough; warn if it never was.

    After a closed race the producer gets more work. Each attempt releases its own objects.

    :param rig: the case's rig.
    :param attempt: keeps the producer busy for the given seconds, checks the outcome, and returns
        whether the race was open. It is first given 0, so that no consumer is late for compiling.
    :param rounds: how many open races are wanted; `--level full` wants five times as many.
    """
    wanted, opened, closed = rounds * (5 if rig.full else 1), 0, 0
    with detailed("this came even with a quick producer"), rig.call.scope():
        attempt(0)
    while opened < wanted and closed < len(_RETRY_FACTORS):
        seconds = BUSY_SECONDS * _RETRY_FACTORS[closed]
        with rig.call.scope():
            was_open = attempt(seconds)
        opened, closed = opened + was_open, closed + (not was_open)
    last = f"{1000 * seconds:.0f} ms"
    rig.measure("open races", opened, at=f"of {opened + closed}, the last of {last} or more")
    if not opened:
        rig.warn(
            f"the race was never open, so this proves little: in {closed} tries, the last with "
            f"{last} of work or more, the producer had finished too soon"
        )


def race_with_gate(rig: BaseRig, held: Callable[[float], float]) -> None:
    """Race a command that a gate holds back.

    A slow driver that does not wait looks like one that does, until its command ends. So the very
    same steps are first timed with a brief hold, and the real one outlasts that.

    :param rig: the case's rig.
    :param held: holds the command back for the given seconds, checks that it waited, and returns
        for how long it really could hold it.
    """
    takes = shortest_time(rig, lambda: held(BUSY_SECONDS / 8))

    def attempt(seconds: float) -> bool:
        return outlasts(held(seconds and max(seconds, hold_time(takes))), takes)

    race(rig, attempt, rounds=1)


def calibrate(key: Hashable, seconds: float, work: Callable[[int], object]) -> int:
    """How many turns of a delay loop make some work last about so long. No try lasts much longer.

    :param key: names the work. The worker remembers the answer under it.
    :param seconds: the time wanted; 0 gives 0 turns.
    :param work: does the work with the given number of turns, and waits for its end.
    """

    def timed(spins: int) -> float:
        start = time.perf_counter()
        work(spins)
        return time.perf_counter() - start

    if not seconds:
        return 0
    if (key, seconds) not in _spins:
        spins, enough = 1, 0.75 * seconds
        while spins < _MOST_SPINS:
            # A loaded machine makes a timing too long, never too short: believe only three.
            short = next((took for _ in range(3) if (took := timed(spins)) < enough), None)
            if short is None:
                break
            spins = min(math.ceil(spins * min(seconds / short, _MOST_GROWTH)), _MOST_SPINS)
        _spins[key, seconds] = spins
    return _spins[key, seconds]


def shortest_time(rig: BaseRig, command: Callable[[], object]) -> float:
    """The least of three timings: a loaded machine makes one too long, never too short.

    :param rig: the case's rig.
    :param command: runs a command, and waits for its end.
    """

    def timed() -> float:
        with rig.call.scope():
            start = time.perf_counter()
            command()
            return time.perf_counter() - start

    return min(timed() for _ in range(3))


def hold_time(takes: float) -> float:
    """For how many seconds to hold a command back, so that the hold `outlasts` it with room.

    :param takes: the seconds that the command takes when nothing holds it.
    """
    return min(2 * _MARGIN * takes, _LONGEST_HOLD_SECONDS)


def outlasts(held: float, takes: float) -> bool:
    """Whether a command was held back for so long that it was waiting, and not just slow.

    :param held: the seconds for which it was seen not to end.
    :param takes: the seconds that it takes when nothing holds it.
    """
    return held > _MARGIN * takes
