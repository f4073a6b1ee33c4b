"""How a case ends early. Any other exception is an `error`: a bug in the case, not the driver."""


class Failure(Exception):
    """The driver broke a rule. The message says what was expected, what came, and where."""


class Skip(Exception):
    """The case cannot run here. The message names what is missing."""
