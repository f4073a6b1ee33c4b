"""The simplest checks, and the count that tells a pass from a case that checked nothing."""

from collections.abc import Sequence

from clcheck.cl.api import Made
from clcheck.cl.constants import CL, lasting_name_of_code, name_of
from clcheck.cl.recording import WrongCode, demand
from clcheck.cl.registry import ERROR_CODE
from clcheck.harms import Harm
from clcheck.outcomes import Failure
from clcheck.results.fingerprints import without_values

_count = 0


def count_check() -> None:
    """Note that something was compared."""
    global _count
    _count += 1


def checks_so_far() -> int:
    """How many checks this process has made."""
    return _count


def expect(
    condition: object, message: str, *, symptoms: Sequence[str] = (), harm: Harm | None = None
) -> None:
    """Fail with the message unless the condition holds.

    :param condition: what the specification requires.
    :param message: what was expected, and what came.
    :param symptoms: as for `Failure`.
    :param harm: as for `Failure`.
    """
    count_check()
    if not condition:
        raise Failure(message, symptoms=symptoms, harm=harm)


def expect_code(answer: int | Made, *accepted: int, what: str = "") -> None:
    """Check that a raw call gave one of the accepted codes, and no object along with an error.

    :param answer: what the call returned.
    :param accepted: the codes that the specification allows.
    :param what: names the call in the message.
    """
    if not accepted:
        raise TypeError("expect_code needs at least one accepted code")
    code = answer.code if isinstance(answer, Made) else answer
    where = f"{what}: " if what else ""
    wanted = " or ".join(name_of(each, ERROR_CODE) for each in accepted)
    named = name_of(code, ERROR_CODE)
    symptom = f"{without_values(what) or 'the call'} gave {lasting_name_of_code(code)}"
    # Only a failed link may hand out an object, for its log.
    has_an_object = isinstance(answer, Made) and code != CL.LINK_PROGRAM_FAILURE
    made = answer.handle if isinstance(answer, Made) else 0
    is_consistent = not has_an_object or bool(made) == (code == CL.SUCCESS)
    if code not in accepted or not is_consistent:
        demand(WrongCode(code, accepted, what, made))
    harm: Harm | None = Harm.REFUSED if CL.SUCCESS in accepted else Harm.INVALID
    message = f"{where}expected {wanted}, got {named}"
    expect(code in accepted, message, symptoms=[symptom], harm=harm)
    if has_an_object:
        got = f"{where}got {'an object' if made else 'NULL'} with"
        symptom = without_values(f"{got} {name_of(code)}")
        harm = None if code == CL.SUCCESS else Harm.INVALID
        expect(is_consistent, f"{got} {named}", symptoms=[symptom], harm=harm)
