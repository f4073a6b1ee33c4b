"""Calls, gathered into cases."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from clcheck.kit.errors.calls import Call, Command, Mistake
from clcheck.kit.errors.fixtures import Fixtures
from clcheck.kit.requirements import Requirement
from clcheck.kit.rig import BaseRig
from clcheck.results.sections import section_of_function

_Case = TypeVar("_Case")


class CallTable:
    """Calls, whose mistakes become the cases `FUNCTION.MISTAKE`. Iterating gives the calls.

        table = CallTable(extension("cl_acme_widgets"))
        call = table.call("clCreateWidgetACME", context=Fixtures.context, size=64)
        call.refuses("zero_size", CL.INVALID_VALUE, size=0)
        family.cases(lambda: table.cases(Case))

    :param needs: what a device must have for every call.
    """

    def __init__(self, *needs: Requirement) -> None:
        self._needs = needs
        self._calls: list[Call] = []

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)

    def call(self, function: str, /, *needs: Requirement, **arguments: Any) -> Call:
        """Add a `Call`, and return it.

        :param function: the entry point's name.
        :param needs: what a device must have for this call.
        :param arguments: its valid arguments.
        """
        self._calls.append(call := Call(function, *self._needs, *needs, **arguments))
        return call

    def command(self, function: str, /, *needs: Requirement, **arguments: Any) -> Command:
        """Add a `Command`, and return it.

        :param function: the entry point's name.
        :param needs: what a device must have for this command.
        :param arguments: its valid arguments between the queue and the wait list.
        """
        self._calls.append(command := Command(function, *self._needs, *needs, **arguments))
        return command

    def cases(
        self, case: Callable[..., _Case], run: Callable[..., None] | None = None
    ) -> Iterator[_Case]:
        """One case for each mistake of each call, with the section of its function.

        :param case: the class `clcheck.Case`, which the kit lies below.
        :param run: the body of a case, `run(rig, mistake)`. The default is
            `mistake.check(Fixtures(rig))`; give your own for a subclass or another context.
        """
        for call in self:
            for name, mistake in call.mistakes.items():
                words = name.replace("_", " ")
                yield case(
                    f"{call.id}.{name}",
                    partial(_run, run or _check, mistake),
                    f"{call.function} gives {mistake.answers} for this call: {words}.",
                    mistake.needs,
                    level=mistake.level,
                    fresh_process=bool(mistake.warn_only and mistake.warn_only.may_crash),
                    section=section_of_function(call.function),
                )


def _run(body: Callable[..., None], mistake: Mistake, rig: BaseRig) -> None:
    body(rig, mistake)


def _check(rig: BaseRig, mistake: Mistake) -> None:
    mistake.check(Fixtures(rig))
