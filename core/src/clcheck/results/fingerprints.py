"""How a case went wrong, in words that survive another seed, address or host.

A fingerprint is a list of symptoms, such as "64 bytes: clFinish gave CL_OUT_OF_RESOURCES" or
"CRASH SIGSEGV in 64 bytes". A baseline holds patterns of them, in which `*` stands for any text.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

CRASH, TIMEOUT = "CRASH", "TIMEOUT"
IN_TEAR_DOWN = "while tearing the device down"
# All that is known of a result that was stored without a fingerprint, by its status.
ANY = {"fail": "*", "crash": f"{CRASH}*", "timeout": f"{TIMEOUT}*"}

_LONGEST_LABEL = 150
_LONGEST_SYMPTOM = 300
_MOST_SYMPTOMS = 1000
_FOLDERS = re.compile(r"(?<![\w.])(?:/[^\s/:]+)+/")
_ADDRESS = re.compile(r"\b0x[0-9a-f]{6,}\b", re.IGNORECASE)
_NUMBER = re.compile(
    r"(?<!\w)[-+]?(?:0x[0-9a-f.]+(?:p[-+]?\d+)?|\d+(?:\.\d+)?(?:e[-+]?\d+)?|nan|inf)(?!\w)",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"#(?:,? +#)+")


def without_places(text: str) -> str:
    """The text's first line, without addresses and folders."""
    line = text[: 10 * _LONGEST_SYMPTOM].partition("\n")[0]
    return _ADDRESS.sub("#", _FOLDERS.sub("", line))


def without_values(text: str) -> str:
    """The same, with a `#` for each number or list of numbers."""
    return _NUMBERS.sub("#", _NUMBER.sub("#", without_places(text)))


def of_failure(subcase: str, symptom: str) -> str:
    """The symptom of a failure in a sub-case."""
    return f"{without_places(subcase)[:_LONGEST_LABEL]}: {symptom}" if subcase else symptom


def of_death(subcase: str, cause: str) -> str:
    """The symptom of a crash or a hang; the cause begins with `CRASH` or `TIMEOUT`."""
    where = subcase if subcase.startswith("while ") else f"in {subcase}"
    return f"{cause} {without_places(where)}" if subcase else cause


def may_need_tear_down(pattern: str) -> bool:
    """Whether it may stand for something that shows only when the contexts are released."""
    return pattern.startswith((CRASH, TIMEOUT, IN_TEAR_DOWN))


def fingerprint(symptoms: Iterable[str]) -> tuple[str, ...]:
    """Each symptom once, and none with the `*` of a pattern. Of very many, also how many."""
    plain = (as_ascii(symptom[:_LONGEST_SYMPTOM]).replace("*", "?") for symptom in symptoms)
    distinct = tuple(dict.fromkeys(plain))
    if len(distinct) <= _MOST_SYMPTOMS + 1:
        return distinct
    return (*distinct[:_MOST_SYMPTOMS], f"up to {1 << len(distinct).bit_length()} symptoms")


def of_message(status: str, message: str) -> tuple[str, ...]:
    """The fingerprint of a result of which no more is known."""
    return fingerprint([f"{ANY[status].rstrip('*')} {without_values(message)}".strip() or status])


def as_ascii(text: str) -> str:
    """A baseline's text has to pass through editors and terminals unchanged."""
    return re.sub(r"[^ -~]", "?", text)


def like(pattern: str, text: str) -> bool:
    """Whether the text is the pattern, in which only `*` is special."""
    if "*" not in pattern:
        return text == pattern
    return fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", pattern))


def matches(pattern: str, symptom: str) -> bool:
    """Only a pattern that begins with `CRASH` or `TIMEOUT` stands for one."""
    of_a_kind = all(pattern.startswith(w) == symptom.startswith(w) for w in (CRASH, TIMEOUT))
    return of_a_kind and (symptom in ANY.values() or like(pattern, symptom))


def unmatched(patterns: Sequence[str], symptoms: Iterable[str]) -> list[str]:
    """The symptoms that none of the patterns stands for."""
    inexact = (symptom for symptom in symptoms if symptom not in patterns)
    return [each for each in inexact if not any(matches(pattern, each) for pattern in patterns)]
