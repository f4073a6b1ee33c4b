"""Writes statements out as a whole C99 program."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from string import Template
from typing import Any

import attrs
import numpy as np

from clcheck.cl.constants import CL, name_of
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import ERROR_CODE
from clcheck.kit.types import Array
from clcheck.repro import literals
from clcheck.repro.arguments import Arguments
from clcheck.repro.statements import Statement
from clcheck.repro.variables import Callback, Data, Source, Variable, named, variables_in

_HERE = Path(__file__).parent
_IN_THE_HEADERS = {
    name
    for version in KHRONOS.versions.values()
    if version.revision[:2] <= (3, 0)
    for name in version.members
}
_DEPRECATED = "".join(
    f"#define CL_USE_DEPRECATED_OPENCL_{each}_APIS\n" for each in ("1_0", "1_1", "1_2", "2_2")
)
_TAKEN = ("device", "platform", "error", "got", "given", "check", "i")
# Core functions that loaders of OpenCL 3.0 lack, each with its slot in cl_icd_dispatch.
_DISPATCHED = {"clGetKernelSuggestedLocalWorkSize": 'dispatched_function("OpenCL 3.1", 149)'}


@attrs.frozen
class Program:
    """`opening` comes before the first statement, and `check` after the last.

    Sources and data can be replaced by smaller ones.
    """

    statements: Sequence[Statement]
    check: str
    arguments: Arguments
    opening: Sequence[str] = ()
    texts: Mapping[Variable, bytes] = attrs.Factory(dict)
    zeroed: frozenset[Variable] = frozenset()

    @property
    def variables(self) -> list[Variable]:
        """All that it names, in their order."""
        return list(dict.fromkeys(variables_in(self._body())))

    def text_of(self, source: Source) -> bytes:
        """As it now is."""
        return self.texts.get(source, source.text)

    def written(self, description: str, file: str, device: str) -> str:
        """The text of the file.

        :param description: for its first comment.
        :param file: its name.
        :param device: the name of the device that it takes by default.
        """
        names = _names(self.variables)
        statics = list(filter(None, starmap(self._static, names.items())))
        loops = [line for _, filling in statics for line in filling]
        body = "\n".join([*self.opening, *self._functions(), *loops, named(self._body(), names)])
        body = "\n".join(map(_wrapped, body.splitlines()))
        helpers, words = (_HERE / "helpers.c").read_text().strip(), set(re.findall(r"\w+", body))
        structs = sorted(words & self.arguments.registry.structs.keys())
        foreign = [each for each in structs if self.arguments.portable(each) != each]
        declarations = [*map(self.arguments.typedef, foreign), *(text for text, _ in statics)]
        used = [h for h in helpers.split("\n\n") if re.findall(r"(\w+)\(", h)[0] in words]
        return Template((_HERE / "template.c").read_text()).substitute(
            description=literals.comment(description),
            file=re.sub(r"[^\w.+-]", "_", file),
            deprecated=_DEPRECATED,
            constants=_paragraphs(self._constants(body)),
            data=_paragraphs(declarations),
            helpers=_paragraphs(used),
            device=literals.string(device.encode()),
            body=textwrap.indent(body, "    "),
        )

    def listing(self) -> str:
        """The calls with their answers, for what is no program."""
        lines = [f"{_call(each, each.arguments)} {_outcome(each)}" for each in self.statements]
        made = (f"{s.result} = " * bool(s.result) for s in self.statements)
        text = "\n".join(map(str.__add__, made, lines))
        return named(text, _names(list(dict.fromkeys(variables_in(text)))))

    def _static(self, variable: Variable, name: str) -> tuple[str, list[str]] | None:
        """Its declaration outside `main`, if it has one, and the statements that fill it in."""
        if isinstance(variable, Source):
            return literals.lines_of(name, self.text_of(variable))
        if isinstance(variable, Data):
            return literals.array(variable.type, name, self._values_of(variable))
        if isinstance(variable, Callback):
            return _empty_function(variable.type, name), []
        return None

    def _values_of(self, data: Data) -> Array:
        is_unread = data.is_output and data not in variables_in(self.check)
        return np.zeros_like(data.values) if is_unread or data in self.zeroed else data.values

    def _body(self) -> str:
        used = set(variables_in(self.check)).union(*(each.uses for each in self.statements))
        *earlier, last = self.statements
        lines = [line for each in earlier for line in self._lines(each, used, is_last=False)]
        return "\n".join([*lines, "", *self._lines(last, used, is_last=True), self.check])

    def _lines(self, statement: Statement, used: set[Variable], is_last: bool) -> Iterator[str]:
        arguments, signature = list(statement.arguments), statement.signature
        assert signature
        for index, (variable, count) in statement.given_out.items():
            if variable in used or is_last or signature.names[index] != "event":
                yield _declared(variable) + (f"[{count}] = {{NULL}};" if count > 1 else " = NULL;")
            else:
                arguments[index] = "NULL"
        yield from statement.before.splitlines()
        call = _call(statement, arguments + ["&error"] * bool(signature.makes))
        has_a_value = is_last and "got" in self.check and not re.search(r"error [=!]=", self.check)
        must_succeed = statement.call.code == CL.SUCCESS and (not is_last or has_a_value)
        if statement.result:
            yield f"{_declared(statement.result)} = {call};"
            yield from ["CHECK(error);"] * (must_succeed and bool(signature.makes))
        elif signature.result != "cl_int":
            yield f"{call};"
        else:
            yield f"CHECK({call});" if must_succeed else f"error = {call};"
        yield from [] if is_last else statement.after.splitlines()

    def _functions(self) -> Iterator[str]:
        """Those that a loader need not export."""
        portable = self.arguments.portable
        for name in dict.fromkeys(each.call.function for each in self.statements):
            if name not in _IN_THE_HEADERS:
                function = self.arguments.registry.functions[name]
                types = ", ".join(map(portable, function.parameters.values())) or "void"
                yield f"{portable(function.result)} (CL_API_CALL *{name})({types});"
                finding = _DISPATCHED.get(name, f'extension_function("{name}")')
                yield f"*(void **)&{name} = {finding};"

    def _constants(self, body: str) -> list[str]:
        """Those that cl.h may lack."""
        constants = self.arguments.registry.constants
        code = re.sub(r'"(\\.|[^"\\])*"', "", body)
        names = sorted(set(re.findall(r"\w+", code)) & constants.keys() - _IN_THE_HEADERS)
        values = {name: literals.number(constants[name]) for name in names}
        defined = (f"#ifndef {n}\n#define {n} ({value})\n#endif" for n, value in values.items())
        return ["\n".join(defined)] if names else []


def _call(statement: Statement, arguments: Sequence[str]) -> str:
    return f"{statement.call.function}({', '.join(arguments)})"


def _empty_function(type: str, name: str) -> str:
    result, _, listed = type.removesuffix(")").partition(" (CL_CALLBACK *)(")
    types = [each for each in listed.split(", ") if each != "void"]
    parameters = ", ".join(f"{each} {chr(ord('a') + n)}" for n, each in enumerate(types))
    head = f"static {result} CL_CALLBACK {name}({parameters.replace('* ', '*') or 'void'})"
    return f"{head}\n{{\n}}" if result == "void" else f"{head}\n{{\n    return 0;\n}}"


def _outcome(statement: Statement) -> str:
    call = statement.call
    return f"-> {name_of(call.code, ERROR_CODE)}" if call.has_returned else "did not return"


def _declared(variable: Variable) -> str:
    return f"{variable.type}{' ' * (not variable.type.endswith('*'))}{variable}"


def _wrapped(line: str) -> str:
    """Broken after commas, but not within a string or a short list."""
    whole = re.sub(r'"(\\.|[^"\\])*"|\{[^{}]{,60}\}|\(\d, \d\)|(?<!,) ', _unbreakable, line)
    more: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(whole, literals.WIDTH - 4, subsequent_indent=" " * 4, **more).replace(
        "\1", " "
    )


def _unbreakable(found: re.Match[str]) -> str:
    return found[0].replace(" ", "\1")


def _names(variables: Sequence[Variable]) -> dict[Variable, str]:
    """A name has a number only if there are several of its kind."""
    totals, seen = Counter([*_TAKEN, *(each.base for each in variables)]), Counter[str]()
    names = {}
    for each in variables:
        seen[each.base] += 1
        names[each] = f"{each.base}{seen[each.base]}" if totals[each.base] > 1 else each.base
    return names


def _paragraphs(parts: Sequence[str]) -> str:
    return "".join(f"{part}\n\n" for part in parts)
