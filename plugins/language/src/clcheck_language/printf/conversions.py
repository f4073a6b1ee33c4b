"""Each conversion with its flags, widths, precisions, lengths and vector forms, and mixtures."""

from itertools import combinations, cycle, islice, product, starmap

from clcheck import Family, Requirement, Rig, c_version, expect
from clcheck.kit.types import TYPES, WIDTHS, Type
from clcheck_language.printf.calls import Argument, Call, Printer, can_make, format_of

_INTEGER_LETTERS, _FLOAT_LETTERS = "diouxX", "fFeEgGaA"
# The length modifier of each type: for a scalar, and for a vector.
_LENGTHS = {
    "char": ("hh", "hh"),
    "short": ("h", "h"),
    "long": ("l", "l"),
    "int": ("", "hl"),
    "double": ("", "l"),
    "float": ("", "hl"),
    "half": ("", "h"),
    "size_t": ("z", None),
    "ptrdiff_t": ("t", None),
}
_VECTOR_ELEMENTS = [name for name, (_, length) in _LENGTHS.items() if length]
# What stands between the % and the length. int and float get all, and the other types a few.
_FEW_FORMS = ["", "+024", "#.12"]
_FORMS = [
    *("", "1", "14", "-14", "014", "-014", "+", " ", "+ ", "+014", " 014"),
    *(".", ".0", ".1", ".3", ".12", ".20", "014.3", "-+14.3", "#", "#.0", "#014", "0+-#14.3"),
]
_VECTOR_FORMS = ["", "+9.2", "", "09", "-9"]
# Programs are small: some compilers take minutes over one that prints 800 components.
_SHARE_SCALARS = ["char", "short", "long", "double"]
_FIRSTS_TOGETHER = 3
_TIMEOUT = 180
# One argument of each size and alignment that a driver has to pack.
_MIXED = {
    "character": ("%c", "char"),
    "string": ("%s", None),
    "int": ("%d", "int"),
    "long": ("%ld", "long"),
    "float": ("%.2f", "float"),
    "double": ("%.2f", "double"),
    "char3": ("%v3hhd", "char3"),
    "short3": ("%v3hd", "short3"),
    "float2": ("%.2v2hlf", "float2"),
    "float3": ("%.2v3hlf", "float3"),
    "int8": ("%v8hld", "int8"),
    "long3": ("%v3ld", "long3"),
}
_LONG_MIXTURE = ["character", "float", "int", "string", "float2", "short3", "char3"] * 3


def _type(name: str) -> Type:
    """size_t and ptrdiff_t are widened once the device is known."""
    return TYPES.get(name, TYPES["int"])


def _needs(name: str) -> list[Requirement]:
    return list(TYPES[name].needs) if name in TYPES else [c_version("3.1")]


def _letters(name: str) -> str:
    return _FLOAT_LETTERS if _type(name).is_float else _INTEGER_LETTERS


def _is_defined(form: str, letter: str) -> bool:
    return not ("#" in form and letter in "diu")


def _telling(form: str, letter: str) -> str:
    """Without a flag that has no effect: whether a driver ignores it, int shows for all types."""
    return form.replace("+", "") if letter in "ouxX" else form


def _call(form: str, name: str, letter: str, width: int = 1) -> Call:
    type = _type(name).unsigned if letter in "ouxX" else _type(name)
    size = f"v{width}{_LENGTHS[name][1]}" if width > 1 else _LENGTHS[name][0]
    return (Argument(f"%{form}{size}{letter}", type.vector(width)),)


def _scalar_calls(name: str, letter: str) -> list[Call]:
    forms = _FORMS if name in ("int", "float") else [_telling(form, letter) for form in _FEW_FORMS]
    return [_call(form, name, letter) for form in forms if _is_defined(form, letter)]


def _vector_calls(name: str, width: int) -> list[Call]:
    """Each conversion with one of the forms; over the five widths it gets them all."""
    forms = islice(cycle(_VECTOR_FORMS), WIDTHS.index(width), None)
    return [
        _call(_telling(form, letter), name, letter, width)
        for letter, form in zip(_letters(name), forms, strict=False)
    ]


def _flag_calls(name: str, letter: str) -> list[Call]:
    flags = ["".join(some) for count in range(6) for some in combinations("-+ #0", count)]
    forms = map("".join, product(flags, ["", "16.2"]))
    return [_call(form, name, letter) for form in forms if _is_defined(form, letter)]


def _mixture(*names: str) -> Call:
    rows = (_MIXED[name] for name in names)
    return tuple(Argument(format, TYPES[type] if type else None) for format, type in rows)


def _pair(first: str, second: str) -> Call:
    """The int at the end shows whether the second argument took the room that it should."""
    return _mixture(first, second, "int")


def _has_a_vector(call: Call) -> bool:
    return any(each.type and each.type.width > 1 for each in call)


def _scalar_program(name: str) -> list[Call]:
    names = _SHARE_SCALARS if name in _SHARE_SCALARS else [name]
    return [call for n in names for letter in _letters(n) for call in _scalar_calls(n, letter)]


def _mixed_program(first: str) -> list[Call]:
    start = list(_MIXED).index(first) // _FIRSTS_TOGETHER * _FIRSTS_TOGETHER
    return list(starmap(_pair, product(list(_MIXED)[start : start + _FIRSTS_TOGETHER], _MIXED)))


def _check_forms(printer: Printer, calls: list[Call]) -> None:
    """Check one conversion in many forms, of which the first is the plain one.

    The symptoms are the classes of value that are wrong even there, and the forms in which other
    classes are wrong.
    """
    mistakes = {format_of(call): printer.mistakes(call) for call in calls}
    plain = format_of(calls[0])
    wrong = {name: f"{plain}: {message}" for name, message in mistakes[plain].items()}
    for format, messages in mistakes.items():
        if others := [messages[name] for name in messages if name not in mistakes[plain]]:
            wrong[format] = f"{format}: {others[0]}"
    expect(not wrong, "\n".join(wrong.values()), symptoms=list(wrong))


def _check_calls(printer: Printer, calls: list[Call]) -> None:
    """The symptoms are the conversions that are wrong."""
    found = {format_of(call): printer.mistakes(call) for call in calls}
    wrong = {format: next(iter(found[format].values())) for format in found if found[format]}
    message = "\n".join(f"{format}: {message}" for format, message in wrong.items())
    expect(not wrong, message, symptoms=list(wrong))


def add_cases(family: Family) -> None:
    """Add them to the family."""
    for name in _LENGTHS:
        _add_cases_of_type(family, name)

    @family.case("mixed.many")
    def takes_many_arguments(rig: Rig) -> None:
        """One call converts 21 arguments of different types."""
        call = _mixture(*_LONG_MIXTURE)
        mistakes = Printer(rig, [call]).mistakes(call)
        message = "\n".join(f"{name}: {message}" for name, message in mistakes.items())
        expect(not mistakes, message, symptoms=["wrong text"])

    # Apart, since a vector that kills the context would hide what the scalars do.
    @family.case("mixed.{kind}", kind=["scalars", "vectors"], group="mixed", timeout=_TIMEOUT)
    def finds_each_argument(rig: Rig, kind: str) -> None:
        """Each conversion takes the next argument, whatever the sizes of those before it."""
        for first in _MIXED:
            pairs = (_pair(first, second) for second in _MIXED)
            calls = [call for call in pairs if _has_a_vector(call) == (kind == "vectors")]
            if calls := [call for call in calls if can_make(call, rig.device)]:
                with rig.subcase(first):
                    _check_calls(Printer(rig, _mixed_program(first)), calls)

    letters = {"int": "dux", "float": "fega"}  # the others differ in their digits alone

    @family.case("flags.{name}", name=letters, level="full", timeout=_TIMEOUT)
    def combines_flags(rig: Rig, name: str) -> None:
        """Every set of flags works with and without a field width and a precision."""
        for letter in letters[name]:
            with rig.subcase(letter):
                calls = _flag_calls(name, letter)
                _check_forms(Printer(rig, calls), calls)


def _add_cases_of_type(family: Family, name: str) -> None:
    needs = _needs(name)

    @family.case(f"scalar.{name}", needs=needs, group="scalar", timeout=_TIMEOUT)
    def converts_a_scalar(rig: Rig) -> None:
        """Each conversion follows C99, with its flags, field width, precision and length."""
        printer = Printer(rig, _scalar_program(name))
        for letter in _letters(name):
            with rig.subcase(letter):
                _check_forms(printer, _scalar_calls(name, letter))

    if name not in _VECTOR_ELEMENTS:
        return

    @family.case(f"vector.{name}", needs=needs, timeout=_TIMEOUT)
    def converts_a_vector(rig: Rig) -> None:
        """Each component is converted as a scalar is, and commas stand between them."""
        printer = Printer(
            rig, [call for width in WIDTHS[1:] for call in _vector_calls(name, width)]
        )
        for width in WIDTHS[1:]:
            with rig.subcase(f"width {width}"):
                _check_calls(printer, _vector_calls(name, width))
