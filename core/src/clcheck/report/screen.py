"""Standard output: colours and a progress bar on a terminal, plain lines elsewhere."""

import os
import sys
import time

from rich import get_console, progress
from rich.text import Text

from clcheck.report.text import printable

_SECONDS_TO_FIRST_LINE = 15


class Screen:
    """Whatever it is given is shown as text, never as markup or control codes."""

    def __init__(self) -> None:
        self._bar: progress.Progress | None = None
        self._total = 0
        self._began = time.monotonic()
        self._next_line = float(_SECONDS_TO_FIRST_LINE)

    def say(self, text: str, style: str = "") -> None:
        """Print a line."""
        text = printable(text)
        try:
            if sys.stdout.isatty():
                get_console().print(Text(text, style), soft_wrap=True)
            else:
                print(text, flush=True)
        except OSError:  # a closed pipe or terminal must not cost the reports
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def start_progress(self, total: int, bar: bool) -> None:
        """Begin to count."""
        self._total = total
        if bar and sys.stdout.isatty():
            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                progress.TextColumn("{task.description}", markup=False),
                transient=True,
            )
            self._bar.add_task("", total=total)
            self._bar.start()

    def progress(self, done: int, failing: int) -> None:
        """Show how far the run is."""
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0], completed=done, description=f"{failing} failing"
            )
        elif (elapsed := time.monotonic() - self._began) > self._next_line:
            self._next_line = 2 * elapsed  # so that a long run's log still fits a screen
            self.say(f"{done} of {self._total} done, {failing} failing")

    def stop_progress(self) -> None:
        """Take the bar away."""
        if self._bar:
            self._bar.stop()
            self._bar = None
