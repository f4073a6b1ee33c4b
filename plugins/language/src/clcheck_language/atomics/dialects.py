"""The three ways to write an atomic call, and the forms in which each operation is tried."""

from collections.abc import Iterator, Mapping
from itertools import cycle, islice

import attrs

from clcheck import CL, Device, Requirement, predicate
from clcheck.kit.types import Type, newest_c_std
from clcheck_language.atomics import offers
from clcheck_language.atomics.operations import OPERATIONS, Operation

EXCHANGE_EVERY = 5
"""In a form that `is_mixed`, the calls whose number is a multiple of this are exchanges."""

_BASE = ("add", "sub", "inc", "dec", "xchg", "cmpxchg")
_EXTENDED = ("min", "max", "and", "or", "xor")
_MOVES = ("load", "store", "exchange")
_COMPARING = ("compare_exchange_strong", "compare_exchange_weak")
_ARITHMETIC = ("add", "sub", "min", "max")
_INTEGERS = ("int", "uint", "long", "ulong")
_SCOPES = ("work_group", "device", "all_svm_devices", "sub_group")
_ORDERS = ("relaxed", "acquire", "release", "acq_rel", "seq_cst")
_FORBIDDEN = {"load": ("release", "acq_rel"), "store": ("acquire", "acq_rel")}
_ON_FAILURE = {"release": "relaxed", "acq_rel": "acquire"}
_POINTER_SIZED = {True: ("intptr_t", "ptrdiff_t"), False: ("uintptr_t", "size_t")}


@attrs.frozen
class Form:
    """One way to make a call.

    :param label: names it within its address space.
    :param space: "global" or "local".
    :param scope: who may contend for a cell; within a sub-group, nobody does.
    :param order: C11's; without one, the function is not an `_explicit` one.
    :param says_scope: the scope is an argument.
    :param place: the cell: each work-item's `place`, or the `common` one.
    :param operand: each work-item's `a`, or the `same` for all.
    :param is_used: the result is kept.
    :param is_mixed: some calls are exchanges, so that a minimum or an `or` never comes to rest.
    :param is_generic: the pointer's address space is known only at run time.
    :param expected: where a C11 comparison has its expected value.
    :param alias: a pointer-sized type by which to reach the cell.
    """

    label: str
    space: str
    scope: str
    order: str = "relaxed"
    says_scope: bool = True
    place: str = "place"
    operand: str = "a"
    is_used: bool = True
    is_mixed: bool = False
    is_generic: bool = False
    expected: str = "r"
    alias: str = ""

    def __str__(self) -> str:
        return f"{self.space}, {self.label}"

    @property
    def is_shared(self) -> bool:
        """Whether work-groups contend with each other."""
        return self.space == "global" and self.scope in ("device", "all_svm_devices")


def _is_as_unsigned(operation: Operation, type: Type) -> bool:
    """Whether only the overload is the signed type's own, so that its plain form is enough."""
    return type.dtype.kind == "i" and operation.name not in ("min", "max")


class Dialect:
    """The `atomic_` functions of OpenCL C 1.1."""

    name, exchange = "atomic", "xchg"
    operations: Mapping[str, tuple[str, ...]] = {
        "int": _BASE + _EXTENDED,
        "uint": _BASE + _EXTENDED,
        "float": ("xchg",),
    }

    def needs(self, operation: str, type: Type) -> list[Requirement]:
        return []

    def spaces(self, device: Device, operation: str, type: Type) -> list[str]:
        return ["global", "local"]

    def extensions(self, type: Type) -> list[str]:
        return []

    def options(self, device: Device) -> str:
        return ""

    def members(self, device: Device, type: Type) -> str:
        return "volatile T atom;"

    def offered(self, device: Device, type: Type) -> list[Operation]:
        """The operations that the device has for the type."""
        return [
            OPERATIONS[name]
            for name in self.operations[type.name]
            if not any(need.missing(device) for need in self.needs(name, type))
        ]

    def plain(self, device: Device, space: str) -> Form:
        return Form("plain", space, "device")

    def contended(self, device: Device, operation: Operation, type: Type, space: str) -> Form:
        """The form that shows most of a call that is not atomic."""
        can_mix = operation.returns and space in self.spaces(device, self.exchange, type)
        return attrs.evolve(self.plain(device, space), label="among exchanges", is_mixed=can_mix)

    def forms(self, device: Device, operation: Operation, type: Type) -> Iterator[Form]:
        """Compilers merge the calls of a warp on one address, and have code for unused results."""
        for space in self.spaces(device, operation.name, type):
            plain = self.plain(device, space)
            yield plain
            if _is_as_unsigned(operation, type):
                continue
            if (mixed := self.contended(device, operation, type, space)).is_mixed:
                yield mixed
            yield attrs.evolve(plain, label="one address", place="common")
            if operation.fold:
                yield attrs.evolve(plain, label="one operand", place="common", operand="same")
            if operation.fold or operation.name == self.exchange:
                yield attrs.evolve(plain, label="result unused", is_used=False)

    def statement(self, operation: Operation, form: Form) -> str:
        call = self._call(operation, form)
        if not form.is_mixed:
            return call
        exchange = self._call(OPERATIONS[self.exchange], form)
        return f"if (i % {EXCHANGE_EVERY} == 0) {{ {exchange} }} else {{ {call} }}"

    def _call(self, operation: Operation, form: Form) -> str:
        operands = {"inc": [], "dec": [], "cmpxchg": ["b", "a"]}.get(operation.name, [form.operand])
        arguments = ", ".join([f"&{form.space.upper()}({form.place}).atom", *operands])
        return f"{'r = ' * form.is_used}{self.name}_{operation.name}({arguments});"


class _Atom(Dialect):
    """The `atom_` functions of the extensions."""

    name, operations = "atom", dict.fromkeys(_INTEGERS, _BASE + _EXTENDED)

    def needs(self, operation: str, type: Type) -> list[Requirement]:
        names = {self._extension(operation, type, space) for space in ("global", "local")}
        either = predicate(" or ".join(sorted(names)), lambda device: names & device.extensions)
        return [*type.needs, either]

    def spaces(self, device: Device, operation: str, type: Type) -> list[str]:
        spaces = super().spaces(device, operation, type)
        return [s for s in spaces if self._extension(operation, type, s) in device.extensions]

    def extensions(self, type: Type) -> list[str]:
        spaces = ("global", "local")
        return sorted({self._extension(o, type, s) for o in ("add", "min") for s in spaces})

    @staticmethod
    def _extension(operation: str, type: Type, space: str) -> str:
        kind = "int64" if type.bits == 64 else f"{space}_int32"
        return f"cl_khr_{kind}_{'base' if operation in _BASE else 'extended'}_atomics"


class _C11(Dialect):
    """The functions of OpenCL C 2.0, with their orders and scopes."""

    name, exchange = "c11", "exchange"
    operations = {  # noqa: RUF012
        **dict.fromkeys(_INTEGERS, ("init", *_MOVES, *_COMPARING, "add", "sub", *_EXTENDED)),
        **dict.fromkeys(("float", "double"), ("init", *_MOVES, *_COMPARING, *_ARITHMETIC)),
        "half": _MOVES + _ARITHMETIC,
    }

    def needs(self, operation: str, type: Type) -> list[Requirement]:
        return offers.c11_needs(operation, type)

    def spaces(self, device: Device, operation: str, type: Type) -> list[str]:
        return offers.spaces(device, operation, type)

    def extensions(self, type: Type) -> list[str]:
        return list(offers.INT64_EXTENSIONS) if type.bits == 64 else []

    def options(self, device: Device) -> str:
        return newest_c_std(device)

    def members(self, device: Device, type: Type) -> str:
        aliases = "".join(f" atomic_{name} as_{name};" for name in self._aliases(device, type))
        return f"atomic_{type} atom;{aliases}"

    def plain(self, device: Device, space: str) -> Form:
        is_wide = space == "global" and offers.has(device, "device")
        return Form("plain", space, "device" if is_wide else "work_group")

    def forms(self, device: Device, operation: Operation, type: Type) -> Iterator[Form]:
        spaces = self.spaces(device, operation.name, type)
        if operation.name == "init":  # it is not atomic, so nobody may contend
            yield from (Form("plain", space, "sub_group") for space in spaces)
            return
        yield from super().forms(device, operation, type)
        for space in [] if _is_as_unsigned(operation, type) else spaces:
            plain = self.plain(device, space)
            yield from self._orders(device, operation, type, space)
            if offers.has_generic(device) and len(spaces) == 2:
                yield attrs.evolve(plain, label="generic", is_generic=True, scope="work_group")
        for space, alias in zip(spaces, self._aliases(device, type), strict=False):
            yield attrs.evolve(self.plain(device, space), label=f"atomic_{alias}", alias=alias)

    @staticmethod
    def _aliases(device: Device, type: Type) -> tuple[str, ...]:
        is_pointer_sized = type.bits == device.limits[CL.DEVICE_ADDRESS_BITS] and not type.is_float
        return _POINTER_SIZED[type.is_signed] if is_pointer_sized else ()

    @staticmethod
    def _orders(device: Device, operation: Operation, type: Type, space: str) -> Iterator[Form]:
        """Each order once. The scopes take turns, so that over the cases each order meets each."""
        forbidden = _FORBIDDEN.get(operation.name, ())
        orders = [each for each in _ORDERS if offers.has(device, each) and each not in forbidden]
        scopes = cycle(scope for scope in _SCOPES if offers.has(device, scope))
        turn = list(OPERATIONS).index(operation.name) + type.bits // 64
        for order, scope in zip(orders, islice(scopes, turn, None), strict=False):
            yield Form(f"{order}, {scope}", space, scope, order)
        if offers.has(device, "device"):
            yield Form("no scope", space, "device", orders[turn % len(orders)], says_scope=False)
            if offers.has(device, "seq_cst"):
                yield Form("no order", space, "device", "", says_scope=False)

    def _call(self, operation: Operation, form: Form) -> str:
        member = f"as_{form.alias}" if form.alias else "atom"
        pointer = f"&{form.space.upper()}({form.place}).{member}"
        if form.is_generic:
            pointer = "&(is_local ? (Cell *)&LOCAL(place) : (Cell *)&GLOBAL(place))->atom"
        if operation.name == "init":
            return f"atomic_init({pointer}, a);"
        is_offset = form.alias == "uintptr_t" and operation.name in ("add", "sub")
        operands = (
            [] if operation.name == "load" else ["(ptrdiff_t)a" if is_offset else form.operand]
        )
        orders = [form.order] if form.order else []
        if operation.compares:
            operands = [f"&{form.expected}", *operands]
            orders += [_ON_FAILURE.get(order, order) for order in orders]
        scope = [f"memory_scope_{form.scope}"] if form.says_scope else []
        arguments = [pointer, *operands, *(f"memory_order_{order}" for order in orders), *scope]
        name = f"{'fetch_' * bool(operation.fold)}{operation.name}{'_explicit' * bool(orders)}"
        call = f"atomic_{name}({', '.join(arguments)});"
        if operation.compares:
            read_back = f" r = {form.expected};" * (form.expected != "r")
            return f"{form.expected} = b; ok = {call}{read_back}"
        return f"{'r = ' * (form.is_used and operation.returns)}{call}"


C11 = _C11()
DIALECTS = (Dialect(), _Atom(), C11)
