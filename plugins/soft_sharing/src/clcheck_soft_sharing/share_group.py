"""The emulation's own GL contexts. It never works in the application's, nor on its threads."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from clcheck import CL, GL
from clcheck_soft_sharing.answers import require
from clcheck_soft_sharing.bindings import binding

_Result = TypeVar("_Result")

# Each pending fence and transfer has a thread, as one may wait for another. Idle ones are reused.
threads = ThreadPoolExecutor(max_workers=4096, thread_name_prefix="soft-sharing")


class ShareGroup:
    """A pool of hidden contexts that share objects with one of the application's.

    It lasts while anything holds it; whoever makes it is the first holder.
    """

    def __init__(self, display: int, context: int) -> None:
        self._display = display
        self._lock = threading.Lock()
        self._holders = 1
        self._first = context
        self._idle = [self._create()]
        self._first = self._idle[0]  # the application may destroy its own

    def hold(self) -> None:
        """Keep the contexts until a matching `let_go`."""
        with self._lock:
            require(self._holders, CL.INVALID_CONTEXT)
            self._holders += 1

    def let_go(self) -> None:
        """The last call destroys the contexts."""
        with self._lock:
            self._holders -= 1
            while self._idle and not self._holders:
                binding().destroy(self._display, self._idle.pop())

    @contextmanager
    def current(self) -> Iterator[None]:
        """Lend a context to the calling thread, which must be one of `threads`."""
        with self._lock:
            require(self._holders, CL.INVALID_CONTEXT)
            context = self._idle.pop() if self._idle else self._create()
        binding().bind(self._display, context)
        try:
            for alignment in (GL.GL_PACK_ALIGNMENT, GL.GL_UNPACK_ALIGNMENT):
                GL.glPixelStorei(alignment, 1)
            yield
        finally:
            binding().bind(self._display, 0)
            with self._lock:
                self._idle.append(context)

    def run(self, work: Callable[[], _Result]) -> _Result:
        """Do GL work on another thread, and wait for it."""
        return threads.submit(self.current()(work)).result()

    def _create(self) -> int:
        context = binding().create(self._display, self._first)
        require(context, CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR)
        return context
