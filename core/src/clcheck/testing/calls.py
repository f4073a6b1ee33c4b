"""Wrappers that change what a call is given or what a query answers."""

import ctypes
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clcheck.cl.api import Api, Entry, memory_at
from clcheck.cl.calls import Answer, Calls
from clcheck.cl.constants import CL

_Value = str | np.generic | NDArray[Any]

_NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])
_VERSION_1_0_0 = 1 << 22


def words(address: int, count: int) -> list[int]:
    """A C array of handles or sizes, as a list; NULL is empty."""
    return list(map(int, memory_at(address, np.uintp, count))) if address else []


def ask(api: Api, kind: str, handle: int, name: int) -> int:
    """The number that `clGet{kind}Info` gives, or 0 if it refuses."""
    value = ctypes.c_uint64()
    return 0 if getattr(api, f"clGet{kind}Info")(handle, name, 8, value, None) else value.value


def alter_arguments(
    api: Api, function: str, change: Callable[[dict[str, int]], Mapping[str, object] | None]
) -> None:
    """Give the driver other arguments than the caller's.

    `alter_arguments(api, "clEnqueueReadImage", lambda call: {"row_pitch": 0})`

    :param api: the table of entry points.
    :param function: the entry point.
    :param change: called with the arguments by their C names, each an int. It returns those to
        replace, or None.
    """
    names = api.signatures[function].names
    if not names:
        raise ValueError(f"{function} has no named parameters: declare it with its prototype")

    @api.wraps(function)
    def altered(inner: Entry, *arguments: int) -> Any:
        call = dict(zip(names, arguments, strict=True))
        replaced = change(call) or {}
        if unknown := replaced.keys() - call.keys():
            raise ValueError(f"{function} has no {min(unknown)}, only {', '.join(names)}")
        return inner(*{**call, **replaced}.values())


def alter_answer(
    api: Api,
    kind: str,
    query: int,
    dtype: DTypeLike,
    change: Callable[[int, NDArray[Any]], object],
) -> None:
    """Edit the driver's answer to a query in place.

    `alter_answer(api, "MemObject", CL.MEM_OFFSET, np.uintp, lambda _, answer: answer.fill(0))`

    :param api: the table of entry points.
    :param kind: the middle of a function's name, as in `clGet{kind}Info`. It takes one handle.
    :param query: the query.
    :param dtype: the type of the answer's elements.
    :param change: called with the handle and the answer, once the driver has given one.
    """

    @api.wraps(f"clGet{kind}Info")
    def info(inner: Entry, handle: int, name: int, room: int, value: int, returned: int) -> Any:
        code = inner(handle, name, room, value, returned)
        if name == query and value and code == CL.SUCCESS:
            change(handle, memory_at(value, dtype, room // np.dtype(dtype).itemsize))
        return code


def replace_answer(
    api: Api, kind: str, query: int, answer: _Value | Callable[[Answer], _Value]
) -> None:
    """Give a query another answer, of any size. What the driver refuses is still refused.

    `replace_answer(api, "Device", CL.DEVICE_LOCAL_MEM_SIZE, np.uint64(1024))`

    :param api: the table of entry points.
    :param kind: the middle of a function's name, as in `clGet{kind}Info`. It takes one handle.
    :param query: the query.
    :param answer: a text or a numpy value, or a function that makes one of the driver's `Answer`.
    """
    function, beneath = f"clGet{kind}Info", Calls(api.copy())

    @api.wraps(function)
    def info(inner: Entry, handle: int, name: int, room: int, value: int, returned: int) -> Any:
        if name != query:
            return inner(handle, name, room, value, returned)
        if code := inner(handle, name, 0, None, ctypes.c_size_t()):
            return code
        new = answer(beneath.info(function, handle, name)) if callable(answer) else answer
        data = f"{new}\0".encode() if isinstance(new, str) else new.tobytes()
        if value and room < len(data):
            return CL.INVALID_VALUE
        if value:
            ctypes.memmove(value, data, len(data))
        if returned:
            memory_at(returned, np.uintp)[0] = len(data)
        return CL.SUCCESS


def change_extensions(api: Api, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
    """Edit every list of extensions, the platform's too. Their functions stay as they are.

    :param api: the table of entry points.
    :param add: names to list, at version 1.0.0 unless the driver has them.
    :param remove: names to leave out.
    """

    def names(answer: Answer) -> str:
        listed = dict.fromkeys([*answer.text.split(), *add])
        return " ".join(name for name in listed if name not in remove)

    def versions(answer: Answer) -> NDArray[Any]:
        listed = dict.fromkeys(add, _VERSION_1_0_0)
        listed |= {Answer(name).text: version for version, name in answer.array(_NAME_VERSION)}
        kept = [(version, name) for name, version in listed.items() if name not in remove]
        return np.array(kept, _NAME_VERSION)

    replace_answer(api, "Platform", CL.PLATFORM_EXTENSIONS, names)
    replace_answer(api, "Platform", CL.PLATFORM_EXTENSIONS_WITH_VERSION, versions)
    replace_answer(api, "Device", CL.DEVICE_EXTENSIONS, names)
    replace_answer(api, "Device", CL.DEVICE_EXTENSIONS_WITH_VERSION, versions)
