"""Built-in plugin: one self-contained HTML page."""

from clcheck.config import Config, Options
from clcheck.files import write_atomically
from clcheck.report.destination import Destination
from clcheck.report.html.page import render
from clcheck.results.run import Run

_REPORT = Destination("HTML", "report.html", "<!doctype html>\n<!-- clcheck report -->\n")


def clcheck_options(options: Options) -> None:
    _REPORT.add_flag(options)


def clcheck_run_started(config: Config, run: Run) -> None:
    _REPORT.clear(config, run)


def clcheck_run_finished(config: Config, run: Run) -> None:
    path = _REPORT.path(config, run)
    with write_atomically(path) as file:
        file.write(_REPORT.signature)
        file.writelines(render(run, path.parent))
