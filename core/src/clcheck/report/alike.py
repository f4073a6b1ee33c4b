"""Groups failures that look alike. One cause can make several groups, and two can share one."""

from collections import defaultdict
from collections.abc import Iterable

import attrs

from clcheck.results.result import Harm, Result


@attrs.frozen
class Alike:
    """`likeness` says what the results have in common."""

    harm: Harm
    likeness: str
    results: list[Result]


def harm_of(result: Result) -> Harm:
    """A result that tells none, as those of older runs, counts as the worst."""
    return result.harm or Harm.WRONG


def group_alike(results: Iterable[Result]) -> list[Alike]:
    """Groups of results that went wrong: the worst harm first, and then the largest."""
    groups: dict[tuple[Harm, str], list[Result]] = defaultdict(list)
    for result in results:
        groups[harm_of(result), _likeness(result)].append(result)
    found = [Alike(harm, likeness, members) for (harm, likeness), members in groups.items()]
    return sorted(found, key=lambda group: (group.harm.rank, -len(group.results)))


def _likeness(result: Result) -> str:
    if result.frame:
        return f"{result.status} in {result.frame}"
    return "; ".join(result.symptoms) or str(result.status)
