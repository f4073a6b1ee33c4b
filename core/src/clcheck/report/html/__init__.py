"""Built-in plugin: one self-contained HTML page."""

from threading import Thread

from clcheck.config import Config, Options
from clcheck.files import write_atomically
from clcheck.report.destination import Destination
from clcheck.results.run import Run

_REPORT = Destination("HTML", "report.html", "<!doctype html>\n<!-- clcheck report -->\n")


def clcheck_options(options: Options) -> None:
    _REPORT.add_flag(options)


def clcheck_run_started(config: Config, run: Run) -> None:
    _REPORT.clear(config, run)
    if not config.option.in_process:  # where a debugger would meet the thread
        Thread(target=_warm_up).start()


def clcheck_run_finished(config: Config, run: Run) -> None:
    from clcheck.report.html.page import render  # Jinja is slow to import

    path = _REPORT.path(config, run)
    with write_atomically(path) as file:
        file.write(_REPORT.signature)
        file.writelines(render(run, path.parent))


def _warm_up() -> None:
    """The main process has little to do while its workers start."""
    from clcheck.report.html.page import load_templates

    load_templates()
