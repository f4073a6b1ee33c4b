"""The worker process. Its arguments are descriptors: SOCKET OUTPUT LIFELINE TRAP LOGBOOK."""

import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from clcheck.engine.worker.channel import Channel
from clcheck.engine.worker.logbook import Logbook
from clcheck.engine.worker.protocol import BEGUN, END_OF_OUTPUT, OUR_FAULT, Call, Question
from clcheck.engine.worker.runner import Runner
from clcheck.engine.worker.stack_dumps import StackDumps, libc
from clcheck.errors import Abort
from clcheck.outcomes import Failure
from clcheck.plugins import load_plugins
from clcheck.results.result import TEAR_DOWN


def _serve(main: Channel, output: int, trap: int, logbook: Logbook) -> NoReturn:
    stack_dumps = StackDumps(output, trap)
    load_plugins(main.receive())
    import_module("pyopencl")  # while a spare has time to spare; this loads no driver yet

    def answer(message: object) -> None:
        libc.fflush(None)
        os.write(output, END_OF_OUTPUT)
        main.send(message)

    opening = main.receive()
    if isinstance(opening, Question):
        main.send(BEGUN)
        stack_dumps.watch(opening.timeout)
        try:
            answer(opening.ask())
        except (Abort, Failure) as error:
            answer(Failure(str(error)))
        os._exit(0)
    config, device = opening
    runner = Runner(config, device, main.send, logbook)
    stack_dumps.keep_abort_handler(runner.bench.raw)
    while True:
        jobs = main.receive()
        main.send(BEGUN)
        if isinstance(jobs, Call):
            answer(runner.call(jobs))
            continue
        for job in jobs:
            stack_dumps.watch(job.timeout)
            result = runner.run(job.id, job.expected, job.keeps_resources)
            if job.id == TEAR_DOWN:
                main.send(result)
                stack_dumps.exit()
            answer(result)
            if result.status.went_wrong or runner.is_tainted:
                break
        stack_dumps.stop_watching()


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # whatever started clcheck may have blocked some
    descriptors = [int(argument) for argument in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    try:
        socket, output, _, trap, logbook = descriptors
        _serve(Channel(socket), output, trap, Logbook(logbook))
    except BaseException:
        # Not through Python's shutdown, after which the exit handler could not be called.
        sys.excepthook(*sys.exc_info())
        os._exit(OUR_FAULT)
