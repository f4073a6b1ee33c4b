"""Groups failures that look alike. One cause can make several groups, and two can share one."""

import re
from collections import defaultdict
from collections.abc import Iterable

import attrs

from clcheck.results.fingerprints import CRASH, TIMEOUT, without_values
from clcheck.results.result import Harm, Result

_DEATH = re.compile(rf"((?:{CRASH}|{TIMEOUT})\b.*?)(?: in .*)?")
_CODE_OF_A_CALL = re.compile(r"\bcl[A-Z]\w+ gave (?:CL_\w+|-?\d+)")
# Every failed build has these, and every kernel that faults on a GPU.
_SAYS_LITTLE = re.compile(r"_PROGRAM_FAILURE|^cl(?:Finish|WaitForEvents) |OUT_OF_RESOURCES")
_NUMBERED_PART = re.compile(r"\w+ \d+")  # such as "width 8"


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
        groups[harm_of(result), likeness_of(result)].append(result)
    found = [Alike(harm, likeness, members) for (harm, likeness), members in groups.items()]
    return sorted(found, key=lambda group: (group.harm.rank, -len(group.results)))


def likeness_of(result: Result) -> str:
    """Only a frame, or a call with its code, says enough to join the cases of two families."""
    if result.frame:
        return f"{result.status} in {result.frame}"
    parent = result.id.rpartition(".")[0] or result.id
    family = result.family or parent
    if not result.fingerprint:
        return f"{result.status}: {without_values(result.message)}, in {family}"
    # What failed before a death is left out: how far a case gets says little.
    deaths = [found[1] for each in result.fingerprint if (found := _DEATH.fullmatch(each))]
    symptoms = sorted(set(deaths or map(_without_subcase, result.fingerprint)), key=_in_order)
    said = "; ".join(symptoms)
    if all(_CODE_OF_A_CALL.fullmatch(each) and not _SAYS_LITTLE.search(each) for each in symptoms):
        return said
    tells_only_where = not deaths and all(map(_NUMBERED_PART.fullmatch, symptoms))
    return f"{said}, in {parent if tells_only_where else family}"


def _in_order(symptom: str) -> tuple[int, str]:
    """So that "width 2" comes before "width 16"."""
    return len(symptom), symptom


def _without_subcase(symptom: str) -> str:
    found = _CODE_OF_A_CALL.search(symptom)
    return found[0] if found else symptom.rpartition(": ")[2]
