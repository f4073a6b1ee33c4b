"""The Python stacks that a worker leaves behind."""

import ctypes
import faulthandler
import os
import signal
import time
from typing import Any, NoReturn

from clcheck.cl.api import Api, Entry
from clcheck.engine.worker.protocol import EXIT_WAS_CALLED

_STACK_DELAY = 0.1  # how late the stacks of a hang may come
_SIGACTION_SIZE = 256  # more than the struct needs
_PR_SET_PTRACER = 0x59616D61

libc = ctypes.CDLL(None)


class StackDumps:
    """Prints every thread's Python stack on a crash, a call to exit, or a hang.

    Those of a death go to `trap`, where the main process may hold us for its debugger.
    """

    def __init__(self, output: int, trap: int) -> None:
        self._output, self._trap = output, trap
        # Ubuntu lets only our ancestors attach, and gdb is the main process's other child.
        libc.prctl(_PR_SET_PTRACER, ctypes.c_ulong(os.getppid()), 0, 0, 0)
        self._due = 0.0
        self._expect_exit = False
        self._on_exit = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._exiting)
        faulthandler.enable(trap)
        libc["__cxa_atexit"](self._on_exit, None, None)
        self._on_abort = ctypes.create_string_buffer(_SIGACTION_SIZE)
        libc.sigaction(signal.SIGABRT, None, self._on_abort)

    def keep_abort_handler(self, api: Api) -> None:
        """LLVM takes signals over when it compiles. It passes a fault on, but not an abort."""

        @api.wraps("clBuildProgram", "clCompileProgram", "clLinkProgram", "clFinish")
        def reclaim_abort(inner: Entry, *arguments: int) -> Any:
            answer = inner(*arguments)
            libc.sigaction(signal.SIGABRT, self._on_abort, None)
            return answer

    def watch(self, timeout: float) -> None:
        """Signals are no use here: drivers take them over. A timer thread needs no GIL either."""
        due = time.monotonic() + timeout
        if not due <= self._due <= due + _STACK_DELAY:  # restarting that thread is slow
            self._due = due + _STACK_DELAY
            faulthandler.dump_traceback_later(timeout + _STACK_DELAY, file=self._output)

    def stop_watching(self) -> None:
        """Waiting for work is no hang."""
        self._due = 0.0
        faulthandler.cancel_dump_traceback_later()

    def exit(self) -> NoReturn:
        """End as a C program would, with the driver's exit handlers and destructors."""
        self._expect_exit = True
        libc.exit(0)
        raise AssertionError("exit returned")

    def _exiting(self, _: object) -> None:
        if not self._expect_exit:
            os.write(self._trap, EXIT_WAS_CALLED)
            faulthandler.dump_traceback(self._trap)
