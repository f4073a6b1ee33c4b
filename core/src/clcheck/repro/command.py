"""The command: runs the case, writes the program, and says whether that shows the failure."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from clcheck.config import Config, Options
from clcheck.engine.collect.family import Case
from clcheck.engine.select import Selection
from clcheck.engine.session import Session
from clcheck.engine.worker.notes import FOLDER
from clcheck.errors import ExitCode, UsageError
from clcheck.files import write_atomically
from clcheck.report import csv, html, junit, terminal
from clcheck.report.screen import Screen
from clcheck.repro import literals
from clcheck.repro.candidates import MOST_CALLS, candidates
from clcheck.repro.cutting import cut
from clcheck.repro.log import Process, read_processes
from clcheck.repro.program import Program
from clcheck.repro.statements import Translator
from clcheck.repro.target import Target, find_target
from clcheck.repro.trial import NoCompiler, Outcome, Trial
from clcheck.repro.variables import NotExportable
from clcheck.results.records import Suite
from clcheck.results.result import Result, Status
from clcheck.results.run import Run

_MOST_LINES = 8  # of a message
_SECONDS_TO_CUT = 30.0
_LEAST_SECONDS = 20.0  # for which a program may run


# fmt: off
def add_flags(options: Options) -> None:
    """Which case, how it ran, and where to."""
    options.add("clcheck_id", metavar="ID", affects_results=False, help="a case that fails")
    options.add("--out", type=Path, required=True, metavar="FILE.c", affects_results=False,
                help="the program to write")
    options.add("--device", action="append", default=[], metavar="NAME|INDEX",
                affects_results=False, help="default: the first GPU, else the first device")
    options.add("--seed", type=int, default=0, metavar="N", help="that of the run (default: 0)")
    options.add("--level", choices=["smoke", "quick", "full"], default="quick",
                help="that of the run (default: quick)")
    options.add_giving_way("--subcase", default="", metavar="LABEL",
                           help="default: the first that fails")
# fmt: on


def repro(config: Config) -> ExitCode:
    """write a failing case as a C program; exits 0 if that shows the failure"""
    screen, path = Screen(), config.option.out
    with TemporaryDirectory(prefix="clcheck-") as name:
        case, result, suite = _recorded_run(config, Path(name))
        processes = read_processes(Path(name))
        if first := next((each.failure[1] for each in processes if each.failure), None):
            result.message = first.message  # what the case did after that has been cut short
        elif not (result.status.went_wrong and result.status.judges_the_driver):
            screen.say(f"{result.id}: {result.status}\n{result.message}".strip())
            screen.say("The driver does not fail it, so nothing was written.", "bold")
            return ExitCode.FAILED
        description, device = _description(result, suite), suite.properties.get("device", "")
        trial = Trial(Path(name), config.option.icd, max(_LEAST_SECONDS, 2 * result.seconds))
        try:
            target = find_target(processes, has_died=result.status is not Status.FAIL)
            text, verdict, is_shown = _exported(
                target,
                candidates(target, case.needs),
                lambda each: each.written(description, path.name, device),
                trial,
                result.symptoms,
            )
        except NotExportable as problem:
            verdict = f"It cannot be written as C, since {problem}. The file lists its calls."
            text, is_shown = _trace(processes, f"{description}\n\n{verdict}"), False
    with write_atomically(path) as file:
        file.write(text)
    screen.say(f"Wrote {path}: {len(text.splitlines())} lines")
    screen.say(verdict, "bold green" if is_shown else "bold yellow")
    return ExitCode.OK if is_shown else ExitCode.FAILED


def _recorded_run(config: Config, folder: Path) -> tuple[Case, Result, Suite]:
    """Without baselines, so that a known failure is diagnosed and reduced like a new one."""
    id = config.option.clcheck_id
    alone = {"patterns": [id], "exclude": [], "out": folder / "results", "jobs": 1, FOLDER: folder}
    option = argparse.Namespace(**vars(config.option) | alone | {"in_process": False})
    config = replace(config, option=option, smoke=False)
    cases = {case.id: case for case in Selection(config).cases}
    ids = list(cases)
    if id not in ids:
        raise UsageError(f"{id} is no whole id of one case; it matches {', '.join(ids[:3])}")
    if len(option.device) > 1 or option.device == ["all"]:
        raise UsageError("a program is for one device: name that with --device")
    option.exclude = [each for each in ids if each != id]
    for reporter in filter(config.plugins.is_registered, (csv, html, junit, terminal)):
        config.plugins.unregister(reporter)
    Session(config).run()
    run = Run.load(option.out)
    if not (result := run.result(run.header.suites[0].name, id)):
        raise UsageError(f"the case has not run: {run.stopped}")
    return cases[id], result, run.header.suites[0]


def _description(result: Result, suite: Suite) -> str:
    facts = suite.properties
    seen = f"On {suite.name}, driver {facts.get('driver.version', 'of no version')}:"
    message = "\n".join(line[:300] for line in result.message.splitlines()[:_MOST_LINES])
    return "\n\n".join(filter(None, [result.id, result.rule, f"{seen}\n{message}"]))


def _exported(
    target: Target,
    programs: Iterable[Program],
    written: Callable[[Program], str],
    trial: Trial,
    symptoms: Sequence[str],
) -> tuple[str, str, bool]:
    """The text, what to say of it, and whether it has been seen to fail."""
    for program in programs:
        try:
            outcome = trial(written(program))
        except NoCompiler as problem:
            return written(program), f"It has not been run, since {problem}", False
        if outcome.is_like(target, symptoms):
            end = time.monotonic() + _SECONDS_TO_CUT * (outcome.code is not None)

            def still_fails(each: Program, end: float = end) -> bool:
                return time.monotonic() < end and trial(written(each)).is_like(target, symptoms)

            program = cut(program, still_fails, target)
            return written(program), f"It reproduces the failure: {_told(outcome)}", True
    # An address or unwritten memory is another each time. Only the whole can then be trusted.
    is_whole = len(program.statements) == target.process.calls.index(target.end) + 1
    if is_whole and (outcome.code == 1 if target.demand else outcome.fails):
        return written(program), f"It fails too, but not just as the case: {_told(outcome)}", True
    return written(program), f"It does not reproduce the failure: {_told(outcome)}", False


def _told(outcome: Outcome) -> str:
    how = outcome.death.replace("CRASH exit", "exit code").removeprefix("CRASH ")
    lines = outcome.output.splitlines()
    said = [line for line in lines if "expected " in line] or lines[-1:]
    return "\n  ".join([f"{how}.", *(line[:200] for line in said[:2])])


def _trace(processes: list[Process], description: str) -> str:
    """The last calls of the process that was heard from last."""
    listing = ""
    if process := next((each for each in processes if each.calls), None):
        translator = Translator(process, process.calls[-1])
        listing = Program(translator.statements[-MOST_CALLS:], "", translator.arguments).listing()
    return f"/*\n{literals.comment(description)}\n *\n{literals.comment(listing)}\n */\n"
