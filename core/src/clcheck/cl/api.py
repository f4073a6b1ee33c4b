"""The table of raw entry points: error codes are values here, and plugins can wrap any call."""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clcheck.cl.allocations import FREES, addresses_freed
from clcheck.cl.arguments import new_struct, to_c
from clcheck.cl.claims import Claims
from clcheck.cl.constants import CL, learn_names
from clcheck.cl.generated.entry_points import RawEntryPoints
from clcheck.cl.handles import Pointer
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import Registry, dotted
from clcheck.cl.revisions import OlderFunction
from clcheck.cl.signatures import Signature, completed_from, signatures_of
from clcheck.outcomes import Skip

Entry = Callable[..., Any]
_Wrapper = TypeVar("_Wrapper", bound=Entry)

_NEVER_SET = 0x7FFF_FFFF  # what `errcode_ret` holds if the driver does not write it
_TYPE_OF_LETTER = {"f": "float", "d": "double"}


class Made(NamedTuple):
    """What a raw function with an `errcode_ret` parameter returns."""

    handle: int
    code: int


class FirstCalls:
    """`tell` hears of each entry point that is not yet in `names`, before the driver does."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.tell: Callable[[str], None] = lambda name: None


class Api(RawEntryPoints):
    """`api.clFinish(queue)` calls the driver with the C parameters, less `errcode_ret`.

    An argument is an int, None (NULL), bytes or str, a numpy array, a list (an array of the
    parameter's own element type), a dict (a struct), a ctypes object, or a pyopencl object. The
    answer is the C function's, or `Made` if that has an `errcode_ret`.

    `signatures` has each entry point's `Signature`, and `registry` every declaration.

    :param address_of: finds an entry point, at its first call.
    """

    def __init__(self, address_of: Callable[[str], int]) -> None:
        self.registry = KHRONOS
        self.signatures: dict[str, Signature] = dict(_khronos_signatures())
        self._address_of = address_of
        self._claims = Claims()
        # Innermost first. One without a name is for every entry point, and is told which.
        self._wrappers: list[tuple[str | None, Entry]] = []
        self._borrowed: dict[int, object] = {}
        self._allocations: dict[int, Pointer] = {}  # that some `Calls` will free
        self._first_calls = FirstCalls()
        # Each is told of a call before it is made, with the memory that its pointers point to.
        self._listeners: list[Callable[[list[object]], None]] = []
        # Makes each call from outside all wrappers, as `watch(name, call, arguments, that memory)`.
        self._watch: Callable[[str, Entry, list[Any], list[object]], Any] | None = None

    def __getattr__(self, name: str) -> Entry:
        if name not in vars(self).get("signatures", ()):
            raise AttributeError(f"{name} is not in the table of entry points; declare it first")
        call = self._driver(name)
        for wrapped, wrapper in self._wrappers:
            if wrapped is None:
                call = partial(wrapper, name, self._converting(name, call))
            elif wrapped == name:
                call = partial(wrapper, self._converting(name, call))
        return self._install(name, call)

    def include(self, declarations: Registry) -> None:
        """Add a vendor's extension. An entry point that was known keeps its wrappers.

        :param declarations: what `read_declarations` gave.
        """
        registry = self.registry | declarations
        signatures = signatures_of(registry, list(declarations.functions))
        self._claims.add(declarations, signatures)
        self.registry = registry
        learn_names(declarations)
        for name, signature in signatures.items():
            self._replace(name, signature)

    def declare(self, name: str, signature: Signature) -> None:
        """Add one entry point without a prototype. One that was known keeps its wrappers.

        :param name: its C name.
        :param signature: such as `Signature("pu")`, for a handle and a cl_uint.
        """
        self._claims.add(Registry(), {name: signature})
        known = self.signatures.get(name)
        self._replace(name, completed_from(known, signature) if known else signature)

    def wraps(self, *names: str) -> Callable[[_Wrapper], _Wrapper]:
        """A decorator that puts `wrapper(inner, *arguments)` in the place of these entry points.

        The wrapper sees what C would: every argument is an int, and NULL is 0.

        :param names: of the entry points.
        """

        def install(wrapper: _Wrapper) -> _Wrapper:
            for name in names:
                self._install(name, partial(wrapper, self._as_inner(name)))
                self._wrappers.append((name, wrapper))
            return wrapper

        return install

    def wraps_all(self, wrapper: _Wrapper) -> _Wrapper:
        """A decorator like `wraps`, for every entry point, with those that are declared later.

        :param wrapper: called as `wrapper(name, inner, *arguments)`.
        """
        for name in self.signatures.keys() & vars(self):
            self._install(name, partial(wrapper, name, self._as_inner(name)))
        self._wrappers.append((None, wrapper))
        return wrapper

    def copy(self) -> "Api":
        """The table as it is now, for a wrapper that has to call what lies beneath it."""
        copy = Api.__new__(Api)
        vars(copy).update(vars(self))
        copy.signatures, copy._wrappers = dict(self.signatures), list(self._wrappers)
        copy._claims, copy._watch = Claims(), None
        for name in self.signatures.keys() & vars(self):
            setattr(copy, name, self._as_inner(name))
        return copy

    def struct(self, type: str, /, **members: object) -> Any:
        """A ctypes struct: `struct("cl_buffer_region", origin=0, size=64)`.

        :param type: its C name.
        :param members: values, as for arguments. Those left out are 0.
        """
        return new_struct(type, members, self.registry)

    def forget_borrowed(self) -> None:
        """Let go of the host memory that was lent to commands, once they have all finished."""
        self._borrowed.clear()

    def _replace(self, name: str, signature: Signature) -> None:
        self.signatures[name] = signature
        vars(self).pop(name, None)

    def _install(self, name: str, call: Entry) -> Entry:
        entry = self._converting(name, call, is_outermost=True)
        vars(entry)["as_inner"] = self._converting(name, call)
        setattr(self, name, entry)
        return entry

    def _as_inner(self, name: str) -> Entry:
        """The entry point for a wrapper to call, so that `_watch` sees each call once."""
        entry: Entry = getattr(self, name)
        return getattr(entry, "as_inner", entry)

    def _driver(self, name: str) -> Entry:
        """The innermost call, which takes and gives plain numbers."""
        signature = self.signatures[name]
        function: Entry | None = None
        gives_pointer, first_calls = signature.c_result is ctypes.c_void_p, self._first_calls

        def call(*arguments: int) -> Any:
            nonlocal function
            function = function or _bound(name, signature, self._address_of(name))
            if name not in first_calls.names:
                first_calls.names.add(name)
                first_calls.tell(name)
            if signature.makes:
                code = ctypes.c_int32(_NEVER_SET)
                return Made(function(*arguments, code) or 0, code.value)
            return (function(*arguments) or 0) if gives_pointer else function(*arguments)

        return call

    def _converting(self, name: str, call: Entry, *, is_outermost: bool = False) -> Entry:
        """The call, with a front that takes Python's values."""
        signature, registry = self.signatures[name], self.registry
        types = signature.types or [_TYPE_OF_LETTER.get(x, "void *") for x in signature.letters]
        count, borrows, listeners = len(types), signature.borrows, self._listeners
        if name in FREES:
            call = partial(self._noting_frees, name, call)

        def entry(*arguments: object) -> Any:
            if len(arguments) != count:
                names = f": {', '.join(signature.names)}" if signature.names else ""
                raise TypeError(f"{name} takes {count} arguments, not {len(arguments)}{names}")
            alive: list[object] = []
            plain = [
                int(each) if isinstance(each, int) else to_c(each, types[index], registry, alive)
                for index, each in enumerate(arguments)
            ]
            for listener in listeners:
                listener(alive)
            if borrows and borrows(plain):
                # Were a failing case to free it, we would crash the driver and then blame it.
                self._borrowed.update((id(each), each) for each in alive)
            if is_outermost and self._watch:
                return self._watch(name, call, plain, alive)
            return call(*plain)

        return entry

    def _noting_frees(self, name: str, call: Entry, *arguments: int) -> Any:
        """Memory has no reference count: what a case has freed must not be freed for it again."""
        # Before the call, after which another thread may be given the same address.
        freed = [self._allocations.get(each) for each in addresses_freed(name, arguments)]
        answer = call(*arguments)
        is_void = KHRONOS.functions[name].result == "void"  # whatever a plugin has declared
        if is_void or answer == CL.SUCCESS:
            for pointer in filter(None, freed):
                pointer.released = True
        return answer


@cache
def _khronos_signatures() -> dict[str, Signature]:
    return signatures_of(KHRONOS, list(KHRONOS.functions))


def _bound(name: str, signature: Signature, address: int) -> Entry:
    """The C function. That of an older revision is not given the parameters that it lacks."""
    prototype = signature.prototype()
    if not isinstance(address, OlderFunction):
        return prototype(address)  # type: ignore[no-any-return]
    change = address.predates
    lacking = [index for index, each in enumerate(signature.names) if each in change.parameters]
    kept = [index for index in range(len(prototype._argtypes_)) if index not in lacking]
    older = ctypes.CFUNCTYPE(prototype._restype_, *(prototype._argtypes_[n] for n in kept))(address)

    def call(*arguments: int) -> Any:
        for index in lacking:
            if arguments[index]:
                wanted = f"{change.extension} {dotted(change.revision)} or later"
                raise Skip(f"needs {wanted}, for the {signature.names[index]} of {name}")
        return older(*(arguments[index] for index in kept))

    return call


def memory_at(address: int, dtype: DTypeLike, count: int = 1) -> NDArray[Any]:
    """A writable view of the memory at a C pointer. It is valid while that memory is.

    :param address: the pointer.
    :param dtype: the elements' type.
    :param count: their number.
    """
    if not count:
        return np.empty(0, dtype)
    if not address:
        raise ValueError("cannot view the memory at NULL")
    size = np.dtype(dtype).itemsize * count
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), dtype)
