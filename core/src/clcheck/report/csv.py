"""Built-in plugin: results.csv and failures.csv, in deqp-runner's format."""

import heapq
import itertools
from collections.abc import Iterable

from clcheck.files import write_atomically
from clcheck.journal.expectations import DEQP_WORDS
from clcheck.journal.result import Result, Verdict
from clcheck.journal.run import Run
from clcheck.report.text import printable

_WORDS = {
    Verdict.KNOWN: "ExpectedFail",
    Verdict.KNOWN_FLAKE: "KnownFlake",
    Verdict.FLAKY: "Flake",
    Verdict.IMPROVED: "UnexpectedImprovement({})",
}


def clcheck_run_finished(run: Run) -> None:
    """With several devices a name may still stand only once: the worst, and a pair for each."""
    names = [suite.name for suite in run.header.suites]
    merged = heapq.merge(*map(run.results, names), key=lambda result: result.id)
    by_id = itertools.groupby(merged, lambda result: result.id)
    worst = (max(results, key=_badness) for _, results in by_id)
    _write(run, "", worst if len(names) > 1 else run.results())
    for number, name in enumerate(names if len(names) > 1 else ()):
        _write(run, f"-{number}", run.results(name))


def _badness(result: Result) -> tuple[int, bool]:
    return result.status.severity, result.verdict.fails_run


def _write(run: Run, suffix: str, results: Iterable[Result]) -> None:
    with (
        write_atomically(run.folder / f"results{suffix}.csv") as everything,
        write_atomically(run.folder / f"failures{suffix}.csv") as failures,
    ):
        last_reason = ""
        for result in results:
            word = DEQP_WORDS[result.status]
            judged = _WORDS.get(result.verdict, "{}").format(word)
            everything.write(f"{result.id},{judged},{result.seconds:.3f}\n")
            # Expected failures stay, with their reasons, so that this file is the next baseline.
            if result.status.went_wrong and result.verdict not in (
                Verdict.FLAKY,
                Verdict.KNOWN_FLAKE,
            ):
                reason = result.remark.partition(": ")[2] if result.verdict is Verdict.KNOWN else ""
                if reason != last_reason:
                    failures.write(f"\n# {printable(reason)}\n" if reason else "\n")
                last_reason = reason
                failures.write(f"{result.id},{word}\n")
