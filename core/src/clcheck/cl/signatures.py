"""How to call each entry point, and what it makes and keeps: all worked out from its prototype."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from clcheck.cl.allocations import ALLOCATORS
from clcheck.cl.generated.constants import CL
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import Function, Registry

_C_TYPES: dict[str, Any] = {
    "p": ctypes.c_void_p,  # a pointer or a handle
    "u": ctypes.c_uint32,  # cl_uint, cl_bool, an enumerant
    "i": ctypes.c_int32,
    "b": ctypes.c_uint64,  # a bit field
    "n": ctypes.c_size_t,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
}
_SIZES = ("size_t", "intptr_t", "uintptr_t", "ptrdiff_t")

Borrows = Callable[[Sequence[int]], bool]


@dataclass(frozen=True)
class Signature:
    """An entry point's parameters, one letter each: p(ointer), u(int), i(nt), b(it field), n(size).

    A function with an `errcode_ret` names what it `makes`, as in its `clRelease...` function, or
    "address". That last parameter is left out, here and in `names` and `types`.
    """

    parameters: str
    makes: str = ""
    # Whether, with these arguments, the driver goes on using our memory after it has returned.
    borrows: Borrows | None = None
    # Whether what it makes can hold commands back, as a queue or a user event can.
    must_finish: bool = False
    # From its prototype, if it has one: the parameters' names and C types, and the result's.
    names: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    result: str = "cl_int"
    c_result: Any = field(default=ctypes.c_int32, repr=False, compare=False)
    # Whether `Calls` frees the memory that it allocates. Who declares by letters does that itself.
    is_freed: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if unknown := set(self.letters) - _C_TYPES.keys():
            raise ValueError(f"a parameter is one of {', '.join(_C_TYPES)}, not {min(unknown)!r}")

    @property
    def letters(self) -> str:
        """`parameters` without spaces."""
        return self.parameters.replace(" ", "")

    @property
    def gives_code(self) -> bool:
        """Whether it tells of success by an error code, as its result or in `errcode_ret`."""
        return bool(self.makes) or self.result == "cl_int"

    def prototype(self) -> Any:
        """The ctypes function type."""
        types = [_C_TYPES[letter] for letter in self.letters]
        if self.makes:
            return ctypes.CFUNCTYPE(ctypes.c_void_p, *types, ctypes.POINTER(ctypes.c_int32))
        return ctypes.CFUNCTYPE(self.c_result, *types)


def are_called_alike(one: Signature, other: Signature) -> bool:
    """Whether the two pass the same bits to the driver, and give the same kind of answer."""

    def shape(signature: Signature) -> tuple[object, ...]:
        types = [_C_TYPES[letter] for letter in signature.letters]
        widths = [
            (ctypes.sizeof(each), each in (ctypes.c_float, ctypes.c_double)) for each in types
        ]
        return widths, signature.makes or signature.c_result

    return shape(one) == shape(other)


def completed_from(known: Signature, declared: Signature) -> Signature:
    """Letters that agree with a prototype keep what only the prototype tells."""
    if declared.types or not are_called_alike(known, declared):
        return declared
    rules = [rule for rule in (known.borrows, declared.borrows) if rule]
    return replace(
        known,
        parameters=declared.parameters,
        borrows=(lambda arguments: any(rule(arguments) for rule in rules)) if rules else None,
        must_finish=known.must_finish or declared.must_finish,
        is_freed=False,
    )


def signatures_of(registry: Registry, names: Sequence[str]) -> dict[str, Signature]:
    """The signatures of some of a registry's functions."""
    kinds = object_kinds(registry)
    letters = _Letters(registry)
    signatures = {}
    for name in names:
        function = registry.functions[name]
        parameters = dict(function.parameters)
        c_result = registry.c_type(function.result)
        makes = ""
        if c_result is ctypes.c_void_p and [*parameters.values()][-1:] == ["cl_int *"]:
            parameters.popitem()
            makes = kinds.get(function.result, "address")
        try:
            if c_result:
                letters[function.result]
            spelt = "".join([letters[type] for type in parameters.values()])
        except TypeError as problem:
            raise ValueError(f"{name}: {problem}") from None
        signatures[name] = Signature(
            spelt,
            makes,
            _borrows(name, function),
            must_finish=makes == "CommandQueue" or name == "clCreateUserEvent",
            names=tuple(parameters),
            types=tuple(parameters.values()),
            result=function.result,
            c_result=c_result,
            is_freed=name in ALLOCATORS,
        )
    return signatures


def object_kinds(registry: Registry) -> dict[str, str]:
    """For each type of handle, what follows `clRelease` in the name of its release function."""
    kinds: dict[str, str] = {}
    # clReleaseDevice comes before clReleaseDeviceEXT, and before a vendor's clReleaseX(device).
    for name in sorted(registry.functions, key=lambda n: (n not in KHRONOS.functions, len(n))):
        types = [*registry.functions[name].parameters.values()]
        if name.startswith("clRelease") and len(types) == 1:
            kinds.setdefault(types[0], name.removeprefix("clRelease"))
    return kinds


class _Letters(dict[str, str]):
    """The letter of each C type. Arguments that are narrower than an int are passed as one."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def __missing__(self, type: str) -> str:
        c_type = self._registry.c_type(type)
        if c_type is None or not issubclass(c_type, ctypes._SimpleCData):
            raise TypeError(f"only numbers and pointers can be passed by value, not {type}")
        *_, plain = self._registry.aliases(type)
        letter = next((key for key, each in _C_TYPES.items() if each is c_type), "i")
        if plain in _SIZES:
            letter = "n"
        elif c_type is ctypes.c_int64:
            letter = "b"
        return self.setdefault(type, letter)


# Untyped pointers that the specification has the driver copy from, or fill, before it returns.
_USED_AT_ONCE = ("pattern", "fill_color", "il", "buffer_create_info", "spec_value", "mapped_ptr")
_COMMAND_RESULTS = ("cl_event *", "cl_sync_point_khr *", "cl_mutable_command_khr *")


def _borrows(name: str, function: Function) -> Borrows | None:
    """When in doubt it does: that costs some memory, and the opposite crashes a correct driver."""
    names, types = list(function.parameters), list(function.parameters.values())
    if name.startswith("clGet") or name == "clSetKernelArg":
        return None
    for index, each in enumerate(names):
        if each.startswith("blocking"):
            return lambda arguments: not arguments[index]
    if "host_ptr" in names and "cl_mem_flags" in types:
        flags = types.index("cl_mem_flags")
        return lambda arguments: bool(arguments[flags] & CL.MEM_USE_HOST_PTR)
    is_command = any(type in _COMMAND_RESULTS for type in types)
    for each, type in function.parameters.items():
        is_untyped = "void" in type and each not in _USED_AT_ONCE
        is_output = type.endswith("*") and not type.startswith("const") and "void" not in type
        if is_untyped or (is_command and is_output and type not in _COMMAND_RESULTS):
            return lambda arguments: True
    return None
