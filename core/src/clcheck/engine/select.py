"""Stage 2: narrows the catalogue down to the cases that the command line asks for."""

import difflib
import zlib
from collections import Counter
from collections.abc import Iterable

from clcheck.config import Config
from clcheck.engine.collect.catalogue import Catalogue
from clcheck.engine.collect.family import Case
from clcheck.errors import NothingMatched, SetupError, UsageError
from clcheck.results.patterns import Patterns

_MOST_CANDIDATES = 20_000  # more would make a suggestion slow


class Selection:
    """`cases` are those to run; `known` has the ids of every family that the patterns reach."""

    def __init__(self, config: Config) -> None:
        option = config.option
        self._catalogue = Catalogue(config)
        self.patterns = Patterns(option.patterns or ["*"])
        reached = list(self._catalogue.cases(self.patterns.may_match_under))
        self.known = {case.id for case in reached}
        for pattern in (*option.patterns, *option.require):
            if pattern not in self.known:
                self._insist_on(pattern)
        excluded = Patterns(option.exclude)
        matched = [case for case in reached if self.patterns.match(case.id)]
        kept = [case for case in matched if not excluded.match(case.id)]
        self.cases = [case for case in kept if case.level in ("quick", option.level)]
        if config.smoke:
            self.cases = [case for case in self.cases if case.id in self._catalogue.smoke]
        if not matched:
            raise NothingMatched("no installed plugin has any case: see `clcheck plugins`")
        if not kept:
            raise NothingMatched("-x excludes every case that matches")
        if not self.cases:
            level = "quick" if any(case.level == "quick" for case in kept) else "full"
            raise NothingMatched(f"the cases that match run only from --level {level} on")
        config.hook.clcheck_modify_selection(cases=self.cases, config=config)
        self._check_modified()
        for pattern in option.require:
            if not any(map(Patterns([pattern]).match, (case.id for case in self.cases))):
                raise UsageError(f"--require {pattern}: the run leaves out every such case")
        self.in_all_shards = len(self.cases)
        if option.shard:
            number, count = option.shard
            # Each shard has its own part of a series.
            heads = [c._replace(id=f"{c.id}.shard-{number}") for c in self.cases if c.for_seconds]
            self.in_all_shards += len(heads) * (count - 1)
            others = (case for case in self.cases if not case.for_seconds)
            self.cases = [case for case in others if _shard_of(case, count) == number] + heads

    def _check_modified(self) -> None:
        """A worker finds a case by its id, among those that the families have."""
        ids = Counter(case.id if isinstance(case, Case) else repr(case) for case in self.cases)
        if strays := [id for id in ids if id not in self.known or ids[id] > 1]:
            raise SetupError(f"a plugin's clcheck_modify_selection added {strays[0]}")
        if not ids:
            raise NothingMatched("a plugin's clcheck_modify_selection removed every case")

    def _insist_on(self, pattern: str) -> None:
        """A pattern that names no case is a mistake, or a plugin that is not installed."""
        one = Patterns([pattern])
        if not any(one.match(case.id) for case in self._catalogue.cases(one.may_match_under)):
            if self._catalogue.heads_a_series(pattern):
                raise NothingMatched(
                    f"{pattern} runs only if a flag gives it seconds: see `clcheck run --help`"
                )
            near = _near(pattern, (case.id for case in self._catalogue.cases()))
            hint = f"did you mean {', '.join(near)}?" if near else "see `clcheck list`"
            raise NothingMatched(f"no case matches {pattern!r}; {hint}")


def _shard_of(case: Case, count: int) -> int:
    """By name alone, so that no case moves when others are added; a group stays together."""
    return zlib.crc32((case.group or case.id).encode()) % count + 1


def _near(pattern: str, ids: Iterable[str]) -> list[str]:
    """Ids cut to the pattern's depth that look like it, or else ids that contain it."""
    ids = list(ids)
    depth = pattern.count(".") + 1
    prefixes = list(dict.fromkeys(".".join(id.split(".")[:depth]) for id in ids))
    close = difflib.get_close_matches(pattern, prefixes[:_MOST_CANDIDATES], 3)
    return close or [id for id in ids if pattern.strip("*") in id][:3]
