"""Ways to say what an answer must be."""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from attrs import evolve, frozen

from clcheck import Answer, Array, expect, witness
from clcheck_probes.api.kit import witness_list

_NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])


@frozen
class Rule:
    """`holds(answer)`; `wanted` says the same in words."""

    wanted: str
    holds: Callable[[Answer], object]
    warn_only: str = ""  # why breaking it is only a warning
    detail: str = ""  # the part of what is wanted that varies with the host
    bounds: tuple[int, int] | None = None  # of a number, if it asks no more

    def as_warning(self, why: str) -> "Rule":
        """The same rule, where the specification does not plainly require it."""
        return evolve(self, warn_only=why)


# What `at_least(0)` and its like come to. Nothing can break it, so it does not count as a check.
ANY = Rule("anything", lambda answer: True)

# A number, a string, a list of sizes or handles, an array's very bytes, or a rule.
Fact = int | str | list[int] | Array | Rule


@frozen
class Subject:
    """An object to ask about, and what is known of it, by parameter."""

    label: str
    arguments: tuple[object, ...]  # those before `param_name`
    facts: Mapping[str, Fact]


def at_least(least: int) -> Rule:
    """A minimum."""
    return evolve(between(least, 2**64 - 1), wanted=f"at least {least}") if least else ANY


def between(least: int, most: int) -> Rule:
    """A closed range."""
    return Rule(
        f"{least} to {most}", lambda answer: least <= answer.number <= most, bounds=(least, most)
    )


def one_of(*values: int) -> Rule:
    """One of several numbers."""
    return Rule(" or ".join(map(str, values)), lambda answer: answer.number in values)


def has_bits(bits: int) -> Rule:
    """A bit field with at least these set."""
    return Rule(f"the bits {bits:#x}", lambda answer: answer.number & bits == bits) if bits else ANY


def matches(pattern: str, wanted: str) -> Rule:
    """A string with this grammar."""
    return Rule(wanted, lambda answer: re.fullmatch(pattern, answer.text, re.DOTALL))


def includes(words: Iterable[str]) -> Rule:
    """A list, separated by spaces, that has these words."""
    wanted = set(words)
    rule = Rule(
        "a list with all the required names",
        lambda answer: wanted <= set(answer.text.split(" ")),
        detail=" ".join(sorted(wanted)),
    )
    return rule if wanted else ANY


def name_versions(answer: Answer) -> list[tuple[str, tuple[int, int]]]:
    """Decode an array of cl_name_version."""
    entries = answer.array(_NAME_VERSION).tolist()
    return [(Answer(name).text, major_minor(version)) for version, name in entries]


def major_minor(packed: int) -> tuple[int, int]:
    """Decode a cl_version."""
    return packed >> 22, packed >> 12 & 0x3FF


def expect_fact(answer: Answer, fact: Fact, shown: str, is_number: bool) -> None:
    """Check an answer, which a message gives as `shown`.

    Baselines hold a message's first line. Text and lists may be garbage, so they come after it.
    """
    detail = ""
    if isinstance(fact, Rule):
        wanted, holds, detail = fact.wanted, fact.holds(answer), fact.detail
        if not holds and is_number:
            witness(np.array(answer.number), (), *(fact.bounds or [None]))
    elif isinstance(fact, np.ndarray):
        wanted, holds = str(fact.tolist()), answer == fact.tobytes()
        witness_list(answer, fact)
    elif isinstance(fact, list):
        wanted, holds = str(fact), answer.array().tolist() == fact
        witness_list(answer, np.array(fact, np.uintp))
    elif isinstance(fact, str):
        wanted, holds = repr(fact), answer.text == fact
    else:
        number = answer.signed if fact < 0 else answer.number
        wanted, holds = str(int(fact)), number == fact
        if not holds:
            witness(np.array(number), (), int(fact))
    message = f"expected {wanted}, got {shown}" if is_number else f"expected {wanted}\ngot {shown}"
    expect(holds, f"{message}\nin place of {detail}" if detail else message)
