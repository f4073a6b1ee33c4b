"""File descriptors whose fate can be watched."""

import fcntl
import itertools
import os

# A new descriptor takes the lowest free number, so nothing else comes to have one of these.
_NUMBERS = itertools.cycle(range(600, 1000))


def set_apart(fd: int) -> int:
    """Move a descriptor to a number that stays free once it is closed."""
    moved = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, next(_NUMBERS))
    os.close(fd)
    return moved


def is_open(fd: int) -> bool:
    """Whether the number is in use. This does nothing to the descriptor, which may not be ours."""
    return os.path.lexists(f"/proc/self/fd/{fd}")


def close_if_open(fd: int) -> None:
    """Close a descriptor that was set apart, unless a driver has."""
    if is_open(fd):
        os.close(fd)
