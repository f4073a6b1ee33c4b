"""Reads cl.xml, or a fragment in its format. Without its markup, a declaration there is C."""

import re
from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import attrs

from clcheck.cl.declarations.c_header import read_c
from clcheck.cl.declarations.groups import groups_under
from clcheck.cl.registry import Feature, Registry, parse_revision

# The types of other APIs that are no opaque structs.
_FOREIGN = {
    "HANDLE": "void *",
    **dict.fromkeys(("UINT", "D3DFORMAT", "DXGI_FORMAT", "VASurfaceID"), "unsigned int"),
}
_TYPEDEF = re.compile(r"typedef .*?(\w+) *;")
_ALIGNMENT = re.compile(r"__attribute__\(\(aligned\(\d\)\)\)")  # natural, on 64-bit hosts


def read_xml(source: str, origin: str, base: Registry) -> Registry:
    """What a `<registry>` declares.

    :param source: the XML.
    :param origin: its name in messages.
    :param base: what it may use without declaring it.
    """
    try:
        root = ElementTree.fromstring(source.lstrip())
    except ElementTree.ParseError as problem:
        raise ValueError(f"{origin}: {problem}") from None
    if root.tag != "registry":
        raise ValueError(f"{origin}: expected <registry>, got <{root.tag}>")
    lines = [
        *map(_type, root.iterfind("types/type")),
        *(_constant(each, origin) for each in root.iterfind("enums/enum")),
        *(_command(each, origin) for each in root.iterfind("commands/command")),
    ]
    # Unlike C, the registry may use a type before it defines it.
    defined = [found[1] for line in lines if (found := _TYPEDEF.fullmatch(line))]
    declared = _read_lines(lines, origin, Registry(types=dict.fromkeys(defined, "int")) | base)
    for enum in root.iterfind("enums/enum"):
        if enum.get("name") not in declared.constants:
            raise ValueError(f"{origin}: the value of {enum.get('name')} is no number")
    known = base | declared
    return attrs.evolve(
        declared,
        groups=_groups(root, known),
        versions=_features(root, "feature", known, origin),
        extensions=_features(root, "extensions/extension", known, origin),
    )


def _read_lines(lines: list[str], origin: str, base: Registry) -> Registry:
    """An error quotes the declaration, since its line is none of the XML."""
    try:
        return read_c("\n".join(lines), "", base)
    except ValueError as problem:
        found = re.match(r":(\d+)(?::\d+)?: (.*)", str(problem))
        said = f"in `{lines[int(found[1]) - 1]}`: {found[2]}" if found else str(problem).strip(": ")
        raise ValueError(f"{origin}: {said}") from None


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).replace("\\", " ").split())


def _type(type: Element) -> str:
    name, category = type.get("name", ""), type.get("category")
    if category == "struct":
        members = " ".join(f"{_text(member)};" for member in type.iterfind("member"))
        return f"typedef struct {{ {members} }} {name};"
    if category == "include":
        is_a_header = _text(type).startswith("#")
        return "" if is_a_header else f"typedef {_FOREIGN.get(name, f'struct {name}')} {name};"
    return _ALIGNMENT.sub("", _text(type))


def _constant(enum: Element, origin: str) -> str:
    value = f"1ULL << {enum.get('bitpos')}" if "bitpos" in enum.attrib else enum.get("value")
    if not value or not enum.get("name"):
        raise ValueError(
            f"{origin}: an <enum> needs a name, and a value or a bitpos: {enum.attrib}"
        )
    return f"#define {enum.get('name')} {value}"


def _command(command: Element, origin: str) -> str:
    proto = command.find("proto")
    if proto is None:
        raise ValueError(f"{origin}: a <command> needs a <proto>")
    return f"{_text(proto)}({', '.join(map(_text, command.iterfind('param')))});"


def _names(parent: Element, path: str) -> list[str]:
    return [each.get("name", "") for each in parent.iterfind(path)]


def _groups(root: Element, known: Registry) -> dict[str, tuple[str, ...]]:
    """The core's names come first. A block with a `start` is a range of numbers, not a group."""
    headed = [(each.get("comment", ""), each) for each in root.iter("require")]
    for block in root.iterfind("enums"):
        name = block.get("name", "")
        if "start" not in block.attrib or name.startswith("ErrorCodes"):
            headed.append((name, block))
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for heading, block in headed:
        for group in groups_under(heading, known.types):
            groups[group] += _names(block, "enum")
    return {group: tuple(dict.fromkeys(names)) for group, names in groups.items() if names}


def _features(root: Element, path: str, known: Registry, origin: str) -> dict[str, Feature]:
    features = {}
    for each in root.iterfind(path):
        name = each.get("name", "")
        members = [*_names(each, "require/command"), *_names(each, "require/enum")]
        for member in members:
            if member not in known.functions and member not in known.constants:
                raise ValueError(f"{origin}: {name} requires {member}, which nothing declares")
        major, minor, *patch = parse_revision(each.get("revision") or each.get("number") or "0.0")
        is_provisional = each.get("experimental") == "true"
        features[name] = Feature((major, minor, sum(patch)), tuple(members), is_provisional)
    return features
