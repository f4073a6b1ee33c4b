"""Built-in plugin: JUnit XML that Jenkins reads, and that the strict junit-10 schema accepts.

junit-xml builds the elements. Its own serialiser is not used: it holds the whole report in
memory, lets lone surrogates through, and writes attributes that the schema forbids.
"""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

import junit_xml

from clcheck.config import Config, Options
from clcheck.files import write_atomically
from clcheck.report.destination import Destination
from clcheck.report.text import describe_measure, explanation, headline, how_far, printable
from clcheck.results.records import Suite
from clcheck.results.result import Result, Status, Verdict, clip
from clcheck.results.run import Run

_INCOMPLETE = "clcheck.incomplete"
_CASES_AT_ONCE = 1000
_XML_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_SIGNATURE = f'{_XML_DECLARATION}<testsuites name="clcheck">\n'
_REPORT = Destination("JUnit", "junit.xml", _SIGNATURE)


def clcheck_options(options: Options) -> None:
    _REPORT.add_flag(options)


def clcheck_run_started(config: Config, run: Run) -> None:
    _REPORT.clear(config, run)


def clcheck_run_finished(config: Config, run: Run) -> None:
    with write_atomically(_REPORT.path(config, run)) as file:
        file.write(_SIGNATURE)
        for suite in run.header.suites:
            file.writelines(_suite(run, suite))
        file.write("</testsuites>\n")


def _outcome(status: Status, verdict: Verdict) -> str | None:
    """The child element that a case gets. It fails exactly if it makes the exit code 1."""
    if verdict.fails_run:
        return "error" if status.severity > Status.FAIL.severity else "failure"
    expected_failure = verdict is not Verdict.OK and status.went_wrong
    return "skipped" if status is Status.SKIP or expected_failure else None


def _suite(run: Run, suite: Suite) -> Iterator[str]:
    header, outcomes = run.header, Counter[str | None]()
    for pair, count in run.counts(suite.name).items():
        outcomes[_outcome(*pair)] += count
    # Jenkins goes by the cases alone, and would take the part that ran for the whole.
    verdicts = list(_of_the_run(run)) if suite is header.suites[0] else []
    outcomes["error"] += len(verdicts)
    properties = {
        **suite.properties,
        "seed": str(header.seed),
        "shard": header.shard,
        "stopped": run.stopped,
        **{f"plugin.{name}": version for name, version in header.plugins.items()},
    }
    clean = {name: printable(value) for name, value in properties.items() if value}
    opening: Element = junit_xml.TestSuite("", properties=clean).build_xml_doc()
    opening.attrib = {
        "name": printable(suite.name),
        "tests": str(outcomes.total()),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
        "skipped": str(outcomes["skipped"]),
        "timestamp": header.started,
    }
    yield tostring(opening, "unicode").removesuffix("</testsuite>") + "\n"
    results = itertools.chain(verdicts, run.results(suite.name))
    while cases := [_case(run, result) for result in itertools.islice(results, _CASES_AT_ONCE)]:
        some: Element = junit_xml.TestSuite("", cases).build_xml_doc()
        some.attrib = {}
        for case in some:
            case.tail = "\n"
        yield tostring(some, "unicode").removeprefix("<testsuite>").removesuffix("</testsuite>")
    yield "</testsuite>\n"


def _of_the_run(run: Run) -> Iterator[Result]:
    if run.stopped:
        message = f"the run is incomplete, {how_far(run)}: {run.stopped}"
        yield Result(_INCOMPLETE, Status.ERROR, message, verdict=Verdict.UNEXPECTED)


def _case(run: Run, result: Result) -> Any:
    outcome = _outcome(result.status, result.verdict)
    said = []
    if outcome is None:
        warning = "warning: " if result.status is Status.WARN else ""
        said = [
            result.remark,
            warning + clip(result.message),
            *map(describe_measure, result.measures),
            result.section and f"Section: {result.section}",
        ]
    # Jenkins would attach any file that a driver names in this way. Ours come last, since it cuts
    # long output in the middle.
    lines = [line.replace("[[ATTACHMENT|", "[[ATTACHMENT |") for line in (*said, result.output)]
    lines += [
        f"[[ATTACHMENT|{_attachment(run, name)}]]" for name in sorted(result.attachments, key=_rank)
    ]
    classname, _, name = result.id.rpartition(".")
    stdout = printable("\n".join(line for line in lines if line))
    case = junit_xml.TestCase(name, classname, result.seconds, stdout)
    if outcome == "skipped":
        # Jenkins shows the message, and GitLab only the text.
        details = explanation(result) if result.status is not Status.SKIP else result.message
        case.add_skipped_info(printable(headline(result)), printable(details or headline(result)))
    elif outcome:
        add = case.add_error_info if outcome == "error" else case.add_failure_info
        add(printable(headline(result)), printable(explanation(result)), str(result.status))
    return case


def _rank(attachment: str) -> tuple[bool, bool]:
    """GitLab shows only the first: a picture, and best that of the difference."""
    path = Path(attachment)
    return path.suffix != ".png", "diff" not in path.stem


def _attachment(run: Run, name: str) -> Path:
    """Jenkins looks from the workspace, and a relative path survives a move to another agent."""
    path = (run.folder / name).absolute()
    workspace = Path(os.environ.get("WORKSPACE") or Path.cwd())
    return path.relative_to(workspace) if path.is_relative_to(workspace) else path
