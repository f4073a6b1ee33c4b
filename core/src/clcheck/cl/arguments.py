"""Turns Python's values into the numbers and the memory that C expects."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from clcheck.cl.registry import Registry

_FLOATS = (ctypes.c_float, ctypes.c_double)
# Made once, since every call pays for these tests.
_INTEGERS = (int, np.integer)
_REALS = (float, np.floating)
_TEXTS = (str, bytes)
_COLLECTIONS = (list, tuple, dict)
_CTYPES_VALUES = (ctypes._SimpleCData, ctypes.Array)


def to_c(value: Any, type: str, registry: Registry, alive: list[object]) -> Any:
    """The number that C sees.

    :param value: an argument, an element of one or a member of one.
    :param type: its C type, which decides what a list or a dict becomes.
    :param registry: where that type is declared.
    :param alive: receives whatever the number points to.
    """
    if value is None:
        return 0
    if isinstance(value, _INTEGERS):
        return int(value)
    if isinstance(value, _CTYPES_VALUES):
        alive.append(value)
        return ctypes.addressof(value)
    if isinstance(value, _TEXTS):
        value = ctypes.create_string_buffer(_encoded(value))
    elif isinstance(value, _COLLECTIONS):
        value = _array([value] if isinstance(value, dict) else value, type, registry, alive)
    elif isinstance(value, _REALS) and registry.c_type(type) in _FLOATS:
        return float(value)
    alive.append(value)
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("an array that is passed to the driver must be contiguous")
        return int(value.ctypes.data)
    if isinstance(value, ctypes._CFuncPtr | ctypes._Pointer):  # type: ignore[attr-defined]
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    if hasattr(value, "int_ptr"):
        return int(value.int_ptr)
    if hasattr(value, "svm_ptr"):
        return int(value.svm_ptr)
    try:
        return ctypes.addressof(value)
    except TypeError:
        hint = ": pass its .handle or .queue" if hasattr(value, "handle") else ""
        raise TypeError(f"a {value.__class__.__name__} is no argument for a C call{hint}") from None


def new_struct(type: str, members: Mapping[str, object], registry: Registry) -> Any:
    """A ctypes struct that keeps alive what its members point to. Members left out are 0.

    :param type: its C name.
    :param members: values, as for arguments.
    :param registry: where it is declared.
    """
    types = registry.members_of(type)
    struct = registry.c_type(type)()
    struct._alive = []
    for name, value in members.items():
        if name not in types:
            raise TypeError(f"{type} has no member {name}, only {', '.join(types)}")
        setattr(struct, name, _stored(value, types[name], registry, struct._alive))
    return struct


def _array(values: Any, pointer: str, registry: Registry, alive: list[object]) -> Any:
    element = registry.pointee(pointer)
    if element is None:
        raise TypeError(f"a list is no value for a {pointer}")
    c_type = registry.c_type(element)
    # Where nothing tells, handles and sizes are the commonest.
    if c_type is None or _are_words_of(c_type, values):
        element, c_type = "void *", ctypes.c_size_t
    return (c_type * len(values))(*[_stored(each, element, registry, alive) for each in values])


def _are_words_of(c_type: Any, values: Any) -> bool:
    """Whether the list spells one struct out as sizes, which every list was in clcheck 0.1."""
    size = len(values) * ctypes.sizeof(ctypes.c_size_t)
    fills_it = issubclass(c_type, ctypes.Structure) and ctypes.sizeof(c_type) == size
    return fills_it and all(each is None or isinstance(each, _INTEGERS) for each in values)


def _stored(value: Any, type: str, registry: Registry, alive: list[object]) -> Any:
    """What ctypes takes for an element or a member."""
    if isinstance(value, int):
        return value
    c_type = registry.c_type(type)
    if issubclass(c_type, ctypes.Array):
        return _encoded(value) if isinstance(value, str | bytes) else tuple(value)
    if not issubclass(c_type, ctypes.Structure | ctypes.Union):
        return to_c(value, type, registry, alive)
    if isinstance(value, list | tuple):
        value = dict(zip(registry.members_of(type), value, strict=True))
    struct = new_struct(type, value, registry) if isinstance(value, dict) else value
    alive.append(struct)
    return c_type.from_buffer_copy(struct)  # it may be another class of that layout


def _encoded(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text
