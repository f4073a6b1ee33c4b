"""What the end of a worker means, and how it is told."""

from clcheck.engine.schedule.trap import EXITING
from clcheck.engine.worker.protocol import OUR_FAULT
from clcheck.kit.findings import Problem
from clcheck.kit.processes import killed_by
from clcheck.results.fingerprints import CRASH, TIMEOUT
from clcheck.results.result import Status


def hang(fate: str) -> Problem:
    """`fate` goes on from "the worker"."""
    return Problem(Status.TIMEOUT, f"the worker {fate}", [TIMEOUT])


def deaths_by(cause: int) -> list[Problem]:
    """What may become of a worker that its trap holds: the code of an exit is not known yet."""
    if cause == EXITING:
        return [death_of(code) for code in range(256) if code != OUR_FAULT]
    return [death_of(-cause)]


def death_of(exit_status: int | None, garbage: str = "") -> Problem:
    """From an exit code, minus a signal, or else what came on the socket in place of a message."""
    if exit_status is None or garbage:
        fate, cause = f"wrote to a file descriptor of clcheck's: {garbage}", "stray write"
    elif exit_status >= 0:
        fate, cause = f"exited with code {exit_status}", f"exit {exit_status}"
    else:
        fate, cause = killed_by(-exit_status)
    status = Status.ERROR if exit_status == OUR_FAULT else Status.CRASH
    return Problem(status, f"the worker {fate}", [f"{CRASH} {cause}"])
