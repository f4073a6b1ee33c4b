"""Makes the imports at the start of a process cheaper."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """What is made inside lasts as long as the process, so the collector need never look at it."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread for each core
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
