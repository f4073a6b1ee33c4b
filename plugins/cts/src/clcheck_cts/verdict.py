"""Decides what a run that has exited amounts to. A pass needs every sign of one."""

import re

from clcheck import ChildProgram, Failure, Rig, Skip, UsageError, expect

from . import prose
from .devices import devices_in
from .runs import Run

# The file is not read as JSON, since the binaries do not escape its strings.
_RESULT = re.compile(r'^\t\t"(.*)": "(pass|fail|skip)",?$', re.MULTILINE)
_SPIR_RESULT = re.compile(r"^(PASS|FAIL)ED 1 of 1 test suites", re.MULTILINE)
_REFUSAL = re.compile(r"^Usage: |did not match any test names|Command line error", re.MULTILINE)
_UNKNOWN_CONVERSION = "Unable to parse function name"
_CONVERTED = re.compile(r"\t(Wimp pass|passed)$", re.MULTILINE)
_OF_THE_HARNESS = re.compile(
    r"(PASSED|FAILED|SKIPPED) (\d+ of \d+ )?(sub-)?test|Test (skipped|failed) while init"
    r"|Saving results to |\*\*\* \w+Sleep\(\) is not implemented"
)
_END_OF_BANNER = "  (device)\n"  # after the size of a pointer
# After a failed build. A kernel's names and comments can read like complaints.
_KERNEL_SOURCE = re.compile(r"^Original source is: -+$.*?(?=Build (not|log) )", re.M | re.S)
_MOST_QUOTED = 3


def judge(rig: Rig, run: Run, program: ChildProgram, code: int, results_file: str) -> None:
    """Pass, warn, or raise what the run was instead."""
    output, name = program.output, run.reported
    results = dict(_RESULT.findall(results_file))
    lines = _own_lines(name, output)
    if run.suite.name == "spir" and (found := _SPIR_RESULT.search(output)):
        results = {name: found[1].lower()}  # it writes no file
    elif results.get(name) == "pass" and f"{name} passed\n" not in output:
        raise UsageError(f"the results file says pass, but the output lacks '{name} passed'")
    if _UNKNOWN_CONVERSION in output or (not results and _REFUSAL.search(output)):
        raise UsageError(f"{run.suite.binary.name} does not take these arguments")
    if not results:
        raise _without_result(program, code, name, lines)
    if name not in results or (len(results) > 1 and "pass" in results.values()):
        raise UsageError(f"it gave results for {', '.join(list(results)[:_MOST_QUOTED])}")
    if not devices_in(output):
        raise UsageError("it did not say which device it used")
    if results[name] == "fail":
        raise _failure(run, lines)
    if code:
        raise program.crash("after it had given its result")
    doubts = prose.doubts(lines)
    if results[name] == "skip":
        raise Skip(_quoted(doubts or lines[-1:]) or "it skipped itself, and gave no reason")
    if run.suite.name == "conversions" and not _CONVERTED.search(output):
        raise Skip("it passed without converting anything, as for a type that the device lacks")
    if prose.tested_nothing(lines, run.name):
        raise Skip(f"it passed, but printed: {_quoted(doubts)}")
    if doubts:
        rig.warn(f"it passed, but may have left something out: {_quoted(doubts)}")
    expect(results[name] == "pass", f"{run.name} did not pass")  # a pass needs a check


def _own_lines(name: str, output: str) -> list[str]:
    """What the sub-test printed; or the suite, if that never began."""
    _, began, rest = output.partition(f"{name}...\n")
    text = re.sub(
        rf"(?<!\w){re.escape(name)} (passed|FAILED|test not supported)$",
        "",
        rest if began else output.rpartition(_END_OF_BANNER)[2],
        flags=re.MULTILINE,
    )
    lines = prose.lines_of(_KERNEL_SOURCE.sub("", text))
    return [line for line in lines if not _OF_THE_HARNESS.match(line)]


def _without_result(program: ChildProgram, code: int, name: str, lines: list[str]) -> Exception:
    has_begun = f"{name}...\n" in program.output
    if not code and not has_begun and (doubts := prose.doubts(lines[-1:])):
        return Skip(doubts[0])  # test_gl and test_spir, without their extension
    if has_begun or devices_in(program.output):
        return program.crash("before it gave a result")
    return UsageError(f"it exited with code {code} before it had a device: {_quoted(lines[-1:])}")


def _failure(run: Run, lines: list[str]) -> Failure:
    said = prose.complaints(lines)[:_MOST_QUOTED] or lines[-1:]
    message = "\n".join(said) or f"{run.name} failed without a word"
    return Failure(message, symptoms=prose.symptoms(lines) or ["FAILED"])


def _quoted(lines: list[str]) -> str:
    more = f" | and {len(lines) - _MOST_QUOTED} more" * (len(lines) > _MOST_QUOTED)
    return " | ".join(lines[:_MOST_QUOTED]) + more
