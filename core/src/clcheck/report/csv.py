"""Built-in plugin: results.csv and failures.csv, in deqp-runner's format."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clcheck.config import Config
from clcheck.files import write_atomically, writing
from clcheck.report.text import printable
from clcheck.results.result import DEQP_WORDS, Result, Verdict
from clcheck.results.run import Run

_WORDS = {
    Verdict.KNOWN: "ExpectedFail",
    Verdict.SPARED: "ExpectedFail",  # its only word for a failure that does not fail the run
    Verdict.KNOWN_FLAKE: "KnownFlake",
    Verdict.FLAKY: "Flake",
    Verdict.IMPROVED: "UnexpectedImprovement({})",
}


def clcheck_run_started(config: Config, run: Run) -> None:
    """Were this run killed, the last one's files would pass for its own."""
    _remove_old_files(config, run)


def clcheck_run_finished(config: Config, run: Run) -> None:
    """With several devices a name may still stand only once: the worst, and a pair for each."""
    _remove_old_files(config, run)  # a merge may go where a run on more devices was
    names = [suite.name for suite in run.header.suites]
    each_alone = {f"-{number}": [name] for number, name in enumerate(names) if len(names) > 1}
    for suffix, devices in {"": names, **each_alone}.items():
        for stem, lines in {"results": _results, "failures": _failures}.items():
            path = run.folder / f"{stem}{suffix}.csv"
            if not (run.stopped and _is_baseline(config, path)):  # which --resume needs whole
                with write_atomically(path) as file:
                    file.writelines(lines(run, devices))


def _remove_old_files(config: Config, run: Run) -> None:
    def pair(suffix: str) -> list[Path]:
        return [run.folder / f"{stem}{suffix}.csv" for stem in ("results", "failures")]

    with writing(run.folder):
        numbered = (pair(f"-{number}") for number in itertools.count())
        of_devices = itertools.takewhile(lambda paths: all(map(Path.is_file, paths)), numbered)
        for path in itertools.chain(pair(""), *of_devices):
            if not _is_baseline(config, path):
                path.unlink(missing_ok=True)


def _is_baseline(config: Config, path: Path) -> bool:
    return path.resolve() in map(Path.resolve, config.option.baseline)


def _worst_of_each(streams: Sequence[Iterable[Result]]) -> Iterable[Result]:
    """What fails the run comes first, or a known crash on one device would hide it."""
    if len(streams) == 1:
        return streams[0]
    merged = heapq.merge(*streams, key=lambda result: result.id)
    return (
        max(results, key=lambda each: (each.verdict.fails_run, each.status.severity))
        for _, results in itertools.groupby(merged, lambda result: result.id)
    )


def _results(run: Run, devices: Sequence[str]) -> Iterator[str]:
    for result in _worst_of_each([run.results(device) for device in devices]):
        word = _WORDS.get(result.verdict, "{}").format(DEQP_WORDS[result.status])
        yield f"{result.id},{word},{result.seconds:.3f}\n"


def _failures(run: Run, devices: Sequence[str]) -> Iterator[str]:
    """Expected failures stay, with their reasons, so that this file is the next baseline."""

    def is_steady_failure(result: Result) -> bool:
        flakes = (Verdict.FLAKY, Verdict.KNOWN_FLAKE)
        return result.status.went_wrong and result.verdict not in flakes

    last_reason = ""
    streams = [filter(is_steady_failure, run.results(each, notable=True)) for each in devices]
    for result in _worst_of_each(streams):
        if (reason := result.reason) != last_reason:
            yield f"\n# {printable(reason)}\n" if reason else "\n"
        last_reason = reason
        yield f"{result.id},{DEQP_WORDS[result.status]}\n"
