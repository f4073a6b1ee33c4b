"""Random arithmetic. Each guard against undefined behaviour is part of the tree, so that the
reducer can take out those that the values do not need."""

from collections.abc import Callable

from clcheck.kit.numerics import Rounding
from clcheck.kit.types import TYPES, Type

from ..language import tree
from ..language.operators import BUILT_INS, COMPARISONS
from ..language.tree import Expression, Operation, apply, converted, literal
from ..language.types import INT, truth_type, widened
from .draw import Draw

_Form = Callable[[Type, int], Expression]

_OF_ONE_TYPE = (
    "add_sat", "sub_sat", "mad_sat", "hadd", "rhadd", "mul_hi", "min", "max", "clz", "popcount",
    "rotate", "bitselect",
)  # fmt: skip
_OF_FLOATS = ("fabs", "floor", "ceil", "trunc", "rint", "round", "fmin", "fmax")
_ROUNDINGS = ("", *(mode.value for mode in Rounding))
_NARROWER = {
    "short": "char", "ushort": "uchar", "int": "short", "uint": "ushort",
    "long": "int", "ulong": "uint",
}  # fmt: skip


class Numbers:
    """Makes expressions of scalar and vector types. `leaf` reads a number of any type."""

    def __init__(self, draw: Draw, leaf: Callable[[Type], Expression]) -> None:
        self._draw, self._leaf = draw, leaf
        either: list[_Form] = [self._conversion, self._choice]
        either += [self._gathered, self._swizzled] * draw.has("vectors")
        self._integer_forms = [*either, self._bitwise, self._bitwise, self._shift, self._division]
        self._integer_forms += [self._arithmetic] * 3 + [self._truth, self._unary]
        self._integer_forms += [self._built_in, self._built_in, self._special] * (
            2 * draw.has("built_ins")
        )
        self._float_forms = [*either, self._conversion, *[self._float_operation] * 4]

    def make(self, type: Type, depth: int) -> Expression:
        """An expression with at most about this many operations on its longest path."""
        draw = self._draw
        if depth <= 0 or draw.chance(0.12):
            return self.literal(type) if draw.chance(0.2) else self.fitted(self._leaf(type), type)
        return draw.pick(self._float_forms if type.is_float else self._integer_forms)(
            type, depth - 1
        )

    def literal(self, type: Type) -> Expression:
        """A constant."""
        count = type.width if self._draw.chance(0.6) else 1
        return tree.Literal(type, tuple(self._draw.number(type) for _ in range(count)))

    def condition(self, depth: int) -> Expression:
        """A scalar that is true about as often as not."""
        draw = self._draw
        type = draw.pick(draw.numbers).scalar
        if depth > 0 and draw.chance(0.25):
            return apply(draw.pick(("&&", "||")), self.condition(0), self.condition(0))
        if not type.is_float and draw.chance(0.4):
            bit = apply("&", self.make(type, depth), literal(type, draw.pick((1, 2, 3, 4))))
            return Operation(INT, draw.pick(("==", "!=")), (bit, literal(type, 0)))
        operands = self.make(type, depth), self.make(type, 0)
        return Operation(INT, draw.pick(list(COMPARISONS)), operands)

    def fitted(self, value: Expression, type: Type) -> Expression:
        """Any number as one of this type."""
        have = value.type
        if have.width == 1:
            value = converted(value, type.scalar)
            return tree.Composite(type, (value,)) if type.width > 1 else value
        if have.width != type.width:
            value = self._some_lanes(value, type.width)
        return converted(value, type)

    def _some_lanes(self, vector: Expression, count: int) -> Expression:
        draw, every = self._draw, range(vector.type.width)
        if 2 * count == len(every) and draw.chance(0.6):
            lanes = tuple(draw.pick((every[:count], every[count:], every[::2], every[1::2])))
        else:
            lanes = tuple(draw.pick(every) for _ in range(count))
        return tree.Swizzle(widened(vector.type, count), vector, lanes)

    def _several(self, count: int, type: Type, depth: int) -> list[Expression]:
        """One operand is deep and the others are shallow, which keeps lines short."""
        deep = self._draw.between(0, count - 1)
        return [self.make(type, depth if n == deep else depth - 1) for n in range(count)]

    def _allowed(self, *names: str) -> str:
        left = [name for name in names if self._draw.permits(name)]
        return self._draw.pick(left) if left else ""

    # Integers and floats

    def _conversion(self, type: Type, depth: int) -> Expression:
        draw = self._draw
        source = widened(draw.pick([*draw.integers, *draw.floats * 2]), type.width)
        if type.is_float and not source.is_float and source.bits == 64:
            source = widened(INT, type.width)  # a product of such numbers would overflow
        value = self.make(source, depth)
        if not (source.is_float or type.is_float):
            saturates = draw.has("built_ins") and draw.chance(0.5)
            return tree.Conversion(type, value, saturates)
        return tree.Conversion(type, value, not type.is_float, draw.pick(_ROUNDINGS))

    def _choice(self, type: Type, depth: int) -> Expression:
        draw = self._draw
        name = self._allowed("?:", "select") if draw.has("built_ins") else "?:"
        mask = type.signed if type.signed.scalar in draw.integers else None
        if type.width == 1 and (name == "?:" or not mask):
            return apply("?:", *self._several(2, type, depth), self.condition(depth - 1))
        if not mask:
            return self.make(type, depth)
        return apply(name, *self._several(2, type, depth), self.make(mask, depth - 1))

    def _gathered(self, type: Type, depth: int) -> Expression:
        if type.width == 1:
            return self.make(type, depth + 1)
        left, parts = type.width, []
        while left:
            fitting = [width for width in (1, 2, 3, 4, 8) if width <= left and width < type.width]
            width = self._draw.pick(fitting[-3:])
            parts.append(self.make(widened(type, width), depth - 1))
            left -= width
        return tree.Composite(type, tuple(parts))

    def _swizzled(self, type: Type, depth: int) -> Expression:
        source = widened(type, self._draw.pick(self._draw.widths[1:]))
        return self._some_lanes(self.make(source, depth), type.width)

    def _float_operation(self, type: Type, depth: int) -> Expression:
        name = self._draw.pick(("+", "-", "*", "negate", "", "")) or self._allowed(*_OF_FLOATS)
        count = BUILT_INS[name][0] if name in BUILT_INS else 1 if name == "negate" else 2
        return apply(name or "+", *self._several(count, type, depth))

    # Integers

    def _bitwise(self, type: Type, depth: int) -> Expression:
        a, b = self._several(2, type, depth)
        if type.width > 1 and self._draw.chance(0.2):
            b = self.make(type.scalar, 0)
        return apply(self._draw.pick("&|^^"), a, b)

    def _arithmetic(self, type: Type, depth: int) -> Expression:
        name = self._draw.pick("++--*")
        a, b = self._several(2, type, depth)
        is_promoted = type.width == 1 and type.bits < 32
        if is_promoted and type.element == "ushort" and name == "*":  # it would overflow an int
            return apply(name, a, _shifted(b, 1))
        if is_promoted or not type.is_signed:
            return apply(name, a, b)
        if self._draw.chance(0.5):
            unsigned = apply(name, converted(a, type.unsigned), converted(b, type.unsigned))
            return Operation(type, "as", (unsigned,))
        spare = type.bits // 2 if name == "*" else 1
        return apply(name, _shifted(a, spare), _shifted(b, spare))

    def _shift(self, type: Type, depth: int) -> Expression:
        draw = self._draw
        count: Expression = literal(type.scalar, draw.between(0, type.bits - 1))
        if draw.chance(0.4):
            count = self.make(type, depth - 1)  # OpenCL C takes it modulo the width
        return apply(draw.pick(("<<", ">>")), self.make(type, depth), count)

    def _division(self, type: Type, depth: int) -> Expression:
        draw = self._draw
        number = draw.number(type)
        divisor: Expression = literal(type, 7 if number in (0, -1) else number)
        if draw.chance(0.5):
            divisor = apply("|", self.make(type, depth - 1), literal(type, 2))
            divisor = apply("&", divisor, literal(type, -2)) if type.is_signed else divisor
        return apply(draw.pick("/%"), self.make(type, depth), divisor)

    def _unary(self, type: Type, depth: int) -> Expression:
        value = self.make(type, depth)
        if self._draw.chance(0.5):
            return apply("~", value)
        return apply("negate", _shifted(value, 1) if type.is_signed else value)

    def _truth(self, type: Type, depth: int) -> Expression:
        draw = self._draw
        if type.width == 1:
            return converted(self.condition(depth), type)
        floats = [each for each in draw.floats if each.signed in draw.integers]
        compared = widened(draw.pick([type, type, *floats]), type.width)
        name = draw.pick(list(COMPARISONS))
        if draw.has("vector_logic") and draw.chance(0.4):
            name = draw.pick(("&&", "||", "!"))
        operands = self._several(1 if name == "!" else 2, compared, depth)
        return converted(Operation(truth_type(compared), name, tuple(operands)), type)

    def _built_in(self, type: Type, depth: int) -> Expression:
        name = self._allowed(*_OF_ONE_TYPE)
        if not name:
            return self._bitwise(type, depth)
        return apply(name, *self._several(BUILT_INS[name][0], type, depth))

    def _special(self, type: Type, depth: int) -> Expression:
        """The built-ins that have guards, or types of their own."""
        draw, unsigned = self._draw, type.unsigned
        names = ["abs", "abs_diff", "clamp", "mad_hi"]
        names += ["mul24", "mad24"] * (type.bits == 32)
        names += ["upsample"] * (TYPES.get(_NARROWER.get(type.element, "")) in draw.integers)
        names += ["shuffle"] * (type.width not in (1, 3))
        names += ["any", "all"] * (type.width == 1 and draw.has("vectors"))
        match name := self._allowed(*names):
            case "abs" | "abs_diff":
                source = draw.pick((type.signed, unsigned))
                operands = self._several(BUILT_INS[name][0], source, depth)
                return converted(Operation(unsigned, name, tuple(operands)), type)
            case "clamp":
                low, high = sorted(draw.number(type) for _ in range(2))
                return apply(name, self.make(type, depth), literal(type, low), literal(type, high))
            case "mad_hi":
                return converted(apply(name, *self._several(3, unsigned, depth)), type)
            case "mul24" | "mad24":
                spare = 17 if type.is_signed else 8
                operands = self._several(BUILT_INS[name][0], type, depth)
                return apply(name, *(_shifted(each, spare) for each in operands))
            case "upsample":
                half = widened(TYPES[_NARROWER[type.element]], type.width)
                halves = self.make(half, depth), self.make(half.unsigned, depth - 1)
                return Operation(type, name, halves)
            case "shuffle":
                source = widened(type, draw.pick((2, 4, 8, 16)))
                return Operation(type, name, (self.make(source, depth), self.make(unsigned, 0)))
            case "any" | "all":
                vector = self.make(widened(type.signed, draw.pick(draw.widths[1:])), depth)
                return converted(Operation(INT, name, (vector,)), type)
        return self._bitwise(type, depth)


def _shifted(value: Expression, bits: int) -> Expression:
    return apply(">>", value, literal(value.type.scalar, bits))
