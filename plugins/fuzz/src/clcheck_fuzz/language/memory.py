"""The interpreter's memory: one array of bytes for all work-items, which notices races."""

from collections.abc import Sequence

import numpy as np

from clcheck import Array
from clcheck.kit.types import Type

from .tree import Variable
from .types import AnyType, ArrayOf, PointerTo, round_up

GLOBAL_FILL = 85  # what each element of a global array holds at first
SHARED = ("local", "global")

_NOBODY, _SEVERAL, _FIRST_ATOMIC = -1, -2, -3
_ALIGNMENT = 8
_BYTE, _POINTER = np.dtype(np.uint8), np.dtype(np.int64)


class Undefined(Exception):
    """The program has no single right result."""


class Memory:
    """An address, a value and a mask each have one row for each work-item, group after group.

    No function calls itself, so each variable has one place for the whole run.
    """

    def __init__(self, variables: Sequence[Variable], groups: int, group_size: int) -> None:
        self._items = np.arange(groups * group_size)
        self._groups, self._group_size = groups, group_size
        copy_of = {"private": self._items} | dict.fromkeys(SHARED, self._items // group_size)
        self.addresses: dict[Variable, Array] = {}
        self._shared: list[tuple[Variable, slice]] = []
        end = self._shared_end = 0
        for variable in sorted(variables, key=lambda each: each.space not in SHARED):
            copies = copy_of.get(variable.space, self._items * 0)
            self.addresses[variable] = (end + copies * variable.type.size)[:, None]
            span = slice(end, end + (int(copies[-1]) + 1) * variable.type.size)
            end = round_up(span.stop, _ALIGNMENT)
            if variable.space in SHARED:
                self._shared.append((variable, span))
                self._shared_end = end
        self._bytes = np.zeros(end, np.uint8)
        # Who has used each element of shared memory since the last fence, by its first byte.
        self._reader = np.full(self._shared_end, _NOBODY)
        self._writer = np.full(self._shared_end, _NOBODY)
        self._is_set = np.zeros(self._shared_end, bool)
        self._fill()

    def load(self, address: Array, type: AnyType) -> Array:
        """Numbers have a column for each component, and arrays and records one for each byte."""
        view, index = self._cells(address, type)
        return view[index]

    def store(self, address: Array, type: AnyType, value: Array, mask: Array) -> None:
        """Store the rows of the mask."""
        view, index = self._cells(address, type)
        view[index[mask]] = value[mask]

    def combine(self, address: Array, function: np.ufunc, value: Array, mask: Array) -> None:
        """Apply an atomic operation for each row of the mask."""
        view = self._bytes.view(value.dtype)
        function.at(view, address[mask, 0] // value.itemsize, value[mask, 0])

    def contents(self, variable: Variable) -> Array:
        """All the groups' copies of a shared array."""
        assert isinstance(variable.type, ArrayOf) and isinstance(variable.type.element, Type)
        return self._bytes[dict(self._shared)[variable]].view(variable.type.element.dtype)

    def note_read(self, address: Array, mask: Array) -> None:
        """Raise `Undefined` unless these work-items may read there."""
        cells, items = self._shared_cells(address, mask)
        if not self._is_set[cells].all():
            raise Undefined("a read of local memory that was never written")
        _refuse_others(self._writer[cells], items)
        before = self._reader[cells]
        self._reader[cells] = items
        is_shared = (self._reader[cells] != items) | ((before != _NOBODY) & (before != items))
        self._reader[cells[is_shared]] = _SEVERAL

    def note_write(self, address: Array, mask: Array) -> None:
        """Raise `Undefined` unless these work-items may write there."""
        cells, items = self._shared_cells(address, mask)
        _refuse_others(self._reader[cells], items)
        _refuse_others(self._writer[cells], items)
        self._writer[cells], self._is_set[cells] = items, True
        _refuse_others(self._writer[cells], items)

    def note_atomic(self, address: Array, mask: Array, kind: int) -> None:
        """Atomics of one kind commute, so together they count as one more work-item."""
        cells, _ = self._shared_cells(address, mask)
        if not self._is_set[cells].all():
            raise Undefined("an atomic on local memory that was never written")
        _refuse_others(self._reader[cells], _FIRST_ATOMIC - kind)
        _refuse_others(self._writer[cells], _FIRST_ATOMIC - kind)
        self._writer[cells] = _FIRST_ATOMIC - kind

    def fence(self, spaces: Sequence[str], mask: Array) -> None:
        """The groups of the mask have passed a barrier."""
        groups = mask[:: self._group_size]
        for variable, span in self._shared:
            if variable.space in spaces:
                for users in (self._reader, self._writer):
                    users[span].reshape(self._groups, -1)[groups] = _NOBODY

    def _fill(self) -> None:
        for variable, span in self._shared:
            if variable.space == "global":
                self.contents(variable)[:], self._is_set[span] = GLOBAL_FILL, True
        for variable, address in self.addresses.items():
            if variable.contents:
                assert isinstance(variable.type, ArrayOf)
                assert isinstance(variable.type.element, Type)
                data = np.array(variable.contents, variable.type.element.dtype).view(np.uint8)
                self._bytes[address[0, 0] :][: data.size] = data

    def _cells(self, address: Array, type: AnyType) -> tuple[Array, Array]:
        if isinstance(type, Type):
            dtype, count = type.dtype, type.width
        else:
            dtype, count = (_POINTER, 1) if isinstance(type, PointerTo) else (_BYTE, type.size)
        first = address // dtype.itemsize
        return self._bytes.view(dtype), first if count == 1 else first + np.arange(count)

    def _shared_cells(self, address: Array, mask: Array) -> tuple[Array, Array]:
        chosen = mask & (address[:, 0] < self._shared_end)  # a generic pointer may be private
        return address[chosen, 0], self._items[chosen]


def _refuse_others(users: Array, items: Array | int) -> None:
    if np.count_nonzero((users != _NOBODY) & (users != items)):
        raise Undefined("a race")
