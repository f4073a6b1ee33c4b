"""Reads C prototypes, typedefs, structs, enums and `#define`s."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import count
from typing import Any

import attrs
from pycparser import CParser, c_ast
from pycparser.c_parser import ParseError

from clcheck.cl.declarations.expressions import NotANumber, Number, constant, evaluate
from clcheck.cl.declarations.groups import groups_under
from clcheck.cl.declarations.preprocessor import Macro, preprocess
from clcheck.cl.registry import ERROR_CODE, STANDARD_TYPES, Feature, Function, Registry, Struct

_FIRST_EXTENSION_ERROR = -1000
_EXTENSION = re.compile(r"cl_[A-Za-z0-9]+_\w+")  # as in `#define cl_acme_counters 1`
_REDUNDANT_WORDS = re.compile(r"(?:(?<=short)|(?<=long)) int$|^signed (?!char)")


def read_c(source: str, origin: str, base: Registry) -> Registry:
    """What C text declares. As in Khronos's headers, a comment that names a type puts the
    constants below it in that group, and `#define cl_vendor_name 1` begins an extension.

    :param source: the text.
    :param origin: its name in messages.
    :param base: what it may use without declaring it.
    """
    text, macros = preprocess(source, origin)
    reader = _Reader(origin, base, macros)
    reader.read(text)
    return reader.result()


class _Reader:
    def __init__(self, origin: str, base: Registry, macros: list[Macro]) -> None:
        self.origin = origin
        self.base = base
        self.functions: dict[str, Function] = {}
        self.types: dict[str, str] = {}
        self.structs: dict[str, Struct] = {}
        self.values: dict[str, Number] = {}
        self.groups: defaultdict[str, list[str]] = defaultdict(list)
        self.lines: dict[str, int] = {}
        self.macros: dict[str, Macro] = {}
        self.parser = CParser()
        self.line = 0
        for macro in macros:
            self.line = self.lines[macro.name] = macro.line
            if self.macros.setdefault(macro.name, macro).text != macro.text:
                raise self.error(f"{macro.name} is defined twice; every branch of an #if is read")

    def error(self, message: str) -> ValueError:
        return ValueError(f"{self.origin}:{self.line}: {message}")

    def read(self, text: str) -> None:
        try:
            nodes = self.parse(text)
        except ParseError as problem:
            place = str(problem).lstrip(":")
            hint = "is there a type or a macro that nothing here declares?"
            raise ValueError(f"{self.origin}:{place}; {hint}") from None
        for node in nodes:
            self.line = node.coord.line
            if isinstance(node, c_ast.Typedef):
                meaning = self.text_of(node.type, node.name)
                if meaning != node.name:
                    self.define(self.types, node.name, meaning)
            elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
                self.define(self.functions, node.name, self.function(node.type))
                self.lines[node.name] = self.line
            elif isinstance(node, c_ast.Decl):
                self.text_of(node.type)  # it may define a struct or an enum
        for name in self.macros:
            with suppress(NotANumber):  # a string, for one
                self.value_of(name)

    def result(self) -> Registry:
        starts = [name for name in self.macros if _EXTENSION.fullmatch(name)]
        in_order = sorted(self.lines, key=self.lines.__getitem__)
        constants = {n: self.values[n].value for n in in_order if n in self.values.keys() - starts}
        types = {*self.base.types, *self.types}
        for name, value in constants.items():
            heading = self.macros[name].heading if name in self.macros else ""
            is_error = isinstance(value, int) and -(1 << 16) < value <= _FIRST_EXTENSION_ERROR
            for group in [ERROR_CODE] if is_error else groups_under(heading, types):
                self.groups[group].append(name)
        members: dict[str, list[str]] = {name: [] for name in starts}
        current: list[str] = []
        for name in in_order:
            if name in members:
                current = members[name]
            elif name in constants or name in self.functions:
                current.append(name)
        return Registry(
            self.functions,
            self.types,
            self.structs,
            constants,
            {group: tuple(names) for group, names in self.groups.items()},
            extensions={name: Feature((0, 0, 0), tuple(own)) for name, own in members.items()},
        )

    def parse(self, text: str) -> list[Any]:
        """C cannot be parsed without knowing which words are types."""
        known = {*STANDARD_TYPES, *self.base.types, *self.base.structs, *self.types, *self.structs}
        used = known.intersection(re.findall(r"\w+", text))
        prelude = "".join(f"typedef int {name};" for name in used)
        return list(self.parser.parse(f"{prelude}\n#line 1\n{text}").ext[len(used) :])

    def define(self, table: dict[str, Any], name: str, meaning: object) -> None:
        if table.setdefault(name, meaning) != meaning:
            raise self.error(f"{name} is declared twice; every branch of an #if is read")

    # Constants

    def value_of(self, name: str) -> Number:
        if name in self.values:
            return self.values[name]
        if name in self.macros:
            self.values[name] = None  # a macro that refers to itself is no number
            try:
                self.values[name] = self.number(self.expression(self.macros[name].text))
            except (NotANumber, AttributeError, TypeError):
                del self.values[name]
                raise NotANumber(f"{name} is no number") from None
            return self.values[name]
        if name in self.base.constants:
            return constant(self.base.constants[name])
        if name == "SIZE_MAX":
            return STANDARD_TYPES["size_t"](-1)
        raise NotANumber(f"{self.origin}:{self.line}: there is no constant {name}")

    def expression(self, text: str) -> Any:
        try:
            return self.parse(f"int value = ({text});")[0].init
        except ParseError:
            raise NotANumber(text) from None

    def number(self, node: Any) -> Number:
        def c_type(cast: Any) -> Any:
            known = attrs.evolve(self.base, types={**self.base.types, **self.types})
            return known.c_type(self.text_of(cast))

        if (number := evaluate(node, self.value_of, c_type)) is None:
            raise NotANumber("expected a number")
        return number

    def enum(self, node: Any, group: str) -> None:
        value = -1
        for each in node.values.enumerators:
            value = self.number(each.value).value if each.value else value + 1
            self.values[each.name], self.lines[each.name] = constant(value), self.line
            if group:
                self.groups[group].append(each.name)

    # Types

    def function(self, node: Any) -> Function:
        parameters = {}
        for index, each in enumerate(node.args.params if node.args else ()):
            if not isinstance(each, c_ast.Decl | c_ast.Typename):
                raise self.error("each parameter needs a type that is declared")
            if isinstance(each.type, c_ast.ArrayDecl):  # to C, it is a pointer
                type = _pointer_to(self.text_of(each.type.type))
            else:
                type = self.text_of(each.type)
            if type != "void":
                parameters[each.name or f"arg{index}"] = type
        return Function(self.text_of(node.type), parameters)

    def text_of(self, node: Any, name: str = "") -> str:
        """The text of a type. A struct or an enum that it defines goes by `name`."""
        match node:
            case c_ast.Typename():
                return self.text_of(node.type)
            case c_ast.TypeDecl():
                return " ".join([*node.quals, self.text_of(node.type, name)])
            case c_ast.IdentifierType():
                words = _REDUNDANT_WORDS.sub("", " ".join(node.names))
                return {"unsigned": "unsigned int", "signed": "int"}.get(words, words)
            case c_ast.PtrDecl(type=c_ast.FuncDecl()):
                return self.text_of(node.type).replace(" (", " (*)(", 1)
            case c_ast.PtrDecl():
                return _pointer_to(self.text_of(node.type, f"{name}.0"))
            case c_ast.FuncDecl():
                function = self.function(node)
                return f"{function.result} ({', '.join(function.parameters.values()) or 'void'})"
            case c_ast.ArrayDecl() if node.dim:
                element, bracket, lengths = self.text_of(node.type, f"{name}.0").partition(" [")
                return f"{element} [{self.number(node.dim).value}]{bracket.strip()}{lengths}"
            case c_ast.Enum():
                if node.values:
                    self.enum(node, name)
                return "int"
            case c_ast.Struct() | c_ast.Union():
                return self.struct(node, name)
        raise self.error("an array needs a length")

    def struct(self, node: Any, name: str) -> str:
        is_union = isinstance(node, c_ast.Union)
        tag = f"{'union' if is_union else 'struct'} {node.name}"
        if node.decls is None:
            return tag
        name = name or tag
        members, anonymous = {}, count()
        for each in node.decls:
            if each.bitsize:
                raise self.error(f"{each.name} is a bit field, whose layout C leaves open")
            member = each.name or str(next(anonymous))
            members[member] = self.text_of(each.type, f"{name}.{member}")
        self.define(self.structs, name, Struct(members, is_union))
        if node.name and name != tag:
            self.types[tag] = name
        return name


def _pointer_to(type: str) -> str:
    return f"{type}*" if type.endswith("*") else f"{type} *"
