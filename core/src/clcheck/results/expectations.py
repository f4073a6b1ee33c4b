"""Judges each result by the baselines, the flakes, the skips, `--require` and `--fail-on`."""

from collections.abc import Callable, Collection, Iterable
from fnmatch import filter as matching
from pathlib import Path

from clcheck.config import Config
from clcheck.errors import UsageError
from clcheck.harms import Harm
from clcheck.results import fingerprints
from clcheck.results.baseline import (
    KnownBugs,
    is_glob,
    is_toml,
    parse_bugs,
    parse_versions,
    read_source,
)
from clcheck.results.expectation_files import Expected, Listed, read_baselines
from clcheck.results.patterns import Patterns
from clcheck.results.records import Suite
from clcheck.results.result import DEQP_WORDS, Result, Status, Verdict, clip, is_of_no_case

_FAILURES = {"Fail", "Crash", "Timeout", "Missing", "ExpectedFail"}
# What happened -> the entries of deqp-runner's baseline that expect it, and that it improves on.
_EXPECTED_BY = {
    Status.WARN: {"Warn"},
    Status.FAIL: {"Fail", "ExpectedFail"},
    Status.CRASH: {"Crash", "ExpectedFail"},
    Status.TIMEOUT: {"Timeout"},
}
_IMPROVES_ON = {
    Status.PASS: _FAILURES,
    Status.SKIP: _FAILURES,
    Status.WARN: _FAILURES,
    Status.FAIL: {"Crash", "Timeout"},
}
_LONGEST_REASON = 2000
_MOST_SYMPTOMS_NAMED = 3

_Judgement = tuple[Verdict, str]


class Expectations:
    """What the user's files and flags say of the cases with these ids."""

    def __init__(self, config: Config, ids: Collection[str]) -> None:
        paths = list(dict.fromkeys(config.option.baseline))
        self._ids, self._baseline_files = ids, paths
        self._entries = read_baselines(path for path in paths if not is_toml(path))
        sources = {path: read_source(path) for path in paths if is_toml(path)}
        self._bugs = [bug for path, source in sources.items() for bug in parse_bugs(source, path)]
        self._versions = {path: parse_versions(source, path) for path, source in sources.items()}
        self._known: dict[str, KnownBugs] = {}  # by device
        self._flakes = Listed(config.option.flakes, ids)
        self._skips = Listed(config.option.skips, ids)
        self._required = Patterns(config.option.require)
        fail_on = getattr(config.option, "clcheck_fail_on", None)
        self._mildest_failing = Harm(fail_on or Harm.INVALID)

    def add_device(self, suite: Suite) -> None:
        """Find the bugs whose conditions it meets."""
        self._known[suite.name] = KnownBugs(self._bugs, suite)

    def protect_baseline(self, folder: Path, ids: Collection[str]) -> None:
        """A run rewrites its failures.csv, which as a baseline would lose the other cases."""
        rewritten = folder / "failures.csv"
        if rewritten.resolve() in map(Path.resolve, self._baseline_files):
            lost = next((id for id in read_baselines([rewritten]) if id not in ids), None)
            if lost:
                raise UsageError(f"this run would drop {lost} from {rewritten}: use a copy of it")

    def skip_reason(self, id: str) -> str | None:
        """Why `--skips` leaves the case out, if it does."""
        line = self._skips.first_match(id)
        return line and _with_reason(f"listed at {line.where}", line.reason)

    def is_required(self, id: str) -> bool:
        """Whether `--require` forbids the case to skip."""
        return self._required.match(id)

    def outdated(self, versions: Iterable[str]) -> list[str]:
        """Point out baselines that were made with another version of one of these families."""
        notices = []
        for version in dict.fromkeys(versions):
            family, _, now = version.partition(" ")
            for path, made_with in self._versions.items():
                if made_with.get(family, now) != now:
                    notices.append(
                        f"{path} was made with version {made_with[family]} of {family} and cannot "
                        f"judge version {now}; update it with `clcheck baseline`"
                    )
        return notices

    def symptoms_of(self, device: str, id: str, version: str = "") -> tuple[str, ...]:
        """The patterns of all that the baselines expect of the case."""
        if not self._is_listed(device, id) or (version and self.outdated([version])):
            return ()
        symptoms = self._known[device].symptoms_of(id)
        if entry := self._entries.get(id):
            anyhow = fingerprints.ANY.items()
            symptoms += tuple(s for how, s in anyhow if entry.status in _EXPECTED_BY[Status(how)])
        return symptoms

    def keeps_resources(self, device: str, id: str) -> bool:
        """Whether the case's known failure needs no tear-down, nor shows in one."""
        bugs = self._known[device].of(id)
        if not bugs or not all(bug.keep_resources for bug in bugs):
            return False
        return not any(map(fingerprints.may_need_tear_down, self.symptoms_of(device, id)))

    def judge(self, result: Result, *, flaky: bool = False) -> None:
        """Set the result's verdict and remark. `flaky` says that it passed when retried."""
        if result.status is Status.PASS and not self._is_listed(result.device, result.id):
            result.verdict, result.remark = Verdict.OK, ""
            return
        result.verdict, result.remark = self._verdict(result)
        if result.verdict in (Verdict.UNEXPECTED, Verdict.IMPROVED):
            if result.status is not Status.ERROR and (line := self._flakes.first_match(result.id)):
                result.verdict = Verdict.KNOWN_FLAKE
                result.remark = _with_reason("known flake", line.reason)
            elif result.verdict is Verdict.UNEXPECTED and self._spares(result.harm):
                remarks = filter(None, ["spared by --fail-on", result.remark])
                result.verdict, result.remark = Verdict.SPARED, "; ".join(remarks)
            elif flaky:
                result.verdict, result.remark = Verdict.FLAKY, "flaky: it passed on a retry"

    def unused(self, in_scope: Callable[[str], bool]) -> list[str]:
        """Point out entries that match none of the ids. Those out of the run's scope are let be."""

        def is_stale(case: str) -> bool:
            if case in self._ids or is_of_no_case(case) or not in_scope(case):
                return False
            return not (is_glob(case) and matching(self._ids, case))

        lines = [entry.line for id, entry in self._entries.items() if is_stale(id)]
        lines += [*self._flakes.unused(in_scope), *self._skips.unused(in_scope)]
        stale = [(line.where, line.text) for line in lines]
        for bug in dict.fromkeys(bug for known in self._known.values() for bug in known.bugs):
            stale += [(bug.where, case) for case in bug.cases if is_stale(case)]
        return [f"{where}: {text} matches no case" for where, text in stale]

    def _is_listed(self, device: str, id: str) -> bool:
        return id in self._entries or bool(self._known[device].of(id))

    def _spares(self, harm: Harm | None) -> bool:
        """An error has no harm, and nor has a result of an earlier release: neither is spared."""
        return harm is not None and harm.rank > self._mildest_failing.rank

    def _verdict(self, result: Result) -> _Judgement:
        if result.status is Status.SKIP and self.is_required(result.id):
            return Verdict.REQUIRED, "skipped, but --require forbids that"
        if result.status is Status.SKIP and self.skip_reason(result.id):
            return Verdict.OK, ""
        is_fixed_set = result.version and not result.is_extra  # no baseline foresees a series
        if is_fixed_set and result.status is not Status.ERROR:
            for notice in self.outdated([result.version]):
                return (Verdict.KNOWN, notice) if result.status.went_wrong else (Verdict.OK, "")
        entry = self._entries.get(result.id)
        found = [self._by_bugs(result), entry and _by_entry(result, entry)]
        judgements = [each for each in found if each]
        if result.status is Status.ERROR:
            return Verdict.UNEXPECTED, "no baseline can expect an error" * bool(judgements)
        plain = (Verdict.UNEXPECTED if result.status.went_wrong else Verdict.OK), ""
        return min(judgements, key=lambda each: each[0] is not Verdict.KNOWN, default=plain)

    def _by_bugs(self, result: Result) -> _Judgement | None:
        """A skip is no sign that a bug is gone: `--require` is what guards against skips."""
        known = self._known[result.device]
        bugs = known.of(result.id)
        if not bugs or result.status is Status.SKIP:
            return None
        if not result.status.went_wrong:
            if steady := [bug for bug in bugs if not bug.lets_pass(result.id)]:
                says = f"{steady[0].where} expects it to fail, but it is now {result.status}"
                return Verdict.IMPROVED, f"{says}: update the baseline"
            return None
        if new := fingerprints.unmatched(known.symptoms_of(result.id), result.symptoms):
            more = len(new) - _MOST_SYMPTOMS_NAMED
            named = "; ".join(new[:_MOST_SYMPTOMS_NAMED]) + f"; and {more} more" * (more > 0)
            return Verdict.UNEXPECTED, f"fails in a way that {bugs[0].where} does not list: {named}"
        reasons = dict.fromkeys(bug.title for bug in bugs if bug.shows_in(result))
        return Verdict.KNOWN, _with_reason("expected failure", " ".join(reasons))


def _by_entry(result: Result, entry: Expected) -> _Judgement | None:
    if entry.status in _EXPECTED_BY.get(result.status, ()):
        return Verdict.KNOWN, _with_reason("expected failure", entry.line.reason)
    says = f"{entry.line.where} expects {entry.status}"
    if entry.status in _IMPROVES_ON.get(result.status, ()):
        word = DEQP_WORDS[result.status]
        return Verdict.IMPROVED, f"{says}, but it is now {word}: update the baseline"
    return (Verdict.UNEXPECTED, says) if result.status.went_wrong else None


def _with_reason(text: str, reason: str) -> str:
    return f"{text}: {' '.join(clip(reason, _LONGEST_REASON).split())}" if reason else text
