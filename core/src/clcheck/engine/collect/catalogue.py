"""Every family that the installed plugins yield."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from clcheck.config import Config
from clcheck.engine.collect.family import Case, Family
from clcheck.errors import SetupError
from clcheck.plugins import CORE, blaming, recording
from clcheck.results.patterns import Patterns

_SMOKE_SAMPLE = 5
_NUMBERED = re.compile(r"(.+)\.(0|[1-9][0-9]{0,17})")


class Catalogue:
    """Expands a family when its cases are first wanted, and only once."""

    def __init__(self, config: Config) -> None:
        self._families: dict[str, list[tuple[str, Family]]] = defaultdict(list)
        self._expanded: dict[str, list[Case]] = {}
        self._cases: dict[str, Case] = {}
        self.owners: dict[str, str] = {}  # case id -> distribution
        self.smoke: set[str] = set()  # the ids of `--level smoke`, if that is the level
        self._wants_smoke = config.smoke
        self._patterns: Sequence[str] = getattr(config.option, "patterns", ())
        self._series: dict[str, Case] = {}  # the head of each
        with recording() as calls:
            answers = config.hook.clcheck_families(config=config)
        # Innermost first: a wrapper owns only the families that it added.
        owners: dict[Family, str] = {}
        for call in reversed(calls):
            with blaming(call.owner, "while listing its families"):
                owners = dict.fromkeys(_families_in(call.answer), call.owner) | owners
        for family in _families_in(answers):
            self._families[family.name].append((owners.get(family, CORE), family))

    def cases(self, wanted: Callable[[str], bool] = lambda name: True) -> Iterator[Case]:
        """The cases of the families whose names are wanted, by family name and then as declared."""
        for name in sorted(filter(wanted, self._families)):
            yield from self._expand(name)

    def find(self, id: str) -> Case:
        """The case with this id."""
        name = id
        while id not in self._cases and name:
            name = name.rpartition(".")[0]
            self._expand(name)
        if case := self._cases.get(id) or self._of_a_series(id):
            return case
        raise LookupError(f"this process has no case {id}: enumeration must be repeatable")

    def heads_a_series(self, id: str) -> bool:
        """Whether it does, even if that has no time to run and is not listed."""
        return id in self._series

    def _of_a_series(self, id: str) -> Case | None:
        found = _NUMBERED.fullmatch(id)
        if found and found[1] in self._series:
            return self._series[found[1]].numbered(int(found[2]))
        return None

    def _listed(self, family: Family) -> list[Case]:
        """A series is listed if it has time to run, and one of its cases if a pattern is its id."""
        cases = list(family)
        if heads := {case.id: case for case in cases if case.for_seconds is not None}:
            self._series |= heads
            named = (id for id in dict.fromkeys(self._patterns) if id.rpartition(".")[0] in heads)
            cases = [case for case in cases if case.for_seconds != 0]
            cases += filter(None, map(self._of_a_series, named))
        return cases

    def _is_asked_for(self, case: Case) -> bool:
        """A series runs at any level."""
        return bool(case.for_seconds or self._of_a_series(case.id))

    def _expand(self, name: str) -> list[Case]:
        if name not in self._expanded:
            self._expanded[name] = []
            for owner, family in self._families.get(name, ()):
                with blaming(owner, f"while listing the cases of {name}"):
                    cases = self._listed(family)
                    for case in cases:
                        self._add(case, owner)
                    self._expanded[name] += cases
                    if self._wants_smoke:
                        self.smoke.update(_smoke_of(family, cases))
                        self.smoke.update(c.id for c in cases if self._is_asked_for(c))
        return self._expanded[name]

    def _add(self, case: Case, owner: str) -> None:
        if case.id in self._cases:
            first = self.owners[case.id]
            hint = "; put each {parameter} in it" if first == owner else f", which {first} has"
            raise SetupError(f"plugin {owner} repeats the case id {case.id}{hint}")
        self._cases[case.id] = case
        self.owners[case.id] = owner


def _families_in(answer: object) -> Iterator[Family]:
    """A plugin gives a family, several or none; a wrapper gives a list of such answers."""
    if isinstance(answer, Family):
        yield answer
    elif isinstance(answer, Iterable) and not isinstance(answer, str):
        for each in answer:
            yield from _families_in(each)
    elif answer is not None:
        raise TypeError(f"clcheck_families gives Family objects, not {answer!r}")


def _smoke_of(family: Family, cases: Sequence[Case]) -> list[str]:
    """Those that the family names; else a sample by name, which few new cases change."""
    quick = [case.id for case in cases if case.level == "quick"]
    if family.smoke is None:
        return sorted(quick, key=lambda id: zlib.crc32(id.encode()))[:_SMOKE_SAMPLE]
    chosen = []
    for pattern in family.smoke:
        if not (found := list(filter(Patterns([f"{family.name}.{pattern}"]).match, quick))):
            raise ValueError(f"smoke={pattern!r} matches no quick case of {family.name}")
        chosen += found
    return chosen
