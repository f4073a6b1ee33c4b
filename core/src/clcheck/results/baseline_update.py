"""Brings a baseline into line with runs."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import attrs

from clcheck.errors import UsageError
from clcheck.harms import worst_harm
from clcheck.results import fingerprints
from clcheck.results.alike import likeness_of
from clcheck.results.baseline import Bug, KnownBugs, is_glob
from clcheck.results.baseline_file import BaselineFile
from clcheck.results.patterns import Patterns
from clcheck.results.records import Suite
from clcheck.results.result import Result, Status, Verdict
from clcheck.results.run import Run

# Runs that differ in these are of two drivers, and not of one driver on two hosts.
_DRIVER = ("platform", "driver.version")
_LONGEST_REASON = 150


@attrs.frozen
class _Sample:
    """One device in one run. A skip or an error says nothing of the driver, and is left out."""

    run: Run
    suite: Suite
    results: dict[str, Result]


@attrs.frozen
class Changes:
    """What an update did, as lines for people, and the cases that no baseline can hold."""

    added: list[str] = attrs.Factory(list)
    may_pass: list[str] = attrs.Factory(list)
    removed: list[str] = attrs.Factory(list)
    unseen: list[str] = attrs.Factory(list)  # symptoms that stay, though no run showed them
    errors: list[str] = attrs.Factory(list)


def update_baseline(path: Path, runs: Sequence[Run], *, keep: bool = False) -> Changes:
    """Write the file so that it expects what the runs show.

    With `keep` the runs are of further hosts: no case is removed, and new ones may pass.
    """
    file, changes, samples = BaselineFile(path), Changes(), []
    for run in runs:
        for suite in run.header.suites:
            results = list(run.results(suite.name))
            changes.errors.extend(each.id for each in results if each.status is Status.ERROR)
            telling = (each for each in results if each.status not in (Status.SKIP, Status.ERROR))
            samples.append(_Sample(run, suite, {e.id: e for e in telling if not e.is_extra}))
    _take_versions(file, samples, changes)
    for bug in list(file.bugs):
        _review(file, bug, [each for each in samples if bug.applies_to(each.suite)], keep, changes)
    # So are the devices of one host, whereas those of two hosts may differ in name alone.
    telling_apart = (*_DRIVER, "device") if len(samples) > len(runs) else _DRIVER
    names = [n for n in telling_apart if len({s.suite.properties.get(n) for s in samples}) > 1]
    drivers = defaultdict(list)
    for sample in samples:
        drivers[tuple(sample.suite.properties.get(name, "") for name in names)].append(sample)
    for values, alike in drivers.items():
        _add_new(file, alike, dict(zip(names, values, strict=True)), keep, changes)
    file.write()
    return changes


def _take_versions(file: BaselineFile, samples: Sequence[_Sample], changes: Changes) -> None:
    """What the file says of another version of a family is of other tests, and goes."""
    versions: dict[str, str] = {}
    for each in sorted({r.version for sample in samples for r in sample.results.values()} - {""}):
        family, _, version = each.partition(" ")
        if versions.setdefault(family, version) != version:
            raise UsageError(f"the runs have versions {versions[family]} and {version} of {family}")
        if file.versions.get(family, version) != version:
            changes.removed.extend(file.forget(family))
    file.versions |= versions


def _by_case(samples: Iterable[_Sample]) -> dict[str, list[Result]]:
    results = defaultdict(list)
    for sample in samples:
        for id, result in sample.results.items():
            results[id].append(result)
    return dict(sorted(results.items()))


def _passed(results: Iterable[Result]) -> bool:
    unsteady = (Verdict.FLAKY, Verdict.KNOWN_FLAKE)
    return any(not each.status.went_wrong or each.verdict in unsteady for each in results)


def _review(
    file: BaselineFile, bug: Bug, samples: Sequence[_Sample], keep: bool, changes: Changes
) -> None:
    """Take out the cases that now pass, and mark those that sometimes do."""
    gone, unsteady = [], []
    for id in sorted({id for sample in samples for id in sample.results if bug.keys_for(id)}):
        results = [sample.results[id] for sample in samples if id in sample.results]
        if bug.lets_pass(id):
            continue
        shown = [symptom for each in results for symptom in each.symptoms]
        if not shown and not keep:
            gone.append(id)
        elif _passed(results):
            unsteady.append(id)
        elif not keep:  # another level or seed may show them, so that is for a person to decide
            for pattern in bug.cases.get(id, ()):
                if not any(fingerprints.matches(pattern, symptom) for symptom in shown):
                    changes.unseen.append(f"{id}: {pattern}")
    if unsteady:
        file.let_pass(bug, unsteady)
        changes.may_pass.extend(unsteady)
    if gone:
        _remove(file, bug, gone, samples)
        changes.removed.extend(f"{id}: {bug.title}" for id in gone)


def _remove(file: BaselineFile, bug: Bug, gone: list[str], samples: Sequence[_Sample]) -> None:
    """A glob goes when all its cases have. Until then, an empty list takes a case out of it."""
    globs = []
    for glob in filter(is_glob, bug.cases):
        ids = {id for sample in samples for id in sample.results if glob in bug.keys_for(id)}
        if ids and ids <= set(gone) and any(_ran_all(sample.run, glob) for sample in samples):
            file.set_case(bug, glob, None)
        else:
            globs.append(glob)
    for id in gone:
        file.set_case(bug, id, () if any(fnmatchcase(id, glob) for glob in globs) else None)
    if not globs and not any(bug.cases[key] for key in bug.cases.keys() - gone if not is_glob(key)):
        file.drop(bug)


def _ran_all(run: Run, glob: str) -> bool:
    header = run.header
    is_part = header.shard or header.selection["exclude"] or run.stopped
    is_smoke = "smoke" in header.settings.get("--level", ())
    return not (is_part or is_smoke) and Patterns(header.selection["patterns"] or ["*"]).match(glob)


def _add_new(
    file: BaselineFile,
    samples: Sequence[_Sample],
    when: dict[str, str],
    keep: bool,
    changes: Changes,
) -> None:
    """Symptoms that no bug expects go to the bug with the reason that their run gave them, if it
    gave one. Cases without a reason share a bug if they look alike and have the same symptoms.
    """
    new: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        known = KnownBugs(file.bugs, sample.suite)
        for id, result in sample.results.items():
            new[id] += fingerprints.unmatched(known.symptoms_of(id), result.symptoms)
    bugs = {bug.title: bug for bug in file.bugs if all(bug.applies_to(s.suite) for s in samples)}
    unexplained: dict[Hashable, str] = {}
    for id, results in _by_case(samples).items():
        if not (symptoms := tuple(dict.fromkeys(new[id]))):
            continue
        reason = next((each.reason for each in results if each.reason), "")
        harm = worst_harm(each.harm for each in results if each.symptoms)
        if not reason:
            first = next(each for each in results if each.symptoms)
            look = (harm, likeness_of(first), frozenset(symptoms))
            reason = unexplained.setdefault(look, _draft_reason(first, unexplained.values()))
        if reason not in bugs:
            bugs[reason] = file.add(reason, harm, when)
        bug = bugs[reason]
        file.set_case(bug, id, (*bug.symptoms_of(id), *symptoms))
        if (keep or _passed(results)) and not bug.lets_pass(id):
            file.let_pass(bug, [id])
        changes.added.append(f"{id}: {reason}")


def _draft_reason(result: Result, taken: Container[str]) -> str:
    """Bugs are told apart by their reasons, and unrelated crashes have the same message."""
    said = result.message.partition("\n")[0]
    said = " ".join(fingerprints.as_ascii(said[:_LONGEST_REASON]).split())
    reason = f"Unexplained: {said or result.id}"
    return f"{reason}, in {result.id}" if reason in taken else reason
