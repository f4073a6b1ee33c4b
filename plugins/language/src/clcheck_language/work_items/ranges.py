"""ND-ranges, and what each work-item function returns in one."""

import math
from collections.abc import Callable

import attrs
import numpy as np

from clcheck import CL, Device, predicate
from clcheck.kit.types import Array


def has_non_uniform_groups(device: Device) -> bool:
    """Whether the local size need not divide the global one, in the newest OpenCL C."""
    is_offered = device.version < (3, 0) or device.limits[CL.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT]
    return device.c_version >= (2, 0) and bool(is_offered)


NON_UNIFORM_GROUPS = predicate("non-uniform work-groups", has_non_uniform_groups)


def _column(values: tuple[int, ...], unused: int) -> Array:
    return np.array([*values, unused, unused, unused][:3], np.uint64)[:, None]


@attrs.frozen
class Range:
    """The arguments of a launch. Arrays have a row for each of three dimensions.

    Where they have a column for each work-item, those are in the order of their linear ids.
    """

    size: tuple[int, ...]
    local: tuple[int, ...] = ()
    offset: tuple[int, ...] = ()

    def __str__(self) -> str:
        offset = f", offset {list(self.offset)}" if self.offset else ""
        return f"global size {list(self.size)}, local size {list(self.local)}{offset}"

    @property
    def items(self) -> int:
        return math.prod(self.size)

    @property
    def global_size(self) -> Array:
        return _column(self.size, 1)

    @property
    def enqueued_local_size(self) -> Array:
        return _column(self.local, 1)

    @property
    def global_offset(self) -> Array:
        return _column(self.offset, 0)

    @property
    def position(self) -> Array:
        """The global id, less the offset."""
        return np.indices(self.global_size[::-1, 0].tolist(), np.uint64).reshape(3, -1)[::-1]

    @property
    def global_id(self) -> Array:
        return np.asarray(self.position + self.global_offset)

    @property
    def local_id(self) -> Array:
        return np.asarray(self.position % self.enqueued_local_size)

    @property
    def group_id(self) -> Array:
        return np.asarray(self.position // self.enqueued_local_size)

    @property
    def num_groups(self) -> Array:
        return np.asarray((self.global_size - 1) // self.enqueued_local_size + 1)

    @property
    def local_size(self) -> Array:
        left = self.global_size - self.group_id * self.enqueued_local_size
        return np.asarray(np.minimum(self.enqueued_local_size, left))

    @property
    def local_linear_id(self) -> Array:
        return _linear(self.local_id, self.local_size)

    @property
    def group_linear_id(self) -> Array:
        return _linear(self.group_id, self.num_groups)


def _linear(ids: Array, sizes: Array) -> Array:
    return np.asarray((ids[2] * sizes[1] + ids[1]) * sizes[0] + ids[0])


@attrs.frozen
class Function:
    """A work-item function.

    :param name: without `get_`.
    :param values: what it returns in a range.
    :param beyond: what it returns for a dimension past the third; None if it takes no dimension.
    :param since: the first OpenCL C that has it.
    """

    name: str
    values: Callable[[Range], Array]
    beyond: int | None = None
    since: str = "1.1"

    def expected(self, range: Range, dimensions: Array) -> Array:
        """Its results for these arguments, which have a column for each work-item."""
        if self.beyond is None:
            return np.broadcast_to(self.values(range), dimensions.shape).astype(np.uint64)
        table = np.full((4, range.items), self.beyond, np.uint64)
        table[:3] = self.values(range)
        return np.take_along_axis(table, np.minimum(dimensions, 3), axis=0)


FUNCTIONS = (
    Function("global_size", lambda range: range.global_size, 1),
    Function("global_id", lambda range: range.global_id, 0),
    Function("global_offset", lambda range: range.global_offset, 0),
    Function("local_size", lambda range: range.local_size, 1),
    Function("enqueued_local_size", lambda range: range.enqueued_local_size, 1, "2.0"),
    Function("local_id", lambda range: range.local_id, 0),
    Function("num_groups", lambda range: range.num_groups, 1),
    Function("group_id", lambda range: range.group_id, 0),
    Function("work_dim", lambda range: np.array(len(range.size))),
    Function("global_linear_id", lambda range: np.arange(range.items), since="2.0"),
    Function("local_linear_id", lambda range: range.local_linear_id, since="2.0"),
)
