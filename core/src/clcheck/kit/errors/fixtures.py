"""Fixtures: valid objects that a table names, and that are made when a case first uses them."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
from attrs import frozen

from clcheck.cl.calls import Handle
from clcheck.cl.constants import CL
from clcheck.kit.context import Context
from clcheck.kit.requirements import Requirement, images
from clcheck.kit.rig import BaseRig
from clcheck.kit.types import Array

_Value = TypeVar("_Value")


@frozen(eq=False)
class Fixture(Generic[_Value]):
    """What `fixture` returns. `Fixtures.buffer` is one, and `Fixtures(rig).buffer` its object."""

    make: Callable[[Any], _Value]
    needs: Sequence[Requirement] = ()
    null: int | None = None
    fresh: bool = False

    @overload
    def __get__(self, holder: "Fixtures", owner: type) -> _Value: ...
    @overload
    def __get__(self, holder: object, owner: type) -> Self: ...
    def __get__(self, holder: object, owner: type) -> Self | _Value:
        return holder.get(self) if isinstance(holder, Fixtures) else self


@overload
def fixture(
    make: Callable[..., _Value],
    /,
    *arguments: object,
    needs: Sequence[Requirement] = (),
    null: int | None = None,
    fresh: bool = False,
) -> Fixture[_Value]: ...
@overload
def fixture(
    *, needs: Sequence[Requirement] = (), null: int | None = None, fresh: bool = False
) -> Callable[[Callable[..., _Value]], Fixture[_Value]]: ...
def fixture(
    make: Callable[..., Any] | None = None,
    /,
    *arguments: object,
    needs: Sequence[Requirement] = (),
    null: int | None = None,
    fresh: bool = False,
) -> Any:
    """Make a fixture of a function, or of a method of `Fixtures`. It is also a decorator.

        @fixture(null=CL.INVALID_SAMPLER, needs=[images()])
        def sampler(fixtures):
            return fixtures.cl.sampler()

        read_only = fixture(Fixtures.buffer_with, CL.MEM_READ_ONLY)

    :param make: is given the case's `Fixtures`, and returns the object.
    :param arguments: are given to `make` too.
    :param needs: what a device must have. Every case whose call names the fixture needs it.
    :param null: the code for NULL in its place. A call that names it gets that mistake.
    :param fresh: make another at each use. By default a case has one.
    """
    if make is None:
        return partial(fixture, needs=needs, null=null, fresh=fresh)
    return Fixture(lambda fixtures: make(fixtures, *arguments), needs, null, fresh)


def foreign(original: Fixture[_Value]) -> Fixture[_Value]:
    """The same fixture in another context: `foreign(Fixtures.buffer)`.

    :param original: a fixture that makes its object in `fixtures.cl`.
    """
    return Fixture(lambda fixtures: fixtures.foreign.get(original), original.needs, fresh=True)


class Fixtures:
    """The objects of one case in one context. A subclass may add more.

    What a sub-case makes is released at its end, so give each sub-case its own `Fixtures`.

    :param rig: the case's rig.
    :param cl: the context; by default `rig.cl`.
    """

    BUFFER_SIZE = 1024
    IMAGE_SIDE = 8
    IMAGE_FORMAT = (CL.RGBA, CL.UNSIGNED_INT8)  # every device with images has it

    def __init__(self, rig: BaseRig, cl: Context | None = None) -> None:
        self.rig = rig
        self.cl = cl or rig.cl
        self._made: dict[Fixture[Any], Any] = {}

    def get(self, wanted: Fixture[_Value]) -> _Value:
        """A fixture's object, which is made now if the case has none yet.

        :param wanted: any fixture, of this class or not.
        """
        if wanted.fresh or wanted not in self._made:
            self._made[wanted] = wanted.make(self)
        made: _Value = self._made[wanted]
        return made

    @cached_property
    def foreign(self) -> Self:
        """The same fixtures in a second context."""
        return type(self)(self.rig, self.rig.new_context())

    @fixture
    def platform(self) -> int:
        """The cl_platform_id."""
        return self.rig.platform_id

    @fixture(null=CL.INVALID_DEVICE)
    def device(self) -> int:
        """The cl_device_id."""
        return self.rig.device_id

    @fixture(null=CL.INVALID_CONTEXT)
    def context(self) -> Handle:
        """The cl_context."""
        return self.cl.handle

    @fixture(null=CL.INVALID_COMMAND_QUEUE)
    def queue(self) -> Handle:
        """The context's in-order queue."""
        return self.cl.queue

    @fixture(fresh=True)
    def host(self) -> Array:
        """Zeroed host memory, with room on both sides in case a region out of bounds is taken."""
        return np.zeros(9 * self.BUFFER_SIZE, np.uint8)[self.BUFFER_SIZE :]

    def buffer_with(self, flags: int) -> Handle:
        """A new buffer. It lies in `host` memory, so an overrun on a CPU harms no later case.

        :param flags: the CL.MEM_... flags for access.
        """
        flags |= CL.MEM_USE_HOST_PTR
        made: Handle = self.rig.call.clCreateBuffer(
            self.context, flags, self.BUFFER_SIZE, self.host
        )
        return made

    @fixture(null=CL.INVALID_MEM_OBJECT)
    def buffer(self) -> Handle:
        """A buffer of `BUFFER_SIZE` bytes."""
        return self.buffer_with(CL.MEM_READ_WRITE)

    def image_with(self, flags: int, format: tuple[int, int] = IMAGE_FORMAT) -> Handle:
        """A new 2D image of `IMAGE_SIDE` by `IMAGE_SIDE` texels.

        :param flags: the CL.MEM_... flags for access.
        :param format: the channel order and the channel type.
        """
        size = (self.IMAGE_SIDE, self.IMAGE_SIDE)
        return self.cl.image(CL.MEM_OBJECT_IMAGE2D, format, size, flags=flags)

    @fixture(null=CL.INVALID_MEM_OBJECT, needs=[images()])
    def image(self) -> Handle:
        """A 2D image of `IMAGE_FORMAT`."""
        return self.image_with(CL.MEM_READ_WRITE)

    def write_on(self, queue: int, *wait: int) -> Handle:
        """Enqueue a write of `buffer` that does not block, and return its event.

        :param queue: a queue of the context.
        :param wait: the wait list.
        """
        write = (queue, self.buffer, CL.FALSE, 0, self.BUFFER_SIZE, self.host)
        return self.rig.call.enqueue("clEnqueueWriteBuffer", *write, wait=wait)

    @fixture(null=CL.INVALID_EVENT)
    def event(self) -> Handle:
        """The event of a write that has completed."""
        event = self.write_on(self.queue)
        self.cl.wait(event)
        return event

    @fixture(null=CL.INVALID_EVENT)
    def user_event(self) -> Handle:
        """A user event that is not yet complete."""
        return self.cl.user_event()
