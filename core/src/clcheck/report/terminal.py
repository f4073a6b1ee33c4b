"""Built-in plugin: failures as they come, then a summary that fits one screen."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from clcheck.config import Config, Options
from clcheck.errors import ExitCode
from clcheck.hookspecs import hookimpl
from clcheck.report.by_harm import fitted, parts_of, some_of
from clcheck.report.coverage import coverage_line
from clcheck.report.screen import Screen
from clcheck.report.text import headline, how_far, label
from clcheck.results.alike import harm_of
from clcheck.results.records import Suite
from clcheck.results.result import BESIDE_A_HANG, Result, Status, Verdict
from clcheck.results.run import Run

_MOST_LINES = 40  # of a message, and of the driver's output
_LONGEST_LINE = 1000
_MOST_LINES_OF_LISTS = 37  # the rest of a screen of 45 is for the run's first and last lines
_WIDTH = 100
_LAST_CALLS = 3
# What faulthandler prints. Where there is a native stack, it is left to the reports.
_PYTHON_STACKS = re.compile(
    r"(Fatal Python error: .*\n\n|Timeout \(.*\)!\n"
    r"|^(Stack|.*hread 0x\w+.*) \(most recent call first\):\n)"
    r"(  File .*\n|  <no Python frame>\n|  Garbage-collecting\n|\n)*|^Extension modules: .*",
    re.MULTILINE,
)
# How many entries a short list has in a run on one device. Several devices share the room.
_FEW, _WORST_BUGS = 3, 5

_screen = Screen()
_failing: Counter[Run] = Counter()


def clcheck_options(options: Options) -> None:
    options.add_giving_way(
        "--show-all",
        action="store_true",
        affects_results=False,
        help="print known failures and warnings as they come, and every list in full",
    )


def clcheck_run_started(config: Config, run: Run) -> None:
    for suite in run.header.suites:
        facts = suite.properties
        _screen.say(f"{suite.name}: driver {facts.get('driver.version', 'of no version')}", "bold")
        for key, described in suite.interop_properties.items():
            _screen.say(f"  {key.removeprefix('interop.').upper()} through {described}")
        if "layers" in facts:
            _screen.say(f"  Behind the loader's layers {facts['layers']}", "yellow")
    if config.option.clcheck_flags_file and not config.option.clcheck_no_flags_file:
        _screen.say(f"With the flags of {config.option.clcheck_flags_file}")
    resumed = f", {run.done} of them already done" if run.done else ""
    planned = run.header.planned
    _screen.say(f"{planned} case{'s' * (planned != 1)}{resumed}, seed {run.header.seed}")
    _screen.start_progress(planned, bar=not config.option.in_process)


def clcheck_result(config: Config, run: Run, result: Result) -> None:
    fails, option = result.verdict.fails_run, config.option
    _failing[run] += fails
    if fails or (option.clcheck_show_all and result.status.severity > Status.PASS.severity):
        where = f" on {result.device}" if len(run.header.suites) > 1 else ""
        word = label(result.status, result.verdict).upper()
        _screen.say(f"{word} {result.id}{where}", "bold red" if fails else "bold")
        _screen.say(textwrap.indent(_details(result), "    "))
    elif (getattr(option, "trace", False) or option.wrap) and result.output:
        _screen.say(f"{result.status} {result.id}\n{textwrap.indent(result.output, '    ')}")
    _screen.progress(run.done, _failing[run])


@hookimpl(trylast=True)
def clcheck_run_finished(config: Config, run: Run) -> None:
    _screen.stop_progress()
    lists = _Lists(config.option.clcheck_show_all, len(run.header.suites))
    for suite in run.header.suites:
        _summarise(run, suite, lists)
    lists.show("Notes", run.ending.notices if run.ending else [], "yellow", clipped=False)
    if run.stopped:
        _screen.say(f"Incomplete, {how_far(run)}: {run.stopped}", "bold red")
        if run.exit_code is ExitCode.INTERRUPTED:
            _screen.say("To go on, repeat the run's command with --resume.")
    elif all(status is Status.SKIP for status, _ in run.counts()):
        _screen.say("Nothing ran: every case was skipped.", "bold yellow")
    took = f" after {run.ending.seconds:.1f} s" if run.ending else ""
    named = [str(path) for path in map(vars(config.option).get, ("junit", "html")) if path]
    rest = "; the HTML report and --show-all have the whole lists" * lists.left_something_out
    _screen.say(f"Results in {', '.join([str(run.folder), *named])}{took}{rest}")


def _details(result: Result) -> str:
    output = _PYTHON_STACKS.sub("", result.output) if result.frame else result.output
    has_died = result.status in (Status.CRASH, Status.TIMEOUT)
    calls = result.calls.splitlines()[-_LAST_CALLS:] if has_died else []
    programs = [path for path in result.attachments if re.search(r"program-\d+\.cl$", path)]
    more = f" and {len(programs) - 1} more" if programs[1:] else ""
    parts = [
        result.remark,
        *_head_and_tail(result.message),
        result.stack.rstrip() if result.status is Status.ERROR else "",
        *(f"| {line}" for line in _head_and_tail(output)),
        *(f"call: {_shortened(call, _LONGEST_LINE)}" for call in calls),
        *_head_and_tail(result.native_stack),
        f"source: {programs[-1]}{more}" if programs else "",
        result.harm and f"harm: {result.harm.words}",
        result.section and f"section: {result.section}",
        result.command and f"repeat: {result.command}",
    ]
    return "\n".join(part for part in parts if part)


def _head_and_tail(text: str) -> list[str]:
    lines = [_shortened(line, _LONGEST_LINE) for line in text.rstrip().splitlines()]
    if len(lines) > _MOST_LINES:
        half = _MOST_LINES // 2
        lines[half:-half] = ["[... the reports have more ...]"]
    return lines


def _shortened(line: str, width: int) -> str:
    return line if len(line) <= width else f"{line[: width - 3]}..."


class _Lists:
    """Prints the first few entries of each list, or all of them."""

    def __init__(self, show_all: bool, devices: int) -> None:
        self._show_all = show_all
        self._devices = devices
        self._lines = 0  # of this device's lists so far
        self.left_something_out = False

    def next_device(self) -> None:
        self._lines = 0

    def show(
        self, title: str, entries: Sequence[str], style: str, most: int = _FEW, clipped: bool = True
    ) -> None:
        """The title has the count, so a list that gets no room still tells something."""
        if not entries:
            return
        shown = entries if self._show_all else entries[: most // self._devices]
        self.left_something_out |= len(shown) < len(entries)
        first = f"; the first {len(shown)}" * (0 < len(shown) < len(entries))
        self._say(f"{title} ({len(entries)}{first}){':' * bool(shown)}", f"bold {style}")
        for line in (f"  {line}" for entry in shown for line in entry.split("\n")):
            self._say(_shortened(line, _WIDTH) if clipped and not self._show_all else line)

    def show_by_harm(self, title: str, results: Sequence[Result], style: str, share: float) -> None:
        """Every harm has its count. The entries get a share of the lines that are left."""
        if not results:
            return
        self._say(f"{title} ({len(results)}):", f"bold {style}")
        parts = parts_of(results, every_id=self._show_all)
        left = _MOST_LINES_OF_LISTS // self._devices - self._lines
        room = math.inf if self._show_all else left * share
        for whole, part in zip(parts, fitted(parts, room), strict=True):
            is_cut = len(part.entries) < len(whole.entries)
            has_groups = any(len(entry) > 1 for entry in part.entries)
            self.left_something_out |= is_cut or (has_groups and not self._show_all)
            first = ", in part" * (is_cut and bool(part.entries))
            self._say(f"  {part.heading}{first}{':' * bool(part.entries)}", style)
            for head, *members in part.entries:
                is_clipped = members and not self._show_all  # an id never is
                self._say(f"    {_shortened(head, _WIDTH - 4) if is_clipped else head}")
                for member in members:
                    self._say(f"    {member}")

    def _say(self, line: str, style: str = "") -> None:
        self._lines += 1
        _screen.say(line, style)


def _summarise(run: Run, suite: Suite, lists: _Lists) -> None:
    device = suite.name
    skips: Counter[str] = Counter()
    known: dict[str, list[Result]] = defaultdict(list)
    warnings, second_tries, failing, spared = [], [], [], []
    for result in run.results(device, notable=True):
        if BESIDE_A_HANG in result.message:
            second_tries.append(f"{result.id}: {label(result.status, result.verdict)}")
        if result.verdict.fails_run:
            failing.append(_in_brief(result))
        elif result.verdict is Verdict.SPARED:
            spared.append(_in_brief(result))
        elif result.verdict is not Verdict.OK:
            known[result.reason or result.remark].append(_in_brief(result))
        elif result.status is Status.SKIP:
            skips[headline(result)] += 1
        else:
            warnings.append(f"{result.id}: {headline(result)}")
    _screen.say("")
    lists.next_device()
    worst_bugs = _FEW if failing or spared else _WORST_BUGS  # what is new needs the room more
    reasons = [f"{n:5} {reason}" for reason, n in skips.most_common()]
    lists.show("Reasons for skips", reasons, "dim")
    lists.show("Warnings", warnings, "yellow")
    lists.show("Known driver bugs", _known_bugs(known), "cyan", worst_bugs)
    lists.show("Failed beside a hang, and ran again alone", second_tries, "yellow", clipped=False)
    lists.show_by_harm("Spared by --fail-on", spared, "yellow", 1 / 4 if failing else 1)
    lists.show_by_harm("Unexpected", failing, "red", 1)
    if line := coverage_line(run, suite):
        _screen.say(f"Coverage: {line}", "dim")
    totals: Counter[str] = Counter()
    for pair, count in sorted(run.counts(device).items(), key=lambda item: item[0][0].severity):
        totals[label(*pair)] += count
    line = ", ".join(f"{count} {word}" for word, count in totals.items()) or "no results"
    colour = "red" if failing or run.stopped else "yellow" if spared else "green"
    _screen.say(f"{device}: {line}", f"bold {colour}")


def _in_brief(result: Result) -> Result:
    """Without its logs, so that the summary's memory does not grow with them."""
    message = result.message[:_LONGEST_LINE]
    return replace(
        result, message=message, stack="", output="", calls="", native_stack="", previous=()
    )


def _known_bugs(known: Mapping[str, Sequence[Result]]) -> list[str]:
    """The worst harm first, then crashes, then those of most cases. Each names its worst case."""

    def gravity(result: Result) -> tuple[bool, int, int]:
        return not result.status.went_wrong, harm_of(result).rank, -result.status.severity

    bugs = [(reason, sorted(results, key=gravity)) for reason, results in known.items()]
    bugs.sort(key=lambda bug: (gravity(bug[1][0]), -len(bug[1])))
    return [
        f"{reason}\n  {some_of(results)}" + (f" ({results[0].harm})" if results[0].harm else "")
        for reason, results in bugs
    ]
