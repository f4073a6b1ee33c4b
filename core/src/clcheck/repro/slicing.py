"""Chooses the statements on which a failure can depend."""

from collections.abc import Iterable, Iterator, Sequence

from clcheck.cl.constants import CL
from clcheck.repro.statements import Statement
from clcheck.repro.variables import Variable

_OF_LIFETIME = ("clRetain", "clRelease")


def slices(
    statements: Sequence[Statement], checked: set[Variable], wanted: set[Statement]
) -> Iterator[list[Statement]]:
    """Ever larger choices, for drivers whose faults depend on more than the specification says.

    :param statements: all, up to the one at which the failure shows.
    :param checked: what the check of the failure names.
    :param wanted: those that it depends on, though it names nothing of theirs.
    """
    wanted = {*wanted, statements[-1]}
    subcase = f"{statements[-1].call.asked.subcase}, "
    own = [
        each
        for each in statements
        if each.call.code == CL.SUCCESS
        and (not each.call.asked.subcase or subcase.startswith(f"{each.call.asked.subcase}, "))
    ]
    wider = _depended_on(statements, checked, wanted, set(statements))
    if "_REFERENCE_COUNT" not in "".join(statements[-1].arguments):
        yield _depended_on(statements, checked, wanted, set(own))
        yield wider
    made = {variable for each in wider for variable in each.makes}
    lives = {s for s in statements if s.call.function.startswith(_OF_LIFETIME) and s.uses <= made}
    yield [each for each in statements if each in lives or each in wider]
    yield list(statements)


def _depended_on(
    statements: Sequence[Statement],
    checked: set[Variable],
    wanted: set[Statement],
    acting: set[Statement],
) -> list[Statement]:
    """Backwards: what makes a thing that is needed, and of the `acting`, what acts on one."""
    needed, kept = set(checked), []
    set_later: set[tuple[Variable, int]] = set()  # arguments, before the next use of their kernel
    for each in reversed(statements):
        roots = {variable.root for variable in needed}
        acts = any(variable.root in roots for variable in each.acts_on)
        is_a_build = each.call.function in ("clBuildProgram", "clCompileProgram")
        is_kept = each in wanted or bool((each.makes | each.uses & checked) & needed)
        if each.call.function.startswith("clSetKernelArg") and not is_kept:
            arguments = {(kernel, each.call.asked.arguments[1]) for kernel in each.acts_on}
            is_kept = acts and not arguments <= set_later and each.call.code == CL.SUCCESS
            set_later |= arguments if is_kept else set()
        elif is_kept := is_kept or (acts and (each in acting or is_a_build)):
            set_later = {pair for pair in set_later if pair[0] not in each.uses}
        if is_kept:
            kept.append(each)
            needed |= each.uses | each.reaches
    made, chosen = {variable for each in kept for variable in each.makes}, set(kept)
    chosen |= {s for s in statements if s.call.function == "clWaitForEvents" and s.uses <= made}
    return [each for each in statements if each in chosen]


def without(statements: Sequence[Statement], gone: Iterable[Statement]) -> list[Statement]:
    """Less some, and less those that then make only what nothing uses."""
    kept, needed, gone = list[Statement](), set[Variable](), set(gone)
    for each in reversed(statements):
        is_idle = each.result and each.result not in needed and not each.acts_on
        if each is statements[-1] or not (is_idle or (each in gone and not each.makes & needed)):
            kept.append(each)
            needed |= each.uses
    return kept[::-1]
