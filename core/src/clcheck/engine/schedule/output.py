"""Keeps the head and the tail of what a worker prints, however much that is."""

_KEPT_AT_EACH_END = 16 << 10


class CappedOutput:
    """One case's stdout and stderr."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        """Take more."""
        self._size += len(data)
        room = _KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-_KEPT_AT_EACH_END:]

    def __str__(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped} bytes left out ...]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="backslashreplace")
