"""What a leak makes grow, and when growth is a leak."""

import ctypes
import gc
import mmap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from attrs import frozen


@frozen
class Gauge:
    """A figure. If it grows by less than `slope` for each object, that is noise."""

    read: Callable[[], int]
    slope: float
    is_memory: bool = False


class _HeapInfo(ctypes.Structure):
    """glibc's struct mallinfo."""

    _fields_ = (("figures", ctypes.c_uint * 10),)


_libc = ctypes.CDLL(None)
_MAPPED, _IN_USE = 4, 7  # hblkhd and uordblks


def _heap_bytes() -> int:
    _libc.mallinfo.restype = _HeapInfo
    figures = _libc.mallinfo().figures
    return int(figures[_MAPPED] + figures[_IN_USE])


def _resident_bytes() -> int:
    """For drivers with an allocator of their own. Free pages would take a leak up unseen."""
    _libc.malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


OF_THE_PROCESS = {
    "bytes of the heap": Gauge(_heap_bytes, 12, is_memory=True),
    "resident bytes": Gauge(_resident_bytes, 128, is_memory=True),
    "threads": Gauge(lambda: len(list(Path("/proc/self/task").iterdir())), 0.25),
    "descriptors": Gauge(lambda: len(list(Path("/proc/self/fd").iterdir())), 0.25),
}
_MOST_HELD = 512  # no pool of threads or descriptors is this large, and more may break the process


def still_growing(
    gauges: Mapping[str, Gauge], cycle: Callable[[], object], batches: Iterable[int]
) -> dict[str, float]:
    """The gauges that grew in every batch of cycles, with their last growth for each cycle.

    A cache or a pool grows at first too, but then a batch comes in which it does not.
    """
    slopes = dict.fromkeys(gauges, 0.0)
    first = last = _read(gauges)
    for size in batches:
        for _ in range(size):
            cycle()
        now = _read(gauges)
        grown = {name: (now[name] - last[name]) / size for name in slopes}
        slopes = {name: slope for name, slope in grown.items() if slope >= gauges[name].slope}
        last, counts = now, (name for name in slopes if not gauges[name].is_memory)
        if not slopes or any(now[name] - first[name] > _MOST_HELD for name in counts):
            break
    return slopes


def _read(gauges: Mapping[str, Gauge]) -> dict[str, int]:
    gc.collect(1)
    return {name: gauge.read() for name, gauge in gauges.items()}
