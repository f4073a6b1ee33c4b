"""The worker process: `python -m clcheck.engine.worker SOCKET OUTPUT LIFELINE`, all file descriptors."""

import os
import signal
import sys
from typing import NoReturn

from clcheck.engine.worker.channel import Channel
from clcheck.engine.worker.protocol import BEGUN, END_OF_OUTPUT, OUR_FAULT, Question
from clcheck.errors import Abort
from clcheck.outcomes import Failure


def _serve(main: Channel, output: int) -> NoReturn:
    if True:
        from clcheck.engine.worker.runner import Runner
        from clcheck.engine.worker.stack_dumps import LastWords, libc
        from clcheck.plugins import load_plugins
        from clcheck.results.result import TEAR_DOWN

        last_words = LastWords(output)
        load_plugins()
        if not main.has_mail:  # a spare has time to spare; this loads no driver yet
            import pyopencl  # noqa: F401

    def answer(message: object) -> None:
        libc.fflush(None)
        os.write(output, END_OF_OUTPUT)
        main.send(message)

    opening = main.receive()
    if isinstance(opening, Question):
        main.send(BEGUN)
        last_words.watch(opening.timeout)
        try:
            answer(opening.ask())
        except (Abort, Failure) as error:
            answer(Failure(str(error)))
        os._exit(0)
    config, device = opening
    runner = Runner(config, device, main.send)
    last_words.outlast_compilers(runner.bench.raw)
    while True:
        jobs = main.receive()
        main.send(BEGUN)
        for job in jobs:
            last_words.watch(job.timeout)
            result = runner.run(job.id)
            if job.id == TEAR_DOWN:
                main.send(result)
                last_words.exit()
            answer(result)
            if result.status.went_wrong or runner.is_spoilt:
                break
        last_words.rest()


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # whatever started clcheck may have blocked some
    descriptors = [int(argument) for argument in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    try:
        _serve(Channel(descriptors[0]), descriptors[1])
    except BaseException:
        # Not through Python's shutdown, after which the exit handler could not be called.
        sys.excepthook(*sys.exc_info())
        os._exit(OUR_FAULT)
