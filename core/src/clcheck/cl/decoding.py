"""Writes a call out as a person reads it: constants by name, handles by short names, arrays whole.

It never follows a pointer. It sees only copies of memory that was Python's own, so an invalid
argument cannot crash it, and it works as well in another process, after a crash.
"""

import ctypes
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from clcheck.cl.constants import name_of
from clcheck.cl.parameters import PROPERTY_TYPES, SIZES, TRUE_TYPES, is_output
from clcheck.cl.registry import ERROR_CODE, EXECUTION_STATUS, Registry
from clcheck.cl.signatures import Signature

Memory = Mapping[int, bytes]  # the first bytes at each address

MOST_BYTES = 256  # that are copied of one array, string or struct
_MOST_ELEMENTS = 12
_MOST_RAW_BYTES = 32
_LONGEST_SOURCE = 60
_FIRST_ENUMERANT = 0x900
_WORD = ctypes.sizeof(ctypes.c_void_p)
_CTYPES_VALUES = (ctypes.Array, ctypes._SimpleCData, ctypes.Structure, ctypes.Union)
_SHORT_NAMES = {"command_queue": "queue", "device_id": "device", "platform_id": "platform"}


def copy_memory(objects: Iterable[Any]) -> dict[int, bytes]:
    """What a `Decoder` needs of the objects that a call's pointers point to."""
    memory = {}
    for each in objects:
        if isinstance(each, _CTYPES_VALUES):
            if each._b_needsfree_:  # else it is a view, perhaps of memory that is not mapped
                if ctypes.sizeof(each) <= MOST_BYTES:
                    memory[ctypes.addressof(each)] = bytes(each)
                else:
                    address = ctypes.addressof(each)
                    memory[address] = ctypes.string_at(address, MOST_BYTES)
        elif isinstance(each, np.ndarray) and each.nbytes <= _MOST_RAW_BYTES and _is_ours(each):
            memory[each.ctypes.data] = each.tobytes()
    return memory


def _is_ours(array: Any) -> bool:
    return array.base is None or (isinstance(array.base, np.ndarray) and array.base.base is None)


class Decoder:
    """Decodes a series of calls, in which a handle keeps its name."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._names: dict[int, str] = {}
        self._counts: Counter[str] = Counter()

    def call(
        self, name: str, signature: Signature | None, arguments: Sequence[Any], memory: Memory
    ) -> str:
        """As in "clFinish(queue1)"."""
        if not (signature and signature.types):
            return f"{name}({', '.join(self._untyped(each) for each in arguments)})"
        shown: list[str] = []
        memory = _cut_to_size(dict(zip(signature.names, arguments, strict=True)), memory)
        for parameter, type, value in zip(signature.names, signature.types, arguments, strict=True):
            if is_output(parameter, type) and value in memory:
                text = "<out>"
            else:
                text = self._parameter(parameter, type, value, memory)
            is_the_subject = not shown and value and self._kind(type)
            shown.append(text if is_the_subject else f"{parameter}={text}")
        return f"{name}({', '.join(shown)})"

    def answer(
        self, signature: Signature | None, arguments: Sequence[Any], answer: Any, memory: Memory
    ) -> str:
        """What follows the call: " = CL_SUCCESS, event=event1". `memory` is as it was left."""
        if answer is None:
            return ""
        if isinstance(answer, tuple):
            handle, code = answer
            type = signature.result if signature and signature.types else "void *"
            parts = [self._made(handle, type), name_of(code, ERROR_CODE)]
        elif not signature or signature.gives_code:
            code, parts = answer, [name_of(answer, ERROR_CODE)]
        else:
            code, parts = 0, [self._number(answer, signature.result)]
        if signature and signature.types and not code:
            parts += self._outputs(signature, arguments, memory)
        return f" = {', '.join(parts)}"

    def _outputs(
        self, signature: Signature, arguments: Sequence[Any], memory: Memory
    ) -> Iterator[str]:
        values = dict(zip(signature.names, arguments, strict=True))
        for (name, value), type in zip(values.items(), signature.types, strict=True):
            if not (is_output(name, type) and (data := memory.get(value))):
                continue
            if name == "param_value":
                yield f"{name}={self._queried(data[: values.get('param_value_size')])}"
            elif name == "event":
                yield f"{name}={self._made(_unsigned(data[:_WORD]), 'cl_event')}"
            else:
                text = self._parameter(name, type, value, memory)
                yield f"{name}={text if ',' in text else text.strip('{}')}"

    def _parameter(self, name: str, type: str, value: Any, memory: Memory) -> str:
        type = TRUE_TYPES.get(name, type)
        element = None if type == EXECUTION_STATUS else self.registry.pointee(type)
        if element is None or value not in memory or self._kind(type):
            return self._number(value, type)
        data, element = memory[value], ERROR_CODE if name == "binary_status" else element
        if element == "char":
            return _string(data, _LONGEST_SOURCE if name == "strings" else MOST_BYTES)
        c_type = ctypes.c_int32 if element == ERROR_CODE else self.registry.c_type(element)
        if c_type is None or ctypes.sizeof(c_type) == 1 or len(data) < ctypes.sizeof(c_type):
            return self._raw(data, value)
        items = (c_type * (len(data) // ctypes.sizeof(c_type))).from_buffer_copy(data)
        if "propert" in element and type.startswith("const"):
            return _braced(list(self._properties(list(items), element)))
        rest = {at: each for at, each in memory.items() if at != value}  # it may point to itself
        texts = [self._item(name, element, each, rest) for each in items[: _MOST_ELEMENTS + 1]]
        return texts[0] if len(texts) == 1 and texts[0].startswith("{") else _braced(texts)

    def _item(self, name: str, type: str, item: Any, memory: Memory) -> str:
        """An element of an array, or a member of a struct."""
        if isinstance(item, ctypes.Structure | ctypes.Union):
            members = self.registry.members_of(type).items()
            # As in a C initialiser, those left out are 0.
            texts = [
                f".{member}={self._item(member, its_type, value, memory)}"
                for member, its_type in members
                if (value := getattr(item, member))
            ]
            return f"{{{', '.join(texts) or 0}}}"
        if isinstance(item, bytes):
            return _string(item, MOST_BYTES)
        if isinstance(item, ctypes.Array):
            return _braced([str(each) for each in item])
        if type == ERROR_CODE:
            return name_of(item, type)
        return self._parameter(name, type, item or 0, memory)

    def _properties(self, words: list[int], type: str) -> Iterator[str]:
        key = ""
        for index, word in enumerate(words):
            if index % 2:
                known = PROPERTY_TYPES.get(key)
                yield self._number(word, known) if known else self._untyped(word)
            else:
                key = name_of(word, type) if word else "0"
                yield key

    def _number(self, value: Any, type: str) -> str:
        if not isinstance(value, int):
            return str(value)
        if value and (kind := self._kind(type)):
            return self._names.get(value) or self._new_name(value, kind)
        return name_of(value, type)

    def _made(self, handle: int, type: str) -> str:
        """A driver uses an address again, for another object."""
        self._names.pop(handle, None)
        return self._number(handle, type)

    def _new_name(self, handle: int, kind: str) -> str:
        self._counts[kind] += 1
        self._names[handle] = f"{kind}{self._counts[kind]}"
        return self._names[handle]

    def _kind(self, type: str) -> str:
        """What to call a handle of this type; nothing if it is no handle."""
        if type == EXECUTION_STATUS or type.endswith("*"):
            return ""
        _, is_opaque, kind = (self.registry.pointee(type) or "").partition("struct _cl_")
        return _SHORT_NAMES.get(kind, kind.removesuffix("_khr")) if is_opaque else ""

    def _untyped(self, value: Any) -> str:
        is_small = not isinstance(value, int) or value < _FIRST_ENUMERANT
        return str(value) if is_small else self._names.get(value) or hex(value)

    def _raw(self, data: bytes, address: int) -> str:
        """Memory of no known type, such as a kernel's argument or a pattern."""
        if len(data) == _WORD and _unsigned(data) in self._names:
            return f"&{self._names[_unsigned(data)]}"
        if len(data) in (1, 2, 4, 8):
            return f"&{_unsigned(data):#0{2 + 2 * len(data)}x}"
        return f"<{data.hex(' ', -4)}>" if 0 < len(data) <= _MOST_RAW_BYTES else hex(address)

    def _queried(self, data: bytes) -> str:
        """The registry does not have the types of queries, so this goes by the looks."""
        text = data.rstrip(b"\0")
        is_text = text.isascii() and "".join(text.decode().split()).isprintable()
        if len(text) > 2 and is_text and (len(text) == len(data) - 1 or len(data) > _WORD):
            return _string(data, _LONGEST_SOURCE)
        if len(data) <= _WORD:
            return self._untyped(_unsigned(data))
        size = 4 if len(data) % _WORD else _WORD
        words = (_unsigned(data[start : start + size]) for start in range(0, len(data), size))
        return _braced([self._untyped(word) for word in words])


def _cut_to_size(values: Mapping[str, Any], memory: Memory) -> Memory:
    """Python's bytes are passed with a terminator, which is no part of the value."""
    for name, size in SIZES.items():
        if values.get(name) in memory and values.get(size):
            return {**memory, values[name]: memory[values[name]][: values[size]]}
    return memory


def _unsigned(data: bytes) -> int:
    return int.from_bytes(data, sys.byteorder)


def _string(data: bytes, longest: int) -> str:
    text = data.partition(b"\0")[0]
    return json.dumps(text[:longest].decode(errors="replace")) + "..." * (len(text) >= longest)


def _braced(texts: list[str]) -> str:
    shown = [*texts[:_MOST_ELEMENTS], "..."] if len(texts) > _MOST_ELEMENTS else texts
    return f"{{{', '.join(shown)}}}"
