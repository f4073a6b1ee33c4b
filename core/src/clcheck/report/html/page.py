"""Fills the templates in. All text passes through them, and they escape it."""

import base64
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from clcheck.report.coverage import coverage_line, shares
from clcheck.report.html.cases import Cases
from clcheck.report.html.overview import Overview
from clcheck.report.html.triage import TOPICS, UNTOLD
from clcheck.report.text import describe_measure, how_far, label, printable
from clcheck.results.run import Run

_HERE = Path(__file__).parent
_SCRIPTS = ("report.js", "pictures.js")
# A journal may come from anywhere, and a link of another scheme could run a script.
_WEB_ADDRESS = re.compile(r"https?://[!-~]+", re.IGNORECASE | re.ASCII)


@cache
def _load_templates() -> tuple[Template, Template]:
    """The page and its parts, compiled."""
    templates = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["web_address"] = _WEB_ADDRESS.fullmatch
    templates.globals.update(describe_measure=describe_measure, how_far=how_far, label=label)
    templates.globals.update(TOPICS=TOPICS, UNTOLD=UNTOLD)
    templates.globals.update(coverage_line=coverage_line, shares=shares)
    return templates.get_template("page.html"), templates.get_template("parts.html")


def render(run: Run, home: Path) -> Iterator[str]:
    """The page, in pieces. `home` is the folder that it will lie in."""
    page, macros = _load_templates()
    parts = macros.module
    cases, overview = Cases(run, home, vars(parts)["details"]), Overview(run)
    for result in run.results():
        overview.add(result, cases.add(result))
    cases.finish()
    style = (_HERE / "report.css").read_text("utf-8")
    script = "".join((_HERE / name).read_text("utf-8") for name in _SCRIPTS)
    return page.generate(
        run=run,
        cases=cases,
        overview=overview,
        parts=parts,
        style=Markup(style),
        script=Markup(script),
        # Should a driver's text ever get through as markup, the browser still runs none of it.
        policy=f"default-src 'none'; img-src data:; style-src {_source(style)}; "
        f"script-src {_source(script)}",
    )


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
