"""Makes a program smaller by trying, in ways that cannot make it blame a correct driver."""

import re
from collections.abc import Callable

import attrs

from clcheck.cl.recording import WrongText, WrongValue
from clcheck.repro.program import Program
from clcheck.repro.slicing import without
from clcheck.repro.target import Target
from clcheck.repro.variables import Data, Source

# A program that lacks one of these can be invalid, and may well crash or be refused for that.
_ALWAYS_NEEDED = (
    *("clSet", "clBuild", "clCompile", "clFinalize", "clEnqueueUnmap"),
    *("clFinish", "clWait", "clRetain"),
)
# The data of a program with one of these is more than bytes to move.
_READERS = {"clCreateKernel", "clCreateProgramWithBinary", "clCreateProgramWithIL"}
# A definition whose closing brace begins a line, or that is all on one line.
_FUNCTION = re.compile(
    rb"^[A-Za-z_][^;{}#=]*?(\w+)\s*\([^;{}]*\)\s*\{(?:[^\n]*\}[ \t]*$|.*?^\})\n*", re.M | re.S
)
# A macro that has nothing but comments in its scope.
_IDLE_MACRO = re.compile(
    rb"^#define (\w+)(?:[^\n]*\\\n)*[^\n]*\n(?:(?://[^\n]*)?\n)*#undef \1\n", re.M
)
_MACRO = re.compile(rb"^#define (\w+)(?:[^\n]*\\\n)*[^\n]*\n", re.M)


def cut(program: Program, still_fails: Callable[[Program], bool], target: Target) -> Program:
    """Leave out the source that nothing uses, and the data and calls that cannot matter."""
    is_of_a_value = isinstance(target.demand, WrongValue | WrongText)
    # Without a call that makes the last one invalid, that could get the same answer.
    freely = not (is_of_a_value or (target.demand and target.is_a_mistake))
    needed = (*_ALWAYS_NEEDED, *["clEnqueue"] * _reads_data(program))
    for attempt in (_used_source,) if is_of_a_value else (_used_source, _zeros):
        smaller = attempt(program)
        program = smaller if smaller != program and still_fails(smaller) else program
    for statement in reversed(program.statements[:-1] if freely else []):
        if not statement.call.function.startswith(needed):
            smaller = attrs.evolve(program, statements=without(program.statements, [statement]))
            is_new = len(smaller.statements) < len(program.statements)
            program = smaller if is_new and still_fails(smaller) else program
    return program


def _reads_data(program: Program) -> bool:
    return any(each.call.function.removesuffix("KHR") in _READERS for each in program.statements)


def _zeros(program: Program) -> Program:
    data = [each for each in program.variables if isinstance(each, Data) and each.values.any()]
    return program if _reads_data(program) else attrs.evolve(program, zeroed=frozenset(data))


def _used_source(program: Program) -> Program:
    calls = [each for each in program.statements if each.call.function == "clCreateKernel"]
    kernels = {each.arguments[1].strip('"').encode() for each in calls}
    sources = [each for each in program.variables if isinstance(each, Source)]
    makers = (s for s in program.statements if s.call.function == "clCreateProgramWithSource")
    if not kernels or len(sources) != 1 or any(each.arguments[3] != "NULL" for each in makers):
        return program
    text = _pruned(sources[0].text, kernels)
    return attrs.evolve(program, texts={sources[0]: text} if text != sources[0].text else {})


def _pruned(text: bytes, kernels: set[bytes]) -> bytes:
    """Without the functions and macros whose names stand nowhere else."""
    while True:
        pasted = tuple(re.findall(rb"(\w+) ?##", text))  # the beginnings of names that macros make
        definitions = [*_FUNCTION.finditer(text), *_MACRO.finditer(text)]
        unused = [
            each
            for each in definitions
            if each[1] not in kernels
            and not each[1].startswith(pasted)
            and len(re.findall(rb"\b%b\b" % each[1], text)) == 1
        ]
        if not (unused := unused or list(_IDLE_MACRO.finditer(text))):
            return re.sub(rb"\n{3,}", b"\n\n", text)
        for each in unused:
            text = text.replace(each[0], b"", 1)
