"""How a case ends early. Any other exception is an `error`: a bug in the case, not the driver."""

from collections.abc import Sequence


class Failure(Exception):
    """The driver broke a rule. The message says what was expected, what came, and where.

    `symptoms` tell this failure from another of the same case, whatever the seed or the host:
    `Failure(message, symptoms=["width 8", "width 16"])`. The default is the message's first line,
    with its numbers blanked.
    """

    symptoms: Sequence[str] = ()

    def __init__(self, *message: object, symptoms: Sequence[str] = ()) -> None:
        super().__init__(*message)
        self.symptoms = [symptoms] if isinstance(symptoms, str) else symptoms


class Skip(Exception):
    """The case cannot run here. The message names what is missing."""
