"""How a case ends early. Any other exception is an `error`: a bug in the case, not the driver."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from clcheck.harms import Harm, checked_harm


class Failure(Exception):
    """The driver broke a rule. The message says what was expected, what came, and where.

    `symptoms` tell this failure from another of the same case, whatever the seed or the host:
    `Failure(message, symptoms=["width 8", "width 16"])`. The default is the message's first line,
    with its numbers blanked. `harm` is for a failure whose harm is not that of its case.
    """

    symptoms: Sequence[str] = ()
    harm: Harm | None = None

    def __init__(
        self, *message: object, symptoms: Sequence[str] = (), harm: Harm | None = None
    ) -> None:
        super().__init__(*message)
        self.symptoms = [symptoms] if isinstance(symptoms, str) else symptoms
        self.harm = checked_harm(harm) or self.harm


class Skip(Exception):
    """The case cannot run here. The message names what is missing."""


@contextmanager
def detailed(detail: str) -> Iterator[None]:
    """Add a line to the message of a `Failure` that is raised inside.

    :param detail: what may vary with the seed or the host. Baselines hold a message's first line
        alone, so it does not change the symptoms.
    """
    try:
        yield
    except Failure as failure:
        if detail:
            failure.args = (f"{failure}\n{detail}",)
        raise
