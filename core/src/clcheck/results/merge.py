"""Joins the shards of one run into the journal that the whole run would have left."""

import heapq
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from clcheck.errors import ExitCode, UsageError
from clcheck.results.identity import differences
from clcheck.results.journal import Journal
from clcheck.results.records import Ending, Header
from clcheck.results.result import Result, is_of_no_case, worst
from clcheck.results.run import JOURNAL, Run

_MOST_NAMED = 20


def merge(folders: Sequence[Path], out: Path, *, partial: bool = False) -> Run:
    """Write the whole run into `out`. Shards that do not fit are refused before it is touched."""
    shards = sorted(map(Run.load, folders), key=_place)
    for shard in shards:
        if (out / JOURNAL).exists() and (out / JOURNAL).samefile(shard.folder / JOURNAL):
            raise UsageError(f"--out {out} would replace the input {shard.folder}: give another")
    header, missing = _whole_header(shards), _missing(shards)
    problems = [*_misplaced(shards), *_unlike(shards)]
    if missing and not partial:
        problems.append(f"{missing} (--partial merges the rest)")
    if problems:
        raise UsageError("\n  ".join(["cannot merge:", *problems]))
    notices = [notice for shard in shards if shard.ending for notice in shard.ending.notices]
    with closing(Journal(out)) as journal:
        journal.start(header)
        for suite in header.suites:
            for result in _results(shards, suite.name, notices):
                journal.append(result)
        journal.append(_ending(shards, missing, notices))
    return journal.run


def _place(shard: Run) -> tuple[int, int]:
    """K and N. A run that was not sharded is all of one."""
    number, _, count = (shard.header.shard or "1/1").partition("/")
    return int(number), int(count)


def _misplaced(shards: Sequence[Run]) -> Iterator[str]:
    if len({_place(shard)[1] for shard in shards}) > 1:
        places = (f"{shard.folder} is {shard.header.shard or 'no shard'}" for shard in shards)
        yield f"the runs were split in different ways: {', '.join(places)}"
    folders = defaultdict(list)
    for shard in shards:
        folders[shard.header.shard].append(str(shard.folder))
    for place, same in folders.items():
        if len(same) > 1:
            what = f"shard {place} is repeated" if place else "these ran without --shard"
            yield f"{what}: {', '.join(same)}"


def _missing(shards: Sequence[Run]) -> str:
    numbers, counts = map(set, zip(*map(_place, shards), strict=True))
    count = counts.pop()
    if counts or len(numbers) == count:
        return ""
    absent = (f"{number}/{count}" for number in range(1, count + 1) if number not in numbers)
    named = list(itertools.islice(absent, _MOST_NAMED))
    more = " and more" if count - len(numbers) > len(named) else ""
    if len(named) == 1:
        return f"shard {named[0]} is missing"
    return f"shards {', '.join(named)}{more} are missing"


def _whole_header(shards: Sequence[Run]) -> Header:
    """A shard knows only the second APIs that its cases need, so each may add one."""
    headers = [shard.header for shard in shards]
    suites = deepcopy(headers[0].suites)
    for header in headers:
        for suite, other in zip(suites, header.suites, strict=False):
            suite.properties.update(other.interop_properties | suite.properties)
    return replace(
        headers[0],
        suites=suites,
        started=min(header.started for header in headers),
        planned=max(sum(h.planned for h in headers), *(h.planned_in_all for h in headers)),
        planned_in_all=0,
        planned_parts=dict(sum((Counter(h.planned_parts) for h in headers), Counter[str]())),
        shard="",
    )


def _interops(shard: Run) -> set[str]:
    return {key for suite in shard.header.suites for key in suite.interop_properties}


def _unlike(shards: Sequence[Run]) -> Iterator[str]:
    """Each shard is held against the first that has each second API, or else against the first."""
    first_with = {key: shard for shard in reversed(shards) for key in _interops(shard)}
    for model in dict.fromkeys(first_with.values()) or shards[:1]:
        for shard in shards:
            both = _interops(model) & _interops(shard)
            changes = differences(_portable(model.header, both), _portable(shard.header, both))
            for ours, theirs in zip(model.header.suites, shard.header.suites, strict=False):
                if odd := set(ours.extensions) ^ set(theirs.extensions):
                    changes.append(f"only one of them has {', '.join(sorted(odd))}")
            yield from (f"from {model.folder} to {shard.folder}, {change}" for change in changes)


def _portable(header: Header, interops: set[str]) -> Header:
    """Without what may differ between shards: their share, and where a host keeps its things."""
    suites = []
    for suite in header.suites:
        unnumbered = {
            key: re.sub(r", device \d+", "", text) if key in interops else ""
            for key, text in suite.interop_properties.items()
        }
        suites.append(replace(suite, properties=suite.properties | unnumbered | {"icd.path": ""}))
    own = ("--icd", "--gl-device", "--clcheck-gl-device")
    settings = {flag: words for flag, words in header.settings.items() if flag not in own}
    return replace(header, shard="", planned=0, suites=suites, settings=settings)


def _results(shards: Sequence[Run], device: str, notices: list[str]) -> Iterator[Result]:
    """Each with its files. Any shard can go wrong in tear-down; the worst then stands."""
    streams = [zip(shard.results(device), itertools.repeat(shard)) for shard in shards]
    merged = heapq.merge(*streams, key=lambda pair: pair[0].id)
    exercised = sorted(set().union(*(shard.exercised[device] for shard in shards)))
    for id, group in itertools.groupby(merged, lambda pair: pair[0].id):
        same = list(group)
        if len(same) > 1 and not is_of_no_case(id):
            notices.append(f"{id} ran in {len(same)} shards: do all hosts have the same cases?")
        result = worst([each for each, _ in same if each.verdict.fails_run] or [r for r, _ in same])
        shard = next(shard for each, shard in same if each is result)
        for name in result.attachments:
            if (data := shard.attachment(name)) is None:
                notices.append(f"the attachment {shard.folder / name} is missing")
            else:
                result.files[Path(name).name] = data
        result.attachments = ()
        # All on the first, since a shard may have told some in a result that it later replaced.
        result.exercised, exercised = tuple(exercised), []
        yield result


def _ending(shards: Sequence[Run], missing: str, notices: Sequence[str]) -> Ending:
    unfinished = [shard for shard in shards if shard.stopped]
    reasons = [
        f"shard {shard.header.shard or '1/1'} in {shard.folder} is unfinished: {shard.stopped}"
        for shard in unfinished
    ]
    codes = [shard.exit_code for shard in unfinished]
    if missing:
        reasons.append(missing)
        codes.append(ExitCode.ENVIRONMENT)
    return Ending(
        seconds=max((shard.ending.seconds for shard in shards if shard.ending), default=0.0),
        stopped="; ".join(reasons),
        code=max(codes, default=None),
        notices=list(dict.fromkeys(notices)),
    )
