"""The commands that work on results folders and need no driver: `report`, `merge` and so on."""

from pathlib import Path

from clcheck.config import Config, Options
from clcheck.engine.reporters import Reporters
from clcheck.errors import ExitCode
from clcheck.report import csv, html, junit
from clcheck.report.comparison import show_comparison
from clcheck.report.coverage import show_coverage
from clcheck.report.screen import Screen
from clcheck.results.baseline_update import update_baseline
from clcheck.results.merge import merge as merge_shards
from clcheck.results.run import Run


def add_report(options: Options) -> None:
    """Which run."""
    _add_folder(options, "folder", "DIR", "a results folder")


def report(config: Config) -> ExitCode:
    """write a run's reports again: those that are named, or else all"""
    run = Run.load(config.option.folder)
    given = vars(config.option)  # a reporter that is disabled has no flag
    named = {csv: None, html: given.get("html"), junit: given.get("junit")}
    if any(named.values()):  # the folder may be read-only
        for reporter in (reporter for reporter, path in named.items() if not path):
            if config.plugins.is_registered(reporter):
                config.plugins.unregister(reporter)
    Reporters(config, run).run_finished()
    return ExitCode.OK


def add_merge(options: Options) -> None:
    """Which shards, and where to."""
    _add_folder(options, "folders", "DIR", "the results folder of each shard", nargs="+")
    _add_folder(options, "--out", "DIR", "the results folder of the whole run", required=True)
    options.add(
        "--partial",
        action="store_true",
        affects_results=False,
        help="if a shard is missing, merge the rest as an incomplete run",
    )


def merge(config: Config) -> ExitCode:
    """join the shards of a run, write its reports, and exit as it would have"""
    run = merge_shards(config.option.folders, config.option.out, partial=config.option.partial)
    Reporters(config, run).run_finished()
    return run.exit_code


def add_compare(options: Options) -> None:
    """Which runs."""
    _add_folder(options, "old", "OLD", "the results folder of the earlier run")
    _add_folder(options, "new", "NEW", "the results folder of the later run")
    options.add(
        "patterns",
        nargs="*",
        metavar="PATTERN",
        affects_results=False,
        help="a shell-style glob or a dotted prefix of case ids (default: all)",
    )


def compare(config: Config) -> ExitCode:
    """what changed between two runs; exits 1 on a regression"""
    option = config.option
    regressions = show_comparison(Run.load(option.old), Run.load(option.new), option.patterns)
    return ExitCode.FAILED if regressions else ExitCode.OK


def coverage(config: Config) -> ExitCode:
    """what a run did not test of all that its devices list"""
    show_coverage(Run.load(config.option.folder))
    return ExitCode.OK


def add_baseline(options: Options) -> None:
    """Which runs, and which file."""
    _add_folder(options, "folders", "DIR", "the results folder of each run", nargs="+")
    _add_folder(options, "--out", "FILE.toml", "the baseline to write or update", required=True)
    options.add(
        "--keep",
        action="store_true",
        affects_results=False,
        help="the runs are of other hosts: mark the cases that differ as may_pass, and remove none",
    )


def baseline(config: Config) -> ExitCode:
    """write or update a baseline, so that it expects what these runs show"""
    option, screen = config.option, Screen()
    runs = [Run.load(folder) for folder in option.folders]
    changes = update_baseline(option.out, runs, keep=option.keep)
    for title, lines in {
        "Added": changes.added,
        "Marked may_pass": changes.may_pass,
        "Removed": changes.removed,
        "Kept, though no run showed them": changes.unseen,
        "Incomplete runs": [f"{run.folder}: {run.stopped}" for run in runs if run.stopped],
        "Left out, since no baseline can expect an error": sorted(set(changes.errors)),
    }.items():
        if lines:
            screen.say(f"{title} ({len(lines)}):", "bold")
            screen.say("\n".join(f"  {line}" for line in lines))
    screen.say(f"Wrote {option.out}")
    return ExitCode.FAILED if changes.errors else ExitCode.OK


def _add_folder(options: Options, name: str, metavar: str, help: str, **more: object) -> None:
    options.add(name, type=Path, metavar=metavar, help=help, affects_results=False, **more)
