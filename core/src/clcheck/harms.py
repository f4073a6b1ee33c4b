"""What a failure does to a driver's users. docs/triage.md says how that is decided."""

from collections.abc import Iterable
from enum import StrEnum


class Harm(StrEnum):
    """What a failure does to the driver's users, from worst to mildest."""

    WRONG = "wrong"
    REFUSED = "refused"
    QUERY = "query"
    SPECIAL = "special"
    INVALID = "invalid"

    @property
    def words(self) -> str:
        """As reports name it."""
        return _HARM_WORDS[self]

    @property
    def rank(self) -> int:
        """0 is the worst."""
        return list(Harm).index(self)


_HARM_WORDS = {
    Harm.WRONG: "wrong result, crash or hang in a valid program",
    Harm.REFUSED: "valid call refused",
    Harm.QUERY: "wrong query",
    Harm.SPECIAL: "wrong only at special values",
    Harm.INVALID: "invalid call mishandled",
}


def checked_harm(harm: str | None) -> Harm | None:
    """A harm, also from its name. Raises ValueError for anything else."""
    if harm is None or isinstance(harm, Harm):
        return harm
    if harm not in list(Harm):
        raise ValueError(f"a harm is one of {', '.join(Harm)}, not {harm!r}")
    return Harm(harm)


def worst_harm(harms: Iterable[Harm | None]) -> Harm | None:
    """One that is not known may be any, so it is the worst."""
    return min(harms, key=lambda harm: harm.rank if harm else -1)


def harm_of_death(declared: Harm | None) -> Harm:
    """Whatever a case checks, a crash or a hang is the worst harm unless its calls are invalid."""
    return Harm.INVALID if declared is Harm.INVALID else Harm.WRONG
