"""The worker process: `python -m clcheck.worker SOCKET OUTPUT LIFELINE`, all file descriptors."""

import os
import pickle
import sys
from multiprocessing.connection import Connection
from typing import NoReturn

from clcheck.errors import Abort
from clcheck.outcomes import Failure
from clcheck.start_up import loading
from clcheck.worker.protocol import END_OF_OUTPUT, OUR_FAULT, READY, Question


def _serve(main: Connection, output: int) -> NoReturn:
    with loading():
        from clcheck.plugins import load_plugins
        from clcheck.worker.last_words import LastWords, libc
        from clcheck.worker.runner import TEAR_DOWN, Runner

        last_words = LastWords(output)
        load_plugins()
        if not main.poll():  # a spare has time to spare; this loads no driver yet
            import pyopencl  # noqa: F401

    def answer(message: object) -> None:
        libc.fflush(None)
        os.write(output, END_OF_OUTPUT)
        main.send_bytes(pickle.dumps(message))  # `send` sets up a new pickler each time

    opening = main.recv()
    if isinstance(opening, Question):
        main.send(READY)
        last_words.watch(opening.timeout)
        try:
            answer(opening.ask())
        except (Abort, Failure) as error:
            answer(Failure(str(error)))
        os._exit(0)
    runner = Runner(*opening)
    last_words.outlast_compilers(runner.bench.raw)
    main.send(READY)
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
        os._exit(OUR_FAULT)
