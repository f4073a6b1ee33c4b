"""A valid call as data, and the mistakes that can be made in it."""

import ctypes
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from types import FunctionType
from typing import Any, Literal

from attrs import evolve, field, frozen

from clcheck.cl.api import Made
from clcheck.cl.calls import Handle
from clcheck.cl.constants import CL, name_of
from clcheck.cl.recording import WrongPointer, demand
from clcheck.cl.registry import ERROR_CODE
from clcheck.harms import Harm
from clcheck.kit.checks import expect, expect_code
from clcheck.kit.errors.fixtures import Fixture, Fixtures, foreign
from clcheck.kit.errors.warnings import WarnOnly, warn_only
from clcheck.kit.requirements import Requirement
from clcheck.kit.rig import BaseRig


@frozen(eq=False)
class Mistake:
    """What `Call.refuses` records: arguments that replace valid ones, and the codes for them."""

    call: "Call" = field(repr=False)
    name: str
    codes: tuple[int, ...]
    changes: Mapping[str, Any]
    needs: Sequence[Requirement]  # with those of the call and of the fixtures
    warn_only: WarnOnly | None = None
    level: Literal["quick", "full"] = "quick"

    def check(self, fixtures: Fixtures, before: Callable[[], object] | None = None) -> None:
        """Make the call with this mistake, and judge the answer.

        :param fixtures: makes the arguments.
        :param before: is called between that and the call, such as `GL.glFinish`.
        """
        rig, lenient = fixtures.rig, self.warn_only
        make = self.call.prepare(fixtures, **self.changes)
        if before:
            before()
        why = lenient.why if lenient and lenient.applies_to(rig.device) else ""
        if lenient and why and lenient.may_crash:
            rig.undefined(why)
        if self.codes != (CL.SUCCESS,):  # only now, since the set-up was valid
            rig.set_harm(Harm.INVALID)
        answer = make()
        code = answer.code if isinstance(answer, Made) else answer
        if lenient and lenient.codes and code not in lenient.codes:
            why = ""
        with warn_only(rig, why) if why else nullcontext():
            self._judge(rig, answer)

    def _judge(self, rig: BaseRig, answer: int | Made) -> None:
        function = self.call.function
        if _returns_only_a_pointer(rig, function):
            wanted = "a pointer" if CL.SUCCESS in self.codes else "NULL"
            got = "a pointer" if answer else "NULL"
            harm = None if answer else Harm.REFUSED
            if got != wanted:
                demand(WrongPointer(function, is_null=not answer))
            expect(got == wanted, f"{function}: expected {wanted}, got {got}", harm=harm)
        elif self.codes and rig.raw.signatures[function].gives_code:
            expect_code(answer, *self.codes, what=function)
        else:
            raise TypeError(
                f"{function} returns {rig.raw.signatures[function].result}, so "
                f"{self.name} cannot be judged by {self.answers}"
            )

    @property
    def answers(self) -> str:
        """The right answers, in words."""
        return " or ".join(name_of(code, ERROR_CODE) for code in self.codes) or "NULL"


class Call:
    """An entry point with valid arguments.

    It begins with the control `valid`, which changes nothing and must succeed, and with a mistake
    `null_NAME` for each argument whose fixture has a code for NULL.

    :param function: the entry point's name. It is also `id`, which begins the ids of the cases.
    :param needs: what a device must have, besides what the fixtures need.
    :param arguments: in the order of the C parameters, less `errcode_ret`, under any names. Each is
        what `rig.raw` takes, a fixture, a function of the rig, or a list of these.
    """

    def __init__(self, function: str, /, *needs: Requirement, **arguments: Any) -> None:
        if not all(isinstance(each, Requirement) for each in needs):
            raise TypeError(f"{function}: after the name come requirements; give arguments by name")
        self.function = self.id = function
        self.arguments = arguments
        self.needs = [*needs, *_needs_of(arguments.values())]
        self.mistakes: dict[str, Mistake] = {}
        self.refuses("valid", CL.SUCCESS)
        for name, value in arguments.items():
            if isinstance(value, Fixture) and value.null is not None:
                self.refuses(f"null_{name}", value.null, **{name: None})

    def refuses(
        self,
        name: str,
        codes: int | Sequence[int] | None,
        /,
        *conditions: Requirement | WarnOnly,
        **changes: Any,
    ) -> None:
        """Add a mistake: `call.refuses("zero_size", CL.INVALID_BUFFER_SIZE, size=0)`.

        :param name: ends the case's id. It replaces an earlier mistake of that name.
        :param codes: the right answer, or several if several of the specification's rules fit.
            None is NULL, for a function without codes such as clSVMAlloc.
        :param conditions: requirements, and at most one `WarnOnly`. If a later version added the
            error, require that version: an older driver may crash.
        :param changes: the arguments that differ from the valid ones.
        """
        self._check_names("argument", changes, self.arguments)
        if codes is not None and not isinstance(codes, int) and not codes:
            raise TypeError(f"{self.function}, {name}: a mistake needs at least one code")
        needs = [each for each in conditions if isinstance(each, Requirement)]
        lenient = [each for each in conditions if isinstance(each, WarnOnly)]
        if len(needs) + len(lenient[:1]) != len(conditions):
            advice = "after the codes come requirements and one WarnOnly; several codes are a tuple"
            raise TypeError(f"{self.function}, {name}: {advice}")
        self.mistakes[name] = Mistake(
            self,
            name,
            (codes,) if isinstance(codes, int) else tuple(codes or ()),
            changes,
            [*self.needs, *_needs_of(changes.values()), *needs],
            lenient[0] if lenient else None,
        )

    def leave_to_full(self, *names: str) -> None:
        """Keep mistakes out of the quick level, such as those that crash many drivers.

        :param names: of mistakes that the call has.
        """
        self._check_names("mistake", names, self.mistakes)
        for name in names:
            self.mistakes[name] = evolve(self.mistakes[name], level="full")

    def drop(self, *names: str) -> None:
        """Remove mistakes that the call began with, if the specification has no code for them.

        :param names: of mistakes that the call has.
        """
        self._check_names("mistake", names, self.mistakes)
        for name in names:
            del self.mistakes[name]

    def prepare(self, fixtures: Fixtures, /, **changes: Any) -> Callable[[], int | Made]:
        """Make the arguments now, and return a function that makes the raw call.

        An object that the call makes, rightly or not, is released with the case's others.

        :param fixtures: makes the arguments.
        :param changes: the arguments that differ from the valid ones.
        """
        self._check_names("argument", changes, self.arguments)
        rig = fixtures.rig
        values = [_resolved(value, fixtures) for value in (self.arguments | changes).values()]
        rig.call.defer(values.clear)  # a command may use them until the case ends

        def make() -> int | Made:
            _spare_from_release(rig, self.function, values)
            answer: int | Made = getattr(rig.raw, self.function)(*values)
            if pointer := _pointer_made(rig, self.function, answer):
                rig.call._take(self.function, values, pointer)
            return answer

        return make

    def _check_names(self, what: str, names: Iterable[str], known: Mapping[str, object]) -> None:
        for name in names:
            if name not in known:
                raise TypeError(f"{self.function} has no {what} {name!r}, only {', '.join(known)}")


class Command(Call):
    """A `clEnqueue...` function, given without its queue and its last three arguments.

    Those are named `queue`, `waits`, `wait` and `event`. It begins with the mistakes of a `Call`,
    and with `null_wait_list`, `wait_list_without_count`, `null_in_wait_list` and `foreign_event`.

    :param function: the entry point's name.
    :param needs: what a device must have, besides what the fixtures need.
    :param arguments: those between the queue and the wait list, as for a `Call`.
    """

    def __init__(self, function: str, /, *needs: Requirement, **arguments: Any) -> None:
        events = {"waits": 0, "wait": None, "event": None}
        super().__init__(function, *needs, queue=Fixtures.queue, **arguments, **events)
        bad_list = CL.INVALID_EVENT_WAIT_LIST
        self.refuses("null_wait_list", bad_list, waits=1)
        self.refuses("wait_list_without_count", bad_list, wait=[Fixtures.event])
        self.refuses("null_in_wait_list", bad_list, waits=1, wait=[None])
        self.refuses("foreign_event", CL.INVALID_CONTEXT, waits=1, wait=[foreign(Fixtures.event)])

    def enqueue(self, fixtures: Fixtures, /, *wait: int, **changes: Any) -> Handle:
        """Enqueue the valid command, and return its event.

        :param fixtures: makes the arguments.
        :param wait: the wait list.
        :param changes: other valid arguments, such as another `queue`.
        """
        event = ctypes.c_void_p()
        events = {"waits": len(wait), "wait": list(wait) or None, "event": event}
        expect_code(self.prepare(fixtures, **changes, **events)(), CL.SUCCESS, what=self.function)
        if not event.value:
            demand(WrongPointer(self.function, is_null=True))
        expect(event.value, f"{self.function}: expected an event, got NULL")
        return fixtures.rig.call.own(event.value or 0, "Event")


def _needs_of(values: Iterable[object]) -> Iterator[Requirement]:
    for value in values:
        if isinstance(value, Fixture):
            yield from value.needs
        elif isinstance(value, list):
            yield from _needs_of(value)


def _resolved(value: Any, fixtures: Fixtures) -> Any:
    if isinstance(value, Fixture):
        return fixtures.get(value)
    if isinstance(value, list):
        return [_resolved(each, fixtures) for each in value]
    # Not `callable`, which a C function pointer is too.
    return value(fixtures.rig) if isinstance(value, FunctionType | partial) else value


def _spare_from_release(rig: BaseRig, function: str, values: Sequence[object]) -> None:
    """A fixture's owner releases its object, so the call needs a reference of its own."""
    match values:
        case [Handle(kind=kind) as handle] if function == f"clRelease{kind}":
            if f"clRetain{kind}" in rig.raw.signatures:
                getattr(rig.call, f"clRetain{kind}")(handle)
            else:
                handle.released = True


def _pointer_made(rig: BaseRig, function: str, answer: Any) -> int:
    """What a call made, if anything. With an error code, a pointer is nothing to release."""
    if isinstance(answer, Made):
        return answer.handle if answer.code == CL.SUCCESS else 0
    return answer if _returns_only_a_pointer(rig, function) else 0


def _returns_only_a_pointer(rig: BaseRig, function: str) -> bool:
    signature = rig.raw.signatures[function]
    return signature.c_result is ctypes.c_void_p and not signature.gives_code
