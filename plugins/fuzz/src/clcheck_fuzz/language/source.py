"""Writes a tree as OpenCL C."""

import re
from collections.abc import Iterator

from clcheck.kit.types import Type, pragmas

from . import tree
from .interpreter import MULTIPLIER, OUTPUT, weights
from .operators import OPERATORS
from .scopes import variables_of
from .types import AnyType, ArrayOf, PointerTo, Record, parts

KERNEL = "test"

_SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL", "float": "f", "double": ""}
_QUALIFIERS = {"input": "global const ", "generic": "/* generic */ "}
_HALVES = {
    tuple(range(width)[part]): (width, name)
    for width in (4, 8, 16)
    for name, part in {
        "lo": slice(width // 2),
        "even": slice(0, None, 2),
        "odd": slice(1, None, 2),
        "hi": slice(width // 2, None),
    }.items()
}
_SUB_GROUPS = "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif"


def declarator(type: AnyType, name: str, qualifier: str = "") -> str:
    """A declaration without its semicolon. The qualifier is the object's own, such as volatile."""
    match type:
        case ArrayOf(element, length):
            return declarator(element, f"{name}[{length}]", qualifier)
        case PointerTo(target, space):
            return _QUALIFIERS.get(space, f"{space} ") + declarator(target, f"*{qualifier}{name}")
    return f"{qualifier}{type.name} {name}"


def _declared(variable: tree.Variable, *, as_parameter: bool = False) -> str:
    qualifier = "restrict " * (variable.is_restrict and as_parameter)
    return declarator(variable.type, variable.name, "volatile " * variable.is_volatile + qualifier)


def _number(type: Type, value: int | float) -> str:
    suffix = _SUFFIXES.get(type.element)
    if suffix is None:
        return f"(({type.element}){value})"
    if type.is_float:
        text = re.sub(r"\.?0*p", "p", float(value).hex()) + suffix
    elif value == type.range[0] < 0:  # its negation is no number of the type
        return f"({value + 1}{suffix} - 1)"
    else:
        text = f"{value:#x}{suffix}" if value > 0xFFFF else f"{value}{suffix}"
    return f"({text})" if text.startswith("-") else text


def _lanes(lanes: tuple[int, ...], width: int) -> str:
    if _HALVES.get(lanes, (0,))[0] == width:
        return f".{_HALVES[lanes][1]}"
    if width <= 4 and len(lanes) <= 4:
        return "." + "".join("xyzw"[lane] for lane in lanes)
    return ".s" + "".join(f"{lane:x}" for lane in lanes)


def text(node: tree.Node) -> str:
    """An expression or a place, in a form that can be any operator's operand."""
    match node:
        case tree.Load(_, place):
            return text(place)
        case tree.Name(variable=variable):
            return variable.name
        case tree.Literal(type, values):
            numbers = ", ".join(_number(type, value) for value in values)
            return numbers if type.width == 1 else f"(({type})({numbers}))"
        case tree.Operation(type, name, operands) if name in OPERATORS:
            written = OPERATORS[name].template.format(*map(text, operands), type=type)
            is_promoted = OPERATORS[name].promotes and type.width == 1 and type.bits < 32
            return f"(({type}){written})" if is_promoted else written
        case tree.Operation(_, name, operands):
            return f"((uint){name}({text(operands[0])}))" if operands else name
        case tree.Conversion(type, operand, saturates, rounding):
            if type.width == 1 and not (saturates or rounding):
                return f"(({type}){text(operand)})"
            return f"convert_{type}{'_sat' * saturates}{rounding}({_bare(operand)})"
        case tree.Swizzle(_, operand, lanes):
            return text(operand) + _lanes(lanes, operand.type.width)
        case tree.Composite(Type() as type, members):
            return f"(({type})({', '.join(map(_bare, members))}))"
        case tree.Composite(type):
            return f"(({type.name}){_initializer(node)})"
        case tree.Address(_, place):
            return f"(&{text(place)})"
        case tree.Element(array=array, index=index):
            return f"{text(array)}[{_bare(index)}]"
        case tree.Member(record=record, number=number):
            return f"{text(record)}.m{number}"
        case tree.Pointee(pointer=pointer, index=index):
            is_one = pointer.type.extent == 1
            return f"(*{text(pointer)})" if is_one else f"{text(pointer)}[{_bare(index)}]"
    raise TypeError(f"{node} is no expression")


def _bare(node: tree.Expression) -> str:
    """Without the outer parentheses, where it stands alone."""
    written = text(node)
    is_enclosed = written.startswith("(") and not isinstance(node, tree.Load | tree.Swizzle)
    return written[1:-1] if is_enclosed else written


def _initializer(node: tree.Expression) -> str:
    if isinstance(node, tree.Composite) and not isinstance(node.type, Type):
        return "{" + ", ".join(map(_initializer, node.parts)) + "}"
    return _bare(node)


def _observation(value: tree.Expression) -> str:
    type = value.type
    if type.width == 1 and type.bits < 64 and not type.is_float:
        return f"OUT({_bare(value)});"
    held, first = type, _bare(value)
    if type.is_float:  # adding 0 hides the sign of a zero, which fmin and fmax leave open
        held, first = type.unsigned, f"as_{type.unsigned}({text(value)} + {_number(type, 0)})"
    suffix = "UL" if type.bits == 64 else "u"
    lanes = (f"{weight}{suffix} * t.s{n:x}" for n, weight in enumerate(weights(type)))
    total = " + ".join(lanes) if type.width > 1 else "t"
    if type.bits < 64:
        return f"{{ {held} t = {first}; OUT({total}); }}"
    held_first = (
        f"{held} t = {first}; ulong w = {total}" if type.width > 1 else f"ulong w = {first}"
    )
    return f"{{ {held_first}; OUT(w); OUT(w >> 32); }}"


def _atomic(node: tree.Atomic) -> str:
    call = f"atomic_{node.operator}(&{text(node.place)}, {{}});"
    if not node.by_sub_group:
        return call.format(_bare(node.value))
    reduced = f"{node.value.type} t = sub_group_reduce_{node.operator}({_bare(node.value)});"
    return f"{{ {reduced} if (get_sub_group_local_id() == 0) {call.format('t')} }}"


class Source:
    """`text` is the program. `buffers` are the kernel's parameters after the output."""

    def __init__(self, program: tree.Program) -> None:
        self._program = program
        # The arrays outside private memory that each function needs, and whether it has output.
        self._implied: dict[str, tuple[list[tree.Variable], bool]] = {}
        lines = [line for function in program.functions for line in self._function(function)]
        variables = variables_of(program)
        self.buffers = [each for each in variables if each.space in ("input", "global")]
        lines += self._kernel([each for each in variables if each.space == "local"])
        code = "\n".join([*map(_table, (v for v in variables if v.space == "constant")), *lines])
        used = {getattr(node, "type", None): None for node in tree.walk(program)}
        used |= dict.fromkeys(each.type for each in variables)
        used |= dict.fromkeys(function.returns for function in program.functions)
        types = list({part: None for each in used if each for part in parts(each)})
        self.text = "\n".join([*self._prelude(code, types), code]) + "\n"

    def _prelude(self, code: str, types: list[AnyType]) -> Iterator[str]:
        numbers = [each for each in types if isinstance(each, Type)]
        yield from pragmas(numbers).splitlines()
        if any(each.is_float for each in numbers):
            yield "#pragma OPENCL FP_CONTRACT OFF"
        if "sub_group" in code:
            yield _SUB_GROUPS
        axes = range(len(self._program.local_size))
        item = f"get_local_id({axes[-1]})"
        for axis in reversed(axes[:-1]):
            item = f"get_local_id({axis}) + get_local_size({axis}) * ({item})"
        size = " * ".join(f"get_local_size({axis})" for axis in axes)
        slot = "get_global_id(0)" if len(axes) == 1 else "GROUP * SIZE + LID"
        macros = {
            "OUT": f"(x) {OUTPUT}[{slot}] = {OUTPUT}[{slot}] * {MULTIPLIER} + (uint)(x)",
            "LID": f" ((uint)({item}))",
            "SIZE": f" ((uint)({size}))",
            "GROUP": " ((uint)get_group_id(0))",
        }
        for name, definition in macros.items():
            if name in code:
                code += definition
                yield f"#define {name}{definition}"
        for record in types:
            if isinstance(record, Record):
                members = " ".join(
                    declarator(field.type, f"m{number}", "volatile " * field.is_volatile) + ";"
                    for number, field in enumerate(record.fields)
                )
                keyword = "union" if record.is_union else "struct"
                yield f"typedef {keyword} {{ {members} }} {record.name};"

    def _function(self, function: tree.Function) -> Iterator[str]:
        arrays = [v for v in variables_of(function) if v.space not in ("private", "constant")]
        has_output = False
        for node in tree.walk(function):
            has_output |= isinstance(node, tree.Observe)
            if isinstance(node, tree.Call):
                arrays += self._implied[node.function][0]
                has_output |= self._implied[node.function][1]
        arrays = list(dict.fromkeys(arrays))
        self._implied[function.name] = arrays, has_output
        parameters = [f"global uint *{OUTPUT}"] * has_output + [_array(each) for each in arrays]
        parameters += [_declared(each, as_parameter=True) for each in function.parameters]
        yield f"{declarator(function.returns, function.name)}({', '.join(parameters) or 'void'}) {{"
        yield from self._block(function.body)
        yield "}"

    def _kernel(self, local_arrays: list[tree.Variable]) -> Iterator[str]:
        output = f"global uint *{'restrict ' * self._program.restricts_output}{OUTPUT}"
        yield f"kernel void {KERNEL}({', '.join([output, *map(_array, self.buffers)])}) {{"
        yield from (f"  local {_declared(each)};" for each in local_arrays)
        for each in self.buffers:
            if each.space == "global" and self._program.groups > 1:
                assert isinstance(each.type, ArrayOf)
                yield f"  {each.name} += GROUP * {each.type.length};"
        yield from self._block(self._program.body)
        yield "}"

    def _block(self, block: tree.Block) -> list[str]:
        return [f"  {line}" for statement in block for line in self._statement(statement)]

    def _statement(self, node: tree.Statement) -> list[str]:
        match node:
            case tree.Declare(variable, value):
                return [f"{_declared(variable)} = {_initializer(value)};"]
            case tree.Assign(place, value, operator, lanes):
                target = text(place) + (_lanes(lanes, place.type.width) if lanes else "")
                return [f"{target} {operator}= {_bare(value)};"]
            case tree.Observe(value):
                return [_observation(value)]
            case tree.If(condition, then, otherwise):
                rest = ["} else {", *self._block(otherwise)] if otherwise else []
                return [f"if ({_bare(condition)}) {{", *self._block(then), *rest, "}"]
            case tree.Loop(counter, count, body, is_do):
                i = counter.name
                start = f"int {i} = 0, {i}_end = {_bare(count)};"
                if is_do:
                    return [
                        f"{{ {start} do {{",
                        *self._block(body),
                        f"}} while (++{i} < {i}_end); }}",
                    ]
                return [f"for ({start} {i} < {i}_end; {i}++) {{", *self._block(body), "}"]
            case tree.Switch(selector, arms):
                return [f"switch ({_bare(selector)}) {{", *self._block(arms), "}"]
            case tree.Arm(label, body):
                heading, lines = (
                    "default:" if label is None else f"case {label}:",
                    self._block(body),
                )
                if len(lines) <= 2:
                    return [" ".join([heading, "{", *map(str.strip, lines), "}"])]
                return [f"{heading} {{", *lines, "}"]
            case tree.Jump(keyword, value):
                return [f"{keyword} {_bare(value)};" if value else f"{keyword};"]
            case tree.Call(variable, function, arguments):
                arrays, has_output = self._implied[function]
                given = [OUTPUT] * has_output + [each.name for each in arrays]
                given += map(_bare, arguments)
                return [f"{_declared(variable)} = {function}({', '.join(given)});"]
            case tree.Barrier(fences):
                return [f"barrier({' | '.join(f'CLK_{s.upper()}_MEM_FENCE' for s in fences)});"]
            case tree.Atomic():
                return [_atomic(node)]
        raise TypeError(f"{node} is no statement")


def _array(variable: tree.Variable) -> str:
    """A shared array or the input, as a parameter."""
    assert isinstance(variable.type, ArrayOf)
    pointer = PointerTo(variable.type.element, variable.space)
    written = declarator(pointer, variable.name, "restrict " * variable.is_restrict)
    return "volatile " * variable.is_volatile + written


def _table(variable: tree.Variable) -> str:
    assert isinstance(variable.type, ArrayOf) and isinstance(variable.type.element, Type)
    numbers = ", ".join(_number(variable.type.element, each) for each in variable.contents)
    return f"constant {_declared(variable)} = {{{numbers}}};"
