"""A valid call as data, and the mistakes that can be made in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from types import FunctionType
from typing import Any, NamedTuple

from clcheck import CL, Made, Requirement, compiler, device_version, images
from clcheck_probes.api.scene import Scene


class Thing:
    """Stands for something of a `Scene` that does not exist yet: `the.foreign.buffer`."""

    def __init__(self, path: tuple[str, ...] = (), arguments: tuple[Any, ...] = ()) -> None:
        self.path, self.arguments = path, arguments

    def __getattr__(self, name: str) -> "Thing":
        return Thing((*self.path, name))

    def __call__(self, *arguments: object) -> "Thing":
        return Thing(self.path, arguments)


the = Thing()


def _resolved(value: Any, scene: Scene) -> Any:
    if isinstance(value, Thing):
        found: Any = reduce(getattr, value.path, scene)
        return found(*value.arguments) if value.arguments else found
    if isinstance(value, list):
        return [_resolved(each, scene) for each in value]
    return value(scene) if isinstance(value, FunctionType) else value


def _names(values: Sequence[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, Thing):
            yield value.path[-1]
        elif isinstance(value, list):
            yield from _names(value)


class Leeway(NamedTuple):
    """Why another answer is only a warning: on every device, or on those older than `before`."""

    why: str
    before: tuple[int, int] | None = None
    may_crash: bool = False


# Of the handles that are no "valid image" or no "valid buffer", a driver must detect only NULL.
WRONG_SORT = Leeway("only a NULL object must be detected", may_crash=True)


class Mistake(NamedTuple):
    """Arguments that replace the valid ones, and the codes that may answer them."""

    codes: tuple[int, ...]
    changes: Mapping[str, Any]
    needs: Sequence[Requirement] = ()
    leeway: Leeway | None = None
    is_quick: bool = True


# NULL in the place of these things gives these codes.
_NULL_CODES = {
    "device": CL.INVALID_DEVICE,
    "context": CL.INVALID_CONTEXT,
    "queue": CL.INVALID_COMMAND_QUEUE,
    "sampler": CL.INVALID_SAMPLER,
    "kernel": CL.INVALID_KERNEL,
    **dict.fromkeys(("buffer", "new_buffer", "image", "new_image"), CL.INVALID_MEM_OBJECT),
    **dict.fromkeys(("program", "unbuilt_program"), CL.INVALID_PROGRAM),
    **dict.fromkeys(("event", "user_event", "profiled_event"), CL.INVALID_EVENT),
}
_WAIT_LIST_MISTAKES: dict[str, tuple[int, dict[str, Any]]] = {
    "null_wait_list": (CL.INVALID_EVENT_WAIT_LIST, {"waits": 1}),
    "wait_list_without_count": (CL.INVALID_EVENT_WAIT_LIST, {"wait": [the.event]}),
    "null_in_wait_list": (CL.INVALID_EVENT_WAIT_LIST, {"waits": 1, "wait": [None]}),
    "foreign_event": (CL.INVALID_CONTEXT, {"waits": 1, "wait": [the.foreign.event]}),
}
# A driver that mishandles a wait list or a NULL object tends to do so in every command.
_REPRESENTATIVES = ("clEnqueueReadBuffer", "clEnqueueNDRangeKernel", "clEnqueueMarkerWithWaitList")


class Call:
    """A function with valid arguments, by name and in order.

    An argument may be a `Thing`, or a function of the scene.
    """

    def __init__(self, function: str, since: str = "1.2", /, **arguments: Any) -> None:
        self.function, self.since, self.arguments = function, since, arguments
        self.mistakes: dict[str, Mistake] = {}
        for name, value in arguments.items():
            if isinstance(value, Thing) and (code := _NULL_CODES.get(value.path[-1])):
                self.refuses(f"null_{name}", code, **{name: None})

    def refuses(
        self,
        name: str,
        codes: int | tuple[int, ...],
        /,
        *conditions: Requirement | Leeway,
        **changes: Any,
    ) -> None:
        """Add a mistake.

        If a later version added the error, require that version: an older driver may crash.
        """
        assert changes.keys() <= self.arguments.keys(), f"{self.function} has no {changes}"
        codes = codes if isinstance(codes, tuple) else (codes,)
        needs = [each for each in conditions if isinstance(each, Requirement)]
        leeway = next((each for each in conditions if isinstance(each, Leeway)), None)
        self.mistakes[name] = Mistake(codes, changes, needs, leeway)

    def leave_to_full(self, *names: str) -> None:
        """Keep mistakes out of the quick level: they tend to crash, and a crash costs a process."""
        for name in names:
            self.mistakes[name] = self.mistakes[name]._replace(is_quick=False)

    def needs(self, changes: Mapping[str, Any]) -> list[Requirement]:
        """What a device must have for the call to be made with these changes."""
        words = " ".join(
            [self.function, *_names([*{**self.arguments, **changes}.values()])]
        ).lower()
        needs = [device_version(self.since)]
        if "image" in words or "sampler" in words:
            needs.append(images())
        if "program" in words or "kernel" in words:
            needs.append(compiler())
        return needs

    def prepare(self, scene: Scene, **changes: Any) -> Callable[[], int | Made]:
        """Make the arguments now, and return a function that makes the call."""
        values = [_resolved(value, scene) for value in (self.arguments | changes).values()]
        rig = scene.rig
        makes = rig.raw.signatures[self.function].makes

        def make() -> int | Made:
            answer: int | Made = getattr(rig.raw, self.function)(*values)
            if (
                isinstance(answer, Made)
                and answer.handle
                and not answer.code
                and makes != "address"
            ):
                handle = rig.call.own(answer.handle, makes)
                if self.function == "clCreateUserEvent":  # an open one may hang a later case
                    rig.call.settles(handle)
            return answer

        rig.call.defer(values.clear)  # a command may use them until the case ends
        return make


class Command(Call):
    """A clEnqueue function, given without its queue and its last three arguments."""

    def __init__(self, function: str, type: int, /, **arguments: Any) -> None:
        super().__init__(function, queue=the.queue, **arguments, waits=0, wait=None, event=None)
        self.type = type
        for name, (code, changes) in _WAIT_LIST_MISTAKES.items():
            self.refuses(name, code, **changes)
        if function not in _REPRESENTATIVES:
            self.leave_to_full(*self.mistakes)
        for name, value in arguments.items():
            sort = value.path[-1].removeprefix("new_") if isinstance(value, Thing) else ""
            if sort in ("buffer", "image"):
                self.refuses(
                    f"foreign_{name}", CL.INVALID_CONTEXT, **{name: getattr(the.foreign, sort)}
                )
