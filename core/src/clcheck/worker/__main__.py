"""The worker process: `python -m clcheck.worker SOCKET OUTPUT LIFELINE`, all file descriptors."""

import ctypes
import faulthandler
import os
import sys
import time
from multiprocessing.connection import Connection
from typing import NoReturn

from clcheck.errors import Abort
from clcheck.outcomes import Failure
from clcheck.worker.protocol import END_OF_OUTPUT, READY, STACK_DELAY, Question
from clcheck.worker.runner import TEAR_DOWN, Runner

_libc = ctypes.CDLL(None)


class _LastWords:
    """Prints every thread's Python stack on a crash, a call to exit, or a hang."""

    def __init__(self, output: int) -> None:
        self._output = output
        self._due = 0.0
        self._expect_exit = False
        self._on_exit = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._exiting)
        faulthandler.enable(output)
        _libc["__cxa_atexit"](self._on_exit, None, None)

    def watch(self, timeout: float) -> None:
        """Signals are no use here: drivers take them over. A timer thread needs no GIL either."""
        due = time.monotonic() + timeout
        if not due <= self._due <= due + STACK_DELAY:  # restarting that thread is slow
            self._due = due + STACK_DELAY
            faulthandler.dump_traceback_later(timeout + STACK_DELAY, file=self._output)

    def rest(self) -> None:
        """Waiting for work is no hang."""
        self._due = 0.0
        faulthandler.cancel_dump_traceback_later()

    def exit(self) -> NoReturn:
        """End as a C program would, with the driver's exit handlers and destructors."""
        self._expect_exit = True
        _libc.exit(0)
        raise AssertionError("exit returned")

    def _exiting(self, _: object) -> None:
        if not self._expect_exit:
            os.write(self._output, b"\nexit() was called\n")
            faulthandler.dump_traceback(self._output)


def _serve(main: Connection, output: int) -> NoReturn:
    last_words = _LastWords(output)

    def answer(message: object) -> None:
        _libc.fflush(None)
        os.write(output, END_OF_OUTPUT)
        main.send(message)

    main.send(READY)
    opening = main.recv()
    if isinstance(opening, Question):
        last_words.watch(opening.timeout)
        try:
            answer(opening.ask())
        except (Abort, Failure) as error:
            answer(Failure(str(error)))
        os._exit(0)
    runner = Runner(*opening)
    while True:
        for job in main.recv():
            last_words.watch(job.timeout)
            result = runner.run(job.id)
            if job.id == TEAR_DOWN:
                main.send(result)
                last_words.exit()
            answer(result)
        last_words.rest()


if __name__ == "__main__":
    descriptors = [int(argument) for argument in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    try:
        _serve(Connection(descriptors[0]), descriptors[1])
    except BaseException:
        # Not through Python's shutdown, after which the exit handler could not be called.
        sys.excepthook(*sys.exc_info())
        os._exit(70)
