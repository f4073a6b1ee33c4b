"""Built-in plugin: failures as they come, then a summary."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence

from clcheck.config import Config
from clcheck.errors import ExitCode
from clcheck.hookspecs import hookimpl
from clcheck.journal.result import Result, Status, Verdict
from clcheck.journal.run import Run
from clcheck.report.screen import Screen
from clcheck.report.text import headline, label

_MOST_OUTPUT_LINES = 40
_MOST_LISTED = 20

_screen = Screen()
_failing: Counter[Run] = Counter()


def clcheck_run_started(config: Config, run: Run) -> None:
    for suite in run.header.suites:
        facts = suite.properties
        _screen.say(f"{suite.name}: driver {facts.get('driver.version', 'of no version')}", "bold")
        if "gl" in facts:
            _screen.say(f"  GL through {facts['gl']}")
    resumed = f", {len(run)} of them already done" if len(run) else ""
    planned = run.header.planned
    _screen.say(f"{planned} case{'s' * (planned != 1)}{resumed}, seed {run.header.seed}")
    _screen.start_progress(planned, bar=not config.option.in_process)


def clcheck_result(config: Config, run: Run, result: Result) -> None:
    if result.verdict.fails_run:
        _failing[run] += 1
        where = f" on {result.device}" if len(run.header.suites) > 1 else ""
        _screen.say(
            f"{label(result.status, result.verdict).upper()} {result.id}{where}", "bold red"
        )
        _screen.say(textwrap.indent(_details(result), "    "))
    elif (config.option.trace or config.option.wrap) and result.output:
        _screen.say(f"{result.status} {result.id}\n{textwrap.indent(result.output, '    ')}")
    _screen.progress(len(run), _failing[run])


@hookimpl(trylast=True)
def clcheck_run_finished(config: Config, run: Run) -> None:
    _screen.stop_progress()
    for suite in run.header.suites:
        _summarise(run, suite.name)
    _list("Note", run.ending.notices if run.ending else [], "yellow")
    if run.stopped:
        done = f", {len(run)} of {run.header.planned} done" * (len(run) < run.header.planned)
        _screen.say(f"Incomplete{done}: {run.stopped}", "bold red")
        if run.exit_code is ExitCode.INTERRUPTED:
            _screen.say("To go on, repeat the run's command with --resume.")
    elif all(status is Status.SKIP for status, _ in run.counts()):
        _screen.say("Nothing ran: every case was skipped.", "bold yellow")
    took = f" after {run.ending.seconds:.1f} s" if run.ending else ""
    named = [str(path) for path in (config.option.junit, config.option.html) if path]
    _screen.say(f"Results in {', '.join([str(run.folder), *named])}{took}")


def _details(result: Result) -> str:
    output = result.output.rstrip().splitlines()
    if len(output) > _MOST_OUTPUT_LINES:
        half = _MOST_OUTPUT_LINES // 2
        output[half:-half] = ["[... the reports have more ...]"]
    parts = [
        result.remark,
        result.message,
        result.stack.rstrip() if result.status is Status.ERROR else "",
        *(f"| {line}" for line in output),
        result.command and f"repeat: {result.command}",
    ]
    return "\n".join(part for part in parts if part)


def _summarise(run: Run, device: str) -> None:
    skips: Counter[str] = Counter()
    known: dict[str, list[str]] = defaultdict(list)
    warnings, failing = [], []
    for result in run.results(device, notable=True):
        if result.verdict.fails_run:
            failing.append(f"{label(result.status, result.verdict)} {result.id}")
        elif result.verdict is not Verdict.OK:
            known[result.remark].append(result.id)
        elif result.status is Status.SKIP:
            skips[headline(result)] += 1
        else:
            warnings.append(f"{result.id}: {headline(result)}")
    _screen.say("")
    _list("Skipped", [f"{count:5} {reason}" for reason, count in skips.most_common()], "dim")
    _list("Warnings", warnings, "yellow")
    bugs = [
        f"{remark.partition(': ')[2] or remark}\n    {_some(ids)}" for remark, ids in known.items()
    ]
    _list("Known driver bugs", bugs, "cyan", most=len(bugs))
    _list("Unexpected", failing, "red")
    totals: Counter[str] = Counter()
    for pair, count in sorted(run.counts(device).items(), key=lambda item: item[0][0].severity):
        totals[label(*pair)] += count
    line = ", ".join(f"{count} {word}" for word, count in totals.items()) or "no results"
    _screen.say(f"{device}: {line}", "bold red" if failing else "bold green")


def _some(ids: Sequence[str]) -> str:
    return ids[0] + (f" and {len(ids) - 1} more" if len(ids) > 1 else "")


def _list(title: str, lines: Sequence[str], style: str, most: int = _MOST_LISTED) -> None:
    if lines:
        _screen.say(f"{title}:", f"bold {style}")
        more = [f"... and {len(lines) - most} more"] if len(lines) > most else []
        _screen.say("\n".join(f"  {line}" for line in [*lines[:most], *more]))
