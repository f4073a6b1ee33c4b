"""What a worker and a case's outside program have in common as child processes."""

import fcntl
import os
import signal

_SIGNALS = {number.value: number.name for number in signal.Signals}


def tie_group_to(lifeline: int, group: int) -> None:
    """When the pipe's other end closes, even by SIGKILL, the kernel kills the whole group."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -group)
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def killed_by(number: int) -> tuple[str, str]:
    """What became of the process, to follow its name; and the signal's name, for a symptom."""
    name = _SIGNALS.get(number, f"signal {number}")
    return f"was killed by {name} ({signal.strsignal(number)})", name
