"""Holds a crashing worker still, so that a debugger can look at it. Then it dies as it would have.

No Python may run in a signal handler, and there may be no compiler for C. But faulthandler writes
to a descriptor. Here that is a socket whose data makes the kernel send SIGSTOP, and whose buffer is
so small that the writer cannot get to its end before that takes effect.
"""

import fcntl
import os
import signal
import socket
from contextlib import suppress

from clcheck.engine.worker.protocol import EXIT_WAS_CALLED

_FATAL = b"Fatal Python error: "
_SIGNALS = {
    b"Segmentation": signal.SIGSEGV,
    b"Aborted": signal.SIGABRT,
    b"Bus": signal.SIGBUS,
    b"Floating": signal.SIGFPE,
    b"Illegal": signal.SIGILL,
}
_ROOMY = 1 << 20
EXITING = 0  # in the place of a signal


class Trap:
    """The worker is given `theirs`. Unless it is `set`, it only passes the text on."""

    def __init__(self) -> None:
        self.ours, self.theirs = socket.socketpair()
        self.ours.setblocking(False)
        self.cause: int | None = None  # the signal or `EXITING`, while the worker is held
        self._pid = 0
        self._is_set = False

    def set(self, pid: int) -> None:
        """Stop this process when it next writes."""
        self._pid, self._is_set = pid, True
        self.theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)  # the least there is
        fcntl.fcntl(self.ours, fcntl.F_SETOWN, pid)
        fcntl.fcntl(self.ours, fcntl.F_SETSIG, signal.SIGSTOP)
        fcntl.fcntl(self.ours, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)

    def read(self, is_alive: bool) -> bytes:
        """What the worker has written; nothing while it is held."""
        is_holding = self._is_set and is_alive
        try:
            text = self.ours.recv(_ROOMY, socket.MSG_PEEK if is_holding else 0)
        except BlockingIOError:
            text = b""
        if not is_holding:
            self.cause = None
            if is_alive and self._pid:
                self._go_on()  # each time, since a SIGSTOP may have been on its way
            return text
        if text == _FATAL:
            self._go_on()  # for one more write, which names the signal
        elif text:
            causes = (number for word, number in _SIGNALS.items() if word in text)
            self.cause = EXITING if EXIT_WAS_CALLED in text else next(causes, signal.SIGABRT)
        return b""

    def release(self) -> None:
        """Let the worker go on to its end."""
        if not self._is_set:
            return
        self.cause, self._is_set = None, False
        fcntl.fcntl(self.ours, fcntl.F_SETFL, os.O_NONBLOCK)
        self.theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _ROOMY)
        self._go_on()

    def close(self) -> None:
        """Once the worker is gone."""
        self.ours.close()
        self.theirs.close()

    def _go_on(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGCONT)
