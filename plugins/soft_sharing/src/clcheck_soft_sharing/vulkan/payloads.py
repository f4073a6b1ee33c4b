"""The state that a binary semaphore's sides share. Lavapipe exports none, so this stands in."""

import threading
from typing import Any


class Payload:
    """Counts signals: the nth wait, by either API, ends when the nth signal has come.

    While Vulkan has a side, that is a timeline semaphore with the same count.
    """

    def __init__(self) -> None:
        self.signals = self.waits = 0  # that have been submitted
        self._count = 0  # of the signals that have come
        self._vulkan: Any = None
        self._timeline: Any = None
        self._lock = threading.RLock()

    def next_signal(self) -> int:
        """The count that a new signal will bring."""
        self.signals += 1
        return self.signals

    def next_wait(self) -> int:
        """The count that a new wait needs."""
        self.waits += 1
        return self.waits

    def count(self) -> int:
        """How many signals have come."""
        with self._lock:
            if self._timeline:
                self._count = self._vulkan.read_timeline(self._timeline)
            return self._count

    def signal(self, count: int) -> None:
        """A signal of OpenCL's has come."""
        with self._lock:
            if count > self.count():
                self._count = count
                if self._timeline:
                    self._vulkan.signal_timeline(self._timeline, count)

    def attach(self, vulkan: Any) -> Any:
        """Give it a side in Vulkan, and return that."""
        with self._lock:
            self._vulkan, self._timeline = vulkan, vulkan.new_timeline(self._count)
            return self._timeline

    def detach(self) -> None:
        """Vulkan's side is about to go."""
        with self._lock:
            self.count()
            self._vulkan = self._timeline = None
