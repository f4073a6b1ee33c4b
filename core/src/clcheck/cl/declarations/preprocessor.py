"""As much of C's preprocessor as an extension's header needs. Lines keep their numbers."""

import re

import attrs

_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:[^\n]*\\\n)*[^\n]*", re.MULTILINE)
_OBJECT_MACRO = re.compile(r"\s*#\s*define\s+(\w+)(?![\w(])(.*)", re.DOTALL)
_ONLY_FOR_CPP = re.compile(r"^#\s*if(def|\s+defined)[ (]+__cplusplus.*?^#\s*endif", re.M | re.S)
_ATTRIBUTE = re.compile(r"\b__(attribute__|declspec)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_DECORATION = re.compile(
    r"\b(CL_API_ENTRY|CL_API_CALL|CL_CALLBACK|CL_(API|EXT)_(PRE|SUF)FIX__\w+|__CL_ANON_STRUCT__)\b"
)
_PACKING = re.compile(r"#\s*pragma\s+pack\b|__attribute__\s*\(\(\s*_*(packed|aligned)")


@attrs.frozen
class Macro:
    """A `#define` without parameters, and the last comment that stood on its own above it."""

    name: str
    text: str
    line: int
    heading: str


def preprocess(source: str, origin: str) -> tuple[str, list[Macro]]:
    """The declarations without comments, directives and decorations; and the macros.

    `#include` is not followed, and every branch of an `#if` is read.

    :param source: C text.
    :param origin: its name in messages.
    """
    headings: dict[int, str] = {}
    macros: list[Macro] = []

    def line_of(found: re.Match[str]) -> int:
        return found.string.count("\n", 0, found.start()) + 1

    def drop_comment(found: re.Match[str]) -> str:
        if found[0].startswith('"'):
            return found[0]
        before = source[source.rfind("\n", 0, found.start()) + 1 : found.start()]
        if not before.strip():
            headings[line_of(found)] = found[0].strip("/* \n")
        return _blank(found)

    def drop_directive(found: re.Match[str]) -> str:
        if macro := _OBJECT_MACRO.fullmatch(found[0].replace("\\\n", " ")):
            line = line_of(found)
            heading = headings.get(max((n for n in headings if n <= line), default=0), "")
            macros.append(Macro(macro[1], macro[2].strip(), line, heading))
        return _blank(found)

    text = _ONLY_FOR_CPP.sub(_blank, _COMMENT_OR_STRING.sub(drop_comment, source))
    if packing := _PACKING.search(text):
        raise ValueError(f"{origin}:{line_of(packing)}: only C's natural layout is supported")
    text = _DIRECTIVE.sub(drop_directive, _DECORATION.sub(_blank, _ATTRIBUTE.sub(_blank, text)))
    empty = {macro.name for macro in macros if not macro.text}  # such as the vendor's ACME_API
    text = re.sub(r"\w+", lambda word: "" if word[0] in empty else word[0], text)
    return text, [macro for macro in macros if macro.text]


def _blank(found: re.Match[str]) -> str:
    return " " + "\n" * found[0].count("\n")
