"""Runs the real `clcheck` command in a scratch folder, and reads what it left."""

import inspect
import os
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

import attrs

from clcheck.cl.api import Api
from clcheck.errors import ExitCode, UsageError
from clcheck.results.result import Result
from clcheck.results.run import JOURNAL, Run

Alteration = Callable[[Api], object]

_TIMEOUT = 900.0
_REFUSALS = (ExitCode.USAGE, ExitCode.ENVIRONMENT)
# Plugins are called in the reverse order of their modules' names. With this one, a fault comes
# after what the plugin under test declares, and still lies beneath `--trace`.
_INJECTOR = "_clcheck_testing"
_INJECTOR_SOURCE = "from clcheck.testing.injection import *"


@attrs.define
class Finished:
    """A command that has ended."""

    code: int  # its exit code
    stdout: str
    text: str  # stdout, then stderr
    folder: Path  # where its results are, if it has any
    # Or why there are none. They are read at their first use, unless `Clcheck.run` has done so.
    _results: dict[str, Result] | str | None = attrs.field(default=None, init=False, repr=False)

    @property
    def results(self) -> dict[str, Result]:
        """By case id. If the command left none, a `UsageError` shows what it printed."""
        if self._results is None:
            self._results = _read(self.folder)
        if isinstance(self._results, str):
            raise UsageError(f"{self._results}; clcheck ended with code {self.code}:\n{self.text}")
        return self._results

    @property
    def statuses(self) -> dict[str, str]:
        """By case id, such as `{"acme.popcount.uint": "pass"}`."""
        return {id: str(result.status) for id, result in self.results.items()}


class Clcheck:
    """The command, with every installed plugin. `environment` holds its variables.

    :param folder: a scratch folder for it to work in.
    :param icd: the library of the driver that `run` tests. Without one, the default device.
    """

    def __init__(self, folder: Path, icd: str | Path | None = None) -> None:
        self.folder = folder
        self.environment = dict(os.environ)
        self._driver = ["--icd", Path(icd).absolute()] if icd else []
        self._site = folder / "site"
        self._journals: dict[Path, int] = {}  # that `run` has read, with their times of change
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        self.environment["PYTHONPATH"] = _search_path([self._site, *inherited])

    def install(self, module: str, source: str | None = None) -> Self:
        """Make a module a plugin for this folder's commands alone, and return self.

        :param module: its name. It must not be installed as a plugin already.
        :param source: its text, which is dedented. Without one, it must be importable.
        """
        metadata = self._site / f"{module}-1.0.dist-info"
        metadata.mkdir(parents=True, exist_ok=True)
        (metadata / "METADATA").write_text(f"Name: {module}-dist\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[clcheck]\n{module} = {module}\n")
        if source is not None:
            (self._site / f"{module}.py").write_text(textwrap.dedent(source), encoding="utf-8")
        return self

    def command(self, *arguments: object) -> list[str]:
        """The words of a command, for a test that starts it itself.

        :param arguments: those after `clcheck`.
        """
        return [sys.executable, "-m", "clcheck", *map(str, arguments)]

    def __call__(
        self,
        *arguments: object,
        env: Mapping[str, str] | None = None,
        timeout: float | None = _TIMEOUT,
        under: Sequence[str] = (),
    ) -> Finished:
        """Run any command to its end: `clcheck("list", "acme").stdout`.

        :param arguments: those after `clcheck`. Each is made a string.
        :param env: more variables for it.
        :param timeout: the seconds after which it is killed, and `TimeoutExpired` is raised.
        :param under: the words of a program that starts it.
        """
        words = self.command(*arguments)
        process = subprocess.run(
            [*under, *words],
            cwd=self.folder,
            env={**self.environment, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        text = process.stdout + process.stderr
        return Finished(process.returncode, process.stdout, text, self.folder / _out(words))

    def run(
        self,
        *arguments: object,
        fault: Alteration | None = None,
        simulate: str | Alteration | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = _TIMEOUT,
        under: Sequence[str] = (),
    ) -> Finished:
        """`clcheck run` on the driver: `clcheck.run("acme", fault=loses_a_bit).statuses`.

        The device's name in the results tells of a fault or a simulation.

        :param arguments: patterns and flags.
        :param fault: a function of an `Api` that wraps entry points so that they go wrong. Workers
            import it, so it must stand at the top level of a module, such as the test's own.
        :param simulate: one of `SIMULATED_DEVICES`, or a function like a fault's that leaves the
            device correct.
        :param env: more variables for the command.
        :param timeout: the seconds after which it is killed, and `TimeoutExpired` is raised.
        :param under: the words of a program that starts it.
        """
        flags = list(self._driver)
        for flag, wanted in {"--simulate": simulate, "--inject": fault}.items():
            if wanted is not None:
                self.install(_INJECTOR, _INJECTOR_SOURCE)
                flags += [flag, wanted if isinstance(wanted, str) else self._reference(wanted)]
        finished = self("run", *arguments, *flags, env=env, timeout=timeout, under=under)
        if (journal := finished.folder / JOURNAL).is_file():
            changed = journal.stat().st_mtime_ns
            if finished.code in _REFUSALS and self._journals.get(journal) == changed:
                finished._results = "the run did not start"  # those results are an earlier run's
            else:
                finished._results = _read(finished.folder)  # before the next run replaces them
            self._journals[journal] = changed
        return finished

    def _reference(self, function: Alteration) -> str:
        """`MODULE:FUNCTION`, made importable. pytest's own name for a test's module may not be."""
        if not (inspect.isfunction(function) and function.__qualname__.isidentifier()):
            raise ValueError(f"workers cannot import {function!r}: define it at a module's top")
        file = Path(inspect.getfile(inspect.unwrap(function))).absolute()
        root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
        # With our own path, so that workers also find what that module imports.
        paths = [*self.environment["PYTHONPATH"].split(os.pathsep), str(root), *sys.path]
        self.environment["PYTHONPATH"] = _search_path(paths)
        module = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        return f"{module}:{function.__name__}"


def _search_path(folders: Iterable[str | Path]) -> str:
    """Absolute, since the command works in another folder."""
    return os.pathsep.join(dict.fromkeys(str(Path(folder).absolute()) for folder in folders))


def _read(folder: Path) -> dict[str, Result] | str:
    try:
        return {result.id: result for result in Run.load(folder).results()}
    except UsageError as error:
        return str(error)


def _out(words: Sequence[str]) -> str:
    """The folder that the last `--out` names."""
    parts = [part for word in words for part in _flag_and_value(word)]
    named = [value for flag, value in pairwise(parts) if flag == "--out"]
    return named[-1] if named else "results"


def _flag_and_value(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--out=") else [word]
