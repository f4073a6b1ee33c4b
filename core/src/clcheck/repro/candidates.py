"""The programs that may show a failure."""

from collections.abc import Iterator, Sequence

from clcheck.cl.recording import WrongText
from clcheck.kit.requirements import Requirement
from clcheck.repro import literals, premises
from clcheck.repro.checks import CATCH_OUTPUT, check_of
from clcheck.repro.program import Program
from clcheck.repro.slicing import slices
from clcheck.repro.statements import Statement, Translator
from clcheck.repro.target import Target
from clcheck.repro.variables import Data, NotExportable, variables_in

MOST_CALLS, _MOST_BYTES = 2000, 1 << 20


def candidates(target: Target, needs: Sequence[Requirement]) -> Iterator[Program]:
    """The smallest first. Raises `NotExportable` if there is none."""
    translator = Translator(target.process, target.end, target.is_a_mistake)
    statements, last, wanted = translator.statements, translator.statements[-1], set[Statement]()
    check = check_of(target, last, translator.arguments)
    facts = premises.of_requirements(needs, target.process.began.description)
    opening = [f"REQUIRE({each});" for each in facts]
    conditions = [*premises.of_the_call(target, last), *premises.of_the_work_group(target, last)]
    last.before += "".join(f"REQUIRE({each});\n" for each in conditions)
    if isinstance(target.demand, WrongText):
        opening.append(CATCH_OUTPUT)
        commands = [each for each in statements if each.call.function.startswith("clEnqueue")]
        wanted = set(commands[-1:])
    if target.has_ended_too_soon:
        statements = _without_the_wait(statements)
        # Any earlier command may be what it had to wait for.
        wanted = {each for each in statements if not each.call.function.startswith("clGet")}
    lengths = set[int]()
    for chosen in slices(statements, set(variables_in(check)), wanted):
        program = Program(chosen, check, translator.arguments, opening)
        if obstacle := _obstacle(program):
            if not lengths:
                raise NotExportable(obstacle)
        elif len(chosen) not in lengths:
            lengths.add(len(chosen))
            yield program


def _without_the_wait(statements: Sequence[Statement]) -> list[Statement]:
    """Where one thread waited for a command and another looked at it, the program only looks."""
    *earlier, look = statements
    look.before += f"give_time({look.arguments[0]});\n"
    waits = (each for each in earlier if each.call.function == "clWaitForEvents")
    gone = {each for each in waits if each.thread != look.thread and each.uses & look.uses}
    look.thread = earlier[0].thread
    return [each for each in statements if each not in gone]


def _obstacle(program: Program) -> str:
    if found := next((each.obstacle for each in program.statements if each.obstacle), ""):
        return found
    if len({each.thread for each in program.statements}) > 1:
        return "it needs several threads, which C99 lacks"
    if len(program.statements) > MOST_CALLS:
        return f"it needs more than {MOST_CALLS} calls"
    inputs = (each for each in program.variables if isinstance(each, Data) and not each.is_output)
    is_large = sum(literals.listed_bytes(each.values) for each in inputs) > _MOST_BYTES
    return f"it needs more than {_MOST_BYTES >> 20} MiB of data" * is_large
