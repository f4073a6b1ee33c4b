"""Cases, and the families that make them."""

import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeVar

from clcheck.gl.rig import Rig
from clcheck.harms import Harm, checked_harm
from clcheck.kit.requirements import Requirement
from clcheck.results.sections import address_of

Level = Literal["quick", "full"]
_Body = TypeVar("_Body", bound=Callable[..., None])
_Maker = TypeVar("_Maker", bound=Callable[[], Iterable["Case"]])

_ID = re.compile(r"[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)*")


class Case(NamedTuple):
    """One test. Within a family its id is written without the family's name."""

    id: str
    run: Callable[[Rig], None]
    rule: str = ""  # what it checks, for reports
    needs: Sequence[Requirement] = ()
    level: Level = "quick"  # "full" leaves it out of quick runs
    timeout: float | None = None
    fresh_process: bool = False  # nothing has touched CL or GL in it
    alone: bool = False  # no other case runs meanwhile
    group: str = ""  # a group runs on one worker, and shares builds
    cell: Sequence[str] = ()  # (table, row, column) in the HTML report
    for_seconds: float | None = None  # it heads a series, which goes on for this long
    version: str = ""  # its family's name and version, if that has one
    harm: Harm | None = None  # of a failed check; by default its family's, or else the worst
    section: str = ""  # where its rule is written; by default its family's
    family: str = ""  # the name, which the family fills in

    def numbered(self, number: int) -> "Case":
        """A case of the series that this one heads.

        :param number: ends its id.
        """
        return self._replace(id=f"{self.id}.{number}", for_seconds=None)


class Family:
    """A dotted name, and the cases under it. They are made only when someone asks for them.

    :param name: begins each id.
    :param needs: what every case requires.
    :param smoke: the patterns, without the name, of the quick cases that `--level smoke` runs. By
        default that is a sample of five.
    :param version: for a family whose ids come to stand for other tests, as those of generated
        programs do. A baseline that was made with another version does not judge its cases.
    :param harm: that of a failed check, in the cases that name none. By default it is the worst.
    :param section: where the rules of those that name none are written: "API#ANCHOR", "C#ANCHOR"
        or "Env#ANCHOR" in Khronos's specifications, or an address of your own.
    """

    def __init__(
        self,
        name: str,
        needs: Sequence[Requirement] = (),
        smoke: Sequence[str] | None = None,
        version: str = "",
        *,
        harm: Harm | None = None,
        section: str = "",
    ) -> None:
        self.harm = harm
        self.section = section
        self.version = version
        self.smoke = [smoke] if isinstance(smoke, str) else smoke
        self.name = _checked(name)
        self.needs = tuple(needs)
        self._makers: list[Callable[[], Iterable[Case]]] = []

    @classmethod
    def imported(cls, name: str, module: str) -> "Family":
        """A family whose module is imported only when its cases are wanted.

        :param name: the family's name.
        :param module: has a list `FAMILIES`, with one of that name.
        """
        family, prefix = cls(name), f"{name}."

        @family.cases
        def cases() -> Iterator[Case]:
            (real,) = (each for each in import_module(module).FAMILIES if each.name == name)
            family.smoke, family.version = real.smoke, real.version
            for case in real:
                id, group = case.id.removeprefix(prefix), case.group.removeprefix(prefix)
                yield case._replace(id=id, group=group)

        return family

    def case(
        self,
        id: str,
        /,
        *,
        needs: Sequence[Requirement] | Callable[..., Sequence[Requirement]] = (),
        where: Callable[..., object] | None = None,
        level: Level = "quick",
        timeout: float | None = None,
        fresh_process: bool = False,
        alone: bool = False,
        group: str = "",
        cell: Sequence[str] = (),
        harm: Harm | Iterable[Any] | None = None,
        section: str | Iterable[Any] = "",
        **parameters: Iterable[Any],
    ) -> Callable[[_Body], _Body]:
        """A decorator that makes one case of `function(rig, **values)` for each combination.

        The function's docstring is the rule that reports show::

            @family.case("max.{kind}", kind=["char", "uint"])
            def picks_the_larger(rig, kind): ...

        :param id: a `str.format` template over the values, without the family's name.
        :param needs: requirements, or a function of the values that returns them.
        :param where: a function of the values; false drops the combination.
        :param level: "full" leaves the cases out of quick runs.
        :param timeout: in seconds, if the default is too short.
        :param fresh_process: give each case a worker in which nothing has touched a driver.
        :param alone: run nothing else on the device meanwhile.
        :param group: a template; the cases of one group run on one worker, and so share builds.
        :param cell: templates for the table, row and column of a matrix in the HTML report.
        :param harm: that of a failed check, if it is not the family's.
        :param section: a template for where the rule is written, if not in the family's section.
        :param parameters: the values of each of the function's parameters.
        """
        # Plugins that are older than these two keywords may have parameters of their names.
        if not isinstance(harm, str | None):
            parameters["harm"], harm = harm, None
        if not isinstance(section, str):
            parameters["section"], section = section, ""
        axes = _axes(id, [id, group, section, *cell], parameters)
        own_harm, own_section = checked_harm(harm), section

        def make(function: Callable[..., None]) -> Iterator[Case]:
            rule = " ".join((inspect.getdoc(function) or "").split())
            for combination in itertools.product(*axes.values()):
                values = dict(zip(axes, combination, strict=True))
                if where is None or where(**values):
                    yield Case(
                        id.format_map(values),
                        partial(function, **values),
                        rule,
                        needs(**values) if callable(needs) else needs,
                        level,
                        timeout,
                        fresh_process,
                        alone,
                        group.format_map(values),
                        cell and tuple([part.format_map(values) for part in cell]),
                        harm=own_harm,
                        section=own_section.format_map(values),
                    )

        def register(function: _Body) -> _Body:
            self.cases(partial(make, function))
            return function

        return register

    def cases(self, make: _Maker) -> _Maker:
        """A decorator for cases that are made from data.

        :param make: yields `Case` objects. It is called only in processes that need the family.
        """
        self._makers.append(make)
        return make

    def __iter__(self) -> Iterator[Case]:
        for make in self._makers:
            for case in make():
                version = self.version and f"{self.name} {self.version}"
                id, run, rule, own_needs, level, timeout, fresh, alone, group, cell, span, *_ = case
                needs = (*self.needs, *own_needs)
                if level not in ("quick", "full"):
                    raise ValueError(f'{id}: a level is "quick" or "full", not {level!r}')
                for need in needs:
                    if not isinstance(need, Requirement):
                        raise TypeError(f"{id}: needs holds requirements, such as images()")
                id, group = _checked(f"{self.name}.{id}"), group and f"{self.name}.{group}"
                harm, section = checked_harm(case.harm or self.harm), case.section or self.section
                address_of(section)  # a mistake shows now, and not when the case first fails
                yield Case(
                    id, run, rule, needs, level, timeout, fresh, alone, group, cell, span, version,
                    harm, section, self.name,
                )  # fmt: skip


def _axes(id: str, templates: list[str], parameters: dict[str, Any]) -> dict[str, list[Any]]:
    """The values of each parameter. Each of these mistakes would lose cases or be hard to find."""
    if not isinstance(id, str):
        raise TypeError('a case needs an id: write @family.case("name")')
    for name, values in parameters.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"{id}: a parameter takes a list of values: {name}=[{values!r}]")
    for name in re.findall(r"\{(\w+)", " ".join(templates).replace("{{", "")):
        if name not in parameters:
            raise TypeError(f"{id}: there is no parameter {name}=[...] for {{{name}}}")
    return {name: list(values) for name, values in parameters.items()}


def _checked(id: str) -> str:
    if not _ID.fullmatch(id):
        raise ValueError(f"{id!r} is no id: between its dots go only letters, digits, _ and -")
    return id
