"""The table of raw entry points: error codes are values here, and plugins can wrap any call."""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clcheck.cl.signatures import SIGNATURES, Signature

Entry = Callable[..., Any]
_Wrapper = TypeVar("_Wrapper", bound=Entry)


class Made(NamedTuple):
    """What a raw function with an `errcode_ret` parameter returns."""

    handle: int
    code: int


class Api:
    """`api.clFinish(queue)` calls the driver with the C parameters, less `errcode_ret`.

    An argument is an int, None (NULL), bytes or str, a numpy array, a list (an array of handles or
    sizes), a ctypes object, or a pyopencl object. The answer is the error code, or `Made`.
    """

    def __init__(self, address_of: Callable[[str], int]) -> None:
        self.signatures: dict[str, Signature] = {}
        self._address_of = address_of
        self._borrowed: dict[int, object] = {}
        for name, signature in SIGNATURES.items():
            self.declare(name, signature)

    def __getattr__(self, name: str) -> Entry:
        raise AttributeError(f"{name} is not in the table of entry points; declare it first")

    def declare(self, name: str, signature: Signature) -> None:
        """Add an entry point, such as a vendor's own."""

        @cache
        def function() -> Any:
            return signature.prototype()(self._address_of(name))

        def call(*arguments: int) -> int | Made:
            if not signature.makes:
                return int(function()(*arguments))
            code = ctypes.c_int32(_NEVER_SET)
            return Made(function()(*arguments, code) or 0, code.value)

        self.signatures[name] = signature
        self._install(name, call)

    def wraps(self, *names: str) -> Callable[[_Wrapper], _Wrapper]:
        """A decorator that puts `wrapper(inner, *arguments)` in the place of these entry points.

        The wrapper sees what C would: every argument is an int, and NULL is 0.
        """

        def install(wrapper: _Wrapper) -> _Wrapper:
            for name in names:
                self._install(name, partial(wrapper, getattr(self, name)))
            return wrapper

        return install

    def copy(self) -> "Api":
        """The table as it is now, for a wrapper that has to call what lies beneath it."""
        copy = Api.__new__(Api)
        vars(copy).update(vars(self))
        return copy

    def forget_borrowed(self) -> None:
        """Let go of the host memory that was lent to commands, once they have all finished."""
        self._borrowed.clear()

    def _install(self, name: str, call: Entry) -> None:
        signature = self.signatures[name]
        count = len(signature.parameters.replace(" ", ""))

        def entry(*arguments: object) -> Any:
            if len(arguments) != count:
                raise TypeError(f"{name} takes {count} arguments, not {len(arguments)}")
            alive: list[object] = []
            plain = [a if type(a) is int else _as_int(a, alive) for a in arguments]
            if signature.borrows and signature.borrows(plain):
                # Were a failing case to free it, we would crash the driver and then blame it.
                self._borrowed.update((id(each), each) for each in alive)
            return call(*plain)

        setattr(self, name, entry)


_NEVER_SET = 0x7FFF_FFFF  # what `errcode_ret` holds if the driver does not write it


def _as_int(value: Any, alive: list[object]) -> int:
    """The number that C sees. Whatever it points to goes into `alive`."""
    if value is None:
        return 0
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, str | bytes):
        value = ctypes.create_string_buffer(value.encode() if isinstance(value, str) else value)
    elif isinstance(value, list | tuple):
        value = (ctypes.c_size_t * len(value))(*[_as_int(each, alive) for each in value])
    alive.append(value)
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("an array that is passed to the driver must be contiguous")
        return int(value.ctypes.data)
    if isinstance(value, ctypes._CFuncPtr | ctypes._Pointer):  # type: ignore[attr-defined]
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    if hasattr(value, "int_ptr"):
        return int(value.int_ptr)
    try:
        return ctypes.addressof(value)
    except TypeError:
        hint = ": pass its .handle or .queue" if hasattr(value, "handle") else ""
        raise TypeError(f"a {type(value).__name__} is no argument for a C call{hint}") from None


def memory_at(address: int, dtype: DTypeLike, count: int = 1) -> NDArray[Any]:
    """A writable view of `count` elements at a C pointer. It is valid while that memory is."""
    if not count:
        return np.empty(0, dtype)
    if not address:
        raise ValueError("cannot view the memory at NULL")
    size = np.dtype(dtype).itemsize * count
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), dtype)
