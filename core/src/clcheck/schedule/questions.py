"""Calls that may cost a process its life, made in a throwaway worker."""

import time
from collections.abc import Callable
from threading import Thread
from typing import Any, TypeVar

from clcheck.config import Config
from clcheck.journal.result import Status
from clcheck.outcomes import Failure
from clcheck.schedule.batches import patience
from clcheck.schedule.process import describe_exit, start_worker, wait_for_any
from clcheck.schedule.slot import status_of_death
from clcheck.worker.protocol import Question

_Answer = TypeVar("_Answer")


class NoAnswer(Exception):
    """A question failed, or cost the worker its life."""

    def __init__(self, status: Status, message: str, output: str) -> None:
        super().__init__(message)
        self.status = status
        self.output = output


def ask(config: Config, question: Callable[[], _Answer]) -> _Answer:
    """Call a picklable function in a throwaway worker."""
    worker = start_worker(Question(question, patience(config)), config.option.wrap)
    deadline, answers, status = time.monotonic() + patience(config), list[Any](), None
    try:
        while not answers and status is None and not worker.is_overdue(time.monotonic() - deadline):
            wait_for_any([worker])
            status, answers = worker.exit_status, worker.receive()
    finally:
        if answers and not isinstance(answers[0], Failure) and config.option.jobs > 1:
            # A GPU's driver takes a while to let go, and several workers will share it anyway.
            Thread(target=worker.close).start()
        else:
            worker.close()
    if not answers:
        fate = "hung" if status is None else describe_exit(status)
        raise NoAnswer(status_of_death(status), f"the worker {fate}", worker.next_output())
    if isinstance(answers[0], Failure):
        raise NoAnswer(Status.FAIL, str(answers[0]), worker.next_output())
    answer: _Answer = answers[0]
    return answer
