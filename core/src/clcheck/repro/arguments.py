"""Turns the numbers that a call was given back into C expressions, by their types."""

import ctypes
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from clcheck.cl.constants import name_of
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.parameters import PROPERTY_TYPES, TRUE_TYPES, is_output
from clcheck.cl.recording import Began, Block
from clcheck.cl.registry import EXECUTION_STATUS
from clcheck.repro import literals
from clcheck.repro.variables import Callback, Data, NotExportable, Source, Variable, variables_in

WORD = np.dtype(np.uintp)
_OF_AN_EXTENSION = re.compile(r"_(khr|ext|intel|arm|amd|nv|qcom|img|pocl|exp)$")
_CALLBACK = re.compile(r"(.*?) ?\(\*\)\((.*)\)")
_BASES = {"host_ptr": "data", "param_value": "answer", "param_value_size_ret": "size"}
_MOST_INLINE, _MOST_WITH_ADDRESSES = 16, 512  # elements
_LEAST_ADDRESS = 1 << 16
_LEAST_LIMIT = 64  # below this, a number is too often next to a limit by chance


class Arguments:
    """Knows, as the calls go by, which variable has each handle and each address."""

    def __init__(self, began: Began) -> None:
        self.registry = began.registry or KHRONOS
        self.handles = {began.device: "device", began.platform: "platform"}
        self.regions: list[tuple[range, Variable]] = []  # the newest last
        self.asks_for_limits = False  # for a call that is wrong on purpose
        limits = sorted(began.description.limits.items())
        self._limits = {name_of(query): value for query, value in limits}
        self._callbacks: dict[str, Callback] = {}  # by type

    def portable(self, type: str) -> str:
        """The type, in words that every version of the headers knows."""
        if callback := _CALLBACK.fullmatch([*self.registry.aliases(type)][-1]):
            # Its aliases have lost their qualifiers.
            result, parameters = (_CALLBACK.fullmatch(type) or callback).groups()
            listed = ", ".join(map(self.portable, parameters.split(", ")))
            return f"{self.portable(result)} (CL_CALLBACK *)({listed})"
        const, (bare, stars) = "const " * type.startswith("const"), _without_stars(type)
        for alias in self.registry.aliases(bare):
            if alias.startswith("struct _") and alias.endswith("*"):
                return f"void *{'const ' * bool(const and stars)}{stars}"
            is_ours = alias not in KHRONOS.types and alias in self.registry.types
            if not (is_ours or _OF_AN_EXTENSION.search(alias)):
                return f"{const}{alias} {stars}".strip()
        return f"{const}void {stars}"

    def is_handle(self, type: str) -> bool:
        """Whether it is that of an object."""
        return (self.registry.pointee(type) or "").startswith("struct _")

    def expression(self, value: Any, type: str, name: str, blocks: Sequence[Block]) -> str:
        """An argument, or an element or a member of one.

        :param name: the parameter's or the member's.
        :param blocks: the memory that the call was given.
        """
        type = TRUE_TYPES.get(name, type)
        if type == EXECUTION_STATUS or self.registry.pointee(type) is None:
            return self._beyond_a_limit(value, type, name) or self._number(value, type)
        if not value:
            return "NULL"
        if self.is_handle(type):
            return self.handles.get(value) or _unknown(f"its {name} is no object of a call")
        if name == "user_func":
            return _unknown("it is a Python function")
        if "(" in (portable := self.portable(type)):
            return str(self._callbacks.setdefault(portable, Callback("ignore", portable)))
        block = next((each for each in blocks if each.has(value)), None)
        if place := self.place_of(value, of_the_host=False):
            return place
        if block:
            rest = block._replace(address=value, data=block.data[value - block.address :])
            return self._pointer(rest, type, name, blocks)
        if value < _LEAST_ADDRESS:
            return f"(void *){value}"
        return self.place_of(value) or _unknown(f"its {name} was given as a bare address")

    def place_of(self, address: int, of_the_host: bool = True) -> str:
        """An address in memory that some earlier call made or was given; empty if there is none."""
        for region, variable in reversed(self.regions):
            if address in region and (of_the_host or not isinstance(variable, Data)):
                offset, cast = address - region.start, "(char *)" * isinstance(variable, Data)
                return f"{cast}{variable} + {offset}" if offset else str(variable)
        return ""

    def with_addresses(self, data: bytes) -> str:
        """Data that holds addresses of the driver's allocations; empty if it holds none."""
        words = np.frombuffer(data, WORD, len(data) // WORD.itemsize)
        owned = (region for region, variable in self.regions if not isinstance(variable, Data))
        if not any(((each.start <= words) & (words < each.stop)).any() for each in owned):
            return ""
        if len(words) > _MOST_WITH_ADDRESSES or len(data) % WORD.itemsize:
            raise NotExportable("its data holds addresses")
        places = ((self.place_of(word, of_the_host=False), word) for word in words.tolist())
        items = (f"(size_t)({place})" if place else literals.number(word) for place, word in places)
        return f"(size_t[]){{{', '.join(items)}}}"

    def typedef(self, struct: str) -> str:
        """The declaration of a struct that not all headers have."""
        members = self.registry.members_of(struct).items()
        lines = (
            f"    {self.portable(type)} {name};\n".replace("* ", "*") for name, type in members
        )
        return f"typedef struct {{\n{''.join(lines)}}} {struct};"

    def _beyond_a_limit(self, value: Any, type: str, name: str) -> str:
        """Of several equal limits, the one that is most like the parameter's name."""
        if not self.asks_for_limits or type not in ("size_t", "cl_uint") or value <= _LEAST_LIMIT:
            return ""
        words = {*name.upper().split("_"), "ALLOC"}
        limits = [
            each for each, most in self._limits.items() if "_MAX_" in each and most == value - 1
        ]
        limits.sort(key=lambda each: -len(words & set(each.split("_"))))
        return f"device_limit({limits[0]}) + 1" if limits else ""

    def _number(self, value: Any, type: str) -> str:
        if type == "size_t" and value >= 2**63:
            return f"(size_t){value - 2**64}"
        text = name_of(value, type) if isinstance(value, int) else ""
        return text if "CL_" in text or "_" in text else literals.number(value)

    def _pointer(self, block: Block, type: str, name: str, blocks: Sequence[Block]) -> str:
        element = self.registry.pointee(type) or "void"
        element = (
            block.struct if element == "void" and block.struct in self.registry.structs else element
        )
        is_input = not is_output(name, type)
        if element == "char" and is_input:
            text = block.data.partition(b"\0")[0]
            if name == "strings" or len(text) > literals.LONGEST_STRING:
                return str(Source("source" if name == "strings" else name, type, text=text))
            older = text.replace(b"-cl-std=CL3.1", b"-cl-std=CL3.0")
            if older != text and not self.asks_for_limits:  # cases take the device's newest
                return f"has_opencl_c(3, 1) ? {literals.string(text)} : {literals.string(older)}"
            return literals.string(text)
        c_type = self.registry.c_type(element)
        if c_type is None or element == "unsigned char" or not is_input:
            return self._memory(block, element, name, is_input)
        size = ctypes.sizeof(c_type)
        count = len(block.data) // size
        if issubclass(c_type, ctypes.Structure):
            structs = (c_type * max(count, 1)).from_buffer_copy(block.data.ljust(size, b"\0"))
            listed = ", ".join(self._struct(each, element, blocks) for each in structs)
            return f"({element}[]){{{listed}}}" if count > 1 else f"&({element}){listed}"
        values = [each or 0 for each in (c_type * count).from_buffer_copy(block.data)]
        if "_propert" in element:
            items = self._properties(values, element)
        else:
            items = [self.expression(each, _const(element), name, blocks) for each in values]
        is_a_name = len(items) == 1 and re.fullmatch(r"\0\d+\0|device", items[0])
        if is_a_name and not any(isinstance(each, Data) for each in variables_in(items[0])):
            return f"&{items[0]}"
        cast = "const " * (type.startswith("const") and element.endswith("*"))
        return f"({cast}{self.portable(element)}[]){{{', '.join(items) or 0}}}"

    def _memory(self, block: Block, element: str, name: str, is_input: bool) -> str:
        c_type = self.registry.c_type(element)
        if name == "arg_value" and len(block.data) == WORD.itemsize:
            word = int(np.frombuffer(block.data, WORD)[0])
            if word in self.handles:
                return f"&{self.handles[word]}"
        if is_input and (listed := self.with_addresses(block.data)):
            return listed
        is_scalar = c_type is not None and issubclass(c_type, ctypes._SimpleCData)
        dtype = np.dtype(block.dtype)
        if is_scalar and block.dtype == "u1" and c_type is not ctypes.c_char:
            dtype = WORD if c_type is ctypes.c_void_p else np.dtype(c_type)
        elif name == "arg_value" and block.dtype == "u1" and len(block.data) in (2, 4, 8):
            dtype = np.dtype(f"u{len(block.data)}")
        values = np.frombuffer(block.data, dtype if len(block.data) % dtype.itemsize == 0 else "u1")
        if is_input and values.size <= _MOST_INLINE and name != "host_ptr":
            listed = ", ".join(literals.elements(values)) or "0"
            return f"({literals.type_name(values.dtype)}[]){{{listed}}}"
        base = _BASES.get(name, "data" if is_input else "result" if c_type is None else name)
        is_typed = is_scalar and "*" not in element and values.itemsize == ctypes.sizeof(c_type)
        type = self.portable(element) if is_typed else literals.type_name(values.dtype)
        data = Data(base, type, values=values, is_output=not is_input)
        self.regions.append((range(block.address, block.address + len(block.data)), data))
        return str(data) if c_type is None or is_typed else f"(void *){data}"

    def _struct(self, struct: Any, type: str, blocks: Sequence[Block]) -> str:
        own = self.registry.structs[[*self.registry.aliases(type)][-1]].members.values()
        is_flat = all(issubclass(self.registry.c_type(each), ctypes._SimpleCData) for each in own)
        if self.portable(type) != type and not is_flat:
            raise NotExportable(f"it passes a {type}, which has an array or a struct in it")
        members = {
            getattr(struct.__class__, name).offset: (name, each)
            for name, each in reversed(self.registry.members_of(type).items())
        }
        given = [
            f".{name} = {self.expression(value, each, name, blocks)}"
            for _, (name, each) in sorted(members.items())
            if (value := getattr(struct, name))
        ]
        return f"{{{', '.join(given) or 0}}}"

    def _properties(self, words: Sequence[int], type: str) -> list[str]:
        def word(index: int, value: int) -> str:
            if value in self.handles:
                return f"({self.portable(type)})(size_t){self.handles[value]}"
            if index % 2:
                keys = (name_of(words[index - 1], type), name_of(words[index - 1]))
                known = next(filter(None, map(PROPERTY_TYPES.get, keys)), "size_t")
                return self._number(value, known)
            names = (name_of(value, type), name_of(value)) if value >= _LEAST_LIMIT else ()
            return next((each for each in names if each.startswith("CL_")), literals.number(value))

        return [word(index, value) for index, value in enumerate(words)]


def _const(element: str) -> str:
    """The pointers in a list that is only read are only read through."""
    return f"const {element}" if element.endswith("*") else element


def _without_stars(type: str) -> tuple[str, str]:
    bare = type.removeprefix("const ").rstrip("* ")
    return bare, "*" * type.count("*")


def _unknown(why: str) -> str:
    raise NotExportable(why)
