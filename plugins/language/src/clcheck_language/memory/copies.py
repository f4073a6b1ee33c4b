"""Asynchronous copies between global and local memory."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from clcheck import CL, Handle, Requirement, Rig, Skip, detailed, extension
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip
from clcheck.kit.numerics import expect_same_bits
from clcheck.kit.types import SCALAR_TYPES, TYPES, WIDTHS, Array, Type, pragmas
from clcheck_language.memory.common import family, filled, group_size, lines

_SECTION = "C#async-copies"
_UCHAR, _UINT = TYPES["uchar"], TYPES["uint"]
_LARGEST = 128  # bytes of a vector
_GROUPS, _ITEMS = 2, 5
_ROOM = 16  # vectors for each copy, of which the first and the last are guards
_COUNTS_AND_STRIDES = [(0, 2), (3, 6), (7, 2), (14, 1)]


class _Frame:
    """The kernel `async_frame.cl` around some copies, with `size` elements on either side."""

    def __init__(
        self, rig: Rig, type: Type, size: int, copies: str, used: Sequence[Type] = ()
    ) -> None:
        if (needed := 2 * size * type.size) > rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE]:
            raise Skip(f"needs a CL_DEVICE_LOCAL_MEM_SIZE of at least {needed}")
        text = filled(
            "async_frame.cl",
            pragmas=pragmas(used),
            type=type,
            widest=max([type, *used], key=lambda each: each.size),
            size=size,
            copies=copies,
        )
        self._rig, self._type, self._size = rig, type, size
        self._program: Handle = rig.cl.build(text)

    def run(self, count: int, stride: int, local: Sequence[int] = ()) -> tuple[Array, Array]:
        """Memory before and after, indexed by side (global, local), work-group and element."""
        rig, local = self._rig, local or [group_size(self._rig.device, _ITEMS)]
        before = rig.random(self._type.dtype, (2, _GROUPS, self._size))
        memory, mirror = (GuardedBuffer(rig.cl, side) for side in before)
        arguments = memory.handle, mirror.handle, np.uint32(count), np.uint32(stride)
        kernel = rig.cl.kernel(self._program, "test", *arguments)
        launch_or_skip(rig.cl, kernel, [_GROUPS * local[0], *local[1:]], local)
        return before, np.stack([memory.read(), mirror.read()])


def _copied(before: Array, to_local: bool, in_global: Array, in_local: Array) -> Array:
    """Memory after the elements at some indices of one side went to those of the other."""
    after = before.copy()
    if to_local:
        after[1][:, in_local] = before[0][:, in_global]
    else:
        after[0][:, in_global] = before[1][:, in_local]
    return after


_FORMS = {
    "to_local": (False, True),
    "to_global": (False, False),
    "gather": (True, True),
    "scatter": (True, False),
}
"""Whether each is strided, and whether it goes to local memory."""


@frozen
class _Copy:
    """One of a kernel's copies. It has `_ROOM` vectors from the byte `start` on both sides."""

    vector: Type
    strided: bool
    to_local: bool
    start: int

    @property
    def place(self) -> slice:
        return slice(self.start, self.start + _ROOM * self.vector.size)

    @property
    def statement(self) -> str:
        ends = [
            f"({space} {self.vector} *)({space[0]} + {self.start}) + 1"
            for space in ("global", "local")
        ]
        arguments = ", ".join(ends[::-1] if self.to_local else ends)
        if self.strided:
            return f"event = async_work_group_strided_copy({arguments}, count, stride, event);"
        return f"event = async_work_group_copy({arguments}, count, event);"

    @property
    def parts(self) -> dict[str, Array]:
        """Its bytes, by sub-case. A driver that skips the padding of three does so for any type."""
        indices = np.arange(self.place.start, self.place.stop)
        is_padding = indices % self.vector.size >= self.vector.width * self.vector.scalar.size
        padding = {"fourth of three": indices[is_padding]} if is_padding.any() else {}
        return {self.vector.name: indices[~is_padding], **padding}

    def expected(self, before: Array, count: int, stride: int) -> Array:
        """A vector of three is copied as one of four."""
        size = self.vector.size
        vectors, of_first = np.arange(count)[:, None], self.start + size + np.arange(size)
        in_global = vectors * size * (stride if self.strided else 1) + of_first
        return _copied(before, self.to_local, in_global, vectors * size + of_first)


@family.case("async_copy.{form}", form=list(_FORMS), section=_SECTION)
def copies_vectors(rig: Rig, form: str) -> None:
    """A copy moves `count` vectors and nothing else; a stride applies to the global side."""
    # A kernel has each scalar type at one width, and the full level has a kernel for each turn.
    # The quick level has one turn, with every second type.
    first = list(_FORMS).index(form)
    types = SCALAR_TYPES if rig.full else SCALAR_TYPES[first % 2 :: 2]
    for turn in range(len(WIDTHS)) if rig.full else [first]:
        vectors = [
            type.vector(WIDTHS[(number + turn) % len(WIDTHS)])
            for number, type in enumerate(types)
            if type.is_supported(rig.device)
        ]
        _check_vectors(rig, form, vectors)


def _check_vectors(rig: Rig, form: str, vectors: Sequence[Type]) -> None:
    copies, end = [], 0
    for vector in sorted(vectors, key=lambda type: -type.size):  # so that each is aligned
        if 2 * (end + _ROOM * vector.size) <= rig.device.limits[CL.DEVICE_LOCAL_MEM_SIZE]:
            copies.append(_Copy(vector, *_FORMS[form], end))
            end = copies[-1].place.stop
    statements = ["event_t event = 0;", *(copy.statement for copy in copies)]
    statements.append("wait_group_events(1, &event);")
    frame = _Frame(rig, _UCHAR, -(-end // _LARGEST) * _LARGEST, lines(statements), vectors)
    runs = [(count, stride, *frame.run(count, stride)) for count, stride in _COUNTS_AND_STRIDES]
    for copy in copies:
        for name, part in copy.parts.items():
            with rig.subcase(name, f"of {copy.vector}; by side, work-group and byte"):
                for count, stride, before, after in runs:
                    expected = copy.expected(before, count, stride)
                    with detailed(f"count {count}, stride {stride}"):
                        expect_same_bits(after[..., part], expected[..., part])


_SIZE = 128


@frozen
class _Pattern:
    """Copies of uints in `async_frame.cl`, where `count` is 20 and `stride` 3.

    :param moves: each is whether it goes to local memory, and the global and the local indices.
    """

    statements: str
    moves: Sequence[tuple[bool, Sequence[int], Sequence[int]]]
    needs: Sequence[Requirement] = ()


def _block(start: int, *axes: tuple[int, int]) -> list[int]:
    """The indices of a block. Each axis is a length and a step, the outermost first."""
    indices = [start]
    for length, step in axes:
        indices = [index + n * step for index in indices for n in range(length)]
    return indices


_WAIT = "wait_group_events(1, &e);"
_BOTH_WAYS = _Pattern(
    "event_t e[2] = {async_work_group_strided_copy(l + 1, g + 2, count, stride, 0),"
    " async_work_group_copy(g + 67, l + 65, 3 * count, 0)}; wait_group_events(2, e);",
    [(True, range(2, 62, 3), range(1, 21)), (False, range(67, 127), range(65, 125))],
)
_EXTENDED = [extension("cl_khr_extended_async_copies")]
_PATTERNS = {
    "event_list": _BOTH_WAYS,
    "waits_out_of_order": _Pattern(
        "event_t e = async_work_group_copy(l, g + 1, count, 0);"
        "event_t f = async_work_group_copy(l + 30, g + 50, count, 0);"
        f"wait_group_events(1, &f); {_WAIT}",
        [(True, range(1, 21), range(20)), (True, range(50, 70), range(30, 50))],
    ),
    "in_a_loop": _Pattern(
        "for (uint n = 0; n < stride; n++) {"
        f"event_t e = async_work_group_copy(l + 21 * n, g + 40 * n, count, 0); {_WAIT} }}",
        [(True, _block(0, (3, 40), (20, 1)), _block(0, (3, 21), (20, 1)))],
    ),
    "there_and_back": _Pattern(
        f"event_t e = async_work_group_copy(l + 3, g, count, 0); {_WAIT}"
        "barrier(CLK_LOCAL_MEM_FENCE);"
        f"e = async_work_group_copy(g + 64, l, 2 * count, 0); {_WAIT}",
        [(True, range(20), range(3, 23)), (False, range(64, 104), range(40))],
    ),
    "prefetch": _Pattern(
        "prefetch(g + item, count); prefetch((global uchar3 *)g, count);"
        "prefetch((global float16 *)g, 2);"
        f"event_t e = async_work_group_copy(l, g, count, 0); {_WAIT}",
        [(True, range(20), range(20))],
    ),
    "fence": _Pattern(
        "event_t e = async_work_group_copy(l + 3, g, count, 0);"
        "async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);"
        f"e = async_work_group_copy(g + 64, l, 2 * count, e); {_WAIT}",
        [(True, range(20), range(3, 23)), (False, range(64, 104), range(40))],
        [extension("cl_khr_async_work_group_copy_fence")],
    ),
    "2D2D.to_local": _Pattern(
        f"event_t e = async_work_group_copy_2D2D(l, 2, g, 5, 4, stride, 4, count, 7, 0); {_WAIT}",
        [(True, _block(5, (4, 20), (3, 1)), _block(2, (4, 7), (3, 1)))],
        _EXTENDED,
    ),
    # Elements of 12 bytes, which no type has.
    "2D2D.to_global": _Pattern(
        f"event_t e = async_work_group_copy_2D2D(g, 1, l, 2, 12, 2, stride, 4, 5, 0); {_WAIT}",
        [(False, _block(3, (3, 15), (6, 1)), _block(6, (3, 12), (6, 1)))],
        _EXTENDED,
    ),
    "3D3D.to_local": _Pattern(
        "event_t e = async_work_group_copy_3D3D(l, 1, g, 2, 8, 2, stride, 2, 4, count, 3, 11, 0);"
        + _WAIT,
        [(True, _block(4, (2, 40), (3, 8), (4, 1)), _block(2, (2, 22), (3, 6), (4, 1)))],
        _EXTENDED,
    ),
    "3D3D.to_global": _Pattern(
        "event_t e = async_work_group_copy_3D3D(g, 7, l, 3, 4, stride, 2, 4, 5, count, 4, 9, 0);"
        + _WAIT,
        [(False, _block(7, (4, 9), (2, 4), (3, 1)), _block(3, (4, 20), (2, 5), (3, 1)))],
        _EXTENDED,
    ),
}
_FULL = ["waits_out_of_order", "prefetch"]
_QUICK = [name for name in _PATTERNS if name not in _FULL]
_LOCAL_SIZES = [(1,), (64,), (2, 3, 2)]


@family.case(
    "async_copy.{name}", name=_QUICK, needs=lambda name: _PATTERNS[name].needs, section=_SECTION
)
@family.case("async_copy.{name}", name=_FULL, level="full", section=_SECTION)
def copies_in_order(rig: Rig, name: str) -> None:
    """When the wait for their events returns, copies have moved their elements and no others."""
    _check_pattern(rig, _PATTERNS[name])


@family.case("async_copy.work_groups", section=_SECTION)
def copies_in_any_group(rig: Rig) -> None:
    """A copy is the same whatever the size and the dimensions of the work-group."""
    for local in _LOCAL_SIZES:
        with rig.subcase("x".join(map(str, local))):
            _check_pattern(rig, _BOTH_WAYS, local)


def _check_pattern(rig: Rig, pattern: _Pattern, local: Sequence[int] = ()) -> None:
    expected, after = _Frame(rig, _UINT, _SIZE, pattern.statements).run(20, 3, local)
    for to_local, in_global, in_local in pattern.moves:
        expected = _copied(expected, to_local, np.array(in_global), np.array(in_local))
    for side, name in enumerate(["global memory", "local memory"]):
        expect_same_bits(after[side], expected[side], name)
