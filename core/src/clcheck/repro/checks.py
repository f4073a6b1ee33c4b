"""Writes the check of a failure in C."""

from typing import Any

import numpy as np

from clcheck.cl.constants import CL, name_of
from clcheck.cl.recording import WrongCode, WrongPointer, WrongText, WrongValue
from clcheck.cl.registry import ERROR_CODE
from clcheck.repro import literals
from clcheck.repro.arguments import Arguments
from clcheck.repro.statements import Statement
from clcheck.repro.target import Target
from clcheck.repro.variables import Data, NotExportable, variables_in

CATCH_OUTPUT = 'CHECK(freopen("printed.txt", "wb", stdout) ? CL_SUCCESS : CL_OUT_OF_RESOURCES);'


def check_of(target: Target, last: Statement, arguments: Arguments) -> str:
    """The C that follows the last call, prints what it found, and returns the exit code."""
    match target.demand:
        case WrongValue() as demand:
            return _value_check(target, demand, arguments)
        case WrongCode() as demand:
            return _code_check(demand, last)
        case WrongPointer() as demand:
            return _pointer_check(demand, last)
        case WrongText() as demand:
            return _text_check(demand)
    return 'puts("expected no crash or hang, and there was none");\nreturn 0;'


def _code_check(demand: WrongCode, last: Statement) -> str:
    names = [name_of(code, ERROR_CODE) for code in demand.accepted]
    condition = " || ".join(f"error == {name}" for name in names)
    lines = [f'printf("{last.call.function}: expected {" or ".join(names)}, got %d\\n", error);']
    if last.result and demand.got in demand.accepted:
        lines.append(f'printf("and %s\\n", {last.result} ? "an object" : "NULL");')
        condition = f"({last.result} ? error == CL_SUCCESS : error != CL_SUCCESS)"
    if last.call.function == "clBuildProgram" and demand.got != CL.SUCCESS:
        lines.append(f"print_log({last.arguments[0]});")
    return "\n".join([*lines, f"return {condition} ? 0 : 1;"])


def _pointer_check(demand: WrongPointer, last: Statement) -> str:
    if not (made := last.result or next(iter(last.makes), None)):
        raise NotExportable(f"{demand.function} is not known to give a pointer")
    right, what = int(demand.is_null), "a pointer" if last.result else "an event"
    report = f'printf("whether it gives {what}: expected {right}, got %d\\n", got);'
    return f"int got = {made} != NULL;\n{report}\nreturn got != {right};"


def _text_check(demand: WrongText) -> str:
    text, is_right = demand.got, False
    # What was printed twice has the right text in it too.
    if demand.expected is not None and demand.expected not in demand.got:
        text, is_right = demand.expected, True
    if len(text) > literals.LONGEST_STRING // 2:
        raise NotExportable("the text that was checked is too long")
    wanted = literals.string(f"{'' if is_right else 'anything but '}{repr(text)[1:]}".encode())
    return (
        f"int got = was_printed({literals.string(text)}, {len(text)});\n"
        f'fprintf(stderr, "\\nexpected %s, which is %s\\n", {wanted}, got ? "there" : "missing");\n'
        f"return {'!' * is_right}got;"
    )


def _value_check(target: Target, demand: WrongValue, arguments: Arguments) -> str:
    lines, is_float = [_fetched("got", target, arguments)], target.dtype.kind == "f"
    if (premise := target.premise) and premise.got is not None:
        lines.append(_fetched("given", premise, arguments))
        lines.append(f"REQUIRE(given == {literals.number(premise.got)});")
    wanted, condition = _condition(demand, arguments, is_float)
    cast, format = {"f": ("double", ".17g"), "i": ("long long", "lld")}.get(
        target.dtype.kind, ("unsigned long long", "llu")
    )
    report = f'printf("expected {wanted}, got %{format}\\n", ({cast})got);'
    return "\n".join([*lines, report, f"return {condition} ? 0 : 1;"])


def _fetched(name: str, target: Target, arguments: Arguments) -> str:
    """The declaration of a variable that has the value."""
    place, dtype = arguments.place_of(target.address), target.dtype
    if not place:
        raise NotExportable("the value that was checked lies in no memory of the program")
    type, variable = literals.type_name(dtype), variables_in(place)[0]
    index, rest = divmod(int(place.partition(" + ")[2] or 0), dtype.itemsize)
    own = f"{name}_bits" if dtype == np.float16 else name
    fetch = f"{type} {own};\nmemcpy(&{own}, {place}, sizeof {own});"
    if isinstance(variable, Data) and variable.values.dtype == dtype and not rest:
        fetch = f"{type} {own} = {variable}[{index}];"
    return fetch if own == name else f"{fetch}\ndouble {name} = from_half({own});"


def _condition(demand: WrongValue, arguments: Arguments, is_float: bool) -> tuple[str, str]:
    """In words, and in C."""
    convert: Any = float if is_float else int
    if demand.low is None:
        wrong = literals.number(convert(demand.got.flat[demand.place]))
        return f"anything but {wrong}", "!isnan(got)" if wrong == "NAN" else f"got != {wrong}"
    least, most = convert(demand.low), convert(demand.high)
    if not is_float and (symbol := arguments.handles.get(least) or arguments.place_of(least)):
        return symbol, f"got == (size_t)({symbol})"
    low, high = literals.number(least), literals.number(most)
    if low == "NAN":
        return "NaN", "isnan(got)"
    if least == most == 0 and demand.has_signed_zero and is_float:
        return low, f"got == 0 && {'!' * (low[0] != '-')}signbit(got)"
    if least == most:
        return str(least), f"got == {low}"
    if not is_float and most >= np.iinfo(np.int64).max:
        return f"at least {least}", f"got >= {low}"
    return f"{least} to {most}", f"{low} <= got && got <= {high}"
