"""Calls that may cost a process its life, made in a throwaway worker."""

from collections.abc import Callable
from threading import Thread
from typing import Any, TypeVar

from clcheck.config import Config
from clcheck.engine.schedule.batches import service_timeout
from clcheck.engine.schedule.deaths import death_of, hang
from clcheck.engine.schedule.process import start_worker, wait_for_any
from clcheck.engine.worker.protocol import Question
from clcheck.kit.findings import Problem
from clcheck.outcomes import Failure
from clcheck.results.result import Status

_Answer = TypeVar("_Answer")


class NoAnswer(Exception):
    """A question failed, or cost the worker its life."""

    def __init__(self, problem: Problem, output: str) -> None:
        super().__init__(problem.text)
        self.status = problem.status
        self.output = output


def ask(config: Config, question: Callable[[], _Answer]) -> _Answer:
    """Call a picklable function in a throwaway worker."""
    worker = start_worker(config, Question(question, service_timeout(config)))
    messages, answers, death = list[Any](), list[Any](), None
    try:
        while not answers and not death:
            wait_for_any([worker])
            exit_status = worker.exit_status
            messages += worker.receive()
            answers = messages[1:]  # the first says that it has begun
            if exit_status is not None or worker.garbage:
                death = death_of(exit_status, worker.garbage)
            elif worker.is_overdue(worker.stopwatch - service_timeout(config)):
                death = hang("hung")
    finally:
        if answers and not isinstance(answers[0], Failure) and config.option.jobs > 1:
            # A GPU's driver takes a while to let go, and several workers will share it anyway.
            Thread(target=worker.close).start()
        else:
            worker.close()
    if death and not answers:
        raise NoAnswer(death, worker.next_output())
    if isinstance(answers[0], Failure):
        raise NoAnswer(Problem(Status.FAIL, str(answers[0])), worker.next_output())
    answer: _Answer = answers[0]
    return answer
