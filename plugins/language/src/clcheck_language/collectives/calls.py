"""A call of a collective function, and the calls that work-groups and sub-groups have in common."""

from collections.abc import Iterable, Iterator

import attrs

from clcheck.kit.types import TYPES, Type
from clcheck_language.collectives import inputs, models

INT, UINT, UINT4 = TYPES["int"], TYPES["uint"], TYPES["uint4"]
BASIC_TYPES = tuple(
    TYPES[name] for name in ("int", "uint", "long", "ulong", "half", "float", "double")
)
SMALL_TYPES = tuple(TYPES[name] for name in ("char", "uchar", "short", "ushort"))
FORMS = ("reduce", "scan_inclusive", "scan_exclusive")


@attrs.frozen
class Call:
    """An expression that each active work-item evaluates.

    :param text: OpenCL C over the value `a` and the uint `b`. `same` is the first work-item's `a`,
        which the compiler knows to be uniform.
    :param type: that of `a`.
    :param model: what it should give.
    :param values: makes `a`.
    :param indices: makes `b`.
    :param result: its type, if not that of `a`.
    :param is_predicate: any result but 0 is as good as 1.
    :param cluster: the least sub-group size at which it may be called.
    """

    text: str
    type: Type
    model: models.Model
    values: inputs.Values = inputs.any_bits
    indices: inputs.Indices = inputs.one_lane
    result: Type = attrs.field(default=attrs.Factory(lambda call: call.type, takes_self=True))
    is_predicate: bool = False
    cluster: int = 0

    def __str__(self) -> str:
        return f"{self.text} of {self.type}"


def types_for(operator: str, types: Iterable[Type]) -> list[Type]:
    """Those of the types that the operator takes."""
    if operator.startswith("logical"):
        return [INT]
    return [type for type in types if not (type.is_float and operator in ("and", "or", "xor"))]


def arithmetic(prefix: str, operator: str, types: Iterable[Type]) -> Iterator[Call]:
    """The reduction and both scans."""
    values, is_logical = inputs.OPERANDS[operator], operator.startswith("logical")
    for type in types_for(operator, types):
        for form in FORMS:
            name, model = f"{prefix}_{form}_{operator}", models.arithmetic(form, operator)
            yield Call(f"{name}(a)", type, model, values, is_predicate=is_logical)
            # Compilers turn these into a product with the number of lanes.
            if type == INT and operator in ("add", "xor"):
                yield Call(f"{name}(same)", type, model, inputs.same_term)


def votes(prefix: str) -> Iterator[Call]:
    """`all` and `any`."""
    for name, operator in (("all", "logical_and"), ("any", "logical_or")):
        model = models.arithmetic("reduce", operator)
        yield Call(f"{prefix}_{name}(a)", INT, model, inputs.predicates, is_predicate=True)


def broadcasts(name: str, types: Iterable[Type]) -> Iterator[Call]:
    """A function that gives all lanes the value of one."""
    for type in types:
        yield Call(f"{name}(a, b)", type, models.from_lane(lambda lanes, b: b))
        if type == INT:
            yield Call(f"{name}(a, 0)", type, models.from_lane(lambda lanes, b: 0))
