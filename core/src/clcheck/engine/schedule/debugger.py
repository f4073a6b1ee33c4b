"""Has gdb print the stacks of a worker that has crashed or hangs."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from clcheck.config import Config
from clcheck.engine.schedule.native_stacks import NativeStack, native_stack

_SECONDS = 60  # a debug build of a compiler has gigabytes of symbols
_DYING_SECONDS = 5
_DEEPEST = 200
_SETTINGS = (
    *("auto-load off", "debuginfod enabled off", "width 0", "print frame-arguments none"),
    *("print frame-info location-and-address", "filename-display basename"),
)


def most_stacks(config: Config) -> int:
    """How many deaths gdb may look at. What `--wrap` starts may be a debugger itself."""
    wanted = getattr(config.option, "clcheck_native_stacks", 0)
    return wanted if wanted and not config.option.wrap and _gdb() else 0


@cache
def _gdb() -> str | None:
    return shutil.which("gdb")


class Look:
    """One run of gdb, which nothing has to wait for. It leaves the worker stopped."""

    def __init__(self, pid: int, is_hang: bool) -> None:
        self._pid, self._is_hang = pid, is_hang
        self._busy = _running_threads(pid)
        self._deadline = time.monotonic() + _SECONDS
        self._maps, self._process = "", None
        settings = [word for each in _SETTINGS for word in ("-iex", f"set {each}")]
        command = ["-p", str(pid), "-ex", f"thread apply all -ascending -c bt {_DEEPEST}"]
        # What is meant for the driver or for our Python would break gdb.
        ours = ("LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH")
        environment = {name: value for name, value in os.environ.items() if name not in ours}
        self._text = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        with suppress(OSError):
            os.kill(pid, signal.SIGSTOP)
            self._maps = Path(f"/proc/{pid}/maps").read_text(errors="replace")
            self._process = subprocess.Popen(
                [str(_gdb()), "-nx", "-batch", *settings, *command],
                stdin=subprocess.DEVNULL,
                stdout=self._text,
                stderr=self._text,
                env=environment | {"LC_ALL": "C"},
                process_group=0,  # a Ctrl-C is for us
            )

    @property
    def is_over(self) -> bool:
        """Whether gdb has ended, or has had its time."""
        has_ended = self._process is None or self._process.poll() is not None
        return has_ended or time.monotonic() > self._deadline

    def close(self) -> NativeStack:
        """End gdb, and return what it has shown."""
        if self._process:
            self._process.kill()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_DYING_SECONDS)
        with self._text:
            self._text.seek(0)
            text = self._text.read().decode(errors="replace")
        return native_stack(text, self._maps, self._pid if self._is_hang else None, self._busy)


def _running_threads(pid: int) -> set[int]:
    running = set()
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            if (thread / "stat").read_bytes().rpartition(b") ")[2].startswith(b"R"):
                running.add(int(thread.name))
    return running
