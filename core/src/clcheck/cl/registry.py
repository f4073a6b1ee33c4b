"""OpenCL as data: the functions, types, constants and extensions that a registry declares.

A C type is its text, such as "const cl_event *", "char [64]" or "void (*)(void *)".
"""

import ctypes
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import attrs

Revision = tuple[int, int, int]

# The two groups of constants that have no C type of their own.
ERROR_CODE = "error_code"
EXECUTION_STATUS = "execution_status"

STANDARD_TYPES: dict[str, Any] = {
    "size_t": ctypes.c_size_t,
    "intptr_t": ctypes.c_ssize_t,
    "uintptr_t": ctypes.c_size_t,
    "ptrdiff_t": ctypes.c_ssize_t,
    "bool": ctypes.c_bool,
    **{
        f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
}
_KEYWORD_TYPES: dict[str, Any] = {
    "char": ctypes.c_char,
    "signed char": ctypes.c_byte,
    "unsigned char": ctypes.c_ubyte,
    "short": ctypes.c_short,
    "unsigned short": ctypes.c_ushort,
    "int": ctypes.c_int,
    "unsigned int": ctypes.c_uint,
    "long": ctypes.c_long,
    "unsigned long": ctypes.c_ulong,
    "long long": ctypes.c_longlong,
    "unsigned long long": ctypes.c_ulonglong,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}
_QUALIFIER = re.compile(r"\b(const|volatile|restrict)\b ?")
_ARRAY = re.compile(r"(.*?) ?\[(\d+)\](.*)")


@attrs.frozen
class Function:
    """A C prototype: the type of its result, and of each parameter by name."""

    result: str
    parameters: Mapping[str, str]


@attrs.frozen
class Struct:
    """The type of each member by name. An anonymous member's name is a number."""

    members: Mapping[str, str]
    is_union: bool = False


@attrs.frozen
class Feature:
    """A version of OpenCL or an extension, with the functions and constants that it brings."""

    revision: Revision
    members: tuple[str, ...] = ()
    is_provisional: bool = False


@attrs.frozen(slots=False, eq=False, repr=False)
class Registry:
    """Declarations by their C names: Khronos's, a vendor's, or both.

    `types` holds the typedefs, and `groups` the constants of each type such as "cl_mem_flags".
    `versions` has keys such as "CL_VERSION_2_0".
    """

    functions: Mapping[str, Function] = attrs.Factory(dict)
    types: Mapping[str, str] = attrs.Factory(dict)
    structs: Mapping[str, Struct] = attrs.Factory(dict)
    constants: Mapping[str, int | float] = attrs.Factory(dict)
    groups: Mapping[str, tuple[str, ...]] = attrs.Factory(dict)
    versions: Mapping[str, Feature] = attrs.Factory(dict)
    extensions: Mapping[str, Feature] = attrs.Factory(dict)
    _c_types: dict[str, Any] = attrs.field(factory=dict, init=False)
    _pointees: dict[str, str | None] = attrs.field(factory=dict, init=False)

    @cached_property
    def CL(self) -> Any:
        """Its constants without their prefix, as `clcheck.CL` has Khronos's."""
        return SimpleNamespace(**{n.removeprefix("CL_"): v for n, v in self.constants.items()})

    def __or__(self, other: "Registry") -> "Registry":
        """Both together. Where they differ the other wins, and its names come first in a group."""
        groups = {
            group: tuple(dict.fromkeys([*names, *self.groups.get(group, ())]))
            for group, names in other.groups.items()
        }
        return Registry(
            {**self.functions, **other.functions},
            {**self.types, **other.types},
            {**self.structs, **other.structs},
            {**self.constants, **other.constants},
            {**self.groups, **groups},
            {**self.versions, **other.versions},
            {**self.extensions, **other.extensions},
        )

    def aliases(self, type: str) -> Iterator[str]:
        """The type, then what each typedef in turn stands for.

        :param type: a C type.
        """
        yield (type := _QUALIFIER.sub("", type).strip())
        if type in self.types:
            yield from self.aliases(self.types[type])

    def pointee(self, type: str) -> str | None:
        """What a pointer points to: "void" for a callback, and None for what is no pointer.

        :param type: a C type.
        """
        if type not in self._pointees:
            *_, plain = self.aliases(type)
            pointee = plain[:-1].strip() if plain.endswith("*") else None
            self._pointees[type] = "void" if "(" in plain else pointee
        return self._pointees[type]

    def c_type(self, type: str) -> Any:
        """The ctypes type, or None for void and for an opaque struct. A pointer is `c_void_p`.

        :param type: a C type, such as "cl_sync_point_khr" or "cl_name_version".
        """
        if type not in self._c_types:
            *_, plain = self.aliases(type)
            self._c_types[type] = self._build(plain) if plain == type else self.c_type(plain)
        return self._c_types[type]

    def _build(self, type: str) -> Any:
        if self.pointee(type) is not None:
            return ctypes.c_void_p
        if array := _ARRAY.fullmatch(type):
            element, length, further_lengths = array.groups()
            return self.c_type(element + further_lengths) * int(length)
        if struct := self.structs.get(type):
            layout = {
                "_anonymous_": [name for name in struct.members if name.isdigit()],
                "_fields_": [(name, self.c_type(each)) for name, each in struct.members.items()],
            }
            base: Any = ctypes.Union if struct.is_union else ctypes.Structure
            return base.__class__(type, (base,), layout)
        if type == "void" or type.startswith(("struct ", "union ")):
            return None
        if found := STANDARD_TYPES.get(type) or _KEYWORD_TYPES.get(type):
            return found
        raise ValueError(f"there is no C type {type!r}")

    def members_of(self, type: str) -> dict[str, str]:
        """The C type of each member of a struct, with those of its anonymous members.

        :param type: the name of a struct.
        """
        *_, plain = self.aliases(type)
        if plain not in self.structs:
            raise ValueError(f"there is no struct {type!r}")
        members: dict[str, str] = {}
        for name, each in self.structs[plain].members.items():
            members |= self.members_of(each) if name.isdigit() else {name: each}
        return members


def parse_revision(text: str) -> tuple[int, ...]:
    """The numbers of a version such as "0.9" or "0.9.5"."""
    if not re.fullmatch(r"\d+\.\d+(\.\d+)?", text):
        raise ValueError(f'a version is written like "0.9" or "0.9.5", not {text!r}')
    return tuple(map(int, text.split(".")))


def dotted(revision: tuple[int, ...]) -> str:
    """A version as it is written."""
    return ".".join(map(str, revision))
